//! Batches of model messages over a two-way gRPC stream.

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};

use crate::{Batched, Version};

/// The batches that may wait for the network before a sender has to.
const BATCHES_IN_FLIGHT: usize = 256;

type Call<Out> = Request<ReceiverStream<<Out as Batched>::Batch>>;

/// A client's end of a stream.
pub struct Link<Out: Batched, In: Batched> {
    outgoing: mpsc::Sender<Out::Batch>,
    incoming: Streaming<In::Batch>,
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
        let response = call(request).await?;
        accept(Version::of_server(response.metadata()))?;
        let link = Self { outgoing, incoming: response.into_inner() };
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
        receive(&mut self.incoming).await?.ok_or_else(|| Status::unavailable("the stream ended"))
    }

    /// Sends no more, and waits until the server has dealt with all that was sent.
    pub async fn close(mut self) {
        drop(self.outgoing);
        while let Ok(Some(_)) = self.incoming.message().await {}
    }
}

/// The next batch, checked, or `None` at the end of the stream.
pub async fn receive<M: Batched>(stream: &mut Streaming<M::Batch>) -> Result<Option<Vec<M>>, Status> {
    Ok(stream.message().await?.map(M::unpack).transpose()?)
}
