//! Runs the planner a slice at a time.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};
use troupe_model::{Id, Tick, digest};
use troupe_planner::{Aim, Attempt, Brief, Conditions, Other, Plan, Stance};

use super::hearsay::go_and_see;
use super::talk::{Changes, talk};
use super::traits;
use super::waiting::would_end;
use super::{HeldPlan, Planning};
use crate::cycle::Context;

/// The least time that thinking takes, so that it can be seen.
const THINKING_TICKS: u64 = 5;

/// How often it looks whether anything has changed for a plan that is stuck, or longer after a long search.
const RECHECK_TICKS: u64 = 10;
const RECHECK_TICKS_FOR_A_SLICE: u64 = 3;

/// A stuck plan is tried this often even if nothing has changed, since a time may have come within the planner's sight.
const RETRY_TICKS: u64 = 1800;

/// How long it leaves a refused act out of its plans.
const REFUSED_TICKS: u64 = 120;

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
    /// When it began, if it should be seen to think.
    began: Option<Tick>,
    /// When it is only for a way to look for somebody or something: which, and the stuck plan that needs them.
    #[serde(default)]
    looks_for: Option<(Id, Plan)>,
    #[serde(skip)]
    attempt: Option<Attempt>,
}

impl Job {
    pub fn new(plan: Name, brief: Brief, began: Option<Tick>) -> Self {
        Self { plan, brief, slices: 0, worked: None, result: None, began, looks_for: None, attempt: None }
    }

    /// One slice a tick.
    fn work(&mut self, cx: &Context<'_>) {
        if self.result.is_none() && self.worked.replace(cx.now) != Some(cx.now) {
            let attempt = self.attempt.get_or_insert_with(|| {
                let mut attempt = Attempt::new(cx.definitions, &self.brief);
                for _ in 0..self.slices {
                    attempt.work(cx.definitions, &self.brief);
                }
                attempt
            });
            (self.result, self.slices) = (attempt.work(cx.definitions, &self.brief), self.slices + 1);
        }
    }
}

impl Planning {
    pub(super) fn think(&mut self, cx: &Context<'_>, changes: &mut Changes<'_>) {
        let is_stuck = |held: &&HeldPlan| {
            let rest = RECHECK_TICKS.max(RECHECK_TICKS_FOR_A_SLICE * u64::from(held.slices));
            held.is_modifiable && held.is_blocked() && cx.now.since(held.searched.1) >= rest
        };
        let next =
            self.plans.iter().find(|held| held.is_searching()).or_else(|| self.plans.iter().find(is_stuck));
        let (next, is_new) = (next.map(|held| held.plan.id.clone()), self.knowledge.is_blank());
        if self.job.is_none() && (next.is_some() || is_new || self.heard.is_some()) {
            if let Err(question) = self.knowledge.check(cx) {
                return changes.upshots.extend(question);
            }
            self.job = self.read_player(cx).or_else(|| self.begin(cx, &next?)).map(Box::new);
        }
        while self.work(cx, changes) {}
    }

    /// Does this tick's slice of the job. Returns whether that has led to another job.
    fn work(&mut self, cx: &Context<'_>, changes: &mut Changes<'_>) -> bool {
        if let Some(job) = &mut self.job {
            job.work(cx);
        }
        let has_been_seen = |began: Tick| began.max(talk(cx).own_until) + THINKING_TICKS <= cx.now;
        let Some(Job { plan, brief, result: Some(mut found), looks_for, slices, .. }) = self
            .job
            .take_if(|job| job.result.is_some() && job.began.is_none_or(has_been_seen))
            .map(|job| *job)
        else {
            return false;
        };
        // If the world has moved on while it thought, it thinks again.
        let works = |facts| found.flaw(cx.me, facts).is_none();
        if found.is_complete && brief.me == *cx.me && works(&brief.facts) && !works(cx.facts()) {
            return false;
        }
        if let Some(held) = self.get_mut(&plan) {
            held.slices = slices;
        }
        let mut sought = None;
        match looks_for {
            Some((who, _)) if found.is_complete => sought = Some(who),
            Some((_, stuck)) => found = stuck,
            None => {
                if let Some(who) = self.lost(cx, &plan, &found) {
                    found.missing = vec![Term::new("in", [(&who).into(), Term::var("_")])];
                    if let Some(brief) = self.look_elsewhere(cx, &plan, brief) {
                        self.job = Some(Box::new(Job {
                            looks_for: Some((who, found)),
                            ..Job::new(plan, brief, None)
                        }));
                        return true;
                    }
                } else if let Some(thing) = self.get(&plan).and_then(|held| held.talked_of(cx, &found))
                    && let Some(brief) = go_and_see(cx, &thing, brief)
                {
                    self.job = Some(Box::new(Job {
                        looks_for: Some((thing, found)),
                        ..Job::new(plan, brief, None)
                    }));
                    return true;
                }
            }
        }
        self.conclude(cx, &plan, found, sought, changes);
        false
    }

    /// `None` for a plan that is stuck, if nothing has changed since it was last tried.
    fn begin(&mut self, cx: &Context<'_>, id: &Name) -> Option<Job> {
        let held = self.get(id)?;
        let (brief, is_due) = (self.brief(cx, held), held.is_searching());
        let began = (is_due && !held.is_routine).then_some(cx.now);
        // People's comings and goings change nothing for a plan that is its own, but for whom it could ask.
        let matters = |fact: &&troupe_logic::Fact| {
            fact.subject().is_none_or(|id| id == cx.me || !cx.is_a(id, "person"))
                && !matches!(fact.name(), "spot" | "senses" | "annotated" | "affords")
        };
        let facts: Vec<_> = brief.facts.iter().filter(matters).collect();
        let helpers = BTreeSet::from_iter(&brief.helpers);
        let known = digest(&[&serde_json::to_vec(&(
            facts,
            brief.schemas.len(),
            &brief.others,
            &brief.refused,
            helpers,
            cx.now.0 / RETRY_TICKS,
            held.talked_of(cx, &held.plan),
        ))
        .unwrap_or_default()]);
        let (before, _) = std::mem::replace(&mut self.get_mut(id)?.searched, (known, cx.now));
        (is_due || before != known).then(|| Job::new(id.clone(), brief, began))
    }

    fn brief(&self, cx: &Context<'_>, held: &HeldPlan) -> Brief {
        let aims = traits::goals(cx).filter(|(name, ..)| held.goals.contains(name)).map(
            |(name, goal, importance)| Aim {
                who: cx.me.clone(),
                name: name.clone(),
                want: goal.want.term().bound(&cx.bindings()),
                importance,
                words: goal.called.clone(),
                by: Conditions::default(),
            },
        );
        // It does not put the same thing again to one who has refused, unless it has a plan of theirs to offer too.
        let is_unwilling = |who: &Id| {
            self.has_refused(who)
                && !self.plans.iter().any(|other| other.plan.author == *who && other.is_intended())
        };
        let company = cx.company().filter(|who| {
            held.is_draft
                && !held.stances.contains_key(*who)
                && cx.relation(who) != "adversary"
                && !is_unwilling(who)
        });
        let stances = company.map(|who| (who.clone(), traits::stance(cx, who))).chain(held.stances.clone());
        let own = self.plans.iter().filter(|other| other.is_own(cx.me) && other.plan.is_complete);
        let own: Vec<&Plan> = own.map(|own| &own.plan).collect();
        let is_clear = |other: &HeldPlan| {
            own.iter().all(|own| !own.threatens(&other.plan) && !other.plan.threatens(own))
        };
        let has_conflict = self
            .plans
            .iter()
            .any(|other| other.plan.author != *cx.me && other.is_intended() && !is_clear(other));
        let others = stances.map(|(who, stance)| {
            let is_theirs = |other: &&HeldPlan| {
                other.plan.author == who
                    && !other.plan.serves(cx.me)
                    && (other.is_intended() || (other.is_blocked() && stance == Stance::Helpful))
            };
            // What others have agreed on is not reopened.
            let plans: Vec<&HeldPlan> = self.plans.iter().filter(is_theirs).collect();
            let is_bound = self.plans.iter().any(|other| other.commits(&who));
            // When it needs no help itself, whoever is not in its way is left out of a conflict.
            let is_apart = has_conflict || (stance == Stance::Fair && !own.is_empty() && !plans.is_empty());
            let is_bystander =
                is_apart && plans.iter().all(|other| is_clear(other) && other.plan.is_complete);
            let stance =
                if (is_bound || is_bystander) && stance != Stance::Rude { Stance::Meek } else { stance };
            Other { plans: plans.into_iter().map(|held| held.plan.clone()).collect(), who, stance }
        });
        let refused = self.refused.since(Tick(cx.now.0.saturating_sub(REFUSED_TICKS)));
        let goals = || traits::goals(cx).filter(|(name, ..)| held.goals.contains(name));
        let schemas = self.knowledge.schemas.iter().filter(|schema| {
            schema.timing.is_none() || !goals().any(|(_, goal, _)| would_end(cx, schema, &goal.when))
        });
        Brief {
            me: cx.me.clone(),
            facts: cx.facts().clone(),
            schemas: schemas.cloned().collect(),
            aims: aims.collect(),
            habit: own.iter().flat_map(|own| own.steps.clone()).collect(),
            others: others.collect(),
            is_independent: traits::is_independent(cx),
            refused: refused.cloned().collect(),
            told: Vec::new(),
            now: cx.now,
            helpers: self.helpers(cx, held),
            phrased: self
                .knowledge
                .phrases
                .iter()
                .filter(|(_, (_, lacks))| !lacks.is_empty())
                .map(|(name, _)| name.clone())
                .collect(),
            missed: held.missed.iter().cloned().collect(),
        }
    }

    fn conclude(
        &mut self,
        cx: &Context<'_>,
        id: &Name,
        mut found: Plan,
        sought: Option<Id>,
        changes: &mut Changes<'_>,
    ) {
        let Some(held) = self.get_mut(id) else { return };
        if found.steps.len() > MAX_STEPS {
            found = Plan { aims: found.aims, missing: vec![Term::atom("too_hard")], ..Plan::default() };
        }
        // To be stuck for a slightly different reason is no news, unless it was thinking hard.
        let is_news = held.is_flawed || found.is_complete;
        let version = held.plan.version + u32::from(is_news);
        held.plan = Plan { id: id.clone(), author: held.plan.author.clone(), version, ..found };
        (held.is_flawed, held.is_broken, held.is_routine) = (false, false, false);
        (held.is_promised, held.has_waited) = (false, false);
        if held.plan.is_complete && sought.is_none() {
            held.looked_in.clear();
        }
        held.sought = sought;
        // To have to ask for what was snatched away is no cause to look hopeful, so it goes straight ahead.
        let is_wronged = held.goals.iter().any(|goal| cx.relationships.blames_for(goal, cx.now));
        held.is_enabled |= is_wronged && held.is_own(cx.me) && held.helper(cx.me).is_some();
        if is_news {
            held.touched = cx.now;
        }
        self.hear_player(cx, id, changes);
    }
}
