//! Keeps a director linked to a bridge, and sends each direction until it is answered (Once).

use std::collections::VecDeque;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;
use tracing::{Span, info_span};
use troupe_model::protocol::{BridgeToDirector, DirectorToBridge};
use troupe_model::text::clean;
use troupe_model::{Mood, Trace};
use troupe_ops::net::{Peer, is_refusal};
use troupe_ops::telemetry;
use troupe_proto::v1::bridge_service_client::BridgeServiceClient;

use crate::failure::unanswered;

const RECONNECT_DELAY: Duration = Duration::from_millis(200);

/// How long a bridge may go without a world before a director who is just starting gives up.
const FIRST_WELCOME: Duration = Duration::from_secs(10);

/// Well within what a bridge allows.
const MAX_UNANSWERED: usize = 16;
const MAX_WAITING: usize = 1024;

type Stream = troupe_proto::Link<DirectorToBridge, BridgeToDirector>;

pub struct Welcome {
    pub name: String,
    pub moods: Mood,
}

pub enum Heard {
    Message(BridgeToDirector),
    Lost,
    /// Trying again will not help.
    Dismissed(String),
}

pub struct Link {
    pub directions: mpsc::Sender<(u64, String)>,
    pub heard: mpsc::Receiver<Heard>,
    _task: AbortOnDropHandle<()>,
}

struct Line {
    bridge: Peer,
    hello: DirectorToBridge,
    directions: mpsc::Receiver<(u64, String)>,
    /// Each with the span that lasts until its answer.
    unanswered: VecDeque<(DirectorToBridge, Span)>,
    heard: mpsc::Sender<Heard>,
}

impl Link {
    pub async fn open(bridge: Peer, character: &str) -> anyhow::Result<(Self, Welcome)> {
        let director = format!("terminal-{:016x}", getrandom::u64()?).into();
        let hello = DirectorToBridge::Hello { director, character: character.into() };
        let ((directions, unsent), (hear, heard)) = (mpsc::channel(MAX_WAITING), mpsc::channel(256));
        let mut line = Line { bridge, hello, directions: unsent, unanswered: VecDeque::new(), heard: hear };
        let dialled = tokio::time::timeout(FIRST_WELCOME, line.dial()).await;
        let (stream, welcome) = dialled
            .unwrap_or_else(|_| Err(Status::unavailable("it has no world")))
            .map_err(|status| unanswered("bridge", &line.bridge, &status))?;
        Ok((
            Self { directions, heard, _task: AbortOnDropHandle::new(tokio::spawn(line.run(stream))) },
            welcome,
        ))
    }
}

impl Line {
    async fn dial(&mut self) -> Result<(Stream, Welcome), Status> {
        let mut client = BridgeServiceClient::new(self.bridge.connect().await?);
        let mut stream = Stream::open(self.hello.clone(), |messages| client.direct(messages)).await?;
        let messages = stream.receive().await?;
        let Some(BridgeToDirector::Welcome { name, moods }) = messages.first().cloned() else {
            return Err(Status::internal("the bridge did not begin with a welcome"));
        };
        self.pass_on(messages).await;
        stream.send(self.unanswered.iter().map(|(direction, _)| direction.clone()).collect()).await;
        Ok((stream, Welcome { name: clean(&name), moods }))
    }

    async fn run(mut self, mut stream: Stream) {
        loop {
            let mut why = self.converse(&mut stream).await;
            let _ = self.heard.send(Heard::Lost).await;
            stream = loop {
                if is_refusal(&why) {
                    return drop(self.heard.send(Heard::Dismissed(clean(why.message()))).await);
                }
                tokio::time::sleep(RECONNECT_DELAY).await;
                match self.dial().await {
                    Ok((stream, _)) => break stream,
                    Err(status) => why = status,
                }
            };
        }
    }

    async fn converse(&mut self, stream: &mut Stream) -> Status {
        loop {
            tokio::select! {
                messages = stream.receive() => match messages {
                    Ok(messages) => self.pass_on(messages).await,
                    Err(why) => return why,
                },
                Some((number, text)) = self.directions.recv(), if self.unanswered.len() < MAX_UNANSWERED => {
                    let span = info_span!(parent: None, "give direction", otel.kind = "client");
                    let trace = Trace::from(telemetry::sent_by(&span, "troupe.v1.BridgeService/Direct"));
                    let direction = DirectorToBridge::Direct { number, text, trace };
                    self.unanswered.push_back((direction.clone(), span));
                    stream.send(vec![direction]).await;
                }
            }
        }
    }

    async fn pass_on(&mut self, messages: Vec<BridgeToDirector>) {
        for message in messages {
            if matches!(message, BridgeToDirector::Answer { .. }) {
                self.unanswered.pop_front();
            }
            let _ = self.heard.send(Heard::Message(message)).await;
        }
    }
}
