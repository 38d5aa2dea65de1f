//! Paces a loop that reconnects.

use std::fmt::Display;
use std::time::Duration;

const FIRST_DELAY: Duration = Duration::from_millis(25);
/// Short enough that a restarted service has its peers back before a player wonders.
const LONGEST_DELAY: Duration = Duration::from_millis(500);

/// An outage is worth a warning once its wait has grown to this.
const BLINK: Duration = Duration::from_millis(100);

/// How many different reasons are logged in one outage.
const MAX_REASONS: usize = 4;

/// A backoff that warns once for each reason for an outage, however many attempts it takes. It says
/// nothing of a blink, such as services that start or stop together.
#[derive(Debug)]
pub struct Retry {
    what: String,
    /// The last wait of this outage, if there is an outage.
    delay: Option<Duration>,
    reasons: Vec<String>,
}

impl Retry {
    /// `what` names the peer in the log, such as "the world at localhost:7411".
    pub fn new(what: impl Into<String>) -> Self {
        Self { what: what.into(), delay: None, reasons: Vec::new() }
    }

    /// Waits until the next attempt is due.
    pub async fn wait(&mut self, why: impl Display) {
        let delay = self.failed(&why);
        tokio::time::sleep(delay).await;
    }

    /// Ends the outage. Call it once the peer has answered: one that accepts and then refuses is not back.
    pub fn succeeded(&mut self) {
        self.delay = None;
        if !std::mem::take(&mut self.reasons).is_empty() {
            tracing::info!("reached {}", self.what);
        }
    }

    fn failed(&mut self, why: &dyn Display) -> Duration {
        let (delay, why) =
            (self.delay.map_or(FIRST_DELAY, |last| (last * 2).min(LONGEST_DELAY)), why.to_string());
        if self.delay >= Some(BLINK) && self.reasons.len() < MAX_REASONS && !self.reasons.contains(&why) {
            tracing::warn!("waiting for {}: {}", self.what, self.reasons.push_mut(why));
        } else {
            tracing::debug!("waiting for {}: {why}", self.what);
        }
        *self.delay.insert(delay)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_outage_backs_off_afresh_and_warns_once_for_each_reason() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let subscriber = tracing_subscriber::fmt().without_time().with_target(false).with_ansi(false);
        let _logging =
            tracing::subscriber::set_default(subscriber.with_writer(log.reopen().unwrap()).finish());

        let mut retry = Retry::new("the world");
        retry.succeeded();
        let delays: Vec<_> = (0..7).map(|_| retry.failed(&"refused").as_millis()).collect();
        assert_eq!(delays, [25, 50, 100, 200, 400, 500, 500]);
        retry.failed(&"revoked");
        retry.succeeded();
        assert_eq!(retry.failed(&"a blink"), FIRST_DELAY);
        retry.succeeded();

        let log = std::fs::read_to_string(log).unwrap();
        assert_eq!(
            log.lines().map(str::trim).collect::<Vec<_>>(),
            [
                "WARN waiting for the world: refused",
                "WARN waiting for the world: revoked",
                "INFO reached the world"
            ]
        );
    }
}
