//! What a connection depends on besides its URL.

use std::collections::BTreeMap;
use std::net::{IpAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::{env, io};

#[derive(Clone)]
pub struct Environment {
    /// Those of libpq, such as `PGHOST`.
    pub variables: BTreeMap<String, String>,
    /// The folder that holds the user's `.pgpass`, `.pg_service.conf` and `.postgresql`.
    pub home: Option<PathBuf>,
    /// Finds the addresses of a host's name. It may block.
    pub resolve: fn(&str) -> io::Result<Vec<IpAddr>>,
}

impl Environment {
    pub fn of_process() -> Self {
        let variables = env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()))
            .filter(|(name, _)| name.starts_with("PG"));
        Self { variables: variables.collect(), home: env::home_dir(), ..Self::default() }
    }

    /// An empty variable counts as unset.
    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub(super) fn in_home(&self, file: &str) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join(file))
    }
}

/// No variables and no files, with the system's resolver.
impl Default for Environment {
    fn default() -> Self {
        let resolve = |name: &str| Ok((name, 0).to_socket_addrs()?.map(|address| address.ip()).collect());
        Self { variables: BTreeMap::new(), home: None, resolve }
    }
}
