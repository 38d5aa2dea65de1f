//! A mind's latest decisions, kept only to be explained. Nothing decides by them, and no checkpoint has them.

use std::collections::VecDeque;
use std::sync::Arc;

use troupe_logic::{Name, Term};
use troupe_model::portrait::{Energy, Rank};
use troupe_model::{Command, Definitions, Direction, Event, Mood, Position, Tick};

use crate::cycle::Context;
use crate::cycle::agenda::{Candidate, CandidateKind};
use crate::cycle::executor::Run;
use crate::memory::Stimulus;

/// Each decision takes about a kilobyte, in every mind of a crowd.
const DECISIONS_KEPT: usize = 4;

/// Enough for all that can end between two turns.
const ENDINGS_KEPT: usize = 8;

/// Enough for an author to find the line that a response missed.
const LINES_KEPT: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct DecisionLog {
    /// The decisions that made an act, the oldest first.
    pub acted: VecDeque<LoggedDecision>,
    /// The last decision, if it made no act, and the stimuli that were then dropped.
    pub idle: Option<(LoggedDecision, Vec<Stimulus>)>,
    /// The behaviours that ended last, each with why it was given up, if it was.
    pub endings: VecDeque<(Name, Option<String>)>,
    /// The last lines that others said, each with whether it was taken as one to answer.
    pub lines: VecDeque<(Arc<Event>, bool)>,
}

/// One agenda and its winner. It is put into words only when somebody asks.
#[derive(Clone)]
pub(crate) struct LoggedDecision {
    pub tick: Tick,
    /// In the order of the world's dimensions of mood.
    mood: Box<[i32]>,
    pub chance: u8,
    pub candidates: Vec<LoggedCandidate>,
    pub winner: Option<usize>,
    pub act: Option<(u64, Term)>,
    pub calls: Vec<Name>,
    pub result: Option<ActResult>,
}

/// The position and the text of an act's event, or why it was refused.
type ActResult = Result<(Position, Box<str>), Box<str>>;

#[derive(Clone)]
pub(crate) struct LoggedCandidate {
    pub faculty: Name,
    pub behaviour: Name,
    pub rank: Rank,
    pub energy: Energy,
    pub is_running: bool,
    pub ruled_out: Option<&'static str>,
    pub reason: String,
    pub cause: Option<Box<Cause>>,
}

#[derive(Clone)]
pub(crate) enum Cause {
    Event(Arc<Event>),
    /// A percept, or an event from before the mind was loaded.
    Noticed(Tick, Term),
    Direction(Direction, String),
}

impl DecisionLog {
    pub fn keep(&mut self, mut decision: LoggedDecision, draft: &Command, started: &[Name]) {
        self.acted.drain(..self.acted.len().saturating_sub(DECISIONS_KEPT - 1));
        let act = Some((draft.number, draft.act.clone()));
        // Shrinking in place would leave it in a block of the old size.
        decision.candidates = decision.candidates.drain(..).collect();
        self.acted.push_back(LoggedDecision { act, calls: started.into(), ..decision });
        self.idle = None;
    }

    pub fn keep_idle(&mut self, decision: LoggedDecision, let_go: Vec<Stimulus>) {
        self.idle = Some((decision, let_go));
    }

    pub fn keep_ending(&mut self, behaviour: &Name, failure: Option<String>) {
        self.endings.drain(..self.endings.len().saturating_sub(ENDINGS_KEPT - 1));
        self.endings.push_back((behaviour.clone(), failure));
    }

    pub fn keep_line(&mut self, event: &Arc<Event>, is_taken_up: bool) {
        if event.is("speech") {
            self.lines.drain(..self.lines.len().saturating_sub(LINES_KEPT - 1));
            self.lines.push_back((event.clone(), is_taken_up));
        }
    }

    pub fn settle(&mut self, number: u64, result: ActResult) {
        if let Some(decision) =
            self.acted.iter_mut().rfind(|decision| decision.act_numbered(number).is_some())
        {
            decision.result = Some(result);
        }
    }
}

impl LoggedDecision {
    pub fn of(cx: &Context<'_>, runs: &[Run], candidates: Vec<Candidate>, winner: Option<usize>) -> Self {
        let weighed = candidates.into_iter().map(|candidate| {
            let Candidate { faculty, behaviour, rank, energy, ruled_out, under, kind } = candidate;
            let (is_running, reason, answers) = match kind {
                CandidateKind::New(proposal) => (false, proposal.reason, proposal.answers),
                CandidateKind::Running(id) => (
                    true,
                    runs.iter().find(|run| run.id == id).map(|run| run.reason.clone()).unwrap_or_default(),
                    None,
                ),
            };
            let stimulus = cx.stimuli.iter().find(|stimulus| Some(stimulus.seq) == answers).map(|stimulus| {
                stimulus
                    .event
                    .clone()
                    .map_or_else(|| Cause::Noticed(stimulus.tick, stimulus.act.clone()), Cause::Event)
            });
            let direction = || {
                let held = cx.constraints.get(under?)?;
                Some(Cause::Direction(held.direction.clone(), held.whence.clone()))
            };
            let cause = stimulus.or_else(direction).map(Box::new);
            LoggedCandidate { faculty, behaviour, rank, energy, is_running, ruled_out, reason, cause }
        });
        let (tick, mood, chance) =
            (cx.now, cx.mood.iter().map(|(_, value)| *value).collect(), cx.chance.get());
        Self {
            tick,
            mood,
            chance,
            candidates: weighed.collect(),
            winner,
            act: None,
            calls: Vec::new(),
            result: None,
        }
    }

    pub fn mood(&self, definitions: &Definitions) -> Mood {
        definitions.moods.keys().cloned().zip(self.mood.iter().copied()).collect()
    }

    pub fn act_numbered(&self, number: u64) -> Option<&Term> {
        self.act.as_ref().filter(|(own, _)| *own == number).map(|(_, act)| act)
    }
}
