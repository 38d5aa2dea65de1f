//! Takes in the facts, news and occasions that a pack gives a character, and the occasions that it comes upon.

use troupe_logic::{Fact, Name, Term};
use troupe_model::{Event, Tick};

use super::Mind;
use crate::cycle::appraisal;
use crate::memory::beliefs::GivenFacts;
use crate::memory::episodes::{Episode, Source};
use crate::memory::occasions::{ATTEND, PLANNED};

impl Mind {
    /// Takes in the terms of [`troupe_model::Grant::given`]. Doing so again changes nothing, so a mind has the same
    /// memory from whichever checkpoint it is loaded. What the pack no longer gives is forgotten.
    pub fn give(&mut self, given: &[Term]) {
        let facts = |basis: &str| {
            let terms = given.iter().filter(|term| term.parts().0 == basis);
            terms.filter_map(|term| Fact::try_from(term.args().first()?.clone()).ok()).collect()
        };
        let known =
            GivenFacts { familiar: facts("familiar"), told: facts("told"), private: facts("private") };
        self.memory.beliefs.give(known);

        let lists = given.iter().filter_map(|term| match term.parts() {
            ("known_to", [Term::Atom(occasion), guests]) => Some((occasion, guests.args())),
            _ => None,
        });
        let lists = lists
            .map(|(id, guests)| (id.clone(), guests.iter().filter_map(Term::as_atom).cloned().collect()));
        self.memory.beliefs.guest_lists = lists.collect();

        let given = Vec::from_iter(given.iter().filter_map(|term| match term.parts() {
            ("given", [claim, classes, facts]) => Some((claim, classes.args(), facts.args())),
            _ => None,
        }));
        let episodes = &mut self.memory.episodes;
        episodes.forget(|old| old.is_from_pack() && given.iter().all(|(claim, ..)| **claim != old.claim));
        for (claim, classes, facts) in given {
            let classes: Vec<Name> = classes.iter().filter_map(Term::as_atom).cloned().collect();
            let mut new = appraisal::of_news(claim.clone(), Source::Given, Tick(0), &classes);
            let known = episodes.iter_mut().find(|old| old.is_from_pack() && old.claim == *claim);
            if let Some(old) = known {
                new.shared = std::mem::take(&mut old.shared);
                *old = new;
                continue;
            }
            // It may have heard the same thing, or of the same occasion on another day, before the pack was edited.
            let is_replaced = |old: &Episode| {
                old.claim == *claim || (old.is_occasion() && new.is_occasion() && old.actor() == new.actor())
            };
            episodes.forget(is_replaced);
            episodes.add(new, Tick(0));
            for fact in facts.iter().filter_map(|fact| Fact::try_from(fact.clone()).ok()) {
                self.memory.beliefs.hear(fact);
            }
        }
    }

    /// The occasion at which `event` is somebody's arrival, unless the character knew of it already.
    pub(super) fn discovered(&self, event: &Event) -> Option<Episode> {
        let id = event.args.first().filter(|_| event.act == ATTEND)?;
        let claim = self.memory.beliefs.facts().with_first(PLANNED, 6, id).first()?.term();
        let is_new = self.memory.episodes.claiming(PLANNED).all(|known| known.claim != *claim);
        let classes = [Name::fixed("newsworthy")];
        is_new.then(|| appraisal::of_news(claim.clone(), Source::Seen(event.seq), event.tick, &classes))
    }
}
