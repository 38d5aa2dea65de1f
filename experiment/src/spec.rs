//! What an author writes in an experiment's file.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use serde::Deserialize;
use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_logic::Name;

const USUAL_SEEDS: u64 = 20;
const USUAL_TICKS: u64 = 300;
const MAX_TICKS: i64 = 100_000_000;
const MAX_TURN_MS: i64 = 3_600_000;

/// Conditions times seeds.
const MAX_RUNS: u64 = 100_000;

/// R holds whole numbers exactly only up to here.
const MAX_FIRST_SEED: i64 = 1 << 52;

/// pandas reads these as a missing value, in quotes or not.
const READ_AS_MISSING: [&str; 2] = ["null", "nan"];

/// The top of the file, but for its [`Setup`].
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Spec {
    pub name: Option<String>,
    pub about: String,
    seeds: Option<u64>,
    first_seed: Option<u64>,
    pub condition: IndexMap<Name, ConditionSpec>,
    pub(crate) rules: IndexMap<Name, String>,
    pub(crate) measure: IndexMap<Name, MeasureSpec>,
}

/// A condition, but for its [`Setup`].
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ConditionSpec {
    pub name: Option<String>,
    pub about: String,
}

/// How a run is set up. What the top of the file says holds for every condition.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub world: Option<String>,
    pub ticks: Option<u64>,
    pub set: Vec<String>,
    pub with: Vec<String>,
    pub script: Option<String>,
    /// The command that plays each of these characters.
    pub mind: IndexMap<Name, String>,
    pub turn_ms: Option<u64>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct MeasureSpec {
    pub name: Option<String>,
    pub about: String,
    pub count: Option<String>,
    pub first: Option<String>,
    pub ticks: Option<String>,
    pub ever: Option<String>,
    pub finally: Option<String>,
    pub end: Option<String>,
    pub mean: Option<String>,
    pub most: Option<String>,
    pub least: Option<String>,
    pub sum: Option<String>,
    pub share: Option<String>,
    pub of: Option<String>,
    pub by: Option<Name>,
    pub among: Option<String>,
}

fn signed(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

impl Spec {
    pub fn seeds(&self) -> RangeInclusive<u64> {
        let first = self.first_seed.unwrap_or(1);
        first..=first.saturating_add(self.seeds.unwrap_or(USUAL_SEEDS).saturating_sub(1))
    }

    /// Checks what needs no world.
    pub fn check(&self, mistakes: &mut Mistakes) {
        let most = MAX_RUNS / self.condition.len().max(1) as u64;
        let seeds = signed(self.seeds.unwrap_or(USUAL_SEEDS));
        mistakes.check_range(&KeyPath::of(&["seeds"]), seeds, 1..=signed(most));
        let first = signed(self.first_seed.unwrap_or(1));
        mistakes.check_range(&KeyPath::of(&["first_seed"]), first, 0..=MAX_FIRST_SEED);

        let tables: [(_, Vec<&Name>, _); 2] = [
            ("condition", self.condition.keys().collect(), "add a table such as `[condition.usual]`"),
            ("measure", self.measure.keys().collect(), "add `[measure.acts]` with `count = \"did(_, _)\"`"),
        ];
        for (table, ids, help) in tables {
            if ids.is_empty() {
                let message = format!("this experiment has no {table}");
                mistakes.add(Code::Missing, &KeyPath::of(&[table]), message).help(help);
            }
            ids.into_iter().for_each(|id| check_id(&KeyPath::of(&[table, id]), id, mistakes));
        }
    }
}

/// An id becomes a folder's name, and a value in a table.
fn check_id(path: &KeyPath, id: &Name, mistakes: &mut Mistakes) {
    let help = match () {
        () if READ_AS_MISSING.contains(&id.as_str()) => "pandas would read it as a missing value",
        () if id.is_plain() && id.to_lowercase() == id.as_str() => return,
        () => {
            "use small letters, digits and `_`, starting with a letter; the words for the report go in `name`"
        }
    };
    mistakes.add(Code::BadId, path, format!("\"{id}\" cannot be an id")).in_key().help(help);
}

impl Setup {
    /// `self`, with what `common` adds to it. A condition's `set` and `with` come last, and so win.
    pub fn over(&self, common: &Setup) -> Setup {
        Setup {
            world: self.world.clone().or(common.world.clone()),
            ticks: self.ticks.or(common.ticks),
            set: [&common.set[..], &self.set].concat(),
            with: [&common.with[..], &self.with].concat(),
            script: self.script.clone().or(common.script.clone()),
            mind: common.mind.clone().into_iter().chain(self.mind.clone()).collect(),
            turn_ms: self.turn_ms.or(common.turn_ms),
        }
    }

    pub fn last_tick(&self) -> u64 {
        self.ticks.unwrap_or(USUAL_TICKS)
    }

    pub fn check(&self, path: &KeyPath, mistakes: &mut Mistakes) {
        for (key, value, most) in [("ticks", self.ticks, MAX_TICKS), ("turn_ms", self.turn_ms, MAX_TURN_MS)] {
            mistakes.check_range(&path.key(key), signed(value.unwrap_or(1)), 1..=most);
        }
    }
}
