//! Actions that happen by themselves.
//!
//! A timer is the fact `'$timer'(Due, Act, Values)`, so it is journaled like any other change.
//! Its first argument is a number, so nobody perceives it, and the earliest sorts first.

use std::collections::BTreeSet;

use troupe_logic::{Bindings, Fact, Predicate, Term};
use troupe_model::Changes;

use super::{Changed, Origin, Runtime, Situation};

pub(crate) const TIMER: &str = "$timer";

/// The due time of a timer that has fired, and will not again until its condition has lapsed.
const SPENT: i64 = i64::MAX;

/// The most actions that fire for one cause. The rest wait, so that two that set each other off
/// cannot hold up the world.
const MAX_FIRINGS: usize = 256;

impl Situation<'_> {
    fn timer(&self, after: Option<u32>, act: Term, values: Term) -> Fact {
        let due = after.map_or(SPENT, |ticks| (self.now + ticks.into()).0.try_into().unwrap_or(SPENT));
        Fact::new(TIMER, [Term::Int(due), act, values])
    }

    /// Starts a timer for each condition that has become true, and stops those that have lapsed.
    pub(super) fn set_timers(&self, changed: &Changed, following: &mut Changes) {
        if changed.is_none() {
            let gone = |timer: &&Fact| {
                let action = timer.args()[1].as_atom().and_then(|act| self.compiled.action(act));
                action.is_none_or(|action| self.compiled.actions[action].trigger.is_none())
            };
            following.removed.extend(self.state.facts.all(TIMER, 3).iter().filter(gone).cloned());
        }
        let automatic = &self.compiled.automatic;
        let concerned: BTreeSet<&usize> = match changed {
            Some(changed) => changed.iter().filter_map(|topic| automatic.get(topic)).flatten().collect(),
            None => automatic.values().flatten().collect(),
        };
        for &index in concerned {
            let (action, signature) =
                (&self.compiled.actions[index], &self.compiled.definitions.actions[index]);
            let Some(trigger) = &action.trigger else { continue };

            let values = |found: Bindings| {
                Term::list(
                    trigger
                        .variables
                        .iter()
                        .map(|name| found.get(name).cloned().unwrap_or(Term::atom("nothing"))),
                )
            };
            let mut holding: BTreeSet<Term> =
                self.all(&trigger.when, &Bindings::default()).into_iter().map(values).collect();
            let act = Term::from(&signature.act);
            let running = self.state.facts.with_second(TIMER, 3, &act).iter();
            following.removed.extend(running.filter(|timer| !holding.remove(&timer.args()[2])).cloned());
            // A timer nests its values two deeper, and must still be a fact that can be stored.
            holding.retain(|values| values.depth() < troupe_logic::MAX_DEPTH);
            following.added.extend(
                holding.into_iter().map(|values| self.timer(Some(trigger.after), act.clone(), values)),
            );
        }
    }
}

impl Runtime {
    /// Looks again at the conditions that read `tick`, and fires what is due.
    pub fn pass_time(&mut self) {
        self.change_quietly(Changes::default(), Some([Predicate::new("tick", 0).into()].into()));
        self.end_roles();
        self.fire_timers();
    }

    pub fn fire_timers(&mut self) {
        for _ in 0..MAX_FIRINGS {
            let due = |timer: &&Fact| timer.args()[0].as_int().is_some_and(|due| due as u64 <= self.now.0);
            let mut timers = self.state.facts.all(TIMER, 3).iter().take_while(due);
            if let Some(timer) = timers.find(|timer| self.situation().stopped_since(timer).is_none()).cloned()
            {
                self.fire(timer);
            } else if !self.start_beats() {
                return;
            }
        }
        let next = self
            .state
            .facts
            .all(TIMER, 3)
            .first()
            .map(|timer| timer.args()[1].to_string())
            .unwrap_or_default();
        self.situation().fail(format!("more than {MAX_FIRINGS} automatic actions were due at once; do [action.{next}] and another set each other off?"));
    }

    fn fire(&mut self, timer: Fact) {
        let (compiled, [_, act, values]) = (self.compiled.clone(), timer.args()) else { return };
        let mut rewound = Changes { removed: vec![timer.clone()], added: Vec::new() };
        if let Some(action) = act.as_atom().and_then(|act| compiled.action(act))
            && let Some(trigger) = &compiled.actions[action].trigger
        {
            rewound.added.push(self.situation().timer(trigger.every, act.clone(), values.clone()));
            let given = trigger.variables.iter().zip(values.args());
            let given =
                given.fold(Bindings::default(), |given, (name, value)| given.with(name, value.clone()));
            if self.enact(action, given, rewound.clone(), Origin::world()).is_ok() {
                return;
            }
        }
        self.change_quietly(rewound, Some(BTreeSet::new()));
    }
}
