//! Says how new a state is among those with the same estimate (Lipovetzky and Geffner, 2017).

use std::collections::BTreeMap;

use super::bits;

/// With more atoms than this, the tables of pairs would be too large.
const MAX_PAIRED_ATOMS: usize = 2048;

pub struct Novelty {
    /// How many atoms have their partners recorded: all, or none.
    paired: usize,
    /// By estimate: the atoms seen, and then those seen with each atom.
    seen: BTreeMap<u32, Vec<u64>>,
    bytes: usize,
}

impl Novelty {
    pub fn new(atoms: usize) -> Self {
        Self { paired: if atoms <= MAX_PAIRED_ATOMS { atoms } else { 0 }, seen: BTreeMap::new(), bytes: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// 1 if it has a new atom, 2 if it has a new pair of atoms, and otherwise 3.
    pub fn see(&mut self, state: &[u64], estimate: u32) -> u64 {
        let width = state.len();
        let rows = self.seen.entry(estimate).or_insert_with(|| {
            self.bytes += size_of_val(state) * (1 + self.paired);
            vec![0; width * (1 + self.paired)]
        });
        let mut add = |row: usize| {
            let words = rows[row * width..].iter_mut().zip(state);
            words.fold(0, |new, (seen, word)| new | word & !std::mem::replace(seen, *seen | word)) != 0
        };
        let new_atom = add(0);
        let new_pair =
            self.paired > 0 && bits::members(state).fold(false, |new, atom| add(1 + atom as usize) | new);
        match (new_atom, new_pair) {
            (true, _) => 1,
            (_, true) => 2,
            _ => 3,
        }
    }
}
