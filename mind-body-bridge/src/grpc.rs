//! `troupe.v1.BridgeService`: joins each host's stream to the relay.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};
use troupe_model::protocol::{BridgeToHost, LinkId};
use troupe_proto::v1::bridge_service_server::BridgeService;
use troupe_proto::{Batched, receive, v1};

use crate::relay::{BACKLOG, News, Outlet};

pub(crate) struct Grpc {
    pub inbox: mpsc::Sender<News>,
    pub last_link: AtomicU64,
}

#[tonic::async_trait]
impl BridgeService for Grpc {
    type DriveStream = ReceiverStream<Result<v1::DriveResponse, Status>>;

    async fn drive(
        &self,
        request: Request<Streaming<v1::DriveRequest>>,
    ) -> Result<Response<Self::DriveStream>, Status> {
        let link = LinkId(self.last_link.fetch_add(1, Ordering::Relaxed));
        let ((messages, mut queued), (end, ended)) = (mpsc::channel(BACKLOG), oneshot::channel());
        let inbox = self.inbox.clone();
        inbox
            .send(News::HostUp(link, Outlet { messages, end }))
            .await
            .map_err(|_| Status::unavailable("the bridge is stopping"))?;
        let mut incoming = request.into_inner();
        tokio::spawn(async move {
            let why = loop {
                match receive(&mut incoming).await {
                    Ok(Some(messages)) => drop(inbox.send(News::Host(link, messages)).await),
                    ended => break ended.err(),
                }
            };
            let _ = inbox.send(News::HostDown(link, why)).await;
        });
        let (replies, stream) = mpsc::channel(2);
        tokio::spawn(async move {
            let mut burst = Vec::new();
            while queued.recv_many(&mut burst, BACKLOG).await > 0 {
                for batch in BridgeToHost::pack(std::mem::take(&mut burst)) {
                    let _ = replies.send(Ok(batch)).await;
                }
            }
            if let Ok(why) = ended.await {
                let _ = replies.send(Err(why)).await;
            }
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }
}
