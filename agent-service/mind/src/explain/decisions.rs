//! A mind's latest decisions, kept only to be explained. Nothing decides by them, and no checkpoint has them.

use std::collections::VecDeque;
use std::sync::Arc;

use troupe_logic::{Name, Term};
use troupe_model::portrait::{self, Decision, Energy, Rank};
use troupe_model::{Definitions, Direction, Event, Mood, Position, Tick};

use crate::cycle::Context;
use crate::cycle::agenda::{Candidate, Source};
use crate::cycle::executor::Run;
use crate::memory::Stimulus;
use crate::mind::Intent;

/// Each takes about a kilobyte, in every mind of a crowd.
const DECISIONS_KEPT: usize = 4;

#[derive(Default)]
pub(crate) struct Recall {
    /// Those that made an act, the oldest first.
    pub acted: VecDeque<Weighing>,
    /// The last thought, if it made none, and the stimuli that it then let go.
    pub idle: Option<(Weighing, Vec<Stimulus>)>,
}

/// One agenda and its winner. It is put into words only when somebody asks.
pub(crate) struct Weighing {
    pub tick: Tick,
    /// In the order of the world's dimensions of mood.
    mood: Box<[i32]>,
    pub chance: u8,
    candidates: Vec<Weighed>,
    winner: Option<usize>,
    act: Option<(u64, Term)>,
    pub calls: Vec<Name>,
    upshot: Option<Settled>,
}

/// The position and the text of an act's event, or why it was refused.
type Settled = Result<(Position, Box<str>), Box<str>>;

struct Weighed {
    faculty: Name,
    behaviour: Name,
    rank: Rank,
    energy: Energy,
    is_running: bool,
    ruled_out: Option<&'static str>,
    reason: String,
    cause: Option<Box<Cause>>,
}

enum Cause {
    Event(Arc<Event>),
    /// A percept, or an event from before the mind was loaded.
    Noticed(Tick, Term),
    Direction(Direction, String),
}

impl Recall {
    pub fn keep(&mut self, mut weighing: Weighing, intent: &Intent, started: &[Name]) {
        self.acted.drain(..self.acted.len().saturating_sub(DECISIONS_KEPT - 1));
        let act = Some((intent.number, intent.act.clone()));
        // Shrinking in place would leave it in a block of the old size.
        weighing.candidates = weighing.candidates.drain(..).collect();
        self.acted.push_back(Weighing { act, calls: started.into(), ..weighing });
        self.idle = None;
    }

    pub fn keep_idle(&mut self, weighing: Weighing, let_go: Vec<Stimulus>) {
        self.idle = Some((weighing, let_go));
    }

    pub fn settle(&mut self, number: u64, upshot: Settled) {
        if let Some(weighing) =
            self.acted.iter_mut().rfind(|weighing| weighing.act_numbered(number).is_some())
        {
            weighing.upshot = Some(upshot);
        }
    }
}

impl Weighing {
    pub fn of(cx: &Context<'_>, runs: &[Run], candidates: Vec<Candidate>, winner: Option<usize>) -> Self {
        let weighed = candidates.into_iter().map(|candidate| {
            let Candidate { faculty, behaviour, rank, energy, ruled_out, under, source } = candidate;
            let (is_running, reason, answers) = match source {
                Source::New(proposal) => (false, proposal.reason, proposal.answers),
                Source::Running(id) => (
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
            Weighed { faculty, behaviour, rank, energy, is_running, ruled_out, reason, cause }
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
            upshot: None,
        }
    }

    pub fn mood(&self, definitions: &Definitions) -> Mood {
        definitions.moods.keys().cloned().zip(self.mood.iter().copied()).collect()
    }

    pub fn act_numbered(&self, number: u64) -> Option<&Term> {
        self.act.as_ref().filter(|(own, _)| *own == number).map(|(_, act)| act)
    }

    pub fn portray(&self, cx: &Context<'_>) -> Decision {
        let candidates = self.candidates.iter().map(|weighed| portrait::Candidate {
            behaviour: weighed.behaviour.clone(),
            faculty: weighed.faculty.clone(),
            rank: weighed.rank,
            energy: weighed.energy,
            is_running: weighed.is_running,
            ruled_out: weighed.ruled_out.map(String::from),
            reason: weighed.reason.clone(),
            cause: weighed.cause.as_deref().map(|cause| match cause {
                Cause::Event(event) => format!("event {} at tick {}: {}", event.seq, event.tick, event.text),
                Cause::Noticed(tick, act) => format!("{act}, noticed at tick {tick}"),
                Cause::Direction(direction, whence) => format!("the direction \"{direction}\" from {whence}"),
            }),
            origin: cx.origin(&weighed.behaviour),
        });
        let (event, winner) =
            (self.upshot.iter().flatten().next(), self.winner.map(|index| &self.candidates[index].behaviour));
        Decision {
            tick: self.tick,
            act: self.act.as_ref().map(|(_, act)| crate::explain::pack_keys::brief(act)),
            position: event.map(|(position, _)| *position),
            text: event.map(|(_, text)| text.to_string()),
            refusal: self.upshot.clone().and_then(Result::err).map(String::from),
            mood: self.mood(cx.definitions),
            candidates: candidates.collect(),
            winner: self.winner,
            calls: self.calls.iter().filter(|id| Some(*id) != winner).map(|id| cx.origin(id)).collect(),
        }
    }
}
