//! What each key's value may be.

use troupe_diagnostics::suggestion;

use super::sources::Assignment;
use super::{KEYS, SettingsError};
use crate::access::without_secrets;
use crate::address::{listed, listen_address};

const MAX_TICK_MS: u64 = 60_000;

/// For a lease or a peer. Shorter, and an ordinary slow commit or busy moment would be taken for a death.
const PATIENCE_MS: std::ops::RangeInclusive<u64> = 500..=600_000;

const MAX_RATE: u64 = 1_000_000;
const MAX_NAME_BYTES: usize = 256;

/// Checks a value while its place is still known, and spells it as serde will want it.
pub(super) fn check(Assignment { place, key, value }: Assignment) -> Result<(String, String), SettingsError> {
    let count = |most: u64| value.parse().ok().filter(|n| (1..=most).contains(n)).map(|n: u64| n.to_string());
    let one_of = |words: &[&str]| Some(value.to_lowercase()).filter(|word| words.contains(&word.as_str()));
    let (checked, expected): (Option<String>, &str) = match key.as_str() {
        "world.telnet" if value.eq_ignore_ascii_case("off") => (Some("off".into()), ""),
        "world.listen" | "world.telnet" | "bridge.listen" | "bridge.web" | "monitor.listen" => (
            listen_address(&value).map(|address| address.to_string()),
            "an address such as 127.0.0.1:7411, 0.0.0.0:7411 or localhost:7411",
        ),
        "bridge.world" | "agent.world" | "agent.bridge" | "play.world" | "direct.bridge" => (
            listed(&value).map(|addresses| addresses.join(",")),
            "HOST:PORT, such as localhost:7411, or several in one text with commas between",
        ),
        "world.tick_ms" => (count(MAX_TICK_MS), &format!("a whole number from 1 to {MAX_TICK_MS}")),
        "world.lease_ms"
        | "liveness.silence_ms"
        | "liveness.ping_interval_ms"
        | "liveness.ping_timeout_ms" => (
            value.parse().ok().filter(|ms| PATIENCE_MS.contains(ms)).map(|ms: u64| ms.to_string()),
            &format!("a whole number from {} to {}", PATIENCE_MS.start(), PATIENCE_MS.end()),
        ),
        "security.rate" => (count(MAX_RATE), &format!("a whole number from 1 to {MAX_RATE}")),
        "world.snapshot_every" | "world.keep_entries" | "agent.checkpoint_ticks" => {
            (count(u64::MAX), "a whole number above 0")
        }
        // The two name one thing, so that whichever comes from the later source wins.
        "world.store" if ["postgres://", "postgresql://"].iter().any(|scheme| value.starts_with(scheme)) => {
            return Ok(("world.data".into(), value));
        }
        // It may hold a password, so it is not repeated.
        "world.store" => {
            let problem = "world.store must be a URL such as postgres://troupe@db.example/troupe; a folder goes in world.data";
            return Err(SettingsError::Malformed { place, problem: problem.into() });
        }
        "world.data" | "security.keys" => ((!value.is_empty()).then(|| value.clone()), "a folder's path"),
        "world.store_password_file" => ((!value.is_empty()).then(|| value.clone()), "a file's path"),
        "security.insecure" => (one_of(&["true", "false"]), "true or false"),
        "log.format" => (one_of(&["text", "json"]), "text or json"),
        "play.name" => ((!value.trim().is_empty()).then(|| value.clone()), "a name"),
        "bridge.name" | "agent.name" => (
            Some(value.trim().to_owned()).filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len())),
            &format!("a name of up to {MAX_NAME_BYTES} bytes"),
        ),
        "bridge.origins" => {
            let origins: Vec<String> = value
                .split([',', ' '])
                .filter(|origin| !origin.is_empty())
                .map(|origin| origin.trim_end_matches('/').to_lowercase())
                .collect();
            let is_origin = |origin: &String| {
                origin == "null"
                    || origin
                        .split_once("://")
                        .is_some_and(|(_, host)| !host.is_empty() && !host.contains(['/', '*']))
            };
            (
                origins.iter().all(is_origin).then(|| origins.join(" ")),
                "origins such as \"http://localhost:8060, https://example.org\", in one text",
            )
        }
        _ => return Err(unknown_key(place, key)),
    };
    match checked {
        Some(checked) => Ok((key, checked)),
        None => Err(SettingsError::BadValue {
            place,
            key,
            value: without_secrets(&value),
            expected: expected.into(),
        }),
    }
}

/// Within one source, neither would be the later.
pub(super) fn one_store(source: &[Assignment]) -> Result<(), SettingsError> {
    match source.iter().filter(|set| ["world.data", "world.store"].contains(&set.key.as_str())).nth(1) {
        Some(second) => Err(SettingsError::Malformed {
            place: second.place.clone(),
            problem: "set world.data or world.store, and not both".into(),
        }),
        None => Ok(()),
    }
}

pub(super) fn unknown_key(place: String, name: String) -> SettingsError {
    // A right key under a wrong heading is too far off for spelling to find.
    let leaf = |key: &'_ str| key.rsplit('.').next().map(str::to_owned);
    let misplaced: Vec<&str> = KEYS.iter().copied().filter(|key| leaf(key) == leaf(&name)).collect();
    let choices = if misplaced.is_empty() { KEYS } else { &misplaced };
    SettingsError::UnknownKey { place, suggestion: suggestion(&name, choices.iter().copied()), name }
}
