//! Answers the parser's questions about a player's line from the world's facts: what a name could mean,
//! and what could be done.

use std::borrow::Cow;

use troupe_language::{
    Fit, Noun, Nouns, Order, PlayerResolver, Pronoun, Resolver, Syntax, compass_point, fits, name_words,
};
use troupe_logic::{Fact, Term};
use troupe_model::Id;

use super::Situation;
use crate::spec::Doer;

/// The world as one player can name it.
pub(crate) struct PlayerNames<'a> {
    pub situation: Situation<'a>,
    pub player: &'a Id,
}

impl Resolver for PlayerNames<'_> {
    fn syntaxes(&self) -> impl Iterator<Item = Syntax<'_>> {
        self.situation.compiled.definitions.syntaxes().filter(self.may_type())
    }

    fn speaker(&self) -> &Id {
        self.player
    }

    fn named(&self, words: &[String]) -> Vec<(Id, Fit)> {
        self.in_view().filter_map(|id| self.fitting(id, words)).collect()
    }

    /// Out of sight, a player can name only what something is `known` about, and must spell it out.
    fn named_elsewhere(&self, words: &[String]) -> Vec<(Id, Fit)> {
        let unseen = self.situation.topics(words).filter(|id| !self.can_refer_to(id));
        unseen.filter_map(|id| self.fitting(id, words)).filter(|(_, fit)| *fit > Fit::Abbreviation).collect()
    }

    fn can_refer_to(&self, id: &Id) -> bool {
        self.situation.state.perceives(self.player, id)
    }

    /// An exit is named by its own name, its destination's or its door's. Any point of the compass is a
    /// way, so that the action can say that it leads nowhere.
    fn way(&self, words: &[String]) -> Option<Id> {
        let (facts, here, compass) =
            (&self.situation.state.facts, Term::from(self.place()?), compass_point(words));
        let exits = facts.with_first("exit", 3, &here).iter();
        let exits: Vec<(&Id, &Id)> =
            exits.filter_map(|exit| Some((exit.args()[1].as_atom()?, exit.args()[2].as_atom()?))).collect();
        let is_named = |id: &Id| {
            compass.is_none()
                && !words.is_empty()
                && self.names(id).iter().any(|name| words.iter().all(|word| name.contains(word)))
        };
        let by_name = exits.iter().find(|(way, _)| name_words(way) == words || Some(way.as_str()) == compass);
        let by_place = exits.iter().find(|(_, to)| is_named(to));
        let mut doors = facts.with_first("door", 3, &here).iter().map(Fact::args);
        let by_door = doors
            .find(|door| door[2].as_atom().is_some_and(|door| self.can_refer_to(door) && is_named(door)));
        let way = by_name.or(by_place).map(|(way, _)| *way).or(by_door.and_then(|door| door[1].as_atom()));
        // A place with one exit has only one way out.
        let only = || match self.situation.listed_exits(self.place()?)[..] {
            [(way, _)] if compass == Some("out") => Some(way),
            _ => None,
        };
        way.or_else(only).cloned().or(compass.map(Id::from))
    }

    fn route(&self, words: &[String]) -> Vec<Id> {
        let (situation, state) = (self.situation, self.situation.state);
        let is_named = |id: &&Id| self.fitting(id, words).is_some_and(|(_, fit)| fit > Fit::Abbreviation);
        let mut goals: Vec<&Id> =
            self.in_pack(words).filter(|id| self.is_a(id, "place")).filter(is_named).collect();
        let left = state.players.get(self.player).into_iter().flat_map(|record| &record.seen_leaving);
        goals
            .extend(left.filter(|(who, _)| is_named(who) && !self.can_refer_to(who)).map(|(_, place)| place));
        match self.place() {
            Some(here) if !goals.is_empty() => situation.ways_to(here, |place| goals.contains(&place)),
            _ => Vec::new(),
        }
    }

    fn route_back(&self) -> Vec<Id> {
        let record = self.situation.state.players.get(self.player);
        let ends = self.place().zip(record.and_then(|record| record.came_from.as_ref()));
        ends.map(|(here, before)| self.situation.ways_to(here, |place| place == before)).unwrap_or_default()
    }

    fn holders(&self, id: &Id) -> Vec<Id> {
        self.situation.holders(id).skip(1).cloned().collect()
    }

    fn as_class(&self, id: Id, class: &str) -> Id {
        let spot = || self.situation.holders(&id).find_map(|id| self.situation.state.facts.value("spot", id));
        if class == "spot"
            && let Some(Term::Atom(spot)) = spot()
        {
            spot.clone()
        } else {
            id
        }
    }

    fn is_well_formed(&self, order: &Order) -> bool {
        self.situation.misfit(self.player, order).is_none()
    }

    fn is_possible(&self, order: &Order) -> bool {
        self.situation.check(self.player, order).is_ok()
    }

    fn are_alike(&self, one: &Id, other: &Id) -> bool {
        let facts = |id| self.situation.state.facts.about(id).map(|fact| (fact.name(), &fact.args()[1..]));
        let look = |id: &Id| self.situation.compiled.entity(id).map(|entity| &entity.look);
        facts(one).eq(facts(other)) && look(one) == look(other)
    }

    fn place(&self) -> Option<&Id> {
        self.situation.place_of(self.player)
    }

    fn people(&self, pronoun: Pronoun) -> Vec<Id> {
        let others = self.in_view().filter(|id| *id != self.player && self.is_a(id, "person"));
        others.filter(|id| self.pronoun(id) == pronoun).cloned().collect()
    }

    fn everything(&self) -> Vec<Id> {
        self.in_view().filter(|id| self.is_a(id, "thing")).cloned().collect()
    }

    /// "All" unpacks nothing, unless the line names the holder, and puts nothing in itself.
    fn meant_by_all(&self, orders: Vec<Order>, param: usize) -> Vec<Order> {
        let situation = self.situation;
        let is_meant = |order: &&Order| {
            let Some(Term::Atom(id)) = &order.args[param] else { return false };
            let times_named = |id: &Id| order.args.iter().filter(|arg| **arg == Some(id.into())).count();
            let mut holders = situation.holders(id).skip(1).take_while(|id| situation.is_a(id, "thing"));
            let goes_whole = |holder: &Id| {
                orders.iter().any(|other| other.args[param] == Some(holder.into()))
                    || situation.holders(holder).any(|outer| outer == self.player)
            };
            times_named(id) == 1
                && (situation.holders(id).nth(1).is_some_and(|holder| times_named(holder) > 0)
                    || !holders.any(goes_whole))
        };
        let mut meant: Vec<Order> = orders.iter().filter(is_meant).cloned().collect();
        // Looking at one of three coins is looking at them all.
        let changes_nothing = |order: &Order| {
            let action = &situation.compiled.actions[order.action];
            action.show.is_some() && action.cases.iter().all(|case| case.effects.is_empty())
        };
        meant.dedup_by(|one, other| match (&one.args[param], &other.args[param]) {
            (Some(Term::Atom(a)), Some(Term::Atom(b))) => changes_nothing(one) && self.are_alike(a, b),
            _ => false,
        });
        meant
    }
}

impl PlayerResolver for PlayerNames<'_> {
    fn last_resorts(&self) -> impl Iterator<Item = Syntax<'_>> {
        self.situation.compiled.last_resorts().filter(self.may_type())
    }

    /// A part of a name does not count, or "sir, ..." would be taken for a call to the absent Sir Hugh.
    fn absentee(&self, words: &[String]) -> Option<Id> {
        let id = Id::from(words.join("_"));
        let named = self
            .in_pack(words)
            .filter(|id| self.fitting(id, words).is_some_and(|(_, fit)| fit >= Fit::Alias));
        let mut people = named.chain([&id]).filter(|id| self.is_a(id, "person"));
        people.find(|id| self.situation.place_of(id) != self.place()).cloned()
    }

    fn way_words(&self) -> Vec<String> {
        let exits = self.place().map(|place| self.situation.listed_exits(place)).unwrap_or_default();
        exits.into_iter().flat_map(|(way, to)| [name_words(way), self.names(to).concat()].concat()).collect()
    }

    fn in_view(&self) -> impl Iterator<Item = &Id> {
        self.situation.state.view(self.player)
    }

    fn names(&self, id: &Id) -> Cow<'_, [Vec<String>]> {
        match self.situation.compiled.entity(id) {
            Some(entity) => Cow::Borrowed(&entity.names),
            None => vec![name_words(id)].into(),
        }
    }

    fn is_a(&self, id: &Id, class: &str) -> bool {
        self.situation.is_a(id, class)
    }

    fn has_a_move(&self) -> bool {
        self.situation.has_a_move(self.player)
    }
}

impl Nouns for PlayerNames<'_> {
    fn noun(&self, id: &Id) -> Option<Noun> {
        self.situation.noun(id)
    }

    fn pronoun(&self, id: &Id) -> Pronoun {
        self.situation.pronoun(id)
    }
}

impl PlayerNames<'_> {
    /// A command may be read on a character's behalf. It then has characters' actions, and players' ways of looking.
    fn may_type(&self) -> impl Fn(&Syntax<'_>) -> bool {
        let (actions, own) = (&self.situation.compiled.actions, self.situation.doer(self.player));
        move |syntax| {
            let action = &actions[syntax.action];
            action.by == Doer::Anyone
                || action.by == own
                || (action.by == Doer::Players && action.show.is_some())
        }
    }

    /// The pack's entities that have the last of `words` in a name, wherever they are.
    fn in_pack(&self, words: &[String]) -> impl Iterator<Item = &Id> {
        words.last().and_then(|word| self.situation.compiled.hearing.by_word.get(word)).into_iter().flatten()
    }

    fn fitting(&self, id: &Id, words: &[String]) -> Option<(Id, Fit)> {
        fits(&self.names(id), words).map(|fit| (id.clone(), fit))
    }
}
