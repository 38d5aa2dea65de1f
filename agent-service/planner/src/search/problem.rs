//! A task cut down to what matters, with no negative conditions left.

use std::ops::Range;

use super::{bits, lists::Lists, positive::positive, relevance::relevant};
use crate::{Atom, Task};

/// Atoms and operators are renumbered, in their old order. An atom that must ever be false has a
/// twin that stands for its absence, so the heuristics see negative conditions like any other.
/// They also see operators, conditional effects and axioms alike, as rules that need and add atoms.
/// A state includes its derived atoms.
#[derive(Default)]
pub struct Problem {
    pub atoms: usize,
    pub start: Vec<u64>,
    pub goal: Vec<Atom>,
    /// The atoms that stand for an absence.
    pub absences: Vec<u64>,
    /// Each atom's family, if the caller knows them.
    pub families: Vec<Option<u32>>,
    /// By rule, in the order of [`Role`]'s variants.
    pub roles: Vec<Role>,
    pub needs: Lists,
    pub adds: Lists,
    /// Never one that the same rule adds.
    pub deletes: Lists,

    // The rest is worked out by `indexed`.
    /// The first this many rules are the operators.
    pub operators: u32,
    pub axioms: Range<u32>,
    /// By operator.
    pub effects: Lists,
    /// The atoms that axioms decide.
    pub derived: Vec<u64>,
    pub needed_by: Lists,
    pub added_by: Lists,
    /// The rules that need nothing.
    pub free: Vec<u32>,
}

#[derive(Clone, Copy)]
pub enum Role {
    /// `source` is its index in the task.
    Operator { source: u32, cost: u32 },
    /// Its needs include its operator's.
    Effect { owner: u32 },
    /// It adds its head, and deletes the head's absence.
    Axiom,
    /// A way in which a derived atom may come to be false. Only the heuristics use it.
    Refutation,
}

impl Problem {
    pub fn new(task: &Task, families: &[u32]) -> Self {
        let mut whole = positive(task);
        let family = |atom: usize| families.get(atom / 2).map(|family| 2 * family + atom as u32 % 2);
        whole.families = (0..whole.atoms).map(family).collect();
        relevant(&whole)
    }

    pub fn rules(&self) -> u32 {
        self.needs.len()
    }

    /// Whether it has no conditional effects and no axioms.
    pub fn is_plain(&self) -> bool {
        self.operators == self.rules()
    }

    /// The operator that must run for a rule to apply, if any.
    pub fn owner(&self, rule: u32) -> Option<u32> {
        match self.roles[rule as usize] {
            Role::Operator { .. } => Some(rule),
            Role::Effect { owner } => Some(owner),
            Role::Axiom | Role::Refutation => None,
        }
    }

    /// The cost of a rule's operator, if it has one.
    pub fn cost(&self, rule: u32) -> Option<u32> {
        match self.roles[self.owner(rule)? as usize] {
            Role::Operator { cost, .. } => Some(cost),
            _ => None,
        }
    }

    pub fn sources(&self, plan: &[u32]) -> Vec<usize> {
        let source = |&operator: &u32| match self.roles[operator as usize] {
            Role::Operator { source, .. } => source as usize,
            _ => unreachable!("a plan holds only operators"),
        };
        plan.iter().map(source).collect()
    }

    pub fn is_goal(&self, state: &[u64]) -> bool {
        bits::has_all(state, &self.goal)
    }

    #[inline]
    pub fn apply(&self, operator: u32, state: &mut [u64]) {
        if self.is_plain() {
            self.change(operator, state);
        } else {
            self.apply_with_effects(operator, state);
            self.derive(state);
        }
    }

    /// Applies only a rule's own deletes and adds.
    pub fn change(&self, rule: u32, state: &mut [u64]) {
        for &atom in &self.deletes[rule] {
            bits::remove(state, atom);
        }
        for &atom in &self.adds[rule] {
            bits::insert(state, atom);
        }
    }

    fn apply_with_effects(&self, operator: u32, state: &mut [u64]) {
        let effects = self.effects[operator].iter().filter(|&&rule| bits::has_all(state, &self.needs[rule]));
        let fired: Vec<u32> = effects.copied().chain([operator]).collect();
        let deletes = || fired.iter().flat_map(|&rule| &self.deletes[rule]).copied();
        deletes().for_each(|atom| bits::remove(state, atom));
        for &atom in fired.iter().flat_map(|&rule| &self.adds[rule]) {
            bits::insert(state, atom);
        }
        // What is both deleted and added is true, so its absence is false.
        deletes().filter(|&atom| bits::has(&self.absences, atom)).for_each(|atom| bits::remove(state, atom));
    }

    /// Works out a state's derived atoms afresh.
    pub fn derive(&self, state: &mut [u64]) {
        for ((word, derived), absences) in state.iter_mut().zip(&self.derived).zip(&self.absences) {
            *word = *word & !derived | derived & absences;
        }
        let mut todo = Vec::new();
        for axiom in self.axioms.clone() {
            let mut next = Some(axiom);
            while let Some(rule) = next {
                if bits::has_all(state, &self.needs[rule]) {
                    // In a recursion, an axiom that has had its turn may need this head.
                    for &head in self.adds[rule].iter().filter(|&&head| !bits::has(state, head)) {
                        let earlier = self.needed_by[head].iter().take_while(|&&other| other <= axiom);
                        todo.extend(earlier.filter(|other| self.axioms.contains(other)));
                    }
                    self.change(rule, state);
                }
                next = todo.pop();
            }
        }
    }

    /// The atoms and the rules within reach if nothing is deleted and `banned` never run.
    pub fn explore(&self, banned: &[u32]) -> (Vec<u64>, Vec<bool>) {
        let mut missing: Vec<u32> = (0..self.rules()).map(|rule| self.needs[rule].len() as u32).collect();
        for &rule in banned {
            missing[rule as usize] = u32::MAX;
        }
        let mut reached = self.start.clone();
        let mut todo: Vec<Atom> = bits::members(&reached).collect();
        for &rule in self.free.iter().filter(|&&rule| missing[rule as usize] == 0) {
            todo.extend(self.adds[rule].iter().filter(|&&atom| bits::insert(&mut reached, atom)));
        }
        while let Some(atom) = todo.pop() {
            for &rule in &self.needed_by[atom] {
                missing[rule as usize] -= 1;
                if missing[rule as usize] == 0 {
                    todo.extend(self.adds[rule].iter().filter(|&&atom| bits::insert(&mut reached, atom)));
                }
            }
        }
        (reached, missing.iter().map(|&count| count == 0).collect())
    }

    /// Drops the operators that are not `usable`, with their effects. Atoms keep their numbers.
    pub fn retain(&mut self, usable: &[bool]) {
        if usable.contains(&false) {
            let is_kept = |rule| self.owner(rule).is_none_or(|operator| usable[operator as usize]);
            *self = self.keeping(&(0..self.rules()).map(is_kept).collect::<Vec<_>>(), 0..self.atoms as Atom);
        }
    }

    /// A copy with only the `kept` rules and the given atoms.
    pub fn keeping(&self, kept: &[bool], atoms: impl Iterator<Item = Atom>) -> Self {
        let mut problem = Self::default();
        let mut numbers = vec![None; self.atoms];
        for atom in atoms {
            numbers[atom as usize] = Some(problem.atoms as Atom);
            problem.atoms += 1;
            problem.families.push(self.families[atom as usize]);
        }
        let number = |atom: &Atom| numbers[*atom as usize];
        [problem.start, problem.absences] = [&self.start, &self.absences].map(|old| {
            let mut new = bits::empty(problem.atoms);
            for atom in bits::members(old).filter_map(|atom| number(&atom)) {
                bits::insert(&mut new, atom);
            }
            new
        });
        problem.goal = self.goal.iter().filter_map(number).collect();
        let mut places = vec![0; kept.len()];
        for rule in (0..self.rules()).filter(|&rule| kept[rule as usize]) {
            places[rule as usize] = problem.rules();
            let role = match self.roles[rule as usize] {
                Role::Effect { owner } => Role::Effect { owner: places[owner as usize] },
                role => role,
            };
            let [needs, adds, deletes] =
                [&self.needs, &self.adds, &self.deletes].map(|lists| lists[rule].iter().filter_map(number));
            problem.push(role, needs, adds, deletes);
        }
        problem.indexed()
    }

    pub fn push(
        &mut self,
        role: Role,
        needs: impl IntoIterator<Item = Atom>,
        adds: impl IntoIterator<Item = Atom>,
        deletes: impl IntoIterator<Item = Atom>,
    ) {
        self.roles.push(role);
        self.needs.push(needs);
        self.adds.push(adds);
        self.deletes.push(deletes);
    }

    pub fn indexed(mut self) -> Self {
        let end = |is_before: fn(&Role) -> bool| self.roles.partition_point(is_before) as u32;
        self.operators = end(|role| matches!(role, Role::Operator { .. }));
        self.axioms = end(|role| matches!(role, Role::Operator { .. } | Role::Effect { .. }))..end(|role| {
            !matches!(role, Role::Refutation)
        });
        let mut owners = Lists::default();
        (0..self.axioms.start).for_each(|rule| owners.push(self.owner(rule).filter(|&owner| owner != rule)));
        self.effects = owners.inverse(self.operators as usize);
        self.derived = bits::empty(self.atoms);
        for axiom in self.axioms.clone() {
            for &atom in self.adds[axiom].iter().chain(&self.deletes[axiom]) {
                bits::insert(&mut self.derived, atom);
            }
        }
        self.needed_by = self.needs.inverse(self.atoms);
        self.added_by = self.adds.inverse(self.atoms);
        self.free = (0..self.rules()).filter(|&rule| self.needs[rule].is_empty()).collect();
        self
    }
}
