//! The traits that directors have set, which override the character's keys.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_logic::Name;

/// Past this many, a direction that sets another trait is refused.
const MAX_EDITS: usize = 256;

/// Values by path. The paths are those of `--set`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Edits(BTreeMap<Name, Name>);

impl Edits {
    pub fn has_room_for(&self, path: &Name) -> bool {
        self.0.len() < MAX_EDITS || self.0.contains_key(path)
    }

    pub fn set(&mut self, path: &Name, value: &Name) {
        self.0.insert(path.clone(), value.clone());
    }

    /// `path` is not worked out unless something has been set.
    pub fn get(&self, path: impl FnOnce() -> String) -> Option<&Name> {
        if self.0.is_empty() { None } else { self.0.get(path().as_str()) }
    }
}
