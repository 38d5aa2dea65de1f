//! Finds a host that answers, and sets up a session on it.

use std::sync::atomic::Ordering;

use tokio::task::AbortHandle;
use tokio::time::timeout;
use tokio_postgres::Client;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;

use super::fault::Fault;
use super::tls::Mode;
use super::url::{Address, show_host};

/// Nothing that the store relies on is left to the server's defaults. Writes add limits of their own.
/// The keepalives only let the server clear away the sessions of hosts that have vanished.
const SETTINGS: &str = "
    SET search_path = pg_catalog;
    SET default_transaction_isolation = 'read committed';
    SET statement_timeout = 0;
    SET lock_timeout = '4s';
    SET idle_in_transaction_session_timeout = '10min';
    SET tcp_keepalives_idle = 30;
    SET tcp_keepalives_interval = 10;
    SET jit = off;
    SELECT set_config('synchronous_commit',
        CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, false)";

pub(super) struct Session {
    pub client: Client,
    driver: AbortHandle,
}

impl Drop for Session {
    /// Left alone, the driver would wait for ever for a silent server to answer.
    fn drop(&mut self) {
        let driver = self.driver.clone();
        super::link::after_farewell(move || driver.abort());
    }
}

pub(super) async fn connect(address: &Address) -> Result<Session, Fault> {
    let Address { hosts, last_good, connect_patience, .. } = address;
    let mut whys = Vec::new();
    for (index, host) in
        hosts.iter().enumerate().cycle().skip(last_good.load(Ordering::Relaxed)).take(hosts.len())
    {
        let fault = match timeout(*connect_patience, connect_to(address, host)).await {
            Ok(Ok(session)) => {
                last_good.store(index, Ordering::Relaxed);
                return Ok(session);
            }
            Ok(Err(fault)) => fault,
            Err(_) => Fault::silence(*connect_patience),
        };
        let why = if hosts.len() > 1 { format!("{}: {}", show_host(host), fault.why) } else { fault.why };
        // As in libpq, a host that refuses the login ends the search.
        if !fault.is_passing {
            return Err(Fault::lasting(why));
        }
        whys.push(why);
    }
    Err(Fault { is_passing: true, ..Fault::lasting(whys.join("; ")) })
}

async fn connect_to(address: &Address, host: &(String, u16)) -> Result<Session, Fault> {
    let mode = match address.tls.mode {
        _ if host.0.starts_with('/') => SslMode::Disable,
        Mode::Disable => SslMode::Disable,
        Mode::Prefer => SslMode::Prefer,
        Mode::Require | Mode::VerifyCa | Mode::VerifyFull => SslMode::Require,
    };
    let session = match log_in(address, host, mode).await {
        // As in libpq, `prefer` does without TLS if the handshake fails or pg_hba.conf forbids it.
        Err(fault)
            if mode == SslMode::Prefer
                && (fault.is_tls || fault.code == Some(SqlState::INVALID_AUTHORIZATION_SPECIFICATION)) =>
        {
            let plain = log_in(address, host, SslMode::Disable).await;
            plain.map_err(|plain| match plain.why == fault.why {
                true => plain,
                false => Fault { why: format!("{}; without TLS: {}", fault.why, plain.why), ..plain },
            })?
        }
        session => session?,
    };
    session.client.batch_execute(SETTINGS).await?;
    Ok(session)
}

async fn log_in(address: &Address, (host, port): &(String, u16), mode: SslMode) -> Result<Session, Fault> {
    let mut config = address.config.clone();
    let tls = address.tls.connector().map_err(Fault::lasting)?;
    let (client, connection) = config.host(host).port(*port).ssl_mode(mode).connect(tls).await?;
    match connection.parameter("server_encoding") {
        Some("UTF8") => Ok(Session { client, driver: tokio::spawn(connection).abort_handle() }),
        other => {
            let encoding = other.unwrap_or("unknown");
            Err(Fault::lasting(format!("the database's encoding is {encoding}, and Troupe needs UTF8")))
        }
    }
}
