//! Where a pack came from, and where in its files each table was written.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Key, KeyPath};

const DETAILS: [&str; 9] = ["do", "is", "on", "feels", "until", "typed", "tell", "facts", "exits"];

/// The tables in which a world says what is known of something.
const KNOWABLE: [&str; 3] = ["thing", "place", "cast"];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// What was asked for: the world, the characters brought in, and the overrides.
    pub world: String,
    pub with: Vec<String>,
    pub set: Vec<String>,
    /// The user has asked for this pack to continue the story, whichever world's that is.
    #[serde(skip_serializing_if = "troupe_model::is_default")]
    pub replaces_world: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home: Option<crate::Home>,
    /// For each file, the line of each path of keys. A path on the same line as the one above it is left out.
    pub lines: BTreeMap<String, BTreeMap<String, usize>>,
}

impl Provenance {
    /// As `FILE:LINE`, for `origin` or the nearest table above it that is still one definition.
    pub fn find(&self, origin: &str) -> Option<String> {
        if let Some((id, number)) = origin.strip_prefix("known.").and_then(|rest| rest.rsplit_once('.')) {
            let index = number.parse::<usize>().ok()?.saturating_sub(1);
            return KNOWABLE
                .iter()
                .find_map(|table| self.nearest(&format!("{table}.{id}.known[{index}]"), 2));
        }
        self.nearest(origin, definition_keys(origin.split('.').next().unwrap_or_default()))
    }

    /// Whether anybody could ask where this was written. The steps of a behaviour go with it.
    pub fn covers(path: &KeyPath) -> bool {
        let Some(Key::Name(first)) = path.0.first() else { return false };
        let least = definition_keys(first);
        let is_known = path.0.get(2) == Some(&Key::Name("known".into()));
        let is_detail = |key: &Key| matches!(key, Key::Name(name) if DETAILS.contains(&name.as_str()));
        is_known || path.0.get(least..).is_some_and(|within| !within.iter().any(is_detail))
    }

    fn nearest(&self, path: &str, least_keys: usize) -> Option<String> {
        let above = std::iter::successors(Some(path), |path| Some(&path[..path.rfind(['.', '['])?]));
        above.take_while(|path| path.split('.').count() >= least_keys).find_map(|path| {
            self.lines.iter().find_map(|(file, lines)| Some(format!("{file}:{}", lines.get(path)?)))
        })
    }
}

/// How many keys it takes to name one definition in a table. The first few only gather them.
fn definition_keys(table: &str) -> usize {
    match table {
        "cast" => 4,
        "stock" => 3,
        _ => 2,
    }
}
