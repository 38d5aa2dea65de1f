//! The renderer protocol as JSON over a WebSocket.

use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use tokio::time::{Instant, timeout};
use tonic::Status;
use troupe_proto::{render, v1};

use crate::connection::{READ_PATIENCE, Socket};

/// The longest message that a renderer may send. A longer one is warned of, and one that is too long
/// to read in at all ends the link.
pub(crate) const MAX_MESSAGE_BYTES: usize = 256 << 10;
const MAX_READ_BYTES: usize = 1 << 20;

/// A peer that has been silent this long is pinged, to see if it is still there.
const QUIET: Duration = Duration::from_secs(15);

/// How long a peer has to take a close, before its connection is dropped.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// What a close frame has room for.
const MAX_REASON_BYTES: usize = 123;

pub(crate) struct JsonSocket {
    socket: WebSocket,
    pings: Pings,
    /// The close code for what the peer sent that could not be read, after which nothing can be.
    fault: Option<u16>,
}

/// Pings are counted, and silence is not timed: none goes out while a write is held up, and a peer
/// cannot be blamed for those that it was never sent.
struct Pings {
    next: Instant,
    unanswered: u32,
}

impl Pings {
    fn heard(now: Instant) -> Self {
        Self { next: now + QUIET, unanswered: 0 }
    }

    /// Counts the one that is due. The error is for a peer that has had enough of them.
    fn count(&mut self, now: Instant) -> Result<(), Status> {
        if QUIET * self.unanswered >= READ_PATIENCE {
            return Err(Status::resource_exhausted("you have answered no ping for a minute"));
        }
        *self = Self { next: now + QUIET, unanswered: self.unanswered + 1 };
        Ok(())
    }
}

pub(crate) fn limited(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade.max_message_size(MAX_READ_BYTES).max_frame_size(MAX_READ_BYTES).read_buffer_size(8 << 10)
}

/// The close code of RFC 6455 for a failure to read, and what to say of it.
fn diagnose(error: axum::Error) -> (u16, String) {
    let error = error.into_inner();
    match error.downcast_ref() {
        Some(tungstenite::Error::Capacity(_)) => {
            (close_code::SIZE, format!("a message was too long; the limit is {MAX_MESSAGE_BYTES} bytes"))
        }
        Some(tungstenite::Error::Utf8(_)) => (close_code::INVALID, "a text message was not UTF-8".into()),
        _ => (close_code::PROTOCOL, error.to_string()),
    }
}

impl JsonSocket {
    pub fn new(socket: WebSocket) -> Self {
        Self { socket, pings: Pings::heard(Instant::now()), fault: None }
    }

    pub async fn send_text(&mut self, text: String) -> Result<(), Status> {
        self.socket.send(Message::text(text)).await.map_err(|error| Status::cancelled(error.to_string()))
    }
}

impl Socket for JsonSocket {
    async fn receive(&mut self) -> Result<Option<Result<v1::RendererToBridge, String>>, Status> {
        loop {
            let Ok(message) = tokio::time::timeout_at(self.pings.next, self.socket.recv()).await else {
                self.pings.count(Instant::now())?;
                let _ = timeout(CLOSE_TIMEOUT, self.socket.send(Message::Ping(Default::default()))).await;
                continue;
            };
            self.pings = Pings::heard(Instant::now());
            return Ok(Some(match message {
                None | Some(Ok(Message::Close(_))) => return Ok(None),
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
                Some(Ok(Message::Binary(_))) => Err("send JSON in text messages, and not binary ones".into()),
                Some(Ok(Message::Text(text))) if text.len() > MAX_MESSAGE_BYTES => Err(format!(
                    "this message has {} bytes, but the limit is {MAX_MESSAGE_BYTES}",
                    text.len()
                )),
                Some(Ok(Message::Text(text))) => render::from_json(&text).map_err(|error| error.to_string()),
                Some(Err(error)) => {
                    let (code, why) = diagnose(error);
                    self.fault = Some(code);
                    return Err(Status::invalid_argument(why));
                }
            }));
        }
    }

    async fn send(&mut self, messages: Vec<v1::BridgeToRenderer>) -> Result<(), Status> {
        for message in messages {
            self.send_text(
                serde_json::to_string(&message).map_err(|error| Status::internal(error.to_string()))?,
            )
            .await?;
        }
        Ok(())
    }

    async fn close(mut self, why: Option<Status>) {
        let frame = why.map(|why| CloseFrame {
            // Not 1013, "try again later": Godot 3 hangs on it, and Mono loses the reason.
            code: match self.fault {
                Some(code) => code,
                None if troupe_ops::net::is_refusal(&why) => close_code::POLICY,
                None => close_code::AWAY,
            },
            reason: why.message()[..why.message().floor_char_boundary(MAX_REASON_BYTES)].into(),
        });
        let part = async {
            let _ = self.socket.send(Message::Close(frame)).await;
            // Hanging up on unread bytes would reset the connection, and lose the reason.
            while let Some(Ok(_)) = self.socket.recv().await {}
            if self.fault.is_some() {
                std::future::pending::<()>().await;
            }
        };
        let _ = timeout(CLOSE_TIMEOUT, part).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds from a silent peer's first ping to its being given up.
    fn grace(first_ping_is_late_by: Duration) -> u64 {
        let mut pings = Pings::heard(Instant::now());
        let first = pings.next + first_ping_is_late_by;
        let mut now = first;
        while pings.count(now).is_ok() {
            now = pings.next;
        }
        (now - first).as_secs()
    }

    #[test]
    fn a_peer_has_a_minute_to_answer_however_long_its_first_ping_was_held_up() {
        assert_eq!([0, 50, 500].map(Duration::from_secs).map(grace), [60; 3]);
    }
}
