//! Minds, and the host that runs them, as pure state machines.
//!
//! A [`Mind`] senses, lets its faculties propose to one agenda, and commands its body. It never
//! acts on the world itself, shares nothing with other minds, and knows no particular world.
//! A [`Host`] runs any number of minds under their leases.
//!
//! The modules are layers, and each uses only those above it in this table.
//!
//! | Layer | Holds |
//! |---|---|
//! | `character` | What an author wrote, compiled |
//! | `memory` | All that play changes and faculties share |
//! | `cycle` | The agenda, the executor, and the [`Context`] that faculties read |
//! | `faculty` | Each source of behaviour, with its own keys, state, words and section of the portrait |
//! | `mind` | One character's mind: sensing, deciding and its checkpoint |
//! | `explain` | A mind's portrait, and why a behaviour is not being done |
//! | `host` | Many minds under their leases |

mod character;
mod cycle;
mod explain;
pub mod faculty;
mod host;
#[cfg(test)]
mod layers;
mod memory;
mod mind;

pub use character::past::PastSpec;
pub use character::{KeySet, Keys, Persona, Repertoire, Table};
pub use cycle::{Agenda, Choice, Context, Outlook, Proposal};
pub use explain::Survey;
pub use faculty::{MindFormat, MindSpec};
pub use host::{Backlog, Chore, Host, HostOptions, HostOutput};
pub use memory::{Conversation, Exchange, Opinion, Shared, Stimulus};
pub use mind::{Mind, RestoreError};
