//! Helps players with a place's puzzles, at a pace set by difficulty and experience.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_logic::{Name, Term};
use troupe_model::{Annotation, Event, Id, Step, Tick};

use super::{Faculty, Upshot, first_version};
use crate::{Agenda, Choice, Context, Persona, Proposal, Stimulus};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Hint {
    /// The puzzles here that have a player to help, by name.
    helping: BTreeMap<Name, Help>,
}

#[derive(Serialize, Deserialize)]
struct Help {
    state: Name,
    /// When a player came, the state changed, or the last hint was given.
    since: Tick,
    /// The state has just changed, so the player is on to something.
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

/// The ticks between hints. A hard puzzle and a new player both get help sooner.
fn interval(cx: &Context<'_>, difficulty: &str, player: &Id) -> u64 {
    let usual = match difficulty {
        "hard" => 24,
        "easy" => 60,
        _ => 40,
    };
    match cx.facts().value("experience", player).and_then(Term::as_atom).map(Name::as_str) {
        Some("novice") => usual / 2,
        Some("expert") => usual * 3,
        _ => usual,
    }
}

/// The first hint not yet given, or else the stalest, and how often it has been given.
fn next(cx: &Context<'_>, problem: &Annotation, player: &Term) -> Option<(Choice, u32)> {
    let given = cx.bindings().with("Who", player.clone());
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
        Name::fixed("hint")
    }

    fn period(&self, _: &Persona) -> u32 {
        4
    }

    /// A hint that another has given is not given again.
    fn witness(&mut self, cx: &Context<'_>, event: &Event, _: &Stimulus) -> Vec<Upshot> {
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

    fn reflect(&mut self, cx: &Context<'_>) -> Vec<Upshot> {
        let mut before = std::mem::take(&mut self.helping);
        let has_player = cx.in_view("player").next().is_some();
        for (name, state, _) in
            cx.annotated("problem").filter(|_| has_player).filter_map(|problem| particulars(problem))
        {
            let help = match before.remove(name) {
                Some(help) if help.state == *state => help,
                old => Help { state: state.clone(), since: cx.now, warm: old.is_some() },
            };
            self.helping.insert(name.clone(), help);
        }
        Vec::new()
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        for problem in cx.annotated("problem") {
            let Some((name, state, difficulty)) = particulars(problem) else { continue };
            let propose = |agenda: &mut Agenda<'_>, choice, answers, fit, why: &str| {
                let reason = format!("{why}, and the puzzle {name} is at {state}");
                agenda.propose(Proposal { choice, answers, fit, mark: name.into(), reason });
            };
            let plea = cx.stimuli.iter().find(|stimulus| stimulus.is("plea"));
            if let Some((plea, (choice, _))) =
                plea.and_then(|plea| Some((plea, next(cx, problem, plea.bindings.get("Who")?)?)))
            {
                // It beats a stock response to a plea, and not one written for these very words.
                let fit = 55 + if plea.aim == crate::attention::Aim::Me { 100 } else { 0 };
                propose(agenda, choice, Some(plea.seq), fit, "help was asked for");
                continue;
            }
            let neediest =
                cx.in_view("player").map(|player| (interval(cx, difficulty, player), player)).min();
            let (Some(help), Some((interval, player))) = (self.helping.get(name), neediest) else { continue };
            let Some((choice, times)) = next(cx, problem, &player.into()) else { continue };
            // Once every hint has been given, each round of reminders is much slower than the last.
            let due = help.since
                + if help.warm && times == 0 { interval / 3 } else { interval * (1 + 5 * u64::from(times)) };
            // Characters take turns to be first, and the others then hear that it has been said.
            let given: u32 = problem.behaviours.iter().map(|hint| cx.history.times(&hint.id)).sum();
            let due = due + cx.turn_delay(given.into());
            if due <= cx.now {
                propose(agenda, choice, None, 50, "a hint was due");
            } else {
                agenda.wake_by(due);
            }
        }
    }

    fn began(&mut self, mark: &Term, now: Tick) {
        if let Some(help) = mark.as_atom().and_then(|name| self.helping.get_mut(name)) {
            (help.since, help.warm) = (now, false);
        }
    }

    fn save(&self) -> Option<(u32, Value)> {
        Some((1, serde_json::to_value(self).ok()?))
    }

    fn restore(&mut self, version: u32, state: Value) -> Result<(), String> {
        first_version(version, state).map(|restored| *self = restored)
    }
}
