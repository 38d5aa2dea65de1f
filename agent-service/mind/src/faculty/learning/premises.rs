//! Chooses what a teacher must tell its pupil of things that neither can see from where they stand.

use std::collections::BTreeSet;

use troupe_logic::{Fact, Facts, Knowledge, Term};
use troupe_model::{Id, Step, payload};

use crate::cycle::{Context, routes};
use crate::faculty::duty::Duty;

/// The most that one lesson's premises take, as text. The rest of a payload is for its punctuation.
const MAX_BYTES: usize = payload::MAX_BYTES / 2;

const MAX_PRIVATE: usize = 64;

/// What the proof of `example` needs, and the name of all else that `duty` speaks of, with the way to it.
pub(super) fn premises(cx: &Context<'_>, duty: &Duty, example: &Id) -> Vec<Fact> {
    let is_afar = |id: &Id| !cx.beliefs.in_view().contains(id) && cx.facts().value("kind", id).is_some();
    let needed = needed(cx, duty, example, &is_afar);
    let chosen = cx.prove(&duty.when, &cx.bindings().with("Thing", example)).unwrap_or_default();
    let spoken = duty
        .steps
        .iter()
        .map(Step::to_term)
        .chain([duty.when.term().clone()])
        .map(|term| term.bound(&chosen));
    let mut named = needed.clone();
    Term::list(spoken.chain(duty.theory.clone())).walk(&mut |part| named.extend(part.as_atom().cloned()));

    let read = duty.predicates(cx.definitions);
    let mut told: Vec<&Fact> = Vec::new();
    for id in named.iter().filter(|id| is_afar(id)) {
        for id in [id].into_iter().chain(cx.beliefs.holders(id)).filter(|id| is_afar(id)) {
            told.extend(cx.facts().about(id).filter(|fact| match fact.name() {
                "called" | "in" | "pronoun" => true,
                // Whoever knows a place's kind takes it for one that need not be explored.
                "kind" => needed.contains(id) || !cx.is_a(id, "place"),
                _ => fact.term().predicate().is_some_and(|predicate| read.contains(&predicate)),
            }));
        }
        told.extend(routes::route(cx, id));
    }
    let (mut seen, mut bytes) = (BTreeSet::new(), 0);
    let fitting = told.into_iter().filter(|fact| seen.insert(*fact)).take_while(|fact| {
        bytes += fact.to_string().len();
        bytes <= MAX_BYTES
    });
    fitting.cloned().collect()
}

/// What the duty's rule reads that nobody could see, and that only the teacher was given. A pupil keeps it with the rule.
pub(super) fn private_facts<'a>(cx: &Context<'a>, duty: &Duty) -> impl Iterator<Item = &'a Fact> + use<'a> {
    let read = duty.predicates(cx.definitions);
    let is_read =
        move |fact: &&Fact| fact.term().predicate().is_some_and(|predicate| read.contains(&predicate));
    cx.beliefs.private().iter().filter(is_read).take(MAX_PRIVATE)
}

/// Things that are out of sight, and without which the duty would not apply to `example`.
fn needed(cx: &Context<'_>, duty: &Duty, example: &Id, is_afar: &dyn Fn(&Id) -> bool) -> Vec<Id> {
    let (given, (theory, query)) = (cx.bindings().with("Thing", example), duty.test(cx.definitions));
    let applies = |facts: &Facts| {
        let knowledge = Knowledge { theory, facts, gauges: cx };
        [query, &duty.when].into_iter().all(|query| knowledge.holds(query, &given) == Ok(true))
    };
    if applies(&cx.facts().iter().filter(|fact| !fact.subject().is_some_and(is_afar)).cloned().collect()) {
        return Vec::new();
    }
    let mut facts = cx.facts().clone();
    let afar = BTreeSet::from_iter(
        cx.facts().all("kind", 2).iter().filter_map(Fact::subject).filter(|id| is_afar(id)),
    );
    let is_needed = |id: &&Id| {
        cx.facts().about(id).for_each(|fact| _ = facts.remove(fact));
        let is_needed = !applies(&facts);
        if is_needed {
            cx.facts().about(id).for_each(|fact| _ = facts.insert(fact.clone()));
        }
        is_needed
    };
    afar.into_iter().filter(is_needed).cloned().collect()
}
