//! Troupe's rule language: Horn clauses in Prolog's syntax, over ground facts and an ontology.
//!
//! Conditions, effects and rules are all written in it. Every proof has a step budget, and
//! solutions come in an order that depends only on the facts and rules, never on their history.
//! `docs/author/rules.md` describes the language.

mod arithmetic;
mod cursor;
mod explain;
mod facts;
mod lexer;
mod name;
mod ontology;
mod parser;
mod print;
mod program;
mod query;
mod recall;
mod recursion;
mod solver;
mod term;
mod theory;

pub use arithmetic::{Gauges, evaluate, is_operation};
pub use explain::{Explanation, Operational, Proof, ProofStep, Unexplained};
pub use facts::{Fact, Facts};
pub use name::Name;
pub use ontology::Ontology;
pub use parser::{SyntaxError, parse_clauses};
pub use program::{Program, Setback};
pub use query::{Bindings, Query, Use, uses};
pub use recall::RECALL;
pub use recursion::Recursion;
pub use solver::{Knowledge, ProofError, STEP_BUDGET};
pub use term::{MAX_DEPTH, Predicate, Term};
pub use theory::{Clause, Theory, Topic};

/// Stores a type as the text that it prints and parses, so that stored data can be read.
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                // In one piece, since escaping each fragment apart is several times slower.
                let mut text = String::with_capacity(128);
                std::fmt::Write::write_fmt(&mut text, format_args!("{self}"))
                    .map_err(serde::ser::Error::custom)?;
                serializer.serialize_str(&text)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;
