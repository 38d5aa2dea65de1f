//! What the world tells a character about a place.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};

use crate::{Behaviour, Id, Mood, Position, is_default};

/// One piece of knowledge in the world. Each faculty reads the kinds that it knows and ignores
/// the rest, so a new kind changes neither this type nor the wire.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    /// The key under which the pack has it, such as `problem.way_out`.
    pub id: Name,
    /// The kind and its particulars, such as `problem(way_out, start, hard)`.
    /// `annotation.proto` lists the kinds.
    pub what: Term,
    #[serde(default, skip_serializing_if = "is_default")]
    pub feels: Mood,
    #[serde(default, skip_serializing_if = "is_default")]
    pub behaviours: Vec<Arc<Behaviour>>,
}

impl Annotation {
    pub fn new(id: impl Into<Name>, what: Term) -> Self {
        Self { id: id.into(), what, feels: Mood::new(), behaviours: Vec::new() }
    }

    /// Whether somebody who says `name` means it: by its id, its own key, or the role that it is lent to.
    pub fn is_named(&self, name: &str) -> bool {
        self.id == name
            || self.id.split('.').nth(1) == Some(name)
            || matches!(self.what.parts(), ("role", [Term::Atom(role), ..]) if role == name)
    }

    #[inline]
    pub fn kind(&self) -> &str {
        self.what.parts().0
    }
}

/// What a mind asks the world, such as `annotations(cellar)`.
pub type Question = Term;

#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    pub character: Id,
    pub question: Question,
    pub position: Position,
    /// For a place, the number in its `annotated(Place, Version)` fact.
    pub version: i64,
    pub annotations: Vec<Arc<Annotation>>,
}
