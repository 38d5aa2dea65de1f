//! What every mind and body must know about a world before it acts there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_language::{Param, Phrasebook, Syntax, Wording};
use troupe_logic::{Name, Theory};

use crate::{Mood, MoodPurpose, Seed};

/// The first thing that a host or a bridge is sent.
#[derive(Debug, Clone)]
pub struct WorldInfo {
    pub seed: Seed,
    pub time_mode: TimeMode,
    pub definitions: Arc<Definitions>,
    /// The character that every character inherits from.
    pub stock: SpecJson,
    pub bodies: SpecJson,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeMode {
    RealTime { tick_ms: u32 },
    Lockstep,
}

/// A world's general knowledge, without any of its state.
#[derive(Debug, Clone, Default)]
pub struct Definitions {
    pub theory: Theory,
    /// Each dimension of feeling, with its lowest value. The highest is always 100.
    pub moods: Mood,
    /// Named typical moods, such as `afraid`.
    pub tempers: BTreeMap<Name, Mood>,
    /// The classes that an event can have besides its action's: the topics that speech may raise, and those of cases.
    pub topics: Vec<Name>,
    /// What bodies can make of their sensors' data.
    pub percepts: Vec<Name>,
    pub actions: Vec<Signature>,
    /// The mood that serves each [`MoodPurpose`], by the purpose's id. A purpose may have none.
    pub mood_for: BTreeMap<Name, Name>,
    pub phrasebook: Phrasebook,
    /// The words that name colours, whether or not anything has them.
    pub colours: Vec<Name>,
    /// The ids of the pack's places, spots, things and characters, by which a mind knows what an edit has removed.
    pub ids: BTreeSet<Name>,
    /// The same for its other names: those of predicates, and the values that facts can hold.
    pub words: BTreeSet<Name>,
}

impl Definitions {
    pub fn action(&self, act: &str) -> Option<&Signature> {
        let act = Name::from(act);
        self.actions.iter().find(|action| action.act == act)
    }

    /// The value in `mood` of the dimension that serves `purpose`, or 0 if none does.
    pub fn felt(&self, mood: &Mood, purpose: MoodPurpose) -> i32 {
        self.mood_for.get(purpose.id).and_then(|name| mood.get(name)).copied().unwrap_or(0)
    }

    /// A change of mood, given by purpose. Changes to a dimension that serves several purposes add up.
    pub fn feels(&self, changes: impl IntoIterator<Item = (MoodPurpose, i32)>) -> Mood {
        let mut feels = Mood::new();
        for (purpose, by) in changes {
            if let Some(name) = self.mood_for.get(purpose.id) {
                *feels.or_insert(name, 0) += by;
            }
        }
        feels
    }

    /// Every wording of every action, each with its action's index.
    pub fn syntaxes(&self) -> impl Iterator<Item = Syntax<'_>> {
        self.actions.iter().enumerate().flat_map(|(action, Signature { params, wordings, .. })| {
            wordings.iter().map(move |wording| Syntax { action, params, wording })
        })
    }
}

/// How an action is named and worded.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Signature {
    pub act: Name,
    pub params: Vec<Param>,
    pub classes: Vec<Name>,
    pub wordings: Vec<Wording>,
    /// The wordings of a `last_resort` action that characters may do, which has no others. No behaviour or plan uses them.
    pub last_resorts: Vec<Wording>,
    pub takes_ms: u32,
    /// How it is spoken of afterwards, where its wordings will not do.
    pub recounts: Vec<Recount>,
}

/// A clause about an act, such as "{Winner} {beat} {Loser}".
#[derive(Debug, Clone, PartialEq)]
pub struct Recount {
    /// It is empty for the actor.
    pub subject: Wording,
    /// It starts with a verb in its plain form.
    pub phrase: Wording,
}

impl Recount {
    /// The word that stands for the subject's possessive pronoun.
    pub const THEIR: &str = "{their}";
}

impl Signature {
    /// The wordings with which the action is asked for and spoken of.
    pub fn spoken_wordings(&self) -> &[Wording] {
        if self.wordings.is_empty() { &self.last_resorts } else { &self.wordings }
    }
}

/// A character's or a body's tables as JSON. The world stores it unread, and hands it to hosts and bridges.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SpecJson(pub Arc<str>);
