//! The ways that a character in a world with daily life knows before it has walked them.

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{Fact, Facts, Name, Term};
use troupe_model::Id;
use troupe_model::route::Routes;

use crate::spec::{ExitSpec, WorldSpec};

/// An exit with the place that it leaves, and its name.
type Street<'a> = (&'a Id, &'a Name, &'a ExitSpec);

/// The shortest way from the world's start to each place and back, by exits that have no condition. Any two such
/// ways meet, so whoever knows them can get from one place to the other without a search.
#[derive(Default)]
pub(crate) struct Streets {
    /// For each place, the one before it.
    reached_from: BTreeMap<Id, Id>,
    /// For each place, the exits to and from the one before it, and those that lead round a door between them.
    exits: BTreeMap<Id, Vec<Fact>>,
}

fn search<'a>(
    spec: &'a WorldSpec,
    from: &'a Id,
    to: Option<&Id>,
    avoided_door: Option<&Id>,
) -> Routes<'a, Street<'a>> {
    let streets = |place: &'a Id| {
        let exits = spec.place.get(place).into_iter().flat_map(|place| &place.exits);
        let usable = exits.filter(move |(_, exit)| {
            exit.when.is_none() && (exit.door.is_none() || exit.door.as_ref() != avoided_door)
        });
        usable.map(move |(way, exit)| ((place, way, &exit.0), &exit.to, 1))
    };
    Routes::search(from, streets, |place| Some(place) == to)
}

impl Streets {
    /// It is empty for a world that has no `[day]`.
    pub(super) fn of(spec: &WorldSpec, start: &Id) -> Self {
        let mut streets = Self::default();
        if spec.day.is_none() {
            return streets;
        }
        for (place, before, street) in search(spec, start, None, None).arrivals() {
            let mut known = search(spec, place, Some(before), None).to_goal();
            known.push(street);
            if let Some(door) = &street.2.door {
                // The search from within ends at once in a house that has one door.
                let way_out = search(spec, place, Some(before), Some(door)).to_goal();
                if !way_out.is_empty() {
                    known.extend(search(spec, before, Some(place), Some(door)).to_goal());
                }
                known.extend(way_out);
            }
            let exits = known
                .iter()
                .map(|(from, way, exit)| Fact::new("exit", [*from, *way, &exit.to].map(Term::from)));
            streets.exits.insert(place.clone(), exits.collect());
            streets.reached_from.insert(place.clone(), before.clone());
        }
        streets
    }

    /// The places that the streets lead to from the start.
    pub fn places(&self) -> impl Iterator<Item = &Id> {
        self.reached_from.keys()
    }

    /// The exits between the start and `place`, in both directions.
    pub(super) fn leading_to<'a>(&'a self, place: &'a Id) -> impl Iterator<Item = &'a Fact> {
        let way = std::iter::successors(Some(place), |place| self.reached_from.get(*place));
        way.filter_map(|place| self.exits.get(place)).flatten()
    }

    /// The exits on the way to each place that offers something, or that a fact about `who` names.
    pub fn known_to(&self, who: &Id, facts: &Facts) -> Vec<Fact> {
        if self.exits.is_empty() {
            return Vec::new();
        }
        let named = facts.about(who).chain(facts.all("amenity", 3)).flat_map(Fact::args);
        let ways = named
            .filter_map(Term::as_atom)
            .flat_map(|place| std::iter::successors(Some(place), |place| self.reached_from.get(*place)));
        let exits = BTreeSet::from_iter(ways).into_iter().filter_map(|place| self.exits.get(place)).flatten();
        exits.filter(|exit| facts.contains(exit)).cloned().collect()
    }
}
