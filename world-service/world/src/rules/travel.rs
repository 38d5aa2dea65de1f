//! Finds a player's way between places, and keeps a follower with whoever they follow.

use std::collections::BTreeSet;

use troupe_language::{Nouns, Order, ParamKind};
use troupe_logic::{Bindings, Fact, Term};
use troupe_model::route::{Passage, Routes};
use troupe_model::{Changes, Id, Trace};

use super::{Origin, Runtime, Situation};

/// The most places that are searched for one route.
const MAX_PLACES_SEARCHED: usize = 1024;

/// The fact `going_after(Player, Whom)`, which the library's `go_after` adds.
const GOING_AFTER: &str = "going_after";

impl<'a> Situation<'a> {
    /// The exits that a description of `place` lists, each with where it leads. A secret one is not among them.
    pub(crate) fn listed_exits(&self, place: &Id) -> Vec<(&'a Id, &'a Id)> {
        let listed = self.ids(&self.compiled.queries.exits, &Bindings::default().with("Place", place), "Way");
        let exits = self.state.facts.with_first("exit", 3, &place.into()).iter();
        let exits = exits.filter_map(|exit| Some((exit.args()[1].as_atom()?, exit.args()[2].as_atom()?)));
        exits.filter(|(way, _)| listed.contains(*way)).collect()
    }

    /// The fewest listed exits from `from` to a place that `is_goal`. It goes round a closed door if it can.
    pub(super) fn ways_to(&self, from: &'a Id, is_goal: impl Fn(&Id) -> bool) -> Vec<Id> {
        let is_open = |place: &Id, way: &Id| {
            let mut doors = self.state.facts.with_first("door", 3, &place.into()).iter().map(Fact::args);
            doors.all(|door| door[1].as_atom() != Some(way) || self.state.facts.has("open", &door[2..]))
        };
        let mut searched = 0;
        let exits = |place: &'a Id| {
            searched += 1;
            let exits = if searched < MAX_PLACES_SEARCHED { self.listed_exits(place) } else { Vec::new() };
            let cost = |way| if is_open(place, way) { 1 } else { Passage::BARRED_COST };
            Vec::from_iter(exits.into_iter().map(|(way, to)| (way, to, cost(way))))
        };
        Routes::search(from, exits, is_goal).to_goal().into_iter().rev().cloned().collect()
    }

    /// The act of leaving by `way`.
    fn going(&self, way: &Id) -> Option<Order> {
        let action = self.compiled.action("go")?;
        let params = self.compiled.definitions.actions[action].params.iter();
        Some(Order {
            action,
            args: params.map(|param| (param.kind == ParamKind::Way).then(|| way.into())).collect(),
        })
    }

    /// The players who are not in the same place as whoever they follow.
    pub(crate) fn stragglers(&self) -> Vec<(Id, Id)> {
        let pairs = self.state.facts.all(GOING_AFTER, 2).iter();
        let pairs = pairs.filter_map(|fact| Some((fact.subject()?, fact.args()[1].as_atom()?)));
        let apart = pairs.filter(|(player, whom)| {
            self.is_a(player, "player") && self.place_of(player) != self.place_of(whom)
        });
        apart.map(|(player, whom)| (player.clone(), whom.clone())).collect()
    }
}

impl Runtime {
    /// Takes the player one exit nearer to `whom`, and returns what they read besides the story. If they
    /// cannot go, they stop following.
    pub fn catch_up_with(&mut self, player: &Id, whom: &Id) -> Option<String> {
        let situation = self.situation();
        let seen_in = self.state.players.get(player).and_then(|record| record.seen_leaving.get(whom));
        let route = situation
            .place_of(player)
            .zip(seen_in)
            .map(|(here, there)| situation.ways_to(here, |place| place == there));
        let step = route.and_then(|route| situation.going(route.first()?));
        let refusal = match step.map(|step| self.perform(player, &step, Origin::player(&Trace::default()))) {
            Some(Ok(shown)) => return shown,
            Some(Err(refusal)) => Some(refusal),
            None => None,
        };
        let lost = self.stop_following(player);
        refusal.into_iter().chain(lost).reduce(|refusal, lost| format!("{refusal} {lost}"))
    }

    /// What the player is told, if they were following somebody.
    pub fn stop_following(&mut self, player: &Id) -> Option<String> {
        let removed = self.state.facts.with_first(GOING_AFTER, 2, &Term::from(player)).to_vec();
        let whom = removed.first()?.args()[1].as_atom().and_then(|whom| self.situation().noun(whom));
        self.change_quietly(Changes { removed, added: Vec::new() }, Some(BTreeSet::new()));
        Some(self.situation().phrasebook().follow_lost(&whom?.definite()))
    }
}
