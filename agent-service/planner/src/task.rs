//! A planning problem with no variables left in it.

/// A fact, by its number from 0.
pub type Atom = u32;

#[derive(Debug, Clone, Default)]
pub struct Task {
    pub atoms: usize,
    pub operators: Vec<Operator>,
    pub axioms: Vec<Axiom>,
    /// What is true at the start. All else is false.
    pub start: Vec<Atom>,
    /// What must be true at the end, and what must not.
    pub wanted: Vec<Atom>,
    pub unwanted: Vec<Atom>,
}

/// Every condition is read in the state before the step. Then all deletes apply, and then all adds.
#[derive(Debug, Clone, Default)]
pub struct Operator {
    pub needs: Vec<Atom>,
    pub forbids: Vec<Atom>,
    pub adds: Vec<Atom>,
    pub deletes: Vec<Atom>,
    pub effects: Vec<Effect>,
    pub cost: u32,
}

/// What an operator also does if a condition holds.
#[derive(Debug, Clone, Default)]
pub struct Effect {
    pub needs: Vec<Atom>,
    pub forbids: Vec<Atom>,
    pub adds: Vec<Atom>,
    pub deletes: Vec<Atom>,
}

/// One way to derive `head`. An atom that has axioms is true only when they prove it, so the start
/// and the operators do not affect it directly. It may depend on itself, but not on its own absence.
#[derive(Debug, Clone, Default)]
pub struct Axiom {
    pub head: Atom,
    pub needs: Vec<Atom>,
    pub forbids: Vec<Atom>,
}
