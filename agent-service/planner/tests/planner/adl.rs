//! Random domains with quantifiers, conditional effects and derived predicates, against a naive
//! interpreter of their formulas.

use std::collections::BTreeSet;

use crate::{pddl::plan, search::Dice};

const OBJECTS: [&str; 3] = ["a", "b", "c"];
const TYPES: [(&str, &[usize]); 5] = [
    ("object", &[0, 1, 2]),
    ("pair", &[0, 1]),
    ("single", &[2]),
    ("(either pair single)", &[0, 1, 2]),
    ("none", &[]),
];
/// Actions change the first three. The last two are derived, each in its own stratum.
const PREDICATES: [(&str, usize); 7] = [("p", 1), ("q", 0), ("r", 1), ("s", 2), ("=", 2), ("d", 1), ("e", 1)];
const EQUALS: usize = 4;
const DERIVED: usize = 5;

/// A bit for each fact.
type State = u64;

enum Form {
    /// An argument is an object or else, from 3 on, a variable by its depth.
    Fact(usize, Vec<usize>),
    Not(Box<Form>),
    Joined(&'static str, Vec<Form>),
    Quantified(&'static str, usize, Box<Form>),
}

/// An action's precondition and effect, or a derived fact's condition and the fact.
struct Schema {
    kind: usize,
    condition: Form,
    effect: Form,
}

fn below(dice: &mut Dice, bound: usize) -> usize {
    dice.below(bound as u32) as usize
}

fn fact(dice: &mut Dice, predicate: usize, depth: usize) -> Form {
    let mut argument =
        || if depth > 0 && dice.below(4) > 0 { 3 + below(dice, depth) } else { below(dice, 3) };
    Form::Fact(predicate, (0..PREDICATES[predicate].1).map(|_| argument()).collect())
}

/// It may use the first `limits[0]` predicates, and negate the first `limits[1]`.
fn condition(dice: &mut Dice, size: usize, depth: usize, limits: [usize; 2]) -> Form {
    let negated = [limits[1], limits[0]];
    let part = |dice: &mut Dice, limits| condition(dice, size - 1, depth, limits);
    match if size == 0 { 0 } else { dice.below(8) } {
        0 | 1 => {
            let predicate = below(dice, limits[0]);
            fact(dice, predicate, depth)
        }
        2 => Form::Not(Box::new(part(dice, negated))),
        3 => Form::Joined("imply", vec![part(dice, negated), part(dice, limits)]),
        n @ (4 | 5) => Form::Joined(
            ["and", "or"][n as usize - 4],
            (0..dice.below(4)).map(|_| part(dice, limits)).collect(),
        ),
        n => {
            let body = condition(dice, size - 1, depth + 1, limits);
            Form::Quantified(["exists", "forall"][n as usize - 6], below(dice, 5), Box::new(body))
        }
    }
}

fn effect(dice: &mut Dice, size: usize, depth: usize) -> Form {
    let predicate = below(dice, 3);
    match dice.below(if size == 0 { 2 } else { 8 }) {
        0 => fact(dice, predicate, depth),
        1 => Form::Not(Box::new(fact(dice, predicate, depth))),
        2 | 3 => Form::Joined("when", vec![condition(dice, 2, depth, [7, 7]), effect(dice, size - 1, depth)]),
        4 => Form::Quantified("forall", below(dice, 5), Box::new(effect(dice, size - 1, depth + 1))),
        _ => Form::Joined("and", (0..3).map(|_| effect(dice, size - 1, depth)).collect()),
    }
}

impl Form {
    fn text(&self, depth: usize) -> String {
        match self {
            Self::Fact(predicate, arguments) => {
                let name =
                    |&n: &usize| OBJECTS.get(n).map_or(format!(" ?v{n}"), |object| format!(" {object}"));
                format!("({}{})", PREDICATES[*predicate].0, arguments.iter().map(name).collect::<String>())
            }
            Self::Not(inner) => format!("(not {})", inner.text(depth)),
            Self::Joined(word, parts) => {
                format!("({word} {})", parts.iter().map(|part| part.text(depth)).collect::<String>())
            }
            Self::Quantified(word, kind, body) => {
                format!("({word} (?v{} - {}) {})", 3 + depth, TYPES[*kind].0, body.text(depth + 1))
            }
        }
    }

    fn bit(&self, values: &[usize]) -> State {
        let Self::Fact(predicate, arguments) = self else { panic!() };
        let object = |&n: &usize| if n < 3 { n } else { values[n - 3] };
        1 << (9 * predicate + arguments.iter().fold(0, |index, argument| 3 * index + object(argument)))
    }

    fn holds(&self, state: State, values: &[usize]) -> bool {
        match self {
            Self::Fact(..) => state & self.bit(values) != 0,
            Self::Not(inner) => !inner.holds(state, values),
            Self::Joined("and", parts) => parts.iter().all(|part| part.holds(state, values)),
            Self::Joined("or", parts) => parts.iter().any(|part| part.holds(state, values)),
            Self::Joined(_, parts) => !parts[0].holds(state, values) || parts[1].holds(state, values),
            Self::Quantified(word, kind, body) => {
                let mut each =
                    TYPES[*kind].1.iter().map(|&object| body.holds(state, &[values, &[object]].concat()));
                if *word == "forall" { each.all(|holds| holds) } else { each.any(|holds| holds) }
            }
        }
    }

    /// What an effect adds, and what it deletes.
    fn changes(&self, state: State, values: &[usize]) -> (State, State) {
        let both = |a: (State, State), b: (State, State)| (a.0 | b.0, a.1 | b.1);
        match self {
            Self::Fact(..) => (self.bit(values), 0),
            Self::Not(inner) => (0, inner.bit(values)),
            Self::Joined("when", parts) if parts[0].holds(state, values) => parts[1].changes(state, values),
            Self::Joined("when", _) => (0, 0),
            Self::Joined(_, parts) => parts.iter().map(|part| part.changes(state, values)).fold((0, 0), both),
            Self::Quantified(_, kind, body) => TYPES[*kind]
                .1
                .iter()
                .map(|&object| body.changes(state, &[values, &[object]].concat()))
                .fold((0, 0), both),
        }
    }
}

struct Case {
    derivations: Vec<Schema>,
    actions: Vec<Schema>,
    start: Vec<Form>,
    goal: Form,
}

impl Case {
    fn new(dice: &mut Dice) -> Self {
        let derivations = [DERIVED, DERIVED, DERIVED + 1, DERIVED + 1].map(|head| Schema {
            kind: below(dice, 5),
            condition: condition(dice, 3, 1, [head + 1, head]),
            effect: Form::Fact(head, vec![3]),
        });
        let actions = [(); 4].map(|()| Schema {
            kind: below(dice, 4),
            condition: condition(dice, 2, 1, [7, 7]),
            effect: effect(dice, 2, 1),
        });
        let start = [0, 1, 2, 3, 3, 3, 3].map(|predicate| fact(dice, predicate, 0));
        let goal =
            Form::Joined("and", vec![condition(dice, 3, 0, [7, 7]), fact(dice, 0, 0), fact(dice, 2, 0)]);
        Self { derivations: derivations.into(), actions: actions.into(), start: start.into(), goal }
    }

    fn texts(&self) -> (String, String) {
        let mut domain = "(define (domain d) (:types pair single none) (:constants a b - pair c - single)
            (:predicates (p ?x) (q) (r ?x) (s ?x ?y) (d ?x) (e ?x))"
            .to_string();
        for Schema { kind, condition, effect } in &self.derivations {
            let head = effect.text(1).replace(')', " - ");
            domain += &format!("\n(:derived {head}{}) {})", TYPES[*kind].0, condition.text(1));
        }
        for (index, Schema { kind, condition, effect }) in self.actions.iter().enumerate() {
            let (kind, condition, effect) = (TYPES[*kind].0, condition.text(1), effect.text(1));
            domain += &format!(
                "\n(:action act{index} :parameters (?v3 - {kind}) :precondition {condition} :effect {effect})"
            );
        }
        let start: String = self.start.iter().map(|fact| fact.text(0)).collect();
        (domain + ")", format!("(define (problem p) (:init {start}) (:goal {}))", self.goal.text(0)))
    }

    fn start(&self) -> State {
        let equal = (0..3).map(|object| Form::Fact(EQUALS, vec![object, object]).bit(&[]));
        self.start.iter().map(|fact| fact.bit(&[])).chain(equal).fold(0, |state, bit| state | bit)
    }

    fn derived(&self, mut state: State) -> State {
        for stratum in self.derivations.chunks(2) {
            for Schema { kind, condition, effect } in OBJECTS.iter().flat_map(|_| stratum) {
                for &object in TYPES[*kind].1 {
                    state |= if condition.holds(state, &[object]) { effect.bit(&[object]) } else { 0 };
                }
            }
        }
        state
    }

    /// Each step that can be taken, with the state after it.
    fn moves(&self, state: State) -> Vec<(String, State)> {
        let (known, mut moves) = (self.derived(state), Vec::new());
        for (index, Schema { kind, condition, effect }) in self.actions.iter().enumerate() {
            for &object in TYPES[*kind].1.iter().filter(|&&object| condition.holds(known, &[object])) {
                let (adds, deletes) = effect.changes(known, &[object]);
                moves.push((format!("(act{index} {})", OBJECTS[object]), state & !deletes | adds));
            }
        }
        moves
    }

    fn is_goal(&self, state: State) -> bool {
        self.goal.holds(self.derived(state), &[])
    }

    fn fewest_steps(&self) -> Option<usize> {
        let (mut layer, mut seen, mut steps) = (vec![self.start()], BTreeSet::new(), 0);
        while !layer.is_empty() {
            if layer.iter().any(|&state| self.is_goal(state)) {
                return Some(steps);
            }
            let next = layer.iter().flat_map(|&state| self.moves(state)).map(|(_, state)| state);
            (layer, steps) = (next.filter(|&state| seen.insert(state)).collect(), steps + 1);
        }
        None
    }
}

#[test]
fn plans_are_valid_and_shortest_and_exist_exactly_when_the_interpreter_finds_one() {
    let (mut long, mut unsolvable) = (0, 0);
    for seed in 0..1500 {
        let case = Case::new(&mut Dice(seed));
        let (domain, problem) = case.texts();
        let steps = plan(&domain, &problem, 10_000);
        assert_eq!(steps.as_ref().map(Vec::len), case.fewest_steps(), "seed {seed}\n{domain}\n{problem}");
        let Some(steps) = steps else {
            unsolvable += 1;
            continue;
        };
        let after = |state, step: &String| {
            case.moves(state).into_iter().find(|(name, _)| name == step).map(|(_, next)| next)
        };
        let end = steps.iter().try_fold(case.start(), after);
        assert!(end.is_some_and(|state| case.is_goal(state)), "seed {seed}: {steps:?}\n{domain}\n{problem}");
        long += usize::from(steps.len() > 1);
    }
    assert!(long > 50 && unsolvable > 50, "{long} long plans, {unsolvable} with none: both should be common");
}
