//! Works out the facts that a character's `knows` gives it.

use std::collections::BTreeSet;

use troupe_logic::{Fact, Predicate, Term};
use troupe_model::Id;

use super::CompiledPack;
use super::planning::PrivateKnowledge;

/// The most facts that a character is given of the places that it knows. A mind needs room for what it sees.
const MAX_FAMILIAR: usize = 3072;

/// The facts that say who or what something is.
const NAMING: [&str; 3] = ["called", "kind", "pronoun"];

impl CompiledPack {
    /// The terms of [`troupe_model::Grant::given`].
    pub(crate) fn given_to(&self, who: &Id) -> Vec<Term> {
        let beliefs = self.beliefs_of(who).into_iter().map(|(basis, fact)| Term::new(basis, [fact]));
        self.given.to(who).into_iter().chain(beliefs).collect()
    }

    /// What `who` believes at the start. Each fact is `familiar`, `told` or `private`, as `lease.proto` explains.
    pub(super) fn beliefs_of(&self, who: &Id) -> Vec<(&'static str, Term)> {
        // It has heard of whoever an action's needs name, so that a plan can go and look for them.
        let open = self.schemas().iter().filter(|schema| !schema.is_secret && schema.timing.is_none());
        let needed =
            open.flat_map(|schema| schema.needs.conjuncts()).flat_map(Term::args).filter_map(Term::as_atom);
        let (mut needed, nothing) =
            (needed.filter(|id| self.entity(id).is_some()).peekable(), PrivateKnowledge::default());
        let Some(own) = self.planning.private.get(who).or(needed.peek().map(|_| &nothing)) else {
            return Vec::new();
        };
        let start = self.planning.start.get_or_init(|| self.facts.iter().cloned().collect());

        // Whoever knows a place knows what is shut away or hidden there too. The places come first, then what is
        // in them, so that a cut loses only the innermost things.
        let mut known: Vec<&Id> = own.places.iter().collect();
        let (mut familiar, mut listed, mut next) = (Vec::<&Fact>::new(), BTreeSet::new(), 0);
        while let Some(outer) = known.get(next).copied().filter(|_| familiar.len() < MAX_FAMILIAR) {
            next += 1;
            if !listed.insert(outer) {
                continue;
            } else if start.has("kind", &[outer.into(), Term::atom("character")]) {
                // Of a person it knows only what they carry openly, and so whom to ask for that.
                let carried =
                    start.subjects("in", outer).filter(|thing| !start.has("hidden", &[(*thing).into()]));
                let before = known.len();
                known.extend(carried.filter(|_| outer != who));
                if known.len() == before {
                    listed.remove(outer);
                    continue;
                }
                familiar.extend(
                    start.about(outer).filter(|fact| fact.name() == "in" || NAMING.contains(&fact.name())),
                );
            } else {
                familiar.extend(start.about(outer));
                let doors = start.with_first("door", 3, &outer.into()).iter();
                let doors = doors.filter_map(|door| door.args()[2].as_atom());
                known.extend(doors.chain(start.subjects("in", outer)));
            }
        }
        familiar.truncate(MAX_FAMILIAR);

        let is_cast = |id: &&Id| start.has("kind", &[(*id).into(), Term::atom("character")]);
        let named =
            own.facts.iter().flat_map(Term::args).filter_map(Term::as_atom).chain(needed.filter(is_cast));
        let named: BTreeSet<&Id> = named.filter(|id| !listed.contains(id)).collect();
        let names =
            named.into_iter().flat_map(|id| start.about(id)).filter(|fact| NAMING.contains(&fact.name()));
        let is_private = |predicate: Predicate| self.planning.private_predicates.contains(&predicate);
        let basis = |fact: &Term| if fact.predicate().is_some_and(is_private) { "private" } else { "told" };
        let familiar = familiar.into_iter().map(|fact| ("familiar", fact.term().clone()));
        let names = names.map(|fact| ("told", fact.term().clone()));
        familiar.chain(names).chain(own.facts.iter().map(|fact| (basis(fact), fact.clone()))).collect()
    }
}
