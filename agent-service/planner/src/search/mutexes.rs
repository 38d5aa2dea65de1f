//! Finds pairs of atoms that are never true together, by Haslum and Geffner's h² (2000).

use super::{bits, problem::Problem};
use crate::Atom;

/// The table is square, so it is not made for more atoms than this.
const MAX_ATOMS: usize = 8192;
/// In words of the table read. A task that needs more is searched without mutexes.
const MAX_WORK: usize = 150_000_000;

/// Grows the pairs that may be true together until no operator adds one.
pub struct Mutexes {
    width: usize,
    /// For each atom, those that it may be true with.
    together: Vec<u64>,
    reached: Vec<u64>,
    /// The last pass in which each atom's row grew.
    grew: Vec<u32>,
    passes: u32,
    work: usize,
    /// Whether each operator's needs may all be true together.
    pub usable: Vec<bool>,
}

pub enum Pass {
    Growing,
    Complete,
    TooLarge,
}

impl Mutexes {
    pub fn new(problem: &Problem) -> Option<Self> {
        let width = problem.start.len();
        if problem.atoms > MAX_ATOMS {
            return None;
        }
        // A derived atom is taken to go with any other.
        let reached: Vec<u64> = problem.start.iter().zip(&problem.derived).map(|(a, b)| a | b).collect();
        let mut together = vec![0; width * problem.atoms];
        for atom in bits::members(&reached) {
            together[atom as usize * width..][..width].copy_from_slice(&reached);
        }
        let (grew, usable) = (vec![0; problem.atoms], vec![false; problem.operators as usize]);
        Some(Self { width, together, reached, grew, passes: 0, work: 0, usable })
    }

    /// Sound only once a pass has said that the table is complete.
    pub fn exclude(&self, a: Atom, b: Atom) -> bool {
        !bits::has(self.row(a), b)
    }

    fn row(&self, atom: Atom) -> &[u64] {
        &self.together[atom as usize * self.width..][..self.width]
    }

    /// Tries each operator whose needs have gained a partner since it was last tried.
    pub fn pass(&mut self, problem: &Problem) -> Pass {
        self.passes += 1;
        let mut after = self.reached.clone();
        for operator in 0..problem.operators {
            let (needs, adds) = (&problem.needs[operator], &problem.adds[operator]);
            self.work += 4 * needs.len();
            if !needs.is_empty() && needs.iter().all(|&need| self.grew[need as usize] + 1 < self.passes) {
                continue;
            }
            if !self.usable[operator as usize]
                && !needs.iter().all(|&need| bits::has_all(self.row(need), needs))
            {
                continue;
            }
            self.usable[operator as usize] = true;
            self.work += (self.width + 4) * (1 + needs.len() + adds.len());
            after.copy_from_slice(&self.reached);
            for &need in needs {
                after.iter_mut().zip(self.row(need)).for_each(|(word, row)| *word &= row);
            }
            problem.change(operator, &mut after);
            // A conditional effect is taken to add all that it can, and to delete nothing.
            let possible = || problem.effects[operator].iter().flat_map(|&effect| &problem.adds[effect]);
            for &atom in possible() {
                bits::insert(&mut after, atom);
                self.work += self.width + 4;
            }
            adds.iter().chain(possible()).for_each(|&atom| self.pair(atom, &after));
        }
        match self.grew.contains(&self.passes) {
            false => Pass::Complete,
            true if self.work > MAX_WORK => Pass::TooLarge,
            true => Pass::Growing,
        }
    }

    fn pair(&mut self, atom: Atom, others: &[u64]) {
        if others.iter().zip(self.row(atom)).fold(0, |new, (word, known)| new | word & !known) == 0 {
            return;
        }
        bits::insert(&mut self.reached, atom);
        self.grew[atom as usize] = self.passes;
        for (index, word) in others.iter().enumerate() {
            let known = &mut self.together[atom as usize * self.width + index];
            let new = word & !*known;
            *known |= new;
            for other in bits::in_word(new, index as u32) {
                bits::insert(&mut self.together[other as usize * self.width..], atom);
                self.grew[other as usize] = self.passes;
            }
        }
    }
}
