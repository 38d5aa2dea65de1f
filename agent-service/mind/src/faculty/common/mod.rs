//! Code that several faculties use.

pub(super) mod commands;
pub(super) mod naming;
pub(super) mod phrases;

/// When a faculty last tried each thing, by its mark.
pub(super) type Recent = crate::memory::history::History<troupe_logic::Term>;
