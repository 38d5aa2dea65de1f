//! Leases: which host plays which character, and on which bridge its body lives.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use troupe_diagnostics::choices;
use troupe_model::protocol::{CloseReason, HostHello, HostToWorld, LinkId, WorldToBridge, WorldToHost};
use troupe_model::text::clean;
use troupe_model::{Checkpoint, Epoch, HostKey, Id, LeasePass, Question, SpecJson, Tick, TimeMode};

use super::{Delivery, World, out_of_turn};
use crate::Record;
use crate::spec::CastSpec;

/// A mind that fails this many times is parked, until the world restarts or its pack changes.
const MAX_FAULTS: u32 = 3;

/// A mind that then plays on for this many ticks starts its count again.
const FORGIVEN_AFTER: u64 = 3600;

/// None of this is stored: a lease ends with its link, and so with the world's process.
#[derive(Clone, Default)]
pub(super) struct Placement {
    pub hosts: BTreeMap<LinkId, Host>,
    pub bridges: BTreeMap<LinkId, String>,
    /// The last tick that each bridge has dealt with, for those that say.
    pub bridges_reached: BTreeMap<LinkId, Tick>,
    pub held: IndexMap<Id, LinkId, foldhash::fast::RandomState>,
    /// Those who are being handed over, and for how many milliseconds they have been.
    pub leaving: BTreeMap<Id, u32>,
    /// How many in a row, and the last.
    pub faults: BTreeMap<Id, (u32, Tick, String)>,
}

#[derive(Clone)]
pub(super) struct Host {
    pub name: String,
    pub bridge: String,
    pub holds: BTreeSet<Id>,
    pub key: HostKey,
    pub brings: BTreeMap<Id, SpecJson>,
    /// If there are any, it is an outside mind.
    pub takes: BTreeSet<Id>,
    /// If there are any, its share is only of these.
    pub only: Vec<Id>,
    pub is_draining: bool,
    pub joined: Tick,
    /// The last tick that it has dealt with.
    pub reached: Option<Tick>,
    /// For how long its bridge has been away while another was there.
    pub stranded_ms: u32,
}

impl Placement {
    pub fn holder(&self, character: &Id) -> Option<(LinkId, &Host)> {
        let link = *self.held.get(character)?;
        Some((link, self.hosts.get(&link)?))
    }

    pub fn parked(&self, character: &Id) -> Option<&str> {
        self.faults
            .get(character)
            .filter(|(count, ..)| *count >= MAX_FAULTS)
            .map(|(.., error)| error.as_str())
    }

    pub fn host_links(&self) -> Vec<LinkId> {
        self.hosts.keys().copied().collect()
    }

    pub fn bridge_links(&self) -> Vec<LinkId> {
        self.bridges.keys().copied().collect()
    }

    /// The hosts that hold anybody.
    pub fn playing(&self) -> impl Iterator<Item = (LinkId, &Host)> {
        self.hosts.iter().filter(|(_, host)| !host.holds.is_empty()).map(|(link, host)| (*link, host))
    }

    pub fn bridge_named(&self, name: &str) -> Option<LinkId> {
        self.bridges.iter().find(|(_, other)| *other == name).map(|(link, _)| *link)
    }

    pub fn bridge_name(&self, link: LinkId) -> Option<&String> {
        self.bridges.get(&link)
    }
}

impl World {
    pub(super) fn epoch(&self, character: &Id) -> Epoch {
        self.runtime.state.characters.get(character).map_or(Epoch::default(), |record| record.epoch)
    }

    /// The host that `pass` proves to be the character's present holder.
    pub(super) fn admits(&self, pass: &LeasePass) -> Option<(LinkId, &Host)> {
        self.placement
            .holder(&pass.character)
            .filter(|(_, host)| host.key == pass.key && self.epoch(&pass.character) == pass.epoch)
    }

    pub(super) fn hear_host(&mut self, link: LinkId, message: HostToWorld) -> Result<(), CloseReason> {
        if self.placement.hosts.contains_key(&link) == matches!(message, HostToWorld::Hello(_)) {
            return Err(out_of_turn("hello"));
        }
        match message {
            HostToWorld::Hello(hello) => self.welcome_host(link, hello)?,
            HostToWorld::EndTurn(round) => self.end_turn(link, round),
            HostToWorld::Drain => self.drain(link),
            HostToWorld::Inspected(answer) => self.hear_inspected(link, answer),
            // Troupe's own mind is to find its checkpoint as it left it.
            HostToWorld::Save { .. } if self.placement.hosts[&link].is_outside() => {}
            HostToWorld::Reached(tick) => {
                self.placement.hosts.entry(link).and_modify(|host| host.reached = Some(tick));
            }
            HostToWorld::Release(pass)
            | HostToWorld::Ask { pass, .. }
            | HostToWorld::Save { pass, .. }
            | HostToWorld::Gathered { pass, .. }
            | HostToWorld::Fault { pass, .. }
                if self.admits(&pass).is_none() => {}
            HostToWorld::Ask { pass, question } if self.options.time_mode == TimeMode::Lockstep => {
                self.hold_question(pass.character, question)
            }
            HostToWorld::Ask { pass, question } => self.reply(&pass.character, &question),
            HostToWorld::Save { checkpoint, .. } if checkpoint.position > self.runtime.state.position => {
                return Err(CloseReason::Invalid(format!(
                    "a checkpoint claims position {}, which is yet to come",
                    checkpoint.position
                )));
            }
            HostToWorld::Save { pass, checkpoint } => self.save(pass.character, checkpoint),
            HostToWorld::Gathered { pass, checkpoint } => self.hear_gathered(pass.character, &checkpoint),
            HostToWorld::Release(pass) => self.reassign(&[pass.character]),
            HostToWorld::Fault { pass, error } => self.fault(&pass.character, clean(&error)),
        }
        Ok(())
    }

    fn welcome_host(&mut self, link: LinkId, hello: HostHello) -> Result<(), CloseReason> {
        let brings: BTreeMap<Id, SpecJson> = hello.brings.into_iter().collect();
        let takes = self.taken(&hello.takes, &brings)?;
        if self.is_finished() && !takes.is_empty() {
            return Err(CloseReason::RunIsOver);
        }
        let claimed = || brings.keys().chain(&takes);
        for host in self.placement.hosts.values() {
            if let Some(id) = claimed().find(|id| host.claims(id)) {
                let verb = if host.is_outside() { "taken" } else { "brought" };
                return Err(CloseReason::Taken(format!("\"{id}\" was {verb} by the host {}", host.name)));
            }
        }
        self.admit_guests(&brings)?;
        // A host that names a character has it from one that only had it as a share.
        if claimed().any(|id| self.placement.held.contains_key(id)) {
            self.abandon_turn();
            claimed().for_each(|id| self.revoke(id));
        }
        takes.iter().for_each(|id| drop(self.placement.faults.remove(id)));
        let host = Host {
            name: clean(&hello.name),
            bridge: clean(&hello.bridge),
            holds: BTreeSet::new(),
            key: hello.key,
            brings,
            takes,
            only: hello.only,
            is_draining: false,
            joined: self.runtime.now,
            reached: None,
            stranded_ms: 0,
        };
        self.placement.hosts.insert(link, host);
        self.deliver(link, Delivery::Host(WorldToHost::WorldInfo(self.world_info())));
        self.assign();
        self.rebalance();
        self.send_clock(link);
        Ok(())
    }

    fn taken(&self, names: &[Id], brings: &BTreeMap<Id, SpecJson>) -> Result<BTreeSet<Id>, CloseReason> {
        let cast = &self.runtime.edition.characters;
        match names.iter().find(|name| !cast.contains_key(*name)) {
            _ if !names.is_empty() && !brings.is_empty() => {
                Err("a host that takes characters brings none".into())
            }
            Some(name) => Err(format!(
                "No character is named \"{}\". {}",
                clean(name),
                choices(name, cast.keys().map(Id::as_str))
            )),
            None => Ok(names.iter().cloned().collect()),
        }
        .map_err(CloseReason::Invalid)
    }

    /// Adds to the pack those characters that it does not have.
    fn admit_guests(&mut self, brought: &BTreeMap<Id, SpecJson>) -> Result<(), CloseReason> {
        let old = self.runtime.state.edition.clone().unwrap_or_default();
        let guests: Vec<_> = brought
            .iter()
            .filter(|(id, _)| old.guests.contains(*id) || !old.world.cast.contains_key(*id))
            .collect();
        if guests.is_empty() {
            return Ok(());
        }
        let (mut edition, looks) = ((*old).clone(), self.runtime.edition.appearances());
        for (id, spec_json) in guests {
            let member: CastSpec = serde_json::from_str(&spec_json.0)
                .map_err(|error| CloseReason::Invalid(format!("the tables of \"{id}\": {error}")))?;
            edition.world.cast.insert(id.clone(), member);
            edition.guests.insert(id.clone());
        }
        if self.runtime.load(edition).map_err(|error| CloseReason::Invalid(error.to_string()))? {
            self.show_new_looks(&looks);
            self.abandon_turn();
        }
        Ok(())
    }

    pub(super) fn welcome_bridge(&mut self, link: LinkId, name: String) -> Result<(), CloseReason> {
        if self.placement.bridge_named(&name).is_some() {
            return Err(CloseReason::Taken(format!("another bridge is named \"{name}\"; set bridge.name")));
        }
        let hosts = self.placement.hosts.values().filter(|host| host.bridge == name);
        let characters: Vec<Id> = hosts.flat_map(|host| host.holds.clone()).collect();
        self.placement.bridges.insert(link, name);
        if !self.runtime.state.revoked.is_empty() {
            let revoked = self.runtime.state.revoked.iter().cloned().collect();
            self.deliver(link, Delivery::Bridge(WorldToBridge::Revoked(revoked)));
        }
        self.deliver(link, Delivery::Bridge(WorldToBridge::WorldInfo(self.world_info())));
        if let Some((_, tempo)) = self.engines.tempo {
            self.deliver(link, Delivery::Bridge(WorldToBridge::Tempo(tempo)));
        }
        if self.engines.is_paused() {
            self.deliver(link, Delivery::Bridge(WorldToBridge::Paused(true)));
        }
        characters.iter().for_each(|character| self.send_lease(character));
        Ok(())
    }

    pub(super) fn unlink(&mut self, link: LinkId) {
        let bridge = self.placement.bridges.remove(&link);
        self.placement.bridges_reached.remove(&link);
        let bodiless = self.placement.hosts.values().filter(|host| Some(&host.bridge) == bridge.as_ref());
        for character in bodiless.flat_map(|host| &host.holds) {
            self.runtime.fail_attempt(character);
        }
        if self
            .placement
            .playing()
            .any(|(other, host)| other == link || Some(&host.bridge) == bridge.as_ref())
        {
            self.abandon_turn();
        }
        let held = self.placement.hosts.get(&link).map(|host| host.holds.clone()).unwrap_or_default();
        held.iter().for_each(|character| self.revoke(character));
        if self.placement.hosts.remove(&link).is_some() || bridge.is_some() {
            self.assign();
        }
    }

    /// Starts every link afresh from a new [`WorldInfo`](troupe_model::WorldInfo), and gives parked minds another chance.
    pub(super) fn restart_links(&mut self) {
        self.spectators.clear();
        // The story may have gone back to an earlier tick, or on to a later one.
        let now = self.runtime.now;
        self.placement.bridges_reached.values_mut().for_each(|reached| *reached = now);
        self.placement.hosts.values_mut().for_each(|host| (host.joined, host.reached) = (now, None));
        self.abandon_turn();
        self.revoke_all();
        self.placement.faults.clear();
        for link in self.placement.host_links() {
            self.deliver(link, Delivery::Host(WorldToHost::WorldInfo(self.world_info())));
            self.send_clock(link);
        }
        for link in self.placement.bridge_links() {
            self.deliver(link, Delivery::Bridge(WorldToBridge::WorldInfo(self.world_info())));
        }
        self.assign();
    }

    pub(super) fn revoke_all(&mut self) {
        for character in self.placement.held.keys().cloned().collect::<Vec<_>>() {
            self.revoke(&character);
        }
    }

    pub(super) fn revoke(&mut self, character: &Id) {
        self.runtime.fail_attempt(character);
        self.route();
        self.lose_mind(character);
        self.placement.leaving.remove(character);
        let Some((link, host)) = self
            .placement
            .held
            .swap_remove(character)
            .and_then(|link| Some((link, self.placement.hosts.get_mut(&link)?)))
        else {
            return;
        };
        host.holds.remove(character);
        let bridge = host.bridge.clone();
        self.deliver(link, Delivery::Host(WorldToHost::Revoke(character.clone())));
        if let Some(bridge) = self.placement.bridge_named(&bridge) {
            self.deliver(bridge, Delivery::Bridge(WorldToBridge::Revoke(character.clone())));
        }
    }

    pub(super) fn send_lease(&mut self, character: &Id) {
        let Some((_, host)) = self.placement.holder(character) else { return };
        let Some(bridge) = self.placement.bridge_named(&host.bridge) else { return };
        let mut lease = self.runtime.lease(character, self.epoch(character), host.key.id());
        lease.tick = (self.options.time_mode != TimeMode::Lockstep).then_some(self.runtime.now);
        self.deliver(bridge, Delivery::Bridge(WorldToBridge::Lease(lease)));
    }

    pub(super) fn reply(&mut self, character: &Id, question: &Question) {
        let Some((link, _)) = self.placement.holder(character) else { return };
        let delivery = match self.runtime.reply(character, question) {
            // Lockstep must wait for it in any case.
            reply if reply.is_slow() && self.options.time_mode != TimeMode::Lockstep => {
                Delivery::Reply(Box::new(reply))
            }
            reply => Delivery::Host(WorldToHost::Answer(reply.finish())),
        };
        self.deliver(link, delivery);
    }

    fn save(&mut self, character: Id, checkpoint: Checkpoint) {
        if self.options.time_mode == TimeMode::Lockstep {
            return self.hold_checkpoint(character, checkpoint);
        }
        // The mind has seen this tick, so a restarted world must not go back before it.
        if self.runtime.now > self.runtime.state.tick {
            self.runtime.record(Record::Tick { asked: Vec::new(), turn: None });
        }
        self.output.checkpoints.push((character, checkpoint));
    }

    fn fault(&mut self, character: &Id, error: String) {
        let count = self
            .placement
            .faults
            .get(character)
            .filter(|(_, last, _)| self.runtime.now.since(*last) < FORGIVEN_AFTER)
            .map_or(1, |(count, ..)| count + 1);
        let fate = if count < MAX_FAULTS { "will be reloaded" } else { "is parked" };
        self.output.warnings.push(format!("the mind of {character} failed, and {fate}: {error}"));
        self.placement.faults.insert(character.clone(), (count, self.runtime.now, error));
        self.abandon_turn();
        self.revoke(character);
        self.assign();
    }
}
