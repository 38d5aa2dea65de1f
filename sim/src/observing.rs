//! What a condition can say of a run from outside it: the world's facts, the story's, and any mind's memory.

pub mod story_facts;
mod vocabulary;

pub use vocabulary::{ConditionPack, Vocabulary};
