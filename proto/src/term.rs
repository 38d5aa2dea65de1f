//! Terms on the wire, and everything that crosses as one.

use troupe_logic::{Clause, Fact, MAX_DEPTH, Name, Query, Term};
use troupe_model::Step;

use crate::v1::term::Kind;
use crate::wire::{each, field};
use crate::{Wire, WireError, v1};

/// Each branch adds a step and a list, and so does the innermost `await` around its patterns.
const MAX_STEP_DEPTH: usize = MAX_DEPTH + 2 * (Step::MAX_NESTING + 1);

impl Wire for Term {
    type Proto = v1::Term;

    fn to_proto(&self) -> v1::Term {
        let kind = match self {
            Term::Var(name) => Kind::Variable(name.to_proto()),
            Term::Int(number) => Kind::Number(*number),
            Term::Atom(name) => Kind::Atom(name.to_proto()),
            Term::Text(text) => Kind::Text(text.to_proto()),
            Term::Compound(compound) => Kind::Compound(v1::Compound {
                name: compound.name.to_proto(),
                args: compound.args.iter().map(Term::to_proto).collect(),
            }),
        };
        v1::Term { kind: Some(kind) }
    }

    fn from_proto(term: v1::Term) -> Result<Self, WireError> {
        read(term, 0, MAX_DEPTH)
    }
}

fn read(term: v1::Term, depth: usize, max_depth: usize) -> Result<Term, WireError> {
    match term.kind.ok_or_else(|| WireError::missing("kind"))? {
        Kind::Variable(name) => match field::<Name>("variable", name)? {
            name if name.is_variable() => Ok(Term::Var(name)),
            name => {
                let problem = format!("{name:?} is not one word that starts with a capital letter or `_`");
                Err(WireError::new(problem).within("variable"))
            }
        },
        Kind::Number(number) => Ok(Term::Int(number)),
        Kind::Atom(name) => field("atom", name).map(Term::Atom),
        // The world refuses an act whose text is too long, and the link lives on.
        Kind::Text(text) => Ok(Term::text(text)),
        Kind::Compound(_) if depth == max_depth => {
            Err(WireError::new(format!("nests more than {max_depth} deep")))
        }
        Kind::Compound(compound) if compound.args.is_empty() => {
            Err(WireError::new("is empty; a name with no arguments is an atom").within("compound.args"))
        }
        Kind::Compound(compound) => {
            let name: Name = field("compound.name", compound.name)?;
            let args = each(compound.args, |arg| read(arg, depth + 1, max_depth));
            Ok(Term::new(name, args.map_err(|error| error.within("compound.args"))?))
        }
    }
}

impl Wire for Fact {
    type Proto = v1::Term;

    fn to_proto(&self) -> v1::Term {
        self.term().to_proto()
    }

    fn from_proto(term: v1::Term) -> Result<Self, WireError> {
        Fact::try_from(Term::from_proto(term)?).map_err(WireError::new)
    }
}

impl Wire for Query {
    type Proto = v1::Term;

    fn to_proto(&self) -> v1::Term {
        self.term().to_proto()
    }

    fn from_proto(term: v1::Term) -> Result<Self, WireError> {
        Term::from_proto(term).map(Query::new)
    }
}

impl Wire for Clause {
    type Proto = v1::Term;

    fn to_proto(&self) -> v1::Term {
        self.to_term().to_proto()
    }

    fn from_proto(term: v1::Term) -> Result<Self, WireError> {
        Clause::from_term(&read(term, 0, MAX_DEPTH + 1)?).map_err(WireError::new)
    }
}

impl Wire for Step {
    type Proto = v1::Term;

    fn to_proto(&self) -> v1::Term {
        self.to_term().to_proto()
    }

    fn from_proto(term: v1::Term) -> Result<Self, WireError> {
        let term = read(term, 0, MAX_STEP_DEPTH)?;
        let step = Step::from_term(&term).ok_or_else(|| WireError::new(format!("`{term}` is not a step")))?;
        check_nesting(&step, 0)?;
        Ok(step)
    }
}

/// The room that branches are given is not for the terms within them, which are stored as text and
/// must parse again.
fn check_nesting(step: &Step, branches_around: usize) -> Result<(), WireError> {
    if branches_around > Step::MAX_NESTING {
        return Err(WireError::new(format!("nests more than {} branches deep", Step::MAX_NESTING)));
    }
    let (terms, then, otherwise): (Vec<&Term>, &[Step], &[Step]) = match step {
        Step::Act(acts) | Step::Voiced { acts, .. } => (acts.iter().collect(), &[], &[]),
        Step::Call { with, .. } => (with.iter().map(|(_, value)| value).collect(), &[], &[]),
        Step::Become(_) => (Vec::new(), &[], &[]),
        Step::Go { to, .. } => (vec![to], &[], &[]),
        Step::Roam(when) => (vec![when.term()], &[], &[]),
        Step::If { when, then, otherwise } => (vec![when.term()], then, otherwise),
        Step::Await { on, then, otherwise, .. } => (on.iter().collect(), then, otherwise),
    };
    if terms.iter().any(|term| term.depth() > MAX_DEPTH) {
        return Err(WireError::new(format!("holds a term that nests more than {MAX_DEPTH} deep")));
    }
    then.iter().chain(otherwise).try_for_each(|step| check_nesting(step, branches_around + 1))
}
