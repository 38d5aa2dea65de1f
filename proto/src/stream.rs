//! Batches of model messages over a two-way gRPC stream.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};

use crate::heartbeat::{Silence, Watchdog};
use crate::{Batched, Version};

/// The batches that may wait for the network before a sender has to.
const BATCHES_IN_FLIGHT: usize = 256;
/// The same for a service's replies, whose backlog is kept and bounded elsewhere.
const REPLIES_IN_FLIGHT: usize = 2;

/// How long a service may take to accept a call. Heartbeats begin only after that.
const OPEN_TIMEOUT: Duration = Duration::from_secs(5);

/// The stream that a service answers a link with.
pub type Replies<Batch> = ReceiverStream<Result<Batch, Status>>;

type Call<Out> = Request<ReceiverStream<<Out as Batched>::Batch>>;

/// A client's end of a stream.
pub struct Link<Out: Batched, In: Batched> {
    outgoing: mpsc::Sender<Out::Batch>,
    incoming: Incoming<In>,
}

impl<Out: Batched, In: Batched> Link<Out, In> {
    /// Makes the `call`, with `hello` as its first message.
    pub async fn open<F>(hello: Out, call: impl FnOnce(Call<Out>) -> F) -> Result<Self, Status>
    where
        F: Future<Output = Result<Response<Streaming<In::Batch>>, Status>>,
    {
        Self::open_if(|_| Ok(()), hello, call).await
    }

    /// As [`Self::open`], for a link from our `own` service to its `peer`. A peer that is too old is
    /// never sent the hello, so it grants nothing.
    pub async fn open_between<F>(
        own: &str,
        peer: &str,
        hello: Out,
        call: impl FnOnce(Call<Out>) -> F,
    ) -> Result<Self, Status>
    where
        F: Future<Output = Result<Response<Streaming<In::Batch>>, Status>>,
    {
        Self::open_if(|version| version.check(peer, own), hello, call).await
    }

    async fn open_if<F>(
        accept: impl FnOnce(Version) -> Result<(), Status>,
        hello: Out,
        call: impl FnOnce(Call<Out>) -> F,
    ) -> Result<Self, Status>
    where
        F: Future<Output = Result<Response<Streaming<In::Batch>>, Status>>,
    {
        let (outgoing, queued) = mpsc::channel(BATCHES_IN_FLIGHT);
        let mut request = Request::new(ReceiverStream::new(queued));
        Version::announce(request.metadata_mut());
        // Troupe's own callers need no more than the service allows anybody.
        Silence(Duration::ZERO).state(request.metadata_mut());
        let late = |_| Status::unavailable(format!("no answer in {OPEN_TIMEOUT:?}"));
        let response = tokio::time::timeout(OPEN_TIMEOUT, call(request)).await.map_err(late)??;
        accept(Version::of_server(response.metadata()))?;
        let silence = Silence::stated(response.metadata())?;
        if let Some(silence) = silence {
            silence.send_heartbeats(&outgoing, Default::default);
        }
        let link = Self { outgoing, incoming: Incoming::new(response.into_inner(), silence) };
        link.send(vec![hello]).await;
        Ok(link)
    }

    /// A stream that has broken says so at the next [`Self::receive`], with its reason.
    pub fn send(&self, messages: Vec<Out>) -> impl Future<Output = ()> {
        let (outgoing, batches) = (self.outgoing.clone(), Out::pack(messages));
        async move {
            for batch in batches {
                let _ = outgoing.send(batch).await;
            }
        }
    }

    /// It is safe to cancel. The server never ends a link without a reason, so an end is an error.
    pub async fn receive(&mut self) -> Result<Vec<In>, Status> {
        self.incoming.receive().await?.ok_or_else(|| Status::unavailable("the stream ended"))
    }

    /// Sends no more, and waits until the server has dealt with all that was sent.
    pub async fn close(mut self) {
        drop(self.outgoing);
        while let Ok(Some(_)) = self.incoming.receive().await {}
    }
}

/// A service's end of a stream: what the caller sends, the way to reply, and the call's response.
type Accepted<In, Batch> = (Incoming<In>, mpsc::Sender<Result<Batch, Status>>, Response<Replies<Batch>>);

/// Takes a call as a link. If the caller asks for heartbeats, either end may be silent for `silence`,
/// and the caller for longer if it says so.
pub fn accept<In: Batched, Out: Batched>(
    request: Request<Streaming<In::Batch>>,
    silence: Duration,
) -> Result<Accepted<In, Out::Batch>, Status> {
    let (own, asked) = (Silence(silence), Silence::stated(request.metadata())?);
    let (replies, stream) = mpsc::channel(REPLIES_IN_FLIGHT);
    let mut response = Response::new(ReceiverStream::new(stream));
    Version::announce(response.metadata_mut());
    if asked.is_some() {
        own.state(response.metadata_mut());
        own.send_heartbeats(&replies, || Ok(Default::default()));
    }
    Ok((Incoming::new(request.into_inner(), asked.map(|asked| asked.max(own))), replies, response))
}

/// What one end of a link receives.
pub struct Incoming<M: Batched> {
    batches: Streaming<M::Batch>,
    /// It is there if the peer sends heartbeats.
    watchdog: Option<Watchdog>,
}

impl<M: Batched> Incoming<M> {
    fn new(batches: Streaming<M::Batch>, silence: Option<Silence>) -> Self {
        Self { batches, watchdog: silence.map(Watchdog::new) }
    }

    /// The next batch that is not a heartbeat, checked, or `None` at the end of the stream. It is safe to cancel.
    pub async fn receive(&mut self) -> Result<Option<Vec<M>>, Status> {
        let Some(watchdog) = &mut self.watchdog else {
            return Ok(self.batches.message().await?.map(M::unpack).transpose()?);
        };
        loop {
            let batch = tokio::select! {
                biased;
                batch = self.batches.message() => batch?,
                why = watchdog.expired() => return Err(why),
            };
            watchdog.reset();
            match batch.map(M::unpack).transpose()? {
                Some(messages) if messages.is_empty() => {}
                messages => return Ok(messages),
            }
        }
    }
}
