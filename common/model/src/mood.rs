//! Values on named dimensions of feeling, and what the cores use those dimensions for.

use crate::ByName;

/// A state of feeling, a typical one, or a change in one.
pub type Mood = ByName<i32>;

/// Something that the cores do with a mood. A pack's `[mood_for]` says which mood serves each purpose,
/// so no code knows a mood by name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MoodPurpose {
    /// Its key in that table.
    pub id: &'static str,
    /// What it does, for the reference.
    pub doc: &'static str,
}

macro_rules! purposes {
    ($(#[doc = $doc:literal] $name:ident = $id:literal;)*) => {
        impl MoodPurpose {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            $(#[doc = $doc]
            pub const $name: Self = Self { id: $id, doc: $doc.trim_ascii() };)*
        }
    };
}

purposes! {
    /// The higher it is, the further a character goes in one journey, and in one leg.
    JOURNEY_LENGTH = "journey_length";
    /// The higher it is, the straighter a character's route.
    JOURNEY_HASTE = "journey_haste";
    /// The further it is below 0, the more a character's route strays.
    JOURNEY_SPIRITS = "journey_spirits";
    /// It follows a plan's chance of success.
    PLAN_HOPE = "plan_hope";
    /// It follows a plan's risk of failure.
    PLAN_FEAR = "plan_fear";
    /// It rises when somebody spoils a plan.
    PLAN_ANGER = "plan_anger";
    /// It rises when a goal is attained, and falls when a plan is stuck.
    PLAN_JOY = "plan_joy";
    /// From 35, a character with no `style` plays cautiously.
    GAME_CAUTION = "game_caution";
    /// It costs a character skill, and from 30 makes it play boldly.
    GAME_TEMPER = "game_temper";
    /// It rises with a good position in a game, and falls with a bad one.
    GAME_JOY = "game_joy";
    /// It moves as `game_joy` does, but less.
    GAME_HOPE = "game_hope";
    /// An act that raises it is a kindness, and it falls in the company of somebody who is disliked.
    WARMTH = "warmth";
}
