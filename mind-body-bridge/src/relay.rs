//! The task that owns the bridge's core. It never waits for a peer, so none can hold up another.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use metrics::{counter, describe_counter, describe_gauge, gauge};
use tokio::sync::{OwnedSemaphorePermit, mpsc, oneshot};
use tokio::time::Instant;
use tonic::Status;
use tracing::{Span, info_span};
use troupe_body::{Bridge, InquiryError, RendererInput, RequestId};
use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::protocol::{
    BridgeToDirector, BridgeToHost, BridgeToWorld, CloseReason, DirectorToBridge, HostToBridge, LinkId,
    WorldToBridge, WorldToPlayer,
};
use troupe_model::render::BridgeToRenderer;
use troupe_model::{Id, Trace};
use troupe_ops::telemetry;
use troupe_proto::close_status;

use crate::link::{LinkSender, LinkSenders, stopping};
use crate::seats::SeatLinks;

/// A renderer that is this many messages behind is sent no more of the scene until it catches up.
pub(crate) const SCENE_BACKLOG: usize = 1024;

/// The most warnings from renderers that are logged, in all.
const MAX_WARNINGS: usize = 1000;

/// A crowd's acts end at almost every millisecond. So the more bodies there are, the more coarsely their
/// ends are timed, and their outcomes travel together.
const BODIES_PER_GRAIN_MS: u64 = 100;
const COARSEST_GRAIN_MS: u64 = 20;

type PortraitReply = oneshot::Sender<Result<Box<Portrait>, InquiryError>>;

/// What the relay has for a renderer's connection.
pub(crate) enum Delivery {
    Message(BridgeToRenderer),
    /// The scene stops here. Answer with [`Input::CaughtUp`].
    Behind,
    /// Dropping it lets one more message be read from the renderer's seats.
    Permit(OwnedSemaphorePermit),
}

pub(crate) enum Input {
    WorldUp(mpsc::Sender<BridgeToWorld>),
    World(Vec<WorldToBridge>),
    WorldDown,
    HostUp(LinkId, LinkSender<BridgeToHost>),
    Host(LinkId, Vec<HostToBridge>),
    DirectorUp(LinkId, LinkSender<BridgeToDirector>),
    Director(LinkId, Vec<DirectorToBridge>),
    RendererUp(LinkId, LinkSender<Delivery>),
    Renderer(LinkId, RendererInput),
    Seat(RequestId, WorldToPlayer, OwnedSemaphorePermit),
    SeatClosed(RequestId, CloseReason),
    CaughtUp(LinkId),
    Inspect(Inquiry, PortraitReply),
    /// Asks for a picture, in base 64.
    Picture(String, oneshot::Sender<Option<String>>),
    /// A peer will send no more, with why if that was not its own doing.
    Closed(LinkId, Option<Status>),
}

pub(crate) struct Relay {
    bridge: Bridge,
    world: Option<mpsc::Sender<BridgeToWorld>>,
    hosts: LinkSenders<BridgeToHost>,
    directors: LinkSenders<BridgeToDirector>,
    /// The directors who have sent all that they will, and wait for their answers.
    closing: BTreeSet<LinkId>,
    renderers: LinkSenders<Delivery>,
    behind: BTreeSet<LinkId>,
    seats: SeatLinks,
    /// The `Inspect` calls that await their portraits, by ticket.
    inquiries: BTreeMap<u64, PortraitReply>,
    warned: BTreeSet<String>,
    /// For each body, the span of the act that awaits its receipt.
    spans: BTreeMap<Id, Span>,
    started: Instant,
}

const WAIT: &str = "wait for bridge";
const DRIVE: &str = "troupe.v1.BridgeService/Drive";
const DIRECT: &str = "troupe.v1.BridgeService/Direct";
const RENDER: &str = "troupe.v1.BridgeService/Render";

/// Makes `span` the next in `trace`.
fn continued(span: Span, method: &'static str, trace: &mut Trace) -> Span {
    telemetry::child_of(&span, trace.get());
    telemetry::carried_by(&span, method);
    trace.advance(telemetry::context_of(&span));
    span
}

/// As [`continued`], for a message that goes on to the world.
fn forwarded(span: Span, method: &'static str, trace: &mut Trace) -> Span {
    let span = continued(span, method, trace);
    trace.advance(telemetry::stamped(trace.get()));
    span
}

impl Relay {
    pub fn new(bridge: Bridge, seats: SeatLinks) -> Self {
        let (hosts, directors, closing, renderers, behind, warned, spans) = Default::default();
        Self {
            bridge,
            world: None,
            hosts,
            directors,
            closing,
            renderers,
            behind,
            seats,
            inquiries: BTreeMap::new(),
            warned,
            spans,
            started: Instant::now(),
        }
    }

    /// Serves the inbox. Fails if the world sends bodies that this bridge cannot read.
    pub async fn run(&mut self, inbox: &mut mpsc::Receiver<Input>) -> Result<(), serde_json::Error> {
        describe_gauge!("troupe_bridge_links", "Links that are connected to the bridge.");
        describe_counter!("troupe_bridge_acts_total", "Acts handed in to the world.");
        describe_counter!("troupe_bridge_directions_total", "Directions handed in to the world.");
        counter!("troupe_bridge_acts_total").increment(0);
        counter!("troupe_bridge_directions_total").increment(0);
        self.count_links();
        loop {
            let grain = (self.bridge.bodies() as u64 / BODIES_PER_GRAIN_MS).clamp(1, COARSEST_GRAIN_MS);
            let wake = self
                .bridge
                .next_wake_ms()
                .map(|ms| self.started + Duration::from_millis(ms.next_multiple_of(grain)));
            tokio::select! {
                input = inbox.recv() => match input {
                    Some(input) => self.hear(input)?,
                    None => return Ok(()),
                },
                () = tokio::time::sleep_until(wake.unwrap_or(self.started)), if wake.is_some() => {}
            }
            self.bridge.wake(self.now_ms());
            self.pass_on();
        }
    }

    pub fn stop(mut self) {
        let links: Vec<LinkId> = self
            .hosts
            .0
            .keys()
            .chain(self.directors.0.keys())
            .chain(self.renderers.0.keys())
            .copied()
            .collect();
        for link in links {
            self.end(link, Some(stopping()));
        }
    }

    fn now_ms(&self) -> u64 {
        self.started.elapsed().as_millis().try_into().unwrap_or(u64::MAX)
    }

    fn hear(&mut self, input: Input) -> Result<(), serde_json::Error> {
        // Whatever was due comes first, and the core knows the time for all that follows.
        self.bridge.wake(self.now_ms());
        let is_arrival = matches!(input, Input::HostUp(..) | Input::DirectorUp(..) | Input::RendererUp(..));
        match input {
            Input::WorldUp(world) => self.world = Some(world),
            Input::WorldDown => {
                self.world = None;
                self.spans.clear();
                self.bridge.lose_world();
            }
            Input::World(messages) => {
                for message in messages {
                    if let WorldToBridge::Receipt { character, .. } | WorldToBridge::Revoke(character) =
                        &message
                    {
                        self.spans.remove(character);
                    }
                    self.bridge.hear_world(message, self.now_ms())?;
                }
            }
            Input::HostUp(link, sender) => self.hosts.add(link, sender),
            Input::DirectorUp(link, sender) => self.directors.add(link, sender),
            Input::Closed(link, None) if self.directors.has(link) => {
                self.closing.insert(link);
            }
            Input::Closed(link, why) => self.end(link, why),
            Input::Host(link, messages) if self.hosts.has(link) => {
                for message in &messages {
                    if let HostToBridge::Command(command) = message {
                        telemetry::record_wait(WAIT, command.trace.get());
                    }
                }
                if let Err(why) =
                    messages.into_iter().try_for_each(|message| self.bridge.hear_host(link, message))
                {
                    self.end(link, Some(close_status(why)));
                }
            }
            Input::Director(link, messages) if self.directors.has(link) => {
                for message in &messages {
                    if let DirectorToBridge::Direct { trace, .. } = message {
                        telemetry::record_wait(WAIT, trace.get());
                    }
                }
                if let Err(why) =
                    messages.into_iter().try_for_each(|message| self.bridge.hear_director(link, message))
                {
                    // An earlier message of the batch may have been refused, for a better reason.
                    self.pass_on();
                    self.end(link, Some(close_status(why)));
                }
            }
            Input::RendererUp(link, sender) => self.renderers.add(link, sender),
            Input::Renderer(link, input) if self.renderers.has(link) => {
                self.bridge.hear_renderer(link, input, self.now_ms());
            }
            Input::Seat(seat, message, permit) => {
                self.bridge.hear_seat(seat, Ok(message));
                if let Err(why) = self.renderers.send(seat.renderer, Delivery::Permit(permit)) {
                    self.end(seat.renderer, Some(why));
                }
            }
            Input::SeatClosed(seat, why) => self.bridge.hear_seat(seat, Err(why)),
            Input::CaughtUp(link) => {
                self.behind.remove(&link);
                self.bridge.resynchronise(link);
            }
            Input::Picture(name, reply) => {
                let _ = reply.send(self.bridge.picture(&name).map(String::from));
            }
            Input::Inspect(inquiry, reply) => match self.bridge.inspect(inquiry, self.now_ms()) {
                Ok(ticket) => {
                    self.inquiries.insert(ticket, reply);
                }
                Err(error) => {
                    let _ = reply.send(Err(error));
                }
            },
            // These were on their way when their links ended.
            Input::Host(..) | Input::Director(..) | Input::Renderer(..) => {}
        }
        if is_arrival {
            self.count_links();
        }
        Ok(())
    }

    /// Sends the core's output. Ending a link can make more output, so this repeats until no link ends.
    fn pass_on(&mut self) {
        loop {
            let output = self.bridge.take_output();
            for message in output.to_world {
                self.tell_world(message);
            }
            for (seat, message) in output.to_seats {
                self.seats.send(seat, message);
            }
            for (ticket, result) in output.portraits {
                if let Some(reply) = self.inquiries.remove(&ticket) {
                    let _ = reply.send(result);
                }
            }
            for warning in output.warnings {
                if self.warned.len() < MAX_WARNINGS && self.warned.insert(warning.clone()) {
                    tracing::warn!("{warning}");
                }
            }
            let to_renderers = output.to_renderers.into_iter().map(|(link, message)| {
                (link, message.map_err(close_status).and_then(|message| self.show(link, message)))
            });
            let to_renderers: Vec<_> = to_renderers.filter(|(_, sent)| sent.is_err()).collect();
            let to_hosts =
                output.to_hosts.into_iter().map(|(link, message)| (link, self.hosts.send(link, message)));
            let to_directors = output.to_directors.into_iter().map(|(link, message)| {
                (link, message.map_err(close_status).and_then(|message| self.directors.send(link, message)))
            });
            let failed = to_hosts
                .chain(to_directors)
                .chain(to_renderers)
                .filter_map(|(link, sent)| Some((link, Some(sent.err()?))));
            let answered = self.closing.iter().filter(|link| self.bridge.has_answered(**link));
            let ended: Vec<_> = failed.chain(answered.map(|link| (*link, None))).collect();
            if ended.is_empty() {
                return;
            }
            for (link, why) in ended {
                self.end(link, why);
            }
        }
    }

    fn count_links(&self) {
        let (hosts, directors, renderers) =
            (self.hosts.0.len(), self.directors.0.len(), self.renderers.0.len());
        for (kind, count) in [("host", hosts), ("director", directors), ("renderer", renderers)] {
            gauge!("troupe_bridge_links", "kind" => kind).set(count as f64);
        }
    }

    fn show(&mut self, link: LinkId, mut message: BridgeToRenderer) -> Result<(), Status> {
        if let BridgeToRenderer::Perform(perform) = &mut message
            && perform.trace.get().is_some()
        {
            let (character, act, place) =
                (perform.character.as_str(), perform.act.as_str(), perform.place.as_str());
            let (tick, drive) = (perform.tick.0 as i64, perform.drive);
            let span = info_span!(parent: None, "show performance", otel.kind = "producer", character, act, place, tick, drive);
            continued(span, RENDER, &mut perform.trace);
        }
        match message.is_scene_data() {
            true if self.behind.contains(&link) => Ok(()),
            true if self.renderers.backlog(link) >= SCENE_BACKLOG => {
                self.behind.insert(link);
                self.renderers.send(link, Delivery::Behind)
            }
            _ => self.renderers.send(link, Delivery::Message(message)),
        }
    }

    fn tell_world(&mut self, mut message: BridgeToWorld) {
        match &mut message {
            BridgeToWorld::Act(act) | BridgeToWorld::Attempt(act) => {
                let (command, duration_ms) = (&mut act.command, act.duration_ms);
                let character = command.pass.character.as_str();
                let span = info_span!(parent: None, "embody command", otel.kind = "server", character, act = command.act.parts().0, duration_ms = i64::from(duration_ms));
                counter!("troupe_bridge_acts_total").increment(1);
                self.spans.insert(command.pass.character.clone(), forwarded(span, DRIVE, &mut command.trace));
            }
            BridgeToWorld::Direct(request) => {
                let character = request.character.as_str();
                forwarded(
                    info_span!(parent: None, "take direction", otel.kind = "server", character),
                    DIRECT,
                    &mut request.trace,
                );
                counter!("troupe_bridge_directions_total").increment(1);
            }
            _ => {}
        }
        // Dropping the sender makes the uplink reconnect, and unanswered acts are then sent again.
        self.world.take_if(|world| world.try_send(message).is_err());
    }

    fn end(&mut self, link: LinkId, why: Option<Status>) {
        self.bridge.lose(link, self.now_ms());
        self.behind.remove(&link);
        self.renderers.end(link, why.as_ref());
        self.closing.remove(&link);
        self.hosts.end(link, why.as_ref());
        self.directors.end(link, why.as_ref());
        self.count_links();
    }
}
