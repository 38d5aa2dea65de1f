//! Why a call is ended, and the status that says so.

use tonic::Status;
use tonic::metadata::MetadataValue;
use troupe_model::protocol::CloseReason;

use crate::wire::clipped;

/// A status travels in a header, and a peer drops one that is too long along with its meaning.
const MAX_STATUS_BYTES: usize = 1024;

/// Tells the end of a lockstep run from an outage. Both have the code `UNAVAILABLE`.
const RUN_IS_OVER_TRAILER: &str = "troupe-run-is-over";

/// A message that breaks its contract.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}: {problem}", if field.is_empty() { "message" } else { field })]
pub struct WireError {
    /// The path to what is wrong, such as `messages[0].command.pass.key`.
    pub field: String,
    pub problem: String,
}

impl WireError {
    pub(crate) fn new(problem: impl AsRef<str>) -> Self {
        Self { field: String::new(), problem: clipped(problem.as_ref(), MAX_STATUS_BYTES) }
    }

    pub(crate) fn missing(field: &str) -> Self {
        Self::new("is required, but missing").within(field)
    }

    /// The same error, as the message or list that holds the faulty value sees it.
    pub(crate) fn within(self, outer: &str) -> Self {
        let dot = if self.field.is_empty() || self.field.starts_with('[') { "" } else { "." };
        Self { field: format!("{outer}{dot}{}", self.field), ..self }
    }
}

impl From<WireError> for Status {
    fn from(error: WireError) -> Self {
        Status::invalid_argument(error.to_string())
    }
}

/// The status with which to end a link that a core has dismissed.
pub fn close_status(why: CloseReason) -> Status {
    let message = clipped(&why.to_string(), MAX_STATUS_BYTES);
    match why {
        CloseReason::Invalid(_) => Status::invalid_argument(message),
        CloseReason::Taken(_) => Status::already_exists(message),
        CloseReason::Replaced(_) | CloseReason::Kicked(_) => Status::aborted(message),
        CloseReason::Ahead(_) => Status::out_of_range(message),
        CloseReason::Away(_) => Status::unavailable(message),
        CloseReason::RunIsOver => {
            let mut status = Status::unavailable(message);
            status.metadata_mut().insert(RUN_IS_OVER_TRAILER, MetadataValue::from_static("true"));
            status
        }
    }
}

/// The status for what was understood, and cannot be done.
pub fn refusal(why: &str) -> Status {
    Status::failed_precondition(clipped(why, MAX_STATUS_BYTES))
}
