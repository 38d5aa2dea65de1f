//! Watches plans as they are carried out: steps that are done, plans that break, and goals that are met.

use std::collections::BTreeSet;

use troupe_logic::{Fact, Name, Term};
use troupe_model::{Event, Id, Tick};
use troupe_planner::{Plan, Step};

use super::favours::helper;
use super::results::{identify, unconfirmed};
use super::talk::Changes;
use super::traits;
use super::waiting::is_whereabouts;
use super::{HeldPlan, Planning};
use crate::cycle::Context;
use crate::faculty::Upshot;
use crate::memory::Opinion;

/// How long it remembers another's plan of which it hears and sees no more.
const REMEMBERED_TICKS: u64 = 240;

/// How long somebody who has come back has to say how it went.
const REPORT_TICKS: u64 = 25;

/// What to tell each absent person whose goal `step` has just met.
fn news(cx: &Context<'_>, plan: &Plan, step: &Step) -> Vec<HeldPlan> {
    let absent = plan.aims.iter().filter(|aim| !cx.beliefs.in_view().contains(&aim.who));
    let met = absent.filter(|aim| {
        aim.by.needs.iter().any(|need| step.adds.contains(need)) && aim.by.unmet(cx.facts()).is_none()
    });
    met.map(|aim| {
        let told = Plan {
            id: format!("{}_{}_{}", plan.id, aim.who, aim.name).into(),
            author: cx.me.clone(),
            facts: aim.by.needs.clone(),
            said: aim.words.clone(),
            ..Plan::default()
        };
        HeldPlan { news_for: Some(aim.who.clone()), ..HeldPlan::new(told, cx.now) }
    })
    .collect()
}

impl Planning {
    /// Takes a step that has been done off every plan that has it.
    pub(super) fn tick_off(
        &mut self,
        cx: &Context<'_>,
        actor: &Id,
        event: &Event,
        changes: &mut Changes<'_>,
    ) {
        if self.plans.is_empty() {
            return;
        }
        let mut to_tell = Vec::new();
        let act = Term::new(&event.act, event.args.iter().cloned());
        for held in self.plans.iter_mut().filter(|held| held.plan.is_complete) {
            let steps = &mut held.plan.steps;
            let fitting = || steps.iter().enumerate().filter(|(_, step)| step.is_done_by(actor, &act));
            let has_told =
                |(_, step): &(usize, &Step)| step.adds.iter().all(|fact| cx.facts().contains(fact));
            let first = steps.iter().position(|step| step.actor == *actor);
            let Some((done, _)) =
                fitting().find(has_told).or_else(|| fitting().find(|(index, _)| Some(*index) == first))
            else {
                continue;
            };
            // What it has been a part of, such as a ride, must be over before it goes on.
            if actor != cx.me && steps[done].parties().any(|party| party == cx.me) {
                let takes_ms = cx.definitions.action(&event.act).map_or(0, |action| action.takes_ms);
                changes.talk.to_mut().quiet_until = event.tick + u64::from(takes_ms).div_ceil(Tick::MS);
            }
            // Whatever that person had to do before it must have been done out of sight.
            let unseen = steps[..done].iter().filter(|step| step.actor == *actor && actor != cx.me);
            let added = unseen.flat_map(|step| &step.adds).filter(|fact| fact.name() != "in");
            changes.upshots.extend(added.cloned().map(Upshot::Told));
            let (step, mut index) = (steps[done].clone(), 0);
            steps.retain(|step| (index > done || step.actor != *actor, index += 1).0);
            if held.is_own(cx.me)
                && let Some(who) = helper(&step, cx.me)
            {
                self.asked.remove(who);
                held.is_promised &= held.helper(cx.me) == Some(who);
            }
            if actor == cx.me {
                changes.upshots.extend(identify(cx, &mut held.plan));
                let effects = unconfirmed(cx, &step, &held.plan);
                // The world may have chosen another of several things that would do, or stored another time.
                if effects.is_contradicted && held.is_own(cx.me) && held.is_sound() {
                    held.renew();
                } else if !effects.is_contradicted {
                    changes.upshots.extend(effects.unseen);
                }
            }
            if actor == cx.me && held.is_frozen {
                to_tell.extend(news(cx, &held.plan, &step));
            }
            held.touched = cx.now;
        }
        for news in to_tell {
            self.hold(news);
        }
    }

    /// Finds the plans that the world has broken, and blames `culprit` for those that matter to it.
    pub(super) fn find_breaks(&mut self, cx: &Context<'_>, culprit: Option<&Id>, changes: &mut Changes<'_>) {
        let learned = self.keep_up(cx);
        if !learned.is_empty() {
            return changes.upshots.extend(learned);
        }
        let current = self.current(cx).map(|held| held.plan.id.clone());
        let sources: Vec<Plan> =
            self.plans.iter().filter(|held| held.is_intended()).map(|held| held.plan.clone()).collect();
        for held in self.plans.iter_mut().filter(|held| held.is_intended() && held.trusted_until.is_none()) {
            let is_mine = Some(&held.plan.id) == current.as_ref();
            let whose = if is_mine { cx.me } else { &held.plan.author };
            // Another's plan can be judged only while they are here, and a plan of its own that waits its turn not yet.
            if !is_mine && (whose == cx.me || !cx.beliefs.in_view().contains(whose)) {
                continue;
            }
            let flaw = held
                .plan
                .flaw(whose, cx.facts())
                .filter(|flaw| flaw.subject().is_none_or(|id| is_mine || cx.beliefs.in_view().contains(id)));
            let awaits_in_vain = is_mine
                && held.plan.steps.iter().any(|step| step.is_awaited && !step.is_automatic())
                && !sources.iter().any(|other| held.plan.depends_on(other));
            if flaw.is_none() && !awaits_in_vain {
                continue;
            }
            // It may have wandered off while it waited, and a helper is free to move before being asked.
            let has_moved = |who: &Id| flaw.as_ref().is_some_and(|flaw| is_whereabouts(flaw, who));
            let helper = held.helper(cx.me).filter(|_| held.is_own(cx.me));
            if is_mine && held.is_waiting && has_moved(cx.me) {
                continue;
            } else if is_mine && ((held.has_waited && has_moved(cx.me)) || helper.is_some_and(has_moved)) {
                held.renew();
                continue;
            }
            let is_seen = |fact: &Fact| fact.subject().is_some_and(|id| cx.beliefs.in_view().contains(id));
            if is_mine
                && flaw.is_some()
                && held.has_parted
                && helper.is_none()
                && let Some(state) = held.plan.catch_up(cx.me, cx.facts(), is_seen)
            {
                changes.upshots.extend(
                    cx.facts().iter().filter(|fact| !state.contains(fact)).cloned().map(Upshot::Denied),
                );
                changes.upshots.extend(
                    state.iter().filter(|fact| !cx.facts().contains(fact)).cloned().map(Upshot::Told),
                );
                held.touched = cx.now;
                continue;
            }
            (held.is_broken, held.is_flawed) = (true, is_mine);
            // If it did not see who did it, it suspects whoever it knew to be in its way.
            let suspect =
                || sources.iter().find(|other| other.threatens(&held.plan)).map(|other| &other.author);
            let culprit = culprit.or_else(suspect).filter(|who| is_mine && flaw.is_some() && *who != cx.me);
            if let Some(who) = culprit {
                let wholes = sources.iter().filter(|whole| held.plan.is_part_of(whole)).chain([&held.plan]);
                for aim in wholes.flat_map(|whole| &whole.aims).filter(|aim| aim.who == *cx.me) {
                    changes.think(Opinion::Blames(who.clone(), aim.name.clone()));
                }
            }
        }
    }

    /// Notices refusals, breaks, goals that are met or given up, and plans that are over.
    pub(super) fn monitor(&mut self, cx: &Context<'_>, changes: &mut Changes<'_>) {
        if let Some(act) = self.trying.take() {
            let here = cx.beliefs.whereabouts(cx.me).map(Term::from);
            self.refused.record(&Term::list([act.clone()].into_iter().chain(here)), cx.now);
            for held in self
                .plans
                .iter_mut()
                .filter(|held| held.plan.ready(cx.me).is_some_and(|step| step.act == act))
            {
                (held.is_broken, held.is_flawed) = (true, true);
            }
        }

        for (name, goal, _) in traits::goals(cx) {
            let is_over = |(when, _): &(Tick, bool)| {
                goal.again.is_some_and(|again| cx.now.since(*when) >= again.into())
            };
            // The next time that it is wanted is a new case, however this one turned out.
            if self.attained.get(name).map_or_else(|| cx.prove(&goal.when, &cx.bindings()).is_none(), is_over)
            {
                self.attained.remove(name);
                self.fired.forget(|key| key.args().contains(&name.into()));
            }
            if !self.attained.contains_key(name)
                && cx.prove(&goal.when, &cx.bindings()).is_some()
                && cx.prove(&goal.want, &cx.bindings()).is_some()
            {
                let was_planned = self.plans.iter().any(|held| held.pursues(cx.me, name));
                self.attained.insert(name.clone(), (cx.now, was_planned));
                self.asked.clear();
                changes.think(Opinion::Forgives(name.clone()));
            }
        }
        let wanted: BTreeSet<&Name> = self.wanted(cx).map(|(name, _)| name).collect();
        let mut over = Vec::new();
        for held in &mut self.plans {
            let is_away = |step: &Step| !step.is_automatic() && !cx.beliefs.in_view().contains(&step.actor);
            if let Some(who) = held.sought.as_ref().filter(|_| held.is_sound()) {
                held.looked_in.extend(cx.beliefs.whereabouts(cx.me).cloned());
                let is_found = cx.is_a(who, "person") && cx.beliefs.place_of(who).is_some();
                if held.plan.steps.is_empty() || is_found {
                    held.looked = cx.now;
                    held.renew();
                }
            }
            held.has_parted |= held.plan.steps.iter().any(is_away);
            if !held.commits(cx.me) || held.plan.ready(cx.me).is_some() {
                held.trusted_until = None;
            } else if held.plan.steps.iter().any(is_away) {
                held.trusted_until = Some(cx.now + REPORT_TICKS);
            }
            let is_party = |who: &Id| held.plan.parties().contains(who);
            held.trusted_until.take_if(|due| cx.postponed(*due, REPORT_TICKS, is_party) <= cx.now);
            let had_goals = !held.goals.is_empty();
            held.goals.retain(|goal| wanted.contains(goal));
            held.plan.aims.retain(|aim| aim.who != *cx.me || wanted.contains(&aim.name));
            let is_done = match held.is_frozen || held.plan.author != *cx.me {
                true if held.plan.serves(cx.me) => false,
                true if held.commits(cx.me) => held
                    .plan
                    .steps
                    .iter()
                    .filter(|step| !step.is_awaited)
                    .all(|step| step.parties().all(|who| who != cx.me)),
                true => {
                    (held.plan.is_complete && held.plan.steps.is_empty())
                        || held.untouched_for(cx) > REMEMBERED_TICKS
                }
                false => had_goals && held.goals.is_empty(),
            };
            over.extend((is_done && !held.is_fragment()).then(|| held.plan.id.clone()));
        }
        over.iter().for_each(|id| self.destroy(id));
        let is_gone = |value: &Term| match value.args() {
            [Term::Atom(id), Term::Int(_)] => self.plans.iter().all(|held| held.plan.id != *id),
            _ => false,
        };
        let long_ago = Tick(cx.now.0.saturating_sub(REMEMBERED_TICKS));
        self.fired.forget_before(long_ago, |key| key.args().iter().any(is_gone));
        self.find_breaks(cx, None, changes);
    }

    /// The goals that it has not attained and still cares for, each with its importance.
    pub(super) fn wanted<'a, 'b>(
        &'b self,
        cx: &'b Context<'a>,
    ) -> impl Iterator<Item = (&'a Name, i32)> + use<'a, 'b> {
        let open = traits::goals(cx)
            .filter(|(name, _, importance)| *importance > 0 && !self.attained.contains_key(*name));
        open.filter(|(_, goal, _)| cx.prove(&goal.when, &cx.bindings()).is_some())
            .map(|(name, _, importance)| (name, importance))
    }
}
