//! Explains a duty part by part, and keeps count of how its lessons have gone.

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};
use troupe_model::{Event, Id, Step, Tick, is_default, payload};

use super::opening::{Course, MAX_FAILURES};
use super::premises::private_facts;
use super::{break_off, is_on, line, voiced};
use crate::cycle::{Agenda, Choice, Context};
use crate::faculty::common::Recent;
use crate::faculty::common::phrases;
use crate::faculty::duty::work;
use crate::faculty::duty::{Duty, Part};

/// How long it waits for its pupil to look, or to say what has been understood.
const WAITS_TICKS: u64 = 15;

/// How long it goes on with fetching a pupil.
const FETCHES_TICKS: u64 = 60;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Teacher {
    lesson: Option<Lesson>,
    /// The marks of each [`Course`], and when each pupil's last lesson opened.
    pub tried: Recent,
    /// Its work or a lesson last took it from one place to another, so it may have left a pupil behind.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_out_working: bool,
    /// The pupil that it has gone back for, and when it gives that up.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fetching: Option<(Id, Tick)>,
}

#[derive(Serialize, Deserialize)]
struct Lesson {
    pupil: Id,
    concept: Name,
    example: Id,
    /// How many acts have followed the opening.
    told: usize,
    #[serde(rename = "is_heeded")]
    is_watched: bool,
    last_spoke: Tick,
    /// The mark of the case that it shows, if the concept has several.
    #[serde(default, skip_serializing_if = "is_default")]
    case: Option<Term>,
    /// The pupil has been shown another case already.
    #[serde(default, skip_serializing_if = "is_default")]
    is_further: bool,
}

/// One act of explaining.
struct Passage {
    words: Words,
    parts: Vec<Part>,
}

enum Words {
    Written(String),
    /// A class of lines, and its `Hint`.
    Voiced(&'static str, String),
}

fn gist(parts: &[Part]) -> Term {
    payload::pack(parts.iter().map(Part::to_term))
}

/// The theory, then each sub-task, and last whatever has no words of its own.
fn passages(cx: &Context<'_>, duty: &Duty, lesson: &Lesson) -> (Vec<Passage>, Vec<Part>) {
    let duty = &duty.portable(&cx.persona.repertoire);
    let (tasks, theory): (Vec<Part>, Vec<Part>) =
        duty.parts().into_iter().partition(|part| matches!(part, Part::Task(_)));
    let written = duty.written.iter().flat_map(|spec| &spec.explain).filter(|_| !lesson.is_further);
    let mut passages: Vec<Passage> =
        written.map(|line| Passage { words: Words::Written(line.clone()), parts: Vec::new() }).collect();
    if passages.is_empty() {
        let rule =
            duty.explain(cx, cx.facts(), &lesson.example, &duty.operational(cx)).map(|found| found.rule);
        let rule = rule.ok().or_else(|| duty.clauses().find(|clause| duty.defines(clause)));
        let hint = rule.map(|rule| phrases::description(cx, &rule)).unwrap_or_default();
        passages.push(Passage { words: Words::Voiced("lesson_rule", hint), parts: Vec::new() });
    }
    if let Some(last) = passages.last_mut() {
        let features = duty.features(cx).into_iter().map(Part::Feature);
        let secrets = private_facts(cx, duty).map(|fact| Part::Clause(fact.term().clone()));
        last.parts = theory
            .into_iter()
            .chain(secrets)
            .chain(features)
            .chain(lesson.is_further.then_some(Part::Further))
            .collect();
    }
    if lesson.is_further {
        return (passages, tasks);
    }

    let (mut orders, mut start) = (Vec::new(), 0);
    for (end, step) in duty.steps.iter().enumerate() {
        // Going somewhere is told together with what is done there.
        if (!matches!(step, Step::Go { .. }) || end + 1 == duty.steps.len())
            && let Some(order) = phrases::order(cx, &duty.steps[start..=end])
        {
            orders.push((order, tasks[start..=end].to_vec()));
            start = end + 1;
        }
    }
    let count = orders.len();
    passages.extend(orders.into_iter().enumerate().map(|(index, (order, parts))| {
        let class = match index {
            _ if count == 1 => "lesson_only_task",
            0 => "lesson_first_task",
            _ if index + 1 == count => "lesson_last_task",
            _ => "lesson_next_task",
        };
        Passage { words: Words::Voiced(class, order), parts }
    }));
    (passages, tasks[start..].to_vec())
}

impl Teacher {
    pub fn has_lesson(&self) -> bool {
        self.lesson.is_some()
    }

    /// Whether this was its pupil's part in a lesson.
    pub fn witness(&mut self, cx: &Context<'_>, event: &Event) -> bool {
        let Some(lesson) = self.lesson.as_mut().filter(|lesson| event.actor.as_ref() == Some(&lesson.pupil))
        else {
            return false;
        };
        let course = Course { pupil: &lesson.pupil, concept: &lesson.concept };
        match event.act.as_str() {
            "observe" => {
                lesson.is_watched = true;
                return true;
            }
            "learn" => {
                for name in ["failure", "fetch", "lesson", "outing"] {
                    self.tried.clear(&course.mark(name));
                }
                if let Some(case) = &lesson.case {
                    self.tried.record(case, event.tick);
                    self.tried.record(&course.mark("cases"), event.tick);
                }
            }
            "break_off" => {
                self.tried.record(&course.mark("failure"), event.tick);
                if self.tried.times(&course.mark("failure")) == MAX_FAILURES {
                    let Course { pupil, concept } = course;
                    let words =
                        event.words().map(|words| format!(", the last with \"{words}\"")).unwrap_or_default();
                    cx.failure.set(Some(format!(
                        "{} gives up teaching {concept} to {pupil}, because {MAX_FAILURES} lessons have failed{words}",
                        cx.me
                    )));
                }
            }
            _ => return false,
        }
        self.lesson = None;
        true
    }

    pub fn acted(&mut self, cx: &Context<'_>, event: &Event) {
        if event.is("movement") {
            self.is_out_working = event.source == "duty" || event.source == "learning";
        } else if event.is("teaching") {
            self.fetching = None;
        }
        match (event.act.as_str(), &event.args[..], &mut self.lesson) {
            ("teach", [Term::Atom(pupil), Term::Atom(concept), Term::Atom(example), ..], _) => {
                let (course, is_further) =
                    (Course { pupil, concept }, cx.believes("was_taught", [pupil, concept, cx.me]));
                self.tried.clear(&course.mark("summons"));
                if !is_further {
                    let cases = course.mark("cases");
                    self.tried.forget(|mark| {
                        mark.parts().0.starts_with("case") && mark.args().starts_with(cases.args())
                    });
                }
                let duty = work::active_duties(cx)
                    .into_iter()
                    .find(|duty| duty.concept == *concept && duty.has_cases(cx));
                self.lesson = Some(Lesson {
                    pupil: pupil.clone(),
                    concept: concept.clone(),
                    example: example.clone(),
                    told: 0,
                    is_watched: false,
                    last_spoke: event.tick,
                    case: duty.and_then(|duty| course.case(cx, duty, example)),
                    is_further,
                });
            }
            ("explain" | "conclude", _, Some(lesson)) => {
                (lesson.told, lesson.last_spoke) = (lesson.told + 1, event.tick)
            }
            ("break_off", _, Some(Lesson { pupil, concept, .. })) => {
                self.tried.record(&Course { pupil, concept }.mark("failure"), event.tick);
                self.lesson = None;
            }
            ("despair_of", [Term::Atom(pupil), Term::Atom(concept), ..], _) => {
                for name in ["failure", "fetch", "summons", "lesson", "outing"] {
                    self.tried.clear(&Course { pupil, concept }.mark(name));
                }
            }
            _ => {}
        }
    }

    pub fn began(&mut self, mark: &Term, now: Tick) {
        let (name @ ("lesson" | "outing" | "fetch"), [Term::Atom(pupil), Term::Atom(concept)]) = mark.parts()
        else {
            return;
        };
        self.tried.record(mark, now);
        match name {
            "lesson" => self.tried.record(&pupil.into(), now),
            "outing" => self.tried.record(&Course { pupil, concept }.mark("summons"), now),
            _ => self.fetching = Some((pupil.clone(), now + FETCHES_TICKS)),
        }
    }

    /// `None` with no lesson under way, and else its next act if it has one.
    pub fn next(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) -> Option<Option<Choice>> {
        let lesson = self.lesson.as_ref().filter(|lesson| is_on(cx, cx.me, &lesson.pupil))?;
        let about = (&lesson.pupil, &lesson.example);
        let dropped = || Some(Some(voiced(cx, "lesson_dropped", break_off(), about, "")));
        let Some(duty) = work::active_duties(cx).into_iter().find(|duty| duty.concept == lesson.concept)
        else {
            return dropped();
        };

        let (passages, rest) = passages(cx, duty, lesson);
        if !lesson.is_watched || lesson.told > passages.len() {
            let until =
                cx.postponed(lesson.last_spoke + WAITS_TICKS, WAITS_TICKS, |who| *who == lesson.pupil);
            agenda.wake_by(until);
            return if cx.now < until { Some(None) } else { dropped() };
        }
        let Some(Passage { words, parts }) = passages.get(lesson.told) else {
            let conclusion = Term::new("conclude", [Term::var("_"), line(), gist(&rest)]);
            return Some(Some(voiced(cx, "lesson_closing", conclusion, about, &duty.called)));
        };
        let explain = |words| {
            Term::new("explain", [(&lesson.pupil).into(), (&duty.concept).into(), words, gist(parts)])
        };
        Some(Some(match words {
            Words::Voiced(class, hint) => voiced(cx, class, explain(line()), about, hint),
            Words::Written(text) => {
                let given = cx.bindings().with("Who", about.0).with("Thing", about.1);
                Choice::of(
                    "learning.explain",
                    vec![Step::Act(vec![explain(Term::text(text.as_str()))])],
                    given,
                )
            }
        }))
    }
}
