//! The faculties: each has its own keys and state, and proposes behaviours to the agenda.
//!
//! A new faculty is one module that implements [`Faculty`], and one line in [`standard`]. Nothing outside this
//! folder names a faculty.

mod believability;
mod common;
mod contract;
mod direction;
pub mod duty;
mod format;
mod game;
mod hint;
mod interaction;
mod learning;
pub(crate) mod migration;
mod news;
mod occasion;
pub mod plan;
mod response;
mod talk;
mod thread;

pub(crate) use common::naming::{described, is_thread, motive_of};
pub use contract::{Faculty, Upshot};
pub(crate) use contract::{read_section, upshots};
pub use format::{MindFormat, MindSpec};

/// Makes the faculties of one mind. It is called for each character, and again when a mind is reloaded or copied.
pub type MakeFaculties = std::sync::Arc<dyn Fn() -> Vec<Box<dyn Faculty>> + Send + Sync>;

/// The faculties of Troupe's own minds. Of two proposals with the same energy, the earlier faculty's wins.
pub fn standard() -> Vec<Box<dyn Faculty>> {
    vec![
        Box::new(direction::Direction),
        Box::new(interaction::Interaction::default()),
        Box::new(response::Response),
        Box::new(hint::Hint::default()),
        Box::new(game::Game),
        Box::new(duty::Duties::default()),
        Box::new(thread::Thread),
        Box::new(believability::Believability),
        Box::new(learning::Learning::default()),
        Box::new(plan::Planning::default()),
        Box::<talk::Talk>::default(),
        Box::new(occasion::Occasions::default()),
        Box::new(news::News::default()),
    ]
}
