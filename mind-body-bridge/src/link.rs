//! The two ends of a link between a connection and the relay.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::{Semaphore, mpsc, oneshot, watch};
use tonic::Status;
use troupe_model::protocol::LinkId;
use troupe_ops::access::Guard;
use troupe_ops::health::Condition;

use crate::relay::Input;

/// How far a peer may fall behind, in messages, before its link is dropped.
pub(crate) const SERVICE_BACKLOG: usize = 65_536;
pub(crate) const PERSON_BACKLOG: usize = 4096;

/// What a connection needs to reach the relay.
#[derive(Clone)]
pub(crate) struct RelayHandle {
    pub inbox: mpsc::Sender<Input>,
    pub last_link: Arc<AtomicU64>,
    /// Limits how many renderers may be connected.
    pub renderers: Arc<Semaphore>,
    pub guard: Guard,
    pub condition: watch::Receiver<Condition>,
}

/// The relay's end.
pub(crate) struct LinkSender<T> {
    messages: mpsc::Sender<T>,
    end: oneshot::Sender<Status>,
}

/// The connection's end.
pub(crate) struct LinkReceiver<T> {
    messages: mpsc::Receiver<T>,
    end: Option<oneshot::Receiver<Status>>,
}

impl RelayHandle {
    pub async fn open<T>(
        &self,
        backlog: usize,
        opened: fn(LinkId, LinkSender<T>) -> Input,
    ) -> Result<(LinkId, LinkReceiver<T>), Status> {
        let link = LinkId(self.last_link.fetch_add(1, Ordering::Relaxed));
        let ((sender, messages), (ender, end)) = (mpsc::channel(backlog), oneshot::channel());
        let input = opened(link, LinkSender { messages: sender, end: ender });
        self.inbox.send(input).await.map_err(|_| stopping())?;
        Ok((link, LinkReceiver { messages, end: Some(end) }))
    }

    /// Sends to the relay. If the relay has stopped, the link's receiver reports that.
    pub async fn send(&self, input: Input) {
        let _ = self.inbox.send(input).await;
    }
}

pub(crate) fn stopping() -> Status {
    Status::unavailable("the bridge is stopping")
}

impl<T> LinkReceiver<T> {
    /// The next messages; then why the link ended, unless the peer closed it; and then `None`.
    /// It is safe to cancel.
    pub async fn next(&mut self) -> Result<Option<Vec<T>>, Status> {
        let mut burst = Vec::new();
        if self.messages.recv_many(&mut burst, SERVICE_BACKLOG).await > 0 {
            return Ok(Some(burst));
        }
        self.end.take().and_then(|mut end| end.try_recv().ok()).map_or(Ok(None), Err)
    }
}

/// The relay's ends of the links of one kind.
pub(crate) struct LinkSenders<T>(pub BTreeMap<LinkId, LinkSender<T>>);

impl<T> Default for LinkSenders<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> LinkSenders<T> {
    pub fn add(&mut self, link: LinkId, sender: LinkSender<T>) {
        self.0.insert(link, sender);
    }

    pub fn has(&self, link: LinkId) -> bool {
        self.0.contains_key(&link)
    }

    /// How many messages wait for a peer.
    pub fn backlog(&self, link: LinkId) -> usize {
        self.0.get(&link).map_or(0, |sender| sender.messages.max_capacity() - sender.messages.capacity())
    }

    /// Queues a message. Fails if the peer has fallen too far behind.
    pub fn send(&self, link: LinkId, message: T) -> Result<(), Status> {
        let Some(LinkSender { messages, .. }) = self.0.get(&link) else { return Ok(()) };
        let behind = |_| {
            Status::resource_exhausted(format!(
                "you fell {} messages behind; reconnect",
                messages.max_capacity()
            ))
        };
        messages.try_send(message).map_err(behind)
    }

    pub fn end(&mut self, link: LinkId, why: Option<&Status>) {
        // The reason goes first, so that it is there when the feed sees the link close.
        if let (Some(LinkSender { end, messages }), Some(why)) = (self.0.remove(&link), why) {
            let _ = end.send(why.clone());
            drop(messages);
        }
    }
}
