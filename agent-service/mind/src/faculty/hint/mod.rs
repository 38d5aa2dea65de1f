//! Helps visitors with a place's puzzles, at a rate set by difficulty and experience.
//!
//! A character who is a visitor gives no hints. It has only their words to go by, as a player has, and
//! what it remembers of an earlier solution.

mod lead;
mod solutions;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_logic::{Bindings, Name, Term};
use troupe_model::portrait::Candidate;
use troupe_model::{Annotation, Autonomy, Behaviour, Dice, Event, Id, Step, Tick, is_default};

use self::lead::Lead;
use self::solutions::{RECOLLECT, Solutions};
use super::talk::{Replier, Reply};
use super::{Faculty, Upshot, read_section};
use crate::character::Persona;
use crate::cycle::reasons::quoted;
use crate::cycle::turns::ANSWER_TICKS;
use crate::cycle::{Agenda, Choice, Context, Outlook, Proposal};
use crate::memory::Stimulus;
use crate::memory::attention::Aim;

/// When help begins again, a hint that was given this long ago counts as new.
const FORGOTTEN_TICKS: u64 = 600;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Hint {
    /// The puzzles here that have a visitor to help, by name.
    helping: BTreeMap<Name, Help>,
    /// The latest visitor, and when they came. What was said before that, they have not heard.
    audience: Option<(Id, Tick)>,
    lead: Option<Lead>,
    #[serde(skip_serializing_if = "is_default")]
    solutions: Solutions,
}

#[derive(Serialize, Deserialize)]
struct Help {
    state: Name,
    /// When a visitor came, the state changed, or the last hint was given.
    since: Tick,
    /// The state has just changed, so the visitor is on to something.
    warm: bool,
}

/// A puzzle's name, state and difficulty.
fn particulars(annotation: &Annotation) -> Option<(&Name, &Name, &Name)> {
    match annotation.what.parts() {
        ("problem", [Term::Atom(name), Term::Atom(state), Term::Atom(difficulty)]) => {
            Some((name, state, difficulty))
        }
        _ => None,
    }
}

fn is_visitor(cx: &Context<'_>, who: &Id) -> bool {
    cx.holds("visitor", [who])
}

/// A hint that is asked for has the rank of an answer, so the agenda would not keep it from a `reactive` character.
fn answers_pleas(cx: &Context<'_>) -> bool {
    cx.constraints.autonomy(cx.persona) == Autonomy::Actor && !is_visitor(cx, cx.me)
}

fn visitors<'a, 'b>(cx: &'b Context<'a>) -> impl Iterator<Item = &'a Id> + use<'a, 'b> {
    cx.company().filter(|who| is_visitor(cx, who))
}

/// The ticks that it leaves to the other guides here, before the hint that follows `given` others.
fn turn_delay(cx: &Context<'_>, given: u64) -> u64 {
    let guides = Vec::from_iter(cx.in_view("character").filter(|other| !is_visitor(cx, other)));
    let before = guides.iter().filter(|other| **other < cx.me).count() as u64;
    ANSWER_TICKS * ((before + given) % (guides.len() as u64 + 1))
}

/// The ticks between hints. A hard puzzle and a novice both get help sooner.
fn interval(cx: &Context<'_>, difficulty: &str, visitor: &Id) -> u64 {
    let usual = match difficulty {
        "hard" => 24,
        "easy" => 60,
        _ => 40,
    };
    match cx.facts().value("experience", visitor).and_then(Term::as_atom).map(Name::as_str) {
        Some("novice") => usual / 2,
        Some("expert") => usual * 3,
        _ => usual,
    }
}

/// The first hint not yet given, or else the stalest, and how often it has been given.
fn next(cx: &Context<'_>, problem: &Annotation, visitor: &Term) -> Option<(Choice, u32)> {
    let given = cx.bindings().with("Who", visitor.clone());
    let choice = problem
        .behaviours
        .iter()
        .filter_map(|hint| cx.ready(hint, &given))
        .min_by_key(|hint| cx.last_did(&hint.behaviour))?;
    let times = cx.history.times(&choice.behaviour.id);
    Some((choice, times))
}

/// Whether `event` is somebody's doing of `step`, in whatever voice.
fn is_told_by(step: &Step, event: &Event) -> bool {
    let said = event.text.to_lowercase();
    let is_said = |text: &str| {
        text.split('{').next().is_some_and(|start| {
            !start.is_empty() && said.contains(&start.trim_start_matches('*').to_lowercase())
        })
    };
    match step {
        Step::Call { with, .. } => {
            with.iter().filter_map(|(_, hint)| hint.as_text()).any(|hint| is_said(hint))
        }
        Step::Act(acts) => acts.iter().any(|act| {
            let same = |(ours, theirs): (&Term, &Term)| {
                ours.as_text().map_or(!ours.is_ground() || ours == theirs, |text| is_said(text))
            };
            act.name() == Some(&event.act) && act.args().iter().zip(&event.args).all(same)
        }),
        _ => false,
    }
}

impl Faculty for Hint {
    fn name(&self) -> Name {
        Event::HINT
    }

    fn period(&self, _: &Persona) -> u32 {
        4
    }

    /// A hint answers a plea from outside the minds.
    fn written_answer(&self, cx: &Context<'_>, stimulus: &Stimulus, _: i32) -> Option<Name> {
        let who = stimulus.bindings.get("Who").filter(|_| stimulus.is_first && stimulus.is("plea"))?;
        let mut problems = cx.annotated("problem").filter(|_| answers_pleas(cx));
        problems.find_map(|problem| Some(next(cx, problem, who)?.0.behaviour.id.clone()))
    }

    fn origin(&self, _: &Context<'_>, id: &str) -> Option<String> {
        id.starts_with("problem.").then(|| id.into())
    }

    fn passed_over(&self, behaviour: &Behaviour, _: &[&Candidate]) -> Option<String> {
        behaviour
            .id
            .starts_with("problem.")
            .then(|| "hints come one at a time, for somebody who needs them, and this one is not due".into())
    }

    /// A hint that another has given is not given again.
    fn witness(&mut self, cx: &Context<'_>, event: &Event, _: &Stimulus) -> Vec<Upshot> {
        self.solutions.note(cx, event);
        if event.meaning.as_ref().is_some_and(|meaning| meaning.intent == RECOLLECT) {
            for help in self.helping.values_mut() {
                (help.since, help.warm) = (event.tick, false);
            }
        }
        if let Some(from) = event.actor.as_ref().filter(|_| event.source == "hint") {
            if is_visitor(cx, from) {
                return Vec::new();
            } else if is_visitor(cx, cx.me) {
                self.lead = Some(Lead::of(cx, event, from));
                return vec![Upshot::Heeded];
            }
        }
        let problems = cx.annotated("problem").filter(|_| event.source == "hint");
        let mut hints =
            problems.flat_map(|problem| problem.behaviours.iter().map(move |hint| (problem, hint)));
        let given = hints.find(|(_, hint)| hint.steps.first().is_some_and(|step| is_told_by(step, event)));
        let Some(((puzzle, ..), hint)) =
            given.and_then(|(problem, hint)| Some((particulars(problem)?, hint)))
        else {
            return Vec::new();
        };
        self.began(&puzzle.into(), event.tick);
        vec![Upshot::Done(hint.id.clone())]
    }

    fn acted(&mut self, cx: &Context<'_>, event: &Event) -> Vec<Upshot> {
        self.solutions.note(cx, event);
        if let Some(lead) = self.lead.as_mut().filter(|_| event.source == Event::HINT) {
            lead.acted(event.tick);
        }
        Vec::new()
    }

    /// Says how a puzzle was solved, where it would otherwise say that it does not know.
    fn improvise(
        &self,
        cx: &Context<'_>,
        outlook: &Outlook,
        class: &str,
        given: &Bindings,
        _: &mut Dice,
    ) -> Option<Behaviour> {
        let puzzle = match class {
            "method_unknown" => None,
            "no_idea" => Some(particulars(cx.annotated("problem").next()?)?.0),
            _ => return None,
        };
        let replier = Replier::to(cx, outlook, given.get("Who")?.as_atom()?);
        self.solutions.tell(&replier, puzzle).map(Reply::into_behaviour)
    }

    fn reflect(&mut self, cx: &Context<'_>) -> Vec<Upshot> {
        let mut before = std::mem::take(&mut self.helping);
        self.lead.take_if(|lead| lead.is_stale(cx));
        let problems: Vec<_> = cx.annotated("problem").collect();
        let present: Vec<&Id> = problems.first().into_iter().flat_map(|_| visitors(cx)).collect();
        let Some(first) = present.first() else { return Vec::new() };
        self.audience.take_if(|(who, _)| !present.contains(&&*who));
        let (_, came) = *self.audience.get_or_insert_with(|| ((*first).clone(), cx.now));
        let mut upshots = Vec::new();
        for problem in problems {
            let Some((name, state, _)) = particulars(problem) else { continue };
            let help = match before.remove(name) {
                Some(help) if help.state == *state => help,
                old => {
                    let is_unheard = |given: Tick| given < came || cx.now.since(given) > FORGOTTEN_TICKS;
                    let unheard =
                        problem.behaviours.iter().filter(|hint| cx.last_did(hint).is_some_and(is_unheard));
                    upshots.extend(unheard.map(|hint| Upshot::Undone(hint.id.clone())));
                    Help { state: state.clone(), since: cx.now, warm: old.is_some() }
                }
            };
            self.helping.insert(name.clone(), help);
        }
        upshots
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let retraced = cx.annotated("problem").filter_map(|problem| particulars(problem)).find_map(
            |(name, state, _)| {
                Some((name, self.solutions.retrace(cx, name, state).filter(|_| is_visitor(cx, cx.me))?))
            },
        );
        if let Some((name, choice)) = retraced {
            let reason = format!("{} remembers how the puzzle {} was solved.", cx.name(), quoted(name));
            agenda.propose_answer(Proposal { choice, answers: None, fit: 50, mark: Term::list([]), reason });
        } else if let Some(lead) = &self.lead {
            lead.follow(cx, agenda);
        }
        for problem in cx.annotated("problem").filter(|_| !is_visitor(cx, cx.me)) {
            let Some((name, state, difficulty)) = particulars(problem) else { continue };
            let propose = |agenda: &mut Agenda<'_>, choice, answers, fit, why: &str| {
                let progress = match state.as_str() {
                    "start" => "nobody has got anywhere with".into(),
                    state => format!("{} is the last thing done toward", quoted(state)),
                };
                let reason = format!("{why}, and {progress} the puzzle {}.", quoted(name));
                agenda.propose(Proposal { choice, answers, fit, mark: name.into(), reason });
            };
            let plea = cx.stimuli.iter().find(|stimulus| stimulus.is("plea") || stimulus.is("ask_how"));
            let plea = plea.filter(|_| answers_pleas(cx));
            if let Some((plea, (choice, _))) =
                plea.and_then(|plea| Some((plea, next(cx, problem, plea.bindings.get("Who")?)?)))
            {
                // It beats a stock response to a plea, and not one written for these very words.
                let fit = 55 + if plea.aim == Aim::Me { 100 } else { 0 };
                propose(agenda, choice, Some(plea.seq), fit, "Help was asked for");
                continue;
            }
            let neediest = visitors(cx).map(|visitor| (interval(cx, difficulty, visitor), visitor)).min();
            let (Some(help), Some((interval, visitor))) = (self.helping.get(name), neediest) else {
                continue;
            };
            let Some((choice, times)) = next(cx, problem, &visitor.into()) else { continue };
            // Once every hint has been given, each round of reminders is much slower than the last.
            let due = help.since
                + if help.warm && times == 0 { interval / 3 } else { interval * (1 + 5 * u64::from(times)) };
            // Characters take turns to be first, and the others then hear that it has been said.
            let given: u32 = problem.behaviours.iter().map(|hint| cx.history.times(&hint.id)).sum();
            // Whoever is first may have to wait for the floor, so the others count from when it is free.
            let delay = turn_delay(cx, given.into());
            let clear = cx.conversations.floor.clear_after(due + delay).filter(|_| delay > 0);
            let due = clear.map_or(due, |clear| clear.max(due)) + delay;
            if due <= cx.now {
                propose(agenda, choice, None, 50, "A hint was due");
            } else {
                agenda.wake_by(due);
            }
        }
    }

    fn began(&mut self, mark: &Term, now: Tick) {
        self.lead = self.lead.take().and_then(|lead| lead.after(mark));
        if let Some(help) = mark.as_atom().and_then(|name| self.helping.get_mut(name)) {
            (help.since, help.warm) = (now, false);
        }
    }

    fn save(&self) -> Option<(u32, Value)> {
        Some((1, serde_json::to_value(self).ok()?))
    }

    fn restore(&mut self, version: u32, state: Value) -> Result<(), String> {
        read_section(1, version, state).map(|restored| *self = restored)
    }
}
