//! The world's metrics. No label holds a name, so their number does not grow with the story.

use std::collections::BTreeSet;
use std::time::Duration;

use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram};
use troupe_model::operator::{StoreStatus, WorldStatus};
use troupe_world::{Entry, Record};

use crate::Journal;
use crate::link::WorldHandle;

/// How often the store's size is read.
const STORE_INTERVAL: Duration = Duration::from_secs(5);

pub(super) fn describe() {
    describe_gauge!("troupe_world_serving", "1 while this world is the writer.");
    describe_gauge!("troupe_world_standby", "1 while this world is ready to take over.");
    describe_gauge!("troupe_world_epoch", "The writer's epoch, on PostgreSQL.");
    describe_gauge!("troupe_world_tick", "The story's present tick.");
    describe_gauge!("troupe_world_position", "The position of the journal's last entry.");
    describe_gauge!("troupe_world_snapshot_position", "The position of the last snapshot.");
    describe_gauge!("troupe_world_store_bytes", "The size of the store.");
    describe_gauge!("troupe_world_characters", "The cast, by whether it is played.");
    describe_gauge!("troupe_world_links", "Links that are connected to the world.");
    describe_gauge!("troupe_world_host_lag_ticks", "How far behind the slowest agent is.");
    describe_gauge!("troupe_world_lockstep_waiting", "How many peers lockstep is waiting for.");
    describe_gauge!("troupe_world_inbox", "Requests that wait for the world.");
    describe_counter!("troupe_world_entries_total", "Journal entries committed.");
    describe_counter!("troupe_world_commit_failures_total", "Commits that failed or lost the epoch.");
    describe_counter!("troupe_world_slow_links_total", "Links ended for falling behind.");
    describe_histogram!("troupe_world_commit_seconds", "The time that a commit takes.");
    describe_histogram!("troupe_world_tick_seconds", "The time to run a tick and commit it.");
    describe_histogram!("troupe_world_reaction_seconds", "The time from an event to a character's answer.");
}

/// Keeps the gauge of the store's size current. The world thread never waits for it.
pub(crate) async fn measure_store(handle: &WorldHandle) {
    loop {
        let is_serving = handle.condition.borrow().check().is_ok();
        if is_serving && let Ok(bytes) = handle.stored(Journal::bytes).await {
            gauge!("troupe_world_store_bytes").set(bytes as f64);
        }
        tokio::time::sleep(STORE_INTERVAL).await;
    }
}

/// The hosts and bridges that were there at the last look.
#[derive(Default)]
pub(super) struct PeerLog(BTreeSet<String>);

impl PeerLog {
    /// Sets the gauges, and logs who has come and gone.
    pub fn update(&mut self, status: &WorldStatus, store: &StoreStatus, inbox: usize) {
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
    gauge!("troupe_world_store_bytes").set(0);
    stand_by(false);
    counter!("troupe_world_commit_failures_total").increment(0);
    counter!("troupe_world_slow_links_total").increment(0);
    for kind in ["event", "refusal", "grant", "missed", "other"] {
        counter!("troupe_world_entries_total", "kind" => kind).increment(0);
    }
    for name in ["troupe_world_commit_seconds", "troupe_world_tick_seconds", "troupe_world_reaction_seconds"]
    {
        let _ = histogram!(name);
    }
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
    let played = status.cast.iter().filter(|character| character.host.is_some()).count();
    let parked = status.cast.iter().filter(|character| character.parked.is_some()).count();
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
        Record::Refusal { .. } | Record::InputRefusal { .. } => "refusal",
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
