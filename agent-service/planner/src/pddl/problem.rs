//! Reads a problem: its objects, its start and its goal.

use std::collections::BTreeMap;

use troupe_diagnostics::{Code, Mistake};

use super::domain::{requirements, sorted};
use super::scope::{Scope, conjuncts, is_total_cost};
use super::syntax::{Expr, Found, Read, amount, definition, typed};
use super::{Argument, Domain, Formula, Literal, Names, Object, Variable};

const SECTIONS: [&str; 6] = [":domain", ":requirements", ":objects", ":init", ":goal", ":metric"];

#[derive(Debug, Clone, Default)]
pub struct Problem {
    /// The domain's constants come first.
    pub(super) objects: Names<Object>,
    /// Whether each fact that is stated is true. A key is a predicate and then its objects.
    pub(super) start: BTreeMap<Vec<u32>, bool>,
    /// A key is a function and then its objects.
    pub(super) values: BTreeMap<Vec<u32>, u32>,
    pub(super) goal: Formula,
    /// Those of the goal's quantifiers.
    pub(super) variables: Vec<Variable>,
    /// Whether it has a `:metric`. Without one, every action costs 1.
    pub has_metric: bool,
}

/// A predicate or a function, and then its objects.
pub(super) fn key(head: u32, arguments: &[Argument], binding: &[u32]) -> impl Iterator<Item = u32> {
    [head].into_iter().chain(arguments.iter().map(|argument| argument.object(binding)))
}

impl Problem {
    pub fn read(text: &str, domain: &Domain) -> Result<Self, Vec<Mistake>> {
        let (name, sections) = definition(text, "problem").map_err(|mistake| vec![*mistake])?;
        let (mut problem, mut found) = (Self::default(), Found::default());
        let mut objects = domain.constants.clone();
        let mut has_goal = false;
        for (word, head, body) in sorted(&sections, &SECTIONS, &mut found) {
            if word == ":objects" {
                found.attempt(|found| read_objects(body, domain, &mut objects, found));
                continue;
            }
            let mut scope = Scope::new(domain, &objects);
            let repeated = word == ":goal" && std::mem::replace(&mut has_goal, true);
            let read = found.attempt(|found| {
                match (word, body) {
                    (":domain", [name]) if name.name()? == domain.name => {}
                    (":domain", [name]) => {
                        let help = format!("the domain that was given is \"{}\"", domain.name);
                        return Err(name.mistake(
                            Code::UnknownName,
                            "this problem is for another domain",
                            help,
                        ));
                    }
                    (":domain", _) => return Err(head.expected("one name", "(:domain blocks)")),
                    (":requirements", _) => requirements(body)?,
                    (":init", _) => {
                        body.iter()
                            .for_each(|item| conjuncts(item, found, &mut |fact| problem.state(fact, &scope)));
                    }
                    (":goal", _) if repeated => return Err(head.twice(word)),
                    (":goal", [goal]) => {
                        problem.goal = scope.condition(goal, true, found);
                        problem.variables = scope.variables;
                    }
                    (":goal", _) => {
                        return Err(head.expected("one condition", "(:goal (and (on a b) (on b c)))"));
                    }
                    (_, [way, what]) if way.word() == Some("minimize") && is_total_cost(what) => {
                        problem.has_metric = true
                    }
                    _ => return Err(head.unsupported("metrics other than `minimize (total-cost)`")),
                }
                Ok(())
            });
            // Against the wrong domain, every line would be a mistake.
            if word == ":domain" && read.is_none() {
                return found.or(problem);
            }
        }
        if !has_goal {
            found.attempt::<()>(|_| {
                Err(name.mistake(Code::Missing, "this problem has no goal", "add `(:goal ...)`"))
            });
        }
        found.or(Self { objects, ..problem })
    }

    fn state(&mut self, expr: &Expr, scope: &Scope<'_>) -> Read<()> {
        let agrees = match expr.call() {
            Some(("=", _, [total, value])) if is_total_cost(total) => amount(value).map(|_| true)?,
            Some(("=", _, [function, value])) if function.list().is_some() => {
                let ((function, arguments), value) = (scope.function(function)?, amount(value)?);
                *self.values.entry(key(function, &arguments, &[]).collect()).or_insert(value) == value
            }
            Some(("at", head, [_, fact])) if fact.list().is_some() => {
                return Err(head.unsupported("timed initial literals"));
            }
            _ => {
                let Literal { positive, predicate, arguments, .. } = scope.fact(expr)?;
                *self.start.entry(key(predicate, &arguments, &[]).collect()).or_insert(positive) == positive
            }
        };
        if !agrees {
            return Err(expr.mistake(
                Code::Clash,
                "this contradicts an earlier fact",
                "keep only one of them",
            ));
        }
        Ok(())
    }
}

/// An object that is declared again has the types of both declarations.
fn read_objects(body: &[Expr], domain: &Domain, objects: &mut Names<Object>, found: &mut Found) -> Read<()> {
    for (name, types) in typed(body)? {
        let object = objects.mention(name.name()?, Object { types: Vec::new(), at: name.at.clone() });
        for kind in types {
            objects[object]
                .types
                .extend(found.attempt(|_| kind.name().and_then(|_| domain.types.find(kind, "type"))));
        }
    }
    Ok(())
}
