//! All that play changes and faculties share.

pub(crate) mod absences;
pub(crate) mod affect;
pub(crate) mod attention;
pub(crate) mod beliefs;
pub(crate) mod constraints;
pub(crate) mod derived;
pub(crate) mod history;
pub(crate) mod places;
pub(crate) mod questions;

pub use attention::Stimulus;
