//! An experiment: what its file says, what is measured in each run, and what is made of that.
//!
//! It runs nothing and opens no file. A [`Tally`] is given a run's journal, and [`Results`] are
//! turned into text. The same runs always give the same bytes.

mod design;
mod measure;
mod report;
mod results;
mod spec;
pub mod statistics;
mod tables;
mod terminal;
mod words;

pub use design::{Condition, Design, Settings, hash, pack_hash};
pub use measure::{Measures, Readings, Scene, Tally};
pub use results::{Results, Run};
pub use spec::{Setup, Spec};
pub use words::counted;
