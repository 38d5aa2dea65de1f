//! A process's settings: defaults, then a file, then `TROUPE_*` variables, then flags.

mod sources;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};

use config::{Config, ConfigError};
use serde::Deserialize;
use troupe_schema::suggestion;

use crate::address::{is_host_and_port, listen_address};
use sources::Assignment;

/// Every key. Its variable is spelled like `TROUPE_WORLD__TICK_MS`.
pub const KEYS: &[&str] = &[
    "world.listen",
    "world.telnet",
    "world.data",
    "world.tick_ms",
    "world.snapshot_every",
    "bridge.listen",
    "bridge.web",
    "bridge.world",
    "bridge.name",
    "bridge.origins",
    "agent.world",
    "agent.bridge",
    "agent.checkpoint_ticks",
    "play.world",
    "play.name",
    "direct.bridge",
];

const DEFAULT_FILE: &str = "troupe.toml";
const MAX_TICK_MS: u64 = 60_000;

/// The settings of all the services, so that one file can describe a whole deployment.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub world: WorldSettings,
    pub bridge: BridgeSettings,
    pub agent: AgentSettings,
    pub play: PlaySettings,
    pub direct: DirectSettings,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct WorldSettings {
    /// Where the world serves gRPC.
    pub listen: SocketAddr,
    /// Where players connect.
    pub telnet: SocketAddr,
    /// The journal's folder. A relative path starts from the working directory.
    pub data: Option<PathBuf>,
    /// How long a tick lasts in real time.
    pub tick_ms: u32,
    /// How many journal entries lie between two snapshots.
    pub snapshot_every: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct BridgeSettings {
    /// Where the bridge serves gRPC to minds.
    pub listen: SocketAddr,
    /// Where the bridge serves renderers.
    pub web: SocketAddr,
    /// Read this through [`Settings::bridge_world`].
    pub world: Option<String>,
    pub name: Option<String>,
    /// The origins of other pages that may open the socket, with a space between each.
    origins: String,
}

impl BridgeSettings {
    pub fn origins(&self) -> Vec<String> {
        self.origins.split_whitespace().map(String::from).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct AgentSettings {
    /// Read this through [`Settings::agent_world`].
    pub world: Option<String>,
    /// Read this through [`Settings::agent_bridge`].
    pub bridge: Option<String>,
    /// How many ticks lie between two checkpoints of one mind.
    pub checkpoint_ticks: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct PlaySettings {
    /// Read this through [`Settings::play_world`].
    pub world: Option<String>,
    pub name: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct DirectSettings {
    /// Read this through [`Settings::direct_bridge`].
    pub bridge: Option<String>,
}

impl Default for WorldSettings {
    fn default() -> Self {
        Self {
            listen: loopback(7411),
            telnet: loopback(7413),
            data: None,
            tick_ms: 1000,
            snapshot_every: 10_000,
        }
    }
}

impl Default for BridgeSettings {
    fn default() -> Self {
        Self { listen: loopback(7412), web: loopback(7414), world: None, name: None, origins: String::new() }
    }
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self { world: None, bridge: None, checkpoint_ticks: 30 }
    }
}

/// A flag that was typed. Leave out the others, so that they override nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Flag {
    /// As the user typed it, such as `--listen`.
    pub name: &'static str,
    /// One of [`KEYS`].
    pub key: &'static str,
    pub value: String,
}

/// A `place` is a file's path, a variable's name or a flag.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("cannot read the settings file {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{place}: {problem}")]
    Malformed { place: String, problem: String },
    #[error("{place}: no setting is named \"{name}\"; {suggestion}")]
    UnknownKey { place: String, name: String, suggestion: String },
    #[error("{place}: {key} must be {expected}, not {value:?}")]
    BadValue { place: String, key: String, value: String, expected: String },
    /// Each value is checked before it is merged, so this means our bug.
    #[error("cannot merge the settings: {0}")]
    Merge(Box<ConfigError>),
}

impl Settings {
    /// Reads `file`, or else the file that `TROUPE_CONFIG` names, or else `./troupe.toml` if there is one.
    ///
    /// A mistake is an error even where a later source overrides it.
    pub fn load(file: Option<&Path>, flags: &[Flag]) -> Result<Settings, SettingsError> {
        let environment: Vec<_> = std::env::vars_os().collect();
        Self::load_from(file, Path::new(DEFAULT_FILE), &environment, flags)
    }

    fn load_from(
        file: Option<&Path>,
        default_file: &Path,
        environment: &[(OsString, OsString)],
        flags: &[Flag],
    ) -> Result<Settings, SettingsError> {
        let mut assignments = match sources::choose_file(file, default_file, environment)? {
            Some(path) => sources::from_file(path)?,
            None => Vec::new(),
        };
        assignments.extend(sources::from_environment(environment)?);
        assignments.extend(flags.iter().map(Assignment::from));

        let merge_error = |error| SettingsError::Merge(Box::new(error));
        let mut merged = Config::builder();
        for assignment in assignments {
            let (key, value) = check(assignment)?;
            merged = merged.set_override(key, value).map_err(merge_error)?;
        }
        merged.build().and_then(Config::try_deserialize).map_err(merge_error)
    }

    /// The `HOST:PORT` at which the bridge finds the world.
    pub fn bridge_world(&self) -> String {
        peer(&self.bridge.world, self.world.listen)
    }

    /// The `HOST:PORT` at which an agent finds the world.
    pub fn agent_world(&self) -> String {
        peer(&self.agent.world, self.world.listen)
    }

    /// The `HOST:PORT` at which an agent finds the bridge.
    pub fn agent_bridge(&self) -> String {
        peer(&self.agent.bridge, self.bridge.listen)
    }

    /// The `HOST:PORT` at which the terminal client finds the world.
    pub fn play_world(&self) -> String {
        peer(&self.play.world, self.world.listen)
    }

    /// The `HOST:PORT` at which a director's terminal finds the bridge.
    pub fn direct_bridge(&self) -> String {
        peer(&self.direct.bridge, self.bridge.listen)
    }
}

/// Checks a value while its place is still known, and spells it as serde will want it.
fn check(Assignment { place, key, value }: Assignment) -> Result<(String, String), SettingsError> {
    let count = |most: u64| value.parse().ok().filter(|n| (1..=most).contains(n)).map(|n: u64| n.to_string());
    let (checked, expected): (Option<String>, &str) = match key.as_str() {
        "world.listen" | "world.telnet" | "bridge.listen" | "bridge.web" => (
            listen_address(&value).map(|address| address.to_string()),
            "an address such as 127.0.0.1:7411, 0.0.0.0:7411 or localhost:7411",
        ),
        "bridge.world" | "agent.world" | "agent.bridge" | "play.world" | "direct.bridge" => {
            (is_host_and_port(&value).then(|| value.clone()), "HOST:PORT, such as localhost:7411")
        }
        "world.tick_ms" => (count(MAX_TICK_MS), &format!("a whole number from 1 to {MAX_TICK_MS}")),
        "world.snapshot_every" | "agent.checkpoint_ticks" => (count(u64::MAX), "a whole number above 0"),
        "world.data" => ((!value.is_empty()).then(|| value.clone()), "a folder's path"),
        "bridge.name" | "play.name" => ((!value.trim().is_empty()).then(|| value.clone()), "a name"),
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
        None => Err(SettingsError::BadValue { place, key, value, expected: expected.into() }),
    }
}

fn unknown_key(place: String, name: String) -> SettingsError {
    // A right key under a wrong heading is too far off for spelling to find.
    let leaf = |key: &'_ str| key.rsplit('.').next().map(str::to_owned);
    let misplaced: Vec<&str> = KEYS.iter().copied().filter(|key| leaf(key) == leaf(&name)).collect();
    let choices = if misplaced.is_empty() { KEYS } else { &misplaced };
    SettingsError::UnknownKey { place, suggestion: suggestion(&name, choices.iter().copied()), name }
}

fn peer(chosen: &Option<String>, listen: SocketAddr) -> String {
    // "Every interface" can be listened on, but not every system lets it be dialled.
    let reachable = match listen {
        SocketAddr::V4(_) if listen.ip().is_unspecified() => loopback(listen.port()),
        SocketAddr::V6(_) if listen.ip().is_unspecified() => (Ipv6Addr::LOCALHOST, listen.port()).into(),
        _ => listen,
    };
    chosen.clone().unwrap_or_else(|| reachable.to_string())
}

fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}
