//! Explains a mind to whoever asks why. Asking changes nothing.

mod decisions;
mod pack_keys;
mod portrait;
mod why_not;
