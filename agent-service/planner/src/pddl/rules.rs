//! Relaxes a domain to rules over plain lists of literals, which joins can run.
//!
//! A rule may ask less than its formula does, but never more. What it lets through is tested exactly
//! when the task is written.

use std::collections::BTreeMap;

use super::ground::{Budget, Part, TooLarge};
use super::{Action, Argument, Derivation, Domain, Formula, Literal, Problem, Variable};

/// Disjunctions that would multiply to more joins than this are left to the exact test.
const MAX_WAYS: usize = 16;

pub struct Rules<'a> {
    /// By predicate: whether it can change. After the domain's come those for sorts and for
    /// possible steps.
    pub changes: Vec<bool>,
    /// The fixed predicate that holds of the objects of any of these types.
    pub sorts: BTreeMap<&'a [u32], u32>,
    /// The actions, then the derivations, and then the goal.
    pub schemas: Vec<Schema>,
    pub rules: Vec<Rule>,
}

pub struct Schema {
    pub part: Part,
    /// Each variable's sort.
    pub sorts: Vec<u32>,
    /// By a quantifier's first variable: the values that might meet an `exists` or break a `forall`.
    pub quantifiers: BTreeMap<u32, Ways>,
    /// For each of an action's conditional effects, the values for which it might fire.
    pub effects: Vec<Ways>,
}

pub struct Rule {
    pub schema: usize,
    pub body: Vec<Literal>,
    pub heads: Vec<Literal>,
    /// Whether each solution is a different step of the action.
    pub is_step: bool,
}

/// Whenever a formula holds, so do all the literals of one of these lists.
#[derive(Clone)]
pub struct Ways {
    pub lists: Vec<Vec<Literal>>,
    /// Whether they have variables of a quantifier within the formula.
    is_open: bool,
}

impl Ways {
    fn only(literals: Vec<Literal>) -> Self {
        Self { lists: vec![literals], is_open: false }
    }

    /// Leaves `other` out if the lists, or the solutions of two quantifiers, would multiply.
    fn and(mut self, other: Self) -> Self {
        if self.lists.len() * other.lists.len() > MAX_WAYS || (self.is_open && other.is_open) {
            return self;
        }
        self.is_open |= other.is_open;
        if let [only] = &other.lists[..] {
            self.lists.iter_mut().for_each(|list| list.extend_from_slice(only));
        } else {
            let each =
                |first: Vec<Literal>| other.lists.iter().map(move |second| [&first[..], second].concat());
            self.lists = self.lists.into_iter().flat_map(each).collect();
        }
        self
    }

    fn bytes(&self) -> usize {
        self.lists
            .iter()
            .flatten()
            .map(|literal| size_of::<Literal>() + size_of_val(&literal.arguments[..]))
            .sum()
    }
}

fn fact(predicate: u32, variables: impl Iterator<Item = u32>) -> Literal {
    Literal { positive: true, predicate, arguments: variables.map(Argument::Variable).collect(), at: 0..0 }
}

fn positives(literals: &[Literal]) -> Vec<Literal> {
    literals.iter().filter(|literal| literal.positive).cloned().collect()
}

impl Schema {
    fn typing(&self, variables: impl Iterator<Item = u32>) -> Ways {
        Ways::only(
            variables.map(|variable| fact(self.sorts[variable as usize], [variable].into_iter())).collect(),
        )
    }
}

impl<'a> Rules<'a> {
    pub fn new(domain: &'a Domain, problem: &'a Problem, budget: &mut Budget) -> Result<Self, TooLarge> {
        let mut changes: Vec<bool> =
            domain.predicates.iter().map(|(_, predicate)| predicate.is_derived).collect();
        for (_, Action { effect, effects, .. }) in domain.actions.iter() {
            for literal in effect.iter().chain(effects.iter().flat_map(|effect| &effect.literals)) {
                changes[literal.predicate as usize] = true;
            }
        }
        let mut rules = Self { changes, sorts: BTreeMap::new(), schemas: Vec::new(), rules: Vec::new() };
        for (name, action) in domain.actions.iter() {
            let schema = rules.schema(Part::Action(name.into()), &action.variables);
            rules.add_action(schema, action, budget)?;
        }
        for Derivation { predicate, variables, body, .. } in &domain.derivations {
            let mut schema =
                rules.schema(Part::Derived(domain.predicates.name(*predicate).into()), variables);
            let arguments = 0..domain.predicates[*predicate].arity as u32;
            let ways = rules.ways(&schema, body, true).and(schema.typing(arguments.clone()));
            rules.add_rules(ways, &[fact(*predicate, arguments)], false);
            rules.add_quantifiers(&mut schema, body, budget)?;
            rules.schemas.push(schema);
        }
        let mut goal = rules.schema(Part::Goal, &problem.variables);
        rules.add_quantifiers(&mut goal, &problem.goal, budget)?;
        rules.schemas.push(goal);
        Ok(rules)
    }

    pub fn most_variables(&self) -> usize {
        self.schemas.iter().map(|schema| schema.sorts.len()).max().unwrap_or(0)
    }

    fn predicate(changes: &mut Vec<bool>, can_change: bool) -> u32 {
        changes.push(can_change);
        changes.len() as u32 - 1
    }

    fn schema(&mut self, part: Part, variables: &'a [Variable]) -> Schema {
        let sort = |variable: &'a Variable| {
            *self.sorts.entry(&variable.types).or_insert_with(|| Self::predicate(&mut self.changes, false))
        };
        let sorts = variables.iter().map(sort).collect();
        Schema { part, sorts, quantifiers: BTreeMap::new(), effects: Vec::new() }
    }

    /// The rules belong to the next schema.
    fn add_rules(&mut self, ways: Ways, heads: &[Literal], is_step: bool) {
        let schema = self.schemas.len();
        self.rules.extend(ways.lists.into_iter().map(|body| Rule {
            schema,
            body,
            heads: heads.to_vec(),
            is_step,
        }));
    }

    fn add_action(
        &mut self,
        mut schema: Schema,
        action: &Action,
        budget: &mut Budget,
    ) -> Result<(), TooLarge> {
        let parameters = 0..action.arity as u32;
        let mut possible =
            self.ways(&schema, &action.precondition, true).and(schema.typing(parameters.clone()));
        // A step becomes a fact if it could be found twice, or if its effects are to be joined with it.
        if possible.lists.len() > 1 || possible.is_open || !action.effects.is_empty() {
            let step = vec![fact(Self::predicate(&mut self.changes, true), parameters)];
            self.add_rules(possible, &step, false);
            possible = Ways::only(step);
        }
        self.add_quantifiers(&mut schema, &action.precondition, budget)?;
        for effect in &action.effects {
            let conditions = effect.conditions.iter().map(|condition| self.ways(&schema, condition, true));
            let ways = conditions.fold(schema.typing(effect.variables.iter().copied()), Ways::and);
            let heads = positives(&effect.literals);
            if !heads.is_empty() {
                self.add_rules(possible.clone().and(ways.clone()), &heads, false);
            }
            spend(budget, 2 * ways.bytes(), &schema.part)?;
            schema.effects.push(ways);
            for condition in &effect.conditions {
                self.add_quantifiers(&mut schema, condition, budget)?;
            }
        }
        self.add_rules(possible, &positives(&action.effect), true);
        self.schemas.push(schema);
        Ok(())
    }

    fn add_quantifiers(
        &self,
        schema: &mut Schema,
        formula: &Formula,
        budget: &mut Budget,
    ) -> Result<(), TooLarge> {
        let mut result = Ok(());
        formula.walk(&mut |part| {
            if let Formula::Forall(variables, _) | Formula::Exists(variables, _) = part
                && result.is_ok()
                && !schema.quantifiers.contains_key(&variables.start)
            {
                let ways = self.ways(schema, part, matches!(part, Formula::Exists(..)));
                result = spend(budget, ways.bytes(), &schema.part);
                schema.quantifiers.insert(variables.start, ways);
            }
        });
        result
    }

    /// The ways for a formula to hold, or else to fail. They include every literal among its conjuncts
    /// that cannot change.
    fn ways(&self, schema: &Schema, formula: &Formula, holds: bool) -> Ways {
        let always = || Ways::only(Vec::new());
        match (formula, holds) {
            (Formula::Literal(literal), _) => {
                let positive = literal.positive == holds;
                let is_testable = positive || !self.changes[literal.predicate as usize];
                Ways::only(is_testable.then(|| Literal { positive, ..literal.clone() }).into_iter().collect())
            }
            (Formula::All(parts), true) | (Formula::Any(parts), false) => {
                parts.iter().map(|part| self.ways(schema, part, holds)).fold(always(), Ways::and)
            }
            (Formula::Any(parts), true) | (Formula::All(parts), false) => {
                let mut any = Ways { lists: Vec::new(), is_open: false };
                for Ways { lists, is_open } in parts.iter().map(|part| self.ways(schema, part, holds)) {
                    if any.lists.len() + lists.len() > MAX_WAYS || lists.iter().any(Vec::is_empty) {
                        return always();
                    }
                    any.lists.extend(lists);
                    any.is_open |= is_open;
                }
                any
            }
            (Formula::Exists(variables, body), true) | (Formula::Forall(variables, body), false) => {
                Ways { is_open: true, ..self.ways(schema, body, holds).and(schema.typing(variables.clone())) }
            }
            (Formula::Forall(..), true) | (Formula::Exists(..), false) => always(),
        }
    }
}

fn spend(budget: &mut Budget, bytes: usize, part: &Part) -> Result<(), TooLarge> {
    budget.bytes = budget.bytes.checked_sub(bytes).ok_or_else(|| budget.exceeded(part, 0))?;
    Ok(())
}
