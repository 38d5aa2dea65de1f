//! Experiments: their files, their runs, what is measured in each run, and the tables and report.
//!
//! Only [`runner`] opens files and starts processes. The rest turns journals into [`Results`] and those into
//! text, so the same runs always give the same bytes.

mod design;
mod grid;
mod measure;
mod report;
mod results;
pub mod runner;
mod scalar;
mod spec;
pub mod statistics;
mod tables;
mod terminal;
mod traits;
mod words;

pub use design::{Condition, Design, Settings, hash, pack_hash};
pub use measure::{ConditionPack, Measures, Readings, Tally};
pub use results::{Results, Run};
pub use scalar::Scalar;
pub use spec::{Setup, Spec};
pub use traits::{Distribution, Trait};
