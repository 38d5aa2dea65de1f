//! A planning problem with no variables left in it.

/// A fact, by its number from 0.
pub type Atom = u32;

#[derive(Debug, Clone, Default)]
pub struct Task {
    pub atoms: usize,
    pub operators: Vec<Operator>,
    /// What is true at the start. All else is false.
    pub start: Vec<Atom>,
    /// What must be true at the end, and what must not.
    pub wanted: Vec<Atom>,
    pub unwanted: Vec<Atom>,
}

/// Deletes apply first, and adds second.
#[derive(Debug, Clone, Default)]
pub struct Operator {
    pub needs: Vec<Atom>,
    pub forbids: Vec<Atom>,
    pub adds: Vec<Atom>,
    pub deletes: Vec<Atom>,
    pub cost: u32,
}
