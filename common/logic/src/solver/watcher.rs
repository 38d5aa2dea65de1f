//! Lets somebody follow a search. An ordinary query's watcher is `()`, which compiles to nothing.

use super::Store;
use crate::query::Pattern;
use crate::{Clause, Fact};

pub(crate) trait Watcher<'a> {
    /// A goal is about to be tried.
    fn called(&mut self, _: Call<'a>, _: &Store<'a>) {}

    /// The search has given up every goal that it called after making this choice.
    fn returned_to(&mut self, _choice: usize) {}

    /// The latest goal that still stands is being matched with a fact or a rule.
    fn tried(&mut self, _: Way<'a>) {}
}

impl Watcher<'_> for () {}

#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub pattern: &'a Pattern,
    pub base: usize,
    /// How many rules deep it is.
    pub calls: u32,
    /// How many choices had been made before it.
    pub choices: usize,
    /// Whether it is inside a `not` or a `count`.
    pub negated: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Way<'a> {
    Fact(&'a Fact),
    /// With the first slot of this use of the rule.
    Rule(&'a Clause, usize),
}
