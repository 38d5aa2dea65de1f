//! Writes a domain's conditions and effects in the rule language.

use std::ops::Range;

use troupe_planner::pddl::{Argument, Domain, EQUALS, Effect, Formula, Literal, Variable};

use super::ids::Ids;

/// For the formulas of one action or derivation.
pub(super) struct Goals<'a> {
    pub domain: &'a Domain,
    pub ids: &'a Ids,
    pub variables: &'a [Variable],
    /// Each variable's name in the pack.
    pub names: &'a [String],
}

/// A goal's text, and where it was written if that is one place.
type Goal<'a> = (String, Option<&'a Range<usize>>);

pub(super) fn fact(name: &str, arguments: &[String]) -> String {
    if arguments.is_empty() { name.into() } else { format!("{name}({})", arguments.join(", ")) }
}

fn either(alternatives: &[String]) -> String {
    match alternatives {
        [] => "false".into(),
        [only] => only.clone(),
        _ => format!("({})", alternatives.join(" ; ")),
    }
}

impl<'a> Goals<'a> {
    /// Goals that give values to `variables` for which all the formulas hold, or else all fail.
    ///
    /// Facts go first, so that they give a value to any parameter that a pack's own `typed` leaves out.
    /// Types then give one to the rest, before anything is tested.
    pub fn list(
        &self,
        variables: impl IntoIterator<Item = u32>,
        formulas: impl IntoIterator<Item = &'a Formula>,
        holds: bool,
    ) -> Vec<Goal<'a>> {
        let (mut variables, mut todo) = (Vec::from_iter(variables), Vec::from_iter(formulas));
        let (mut facts, mut tests) = (Vec::new(), Vec::new());
        todo.reverse();
        while let Some(formula) = todo.pop() {
            match (formula, holds) {
                (Formula::Literal(literal), _) => {
                    let binds = literal.positive == holds && literal.predicate != EQUALS;
                    if binds { &mut facts } else { &mut tests }
                        .push((self.literal(literal, holds), Some(&literal.at)));
                }
                (Formula::All(parts), true) | (Formula::Any(parts), false) => todo.extend(parts.iter().rev()),
                (Formula::Exists(inner, body), true) | (Formula::Forall(inner, body), false) => {
                    variables.extend(inner.clone());
                    todo.push(body);
                }
                (Formula::Any(parts), true) | (Formula::All(parts), false) => tests.push((
                    either(&Vec::from_iter(parts.iter().map(|part| self.text([], [part], holds)))),
                    None,
                )),
                (Formula::Forall(..), true) | (Formula::Exists(..), false) => {
                    tests.push((format!("not ({})", self.text([], [formula], !holds)), None))
                }
            }
        }
        let typings = variables.into_iter().map(|variable| self.typing(variable as usize));
        facts.into_iter().chain(typings).chain(tests).collect()
    }

    /// The same as one condition.
    pub fn text(
        &self,
        variables: impl IntoIterator<Item = u32>,
        formulas: impl IntoIterator<Item = &'a Formula>,
        holds: bool,
    ) -> String {
        let goals = Vec::from_iter(self.list(variables, formulas, holds).into_iter().map(|(goal, _)| goal));
        if goals.is_empty() { "true".into() } else { goals.join(", ") }
    }

    pub fn effect(&self, Effect { variables, conditions, literals }: &'a Effect) -> String {
        let when = self.text(variables.iter().copied(), conditions.iter().map(|part| &**part), true);
        let then = Vec::from_iter(literals.iter().map(|literal| self.literal(literal, true)));
        format!("forall(({when}), ({}))", then.join(", "))
    }

    /// A library's class keeps its own parents, so one that the domain puts under a type is named too.
    fn typing(&self, variable: usize) -> Goal<'a> {
        let (Variable { types, at, .. }, name) = (&self.variables[variable], &self.names[variable]);
        let fits = |&(id, kind): &(&String, u32)| {
            let is_below = || self.domain.ancestry(&[kind]).iter().any(|above| types.contains(above));
            types.contains(&kind)
                || (kind == 0 && types.is_empty())
                || (self.ids.library_classes.contains(id) && is_below())
        };
        let classes = self.ids.classes.iter().zip(0..).filter(fits);
        (either(&Vec::from_iter(classes.map(|(class, _)| format!("type({name}, {class})")))), Some(at))
    }

    /// The literal if `holds`, and otherwise its opposite.
    pub fn literal(&self, literal: &Literal, holds: bool) -> String {
        let argument = |argument: &Argument| match *argument {
            Argument::Variable(variable) => self.names[variable as usize].clone(),
            Argument::Object(constant) => self.ids.constants[constant as usize].clone(),
        };
        let arguments: Vec<String> = literal.arguments.iter().map(argument).collect();
        let fact = fact(&self.ids.predicates[literal.predicate as usize], &arguments);
        match (literal.predicate, literal.positive == holds) {
            (EQUALS, true) => arguments.join(" = "),
            (EQUALS, false) => arguments.join(" \\= "),
            (_, true) => fact,
            (_, false) => format!("not {fact}"),
        }
    }
}
