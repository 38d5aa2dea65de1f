//! Lessons, from both sides (Li and Allbeck, section 5).
//!
//! Each side proposes one act at a time, and moves on only when that act comes back as an event, so
//! a new host picks a lesson up where it was.

mod pupil;
mod teacher;
mod words;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_logic::{Name, Term};
use troupe_model::{Event, Id, Step, Tick};

use super::duty::LearnedDuties;
use super::{Faculty, Upshot, read_section};
use crate::character::Persona;
use crate::cycle::navigation;
use crate::cycle::{Agenda, Choice, Context, Proposal};
use crate::memory::absences::alone;
use crate::memory::{Shared, Stimulus};

/// The topic of its conversation.
const TOPIC: Name = Name::fixed("lessons");

/// A lesson goes on before a stock answer to a remark, and after one that was written for it.
const FIT: i32 = 135;

/// How long either waits for the other, on the way to an example.
const PATIENT_TICKS: u64 = 30;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Learning {
    teacher: teacher::Teacher,
    pupil: pupil::Pupil,
    /// It proposes no act before this tick, so that one that is refused is not tried again at once.
    #[serde(rename = "quiet_until")]
    retry_at: Tick,
    /// Where it and the other party are going for a lesson, and when it gives that up.
    outing: Option<(Id, Id, Tick)>,
}

/// Whether the world has these two in a lesson, as far as one of them can see.
fn is_on(cx: &Context<'_>, teacher: &Id, pupil: &Id) -> bool {
    let lessons = cx.facts().with_first("teaching", 4, &teacher.into());
    [teacher, pupil].iter().all(|who| cx.beliefs.in_view().contains(*who))
        && lessons.iter().any(|lesson| lesson.args()[1].as_atom() == Some(pupil))
}

/// `act`, with a line of `class` as its `Line`.
fn voiced(cx: &Context<'_>, class: &str, act: Term, (who, thing): (&Id, &Id), hint: &str) -> Choice {
    let bindings = cx.bindings().with("Who", who).with("Thing", thing).with("Hint", Term::text(hint));
    let id = format!("learning.{}", act.parts().0);
    Choice::of(id, vec![Step::Voiced { class: class.into(), acts: vec![act] }], bindings)
}

fn line() -> Term {
    Term::var("Line")
}

fn break_off() -> Term {
    Term::new("break_off", [Term::var("_"), line()])
}

impl Learning {
    /// Keeps up with an act that is part of a lesson, whose words then have the floor.
    fn follow(&mut self, cx: &Context<'_>, event: &Event) -> Upshot {
        match (event.act.as_str(), &event.args[..], &event.actor) {
            ("usher", [Term::Atom(pupil), Term::Atom(place), ..], Some(teacher)) => {
                let other = if teacher == cx.me { pupil } else { teacher };
                self.outing = Some((other.clone(), place.clone(), event.tick + PATIENT_TICKS));
            }
            _ => self.outing = None,
        }
        let mut conversation = cx.conversations.about(&TOPIC).clone();
        conversation.hold_floor(event);
        Upshot::Converses(TOPIC, Box::new(conversation))
    }
}

impl Faculty for Learning {
    fn name(&self) -> Name {
        Name::fixed("learning")
    }

    fn period(&self, persona: &Persona) -> u32 {
        persona.pace
    }

    fn shared(&self) -> Option<Box<dyn Shared>> {
        Some(Box::new(LearnedDuties::default()))
    }

    fn witness(&mut self, cx: &Context<'_>, event: &Event, _: &Stimulus) -> Vec<Upshot> {
        let is_for_me = event.is("teaching") && event.target.as_ref() == Some(cx.me);
        let is_handled = self.teacher.witness(event) | self.pupil.witness(cx, event) || is_for_me;
        let handled = is_handled.then(|| [self.follow(cx, event), Upshot::Heeded]);
        let route = troupe_model::payload::unpack(&event.args).filter(|_| is_for_me && event.act == "usher");
        let route = route.into_iter().flatten().filter(|fact| matches!(fact.parts(), ("exit", [_, _, _])));
        let told = route.filter_map(|fact| Some(Upshot::Told(fact.try_into().ok()?)));
        told.chain(handled.into_iter().flatten()).collect()
    }

    fn acted(&mut self, cx: &Context<'_>, event: &Event) -> Vec<Upshot> {
        let (is_own, mut upshots) = (event.source == self.name(), Vec::new());
        if is_own && event.is("teaching") {
            upshots.push(self.follow(cx, event));
        }
        self.teacher.acted(event);
        if let Some(duty) = self.pupil.acted(event, is_own) {
            let mut learned = LearnedDuties::of(cx).clone();
            learned.learn(duty);
            upshots.push(Upshot::Shares(Box::new(learned)));
        }
        upshots
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let quiet_until =
            self.retry_at.max(cx.postponed(cx.conversations.about(&TOPIC).quiet_until, 1, alone));
        let mut next = self.pupil.next(cx).or_else(|| self.teacher.next(cx, agenda));
        if next.is_none() {
            let outing = self.outing.as_ref().and_then(|(other, place, due)| {
                let until = cx.postponed(*due, PATIENT_TICKS, |who| who == other);
                (cx.now < until).then_some((place, until))
            });
            let opening = self.teacher.opening(cx, agenda, outing.is_none());
            if let Some(opening) = opening.filter(|_| quiet_until <= cx.now) {
                agenda.propose(opening);
            }
            if let Some((place, until)) = outing {
                agenda.wake_by(until);
                let step = navigation::step_toward(cx, place).map(|act| Step::Act(vec![act]));
                next = Some(step.map(|step| Choice::of("learning.go", vec![step], cx.bindings())));
            }
        }
        if quiet_until > cx.now {
            agenda.wake_by(quiet_until);
        }
        let Some(next) = next else { return };
        agenda.preoccupy("it is busy with a lesson");
        if let Some(choice) = next.filter(|_| quiet_until <= cx.now) {
            let reason = "A lesson is under way.".into();
            agenda.propose_answer(Proposal { choice, answers: None, fit: FIT, mark: Term::TRUE, reason });
        }
    }

    fn began(&mut self, mark: &Term, now: Tick) {
        self.retry_at = self.retry_at.max(now + 2);
        self.teacher.began(mark, now);
    }

    fn save(&self) -> Option<(u32, Value)> {
        let is_used = self.retry_at > Tick(0)
            || self.outing.is_some()
            || self.teacher.has_lesson()
            || self.pupil.has_lesson();
        if is_used { Some((1, serde_json::to_value(self).ok()?)) } else { None }
    }

    fn restore(&mut self, version: u32, state: Value) -> Result<(), String> {
        read_section(1, version, state).map(|restored| *self = restored)
    }
}
