//! Estimates the distance to the goal by pretending that nothing is ever deleted.
//!
//! The additive and maximum estimates are Bonet and Geffner's (2001). The relaxed plan and its
//! helpful actions are Hoffmann and Nebel's (2001).

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{bits, problem::Problem, states::NONE};
use crate::Atom;

/// Sums are capped here, so adding two never overflows.
const FAR: u32 = u32::MAX / 2 - 1;
/// Distances below this are sorted by bucket, and the rare others by heap.
const BUCKETS: usize = 1024;

pub struct Relaxed {
    /// The operators that can run in the last state, in order. Finding them is the first round of
    /// the estimate, so the search needs no other successor generator.
    pub applicable: Vec<u32>,
    /// The rules of the last relaxed plan.
    pub plan: Vec<u32>,
    fresh: Vec<Waiting>,
    waiting: Vec<Waiting>,
    distances: Vec<u32>,
    supporters: Vec<u32>,
    is_goal: Vec<u64>,
    in_plan: Vec<u64>,
    buckets: Vec<Vec<Atom>>,
    heap: BinaryHeap<Reverse<(u32, Atom)>>,
}

#[derive(Clone, Copy)]
struct Waiting {
    missing: u32,
    distance: u32,
}

impl Relaxed {
    /// No rule may weigh 0.
    pub fn new(problem: &Problem, weight: impl Fn(u32) -> u32) -> Self {
        let waiting = |op| Waiting { missing: problem.needs[op].len() as u32, distance: weight(op).min(FAR) };
        let fresh: Vec<_> = (0..problem.rules()).map(waiting).collect();
        let mut is_goal = bits::empty(problem.atoms);
        for &atom in &problem.goal {
            bits::insert(&mut is_goal, atom);
        }
        Self {
            applicable: Vec::new(),
            plan: Vec::new(),
            waiting: fresh.clone(),
            in_plan: bits::empty(fresh.len()),
            fresh,
            distances: vec![NONE; problem.atoms],
            supporters: vec![NONE; problem.atoms],
            is_goal,
            buckets: Vec::new(),
            heap: BinaryHeap::new(),
        }
    }

    /// Finds a relaxed plan from `state`. If there is none, there is no real plan either.
    pub fn solve(&mut self, problem: &Problem, state: &[u64]) -> bool {
        self.plan.clear();
        self.in_plan.fill(0);
        if !self.spread(problem, state) {
            return false;
        }
        self.support(&problem.goal);
        let mut next = 0;
        while let Some(&operator) = self.plan.get(next) {
            self.support(&problem.needs[operator]);
            next += 1;
        }
        // An operator is helpful too if an effect of its that is in the plan would fire now.
        for &rule in self.plan.iter().filter(|&&rule| rule >= problem.operators) {
            if let Some(owner) = problem.owner(rule)
                && bits::has_all(state, &problem.needs[rule])
            {
                bits::insert(&mut self.in_plan, owner);
            }
        }
        true
    }

    /// The length of the last relaxed plan. An operator's effects that are equally far off are one step.
    pub fn steps(&self, problem: &Problem) -> u32 {
        if problem.is_plain() {
            return self.plan.len() as u32;
        }
        let step = |&rule: &u32| Some((problem.owner(rule)?, self.waiting[rule as usize].distance));
        let mut steps: Vec<_> = self.plan.iter().filter_map(step).collect();
        steps.sort_unstable();
        steps.dedup();
        steps.len() as u32
    }

    /// The last relaxed plan, with the steps that are nearest to running first.
    pub fn ordered_plan(&self) -> Vec<u32> {
        let mut plan = self.plan.clone();
        plan.sort_unstable_by_key(|&operator| (self.waiting[operator as usize].distance, operator));
        plan
    }

    pub fn is_helpful(&self, operator: u32) -> bool {
        bits::has(&self.in_plan, operator)
    }

    fn support(&mut self, atoms: &[Atom]) {
        for &atom in atoms.iter().filter(|&&atom| self.distances[atom as usize] > 0) {
            let operator = self.supporters[atom as usize];
            if bits::insert(&mut self.in_plan, operator) {
                self.plan.push(operator);
            }
        }
    }

    /// Settles atoms from the nearest outward, until the whole goal is settled.
    fn spread(&mut self, problem: &Problem, state: &[u64]) -> bool {
        self.waiting.copy_from_slice(&self.fresh);
        self.distances.fill(NONE);
        self.buckets.iter_mut().for_each(Vec::clear);
        self.heap.clear();
        self.applicable.clone_from(&problem.free);
        for atom in bits::members(state) {
            self.distances[atom as usize] = 0;
            for &operator in &problem.needed_by[atom] {
                let waiting = &mut self.waiting[operator as usize];
                waiting.missing -= 1;
                if waiting.missing == 0 {
                    self.applicable.push(operator);
                }
            }
        }
        self.applicable.sort_unstable();
        for index in 0..self.applicable.len() {
            let operator = self.applicable[index];
            self.fire(problem, operator, self.waiting[operator as usize].distance);
        }
        self.applicable.truncate(self.applicable.partition_point(|&rule| rule < problem.operators));

        let mut unmet = problem.goal.iter().filter(|&&atom| !bits::has(state, atom)).count();
        let mut bucket = 0;
        while unmet > 0 {
            let Some((distance, atom)) = self.nearest(&mut bucket) else { return false };
            if self.distances[atom as usize] < distance {
                continue;
            }
            unmet -= usize::from(bits::has(&self.is_goal, atom));
            for &operator in &problem.needed_by[atom] {
                let waiting = &mut self.waiting[operator as usize];
                waiting.missing -= 1;
                waiting.distance = (waiting.distance + distance).min(FAR);
                if waiting.missing == 0 {
                    let distance = waiting.distance;
                    self.fire(problem, operator, distance);
                }
            }
        }
        true
    }

    fn nearest(&mut self, bucket: &mut usize) -> Option<(u32, Atom)> {
        while let Some(atoms) = self.buckets.get_mut(*bucket) {
            match atoms.pop() {
                Some(atom) => return Some((*bucket as u32, atom)),
                None => *bucket += 1,
            }
        }
        self.heap.pop().map(|entry| entry.0)
    }

    #[inline]
    fn fire(&mut self, problem: &Problem, operator: u32, distance: u32) {
        for &atom in &problem.adds[operator] {
            let known = self.distances[atom as usize];
            if distance < known {
                self.distances[atom as usize] = distance;
                self.supporters[atom as usize] = operator;
                if distance as usize >= BUCKETS {
                    self.heap.push(Reverse((distance, atom)));
                    continue;
                }
                if self.buckets.len() <= distance as usize {
                    self.buckets.resize(distance as usize + 1, Vec::new());
                }
                self.buckets[distance as usize].push(atom);
            } else if distance == known && distance < FAR && operator < self.supporters[atom as usize] {
                self.supporters[atom as usize] = operator;
            }
        }
    }
}

/// The cost of the dearest goal atom, where an operator waits only for its dearest need. No plan
/// from `state` costs less.
pub fn lower_bound(problem: &Problem, state: &[u64], cost: impl Fn(u32) -> u64) -> Option<u64> {
    let mut missing: Vec<usize> = (0..problem.rules()).map(|op| problem.needs[op].len()).collect();
    let mut distances = vec![u64::MAX; problem.atoms];
    let mut heap = BinaryHeap::new();
    let mut reach = |heap: &mut BinaryHeap<_>, atom: Atom, distance: u64| {
        if distance < distances[atom as usize] {
            distances[atom as usize] = distance;
            heap.push(Reverse((distance, atom)));
        }
    };
    bits::members(state).for_each(|atom| reach(&mut heap, atom, 0));
    for &operator in &problem.free {
        problem.adds[operator].iter().for_each(|&atom| reach(&mut heap, atom, cost(operator)));
    }
    let mut settled = bits::empty(problem.atoms);
    while let Some(Reverse((distance, atom))) = heap.pop() {
        if !bits::insert(&mut settled, atom) {
            continue;
        }
        if problem.is_goal(&settled) {
            return Some(distance);
        }
        for &operator in &problem.needed_by[atom] {
            missing[operator as usize] -= 1;
            if missing[operator as usize] == 0 {
                let then = distance.saturating_add(cost(operator));
                problem.adds[operator].iter().for_each(|&atom| reach(&mut heap, atom, then));
            }
        }
    }
    None
}
