//! Takes the epoch, keeps it and gives it up.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::task::AbortHandle;
use tokio::time::{sleep_until, timeout};
use tokio_postgres::error::SqlState;

use super::fault::Fault;
use super::link::{Link, block_on, literal, runtime};
use super::schema::{self, number};
use crate::{Claim, FORMAT, Piece, StoreError};

const SHORTEST: Duration = Duration::from_millis(10);
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

/// However short the lease, making the tables may take this long.
const ACQUIRE_PATIENCE: Duration = Duration::from_secs(2);

/// How long an acquire waits for the last transaction of an epoch that has ended.
const LOCK_PATIENCE_MS: u32 = 200;

const RELEASE_PATIENCE: Duration = Duration::from_millis(900);

pub(super) const SUPERSEDED: &str = "its epoch has expired, or another world has taken over";

pub(super) struct Lease {
    pub epoch: u64,
    pub length: Duration,
    /// The condition on `troupe.writer` that the epoch is ours and has not expired.
    is_ours: String,
    standing: Arc<Standing>,
    renewals: AbortHandle,
    link: Link,
}

/// What this process knows of the epoch.
struct Standing(Mutex<Known>);

struct Known {
    /// Counted from before the request was sent, so it passes no later than the database's expiry.
    until: Instant,
    last_fault: Option<String>,
    lost: Option<String>,
}

impl Lease {
    pub fn acquire(standby: &Link, Claim { name, lease: length }: &Claim) -> Result<Self, StoreError> {
        if !(SHORTEST..=LONGEST).contains(length) || name.contains('\0') {
            let why = "a writer needs a lease of 10 ms to one day, and a name without U+0000";
            return Err(StoreError::Invalid(why.into()));
        }
        let (place, patience) = (standby.place(), ACQUIRE_PATIENCE.max(*length));
        schema::ensure(standby, patience)?;
        // A standby's polling only reads.
        let (by, is_live) = holder(standby, patience)?;
        if is_live {
            return Err(StoreError::Held { place: place.into(), by });
        }
        // Connected beforehand, so that logging in does not use up the lease.
        let link = standby.another();
        let renewer = link.clone();
        block_on(async move { renewer.session().await.map(drop) }).map_err(|fault| fault.at(place))?;

        let expires = format!("clock_timestamp() + interval '{} microseconds'", length.as_micros() + 1);
        // The token tells this epoch from one of the same number in a database that was rolled back.
        let take = format!(
            "SET LOCAL lock_timeout = {LOCK_PATIENCE_MS};
            UPDATE troupe.writer
            SET epoch = epoch + 1, token = gen_random_uuid(), holder = {}, expires = {expires}
            WHERE expires <= clock_timestamp() AND EXISTS (SELECT FROM troupe.format WHERE version <= {FORMAT})
            RETURNING epoch, token, current_setting('fsync')",
            literal(name)
        );
        let sent = Instant::now();
        let taken = match standby.write(take, patience) {
            Err(Fault { code: Some(SqlState::LOCK_NOT_AVAILABLE), .. }) => None,
            taken => taken.map_err(|fault| fault.at(place))?,
        };
        let Some([epoch, token, fsync]) = taken.as_deref() else {
            return Err(StoreError::Held { place: place.into(), by: holder(standby, patience)?.0 });
        };
        if fsync != "on" {
            tracing::warn!("{place} runs with fsync off, so a crash of its host can lose the story");
        }
        let epoch = number(place, Some(epoch))?;
        let is_ours =
            format!("epoch = {epoch} AND token = {} AND expires > clock_timestamp()", literal(token));
        let standing =
            Arc::new(Standing(Mutex::new(Known { until: sent + *length, last_fault: None, lost: None })));
        let renew = format!("UPDATE troupe.writer SET expires = {expires} WHERE {is_ours} RETURNING epoch");
        let renewals = keep(link.clone(), renew, sent, *length, standing.clone());
        let renewals = runtime().map_err(|fault| fault.at(place))?.spawn(renewals).abort_handle();
        Ok(Self { epoch, length: *length, is_ours, standing, renewals, link })
    }

    /// A query with one row if the epoch is ours, which then stays so until the transaction ends.
    ///
    /// This lock holds off a change of key, which a takeover is. It lets renewals through, so a commit
    /// may take longer than the lease.
    pub fn fence(&self) -> String {
        format!("SELECT FROM troupe.writer WHERE {} FOR KEY SHARE", self.is_ours)
    }

    pub fn check(&self) -> Result<(), StoreError> {
        self.standing.known().lost.clone().map_or(Ok(()), |why| Err(self.lost(why)))
    }

    pub fn lose(&self, why: impl Into<String>) -> StoreError {
        self.lost(self.standing.known().lost.get_or_insert(why.into()).clone())
    }

    /// If this fails, the epoch expires by itself.
    pub fn release(self) {
        self.renewals.abort();
        let release = format!("UPDATE troupe.writer SET expires = '1970-01-01' WHERE {}", self.is_ours);
        let link = self.link.clone();
        let released = block_on(async move {
            let released = timeout(RELEASE_PATIENCE, link.send(release, RELEASE_PATIENCE)).await;
            released.map_err(|_| Fault::silence(RELEASE_PATIENCE))?
        });
        if let Err(fault) = released {
            tracing::debug!("{}: epoch {} is left to expire: {}", self.link.place(), self.epoch, fault.why);
        }
    }

    fn lost(&self, why: String) -> StoreError {
        StoreError::Lost { place: self.link.place().into(), why }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.renewals.abort();
    }
}

impl Standing {
    /// A lapse is recorded before anything else, so that a late answer cannot undo it.
    fn known(&self) -> MutexGuard<'_, Known> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.lost.is_none() && Instant::now() >= known.until {
            let cause = known.last_fault.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
            known.lost = Some(format!("its epoch went unrenewed for a whole lease{cause}"));
        }
        known
    }
}

async fn keep(link: Link, renew: String, taken: Instant, length: Duration, standing: Arc<Standing>) {
    let mut next = taken + length / 4;
    loop {
        sleep_until(next.into()).await;
        if standing.known().lost.is_some() {
            return;
        }
        let sent = Instant::now();
        // Half a lease leaves time to try again on a new connection.
        let answer = link.send(renew.clone(), length / 2).await;
        let mut known = standing.known();
        next = sent + if answer.is_ok() { length / 4 } else { length / 16 };
        match answer {
            Ok(Some(_)) => (known.until, known.last_fault) = (sent + length, None),
            Ok(None) => _ = known.lost.get_or_insert(SUPERSEDED.into()),
            Err(fault) => known.last_fault = Some(fault.why),
        }
    }
}

/// Who had the epoch last, and whether it is live.
fn holder(link: &Link, patience: Duration) -> Result<(String, bool), StoreError> {
    let place = link.place();
    let rows =
        link.read("SELECT holder, expires > clock_timestamp() FROM troupe.writer", Vec::new(), patience);
    let [row] = &rows.map_err(|fault| fault.at(place))?[..] else {
        return Err(StoreError::damaged(place, Piece::Store, "its writer table must have one row"));
    };
    row.try_get(0).and_then(|by| Ok((by, row.try_get(1)?))).map_err(|error| Fault::from(error).at(place))
}
