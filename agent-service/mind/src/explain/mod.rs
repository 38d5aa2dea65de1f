//! Explains a mind to whoever asks why. Asking changes nothing.

mod decisions;
mod headway;
mod pack_keys;
mod portrait;
mod unanswered;
mod why_not;

pub use headway::Survey;
