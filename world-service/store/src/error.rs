//! What can go wrong with a store, and whether waiting may help.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

/// A `place` is a file, a folder or a database's URL, never with a password.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// A location, claim or commit that makes no sense.
    #[error("{0}")]
    Invalid(String),
    #[error("{}: {cause}", path.display())]
    Folder { path: PathBuf, cause: io::Error },
    #[error("{}: another world is running on this folder", .0.display())]
    Locked(PathBuf),
    #[error("{place}: another world, {by}, is writing to this database")]
    Held { place: String, by: String },
    /// This writer can never write again. Acquire another, and load the story anew.
    #[error("{place}: this world is no longer the writer: {why}")]
    Lost { place: String, why: String },
    #[error("{0}: there is no journal here")]
    Missing(String),
    #[error("{0}: this is not a Troupe journal")]
    Foreign(String),
    #[error("{place}: this journal has format {format}, which needs a newer Troupe")]
    Newer { place: String, format: i64 },
    #[error("{place}: {what} is damaged: {why}")]
    Damaged { place: String, what: String, why: String },
    #[error("{place}: the entries up to {start} were trimmed")]
    Trimmed { place: String, start: u64 },
    #[error("{place}: entry {position} cannot follow the journal's last, which is {head}")]
    Misplaced { place: String, position: u64, head: u64 },
    #[error("{}: this file exists, and a backup never overwrites one", .0.display())]
    Exists(PathBuf),
    #[error("{0}: there is a story here already, and a restore never overwrites one")]
    Occupied(String),
    #[error("{place}: {cause}")]
    Sqlite { place: String, cause: rusqlite::Error },
    #[error("{place}: {why}")]
    Postgres { place: String, why: String, is_passing: bool },
}

impl StoreError {
    /// Whether waiting may help.
    pub fn is_passing(&self) -> bool {
        match self {
            Self::Held { .. } | Self::Lost { .. } => true,
            Self::Postgres { is_passing, .. } => *is_passing,
            Self::Folder { cause, .. } => matches!(
                cause.kind(),
                ErrorKind::StorageFull
                    | ErrorKind::QuotaExceeded
                    | ErrorKind::ReadOnlyFilesystem
                    | ErrorKind::TimedOut
            ),
            // SQLite reports a spent quota, and a full disk under its -shm file, as I/O failures.
            Self::Sqlite { cause, .. } => matches!(
                cause.sqlite_error_code(),
                Some(
                    ErrorCode::DiskFull
                        | ErrorCode::SystemIoFailure
                        | ErrorCode::DatabaseBusy
                        | ErrorCode::FileLockingProtocolFailed
                        | ErrorCode::OutOfMemory
                )
            ),
            Self::Invalid(_)
            | Self::Locked(_)
            | Self::Missing(_)
            | Self::Foreign(_)
            | Self::Newer { .. }
            | Self::Damaged { .. }
            | Self::Trimmed { .. }
            | Self::Misplaced { .. }
            | Self::Exists(_)
            | Self::Occupied(_) => false,
        }
    }

    pub(crate) fn damaged(place: &str, what: impl Into<String>, why: impl Into<String>) -> Self {
        Self::Damaged { place: place.into(), what: what.into(), why: why.into() }
    }

    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Folder { path: path.into(), cause }
    }
}
