//! Values on named dimensions of feeling.

use std::collections::BTreeMap;

use troupe_logic::Name;

/// A state of feeling, a typical one, or a change in one.
pub type Mood = BTreeMap<Name, i32>;
