//! Reads conditions and effects into lists of literals, and names whatever is richer than that.

use std::ops::Range;

use troupe_diagnostics::Code;
use troupe_language::counted;

use super::syntax::{Expr, Found, Read, amount};
use super::{Domain, Names, Object, Parameter, Predicate};

/// The number of the predicate `=`, which every domain has.
pub const EQUALS: u32 = 0;

#[derive(Debug, Clone)]
pub struct Literal {
    pub positive: bool,
    pub predicate: u32,
    pub arguments: Vec<Argument>,
    pub at: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    Parameter(u32),
    /// A domain's constants are the first objects of each of its problems.
    Object(u32),
}

#[derive(Debug, Clone)]
pub enum Cost {
    Number(u32),
    Function(u32, Vec<Argument>),
}

/// The names that a formula may use.
pub(super) struct Scope<'a> {
    pub domain: &'a Domain,
    pub objects: &'a Names<Object>,
    pub parameters: &'a Names<Parameter>,
}

impl Argument {
    pub(super) fn object(self, binding: &[u32]) -> u32 {
        match self {
            Self::Parameter(parameter) => binding[parameter as usize],
            Self::Object(object) => object,
        }
    }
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
        "or" | "imply" => "disjunctive preconditions",
        "exists" => "existential preconditions",
        "forall" => "universal quantifiers",
        "when" => "conditional effects",
        "preference" => "preferences",
        "oneof" | "probabilistic" | "unknown" => "nondeterministic effects",
        "<" | ">" | "<=" | ">=" | "+" | "-" | "*" | "/" => "numeric fluents",
        "increase" | "decrease" | "assign" | "scale-up" | "scale-down" => "numeric fluents",
        _ => return None,
    })
}

impl Scope<'_> {
    pub fn condition(&self, expr: &Expr, found: &mut Found) -> Vec<Literal> {
        let mut literals = Vec::new();
        conjuncts(expr, found, &mut |part| self.literal(part).map(|literal| literals.push(literal)));
        literals
    }

    pub fn effect(&self, expr: &Expr, found: &mut Found) -> (Vec<Literal>, Vec<Cost>) {
        let (mut literals, mut costs) = (Vec::new(), Vec::new());
        conjuncts(expr, found, &mut |part| {
            match part.call() {
                Some(("increase", _, [total, by])) if is_total_cost(total) => costs.push(self.cost(by)?),
                _ => literals.push(self.fact(part)?),
            }
            Ok(())
        });
        (literals, costs)
    }

    /// A literal that can be made true.
    pub fn fact(&self, expr: &Expr) -> Read<Literal> {
        let literal = self.literal(expr)?;
        if literal.predicate == EQUALS {
            return Err(expr.mistake(
                Code::Pddl,
                "`=` can only be tested",
                "use it in a precondition or a goal",
            ));
        }
        Ok(literal)
    }

    fn literal(&self, expr: &Expr) -> Read<Literal> {
        let Some((word, head, rest)) = expr.call() else { return Err(expr.expected("a fact", "(on a b)")) };
        let nested = rest.iter().any(|part| part.list().is_some());
        let declared = self.domain.predicates.number(word).is_some() && !nested;
        match (word, rest) {
            ("not", [inner]) => {
                let literal = self.literal(inner)?;
                Ok(Literal { positive: !literal.positive, at: expr.at.clone(), ..literal })
            }
            ("not", _) => Err(expr.expected("one fact after `not`", "(not (on a b))")),
            ("and", _) => Err(head.unsupported("disjunctive preconditions (`not` around `and`)")),
            ("=", _) if nested => Err(head.unsupported("numeric fluents (`=` of a function)")),
            _ if !declared && let Some(feature) = feature(word) => {
                Err(head.unsupported(&format!("{feature} (`{word}`)")))
            }
            _ => {
                let (predicate, arguments) =
                    self.applied(&self.domain.predicates, "predicate", head, rest)?;
                Ok(Literal { positive: true, predicate, arguments, at: expr.at.clone() })
            }
        }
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
                self.parameters.find(expr, "parameter").map(Argument::Parameter)
            }
            Some(_) => self.objects.find(expr, "object or constant").map(Argument::Object),
            None => Err(expr.expected("an object or a variable", "?truck")),
        }
    }
}
