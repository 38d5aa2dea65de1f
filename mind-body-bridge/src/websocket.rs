//! The renderer protocol as JSON over a WebSocket.

use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use tokio::time::{Instant, timeout};
use tonic::Status;
use troupe_proto::{render, v1};

use crate::session::{READ_PATIENCE, Socket};

/// The longest message that a renderer may send. A longer one is warned of, and one that is too long
/// to read in at all ends the link.
pub(crate) const MAX_MESSAGE_BYTES: usize = 256 << 10;
const MAX_READ_BYTES: usize = 1 << 20;

/// A peer that has been silent this long is pinged, to see if it is still there.
const QUIET: Duration = Duration::from_secs(15);

/// How long a peer has to take a close, before its connection is dropped.
const PARTING: Duration = Duration::from_secs(1);

/// What a close frame has room for.
const MAX_REASON_BYTES: usize = 123;

pub(crate) struct Web {
    socket: WebSocket,
    heard: Instant,
    pinged: Instant,
}

pub(crate) fn limited(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade.max_message_size(MAX_READ_BYTES).max_frame_size(MAX_READ_BYTES).read_buffer_size(8 << 10)
}

impl Web {
    pub fn new(socket: WebSocket) -> Self {
        Self { socket, heard: Instant::now(), pinged: Instant::now() }
    }

    pub async fn send_text(&mut self, text: String) -> Result<(), Status> {
        self.socket.send(Message::text(text)).await.map_err(|error| Status::cancelled(error.to_string()))
    }
}

impl Socket for Web {
    async fn receive(&mut self) -> Result<Option<Result<v1::RendererToBridge, String>>, Status> {
        loop {
            let Ok(message) =
                tokio::time::timeout_at(self.heard.max(self.pinged) + QUIET, self.socket.recv()).await
            else {
                if self.heard.elapsed() > READ_PATIENCE + QUIET {
                    return Err(Status::resource_exhausted("you have answered no ping for a minute"));
                }
                self.pinged = Instant::now();
                let _ = timeout(PARTING, self.socket.send(Message::Ping(Default::default()))).await;
                continue;
            };
            self.heard = Instant::now();
            return Ok(Some(match message {
                None | Some(Ok(Message::Close(_))) => return Ok(None),
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
                Some(Ok(Message::Binary(_))) => Err("send JSON in text messages, and not binary ones".into()),
                Some(Ok(Message::Text(text))) if text.len() > MAX_MESSAGE_BYTES => Err(format!(
                    "this message has {} bytes, but the limit is {MAX_MESSAGE_BYTES}",
                    text.len()
                )),
                Some(Ok(Message::Text(text))) => render::from_json(&text).map_err(|error| error.to_string()),
                Some(Err(error)) => return Err(Status::invalid_argument(error.to_string())),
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
            code: if troupe_ops::net::is_refusal(&why) { close_code::POLICY } else { close_code::AWAY },
            reason: why.message()[..why.message().floor_char_boundary(MAX_REASON_BYTES)].into(),
        });
        let part = async {
            let _ = self.socket.send(Message::Close(frame)).await;
            // Hanging up on unread bytes would reset the connection, and lose the reason.
            while let Some(Ok(_)) = self.socket.recv().await {}
        };
        let _ = timeout(PARTING, part).await;
    }
}
