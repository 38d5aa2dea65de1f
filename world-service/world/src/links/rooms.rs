//! Tells the players' clients that ask for it which place they are in, for their maps.

use std::collections::{BTreeMap, BTreeSet};

use troupe_language::{Nouns, capitalised};
use troupe_model::Id;
use troupe_model::protocol::LinkId;

use super::{Delivery, World};
use crate::CompiledPack;

/// A place as a MUD client maps it.
#[derive(Debug, Clone, PartialEq)]
pub struct Room {
    /// Positive, and below 2³¹. It depends on the place's id, so it outlasts restarts and edits.
    pub number: u32,
    /// The first line of its description.
    pub name: String,
    /// The world's name.
    pub area: String,
    /// Each listed exit, with the number of the place that it leads to.
    pub exits: Vec<(Id, u32)>,
}

impl CompiledPack {
    fn room_number(&self, place: &Id) -> u32 {
        let numbers = self.room_numbers.get_or_init(|| {
            let places = self.facts.iter().filter(|fact| fact.name() == "kind");
            let places = places.filter(|fact| fact.args()[1].as_atom().is_some_and(|kind| kind == "place"));
            let mut taken = BTreeSet::from([0]);
            let numbered = places.filter_map(|fact| fact.subject()).map(|id| {
                // Of two places with one hash, the later id has the next number that is free.
                let mut numbers = (hash(id)..).map(|number| number & (u32::MAX >> 1));
                (id.clone(), numbers.find(|number| taken.insert(*number)).unwrap_or_default())
            });
            numbered.collect::<BTreeMap<_, _>>()
        });
        numbers.get(place).copied().unwrap_or_else(|| hash(place))
    }
}

/// 31 bits of FNV-1a. Players' saved maps depend on it, so it must never change.
fn hash(id: &str) -> u32 {
    id.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)) >> 1
}

impl World {
    /// The name of the folder that the story began in.
    pub fn name(&self) -> &str {
        self.runtime.state.home.as_ref().map_or("Troupe", |home| &home.name)
    }

    /// From now on, a player's link is sent a [`Delivery::Room`] whenever that changes. It need not be seated yet.
    pub fn report_rooms(&mut self, link: LinkId) {
        self.seats.rooms.insert(link, None);
        if let Some(player) = self.seats.player(link).cloned() {
            self.report_room(&player);
        }
    }

    pub(super) fn report_room(&mut self, player: &Id) {
        let Some(link) = self.seats.link(player).filter(|link| self.seats.rooms.contains_key(link)) else {
            return;
        };
        let (situation, compiled) = (self.runtime.situation(), &self.runtime.compiled);
        let Some(place) = situation.place_of(player) else { return };
        let exits = situation.listed_exits(place).into_iter();
        let room = Room {
            number: compiled.room_number(place),
            name: situation.noun(place).map(|noun| capitalised(&noun.name)).unwrap_or_default(),
            area: self.name().into(),
            exits: exits.map(|(way, to)| (way.clone(), compiled.room_number(to))).collect(),
        };
        if self.seats.rooms.insert(link, Some(room.clone())).flatten().as_ref() != Some(&room) {
            self.deliver(link, Delivery::Room(Box::new(room)));
        }
    }

    /// Reports to the players whom something other than their own line has moved.
    pub(super) fn report_moves(&mut self) {
        let situation = self.runtime.situation();
        let moved = self.seats.rooms.iter().filter_map(|(link, room)| {
            let player = self.seats.player(*link)?;
            let number = self.runtime.compiled.room_number(situation.place_of(player)?);
            room.as_ref().is_none_or(|room| room.number != number).then(|| player.clone())
        });
        for player in moved.collect::<Vec<_>>() {
            self.report_room(&player);
        }
    }
}
