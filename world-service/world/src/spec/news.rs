//! What an author writes about things that only some characters know: news and occasions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::Short;
use troupe_model::{Id, is_default};

use super::{PartOfDay, Passage};

/// A fact that some characters know at the start, and may pass on.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NewsSpec {
    /// The character, thing or place that it is about.
    pub about: Option<Id>,
    /// The fact, as a clause such as "Bo owes Kit for a year's cider".
    pub text: String,
    /// What sort of news it is. The default is `newsworthy`.
    #[serde(skip_serializing_if = "is_default")]
    pub is: Vec<NewsClass>,
    /// The characters who know it at the start, besides its subject.
    pub known_to: Vec<Id>,
    /// Whether the character whom it is about has yet to hear of it.
    #[serde(skip_serializing_if = "is_default")]
    pub unknown_to_subject: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NewsClass {
    Newsworthy,
    Shameful,
    Secret,
}

impl NewsClass {
    pub(crate) fn name(self) -> &'static str {
        ["newsworthy", "shameful", "secret"][self as usize]
    }
}

/// A party, a market or a meeting, in a world that has a `[day]`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OccasionSpec {
    /// What it is called, without an article. The default is its id.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Other names that players may type.
    #[serde(skip_serializing_if = "is_default")]
    pub also: Vec<String>,
    /// Its description, for somebody who is there.
    #[serde(skip_serializing_if = "is_default")]
    pub look: Vec<Short<Passage>>,
    /// The character who holds it.
    pub host: Option<Id>,
    /// The place where it is held.
    pub place: Option<Id>,
    /// The day on which it is held, or first held. The default is 1.
    #[serde(skip_serializing_if = "is_default")]
    pub day: Option<u32>,
    /// The part of the day that it lasts for. The default is the evening.
    #[serde(skip_serializing_if = "is_default")]
    pub time: Option<PartOfDay>,
    /// The days after which it is held again. The default is never.
    #[serde(skip_serializing_if = "is_default")]
    pub every: Option<u32>,
    /// The characters who know of it at the start, besides its host.
    #[serde(skip_serializing_if = "is_default")]
    pub known_to: Vec<Id>,
}
