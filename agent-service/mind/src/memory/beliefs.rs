//! What a mind takes to be true. A belief lasts until it is contradicted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use troupe_language::spaced;
use troupe_logic::{Bindings, Fact, Facts, Knowledge, Query, Term, Theory};
use troupe_model::{Answer, Id, Sight, is_default};

use crate::memory::derived::Derived;

/// Past this many, a mind forgets all that it does not perceive.
const MAX_BELIEFS: usize = 4096;

/// Of the things that have gone from where it left them, it remembers this many.
const MAX_MISSING: usize = 8;

static PERCEIVES: LazyLock<Query> =
    LazyLock::new(|| Query::new(Term::new("perceives", [Term::var("Who"), Term::var("What")])));

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Beliefs {
    facts: Facts,
    in_view: BTreeSet<Id>,
    /// Whether its `affords/2` facts are current, or have been asked for.
    pub knows_affordances: bool,

    /// The facts that it has not seen, but knows of itself or guesses of others.
    supposed: Vec<Fact>,
    /// The things that it has found missing, the latest last. Most have been eaten or thrown away.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    missing: Vec<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    given: GivenFacts,
    /// What it knows of only because the pack says so, and has yet to perceive.
    #[serde(default, skip_serializing_if = "is_default")]
    unseen: BTreeSet<Id>,
    /// For each occasion that it hosts, who has known of it from the start. This comes with each lease.
    #[serde(skip)]
    pub guest_lists: BTreeMap<Id, BTreeSet<Id>>,
    /// Whatever changes the facts, the view or the conversation partner must clear it.
    #[serde(skip)]
    pub derived: Derived,
}

/// The facts of a character's `knows`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct GivenFacts {
    /// How the places that it knows were at the start, with all that was in them.
    pub familiar: BTreeSet<Fact>,
    pub told: BTreeSet<Fact>,
    /// The world has no facts of their predicates, so nothing that it sees can contradict these.
    pub private: BTreeSet<Fact>,
}

impl Beliefs {
    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    /// Whether the character has yet to perceive anything.
    pub fn is_blank(&self) -> bool {
        self.facts.all("kind", 2).iter().filter_map(Fact::subject).all(|id| self.unseen.contains(id))
    }

    /// Whether it has perceived `id` or been told all about it, and not only heard its name.
    pub fn is_familiar(&self, id: &Id) -> bool {
        let mut kinds = self.facts.with_first("kind", 2, &id.into()).iter();
        kinds.any(|kind| !self.unseen.contains(id) || self.given.familiar.contains(kind))
    }

    /// Takes in what the pack gives it, or only the difference if it has been given facts before. What it has
    /// seen of a place for itself stands.
    pub fn give(&mut self, given: GivenFacts) {
        let old = std::mem::replace(&mut self.given, given.clone());
        let kinds = given.familiar.iter().chain(&given.told).filter(|fact| fact.name() == "kind");
        let new = kinds.filter(|kind| !old.familiar.contains(kind) && !old.told.contains(kind));
        self.unseen.extend(
            new.filter_map(Fact::subject).filter(|id| self.facts.value("kind", id).is_none()).cloned(),
        );
        let unseen = self.unseen.clone();
        let is_unseen = |fact: &&Fact| fact.subject().is_some_and(|id| unseen.contains(id));
        let is_name = |fact: &Fact| matches!(fact.name(), "called" | "kind" | "pronoun");
        let untold = old.told.difference(&given.told).filter(|fact| is_unseen(fact) || !is_name(fact));
        for fact in old.familiar.difference(&given.familiar).filter(is_unseen).chain(untold) {
            self.deny(fact);
        }
        for fact in old.private.difference(&given.private) {
            self.facts.remove(fact);
        }
        for fact in given.familiar.difference(&old.familiar).filter(is_unseen) {
            self.replace(fact.clone());
        }
        for fact in given.told.difference(&old.told) {
            self.hear(fact.clone());
        }
        for fact in given.private {
            self.facts.insert(fact);
        }
        self.unseen.retain(|id| self.facts.value("kind", id).is_some());
        self.derived = Derived::default();
    }

    /// An exit of a place that it does not know is taken to be open, until it sees the place.
    fn presume_way(&mut self, fact: &Fact) {
        if let ("exit", [Term::Atom(from), _, _]) = fact.term().parts()
            && !self.is_familiar(from)
        {
            self.facts.insert(Fact::new("way", fact.args().iter().cloned()));
        }
    }

    pub fn private(&self) -> &BTreeSet<Fact> {
        &self.given.private
    }

    pub fn in_view(&self) -> &BTreeSet<Id> {
        &self.in_view
    }

    pub fn see(&mut self, me: &Id, theory: &Theory, sight: &Sight) {
        self.derived = Derived::default();
        self.forget_affordances();
        // Whoever goes out of sight will not stay put.
        let moved = sight.vanished.iter().flat_map(|id| self.facts.with_first("spot", 2, &id.into()));
        let stale: Vec<Fact> =
            sight.appeared.iter().flat_map(|id| self.facts.about(id)).chain(moved).cloned().collect();
        for fact in stale.iter().chain(&sight.changes.removed) {
            self.facts.remove(fact);
        }
        for fact in sight.changes.added.iter().chain(&self.supposed).chain(&self.given.private) {
            self.facts.insert(fact.clone());
        }
        for id in &sight.appeared {
            self.unseen.remove(id);
        }
        for fact in &sight.changes.added {
            self.presume_way(fact);
        }
        for id in &sight.vanished {
            self.in_view.remove(id);
        }
        self.in_view.extend(sight.appeared.iter().cloned());
        if !sight.appeared.is_empty() {
            self.notice_missing(me, theory);
            self.facts.shrink();
        }
        if self.facts.count() > MAX_BELIEFS {
            let present =
                self.facts.iter().filter(|fact| fact.subject().is_none_or(|id| self.in_view.contains(id)));
            self.facts = present.chain(&self.given.private).cloned().collect();
            self.unseen.clear();
        }
    }

    /// Believes a fact on somebody's word, unless its subject is in view.
    pub fn hear(&mut self, fact: Fact) {
        self.derived = Derived::default();
        if fact.subject().is_none_or(|id| !self.in_view.contains(id)) {
            self.presume_way(&fact);
            self.replace(fact);
        }
    }

    /// Adds a fact. A thing is in only one place.
    fn replace(&mut self, fact: Fact) {
        if let ("in", [thing, _]) = fact.term().parts() {
            for old in self.facts.with_first("in", 2, thing).to_vec() {
                self.facts.remove(&old);
            }
        }
        self.facts.insert(fact);
    }

    pub fn deny(&mut self, fact: &Fact) {
        self.derived = Derived::default();
        if fact.subject().is_none_or(|id| !self.in_view.contains(id)) {
            self.facts.remove(fact);
        }
    }

    /// Replaces the supposed facts. Returns whether they have changed.
    pub fn suppose(&mut self, supposed: Vec<Fact>) -> bool {
        let is_new = supposed != self.supposed;
        if is_new {
            self.derived = Derived::default();
            self.supposed.iter().for_each(|fact| _ = self.facts.remove(fact));
            supposed.iter().for_each(|fact| _ = self.facts.insert(fact.clone()));
            self.supposed = supposed;
        }
        is_new
    }

    pub fn forget_affordances(&mut self) {
        for fact in self.facts.all("affords", 2).to_vec() {
            self.derived = Derived::default();
            self.facts.remove(&fact);
        }
        self.knows_affordances = false;
    }

    pub fn learn_affordances(&mut self, answer: &Answer) {
        let afforded = answer.annotations.iter().filter(|annotation| annotation.kind() == "affordance");
        for fact in afforded.filter_map(|annotation| {
            Term::new("affords", annotation.what.args().iter().cloned()).try_into().ok()
        }) {
            self.derived = Derived::default();
            self.facts.insert(fact);
        }
    }

    /// Forgets the whereabouts of whatever the character should perceive by its beliefs, and does not.
    fn notice_missing(&mut self, me: &Id, theory: &Theory) {
        let (mut expected, given) = (Vec::new(), Bindings::default().with("Who", me));
        // The world reports a rule that fails, and what was found before it failed is still expected.
        let _ = Knowledge::new(theory, &self.facts)
            .values(&PERCEIVES, &given, "What", |what| expected.push(what));
        for missing in
            expected.into_iter().filter(|id| id.as_atom().is_some_and(|id| !self.in_view.contains(id)))
        {
            // Whoever has gone has taken their things along.
            let has_gone = |who: &Id| {
                !self.in_view.contains(who) && Knowledge::new(theory, &self.facts).is_a(who, "person")
            };
            if missing.as_atom().is_some_and(|id| self.holders(id).any(has_gone)) {
                continue;
            }
            if let Some(whereabouts) = self.facts.with_first("in", 2, &missing).first().cloned() {
                self.facts.remove(&whereabouts);
                let is_thing = |id: &&Id| Knowledge::new(theory, &self.facts).is_a(id, "thing");
                self.missing.extend(missing.as_atom().filter(is_thing).cloned());
            }
        }
        self.missing.retain(|id| self.facts.value("in", id).is_none());
        for id in self.missing.drain(..self.missing.len().saturating_sub(MAX_MISSING)) {
            let known: Vec<Fact> = self.facts.about(&id).cloned().collect();
            known.iter().for_each(|fact| _ = self.facts.remove(fact));
        }
    }

    /// What holds `id`, what holds that, and so on outward.
    pub fn holders<'a>(&'a self, id: &'a Id) -> impl Iterator<Item = &'a Id> {
        // Beliefs of different ages can make a ring, so the walk is bounded.
        std::iter::successors(Some(id), |id| self.facts.value("in", id)?.as_atom()).take(64).skip(1)
    }

    pub fn place_of<'a>(&'a self, id: &'a Id) -> Option<&'a Id> {
        self.holders(id).last()
    }

    /// The place where the mind's own character is.
    pub fn whereabouts(&self, me: &Id) -> Option<&Id> {
        self.derived.place.get_or_init(|| self.place_of(me).cloned()).as_ref()
    }

    /// The status that it believes `who` to have, or else 0.
    pub fn status(&self, who: &Id) -> i32 {
        let status = self.facts.value("status", who).and_then(Term::as_int).unwrap_or(0);
        status.clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }

    /// What to call `id` in speech.
    pub fn called(&self, id: &Id) -> String {
        self.facts
            .value("called", id)
            .and_then(Term::as_text)
            .map_or_else(|| spaced(id), |name| name.to_string())
    }
}
