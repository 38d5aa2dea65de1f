//! What an author writes in an experiment's file.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use serde::Deserialize;
use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_logic::Name;

use crate::Scalar;

const USUAL_SEEDS: u64 = 20;
const USUAL_TICKS: u64 = 300;
pub(crate) const MAX_TICKS: i64 = 100_000_000;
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
    pub(crate) factor: IndexMap<Name, FactorSpec>,
    pub(crate) rules: IndexMap<Name, String>,
    pub(crate) measure: IndexMap<Name, MeasureSpec>,
    pub(crate) interview: IndexMap<Name, InterviewSpec>,
    pub(crate) questionnaire: IndexMap<Name, InterviewSpec>,
    pub(crate) network: Option<NetworkSpec>,
}

/// It has either a `key` and its `values`, or levels that are written as conditions are.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct FactorSpec {
    pub key: Option<String>,
    pub values: Vec<Scalar>,
    pub level: IndexMap<Name, ConditionSpec>,
}

/// A condition or a factor's level, but for its [`Setup`].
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
    #[serde(rename = "trait")]
    pub(crate) traits: IndexMap<Name, TraitSpec>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct TraitSpec {
    pub key: Option<String>,
    /// With none, it is drawn for the whole cast.
    pub who: Vec<Name>,
    pub except: Vec<Name>,
    pub uniform: Option<UniformSpec>,
    pub normal: Option<NormalSpec>,
    pub choice: Vec<Scalar>,
    pub weights: Vec<u32>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct UniformSpec {
    pub min: i32,
    pub max: i32,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NormalSpec {
    pub mean: i32,
    pub sd: u32,
    pub min: i32,
    pub max: i32,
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
    pub at: Vec<Scalar>,
    pub every: Option<u64>,
}

/// An interview has `ask`, and a questionnaire has items.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct InterviewSpec {
    pub name: Option<String>,
    pub about: String,
    pub ask: Option<String>,
    pub item: IndexMap<Name, ItemSpec>,
    pub who: Vec<Name>,
    pub among: Option<String>,
    #[serde(rename = "as")]
    pub listener: Option<Name>,
    pub at: Vec<Scalar>,
    pub every: Option<u64>,
}

/// A question, and the points that its answer earns.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct ItemSpec {
    pub ask: Option<String>,
    pub knows: Option<i32>,
    pub yes: Option<i32>,
    pub no: Option<i32>,
    pub lie: Option<i32>,
    pub hearsay: Option<i32>,
    pub words: IndexMap<String, i32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct NetworkSpec {
    pub who: Vec<Name>,
    pub among: Option<String>,
    pub at: Vec<Scalar>,
    pub every: Option<u64>,
}

fn signed(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

impl Spec {
    pub fn seeds(&self) -> RangeInclusive<u64> {
        let first = self.first_seed.unwrap_or(1);
        first..=first.saturating_add(self.seeds.unwrap_or(USUAL_SEEDS).saturating_sub(1))
    }

    /// Checks what needs no world. `conditions` counts those of the grid too.
    pub fn check(&self, conditions: usize, mistakes: &mut Mistakes) {
        let most = MAX_RUNS / conditions.max(1) as u64;
        let seeds = signed(self.seeds.unwrap_or(USUAL_SEEDS));
        mistakes.check_range(&KeyPath::of(&["seeds"]), seeds, 1..=signed(most));
        let first = signed(self.first_seed.unwrap_or(1));
        mistakes.check_range(&KeyPath::of(&["first_seed"]), first, 0..=MAX_FIRST_SEED);

        if self.condition.is_empty() && self.factor.is_empty() {
            mistakes
                .add(Code::Missing, &KeyPath::of(&["condition"]), "this experiment has no condition")
                .help("add a table such as `[condition.usual]`");
        }
        let asks = !(self.interview.is_empty() && self.questionnaire.is_empty());
        if self.measure.is_empty() && !asks && self.network.is_none() {
            mistakes
                .add(Code::Missing, &KeyPath::of(&["measure"]), "this experiment has no measure")
                .help("add `[measure.acts]` with `count = \"did(_, _)\"`");
        }
        let tables: [(_, Vec<&Name>); 5] = [
            ("condition", self.condition.keys().collect()),
            ("factor", self.factor.keys().collect()),
            ("measure", self.measure.keys().collect()),
            ("interview", self.interview.keys().collect()),
            ("questionnaire", self.questionnaire.keys().collect()),
        ];
        for (table, ids) in tables {
            for id in ids {
                check_id(&KeyPath::of(&[table, id]), id, mistakes);
            }
        }
    }
}

/// The place of an item in a list of `length`. A list of one may be written without brackets.
pub(crate) fn item(list: KeyPath, index: usize, length: usize) -> KeyPath {
    if length == 1 { list } else { list.index(index) }
}

/// The path that a `--set` gives a value, in the same form however it was written.
pub(crate) fn set_path(setting: &str) -> String {
    let keys: Vec<&str> = setting.split('=').next().unwrap_or_default().split('.').map(str::trim).collect();
    keys.strip_prefix(&["cast"]).unwrap_or(&keys).join(".")
}

/// Whether `key` is a path of keys, with no value.
pub(crate) fn check_key(path: &KeyPath, key: &str, mistakes: &mut Mistakes) -> bool {
    let is_path = !key.contains(['=', '\n']) && key.split('.').all(|part| !part.trim().is_empty());
    if !is_path {
        mistakes
            .add(Code::Override, path, "this is not a path of keys")
            .help("write keys with dots between them, and no value");
    }
    is_path
}

/// An id becomes a folder's name, and a value in a table. Returns whether it can.
pub(crate) fn check_id(path: &KeyPath, id: &Name, mistakes: &mut Mistakes) -> bool {
    let help = match () {
        () if READ_AS_MISSING.contains(&id.as_str()) => "pandas would read it as a missing value",
        () if id.is_plain() && id.to_lowercase() == id.as_str() => return true,
        () => {
            "use small letters, digits and `_`, starting with a letter; the words for the report go in `name`"
        }
    };
    mistakes.add(Code::BadId, path, format!("\"{id}\" cannot be an id")).in_key().help(help);
    false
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
            traits: common.traits.clone().into_iter().chain(self.traits.clone()).collect(),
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
