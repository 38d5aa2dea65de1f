//! A connection's end of its link to the world thread.

mod seating;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use tokio::sync::{mpsc, oneshot, watch};
use tonic::Status;
use troupe_model::Position;
use troupe_model::protocol::{LinkId, WorldToPlayer};
use troupe_ops::access::Guard;
use troupe_ops::health::Condition;
use troupe_store::StoreError;
use troupe_world::{Delivery, Edition, Entry, Input, World};

use crate::world_thread::{Head, LinkSender, Request};
use crate::{Journal, minds, spans};

/// How far a peer may fall behind, in messages, before it is dropped.
pub(crate) const PLAYER_BACKLOG: usize = 4096;
pub(crate) const SERVICE_BACKLOG: usize = 65_536;

/// The most deliveries that go out together.
const BURST: usize = 4096;

/// What a connection needs to reach the world thread and the store.
#[derive(Clone)]
pub(crate) struct WorldHandle {
    pub requests: mpsc::Sender<Request>,
    pub head: watch::Receiver<Head>,
    /// Set when this process first becomes the primary.
    pub journal: Arc<OnceLock<Journal>>,
    pub condition: watch::Receiver<Condition>,
    pub guard: Guard,
    pub last_link: Arc<AtomicU64>,
    pub started: SystemTime,
}

/// What the world has for one peer, with the parts that it left to the store filled in.
pub(crate) struct LinkReceiver {
    handle: WorldHandle,
    deliveries: mpsc::Receiver<Delivery>,
    end: oneshot::Receiver<Status>,
    waiting: VecDeque<Delivery>,
}

impl WorldHandle {
    pub async fn open(&self, backlog: usize) -> Result<(LinkId, LinkReceiver), Status> {
        self.condition.borrow().check()?;
        let link = LinkId(self.last_link.fetch_add(1, Ordering::Relaxed));
        let ((sender, deliveries), (ender, end)) = (mpsc::channel(backlog), oneshot::channel());
        self.requests
            .send(Request::Open(link, LinkSender { deliveries: sender, end: ender }))
            .await
            .map_err(|_| stopping())?;
        Ok((link, LinkReceiver { handle: self.clone(), deliveries, end, waiting: VecDeque::new() }))
    }

    /// Sends to the world thread. If that has stopped, the link's receiver reports it.
    pub async fn send(&self, mut input: Input) {
        let arrival = spans::begin(&mut input);
        let _ = self.requests.send(Request::Input(input, arrival)).await;
    }

    pub async fn close(&self, link: LinkId, why: Option<Status>) {
        let _ = self.requests.send(Request::Close(link, why)).await;
    }

    /// Looks at the world just after a commit.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&World) -> T + Send + 'static,
    ) -> Result<T, Status> {
        let (reply, answer) = oneshot::channel();
        self.ask(Request::Change(Box::new(|_, _| Box::new(|world| drop(reply.send(read(world)))))), answer)
            .await
    }

    /// Changes the world, and answers once that is committed. It is also given the pack that the
    /// world was started with.
    pub async fn change<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut World, &Edition) -> T + Send + 'static,
    ) -> Result<T, Status> {
        let (reply, answer) = oneshot::channel();
        let request = Request::Change(Box::new(|world, given| {
            let result = change(world, given);
            Box::new(|_| drop(reply.send(result)))
        }));
        self.ask(request, answer).await
    }

    async fn ask<T>(&self, request: Request, answer: oneshot::Receiver<T>) -> Result<T, Status> {
        self.condition.borrow().check()?;
        self.requests.send(request).await.map_err(|_| stopping())?;
        answer.await.map_err(|_| self.condition.borrow().check().err().unwrap_or_else(stopping))
    }

    /// Waits until this world is not serving.
    pub async fn outage(&self) -> Status {
        let mut condition = self.condition.clone();
        let ended = condition.wait_for(|condition| *condition != Condition::Serving).await;
        ended.ok().and_then(|condition| condition.check().err()).unwrap_or_else(stopping)
    }

    /// Reads the store off the async threads.
    pub async fn stored<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Journal) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, Status> {
        let journal = self.journal.get().cloned().ok_or_else(stopping)?;
        let result = tokio::task::spawn_blocking(move || read(&journal)).await.map_err(|_| stopping())?;
        result.map_err(|error| match error {
            StoreError::Trimmed { start, .. } => trimmed(Position(start)),
            error if error.is_passing() => Status::unavailable(error.to_string()),
            error => {
                tracing::error!("{error}");
                Status::internal(error.to_string())
            }
        })
    }

    pub async fn events(&self, after: Position, through: Position) -> Result<(Vec<Entry>, Position), Status> {
        self.stored(move |journal| journal.events(after, through)).await
    }
}

pub(crate) fn stopping() -> Status {
    Status::unavailable("the world is stopping")
}

pub(crate) fn trimmed(start: Position) -> Status {
    Status::out_of_range(format!("the journal has been trimmed, and now starts after position {start}"))
}

impl LinkReceiver {
    /// The next messages, or `None` once the peer has closed the link and been sent everything.
    /// It is safe to cancel only on a link that is sent no recap.
    pub async fn next(&mut self) -> Result<Option<Vec<Delivery>>, Status> {
        loop {
            let plain = self
                .waiting
                .iter()
                .take_while(|next| !matches!(next, Delivery::CatchUp(_) | Delivery::Recap { .. }))
                .count();
            if plain > 0 {
                return Ok(Some(self.waiting.drain(..plain).collect()));
            }
            match self.waiting.pop_front() {
                Some(replay) => self.replay(replay).await?,
                None => {
                    let mut burst = Vec::new();
                    if self.deliveries.recv_many(&mut burst, BURST).await == 0 {
                        return (&mut self.end).await.map_or(Ok(None), Err);
                    }
                    self.waiting.extend(burst);
                }
            }
        }
    }

    /// Puts one page of a replay at the front of the queue, followed by what remains of it.
    async fn replay(&mut self, replay: Delivery) -> Result<(), Status> {
        let mut page = Vec::new();
        match replay {
            Delivery::Recap { player, after, through } => {
                let (entries, reached) = self.handle.events(after, through).await?;
                page.extend(entries.iter().filter_map(|entry| {
                    let record = entry.event_record()?;
                    let (text, answers) = (record.told_to(&player)?.into(), record.event.answers);
                    Some(Delivery::Player(WorldToPlayer::Text { text, position: entry.position, answers }))
                }));
                page.extend((reached < through).then_some(Delivery::Recap {
                    player,
                    after: reached,
                    through,
                }));
            }
            Delivery::CatchUp(catch_up) => page = minds::catch_up(&self.handle, catch_up).await?,
            other => page.push(other),
        }
        page.into_iter().rev().for_each(|delivery| self.waiting.push_front(delivery));
        Ok(())
    }
}
