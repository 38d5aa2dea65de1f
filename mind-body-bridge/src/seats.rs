//! Carries each seat's messages between the relay and the world, on a `Play` stream of its own.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use tokio::sync::{Semaphore, mpsc};
use tonic::{Code, Status};
use tracing::info_span;
use troupe_body::RequestId;
use troupe_model::Trace;
use troupe_model::protocol::{CloseReason, PlayerToWorld, WorldToPlayer};
use troupe_ops::net::Peer;
use troupe_ops::telemetry;
use troupe_proto::Link;
use troupe_proto::v1::world_service_client::WorldServiceClient;

use crate::link::stopping;
use crate::relay::Input;

/// How many messages from its seats may wait for one renderer. Beyond that the seats' streams are not
/// read, so that a burst from hundreds of seats waits at the world and does not overflow the renderer's queue.
const MAX_UNREAD: usize = 128;

/// The relay's ends of the streams.
pub(crate) struct SeatLinks {
    /// A replay has no world, and its core opens no seats.
    world: Option<Peer>,
    inbox: mpsc::Sender<Input>,
    open: BTreeMap<RequestId, SeatLink>,
}

struct SeatLink {
    /// The core limits how many lines may be unanswered.
    lines: mpsc::UnboundedSender<PlayerToWorld>,
    /// Shared by all of a renderer's seats. See [`MAX_UNREAD`].
    unread: Arc<Semaphore>,
}

/// The task that serves one stream.
struct SeatTask {
    seat: RequestId,
    inbox: mpsc::Sender<Input>,
    lines: mpsc::UnboundedReceiver<PlayerToWorld>,
    unread: Arc<Semaphore>,
}

impl SeatLinks {
    pub fn new(world: Option<Peer>, inbox: mpsc::Sender<Input>) -> Self {
        Self { world, inbox, open: BTreeMap::new() }
    }

    /// Sends one item of the core's `to_seats`.
    pub fn send(&mut self, seat: RequestId, message: Option<PlayerToWorld>) {
        match (message, self.open.get(&seat)) {
            (Some(join), None) => self.open(seat, join),
            (Some(line), Some(link)) => {
                // If the task has ended, the reason is on its way to the core.
                let _ = link.lines.send(line);
            }
            (None, _) => {
                self.open.remove(&seat);
            }
        }
    }

    fn open(&mut self, seat: RequestId, join: PlayerToWorld) {
        let Some(world) = self.world.clone() else { return };
        let sibling = self.open.range(RequestId { number: 0, ..seat }..seat).next();
        let unread =
            sibling.map_or_else(|| Semaphore::new(MAX_UNREAD).into(), |(_, link)| link.unread.clone());
        let (sender, lines) = mpsc::unbounded_channel();
        let task = SeatTask { seat, inbox: self.inbox.clone(), lines, unread: unread.clone() };
        tokio::spawn(task.run(world, join));
        self.open.insert(seat, SeatLink { lines: sender, unread });
    }
}

impl SeatTask {
    async fn run(mut self, world: Peer, join: PlayerToWorld) {
        if let Err(status) = self.play(&world, join).await {
            let _ = self.inbox.send(Input::SeatClosed(self.seat, close_reason(&status))).await;
        }
    }

    /// Returns `Ok` once the core has closed the seat.
    async fn play(&mut self, world: &Peer, join: PlayerToWorld) -> Result<(), Status> {
        let mut client = WorldServiceClient::new(world.connect().await?);
        let mut link = Link::<_, WorldToPlayer>::open(join, |messages| client.play(messages)).await?;
        // Each line has a span until the world has answered it.
        let mut spans = VecDeque::new();
        loop {
            tokio::select! {
                line = self.lines.recv() => {
                    let Some(mut line) = line else { break };
                    if let PlayerToWorld::Line { trace, .. } | PlayerToWorld::Choose { trace, .. } = &mut line {
                        let span = spans.push_back_mut(info_span!(parent: None, "type line", otel.kind = "client"));
                        *trace = Trace::from(telemetry::sent_by(span, "troupe.v1.WorldService/Play"));
                    }
                    link.send(vec![line]).await;
                }
                messages = link.receive() => for message in messages? {
                    if let WorldToPlayer::Done { .. } = message {
                        spans.pop_front();
                    }
                    let permit = self.unread.clone().acquire_owned().await.map_err(|_| stopping())?;
                    self.inbox.send(Input::Seat(self.seat, message, permit)).await.map_err(|_| stopping())?;
                },
            }
        }
        link.close().await;
        Ok(())
    }
}

/// Reverses [`troupe_proto::close_status`], as far as the code allows.
fn close_reason(status: &Status) -> CloseReason {
    let why = status.message().into();
    match status.code() {
        Code::InvalidArgument => CloseReason::Invalid(why),
        Code::AlreadyExists => CloseReason::Taken(why),
        Code::Aborted => CloseReason::Replaced(why),
        _ => CloseReason::Away(why),
    }
}
