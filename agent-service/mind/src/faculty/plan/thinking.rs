//! Runs the planner a slice at a time, and watches plans as they are carried out.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};
use troupe_model::{Event, Id, Tick, digest};
use troupe_planner::{Aim, Attempt, Brief, Conditions, Other, Plan, Stance};

use super::{Held, Planning};
use crate::Context;
use crate::faculty::Upshot;

/// The least time that thinking takes, so that it can be seen.
const THINKING_TICKS: u64 = 5;

/// How often it looks whether anything has changed for a plan that is stuck.
const RECHECK_TICKS: u64 = 10;

/// How long it leaves a refused act out of its plans.
const REFUSED_TICKS: u64 = 120;

/// How long it remembers another's plan of which it hears and sees no more.
const REMEMBERED_TICKS: u64 = 240;

/// A longer plan could not be told, nor followed by a listener.
const MAX_STEPS: usize = 64;

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub plan: Name,
    brief: Brief,
    /// Its slices so far, and the tick of the last. A new host does them again, which gives the same search.
    slices: u32,
    worked: Option<Tick>,
    result: Option<Plan>,
    ready: Tick,
    #[serde(skip)]
    attempt: Option<Attempt>,
}

impl Job {
    pub fn new(plan: Name, brief: Brief, ready: Tick) -> Self {
        Self { plan, brief, slices: 0, worked: None, result: None, ready, attempt: None }
    }

    /// One slice a tick.
    fn work(&mut self, cx: &Context<'_>) {
        if self.result.is_none() && self.worked.replace(cx.now) != Some(cx.now) {
            let attempt = self.attempt.get_or_insert_with(|| {
                let mut attempt = Attempt::new(cx.lore, &self.brief);
                (0..self.slices).for_each(|_| _ = attempt.work(cx.lore, &self.brief));
                attempt
            });
            (self.result, self.slices) = (attempt.work(cx.lore, &self.brief), self.slices + 1);
        }
    }
}

impl Planning {
    pub(super) fn think(&mut self, cx: &Context<'_>) -> Vec<Upshot> {
        let is_stuck = |held: &&Held| {
            held.is_modifiable && held.is_blocked() && cx.now.since(held.searched.1) >= RECHECK_TICKS
        };
        let next =
            self.plans.iter().find(|held| held.is_searching()).or_else(|| self.plans.iter().find(is_stuck));
        let (next, is_new) = (next.map(|held| held.plan.id.clone()), self.knowledge.is_blank());
        if self.job.is_none() && (next.is_some() || is_new || self.talk.heard.is_some()) {
            if let Err(question) = self.knowledge.check(cx) {
                return question.into_iter().collect();
            }
            self.job = self.read_player(cx).or_else(|| self.begin(cx, &next?));
        }
        self.job.iter_mut().for_each(|job| job.work(cx));
        if let Some(Job { plan, result: Some(found), .. }) =
            self.job.take_if(|job| job.result.is_some() && job.ready <= cx.now)
        {
            self.conclude(cx, &plan, found);
        }
        Vec::new()
    }

    /// `None` for a plan that is stuck, if nothing has changed since it was last tried.
    fn begin(&mut self, cx: &Context<'_>, id: &Name) -> Option<Job> {
        let held = self.get(id)?;
        let (brief, is_seen) = (self.brief(cx, held), held.is_searching());
        // People's comings and goings change nothing for a plan that is its own.
        let matters = |fact: &&troupe_logic::Fact| {
            fact.subject().is_none_or(|id| id == cx.me || !cx.is_a(id, "person"))
                && !matches!(fact.name(), "spot" | "senses" | "annotated" | "affords")
        };
        let facts: Vec<_> = brief.facts.iter().filter(matters).collect();
        let known =
            digest(&[&serde_json::to_vec(&(facts, brief.schemas.len(), &brief.others, &brief.refused))
                .unwrap_or_default()]);
        let (before, _) = std::mem::replace(&mut self.get_mut(id)?.searched, (known, cx.now));
        (is_seen || before != known)
            .then(|| Job::new(id.clone(), brief, cx.now + if is_seen { THINKING_TICKS } else { 0 }))
    }

    fn brief(&self, cx: &Context<'_>, held: &Held) -> Brief {
        let aims =
            cx.goals().filter(|(name, ..)| held.goals.contains(name)).map(|(name, goal, importance)| Aim {
                who: cx.me.clone(),
                name: name.clone(),
                want: goal.want.term().bound(&cx.bindings()),
                importance,
                words: goal.called.clone(),
                by: Conditions::default(),
            });
        let company = cx.company().filter(|who| {
            held.is_draft && !held.stances.contains_key(*who) && cx.relation(who) != "adversary"
        });
        let stances = company.map(|who| (who.clone(), cx.stance(who))).chain(held.stances.clone());
        let others = stances.map(|(who, stance)| {
            let is_theirs = |other: &&Held| {
                other.plan.author == who
                    && !other.plan.serves(cx.me)
                    && (other.is_intended() || (other.is_blocked() && stance == Stance::Helpful))
            };
            // What others have agreed on is not reopened.
            let plans: Vec<&Held> = self.plans.iter().filter(is_theirs).collect();
            let is_bound = self.plans.iter().any(|other| other.commits(&who));
            let stance = if is_bound && stance != Stance::Rude { Stance::Meek } else { stance };
            Other { plans: plans.into_iter().map(|held| held.plan.clone()).collect(), who, stance }
        });
        let own = self.plans.iter().filter(|other| other.is_own(cx.me) && other.plan.is_complete);
        let refused = self.refused.since(Tick(cx.now.0.saturating_sub(REFUSED_TICKS)));
        Brief {
            me: cx.me.clone(),
            facts: cx.facts().clone(),
            schemas: self.knowledge.schemas.clone(),
            aims: aims.collect(),
            habit: own.flat_map(|other| other.plan.steps.clone()).collect(),
            others: others.collect(),
            is_independent: cx.is_independent(),
            refused: refused.cloned().collect(),
            told: Vec::new(),
        }
    }

    fn conclude(&mut self, cx: &Context<'_>, id: &Name, mut found: Plan) {
        let Some(held) = self.get_mut(id) else { return };
        if found.steps.len() > MAX_STEPS {
            found = Plan { aims: found.aims, missing: vec![Term::atom("too_hard")], ..Plan::default() };
        }
        // To be stuck for a slightly different reason is no news, unless it was thinking hard.
        let is_news = held.is_flawed || found.is_complete;
        let version = held.plan.version + u32::from(is_news);
        held.plan = Plan { id: id.clone(), author: held.plan.author.clone(), version, ..found };
        (held.is_flawed, held.is_broken) = (false, false);
        if is_news {
            held.touched = cx.now;
        }
        self.hear_player(cx, id);
    }

    /// Takes a step that has been done off every plan that has it.
    pub(super) fn tick_off(&mut self, cx: &Context<'_>, actor: &Id, event: &Event) {
        let act = Term::new(&event.act, event.args.iter().cloned());
        for held in self.plans.iter_mut().filter(|held| held.plan.is_complete) {
            let steps = &mut held.plan.steps;
            let fitting = || steps.iter().enumerate().filter(|(_, step)| step.is_done_by(actor, &act));
            let has_told = |(_, step): &(usize, &troupe_planner::Step)| {
                step.adds.iter().all(|fact| cx.facts().contains(fact))
            };
            let first = steps.iter().position(|step| step.actor == *actor);
            let Some((done, _)) =
                fitting().find(has_told).or_else(|| fitting().find(|(index, _)| Some(*index) == first))
            else {
                continue;
            };
            // What it has been a part of, such as a ride, must be over before it goes on.
            if actor != cx.me && steps[done].parties().any(|party| party == cx.me) {
                let takes_ms = cx.lore.action(&event.act).map_or(0, |action| action.takes_ms);
                self.talk.quiet_until = event.tick + u64::from(takes_ms).div_ceil(Tick::MS);
            }
            // Whatever that person had to do before it must have been done out of sight.
            let mut index = 0;
            steps.retain(|step| (index > done || step.actor != *actor, index += 1).0);
            held.touched = cx.now;
        }
    }

    /// Finds the plans that the world has broken, and blames `culprit` for those that matter to it.
    pub(super) fn find_breaks(&mut self, cx: &Context<'_>, culprit: Option<&Id>) {
        let current = self.current(cx).map(|held| held.plan.id.clone());
        let sources: Vec<Plan> =
            self.plans.iter().filter(|held| held.is_intended()).map(|held| held.plan.clone()).collect();
        for held in self.plans.iter_mut().filter(|held| held.is_intended()) {
            let is_mine = Some(&held.plan.id) == current.as_ref();
            let whose = if is_mine { cx.me } else { &held.plan.author };
            // Another's plan can be judged only while they are here, and a plan of its own that waits its turn not yet.
            if !is_mine && (whose == cx.me || !cx.beliefs.in_view.contains(whose)) {
                continue;
            }
            let flaw = held
                .plan
                .flaw(whose, cx.facts())
                .filter(|flaw| flaw.subject().is_none_or(|id| is_mine || cx.beliefs.in_view.contains(id)));
            let awaits_in_vain = is_mine
                && held.plan.steps.iter().any(|step| step.is_awaited)
                && !sources.iter().any(|other| held.plan.depends_on(other));
            if flaw.is_none() && !awaits_in_vain {
                continue;
            }
            (held.is_broken, held.is_flawed) = (true, is_mine);
            // If it did not see who did it, it suspects whoever it knew to be in its way.
            let suspect =
                || sources.iter().find(|other| other.threatens(&held.plan)).map(|other| &other.author);
            let culprit = culprit.or_else(suspect).filter(|who| is_mine && flaw.is_some() && *who != cx.me);
            for (who, aim) in
                culprit.into_iter().flat_map(|who| held.plan.aims.iter().map(move |aim| (who, aim)))
            {
                self.blame.extend((aim.who == *cx.me).then(|| (aim.name.clone(), (who.clone(), cx.now))));
            }
        }
    }

    /// Notices refusals, breaks, goals that are met or given up, and plans that are over.
    pub(super) fn monitor(&mut self, cx: &Context<'_>) {
        if let Some(act) = self.trying.take() {
            self.refused.record(&act, cx.now);
            for held in self
                .plans
                .iter_mut()
                .filter(|held| held.plan.ready(cx.me).is_some_and(|step| step.act == act))
            {
                (held.is_broken, held.is_flawed) = (true, true);
            }
        }

        for (name, goal, _) in cx.goals() {
            let is_over = |(when, _): &(Tick, bool)| {
                goal.again.is_some_and(|again| cx.now.since(*when) >= again.into())
            };
            if self.attained.get(name).is_some_and(is_over) {
                self.attained.remove(name);
                self.fired.forget(|key| key.args().contains(&name.into()));
            }
            if !self.attained.contains_key(name)
                && cx.prove(&goal.when, &cx.bindings()).is_some()
                && cx.prove(&goal.want, &cx.bindings()).is_some()
            {
                let was_planned = self.plans.iter().any(|held| held.pursues(cx.me, name));
                self.attained.insert(name.clone(), (cx.now, was_planned));
                self.blame.remove(name);
            }
        }
        let wanted: BTreeSet<&Name> = self.wanted(cx).map(|(name, _)| name).collect();
        let mut over = Vec::new();
        for held in &mut self.plans {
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
                        || cx.now.since(held.touched) > REMEMBERED_TICKS
                }
                false => had_goals && held.goals.is_empty(),
            };
            over.extend((is_done && !held.is_fragment()).then(|| held.plan.id.clone()));
        }
        over.iter().for_each(|id| self.destroy(id));
        self.find_breaks(cx, None);
    }

    /// The goals that it has not attained and still cares for, each with its importance.
    pub(super) fn wanted<'a, 'b>(
        &'b self,
        cx: &'b Context<'a>,
    ) -> impl Iterator<Item = (&'a Name, i32)> + use<'a, 'b> {
        let open =
            cx.goals().filter(|(name, _, importance)| *importance > 0 && !self.attained.contains_key(*name));
        open.filter(|(_, goal, _)| cx.prove(&goal.when, &cx.bindings()).is_some())
            .map(|(name, _, importance)| (name, importance))
    }
}
