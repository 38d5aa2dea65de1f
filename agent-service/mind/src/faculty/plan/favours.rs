//! What a plan of its own needs of others: a thing handed over, or their consent. The plan takes it to each
//! helper, and the steps that need them are then offered as a plan of their own, which is a *favour*.

use std::collections::BTreeSet;

use troupe_logic::{Fact, Name, Term};
use troupe_model::Id;
use troupe_planner::{Brief, Plan, Stance, Step};

use super::hearsay::with_aim;
use super::keys::PlanKeys;
use super::{HeldPlan, Planning, traits};
use crate::cycle::Context;

/// How often it asks one person, while nothing comes of it.
const MAX_ASKS: u8 = 3;

/// How many places it looks in for somebody.
const MAX_LOOKS: usize = 12;

/// The social state that a program must read for its characters to count on favours.
pub(super) const FAVOUR: &str = "favour";

/// The person other than `me` whom `step` needs.
pub(super) fn helper<'a>(step: &'a Step, me: &Id) -> Option<&'a Id> {
    step.parties().find(|who| *who != me).filter(|_| !step.is_awaited)
}

/// Whether `step` would have `who` part with something that they keep.
pub(super) fn takes_what_is_kept(cx: &Context<'_>, step: &Step, who: &Id) -> bool {
    let mut moved = step.adds.iter().filter(|fact| fact.name() == "in").filter_map(Fact::subject);
    step.actor == *who && step.act.parts().0 == "give" && moved.any(|thing| cx.holds("keeps", [who, thing]))
}

impl HeldPlan {
    /// Whether it is a favour that `me` has asked.
    pub(super) fn is_asked_by(&self, me: &Id) -> bool {
        self.plan.author == *me && self.is_offered && self.plan.aims.is_empty()
    }

    /// Whether its author has yet to ask `who` for something, or asks only that. `who` weighs it against their own
    /// plans on being asked, so it is no conflict.
    pub(super) fn needs_favour_of(&self, who: &Id) -> bool {
        let is_needed = self.plan.steps.iter().any(|step| helper(step, &self.plan.author) == Some(who));
        is_needed && !self.is_draft && (!self.is_offered || self.plan.aims.is_empty())
    }

    /// The first person whom it needs, besides `me`.
    pub(super) fn helper(&self, me: &Id) -> Option<&Id> {
        self.plan.steps.iter().find_map(|step| helper(step, me))
    }

    /// The steps to put to its first helper. What that person can do at once is moved to the front of the plan.
    fn favour(&mut self, cx: &Context<'_>) -> Option<Vec<Step>> {
        let who = self.helper(cx.me).filter(|who| cx.beliefs.in_view().contains(*who))?.clone();
        let is_at_hand =
            |step: &Step| step.actor == who && !step.is_awaited && step.when.unmet(cx.facts()).is_none();
        let mut hoisted = self.plan.clone();
        hoisted.steps.sort_by_key(|step| !is_at_hand(step));
        if hoisted.flaw(cx.me, cx.facts()).is_none() {
            self.plan = hoisted;
        }
        let steps =
            self.plan.steps.iter().take_while(|step| helper(step, cx.me).is_none_or(|other| *other == who));
        let part = Plan { steps: steps.cloned().collect(), ..Plan::default() };
        let needed = part.concerning(&who);
        Some(
            part.steps
                .into_iter()
                .zip(needed)
                .filter(|(_, is_needed)| *is_needed)
                .map(|(step, _)| step)
                .collect(),
        )
    }
}

impl Planning {
    pub(super) fn has_refused(&self, who: &Id) -> bool {
        self.asked.get(who).is_some_and(|asks| *asks >= MAX_ASKS)
    }

    /// Those whom it would ask a favour for `held`, wherever they are.
    fn askable<'a>(&self, cx: &Context<'a>, held: &HeldPlan) -> Vec<&'a Id> {
        let mut read = cx.persona.keys::<PlanKeys>().rules().flat_map(|rule| rule.when.term().conjuncts());
        if held.is_draft || !read.any(|goal| goal.parts().0 == FAVOUR) {
            return Vec::new();
        }
        let known: BTreeSet<&Id> = cx.facts().all("kind", 2).iter().filter_map(Fact::subject).collect();
        let others = known.into_iter().filter(|who| *who != cx.me && cx.is_a(who, "person"));
        others.filter(|who| self.scruple(cx, held, who).is_none()).collect()
    }

    /// Why it would not ask `who` a favour for `held`.
    pub(super) fn scruple(&self, cx: &Context<'_>, held: &HeldPlan, who: &Id) -> Option<&'static str> {
        let scruples = [
            (traits::is_independent(cx), "it has `independence`"),
            (cx.relation(who) == "adversary", "they are adversaries"),
            (self.has_refused(who), "it has been refused"),
            (held.stances.get(who) == Some(&Stance::Meek), "it has given way to them"),
        ];
        scruples.into_iter().find_map(|(holds, why)| holds.then_some(why))
    }

    /// Those of them whom it can find, with whoever is here first.
    pub(super) fn helpers(&self, cx: &Context<'_>, held: &HeldPlan) -> Vec<Id> {
        let found = self.askable(cx, held).into_iter().filter(|who| cx.beliefs.place_of(who).is_some());
        let mut found: Vec<Id> = found.cloned().collect();
        found.sort_by_key(|who| !cx.beliefs.in_view().contains(who));
        found
    }

    /// Takes in the answers to its favours.
    pub(super) fn hear_answers(&mut self, cx: &Context<'_>) {
        let asked: Vec<HeldPlan> =
            self.plans.iter().filter(|held| held.is_asked_by(cx.me)).cloned().collect();
        for favour in &asked {
            // One who turns down what can no longer be done has not refused to help.
            if let Some(who) =
                favour.refused_by.as_ref().filter(|_| favour.plan.flaw(cx.me, cx.facts()).is_none())
            {
                self.asked.insert(who.clone(), MAX_ASKS);
            }
            for own in
                self.plans.iter_mut().filter(|own| own.is_own(cx.me) && favour.plan.is_part_of(&own.plan))
            {
                own.known_to.extend(favour.known_to.keys().map(|who| (who.clone(), own.plan.version)));
                if favour.is_agreed() {
                    own.is_enabled = true;
                    own.is_promised = favour.plan.steps.iter().all(|step| step.actor != *cx.me);
                } else if favour.refused_by.is_some() && favour.refused_by.as_ref() == own.helper(cx.me) {
                    own.is_flawed = true;
                }
            }
        }
    }

    /// Holds the next favour ready for the social rules, if its helper is here.
    pub(super) fn find_favour(&mut self, cx: &Context<'_>) {
        let is_asking = self.plans.iter().any(|held| held.is_asked_by(cx.me));
        let is_unasked =
            |own: &&HeldPlan| !is_asking && own.is_own(cx.me) && own.is_sound() && !own.is_promised;
        let own = self.current(cx).filter(is_unasked).map(|own| own.plan.id.clone());
        let next =
            own.and_then(|id| self.get_mut(&id)).and_then(|own| Some((own.favour(cx)?, own.goals.clone())));
        self.plans.retain(|held| {
            !held.is_favour || next.as_ref().is_some_and(|(steps, _)| *steps == held.plan.steps)
        });
        if let Some((steps, goals)) = next.filter(|_| self.plans.iter().all(|held| !held.is_favour)) {
            self.made += 1;
            let (id, author) = (format!("{}_{}", cx.me, self.made).into(), cx.me.clone());
            let plan = Plan { id, author, version: 1, steps, is_complete: true, ..Plan::default() };
            self.hold(HeldPlan { goals, is_draft: true, is_favour: true, ..HeldPlan::new(plan, cx.now) });
        }
    }

    /// The person whom a stuck plan needs and whom it has lost track of.
    pub(super) fn lost(&self, cx: &Context<'_>, id: &Name, stuck: &Plan) -> Option<Id> {
        let held = self.get(id).filter(|held| held.is_own(cx.me))?;
        stuck.missing.iter().find_map(|missing| {
            let ("in", [Term::Atom(needed), _]) = missing.parts() else { return None };
            let who = cx.beliefs.place_of(needed).unwrap_or(needed);
            let is_lost = who != cx.me && cx.is_a(who, "person");
            (is_lost && (who == needed || self.askable(cx, held).contains(&who))).then(|| who.clone())
        })
    }

    /// `brief`, with the aim of getting to the nearest place where it has yet to look.
    pub(super) fn look_elsewhere(&mut self, cx: &Context<'_>, id: &Name, brief: Brief) -> Option<Brief> {
        let looked = &mut self.get_mut(id).filter(|held| held.looked_in.len() <= MAX_LOOKS)?.looked_in;
        looked.extend(cx.beliefs.whereabouts(cx.me).cloned());
        let places = cx.facts().all("exit", 3).iter().filter_map(|exit| exit.args()[2].as_atom());
        let places: BTreeSet<&Id> = places.filter(|place| !looked.contains(*place)).collect();
        places.first()?;
        let (place, places) = (Term::var("Place"), Term::list(places.into_iter().map(Term::from)));
        let want =
            Term::all([Term::new("member", [place.clone(), places]), Term::new("in", [cx.me.into(), place])]);
        Some(with_aim(brief, &want))
    }
}
