//! Socially situated planning (Gratch): a planner, under a layer of social rules.
//!
//! The rules decide when to plan, whom to plan around, what to say and when to act. The planner
//! fills in the plans that they have made modifiable, and the steps of those that they have enabled
//! are proposed as they become ready.

mod emotion;
mod held;
mod knowledge;
mod portrait;
mod rules;
pub(crate) mod social;
mod state;
mod talk;
mod thinking;
mod watching;
mod words;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_logic::{Name, Term};
use troupe_model::portrait::{Portrait, Verdict};
use troupe_model::{Answer, Event, Id, Step, Tick};

use self::held::Held;
use super::{Faculty, Recent, Upshot, first_version};
use crate::character::Persona;
use crate::cycle::{Agenda, Choice, Context, Proposal};
use crate::memory::Stimulus;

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
    plans: Vec<Held>,
    /// How many it has made, which numbers the next.
    made: u32,
    knowledge: knowledge::Knowledge,
    job: Option<thinking::Job>,
    talk: talk::Talk,
    /// When each goal was attained, and whether by a plan.
    attained: BTreeMap<Name, (Tick, bool)>,
    /// Who broke the plan for each goal, and when.
    blame: BTreeMap<Name, (Id, Tick)>,
    felt: emotion::Emotions,
    fired: Recent,
    /// The step that it has set about, until that is seen to be done, and those that were refused.
    trying: Option<Term>,
    refused: Recent,
}

impl Planning {
    fn is_idle(&self, cx: &Context<'_>) -> bool {
        !cx.persona.social.has_goals() && self.plans.is_empty() && self.talk.is_over()
    }

    /// How long it has been since `start`, as the rules count a silence. Silence gives consent, so it does not
    /// grow while somebody here is absent who was just spoken to, or whose plan is at odds with its own.
    fn silence(&self, cx: &Context<'_>, start: Tick) -> u64 {
        let is_at_odds = |theirs: &Held| {
            let mut own = self.plans.iter().filter(|held| held.is_own(cx.me));
            own.any(|own| own.plan.threatens(&theirs.plan) || theirs.plan.threatens(&own.plan))
        };
        cx.waited(start, |who| {
            cx.beliefs.in_view().contains(who)
                && (self.talk.addressee.as_ref() == Some(who)
                    || self.plans.iter().any(|held| held.plan.author == *who && is_at_odds(held)))
        })
    }

    fn propose_step(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) -> Option<()> {
        let held = self.current(cx).filter(|held| held.is_enabled && held.is_sound())?;
        let step = held.plan.ready(cx.me).filter(|step| step.when.unmet(cx.facts()).is_none())?;
        let choice = Choice::of(
            format!("plan.{}", step.act.parts().0),
            vec![Step::Act(vec![step.act.clone()])],
            cx.bindings(),
        );
        let aims: Vec<String> =
            held.plan.aims.iter().map(|aim| format!("{} to {}", aim.who, aim.words)).collect();
        let reason = format!(
            "it is next in the plan {}{}",
            held.plan.id,
            aims.iter().map(|aim| format!(", for {aim}")).collect::<String>()
        );
        agenda.propose(Proposal {
            choice,
            answers: None,
            fit: STEP_FIT,
            mark: Term::new("step", [step.act.clone()]),
            reason,
        });
        Some(())
    }
}

impl Faculty for Planning {
    fn name(&self) -> Name {
        Name::fixed("plan")
    }

    fn source(&self, mark: &Term) -> Name {
        if mark.parts().0 == "rule" { Name::fixed("social") } else { self.name() }
    }

    fn period(&self, persona: &Persona) -> u32 {
        persona.pace
    }

    fn witness(&mut self, cx: &Context<'_>, event: &Event, _: &Stimulus) -> Vec<Upshot> {
        self.take_in(cx, event)
    }

    fn acted(&mut self, cx: &Context<'_>, event: &Event) -> Vec<Upshot> {
        self.trying = None;
        self.take_in(cx, event)
    }

    fn hear_answer(&mut self, cx: &Context<'_>, answer: &Answer) -> Vec<Upshot> {
        let (upshots, fragments) = self.knowledge.learn(cx, answer);
        fragments.into_iter().for_each(|fragment| _ = self.hold(Held::new(fragment, cx.now)));
        upshots
    }

    fn reflect(&mut self, cx: &Context<'_>) -> Vec<Upshot> {
        if self.is_idle(cx) {
            return Vec::new();
        }
        self.lapse(cx);
        let mut upshots = self.monitor(cx);
        upshots.extend(self.think(cx));
        self.find_tips(cx);
        upshots.extend(self.feel(cx).map(Upshot::Feels));
        upshots
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        if self.is_idle(cx) {
            return;
        }
        let is_thinking = self.job.is_some() || self.plans.iter().any(Held::is_searching);
        let is_trusting = self.plans.iter().any(|held| held.trusted_until.is_some());
        if is_thinking
            || is_trusting
            || self.silence(cx, self.talk.last) < ATTENTIVE_TICKS
            || self.talk.is_open()
        {
            agenda.wake_by(cx.now + 1);
        }
        if self.talk.binds(cx.me)
            || self.talk.took_part.is_some_and(|when| cx.now.since(when) < ENGROSSED_TICKS)
        {
            agenda.preoccupy("it is in the middle of a talk about plans");
        }
        if self.plans.iter().any(|held| held.is_own(cx.me) && held.is_searching()) {
            agenda.preoccupy("it is working out a plan");
        }
        if self.propose_rule(cx, agenda) {
            agenda.preoccupy("it has something to say or do about a plan");
        } else if self.talk.quiet_until <= cx.now {
            self.propose_step(cx, agenda);
        }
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

    fn describe(&self, cx: &Context<'_>, portrait: &mut Portrait) {
        self.portray(cx, portrait);
    }

    fn excuse(&self, cx: &Context<'_>, name: &Name) -> Vec<Verdict> {
        self.verdicts(cx, name)
    }

    fn save(&self) -> Option<(u32, Value)> {
        let is_blank = self.plans.is_empty()
            && self.fired.is_empty()
            && self.attained.is_empty()
            && self.talk.last == Tick(0)
            && self.knowledge.is_blank();
        Some((1, serde_json::to_value(Some(self).filter(|_| !is_blank)?).ok()?))
    }

    fn restore(&mut self, version: u32, state: Value) -> Result<(), String> {
        first_version(version, state).map(|restored| *self = restored)
    }
}
