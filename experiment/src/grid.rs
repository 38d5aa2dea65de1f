//! Lists an experiment's conditions: those that are written out, and those that crossing its factors makes.

use std::collections::BTreeMap;

use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_language::{capitalised, spaced};
use troupe_logic::Name;

use crate::spec::{FactorSpec, check_id, check_key, set_path};
use crate::{Scalar, Setup, Spec, tables};

/// The most conditions that factors may make.
const MAX_CELLS: usize = 256;

/// A condition's id is the name of a folder.
const MAX_ID_BYTES: usize = 200;

/// A condition, before its world is loaded.
#[derive(Clone, Default)]
pub(crate) struct Plan {
    pub id: Name,
    pub name: String,
    pub about: String,
    /// Its level of each factor. A condition that is written out has none.
    pub levels: Vec<Scalar>,
    /// What it adds to the top of the file, in order.
    pub layers: Vec<Layer>,
}

/// A part of a condition's setup, and the table in which it was written.
#[derive(Clone)]
pub(crate) struct Layer {
    pub setup: Setup,
    pub path: KeyPath,
    /// If the table is a factor's, and this is one of its `values`, which one.
    pub value: Option<usize>,
}

/// The setup in each of [`Spec::setup_paths`].
pub(crate) type Setups = BTreeMap<KeyPath, Setup>;

impl Layer {
    pub fn at(path: KeyPath, setups: &Setups) -> Self {
        Self { setup: setups.get(&path).cloned().unwrap_or_default(), path, value: None }
    }

    /// Everything that it gives a value, which a later layer would replace.
    fn claims(&self) -> Vec<String> {
        let Setup { world, ticks, script, turn_ms, set, mind, traits, with: _ } = &self.setup;
        let given = [
            ("world", world.is_some()),
            ("ticks", ticks.is_some()),
            ("script", script.is_some()),
            ("turn_ms", turn_ms.is_some()),
        ];
        (given.into_iter().filter(|(_, is_given)| *is_given).map(|(key, _)| key.into()))
            .chain(set.iter().map(|setting| set_path(setting)))
            .chain(mind.keys().map(|who| format!("mind.{who}")))
            .chain(traits.keys().map(|id| format!("trait.{id}")))
            .collect()
    }
}

impl Spec {
    /// The tables that may have the keys of a [`Setup`].
    pub(crate) fn setup_paths(&self) -> Vec<KeyPath> {
        let conditions = self.condition.keys().map(|id| KeyPath::of(&["condition", id]));
        let levels = self.factor.iter().flat_map(|(id, factor)| {
            factor.level.keys().map(move |level| KeyPath::of(&["factor", id, "level", level]))
        });
        [KeyPath::default()].into_iter().chain(conditions).chain(levels).collect()
    }

    /// The written conditions, and then the grid, in which the last factor changes fastest.
    pub(crate) fn plans(&self, setups: &Setups, mistakes: &mut Mistakes) -> Vec<Plan> {
        let grid = self.grid(setups, mistakes);
        let written = self.condition.iter().map(|(id, words)| {
            let path = KeyPath::of(&["condition", id]);
            if grid.iter().any(|cell| cell.id == *id) {
                mistakes
                    .add(Code::DefinedTwice, &path, format!("a factor's level is also named \"{id}\""))
                    .in_key()
                    .help("rename one of them");
            }
            Plan {
                id: id.clone(),
                name: words.name.clone().unwrap_or_else(|| capitalised(&spaced(id))),
                about: words.about.clone(),
                levels: Vec::new(),
                layers: vec![Layer::at(path, setups)],
            }
        });
        [written.collect(), grid].concat()
    }

    fn grid(&self, setups: &Setups, mistakes: &mut Mistakes) -> Vec<Plan> {
        let factors = self.factor.iter().map(|(id, factor)| levels(id, factor, setups, mistakes));
        let factors: Vec<Vec<Plan>> = factors.filter(|levels| !levels.is_empty()).collect();
        check_independent(&factors, mistakes);
        let at = KeyPath::of(&["factor"]);
        if factors.iter().map(Vec::len).fold(1, usize::saturating_mul) > MAX_CELLS {
            let sizes: Vec<String> = factors.iter().map(|levels| levels.len().to_string()).collect();
            mistakes
                .add(Code::OutOfRange, &at, format!("a grid of {} levels is too large", sizes.join(" × ")))
                .in_key()
                .help(format!("factors may make at most {MAX_CELLS} conditions; use fewer levels"));
            return Vec::new();
        }
        let cross = |cells: Vec<Plan>, levels: Vec<Plan>| -> Vec<Plan> {
            cells.iter().flat_map(|cell| levels.iter().map(|level| cell.crossed_with(level))).collect()
        };
        let mut cells = factors.into_iter().reduce(cross).unwrap_or_default();
        cells.iter_mut().for_each(|cell| cell.name = capitalised(&cell.name));
        if let Some(long) = cells.iter().find(|cell| cell.id.len() > MAX_ID_BYTES) {
            mistakes
                .add(Code::BadId, &at, format!("\"{}\" is too long for a folder's name", long.id))
                .in_key()
                .help(format!("shorten the levels' ids, to {MAX_ID_BYTES} bytes in all"));
        }
        cells
    }
}

impl Plan {
    /// No level's id has a hyphen, so different levels give different ids.
    fn crossed_with(&self, level: &Plan) -> Plan {
        Plan {
            id: format!("{}-{}", self.id, level.id).into(),
            name: format!("{}, {}", self.name, level.name),
            about: format!("{} {}", self.about, level.about).trim().into(),
            levels: [&self.levels[..], &level.levels].concat(),
            layers: [&self.layers[..], &level.layers].concat(),
        }
    }
}

/// Each level of a factor, as the condition that it would be if there were no other factor.
fn levels(id: &Name, factor: &FactorSpec, setups: &Setups, mistakes: &mut Mistakes) -> Vec<Plan> {
    let path = KeyPath::of(&["factor", id]);
    if tables::has_column(id) {
        mistakes
            .add(Code::Clash, &path, format!("the tables already have a column \"{id}\""))
            .in_key()
            .help("a factor becomes a column, so give it another id");
    }
    let (code, message) = match (&factor.key, factor.values.is_empty(), factor.level.is_empty()) {
        (Some(key), false, true) if !check_key(&path.key("key"), key, mistakes) => return Vec::new(),
        (Some(key), false, true) => return values(id, key, &factor.values, mistakes),
        (None, true, false) => {
            let plans = factor.level.iter().map(|(level, words)| {
                let path = path.key("level").key(level);
                check_id(&path, level, mistakes);
                Plan {
                    id: level.clone(),
                    name: words.name.clone().unwrap_or_else(|| spaced(&format!("{id}: {level}"))),
                    about: words.about.clone(),
                    levels: vec![Scalar::Text(level.to_string())],
                    layers: vec![Layer::at(path, setups)],
                }
            });
            return plans.collect();
        }
        (_, _, false) => (Code::Clash, "this factor has its levels in two forms"),
        (None, false, true) => (Code::Missing, "this factor has no `key` for its values"),
        (_, true, true) => (Code::Missing, "this factor has no levels"),
    };
    let help = "give it a `key` and `values`, or else tables such as `level.usual = {}`";
    mistakes.add(code, &path, message).in_key().help(help);
    Vec::new()
}

/// The levels of a factor that gives one key each of several values.
fn values(id: &Name, key: &str, values: &[Scalar], mistakes: &mut Mistakes) -> Vec<Plan> {
    let (path, mut plans) = (KeyPath::of(&["factor", id]), Vec::<Plan>::new());
    for (index, value) in values.iter().enumerate().take(MAX_CELLS + 1) {
        let at = path.key("values").index(index);
        let level: Name = match value {
            Scalar::Text(text) => text.as_str().into(),
            other => format!("{id}_{other}").replace('-', "minus_").into(),
        };
        if !check_id(&at, &level, &mut Mistakes::default()) && matches!(value, Scalar::Text(_)) {
            mistakes
                .add(Code::BadId, &at, format!("\"{level}\" cannot be the id of a level"))
                .help(format!("name each level, as in `level.first.set = \"{key}=VALUE\"`"));
        } else if plans.iter().any(|plan| plan.id == level) {
            mistakes.add(Code::DefinedTwice, &at, format!("{value} is listed twice")).help("keep only one");
        } else {
            let setup = Setup { set: vec![value.setting(key)], ..Setup::default() };
            plans.push(Plan {
                id: level,
                name: spaced(&format!("{id}: {value}")),
                about: String::new(),
                levels: vec![value.clone()],
                layers: vec![Layer { setup, path: path.clone(), value: Some(index) }],
            });
        }
    }
    plans
}

/// If two factors gave the same thing a value, the earlier one would have no effect.
fn check_independent(factors: &[Vec<Plan>], mistakes: &mut Mistakes) {
    let mut owners = BTreeMap::new();
    for (place, levels) in factors.iter().enumerate() {
        for layer in levels.iter().flat_map(|level| &level.layers) {
            for claim in layer.claims() {
                if *owners.entry(claim.clone()).or_insert(place) != place {
                    mistakes
                        .add(Code::Clash, &layer.path, format!("an earlier factor also sets `{claim}`"))
                        .in_key()
                        .help("one would undo the other; make them levels of one factor");
                }
            }
        }
    }
}
