//! A thread for the answers that need a search, so that none holds up the world.

use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};

use tokio::sync::mpsc::WeakSender;
use troupe_model::Answer;
use troupe_model::protocol::WorldToHost;
use troupe_world::{Delivery, Reply};

/// Past this many waiting, a question is answered at once with a beginner's move.
const MAX_WAITING: usize = 256;

/// The link is held weakly, so that a waiting search does not keep it open.
type Job = (Box<Reply>, WeakSender<Delivery>);

pub(crate) struct Searcher(SyncSender<Job>);

impl Searcher {
    /// The thread ends when this is dropped.
    pub fn start() -> std::io::Result<Self> {
        let (jobs, waiting) = sync_channel::<Job>(MAX_WAITING);
        let work = move || {
            waiting
                .into_iter()
                .filter(|(_, link)| link.strong_count() > 0)
                .for_each(|(reply, link)| send(&link, reply.finish()))
        };
        std::thread::Builder::new().name("search".into()).spawn(work)?;
        Ok(Self(jobs))
    }

    pub fn answer(&self, reply: Box<Reply>, link: WeakSender<Delivery>) {
        if let Err(TrySendError::Full((reply, link)) | TrySendError::Disconnected((reply, link))) =
            self.0.try_send((reply, link))
        {
            send(&link, reply.hurry());
        }
    }
}

/// A host whose queue is full is about to be dropped, and asks again when it is back.
fn send(link: &WeakSender<Delivery>, answer: Answer) {
    if let Some(link) = link.upgrade() {
        let _ = link.try_send(Delivery::Host(WorldToHost::Answer(answer)));
    }
}
