//! Checks the token of each call, and goes on checking it for as long as a stream lasts.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tonic::{Request, Status};
use troupe_language::listed;

use super::allowance::Allowance;
use super::expiry::DAY;
use super::{Allowances, Claims, Right, unix_time};
use crate::address::is_remote;

/// From one address off loopback. Its burst has room for all of an engine's players to be seated at once.
const CALLS_A_SECOND: u32 = 200;

/// The wall clock may be set or suspended, so a wait for an expiry is taken in parts.
const EXPIRY_CHECK: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Guard(Arc<Rules>);

struct Rules {
    /// With none, everybody may do everything.
    public_key: Option<Vec<u8>>,
    revoked: watch::Sender<BTreeSet<String>>,
    /// When each token that expires soon was last warned of, for the past day.
    warned: Mutex<BTreeMap<String, Instant>>,
    calls: Allowances,
    rate: u32,
}

/// Somebody who has been let in.
#[derive(Clone)]
pub struct Bearer {
    guard: Guard,
    claims: Option<Arc<Claims>>,
    /// There is none on loopback.
    allowance: Option<Allowance>,
}

/// Why somebody was turned away, as the metrics count it.
#[derive(Clone, Copy)]
pub enum Refusal {
    Unauthenticated,
    Denied,
    Rate,
    Connections,
}

impl Refusal {
    pub(crate) const ALL: [Self; 4] = [Self::Unauthenticated, Self::Denied, Self::Rate, Self::Connections];

    pub(crate) fn counter(self) -> metrics::Counter {
        let reason = match self {
            Self::Unauthenticated => "unauthenticated",
            Self::Denied => "denied",
            Self::Rate => "rate",
            Self::Connections => "connections",
        };
        metrics::counter!("troupe_refusals_total", "reason" => reason)
    }

    /// Counts it. Strangers can cause any number, so it is logged only for debugging.
    pub(crate) fn because(self, why: impl Into<String>) -> Status {
        let why = why.into();
        self.counter().increment(1);
        tracing::debug!("refused: {why}");
        match self {
            Self::Unauthenticated => Status::unauthenticated(why),
            Self::Denied => Status::permission_denied(why),
            Self::Rate | Self::Connections => Status::resource_exhausted(why),
        }
    }
}

/// The token in an `authorization` header.
pub fn bearer_token(header: &str) -> Option<&str> {
    header.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token)
}

impl Guard {
    pub(super) fn new(public_key: Option<Vec<u8>>, rate: u32) -> Self {
        let (revoked, calls) = (watch::Sender::default(), Allowances::new(CALLS_A_SECOND));
        Self(Arc::new(Rules { public_key, revoked, warned: Mutex::default(), calls, rate }))
    }

    pub fn wants_tokens(&self) -> bool {
        self.0.public_key.is_some()
    }

    /// Refuses these tokens from now on, and ends the streams that they opened.
    pub fn revoke(&self, ids: impl IntoIterator<Item = String>) {
        self.0
            .revoked
            .send_if_modified(|revoked| ids.into_iter().fold(false, |new, id| revoked.insert(id) | new));
    }

    pub fn admit_call<T>(&self, request: &Request<T>, right: Right) -> Result<Bearer, Status> {
        let header = request.metadata().get("authorization").and_then(|value| value.to_str().ok());
        self.admit(header.and_then(bearer_token), request.remote_addr().map(|from| from.ip()), right)
    }

    pub fn admit(&self, token: Option<&str>, from: Option<IpAddr>, right: Right) -> Result<Bearer, Status> {
        let (remote, now) = (from.filter(|ip| is_remote(*ip)), Instant::now());
        if remote.is_some_and(|ip| !self.0.calls.allows(ip, now)) {
            return Err(Refusal::Rate.because(format!("an address may make {CALLS_A_SECOND} calls a second")));
        }
        let claims = match (&self.0.public_key, token.map(str::trim).filter(|token| !token.is_empty())) {
            (None, _) => None,
            (Some(_), None) => return Err(Refusal::Unauthenticated.because("this needs a token")),
            (Some(key), Some(token)) => Some(Arc::new(Claims::verify(token, key).ok_or_else(|| {
                Refusal::Unauthenticated.because("that token is damaged, or was made with other keys")
            })?)),
        };
        let allowance = remote.map(|_| Allowance::new(self.0.rate, now));
        let bearer = Bearer { guard: self.clone(), claims, allowance };
        bearer.warn_of_expiry();
        bearer.check().and_then(|()| bearer.may(right)).map(|()| bearer)
    }
}

impl Bearer {
    /// For the log.
    pub fn name(&self) -> &str {
        self.claims.as_ref().map_or("somebody with no token", |claims| &claims.id)
    }

    /// The characters or players that it is limited to. With none, it has no such limit.
    pub fn only(&self) -> &[String] {
        self.claims.as_ref().map_or(&[], |claims| &claims.only)
    }

    /// As [`Self::may`], without counting a refusal.
    pub fn allows(&self, right: Right) -> bool {
        self.claims.as_deref().is_none_or(|claims| claims.scope.allows(right, !claims.only.is_empty()))
    }

    pub fn may(&self, right: Right) -> Result<(), Status> {
        let Some(Claims { id, scope, only, .. }) = self.claims.as_deref() else { return Ok(()) };
        if scope.allows(right, !only.is_empty()) {
            return Ok(());
        }
        let scopes: Vec<String> = right.scopes().iter().map(ToString::to_string).collect();
        Err(Refusal::Denied.because(if right.scopes().contains(scope) {
            format!("this needs a token with no limit, and {id} is only for {}", listed(only, "and"))
        } else {
            format!("this needs the scope {}, and the token {id} has {scope}", listed(&scopes, "or"))
        }))
    }

    /// Whether it may speak for many people at once, even if only for some that it names.
    pub fn may_be_engine(&self) -> bool {
        self.claims.as_ref().is_none_or(|claims| Right::EngineRequest.scopes().contains(&claims.scope))
    }

    /// Whether it may play, direct, drive or host the one of this name.
    pub fn may_touch(&self, name: &str) -> Result<(), Status> {
        if self.only().is_empty() || self.only().contains(&name.trim().to_lowercase()) {
            return Ok(());
        }
        Err(Refusal::Denied.because(format!(
            "the token {} is only for {}",
            self.name(),
            listed(self.only(), "and")
        )))
    }

    /// Whether its token is still good.
    pub fn check(&self) -> Result<(), Status> {
        let Some(claims @ Claims { id, until, .. }) = self.claims.as_deref() else { return Ok(()) };
        let fate = match until {
            _ if self.guard.0.revoked.borrow().contains(id) => "has been revoked".into(),
            Some(until) if *until <= unix_time().as_secs() => {
                format!("has expired; {}", claims.renewal_advice())
            }
            _ => return Ok(()),
        };
        Err(Refusal::Unauthenticated.because(format!("the token {id} {fate}")))
    }

    /// Logs, once a day, that a token in use will soon expire or has expired.
    fn warn_of_expiry(&self) {
        let Some(warning) = self.claims.as_ref().and_then(|claims| claims.expiry_warning()) else { return };
        let mut warned = self.guard.0.warned.lock().unwrap_or_else(PoisonError::into_inner);
        let is_recent = |at: &Instant| at.elapsed() < DAY;
        if !warned.get(self.name()).is_some_and(is_recent) {
            warned.retain(|_, at| is_recent(at));
            warned.insert(self.name().into(), Instant::now());
            tracing::warn!("{warning}");
        }
    }

    /// Waits until its token is revoked or expires.
    pub fn lapsed(&self) -> impl Future<Output = Status> + Send + use<> {
        let bearer = self.clone();
        async move {
            let Some(claims) = &bearer.claims else { return std::future::pending().await };
            let mut revoked = bearer.guard.0.revoked.subscribe();
            loop {
                if let Err(why) = bearer.check() {
                    return why;
                }
                bearer.warn_of_expiry();
                let left = Duration::from_secs(claims.until.unwrap_or(u64::MAX)).saturating_sub(unix_time());
                let _ = tokio::time::timeout(left.min(EXPIRY_CHECK), revoked.changed()).await;
            }
        }
    }

    /// Gives it the rate of this many people.
    pub fn stand_for(&mut self, people: u32) {
        let rate = self.guard.0.rate.saturating_mul(people);
        self.allowance = self.allowance.map(|_| Allowance::new(rate, Instant::now()));
    }

    /// Call it before each line or request. Off loopback it holds a flood down to the rate.
    pub async fn throttle(&mut self) -> Result<(), Status> {
        let wait = self.allowance.as_mut().map(|allowance| allowance.spend(Instant::now()));
        if let Some(wait) = wait.filter(|wait| !wait.is_zero()) {
            tokio::time::sleep(wait).await;
        }
        self.check()
    }
}

#[cfg(test)]
mod tests {
    use ring::signature::{Ed25519KeyPair, KeyPair};
    use tonic::Code;

    use super::super::Scope;
    use super::*;

    #[tokio::test]
    async fn a_stream_ends_when_its_token_expires_and_no_new_one_starts() {
        let key = Ed25519KeyPair::from_seed_unchecked(&[1; 32]).unwrap();
        let guard = Guard::new(Some(key.public_key().as_ref().into()), 1);
        let until = Some(unix_time().as_secs() + 2);
        let token = Claims { id: "w".into(), scope: Scope::Watcher, only: Vec::new(), until }.sign(&key);
        let bearer = guard.admit(Some(&token), None, Right::Watch).unwrap();
        assert_eq!(
            bearer.lapsed().await.message(),
            "the token w has expired; renew it with `troupe token --renew --name w`"
        );
        assert_eq!(
            guard.admit(Some(&token), None, Right::Watch).err().unwrap().code(),
            Code::Unauthenticated
        );
    }

    #[test]
    fn bounded_rates_hold_only_off_loopback() {
        let guard = Guard::new(None, 1);
        let admitted = |ip: &str| {
            (0..100_000).take_while(|_| guard.admit(None, ip.parse().ok(), Right::Play).is_ok()).count()
        };
        assert_eq!([admitted("127.0.0.1"), admitted("::ffff:127.0.0.1")], [100_000; 2]);
        assert!((1000..100_000).contains(&admitted("192.0.2.1")));
        let paced = |ip: &str| guard.admit(None, ip.parse().ok(), Right::Play).unwrap().allowance.is_some();
        assert_eq!([paced("::1"), paced("192.0.2.2")], [false, true]);
    }
}
