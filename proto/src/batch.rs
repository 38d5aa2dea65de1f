//! Packs a link's messages into the batches that its stream carries.

use prost::Message;
use troupe_model::protocol::{
    BridgeToDirector, BridgeToHost, BridgeToWorld, DirectorToBridge, HostToBridge, HostToWorld,
    PlayerToWorld, WorldToBridge, WorldToHost, WorldToPlayer,
};

use crate::wire::field;
use crate::{Wire, WireError, v1};

/// The messages of one direction of a link.
pub trait Batched: Sized {
    type Batch: Message + Default + 'static;

    /// In order, and each at most 1 MiB unless it holds one message that is larger.
    /// No messages make no batches.
    fn pack(messages: Vec<Self>) -> Vec<Self::Batch>;

    /// Every message of the batch, or the first thing that is wrong with it.
    fn unpack(batch: Self::Batch) -> Result<Vec<Self>, WireError>;
}

/// Well under the 4 MiB that gRPC libraries accept by default.
const MAX_BATCH_BYTES: usize = 1 << 20;

fn runs<T: Wire<Proto: Message>>(messages: Vec<T>) -> Vec<Vec<T::Proto>> {
    let (mut runs, mut room): (Vec<Vec<_>>, usize) = (Vec::new(), 0);
    for message in messages {
        let message = message.to_proto();
        // A batch frames each message with a one-byte tag and its length.
        let length = message.encoded_len();
        let bytes = 1 + prost::length_delimiter_len(length) + length;
        match runs.last_mut() {
            Some(run) if bytes <= room => run.push(message),
            _ => {
                runs.push(vec![message]);
                room = MAX_BATCH_BYTES;
            }
        }
        room = room.saturating_sub(bytes);
    }
    runs
}

macro_rules! batched {
    ($($message:ty => $batch:ident,)*) => {$(
        impl Batched for $message {
            type Batch = v1::$batch;

            fn pack(messages: Vec<Self>) -> Vec<v1::$batch> {
                runs(messages).into_iter().map(|messages| v1::$batch { messages }).collect()
            }

            fn unpack(batch: v1::$batch) -> Result<Vec<Self>, WireError> {
                field("messages", batch.messages)
            }
        }
    )*};
}

batched! {
    PlayerToWorld => PlayRequest,
    WorldToPlayer => PlayResponse,
    HostToWorld => HostMindsRequest,
    WorldToHost => HostMindsResponse,
    BridgeToWorld => HostBodiesRequest,
    WorldToBridge => HostBodiesResponse,
    HostToBridge => DriveRequest,
    BridgeToHost => DriveResponse,
    DirectorToBridge => DirectRequest,
    BridgeToDirector => DirectResponse,
}
