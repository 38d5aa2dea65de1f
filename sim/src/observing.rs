//! What a condition can say of a run from outside it: the world's facts, the story's, and any mind's memory.

mod so_far;
pub mod story_facts;
mod vocabulary;

pub(crate) use so_far::StorySoFar;
pub use vocabulary::{ConditionPack, Vocabulary};
