//! One renderer's connection, over either transport: checks its messages against its token, and carries
//! them to and from the relay.

use std::time::Duration;

use tokio::time::timeout;
use tonic::Status;
use troupe_body::RendererInput;
use troupe_language::capitalised;
use troupe_model::Id;
use troupe_model::protocol::LinkId;
use troupe_model::render::{BridgeToRenderer, Hello, RendererToBridge, Request, Viewpoint};
use troupe_ops::access::{Bearer, Right};
use troupe_proto::{close_status, render, v1};

use crate::link::{LinkReceiver, RelayHandle};
use crate::relay::{Delivery, Input};

/// How long a renderer has to send its hello, and how long it then waits for a world.
const HELLO_PATIENCE: Duration = Duration::from_secs(10);

/// How long a renderer may read nothing at all.
pub(crate) const READ_PATIENCE: Duration = Duration::from_secs(60);

/// How far a renderer may fall behind, in messages. Past [`crate::relay::SCENE_BACKLOG`] it is sent only
/// what a snapshot cannot make up for.
const BACKLOG: usize = 2048;

/// An engine speaks for many players, so off loopback it may send this many times a person's rate.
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

struct Connection<'a> {
    relay: &'a RelayHandle,
    link: LinkId,
    hello: Hello,
    bearer: Bearer,
}

/// Serves one renderer until its link ends. `admit` is given the token in the hello.
pub(crate) async fn run(
    relay: RelayHandle,
    mut socket: impl Socket,
    admit: impl FnOnce(&str) -> Result<Bearer, Status>,
) {
    let ended = async {
        let Some((mut hello, token)) = greet(&mut socket).await? else { return Ok(()) };
        let mut bearer = admit(&token)?;
        let _permit = relay
            .renderers
            .try_acquire()
            .map_err(|_| Status::resource_exhausted("this bridge has too many renderers"))?;
        let undriven = restrict(&mut bearer, &mut hello);
        if hello.session.is_empty() {
            hello.session = format!(
                "renderer-{:016x}",
                getrandom::u64().map_err(|error| Status::internal(error.to_string()))?
            )
            .into();
        }
        let (link, feed) = relay.open(BACKLOG, Input::RendererUp).await?;
        relay
            .send(Input::Renderer(link, RendererInput::Message(RendererToBridge::Hello(hello.clone()))))
            .await;
        let mut connection = Connection { relay: &relay, link, hello, bearer };
        let ended = connection.converse(&mut socket, feed, undriven).await;
        relay.send(Input::Closed(link, None)).await;
        ended
    };
    let why = ended.await.err();
    socket.close(why).await;
}

/// Removes from a hello what its token does not allow. Returns the refusal if that included driving.
fn restrict(bearer: &mut Bearer, hello: &mut Hello) -> Option<Status> {
    if !bearer.allows(Right::SeeEverything) {
        hello.viewpoint = Viewpoint::Player;
    }
    hello.minds = match bearer.only() {
        _ if !bearer.allows(Right::ReadMinds) => Some(Vec::new()),
        [] => None,
        only => Some(only.iter().map(|name| name.as_str().into()).collect()),
    };
    hello.is_vouched = !bearer.only().is_empty();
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

/// Reads the hello, and the token in it.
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

impl Connection<'_> {
    async fn converse(
        &mut self,
        socket: &mut impl Socket,
        mut feed: LinkReceiver<Delivery>,
        mut undriven: Option<Status>,
    ) -> Result<(), Status> {
        // Nothing is read before the welcome, so that the core has no early input to store.
        let (mut is_welcome, mut lapsed) = (false, std::pin::pin!(self.bearer.lapsed()));
        loop {
            let mut messages = Vec::new();
            tokio::select! {
                deliveries = feed.next() => for delivery in deliveries?.ok_or_else(crate::link::stopping)? {
                    match delivery {
                        Delivery::Message(message) => messages.push(message),
                        Delivery::Permit(permit) => drop(permit),
                        Delivery::Behind => {
                            self.write(socket, std::mem::take(&mut messages)).await?;
                            self.relay.send(Input::CaughtUp(self.link)).await;
                            messages.push(BridgeToRenderer::warning("resync", "you fell behind; a new snapshot follows", ""));
                        }
                    }
                    is_welcome = true;
                },
                why = &mut lapsed => return Err(why),
                () = tokio::time::sleep(HELLO_PATIENCE), if !is_welcome => return Err(close_status(troupe_body::no_world())),
                incoming = socket.receive(), if is_welcome => match incoming? {
                    Some(incoming) => self.hear(incoming).await?,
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

    async fn hear(&mut self, incoming: Result<v1::RendererToBridge, String>) -> Result<(), Status> {
        let incoming = incoming.and_then(|message| render::read(message).map_err(|error| error.to_string()));
        // A driver's reports are not limited, because they come as often as its characters act.
        if self.hello.drives.is_empty() || !matches!(incoming, Ok(RendererToBridge::Report(_))) {
            self.bearer.throttle().await?;
        }
        let input = match incoming {
            Err(why) => RendererInput::Malformed(why),
            Ok(RendererToBridge::Request { number, request }) if let Err(why) = self.authorise(&request) => {
                RendererInput::Forbidden { number, refusal: format!("{}.", capitalised(why.message())) }
            }
            Ok(message) => RendererInput::Message(message),
        };
        self.relay.send(Input::Renderer(self.link, input)).await;
        Ok(())
    }

    fn authorise(&self, request: &Request) -> Result<(), Status> {
        let may = |right, name: &Id| self.bearer.may(right).and_then(|()| self.bearer.may_touch(name));
        match request {
            Request::Take { character, .. } => may(Right::Direct, character),
            Request::Join { player, .. } => may(Right::Play, player),
            Request::Inspect(inquiry) => may(Right::ReadMinds, &inquiry.character),
            Request::EngineRequest(_) => self.bearer.may(Right::EngineRequest),
            Request::View(Viewpoint::Whole) => self.bearer.may(Right::SeeEverything),
            Request::View(Viewpoint::Player) | Request::History => Ok(()),
            // The core refuses these unless a `take` or a `join` was allowed first.
            Request::Release { .. }
            | Request::Direct { .. }
            | Request::Line { .. }
            | Request::ListChoices { .. }
            | Request::Choose { .. }
            | Request::Leave { .. } => Ok(()),
        }
    }
}
