//! Whether anything in a world could ever make a condition true.
//!
//! It works backward from the condition, through rules and effects, to the facts at the start.
//! Each goal is judged alone and order is ignored, so it may call a hopeless condition possible,
//! but it never calls a possible one hopeless.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use troupe_language::ParamKind;
use troupe_logic::{Bindings, Facts, Knowledge, Name, Term, Theory, Use, is_operation, uses};
use troupe_model::{Id, Signature};
use troupe_vocabulary::MINDS_FACTS;

use super::{Action, Case, CompiledPack, Effect};
use crate::spec::Doer;

/// The goals that one question may visit before it is given the benefit of the doubt.
const BUDGET: u32 = 20_000;
const MAX_DEPTH: usize = 64;

/// Facts that the world or a mind supplies, whatever the pack does.
const SUPPLIED: [&str; 11] = [
    "annotated",
    "appointment",
    "away",
    "beat",
    "called",
    "ended",
    "kind",
    "moves",
    "pronoun",
    "role",
    "spot",
];

pub struct Reachability<'a> {
    compiled: &'a CompiledPack,
    facts: Facts,
    /// The pack's starting facts, indexed.
    theory: Rc<Theory>,
    /// The actions that add or remove facts of each name, and those that destroy things.
    changers: BTreeMap<&'a str, BTreeSet<usize>>,
    destroyers: BTreeSet<usize>,
    /// The facts that a new thing of any class starts with, if an action makes things.
    of_new_things: Facts,
    /// Goals known to be possible, and those being tried, with whether each is to be made true.
    known: BTreeSet<(Term, bool)>,
    trying: Vec<(Term, bool)>,
    budget: u32,
}

impl<'a> Reachability<'a> {
    pub fn new(compiled: &'a CompiledPack) -> Self {
        let mut theory = compiled.definitions.theory.clone();
        theory.index();
        let (mut changers, mut destroyers) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeSet::new());
        let mut makes_things = false;
        for (index, action) in compiled.actions.iter().enumerate() {
            for effect in action.cases.iter().flat_map(Case::possible_effects) {
                match effect {
                    Effect::Add(fact) | Effect::Remove(fact) => {
                        _ = changers.entry(fact.parts().0).or_default().insert(index)
                    }
                    Effect::Destroy(_) => _ = destroyers.insert(index),
                    Effect::New { .. } => makes_things = true,
                    Effect::Move { .. } | Effect::Each { .. } => {}
                }
            }
        }
        let (new, classes) = (Name::fixed("new"), compiled.classes.values().take_while(|_| makes_things));
        Self {
            compiled,
            theory: theory.into(),
            changers,
            destroyers,
            of_new_things: classes.flat_map(|class| class.facts(&new)).collect(),
            facts: compiled.facts.iter().cloned().collect(),
            known: BTreeSet::new(),
            trying: Vec::new(),
            budget: 0,
        }
    }

    /// The same for conditions that minds prove, which can also read the private facts of their `knows`. `None` if
    /// there are no such facts.
    pub fn of_minds(compiled: &'a CompiledPack) -> Option<Self> {
        let planning = &compiled.planning;
        let mut possible = (!planning.private_predicates.is_empty()).then(|| Self::new(compiled))?;
        for fact in planning.private.values().flat_map(|own| &own.facts) {
            if fact.predicate().is_some_and(|predicate| planning.private_predicates.contains(&predicate))
                && let Ok(fact) = fact.clone().try_into()
            {
                possible.facts.insert(fact);
            }
        }
        Some(possible)
    }

    /// The first goal of `condition` that nothing can make true, if there is one.
    pub fn obstacle(&mut self, condition: &Term) -> Option<Term> {
        self.budget = BUDGET;
        self.first_hopeless(condition)
    }

    /// Whether characters are barred from this act, in any state of the world.
    pub fn is_barred(&self, act: &Term) -> bool {
        self.compiled
            .action(act.parts().0)
            .is_some_and(|index| !matches!(self.compiled.actions[index].by, Doer::Anyone | Doer::Characters))
    }

    /// Why the world would refuse this act whoever tried it, if it would.
    pub fn refusal(&mut self, act: &Term) -> Option<String> {
        let (name, args) = act.parts();
        let index = self.compiled.action(name)?;
        let (action, signature) = (&self.compiled.actions[index], &self.compiled.definitions.actions[index]);

        let given = signature.params.iter().zip(args).filter(|(_, arg)| arg.as_atom().is_some());
        let given =
            given.fold(Bindings::default(), |given, (param, arg)| given.with(&param.name, arg.clone()));
        if let Some((id, class)) = self.misfit(signature, &given) {
            return Some(format!("\"{id}\" is not of the class \"{class}\""));
        }
        let obstacle = self.obstacle(&action.condition.term().bound(&given))?;
        Some(format!("it needs `{obstacle}`, and nothing leads to that"))
    }

    /// The places that a player can never get to.
    pub fn unreachable(&mut self) -> Vec<Id> {
        let effects =
            self.compiled.actions.iter().flat_map(|action| &action.cases).flat_map(Case::possible_effects);
        let sent_to = effects.filter_map(|effect| match effect {
            Effect::Add(fact) if let ("in", [Term::Var(_), Term::Atom(place)]) = fact.parts() => {
                Some(place.clone())
            }
            _ => None,
        });
        let mut reached = BTreeSet::new();
        self.walk_from(sent_to.chain([self.compiled.start.clone()]).collect(), &mut reached);
        // A vehicle, say, takes its actor to whichever place its conditions allow.
        let compiled = self.compiled;
        for (action, signature) in compiled.actions.iter().zip(&compiled.definitions.actions) {
            let is_by_exit =
                action.by == Doer::World || signature.params.iter().any(|param| param.kind == ParamKind::Way);
            for effect in action.cases.iter().flat_map(Case::possible_effects).filter(|_| !is_by_exit) {
                let Effect::Add(fact) = effect else { continue };
                let ("in", [Term::Var(who), Term::Var(to)]) = fact.parts() else { continue };
                let mut places = if who == "Actor" { self.places_beyond(&reached) } else { Vec::new() };
                places.retain(|place| {
                    self.obstacle(&action.condition.term().bound(&Bindings::default().with(to, place)))
                        .is_none()
                });
                self.walk_from(places, &mut reached);
            }
        }
        self.places_beyond(&reached)
    }

    fn walk_from(&mut self, mut open: Vec<Id>, reached: &mut BTreeSet<Id>) {
        reached.extend(open.iter().cloned());
        while let Some(place) = open.pop() {
            for exit in self.facts.with_first("exit", 3, &Term::Atom(place)).to_vec() {
                let Some(to) = exit.args()[2].as_atom().filter(|to| !reached.contains(*to)) else { continue };
                if self.obstacle(&Term::new("way", exit.args().iter().cloned())).is_none() {
                    reached.insert(to.clone());
                    open.push(to.clone());
                }
            }
        }
    }

    fn places_beyond(&self, reached: &BTreeSet<Id>) -> Vec<Id> {
        self.facts
            .subjects("kind", &"place".into())
            .filter(|place| !reached.contains(*place))
            .cloned()
            .collect()
    }

    fn first_hopeless(&mut self, condition: &Term) -> Option<Term> {
        let mut equal = Bindings::default();
        for goal in condition.conjuncts() {
            if let (
                "=",
                [Term::Var(name), value @ Term::Atom(_)] | [value @ Term::Atom(_), Term::Var(name)],
            ) = goal.parts()
            {
                equal.agree(name, value);
            }
        }
        condition.conjuncts().iter().map(|goal| goal.bound(&equal)).find(|goal| !self.goal(goal))
    }

    fn goal(&mut self, goal: &Term) -> bool {
        let is_plain = |goal: &Term| uses(goal) == [Use::Goal(goal)];
        match goal.parts() {
            (",", _) => self.first_hopeless(goal).is_none(),
            (";", branches) => branches.iter().any(|branch| self.first_hopeless(branch).is_none()),
            ("false", []) => false,
            ("=" | "==", [a, b]) if goal.is_ground() => a == b,
            ("\\=" | "\\==", [a, b]) if goal.is_ground() => a != b,
            ("type", [Term::Atom(id), Term::Atom(class)]) => self.may_be(id, class),
            ("not", [fact]) if is_plain(fact) && fact.is_ground() && self.is_stated(fact) => {
                self.compiled.engine.contains(fact.parts().0) || self.can_become(fact, false)
            }
            _ => {
                !is_plain(goal)
                    || SUPPLIED.iter().chain(&MINDS_FACTS).any(|name| *name == goal.parts().0)
                    || self.compiled.engine.contains(goal.parts().0)
                    || self.compiled.definitions.theory.needs_host(goal).is_some()
                    || self.is_stated(goal)
                    || self.can_become(goal, true)
            }
        }
    }

    fn may_be(&self, id: &Id, class: &str) -> bool {
        !self.compiled.entities.contains_key(id)
            || Knowledge::new(&self.compiled.definitions.theory, &self.facts).is_a(id, class)
    }

    fn misfit(&self, signature: &'a Signature, given: &Bindings) -> Option<(Id, &'a str)> {
        let classes = signature.params.iter().filter_map(|param| match &param.kind {
            ParamKind::Thing(class) => Some((param.name.as_str(), class.as_str())),
            _ => None,
        });
        classes.chain([("Actor", "person")]).find_map(|(variable, class)| {
            Some((given.get(variable)?.as_atom().filter(|id| !self.may_be(id, class))?.clone(), class))
        })
    }

    /// Whether a fact that fits is true at the start, or of a new thing.
    fn is_stated(&self, goal: &Term) -> bool {
        let (name, args) = goal.parts();
        let first = args.first().filter(|first| first.is_ground());
        let second = args.get(1).filter(|second| second.is_ground());
        let narrowed = first.map(|first| self.facts.with_first(name, args.len(), first)).into_iter();
        let narrowed = narrowed.chain(second.map(|second| self.facts.with_second(name, args.len(), second)));
        let rows = narrowed.min_by_key(|rows| rows.len()).unwrap_or(self.facts.all(name, args.len()));
        let is_open = matches!(args.first(), Some(Term::Var(_)));
        let made = if is_open { self.of_new_things.all(name, args.len()) } else { &[] };
        rows.iter().chain(made).any(|fact| meet(fact.term(), goal).is_some())
    }

    /// Whether a rule or an effect could make `goal` true, or with `truth` false, undo it.
    fn can_become(&mut self, goal: &Term, truth: bool) -> bool {
        let open = |arg: &Term| if arg.is_ground() { arg.clone() } else { Term::var("_") };
        let key = (Term::new(goal.parts().0, goal.args().iter().map(open)), truth);
        self.budget = self.budget.saturating_sub(1);
        if self.budget == 0 || self.trying.len() > MAX_DEPTH || self.known.contains(&key) {
            return true;
        }
        if self.trying.contains(&key) {
            return false;
        }
        self.trying.push(key.clone());
        let (compiled, theory, (name, args)) = (self.compiled, self.theory.clone(), goal.parts());
        let first = args.first().filter(|first| first.as_atom().is_some());
        let mut rules = if truth { theory.candidates(&name.into(), first) } else { &[] }.iter();
        let mut actions = self.changers.get(name).cloned().unwrap_or_default();
        if !truth || name == "in" {
            actions.extend(&self.destroyers);
        }
        let possible = rules.any(|rule| {
            meet(rule.head(), goal)
                .is_some_and(|given| self.first_hopeless(&rule.body().bound(&given)).is_none())
        }) || actions.into_iter().any(|index| {
            self.by_action(&compiled.actions[index], &compiled.definitions.actions[index], goal, truth)
        });
        self.trying.pop();
        if possible {
            self.known.insert(key);
        }
        possible
    }

    fn by_action(&mut self, action: &Action, signature: &'a Signature, goal: &Term, truth: bool) -> bool {
        let moved = |fact: &Term| Term::new("in", [fact.args()[0].clone(), Term::var("_")]);
        let mut effects =
            action.cases.iter().flat_map(|case| case.possible_effects().map(move |effect| (case, effect)));
        effects.any(|(case, effect)| {
            let given = match (effect, truth) {
                (Effect::Add(fact), true) | (Effect::Remove(fact), false) => meet(fact, goal),
                (Effect::Add(fact), false) if matches!(fact.parts(), ("in", [_, _])) => {
                    meet(&moved(fact), goal)
                }
                // What a destroyed thing held is left in its place.
                (Effect::Destroy(_), _) if !truth || goal.parts().0 == "in" => Some(Bindings::default()),
                _ => None,
            };
            let conditions = [&action.condition, &case.when]
                .into_iter()
                .chain(action.trigger.as_ref().map(|trigger| &trigger.when));
            given.is_some_and(|given| {
                let all = Term::all(conditions.map(|condition| condition.term().bound(&given)));
                self.misfit(signature, &given).is_none() && self.first_hopeless(&all).is_none()
            })
        })
    }
}

/// The values that `pattern`'s variables must have for it to give `goal`, if it could.
fn meet(pattern: &Term, goal: &Term) -> Option<Bindings> {
    let mut given = BTreeMap::new();
    let fits = |(offered, wanted): (&Term, &Term)| match offered {
        _ if !wanted.is_ground() || is_operation(offered) => true,
        Term::Var(name) => name == "_" || given.entry(name.clone()).or_insert(wanted.clone()) == wanted,
        _ => !offered.is_ground() || offered == wanted,
    };
    let fitting = pattern.predicate() == goal.predicate() && pattern.args().iter().zip(goal.args()).all(fits);
    fitting.then(|| given.into_iter().fold(Bindings::default(), |all, (name, value)| all.with(name, value)))
}
