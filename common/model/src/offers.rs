//! A window into a mind, for whoever directs it (Hayes-Roth and van Gent, section 3).

use crate::{Autonomy, Mood, Position, Tick};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Offers {
    pub mood: Mood,
    pub autonomy: Autonomy,
    /// What it might do, say and go to, and the manners that it knows.
    pub deeds: Vec<Offer>,
    pub remarks: Vec<Offer>,
    pub destinations: Vec<Offer>,
    pub manners: Vec<Offer>,
    pub constraints: Vec<Constraint>,
    /// What it makes of the others, each as a sentence.
    pub readings: Vec<String>,
    pub traits: Vec<Trait>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Offer {
    /// What to send to take it up.
    pub direction: String,
    pub label: String,
    /// An emoji, or nothing.
    pub icon: String,
}

/// A part of a character's static social state. The direction `set PATH VALUE` changes it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trait {
    pub path: String,
    pub label: String,
    pub value: String,
    /// What it can be. With none, it is a whole number within `range`.
    pub choices: Vec<String>,
    pub range: (i32, i32),
}

impl Trait {
    pub const STATUS: (i32, i32) = (-100, 100);
}

/// A direction that still holds, or an intention of the mind's own.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Constraint {
    pub text: String,
    pub is_own: bool,
    pub until: Option<Tick>,
}

/// What a mind has made of its directions. It is a state and not a message, so a break loses none.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct DirectionStatus {
    /// The position of the last direction that it has heard.
    pub heard: Position,
    /// The recent directions that it refused or gave up on, and why.
    pub refusals: Vec<(Position, String)>,
}

impl DirectionStatus {
    pub const MAX_REFUSALS: usize = 64;
}
