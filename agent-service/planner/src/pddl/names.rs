//! Things that are declared by name, and numbered in the order declared.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use troupe_diagnostics::{Code, suggestion};

use super::syntax::{Expr, Read};

#[derive(Debug, Clone)]
pub struct Names<T> {
    entries: Vec<(String, T)>,
    numbers: BTreeMap<String, u32>,
}

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), numbers: BTreeMap::new() }
    }
}

impl<T> Names<T> {
    pub fn count(&self) -> u32 {
        self.entries.len() as u32
    }

    pub fn name(&self, number: u32) -> &str {
        &self.entries[number as usize].0
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.entries.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The name's number. `value` is used only if the name is new.
    pub(super) fn mention(&mut self, name: &str, value: T) -> u32 {
        self.number(name).unwrap_or_else(|| {
            self.numbers.insert(name.into(), self.count());
            self.entries.push((name.into(), value));
            self.count() - 1
        })
    }

    pub(super) fn declare(&mut self, name: &Expr, value: T) -> Read<u32> {
        let word = name.word().unwrap_or_default();
        if self.number(word).is_some() { Err(name.twice(word)) } else { Ok(self.mention(word, value)) }
    }

    pub(super) fn find(&self, name: &Expr, what: &str) -> Read<u32> {
        let word = name.word().unwrap_or_default();
        self.number(word).ok_or_else(|| {
            let known = self.iter().map(|(known, _)| known).filter(|known| *known != "=");
            name.mistake(Code::UnknownName, format!("no {what} is named \"{word}\""), suggestion(word, known))
        })
    }
}

impl<T> Index<u32> for Names<T> {
    type Output = T;

    fn index(&self, number: u32) -> &T {
        &self.entries[number as usize].1
    }
}

impl<T> IndexMut<u32> for Names<T> {
    fn index_mut(&mut self, number: u32) -> &mut T {
        &mut self.entries[number as usize].1
    }
}
