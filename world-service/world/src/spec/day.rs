//! What an author writes about daily life: the clock, each character's routine, and what places offer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_model::{Id, is_default};

/// The clock. A world that has this table has daily life: routines, meals, sleep and the wish for company.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DaySpec {
    /// The ticks from one dawn to the next. The default is 1800.
    #[serde(skip_serializing_if = "is_default")]
    pub length: Option<u32>,
    /// What everybody reads when the morning starts. Several wordings vary.
    #[serde(skip_serializing_if = "is_default")]
    pub dawn: Vec<String>,
    /// The same for the afternoon.
    #[serde(skip_serializing_if = "is_default")]
    pub noon: Vec<String>,
    /// The same for the evening.
    #[serde(skip_serializing_if = "is_default")]
    pub dusk: Vec<String>,
    /// The same for the night.
    #[serde(skip_serializing_if = "is_default")]
    pub nightfall: Vec<String>,
}

impl DaySpec {
    /// The length of day for which the library's clock is written.
    pub const USUAL_LENGTH: u32 = 1800;

    /// The actions that move the clock on. Each is also the key of its narration.
    pub const CLOCK: [&str; 4] = ["dawn", "noon", "dusk", "nightfall"];

    /// The part of the day that `action` ends, if it is one of the clock's.
    pub(crate) fn part_ended_by(action: &str) -> Option<PartOfDay> {
        let index = Self::CLOCK.iter().position(|own| *own == action)?;
        PartOfDay::ALL.into_iter().cycle().nth(index + PartOfDay::ALL.len() - 1)
    }

    pub(crate) fn narration(&self) -> impl Iterator<Item = (&'static str, &Vec<String>)> {
        Self::CLOCK.into_iter().zip([&self.dawn, &self.noon, &self.dusk, &self.nightfall])
    }
}

/// Where a character spends its day. With nowhere to be, it goes to the places that offer `company`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RoutineSpec {
    /// The place or the spot where it sleeps. The default is the first place that offers `beds`.
    #[serde(skip_serializing_if = "is_default")]
    pub home: Option<Id>,
    /// The place where it spends the morning and the afternoon.
    #[serde(skip_serializing_if = "is_default")]
    pub work: Option<Id>,
    /// Where it spends the morning, in place of `work`. Several places take turns, a day each.
    #[serde(skip_serializing_if = "is_default")]
    pub morning: Vec<Id>,
    /// The same for the afternoon.
    #[serde(skip_serializing_if = "is_default")]
    pub afternoon: Vec<Id>,
    /// The same for the evening.
    #[serde(skip_serializing_if = "is_default")]
    pub evening: Vec<Id>,
    /// The same for the night, if it sleeps at another time.
    #[serde(skip_serializing_if = "is_default")]
    pub night: Vec<Id>,
    /// The place where it goes for its meal at noon.
    #[serde(skip_serializing_if = "is_default")]
    pub dines: Option<Id>,
    /// The part of the day in which it sleeps. The default is the night.
    #[serde(skip_serializing_if = "is_default")]
    pub sleeps: Option<PartOfDay>,
    /// The spots that it makes for on coming to their places.
    #[serde(skip_serializing_if = "is_default")]
    pub spots: Vec<Id>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PartOfDay {
    Morning,
    Afternoon,
    Evening,
    Night,
}

impl PartOfDay {
    pub const ALL: [Self; 4] = [Self::Morning, Self::Afternoon, Self::Evening, Self::Night];

    /// Its name in the fact `time`.
    pub fn name(self) -> &'static str {
        ["morning", "afternoon", "evening", "night"][self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Amenity {
    Meals,
    Company,
    Beds,
}

impl Amenity {
    pub(crate) const ALL: [Self; 3] = [Self::Meals, Self::Company, Self::Beds];

    pub(crate) fn name(self) -> &'static str {
        ["meals", "company", "beds"][self as usize]
    }
}
