//! Runs an experiment: loads its file, makes each run in a process of its own, and stores the results.

mod batch;
mod child;
mod folder;
mod load;
mod samples;

use std::io;

pub use batch::{Batch, BatchError};
pub use child::end_with_parent;
pub use folder::{Folder, FolderError};
pub use load::{Experiment, load};
pub use samples::{FindError, Sample};

/// An I/O error, with what was being done.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action}: {cause}")]
pub struct IoError {
    action: String,
    cause: io::Error,
}

/// For `map_err`. `action` completes "cannot ...".
fn cannot(action: String) -> impl FnOnce(io::Error) -> IoError {
    |cause| IoError { action, cause }
}
