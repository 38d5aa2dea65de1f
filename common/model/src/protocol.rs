//! The messages on each link. The `.proto` files state their order and their promises.

use std::sync::Arc;

use troupe_logic::{Fact, Name};

use crate::choice::{Choice, Picked};
use crate::portrait::{Inquiry, Portrait};
use crate::{
    Act, Answer, Autonomy, Checkpoint, Claim, Command, DirectionStatus, EngineRequest, Epoch, Event, Grant,
    HostId, HostKey, Id, Lease, LeasePass, Mood, Offers, Outcome, Percept, Position, Question, Receipt,
    Round, Shown, SpecJson, Tempo, Tick, Timeline, Trace, Witnessed, WorldInfo,
};

/// Tells one connection from another within a process.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct LinkId(pub u64);

/// Why a core ends a link.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CloseReason {
    /// The peer broke the protocol, or asked for what cannot be. Trying again will not help.
    #[error("{0}")]
    Invalid(String),
    /// Somebody else holds it for now.
    #[error("{0}")]
    Taken(String),
    /// A newer connection took this one's place.
    #[error("{0}")]
    Replaced(String),
    /// The peer asked to resume from a position that this journal has not reached.
    #[error("{0}")]
    Ahead(String),
    /// What the peer needs is away for now.
    #[error("{0}")]
    Away(String),
    /// An operator has sent the peer away.
    #[error("{0}")]
    Kicked(String),
    /// A lockstep run has played its last tick. Released clients compare this text, so it must not change.
    #[error("the run is over")]
    RunIsOver,
}

#[derive(Debug, Clone, PartialEq)]
pub enum HostToWorld {
    Hello(HostHello),
    Ask {
        pass: LeasePass,
        question: Question,
    },
    Save {
        pass: LeasePass,
        checkpoint: Checkpoint,
    },
    /// A checkpoint that [`WorldToHost::Gather`] asked for.
    Gathered {
        pass: LeasePass,
        checkpoint: Checkpoint,
    },
    /// The mind panicked or overflowed, and the host has dropped it.
    Fault {
        pass: LeasePass,
        error: String,
    },
    EndTurn(Round),
    /// It is stopping: hand its characters over, and grant it no more.
    Drain,
    /// It has saved and dropped a mind, as [`WorldToHost::HandOver`] asked.
    Release(LeasePass),
    /// It has dealt with everything up to this tick's clock.
    Reached(Tick),
    Inspected(Inspected),
}

#[derive(Debug, Clone, PartialEq)]
pub struct HostHello {
    /// For people to read.
    pub name: String,
    pub key: HostKey,
    pub bridge: String,
    /// The characters that it brings, with their tables. With none, it takes a share of the cast.
    pub brings: Vec<(Id, SpecJson)>,
    /// Those of the world's cast that it plays with minds of its own, which the world does not keep.
    pub takes: Vec<Id>,
    /// If there are any, its share is only of these. Its token decides that, so it is not on the wire.
    pub only: Vec<Id>,
}

/// The answer to an inquiry with this ticket. The error is a sentence.
#[derive(Debug, Clone, PartialEq)]
pub struct Inspected {
    pub ticket: u64,
    pub result: Result<Box<Portrait>, String>,
}

#[derive(Debug, Clone)]
pub enum WorldToHost {
    WorldInfo(WorldInfo),
    /// The events since its checkpoint follow, and then [`Self::CaughtUp`].
    Grant(Grant),
    Witnessed(Witnessed),
    CaughtUp,
    Revoke(Id),
    /// Let the act that is under way finish, begin no other, and then release the character.
    HandOver(Id),
    Answer(Answer),
    /// Asks for every mind as it is at this very message.
    Gather,
    /// Everything for this host up to `position` has been sent.
    Clock {
        tick: Tick,
        position: Position,
    },
    Turn(Round),
    Inspect(u64, Inquiry),
}

#[derive(Debug, Clone, PartialEq)]
pub enum BridgeToWorld {
    Hello {
        name: String,
    },
    Act(Act),
    EndTurn(Round),
    Direct(DirectionRequest),
    /// Asks for the facts, and for every event from then on.
    Spectate,
    /// The beginning of an act that may fail. It is shown, or else refused.
    Attempt(Act),
    Failed {
        act: Act,
        reason: String,
    },
    /// `number` 0 is never taken for a repeat.
    EngineRequest {
        ticket: u64,
        sender: Id,
        number: u64,
        request: EngineRequest,
    },
    Inspect(u64, Inquiry),
    /// It has dealt with everything up to this tick's lease or clock.
    Reached(Tick),
    /// The character's driven act has ended, in whatever way.
    Finished(Id),
}

/// A director's words for one character, as a bridge hands them in.
#[derive(Debug, Clone, PartialEq)]
pub struct DirectionRequest {
    /// The bridge's own number for it, which the answer repeats.
    pub ticket: u64,
    pub director: Id,
    /// 0 is never taken for a repeat.
    pub number: u64,
    pub character: Id,
    pub text: String,
    pub trace: Trace,
}

#[derive(Debug, Clone)]
pub enum WorldToBridge {
    WorldInfo(WorldInfo),
    Lease(Lease),
    Revoke(Id),
    Receipt {
        character: Id,
        epoch: Epoch,
        receipt: Receipt,
    },
    Turn(Round),
    /// The position of the direction's event, or why there is none.
    Directed {
        ticket: u64,
        result: Result<Position, String>,
    },
    /// Some of the story's [history](crate::interest::History), the oldest first. It comes before the facts.
    History(Vec<Arc<Event>>),
    /// Part of the state. After the `last`, each change comes as [`Self::Shown`].
    Facts {
        facts: Vec<Fact>,
        last: bool,
    },
    Shown(Shown),
    EngineAnswer {
        ticket: u64,
        refusal: Option<String>,
    },
    /// A leased character has another body from its next command on.
    Embody {
        character: Id,
        body: Name,
    },
    Paused(bool),
    /// The ids of tokens that are no longer good.
    Revoked(Vec<String>),
    Inspected(Inspected),
    Tempo(Tempo),
    Timeline(Timeline),
    /// The turn is to end without these hosts.
    Excuse(Round, Vec<HostId>),
    /// A tick has begun. Only a bridge that has sent [`BridgeToWorld::Reached`] is told.
    Clock(Tick),
}

#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "nearly every message is a command")]
pub enum HostToBridge {
    Hello { key: HostKey },
    Command(Command),
    EndTurn(Round),
    Offers { character: Id, offers: Box<Offers>, direction_status: DirectionStatus },
}

#[derive(Debug, Clone, PartialEq)]
pub enum BridgeToHost {
    Welcome {
        bridge: String,
    },
    Outcome(Outcome),
    Turn(Round),
    /// Whether anybody wants this character's offers.
    Attend {
        character: Id,
        attending: bool,
    },
    Percept {
        character: Id,
        percept: Percept,
    },
    /// The character's command is an attempt, which now waits for its driver and not for the world.
    Begun(Id),
}

#[derive(Debug, Clone, PartialEq)]
pub enum DirectorToBridge {
    Hello {
        director: Id,
        character: Id,
    },
    Direct {
        number: u64,
        text: String,
        trace: Trace,
    },
    /// Holds the character to an autonomy for as long as the link lasts, or lets it go.
    Hold(Option<Autonomy>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum BridgeToDirector {
    Welcome {
        name: String,
        /// Each dimension of feeling, with its lowest value.
        moods: Mood,
    },
    Answer {
        number: u64,
        refusal: Option<String>,
    },
    /// A direction that was taken up could not be seen through.
    GaveUp {
        number: u64,
        reason: String,
    },
    Offers(Box<Offers>),
    /// Something that happened where the character is.
    Story {
        tick: Tick,
        text: String,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum PlayerToWorld {
    Join {
        name: String,
        resume_after: Option<Position>,
        claim: Claim,
    },
    /// A line numbered 0 is never taken for a repeat.
    Line {
        number: u64,
        text: String,
        trace: Trace,
    },
    /// A line that is a choice. It shares its numbers with typed lines.
    Choose {
        number: u64,
        picked: Picked,
        trace: Trace,
    },
    /// Asks for [`WorldToPlayer::Choices`], which comes after the `Done` of every line before it.
    ListChoices,
}

#[derive(Debug, Clone, PartialEq)]
pub enum WorldToPlayer {
    Welcome {
        name: String,
        last_number: u64,
    },
    /// One or more lines of plain text.
    Text {
        text: Arc<str>,
        position: Position,
        /// The `seq` of the event that the one told of replies to.
        answers: Option<u64>,
    },
    /// Everything that this line caused at once has been sent. `refused` if it did nothing.
    Done {
        number: u64,
        refused: bool,
        /// The `seq` of the line's last event that a character is expected to answer.
        awaits: Option<u64>,
    },
    Choices(Vec<Choice>),
}

/// A page of the story, for a watcher.
#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    pub events: Vec<Arc<Event>>,
    /// Where to resume from. It may be past the last event.
    pub position: Position,
    /// A lockstep run has reached its last tick, and there will be no more.
    pub finished: bool,
}
