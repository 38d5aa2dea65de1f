//! Code that several faculties use.

pub(super) mod commands;
pub(super) mod phrases;
