//! A plan with what the social layer knows about it, and the primitives that change that.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};
use troupe_model::{Id, Tick};
use troupe_planner::{Plan, Stance};

use super::Planning;
use crate::cycle::Context;

/// Past this many, the plan of another's that was heard of longest ago is forgotten.
const MAX_PLANS: usize = 32;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct HeldPlan {
    pub plan: Plan,
    /// For one of its own: the goals that it is for, and how it treats each other person.
    pub goals: Vec<Name>,
    pub stances: BTreeMap<Id, Stance>,
    /// It may take in everybody who is present, so it is of use only if they agree.
    pub is_draft: bool,
    pub is_modifiable: bool,
    pub is_enabled: bool,
    pub is_frozen: bool,
    /// It is due for the planner's attention.
    pub is_flawed: bool,
    /// The world has made it unworkable.
    pub is_broken: bool,
    /// A digest of what was known at the last search, and when that was last compared.
    pub searched: (u64, Tick),
    /// How many slices that search took.
    pub slices: u32,
    /// The version that each other person has heard.
    pub known_to: BTreeMap<Id, u32>,
    pub is_offered: bool,
    /// Those who have yet to accept it, and one who would not.
    pub undecided: BTreeSet<Id>,
    pub refused_by: Option<Id>,
    /// Who gave a fragment for it, which may be this mind.
    pub helper: Option<Id>,
    /// For a fragment made on the spot: the plan that it is for.
    pub answers: Option<Name>,
    /// For a fragment that says what it has done: the one whose goal that met, who was not there.
    pub news_for: Option<Id>,
    /// While it waits on a party who is away, and until they have had time to say how it went.
    pub trusted_until: Option<Tick>,
    /// A party has been out of sight, and may have got on with it.
    pub has_parted: bool,
    /// It is a favour that has yet to be asked.
    pub is_favour: bool,
    /// Its next helper has agreed to hand something over.
    pub is_promised: bool,
    /// Who or what it only goes to look for, and the places where that has been tried.
    pub sought: Option<Id>,
    pub looked_in: BTreeSet<Id>,
    /// When it last went to see a thing of which it had been told.
    pub looked: Tick,
    /// Its automatic steps whose conditions hold, each with the tick by which it should have happened.
    pub expected: Vec<(Term, Tick)>,
    /// The automatic steps that did not happen when they should have.
    pub missed: BTreeSet<Term>,
    /// Nothing can be done in it until one of those happens, and whether that has ever been so.
    pub is_waiting: bool,
    pub has_waited: bool,
    /// Nothing has gone wrong with it, so it is worked out again with no show of thinking.
    pub is_routine: bool,
    /// When it was last spoken of, changed or got on with.
    pub touched: Tick,
}

impl HeldPlan {
    pub fn new(plan: Plan, now: Tick) -> Self {
        Self { plan, touched: now, ..Self::default() }
    }

    /// The ticks since it was last touched in which all its parties were present.
    pub fn untouched_for(&self, cx: &Context<'_>) -> u64 {
        cx.waited(self.touched, |who| self.plan.parties().contains(who))
    }

    pub fn is_fragment(&self) -> bool {
        !(self.plan.facts.is_empty() && self.plan.schemas.is_empty())
    }

    /// Whether it is a plan of `me`'s that needs nobody's agreement.
    pub fn is_own(&self, me: &Id) -> bool {
        self.plan.author == *me && !self.is_draft && !self.is_offered && !self.is_fragment()
    }

    pub fn is_searching(&self) -> bool {
        self.is_modifiable && self.is_flawed
    }

    /// Has it worked out again from how things now are, as a matter of course.
    pub fn renew(&mut self) {
        (self.is_flawed, self.is_routine, self.is_broken) = (true, self.is_modifiable, !self.is_modifiable);
    }

    pub fn is_sound(&self) -> bool {
        self.plan.is_complete && !self.is_broken && !self.is_searching()
    }

    pub fn is_blocked(&self) -> bool {
        !self.plan.is_complete && self.plan.version > 0 && !self.is_searching() && !self.is_fragment()
    }

    pub fn is_yielding(&self) -> bool {
        self.stances.values().any(|stance| *stance == Stance::Meek)
    }

    pub fn is_agreed(&self) -> bool {
        self.is_offered && self.undecided.is_empty() && self.refused_by.is_none()
    }

    /// Whether somebody means to carry it out, as opposed to its being only an idea.
    pub fn is_intended(&self) -> bool {
        self.is_sound() && (self.is_frozen || !(self.is_draft || self.is_offered))
    }

    /// Whether it is how `me` means to attain that goal.
    pub fn pursues(&self, me: &Id, goal: &Name) -> bool {
        let has_aim = || self.plan.aims.iter().any(|aim| aim.who == *me && aim.name == *goal);
        (self.is_own(me) && self.goals.contains(goal)) || (self.is_frozen && has_aim())
    }

    /// Whether `me` has promised a part in it.
    pub fn commits(&self, me: &Id) -> bool {
        self.is_frozen && self.plan.parties().contains(me)
    }
}

impl Planning {
    pub(super) fn get(&self, id: &Name) -> Option<&HeldPlan> {
        self.plans.iter().find(|held| held.plan.id == *id)
    }

    pub(super) fn get_mut(&mut self, id: &Name) -> Option<&mut HeldPlan> {
        self.plans.iter_mut().find(|held| held.plan.id == *id)
    }

    pub(super) fn hold(&mut self, new: HeldPlan) -> &mut HeldPlan {
        self.destroy(&new.plan.id);
        if self.plans.len() >= MAX_PLANS {
            let dispensable = self
                .plans
                .iter()
                .enumerate()
                .min_by_key(|(_, held)| (held.is_frozen || !held.goals.is_empty(), held.touched));
            self.plans.remove(dispensable.map_or(0, |(index, _)| index));
        }
        self.plans.push_mut(new)
    }

    pub(super) fn destroy(&mut self, id: &Name) {
        self.plans.retain(|held| held.plan.id != *id && held.answers.as_ref() != Some(id));
        self.job.take_if(|job| job.plan == *id);
    }

    /// The plan that it would get on with: a promise first, and then its own most important that is not waiting.
    pub(super) fn current(&self, cx: &Context<'_>) -> Option<&HeldPlan> {
        let importance =
            |held: &&HeldPlan| (!held.is_waiting, held.plan.aims.iter().map(|aim| aim.importance).max());
        let own = self.plans.iter().rev().filter(|held| held.is_own(cx.me) && held.plan.is_complete);
        self.plans.iter().find(|held| held.commits(cx.me)).or_else(|| own.max_by_key(importance))
    }

    /// The plans that it is working out or means to carry out. Those that are stuck or give way are not among them.
    pub(super) fn in_hand<'a>(&'a self, cx: &'a Context<'_>) -> impl Iterator<Item = &'a HeldPlan> {
        let own = self.plans.iter().filter(|held| held.is_own(cx.me) || held.commits(cx.me));
        own.filter(|held| held.is_searching() || (held.plan.is_complete && !held.is_yielding()))
    }

    /// Whether it has agreed to do somebody a favour, which it will break off a chat to do.
    pub(super) fn owes_favour(&self, cx: &Context<'_>) -> bool {
        self.plans.iter().any(|held| {
            (held.is_agreed() || held.is_frozen) && held.plan.author != *cx.me && held.needs_favour_of(cx.me)
        })
    }

    /// A primitive that names a plan which is gone does nothing.
    pub(super) fn apply(&mut self, primitive: &Term, now: Tick) {
        let (name, [Term::Atom(id), rest @ ..]) = primitive.parts() else { return };
        let goals = match (name, rest) {
            ("create", [Term::Atom(author), Term::Int(number)]) => {
                self.made = self.made.max(*number as u32);
                let plan = Plan { id: id.clone(), author: author.clone(), ..Plan::default() };
                self.hold(HeldPlan { is_flawed: true, ..HeldPlan::new(plan, now) });
                return;
            }
            ("destroy", []) => return self.destroy(id),
            ("populate", [Term::Atom(with)]) => {
                let sources = self.plans.iter().filter(|held| held.plan.id == *with || held.is_own(with));
                let is_goal =
                    self.get(with).is_none() && self.get(id).is_some_and(|held| held.plan.author != *with);
                sources.flat_map(|held| held.goals.clone()).chain(is_goal.then(|| with.clone())).collect()
            }
            _ => Vec::new(),
        };
        let Some(held) = self.get_mut(id) else { return };
        held.touched = now;
        match (name, rest) {
            ("modifiable", []) => (held.is_modifiable, held.is_frozen) = (true, false),
            ("freeze", []) => (held.is_modifiable, held.is_frozen) = (false, true),
            ("enable" | "disable", []) => held.is_enabled = name == "enable",
            ("populate", _) => held.goals.extend(goals),
            ("involve", []) => held.is_draft = true,
            ("stance", [Term::Atom(who), Term::Atom(stance)]) => {
                held.stances.extend(Stance::named(stance).map(|stance| (who.clone(), stance)))
            }
            _ => {}
        }
        if matches!(name, "populate" | "involve" | "stance") {
            held.is_flawed = true;
            self.job.take_if(|job| job.plan == *id);
        }
    }
}
