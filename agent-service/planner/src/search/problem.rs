//! A task cut down to what matters, with no negative conditions left.

use super::{bits, lists::Lists};
use crate::{Atom, Task};

/// Atoms and operators are renumbered, in their old order. An atom that must ever be false has a
/// twin that stands for its absence, so the heuristics see negative conditions like any other.
#[derive(Default)]
pub struct Problem {
    pub atoms: usize,
    pub start: Vec<u64>,
    pub goal: Vec<Atom>,
    pub needs: Lists,
    pub adds: Lists,
    /// Never one that the same operator adds.
    pub deletes: Lists,
    pub costs: Vec<u32>,
    pub needed_by: Lists,
    pub added_by: Lists,
    /// The operators that need nothing.
    pub free: Vec<u32>,
    /// Each atom's family, if the caller knows them.
    pub families: Vec<Option<u32>>,
    /// Each operator's index in the task.
    sources: Vec<usize>,
}

impl Problem {
    pub fn new(task: &Task, families: &[u32]) -> Self {
        let mut whole = Self::positive(task);
        let family = |atom: usize| families.get(atom / 2).map(|family| 2 * family + atom as u32 % 2);
        whole.families = (0..whole.atoms).map(family).collect();
        whole.keeping(&whole.explore(&[]).1)
    }

    pub fn operators(&self) -> u32 {
        self.needs.len()
    }

    pub fn is_goal(&self, state: &[u64]) -> bool {
        bits::has_all(state, &self.goal)
    }

    pub fn apply(&self, operator: u32, state: &mut [u64]) {
        for &atom in &self.deletes[operator] {
            bits::remove(state, atom);
        }
        for &atom in &self.adds[operator] {
            bits::insert(state, atom);
        }
    }

    pub fn sources(&self, plan: &[u32]) -> Vec<usize> {
        plan.iter().map(|&operator| self.sources[operator as usize]).collect()
    }

    /// The atoms and the operators within reach if nothing is deleted and `banned` never run.
    pub fn explore(&self, banned: &[u32]) -> (Vec<u64>, Vec<bool>) {
        let mut missing: Vec<u32> = (0..self.operators()).map(|op| self.needs[op].len() as u32).collect();
        for &operator in banned {
            missing[operator as usize] = u32::MAX;
        }
        let mut reached = self.start.clone();
        let mut todo: Vec<Atom> = bits::members(&reached).collect();
        for &operator in self.free.iter().filter(|&&op| missing[op as usize] == 0) {
            todo.extend(self.adds[operator].iter().filter(|&&atom| bits::insert(&mut reached, atom)));
        }
        while let Some(atom) = todo.pop() {
            for &operator in &self.needed_by[atom] {
                missing[operator as usize] -= 1;
                if missing[operator as usize] == 0 {
                    todo.extend(self.adds[operator].iter().filter(|&&atom| bits::insert(&mut reached, atom)));
                }
            }
        }
        (reached, missing.iter().map(|&count| count == 0).collect())
    }

    /// Drops the operators that are not `usable`. Atoms keep their numbers.
    pub fn retain(&mut self, usable: &[bool]) {
        if !usable.contains(&false) {
            return;
        }
        let kept = || (0..usable.len()).filter(|&operator| usable[operator]);
        for lists in [&mut self.needs, &mut self.adds, &mut self.deletes] {
            let old = std::mem::take(lists);
            kept().for_each(|operator| lists.push(old[operator as u32].iter().copied()));
        }
        self.costs = kept().map(|operator| self.costs[operator]).collect();
        self.sources = kept().map(|operator| self.sources[operator]).collect();
        *self = std::mem::take(self).indexed();
    }

    /// Atom `a` of the task becomes `2a`, and its absence `2a + 1`.
    fn positive(task: &Task) -> Self {
        let twins = |present: &[Atom], absent: &[Atom]| {
            let mut atoms: Vec<Atom> =
                present.iter().map(|a| 2 * a).chain(absent.iter().map(|a| 2 * a + 1)).collect();
            atoms.sort_unstable();
            atoms.dedup();
            atoms
        };
        let mut problem =
            Self { atoms: 2 * task.atoms, start: bits::empty(2 * task.atoms), ..Self::default() };
        for atom in 0..task.atoms as Atom {
            bits::insert(&mut problem.start, 2 * atom + 1);
        }
        for atom in &task.start {
            bits::insert(&mut problem.start, 2 * atom);
            bits::remove(&mut problem.start, 2 * atom + 1);
        }
        problem.goal = twins(&task.wanted, &task.unwanted);
        for (source, operator) in task.operators.iter().enumerate() {
            if operator.needs.iter().any(|atom| operator.forbids.contains(atom)) {
                continue;
            }
            let lost: Vec<Atom> =
                operator.deletes.iter().copied().filter(|a| !operator.adds.contains(a)).collect();
            let needs = twins(&operator.needs, &operator.forbids);
            problem.adds.push(twins(&operator.adds, &lost).into_iter().filter(|atom| !needs.contains(atom)));
            problem.deletes.push(twins(&lost, &operator.adds));
            problem.needs.push(needs);
            problem.costs.push(operator.cost);
            problem.sources.push(source);
        }
        problem.indexed()
    }

    /// Keeps those of the `usable` operators that can help, and the atoms that they and the goal
    /// need. Every plan survives, less its useless steps.
    fn keeping(&self, usable: &[bool]) -> Self {
        let mut always = self.start.clone();
        for operator in (0..self.operators()).filter(|&op| usable[op as usize]) {
            self.deletes[operator].iter().for_each(|&atom| bits::remove(&mut always, atom));
        }
        let mut relevant = bits::empty(self.atoms);
        let mut kept = vec![false; usable.len()];
        let mut todo = self.goal.clone();
        while let Some(atom) = todo.pop() {
            if bits::has(&always, atom) || !bits::insert(&mut relevant, atom) {
                continue;
            }
            for &operator in &self.added_by[atom] {
                if usable[operator as usize] && !std::mem::replace(&mut kept[operator as usize], true) {
                    todo.extend(&self.needs[operator]);
                }
            }
        }

        let mut problem = Self::default();
        let mut numbers = vec![None; self.atoms];
        for atom in bits::members(&relevant) {
            numbers[atom as usize] = Some(problem.atoms as Atom);
            problem.atoms += 1;
            problem.families.push(self.families[atom as usize]);
        }
        let number = |atom: &Atom| numbers[*atom as usize];
        problem.start = bits::empty(problem.atoms);
        for atom in bits::members(&self.start).filter_map(|atom| number(&atom)) {
            bits::insert(&mut problem.start, atom);
        }
        problem.goal = self.goal.iter().filter_map(number).collect();
        for operator in (0..self.operators()).filter(|&op| kept[op as usize]) {
            problem.needs.push(self.needs[operator].iter().filter_map(number));
            problem.adds.push(self.adds[operator].iter().filter_map(number));
            problem.deletes.push(self.deletes[operator].iter().filter_map(number));
            problem.costs.push(self.costs[operator as usize]);
            problem.sources.push(self.sources[operator as usize]);
        }
        problem.indexed()
    }

    fn indexed(mut self) -> Self {
        self.needed_by = self.needs.inverse(self.atoms);
        self.added_by = self.adds.inverse(self.atoms);
        self.free = (0..self.operators()).filter(|&op| self.needs[op].is_empty()).collect();
        self
    }
}
