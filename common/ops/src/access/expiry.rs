//! Says when a token or a certificate expires, and warns well before it does.

use std::time::Duration;

use x509_cert::der::DateTime;

use super::{Claims, unix_time};

pub(super) const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// How long before an expiry the warnings begin.
const NOTICE: Duration = DAY.saturating_mul(30);

/// A Unix time, as a date and time in UTC.
pub(super) fn moment(time: Duration) -> String {
    DateTime::from_unix_duration(time).map_or_else(|_| "a distant date".into(), |date| date.to_string())
}

/// Such as "expires at 2030-01-01T00:00:00Z", if that is soon or past.
pub(super) fn notice(expiry: Duration) -> Option<String> {
    let left = expiry.saturating_sub(unix_time());
    let verb = if left.is_zero() { "expired" } else { "expires" };
    (left <= NOTICE).then(|| format!("{verb} at {}", moment(expiry)))
}

/// A service has a log. A command has only its terminal.
pub(super) fn warn(text: &str) {
    match tracing::dispatcher::has_been_set() {
        true => tracing::warn!("{text}"),
        false => eprintln!("warning: {text}"),
    }
}

impl Claims {
    /// When it expires, for a person to read.
    pub fn expiry(&self) -> Option<String> {
        self.until.map(|until| moment(Duration::from_secs(until)))
    }

    /// What to tell its holder and the operator, if it expires soon or has expired.
    pub fn expiry_warning(&self) -> Option<String> {
        let notice = notice(Duration::from_secs(self.until?))?;
        Some(format!("the token {} {notice}; {}", self.id, self.renewal_advice()))
    }

    pub(super) fn renewal_advice(&self) -> String {
        let name = self.id.rsplit_once('-').map_or(&*self.id, |(name, _)| name);
        format!("renew it with `troupe token --renew --name {name}`")
    }
}
