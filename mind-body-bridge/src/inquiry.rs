//! Asks the world for a mind's portrait, on behalf of a call or a renderer.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::sync::oneshot;
use tonic::Status;
use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::protocol::{BridgeToWorld, Inspected};

use crate::link::RelayHandle;
use crate::relay::Input;

const MAX_OPEN: usize = 64;

/// A replay may first have to run a mind again from the start.
const PATIENCE: Duration = Duration::from_secs(3);
const REPLAY_PATIENCE: Duration = Duration::from_secs(120);

pub(crate) type Reply = oneshot::Sender<Result<Box<Portrait>, String>>;

/// The relay's record of those that the world has yet to answer.
#[derive(Default)]
pub(crate) struct Inquiries {
    last_ticket: u64,
    open: BTreeMap<u64, Reply>,
}

impl Inquiries {
    /// Returns what to send to the world, unless there are too many.
    pub fn open(&mut self, inquiry: Inquiry, reply: Reply) -> Option<BridgeToWorld> {
        self.open.retain(|_, reply| !reply.is_closed());
        if self.open.len() >= MAX_OPEN {
            let _ = reply.send(Err("Too many inquiries are waiting. Try again.".into()));
            return None;
        }
        self.last_ticket += 1;
        self.open.insert(self.last_ticket, reply);
        Some(BridgeToWorld::Inspect(self.last_ticket, inquiry))
    }

    pub fn answer(&mut self, Inspected { ticket, result }: Inspected) {
        self.open
            .remove(&ticket)
            .into_iter()
            .zip([result])
            .for_each(|(reply, result)| drop(reply.send(result)));
    }

    pub fn lose_world(&mut self) {
        self.open.clear();
    }
}

impl RelayHandle {
    pub async fn inspect(&self, inquiry: Inquiry) -> Result<Box<Portrait>, Status> {
        let (reply, answer) = oneshot::channel();
        self.send(Input::Inspect(inquiry, reply)).await;
        match tokio::time::timeout(if self.world.is_some() { PATIENCE } else { REPLAY_PATIENCE }, answer)
            .await
        {
            Ok(Ok(result)) => result.map_err(Status::failed_precondition),
            Ok(Err(_)) => Err(Status::unavailable("The bridge has no world just now.")),
            Err(_) => Err(Status::failed_precondition("The mind has not answered in time. Try again.")),
        }
    }
}
