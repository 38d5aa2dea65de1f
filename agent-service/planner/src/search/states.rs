//! The states that a search has seen, each stored once with the step that led to it.

/// The parent of the first state, and an empty slot of the table.
pub const NONE: u32 = u32::MAX;

pub struct States {
    width: usize,
    words: Vec<u64>,
    /// The parent and the operator.
    origins: Vec<(u32, u32)>,
    /// Open addressing, at most half full.
    table: Vec<u32>,
}

impl States {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), origins: Vec::new(), table: vec![NONE; 64] }
    }

    pub fn get(&self, id: u32) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    /// The state's number, counting from 0, and whether it is new. An old state keeps its origin.
    pub fn insert(&mut self, state: &[u64], parent: u32, operator: u32) -> (u32, bool) {
        let slot = self.slot(state);
        if self.table[slot] != NONE {
            return (self.table[slot], false);
        }
        let id = self.origins.len() as u32;
        self.table[slot] = id;
        self.words.extend_from_slice(state);
        self.origins.push((parent, operator));
        if self.origins.len() * 2 > self.table.len() {
            self.table = vec![NONE; self.table.len() * 2];
            for old in 0..=id {
                let slot = self.slot(self.get(old));
                self.table[slot] = old;
            }
        }
        (id, true)
    }

    pub fn reroute(&mut self, id: u32, parent: u32, operator: u32) {
        self.origins[id as usize] = (parent, operator);
    }

    /// The operators that lead from the first state to this one.
    pub fn path(&self, mut id: u32) -> Vec<u32> {
        let mut path = Vec::new();
        while self.origins[id as usize].0 != NONE {
            let (parent, operator) = self.origins[id as usize];
            path.push(operator);
            id = parent;
        }
        path.reverse();
        path
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.origins[..]) + size_of_val(&self.table[..])
    }

    fn slot(&self, state: &[u64]) -> usize {
        let mix = |hash: u64, word: &u64| {
            let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
            product as u64 ^ (product >> 64) as u64
        };
        let mask = self.table.len() - 1;
        let mut slot = mix(state.iter().fold(1, mix), &0) as usize & mask;
        while self.table[slot] != NONE && self.get(self.table[slot]) != state {
            slot = (slot + 1) & mask;
        }
        slot
    }
}
