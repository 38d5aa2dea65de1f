//! A character apart from any story, to be written as a file.

mod writing;

use serde::{Deserialize, Serialize};
use troupe_mind::MindSpec;
use troupe_world::spec::CastSpec;
pub use writing::without_entry;

/// All of a character's keys.
#[derive(Default, Serialize, Deserialize)]
pub struct Character {
    #[serde(flatten)]
    pub outside: CastSpec,
    #[serde(flatten)]
    pub inside: MindSpec,
}
