//! The search, against exhaustive search of small random tasks.

use std::collections::BTreeSet;

use troupe_planner::{Atom, Axiom, Effect, Limits, Operator, Progress, Search, Task};

const AMPLE: Limits = Limits { nodes: u64::MAX, bytes: usize::MAX, polish_nodes: 0 };
const POLISHED: Limits = Limits { polish_nodes: 1_000_000, ..AMPLE };

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as u32 % bound
    }

    fn atoms(&mut self, least: u32, most: u32, of: u32) -> Vec<Atom> {
        (0..least + self.below(most - least + 1)).map(|_| self.below(of)).collect()
    }
}

/// An odd seed's task has conditional effects, and two strata of two derived atoms each.
fn random_task(seed: u64) -> Task {
    let dice = &mut Dice(seed);
    let (basic, extras) = (4 + dice.below(8), seed as u32 % 2);
    let atoms = basic + 4 * extras;
    let effect = |dice: &mut Dice| Effect {
        needs: dice.atoms(0, 2, atoms),
        forbids: dice.atoms(0, 1, atoms),
        adds: dice.atoms(0, 2, basic),
        deletes: dice.atoms(0, 2, basic),
    };
    let operators = (0..4 + dice.below(24 - 16 * extras)).map(|_| Operator {
        needs: dice.atoms(0, 2, atoms),
        forbids: dice.atoms(0, 1, atoms),
        adds: dice.atoms(1 - extras, 2, basic),
        deletes: dice.atoms(0, 3, basic),
        effects: (0..extras * dice.below(4)).map(|_| effect(dice)).collect(),
        cost: [0, 1, 1, 2, 7, u32::MAX][dice.below(6) as usize],
    });
    let operators = operators.collect();
    let axioms = (0..extras * 8).map(|n| {
        let (head, below) = (basic + n / 2, basic + n / 4 * 2);
        let mut needs = dice.atoms(0, 2, below);
        needs.extend(dice.atoms(0, 1, 2).iter().map(|peer| below + peer));
        Axiom { head, needs, forbids: dice.atoms(0, 1, below) }
    });
    Task {
        atoms: atoms as usize,
        operators,
        axioms: axioms.rev().collect(),
        start: dice.atoms(0, 4, basic),
        wanted: dice.atoms(1, 4 - extras, atoms),
        unwanted: dice.atoms(0, 1, atoms),
    }
}

fn mask(atoms: &[Atom]) -> u32 {
    atoms.iter().fold(0, |mask, atom| mask | 1 << atom)
}

fn meets(state: u32, present: &[Atom], absent: &[Atom]) -> bool {
    state & mask(present) == mask(present) && state & mask(absent) == 0
}

/// A state with its derived atoms.
fn derived(task: &Task, mut state: u32) -> u32 {
    for lower_half in [true, false] {
        let is_in_stratum = |axiom: &&Axiom| (axiom.head as usize + 2 < task.atoms) == lower_half;
        for axiom in [(); 2].iter().flat_map(|()| task.axioms.iter().filter(is_in_stratum)) {
            state |= u32::from(meets(state, &axiom.needs, &axiom.forbids)) << axiom.head;
        }
    }
    state
}

fn after(task: &Task, state: u32, operator: &Operator) -> Option<u32> {
    let known = derived(task, state);
    let (mut adds, mut deletes) = (mask(&operator.adds), mask(&operator.deletes));
    for effect in operator.effects.iter().filter(|effect| meets(known, &effect.needs, &effect.forbids)) {
        (adds, deletes) = (adds | mask(&effect.adds), deletes | mask(&effect.deletes));
    }
    meets(known, &operator.needs, &operator.forbids).then_some(state & !deletes | adds)
}

fn is_goal(task: &Task, state: u32) -> bool {
    meets(derived(task, state), &task.wanted, &task.unwanted)
}

fn works(task: &Task, plan: &[usize]) -> bool {
    let end =
        plan.iter().try_fold(mask(&task.start), |state, &step| after(task, state, &task.operators[step]));
    end.is_some_and(|state| is_goal(task, state))
}

/// The least cost, and the fewest steps at that cost, by breadth-first search in order of cost.
fn cheapest(task: &Task) -> Option<(u64, usize)> {
    let mut open = BTreeSet::from([(0, 0, mask(&task.start))]);
    let mut seen = BTreeSet::new();
    while let Some((cost, steps, state)) = open.pop_first() {
        if is_goal(task, state) {
            return Some((cost, steps));
        }
        if seen.insert(state) {
            let next = |op: &Operator| Some((cost + u64::from(op.cost), steps + 1, after(task, state, op)?));
            open.extend(task.operators.iter().filter_map(next));
        }
    }
    None
}

fn solve(task: &Task, limits: Limits) -> Progress {
    Search::new(task, limits).run(u64::MAX)
}

#[test]
fn a_plan_is_found_exactly_when_there_is_one_and_no_step_is_spare() {
    let mut solved = 0;
    for seed in 0..5000 {
        let task = random_task(seed);
        let Progress::Solved(plan) = solve(&task, AMPLE) else {
            assert_eq!((solve(&task, AMPLE), cheapest(&task)), (Progress::Unsolvable, None), "seed {seed}");
            continue;
        };
        solved += 1;
        assert!(works(&task, &plan), "seed {seed}");
        for spare in 0..plan.len() {
            assert!(!works(&task, &[&plan[..spare], &plan[spare + 1..]].concat()), "seed {seed}");
        }
    }
    assert!((1000..4000).contains(&solved), "{solved} solved: the tasks should be of both kinds");
}

#[test]
fn a_polished_plan_is_cheapest_and_then_shortest() {
    for seed in 0..5000 {
        let task = random_task(seed);
        let found = match solve(&task, POLISHED) {
            Progress::Solved(plan) if works(&task, &plan) => {
                Some((plan.iter().map(|&step| u64::from(task.operators[step].cost)).sum(), plan.len()))
            }
            _ => None,
        };
        assert_eq!(found, cheapest(&task), "seed {seed}");
    }
}

#[test]
fn slicing_changes_nothing() {
    for seed in 0..2000 {
        let task = random_task(seed);
        let limits = Limits { nodes: 2 + seed % 17, polish_nodes: seed % 23, ..AMPLE };
        let mut search = Search::new(&task, limits);
        let sliced =
            (0..1000).map(|slice| search.run(slice % 3)).find(|progress| *progress != Progress::Searching);
        assert_eq!(sliced, Some(solve(&task, limits)), "seed {seed}");
        assert_eq!(Some(search.run(1)), sliced, "seed {seed}");
    }
}

#[test]
fn of_equal_operators_the_first_is_chosen() {
    let operators = [5, 2, 2].map(|cost| Operator { adds: vec![0], cost, ..Operator::default() }).to_vec();
    let task = Task { atoms: 1, operators, wanted: vec![0], ..Task::default() };
    assert_eq!(solve(&task, AMPLE), Progress::Solved(vec![0]));
    assert_eq!(solve(&task, POLISHED), Progress::Solved(vec![1]));
}

/// Nine pigeons and eight holes: there is no plan, and only trying every way shows it.
fn pigeons() -> Task {
    let roost =
        |n: u32| Operator { forbids: vec![9 + n % 8], adds: vec![n / 8, 9 + n % 8], ..Operator::default() };
    Task { atoms: 17, operators: (0..72).map(roost).collect(), wanted: (0..9).collect(), ..Task::default() }
}

#[test]
fn each_limit_ends_a_search_and_is_named() {
    assert_eq!(solve(&pigeons(), Limits { nodes: 100, ..AMPLE }), Progress::OutOfNodes);
    assert_eq!(solve(&pigeons(), Limits { bytes: 20_000, ..AMPLE }), Progress::OutOfMemory);
    assert_eq!(solve(&pigeons(), AMPLE), Progress::Unsolvable);
}

#[test]
fn a_search_can_go_on_in_another_thread() {
    let mut search = Search::new(&pigeons(), AMPLE);
    assert_eq!(search.run(100), Progress::Searching);
    let before = search.nodes();
    assert_eq!((search.run(10), search.nodes()), (Progress::Searching, before + 10));
    assert_eq!(std::thread::spawn(move || search.run(u64::MAX)).join().unwrap(), Progress::Unsolvable);
}
