//! Reads a role's folder of keys, and holds a process to the rule: loopback, or keys, or `--insecure`.

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use x509_cert::der::Decode;

use super::{Claims, Guard, expiry, token};
use crate::address::{host_of, is_loopback, is_remote, listed};
use crate::net::{self, Credentials, ListenError, Listener, Peer};
use crate::settings::{Liveness, SecuritySettings};

/// The names are those of a Kubernetes TLS secret.
pub(super) const AUTHORITY_CERTIFICATE: &str = "ca.crt";
pub(super) const CERTIFICATE: &str = "tls.crt";
pub(super) const PRIVATE_KEY: &str = "tls.key";
pub(super) const PUBLIC_KEY: &str = "tokens.pub";
pub(super) const TOKEN: &str = "token";

const MAX_FILE_MIB: u64 = 1;

/// No error holds any of a file's text.
#[derive(Debug, thiserror::Error)]
pub enum KeysError {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{}: {problem}", path.display())]
    Unusable { path: PathBuf, problem: String },
    #[error(
        "{0} is not on loopback, so it needs TLS and tokens. Make them with `troupe keys` and pass --keys, \
         or pass --insecure on a network where you trust everybody"
    )]
    Exposed(String),
    #[error("{0}")]
    BadRequest(String),
    #[error(transparent)]
    Listen(#[from] ListenError),
}

/// One process's keys, or its leave to go without.
#[derive(Debug, Clone, Default)]
pub struct Security {
    folder: Option<PathBuf>,
    insecure: bool,
    rate: u32,
    liveness: Liveness,
}

/// What a service needs in order to listen.
#[derive(Clone)]
pub struct Gate {
    pub guard: Guard,
    /// When its certificate expires, as Unix time.
    pub(crate) expiry: Option<Duration>,
    /// The same for its own token. A world has none.
    pub(crate) token_expiry: Option<Duration>,
    tls: Option<ServerConfig>,
    insecure: bool,
    liveness: Liveness,
}

impl Security {
    /// The folder may be the role's own, or the one that holds it.
    pub fn new(settings: &SecuritySettings, role: &str) -> Self {
        let own =
            |folder: &PathBuf| Some(folder.join(role)).filter(|own| own.is_dir()).unwrap_or(folder.clone());
        Self {
            folder: settings.keys.as_ref().map(own),
            insecure: settings.insecure,
            rate: settings.rate,
            liveness: Liveness::default(),
        }
    }

    /// For the connections that are made and accepted through it.
    pub fn with_liveness(self, liveness: Liveness) -> Self {
        Self { liveness, ..self }
    }

    /// A service at any of these addresses, which have commas between them.
    pub fn peer(&self, addresses: &str) -> Result<Peer, KeysError> {
        let addresses = listed(addresses).ok_or_else(|| {
            KeysError::BadRequest(format!("{addresses:?} is not HOST:PORT, such as localhost:7411"))
        })?;
        let Some(folder) = &self.folder else {
            return match addresses.iter().find(|address| !(self.insecure || is_loopback(host_of(address)))) {
                Some(exposed) => Err(KeysError::Exposed(exposed.clone())),
                None => Ok(Peer::new(addresses, None, self.liveness)),
            };
        };
        let path = folder.join(AUTHORITY_CERTIFICATE);
        let authority = read(&path)?;
        certificates(&path, &authority)?;
        let (token, claims) = read_token(&folder.join(TOKEN))?;
        if let Some(warning) = claims.expiry_warning() {
            // An agent has two peers, and one token.
            static WARNING: Once = Once::new();
            WARNING.call_once(|| expiry::warn(&warning));
        }
        Ok(Peer::new(addresses, Some(Credentials::new(authority, &token, claims.only)), self.liveness))
    }

    pub fn gate(&self) -> Result<Gate, KeysError> {
        let Some(folder) = &self.folder else {
            return Ok(Gate {
                guard: Guard::new(None, self.rate),
                expiry: None,
                token_expiry: None,
                tls: None,
                insecure: self.insecure,
                liveness: self.liveness,
            });
        };
        let [certificate, private, public] =
            [CERTIFICATE, PRIVATE_KEY, PUBLIC_KEY].map(|name| folder.join(name));
        let chain = certificates(&certificate, &read(&certificate)?)?;
        let own = x509_cert::Certificate::from_der(&chain[0]).ok();
        let expiry = own.map(|own| own.tbs_certificate.validity.not_after.to_unix_duration());
        if let Some(notice) = expiry.and_then(expiry::notice) {
            expiry::warn(&format!("{} {notice}; renew it with `troupe keys`", certificate.display()));
        }
        let key = PrivateKeyDer::from_pem_slice(read(&private)?.as_bytes())
            .map_err(|_| unusable(&private, "this is not a private key in PEM"))?;
        #[allow(deprecated, reason = "it has no post-quantum key exchange, but needs only a C compiler")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = ServerConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()
            .and_then(|config| config.with_no_client_auth().with_single_cert(chain, key))
            .map_err(|error| {
                unusable(&private, format!("this key does not go with {CERTIFICATE}: {error}"))
            })?;
        let public_key = BASE64_STANDARD.decode(read(&public)?.trim()).ok().filter(|key| key.len() == 32);
        let public_key =
            public_key.ok_or_else(|| unusable(&public, "this is not a key that `troupe keys` made"))?;
        let token_expiry = read_token(&folder.join(TOKEN))
            .ok()
            .and_then(|(_, claims)| claims.until)
            .map(Duration::from_secs);
        Ok(Gate {
            guard: Guard::new(Some(public_key), self.rate),
            expiry,
            token_expiry,
            tls: Some(tls),
            insecure: false,
            liveness: self.liveness,
        })
    }
}

impl Gate {
    pub fn has_tls(&self) -> bool {
        self.tls.is_some()
    }

    pub fn listen_for_grpc(&self, address: SocketAddr, or_any_port: bool) -> Result<Listener, KeysError> {
        self.listen(address, or_any_port, Some("h2"))
    }

    pub fn listen_for_http(&self, address: SocketAddr, or_any_port: bool) -> Result<Listener, KeysError> {
        self.listen(address, or_any_port, Some("http/1.1"))
    }

    /// There is no TLS on it, even with keys.
    pub fn listen_in_plain(&self, address: SocketAddr, or_any_port: bool) -> Result<Listener, KeysError> {
        self.listen(address, or_any_port, None)
    }

    fn listen(
        &self,
        address: SocketAddr,
        or_any_port: bool,
        protocol: Option<&str>,
    ) -> Result<Listener, KeysError> {
        match (is_remote(address.ip()), self.has_tls(), protocol) {
            (true, false, _) if !self.insecure => return Err(KeysError::Exposed(address.to_string())),
            (true, false, _) => {
                tracing::warn!(
                    "{address} is neither encrypted nor guarded: anyone who can reach it can do anything"
                )
            }
            (true, true, None) => {
                tracing::warn!("{address} is not encrypted: tokens sent to it can be overheard")
            }
            _ => {}
        }
        let tls = self.tls.clone().zip(protocol).map(|(mut tls, protocol)| {
            tls.alpn_protocols = vec![protocol.into()];
            Arc::new(tls)
        });
        Ok(net::listen(address, or_any_port, tls, self.liveness)?)
    }
}

/// The id of a token that is given by its folder, its file, its text or that id itself.
pub fn token_id(given: &str) -> Result<String, KeysError> {
    match (Path::new(given), Claims::unverified(given.trim())) {
        (_, Some(claims)) => Ok(claims.id),
        (folder, _) if folder.is_dir() => Ok(read_token(&folder.join(TOKEN))?.1.id),
        (file, _) if file.exists() => Ok(read_token(file)?.1.id),
        _ if token::is_id(given) => Ok(given.into()),
        _ => Err(KeysError::BadRequest(format!(
            "{given:?} is no token's folder, and is not an id that `troupe token` gave"
        ))),
    }
}

pub(super) fn read_token(path: &Path) -> Result<(String, Claims), KeysError> {
    // A token that has been through a mail or a terminal may have been wrapped.
    let token: String = read(path)?.split_whitespace().collect();
    let claims =
        Claims::unverified(&token).ok_or_else(|| unusable(path, "this is not a whole Troupe token"))?;
    Ok((token, claims))
}

fn certificates(path: &Path, pem: &str) -> Result<Vec<CertificateDer<'static>>, KeysError> {
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    chain
        .ok()
        .filter(|chain| !chain.is_empty())
        .ok_or_else(|| unusable(path, "this is not a certificate in PEM"))
}

/// The password on a file's first line.
pub fn read_password(path: &Path) -> Result<String, KeysError> {
    let text =
        troupe_textfile::read(path, MAX_FILE_MIB).map_err(|error| unusable(path, error.to_string()))?;
    match text.split(['\r', '\n']).next() {
        None | Some("") => Err(unusable(path, "there is no password on its first line")),
        Some(password) => Ok(password.into()),
    }
}

/// Reads one file of a folder of keys.
pub(super) fn read(path: &Path) -> Result<String, KeysError> {
    troupe_textfile::read(path, MAX_FILE_MIB).map_err(|error| match error {
        troupe_textfile::Error::Io(_) if !path.parent().is_some_and(Path::is_dir) => {
            unusable(&path.with_file_name(""), "this is not a folder of keys")
        }
        _ if error.is_not_found() => {
            unusable(path, "there is no such file; is this the right folder of keys for this command?")
        }
        _ => unusable(path, error.to_string()),
    })
}

pub(super) fn unusable(path: &Path, problem: impl Into<String>) -> KeysError {
    KeysError::Unusable { path: path.into(), problem: problem.into() }
}
