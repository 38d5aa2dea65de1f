//! Reads conditions and effects, and names whatever is richer than the subset.

use std::ops::Range;
use std::sync::Arc;

use troupe_diagnostics::{Code, suggestion};
use troupe_language::counted;

use super::domain::OBJECT;
use super::syntax::{Expr, Found, Read, amount, typed};
use super::{
    Action, Argument, Cost, Domain, EQUALS, Effect, Formula, Literal, Names, Object, Predicate, Variable,
};

/// Grounding recurses once for each.
const MAX_VISIBLE_VARIABLES: usize = 100;

/// The names that a formula may use.
pub(super) struct Scope<'a> {
    domain: &'a Domain,
    objects: &'a Names<Object>,
    /// All that have been declared so far.
    pub variables: Vec<Variable>,
    /// Those that may be used here, the innermost last.
    visible: Vec<u32>,
}

/// Reads each part of any nest of `and`s.
pub(super) fn conjuncts(expr: &Expr, found: &mut Found, read: &mut impl FnMut(&Expr) -> Read<()>) {
    match (expr.call(), expr.list()) {
        (Some(("and", _, parts)), _) => parts.iter().for_each(|part| conjuncts(part, found, read)),
        (_, Some([])) => {}
        _ => drop(found.attempt(|_| read(expr))),
    }
}

pub(super) fn is_total_cost(expr: &Expr) -> bool {
    matches!((expr.call(), expr.word()), (Some(("total-cost", _, [])), _) | (_, Some("total-cost")))
}

fn feature(word: &str) -> Option<&'static str> {
    Some(match word {
        "intends" => "characters' intentions",
        "preference" => "preferences",
        "oneof" | "probabilistic" | "unknown" => "nondeterministic effects",
        "<" | ">" | "<=" | ">=" | "+" | "-" | "*" | "/" => "numeric fluents",
        "increase" | "decrease" | "assign" | "scale-up" | "scale-down" => "numeric fluents",
        _ => return None,
    })
}

/// The form of a word that joins or governs formulas.
fn usage(word: &str) -> Option<&'static str> {
    Some(match word {
        "and" => "(and CONDITION ...)",
        "or" => "(or CONDITION ...)",
        "not" => "(not CONDITION)",
        "imply" => "(imply CONDITION CONDITION)",
        "exists" => "(exists (?x - TYPE) CONDITION)",
        "forall" => "(forall (?x - TYPE) BODY)",
        "when" => "(when CONDITION EFFECT)",
        _ => return None,
    })
}

impl<'a> Scope<'a> {
    pub fn new(domain: &'a Domain, objects: &'a Names<Object>) -> Self {
        Self { domain, objects, variables: Vec::new(), visible: Vec::new() }
    }

    /// Makes a list of typed variables visible. They hide any earlier ones of the same names.
    pub fn declare(&mut self, list: &Expr, items: &[Expr]) -> Read<Range<u32>> {
        let (first, items) = (self.variables.len(), typed(items)?);
        if self.visible.len() + items.len() > MAX_VISIBLE_VARIABLES {
            let message =
                format!("at most {MAX_VISIBLE_VARIABLES} parameters and variables may be in use at once");
            return Err(list.mistake(
                Code::OutOfRange,
                message,
                "split the action or condition into several",
            ));
        }
        for (variable, types) in items {
            let name = variable.variable()?;
            if self.variables[first..].iter().any(|earlier| earlier.name == name) {
                return Err(variable.twice(name));
            }
            let types =
                types.iter().map(|kind| kind.name().and_then(|_| self.domain.types.find(kind, "type")));
            let mut types: Vec<u32> = types.collect::<Read<_>>()?;
            if types.contains(&OBJECT) {
                types.clear();
            }
            self.variables.push(Variable { name: name.into(), types, at: variable.at.clone() });
        }
        let declared = first as u32..self.variables.len() as u32;
        self.visible.extend(declared.clone());
        Ok(declared)
    }

    /// Does `read` with a quantifier's variables visible.
    fn quantified<T>(&mut self, list: &Expr, read: impl FnOnce(&mut Self, Range<u32>) -> T) -> Read<T> {
        let items = list.list().ok_or_else(|| list.expected("a list of variables", "(?x - block)"))?;
        let (outer, variables) = (self.visible.len(), self.declare(list, items)?);
        let body = read(self, variables);
        self.visible.truncate(outer);
        Ok(body)
    }

    /// The condition if `holds`, and otherwise its negation.
    pub fn condition(&mut self, expr: &Expr, holds: bool, found: &mut Found) -> Formula {
        let read = |found: &mut Found| match expr.call().filter(|_| !self.is_declared_fact(expr)) {
            _ if expr.list().is_some_and(<[_]>::is_empty) => Ok(Formula::joined(holds, [])),
            Some((word @ ("and" | "or"), _, parts)) => {
                let parts = parts.iter().map(|part| self.condition(part, holds, found));
                Ok(Formula::joined((word == "and") == holds, parts))
            }
            Some(("not", _, [inner])) => Ok(self.condition(inner, !holds, found)),
            Some(("imply", _, [given, then])) => {
                let parts = [self.condition(given, !holds, found), self.condition(then, holds, found)];
                Ok(Formula::joined(!holds, parts))
            }
            Some((word @ ("forall" | "exists"), _, [list, body])) => {
                self.quantified(list, |scope, variables| match scope.condition(body, holds, found) {
                    body if variables.is_empty() => body,
                    body if (word == "forall") == holds => Formula::Forall(variables, Box::new(body)),
                    body => Formula::Exists(variables, Box::new(body)),
                })
            }
            _ => self.atom(expr).map(|atom| Formula::Literal(Literal { positive: holds, ..atom })),
        };
        let mut formula = found.attempt(read).unwrap_or_default();
        if let (Formula::Literal(literal), Some(("not", ..))) = (&mut formula, expr.call()) {
            literal.at = expr.at.clone();
        }
        formula
    }

    /// Adds an effect to `action`, under the variables and conditions of `around`.
    pub fn effect(&mut self, expr: &Expr, mut around: Effect, action: &mut Action, found: &mut Found) {
        let is_plain = around.variables.is_empty() && around.conditions.is_empty();
        let (mut parts, mut literals) = (vec![expr], Vec::new());
        while let Some(part) = parts.pop() {
            found.attempt(|found| {
                match part.call().filter(|_| !self.is_declared_fact(part)) {
                    _ if part.list().is_some_and(<[_]>::is_empty) => {}
                    Some(("and", _, inner)) => parts.extend(inner.iter().rev()),
                    Some(("when", _, [condition, body])) => {
                        let mut inner = around.clone();
                        inner.conditions.push(Arc::new(self.condition(condition, true, found)));
                        self.effect(body, inner, action, found);
                    }
                    Some(("forall", _, [list, body])) => self.quantified(list, |scope, variables| {
                        let mut inner = around.clone();
                        inner.variables.extend(variables);
                        scope.effect(body, inner, action, found);
                    })?,
                    Some(("increase", head, [total, by])) if is_total_cost(total) => {
                        if !is_plain {
                            return Err(head.unsupported("costs under `when` or `forall`"));
                        }
                        action.costs.push(self.cost(by)?);
                    }
                    _ => literals.push(self.fact(part)?),
                }
                Ok(())
            });
        }
        if is_plain {
            action.effect.extend(literals);
        } else if !literals.is_empty() {
            around.literals = literals;
            action.effects.push(around);
        }
    }

    /// A literal that can be made true.
    pub fn fact(&self, expr: &Expr) -> Read<Literal> {
        if let Some(("not", _, [inner])) = expr.call() {
            let literal = self.fact(inner)?;
            return Ok(Literal { positive: !literal.positive, at: expr.at.clone(), ..literal });
        }
        let literal = self.atom(expr)?;
        if literal.predicate == EQUALS {
            return Err(expr.mistake(
                Code::Pddl,
                "`=` can only be tested",
                "use it in a precondition or a goal",
            ));
        }
        if self.domain.predicates[literal.predicate].is_derived {
            let message = format!(
                "`{}` is derived, so it can only be tested",
                self.domain.predicates.name(literal.predicate)
            );
            return Err(expr.mistake(
                Code::Clash,
                message,
                "state or change the facts that it is derived from",
            ));
        }
        Ok(literal)
    }

    /// A domain may name a predicate `exists`, for example.
    fn is_declared_fact(&self, expr: &Expr) -> bool {
        expr.call().is_some_and(|(word, _, rest)| {
            rest.iter().all(|part| part.word().is_some()) && self.domain.predicates.number(word).is_some()
        })
    }

    fn atom(&self, expr: &Expr) -> Read<Literal> {
        let Some((word, head, rest)) = expr.call() else { return Err(expr.expected("a fact", "(on a b)")) };
        let is_plain = self.is_declared_fact(expr);
        if !is_plain && let Some(usage) = usage(word) {
            let help = format!(
                "write `{usage}`; an effect may hold `and`, `forall` and `when`, and a condition all but `when`"
            );
            return Err(head.mistake(Code::Pddl, format!("`{word}` cannot be used like this here"), help));
        } else if !is_plain && let Some(feature) = feature(word) {
            return Err(head.unsupported(&format!("{feature} (`{word}`)")));
        } else if !is_plain && word == "=" {
            return Err(head.unsupported("numeric fluents (`=` of a function)"));
        }
        let (predicate, arguments) = self.applied(&self.domain.predicates, "predicate", head, rest)?;
        Ok(Literal { positive: true, predicate, arguments, at: expr.at.clone() })
    }

    fn cost(&self, expr: &Expr) -> Read<Cost> {
        if expr.word().is_some() {
            return amount(expr).map(Cost::Number);
        }
        self.function(expr).map(|(function, arguments)| Cost::Function(function, arguments))
    }

    pub fn function(&self, expr: &Expr) -> Read<(u32, Vec<Argument>)> {
        match expr.call() {
            None => Err(expr.expected("a function", "(distance a b)")),
            Some((word, head, _)) if feature(word).is_some() || word == "total-cost" => {
                Err(head.unsupported(&format!("numeric fluents (`{word}` in a cost)")))
            }
            Some((_, head, rest)) => self.applied(&self.domain.functions, "function", head, rest),
        }
    }

    fn applied(
        &self,
        among: &Names<Predicate>,
        what: &str,
        head: &Expr,
        rest: &[Expr],
    ) -> Read<(u32, Vec<Argument>)> {
        let number = among.find(head, what)?;
        let arity = among[number].arity;
        if arity != rest.len() {
            let message = format!("`{}` takes {}", among.name(number), counted(arity, "argument"));
            return Err(head.mistake(Code::UnknownPredicate, message, format!("here it has {}", rest.len())));
        }
        Ok((number, rest.iter().map(|argument| self.argument(argument)).collect::<Read<_>>()?))
    }

    fn argument(&self, expr: &Expr) -> Read<Argument> {
        match expr.word() {
            Some(word) if word.starts_with('?') => {
                let names =
                    self.visible.iter().map(|&variable| self.variables[variable as usize].name.as_str());
                let place = names.clone().rposition(|name| name == word).ok_or_else(|| {
                    let message = format!("no parameter is named \"{word}\"");
                    expr.mistake(Code::UnknownName, message, suggestion(word, names))
                })?;
                Ok(Argument::Variable(self.visible[place]))
            }
            Some(_) => self.objects.find(expr, "object or constant").map(Argument::Object),
            None => Err(expr.expected("an object or a variable", "?truck")),
        }
    }
}
