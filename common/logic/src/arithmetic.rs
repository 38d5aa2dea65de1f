//! Whole-number arithmetic.

use crate::{Name, ProofError, Term};

/// What a proof asks its host for on demand.
pub trait Gauges {
    /// A named number that arithmetic can read, such as a mind's `fear`.
    fn read(&self, name: &Name) -> Option<i64>;

    /// The facts that may fit a goal that [`crate::Theory::leave_to_host`] has left to the host.
    fn recall(&self, _goal: &Term) -> Vec<Term> {
        Vec::new()
    }
}

impl Gauges for () {
    fn read(&self, _: &Name) -> Option<i64> {
        None
    }
}

/// Whether `term` is a sum, a product or the like, and not a plain value.
pub fn is_operation(term: &Term) -> bool {
    matches!(
        term.parts(),
        ("+" | "-" | "*" | "/" | "//" | "mod" | "min" | "max", [_, _]) | ("-" | "abs", [_])
    )
}

pub fn evaluate(term: &Term, gauges: &dyn Gauges) -> Result<i64, ProofError> {
    let not_a_number = || ProofError::NotANumber(term.to_string());
    let result = match (term, term.parts()) {
        (Term::Int(number), _) => Some(*number),
        (Term::Var(_), _) => return Err(ProofError::UnboundNumber),
        (Term::Atom(name), _) => return gauges.read(name).ok_or_else(not_a_number),
        _ if !is_operation(term) => return Err(not_a_number()),
        (_, ("-", [a])) => evaluate(a, gauges)?.checked_neg(),
        (_, (_, [a])) => evaluate(a, gauges)?.checked_abs(),
        (_, (operator, args)) => {
            let (a, b) = (evaluate(&args[0], gauges)?, evaluate(&args[1], gauges)?);
            match operator {
                "+" => a.checked_add(b),
                "-" => a.checked_sub(b),
                "*" => a.checked_mul(b),
                "min" => Some(a.min(b)),
                "max" => Some(a.max(b)),
                // As in Prolog, the result takes the divisor's sign.
                "mod" => a
                    .checked_rem(b)
                    .map(|rest| if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest }),
                _ => a.checked_div(b),
            }
        }
    };
    result.ok_or_else(|| ProofError::Arithmetic(term.to_string()))
}
