//! The file beside a journal that records how far it has been written.
//!
//! SQLite takes a lost or damaged write-ahead log for commits that never finished, and drops them in silence.
//! This record shows that they had. It is written after each commit and never synced, so a power cut can leave
//! it behind the journal or unreadable, but never ahead.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use super::beside;
use super::folder::open_private;
use crate::checksum::Checksum;

pub(crate) const HEAD_SUFFIX: &str = "-head";

/// A row of this name in the table of checksums says that a writer has not closed the journal. It is moved into
/// the file itself, so it shows that a log is missing even if this record has gone with it.
pub(super) const IN_USE: &str = "in use";

pub(super) struct HeadFile(File);

impl HeadFile {
    pub fn open(journal: &Path) -> io::Result<Self> {
        open_private(&beside(journal, HEAD_SUFFIX)).map(Self)
    }

    pub fn write(&mut self, position: u64) -> io::Result<()> {
        self.0.rewind()?;
        self.0.write_all(line(position).as_bytes())
    }
}

/// `None` if there is no record, or none that can be trusted.
pub(super) fn read(journal: &Path) -> Option<u64> {
    let text = std::fs::read_to_string(beside(journal, HEAD_SUFFIX)).ok()?;
    let position = text.split(' ').next()?.parse().ok()?;
    text.starts_with(&line(position)).then_some(position)
}

/// Always of one length, so that it replaces the last one whole.
fn line(position: u64) -> String {
    format!("{position:020} {:016x}\n", Checksum::of(HEAD_SUFFIX, position, &[]).value)
}
