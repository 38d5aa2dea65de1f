//! Socially situated planning (Gratch): a planner, under a layer of social rules.
//!
//! The rules decide when to plan, whom to plan around, what to say and when to act. The planner
//! fills in the plans that they have made modifiable, and the steps of those that they have enabled
//! are proposed as they become ready.

mod emotion;
mod favours;
mod headway;
mod hearsay;
mod held;
mod keys;
mod knowledge;
mod portrait;
mod program;
mod reasons;
mod results;
mod rules;
mod state;
mod talk;
mod thinking;
mod traits;
mod waiting;
mod watching;
mod words;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_logic::{Facts, Name, Term};
use troupe_model::headway::Headway;
use troupe_model::portrait::{Portrait, Verdict};
use troupe_model::{Answer, Event, Id, Step, Tick, Trait};

use self::held::HeldPlan;
use self::keys::PlanKeys;
pub use self::portrait::{Aim, Link, ObligationPortrait, PlanPortrait, PlanStep, Threat};
use self::talk::{Changes, talk};
use super::common::Recent;
use super::{Faculty, Upshot, read_section};
use crate::character::{KeySet, Keys, Persona};
use crate::cycle::{Agenda, Choice, Context, Outlook, Proposal};
use crate::memory::Stimulus;
use crate::memory::absences::alone;

/// The `source` of the acts that social rules make.
const SOCIAL: Name = Name::fixed("social");

/// A step of a plan comes before fidgets and threads, and without a wait.
const STEP_FIT: i32 = 220;

/// Rules may wait for a silence of up to this long, so until then the mind keeps looking.
const ATTENTIVE_TICKS: u64 = 45;

/// For this long after taking part in a talk, it starts nothing else of its own accord.
const ENGROSSED_TICKS: u64 = 10;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Planning {
    /// Every plan that it knows: its own, others' and fragments. The oldest is first.
    plans: Vec<HeldPlan>,
    /// How many it has made, which numbers the next.
    made: u32,
    knowledge: knowledge::Knowledge,
    /// Boxed, since a search is large and most minds have none.
    job: Option<Box<thinking::Job>>,
    /// When it made each of its recent proposals and requests.
    offers: Vec<Tick>,
    /// A player's speech act, until its words have been made into a plan.
    heard: Option<talk::Heard>,
    /// When each goal was attained, and whether by a plan.
    attained: BTreeMap<Name, (Tick, bool)>,

    /// How often it has asked each person a favour to no avail, since it last attained a goal.
    asked: BTreeMap<Id, u8>,

    felt: emotion::Emotions,
    fired: Recent,
    /// The step that it has set about, until that is seen to be done, and those that were refused.
    trying: Option<Term>,
    refused: Recent,
}

impl Planning {
    fn is_idle(&self, cx: &Context<'_>) -> bool {
        !cx.persona.keys::<PlanKeys>().uses_planner()
            && self.plans.is_empty()
            && !self.is_talking(cx)
            && cx.relationships.iter().all(|(_, other)| other.look.is_none())
    }

    /// Whether anything is owed in the talk about plans, or a player's words have yet to be understood.
    fn is_talking(&self, cx: &Context<'_>) -> bool {
        !talk(cx).obligations.is_empty() || self.heard.is_some()
    }

    /// How long it has been since `start`, as the rules count a silence. Silence gives consent, so it does not
    /// grow while somebody here is absent who was just spoken to, or whose plan is at odds with its own.
    fn silence(&self, cx: &Context<'_>, start: Tick) -> u64 {
        let is_at_odds = |theirs: &HeldPlan| {
            let mut own = self.plans.iter().filter(|held| held.is_own(cx.me));
            own.any(|own| own.plan.threatens(&theirs.plan) || theirs.plan.threatens(&own.plan))
        };
        cx.waited(start, |who| {
            cx.beliefs.in_view().contains(who)
                && (talk(cx).addressee.as_ref() == Some(who)
                    || self.plans.iter().any(|held| held.plan.author == *who && is_at_odds(held)))
        })
    }

    fn propose_step(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) -> Option<()> {
        let held = self.current(cx).filter(|held| held.is_enabled && held.is_sound())?;
        let step = held.next_step(cx)?;
        let choice = Choice::of(
            format!("plan.{}", step.act.parts().0),
            vec![Step::Act(vec![step.act.clone()])],
            cx.bindings(),
        );
        let reason = reasons::step_reason(cx, held);
        let mark = Term::new("step", [step.act.clone()]);
        let proposal = Proposal { choice, answers: None, fit: STEP_FIT, mark, reason };
        if agenda.is_in_interaction() && self.owes_favour(cx) {
            agenda.propose_answer(proposal);
        } else {
            agenda.propose(proposal);
        }
        Some(())
    }
}

impl Faculty for Planning {
    fn name(&self) -> Name {
        Name::fixed("plan")
    }

    fn source(&self, mark: &Term) -> Name {
        if mark.parts().0 == "rule" { SOCIAL } else { self.name() }
    }

    fn sources(&self) -> Vec<Name> {
        vec![self.name(), SOCIAL]
    }

    fn keys(&self) -> Option<KeySet> {
        Some(KeySet::of::<PlanKeys>())
    }

    fn period(&self, persona: &Persona) -> u32 {
        persona.pace
    }

    fn witness(&mut self, cx: &Context<'_>, event: &Event, _: &Stimulus) -> Vec<Upshot> {
        let mut changes = Changes::new(cx);
        self.observe(cx, event, &mut changes);
        changes.into_upshots()
    }

    fn acted(&mut self, cx: &Context<'_>, event: &Event) -> Vec<Upshot> {
        self.trying = None;
        let mut changes = Changes::new(cx);
        self.observe(cx, event, &mut changes);
        changes.into_upshots()
    }

    fn hear_answer(&mut self, cx: &Context<'_>, answer: &Answer) -> Vec<Upshot> {
        for fragment in self.knowledge.learn(cx, answer) {
            self.hold(HeldPlan::new(fragment, cx.now));
        }
        Vec::new()
    }

    fn reflect(&mut self, cx: &Context<'_>) -> Vec<Upshot> {
        if self.is_idle(cx) {
            return Vec::new();
        }
        let mut changes = Changes::new(cx);
        self.lapse(cx, &mut changes);
        self.hear_answers(cx);
        self.monitor(cx, &mut changes);
        self.think(cx, &mut changes);
        self.find_favour(cx);
        self.find_tips(cx);
        self.feel(cx, &mut changes);
        changes.into_upshots()
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        if self.is_idle(cx) {
            return;
        }
        let is_thinking = self.job.is_some() || self.plans.iter().any(HeldPlan::is_searching);
        let is_trusting = self.plans.iter().any(|held| held.trusted_until.is_some());
        if is_thinking
            || is_trusting
            || self.silence(cx, talk(cx).last) < ATTENTIVE_TICKS
            || self.is_talking(cx)
        {
            agenda.wake_by(cx.now + 1);
        }
        if talk(cx).binds(cx.me)
            || talk(cx).took_part.is_some_and(|when| cx.now.since(when) < ENGROSSED_TICKS)
        {
            agenda.preoccupy("it is in the middle of a talk about plans");
        }
        if self.plans.iter().any(|held| held.is_own(cx.me) && held.is_searching()) {
            agenda.preoccupy("it is working out a plan");
        }
        self.attend_to_waits(cx, agenda);
        if self.propose_rule(cx, agenda) {
            agenda.preoccupy("it has something to say or do about a plan");
        } else if cx.postponed(talk(cx).quiet_until, 1, alone) <= cx.now {
            self.propose_step(cx, agenda);
        }
    }

    /// From when it thinks of a plan until the plan is done or stuck, but for a long wait.
    fn has_errand(&self, cx: &Context<'_>, _: &Agenda<'_>, _: bool) -> bool {
        self.in_hand(cx).any(|held| !(held.is_waiting && held.has_long_wait()))
    }

    fn disclose(&self, cx: &Context<'_>, outlook: &mut Outlook) {
        outlook.stance = traits::usual_stance(cx);
        outlook.is_occupied |= self.in_hand(cx).any(|held| !held.is_waiting);
        let mut wanted: Vec<_> = self.wanted(cx).collect();
        wanted.sort_by_key(|(_, importance)| -importance);
        let goals = &cx.persona.keys::<PlanKeys>().goals;
        outlook.wants.extend(wanted.iter().filter_map(|(name, _)| Some(goals.get(*name)?.called.clone())));
        let steps =
            self.current(cx).filter(|held| held.is_sound()).into_iter().flat_map(|held| &held.plan.steps);
        outlook.steps.extend(steps.filter(|step| step.actor == *cx.me).map(|step| step.act.clone()));
    }

    fn began(&mut self, mark: &Term, now: Tick) {
        match mark.parts() {
            ("step", [act]) => self.trying = Some(act.clone()),
            ("rule", [key, primitives]) => {
                self.fired.record(key, now);
                primitives.args().iter().for_each(|primitive| self.apply(primitive, now));
            }
            _ => {}
        }
    }

    fn traits(&self, cx: &Context<'_>) -> Vec<Trait> {
        traits::panel(cx)
    }

    fn describe(&self, cx: &Context<'_>, portrait: &mut Portrait) {
        self.portray(cx, portrait);
    }

    fn origin(&self, cx: &Context<'_>, id: &str) -> Option<String> {
        id.strip_prefix("social.").map(|rule| portrait::rule_origin(cx, rule))
    }

    fn names<'a>(&self, cx: &Context<'a>) -> Vec<&'a str> {
        let keys = cx.persona.keys::<PlanKeys>();
        keys.goals.keys().chain(keys.rules().map(|rule| &rule.name)).map(Name::as_str).collect()
    }

    fn excuse(&self, cx: &Context<'_>, name: &Name) -> Vec<Verdict> {
        self.verdicts(cx, name)
    }

    fn headway(&self, cx: &Context<'_>, _: &Facts, id: &str) -> Option<Headway> {
        self.measure(cx, &id.strip_prefix("goal.")?.into())
    }

    fn save(&self) -> Option<(u32, Value)> {
        let is_blank = self.plans.is_empty()
            && self.fired.is_empty()
            && self.attained.is_empty()
            && self.made == 0
            && self.offers.is_empty()
            && self.heard.is_none()
            && self.knowledge.is_blank();
        if is_blank { None } else { Some((2, serde_json::to_value(self).ok()?)) }
    }

    fn restore(&mut self, version: u32, state: Value) -> Result<(), String> {
        read_section(2, version, state).map(|restored| *self = restored)
    }
}
