//! Finds an example for a pupil, and explains a duty part by part.

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};
use troupe_model::{Event, Id, Step, Tick, payload};

use super::{FIT, break_off, is_on, line, voiced};
use crate::cycle::navigation;
use crate::cycle::{Agenda, Choice, Context, Proposal};
use crate::faculty::common::Recent;
use crate::faculty::common::phrases;
use crate::faculty::duty::work;
use crate::faculty::duty::{Duty, DutyKeys, Part};

/// How long it waits for its pupil to look, or to say what has been understood.
const WAITS_TICKS: u64 = 15;

/// The ticks before a lesson that did not take is tried again, for each time that it has not.
const RETRY_TICKS: u64 = 40;

/// The ticks between one lesson's opening and the next, so that a pupil is not swamped.
const BREATHER_TICKS: u64 = 45;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Teacher {
    lesson: Option<Lesson>,
    tried: Recent,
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
fn passages(cx: &Context<'_>, duty: &Duty, example: &Id) -> (Vec<Passage>, Vec<Part>) {
    let (tasks, theory): (Vec<Part>, Vec<Part>) =
        duty.parts().into_iter().partition(|part| matches!(part, Part::Task(_)));
    let written = duty.written.iter().flat_map(|spec| &spec.explain);
    let mut passages: Vec<Passage> =
        written.map(|line| Passage { words: Words::Written(line.clone()), parts: Vec::new() }).collect();
    if passages.is_empty() {
        // It speaks of every feature that its proof uses, whatever it could itself learn from.
        let mut features = cx.persona.keys::<DutyKeys>().operational.clone();
        let first = duty.explain(cx, cx.facts(), example, &features);
        first
            .iter()
            .flat_map(|first| &first.pinned)
            .filter_map(Term::predicate)
            .for_each(|feature| features.add(feature));
        let rule = duty.explain(cx, cx.facts(), example, &features).map(|found| found.rule);
        let rule = rule.ok().or_else(|| duty.clauses().find(|clause| duty.defines(clause)));
        let hint = rule.map(|rule| phrases::description(cx, &rule)).unwrap_or_default();
        passages.push(Passage { words: Words::Voiced("lesson_rule", hint), parts: Vec::new() });
    }
    if let Some(last) = passages.last_mut() {
        last.parts = theory;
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

    /// Whether this was its pupil's looking at the example.
    pub fn witness(&mut self, event: &Event) -> bool {
        let lesson = self.lesson.as_mut().filter(|lesson| event.actor.as_ref() == Some(&lesson.pupil));
        match (lesson, event.act.as_str()) {
            (Some(lesson), "observe") => lesson.is_watched = true,
            (Some(_), "learn" | "break_off") => self.lesson = None,
            _ => return false,
        }
        true
    }

    pub fn acted(&mut self, event: &Event) {
        match (event.act.as_str(), &event.args[..], &mut self.lesson) {
            ("teach", [Term::Atom(pupil), Term::Atom(concept), Term::Atom(example), ..], _) => {
                let (pupil, concept, example) = (pupil.clone(), concept.clone(), example.clone());
                self.lesson = Some(Lesson {
                    pupil,
                    concept,
                    example,
                    told: 0,
                    is_watched: false,
                    last_spoke: event.tick,
                });
            }
            ("explain" | "conclude", _, Some(lesson)) => {
                (lesson.told, lesson.last_spoke) = (lesson.told + 1, event.tick)
            }
            ("break_off", ..) => self.lesson = None,
            _ => {}
        }
    }

    pub fn began(&mut self, mark: &Term, now: Tick) {
        if let (name @ ("lesson" | "outing"), [pupil, _]) = mark.parts() {
            self.tried.record(mark, now);
            if name == "lesson" {
                self.tried.record(pupil, now);
            }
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

        let (passages, rest) = passages(cx, duty, &lesson.example);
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

    /// A lesson to begin here, or failing that, if it `may_go`, one to take its pupil to.
    pub fn opening(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>, may_go: bool) -> Option<Proposal> {
        let facts = cx.facts();
        let is_free = |who: &Id| {
            let who = Term::from(who);
            facts.with_first("busy_with", 3, &who).is_empty()
                && facts.with_first("teaching", 4, &who).is_empty()
                && facts
                    .with_second("teaching", 4, &who)
                    .iter()
                    .all(|lesson| lesson.subject().is_none_or(|id| !cx.beliefs.in_view().contains(id)))
        };
        let (duties, mut outing) =
            (Some(work::active_duties(cx)).filter(|duties| !duties.is_empty() && is_free(cx.me))?, None);
        for pupil in cx.in_view("character").filter(|pupil| is_free(pupil)) {
            for duty in duties.iter().filter(|duty| work::owes_lesson(cx, pupil, duty)) {
                let mark = |name: &str| Term::new(name, [pupil.into(), (&duty.concept).into()]);
                let mut is_due = |mark: &Term, ticks: u64| {
                    let due = self.tried.last(mark).map_or(Tick(0), |last| last + ticks);
                    (due > cx.now).then(|| agenda.wake_by(due)).is_none()
                };
                let retry = |mark: &Term| RETRY_TICKS * u64::from(self.tried.times(mark));
                if !is_due(&mark("lesson"), retry(&mark("lesson"))) || !is_due(&pupil.into(), BREATHER_TICKS)
                {
                    continue;
                }
                let proposal = |choice, mark| {
                    let reason = format!(
                        "{} has yet to teach {} the duty \"{}\".",
                        cx.name(),
                        cx.beliefs.called(pupil),
                        duty.called
                    );
                    Proposal { choice, answers: None, fit: FIT, mark, reason }
                };
                // It teaches only what it could do, so it knows all that it has to name.
                let mut examples = work::instances(cx, duty);
                examples.retain(|example| *example != pupil && work::choice_for(cx, duty, example).is_ok());
                if let Some(example) =
                    examples.iter().find(|example| cx.beliefs.in_view().contains(**example))
                {
                    let args = [pupil, &duty.concept, example, &duty.role].map(Term::from);
                    let teach = Term::new("teach", args.into_iter().chain([line(), gist(&[])]));
                    return Some(proposal(
                        voiced(cx, "lesson_opening", teach, (pupil, example), &duty.called),
                        mark("lesson"),
                    ));
                }
                let elsewhere =
                    examples.iter().filter(|example| navigation::step_toward(cx, example).is_some());
                if let Some((example, place)) =
                    elsewhere.filter_map(|example| Some((example, cx.beliefs.place_of(example)?))).next()
                    && may_go
                    && outing.is_none()
                    && is_due(&mark("outing"), retry(&mark("outing")))
                {
                    let route = payload::pack(
                        navigation::route(cx, place).into_iter().map(|exit| exit.term().clone()),
                    );
                    let usher = Term::new("usher", [pupil.into(), place.into(), line(), route]);
                    let choice =
                        voiced(cx, "lesson_summons", usher, (pupil, example), &cx.beliefs.called(place));
                    outing = Some(proposal(choice, mark("outing")));
                }
            }
        }
        outing
    }
}
