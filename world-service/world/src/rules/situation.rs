//! The world at one moment, to be read and not changed.

use std::cell::RefCell;
use std::collections::BTreeSet;

use troupe_language::{Noun, Nouns, Phrasebook, Pronoun};
use troupe_logic::{Bindings, Gauges, Knowledge, Name, ProofError, Query, Term};
use troupe_model::{Id, Tick};

use crate::{CompiledPack, State};

/// Longer chains of things inside things are refused.
pub(crate) const MAX_CONTAINMENT: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub compiled: &'a CompiledPack,
    pub state: &'a State,
    pub now: Tick,
    pub failures: &'a RefCell<BTreeSet<String>>,
}

impl Gauges for Situation<'_> {
    fn read(&self, name: &Name) -> Option<i64> {
        (name == "tick").then(|| self.now.0.try_into().unwrap_or(i64::MAX))
    }
}

impl<'a> Situation<'a> {
    pub fn knowledge(&self) -> Knowledge<'_> {
        Knowledge { theory: &self.compiled.definitions.theory, facts: &self.state.facts, gauges: self }
    }

    pub fn holds(&self, query: &Query, given: &Bindings) -> bool {
        self.or_nothing(query, self.knowledge().holds(query, given))
    }

    pub fn first(&self, query: &Query, given: &Bindings) -> Option<Bindings> {
        self.or_nothing(query, self.knowledge().first(query, given))
    }

    pub fn all(&self, query: &Query, given: &Bindings) -> Vec<Bindings> {
        self.or_nothing(query, self.knowledge().all(query, given))
    }

    /// Each id that a proof gives `variable`, however many there are. If the rules fail, those found until then.
    pub fn ids(&self, query: &Query, given: &Bindings, variable: &str) -> BTreeSet<Id> {
        let mut ids = Vec::new();
        let take = |value: Term| ids.extend(value.as_atom().cloned());
        if let Err(error) = self.knowledge().values(query, given, variable, take) {
            self.fail(format!("the answer to `{query}` is cut short, because {error}"));
        }
        ids.into_iter().collect()
    }

    fn or_nothing<T: Default>(&self, query: &Query, result: Result<T, ProofError>) -> T {
        result.unwrap_or_else(|error| {
            self.fail(format!("the condition `{query}` counts as false, because {error}"));
            T::default()
        })
    }

    pub fn fail(&self, what: String) {
        self.failures.borrow_mut().insert(what);
    }

    pub fn is_a(&self, id: &Id, class: &str) -> bool {
        self.knowledge().is_a(id, class)
    }

    /// `id`, then what holds it, and so on outward.
    pub fn holders(&self, id: &'a Id) -> impl Iterator<Item = &'a Id> + use<'a> {
        let facts = &self.state.facts;
        std::iter::successors(Some(id), |id| facts.value("in", id)?.as_atom()).take(MAX_CONTAINMENT + 1)
    }

    pub fn place_of(&self, id: &'a Id) -> Option<&'a Id> {
        self.holders(id).last().filter(|outermost| self.is_a(outermost, "place"))
    }

    pub fn phrasebook(&self) -> &'a Phrasebook {
        &self.compiled.definitions.phrasebook
    }
}

impl Nouns for Situation<'_> {
    fn noun(&self, id: &Id) -> Option<Noun> {
        match self.compiled.entity(id) {
            Some(entity) => Some(entity.noun.clone()),
            None => Some(Noun::proper(self.state.facts.value("called", id)?.as_text()?)),
        }
    }

    fn pronoun(&self, id: &Id) -> Pronoun {
        self.state
            .facts
            .value("pronoun", id)
            .and_then(Term::as_atom)
            .map_or(Pronoun::It, |word| Pronoun::of(word))
    }
}
