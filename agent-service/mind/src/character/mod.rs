//! What an author wrote about a character, compiled. Play changes none of it.

pub(crate) mod checks;
pub(crate) mod interaction;
pub(crate) mod keys;
pub(crate) mod lines;
pub(crate) mod past;
pub(crate) mod persona;
pub(crate) mod repertoire;
pub(crate) mod spec;

pub use keys::{KeySet, Keys, Table};
pub use persona::Persona;
pub use repertoire::Repertoire;
