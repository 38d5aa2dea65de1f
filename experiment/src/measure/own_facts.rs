//! The facts that only an experiment's conditions can read. A world's or a file's own predicate hides one.

use troupe_logic::{Clause, Predicate, Term};

/// `thinks(Who, Fact)`: the character takes a fact of the world to be so.
pub(super) const THINKS: &str = "thinks";
/// `episode(Who, Claim, Source, Credence, Strength)`
pub(super) const EPISODE: &str = "episode";
/// `answered(Who, Interview)` and `answered(Who, Interview, How)`
pub(super) const ANSWERED: &str = "answered";
/// `scored(Who, Questionnaire, Points)`
pub(super) const SCORED: &str = "scored";
/// `drawn(Who, Trait, Value)`
pub(super) const DRAWN: &str = "drawn";

/// An episode's sources, as a portrait names them.
pub(super) const SOURCES: [&str; 5] = ["seen", "told", "given", "worked_out", "lie"];

pub(super) fn all() -> impl Iterator<Item = Predicate> {
    let all = [(THINKS, 2), (EPISODE, 5), (ANSWERED, 2), (ANSWERED, 3), (SCORED, 3), (DRAWN, 3)];
    all.into_iter().map(|(name, arity)| Predicate::new(name, arity))
}

/// A clause that makes `predicate` known to the check of names.
pub(super) fn declaration(predicate: &Predicate) -> Option<Clause> {
    Clause::from_term(&Term::new(&predicate.name, vec![Term::var("_"); predicate.arity])).ok()
}
