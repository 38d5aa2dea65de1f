//! Works out, by the pack's `perceives` rule, what a change lets each person see.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{Fact, Term};
use troupe_model::{Changes, Id, Sight};

use super::Situation;
use super::view_cache::ViewCache;

impl Situation<'_> {
    /// All that a character perceives, for a mind that knows nothing.
    pub fn whole_sight(&self, character: &Id) -> Sight {
        let (appeared, facts): (Vec<Id>, _) =
            (self.state.view(character).cloned().collect(), &self.state.facts);
        let general = facts.iter().filter(|fact| self.is_general(fact));
        let added = appeared.iter().flat_map(|id| facts.about(id)).chain(general).cloned();
        let added = added.chain(self.compiled.streets.known_to(character, facts)).collect();
        let changes = Changes { added, removed: Vec::new() };
        Sight { who: vec![character.clone()], appeared, vanished: Vec::new(), changes }
    }

    /// The facts must have changed already, and the stored views not yet.
    ///
    /// Only those who perceive something that a changed fact mentions, or share its place, look
    /// again, which keeps an act's cost to the size of its room. A general fact is told to everyone, and
    /// makes them all look if the rule reads it.
    pub(super) fn sights(&self, changes: &Changes, everyone: bool) -> Vec<Sight> {
        let mentioned: BTreeSet<&Id> =
            changes.iter().flat_map(Fact::args).filter_map(Term::as_atom).collect();
        let mut people: BTreeSet<&Id> =
            mentioned.iter().copied().filter(|id| self.is_a(id, "person")).collect();
        people.extend(mentioned.iter().flat_map(|id| self.state.witnesses(id)));
        // What was hidden, or in the dark, has no witnesses yet. A door may be in no place at all.
        let mut places: BTreeSet<&Id> = mentioned.iter().filter_map(|id| self.place_of(id)).collect();
        for id in
            mentioned.iter().filter(|id| self.state.witnesses(id).next().is_none() && self.is_a(id, "door"))
        {
            let sides =
                self.state.facts.all("door", 3).iter().filter(|door| door.args()[2].as_atom() == Some(id));
            places.extend(sides.filter_map(Fact::subject));
        }
        for place in places {
            people.extend(self.state.facts.subjects("in", place).filter(|id| self.is_a(id, "person")));
        }
        let general_changes: Vec<&Fact> = changes.iter().filter(|fact| self.is_general(fact)).collect();
        let rests_on = &self.compiled.queries.sight_rests_on;
        let alters_sight =
            |fact: &&Fact| fact.term().predicate().is_some_and(|changed| rests_on.contains(&changed));
        let all_look = everyone || general_changes.iter().any(alters_sight);
        let (lookers, mut cache) = (people.clone(), ViewCache::new(*self));
        if everyone || !general_changes.is_empty() {
            people.extend(self.state.people());
        }
        // Those who saw the same share one sight.
        let (mut sights, general) = (BTreeMap::<_, Vec<Id>>::new(), OnceCell::new());
        for person in people {
            let looks = all_look || lookers.contains(person);
            let (appeared, vanished) = if looks { cache.look(person) } else { Default::default() };
            let changes = self.facts_learned(person, &appeared, changes, &general);
            if !(appeared.is_empty() && vanished.is_empty() && changes.is_empty()) {
                sights.entry((appeared, vanished, changes)).or_default().push(person.clone());
            }
        }
        sights
            .into_iter()
            .map(|((appeared, vanished, changes), who)| Sight { who, appeared, vanished, changes })
            .collect()
    }

    /// A fact about no place, thing or person, such as `night` or `score(3)`, is known to everyone.
    /// The world's own book-keeping is known to nobody.
    fn is_general(&self, fact: &Fact) -> bool {
        !fact.name().starts_with('$')
            && fact.subject().is_none_or(|id| self.compiled.entity(id).is_none() && !self.is_a(id, "player"))
    }

    /// `general` holds the general facts, once somebody new has needed them.
    fn facts_learned(
        &self,
        person: &Id,
        appeared: &[Id],
        changes: &Changes,
        general: &OnceCell<Vec<Fact>>,
    ) -> Changes {
        // Players are told a story, and have no use for facts.
        if !self.is_a(person, "character") {
            return Changes::default();
        }
        let is_new = self.state.view(person).next().is_none();
        // Somebody new watched nothing change, and skipping that keeps a first load linear.
        let changes = if is_new { &Changes::default() } else { changes };
        let was_watching = |fact: &&Fact| {
            fact.subject().is_some_and(|subject| self.state.perceives(person, subject))
                || self.is_general(fact)
        };
        let uncovered = appeared.iter().flat_map(|id| self.state.facts.about(id));
        let gather = || self.state.facts.iter().filter(|fact| self.is_general(fact)).cloned().collect();
        let general = is_new.then(|| general.get_or_init(gather)).into_iter().flatten();
        let streets = is_new.then(|| self.compiled.streets.known_to(person, &self.state.facts));
        Changes {
            removed: changes.removed.iter().filter(was_watching).cloned().collect(),
            added: changes
                .added
                .iter()
                .filter(was_watching)
                .chain(uncovered)
                .chain(general)
                .cloned()
                .chain(streets.into_iter().flatten())
                .collect(),
        }
    }
}
