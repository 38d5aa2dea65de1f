//! Many short lists of numbers in one allocation, so that walking them stays in the cache.

use std::ops::Index;

#[derive(Clone)]
pub struct Lists {
    bounds: Vec<u32>,
    items: Vec<u32>,
}

impl Default for Lists {
    fn default() -> Self {
        Self { bounds: vec![0], items: Vec::new() }
    }
}

impl Lists {
    pub fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        self.items.extend(list);
        self.bounds.push(self.items.len() as u32);
    }

    pub fn clear(&mut self) {
        self.bounds.truncate(1);
        self.items.clear();
    }

    pub fn len(&self) -> u32 {
        self.bounds.len() as u32 - 1
    }

    /// For each number below `size`, the lists that hold it, in rising order.
    pub fn inverse(&self, size: usize) -> Self {
        let mut bounds = vec![0; size + 1];
        for &item in &self.items {
            bounds[item as usize + 1] += 1;
        }
        for n in 0..size {
            bounds[n + 1] += bounds[n];
        }
        let mut next = bounds.clone();
        let mut items = vec![0; self.items.len()];
        for list in 0..self.len() {
            for &item in &self[list] {
                items[next[item as usize] as usize] = list;
                next[item as usize] += 1;
            }
        }
        Self { bounds, items }
    }
}

impl Index<u32> for Lists {
    type Output = [u32];

    fn index(&self, list: u32) -> &[u32] {
        &self.items[self.bounds[list as usize] as usize..self.bounds[list as usize + 1] as usize]
    }
}
