//! The task that owns the bridge's core. It never waits for a peer, so none can hold up another.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;
use tonic::Status;
use tracing::{Span, info_span};
use troupe_body::Bridge;
use troupe_model::Id;
use troupe_model::protocol::{BridgeToHost, BridgeToWorld, HostToBridge, LinkId, WorldToBridge};
use troupe_ops::telemetry;

/// How far a peer may fall behind, in messages, before its link is dropped.
pub(crate) const BACKLOG: usize = 65_536;

pub(crate) enum News {
    WorldUp(mpsc::Sender<BridgeToWorld>),
    World(Vec<WorldToBridge>),
    WorldDown,
    HostUp(LinkId, Outlet),
    Host(LinkId, Vec<HostToBridge>),
    HostDown(LinkId, Option<Status>),
}

pub(crate) struct Outlet {
    pub messages: mpsc::Sender<BridgeToHost>,
    pub end: oneshot::Sender<Status>,
}

pub(crate) struct Relay {
    bridge: Bridge,
    world: Option<mpsc::Sender<BridgeToWorld>>,
    hosts: BTreeMap<LinkId, Outlet>,
    /// For each body, the span of the act that awaits its receipt.
    spans: BTreeMap<Id, Span>,
    started: Instant,
}

impl Relay {
    pub fn new(bridge: Bridge) -> Self {
        Self { bridge, world: None, hosts: BTreeMap::new(), spans: BTreeMap::new(), started: Instant::now() }
    }

    /// The error is a primer that this bridge cannot use.
    pub async fn run(&mut self, inbox: &mut mpsc::Receiver<News>) -> Result<(), serde_json::Error> {
        loop {
            let wake = self.bridge.next_wake_ms().map(|ms| self.started + Duration::from_millis(ms));
            tokio::select! {
                news = inbox.recv() => match news {
                    Some(news) => self.hear(news)?,
                    None => return Ok(()),
                },
                () = tokio::time::sleep_until(wake.unwrap_or(self.started)), if wake.is_some() => {}
            }
            self.bridge.wake(self.now_ms());
            self.pass_on();
        }
    }

    pub fn stop(mut self) {
        for link in self.hosts.keys().copied().collect::<Vec<_>>() {
            self.end(link, Some(Status::unavailable("the bridge is stopping")));
        }
    }

    fn now_ms(&self) -> u64 {
        self.started.elapsed().as_millis().try_into().unwrap_or(u64::MAX)
    }

    fn hear(&mut self, news: News) -> Result<(), serde_json::Error> {
        match news {
            News::WorldUp(world) => self.world = Some(world),
            News::WorldDown => {
                self.world = None;
                self.spans.clear();
                self.bridge.lose_world();
            }
            News::World(messages) => {
                for message in messages {
                    if let WorldToBridge::Receipt { character, .. } | WorldToBridge::Revoke(character) =
                        &message
                    {
                        self.spans.remove(character);
                    }
                    self.bridge.hear_world(message, self.now_ms())?;
                }
            }
            News::HostUp(link, outlet) => drop(self.hosts.insert(link, outlet)),
            News::HostDown(link, why) => self.end(link, why),
            News::Host(link, messages) if self.hosts.contains_key(&link) => {
                if let Err(why) =
                    messages.into_iter().try_for_each(|message| self.bridge.hear_host(link, message))
                {
                    self.end(link, Some(troupe_proto::dismissal(why)));
                }
            }
            News::Host(..) => {}
        }
        Ok(())
    }

    fn pass_on(&mut self) {
        let output = self.bridge.take_output();
        for mut message in output.to_world {
            if let BridgeToWorld::Act(act) = &mut message {
                let (command, duration_ms) = (&mut act.command, act.duration_ms);
                let character = command.pass.character.as_str();
                let span = info_span!(parent: None, "embody command", character, act = command.act.parts().0, duration_ms);
                telemetry::child_of(&span, command.trace.get());
                command.trace.advance(telemetry::traceparent(&span));
                self.spans.insert(command.pass.character.clone(), span);
            }
            // Letting go of the sender makes the uplink start again, and then the act goes again.
            self.world.take_if(|world| world.try_send(message).is_err());
        }
        for (link, message) in output.to_hosts {
            if self.hosts.get(&link).is_some_and(|host| host.messages.try_send(message).is_err()) {
                self.end(
                    link,
                    Some(Status::resource_exhausted(format!(
                        "you fell {BACKLOG} messages behind; reconnect"
                    ))),
                );
            }
        }
    }

    fn end(&mut self, link: LinkId, why: Option<Status>) {
        self.bridge.lose_host(link);
        if let (Some(outlet), Some(why)) = (self.hosts.remove(&link), why) {
            let _ = outlet.end.send(why);
        }
    }
}
