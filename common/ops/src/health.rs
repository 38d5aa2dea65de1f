//! Whether a service can do its job. gRPC's health checks and the monitor both tell of it.

use tokio::sync::watch;
use tonic::Status;

/// A service sets it, and others watch it.
pub type Health = watch::Sender<Condition>;

/// Each text says why the service is not serving.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Condition {
    Serving,
    /// It would serve if another did not.
    Standby(String),
    Failing(String),
}

impl Default for Condition {
    fn default() -> Self {
        Self::Failing("it is starting".into())
    }
}

impl Condition {
    /// A standby is ready, or a rolling upgrade would wait for it for ever.
    pub fn is_ready(&self) -> bool {
        !matches!(self, Self::Failing(_))
    }

    /// What a caller is told, unless the service is serving.
    pub fn check(&self) -> Result<(), Status> {
        match self {
            Self::Serving => Ok(()),
            Self::Standby(why) | Self::Failing(why) => Err(Status::unavailable(why)),
        }
    }

    /// Whether that is news.
    pub fn report(self, health: &Health) -> bool {
        health.send_if_modified(|old| std::mem::replace(old, self.clone()) != self)
    }
}
