//! Lessons, from both sides (Li and Allbeck, section 5).
//!
//! Each side proposes one act at a time, and moves on only when that act comes back as an event, so
//! a new host picks a lesson up where it was.

mod lapses;
mod opening;
mod premises;
mod pupil;
mod teacher;
mod words;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_logic::{Fact, Name, Term};
use troupe_model::{Event, Id, Step, Tick, payload};

use super::duty::LearnedDuties;
use super::{Faculty, Upshot, read_section};
use crate::character::Persona;
use crate::cycle::{Agenda, Choice, Context, Proposal};
use crate::memory::absences::alone;
use crate::memory::{Shared, Stimulus};

/// The topic of its conversation.
const TOPIC: Name = Name::fixed("lessons");

/// A lesson goes on before a stock answer to a remark, and after one that was written for it.
const FIT: i32 = 135;

/// How long either waits for the other, on the way to an example or once it is there.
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
    /// Whether the author has been told what the last edit did to its lessons.
    #[serde(skip)]
    has_warned: bool,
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

/// What a teacher's act tells this character: the way to an example, or a lesson's premises.
fn told(cx: &Context<'_>, event: &Event) -> impl Iterator<Item = Fact> + use<> {
    let is_telling = matches!(event.act.as_str(), "usher" | "teach") && event.target.as_ref() == Some(cx.me);
    let items = is_telling.then(|| payload::unpack(&event.args)).flatten();
    items.into_iter().flatten().filter_map(|item| item.try_into().ok())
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
        let is_handled = self.teacher.witness(cx, event) | self.pupil.witness(cx, event) || is_for_me;
        let handled = is_handled.then(|| [self.follow(cx, event), Upshot::Heeded]);
        let told = told(cx, event).map(Upshot::Told);
        let mut upshots = Vec::from_iter(told.chain(handled.into_iter().flatten()));
        if let (true, "unteach", [_, Term::Atom(concept), ..], Some(teacher)) =
            (is_for_me, event.act.as_str(), &event.args[..], &event.actor)
        {
            let mut learned = LearnedDuties::of(cx).clone();
            learned.withdraw(concept, teacher);
            upshots.push(Upshot::Shares(Box::new(learned)));
        }
        upshots
    }

    fn reflect(&mut self, cx: &Context<'_>) -> Vec<Upshot> {
        if !std::mem::replace(&mut self.has_warned, true)
            && let Some(warning) = lapses::warning(cx)
        {
            cx.failure.set(Some(warning));
        }
        Vec::new()
    }

    fn acted(&mut self, cx: &Context<'_>, event: &Event) -> Vec<Upshot> {
        let (is_own, mut upshots) = (event.source == self.name(), Vec::new());
        if is_own && event.is("teaching") {
            upshots.push(self.follow(cx, event));
        } else if let Some((_, _, due)) = &mut self.outing
            && is_own
            && event.is("movement")
            && event.tick < *due
        {
            *due = event.tick + PATIENT_TICKS;
        }
        self.teacher.acted(cx, event);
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
            let fetched =
                self.teacher.fetching.as_ref().filter(|(_, until)| cx.now < *until).map(|(pupil, _)| pupil);
            let opening = lapses::proposal(cx).or_else(|| self.teacher.opening(cx, agenda, outing.is_none()));
            match opening.filter(|_| quiet_until <= cx.now) {
                // It does not wait for the urge, or its work would draw it away again.
                Some(opening) if fetched.is_some_and(|pupil| cx.beliefs.in_view().contains(pupil)) => {
                    agenda.propose_answer(opening)
                }
                Some(opening) => agenda.propose(opening),
                None => {}
            }
            if let Some((place, until)) = outing {
                agenda.wake_by(until);
                next = Some(opening::going(cx, place));
            } else if let Some(step) = fetched.and_then(|pupil| opening::going(cx, pupil)) {
                next = Some(Some(step));
            }
        }
        if quiet_until > cx.now {
            agenda.wake_by(quiet_until);
        }
        let Some(next) = next else { return };
        agenda.preoccupy("it is busy with a lesson");
        if let Some(choice) = next.filter(|_| quiet_until <= cx.now) {
            let other = choice.bindings.get("Who").and_then(Term::as_atom);
            let with = other.map(|who| format!(" with {}", cx.beliefs.called(who))).unwrap_or_default();
            let reason = format!("{} is busy with a lesson{with}.", cx.name());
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
            || self.teacher.is_out_working
            || self.pupil.has_lesson();
        if is_used { Some((1, serde_json::to_value(self).ok()?)) } else { None }
    }

    fn restore(&mut self, version: u32, state: Value) -> Result<(), String> {
        read_section(1, version, state).map(|restored| *self = restored)
    }
}
