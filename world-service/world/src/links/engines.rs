//! Engines' requests, as bridges hand them in: changes, pauses, and saving and loading slots.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use troupe_logic::Name;
use troupe_model::protocol::{BridgeToWorld, CloseReason, LinkId, WorldToBridge, WorldToHost};
use troupe_model::text::clean;
use troupe_model::{Change, Checkpoint, EngineRequest, Id, Position, Tempo, TimeMode};

use super::{Delivery, World};
use crate::Record;
use crate::state::Slot;

const MAX_SLOTS: usize = 16;
const MAX_SLOT_NAME_LETTERS: usize = 64;

/// The most requests that may wait for a save to be finished.
const MAX_WAITING: usize = 4096;

/// How long the hosts have to hand over their minds for a save.
const GATHERING_MS: u32 = 10_000;

#[derive(Clone)]
pub(super) struct Request {
    pub bridge: LinkId,
    pub ticket: u64,
    pub numbered: Option<(Id, u64)>,
    pub kind: EngineRequest,
}

/// None of this is stored. A pause ends with its link, and so with the world's process.
#[derive(Clone, Default)]
pub(super) struct Engines {
    /// The bridges that want the story to stand still.
    pub paused_by: BTreeSet<LinkId>,
    /// The pause is lifted until the next tick.
    pub is_stepping: bool,
    /// The speed that a bridge has asked for, if it is not the usual one.
    pub tempo: Option<(LinkId, Tempo)>,
    /// The act that each character has handed in during the pause.
    pub held: BTreeMap<Id, (LinkId, BridgeToWorld)>,
    saving: Option<Saving>,
    waiting: VecDeque<Request>,
    /// How many `Gathered` each character still owes to saves that were given up.
    stale: BTreeMap<Id, usize>,
}

impl Engines {
    pub fn is_paused(&self) -> bool {
        !self.paused_by.is_empty() && !self.is_stepping
    }
}

#[derive(Clone)]
struct Saving {
    request: Request,
    name: Name,
    slot: Slot,
    awaited: BTreeSet<Id>,
    waited_ms: u32,
}

impl World {
    pub(super) fn hear_engine_request(&mut self, request: Request) -> Result<(), CloseReason> {
        if self.engines.waiting.len() == MAX_WAITING {
            return Err(CloseReason::Invalid(format!("at most {MAX_WAITING} requests may wait for a save")));
        }
        self.engines.waiting.push_back(request);
        self.take_engine_requests();
        Ok(())
    }

    /// One at a time, so that a load that follows a save finds it.
    pub(super) fn take_engine_requests(&mut self) {
        while let Some(request) = self.engines.waiting.pop_front_if(|_| self.engines.saving.is_none()) {
            let earlier = request
                .numbered
                .as_ref()
                .and_then(|(sender, number)| self.runtime.state.repeated(sender, *number));
            let result = match (&request.kind, earlier) {
                _ if self.options.time_mode == TimeMode::Lockstep => {
                    Err("An engine cannot change a lockstep run.".into())
                }
                (EngineRequest::Pause(is_paused), _) => {
                    self.pause(request.bridge, *is_paused);
                    Ok(())
                }
                (EngineRequest::Step, _) => self.begin_step(),
                (EngineRequest::Speed(percent), _) => self.set_speed(request.bridge, *percent),
                (EngineRequest::Seek(_), _) => Err("Only a replay can go to another tick.".into()),
                (_, Some(earlier)) => earlier.map(drop),
                (EngineRequest::Change(change), _) => self.change(change, request.numbered.clone()),
                (EngineRequest::Load(name), _) => self.load_slot(name, request.numbered.clone()),
                (EngineRequest::Save(name), _) => match self.may_save(name) {
                    Ok(name) => {
                        self.gather(request, name);
                        continue;
                    }
                    Err(why) => Err(why),
                },
            };
            self.answer_engine_request(&request, result);
        }
    }

    fn answer_engine_request(&mut self, request: &Request, result: Result<(), String>) {
        self.fire_timers_in_real_time();
        self.deliver(
            request.bridge,
            Delivery::Bridge(WorldToBridge::EngineAnswer { ticket: request.ticket, refusal: result.err() }),
        );
    }

    fn change(&mut self, change: &Change, numbered: Option<(Id, u64)>) -> Result<(), String> {
        self.route();
        let (old, before) = (self.runtime.edition.clone(), self.runtime.state.position);
        self.runtime.change(change, numbered)?;
        if Arc::ptr_eq(&old, &self.runtime.edition) {
            return Ok(());
        }
        self.show_new_looks(&old.appearances());
        change.remove.iter().for_each(|id| self.revoke(id));
        // An id may have been somebody else's once.
        let arrivals = change.add.iter().filter(|new| new.kind == "character");
        self.output
            .checkpoints
            .extend(arrivals.map(|new| (new.id.clone(), Checkpoint { position: before, data: Vec::new() })));
        for (character, body) in &change.bodies {
            if let Some(bridge) = self
                .placement
                .holder(character)
                .and_then(|(_, host)| self.placement.bridge_named(&host.bridge))
            {
                self.deliver(
                    bridge,
                    Delivery::Bridge(WorldToBridge::Embody {
                        character: character.clone(),
                        body: body.clone(),
                    }),
                );
            }
        }
        self.assign();
        Ok(())
    }

    fn may_save(&self, name: &Name) -> Result<Name, String> {
        let (slots, placement) = (&self.runtime.state.slots, &self.placement);
        match self.runtime.cast().find(|id| placement.holder(id).is_none() && placement.parked(id).is_none())
        {
            _ if clean(name) != name.as_str()
                || !(1..=MAX_SLOT_NAME_LETTERS).contains(&name.chars().count()) =>
            {
                Err(format!("A slot's name is one line of 1 to {MAX_SLOT_NAME_LETTERS} characters."))
            }
            _ if slots.len() >= MAX_SLOTS && !slots.contains_key(name) => {
                Err(format!("There are {MAX_SLOTS} slots already. Save over one of them."))
            }
            _ if let Some(id) = placement.playing().find_map(|(_, host)| host.takes.first()) => {
                Err(format!("\"{id}\" is played by an outside mind, which cannot be saved."))
            }
            Some(id) => {
                Err(format!("No host is playing \"{id}\" just now, so that mind cannot be saved. Try again."))
            }
            None => Ok(name.clone()),
        }
    }

    /// Each host has seen just what the slot holds when it is asked, so the story need not stop.
    fn gather(&mut self, request: Request, name: Name) {
        let hosts: Vec<LinkId> = self.placement.playing().map(|(link, _)| link).collect();
        hosts.into_iter().for_each(|host| self.deliver(host, Delivery::Host(WorldToHost::Gather)));
        let awaited = self.placement.playing().flat_map(|(_, host)| host.holds.clone()).collect();
        self.engines.saving = Some(Saving {
            request,
            name,
            slot: self.runtime.state.slot(self.runtime.now),
            awaited,
            waited_ms: 0,
        });
        self.finish_saving();
    }

    pub(super) fn hear_gathered(&mut self, character: Id, checkpoint: &Checkpoint) {
        if let Some(owed @ 1..) = self.engines.stale.get_mut(&character) {
            *owed -= 1;
        } else if let Some(saving) =
            self.engines.saving.as_mut().filter(|saving| saving.awaited.contains(&character))
        {
            saving.awaited.remove(&character);
            saving.slot.minds.insert(character, BASE64_STANDARD.encode(&checkpoint.data));
            self.finish_saving();
        }
    }

    fn finish_saving(&mut self) {
        if let Some(Saving { request, name, slot, .. }) =
            self.engines.saving.take_if(|saving| saving.awaited.is_empty())
        {
            self.runtime.record(Record::Slot {
                name,
                slot: Arc::new(slot),
                numbered: request.numbered.clone(),
            });
            self.answer_engine_request(&request, Ok(()));
        }
    }

    /// Call it each tick.
    pub(super) fn wait_for_minds(&mut self, tick_ms: u32) {
        if let Some(saving) = &mut self.engines.saving {
            // The first tick may come at once, so it is not counted.
            let waited = saving.waited_ms;
            saving.waited_ms = waited.saturating_add(tick_ms);
            if waited >= GATHERING_MS {
                self.give_up_saving();
            }
        }
    }

    pub(super) fn lose_mind(&mut self, character: &Id) {
        if self.engines.saving.as_ref().is_some_and(|saving| saving.awaited.contains(character)) {
            self.give_up_saving();
        }
        self.engines.stale.remove(character);
    }

    fn give_up_saving(&mut self) {
        let Some(saving) = self.engines.saving.take() else { return };
        saving
            .awaited
            .into_iter()
            .for_each(|character| *self.engines.stale.entry(character).or_default() += 1);
        let refusal = Some("A host did not hand over its minds, so nothing was saved. Try again.".into());
        self.deliver(
            saving.request.bridge,
            Delivery::Bridge(WorldToBridge::EngineAnswer { ticket: saving.request.ticket, refusal }),
        );
    }

    fn load_slot(&mut self, name: &Name, numbered: Option<(Id, u64)>) -> Result<(), String> {
        self.route();
        let position: Position = self.runtime.load_slot(name, numbered)?;
        let slot = self.runtime.state.slots[name].clone();
        let minds = self.runtime.cast().map(|id| {
            let data =
                slot.minds.get(id).and_then(|data| BASE64_STANDARD.decode(data).ok()).unwrap_or_default();
            (id.clone(), Checkpoint { position, data })
        });
        self.output.checkpoints.extend(minds);
        self.restart_links();
        self.reseat(&self.runtime.situation().phrasebook().slot_loaded(name));
        Ok(())
    }
}
