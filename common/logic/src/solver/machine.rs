//! The search for proofs. It keeps its own stacks, so that a deep proof cannot overflow ours.

mod tables;

use std::collections::BTreeSet;

use super::MAX_CALLS;
use super::store::{Mark, Store, USUAL_SIZE, Value};
use super::watcher::{Call, Watcher, Way};
use crate::program::UNSUPPORTED;
use crate::query::Pattern;
use crate::recall::RECALL;
use crate::{
    Bindings, Clause, Fact, Knowledge, MAX_DEPTH, Name, ProofError, Query, STEP_BUDGET, Term, evaluate,
};

pub(crate) struct Machine<'a, W = ()> {
    knowledge: Knowledge<'a>,
    pub watcher: W,
    pub store: Store<'a>,
    /// Linked lists of goals still to prove. Choices share their tails.
    goals: Vec<Goal<'a>>,
    choices: Vec<Choice<'a>>,
    pub steps: u32,
    pub budget: u32,
    /// Whether to pass over proofs that differ from an earlier one only in the value of a `_`.
    pub skips_repeats: bool,
    /// Whether it has tried a built-in goal that may fail only because a variable has no value yet.
    pub has_tested: bool,
    /// How many `not`s and `count`s the present goal is inside.
    nesting: usize,
    last_tried: &'a str,
    /// How many rules deep the present goal is.
    calls: u32,
    tables: Option<Box<tables::Tables>>,
}

#[derive(Clone, Copy)]
struct Goal<'a> {
    pattern: &'a Pattern,
    base: usize,
    /// How many rules deep it is.
    calls: u32,
    rest: Todo,
}

/// The first goal of a list, or `None` when nothing is left to prove.
type Todo = Option<usize>;

/// A goal with ways left to try.
struct Choice<'a> {
    args: &'a [Pattern],
    base: usize,
    calls: u32,
    rest: Todo,
    ways: Ways<'a>,
    mark: Mark,
    goals: usize,
}

enum Ways<'a> {
    Known(&'a [Fact], &'a [Clause]),
    Branches(&'a [Pattern]),
    /// Values for the goal's first arguments.
    Rows(std::vec::IntoIter<Vec<Value<'a>>>),
}

enum Step {
    Prove(Todo),
    Backtrack,
}

impl<'a> Machine<'a> {
    pub fn new(knowledge: Knowledge<'a>, query: &'a Query, given: &Bindings) -> Self {
        Self::watched(knowledge, query, given, ())
    }
}

impl<'a, W: Watcher<'a>> Machine<'a, W> {
    pub fn watched(knowledge: Knowledge<'a>, query: &'a Query, given: &Bindings, watcher: W) -> Self {
        let mut store = Store::with_room();
        store.open(query.0.variables.len());
        for (slot, variable) in query.0.variables.iter().enumerate() {
            if let Some(value) = given.get(variable) {
                store.bind(slot, Value::Ground(value.clone()));
            }
        }
        let mut machine = Self {
            knowledge,
            watcher,
            store,
            goals: Vec::with_capacity(USUAL_SIZE),
            choices: Vec::with_capacity(USUAL_SIZE / 2),
            steps: 0,
            budget: STEP_BUDGET,
            skips_repeats: false,
            has_tested: false,
            nesting: 0,
            last_tried: "",
            calls: 0,
            tables: None,
        };
        machine.choose(&[], 0, None, Ways::Branches(std::slice::from_ref(&query.0.goal)));
        machine
    }

    /// Finds the next proof, if there is one.
    pub fn next(&mut self) -> Result<bool, ProofError> {
        self.search(0)
    }

    /// `given`, and the ground values that the last proof found.
    pub fn bindings(&self, query: &Query, given: &Bindings) -> Result<Bindings, ProofError> {
        let mut found = given.clone();
        for (slot, variable) in query.0.variables.iter().enumerate() {
            if variable != "_" && given.get(variable).is_none() {
                let value = self.store.term(self.store.slot(slot))?;
                if value.is_ground() {
                    found.set(variable, value);
                }
            }
        }
        Ok(found)
    }

    /// Runs until a proof is found, or the choices above `floor` are used up.
    fn search(&mut self, floor: usize) -> Result<bool, ProofError> {
        let mut step = Step::Backtrack;
        loop {
            self.spend(1)?;
            step = match step {
                Step::Prove(None) => return Ok(true),
                Step::Prove(Some(goal)) => self.call(self.goals[goal])?,
                Step::Backtrack if self.choices.len() == floor => return Ok(false),
                Step::Backtrack => self.retry()?,
            };
        }
    }

    fn spend(&mut self, steps: usize) -> Result<(), ProofError> {
        self.steps = self.steps.saturating_add(steps.try_into().unwrap_or(u32::MAX));
        if self.steps > self.budget { Err(ProofError::OutOfSteps(self.last_tried.into())) } else { Ok(()) }
    }

    fn call(&mut self, Goal { pattern, base, calls, rest }: Goal<'a>) -> Result<Step, ProofError> {
        self.calls = calls;
        let call = Call { pattern, base, calls, choices: self.choices.len(), negated: self.nesting > 0 };
        self.watcher.called(call, &self.store);
        let (name, args): (&'a Name, &'a [Pattern]) = match pattern {
            Pattern::Compound(name, args) => (name, args),
            Pattern::Constant(Term::Atom(name)) => (name, &[]),
            _ => return Err(ProofError::NotAGoal),
        };
        let ways = match (name.as_str(), args) {
            (",", [_, ..]) => {
                return Ok(Step::Prove(
                    args.iter().rev().fold(rest, |rest, goal| self.push(goal, base, rest)),
                ));
            }
            (";", [_, ..]) => Ways::Branches(args),
            ("type", [thing, class]) if !self.knowledge.theory.defines_type => {
                self.types(thing, class, base)?
            }
            ("member", [_, list]) => {
                self.has_tested = true;
                self.members(list, base)?
            }
            (RECALL, [goal]) => {
                self.has_tested = true;
                let facts = self.knowledge.gauges.recall(&self.store.term(self.store.value(goal, base))?);
                self.spend(facts.len())?;
                Ways::Rows(
                    Vec::from_iter(facts.into_iter().map(|fact| vec![Value::Ground(fact)])).into_iter(),
                )
            }
            _ => match self.test(name, args, base)? {
                Some(holds) => {
                    self.has_tested = true;
                    return Ok(if holds { Step::Prove(rest) } else { Step::Backtrack });
                }
                None if self.knowledge.theory.is_tabled(name) => self.tabled(name, args, base)?,
                None => self.known(name, args, base),
            },
        };
        self.choose(args, base, rest, ways);
        Ok(Step::Backtrack)
    }

    /// The built-in goals that succeed at most once. `None` if `name` is not one.
    fn test(&mut self, name: &str, args: &'a [Pattern], base: usize) -> Result<Option<bool>, ProofError> {
        let value = |index: usize| self.store.value(&args[index], base);
        let number = |index: usize| evaluate(&self.store.term(value(index))?, self.knowledge.gauges);
        Ok(Some(match (name, args.len()) {
            ("true", 0) => true,
            ("false", 0) => false,
            ("var", 1) => matches!(value(0), Value::Free(_)),
            ("nonvar", 1) => !matches!(value(0), Value::Free(_)),
            ("<", 2) => number(0)? < number(1)?,
            (">", 2) => number(0)? > number(1)?,
            ("=<", 2) => number(0)? <= number(1)?,
            (">=", 2) => number(0)? >= number(1)?,
            ("=:=", 2) => number(0)? == number(1)?,
            ("=\\=", 2) => number(0)? != number(1)?,
            ("==", 2) => self.store.term(value(0))? == self.store.term(value(1))?,
            ("\\==", 2) => self.store.term(value(0))? != self.store.term(value(1))?,
            ("is", 2) => {
                let result = Term::Int(number(1)?);
                self.store.fit(&args[0], base, &result)?
            }
            ("=" | "\\=", 2) => {
                let (a, b, mark) = (value(0), value(1), self.store.mark());
                let same = self.store.unify(a, b)?;
                if name == "\\=" {
                    self.store.undo(mark);
                }
                same == (name == "=")
            }
            (UNSUPPORTED, 1..) => {
                let could_have_tail = |index: usize| match value(index) {
                    Value::Free(_) => true,
                    Value::Ground(term) => term.as_list().is_some_and(|items| !items.is_empty()),
                    Value::Open(name, ..) => name == "[]",
                };
                if (1..args.len()).all(could_have_tail) {
                    return Err(ProofError::Unsupported(number(0)? as usize));
                }
                false
            }
            ("not", 1) => self.count(&args[0], base, 1)? == 0,
            ("count", 2) => {
                let proofs = Term::Int(self.count(&args[0], base, i64::MAX)?);
                self.store.fit(&args[1], base, &proofs)?
            }
            _ => return Ok(None),
        }))
    }

    /// How many proofs `goal` has, up to `most`. It binds nothing.
    fn count(&mut self, goal: &'a Pattern, base: usize, most: i64) -> Result<i64, ProofError> {
        self.nesting += 1;
        if self.nesting > MAX_DEPTH {
            return Err(ProofError::TooDeep);
        }
        let (floor, mark, goals) = (self.choices.len(), self.store.mark(), self.goals.len());
        self.choose(&[], base, None, Ways::Branches(std::slice::from_ref(goal)));
        let mut proofs = 0;
        while proofs < most && self.search(floor)? {
            proofs += 1;
        }
        self.choices.truncate(floor);
        self.watcher.returned_to(floor);
        self.goals.truncate(goals);
        self.store.undo(mark);
        self.nesting -= 1;
        Ok(proofs)
    }

    fn known(&mut self, name: &'a Name, args: &'a [Pattern], base: usize) -> Ways<'a> {
        self.last_tried = name;
        let facts = self.knowledge.facts;
        let key = |index: usize| match self.store.value(args.get(index)?, base) {
            Value::Ground(term) => Some(term),
            _ => None,
        };
        let first = key(0);
        let rows = match &first {
            Some(first) => facts.with_first(name, args.len(), first),
            None => key(1)
                .map_or_else(|| facts.all(name, args.len()), |s| facts.with_second(name, args.len(), &s)),
        };
        // A goal that binds nothing but `_` needs only one fact. Inside a `count`, each one matters.
        let binds_nothing = |fact: &Fact| {
            let mut pairs = args.iter().zip(fact.args()).enumerate();
            pairs.all(|(index, (arg, value))| {
                matches!(arg, Pattern::Slot(_, true)) || key(index).as_ref() == Some(value)
            })
        };
        if self.skips_repeats && self.nesting == 0 && rows.len() > 1 && binds_nothing(&rows[0]) {
            return Ways::Known(&rows[..1], &[]);
        }
        Ways::Known(rows, self.knowledge.theory.candidates(name, first.as_ref()))
    }

    /// `type(Thing, Class)`: the `kind/2` facts, read through the ontology.
    fn types(&mut self, thing: &'a Pattern, class: &'a Pattern, base: usize) -> Result<Ways<'a>, ProofError> {
        let Knowledge { facts, theory, .. } = self.knowledge;
        let mut pairs: BTreeSet<(&Term, Term)> = BTreeSet::new();
        match (self.store.value(thing, base), self.store.value(class, base)) {
            (Value::Ground(Term::Atom(thing)), Value::Ground(Term::Atom(class))) => {
                let rows = if self.knowledge.is_a(&thing, &class) { vec![Vec::new()] } else { Vec::new() };
                return Ok(Ways::Rows(rows.into_iter()));
            }
            (Value::Free(_), Value::Ground(Term::Atom(class))) => {
                for kind in theory.ontology.kinds(&class) {
                    let things = facts.with_second("kind", 2, &kind.into());
                    pairs.extend(things.iter().map(|fact| (&fact.args()[0], Term::from(&class))));
                }
            }
            (thing, _) => {
                let kinds = match thing {
                    Value::Ground(thing) => facts.with_first("kind", 2, &thing),
                    _ => facts.all("kind", 2),
                };
                for fact in kinds {
                    let lineage =
                        fact.args()[1].as_atom().map_or(&[][..], |kind| theory.ontology.lineage(kind));
                    pairs.extend(lineage.iter().map(|class| (&fact.args()[0], Term::from(class))));
                }
            }
        }
        self.spend(pairs.len())?;
        let rows =
            pairs.into_iter().map(|(thing, class)| vec![Value::Ground(thing.clone()), Value::Ground(class)]);
        Ok(Ways::Rows(rows.collect::<Vec<_>>().into_iter()))
    }

    fn members(&mut self, list: &'a Pattern, base: usize) -> Result<Ways<'a>, ProofError> {
        let rows: Vec<Vec<Value<'a>>> = match self.store.value(list, base) {
            Value::Open(name, items, base) if name == "[]" => {
                items.iter().map(|item| vec![self.store.value(item, base)]).collect()
            }
            Value::Ground(list) => {
                list.as_list().unwrap_or(&[]).iter().map(|item| vec![Value::Ground(item.clone())]).collect()
            }
            _ => Vec::new(),
        };
        self.spend(rows.len())?;
        Ok(Ways::Rows(rows.into_iter()))
    }

    fn push(&mut self, pattern: &'a Pattern, base: usize, rest: Todo) -> Todo {
        self.goals.push(Goal { pattern, base, calls: self.calls, rest });
        Some(self.goals.len() - 1)
    }

    fn choose(&mut self, args: &'a [Pattern], base: usize, rest: Todo, ways: Ways<'a>) {
        self.choices.push(Choice {
            calls: self.calls,
            args,
            base,
            rest,
            ways,
            mark: self.store.mark(),
            goals: self.goals.len(),
        });
    }

    /// Tries the next way of the latest choice.
    fn retry(&mut self) -> Result<Step, ProofError> {
        self.watcher.returned_to(self.choices.len().saturating_sub(1));
        let Some(choice) = self.choices.last_mut() else { return Ok(Step::Backtrack) };
        self.store.undo(choice.mark);
        self.goals.truncate(choice.goals);
        let (args, base, mut todo) = (choice.args, choice.base, choice.rest);
        let mut fits = true;
        self.calls = choice.calls;
        match &mut choice.ways {
            &mut Ways::Known([fact, facts @ ..], rules) => {
                choice.ways = Ways::Known(facts, rules);
                self.watcher.tried(Way::Fact(fact));
                for (arg, value) in args.iter().zip(fact.args()) {
                    fits = fits && self.store.fit(arg, base, value)?;
                }
            }
            &mut Ways::Known(_, [rule, rules @ ..]) => {
                choice.ways = Ways::Known(&[], rules);
                self.calls += 1;
                if self.calls > MAX_CALLS {
                    return Err(ProofError::Endless(rule.head().parts().0.into()));
                }
                let inner = self.store.open(rule.variables.len());
                self.watcher.tried(Way::Rule(rule, inner));
                fits = rule.params.len() == args.len();
                for (arg, param) in args.iter().zip(&rule.params) {
                    fits = fits
                        && self.store.unify(self.store.value(arg, base), self.store.value(param, inner))?;
                }
                todo = self.push(&rule.goal, inner, todo);
            }
            &mut Ways::Branches([branch, branches @ ..]) => {
                choice.ways = Ways::Branches(branches);
                todo = self.push(branch, base, todo);
            }
            Ways::Rows(rows) if rows.len() > 0 => {
                for (arg, value) in args.iter().zip(rows.next().unwrap_or_default()) {
                    fits = fits && self.store.unify(self.store.value(arg, base), value)?;
                }
            }
            _ => {
                self.choices.pop();
                fits = false;
            }
        }
        Ok(if fits { Step::Prove(todo) } else { Step::Backtrack })
    }
}
