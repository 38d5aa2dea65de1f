//! Values on named dimensions of feeling.

use crate::ByName;

/// A state of feeling, a typical one, or a change in one.
pub type Mood = ByName<i32>;
