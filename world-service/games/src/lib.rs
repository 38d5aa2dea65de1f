//! Board games: their rules, and a search that advises on them.
//!
//! A game is added by implementing `Rules` and naming it in [`Game::resume`]. A game in progress
//! is just its moves so far, so the world stores it as one fact.

mod chess;
mod game;
mod noughts;
mod outcome;
mod rules;
mod search;

pub use game::{Game, NAMES, Played};
pub use outcome::{Ending, Illegal, Reason};
pub use search::{Advice, MAX_SKILL, Style};
