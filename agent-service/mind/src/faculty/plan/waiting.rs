//! Waits for the steps of a plan that happen by themselves.

use troupe_logic::{Fact, Facts, Knowledge, Name, Query, Term};
use troupe_model::{ActionSchema, Id, Tick};
use troupe_planner::Step;

use super::results::{identify, unconfirmed};
use super::{HeldPlan, Planning};
use crate::cycle::{Agenda, Context};
use crate::faculty::Upshot;

/// How late an automatic action may be before the mind stops expecting it.
const GRACE_TICKS: u64 = 3;

/// While it waits, it looks this often whether the wait is over.
const GLANCE_TICKS: u64 = 5;

/// During a longer wait than this it goes about its day, and leaves the rest of the plan until afterwards.
const LONG_TICKS: u64 = 120;

/// Whether an automatic action would end the condition under which a goal is wanted. To wait for it would be pointless.
pub(super) fn would_end(cx: &Context<'_>, schema: &ActionSchema, when: &Query) -> bool {
    let read = cx.definitions.theory.depends_on(when.term());
    let is_read = |effect: &Term| {
        let fact = if let ("not", [fact]) = effect.parts() { fact } else { effect };
        fact.predicate().is_some_and(|own| read.contains(&own))
    };
    schema.cases.iter().filter(|(_, effects)| effects.iter().any(is_read)).any(|(_, effects)| {
        let removals = || effects.iter().filter(|effect| effect.parts().0 == "not").flat_map(Term::args);
        let stays = |fact: &&Fact| !removals().any(|gone| gone.fits(fact.term(), &mut Default::default()));
        let added = effects.iter().filter_map(|effect| Fact::try_from(effect.clone()).ok());
        let facts: Facts = cx.facts().iter().filter(stays).cloned().chain(added).collect();
        let knowledge = Knowledge { theory: &cx.definitions.theory, facts: &facts, gauges: cx };
        knowledge.holds(when, &cx.bindings()) == Ok(false)
    })
}

impl HeldPlan {
    pub(super) fn has_long_wait(&self) -> bool {
        self.plan.steps.iter().map(|step| u64::from(step.after)).sum::<u64>() > LONG_TICKS
    }

    /// The step that `cx.me` can take now.
    pub(super) fn next_step(&self, cx: &Context<'_>) -> Option<&Step> {
        let step = self.plan.ready(cx.me).filter(|step| step.when.unmet(cx.facts()).is_none())?;
        let is_unasked = self.is_own(cx.me) && step.parties().any(|who| who != cx.me);
        let is_early = self.has_long_wait() && {
            let leads = self.plan.leading_to(Step::is_automatic);
            !self.plan.steps.iter().zip(leads).any(|(other, leads)| leads && std::ptr::eq(other, step))
        };
        (!is_unasked && !is_early).then_some(step)
    }

    /// Takes off the first automatic step that has happened, or that must have happened out of sight.
    fn tick_off_automatic(&mut self, cx: &Context<'_>) -> Option<Vec<Upshot>> {
        let steps = self.plan.steps.iter().enumerate();
        let mut next = steps.filter(|(index, step)| step.is_automatic() && self.plan.is_next(*index));
        let (rest, upshots) = next.find_map(|(index, step)| {
            let mut rest = self.plan.clone();
            rest.steps.remove(index);
            if let Some(tick) = step.until() {
                return (tick <= cx.now).then(|| (rest, Vec::new()));
            }
            let mut upshots = identify(cx, &mut rest);
            let effects = unconfirmed(cx, step, &rest);
            let is_due = self.expected.iter().any(|(act, due)| *act == step.act && *due <= cx.now);
            let has_happened = !effects.is_contradicted && (effects.unseen.is_empty() || is_due);
            upshots.extend(effects.unseen);
            has_happened.then_some((rest, upshots))
        })?;
        let waits = |steps: &[Step], act: &Term| steps.iter().filter(|step| step.act == *act).count();
        self.expected.retain(|(act, _)| waits(&rest.steps, act) == waits(&self.plan.steps, act));
        (self.plan, self.touched) = (rest, cx.now);
        Some(upshots)
    }

    /// Notes when each automatic step whose conditions hold is due.
    fn expect(&mut self, cx: &Context<'_>) {
        let started = self.plan.steps.iter().enumerate().filter(|(index, step)| {
            step.is_automatic() && self.plan.is_next(*index) && step.when.unmet(cx.facts()).is_none()
        });
        let due = |step: &Step| {
            let known = self.expected.iter().find(|(act, _)| *act == step.act).map(|(_, due)| *due);
            step.until().or(known).unwrap_or(cx.now + u64::from(step.after) + GRACE_TICKS)
        };
        self.expected = started.map(|(_, step)| (step.act.clone(), due(step))).collect();
    }
}

impl Planning {
    /// Keeps each plan up with what has been made and what has happened. The upshots must be believed before
    /// any plan is judged.
    pub(super) fn keep_up(&mut self, cx: &Context<'_>) -> Vec<Upshot> {
        let mut upshots = Vec::new();
        for held in self.plans.iter_mut().filter(|held| held.plan.is_complete) {
            let is_mine = held.is_own(cx.me) || held.commits(cx.me);
            let mut learned = identify(cx, &mut held.plan);
            while learned.is_empty()
                && let Some(more) = held.tick_off_automatic(cx)
            {
                learned = more;
            }
            held.expect(cx);
            if !is_mine || !held.is_sound() {
                held.is_waiting = false;
                continue;
            }
            if learned.is_empty()
                && let Some((act, _)) = held.expected.iter().find(|(_, due)| *due <= cx.now)
            {
                held.missed.insert(act.clone());
                held.expected.clear();
                (held.is_broken, held.is_flawed) = (true, true);
            }
            held.is_waiting = !held.expected.is_empty() && held.next_step(cx).is_none();
            if held.is_waiting {
                (held.has_waited, held.touched) = (true, cx.now);
            }
            upshots.extend(learned);
        }
        upshots
    }

    /// An automatic step whose effects are out of sight is due as soon as it is heard to happen.
    pub(super) fn witness_automatic(&mut self, cx: &Context<'_>, act: &Name) {
        for HeldPlan { plan, expected, .. } in &mut self.plans {
            let mut such =
                plan.steps.iter().filter(|step| step.is_automatic() && step.act.name() == Some(act));
            if let (Some(step), None) = (such.next(), such.next())
                && !unconfirmed(cx, step, plan).is_contradicted
            {
                expected.iter_mut().filter(|(act, _)| *act == step.act).for_each(|(_, due)| *due = cx.now);
            }
        }
    }

    /// Wakes it in time, and keeps it where it is if what it waits for needs it there.
    pub(super) fn attend_to_waits(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        for held in self.plans.iter().filter(|held| held.is_waiting) {
            let due: Option<Tick> = held.expected.iter().map(|(_, due)| *due).min();
            agenda.wake_by(due.unwrap_or(cx.now).clamp(cx.now + 1, cx.now + GLANCE_TICKS));
            let mut expected =
                held.plan.steps.iter().filter(|step| held.expected.iter().any(|(act, _)| *act == step.act));
            if expected.any(|step| step.when.needs.iter().any(|need| is_whereabouts(need, cx.me))) {
                agenda.preoccupy("it must stay here until something happens");
            }
        }
    }
}

pub(super) fn is_whereabouts(fact: &Fact, who: &Id) -> bool {
    fact.name() == "in" && fact.subject() == Some(who)
}
