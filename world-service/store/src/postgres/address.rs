//! Turns libpq's options into the hosts to try and the way to log in. No error quotes a value.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{fmt, io};

use tokio_postgres::Config;

use super::Environment;
use super::options::Options;
use super::tls::{Mode, Tls};

const PORT: u16 = 5432;

/// libpq's least. Its default is to wait for ever, but here every wait ends.
const CONNECT_PATIENCE: Duration = Duration::from_secs(2);
const MAX_CONNECT_PATIENCE: Duration = Duration::from_secs(600);

/// So that a firewall does not forget the connection of an idle world.
const DEFAULTS: &str = "keepalives_idle=30 application_name=troupe";

/// The options that `tokio-postgres` reads as libpq does, with its own name for each. A later one overrides.
const DELEGATED: &[(&str, &str)] = &[
    ("fallback_application_name", "application_name"),
    ("application_name", "application_name"),
    ("channel_binding", "channel_binding"),
    ("dbname", "dbname"),
    ("keepalives", "keepalives"),
    ("keepalives_count", "keepalives_retries"),
    ("keepalives_idle", "keepalives_idle"),
    ("keepalives_interval", "keepalives_interval"),
    ("options", "options"),
    ("password", "password"),
    ("tcp_user_timeout", "tcp_user_timeout"),
    ("user", "user"),
];

pub(super) struct Address {
    pub shown: String,
    pub hosts: Vec<Host>,
    /// The host and address that answered last. They are tried first, so a dead one is waited for only once.
    pub last_good: Mutex<(usize, Option<IpAddr>)>,
    /// For each look-up, and for each address.
    pub connect_patience: Duration,
    pub wanted: Wanted,
    pub tls: Tls,
    pub passfile: Option<PathBuf>,
    pub resolve: fn(&str) -> io::Result<Vec<IpAddr>>,
    /// All but the host and TLS.
    pub config: Config,
}

pub(super) struct Host {
    /// A name, an address, or the folder of a Unix socket, which starts with `/`.
    pub name: String,
    /// `hostaddr`, which takes the place of a look-up.
    pub address: Option<IpAddr>,
    pub port: u16,
    /// How many addresses the last look-up found.
    pub found: AtomicUsize,
}

/// `target_session_attrs`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
    PreferStandby,
    /// The default for one host, whose name may lead to a replica as well as to the primary.
    PreferReadWrite,
}

impl Address {
    pub fn parse(url: &str, password: Option<String>, environment: &Environment) -> Result<Self, String> {
        let options = Options::gather(url, password, environment)?;
        let (hosts, config, tls) = (hosts(&options)?, config(&options)?, Tls::new(&options, environment)?);
        if tls.mode == Some(Mode::VerifyFull) && options.get("host").is_none() && hosts[0].address.is_some() {
            return Err("sslmode=verify-full needs a host to check, as well as hostaddr".into());
        }
        let wanted = options.choice(
            "target_session_attrs",
            &[
                ("any", Wanted::Any),
                ("read-write", Wanted::ReadWrite),
                ("read-only", Wanted::ReadOnly),
                ("primary", Wanted::Primary),
                ("standby", Wanted::Standby),
                ("prefer-standby", Wanted::PreferStandby),
            ],
        )?;
        // Several hosts are a primary and its replicas, and a replica would show a world a stale story.
        let usual = if hosts.len() > 1 { Wanted::ReadWrite } else { Wanted::PreferReadWrite };
        let user = config.get_user().map(|user| format!("{user}@")).unwrap_or_default();
        let servers = Vec::from_iter(hosts.iter().map(Host::to_string)).join(",");
        Ok(Self {
            shown: format!("postgres://{user}{servers}/{}", config.get_dbname().unwrap_or_default()),
            hosts,
            last_good: Mutex::default(),
            connect_patience: connect_patience(&options)?,
            wanted: wanted.unwrap_or(usual),
            tls,
            passfile: options.text("passfile").map(PathBuf::from).or_else(|| environment.in_home(".pgpass")),
            resolve: environment.resolve,
            config,
        })
    }

    /// How long it takes to find that every address is silent.
    pub fn patience(&self) -> Duration {
        let addresses: usize = self.hosts.iter().map(|host| host.found.load(Ordering::Relaxed).max(1)).sum();
        self.connect_patience.saturating_mul(addresses.try_into().unwrap_or(u32::MAX))
    }
}

impl Host {
    pub fn is_socket(&self) -> bool {
        self.address.is_none() && self.name.starts_with('/')
    }

    pub fn name_in_passfile(&self) -> &str {
        if self.name == default_host() { "localhost" } else { &self.name }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.contains(':') {
            true => write!(f, "[{}]:{}", self.name, self.port),
            false => write!(f, "{}:{}", self.name.replace('/', "%2F"), self.port),
        }
    }
}

/// libpq fixes its socket's folder when it is built. Linux distributions choose the first of these.
fn default_host() -> &'static str {
    match ["/var/run/postgresql", "/tmp"].into_iter().find(|folder| Path::new(folder).is_dir()) {
        Some(folder) if cfg!(unix) => folder,
        _ => "localhost",
    }
}

fn hosts(options: &Options) -> Result<Vec<Host>, String> {
    let list = |option| Vec::from_iter(options.text(option).into_iter().flat_map(|list| list.split(',')));
    let place = |option| options.get(option).map(ToString::to_string).unwrap_or_default();
    let (names, addresses, ports) = (list("host"), list("hostaddr"), list("port"));
    let count = names.len().max(addresses.len()).max(1);
    if ![0, count].contains(&names.len()) || ![0, count].contains(&addresses.len()) {
        return Err(format!("{} must have one address for each host", place("hostaddr")));
    }
    if ports.len() > 1 && ports.len() != count {
        return Err(format!("{} must have one port, or one for each host", place("port")));
    }
    let host = |index: usize| {
        let [name, address, port] =
            [names.get(index), addresses.get(index), ports.get(index).or(ports.first())]
                .map(|item| item.copied().filter(|item| !item.is_empty()));
        if name.is_some_and(|name| name.starts_with('@')) {
            return Err(format!("{} is an abstract socket, which is not supported", place("host")));
        }
        let port = port.map_or(Some(PORT), |port| port.trim().parse().ok().filter(|port| *port > 0));
        Ok(Host {
            name: name.or(address).unwrap_or(default_host()).into(),
            address: address
                .map(str::parse)
                .transpose()
                .map_err(|_| format!("{} must be an IP address", place("hostaddr")))?,
            port: port.ok_or_else(|| format!("{} must be from 1 to 65535", place("port")))?,
            found: AtomicUsize::default(),
        })
    };
    (0..count).map(host).collect()
}

fn config(options: &Options) -> Result<Config, String> {
    let mut text = DEFAULTS.to_owned();
    for (option, key) in DELEGATED {
        let Some(setting) = options.get(option) else { continue };
        let pair = format!(" {key}='{}'", setting.value.replace('\\', r"\\").replace('\'', r"\'"));
        pair.parse::<Config>().map_err(|_| format!("{setting} has a value that is not valid"))?;
        text += &pair;
    }
    text.parse().map_err(|error: tokio_postgres::Error| error.to_string())
}

fn connect_patience(options: &Options) -> Result<Duration, String> {
    let Some(setting) = options.get("connect_timeout") else { return Ok(CONNECT_PATIENCE) };
    match setting.value.trim().parse::<i64>() {
        Ok(..=0) => Ok(MAX_CONNECT_PATIENCE),
        Ok(seconds) => {
            Ok(Duration::from_secs(seconds.unsigned_abs()).clamp(CONNECT_PATIENCE, MAX_CONNECT_PATIENCE))
        }
        Err(_) => Err(format!("{setting} must be a whole number of seconds")),
    }
}
