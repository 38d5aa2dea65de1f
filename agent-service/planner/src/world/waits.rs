//! The world's own moves: time that passes, and automatic actions that must be set off afresh.

use std::collections::BTreeMap;

use troupe_logic::{Fact, Gauges, Name, Term, evaluate};

use super::ground::Move;
use super::rule::MADE;
use crate::plan::UNTIL;
use crate::{Conditions, Step};

/// How many ticks ahead a condition on the time is followed: two days of the usual length.
const HORIZON: i64 = 3600;

/// The most moments that one plan chooses among, and the most conditions on the time that it follows.
const MAX_MOMENTS: usize = 16;
const MAX_CONDITIONS: usize = 64;

/// `$fired(Number)` holds from when an automatic action happens until its condition has lapsed.
const FIRED: &str = "$fired";

/// The act of a move that only notes that a condition has lapsed. It is no part of a plan.
pub(super) const LAPSE: &str = "$lapse";

/// For each condition on the time, whether it holds now and the tick at which that first changes.
#[derive(Default)]
pub(super) struct Clock(BTreeMap<Fact, (bool, Option<i64>)>);

struct At(i64);

impl Gauges for At {
    fn read(&self, name: &Name) -> Option<i64> {
        (name == "tick").then_some(self.0)
    }
}

fn holds_at(condition: &Fact, tick: i64) -> bool {
    let Some((test, [left, right])) = condition.args().first().map(Term::parts) else { return false };
    let (Ok(left), Ok(right)) = (evaluate(left, &At(tick)), evaluate(right, &At(tick))) else { return false };
    match test {
        "<" => left < right,
        ">" => left > right,
        "=<" => left <= right,
        ">=" => left >= right,
        "=:=" => left == right,
        _ => left != right,
    }
}

impl Clock {
    /// Whether the condition holds, unless that is going to change.
    pub fn fixed_value(&mut self, condition: &Fact, now: i64) -> Option<bool> {
        let horizon = if self.0.len() < MAX_CONDITIONS { HORIZON } else { 0 };
        let (holds, change) = *self.0.entry(condition.clone()).or_insert_with(|| {
            let holds = holds_at(condition, now);
            (holds, (now + 1..=now + horizon).find(|tick| holds_at(condition, *tick) != holds))
        });
        change.is_none().then_some(holds)
    }

    pub fn is_true(&self, condition: &Fact) -> bool {
        self.0.get(condition).is_some_and(|(holds, _)| *holds)
    }

    pub fn true_now(&self) -> impl Iterator<Item = &Fact> {
        self.0.iter().filter(|(_, (holds, _))| *holds).map(|(condition, _)| condition)
    }

    /// A move for each tick at which a condition changes. None can follow a later one.
    pub fn moves(&self, now: i64) -> Vec<Move> {
        let changing = || self.0.iter().filter_map(|(condition, (_, change))| Some((condition, (*change)?)));
        let mut moments: Vec<i64> = changing().map(|(_, tick)| tick).collect();
        moments.sort_unstable();
        moments.dedup();
        moments.truncate(MAX_MOMENTS);
        let past = |tick: &i64| Fact::new("$past", [Term::Int(*tick)]);
        let wait = |(index, tick): (usize, &i64)| {
            let changed =
                changing().filter(|(_, change)| change <= tick).map(|(condition, _)| condition.clone());
            let (adds, deletes): (Vec<Fact>, Vec<Fact>) = changed.partition(|fact| holds_at(fact, *tick));
            Move::from(Step {
                when: Conditions { needs: Vec::new(), forbids: vec![past(tick)] },
                adds: adds.into_iter().chain(moments[..=index].iter().map(past)).collect(),
                deletes: deletes.iter().map(|fact| fact.term().clone()).collect(),
                ..Step::by_itself(Term::new(UNTIL, [Term::Int(*tick)]), (tick - now) as u32)
            })
        };
        moments.iter().enumerate().map(wait).collect()
    }
}

/// Lets `step` happen only once for as long as its condition holds. Returns the fact that says that it has
/// happened, and the moves that take that fact away.
pub(super) fn once(step: &mut Step, number: usize) -> (Fact, Vec<Move>) {
    let fired = Fact::new(FIRED, [Term::Int(number as i64)]);
    let lapse = |needs: &[Fact], forbids: &[Fact]| {
        Move::from(Step {
            when: Conditions {
                needs: [needs, std::slice::from_ref(&fired)].concat(),
                forbids: forbids.to_vec(),
            },
            deletes: vec![fired.term().clone()],
            ..Step::by_itself(Term::atom(LAPSE), 0)
        })
    };
    let written = |facts: &[Fact]| Vec::from_iter(facts.iter().filter(|fact| fact.name() != MADE).cloned());
    let (needs, forbids) = (written(&step.when.needs), written(&step.when.forbids));
    let lapses =
        needs.chunks(1).map(|need| lapse(&[], need)).chain(forbids.chunks(1).map(|fact| lapse(fact, &[])));
    let lapses = lapses.collect();
    step.when.forbids.push(fired.clone());
    step.adds.push(fired.clone());
    (fired, lapses)
}
