//! Turns TOML files into located values.
//!
//! A [`Pack`] merges files and overrides into one tree, lets each core's serde definitions read
//! their keys from it, and finds the line of every mistake. It knows no domain type.

mod confinement;
mod de;
mod foreign;
mod node;
mod pack;
mod report;
mod source;

pub use confinement::confine;
pub use foreign::Foreign;
pub use node::Node;
pub use pack::{FORMAT, Pack, Shared};
pub use report::{Diagnostic, Report};
pub use source::{File, ReadError, file_id};
