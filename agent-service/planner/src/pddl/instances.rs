//! Writes the task for the steps and facts that were reached.
//!
//! Quantifiers are expanded, and what cannot change is decided. A disjunction that is left becomes a
//! derived atom, so a ground condition is never larger than its expansion.

use std::collections::BTreeMap;

use super::ground::{Budget, LITERAL_BYTES, RULE_BYTES, TooLarge};
use super::join::{Join, Scratch, UNBOUND};
use super::problem::key;
use super::reach::Reached;
use super::rules::{Rules, Schema, Ways};
use super::{Action, Derivation, Domain, EQUALS, Formula, Literal, Problem};
use crate::search::Lists;
use crate::{Atom, Axiom, Effect, Operator, Task};

/// What a fact that cannot change has in place of an atom.
const FIXED: Atom = Atom::MAX;

#[derive(Default)]
pub struct Instances {
    pub task: Task,
    /// Each operator's action, and then its objects.
    pub steps: Lists,
    /// Each atom's predicate. An atom that stands for a disjunction has `=`.
    pub families: Vec<u32>,
    pub bytes: usize,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Conjunction {
    needs: Vec<Atom>,
    forbids: Vec<Atom>,
}

struct Writer<'a> {
    rules: &'a Rules<'a>,
    reached: &'a Reached,
    /// By fact.
    atoms: Vec<Atom>,
    disjunctions: BTreeMap<Vec<Conjunction>, Atom>,
    /// What is being written.
    schema: &'a Schema,
    out: Instances,
    budget: Budget,
    /// What the operator or axiom in progress has used so far, and may not keep.
    passing_bytes: usize,
    scratch: Scratch,
    fact: Vec<u32>,
}

impl Conjunction {
    fn len(&self) -> usize {
        self.needs.len() + self.forbids.len()
    }
}

impl Instances {
    pub fn new(
        domain: &Domain,
        problem: &Problem,
        rules: &Rules<'_>,
        reached: &Reached,
        budget: Budget,
    ) -> Result<Self, TooLarge> {
        let Reached { facts, steps, costs, .. } = reached;
        let mut out = Self { bytes: facts.bytes(), ..Self::default() };
        let mut atoms = vec![FIXED; facts.count() as usize];
        for fact in
            (reached.fixed..facts.count()).filter(|&fact| facts.get(fact)[0] < domain.predicates.count())
        {
            atoms[fact as usize] = out.atom(facts.get(fact)[0]);
        }
        out.task.start = (0..reached.started - reached.fixed).collect();
        let (goal, schemas) = rules.schemas.split_last().expect("the goal has a schema");
        let mut writer = Writer {
            rules,
            reached,
            atoms,
            disjunctions: BTreeMap::new(),
            schema: goal,
            out,
            budget,
            passing_bytes: 0,
            scratch: Scratch::new(rules.most_variables()),
            fact: Vec::new(),
        };

        let mut order: Vec<u32> = (0..steps.len()).collect();
        order.sort_unstable_by_key(|&step| &steps[step]);
        for step in order {
            let (action, objects) = (steps[step][0], &steps[step][1..]);
            let write =
                |writer: &mut Writer<'_>| writer.operator(&domain.actions[action], costs[step as usize]);
            if let Some(operator) = writer.with(&schemas[action as usize], objects, write)? {
                writer.out.task.operators.push(operator);
                writer.out.steps.push(steps[step].iter().copied());
            }
        }
        for (derivation, schema) in domain.derivations.iter().zip(&schemas[domain.actions.count() as usize..])
        {
            for &fact in facts.all(derivation.predicate) {
                writer.with(schema, &facts.get(fact)[1..], |writer| writer.derive(fact, derivation))?;
            }
        }
        let wanted = writer.with(goal, &[], |writer| writer.conjunction([&problem.goal]))?;
        let mut out = writer.out;
        // One more atom, which nothing adds, stands for a goal that can never be met.
        let wanted =
            wanted.unwrap_or_else(|| Conjunction { needs: vec![out.atom(EQUALS)], forbids: Vec::new() });
        (out.task.wanted, out.task.unwanted) = (wanted.needs, wanted.forbids);
        Ok(out)
    }

    fn atom(&mut self, family: u32) -> Atom {
        self.families.push(family);
        self.task.atoms += 1;
        self.task.atoms as Atom - 1
    }
}

impl<'a> Writer<'a> {
    /// Does `write` with the first variables of `schema` bound to `objects`.
    fn with<T>(
        &mut self,
        schema: &'a Schema,
        objects: &[u32],
        write: impl FnOnce(&mut Self) -> Result<T, TooLarge>,
    ) -> Result<T, TooLarge> {
        (self.schema, self.passing_bytes) = (schema, 0);
        self.scratch.binding[..objects.len()].copy_from_slice(objects);
        let written = write(self);
        self.scratch.binding[..objects.len()].fill(UNBOUND);
        written
    }

    fn exceeded(&self) -> TooLarge {
        self.budget.exceeded(&self.schema.part, self.reached.steps.len())
    }

    /// Counts one try, and `bytes` until the next operator or derived fact.
    fn borrow(&mut self, bytes: usize) -> Result<(), TooLarge> {
        self.passing_bytes += bytes;
        self.budget.tries_left = self.budget.tries_left.saturating_sub(1);
        let fits = self.budget.tries_left > 0 && self.out.bytes + self.passing_bytes <= self.budget.bytes;
        if fits { Ok(()) } else { Err(self.exceeded()) }
    }

    /// Counts an operator, effect or axiom for good.
    fn keep(&mut self, literals: usize) -> Result<(), TooLarge> {
        self.out.bytes += RULE_BYTES + LITERAL_BYTES * literals;
        self.borrow(0)
    }

    /// None if the step's precondition can never hold.
    fn operator(&mut self, action: &Action, cost: u32) -> Result<Option<Operator>, TooLarge> {
        let changes = &self.rules.changes;
        let was_joined = |part: &&Formula| matches!(part, Formula::Literal(literal) if !changes[literal.predicate as usize]);
        let open = action.precondition.conjuncts().iter().filter(|part| !was_joined(part));
        let Some(precondition) = self.conjunction(open)? else { return Ok(None) };
        let mut always = Effect::default();
        self.change(&action.effect, &mut always)?;

        let mut sometimes: BTreeMap<Conjunction, Effect> = BTreeMap::new();
        for (effect, ways) in action.effects.iter().zip(&self.schema.effects) {
            self.each(ways, &effect.variables, |writer| {
                if let Some(condition) = writer.conjunction(effect.conditions.iter().map(|part| &**part))? {
                    writer.borrow(size_of::<(Conjunction, Effect)>())?;
                    let into = if condition.len() == 0 {
                        &mut always
                    } else {
                        sometimes.entry(condition).or_default()
                    };
                    writer.change(&effect.literals, into)?;
                }
                Ok(true)
            })?;
        }
        let mut effects = Vec::new();
        for (condition, effect) in sometimes {
            let changed = effect.adds.len() + effect.deletes.len();
            if changed > 0 {
                self.keep(precondition.len() + condition.len() + changed)?;
                effects.push(Effect { needs: condition.needs, forbids: condition.forbids, ..effect });
            }
        }
        self.keep(action.arity + precondition.len() + always.adds.len() + always.deletes.len())?;
        let (Conjunction { needs, forbids }, Effect { adds, deletes, .. }) = (precondition, always);
        Ok(Some(Operator { needs, forbids, adds, deletes, effects, cost }))
    }

    /// A fact that was never reached is always false, so it need not be deleted.
    fn change(&mut self, literals: &[Literal], into: &mut Effect) -> Result<(), TooLarge> {
        for literal in literals {
            let list = if literal.positive { &mut into.adds } else { &mut into.deletes };
            list.extend(self.find(literal));
        }
        self.borrow(size_of::<Atom>() * literals.len())
    }

    fn derive(&mut self, fact: u32, derivation: &Derivation) -> Result<(), TooLarge> {
        let facts = &self.reached.facts;
        // Another derivation of the same predicate, with other types, may have reached the fact.
        let mut typings = self.schema.sorts.iter().zip(&facts.get(fact)[1..]);
        if typings.all(|(&sort, &object)| facts.find(&[sort, object]).is_some()) {
            let bodies = self.alternatives(&derivation.body)?;
            self.add_axioms(self.atoms[fact as usize], &bodies)?;
        }
        Ok(())
    }

    fn add_axioms(&mut self, head: Atom, bodies: &[Conjunction]) -> Result<(), TooLarge> {
        for body in bodies {
            // The search also makes a rule for the failure of each literal.
            self.keep(4 * body.len())?;
            self.out.task.axioms.push(Axiom {
                head,
                needs: body.needs.clone(),
                forbids: body.forbids.clone(),
            });
        }
        Ok(())
    }

    /// The atom of a literal's fact, or `FIXED`. None if the fact is never true.
    fn find(&mut self, literal: &Literal) -> Option<Atom> {
        self.fact.clear();
        self.fact.extend(key(literal.predicate, &literal.arguments, &self.scratch.binding));
        self.reached.facts.find(&self.fact).map(|fact| self.atoms[fact as usize])
    }

    /// None if the parts can never all hold.
    fn conjunction<'f>(
        &mut self,
        parts: impl IntoIterator<Item = &'f Formula>,
    ) -> Result<Option<Conjunction>, TooLarge> {
        let mut all = Conjunction::default();
        for part in parts {
            if !self.conjoin(part, &mut all)? {
                return Ok(None);
            }
        }
        Ok(Some(all))
    }

    /// Adds what a formula needs, and says whether it can ever hold.
    fn conjoin(&mut self, formula: &Formula, all: &mut Conjunction) -> Result<bool, TooLarge> {
        self.borrow(size_of::<Atom>())?;
        match formula {
            Formula::Literal(literal) => match self.find(literal) {
                None => return Ok(!literal.positive),
                Some(FIXED) => return Ok(literal.positive),
                Some(atom) if literal.positive => all.needs.push(atom),
                Some(atom) => all.forbids.push(atom),
            },
            Formula::All(parts) => {
                for part in parts {
                    if !self.conjoin(part, all)? {
                        return Ok(false);
                    }
                }
            }
            Formula::Forall(variables, body) => {
                let (ways, variables) =
                    (&self.schema.quantifiers[&variables.start], Vec::from_iter(variables.clone()));
                return self.each(ways, &variables, |writer| writer.conjoin(body, all));
            }
            Formula::Any(_) | Formula::Exists(..) => match self.alternatives(formula)? {
                none if none.is_empty() => return Ok(false),
                mut only if only.len() == 1 => {
                    all.needs.append(&mut only[0].needs);
                    all.forbids.append(&mut only[0].forbids);
                }
                several => all.needs.push(self.disjunction(several)?),
            },
        }
        Ok(true)
    }

    /// The formula holds when any of these does.
    fn alternatives(&mut self, formula: &Formula) -> Result<Vec<Conjunction>, TooLarge> {
        let mut any = Vec::new();
        if !self.disjoin(formula, &mut any)? {
            return Ok(vec![Conjunction::default()]);
        }
        any.sort_unstable();
        any.dedup();
        Ok(any)
    }

    /// Adds a formula's alternatives, and says whether it can ever fail.
    fn disjoin(&mut self, formula: &Formula, any: &mut Vec<Conjunction>) -> Result<bool, TooLarge> {
        match formula {
            Formula::Any(parts) => {
                for part in parts {
                    if !self.disjoin(part, any)? {
                        return Ok(false);
                    }
                }
            }
            Formula::Exists(variables, body) => {
                let (ways, variables) =
                    (&self.schema.quantifiers[&variables.start], Vec::from_iter(variables.clone()));
                return self.each(ways, &variables, |writer| writer.disjoin(body, any));
            }
            _ => match self.conjunction([formula])? {
                None => {}
                Some(certain) if certain.len() == 0 => return Ok(false),
                Some(alternative) => {
                    self.borrow(2 * size_of::<Conjunction>())?;
                    any.push(alternative);
                }
            },
        }
        Ok(true)
    }

    /// Equal disjunctions share an atom.
    fn disjunction(&mut self, alternatives: Vec<Conjunction>) -> Result<Atom, TooLarge> {
        if let Some(&atom) = self.disjunctions.get(&alternatives) {
            return Ok(atom);
        }
        let atom = self.out.atom(EQUALS);
        self.add_axioms(atom, &alternatives)?;
        self.disjunctions.insert(alternatives, atom);
        Ok(atom)
    }

    /// Binds `variables` to each solution of `ways` in turn, until `visit` says false.
    fn each(
        &mut self,
        ways: &Ways,
        variables: &[u32],
        mut visit: impl FnMut(&mut Self) -> Result<bool, TooLarge>,
    ) -> Result<bool, TooLarge> {
        let room = self.budget.bytes.saturating_sub(self.out.bytes + self.passing_bytes);
        let (mut rows, row_bytes) = (Lists::default(), size_of::<u32>() * (2 + variables.len()));
        for literals in &ways.lists {
            let found = &mut |binding: &[u32]| {
                rows.push(variables.iter().map(|&variable| binding[variable as usize]));
                rows.len() as usize * row_bytes <= room
            };
            let (facts, scratch, tries_left) =
                (&self.reached.facts, &mut self.scratch, &mut self.budget.tries_left);
            if !(Join { facts, literals, newest: u32::MAX, trigger: None, scratch, tries_left, found }).run()
            {
                return Err(self.exceeded());
            }
        }
        let bytes = rows.len() as usize * row_bytes;
        self.borrow(bytes)?;
        let mut order: Vec<u32> = (0..rows.len()).collect();
        order.sort_unstable_by_key(|&row| &rows[row]);
        order.dedup_by_key(|row| &rows[*row]);
        let mut goes_on = true;
        for row in order {
            for (&variable, &object) in variables.iter().zip(&rows[row]) {
                self.scratch.binding[variable as usize] = object;
            }
            goes_on = visit(self)?;
            if !goes_on {
                break;
            }
        }
        for &variable in variables {
            self.scratch.binding[variable as usize] = UNBOUND;
        }
        self.passing_bytes -= bytes;
        Ok(goes_on)
    }
}
