//! The world's metrics. No label holds a name, so their number does not grow with the story.

use std::collections::BTreeSet;
use std::time::Duration;

use metrics::{counter, gauge, histogram};
use troupe_model::operator::{StoreStatus, WorldStatus};
use troupe_world::{Entry, Record};

/// The hosts and bridges that were there at the last look.
#[derive(Default)]
pub(super) struct Roll(BTreeSet<String>);

impl Roll {
    /// Sets the gauges, and logs who has come and gone.
    pub fn call(&mut self, status: &WorldStatus, store: &StoreStatus, inbox: usize) {
        set(status, store, inbox);
        let hosts = status.hosts.iter().map(|host| format!("the agent {}", host.name));
        let present = hosts.chain(status.bridges.iter().map(|name| format!("the bridge {name}"))).collect();
        self.0.difference(&present).for_each(|peer| tracing::info!("{peer} has gone"));
        present.difference(&self.0).for_each(|peer| tracing::info!("{peer} has joined"));
        self.0 = present;
    }
}

/// Makes every series exist, with the gauges at 0. A counter that first appears at 1 shows no increase.
pub(super) fn clear() {
    set(&WorldStatus::default(), &StoreStatus::default(), 0);
    gauge!("troupe_world_serving").set(0);
    stand_by(false);
    counter!("troupe_world_commit_failures_total").increment(0);
    counter!("troupe_world_slow_links_total").increment(0);
    for kind in ["event", "refusal", "grant", "missed", "other"] {
        counter!("troupe_world_entries_total", "kind" => kind).increment(0);
    }
    let _ = histogram!("troupe_world_commit_seconds");
}

pub(super) fn stand_by(is_standing_by: bool) {
    gauge!("troupe_world_standby").set(u8::from(is_standing_by));
}

pub(super) fn serve(store: &StoreStatus) {
    stand_by(false);
    gauge!("troupe_world_serving").set(1);
    gauge!("troupe_world_epoch").set(store.epoch as f64);
}

fn set(status: &WorldStatus, store: &StoreStatus, inbox: usize) {
    let lag = status.hosts.iter().filter_map(|host| host.ticks_behind).max().unwrap_or(0);
    for (name, value) in [
        ("troupe_world_epoch", store.epoch),
        ("troupe_world_position", status.position.0),
        ("troupe_world_tick", status.tick.0),
        ("troupe_world_snapshot_position", store.snapshot.0),
        ("troupe_world_host_lag_ticks", lag),
        ("troupe_world_lockstep_waiting", status.waiting_for.len() as u64),
        ("troupe_world_inbox", inbox as u64),
    ] {
        gauge!(name).set(value as f64);
    }
    let played = status.cast.iter().filter(|casting| casting.host.is_some()).count();
    let parked = status.cast.iter().filter(|casting| casting.parked.is_some()).count();
    let unplayed = status.cast.len().saturating_sub(played + parked);
    for (state, count) in [("played", played), ("parked", parked), ("unplayed", unplayed)] {
        gauge!("troupe_world_characters", "state" => state).set(count as f64);
    }
    for (kind, count) in
        [("host", status.hosts.len()), ("bridge", status.bridges.len()), ("player", status.players.len())]
    {
        gauge!("troupe_world_links", "kind" => kind).set(count as f64);
    }
}

pub(super) fn count_commit(entries: &[Entry], took: Duration) {
    histogram!("troupe_world_commit_seconds").record(took);
    let kind = |entry: &Entry| match entry.record {
        Record::Event(_) => "event",
        Record::Refusal { .. } | Record::Rebuff { .. } => "refusal",
        Record::Grant { .. } => "grant",
        Record::Missed { .. } => "missed",
        _ => "other",
    };
    for run in entries.chunk_by(|one, next| kind(one) == kind(next)) {
        counter!("troupe_world_entries_total", "kind" => kind(&run[0])).increment(run.len() as u64);
    }
}

pub(super) fn count_failure() {
    counter!("troupe_world_commit_failures_total").increment(1);
}

pub(super) fn count_slow_link() {
    counter!("troupe_world_slow_links_total").increment(1);
}
