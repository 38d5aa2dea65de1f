//! How a duty is written, by an author or by `troupe character export`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::Short;
use troupe_language::spaced;
use troupe_logic::Name;
use troupe_model::{Definitions, Id, is_default};
use troupe_vocabulary::StepSpec;

use super::definition::{Duty, USUAL_BINDING, USUAL_REST_TICKS};

/// The keys of the duty and learning faculties.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DutiesSpec {
    /// How much it cares for each thing that a lesson may appeal to, in points of status.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub values: IndexMap<Name, i32>,
    /// What it can learn rules in terms of, such as `"torn/1"`, besides colour, spatial relations, type
    /// and whatever facts answer. A teacher passes these on.
    #[serde(skip_serializing_if = "is_default")]
    pub operational: Vec<String>,
    /// What stands in this world for each place, thing, class or value that its duties name.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub map: IndexMap<Name, Name>,
    /// Its own definitions of roles: the duties that it does, and can teach.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub duty: IndexMap<Name, DutySpec>,
}

/// A duty. Its key is its concept: the predicate that holds of whatever needs seeing to.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DutySpec {
    /// The role that it is part of.
    pub role: Name,
    /// What it is called in a lesson, such as "airing the beds". The default is its key.
    #[serde(skip_serializing_if = "is_default")]
    pub called: Option<String>,
    /// The rules for its concept, and for whatever they rest on that the world has no rule for.
    pub theory: String,
    /// A class for each variable of the concept's rules. With none, the concept holds only of a `thing`.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub ranges: IndexMap<Name, Name>,
    /// A further condition for starting, which can give the steps more variables.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// Its sub-tasks, in order. `Thing` is what the concept holds of.
    #[serde(rename = "do")]
    pub steps: Vec<Short<StepSpec>>,
    /// How strongly they hold together, from 0 to 100. The default is 85.
    #[serde(skip_serializing_if = "is_default")]
    pub binding: Option<i32>,
    /// The ticks before it is done to the same thing again. The default is 120.
    #[serde(skip_serializing_if = "is_default")]
    pub rest: Option<u32>,
    /// Whether the character goes from place to place to look for such work.
    #[serde(skip_serializing_if = "is_default")]
    pub rounds: bool,
    /// What the character says of the theory in a lesson, in order. The default puts its rule into words.
    #[serde(skip_serializing_if = "is_default")]
    pub explain: Vec<String>,
    /// With `false`, it is never taught.
    #[serde(skip_serializing_if = "is_default")]
    pub teach: Option<bool>,
    /// The `values` that count for it, when lessons disagree.
    #[serde(skip_serializing_if = "is_default")]
    pub appeals_to: Vec<Name>,
    /// Where it came from, if it was learned.
    #[serde(skip_serializing_if = "is_default")]
    pub taught: Option<Taught>,
    /// Other lessons for this concept, which are remembered and not followed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overruled: Vec<DutySpec>,
}

/// Where a learned rule came from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Taught {
    /// The teacher's id.
    pub by: Id,
    /// The teacher's name.
    pub name: String,
    /// The teacher's status at the time.
    pub status: i32,
    /// When the lesson ended.
    pub tick: u64,
    /// The id of the example.
    pub example: Id,
    /// The example's proof: a goal on each line, indented under the one that it supports.
    pub proof: Vec<String>,
}

impl Duty {
    pub(crate) fn spec(&self, definitions: &Definitions) -> DutySpec {
        self.written.as_deref().cloned().unwrap_or_else(|| DutySpec {
            role: self.role.clone(),
            called: Some(self.called.clone()).filter(|called| *called != spaced(&self.concept)),
            theory: self.theory.iter().map(|clause| format!("{clause}.")).collect::<Vec<_>>().join("\n"),
            ranges: self.ranges.clone().into_iter().collect(),
            when: (!self.when.is_empty()).then(|| self.when.to_string()),
            steps: StepSpec::written(definitions, &self.steps),
            binding: Some(self.binding).filter(|binding| *binding != USUAL_BINDING),
            rest: Some(self.rest).filter(|rest| *rest != USUAL_REST_TICKS),
            rounds: self.rounds,
            appeals_to: self.appeals_to.clone(),
            taught: self.taught.clone(),
            ..DutySpec::default()
        })
    }
}
