//! What an author wrote about a character, compiled. Play changes none of it.

mod checks;
pub(crate) mod interaction;
pub(crate) mod lines;
pub(crate) mod persona;
pub(crate) mod repertoire;
pub mod spec;

pub use persona::Persona;
pub use repertoire::Repertoire;
