//! One spell as the writer: take inputs, commit what they made, and only then deliver it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use tonic::Status;
use troupe_model::TimeMode;
use troupe_model::operator::{Intervention, StoreStatus};
use troupe_model::protocol::LinkId;
use troupe_ops::health::Condition;
use troupe_ops::telemetry::NOTICES;
use troupe_store::{StoreError, Writer};
use troupe_world::{Delivery, Edition, Input, Output, Record, World};

use super::gauges::{self, PeerLog};
use super::join_limiter::JoinLimiter;
use super::retention::Retention;
use super::stopwatch::Stopwatch;
use super::{Head, LinkSender, Read, Request, Resources, Timing};
use crate::journal::{Loaded, encode};
use crate::spans::{self, CommitTracer, InputSpan};
use crate::{Journal, ServiceError};

/// The most requests in one commit. Whatever has arrived during the last commit joins the next,
/// so batches grow with the load and an idle world never waits for one.
const BATCH: usize = 1024;
/// A world is busy if it has this many requests in a commit, and another soon after. Then it waits a
/// moment for more, which saves fsyncs and writes to sockets, unless plenty are waiting already.
const BUSY_BATCH: usize = 4;
const BUSY_GAP: Duration = Duration::from_millis(2);
const GATHERING: Duration = Duration::from_micros(1500);
const PLENTY: usize = 128;
/// A snapshot takes time in proportion to the cast, so they are further apart for each this many characters.
const SNAPSHOT_CAST: usize = 500;

/// How often the gauges are set, and old entries trimmed.
const CHORES: Duration = Duration::from_secs(1);

pub(super) struct Primary {
    world: World,
    writer: Writer,
    store: StoreStatus,
    links: BTreeMap<LinkId, LinkSender>,
    retention: Option<Retention>,
    peers: PeerLog,
    stopwatch: Stopwatch,
    commits: CommitTracer,
    join_limiter: JoinLimiter,
    chores_due: Instant,
    /// How many requests were in the last commit.
    last_batch: usize,
    /// The stored snapshot is damaged, so the next commit replaces it.
    needs_snapshot: bool,
}

/// What a batch leaves to do once it is committed.
#[derive(Default)]
struct AfterCommit {
    spans: Vec<InputSpan>,
    closings: Vec<(LinkId, Option<Status>)>,
    reads: Vec<Read>,
    stop: bool,
    damage: Option<StoreError>,
}

impl Primary {
    /// `is_later` if the process has been up for a while, and so has nobody at hand to read a refusal.
    pub fn begin(resources: &Resources, is_later: bool) -> Result<Self, ServiceError> {
        let mut writer = Writer::acquire(&resources.storage.location, &resources.storage.claim)?;
        let (world, store, journal, needs_snapshot) = match Self::load(resources, &mut writer, is_later) {
            Ok(loaded) => loaded,
            Err(error) => {
                writer.abandon();
                return Err(error);
            }
        };
        let mut primary = Self {
            world,
            writer,
            store,
            links: BTreeMap::new(),
            retention: resources.storage.keep_entries.map(|keep| Retention::new(keep, journal)),
            peers: PeerLog::default(),
            stopwatch: Stopwatch::default(),
            commits: CommitTracer::default(),
            chores_due: Instant::now(),
            join_limiter: JoinLimiter::default(),
            last_batch: 0,
            needs_snapshot,
        };
        if let Err(error) = primary.commit(resources, Vec::new()) {
            primary.writer.close();
            return Err(error.into());
        }
        gauges::serve(&primary.store);
        Condition::Serving.report(&resources.health);
        Ok(primary)
    }

    fn load(
        resources: &Resources,
        writer: &mut Writer,
        is_later: bool,
    ) -> Result<(World, StoreStatus, Journal, bool), ServiceError> {
        let journal = resources.journal()?;
        let Loaded { state, snapshot, passed_over } = journal.load()?;
        let stored = state.edition().filter(|_| is_later).cloned();
        let stored_digest = stored.as_ref().map(Edition::digest);
        let world = match (World::open(state, resources.edition.clone(), resources.options.clone()), stored) {
            // The story may have come to need what this pack lacks, since this process was started.
            (Err(why), Some(stored)) => {
                tracing::warn!(
                    target: NOTICES,
                    "this world's pack was not loaded, and the stored one plays on: {why}"
                );
                World::open(journal.state(true)?, stored, resources.options.clone())?
            }
            (opened, _) => opened?,
        };
        // Or this world would serve, and then no agent could catch up.
        journal.check_for(world.cast().map(|id| (id, world.state().since(id))), snapshot)?;
        if resources.options.time_mode == TimeMode::Lockstep {
            world.cast().try_for_each(|id| journal.checkpoint(id).map(drop))?;
        }
        writer.migrate()?;
        if let Some(damage) = &passed_over {
            tracing::warn!(
                target: NOTICES,
                "{}: {damage}. It has been rebuilt from the journal",
                resources.storage.location
            );
        }
        resources.guard.revoke(world.state().revoked.iter().cloned());
        if stored_digest.is_some() && world.state().edition().map(Edition::digest) != stored_digest {
            tracing::warn!(
                target: NOTICES,
                "the story goes on under this world's own pack, which is not the one that the last was started with"
            );
        }
        if is_later {
            // Or a full disk would let everybody back in, only to fail the next commit.
            writer.probe()?;
        }
        let (name, start) = (resources.storage.claim.name.clone(), journal.bounds()?.0);
        let store = StoreStatus { writer: name, epoch: writer.epoch(), start, snapshot };
        Ok((world, store, journal.clone(), passed_over.is_some()))
    }

    /// `Ok` once it has been told to stop.
    pub fn serve(&mut self, resources: &mut Resources) -> Result<(), StoreError> {
        loop {
            let AfterCommit { spans, closings, reads, stop, damage } = self.take_batch(resources);
            damage.map_or(Ok(()), Err)?;
            match self.commit(resources, spans) {
                Err(error) if stop => {
                    tracing::error!(target: NOTICES, "the last commit failed: {error}");
                    return Ok(());
                }
                committed => committed?,
            }
            reads.into_iter().for_each(|read| read(&self.world));
            closings.into_iter().for_each(|(link, why)| self.end_link(link, why));
            if stop {
                return Ok(());
            } else if Instant::now() >= self.chores_due {
                self.do_chores(resources)?;
            }
        }
    }

    pub fn end(self, why: &str) {
        self.links.into_values().for_each(|outlet| drop(outlet.end.send(Status::unavailable(why))));
        self.writer.close();
    }

    fn take_batch(&mut self, resources: &mut Resources) -> AfterCommit {
        let mut after = AfterCommit::default();
        let rested = Instant::now();
        let is_idle = !self.world.is_due() && self.join_limiter.is_empty();
        let first = is_idle.then(|| resources.inbox.blocking_recv().unwrap_or(Request::Stop));
        let is_busy = self.last_batch >= BUSY_BATCH && rested.elapsed() < BUSY_GAP;
        if is_busy && resources.inbox.len() < PLENTY && resources.options.time_mode != TimeMode::Lockstep {
            std::thread::sleep(GATHERING);
        }
        let arrived =
            first.into_iter().chain(std::iter::from_fn(|| resources.inbox.try_recv().ok())).take(BATCH);
        let requests = self.join_limiter.batch(arrived);
        self.last_batch = requests.len();
        for request in requests {
            match request {
                Request::Open(link, outlet) => drop(self.links.insert(link, outlet)),
                Request::Input(input, arrival) if self.links.contains_key(&input.link()) => {
                    self.stopwatch.hear(&input);
                    self.world.handle(input);
                    after.spans.extend(arrival);
                }
                Request::Deadline(round) if self.world.round() == Some(round) => self.world.pass_deadline(),
                Request::Input(..) | Request::Deadline(_) | Request::Wake => {}
                Request::Close(link, why) => {
                    self.world.handle(Input::Closed(link));
                    after.closings.push((link, why));
                }
                Request::Change(change) => after.reads.push(change(&mut self.world, &resources.edition)),
                Request::Load(edition, reply) => {
                    let loaded =
                        self.world.load((*edition).clone()).inspect(|_| resources.edition = *edition);
                    after.reads.push(Box::new(|_| drop(reply.send(loaded))));
                }
                Request::Tick => self.tick(),
                Request::Damage(error) => after.damage = Some(error),
                Request::Stop => after.stop = true,
            }
        }
        if self.world.is_due() {
            self.tick();
        }
        after
    }

    fn tick(&mut self) {
        self.stopwatch.begin_tick();
        self.world.tick();
    }

    /// Dropping a slow link is an input too, so this goes on until the world has nothing to add.
    fn commit(&mut self, resources: &Resources, mut spans: Vec<InputSpan>) -> Result<(), StoreError> {
        loop {
            let Output { mut entries, checkpoints, deliveries, warnings } = self.world.take_output();
            let wall_ms =
                SystemTime::UNIX_EPOCH.elapsed().ok().and_then(|since| since.as_millis().try_into().ok());
            let wall_ms = wall_ms.filter(|_| resources.options.time_mode != TimeMode::Lockstep);
            entries.iter_mut().for_each(|entry| entry.wall_ms = wall_ms);
            let (state, began) = (self.world.state(), Instant::now());
            let is_empty = entries.is_empty() && checkpoints.is_empty();
            let since = state.position.0 - self.store.snapshot.0;
            let scale = state.characters().div_ceil(SNAPSHOT_CAST).max(1) as u64;
            let is_due = std::mem::take(&mut self.needs_snapshot)
                || !is_empty && since >= resources.storage.snapshot_every.saturating_mul(scale);
            // Even an empty one says whether another world may have taken over.
            let commit = encode(&entries, checkpoints, is_due.then_some(state))?;
            self.commits.trace(&spans, &resources.storage.location, || self.writer.commit(&commit))?;
            self.stopwatch.committed(&entries, began);
            if is_due {
                self.store.snapshot = state.position;
            }
            if !is_empty {
                gauges::count_commit(&entries, began.elapsed());
            }
            spans::committed(&entries, std::mem::take(&mut spans));
            for entry in &entries {
                if let Record::Intervention { what: Intervention::Revoke(token), .. } = &entry.record {
                    resources.guard.revoke([token.clone()]);
                }
            }
            self.publish(resources);
            warnings.iter().for_each(|warning| tracing::warn!(target: NOTICES, "{warning}"));
            if self.deliver(resources, deliveries) {
                return Ok(());
            }
        }
    }

    fn publish(&self, resources: &Resources) {
        let (position, finished) = (self.world.state().position, self.world.is_finished());
        let head = Head { position, finished, store: self.store.clone() };
        resources.head.send_if_modified(|old| std::mem::replace(old, head.clone()) != head);
        let timing = Timing {
            time_mode: self.world.time_mode(),
            is_stepping: self.world.is_stepping(),
            round: self.world.round(),
        };
        resources.timing.send_if_modified(|old| std::mem::replace(old, timing) != timing);
    }

    /// Whether every link has kept up.
    fn deliver(&mut self, resources: &Resources, mut deliveries: Vec<(LinkId, Delivery)>) -> bool {
        // A link whose messages come together sends them together.
        deliveries.sort_by_cached_key(|(link, _)| *link);
        let mut all_kept_up = true;
        for (link, delivery) in deliveries {
            let Some(outlet) = self.links.get(&link) else { continue };
            if let Delivery::Close(why) = delivery {
                self.end_link(link, Some(troupe_proto::close_status(why)));
            } else if let Delivery::Reply(reply) = delivery {
                resources.searcher.answer(reply, outlet.deliveries.downgrade());
            } else if outlet.deliveries.try_send(delivery).is_err() {
                let behind =
                    format!("you fell {} messages behind; reconnect", outlet.deliveries.max_capacity());
                self.end_link(link, Some(Status::resource_exhausted(behind)));
                self.world.handle(Input::Closed(link));
                gauges::count_slow_link();
                all_kept_up = false;
            }
        }
        all_kept_up
    }

    fn do_chores(&mut self, resources: &Resources) -> Result<(), StoreError> {
        if let Some(retention) = &mut self.retention {
            retention.trim(&self.world, &mut self.writer, &mut self.store)?;
            self.publish(resources);
        }
        self.peers.update(&self.world.status(), &self.store, resources.inbox.len());
        self.chores_due = Instant::now() + CHORES;
        Ok(())
    }

    fn end_link(&mut self, link: LinkId, why: Option<Status>) {
        if let (Some(outlet), Some(why)) = (self.links.remove(&link), why) {
            let _ = outlet.end.send(why);
        }
    }
}
