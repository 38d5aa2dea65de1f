//! All that authors write, before any story is played: packs, characters and story tests.
//!
//! [`load`] reads a pack over the standard library, and has each core check its part. This crate also
//! embeds the sample worlds, and writes new packs, JSON Schemas and characters' files.

pub mod character;
mod load;
pub mod prolog;
pub mod schema;
pub mod starter;
mod test_spec;
pub mod town;

pub use load::{
    LoadError, LoadedPack, Personas, Request, built_in_worlds, is_borrowed, library, load, load_character,
    load_script, load_with, locate,
};
pub use test_spec::TestSpec;
