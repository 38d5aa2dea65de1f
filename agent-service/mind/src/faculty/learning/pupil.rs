//! Attends to a lesson, and at its end proves the example and keeps the rule that the proof supports.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_language::spaced;
use troupe_logic::{
    Bindings, Explanation, Fact, Facts, Knowledge, Name, Predicate, Query, Term, Unexplained, Use, uses,
};
use troupe_model::{Event, Id, Step, Tick, is_default, payload};

use super::{break_off, is_on, line, told, voiced};
use crate::cycle::{Choice, Context};
use crate::faculty::common::phrases;
use crate::faculty::duty::work;
use crate::faculty::duty::{Duty, DutyKeys, LearnedDuties, Part, Taught, ranges};
use crate::faculty::learning::words::{Hearing, IT, Instruction};

/// What is said this soon after its attention has wandered is still caught.
const GRACE_TICKS: u64 = 3;

/// The same from the opening, when it may still be finishing what it was doing.
const FIRST_GRACE_TICKS: u64 = 10;

/// The role of a duty whose teacher named none.
const UNNAMED_ROLE: Name = Name::fixed("helper");

/// A lesson with more parts than this is too much to take in.
const MAX_PARTS: usize = 256;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Pupil {
    lesson: Option<Lesson>,
}

#[derive(Serialize, Deserialize)]
struct Lesson {
    teacher: Id,
    example: Id,
    /// What it believed as the lesson opened, with what its teacher told it then. A teacher who shows what to do may change the example.
    seen: Facts,
    /// What has been explained so far.
    heard: Duty,
    /// What a player has said of the example.
    reasons: Vec<Term>,
    /// The name and arity of each predicate that its rule is to be stated in.
    #[serde(default, skip_serializing_if = "is_default")]
    features: Vec<(Name, usize)>,
    /// It adds a case to the same teacher's last lesson.
    #[serde(default, skip_serializing_if = "is_default")]
    is_further: bool,
    parts: usize,
    /// Since when it has not been looking.
    strayed: Option<Tick>,
    has_looked: bool,
    /// What it has to say before the lesson goes on: a class of lines, and its `Hint`.
    remark: Option<(Name, String)>,
    ending: Option<Ending>,
}

/// What it has to say at the end, and the duty if it has learned one.
#[derive(Serialize, Deserialize)]
struct Ending {
    class: Name,
    hint: String,
    learned: Option<Arc<Duty>>,
}

impl Ending {
    fn failed(class: &str, hint: String) -> Self {
        Self { class: class.into(), hint, learned: None }
    }
}

/// A class of lines and its `Hint`, for goals that it cannot see to be true.
fn doubt(cx: &Context<'_>, goals: &[Term]) -> (Name, String) {
    phrases::claim(cx, goals)
        .map_or(("lesson_baffling".into(), String::new()), |claim| ("lesson_unproved".into(), claim))
}

impl Lesson {
    /// Whether there was anything of the lesson in it.
    fn hear(&mut self, cx: &Context<'_>, event: &Event) -> bool {
        let listener = Hearing {
            cx,
            example: &self.example,
            teacher: &self.teacher,
            reasons: self.reasons.len(),
            steps: &self.heard.steps,
        };
        let meaning = match (payload::unpack(&event.args), event.words()) {
            (Some(items), _) => {
                self.parts += items.len();
                match items.iter().map(Part::from_term).collect::<Option<Vec<_>>>() {
                    Some(parts) => {
                        for part in parts {
                            match part {
                                Part::Feature(feature) => self.features.push((feature.name, feature.arity)),
                                Part::Further => self.is_further = true,
                                part => self.heard.take_in(part),
                            }
                        }
                    }
                    None => self.ending = Some(Ending::failed("lesson_baffling", String::new())),
                }
                None
            }
            (None, Some(words)) => Some(listener.hear(words)).filter(|meaning| {
                event.act == "explain" || matches!(meaning, Instruction::Reasons(_) | Instruction::Task(_))
            }),
            _ => listener.watch(event).map(Instruction::Task),
        };
        let is_part = meaning.is_some() || event.is("teaching");
        match meaning {
            Some(Instruction::Reasons(goals)) => self.weigh(cx, goals),
            Some(Instruction::Task(steps)) => self.heard.steps.extend(steps),
            Some(Instruction::Unclear) => self.remark = Some(("lesson_unclear".into(), String::new())),
            Some(Instruction::Unknown(name)) => self.remark = Some(("lesson_unknown".into(), name)),
            None => {}
        }
        if self.parts.max(self.reasons.len() + self.heard.steps.len()) > MAX_PARTS {
            self.ending = Some(Ending::failed("lesson_too_much", String::new()));
        }
        is_part
    }

    /// A player's reason that is plainly not true of the example is queried at once, and left out.
    fn weigh(&mut self, cx: &Context<'_>, goals: Vec<Term>) {
        let (seen, it) =
            (Knowledge::new(&cx.definitions.theory, &self.seen), Bindings::default().with(IT, &self.example));
        match seen.holds(&Query::new(Term::all(goals.clone())), &it) {
            Ok(true) => self.reasons.extend(goals),
            _ => self.remark = Some(doubt(cx, &Vec::from_iter(goals.iter().map(|goal| goal.bound(&it))))),
        }
    }

    /// What a player has yet to tell it, if anything.
    fn lacks(&self) -> Option<&'static str> {
        match (self.reasons.is_empty() && self.heard.theory.is_empty(), self.heard.steps.is_empty()) {
            (true, _) => Some("lesson_reasonless"),
            (false, true) => Some("lesson_taskless"),
            (false, false) => None,
        }
    }

    /// It proves the example from what it was told and what it believes, and keeps the general rule.
    fn conclude(&self, cx: &Context<'_>) -> Ending {
        let (mut duty, mut operational) =
            (self.heard.clone(), cx.persona.keys::<DutyKeys>().operational.clone());
        self.features.iter().for_each(|(name, arity)| operational.add(Predicate::new(name, *arity)));
        if !self.reasons.is_empty() {
            let body = Term::all(self.reasons.clone());
            // A feature that a player points out is one that can be seen.
            for used in uses(&body) {
                if let Use::Goal(goal) = used
                    && let Some(feature) = goal.predicate()
                {
                    operational.add(feature);
                }
            }
            duty.theory.push(Term::new(":-", [Term::new(&duty.concept, [Term::Var(IT)]), body]));
        }
        let Explanation { rule, proof, .. } = match duty.explain(cx, &self.seen, &self.example, &operational)
        {
            Ok(explanation) => explanation,
            Err(Unexplained::Fails { goal, .. }) => {
                let (class, hint) = doubt(cx, &[goal]);
                return Ending::failed(&class, hint);
            }
            Err(error) => {
                cx.failure.set(Some(format!(
                    "{} could not learn {} from {}, because {error}",
                    cx.me, duty.concept, self.teacher
                )));
                return Ending::failed("lesson_baffling", String::new());
            }
        };

        duty.ranges = ranges(
            Knowledge { theory: &cx.definitions.theory, facts: &self.seen, gauges: cx },
            &rule,
            &self.example,
        );
        duty.theory = duty.reduced_to(cx.definitions, &rule);
        duty.taught = Some(Taught {
            by: self.teacher.clone(),
            name: cx.beliefs.called(&self.teacher),
            status: cx.beliefs.status(&self.teacher),
            tick: cx.now.0,
            example: self.example.clone(),
            proof: proof.to_string().lines().map(String::from).collect(),
        });
        if let Some(earlier) =
            LearnedDuties::of(cx).earlier(&duty).filter(|earlier| self.is_further && earlier.fits(cx))
        {
            duty.add_cases_of(earlier);
        }
        if let Some(name) = duty.missing_names(cx).next() {
            return Ending::failed("lesson_unknown", spaced(name));
        } else if !LearnedDuties::of(cx).has_room_for(&duty) || duty.theory.len() > MAX_PARTS {
            return Ending::failed("lesson_too_much", String::new());
        }
        let (class, hint) = match LearnedDuties::of(cx).rival(cx, &duty) {
            Some((old, _)) if old.agrees_with(&duty) => ("lesson_familiar", String::new()),
            Some((Duty { taught: Some(taught), .. }, wins)) => {
                (if wins { "lesson_preferred" } else { "lesson_overruled" }, taught.name.clone())
            }
            Some((_, false)) => ("lesson_unwanted", String::new()),
            _ => ("lesson_grasped", phrases::description(cx, &rule)),
        };
        Ending { class: class.into(), hint, learned: Some(Arc::new(duty)) }
    }
}

impl Pupil {
    pub fn has_lesson(&self) -> bool {
        self.lesson.is_some()
    }

    /// Whether this was part of its lesson.
    pub fn witness(&mut self, cx: &Context<'_>, event: &Event) -> bool {
        let Some(actor) = &event.actor else { return false };
        if let ("teach", [Term::Atom(pupil), Term::Atom(concept), Term::Atom(example), rest @ ..]) =
            (event.act.as_str(), &event.args[..])
            && pupil == cx.me
        {
            let known =
                || Some(work::active_duties(cx).iter().find(|duty| duty.concept == *concept)?.role.clone());
            let role = rest.first().and_then(Term::as_atom).cloned().or_else(known).unwrap_or(UNNAMED_ROLE);
            let mut heard = Duty::new(concept.clone(), role);
            // A player cannot say, and a pupil who waited for work to come would seem to have learned nothing.
            heard.rounds = event.source == Event::PLAYER;
            let is_present = |fact: &&Fact| {
                fact.subject().is_none_or(|id| {
                    cx.beliefs.in_view().contains(id) || cx.facts().value("kind", id).is_none()
                })
            };
            self.lesson = Some(Lesson {
                teacher: actor.clone(),
                example: example.clone(),
                seen: cx.facts().iter().filter(is_present).cloned().chain(told(cx, event)).collect(),
                heard,
                reasons: Vec::new(),
                features: Vec::new(),
                is_further: false,
                parts: 0,
                strayed: Some(event.tick),
                has_looked: false,
                remark: None,
                ending: None,
            });
            return true;
        }

        let Some(lesson) = self.lesson.as_mut().filter(|lesson| lesson.teacher == *actor) else {
            return false;
        };
        if !is_on(cx, actor, cx.me) {
            self.lesson = None;
            return false;
        }
        let is_telling = matches!(event.act.as_str(), "explain" | "conclude");
        if lesson.ending.is_some() || !(is_telling || event.source == Event::PLAYER) {
            return is_telling;
        }
        let is_part = lesson.hear(cx, event);
        let grace = if lesson.has_looked { GRACE_TICKS } else { FIRST_GRACE_TICKS };
        if is_part && lesson.strayed.is_some_and(|since| cx.waited(since, |who| who == actor) > grace) {
            lesson.ending = Some(Ending::failed("lesson_missed", String::new()));
        } else if event.act == "conclude" && lesson.ending.is_none() {
            match lesson.lacks() {
                Some(class) if event.source == Event::PLAYER => {
                    lesson.remark = Some((class.into(), String::new()))
                }
                Some(class) => lesson.ending = Some(Ending::failed(class, String::new())),
                None => lesson.ending = Some(lesson.conclude(cx)),
            }
        }
        is_part
    }

    /// The duty, if this act ends a lesson that taught one.
    pub fn acted(&mut self, event: &Event, is_for_lesson: bool) -> Option<Arc<Duty>> {
        let lesson = self.lesson.as_mut()?;
        match event.act.as_str() {
            "observe" => (lesson.strayed, lesson.has_looked) = (None, true),
            "learn" => return self.lesson.take()?.ending?.learned,
            "break_off" => self.lesson = None,
            _ if is_for_lesson => lesson.remark = None,
            _ if event.is_story() => lesson.strayed = lesson.strayed.or(Some(event.tick)),
            _ => {}
        }
        None
    }

    /// `None` with no lesson under way, and else its next act if it has one.
    pub fn next(&self, cx: &Context<'_>) -> Option<Option<Choice>> {
        let lesson = self.lesson.as_ref().filter(|lesson| is_on(cx, &lesson.teacher, cx.me))?;
        let about = (&lesson.teacher, &lesson.example);
        let observe = || {
            // If the example has been carried off or used up, there is still the teacher.
            let sight = if cx.beliefs.in_view().contains(about.1) { about.1 } else { about.0 };
            Choice::of(
                "learning.observe",
                vec![Step::Act(vec![Term::new("observe", [sight.into()])])],
                cx.bindings(),
            )
        };
        Some(match &lesson.ending {
            Some(Ending { class, hint, learned: None }) => Some(voiced(cx, class, break_off(), about, hint)),
            Some(Ending { class, hint, learned: Some(duty) }) if lesson.has_looked => {
                let learn = Term::new("learn", [(&duty.concept).into(), about.0.into(), line()]);
                Some(voiced(cx, class, learn, about, hint))
            }
            _ if lesson.strayed.is_some() => Some(observe()),
            _ => lesson
                .remark
                .as_ref()
                .map(|(class, hint)| voiced(cx, class, Term::new("say", [line()]), about, hint)),
        })
    }
}
