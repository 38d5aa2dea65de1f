//! Finds the objects for which some literals are all among the facts so far.

use super::facts::Facts;
use super::problem::key;
use super::{Argument, Literal};

pub const UNBOUND: u32 = u32::MAX;

/// The order is chosen afresh at every step: the literal with the fewest candidates goes next.
pub struct Join<'a> {
    pub facts: &'a Facts,
    /// Each unbound variable is in a positive one, and no action changes a negative one.
    pub literals: &'a [Literal],
    /// The last fact that is indexed. Later ones are not yet known here.
    pub newest: u32,
    /// The literal that the newest fact must fill. No earlier literal may use that fact too, so
    /// each binding is found just once in the whole grounding.
    pub trigger: Option<usize>,
    pub scratch: &'a mut Scratch,
    /// Each candidate tried takes one. At 0 the join gives up.
    pub tries_left: &'a mut usize,
    /// Takes a binding, and says whether to go on.
    pub found: &'a mut dyn FnMut(&[u32]) -> bool,
}

/// Kept from one join to the next, to save allocations.
#[derive(Default)]
pub struct Scratch {
    /// By variable. A join extends it, and leaves it as it was.
    pub binding: Vec<u32>,
    /// The variables in the order bound, for undoing.
    trail: Vec<u32>,
    /// The literals still to be met at each depth, one depth after another.
    pending: Vec<usize>,
    fact: Vec<u32>,
}

impl Scratch {
    pub fn new(variables: usize) -> Self {
        Self { binding: vec![UNBOUND; variables], ..Self::default() }
    }
}

impl<'a> Join<'a> {
    /// False if it was cut short.
    pub fn run(mut self) -> bool {
        let mut is_whole = true;
        if self.trigger.is_none_or(|trigger| self.unify(trigger, self.newest)) {
            self.scratch.pending.clear();
            self.scratch.pending.extend(0..self.literals.len());
            is_whole = self.extend(0, self.trigger);
        }
        self.unbind(0);
        is_whole
    }

    fn unbind(&mut self, kept: usize) {
        for variable in self.scratch.trail.drain(kept..) {
            self.scratch.binding[variable as usize] = UNBOUND;
        }
    }

    /// Meets the pending literals from `from` on, other than the one just `met`.
    fn extend(&mut self, from: usize, met: Option<usize>) -> bool {
        let end = self.scratch.pending.len();
        let mut best: Option<((bool, usize), usize, &[u32])> = None;
        for place in from..end {
            let index = self.scratch.pending[place];
            if Some(index) == met {
                continue;
            }
            let literal = &self.literals[index];
            if literal.arguments.iter().all(|argument| argument.object(&self.scratch.binding) != UNBOUND) {
                if self.holds(index) != literal.positive {
                    return true;
                }
                continue;
            }
            self.scratch.pending.push(index);
            if literal.positive {
                let candidates = self.candidates(literal);
                if candidates.is_empty() {
                    return true;
                }
                // Types go last however small they are, or the join would be their product.
                let rank = (literal.arguments.len() == 1 && candidates.len() > 1, candidates.len());
                if best.is_none_or(|(least, ..)| rank < least) {
                    best = Some((rank, index, candidates));
                }
            }
        }
        let Some((_, index, candidates)) = best else { return (self.found)(&self.scratch.binding) };
        let (bound, pending) = (self.scratch.trail.len(), self.scratch.pending.len());
        for &fact in candidates {
            *self.tries_left = self.tries_left.saturating_sub(1);
            if *self.tries_left == 0 {
                return false;
            }
            if self.may_use(index, fact) && self.unify(index, fact) && !self.extend(end, Some(index)) {
                return false;
            }
            self.scratch.pending.truncate(pending);
            self.unbind(bound);
        }
        true
    }

    fn may_use(&self, literal: usize, fact: u32) -> bool {
        fact < self.newest || (fact == self.newest && self.trigger.is_none_or(|trigger| literal > trigger))
    }

    fn holds(&mut self, index: usize) -> bool {
        let Literal { predicate, arguments, .. } = &self.literals[index];
        let Scratch { binding, fact, .. } = self.scratch;
        let number = if let [only] = arguments[..] {
            self.facts.with(*predicate, 0, only.object(binding)).first().copied()
        } else {
            fact.clear();
            fact.extend(key(*predicate, arguments, binding));
            self.facts.find(fact)
        };
        number.is_some_and(|number| self.may_use(index, number))
    }

    fn candidates(&self, literal: &Literal) -> &'a [u32] {
        let objects = literal.arguments.iter().map(|argument| argument.object(&self.scratch.binding));
        let bound = objects.enumerate().filter(|&(_, object)| object != UNBOUND);
        let lists = bound.map(|(position, object)| self.facts.with(literal.predicate, position, object));
        lists.min_by_key(|list| list.len()).unwrap_or(self.facts.all(literal.predicate))
    }

    fn unify(&mut self, literal: usize, fact: u32) -> bool {
        let Scratch { binding, trail, .. } = self.scratch;
        self.literals[literal].arguments.iter().zip(&self.facts.get(fact)[1..]).all(|(argument, &object)| {
            if let Argument::Variable(variable) = *argument
                && binding[variable as usize] == UNBOUND
            {
                binding[variable as usize] = object;
                trail.push(variable);
            }
            argument.object(binding) == object
        })
    }
}
