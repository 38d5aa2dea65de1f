//! The thread that owns the world. It stands by until it may write, and then serves as the primary until
//! a commit fails or it is stopped.

mod gauges;
mod join_limiter;
mod primary;
mod retention;
mod stopwatch;

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

pub(crate) use gauges::measure_store;
use primary::Primary;
use tokio::sync::{mpsc, oneshot, watch};
use tonic::Status;
use troupe_model::operator::StoreStatus;
use troupe_model::protocol::LinkId;
use troupe_model::{Position, Round, TimeMode};
use troupe_ops::access::Guard;
use troupe_ops::health::{Condition, Health};
use troupe_ops::telemetry::NOTICES;
use troupe_store::{Claim, Location, StoreError};
use troupe_world::{Delivery, Edition, Input, Options, PackError, World};

use crate::link::WorldHandle;
use crate::search::Searcher;
use crate::spans::InputSpan;
use crate::{Journal, ServiceError};

/// The requests that may wait for the world thread before their senders have to.
const INBOX: usize = 4096;

/// How often to send [`Request::Wake`], and so how soon a standby sees that it may take over.
pub(crate) const WAKE_INTERVAL: Duration = Duration::from_millis(200);

/// How long to leave a database that is damaged or refuses us, since somebody must mend that.
const LONG_WAIT: Duration = Duration::from_secs(5);

type Read = Box<dyn FnOnce(&World) + Send>;

/// It is given the world and the pack that it was started with, and returns what to do once its
/// work is committed.
type Change = Box<dyn FnOnce(&mut World, &Edition) -> Read + Send>;

#[expect(clippy::large_enum_variant, reason = "nearly every request is an input")]
pub(crate) enum Request {
    Open(LinkId, LinkSender),
    /// The span ends once the input has been committed.
    Input(Input, Option<InputSpan>),
    /// Ends the link once what it has sent has been answered.
    Close(LinkId, Option<Status>),
    Change(Change),
    /// The pack's files have been edited. Answered with whether that changed the story.
    Load(Box<Edition>, oneshot::Sender<Result<bool, PackError>>),
    Tick,
    /// Outside minds have had their time for this turn.
    Deadline(Round),
    /// Wakes an idle world thread, so that it maintains its store.
    Wake,
    /// A mind cannot be loaded because of this, so the world must not go on serving.
    Damage(StoreError),
    Stop,
}

/// The world thread's end of a link.
pub(crate) struct LinkSender {
    pub deliveries: mpsc::Sender<Delivery>,
    /// Why the link ended, if it was not the peer's own doing.
    pub end: oneshot::Sender<Status>,
}

/// How far the journal has been committed.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Head {
    pub position: Position,
    pub finished: bool,
    pub store: StoreStatus,
}

/// What the clock must know.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Timing {
    pub time_mode: TimeMode,
    /// The clock starts afresh for a step, so that it lasts a whole tick.
    pub is_stepping: bool,
    /// The lockstep turn that is open.
    pub round: Option<Round>,
}

/// Where a world is stored, and how.
pub struct StorageConfig {
    pub location: Location,
    pub claim: Claim,
    pub snapshot_every: u64,
    /// With none, every entry is kept.
    pub keep_entries: Option<u64>,
}

pub(crate) struct WorldThread {
    resources: Resources,
    primary: Option<Primary>,
}

/// What the thread keeps from one period as the primary to the next.
struct Resources {
    storage: StorageConfig,
    edition: Edition,
    options: Options,
    inbox: mpsc::Receiver<Request>,
    head: watch::Sender<Head>,
    timing: watch::Sender<Timing>,
    journal: Arc<OnceLock<Journal>>,
    health: Health,
    guard: Guard,
    searcher: Searcher,
    /// The furthest that this process has seen the journal reach.
    seen: Position,
}

impl WorldThread {
    /// Loads the stored world if it can, and commits the pack if it is new. The error is one that
    /// waiting would not mend.
    pub fn open(
        storage: StorageConfig,
        edition: Edition,
        options: Options,
        health: Health,
        guard: Guard,
    ) -> Result<(Self, WorldHandle), ServiceError> {
        let ((requests, inbox), head) = (mpsc::channel(INBOX), watch::Sender::default());
        let handle = WorldHandle {
            requests,
            head: head.subscribe(),
            journal: Arc::default(),
            condition: health.subscribe(),
            guard: guard.clone(),
            last_link: Arc::default(),
            started: std::time::SystemTime::now(),
        };
        let (journal, searcher) = (handle.journal.clone(), Searcher::start()?);
        let mut resources = Resources {
            seen: Position(0),
            timing: watch::Sender::new(Timing {
                time_mode: options.time_mode,
                is_stepping: false,
                round: None,
            }),
            storage,
            edition,
            options,
            inbox,
            head,
            journal,
            health,
            guard,
            searcher,
        };
        gauges::describe();
        gauges::clear();
        let primary = match Primary::begin(&resources, false) {
            Ok(primary) => Some(primary),
            Err(error) if error.is_passing() => {
                if matches!(error, ServiceError::Store(StoreError::Held { .. })) {
                    // This only records how far the story is. Any failure will be met again.
                    let _ = resources.check_unshrunk();
                }
                resources.report(&error);
                None
            }
            Err(error) => return Err(error),
        };
        Ok((Self { resources, primary }, handle))
    }

    pub fn timing(&self) -> watch::Receiver<Timing> {
        self.resources.timing.subscribe()
    }

    /// The error is for a folder that has been lost or damaged.
    pub fn run(self) -> Result<(), ServiceError> {
        let Self { mut resources, mut primary } = self;
        while let Some(mut serving) =
            primary.take().map_or_else(|| resources.stand_by(), |primary| Ok(Some(primary)))?
        {
            let served = serving.serve(&mut resources);
            // The world in memory may be ahead of the store, so it is thrown away and read again.
            let why = match &served {
                Ok(()) => "the world is stopping".into(),
                Err(error) => {
                    gauges::count_failure();
                    tracing::error!(
                        target: NOTICES,
                        "nothing can be acknowledged, because the store failed: {error}"
                    );
                    failing(error)
                }
            };
            Condition::Failing(why.clone()).report(&resources.health);
            gauges::clear();
            serving.end(&why);
            match served.map_err(ServiceError::from) {
                Err(error) if !resources.is_final(&error) => {}
                ended => return ended,
            }
        }
        Ok(())
    }
}

fn failing(error: &dyn std::fmt::Display) -> String {
    format!("the world cannot commit: {error}")
}

impl Resources {
    fn journal(&self) -> Result<&Journal, StoreError> {
        match self.journal.get() {
            Some(journal) => Ok(journal),
            None => Journal::open(&self.storage.location).map(|opened| self.journal.get_or_init(|| opened)),
        }
    }

    /// A database can be mended under a world that waits. A folder cannot, since the world holds its files.
    fn is_final(&self, error: &ServiceError) -> bool {
        matches!(self.storage.location, Location::Folder(_)) && !error.is_passing()
    }

    /// A database may come back empty, or from an older copy. Going on would lose what has been
    /// acknowledged without a word, and would stand in the way of a restore.
    fn check_unshrunk(&mut self) -> Result<(), ServiceError> {
        self.seen = self.seen.max(self.head.borrow().position);
        // A reader that is open already cannot tell a store that has gone from one that is broken.
        let afresh = |error: StoreError| {
            if error.is_passing() { Err(error) } else { Journal::open(&self.storage.location)?.bounds() }
        };
        let bounds = match self.storage.location {
            // An open reader would go on reading files that have been deleted.
            Location::Folder(_) => Journal::open(&self.storage.location).and_then(|journal| journal.bounds()),
            Location::Postgres(_) => self.journal().and_then(Journal::bounds).or_else(afresh),
        };
        let head = match bounds {
            Err(StoreError::Missing(_)) => Position(0),
            bounds => bounds?.1,
        };
        if head < self.seen {
            return Err(ServiceError::Shrunk {
                place: self.storage.location.to_string(),
                head,
                seen: self.seen,
            });
        }
        self.seen = head;
        Ok(())
    }

    /// Turns everybody away until it can become the primary. `None` if told to stop first.
    fn stand_by(&mut self) -> Result<Option<Primary>, ServiceError> {
        let mut due = Instant::now() + WAKE_INTERVAL;
        loop {
            let Some(first) = self.inbox.blocking_recv() else { return Ok(None) };
            for request in std::iter::once(first).chain(std::iter::from_fn(|| self.inbox.try_recv().ok())) {
                match (request, self.health.borrow().check()) {
                    (Request::Open(_, outlet), Err(why)) => drop(outlet.end.send(why)),
                    // Or a takeover would put back the pack that the writer has moved on from.
                    (Request::Load(edition, reply), _) => {
                        self.edition = *edition;
                        let _ = reply.send(Ok(false));
                    }
                    (Request::Stop, _) => return Ok(None),
                    _ => {}
                }
            }
            if Instant::now() < due {
                continue;
            }
            match self.check_unshrunk().and_then(|()| Primary::begin(self, true)) {
                Ok(primary) => {
                    tracing::warn!(
                        target: NOTICES,
                        "the world has been loaded from {}, and is serving",
                        self.storage.location
                    );
                    return Ok(Some(primary));
                }
                Err(error) if self.is_final(&error) => return Err(error),
                Err(error) => {
                    due = Instant::now() + if error.is_passing() { WAKE_INTERVAL / 2 } else { LONG_WAIT };
                    self.report(&error);
                }
            }
        }
    }

    fn report(&self, error: &ServiceError) {
        let condition = match error {
            ServiceError::Store(StoreError::Held { by, .. }) => {
                Condition::Standby(format!("standing by for {by}"))
            }
            error => Condition::Failing(failing(error)),
        };
        gauges::stand_by(condition.is_ready());
        match &condition {
            _ if !condition.clone().report(&self.health) => {}
            Condition::Standby(why) => tracing::info!(target: NOTICES, "{why}"),
            _ => tracing::error!(target: NOTICES, "{}", failing(error)),
        }
    }
}
