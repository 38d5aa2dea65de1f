//! What an operator sees of the world, and does to it.

use troupe_diagnostics::choices;
use troupe_model::operator::{CharacterStatus, HostStatus, Intervention, WorldStatus};
use troupe_model::protocol::{CloseReason, WorldToBridge};
use troupe_model::text::clean;
use troupe_model::{Checkpoint, Id, TimeMode};

use super::leases::Host;
use super::{Delivery, World};
use crate::{Edition, PackError, Record};

/// Few enough for one message to a bridge.
const MAX_REVOKED: usize = 10_000;

impl World {
    pub fn status(&self) -> WorldStatus {
        let status = |character: &Id| CharacterStatus {
            character: character.clone(),
            epoch: self.epoch(character),
            host: self.placement.holder(character).map(|(_, host)| host.name.clone()),
            parked: self.placement.parked(character).map(String::from),
        };
        let host = |host: &Host| HostStatus {
            name: host.name.clone(),
            bridge: host.bridge.clone(),
            // The answer to this tick's clock may be on its way.
            ticks_behind: host
                .reached
                .map(|reached| self.runtime.now.0.saturating_sub(reached.0).saturating_sub(1)),
            is_draining: host.is_draining,
        };
        WorldStatus {
            position: self.runtime.state.position,
            tick: self.runtime.now,
            cast: self.runtime.cast().map(status).collect(),
            players: self.connected(),
            waiting_for: self.waiting_for(),
            hosts: self.placement.hosts.values().map(host).collect(),
            bridges: self.placement.bridges.values().cloned().collect(),
            muted: self.runtime.state.muted.iter().cloned().collect(),
            is_pushed: self.runtime.state.pushed_over.is_some(),
            store: Default::default(),
        }
    }

    /// Plays on under an operator's pack, in place of the one that the world was `given`. Either
    /// result is a sentence, and after an error nothing has changed.
    pub fn push(&mut self, edition: Edition, given: &Edition) -> Result<String, String> {
        self.unless_lockstep()?;
        self.route();
        let pushed_over = Some(given.digest()).filter(|given| *given != edition.digest());
        if !self
            .runtime
            .replace(edition, pushed_over, &self.connected())
            .map_err(|why| match why {
 PackError::AnotherWorld { .. } => format!("The old pack plays on, because {why}. To continue the story with this pack all the same, add --replace-world."),
 why => format!("The old pack plays on, because {why}."),
})?
        {
            return Ok("The world has that pack already.".into());
        }
        self.restart_links();
        let warnings: String =
            self.runtime.failures.borrow().iter().map(|why| format!(" Warning: {why}.")).collect();
        Ok(format!("The world now plays that pack.{warnings}"))
    }

    /// As for [`Self::push`]. `by` names the operator in the journal.
    pub fn intervene(&mut self, what: Intervention, by: &str, given: &Edition) -> Result<String, String> {
        self.route();
        let said = match &what {
            Intervention::RollBack => {
                let previous =
                    self.runtime.state.previous.clone().ok_or("This story has had only one pack.")?;
                self.push((*previous).clone().replacing_world(), given)?;
                "The world is back on the pack that it had before.".into()
            }
            Intervention::Kick(player) => self.kick(player)?,
            Intervention::Mute(player) => {
                let players = self.runtime.state.facts.subjects("kind", &"player".into());
                among("player", player, players.map(Id::as_str))?;
                format!("{player} is muted.")
            }
            Intervention::Unmute(player) => {
                among("muted player", player, self.runtime.state.muted.iter().map(Id::as_str))?;
                format!("{player} may speak again.")
            }
            Intervention::Reset(character) => self.reset(character)?,
            Intervention::Drain(host) => self.drain_named(host)?,
            Intervention::Revoke(token) => self.revoke_token(token, by)?,
        };
        self.runtime.record(Record::Intervention { what, by: clean(by) });
        self.fire_timers_in_real_time();
        Ok(said)
    }

    fn unless_lockstep(&self) -> Result<(), String> {
        match self.options.time_mode {
            TimeMode::Lockstep => Err("That would make a lockstep run unrepeatable.".into()),
            TimeMode::RealTime { .. } => Ok(()),
        }
    }

    fn kick(&mut self, player: &Id) -> Result<String, String> {
        among("connected player", player, self.seats.taken().map(Id::as_str))?;
        if let Some(link) = self.seats.link(player) {
            self.close_link(link, CloseReason::Kicked("An operator has removed you from the story.".into()));
        }
        Ok(format!("{player} has been disconnected."))
    }

    /// One who has left the cast can be reset too, since their checkpoint holds back retention.
    fn reset(&mut self, character: &Id) -> Result<String, String> {
        self.unless_lockstep()?;
        among("character", character, self.runtime.state.characters.keys().map(Id::as_str))?;
        self.revoke(character);
        self.placement.faults.remove(character);
        let blank = Checkpoint { position: self.runtime.state.position, data: Vec::new() };
        self.output.checkpoints.push((character.clone(), blank));
        self.show_afresh(character);
        self.assign();
        Ok(format!("{character} has a fresh mind."))
    }

    fn drain_named(&mut self, name: &str) -> Result<String, String> {
        let (edition, hosts) = (self.edition(), &self.placement.hosts);
        among("agent", name, hosts.values().map(|host| host.name.as_str()))?;
        let (named, others): (Vec<_>, Vec<_>) = hosts.iter().partition(|(_, host)| host.name == name);
        let mut holds = named.iter().flat_map(|(_, host)| &host.holds);
        if let Some(id) =
            holds.find(|id| others.iter().all(|(_, host)| host.spec_json(id, &edition).is_none()))
        {
            return Err(format!("No other agent could play {id}. Start one first."));
        }
        named
            .into_iter()
            .map(|(link, _)| *link)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|link| self.drain(link));
        Ok(format!("{name} is handing its characters over."))
    }

    fn revoke_token(&mut self, token: &str, by: &str) -> Result<String, String> {
        let is_id = token.rsplit_once('-').is_some_and(|(_, digits)| {
            digits.len() == 8 && digits.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
        });
        // What was sent is not repeated, in case it is the secret itself.
        if !is_id || token.contains('.') || clean(token) != token {
            return Err("That is not a token's id, such as ada-3f09c2e1.".into());
        } else if token == by {
            return Err("That is your own token. Revoke it with another operator's.".into());
        } else if self.runtime.state.revoked.len() >= MAX_REVOKED {
            return Err(format!("{MAX_REVOKED} tokens have been revoked already. Make new keys."));
        }
        for bridge in self.placement.bridge_links() {
            self.deliver(bridge, Delivery::Bridge(WorldToBridge::Revoked(vec![token.into()])));
        }
        Ok(format!("The token {token} is revoked."))
    }
}

fn among<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Result<(), String> {
    match known.collect::<Vec<_>>() {
        known if known.contains(&name) => Ok(()),
        known if known.is_empty() => Err(format!("There is no {kind}.")),
        known => Err(format!("No {kind} is named \"{}\". {}", clean(name), choices(name, known))),
    }
}
