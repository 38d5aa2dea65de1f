//! The thread that owns the world: take inputs, commit what they made, and only then deliver it.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot, watch};
use tonic::Status;
use tracing::Span;
use troupe_model::Position;
use troupe_model::protocol::LinkId;
use troupe_world::{Delivery, Edition, Input, Options, PackError, World};

use crate::ServiceError;
use crate::search::Searcher;
use crate::store::Store;

/// The requests that may wait for the keeper before their senders have to.
const INBOX: usize = 4096;

/// The most requests in one commit. Whatever has arrived during the last commit joins the next,
/// so batches grow with the load and an idle world never waits for one.
const BATCH: usize = 1024;

const RELOAD_DELAY: Duration = Duration::from_millis(500);

type Read = Box<dyn FnOnce(&World) + Send>;

#[expect(clippy::large_enum_variant, reason = "nearly every request is an input")]
pub(crate) enum Request {
    Open(LinkId, Outlet),
    /// The span ends once the input has been committed.
    Input(Input, Span),
    /// Ends the link once what it has sent has been answered.
    Close(LinkId, Option<Status>),
    Read(Read),
    /// Answered, once it is committed, with whether the pack was any different.
    Load(Box<Edition>, oneshot::Sender<Result<bool, PackError>>),
    Tick,
    Stop,
}

/// The keeper's end of a link.
pub(crate) struct Outlet {
    pub deliveries: mpsc::Sender<Delivery>,
    /// Why the link ended, if it was not the peer's own doing.
    pub end: oneshot::Sender<Status>,
}

/// How far the journal has been committed.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Head {
    pub position: Position,
    pub finished: bool,
}

pub(crate) struct Keeper {
    world: World,
    store: Store,
    edition: Edition,
    options: Options,
    snapshot_every: u64,
    links: BTreeMap<LinkId, Outlet>,
    inbox: mpsc::Receiver<Request>,
    head: watch::Sender<Head>,
    searcher: Searcher,
}

/// What a batch leaves to do once it is committed.
#[derive(Default)]
struct Afterwards {
    spans: Vec<Span>,
    closings: Vec<(LinkId, Option<Status>)>,
    reads: Vec<Read>,
    stop: bool,
}

impl Keeper {
    /// Loads the stored world, and commits the pack if it is new.
    pub fn open(
        mut store: Store,
        edition: Edition,
        options: Options,
        snapshot_every: u64,
    ) -> Result<(Self, mpsc::Sender<Request>), ServiceError> {
        let world = World::open(store.load()?, edition.clone(), options.clone())?;
        let (requests, inbox) = mpsc::channel(INBOX);
        let mut keeper = Self {
            world,
            store,
            edition,
            options,
            snapshot_every,
            links: BTreeMap::new(),
            inbox,
            head: watch::Sender::default(),
            searcher: Searcher::start()?,
        };
        keeper.commit()?;
        Ok((keeper, requests))
    }

    pub fn head(&self) -> watch::Receiver<Head> {
        self.head.subscribe()
    }

    pub fn run(mut self) {
        loop {
            let afterwards = self.take_batch();
            match self.commit() {
                Ok(()) => afterwards.reads.into_iter().for_each(|read| read(&self.world)),
                Err(error) if afterwards.stop || !self.reload(&error) => break,
                Err(_) => {}
            }
            afterwards.closings.into_iter().for_each(|(link, why)| self.end(link, why));
            if afterwards.stop {
                break;
            }
        }
        self.end_all("the world is stopping");
        self.store.close();
    }

    fn take_batch(&mut self) -> Afterwards {
        let mut afterwards = Afterwards::default();
        let first = if self.world.is_due() {
            None
        } else {
            Some(self.inbox.blocking_recv().unwrap_or(Request::Stop))
        };
        let requests: Vec<Request> =
            first.into_iter().chain(std::iter::from_fn(|| self.inbox.try_recv().ok())).take(BATCH).collect();
        for request in requests {
            match request {
                Request::Open(link, outlet) => drop(self.links.insert(link, outlet)),
                Request::Input(input, span) if self.links.contains_key(&input.link()) => {
                    self.world.handle(input);
                    afterwards.spans.push(span);
                }
                Request::Input(..) => {}
                Request::Close(link, why) => {
                    self.world.handle(Input::Closed(link));
                    afterwards.closings.push((link, why));
                }
                Request::Read(read) => afterwards.reads.push(read),
                Request::Load(edition, reply) => {
                    let loaded = self.world.load((*edition).clone());
                    if loaded.is_ok() {
                        self.edition = *edition;
                    }
                    afterwards.reads.push(Box::new(|_| drop(reply.send(loaded))));
                }
                Request::Tick => self.world.tick(),
                Request::Stop => afterwards.stop = true,
            }
        }
        if self.world.is_due() {
            self.world.tick();
        }
        afterwards
    }

    /// Dropping a slow link is an input too, so this goes on until the world has nothing to add.
    fn commit(&mut self) -> Result<(), ServiceError> {
        loop {
            let output = self.world.take_output();
            self.store.commit(
                &output.entries,
                &output.checkpoints,
                self.world.state(),
                self.snapshot_every,
            )?;
            let head = Head { position: self.world.state().position, finished: self.world.is_finished() };
            self.head.send_if_modified(|old| std::mem::replace(old, head) != head);
            output.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
            let mut dropped = false;
            for (link, delivery) in output.deliveries {
                let Some(outlet) = self.links.get(&link) else { continue };
                if let Delivery::Dismiss(why) = delivery {
                    self.end(link, Some(troupe_proto::dismissal(why)));
                } else if let Delivery::Reply(reply) = delivery {
                    self.searcher.answer(reply, outlet.deliveries.downgrade());
                } else if outlet.deliveries.try_send(delivery).is_err() {
                    let behind =
                        format!("you fell {} messages behind; reconnect", outlet.deliveries.max_capacity());
                    self.end(link, Some(Status::resource_exhausted(behind)));
                    self.world.handle(Input::Closed(link));
                    dropped = true;
                }
            }
            if !dropped {
                return Ok(());
            }
        }
    }

    /// The world in memory may be ahead of the store, so it is thrown away and read again.
    /// False if told to stop first.
    fn reload(&mut self, error: &ServiceError) -> bool {
        tracing::error!("nothing can be acknowledged, because a commit failed: {error}");
        let why = format!("the world cannot commit: {error}");
        loop {
            self.end_all(&why);
            std::thread::sleep(RELOAD_DELAY);
            while let Ok(request) = self.inbox.try_recv() {
                match request {
                    Request::Open(link, outlet) => drop(self.links.insert(link, outlet)),
                    Request::Stop => return false,
                    _ => {}
                }
            }
            self.end_all(&why);
            let state = self.store.load().map_err(ServiceError::from);
            let world =
                state.and_then(|state| Ok(World::open(state, self.edition.clone(), self.options.clone())?));
            if world.map(|world| self.world = world).and_then(|()| self.commit()).is_ok() {
                tracing::warn!("the world has been reloaded from its store");
                return true;
            }
        }
    }

    fn end(&mut self, link: LinkId, why: Option<Status>) {
        if let (Some(outlet), Some(why)) = (self.links.remove(&link), why) {
            let _ = outlet.end.send(why);
        }
    }

    fn end_all(&mut self, why: &str) {
        for link in self.links.keys().copied().collect::<Vec<_>>() {
            self.end(link, Some(Status::unavailable(why)));
        }
    }
}
