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

use super::{Faculty, Upshot, first_version};
use crate::character::Persona;
use crate::cycle::{Agenda, Choice, Context, Proposal};
use crate::memory::Stimulus;

/// A lesson goes on before a stock answer to a remark, and after one that was written for it.
const FIT: i32 = 135;

/// How long either waits for the other, on the way to an example.
const PATIENT_TICKS: u64 = 30;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Learning {
    teacher: teacher::Teacher,
    pupil: pupil::Pupil,
    /// When the last words of a lesson will have been said.
    quiet_until: Tick,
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
    fn follow(&mut self, cx: &Context<'_>, event: &Event) {
        self.quiet_until = self.quiet_until.max(event.tick + event.speaking_ticks());
        match (event.act.as_str(), &event.args[..], &event.actor) {
            ("usher", [Term::Atom(pupil), Term::Atom(place), ..], Some(teacher)) => {
                let other = if teacher == cx.me { pupil } else { teacher };
                self.outing = Some((other.clone(), place.clone(), event.tick + PATIENT_TICKS));
            }
            _ => self.outing = None,
        }
    }
}

impl Faculty for Learning {
    fn name(&self) -> Name {
        Name::fixed("learning")
    }

    fn period(&self, persona: &Persona) -> u32 {
        persona.pace
    }

    fn witness(&mut self, cx: &Context<'_>, event: &Event, _: &Stimulus) -> Vec<Upshot> {
        let is_for_me = event.is("teaching") && event.target.as_ref() == Some(cx.me);
        let is_heeded = self.teacher.witness(event) | self.pupil.witness(cx, event) || is_for_me;
        if is_heeded {
            self.follow(cx, event);
        }
        let route = troupe_model::payload::unpack(&event.args).filter(|_| is_for_me && event.act == "usher");
        let route = route.into_iter().flatten().filter(|fact| matches!(fact.parts(), ("exit", [_, _, _])));
        let told = route.filter_map(|fact| Some(Upshot::Told(fact.try_into().ok()?)));
        told.chain(is_heeded.then_some(Upshot::Heeded)).collect()
    }

    fn acted(&mut self, cx: &Context<'_>, event: &Event) -> Vec<Upshot> {
        if event.source == self.name() && event.is("teaching") {
            self.follow(cx, event);
        }
        self.teacher.acted(event);
        self.pupil.acted(event, event.source == self.name()).map(Upshot::Learned).into_iter().collect()
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let mut next = self.pupil.next(cx).or_else(|| self.teacher.next(cx, agenda));
        if next.is_none() {
            let outing = self.outing.as_ref().and_then(|(other, place, due)| {
                let until = cx.postponed(*due, PATIENT_TICKS, |who| who == other);
                (cx.now < until).then_some((place, until))
            });
            let opening = self.teacher.opening(cx, agenda, outing.is_none());
            if let Some(opening) = opening.filter(|_| self.quiet_until <= cx.now) {
                agenda.propose(opening);
            }
            if let Some((place, until)) = outing {
                agenda.wake_by(until);
                let step = cx.step_toward(place).map(|act| Step::Act(vec![act]));
                next = Some(step.map(|step| Choice::of("learning.go", vec![step], cx.bindings())));
            }
        }
        if self.quiet_until > cx.now {
            agenda.wake_by(self.quiet_until);
        }
        let Some(next) = next else { return };
        agenda.preoccupy("it is busy with a lesson");
        if let Some(choice) = next.filter(|_| self.quiet_until <= cx.now) {
            let reason = "a lesson is under way".into();
            agenda.propose_answer(Proposal { choice, answers: None, fit: FIT, mark: Term::TRUE, reason });
        }
    }

    fn began(&mut self, mark: &Term, now: Tick) {
        // So that an act that is refused is not tried again at once.
        self.quiet_until = self.quiet_until.max(now + 2);
        self.teacher.began(mark, now);
    }

    fn save(&self) -> Option<(u32, Value)> {
        Some((1, serde_json::to_value(self).ok().filter(|_| self.quiet_until > Tick(0))?))
    }

    fn restore(&mut self, version: u32, state: Value) -> Result<(), String> {
        first_version(version, state).map(|restored| *self = restored)
    }
}
