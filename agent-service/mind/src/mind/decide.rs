//! The cycle: take stock, let the faculties propose, choose, and take one step.

use std::sync::Arc;

use troupe_logic::{Name, Term};
use troupe_model::{Dice, Mood, Tick, Trace};

use super::{Doing, Mind, Note};
use crate::agenda::Source;
use crate::executor::{Effects, Progress, Run};
use crate::{Agenda, Candidate, Context, Rank};

/// A winner may turn out to need no act. This many are tried before the mind rests for a tick.
const MAX_CHOICES: usize = 4;

/// A command, before its host adds the lease.
#[derive(Debug, Clone, PartialEq)]
pub struct Intent {
    pub number: u64,
    pub act: Term,
    pub source: Name,
    pub mood: Mood,
    pub reason: String,
    pub note: Arc<str>,
    pub trace: Trace,
    pub follows: Trace,
}

impl Mind {
    pub fn think(&mut self, now: Tick) -> Option<Intent> {
        // From here on, it is the answer, the event or the outcome that wakes it.
        self.will.wake = None;
        if !self.take_stock(now) || !self.is_free_to_act() {
            return None;
        }
        for _ in 0..MAX_CHOICES {
            let cx = self.given.context(&self.memory, now);
            self.faculties.iter_mut().for_each(|faculty| faculty.reflect(&cx));
            let mut dice = self.will.dice.clone();
            let agenda = self.build_agenda(&cx, &mut dice);
            let (winner, wake) = (agenda.winner().cloned(), agenda.wake);
            let answerable = agenda.candidates.iter().any(|candidate| candidate.rank > Rank::Free);
            let step = winner.and_then(|winner| self.step(&cx, winner, &mut dice));
            self.will.dice = dice;
            match step {
                Some((note, Some(intent))) => {
                    self.will.last_number = intent.number;
                    self.will.doing = Some(Doing { number: intent.number, note: Some(note) });
                    return Some(intent);
                }
                Some((note, None)) => self.apply(note, now),
                None => {
                    if !answerable {
                        self.memory.attention.0.clear();
                    }
                    self.will.wake = Some(wake);
                    return None;
                }
            }
        }
        self.will.wake = Some(now + 1);
        None
    }

    /// The candidates as they stand, with their energies. Asking changes nothing.
    pub fn agenda(&self, now: Tick) -> Vec<Candidate> {
        self.build_agenda(&self.given.context(&self.memory, now), &mut self.will.dice.clone()).candidates
    }

    /// Brings annotations and mood up to date. False while it must wait for the world's answer.
    fn take_stock(&mut self, now: Tick) -> bool {
        let (given, memory, will) = (&self.given, &mut self.memory, &mut self.will);
        memory.attention.expire(now);
        let Some(place) = memory.beliefs.place_of(&given.id) else { return false };
        if !memory.places.visit(&memory.beliefs, place, now, |question| self.questions.push(question)) {
            return false;
        }
        let mut surroundings = Mood::new();
        for annotation in memory.places.annotations(Some(place)) {
            if matches!(annotation.what.parts(), ("emotion", [Term::Atom(about)]) if memory.beliefs.in_view.contains(about))
            {
                for (name, by) in &annotation.feels {
                    let total = surroundings.entry(name.clone()).or_default();
                    *total = total.saturating_add(*by);
                }
            }
        }
        memory.affect.surround(&given.lore, &given.persona, now, &surroundings);
        for faculty in &self.faculties {
            if !will.drives.has(&faculty.name()) {
                will.drives.reset(&faculty.name(), faculty.period(&given.persona), now, &mut will.dice);
            }
        }
        true
    }

    /// Being addressed may cut short an act that is committed, but nothing overtakes one that is not.
    fn is_free_to_act(&self) -> bool {
        self.will
            .doing
            .as_ref()
            .is_none_or(|doing| doing.note.is_none() && self.memory.attention.is_addressed())
    }

    fn build_agenda<'a>(&'a self, cx: &Context<'_>, dice: &'a mut Dice) -> Agenda<'a> {
        let mut agenda = Agenda::new(cx.now, &self.will.drives, &self.will.runs, dice);
        for faculty in &self.faculties {
            agenda.faculty = faculty.name();
            faculty.propose(cx, &mut agenda);
        }
        if self.will.doing.is_some() {
            agenda.require(Rank::Answering, "the body is busy");
        }
        agenda
    }

    /// Runs the winner up to its next act, on a copy: the note is all that changes.
    fn step(&self, cx: &Context<'_>, winner: Candidate, dice: &mut Dice) -> Option<(Note, Option<Intent>)> {
        let mut effects = Effects::default();
        let (mut run, begins, answers) = match winner.source {
            Source::Running(id) => (self.will.runs.iter().find(|run| run.id == id)?.clone(), false, None),
            Source::New(proposal) => {
                let id = self.will.runs.iter().map(|run| run.id + 1).max().unwrap_or(0);
                let mut run = Run::new(
                    id,
                    winner.faculty,
                    proposal.mark,
                    winner.rank,
                    proposal.reason,
                    &proposal.choice.behaviour,
                );
                run.enter(cx, proposal.choice, 0, &mut effects);
                (run, true, proposal.answers)
            }
        };
        // The first act of an answer to an outside stimulus is in its trace. Later ones link to it.
        let stimulus = cx.stimuli.iter().find(|stimulus| Some(stimulus.seq) == answers);
        stimulus.into_iter().for_each(|stimulus| run.trace = stimulus.trace.clone());
        let (trace, follows) = match stimulus.is_some_and(|stimulus| stimulus.is_first) {
            true => (run.trace.clone(), Trace::default()),
            false => (Trace::default(), run.trace.clone()),
        };
        let act = match run.advance(cx, dice, &mut effects) {
            Progress::Act(act) => Some(act),
            Progress::Quiet => None,
            Progress::Failed => {
                run.abandon();
                None
            }
        };
        let note = Note { run, begins, answers, effects };
        let intent = act.map(|act| Intent {
            number: self.will.last_number + 1,
            act,
            source: note.run.faculty.clone(),
            mood: cx.mood.clone(),
            reason: note.run.reason.clone(),
            note: serde_json::to_string(&note).unwrap_or_default().into(),
            trace,
            follows,
        });
        Some((note, intent))
    }
}
