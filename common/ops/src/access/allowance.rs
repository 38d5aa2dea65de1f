//! Rates: a steady flow, with room for a burst.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// What may be sent at once is this long's worth.
const BURST: Duration = Duration::from_secs(5);

/// Past this many addresses, those that owe nothing are forgotten, and failing that all are.
const MAX_ADDRESSES: usize = 16_384;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Allowance {
    each: Duration,
    /// When all that has been spent will have been earned.
    earned: Instant,
}

impl Allowance {
    pub fn new(per_second: u32, now: Instant) -> Self {
        Self { each: Duration::from_secs(1) / per_second.max(1), earned: now }
    }

    /// Spends one, and says how long to wait before using it.
    pub fn spend(&mut self, now: Instant) -> Duration {
        self.earned = self.earned.max(now) + self.each;
        self.earned.saturating_duration_since(now + BURST)
    }
}

/// An allowance for each address.
#[derive(Debug)]
pub(crate) struct Allowances {
    per_second: u32,
    addresses: Mutex<BTreeMap<IpAddr, Allowance>>,
}

impl Allowances {
    pub fn new(per_second: u32) -> Self {
        Self { per_second, addresses: Mutex::default() }
    }

    /// Spends one if that needs no wait.
    pub fn allows(&self, address: IpAddr, now: Instant) -> bool {
        let mut addresses = self.addresses.lock().unwrap_or_else(PoisonError::into_inner);
        if addresses.len() >= MAX_ADDRESSES {
            addresses.retain(|_, allowance| allowance.earned > now);
            if addresses.len() >= MAX_ADDRESSES / 2 {
                addresses.clear();
            }
        }
        let allowance = addresses.entry(address).or_insert(Allowance::new(self.per_second, now));
        let mut spent = *allowance;
        let is_allowed = spent.spend(now).is_zero();
        *allowance = if is_allowed { spent } else { *allowance };
        is_allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounded_each_address_has_a_burst_and_then_its_rate() {
        let (allowances, now) = (Allowances::new(10), Instant::now());
        let allowed = |last: u8, after: u64| {
            let at = now + Duration::from_secs(after);
            (0..1000).filter(|_| allowances.allows([192, 0, 2, last].into(), at)).count()
        };
        assert_eq!(
            [allowed(1, 0), allowed(1, 0), allowed(2, 0), allowed(1, 2), allowed(1, 99)],
            [50, 0, 50, 20, 50]
        );
    }
}
