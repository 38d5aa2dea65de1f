//! The ways that a character in a world with daily life knows before it has walked them.

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{Fact, Facts, Term};
use troupe_model::Id;

use crate::spec::WorldSpec;

/// The shortest way from the world's start to each place, by exits that have no condition. Any two such ways
/// meet, so whoever knows them can get from one place to the other without a search.
#[derive(Default)]
pub(crate) struct Streets {
    /// For each place, the one before it.
    reached_from: BTreeMap<Id, Id>,
    /// For each place, the exits to and from the one before it.
    exits: BTreeMap<Id, Vec<Fact>>,
}

impl Streets {
    /// It is empty for a world that has no `[day]`.
    pub(super) fn of(spec: &WorldSpec, start: &Id) -> Self {
        let (mut streets, mut places, mut next) = (Self::default(), vec![start], 0);
        if spec.day.is_none() {
            return streets;
        }
        while let Some(from) = places.get(next).copied() {
            next += 1;
            let exits = spec.place.get(from).into_iter().flat_map(|place| &place.exits);
            for (way, exit) in exits.filter(|(_, exit)| exit.when.is_none()) {
                let to = &exit.to;
                let further = if to != start && !streets.reached_from.contains_key(to) {
                    streets.reached_from.insert(to.clone(), from.clone());
                    places.push(to);
                    to
                } else if streets.reached_from.get(from) == Some(to) {
                    from
                } else {
                    continue;
                };
                let exit = Fact::new("exit", [from, way, to].map(Term::from));
                streets.exits.entry(further.clone()).or_default().push(exit);
            }
        }
        streets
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
