//! Reads a domain: its types, constants, predicates, derivations and actions.

use std::collections::BTreeSet;
use std::ops::Range;

use troupe_diagnostics::{Code, Mistake, suggestion};
use troupe_language::counted;

use super::formula::{Cost, EQUALS, Effect, Formula, Literal, Variable};
use super::names::Names;
use super::scope::Scope;
use super::syntax::{Expr, Found, Read, definition, mistake, typed};
use crate::search::{Lists, components};

/// In the order in which they are read, so that a file may have them in any.
const SECTIONS: [&str; 7] =
    [":requirements", ":types", ":constants", ":predicates", ":functions", ":derived", ":action"];

/// The number of the type `object`, which every domain has.
pub(super) const OBJECT: u32 = 0;

#[derive(Debug, Clone, Default)]
pub struct Domain {
    pub name: String,
    /// The first is `object`.
    pub types: Names<Type>,
    pub constants: Names<Object>,
    pub predicates: Names<Predicate>,
    /// Those other than `total-cost`. No action changes them.
    pub functions: Names<Predicate>,
    pub derivations: Vec<Derivation>,
    pub actions: Names<Action>,
}

#[derive(Debug, Clone, Default)]
pub struct Type {
    /// Not counting `object`.
    pub parents: Vec<u32>,
    pub at: Range<usize>,
}

#[derive(Debug, Clone)]
pub struct Object {
    /// It is of all of these.
    pub types: Vec<u32>,
    pub at: Range<usize>,
}

#[derive(Debug, Clone)]
pub struct Predicate {
    pub arity: usize,
    /// Whether it has derivations. If so, nothing else makes it true.
    pub is_derived: bool,
    pub at: Range<usize>,
}

/// One `:derived` section. Its first variables are the predicate's arguments.
#[derive(Debug, Clone)]
pub struct Derivation {
    pub predicate: u32,
    pub variables: Vec<Variable>,
    pub body: Formula,
    pub at: Range<usize>,
}

#[derive(Debug, Clone, Default)]
pub struct Action {
    /// The first `arity` are its parameters, and the rest are its quantifiers'.
    pub variables: Vec<Variable>,
    pub arity: usize,
    pub precondition: Formula,
    /// What it always does.
    pub effect: Vec<Literal>,
    /// What it does under `forall` or `when`.
    pub effects: Vec<Effect>,
    /// To be summed.
    pub costs: Vec<Cost>,
    pub at: Range<usize>,
}

/// The sections that are among `known`, in that order, each as its keyword, that word's place,
/// and its body.
pub(super) fn sorted<'a>(
    sections: &'a [Expr],
    known: &[&str],
    found: &mut Found,
) -> Vec<(&'a str, &'a Expr, &'a [Expr])> {
    let check = |section: &'a Expr| match section.call() {
        Some(call) if known.contains(&call.0) => Ok(call),
        Some((word, head, _)) if word.starts_with(':') => Err(match word {
            ":durative-action" => head.unsupported("durative actions (`:durative-action`)"),
            ":axiom" => head.unsupported("axioms of PDDL 1.2 (`:axiom`, which is now `:derived`)"),
            ":constraints" => head.unsupported("constraints (`:constraints`)"),
            ":process" | ":event" => head.unsupported(&format!("processes and events (`{word}`)")),
            ":task" | ":method" | ":htn" => head.unsupported(&format!("task hierarchies (`{word}`)")),
            _ => head.mistake(
                Code::Pddl,
                format!("`{word}` is not a section here"),
                suggestion(word, known.iter().copied()),
            ),
        }),
        _ => Err(section.mistake(Code::Pddl, "expected a section", "look for a `)` too many above")),
    };
    let mut sorted: Vec<_> =
        sections.iter().filter_map(|section| found.attempt(|_| check(section))).collect();
    sorted.sort_by_key(|(word, ..)| known.iter().position(|known| known == word));
    sorted
}

/// What a file says that it requires counts for nothing: only what it uses can be unsupported.
pub(super) fn requirements(body: &[Expr]) -> Read<()> {
    let odd = body.iter().find(|item| !item.word().is_some_and(|word| word.starts_with(':')));
    odd.map_or(Ok(()), |item| Err(item.expected("a requirement", ":typing")))
}

impl Domain {
    pub fn read(text: &str) -> Result<Self, Vec<Mistake>> {
        let (name, sections) = definition(text, "domain").map_err(|mistake| vec![*mistake])?;
        let mut domain = Self { name: name.word().unwrap_or_default().into(), ..Self::default() };
        domain.types.mention("object", Type::default());
        domain.predicates.mention("=", Predicate { arity: 2, is_derived: false, at: 0..0 });
        let mut found = Found::default();
        for (word, head, body) in sorted(&sections, &SECTIONS, &mut found) {
            found.attempt(|found| match word {
                ":requirements" => requirements(body),
                ":types" => domain.read_types(body),
                ":constants" => domain.read_constants(body),
                ":predicates" => {
                    for item in body {
                        found.attempt(|_| domain.read_predicate(item));
                    }
                    Ok(())
                }
                ":functions" => domain.read_functions(body),
                ":derived" => domain.read_derivation(head, body, found),
                _ => domain.read_action(head, body, found),
            });
        }
        found.attempt(|_| domain.check_strata());
        found.or(domain)
    }

    /// These types and all above them. A ring of types does no harm: they are all one.
    pub fn ancestry(&self, types: &[u32]) -> BTreeSet<u32> {
        let (mut all, mut todo) = (BTreeSet::from([OBJECT]), types.to_vec());
        while let Some(kind) = todo.pop() {
            if all.insert(kind) {
                todo.extend(&self.types[kind].parents);
            }
        }
        all
    }

    /// Whether it has no derivations, and its actions have only lists of literals.
    pub(super) fn is_strips(&self) -> bool {
        let is_plain = |action: &Action| {
            action.effects.is_empty()
                && action.precondition.conjuncts().iter().all(|part| matches!(part, Formula::Literal(_)))
        };
        self.derivations.is_empty() && self.actions.iter().all(|(_, action)| is_plain(action))
    }

    /// A number for each predicate. Two predicates share one if each is derived from the other.
    pub fn recursions(&self) -> Vec<u32> {
        let mut uses = vec![Vec::new(); self.predicates.count() as usize];
        for Derivation { predicate, body, .. } in &self.derivations {
            uses[*predicate as usize].extend(body.literals().iter().map(|literal| literal.predicate));
        }
        let mut graph = Lists::default();
        uses.into_iter().for_each(|used| graph.push(used));
        components(&graph)
    }

    fn check_strata(&self) -> Read<()> {
        let groups = self.recursions();
        for Derivation { predicate, body, .. } in &self.derivations {
            let is_circular = |literal: &&Literal| {
                !literal.positive && groups[literal.predicate as usize] == groups[*predicate as usize]
            };
            if let Some(literal) = body.literals().into_iter().find(is_circular) {
                let message =
                    format!("`{}` is derived from its own negation", self.predicates.name(*predicate));
                let help = "a derivation may negate only predicates that do not depend on it";
                return Err(mistake(Code::Clash, literal.at.clone(), message, help));
            }
        }
        Ok(())
    }

    /// Using a type is enough to declare it.
    fn mention_types(&mut self, types: &[Expr]) -> Read<Vec<u32>> {
        let mention = |kind: &Expr| {
            Ok(self.types.mention(kind.name()?, Type { parents: Vec::new(), at: kind.at.clone() }))
        };
        types.iter().map(mention).collect()
    }

    fn read_types(&mut self, body: &[Expr]) -> Read<()> {
        for (name, parents) in typed(body)? {
            let kind = self.mention_types(std::slice::from_ref(name))?[0];
            let parents = self.mention_types(parents)?;
            self.types[kind]
                .parents
                .extend(parents.into_iter().filter(|&parent| parent != OBJECT && parent != kind));
        }
        Ok(())
    }

    fn read_constants(&mut self, body: &[Expr]) -> Read<()> {
        for (name, types) in typed(body)? {
            let constant =
                self.constants.mention(name.name()?, Object { types: Vec::new(), at: name.at.clone() });
            let types = self.mention_types(types)?;
            self.constants[constant].types.extend(types);
        }
        Ok(())
    }

    fn signature<'a>(&mut self, expr: &'a Expr) -> Read<(&'a Expr, Predicate)> {
        let (_, name, rest) = expr.call().ok_or_else(|| expr.expected("a declaration", "(on ?x ?y)"))?;
        name.name()?;
        let variables = typed(rest)?;
        for (variable, types) in &variables {
            variable.variable()?;
            self.mention_types(types)?;
        }
        Ok((name, Predicate { arity: variables.len(), is_derived: false, at: name.at.clone() }))
    }

    fn read_predicate(&mut self, expr: &Expr) -> Read<()> {
        let (name, predicate) = self.signature(expr)?;
        self.predicates.declare(name, predicate).map(drop)
    }

    fn read_functions(&mut self, body: &[Expr]) -> Read<()> {
        for (function, types) in typed(body)? {
            if let Some(kind) = types.iter().find(|kind| kind.word() != Some("number")) {
                return Err(kind.unsupported("object fluents"));
            }
            let (name, function) = self.signature(function)?;
            if name.word() != Some("total-cost") {
                self.functions.declare(name, function)?;
            }
        }
        Ok(())
    }

    fn read_derivation(&mut self, head: &Expr, body: &[Expr], found: &mut Found) -> Read<()> {
        let [fact, condition] = body else {
            return Err(head.expected(
                "a fact and a condition",
                "(:derived (lit ?room) (exists (?lamp) (in ?lamp ?room)))",
            ));
        };
        let (name, Predicate { arity, at, .. }) = self.signature(fact)?;
        let predicate = self.predicates.find(name, "predicate")?;
        let declared = &mut self.predicates[predicate];
        if predicate == EQUALS {
            return Err(name.mistake(Code::Pddl, "`=` can only be tested", "derive a predicate of your own"));
        } else if arity != declared.arity {
            let message = format!("`{}` takes {}", name.name()?, counted(declared.arity, "argument"));
            return Err(name.mistake(Code::UnknownPredicate, message, format!("here it has {arity}")));
        }
        declared.is_derived = true;
        let mut scope = Scope::new(self, &self.constants);
        scope.declare(fact, &fact.list().unwrap_or_default()[1..])?;
        let body = scope.condition(condition, true, found);
        let variables = scope.variables;
        self.derivations.push(Derivation { predicate, variables, body, at });
        Ok(())
    }

    fn read_action(&mut self, head: &Expr, body: &[Expr], found: &mut Found) -> Read<()> {
        const KEYS: [&str; 3] = [":parameters", ":precondition", ":effect"];
        let (name, rest) =
            body.split_first().ok_or_else(|| head.expected("the action's name", "(:action move"))?;
        name.name()?;
        let mut values = [None; 3];
        for pair in rest.chunks(2) {
            let (key, word) = (&pair[0], pair[0].word().unwrap_or_default());
            let Some(index) = KEYS.iter().position(|known| *known == word) else {
                return Err(match word {
                    ":agents" => key.unsupported("consenting characters (`:agents`)"),
                    ":vars" => key.unsupported("local variables (`:vars`)"),
                    _ => key.mistake(Code::Pddl, "expected a part of an action", suggestion(word, KEYS)),
                });
            };
            let value = pair.get(1).ok_or_else(|| key.expected(&format!("a list after `{word}`"), "()"))?;
            if values[index].replace(value).is_some() {
                return Err(key.twice(word));
            }
        }
        let [parameters, precondition, effect] = values;
        let list = parameters
            .map(|list| list.list().ok_or_else(|| list.expected("a list of parameters", "(?x - block)")));
        let list = list.transpose()?.unwrap_or_default();
        for (_, types) in typed(list)? {
            self.mention_types(types)?;
        }
        let mut scope = Scope::new(self, &self.constants);
        let arity = scope.declare(parameters.unwrap_or(name), list)?.len();
        let precondition = precondition.map(|expr| scope.condition(expr, true, found)).unwrap_or_default();
        let mut action = Action { arity, precondition, at: name.at.clone(), ..Action::default() };
        if let Some(effect) = effect {
            scope.effect(effect, Effect::default(), &mut action, found);
        }
        action.variables = scope.variables;
        self.actions.declare(name, action).map(drop)
    }
}
