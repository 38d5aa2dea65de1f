//! Reads a PostgreSQL URL. No error quotes any of it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, TargetSessionAttrs};

use super::tls::{Mode, Tls};

const PORT: u16 = 5432;
const CONNECT_PATIENCE: Duration = Duration::from_secs(2);

/// So that a firewall does not forget the connection of an idle world.
const KEEPALIVE: Duration = Duration::from_secs(30);

const OPTIONS: &str = "application_name, channel_binding, connect_timeout, dbname, host, options, password, \
    port, sslmode, sslrootcert, target_session_attrs and user";

pub(super) struct Address {
    pub shown: String,
    /// A host that starts with `/` is the folder of a Unix socket.
    pub hosts: Vec<(String, u16)>,
    /// The host that answered last is tried first, so that a dead one is waited for only once.
    pub last_good: AtomicUsize,
    /// For each host.
    pub connect_patience: Duration,
    pub tls: Tls,
    /// All but the host and TLS.
    pub config: Config,
}

impl Address {
    pub fn parse(url: &str, password: Option<String>) -> Result<Self, String> {
        let mut options = split(url)?;
        let mut take = |name| options.remove(name).filter(|value| !value.is_empty());
        let hosts = hosts(&take("host").ok_or("it names no host")?, &take("port").unwrap_or_default())?;
        let mut config = Config::new();
        config.keepalives_idle(KEEPALIVE);
        config.application_name(take("application_name").unwrap_or_else(|| "troupe".into()));
        take("user").map(|user| config.user(user));
        take("password").or(password).map(|password| config.password(password));
        take("dbname").map(|name| config.dbname(name));
        take("options").map(|options| config.options(options));
        config.target_session_attrs(match take("target_session_attrs").as_deref() {
            // Several hosts are a primary and its replicas, and a replica would show a world a stale story.
            None if hosts.len() > 1 => TargetSessionAttrs::ReadWrite,
            None | Some("any") => TargetSessionAttrs::Any,
            Some("read-write") => TargetSessionAttrs::ReadWrite,
            Some("read-only") => TargetSessionAttrs::ReadOnly,
            Some(_) => return Err("target_session_attrs must be any, read-write or read-only".into()),
        });
        config.channel_binding(match take("channel_binding").as_deref() {
            Some("disable") => ChannelBinding::Disable,
            None | Some("prefer") => ChannelBinding::Prefer,
            Some("require") => ChannelBinding::Require,
            Some(_) => return Err("channel_binding must be disable, prefer or require".into()),
        });
        let connect_patience = match take("connect_timeout").map(|seconds| seconds.parse()) {
            None => CONNECT_PATIENCE,
            Some(Ok(seconds @ 1..=600)) => Duration::from_secs(seconds),
            Some(_) => return Err("connect_timeout must be from 1 to 600 seconds".into()),
        };
        let mode = match take("sslmode").as_deref() {
            Some("disable") => Mode::Disable,
            None | Some("prefer") => Mode::Prefer,
            Some("require") => Mode::Require,
            Some("verify-ca") => Mode::VerifyCa,
            Some("verify-full") => Mode::VerifyFull,
            Some(_) => {
                return Err("sslmode must be disable, prefer, require, verify-ca or verify-full".into());
            }
        };
        let roots = match take("sslrootcert") {
            Some(name) if name == "system" => {
                return Err("sslrootcert must be a file, such as /etc/ssl/certs/ca-certificates.crt".into());
            }
            file => file.map(PathBuf::from),
        };
        if !options.is_empty() {
            return Err(format!("it has an option other than {OPTIONS}"));
        }
        let shown = show(&config, &hosts);
        Ok(Self {
            shown,
            hosts,
            last_good: AtomicUsize::new(0),
            connect_patience,
            tls: Tls { mode, roots },
            config,
        })
    }
}

/// Every part of the URL, under the name of the option that could also give it.
fn split(url: &str) -> Result<BTreeMap<String, String>, String> {
    let (authority, rest) = url.split_at(url.find(['/', '?']).unwrap_or(url.len()));
    let (login, servers) = authority.split_once('@').unwrap_or(("", authority));
    // Otherwise part of a password could pass for a host or a database, and be shown.
    if servers.contains('@') || rest.contains('@') {
        return Err("in a password, a name or an option, write @ as %40, / as %2F and ? as %3F".into());
    }
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(host_and_port).collect::<Result<_, _>>()?;
    let (hosts, ports, name) = (hosts.join(","), ports.join(","), path.strip_prefix('/').unwrap_or(path));
    let mut parts =
        vec![("user", user), ("password", password), ("host", &hosts), ("port", &ports), ("dbname", name)];
    for option in query.split('&').filter(|option| !option.is_empty()) {
        parts.push(option.split_once('=').ok_or("an option has no value")?);
    }
    parts.into_iter().map(|(name, value)| Ok((decode(name)?, decode(value)?))).collect()
}

fn host_and_port(server: &str) -> Result<(&str, &str), &'static str> {
    match server.strip_prefix('[').map(|rest| rest.split_once(']')) {
        None => Ok(server.split_once(':').unwrap_or((server, ""))),
        Some(Some((host, ""))) => Ok((host, "")),
        Some(Some((host, port))) if port.starts_with(':') => Ok((host, &port[1..])),
        Some(_) => Err("write an IPv6 host as [::1] or [::1]:5432"),
    }
}

fn hosts(hosts: &str, ports: &str) -> Result<Vec<(String, u16)>, &'static str> {
    let port =
        |port: &str| if port.is_empty() { Some(PORT) } else { port.parse().ok().filter(|port| *port > 0) };
    let ports: Vec<_> =
        ports.split(',').map(port).collect::<Option<_>>().ok_or("a port must be from 1 to 65535")?;
    let hosts: Vec<_> = hosts.split(',').map(String::from).collect();
    if hosts.iter().any(String::is_empty) {
        return Err("one of its hosts is empty");
    }
    if ports.len() != 1 && ports.len() != hosts.len() {
        return Err("it needs one port, or one for each host");
    }
    Ok(hosts.into_iter().zip(ports.into_iter().cycle()).collect())
}

fn decode(text: &str) -> Result<String, String> {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let digits = piece.get(..2).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let byte = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()).filter(|byte| *byte != 0);
        bytes.push(byte.ok_or("write % as %25")?);
        bytes.extend(piece[2..].bytes());
    }
    String::from_utf8(bytes).map_err(|_| "it is not UTF-8".into())
}

fn show(config: &Config, hosts: &[(String, u16)]) -> String {
    let user = config.get_user().map(|user| format!("{user}@")).unwrap_or_default();
    let hosts = Vec::from_iter(hosts.iter().map(show_host)).join(",");
    format!("postgres://{user}{hosts}/{}", config.get_dbname().unwrap_or_default())
}

pub(super) fn show_host((host, port): &(String, u16)) -> String {
    if host.contains(':') {
        format!("[{host}]:{port}")
    } else {
        format!("{}:{port}", host.replace('/', "%2F"))
    }
}
