//! Studies a problem before it is searched, for mutexes and then for landmarks.
//!
//! Landmarks are found backward from the goal, after Richter, Helmert and Westphal (2008).

use std::collections::BTreeMap;

use super::bits;
use super::landmarks::{Landmark, Landmarks};
use super::mutexes::{Mutexes, Pass};
use super::problem::Problem;
use super::relaxed::Relaxed;
use crate::Atom;

/// A choice among more atoms than this says too little to be worth counting.
const MAX_CHOICES: usize = 4;
/// In rules visited. The landmarks found by then are enough to go on with.
const MAX_WORK: u64 = 60_000_000;

pub struct Survey {
    mutexes: Option<Mutexes>,
    pairing: bool,
    landmarks: Vec<Landmark>,
    numbers: BTreeMap<Vec<Atom>, u32>,
    /// The first landmark that has not been worked back from.
    next: usize,
    /// The atoms that a relaxed plan needs. Any other landmark is among them.
    suspects: Vec<Atom>,
    work: u64,
}

impl Survey {
    pub fn new(problem: &Problem) -> Self {
        let mut relaxed = Relaxed::new(problem, |_| 1);
        let mut suspects = bits::empty(problem.atoms);
        let solvable = relaxed.solve(problem, &problem.start);
        for &need in relaxed.plan.iter().flat_map(|&operator| &problem.needs[operator]) {
            bits::insert(&mut suspects, need);
        }
        let mut survey = Self {
            mutexes: solvable.then(|| Mutexes::new(problem)).flatten(),
            pairing: true,
            landmarks: Vec::new(),
            numbers: BTreeMap::new(),
            next: 0,
            suspects: bits::members(&suspects).filter(|&atom| !bits::has(&problem.start, atom)).collect(),
            work: 0,
        };
        for &atom in &problem.goal {
            let goal = survey.note(vec![atom]);
            survey.landmarks[goal as usize].is_goal = true;
        }
        survey
    }

    /// Does about as much as evaluating a state, and says whether there is more to do. Operators
    /// that can never run are taken out of the problem.
    pub fn step(&mut self, problem: &mut Problem) -> bool {
        if self.pairing {
            match self.mutexes.as_mut().map(|mutexes| (mutexes.pass(problem), mutexes)) {
                Some((Pass::Growing, _)) => return true,
                Some((Pass::Complete, mutexes)) => problem.retain(&mutexes.usable),
                Some((Pass::TooLarge, _)) | None => self.mutexes = None,
            }
            self.pairing = false;
            return true;
        }
        self.work += u64::from(problem.rules());
        if self.work > MAX_WORK {
            return false;
        }
        while let Some(landmark) = self.landmarks.get(self.next) {
            self.next += 1;
            if !landmark.holds(&problem.start) {
                self.work_back(problem, self.next - 1);
                return true;
            }
        }
        while let Some(atom) = self.suspects.pop() {
            if !self.numbers.contains_key(&[atom][..]) {
                if !problem.is_goal(&problem.explore(&problem.added_by[atom]).0) {
                    self.note(vec![atom]);
                }
                return true;
            }
        }
        false
    }

    /// None if the goal has atoms that exclude each other.
    pub fn finish(&mut self, problem: &Problem) -> Option<Landmarks> {
        let mut landmarks = std::mem::take(&mut self.landmarks);
        if let Some(mutexes) = &self.mutexes {
            if problem.goal.iter().any(|&a| problem.goal.iter().any(|&b| mutexes.exclude(a, b))) {
                return None;
            }
            for landmark in landmarks.iter_mut().filter(|landmark| !landmark.holds(&problem.start)) {
                if let [atom] = landmark.atoms[..] {
                    landmark.undoes = undone_goals(problem, mutexes, atom);
                }
            }
        }
        // A choice that holds a landmark of its own would count that one twice.
        let repeats = |atoms: &[Atom]| {
            atoms.len() > 1 && atoms.iter().any(|&atom| self.numbers.contains_key(&[atom][..]))
        };
        for landmark in &mut landmarks {
            landmark.counts = !repeats(&landmark.atoms);
        }
        Some(Landmarks::new(landmarks))
    }

    fn note(&mut self, atoms: Vec<Atom>) -> u32 {
        *self.numbers.entry(atoms).or_insert_with_key(|atoms| {
            self.landmarks.push(Landmark { atoms: atoms.clone(), ..Landmark::default() });
            self.landmarks.len() as u32 - 1
        })
    }

    /// Whatever all the operators that could first reach a landmark need is a landmark too.
    fn work_back(&mut self, problem: &Problem, landmark: usize) {
        let atoms = &self.landmarks[landmark].atoms;
        let mut firsts: Vec<u32> = atoms.iter().flat_map(|&atom| &problem.added_by[atom]).copied().collect();
        let reached = problem.explore(&firsts).0;
        firsts.retain(|&operator| bits::has_all(&reached, &problem.needs[operator]));
        let shared = common(firsts.iter().map(|&operator| &problem.needs[operator]));
        let mut before: Vec<u32> = shared.iter().map(|&atom| self.note(vec![atom])).collect();

        // For each family: how many of the operators need one of it, the last that did, and which.
        let mut families: BTreeMap<u32, (usize, usize, Vec<Atom>)> = BTreeMap::new();
        for (index, &operator) in firsts.iter().enumerate() {
            for &need in problem.needs[operator].iter().filter(|need| !shared.contains(need)) {
                let Some(family) = problem.families[need as usize] else { continue };
                let (count, last, atoms) = families.entry(family).or_insert((0, usize::MAX, Vec::new()));
                *count += usize::from(std::mem::replace(last, index) != index);
                if atoms.len() <= MAX_CHOICES && !atoms.contains(&need) {
                    atoms.push(need);
                }
            }
        }
        for (count, _, mut atoms) in families.into_values() {
            if count == firsts.len()
                && atoms.len() <= MAX_CHOICES
                && !atoms.iter().any(|&atom| bits::has(&problem.start, atom))
            {
                atoms.sort_unstable();
                before.push(self.note(atoms));
            }
        }
        self.landmarks[landmark].needs = before;
    }
}

/// The goals that cannot be true just after `atom` is reached. They are the first landmarks, in order.
fn undone_goals(problem: &Problem, mutexes: &Mutexes, atom: Atom) -> Vec<u32> {
    let adds = common(problem.added_by[atom].iter().map(|&operator| &problem.adds[operator]));
    let deletes = common(problem.added_by[atom].iter().map(|&operator| &problem.deletes[operator]));
    let undone = |goal: &Atom| deletes.contains(goal) || adds.iter().any(|&add| mutexes.exclude(add, *goal));
    problem.goal.iter().zip(0..).filter(|(goal, _)| undone(goal)).map(|(_, number)| number).collect()
}

fn common<'a>(mut lists: impl Iterator<Item = &'a [Atom]>) -> Vec<Atom> {
    let mut common = lists.next().unwrap_or_default().to_vec();
    lists.for_each(|list| common.retain(|atom| list.contains(atom)));
    common
}
