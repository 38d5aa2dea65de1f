//! Rewrites a task with no negative conditions: atom `a` becomes `2a`, and its absence `2a + 1`.

use super::components::components;
use super::problem::{Problem, Role};
use super::{bits, lists::Lists};
use crate::{Atom, Task};

/// An atom's absence, or the atom that an absence is of.
pub fn twin(atom: Atom) -> Atom {
    atom ^ 1
}

fn twins<'a>(
    present: impl IntoIterator<Item = &'a Atom>,
    absent: impl IntoIterator<Item = &'a Atom>,
) -> Vec<Atom> {
    let mut atoms: Vec<Atom> =
        present.into_iter().map(|a| 2 * a).chain(absent.into_iter().map(|a| 2 * a + 1)).collect();
    atoms.sort_unstable();
    atoms.dedup();
    atoms
}

/// Whether sorted atoms include a pair of twins.
fn contradict(atoms: &[Atom]) -> bool {
    atoms.windows(2).any(|pair| pair[0] == twin(pair[1]))
}

pub fn positive(task: &Task) -> Problem {
    let mut derived = bits::empty(task.atoms);
    for axiom in &task.axioms {
        bits::insert(&mut derived, axiom.head);
    }
    let mut problem = Problem { atoms: 2 * task.atoms, ..Problem::default() };
    add_operators(&mut problem, task, &derived);
    add_axioms(&mut problem, task);

    problem.goal = twins(&task.wanted, &task.unwanted);
    problem.absences = bits::empty(problem.atoms);
    for atom in (1..problem.atoms as Atom).step_by(2) {
        bits::insert(&mut problem.absences, atom);
    }
    problem.start = problem.absences.clone();
    for atom in &task.start {
        bits::insert(&mut problem.start, 2 * atom);
        bits::remove(&mut problem.start, 2 * atom + 1);
    }
    let mut problem = problem.indexed();
    let mut start = problem.start.clone();
    problem.derive(&mut start);
    problem.start = start;
    problem
}

fn add_operators(problem: &mut Problem, task: &Task, derived: &[u64]) {
    // What becomes true. The twin of each becomes false.
    let changes = |adds: &[Atom], deletes: &[Atom], anyway: &[Atom]| {
        let mut atoms = twins(adds, deletes);
        // An add wins over a delete, and sorts just before it.
        atoms.dedup_by_key(|atom| *atom / 2);
        let is_overruled = |atom: Atom| atom % 2 == 1 && anyway.binary_search(&twin(atom)).is_ok();
        atoms.retain(|&atom| !bits::has(derived, atom / 2) && !is_overruled(atom));
        atoms
    };
    let mut owners = Vec::new();
    for (operator, source) in task.operators.iter().zip(0..) {
        let needs = twins(&operator.needs, &operator.forbids);
        if contradict(&needs) {
            continue;
        }
        let changes = changes(&operator.adds, &operator.deletes, &[]);
        if !operator.effects.is_empty() {
            owners.push((problem.rules(), operator, changes.clone()));
        }
        // To add what is already true matters only if an effect might delete it.
        let adds =
            changes.iter().filter(|atom| !operator.effects.is_empty() || needs.binary_search(atom).is_err());
        let role = Role::Operator { source, cost: operator.cost };
        problem.push(role, needs.iter().copied(), adds.copied(), changes.iter().copied().map(twin));
    }
    for (owner, operator, anyway) in owners {
        for effect in &operator.effects {
            let needs = twins(
                operator.needs.iter().chain(&effect.needs),
                operator.forbids.iter().chain(&effect.forbids),
            );
            if !contradict(&needs) {
                let adds = changes(&effect.adds, &effect.deletes, &anyway);
                problem.push(
                    Role::Effect { owner },
                    needs,
                    adds.iter().copied(),
                    adds.iter().copied().map(twin),
                );
            }
        }
    }
}

/// Each axiom comes after those that it depends on, unless they depend on it too.
fn add_axioms(problem: &mut Problem, task: &Task) {
    if task.axioms.is_empty() {
        return;
    }
    let (mut heads, mut graph) = (Lists::default(), Lists::default());
    task.axioms.iter().for_each(|axiom| heads.push([axiom.head]));
    let by_head = heads.inverse(task.atoms);
    let axioms = |head: Atom| by_head[head].iter().map(|&axiom| &task.axioms[axiom as usize]);
    for head in 0..by_head.len() {
        graph.push(axioms(head).flat_map(|axiom| axiom.needs.iter().chain(&axiom.forbids)).copied());
    }
    let ranks = components(&graph);
    let mut order: Vec<Atom> = (0..by_head.len()).filter(|&head| !by_head[head].is_empty()).collect();
    order.sort_by_key(|&head| ranks[head as usize]);

    let mut refutations: Vec<(Atom, Vec<Atom>)> = Vec::new();
    let each_fails = |head: Atom, body: &[Atom]| -> Vec<_> {
        body.iter().map(|&atom| (twin(head), vec![twin(atom)])).collect()
    };
    for atom in order {
        let (head, rank) = (2 * atom, ranks[atom as usize]);
        let mut bodies: Vec<_> = axioms(atom).map(|axiom| twins(&axiom.needs, &axiom.forbids)).collect();
        for body in &bodies {
            problem.push(Role::Axiom, body.iter().copied(), [head], [twin(head)]);
        }
        // Atoms that only support each other are all false, so a recursive axiom may always fail.
        bodies.retain(|body| body.iter().all(|atom| ranks[*atom as usize / 2] != rank));
        if let [only] = &bodies[..] {
            refutations.extend(each_fails(head, only));
            continue;
        }
        // A body of several atoms gets an atom of its own, or the ways to fail would multiply.
        let failure = |body: &Vec<Atom>| {
            if let [only] = body[..] {
                return twin(only);
            }
            let whole = problem.atoms as Atom;
            problem.atoms += 2;
            problem.push(Role::Axiom, body.iter().copied(), [whole], [twin(whole)]);
            refutations.extend(each_fails(whole, body));
            twin(whole)
        };
        let mut failures: Vec<Atom> = bodies.iter().map(failure).collect();
        failures.sort_unstable();
        failures.dedup();
        refutations.push((twin(head), failures));
    }
    for (absence, needs) in refutations {
        problem.push(Role::Refutation, needs, [absence], []);
    }
}
