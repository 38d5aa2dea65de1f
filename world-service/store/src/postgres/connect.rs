//! Finds an address that answers, and sets up a session on it.

use std::net::IpAddr;
use std::sync::atomic::Ordering;
use std::sync::{Once, PoisonError};

use tokio::task::{AbortHandle, spawn_blocking};
use tokio::time::timeout;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Config, NoTls, SimpleQueryMessage};

use super::address::{Address, Host, Wanted};
use super::fault::{Cause, Fault};
use super::passfile;
use super::tls::Mode;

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

/// Tries every address of every host in turn, each with its own timeout.
pub(super) async fn connect(address: &Address) -> Result<Session, Fault> {
    let Address { hosts, wanted, .. } = address;
    let last_good = || address.last_good.lock().unwrap_or_else(PoisonError::into_inner);
    let (first_host, first_ip) = *last_good();
    let (mut faults, mut second_best) = (Vec::new(), None);
    for (index, host) in hosts.iter().enumerate().cycle().skip(first_host).take(hosts.len()) {
        let mut ips = match patiently(address, look_up(address, host)).await {
            Ok(ips) => ips,
            Err(fault) => {
                faults.push(if hosts.len() > 1 { fault.of(host.to_string()) } else { fault });
                continue;
            }
        };
        ips.sort_by_key(|ip| *ip != first_ip);
        for &ip in &ips {
            let fault = match patiently(address, connect_to(address, host, ip)).await {
                Ok((session, None)) => {
                    *last_good() = (index, ip);
                    return Ok(session);
                }
                Ok((session, Some(_)))
                    if matches!(wanted, Wanted::PreferStandby | Wanted::PreferReadWrite) =>
                {
                    second_best.get_or_insert(session);
                    continue;
                }
                Ok((_, Some(objection))) => Fault::passing(objection),
                Err(fault) => fault,
            };
            let fault = match ip {
                Some(ip) if ips.len() > 1 => fault.of(format!("{host} at {ip}")),
                _ if hosts.len() > 1 => fault.of(host.to_string()),
                _ => fault,
            };
            // As in libpq, a server that refuses the login ends the search.
            if !fault.is_passing && fault.cause == Cause::Other {
                return second_best.ok_or(Fault::lasting(fault.why));
            }
            faults.push(fault);
        }
    }
    second_best.ok_or_else(|| Fault {
        is_passing: faults.iter().any(|fault| fault.is_passing),
        ..Fault::lasting(Vec::from_iter(faults.iter().map(|fault| fault.why.as_str())).join("; "))
    })
}

async fn patiently<T>(address: &Address, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
    let patience = address.connect_patience;
    timeout(patience, work).await.unwrap_or_else(|_| Err(Fault::silence(patience)))
}

/// A Unix socket has one entry, with no address.
async fn look_up(address: &Address, host: &Host) -> Result<Vec<Option<IpAddr>>, Fault> {
    let known = host.address.or(host.name.parse().ok());
    if known.is_some() || host.is_socket() {
        return Ok(vec![known]);
    }
    let (resolve, name) = (address.resolve, host.name.clone());
    let found = spawn_blocking(move || resolve(&name)).await.unwrap_or_else(|error| Err(error.into()));
    let found = found.map_err(|error| Fault::passing(error.to_string()))?;
    host.found.store(found.len(), Ordering::Relaxed);
    Ok(found.into_iter().map(Some).collect())
}

/// A session, and why `target_session_attrs` does not want it, if it does not.
async fn connect_to(
    address: &Address,
    host: &Host,
    ip: Option<IpAddr>,
) -> Result<(Session, Option<&'static str>), Fault> {
    let mut config = address.config.clone();
    config.port(host.port);
    let ignored_passfile = add_password(address, host, &mut config).err();
    let session = match ip {
        None => log_in_plain(config.host(&host.name)).await,
        Some(ip) => negotiate(address, config.host(&host.name).hostaddr(ip), ip).await,
    };
    let session = session.map_err(|fault| match ignored_passfile {
        Some(why) if !fault.is_passing => Fault { why: format!("{} ({why})", fault.why), ..fault },
        _ => fault,
    })?;
    let query = format!("{SETTINGS}; SELECT pg_is_in_recovery(), current_setting('transaction_read_only')");
    let answer = session.client.simple_query(&query).await?;
    let Some(SimpleQueryMessage::Row(row)) =
        answer.iter().rfind(|part| matches!(part, SimpleQueryMessage::Row(_)))
    else {
        return Err(Fault::lasting("the server does not say whether it is a standby"));
    };
    let (is_standby, is_read_only) = (row.try_get(0)? == Some("t"), row.try_get(1)? == Some("on"));
    let objection = match address.wanted {
        Wanted::ReadWrite | Wanted::PreferReadWrite if is_read_only => {
            Some("the database does not allow writes")
        }
        Wanted::ReadOnly if !is_read_only => Some("the database is not read-only"),
        Wanted::Primary if is_standby => Some("the server is a standby"),
        Wanted::Standby | Wanted::PreferStandby if !is_standby => Some("the server is not a standby"),
        _ => None,
    };
    Ok((session, objection))
}

/// The file is read for each connection, so that a new password needs no restart.
/// An error says why it was passed over.
fn add_password(address: &Address, host: &Host, config: &mut Config) -> Result<(), String> {
    let (None, Some(file)) = (config.get_password(), &address.passfile) else { return Ok(()) };
    let user = config.get_user().map_or_else(|| whoami::username().unwrap_or_default(), String::from);
    let port = host.port.to_string();
    let wanted = [host.name_in_passfile(), &port, config.get_dbname().unwrap_or(&user), &user];
    let found = passfile::look_up(file, wanted);
    if let Some(password) = found.map_err(|why| format!("{} was not used: {why}", file.display()))? {
        config.password(password);
    }
    Ok(())
}

/// Logs in with or without TLS, as `sslmode` says. With no `sslmode`, only loopback may do without.
async fn negotiate(address: &Address, config: &mut Config, ip: IpAddr) -> Result<Session, Fault> {
    let (mode, is_loopback) = (address.tls.mode, ip.to_canonical().is_loopback());
    let is_forbidden = |fault: &Fault| fault.code == Some(SqlState::INVALID_AUTHORIZATION_SPECIFICATION);
    if matches!(mode, Some(Mode::Disable | Mode::Allow)) {
        return match log_in_plain(config).await {
            Err(first) if mode == Some(Mode::Allow) && is_forbidden(&first) => {
                log_in_with_tls(address, config).await.map_err(|second| first.and_then("with TLS", second))
            }
            session => session,
        };
    }
    let first = match log_in_with_tls(address, config).await {
        Err(fault) if fault.cause != Cause::Other || is_forbidden(&fault) => fault,
        session => return session,
    };
    match mode {
        None | Some(Mode::Prefer) if is_loopback => {}
        // A server whose certificate is refused may be an impostor, and must not be sent the password.
        Some(Mode::Prefer) if first.cause != Cause::Handshake => {}
        None | Some(Mode::Prefer) => {
            let advice = "off loopback, plain text is used only if you ask for it with sslmode=disable";
            return Err(Fault { why: format!("{}; {advice}", first.why), ..first });
        }
        _ => return Err(first),
    }
    let warning = (!is_loopback || first.cause == Cause::Handshake).then(|| first.why.clone());
    let session = match log_in_plain(config).await {
        Err(second) if first.cause == Cause::NoTls => return Err(second),
        session => session.map_err(|second| first.and_then("without TLS", second))?,
    };
    if let Some(why) = warning {
        static WARNING: Once = Once::new();
        WARNING.call_once(|| tracing::warn!("{} is reached in plain text: {why}", address.shown));
    }
    Ok(session)
}

async fn log_in_plain(config: &mut Config) -> Result<Session, Fault> {
    let (client, connection) = config.ssl_mode(SslMode::Disable).connect(NoTls).await?;
    check_encoding(connection.parameter("server_encoding"))?;
    Ok(Session { client, driver: tokio::spawn(connection).abort_handle() })
}

async fn log_in_with_tls(address: &Address, config: &mut Config) -> Result<Session, Fault> {
    let tls =
        address.tls.connector().map_err(|why| Fault { cause: Cause::Handshake, ..Fault::lasting(why) })?;
    let (client, connection) = config.ssl_mode(SslMode::Require).connect(tls).await?;
    check_encoding(connection.parameter("server_encoding"))?;
    Ok(Session { client, driver: tokio::spawn(connection).abort_handle() })
}

fn check_encoding(encoding: Option<&str>) -> Result<(), Fault> {
    match encoding.unwrap_or("unknown") {
        "UTF8" => Ok(()),
        other => Err(Fault::lasting(format!("the database's encoding is {other}, and Troupe needs UTF8"))),
    }
}
