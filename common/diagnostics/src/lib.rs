//! What cores and the pack reader agree on.
//!
//! A core's serde definitions are the TOML schema. The core reports a [`Mistake`] by [`KeyPath`],
//! and the pack reader finds the line, so neither needs to know the other.

mod mistake;
mod path;
mod short;
mod suggest;

pub use mistake::{Code, Mistake, Mistakes};
pub use path::{Key, KeyPath};
pub use short::{Short, Shorthand};
pub use suggest::{choices, key_meant, suggestion};
