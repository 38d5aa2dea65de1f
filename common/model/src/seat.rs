//! How a player proves that a name is theirs.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Id, digest};

/// What a joining player offers as proof. `play.proto` says what each kind is good for.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Claim {
    /// No proof. A later join with none can be sent again what this one witnesses.
    #[default]
    Open,
    /// No proof, from a client that never resumes. Nobody is sent again what it witnesses.
    Private,
    Secret(Secret),
    /// The player's token is limited to this name.
    Token,
}

/// Text that a client chooses, and sends with each of its joins.
#[derive(Clone, PartialEq)]
pub struct Secret(pub String);

/// A [`Claim`] as it is stored, with a digest in place of its secret.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SeatHolder {
    Open,
    /// Also that of a player from before seats were recorded, so that nobody is sent their past.
    #[default]
    Private,
    Secret(u64),
    Token,
}

/// Why a name is not free for somebody who cannot prove that it is theirs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SeatConflict {
    /// Another link has the seat.
    Seated,
    /// The world has restarted, and the player who had the seat may be about to prove that.
    Awaited,
}

impl Claim {
    pub fn holder(&self, player: &Id) -> SeatHolder {
        match self {
            Self::Open => SeatHolder::Open,
            Self::Private => SeatHolder::Private,
            Self::Secret(Secret(text)) => {
                SeatHolder::Secret(digest(&[player.as_bytes(), b" ", text.as_bytes()]))
            }
            Self::Token => SeatHolder::Token,
        }
    }
}

impl SeatHolder {
    pub fn has_proof(self) -> bool {
        matches!(self, Self::Secret(_) | Self::Token)
    }

    /// Whether this holder has proved its right to a seat that `current` has.
    pub fn succeeds(self, current: Self) -> bool {
        self == Self::Token || (self.has_proof() && self == current)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(…)")
    }
}
