//! The ground facts found so far, numbered in the order found and indexed for joins.

use crate::search::Lists;

/// An empty slot of the table.
const NONE: u32 = u32::MAX;

/// A fact is a predicate and then its objects.
pub struct Facts {
    facts: Lists,
    /// Open addressing, at most half full.
    table: Vec<u32>,
    relations: Vec<Relation>,
    bytes: usize,
}

/// The facts of one predicate that have been indexed.
#[derive(Clone, Default)]
struct Relation {
    all: Vec<u32>,
    /// By position, and then by the object there.
    with: Vec<Vec<Vec<u32>>>,
}

impl Facts {
    pub fn new(predicates: usize) -> Self {
        Self {
            facts: Lists::default(),
            table: vec![NONE; 256],
            relations: vec![Relation::default(); predicates],
            bytes: 0,
        }
    }

    pub fn count(&self) -> u32 {
        self.facts.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn get(&self, number: u32) -> &[u32] {
        &self.facts[number]
    }

    pub fn find(&self, fact: &[u32]) -> Option<u32> {
        Some(self.table[self.slot(fact)]).filter(|&number| number != NONE)
    }

    pub fn insert(&mut self, fact: &[u32]) -> u32 {
        let (slot, number) = (self.slot(fact), self.count());
        if self.table[slot] != NONE {
            return self.table[slot];
        }
        self.table[slot] = number;
        self.facts.push(fact.iter().copied());
        self.bytes += 32 + 12 * fact.len();
        if self.count() as usize * 2 > self.table.len() {
            self.table = vec![NONE; self.table.len() * 2];
            for old in 0..=number {
                let slot = self.slot(self.get(old));
                self.table[slot] = old;
            }
        }
        number
    }

    /// Lets `all` and `with` see a fact.
    pub fn index(&mut self, number: u32) {
        let fact = &self.facts[number];
        let relation = &mut self.relations[fact[0] as usize];
        relation.all.push(number);
        relation.with.resize(fact.len() - 1, Vec::new());
        for (lists, &object) in relation.with.iter_mut().zip(&fact[1..]) {
            let missing = (object as usize + 1).saturating_sub(lists.len());
            lists.resize(lists.len() + missing, Vec::new());
            self.bytes += missing * size_of::<Vec<u32>>();
            lists[object as usize].push(number);
        }
    }

    pub fn all(&self, predicate: u32) -> &[u32] {
        &self.relations[predicate as usize].all
    }

    pub fn with(&self, predicate: u32, position: usize, object: u32) -> &[u32] {
        let lists = self.relations[predicate as usize].with.get(position);
        lists.and_then(|lists| lists.get(object as usize)).map_or(&[], Vec::as_slice)
    }

    fn slot(&self, fact: &[u32]) -> usize {
        let mix =
            |hash: u64, &n: &u32| (hash.rotate_left(23) ^ u64::from(n)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mask = self.table.len() - 1;
        let mut slot = (fact.iter().fold(1, mix) >> 32) as usize & mask;
        while self.table[slot] != NONE && self.get(self.table[slot]) != fact {
            slot = (slot + 1) & mask;
        }
        slot
    }
}
