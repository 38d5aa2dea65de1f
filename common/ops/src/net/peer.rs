//! Dials a gRPC service that may be at any of several addresses, and finds the one that is serving.

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::root_cause;
use crate::address::{host_of, is_loopback};
use crate::settings::Liveness;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

/// How long an address that is not serving is watched before it is dialled again. Behind a load
/// balancer, the next connection may reach the one that is.
const WATCH: Duration = Duration::from_millis(250);

const UNREACHED: &[u8] = b"unreached";

/// A connection whose calls carry the token.
pub type Channel = InterceptedService<tonic::transport::Channel, Token>;

#[derive(Clone)]
pub struct Peer {
    addresses: Arc<[String]>,
    credentials: Option<Arc<Credentials>>,
    liveness: Liveness,
}

pub(crate) struct Credentials {
    authority: Certificate,
    token: Token,
    only: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Token(Option<AsciiMetadataValue>);

impl Interceptor for Token {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(value) = &self.0 {
            request.metadata_mut().insert("authorization", value.clone());
        }
        Ok(request)
    }
}

impl Credentials {
    pub fn new(authority_pem: String, token: &str, only: Vec<String>) -> Self {
        let mut value = AsciiMetadataValue::try_from(format!("Bearer {token}")).ok();
        // This keeps it out of debugging output.
        value.iter_mut().for_each(|value| value.set_sensitive(true));
        Self { authority: Certificate::from_pem(authority_pem), token: Token(value), only }
    }
}

/// Whether the service has turned this caller down, so that trying again will not help.
pub fn is_refusal(status: &Status) -> bool {
    matches!(status.code(), Code::InvalidArgument | Code::Unauthenticated | Code::PermissionDenied)
}

/// Whether there was no connection at all, and so the service has said nothing.
pub fn is_unreached(status: &Status) -> bool {
    status.details() == UNREACHED
}

enum Found {
    Addresses(String, Vec<SocketAddr>),
    Serving(Channel),
    Idle(String, SocketAddr, Channel),
}

impl Peer {
    pub(crate) fn new(addresses: Vec<String>, credentials: Option<Credentials>, liveness: Liveness) -> Self {
        Self { addresses: addresses.into(), credentials: credentials.map(Arc::new), liveness }
    }

    /// Whether it is where `troupe run` would put it.
    pub fn is_plain_loopback(&self) -> bool {
        self.credentials.is_none() && self.addresses.iter().all(|address| is_loopback(host_of(address)))
    }

    /// The characters or players that our token is limited to, if it is.
    pub fn only(&self) -> &[String] {
        self.credentials.as_ref().map_or(&[], |credentials| &credentials.only)
    }

    /// One for each address as it was written.
    pub fn each(&self) -> Vec<Peer> {
        let alone = |address: &String| Self { addresses: [address.clone()].into(), ..self.clone() };
        self.addresses.iter().map(alone).collect()
    }

    /// Tries every address of every name at once, and takes the first that is serving. If none is in
    /// time, it takes one that answers at all, so that a call can bring back the service's own reason.
    pub async fn connect(&self) -> Result<Channel, Status> {
        self.find(true).await
    }

    /// As [`Self::connect`], but it does not wait for a standby to take over.
    pub async fn glance(&self) -> Result<Channel, Status> {
        self.find(false).await
    }

    async fn find(&self, is_patient: bool) -> Result<Channel, Status> {
        let (mut attempts, deadline) = (JoinSet::new(), Instant::now() + CONNECT_TIMEOUT);
        for name in self.addresses.iter().cloned() {
            attempts.spawn(async move {
                match tokio::net::lookup_host(name.clone()).await {
                    Ok(found) => Ok(Found::Addresses(name, found.collect())),
                    Err(error) => Err((name, error.to_string())),
                }
            });
        }
        let (mut idle, mut failures) = (None, Vec::new());
        while let Ok(Some(Ok(attempt))) = timeout_at(deadline, attempts.join_next()).await {
            match attempt {
                Ok(Found::Addresses(name, addresses)) => addresses
                    .into_iter()
                    .for_each(|at| drop(attempts.spawn(self.clone().dial(name.clone(), at)))),
                Ok(Found::Serving(channel)) => return Ok(channel),
                Ok(Found::Idle(name, at, channel)) => {
                    idle = Some(channel);
                    if is_patient {
                        attempts.spawn(self.clone().dial(name, at));
                    }
                }
                Err((_, why)) if self.addresses.len() == 1 => failures.push(why),
                Err((name, why)) => failures.push(format!("{name}: {why}")),
            }
        }
        failures.extend((!attempts.is_empty()).then(|| format!("no answer in {CONNECT_TIMEOUT:?}")));
        failures.sort();
        failures.dedup();
        idle.ok_or_else(|| Status::with_details(Code::Unavailable, failures.join("; "), UNREACHED.into()))
    }

    async fn dial(self, name: String, at: SocketAddr) -> Result<Found, (String, String)> {
        let failed = |why: String| (name.clone(), why);
        let channel = self.open(&name, at).await.map_err(|error| failed(self.explain(root_cause(&error))))?;
        let asked = HealthClient::new(channel.clone()).watch(HealthCheckRequest::default()).await;
        let unheard = |status: Status| {
            let hint = if self.credentials.is_none() { "; if it has keys, pass --keys" } else { "" };
            failed(format!("it hung up ({}){hint}", status.message()))
        };
        let mut reports = match asked {
            Ok(reports) => reports.into_inner(),
            // It is no Troupe service, or a proxy passes on only our own calls. The call itself will tell.
            Err(status) if status.code() == Code::Unimplemented => return Ok(Found::Serving(channel)),
            Err(status) => return Err(unheard(status)),
        };
        let mut report = reports.message().await.map_err(unheard)?;
        let patience = Instant::now() + WATCH;
        while report.is_none_or(|report| report.status() != ServingStatus::Serving) {
            let Ok(Ok(Some(next))) = timeout_at(patience, reports.message()).await else {
                tokio::time::sleep_until(patience).await;
                return Ok(Found::Idle(name, at, channel));
            };
            report = Some(next);
        }
        Ok(Found::Serving(channel))
    }

    async fn open(&self, name: &str, at: SocketAddr) -> Result<Channel, tonic::transport::Error> {
        let scheme = if self.credentials.is_some() { "https" } else { "http" };
        let mut endpoint = Endpoint::from_shared(format!("{scheme}://{at}"))?
            .origin(Endpoint::from_shared(format!("{scheme}://{name}"))?.uri().clone())
            .connect_timeout(CONNECT_TIMEOUT)
            .tcp_nodelay(true)
            .http2_keep_alive_interval(self.liveness.ping_interval())
            .keep_alive_timeout(self.liveness.ping_timeout())
            .keep_alive_while_idle(true);
        if let Some(credentials) = &self.credentials {
            let tls = ClientTlsConfig::new().ca_certificate(credentials.authority.clone());
            endpoint = endpoint.tls_config(tls.domain_name(host_of(name)))?;
        }
        let token = self.credentials.as_ref().map(|credentials| credentials.token.clone());
        Ok(InterceptedService::new(endpoint.connect().await?, token.unwrap_or_default()))
    }

    /// rustls says what failed in its own terms, and not what to do about it.
    fn explain(&self, cause: String) -> String {
        let says = |words| self.credentials.is_some() && cause.to_lowercase().contains(words);
        if says("not valid for name") {
            "its certificate is not valid for that name; add it with `troupe keys NAME`".into()
        } else if says("nameconstraintviolation") {
            "its certificate has names that this ca.crt does not permit; get the new ca.crt".into()
        } else if says("expired") {
            "its certificate has expired; renew it with `troupe keys`".into()
        } else if says("badsignature") || says("unknownissuer") {
            "its keys and these were not made together".into()
        } else if says("corrupt message") {
            "it does not speak TLS, so it seems to have no keys".into()
        } else {
            cause
        }
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.addresses.join(","))
    }
}
