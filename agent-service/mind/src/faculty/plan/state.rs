//! The social state, as the facts that social rules read. `docs/author/social-rules.md` explains each.

use troupe_logic::{Fact, Facts, Name, Term};

use super::favours::{FAVOUR, takes_what_is_kept};
use super::talk::{deference, talk};
use super::traits;
use super::{HeldPlan, Planning};
use crate::cycle::Context;

/// How long a plan may wait on somebody else before it counts as stalled.
const STALLED_TICKS: u64 = 90;

struct State(Facts);

impl State {
    fn add<const N: usize>(&mut self, holds: bool, name: &str, args: [&str; N]) {
        if holds {
            self.0.insert(Fact::new(name, args.map(Term::atom)));
        }
    }

    fn number<const N: usize>(&mut self, name: &str, args: [&str; N], number: i64) {
        self.0.insert(Fact::new(name, args.map(Term::atom).into_iter().chain([Term::Int(number)])));
    }
}

impl Planning {
    /// Its beliefs, with the social state among them.
    pub(super) fn state(&self, cx: &Context<'_>) -> Facts {
        let mut state = State(cx.facts().clone());
        self.people(cx, &mut state);
        self.goals(cx, &mut state);
        self.plans.iter().for_each(|held| self.plan(cx, held, &mut state));
        state.0
    }

    fn people(&self, cx: &Context<'_>, state: &mut State) {
        state.add(traits::has_etiquette(cx), "etiquette", []);
        state.add(traits::is_independent(cx), "independent", []);
        let quiet = self.silence(cx, talk(cx).last).saturating_sub(deference(cx));
        state.number("quiet", [], quiet.min(10_000) as i64);
        state.number(
            "left_out",
            [],
            self.silence(cx, talk(cx).took_part.unwrap_or_default()).min(10_000) as i64,
        );
        state.number("offers_made", [], self.offers.len() as i64);
        for who in cx.company() {
            state.add(true, "present", [who]);
            state.add(true, "stance", [who, traits::stance(cx, who).name()]);
            state.add(true, "relation", [who, cx.relation(who)]);
            state.add(cx.beliefs.status(who) > cx.beliefs.status(cx.me), "outranks", [who, cx.me]);
            state.add(cx.beliefs.status(who) < cx.beliefs.status(cx.me), "outranks", [cx.me, who]);
        }
        for who in cx.company().chain([cx.me]) {
            let felt = self
                .overall(cx, cx.relationships, who)
                .named()
                .into_iter()
                .filter(|(_, strength)| *strength > 0);
            felt.for_each(|(emotion, strength)| state.number("feels", [who, emotion], strength.into()));
        }
        for (who, other) in cx.relationships.iter() {
            if let Some((feeling, _)) = &other.look {
                state.add(true, "looks", [who, feeling]);
            }
            state.add(other.ignored.is_some(), "ignored", [who]);
            state.add(!other.blamed_for.is_empty(), "blames", [who]);
        }
        for owed in &talk(cx).obligations {
            state.add(
                true,
                "owes",
                [&owed.debtor, &owed.creditor, &owed.kind, owed.about.as_deref().unwrap_or("nothing")],
            );
        }
    }

    fn goals(&self, cx: &Context<'_>, state: &mut State) {
        let wanted: Vec<(&Name, i32)> = self.wanted(cx).collect();
        wanted.iter().for_each(|(goal, _)| state.add(true, "wants", [goal]));
        self.attained.iter().for_each(|(goal, (_, was_planned))| state.add(*was_planned, "attained", [goal]));

        // One goal at a time, unless the plan for it is stuck or waiting.
        let is_busy = self.plans.iter().any(|held| {
            held.commits(cx.me) || (held.is_own(cx.me) && !held.is_blocked() && !held.is_waiting)
        });
        let unplanned =
            wanted.iter().rev().filter(|(goal, _)| !self.plans.iter().any(|held| held.pursues(cx.me, goal)));
        if let Some((goal, _)) = unplanned.max_by_key(|(_, importance)| *importance) {
            state.add(!is_busy, "foremost", [goal]);
        }
    }

    fn plan(&self, cx: &Context<'_>, held: &HeldPlan, state: &mut State) {
        let (plan, id, me) = (&held.plan, held.plan.id.as_str(), cx.me);
        held.flags(cx).into_iter().for_each(|(name, holds)| state.add(holds, name, [id]));
        state.add(plan.author != *me, "theirs", [id, &plan.author]);
        plan.parties().into_iter().for_each(|who| state.add(true, "party", [id, who]));
        plan.aims.iter().for_each(|aim| state.add(true, "serves", [id, &aim.who]));
        if let Some(who) = &held.news_for {
            state.add(true, "news", [id, who]);
        }
        if let Some(who) = held.helper(me).filter(|_| held.is_favour) {
            let hands_over = plan.steps.iter().any(|step| step.actor == *who);
            state.add(true, FAVOUR, [id, who, if hands_over { "thing" } else { "consent" }]);
        }
        if let Some(who) = &held.refused_by {
            state.add(true, "refused", [id, who]);
        }
        for (who, version) in &held.known_to {
            state.add(true, if *version == plan.version { "knows" } else { "outdated" }, [who, id]);
        }
        if let Some(helper) = &held.helper {
            state.add(helper == me, "helped", [&plan.author, id]);
            state.add(true, "helped_by", [id, helper]);
        }
        let felt = self
            .appraise(cx, cx.relationships, held, if plan.serves(me) { me } else { &plan.author })
            .named();
        felt.into_iter()
            .for_each(|(emotion, strength)| state.number("feels_about", [id, emotion], strength.into()));

        for other in self.plans.iter().filter(|other| other.plan.id != id) {
            let (both, theirs) = ([id, &other.plan.id], &other.plan);
            state.add(plan.threatens(theirs), "threatens", both);
            state.add(
                plan.is_relevant_to(theirs) || held.answers.as_ref() == Some(&theirs.id),
                "relevant",
                both,
            );
            let is_asked = held.is_offered && other.is_own(me) && other.is_sound();
            state.add(is_asked && theirs.survives(plan, me, cx.facts()), "spares", both);
            state.add(plan.depends_on(theirs), "depends", both);
            state.add(plan.rivals(theirs), "rivals", both);
            let is_live = held.is_own(me)
                && held.is_sound()
                && other.is_intended()
                && !other.is_own(me)
                && !talk(cx).owes(&theirs.author, "revision")
                && !held.needs_favour_of(&theirs.author)
                && !other.needs_favour_of(me);
            state.add(
                is_live && (plan.threatens(theirs) || theirs.threatens(plan)),
                "conflict",
                [id, &theirs.id, &theirs.author],
            );
        }
    }
}

impl HeldPlan {
    /// What social rules can say of a plan by itself, and whether each is so.
    pub(super) fn flags(&self, cx: &Context<'_>) -> Vec<(&'static str, bool)> {
        let (plan, me) = (&self.plan, cx.me);
        let is_workable = || {
            plan.flaw(me, cx.facts()).is_none()
                && (plan.author == *me || !plan.steps.iter().any(|step| takes_what_is_kept(cx, step, me)))
        };
        let is_overdue = self.is_enabled && self.is_sound() && self.untouched_for(cx) > STALLED_TICKS;
        vec![
            ("mine", self.is_own(me)),
            ("draft", plan.author == *me && self.is_draft && !self.is_frozen && !self.is_favour),
            ("fragment", self.is_fragment() && self.news_for.is_none()),
            ("joint", plan.parties().len() > 1),
            ("searching", self.is_searching() && !self.is_routine),
            ("complete", self.is_sound()),
            ("blocked", self.is_blocked()),
            ("broken", self.is_broken),
            ("yielding", self.is_yielding()),
            ("stalled", is_overdue && self.next_step(cx).is_none()),
            ("workable", self.is_offered && plan.is_complete && is_workable()),
            ("relies", plan.has_reliant(me)),
            ("frozen", self.is_frozen),
            ("enabled", self.is_enabled),
            ("offered", self.is_offered),
            ("agreed", self.is_agreed()),
        ]
    }
}
