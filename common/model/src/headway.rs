//! How near something that an author wrote has come to happening. A dry run gathers it from minds.

use std::sync::Arc;

use troupe_logic::{Query, Term};

use crate::{Behaviour, Event, Id};

/// What stood in the way at one moment.
#[derive(Debug, Clone)]
pub struct Headway {
    pub stage: Stage,
    /// Within a stage, a greater one is nearer.
    pub nearness: i64,
    /// One or more sentences.
    pub why: String,
    /// The goal of a condition that was not true.
    pub goal: Option<Term>,
    /// The event that a response did not answer.
    pub event: Option<Arc<Event>>,
}

/// The first obstacle that was met. A later stage is nearer to happening.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// The character lacks the role.
    Role,
    /// The character is not in one of the places.
    Place,
    /// The event that it answers has not happened.
    Unprompted,
    /// That event was out of sight, or was meant for somebody else.
    Unperceived,
    Condition,
    /// It was resting, avoided, or unsuited to the mood.
    Hindered,
    /// The character perceived the event, and did not take it as one to answer.
    Ignored,
    /// It could have started, and was not proposed.
    Possible,
    /// It was proposed, and something else won.
    Lost,
    /// It began, and has not been seen to end.
    Begun,
    /// It began or was wanted, and came to nothing.
    Failed,
    Done,
}

/// A behaviour that a world lends to characters, with the conditions that the world itself applies.
#[derive(Debug, Clone)]
pub struct Lent {
    /// Empty for everywhere.
    pub places: Vec<Id>,
    pub when: Query,
    pub behaviour: Arc<Behaviour>,
}

impl Headway {
    pub fn new(stage: Stage, why: impl Into<String>) -> Self {
        Self { stage, nearness: 0, why: why.into(), goal: None, event: None }
    }

    pub fn done() -> Self {
        Self::new(Stage::Done, "")
    }

    /// What two are compared by.
    pub fn rank(&self) -> (Stage, i64) {
        (self.stage, self.nearness)
    }
}

impl Lent {
    pub fn applies_in(&self, place: &Id) -> bool {
        self.places.is_empty() || self.places.contains(place)
    }
}
