//! Counts the landmarks that still lie ahead of each state.
//!
//! This is LAMA's estimate (Richter and Westphal, 2010). It depends on the path to a state, so
//! each state keeps the landmarks that are behind it and those that are ahead.

use super::{bits, states::NONE};
use crate::Atom;

/// Every plan makes one of these atoms true at some point.
#[derive(Clone, Default)]
pub struct Landmark {
    pub atoms: Vec<Atom>,
    pub is_goal: bool,
    /// Whether it adds to the estimate.
    pub counts: bool,
    /// The landmarks that must be true just before it first is.
    pub needs: Vec<u32>,
    /// The goals, as landmarks, that reaching it makes false. It is no progress to meet those first.
    pub undoes: Vec<u32>,
}

#[derive(Clone)]
pub struct Landmarks {
    all: Vec<Landmark>,
    width: usize,
    /// For each state, the set behind it and then the set ahead.
    marks: Vec<u64>,
    holding: Vec<u64>,
}

impl Landmark {
    pub fn holds(&self, state: &[u64]) -> bool {
        self.atoms.iter().any(|&atom| bits::has(state, atom))
    }
}

impl Landmarks {
    pub fn new(all: Vec<Landmark>) -> Self {
        let holding = bits::empty(all.len());
        Self { all, width: holding.len(), marks: Vec::new(), holding }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.marks[..])
    }

    /// Call it once for each state, in the order of their numbers.
    pub fn count(&mut self, state: &[u64], parent: u32, parent_state: &[u64]) -> u32 {
        let first = self.marks.len();
        if parent == NONE {
            self.marks.resize(first + 2 * self.width, 0);
        } else {
            let from = parent as usize * 2 * self.width;
            self.marks.extend_from_within(from..from + 2 * self.width);
        }
        let (behind, ahead) = self.marks[first..].split_at_mut(self.width);
        self.holding.fill(0);
        for (landmark, number) in self.all.iter().zip(0..) {
            if landmark.holds(state) {
                bits::insert(&mut self.holding, number);
                bits::insert(behind, number);
                if bits::has(ahead, number) && !landmark.holds(parent_state) {
                    bits::remove(ahead, number);
                }
            } else if parent == NONE || landmark.is_goal {
                bits::insert(ahead, number);
            }
        }
        for (landmark, _) in self.all.iter().zip(0..).filter(|&(_, number)| !bits::has(behind, number)) {
            let lost = landmark.needs.iter().filter(|&&need| !bits::has(&self.holding, need));
            for &again in lost.chain(&landmark.undoes) {
                bits::insert(ahead, again);
            }
        }
        bits::members(ahead).filter(|&number| self.all[number as usize].counts).count() as u32
    }
}
