//! The versions that services exchange in the headers of a link, and which of them can work together.

use std::fmt;

use tonic::Status;
use tonic::metadata::{MetadataMap, MetadataValue};

const VERSION_HEADER: &str = "troupe-version";
const REVISION_HEADER: &str = "troupe-link-revision";

/// Raise this when what the services send each other changes.
const REVISION: u32 = 8;

/// Raise this when a service of an older revision would misread what it is sent.
const OLDEST_REVISION: u32 = 3;

const MAX_VERSION_LETTERS: usize = 64;

/// The version of a Troupe service.
#[derive(Debug, Clone, PartialEq)]
pub struct Version {
    name: String,
    revision: u32,
}

impl Version {
    /// Adds this build's version to the headers of a request or a response.
    pub fn announce(headers: &mut MetadataMap) {
        headers.insert(VERSION_HEADER, MetadataValue::from_static(env!("CARGO_PKG_VERSION")));
        headers.insert(REVISION_HEADER, REVISION.into());
    }

    /// The version that the headers name, if they name one.
    pub fn announced(headers: &MetadataMap) -> Option<Self> {
        let header = |name| headers.get(name)?.to_str().ok();
        let name = header(VERSION_HEADER)?.chars().take(MAX_VERSION_LETTERS).collect();
        Some(Self { name, revision: header(REVISION_HEADER)?.parse().ok()? })
    }

    /// The version of the service that sent a response.
    pub(crate) fn of_server(headers: &MetadataMap) -> Self {
        Self::announced(headers).unwrap_or_else(Self::first)
    }

    /// The version of the service that made a call, or `None` for somebody's own program. The first
    /// release names no version either, so only its gRPC library tells it from such a program.
    pub fn of_caller(headers: &MetadataMap) -> Option<Self> {
        let library = headers.get("user-agent").and_then(|value| value.to_str().ok());
        let is_first = library.is_some_and(|library| library.starts_with("tonic/"));
        Self::announced(headers).or_else(|| is_first.then(Self::first))
    }

    fn first() -> Self {
        Self { name: "0.1.0".into(), revision: 1 }
    }

    /// Checks that a `peer` of this version can work with our `own` service. A newer peer makes that
    /// check itself. Services try again after this error, so an upgrade of the peer is all that it needs.
    pub fn check(&self, peer: &str, own: &str) -> Result<(), Status> {
        if self.revision >= OLDEST_REVISION {
            return Ok(());
        }
        let ours = Self { name: env!("CARGO_PKG_VERSION").into(), revision: REVISION };
        Err(Status::failed_precondition(format!(
            "the {peer} is {self}, which is too old for the {own}'s {ours}; upgrade the {peer}"
        )))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Troupe {} (link revision {})", self.name, self.revision)
    }
}
