//! Explains a mind to whoever asks why. Asking changes nothing.

pub(crate) mod decisions;
pub(crate) mod pack_keys;
mod portrait;
mod why_not;
