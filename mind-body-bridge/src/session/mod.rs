//! One renderer's connection, over either transport: joins it to the relay, and to the links of
//! the characters that it has taken and the players that it has seated.

mod chairs;
mod seats;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, mpsc};
use tokio::time::timeout;
use tonic::Status;
use troupe_model::Id;
use troupe_model::portrait::Inquiry;
use troupe_model::protocol::LinkId;
use troupe_model::render::{BridgeToRenderer, Hello, RendererToBridge, Request, Viewpoint};
use troupe_model::text::capitalised;
use troupe_ops::access::{Bearer, Right};
use troupe_proto::{render, v1};

use crate::link::{LinkReceiver, RelayHandle};
use crate::relay::{Delivery, Input};

const HELLO_PATIENCE: Duration = Duration::from_secs(10);

/// How long a renderer may read nothing at all.
pub(crate) const READ_PATIENCE: Duration = Duration::from_secs(60);

/// How far a renderer may fall behind, in messages. Past [`crate::relay::SCENE_BACKLOG`] it is sent only
/// what a snapshot cannot make up for.
const BACKLOG: usize = 2048;

/// The messages from its characters and players that may wait for it before their links have to.
const ASIDES: usize = 256;

const MAX_INQUIRIES: usize = 8;

/// An engine speaks for many, so off loopback it may send this many times a person's rate.
const ENGINE_PEOPLE: u32 = 20;

pub(crate) trait Socket: Send {
    /// The next message or what is wrong with it, or `None` at the end. It is safe to cancel.
    fn receive(
        &mut self,
    ) -> impl Future<Output = Result<Option<Result<v1::RendererToBridge, String>>, Status>> + Send;

    fn send(
        &mut self,
        messages: Vec<v1::BridgeToRenderer>,
    ) -> impl Future<Output = Result<(), Status>> + Send;

    fn close(self, why: Option<Status>) -> impl Future<Output = ()> + Send;
}

/// What a chair or a seat has for the renderer. An error ends the session.
type Aside = Result<BridgeToRenderer, Status>;

struct Session<'a> {
    relay: &'a RelayHandle,
    link: LinkId,
    hello: Hello,
    bearer: Bearer,
    last_number: u32,
    chairs: BTreeMap<Id, chairs::Chair>,
    seats: BTreeMap<Id, seats::Seat>,
    asides: mpsc::Sender<Aside>,
    /// The room that there is for more of them.
    inquiries: Arc<Semaphore>,
}

/// `admit` is given the token in the hello.
pub(crate) async fn run(
    relay: RelayHandle,
    mut socket: impl Socket,
    admit: impl FnOnce(&str) -> Result<Bearer, Status>,
) {
    let ended = async {
        let Some((mut hello, token)) = greet(&mut socket).await? else { return Ok(()) };
        let mut bearer = admit(&token)?;
        let _room = relay
            .renderers
            .try_acquire()
            .map_err(|_| Status::resource_exhausted("this bridge has too many renderers"))?;
        let undriven = hold_to(&mut bearer, &mut hello);
        if hello.session.is_empty() {
            hello.session = format!(
                "renderer-{:016x}",
                getrandom::u64().map_err(|error| Status::internal(error.to_string()))?
            )
            .into();
        }
        let (link, feed) = relay.open(BACKLOG, Input::RendererUp).await?;
        relay.send(Input::Hello(link, hello.clone())).await;
        let (asides, heard) = mpsc::channel(ASIDES);
        let mut session = Session {
            relay: &relay,
            link,
            hello,
            bearer,
            last_number: 0,
            chairs: BTreeMap::new(),
            seats: BTreeMap::new(),
            asides,
            inquiries: Semaphore::new(MAX_INQUIRIES).into(),
        };
        let ended = session.converse(&mut socket, feed, heard, undriven).await;
        for link in session.chairs.values().map(chairs::Chair::link).chain([link]) {
            relay.send(Input::Closed(link, Some(Status::cancelled("the renderer has gone")))).await;
        }
        ended
    };
    let why = ended.await.err();
    socket.close(why).await;
}

/// Takes out of a hello what its token does not allow, and says why if that was any driving.
fn hold_to(bearer: &mut Bearer, hello: &mut Hello) -> Option<Status> {
    if !bearer.allows(Right::SeeEverything) {
        hello.viewpoint = Viewpoint::Player;
    }
    hello.minds = match bearer.only() {
        _ if !bearer.allows(Right::ReadMinds) => Some(Vec::new()),
        [] => None,
        only => Some(only.iter().map(|name| name.as_str().into()).collect()),
    };
    hello.engine = hello.engine && bearer.may_be_engine();
    if hello.engine {
        bearer.stand_for(ENGINE_PEOPLE);
    }
    if hello.drives.iter().any(|id| id == "*") && !bearer.only().is_empty() {
        hello.drives = bearer.only().iter().map(|name| name.as_str().into()).collect();
    }
    let mut refusal = None;
    hello.drives.retain(|id| {
        bearer
            .may(Right::Drive)
            .and_then(|()| bearer.may_touch(id))
            .map_err(|why| refusal = Some(why))
            .is_ok()
    });
    refusal
}

/// The hello, and the token in it.
pub(crate) async fn greet(socket: &mut impl Socket) -> Result<Option<(Hello, String)>, Status> {
    let refused = |why: &str| Status::invalid_argument(format!("the first message must be a hello: {why}"));
    let Some(first) =
        timeout(HELLO_PATIENCE, socket.receive()).await.map_err(|_| refused("none came in 10 s"))??
    else {
        return Ok(None);
    };
    let token = match first.as_ref().map(|message| &message.kind) {
        Ok(Some(v1::renderer_to_bridge::Kind::Hello(hello))) => hello.token.clone(),
        _ => String::new(),
    };
    match first.and_then(|message| render::read(message).map_err(|error| error.to_string())) {
        Ok(RendererToBridge::Hello(hello)) => Ok(Some((hello, token))),
        Ok(_) => Err(refused(r#"send {"hello": {"protocol": 1}}"#)),
        Err(why) => Err(refused(&why)),
    }
}

impl Session<'_> {
    async fn converse(
        &mut self,
        socket: &mut impl Socket,
        mut feed: LinkReceiver<Delivery>,
        mut asides: mpsc::Receiver<Aside>,
        mut undriven: Option<Status>,
    ) -> Result<(), Status> {
        // Nothing is said before the welcome, so what a renderer sends early waits to be read.
        let (mut is_welcome, mut lapsed) = (false, std::pin::pin!(self.bearer.lapsed()));
        loop {
            let mut messages = Vec::new();
            tokio::select! {
                deliveries = feed.next() => for delivery in deliveries?.ok_or_else(crate::link::stopping)? {
                    match delivery {
                        Delivery::Message(message) => messages.push(message),
                        Delivery::Behind => {
                            self.write(socket, std::mem::take(&mut messages)).await?;
                            self.relay.send(Input::CaughtUp(self.link)).await;
                            messages.push(BridgeToRenderer::warning("resync", "you fell behind; a new snapshot follows", ""));
                        }
                    }
                    is_welcome = true;
                },
                why = &mut lapsed => return Err(why),
                Some(aside) = asides.recv() => messages.push(aside?),
                () = tokio::time::sleep(HELLO_PATIENCE), if !is_welcome => return Err(Status::unavailable("the bridge has no world just now")),
                incoming = socket.receive(), if is_welcome => match incoming? {
                    Some(incoming) => messages.extend(self.hear(incoming).await?),
                    None => return Ok(()),
                },
            }
            let undriven = undriven.take_if(|_| is_welcome);
            messages.extend(undriven.map(|why| BridgeToRenderer::warning("not_driver", why.message(), "")));
            self.bearer.check()?;
            self.write(socket, messages).await?;
        }
    }

    async fn write(&self, socket: &mut impl Socket, messages: Vec<BridgeToRenderer>) -> Result<(), Status> {
        for message in messages {
            let sent =
                timeout(READ_PATIENCE, socket.send(render::write(&message, self.hello.max_message_bytes)))
                    .await;
            sent.map_err(|_| Status::resource_exhausted("you have read nothing for a minute"))??;
        }
        Ok(())
    }

    /// Returns what is to be said at once.
    async fn hear(
        &mut self,
        incoming: Result<v1::RendererToBridge, String>,
    ) -> Result<Option<BridgeToRenderer>, Status> {
        let incoming = incoming.and_then(|message| render::read(message).map_err(|error| error.to_string()));
        // A driver reports as often as its characters act. Anything else is somebody's own doing.
        if self.hello.drives.is_empty() || !matches!(incoming, Ok(RendererToBridge::Report(_))) {
            self.bearer.throttle().await?;
        }
        Ok(match incoming {
            Err(why) => Some(BridgeToRenderer::warning("malformed", why, "")),
            Ok(RendererToBridge::Hello(_)) => {
                return Err(Status::invalid_argument("a link has only one hello"));
            }
            Ok(RendererToBridge::Report(report)) => {
                self.relay.send(Input::Report(self.link, report)).await;
                None
            }
            Ok(RendererToBridge::Request { number, .. }) if number <= self.last_number => {
                Some(BridgeToRenderer::warning(
                    "duplicate",
                    format!("request {number} was not done; number the next one above {}", self.last_number),
                    "",
                ))
            }
            Ok(RendererToBridge::Request { number, request }) => {
                self.last_number = number;
                self.grant(number, request)
                    .await?
                    .map(|answer| BridgeToRenderer::Answer { number, refusal: answer.err() })
            }
        })
    }

    /// Returns the answer, unless that is to come from elsewhere.
    async fn grant(&mut self, number: u32, request: Request) -> Result<Option<Result<(), String>>, Status> {
        let key = |name: &Id| Id::from(name.to_lowercase());
        let may = |right, name: &Id| self.bearer.may(right).and_then(|()| self.bearer.may_touch(name));
        // The other requests need a chair or a seat that one of these has given.
        let allowed = match &request {
            Request::Take { character, .. } => may(Right::Direct, character),
            Request::Join { player, .. } => may(Right::Play, player),
            Request::Inspect(inquiry) => may(Right::ReadMinds, &inquiry.character),
            Request::EngineRequest(_) => self.bearer.may(Right::EngineRequest),
            Request::View(Viewpoint::Whole) => self.bearer.may(Right::SeeEverything),
            Request::View(Viewpoint::Player)
            | Request::Release { .. }
            | Request::Direct { .. }
            | Request::Line { .. }
            | Request::Leave { .. } => Ok(()),
        };
        if let Err(why) = allowed {
            return Ok(Some(Err(format!("{}.", capitalised(why.message())))));
        }
        Ok(match request {
            Request::Take { .. } | Request::Join { .. } if self.relay.world.is_none() => {
                Some(Err("This is a replay, which can only be watched.".into()))
            }
            Request::Take { .. } | Request::Inspect(_) if self.hello.viewpoint == Viewpoint::Player => {
                Some(Err("A player's view cannot direct or inspect. Ask for the whole view first.".into()))
            }
            Request::View(viewpoint) => Some(self.set_viewpoint(viewpoint).await),
            Request::Inspect(inquiry) => self.inspect(number, inquiry).err().map(Err),
            Request::Take { character, autonomy } => self.take(number, key(&character), autonomy).await?,
            Request::Release { character } => Some(self.release(&key(&character)).await),
            Request::Direct { character, text } => {
                self.direct(number, &key(&character), text).await.err().map(Err)
            }
            Request::Join { player, secret } => {
                self.join(number, key(&player), &player, secret).err().map(Err)
            }
            Request::Line { player, text } => self.type_line(number, &key(&player), text).err().map(Err),
            Request::Leave { player } => Some(self.leave(&key(&player))),
            Request::EngineRequest(request) => {
                self.relay.send(Input::EngineRequest(self.link, number, request)).await;
                None
            }
        })
    }

    /// A player's view lets go of the characters that were taken, whose offers show their minds.
    async fn set_viewpoint(&mut self, viewpoint: Viewpoint) -> Result<(), String> {
        if viewpoint == Viewpoint::Player {
            if self.count_seats() > 1 {
                return Err("A player's view is of one player, and several are seated.".into());
            }
            for character in self.chairs.keys().cloned().collect::<Vec<_>>() {
                // One whose link has ended needs no release.
                let _ = self.release(&character).await;
            }
        }
        self.hello.viewpoint = viewpoint;
        self.relay.send(Input::View(self.link, viewpoint)).await;
        Ok(())
    }

    /// The scene goes on while the mind is asked.
    fn inspect(&self, number: u32, inquiry: Inquiry) -> Result<(), String> {
        let turn = self
            .inquiries
            .clone()
            .try_acquire_owned()
            .map_err(|_| "Too many inquiries are waiting. Try again.")?;
        let (relay, asides) = (self.relay.clone(), self.asides.clone());
        tokio::spawn(async move {
            let result = relay.inspect(inquiry).await;
            let refusal = result.as_ref().err().map(|why| why.message().into());
            let portrait = result.ok().map(|portrait| BridgeToRenderer::Inspected { number, portrait });
            for message in portrait.into_iter().chain([BridgeToRenderer::Answer { number, refusal }]) {
                let _ = asides.send(Ok(message)).await;
            }
            drop(turn);
        });
        Ok(())
    }
}
