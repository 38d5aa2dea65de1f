//! Chooses whom to teach what next, and how to bring pupil and example together.

use troupe_logic::{Name, Term};
use troupe_model::{Id, Step, Tick, digest, payload};

use super::premises::premises;
use super::teacher::Teacher;
use super::{FIT, line, voiced};
use crate::cycle::routes;
use crate::cycle::{Agenda, Choice, Context, Proposal};
use crate::faculty::duty::{Duty, work};

/// The ticks before a lesson that did not take is tried again, for each time that it has not.
const RETRY_TICKS: u64 = 40;

/// The ticks between one lesson's opening and the next, so that a pupil is not swamped.
const BREATHER_TICKS: u64 = 45;

/// It gives up once so many lessons have been broken off, or so many summonses in a row have led to none.
pub(super) const MAX_FAILURES: u32 = 3;
const MAX_SUMMONSES: u32 = 5;

/// The most cases of one concept that a pupil is shown.
const MAX_CASES: u32 = 16;

/// One duty, and somebody to whom it might be taught. Its marks are what the teacher counts.
pub(super) struct Course<'a> {
    pub pupil: &'a Id,
    pub concept: &'a Name,
}

impl Course<'_> {
    pub fn mark(&self, name: &str) -> Term {
        Term::new(name, [self.pupil.into(), self.concept.into()])
    }

    /// The mark of the rule that `example` would teach.
    pub fn case(&self, cx: &Context<'_>, duty: &Duty, example: &Id) -> Option<Term> {
        let rule = duty.explain(cx, cx.facts(), example, &duty.operational(cx)).ok()?.rule.to_term();
        let rule = Term::Int((digest(&[rule.to_string().as_bytes()]) >> 1) as i64);
        Some(Term::new("case", [self.pupil.into(), self.concept.into(), rule]))
    }

    fn proposal(&self, cx: &Context<'_>, duty: &Duty, name: &str, choice: Choice) -> Proposal {
        let tried = if name == "despair" { "has tried again and again" } else { "has yet" };
        let reason = format!(
            "{} {tried} to teach {} the duty \"{}\".",
            cx.name(),
            cx.beliefs.called(self.pupil),
            duty.called
        );
        Proposal { choice, answers: None, fit: FIT, mark: self.mark(name), reason }
    }
}

fn is_free(cx: &Context<'_>, who: &Id) -> bool {
    let (facts, who) = (cx.facts(), Term::from(who));
    let mut lessons = facts.with_second("teaching", 4, &who).iter();
    facts.with_first("busy_with", 3, &who).is_empty()
        && facts.with_first("teaching", 4, &who).is_empty()
        && lessons.all(|lesson| lesson.subject().is_none_or(|id| !cx.beliefs.in_view().contains(id)))
}

impl Teacher {
    /// A lesson to begin here. Failing that, if it `may_go`, one to take its pupil to, or to fetch its pupil for.
    pub fn opening(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>, may_go: bool) -> Option<Proposal> {
        let duties =
            Some(work::active_duties(cx)).filter(|duties| !duties.is_empty() && is_free(cx, cx.me))?;
        let (character, mut journey) = (Name::fixed("character"), None);
        let left_behind = cx.facts().subjects("kind", &character).filter(|pupil| {
            self.is_out_working && !cx.beliefs.in_view().contains(*pupil) && !cx.believes("asleep", [pupil])
        });
        for pupil in cx.in_view("character").chain(left_behind).filter(|pupil| is_free(cx, pupil)) {
            let is_here = cx.beliefs.in_view().contains(pupil);
            for duty in &duties {
                let course = Course { pupil, concept: &duty.concept };
                let times = |name: &str| self.tried.times(&course.mark(name));
                let is_further = !work::owes_lesson(cx, pupil, duty);
                if is_further
                    && !(is_here
                        && (1..MAX_CASES).contains(&times("cases"))
                        && work::teaches(cx, pupil, duty))
                {
                    continue;
                } else if times("failure") >= MAX_FAILURES || times("summons") >= MAX_SUMMONSES {
                    if !is_here {
                        continue;
                    }
                    let act = Term::new("despair_of", [pupil.into(), course.concept.into(), line()]);
                    let choice = voiced(cx, "lesson_abandoned", act, (pupil, cx.me), &duty.called);
                    return Some(course.proposal(cx, duty, "despair", choice));
                }
                let mut is_due = |mark: &Term, ticks: u64| {
                    let due = self.tried.last(mark).map_or(Tick(0), |last| last + ticks);
                    (due > cx.now).then(|| agenda.wake_by(due)).is_none()
                };
                let retry = |name: &str| RETRY_TICKS * u64::from(times(name));
                if !is_due(&course.mark("lesson"), retry("lesson")) || !is_due(&pupil.into(), BREATHER_TICKS)
                {
                    continue;
                }
                // It teaches only what it could do, so it knows all that it has to name.
                let mut examples = work::instances(cx, duty);
                examples.retain(|example| {
                    let is_new = || {
                        course.case(cx, duty, example).is_some_and(|case| self.tried.last(&case).is_none())
                    };
                    *example != pupil
                        && work::choice_for(cx, duty, example).is_ok()
                        && (!is_further || is_new())
                });
                if let Some(example) =
                    examples.iter().find(|example| is_here && cx.beliefs.in_view().contains(**example))
                {
                    return Some(course.proposal(
                        cx,
                        duty,
                        "lesson",
                        pointing_out(cx, duty, pupil, example, is_further),
                    ));
                } else if examples.is_empty()
                    || !may_go
                    || journey.is_some()
                    || !is_due(&course.mark("outing"), retry("outing"))
                {
                    continue;
                } else if is_here {
                    let summons = examples.iter().find_map(|example| summons(cx, pupil, example));
                    journey = summons.map(|choice| course.proposal(cx, duty, "outing", choice));
                } else if is_due(&course.mark("fetch"), retry("fetch")) {
                    journey = going(cx, pupil).map(|choice| course.proposal(cx, duty, "fetch", choice));
                }
            }
        }
        journey
    }
}

fn pointing_out(cx: &Context<'_>, duty: &Duty, pupil: &Id, example: &Id, is_further: bool) -> Choice {
    let premises = premises(cx, &duty.portable(&cx.persona.repertoire), example);
    let gist = payload::pack(premises.iter().map(|fact| fact.term().clone()));
    let args = [pupil, &duty.concept, example, &duty.role].map(Term::from);
    let class = if is_further { "lesson_further" } else { "lesson_opening" };
    voiced(
        cx,
        class,
        Term::new("teach", args.into_iter().chain([line(), gist])),
        (pupil, example),
        &duty.called,
    )
}

fn summons(cx: &Context<'_>, pupil: &Id, example: &Id) -> Option<Choice> {
    let place = routes::step_toward(cx, example).and(cx.beliefs.place_of(example))?;
    let route = payload::pack(routes::route(cx, place).into_iter().map(|exit| exit.term().clone()));
    let usher = Term::new("usher", [pupil.into(), place.into(), line(), route]);
    Some(voiced(cx, "lesson_summons", usher, (pupil, example), &cx.beliefs.called(place)))
}

/// The next step toward `goal`, if that is elsewhere.
pub(super) fn going(cx: &Context<'_>, goal: &Id) -> Option<Choice> {
    let step = Step::Act(vec![routes::step_toward(cx, goal)?]);
    Some(Choice::of("learning.go", vec![step], cx.bindings()))
}
