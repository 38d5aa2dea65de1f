//! The right to play a character.

use std::fmt;

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};

use crate::{Id, Position, Receipt, SpecJson, Tick, digest};

/// Counts a character's grants. Only the latest is good.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Epoch(pub u64);

/// A host's secret, chosen afresh for each connection to the world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct HostKey(pub [u8; 16]);

/// The fingerprint of a [`HostKey`], which may be stored and shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct HostId(pub u64);

impl HostKey {
    pub fn id(&self) -> HostId {
        HostId(digest(&[&self.0]))
    }
}

impl fmt::Debug for HostKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("HostKey(secret)")
    }
}

/// A host's proof that it holds a character.
#[derive(Debug, Clone, PartialEq)]
pub struct LeasePass {
    pub character: Id,
    pub epoch: Epoch,
    pub key: HostKey,
}

/// A lease, as its host is told of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Grant {
    pub character: Id,
    pub epoch: Epoch,
    pub spec_json: SpecJson,
    /// The highest command number that the world has answered for this character.
    pub last_number: u64,
    pub checkpoint: Option<Checkpoint>,
    /// An outside mind has had the character since the checkpoint, so nothing that it awaits will come.
    pub was_away: bool,
    /// The news and occasions that the pack says this character knows, each as `given(Claim, Classes, Facts)`. `Facts`
    /// has the names and the exits that go with the claim. Then come the facts of its `knows`, each as `familiar(Fact)`,
    /// `told(Fact)` or `private(Fact)`. A host also has `known_to(Occasion, Guests)`.
    pub given: Vec<Term>,
}

/// A lease, as its bridge is told of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Lease {
    pub character: Id,
    pub epoch: Epoch,
    pub host: HostId,
    pub body: Name,
    /// What the body was last doing. A body has no other state.
    pub last: Option<Receipt>,
    /// Its acts have been attempted, so a driver is to be waited for.
    pub is_driven: bool,
    /// In real time, the present tick, for the bridge to report as reached.
    pub tick: Option<Tick>,
}

/// A mind's saved state, which only minds can read.
#[derive(Debug, Clone, PartialEq)]
pub struct Checkpoint {
    /// It reflects every event up to here, and none after.
    pub position: Position,
    pub data: Vec<u8>,
}

impl Checkpoint {
    pub const MAX_BYTES: usize = 1 << 20;
}
