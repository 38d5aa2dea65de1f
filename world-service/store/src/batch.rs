//! A commit with its checksums, ready for an engine to write.

use std::collections::BTreeMap;

use crate::checksum::{Chain, Checksum, HEAD, SNAPSHOT, checkpoint_name};
use crate::{Commit, Piece, Row, Saved, Snapshot, StoreError};

pub(crate) struct Batch<'a> {
    /// The journal's end as the writer knows it. If the store has another, nothing may be written.
    pub follows: Checksum,
    /// Its end afterwards.
    pub head: Checksum,
    /// The rows up to here are deleted.
    pub start: Option<u64>,
    /// A row that is there already keeps its entry and gains its checksums, which is how format 1 is migrated.
    pub rows: Vec<(&'a Row, Chain)>,
    pub checkpoints: BTreeMap<&'a str, &'a Saved>,
    pub snapshot: Option<&'a Snapshot>,
}

impl<'a> Batch<'a> {
    pub fn new(follows: Checksum, commit: &'a Commit) -> Self {
        let mut head = follows;
        let chained = |row: &'a Row| {
            let chain = Chain::of(head.value, row);
            head = Checksum { position: row.position, value: chain.checksum };
            (row, chain)
        };
        let (rows, mut checkpoints) = (commit.rows.iter().map(chained).collect(), BTreeMap::new());
        checkpoints.extend(commit.checkpoints.iter().map(|(name, saved)| (name.as_str(), saved)));
        Self { follows, head, start: None, rows, checkpoints, snapshot: commit.snapshot.as_ref() }
    }

    /// Makes the journal begin after `start`. In an empty store that is also where it ends.
    pub fn starting_at(follows: Checksum, start: u64) -> Self {
        let head = Checksum { position: follows.position.max(start), ..follows };
        Self {
            follows,
            head,
            start: Some(start),
            rows: Vec::new(),
            checkpoints: BTreeMap::new(),
            snapshot: None,
        }
    }

    /// What it changes in the table of checksums.
    pub fn checksums(&self) -> Vec<(String, Checksum)> {
        let named = |name: String, position, value: &[u8]| {
            let checksum = Checksum::of(&name, position, value);
            (name, checksum)
        };
        let checkpoints = self
            .checkpoints
            .iter()
            .map(|(name, saved)| named(checkpoint_name(name), saved.position, &saved.data));
        let snapshot =
            self.snapshot.map(|snapshot| named(SNAPSHOT.into(), snapshot.position, snapshot.json.as_bytes()));
        checkpoints.chain(snapshot).chain([(HEAD.into(), self.head)]).collect()
    }

    /// The error for a store that does not end where its writer left it.
    pub fn mismatch(&self, place: &str) -> StoreError {
        let why =
            format!("its journal no longer ends with entry {} as this world wrote it", self.follows.position);
        StoreError::damaged(place, Piece::Store, why)
    }
}
