//! Tells a frozen or cut-off peer from a quiet one. A proxy answers HTTP/2 pings itself, so each end of
//! a link sends empty batches instead. `world.proto` has the contract.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at};
use tonic::Status;
use tonic::metadata::MetadataMap;

const HEADER: &str = "troupe-silence-ms";

/// How many heartbeats are sent in the time that a link may be silent.
const BEATS: u32 = 3;

/// The bounds on any silence that a peer names.
const SHORTEST: Duration = Duration::from_millis(300);
const LONGEST: Duration = Duration::from_secs(600);

/// How long one end of a link may send nothing before it counts as dead.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Silence(pub Duration);

impl Silence {
    /// `None` for a peer that takes no part in heartbeats.
    pub fn stated(headers: &MetadataMap) -> Result<Option<Self>, Status> {
        let Some(value) = headers.get(HEADER) else { return Ok(None) };
        match value.to_str().ok().and_then(|ms| ms.parse().ok()) {
            Some(ms) => Ok(Some(Self(Duration::from_millis(ms).clamp(SHORTEST, LONGEST)))),
            None => Err(Status::invalid_argument(format!("the header {HEADER} must be a whole number"))),
        }
    }

    pub fn state(self, headers: &mut MetadataMap) {
        headers.insert(HEADER, (self.0.as_millis() as u64).into());
    }

    /// Sends heartbeats for as long as anybody else holds the sender.
    pub fn send_heartbeats<T: Send + 'static>(self, sender: &mpsc::Sender<T>, heartbeat: fn() -> T) {
        let (sender, mut beats) = (sender.downgrade(), self.beats());
        tokio::spawn(async move {
            loop {
                beats.tick().await;
                let Some(sender) = sender.upgrade().filter(|sender| !sender.is_closed()) else { return };
                // A full queue has batches that will do as well.
                let _ = sender.try_send(heartbeat());
            }
        });
    }

    fn beats(self) -> Interval {
        let mut beats = interval_at(Instant::now() + self.0 / BEATS, self.0 / BEATS);
        beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        beats
    }
}

/// Counts missed heartbeats and not time, so that a process that was stalled itself does not blame its peer.
pub(crate) struct Watchdog {
    allowed: Silence,
    beats: Interval,
    missed: u32,
}

impl Watchdog {
    pub fn new(allowed: Silence) -> Self {
        Self { allowed, beats: allowed.beats(), missed: 0 }
    }

    pub fn reset(&mut self) {
        self.missed = 0;
        self.beats.reset();
    }

    /// Resolves once the peer has been silent for too long. It is safe to cancel.
    pub async fn expired(&mut self) -> Status {
        while self.missed < BEATS {
            self.beats.tick().await;
            self.missed += 1;
        }
        Status::unavailable(format!("the link was silent for {:?}", self.allowed.0))
    }
}
