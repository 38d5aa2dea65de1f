//! One party's turn: it takes what is waiting for it, and what it says goes into the others' queues.

use std::convert::Infallible;

use troupe_body::RequestId;
use troupe_model::protocol::{BridgeToHost, LinkId, PlayerToWorld, WorldToHost, WorldToPlayer};
use troupe_world::{Delivery, Entry, Input};

use super::{BRIDGE, BridgeEnd, ForBridge, HostEnd, Sim};

impl Sim {
    pub(super) fn run_world(&mut self) -> bool {
        let busy = !self.to_world.is_empty() || self.world.is_due();
        self.messages += self.to_world.len() as u64;
        std::mem::take(&mut self.to_world).into_iter().for_each(|input| self.world.handle(input));
        if self.world.is_due() {
            self.world.tick();
        }
        let output = self.world.take_output();
        self.story.extend(output.entries.iter().filter_map(Entry::story).cloned());
        self.warnings.extend(output.warnings);
        if let Some(recorder) = &mut self.recorder {
            recorder.record(&output.entries, &output.checkpoints);
        }
        self.checkpoints.extend(output.checkpoints);
        // Without checkpoints, the journal is needed only until the cast has first caught up.
        if self.options.host.checkpoint_ticks.is_some() || self.world.state().tick == self.first_tick {
            self.journal.extend(output.entries);
        }
        let busy = busy || !output.deliveries.is_empty();
        output.deliveries.into_iter().for_each(|(link, delivery)| self.deliver(link, delivery));
        busy
    }

    fn deliver(&mut self, link: LinkId, delivery: Delivery) {
        let host = self.hosts.iter_mut().find(|host| host.link == link);
        match (delivery, host) {
            (Delivery::Host(message), Some(host)) => host.from_world.push(message),
            (Delivery::Host(message), None)
                if let Some(host) = self.outside.as_mut().filter(|host| host.link == link) =>
            {
                host.from_world.push(message)
            }
            (Delivery::Reply(reply), Some(host)) => host.from_world.push(WorldToHost::Answer(reply.finish())),
            (Delivery::CatchUp(mut catch_up), Some(host)) => {
                let Ok(mut grants) =
                    catch_up.begin(|id| Ok::<_, Infallible>(self.checkpoints.get(id).cloned()));
                for grant in &mut grants {
                    if let WorldToHost::Grant(grant) = grant {
                        grant.was_away |= self.has_loose_ends && grant.checkpoint.is_some();
                    }
                }
                let missed = self.journal
                    [self.journal.partition_point(|entry| entry.position <= catch_up.after())..]
                    .iter()
                    .take_while(|entry| entry.position <= catch_up.through);
                let recaps = missed.flat_map(|entry| catch_up.recap(entry));
                host.from_world.extend(grants.into_iter().chain(recaps).chain([WorldToHost::CaughtUp]));
            }
            (Delivery::Bridge(message), _) if link == self.bridge.link => {
                self.bridge.from_world.push(ForBridge::Link(message))
            }
            (Delivery::Player(message), _) if let Some(seat) = self.bridge.seat_on(link) => {
                self.bridge.from_world.push(ForBridge::Seat(seat, Ok(message)))
            }
            (Delivery::Close(why), _) if let Some(seat) = self.bridge.seat_on(link) => {
                self.bridge.from_world.push(ForBridge::Seat(seat, Err(why)))
            }
            (Delivery::Player(WorldToPlayer::Text { text, .. }), _) => {
                self.players.entry(link).or_default().push(text.to_string())
            }
            (Delivery::Close(why), _) if let Some(read) = self.players.get_mut(&link) => {
                read.push(why.to_string())
            }
            (Delivery::Close(why), _) => self.warnings.push(why.to_string()),
            _ => {}
        }
    }

    pub(super) fn run_bridge(&mut self) -> bool {
        let BridgeEnd { core, link, from_world, from_hosts, .. } = &mut self.bridge;
        let busy = !(from_world.is_empty() && from_hosts.is_empty());
        self.messages += (from_world.len() + from_hosts.len()) as u64;
        for (host, message) in from_hosts.drain(..) {
            self.warnings.extend(core.hear_host(host, message).err().map(|why| why.to_string()));
        }
        for message in from_world.drain(..) {
            match message {
                ForBridge::Link(message) => {
                    self.warnings
                        .extend(core.hear_world(message, self.now_ms).err().map(|why| why.to_string()));
                }
                ForBridge::Seat(seat, message) => core.hear_seat(seat, message),
            }
        }
        core.wake(self.now_ms);
        let output = core.take_output();
        let busy =
            busy || !(output.to_hosts.is_empty() && output.to_world.is_empty() && output.to_seats.is_empty());
        for (link, message) in output.to_directors {
            self.directors.entry(link).or_default().push(message);
        }
        for (link, message) in output.to_renderers {
            self.renderers.entry(link).or_default().push(message);
        }
        self.warnings.extend(output.warnings);
        self.to_world.extend(output.to_world.into_iter().map(|message| Input::Bridge(*link, message)));
        for (link, message) in output.to_hosts {
            if let Some(host) = self.hosts.iter_mut().find(|host| host.link == link) {
                host.from_bridge.push(message);
            } else if let Some(host) = self.outside.as_mut().filter(|host| host.link == link) {
                host.from_bridge.push(message);
            }
        }
        for (seat, message) in output.to_seats {
            self.send_as_seat(seat, message);
        }
        busy
    }

    fn send_as_seat(&mut self, seat: RequestId, message: Option<PlayerToWorld>) {
        let Some(message) = message else {
            return self.to_world.extend(self.bridge.seats.remove(&seat).map(Input::Closed));
        };
        let link = self.bridge.seats.get(&seat).copied().unwrap_or_else(|| self.new_link());
        self.bridge.seats.insert(seat, link);
        self.to_world.push(Input::Player(link, message));
    }

    pub(super) fn run_host(&mut self, index: usize) -> bool {
        let HostEnd { core, link, greeted, from_world, from_bridge, .. } = &mut self.hosts[index];
        let busy = !(from_world.is_empty() && from_bridge.is_empty());
        self.messages += (from_world.len() + from_bridge.len()) as u64;
        // As in the service, a host greets the world only after its bridge has welcomed it.
        if !*greeted && from_bridge.iter().any(|message| matches!(message, BridgeToHost::Welcome { .. })) {
            *greeted = true;
            self.to_world
                .push(Input::Host(*link, core.hello(format!("sim-{index}"), BRIDGE.into(), Vec::new())));
        }
        if let Some(recorder) = &self.recorder {
            let saves = |message: &WorldToHost| match message {
                WorldToHost::Turn(round) => recorder.saves_at(round.tick, self.options.world.last_tick),
                _ => false,
            };
            if from_world.iter().any(saves) {
                core.save_next_turn();
            }
        }
        core.hear(std::mem::take(from_bridge), std::mem::take(from_world));
        let output = core.run(|_| match &mut self.chores {
            None => true,
            Some(0) => false,
            Some(left) => {
                *left -= 1;
                true
            }
        });
        let busy = busy || !(output.to_world.is_empty() && output.to_bridge.is_empty());
        self.decisions += output.decisions;
        if self.options.host.checkpoint_ticks.is_none()
            && let Some((character, error)) = output.faults().next()
        {
            let tick = self.world.state().tick;
            self.fault.get_or_insert(format!("the mind of {character} failed at tick {tick}: {error}"));
        }
        self.warnings.extend(output.warnings);
        self.to_world.extend(output.to_world.into_iter().map(|message| Input::Host(*link, message)));
        self.bridge.from_hosts.extend(output.to_bridge.into_iter().map(|message| (*link, message)));
        busy
    }
}
