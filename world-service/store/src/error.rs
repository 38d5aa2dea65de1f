//! What can go wrong with a store, and whether waiting may help.

use std::fmt;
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
    #[error("{place}: {damage}. `troupe verify` says what can be saved")]
    Damaged { place: String, damage: Damage },
    #[error("{}: this file was deleted, moved or replaced while its world was running", .0.display())]
    Gone(PathBuf),
    #[error(
        "{}: this folder is on a network file system ({kind}), where SQLite cannot keep a story safely. Use a local disk or PostgreSQL",
        folder.display()
    )]
    Remote { folder: PathBuf, kind: String },
    #[error("{place}: the entries up to {start} were trimmed")]
    Trimmed { place: String, start: u64 },
    #[error("{place}: entry {position} cannot follow the journal's last, which is {head}")]
    Misplaced { place: String, position: u64, head: u64 },
    #[error("{}: this file exists, and a backup never overwrites one", .0.display())]
    Exists(PathBuf),
    #[error(
        "{0}: there is a story here already, and a restore never overwrites one; choose an empty folder or database"
    )]
    Occupied(String),
    #[error("{place}: {cause}")]
    Sqlite { place: String, cause: rusqlite::Error },
    #[error("{place}: {why}")]
    Postgres { place: String, why: String, is_passing: bool },
}

/// What is wrong with one piece of a store.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{piece} {} damaged: {why}", if matches!(piece, Piece::Entries { first, last } if first < last) { "are" } else { "is" })]
pub struct Damage {
    pub piece: Piece,
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Entries {
        first: u64,
        last: u64,
    },
    Snapshot,
    /// A character's checkpoint.
    Checkpoint(String),
    /// The files or tables that hold the other pieces.
    Store,
}

impl Piece {
    pub fn entry(position: u64) -> Self {
        Self::Entries { first: position, last: position }
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entries { first, last } if first == last => write!(f, "entry {first}"),
            Self::Entries { first, last } => write!(f, "entries {first} to {last}"),
            Self::Snapshot => write!(f, "the snapshot"),
            Self::Checkpoint(name) => write!(f, "the checkpoint of {}", name.escape_debug()),
            Self::Store => write!(f, "the store"),
        }
    }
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
            | Self::Gone(_)
            | Self::Remote { .. }
            | Self::Trimmed { .. }
            | Self::Misplaced { .. }
            | Self::Exists(_)
            | Self::Occupied(_) => false,
        }
    }

    pub fn damaged(place: &str, piece: Piece, why: impl Into<String>) -> Self {
        Self::Damaged { place: place.into(), damage: Damage { piece, why: why.into() } }
    }

    /// Names the piece that was being read when the engine found its own files or tables damaged.
    pub(crate) fn reading(self, piece: Piece) -> Self {
        match self {
            Self::Damaged { place, damage: Damage { piece: Piece::Store, why } } => {
                Self::damaged(&place, piece, why)
            }
            other => other,
        }
    }

    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Folder { path: path.into(), cause }
    }
}
