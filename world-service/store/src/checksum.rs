//! The checksums of format 2. Each is the first 64 bits of a SHA-256, as a signed number that both engines store.
//!
//! A row's checksum covers the checksum of the row before it, which chains the journal. Those of the
//! snapshot, the checkpoints and the last row are in a table of their own, so that a value that has
//! vanished is noticed too.

use sha2::{Digest, Sha256};

use crate::Row;

/// The names in the table of checksums.
pub(crate) const HEAD: &str = "head";
pub(crate) const SNAPSHOT: &str = "snapshot";
pub(crate) const CHECKPOINT_PREFIX: &str = "checkpoint/";

/// A row of the table of checksums.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Checksum {
    pub position: u64,
    pub value: i64,
}

/// A row's link in the chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Chain {
    pub previous: i64,
    pub checksum: i64,
}

impl Checksum {
    /// For a value that is stored under `name`.
    pub fn of(name: &str, position: u64, value: &[u8]) -> Self {
        let length = (name.len() as u64).to_be_bytes();
        Self { position, value: digest(&[&length, name.as_bytes(), &position.to_be_bytes(), value]) }
    }
}

impl Chain {
    pub fn of(previous: i64, row: &Row) -> Self {
        let (position, is_event) = (row.position.to_be_bytes(), [row.is_event.into()]);
        Self {
            previous,
            checksum: digest(&[&previous.to_be_bytes(), &position, &is_event, row.json.as_bytes()]),
        }
    }
}

pub(crate) fn checkpoint_name(character: &str) -> String {
    format!("{CHECKPOINT_PREFIX}{character}")
}

fn digest(parts: &[&[u8]]) -> i64 {
    let hash = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    i64::from_be_bytes(std::array::from_fn(|index| hash[index]))
}
