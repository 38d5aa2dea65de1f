//! A process's settings: defaults, then a file, then `TROUPE_*` variables, then flags.

mod check;
mod sources;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use config::{Config, ConfigError};
use serde::Deserialize;

use check::{check, unknown_key};
use sources::Assignment;

/// Every key. Its variable is spelled like `TROUPE_WORLD__TICK_MS`.
pub const KEYS: &[&str] = &[
    "world.listen",
    "world.telnet",
    "world.data",
    "world.store",
    "world.store_password_file",
    "world.lease_ms",
    "world.keep_entries",
    "world.tick_ms",
    "world.snapshot_every",
    "bridge.listen",
    "bridge.web",
    "bridge.world",
    "bridge.name",
    "bridge.origins",
    "agent.world",
    "agent.bridge",
    "agent.name",
    "agent.checkpoint_ticks",
    "play.world",
    "play.name",
    "direct.bridge",
    "security.keys",
    "security.insecure",
    "security.rate",
    "liveness.silence_ms",
    "liveness.ping_interval_ms",
    "liveness.ping_timeout_ms",
    "monitor.listen",
    "log.format",
];

const DEFAULT_FILE: &str = "troupe.toml";

/// The settings of all the services, so that one file can describe a whole deployment.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub world: WorldSettings,
    pub bridge: BridgeSettings,
    pub agent: AgentSettings,
    pub play: PlaySettings,
    pub direct: DirectSettings,
    pub security: SecuritySettings,
    pub liveness: Liveness,
    pub monitor: MonitorSettings,
    pub log: LogSettings,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct WorldSettings {
    /// Where the world serves gRPC.
    pub listen: SocketAddr,
    /// Read this through [`Self::telnet`].
    telnet: Option<String>,
    /// The journal's folder or its database's URL. A relative path starts from the working directory.
    pub data: Option<String>,
    pub store_password_file: Option<PathBuf>,
    /// How long the right to write to a database lasts if it is not renewed.
    pub lease_ms: u64,
    /// How many of the newest entries are never trimmed. With none, all are kept.
    pub keep_entries: Option<u64>,
    /// How long a tick lasts in real time.
    pub tick_ms: u32,
    /// How many journal entries lie between two snapshots.
    pub snapshot_every: u64,
}

impl WorldSettings {
    /// Where players connect, if anywhere. It is plain text, so a world off loopback has it only if asked.
    pub fn telnet(&self) -> Option<SocketAddr> {
        match &self.telnet {
            Some(chosen) => chosen.parse().ok(),
            None => self.listen.ip().is_loopback().then(|| loopback(7413)),
        }
    }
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
    pub name: Option<String>,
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

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct SecuritySettings {
    /// A folder that `troupe keys` made, or one role's within it.
    pub keys: Option<PathBuf>,
    /// Whether addresses off loopback may be used without keys.
    pub insecure: bool,
    /// The lines or requests that one link may send in a second, off loopback.
    pub rate: u32,
}

/// When a peer counts as dead.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Liveness {
    silence_ms: u64,
    ping_interval_ms: u64,
    ping_timeout_ms: u64,
}

impl Liveness {
    /// How long either end of a link with heartbeats may send nothing.
    pub fn silence(self) -> Duration {
        Duration::from_millis(self.silence_ms)
    }

    /// How long a connection is quiet before it is sent an HTTP/2 ping.
    pub(crate) fn ping_interval(self) -> Duration {
        Duration::from_millis(self.ping_interval_ms)
    }

    pub(crate) fn ping_timeout(self) -> Duration {
        Duration::from_millis(self.ping_timeout_ms)
    }
}

impl Default for Liveness {
    /// The silence leaves a frozen agent's characters two of the five seconds in which they are to act
    /// again. Pings only clear away what has no heartbeats, so they spare a client that stalls for a while.
    fn default() -> Self {
        Self { silence_ms: 3000, ping_interval_ms: 10_000, ping_timeout_ms: 30_000 }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct MonitorSettings {
    /// Where a service answers probes and Prometheus.
    pub listen: Option<SocketAddr>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct LogSettings {
    pub format: LogFormat,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

impl Default for SecuritySettings {
    fn default() -> Self {
        Self { keys: None, insecure: false, rate: 50 }
    }
}

impl Default for WorldSettings {
    fn default() -> Self {
        Self {
            listen: loopback(7411),
            telnet: None,
            data: None,
            store_password_file: None,
            lease_ms: 4000,
            keep_entries: None,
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
        Self { world: None, bridge: None, name: None, checkpoint_ticks: 30 }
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
        check::one_store(&assignments)?;
        let variables = sources::from_environment(environment)?;
        check::one_store(&variables)?;
        assignments.extend(variables);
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

fn peer(chosen: &Option<String>, listen: SocketAddr) -> String {
    chosen.clone().unwrap_or_else(|| reachable(listen).to_string())
}

/// "Every interface" can be listened on, but not every system lets it be dialled.
pub fn reachable(listen: SocketAddr) -> SocketAddr {
    match listen {
        SocketAddr::V4(_) if listen.ip().is_unspecified() => loopback(listen.port()),
        SocketAddr::V6(_) if listen.ip().is_unspecified() => (Ipv6Addr::LOCALHOST, listen.port()).into(),
        _ => listen,
    }
}

fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}
