//! Gathers libpq's options from the URL, then a service file, then the variables. The first to set one wins.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use super::{Environment, url};

const MAX_FILE_MIB: u64 = 1;

/// Each option that is known, and its variable if it has one.
const OPTIONS: &[(&str, &str)] = &[
    ("application_name", "PGAPPNAME"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("fallback_application_name", ""),
    ("gssencmode", "PGGSSENCMODE"),
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("keepalives", ""),
    ("keepalives_count", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("min_protocol_version", "PGMINPROTOCOLVERSION"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("password", "PGPASSWORD"),
    ("port", "PGPORT"),
    ("replication", ""),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("service", "PGSERVICE"),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("sslcert", "PGSSLCERT"),
    ("sslcertmode", "PGSSLCERTMODE"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslsni", "PGSSLSNI"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("tcp_user_timeout", ""),
    ("user", "PGUSER"),
];

/// These change nothing here: Troupe always speaks UTF-8, never compresses, never uses GSSAPI, and refuses an
/// encrypted key when it meets one.
const WITHOUT_EFFECT: &[&str] =
    &["client_encoding", "gssdelegation", "gsslib", "krbsrvname", "sslcompression", "sslpassword"];

/// Options for what is not supported, with the values that ask for nothing.
const UNSUPPORTED: &[(&str, &[&str])] = &[
    ("gssencmode", &["disable", "prefer"]),
    ("load_balance_hosts", &["disable"]),
    ("min_protocol_version", &["3.0"]),
    ("replication", &["false", "off", "no", "0"]),
    ("require_auth", &[]),
    ("requirepeer", &[]),
    ("sslcrl", &[]),
    ("sslcrldir", &[]),
    ("sslnegotiation", &["postgres"]),
];

/// Where Debian's libpq looks for `pg_service.conf`.
const SYSTEM_FOLDER: &str = "/etc/postgresql-common";

pub(super) struct Options(BTreeMap<String, Setting>);

/// It is shown as the place where it was set, and never as its value.
#[derive(Clone)]
pub(super) struct Setting {
    pub value: String,
    place: String,
}

impl Options {
    /// `password` ranks just below the URL's own.
    pub fn gather(url: &str, password: Option<String>, environment: &Environment) -> Result<Self, String> {
        let mut options = Self(BTreeMap::new());
        let mut parts = url::split(url, is_option)?;
        parts.retain(|(option, value)| !(option == "password" && value.is_empty()));
        for (option, value) in parts.iter().rev() {
            options.fill(option, value, format!("{option} in the URL"));
        }
        if let Some(password) = password {
            options.fill("password", &password, "the password".into());
        }
        let service = options.text("service").or(environment.variable("PGSERVICE")).map(String::from);
        if let Some(service) = service {
            options.fill_from_service(&service, environment)?;
        }
        for (option, variable) in OPTIONS {
            if let Some(value) = environment.variable(variable) {
                options.fill(option, value, (*variable).into());
            }
        }
        if environment.variable("PGREQUIRESSL").is_some_and(|value| value.starts_with('1')) {
            options.fill("sslmode", "require", "PGREQUIRESSL".into());
        }
        options.refuse_unsupported()?;
        Ok(options)
    }

    /// An empty value means the default.
    pub fn get(&self, option: &str) -> Option<&Setting> {
        self.0.get(option).filter(|setting| !setting.value.is_empty())
    }

    pub fn text(&self, option: &str) -> Option<&str> {
        self.get(option).map(|setting| setting.value.as_str())
    }

    /// An option that has one of a few values. Here an empty value is a mistake.
    pub fn choice<T: Copy>(&self, option: &str, choices: &[(&str, T)]) -> Result<Option<T>, String> {
        let Some(setting) = self.0.get(option) else { return Ok(None) };
        match choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&setting.value)) {
            Some((_, choice)) => Ok(Some(*choice)),
            None => {
                let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
                Err(format!("{setting} must be one of {}", names.join(", ")))
            }
        }
    }

    fn fill(&mut self, option: &str, value: &str, place: String) {
        let (option, value) = match option {
            "requiressl" if value.starts_with('1') => ("sslmode", "require"),
            _ => (option, value),
        };
        self.0.entry(option.into()).or_insert(Setting { value: value.into(), place });
    }

    fn fill_from_service(&mut self, service: &str, environment: &Environment) -> Result<(), String> {
        let named = environment.variable("PGSERVICEFILE").map(PathBuf::from);
        let own = named.clone().or_else(|| environment.in_home(".pg_service.conf"));
        let system = Path::new(environment.variable("PGSYSCONFDIR").unwrap_or(SYSTEM_FOLDER));
        let heading = format!("[{service}]");
        for file in own.into_iter().chain([system.join("pg_service.conf")]) {
            let text = match troupe_textfile::read(&file, MAX_FILE_MIB) {
                Ok(text) => text,
                Err(error) if error.is_not_found() && named.as_ref() != Some(&file) => {
                    continue;
                }
                Err(error) => return Err(format!("the service file {}: {error}", file.display())),
            };
            let mut lines = (1..).zip(text.lines().map(str::trim));
            if !lines.any(|(_, line)| line.starts_with(&heading)) {
                continue;
            }
            for (number, line) in lines.take_while(|(_, line)| !line.starts_with('[')) {
                let place = format!("{}:{number}", file.display());
                match line.split_once('=') {
                    _ if line.is_empty() || line.starts_with('#') => {}
                    _ if line.starts_with("ldap") => return Err(format!("{place}: LDAP is not supported")),
                    Some((option, value)) if is_option(option) && option != "service" => {
                        self.fill(option, value, format!("{option} at {place}"));
                    }
                    Some((option, _)) => {
                        return Err(format!("{place}: the option {option:?} is not supported"));
                    }
                    None => return Err(format!("{place}: write OPTION=VALUE")),
                }
            }
            return Ok(());
        }
        Err(format!("no service file defines the service {service:?}"))
    }

    fn refuse_unsupported(&self) -> Result<(), String> {
        for (option, harmless) in UNSUPPORTED {
            match self.get(option) {
                Some(setting) if harmless.is_empty() => return Err(format!("{setting} is not supported")),
                Some(setting) if !harmless.contains(&setting.value.to_lowercase().as_str()) => {
                    return Err(format!("{setting} is supported only as {}", harmless.join(" or ")));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn is_option(name: &str) -> bool {
    OPTIONS.iter().any(|(option, _)| *option == name)
        || WITHOUT_EFFECT.contains(&name)
        || name == "requiressl"
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.fmt(f)
    }
}
