//! Shares the cast among the hosts, and moves characters when hosts come and go.

use std::collections::BTreeMap;

use troupe_model::protocol::{CloseReason, LinkId, WorldToHost};
use troupe_model::{Epoch, Event, Grant, Id, SpecJson, Tick, TimeMode};

use super::leases::Host;
use super::{CatchUp, Delivery, World};
use crate::{Edition, EventRecord, Record};

/// How long an act may hold up a hand-over before it is cut short.
const HAND_OVER_MS: u32 = 5000;

/// How long a host may be without its bridge before it is sent to find another.
const STRANDED_MS: u32 = 3000;

impl Host {
    pub(super) fn is_outside(&self) -> bool {
        !self.takes.is_empty()
    }

    /// Whether it plays whoever it is dealt.
    fn is_sharing(&self) -> bool {
        self.brings.is_empty() && self.takes.is_empty()
    }

    pub(super) fn claims(&self, character: &Id) -> bool {
        self.brings.contains_key(character) || self.takes.contains(character)
    }

    /// The tables that it would play the character from, if it can be granted it.
    pub(super) fn spec_json<'a>(&'a self, character: &Id, edition: &'a Edition) -> Option<&'a SpecJson> {
        let may_have = self.takes.contains(character)
            || (self.is_sharing() && (self.only.is_empty() || self.only.contains(character)));
        let spec_json = self.brings.get(character).or(edition.characters.get(character).filter(|_| may_have));
        spec_json.filter(|_| !self.is_draining)
    }
}

impl World {
    /// Grants each free character to the host that brings it, or else to the least busy.
    pub(super) fn assign(&mut self) {
        self.assign_among(self.edition().world.cast.keys());
    }

    fn assign_among<'a>(&mut self, characters: impl IntoIterator<Item = &'a Id>) {
        if self.runtime.now == Tick(0) && self.placement.hosts.len() < self.options.hosts {
            return;
        }
        self.route();
        let edition = self.edition();
        let mut assigned: BTreeMap<LinkId, Vec<Grant>> = BTreeMap::new();
        for character in characters {
            if self.placement.held.contains_key(character)
                || self.placement.parked(character).is_some()
                || self.runtime.state.amendments.removed.contains(character)
            {
                continue;
            }
            let epoch = Epoch(self.epoch(character).0 + 1);
            let offers = self.placement.hosts.iter_mut();
            let offers = offers
                .filter_map(|(link, host)| Some((host.spec_json(character, &edition)?.clone(), *link, host)));
            let Some((spec_json, link, host)) = offers.min_by_key(|(_, _, host)| {
                let staying = host.holds.iter().filter(|id| !self.placement.leaving.contains_key(*id));
                let load = if self.placement.leaving.is_empty() { host.holds.len() } else { staying.count() };
                (host.is_sharing(), load)
            }) else {
                continue;
            };
            host.holds.insert(character.clone());
            self.placement.held.insert(character.clone(), link);
            self.runtime.record(Record::Grant {
                character: character.clone(),
                epoch,
                host: host.key.id(),
                host_name: host.name.clone(),
                is_outside: host.is_outside(),
            });
            let last_number =
                self.runtime.state.characters[character].receipts.back().map_or(0, |receipt| receipt.number);
            assigned.entry(link).or_default().push(Grant {
                character: character.clone(),
                epoch,
                spec_json,
                last_number,
                checkpoint: None,
                was_away: false,
                given: self.runtime.compiled.given_to(character),
            });
        }
        for (link, grants) in assigned {
            grants.iter().for_each(|grant| self.send_lease(&grant.character));
            if self.placement.hosts[&link].is_outside() {
                self.begin_afresh(link, grants);
                continue;
            }
            let state = &self.runtime.state;
            let records = grants.iter().map(|grant| (&grant.character, &state.characters[&grant.character]));
            let known = records.clone().map(|(id, record)| (id.clone(), record.since)).collect();
            let taken = records.map(|(id, record)| (id.clone(), record.taken)).collect();
            self.deliver(link, Delivery::CatchUp(CatchUp { through: state.position, grants, known, taken }));
        }
    }

    /// An outside mind has no past to catch up with, and is only shown the present.
    fn begin_afresh(&mut self, link: LinkId, grants: Vec<Grant>) {
        let event =
            Event { position: self.runtime.state.position, tick: self.runtime.now, ..Event::default() };
        let sights =
            grants.iter().map(|grant| self.runtime.situation().whole_sight(&grant.character)).collect();
        let present =
            EventRecord { event: event.into(), sights, ..EventRecord::default() }.witnessed_by(|_| true);
        let messages =
            grants.into_iter().map(WorldToHost::Grant).chain(present.into_iter().map(WorldToHost::Witnessed));
        messages
            .chain([WorldToHost::CaughtUp])
            .for_each(|message| self.deliver(link, Delivery::Host(message)));
    }

    /// Moves characters until no host has two more than another that could take one of them.
    pub(super) fn rebalance(&mut self) {
        let (edition, placement) = (self.edition(), &self.placement);
        let staying =
            |host: &Host| host.holds.iter().filter(|id| !placement.leaving.contains_key(*id)).count();
        let mut loads: BTreeMap<LinkId, usize> =
            placement.hosts.iter().map(|(link, host)| (*link, staying(host))).collect();
        let taker = |character: &Id, loads: &BTreeMap<LinkId, usize>| {
            let able =
                placement.hosts.iter().filter(|(_, host)| host.spec_json(character, &edition).is_some());
            able.map(|(link, _)| *link).min_by_key(|link| loads[link])
        };
        for character in placement.leaving.keys() {
            taker(character, &loads).map(|to| loads.entry(to).and_modify(|load| *load += 1));
        }
        let mut movers = Vec::new();
        // The busiest host gives one at a time, so that none gives what it would only be given back.
        let mut givers: BTreeMap<LinkId, _> = placement
            .hosts
            .iter()
            .filter(|(_, host)| host.is_sharing())
            .map(|(link, host)| (*link, host.holds.iter().filter(|id| !placement.leaving.contains_key(*id))))
            .collect();
        while let Some((&from, holds)) = givers.iter_mut().max_by_key(|(link, _)| loads[*link]) {
            let gainful = |id| Some((id, taker(id, &loads).filter(|to| loads[to] + 1 < loads[&from])?));
            let Some((character, to)) = holds.find_map(gainful) else {
                givers.remove(&from);
                continue;
            };
            loads.extend([(from, loads[&from] - 1), (to, loads[&to] + 1)]);
            movers.push(character.clone());
        }
        self.hand_over(movers);
    }

    pub(super) fn drain(&mut self, link: LinkId) {
        let Some(host) = self.placement.hosts.get_mut(&link) else { return };
        host.is_draining = true;
        let holds =
            host.holds.iter().filter(|id| !self.placement.leaving.contains_key(*id)).cloned().collect();
        self.hand_over(holds);
    }

    fn hand_over(&mut self, characters: Vec<Id>) {
        // Every tick's checkpoints are committed with it, so lockstep has only to run the tick again.
        if self.options.time_mode == TimeMode::Lockstep {
            return self.reassign(&characters);
        }
        for character in characters {
            let Some((link, _)) = self.placement.holder(&character) else { continue };
            self.placement.leaving.insert(character.clone(), 0);
            self.deliver(link, Delivery::Host(WorldToHost::HandOver(character)));
        }
    }

    /// Takes characters from their hosts, and deals them again.
    pub(super) fn reassign(&mut self, characters: &[Id]) {
        if characters.is_empty() {
            return;
        }
        self.abandon_turn();
        characters.iter().for_each(|character| self.revoke(character));
        if self.options.time_mode == TimeMode::Lockstep {
            self.assign()
        } else {
            self.assign_among(characters)
        }
    }

    /// Call it each tick. The first tick may come at once, so it is not counted.
    pub(super) fn wait_for_hosts(&mut self, tick_ms: u32) {
        let is_over =
            |waited: &mut u32, limit| std::mem::replace(waited, waited.saturating_add(tick_ms)) >= limit;
        let late = self
            .placement
            .leaving
            .iter_mut()
            .filter_map(|(id, waited)| is_over(waited, HAND_OVER_MS).then(|| id.clone()));
        let late: Vec<Id> = late.collect();
        self.reassign(&late);

        let (bridges, mut stranded) = (&self.placement.bridges, Vec::new());
        for (link, host) in &mut self.placement.hosts {
            if bridges.is_empty() || bridges.values().any(|bridge| *bridge == host.bridge) {
                host.stranded_ms = 0;
            } else if is_over(&mut host.stranded_ms, STRANDED_MS) {
                stranded.push((*link, format!("the bridge {} has no link to this world", host.bridge)));
            }
        }
        stranded.into_iter().for_each(|(link, why)| self.close_link(link, CloseReason::Away(why)));
    }
}
