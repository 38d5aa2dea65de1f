//! Accepts connections up to the limits, and shakes hands with each where there is TLS.

use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::connect_info::Connected;
use axum::serve::IncomingStream;
use rustls::ServerConfig;
use socket2::{SockRef, TcpKeepalive};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use super::Connection;
use crate::access::{Allowances, Refusal};
use crate::address::is_remote;
use crate::settings::Liveness;

/// Room for every client to reconnect at once after a restart. Beyond it they wait and try again.
const BACKLOG: u32 = 1024;

const MAX_CONNECTIONS: usize = 4096;

/// Off loopback, so that no one machine can take them all.
const MAX_FROM_ONE_ADDRESS: usize = 1024;
const CONNECTIONS_A_SECOND: u32 = 200;

const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(5);

/// Running out of file descriptors fails every accept at once, which would otherwise spin.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

pub struct Listener {
    pub address: SocketAddr,
    pub(super) liveness: Liveness,
    socket: TcpListener,
    tls: Option<TlsAcceptor>,
    handshakes: JoinSet<Option<Connection>>,
    crowd: Crowd,
    arrivals: Allowances,
    /// What somebody who is turned away is told.
    apology: &'static str,
    /// How long a peer's machine may answer nothing before its connection fails.
    silence: Option<Duration>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot listen on {address}: {cause}")]
pub struct ListenError {
    pub address: SocketAddr,
    pub cause: io::Error,
}

/// How many connections there are, and how many from each address.
#[derive(Clone, Default)]
struct Crowd(Arc<Mutex<(usize, BTreeMap<IpAddr, usize>)>>);

/// A connection's place in the crowd, until it is dropped.
pub(super) struct Ticket(Crowd, IpAddr);

/// Listens on `address`, or on a free port of the same interface if it is taken and `or_any_port` allows.
pub(crate) fn listen(
    address: SocketAddr,
    or_any_port: bool,
    tls: Option<Arc<ServerConfig>>,
    liveness: Liveness,
) -> Result<Listener, ListenError> {
    #[cfg(unix)]
    make_room();
    let bound = match bind(address) {
        Err(error) if or_any_port && error.kind() == io::ErrorKind::AddrInUse => {
            bind(SocketAddr::new(address.ip(), 0))
        }
        result => result,
    };
    let (address, socket) = bound
        .and_then(|socket| Ok((socket.local_addr()?, socket)))
        .map_err(|cause| ListenError { address, cause })?;
    Ok(Listener {
        address,
        liveness,
        socket,
        tls: tls.map(TlsAcceptor::from),
        handshakes: JoinSet::new(),
        crowd: Crowd::default(),
        arrivals: Allowances::new(CONNECTIONS_A_SECOND),
        apology: "",
        silence: None,
    })
}

/// The usual soft limit on open files is below our own, and reaching it would starve the store too.
#[cfg(unix)]
fn make_room() {
    use nix::sys::resource::{Resource, getrlimit, setrlimit};

    /// The most that macOS gives.
    const WANTED: nix::sys::resource::rlim_t = 10_240;
    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE)
        && let Err(error) = setrlimit(Resource::RLIMIT_NOFILE, WANTED.min(hard).max(soft), hard)
    {
        tracing::debug!("the limit on open files stays at {soft}: {error}");
    }
}

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // Lets a restarted process rebind while its old connections linger. Windows allows that anyway,
    // and takes this option to mean that a live listener's port may be stolen.
    #[cfg(unix)]
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Has the system probe a quiet peer, and fail the connection once it has answered nothing for `silence`.
fn probe(socket: &TcpStream, silence: Duration) -> io::Result<()> {
    let socket = SockRef::from(socket);
    // No probe is sent while data is unacknowledged, so that needs a limit of its own.
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(silence))?;
    socket.set_tcp_keepalive(
        &TcpKeepalive::new().with_time(silence / 2).with_interval(silence / 6).with_retries(3),
    )
}

impl Listener {
    /// For a protocol that people read.
    pub fn apologising(self, apology: &'static str) -> Self {
        Self { apology, ..self }
    }

    /// For a protocol that has no pings of its own.
    pub fn probing(self, silence: Duration) -> Self {
        Self { silence: Some(silence), ..self }
    }

    /// The next connection that is ready for use. It is safe to cancel.
    pub async fn accept(&mut self) -> Connection {
        loop {
            let ready = tokio::select! {
                accepted = self.socket.accept() => match accepted {
                    Ok((socket, from)) => self.greet(socket, from),
                    Err(error) => {
                        tracing::debug!("{} cannot accept: {error}", self.address);
                        tokio::time::sleep(ACCEPT_PAUSE).await;
                        None
                    }
                },
                Some(shaken) = self.handshakes.join_next() => shaken.ok().flatten(),
            };
            if let Some(connection) = ready {
                return connection;
            }
        }
    }

    fn greet(&mut self, socket: TcpStream, from: SocketAddr) -> Option<Connection> {
        let ticket = match self.crowd.join(from.ip()) {
            _ if is_remote(from.ip()) && !self.arrivals.allows(from.ip(), Instant::now()) => {
                Err(Refusal::Rate)
            }
            ticket => ticket.ok_or(Refusal::Connections),
        };
        let Ok(ticket) = ticket.map_err(|refusal| refusal.because(format!("a connection from {from}")))
        else {
            // It fits an empty buffer, and must not be waited for.
            let _ =
                socket.into_std().and_then(|socket| io::Write::write(&mut &socket, self.apology.as_bytes()));
            return None;
        };
        socket.set_nodelay(true).ok()?;
        if let Some(silence) = self.silence {
            probe(&socket, silence).ok()?;
        }
        let Some(tls) = self.tls.clone() else { return Some(Connection::new(socket, from, ticket)) };
        self.handshakes.spawn(async move {
            let shaken = tokio::time::timeout(HANDSHAKE_PATIENCE, tls.accept(socket)).await.ok()?;
            let stream = shaken.inspect_err(|error| tracing::debug!("no TLS with {from}: {error}")).ok()?;
            Some(Connection::new(stream, from, ticket))
        });
        None
    }
}

impl Crowd {
    fn lock(&self) -> MutexGuard<'_, (usize, BTreeMap<IpAddr, usize>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn join(&self, from: IpAddr) -> Option<Ticket> {
        let (all, each) = &mut *self.lock();
        if *all == MAX_CONNECTIONS || (is_remote(from) && each.get(&from) == Some(&MAX_FROM_ONE_ADDRESS)) {
            return None;
        }
        *all += 1;
        *each.entry(from).or_default() += 1;
        Some(Ticket(self.clone(), from))
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let (all, each) = &mut *self.0.lock();
        *all -= 1;
        if *each.entry(self.1).and_modify(|count| *count -= 1).or_default() == 0 {
            each.remove(&self.1);
        }
    }
}

impl axum::serve::Listener for Listener {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        let connection = Listener::accept(self).await;
        let from = connection.from;
        (connection, from)
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        Ok(self.address)
    }
}

/// Where an HTTP request came from.
#[derive(Clone, Copy)]
pub struct Caller(pub IpAddr);

impl Connected<IncomingStream<'_, Listener>> for Caller {
    fn connect_info(stream: IncomingStream<'_, Listener>) -> Self {
        Self(stream.remote_addr().ip())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounded_no_one_address_takes_every_connection_and_those_who_leave_make_room() {
        let crowd = Crowd::default();
        let fill = |ip: [u8; 4]| std::iter::from_fn(|| crowd.join(ip.into())).collect::<Vec<_>>();
        let (remote, local) = (fill([192, 0, 2, 1]), fill([127, 0, 0, 1]));
        assert_eq!([remote.len(), local.len(), fill([192, 0, 2, 2]).len()], [1024, 3072, 0]);
        drop(local);
        assert_eq!([fill([192, 0, 2, 1]).len(), fill([192, 0, 2, 2]).len()], [0, 1024]);
        drop(remote);
        assert_eq!(*crowd.lock(), (0, BTreeMap::new()));
    }
}
