//! Duties: how to know a thing that needs seeing to, and what to do about it (Li and Allbeck).
//!
//! A character's duties for one role are its own definition of that role.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use troupe_language::spaced;
use troupe_logic::{Clause, Name, Query, Term, Theory};
use troupe_model::{Id, Step};

use super::{DutySpec, Taught};

pub(super) const USUAL_BINDING: i32 = 85;
pub(super) const USUAL_REST_TICKS: u32 = 120;

/// The root of the inanimate things.
pub(super) const THING: Name = Name::fixed("thing");

/// One lesson in a duty. A character may remember several for one concept, and follows one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Duty {
    pub(crate) concept: Name,
    pub(crate) role: Name,
    pub(crate) called: String,
    /// The clauses that say what `concept/1` holds of.
    pub(crate) theory: Vec<Term>,
    /// The class over which each variable of the concept's own clauses ranges.
    pub(crate) ranges: BTreeMap<Name, Name>,
    pub(crate) when: Query,
    pub(crate) steps: Vec<Step>,
    pub(crate) binding: i32,
    pub(crate) rest: u32,
    pub(crate) rounds: bool,
    pub(crate) appeals_to: Vec<Name>,
    pub(crate) taught: Option<Taught>,
    /// For one from a character's file: what its author wrote, before any constant was mapped.
    #[serde(skip)]
    pub(crate) written: Option<Arc<DutySpec>>,
    /// It makes no sense in this world, and is kept only to be exported again.
    #[serde(skip)]
    pub(crate) is_dormant: bool,
    #[serde(skip)]
    pub(super) test: OnceLock<(Theory, Query)>,
    /// The names in it that the world's definitions do not have.
    #[serde(skip)]
    pub(super) unlisted: OnceLock<Vec<Name>>,
}

/// Why a job cannot be begun.
#[derive(PartialEq)]
pub(crate) enum Hindrance {
    Condition,
    /// It does not know the way to something that the steps name.
    Lost,
}

impl Duty {
    pub(crate) fn new(concept: Name, role: Name) -> Self {
        Self {
            called: spaced(&concept),
            concept,
            role,
            theory: Vec::new(),
            ranges: BTreeMap::new(),
            when: Query::default(),
            steps: Vec::new(),
            binding: USUAL_BINDING,
            rest: USUAL_REST_TICKS,
            rounds: false,
            appeals_to: Vec::new(),
            taught: None,
            written: None,
            is_dormant: false,
            test: OnceLock::new(),
            unlisted: OnceLock::new(),
        }
    }

    /// A copy whose theory and steps may be changed.
    pub(super) fn uncached(&self) -> Self {
        Self { test: OnceLock::new(), unlisted: OnceLock::new(), ..self.clone() }
    }

    pub(crate) fn clauses(&self) -> impl Iterator<Item = Clause> {
        self.theory.iter().filter_map(|clause| Clause::from_term(clause).ok())
    }

    /// Whether following one is just the same as following the other.
    pub(crate) fn agrees_with(&self, other: &Duty) -> bool {
        // Variables are numbered, since two teachers may name them differently.
        let numbered = |clause: &Term| {
            let names = clause.variables();
            clause.replaced(&|part| match part {
                Term::Var(name) => Some(Term::Int(names.iter().position(|other| other == name)? as i64)),
                _ => None,
            })
        };
        (&self.role, &self.when, &self.steps) == (&other.role, &other.when, &other.steps)
            && self.theory.iter().map(numbered).eq(other.theory.iter().map(numbered))
    }

    /// Ids recur from world to world, so it takes the name too to know somebody again.
    pub(super) fn teacher(&self) -> Option<(&Id, &String)> {
        self.taught.as_ref().map(|taught| (&taught.by, &taught.name))
    }
}
