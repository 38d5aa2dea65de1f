//! The values of a proof's variables, and unification over them.

use crate::query::Pattern;
use crate::{MAX_DEPTH, Name, ProofError, Term};

/// The most parts that one unification or one result may visit. Shared variables can make a
/// shallow term exponentially wide.
const MAX_PARTS: usize = 10_000;
/// Room for this many slots and goals spares most proofs from growing their stacks.
pub(super) const USUAL_SIZE: usize = 16;

#[derive(Clone)]
pub(crate) enum Value<'a> {
    Free(usize),
    Ground(Term),
    /// A compound from a rule, with the first slot of that use of the rule.
    Open(&'a Name, &'a [Pattern], usize),
}

pub(crate) struct Store<'a> {
    slots: Vec<Option<Value<'a>>>,
    /// The slots bound so far, so that backtracking can free them.
    trail: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Mark {
    slots: usize,
    trail: usize,
}

impl<'a> Store<'a> {
    pub fn with_room() -> Self {
        Self { slots: Vec::with_capacity(USUAL_SIZE), trail: Vec::with_capacity(USUAL_SIZE) }
    }

    /// Makes room for a rule's variables, and returns the first slot.
    pub fn open(&mut self, count: usize) -> usize {
        let base = self.slots.len();
        self.slots.resize(base + count, None);
        base
    }

    pub fn size(&self) -> usize {
        self.slots.len()
    }

    pub fn mark(&self) -> Mark {
        Mark { slots: self.slots.len(), trail: self.trail.len() }
    }

    pub fn undo(&mut self, mark: Mark) {
        for slot in self.trail.drain(mark.trail..) {
            self.slots[slot] = None;
        }
        self.slots.truncate(mark.slots);
    }

    pub fn bind(&mut self, slot: usize, value: Value<'a>) {
        self.slots[slot] = Some(value);
        self.trail.push(slot);
    }

    pub fn value(&self, pattern: &'a Pattern, base: usize) -> Value<'a> {
        match pattern {
            Pattern::Slot(slot, _) => self.slot(base + slot),
            Pattern::Constant(term) => Value::Ground(term.clone()),
            Pattern::Compound(name, args) => Value::Open(name, args, base),
        }
    }

    pub fn slot(&self, mut slot: usize) -> Value<'a> {
        loop {
            match &self.slots[slot] {
                None => return Value::Free(slot),
                Some(Value::Free(other)) => slot = *other,
                Some(value) => return value.clone(),
            }
        }
    }

    /// Unifies `pattern` with a ground term.
    pub fn fit(&mut self, pattern: &'a Pattern, base: usize, term: &Term) -> Result<bool, ProofError> {
        match pattern {
            Pattern::Constant(constant) => Ok(constant == term),
            _ => self.unify(self.value(pattern, base), Value::Ground(term.clone())),
        }
    }

    pub fn unify(&mut self, a: Value<'a>, b: Value<'a>) -> Result<bool, ProofError> {
        self.unify_within(a, b, 0, &mut 0)
    }

    fn unify_within(
        &mut self,
        a: Value<'a>,
        b: Value<'a>,
        depth: usize,
        parts: &mut usize,
    ) -> Result<bool, ProofError> {
        visit(depth, parts)?;
        match (a, b) {
            // The younger slot points at the older, so that chains stay short.
            (Value::Free(a), Value::Free(b)) if a != b => self.bind(a.max(b), Value::Free(a.min(b))),
            (Value::Free(_), Value::Free(_)) => {}
            (Value::Free(slot), value) | (value, Value::Free(slot)) => self.bind(slot, value),
            (Value::Ground(a), Value::Ground(b)) => return Ok(a == b),
            (Value::Open(name, args, base), other) | (other, Value::Open(name, args, base)) => {
                let shape = match &other {
                    Value::Open(name, args, _) => (name.as_str(), args.len()),
                    Value::Ground(term) => (term.parts().0, term.args().len()),
                    Value::Free(_) => unreachable!("a free slot was bound above"),
                };
                if shape != (name.as_str(), args.len()) {
                    return Ok(false);
                }
                for (index, arg) in args.iter().enumerate() {
                    let theirs = self.argument(&other, index);
                    if !self.unify_within(self.value(arg, base), theirs, depth + 1, parts)? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    fn argument(&self, compound: &Value<'a>, index: usize) -> Value<'a> {
        match compound {
            Value::Open(_, args, base) => self.value(&args[index], *base),
            Value::Ground(term) => Value::Ground(term.args()[index].clone()),
            Value::Free(_) => unreachable!("a free slot has no arguments"),
        }
    }

    /// `value` as a term. Free slots become variables named after them.
    pub fn term(&self, value: Value<'a>) -> Result<Term, ProofError> {
        self.term_within(value, 0, &mut 0)
    }

    fn term_within(&self, value: Value<'a>, depth: usize, parts: &mut usize) -> Result<Term, ProofError> {
        visit(depth, parts)?;
        match value {
            Value::Free(slot) => Ok(Term::Var(variable(slot))),
            Value::Ground(term) => {
                term.walk(&mut |_| *parts += 1);
                visit(depth + term.depth(), parts).map(|()| term)
            }
            Value::Open(name, args, base) => {
                let args = args.iter().map(|arg| self.term_within(self.value(arg, base), depth + 1, parts));
                Ok(Term::new(name, args.collect::<Result<Vec<_>, _>>()?))
            }
        }
    }
}

/// What a free slot is called in a term.
pub(crate) fn variable(slot: usize) -> Name {
    format!("_{slot}").into()
}

/// There is no occurs check, so these bounds are also what stop a walk round `X = f(X)`.
fn visit(depth: usize, parts: &mut usize) -> Result<(), ProofError> {
    *parts += 1;
    if depth > MAX_DEPTH || *parts > MAX_PARTS { Err(ProofError::TooDeep) } else { Ok(()) }
}
