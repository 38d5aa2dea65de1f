//! A Prolog file that holds a theory and an example, for learning outside any world.

mod reader;
mod scanner;
mod translation;

use std::collections::BTreeSet;
use std::ops::Range;

use self::reader::{Form, Operators, Tree};
pub(crate) use self::translation::UNSUPPORTED;
use self::translation::{Translator, Unsupported, is_built_in};
use crate::explain::Site;
use crate::{
    Bindings, Clause, Explanation, Facts, Knowledge, Operational, Predicate, ProofError, Query, SyntaxError,
    Term, Theory, Unexplained, Use, uses,
};

/// Facts and rules that are tried as written. There is no ontology: `type/2` is a predicate like any other.
pub struct Program {
    theory: Theory,
    /// Always empty, since a set of facts would lose their order.
    facts: Facts,
    operational: Operational,
    operators: Operators,
    written: Vec<Written>,
    unsupported: Vec<Unsupported>,
}

struct Written {
    clause: Clause,
    at: Range<usize>,
    /// The place of each part of its body, in the order of [`Term::walk`].
    places: Vec<Range<usize>>,
}

/// Why a program's example taught nothing, and the bytes at fault, if it is the program's fault.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{why}")]
pub struct Setback {
    pub why: Box<Unexplained>,
    pub at: Option<Range<usize>>,
}

impl Program {
    /// Any standard Prolog is read. A feature that proofs lack is an error only when one reaches it.
    pub fn read(source: &str) -> Result<Self, Vec<SyntaxError>> {
        let (mut operators, mut declared, mut clauses) = (Operators::default(), Vec::new(), Vec::new());
        let (sentences, mut errors) = reader::sentences(source, &mut operators);
        for sentence in &sentences {
            match sentence.parts() {
                (":-" | "?-", [directive]) => {
                    errors.extend(follow(directive, &mut declared, &mut clauses).err())
                }
                _ => clauses.push(sentence),
            }
        }
        let mut translator = Translator::default();
        for head in clauses.iter().map(|clause| sides(clause).0) {
            translator.defined.insert(head.parts().0.into());
            if head.parts().0.is_empty() {
                let message = format!("`{}` cannot start a rule", &source[head.at.clone()]);
                errors.push(SyntaxError::new(head.at.clone(), message));
            } else if is_built_in(head) && !is_usual_definition(head) {
                let predicate = (head.parts().0.into(), head.parts().1.len());
                translator.redefined.entry(predicate).or_insert(head.at.clone());
            }
        }
        if !errors.is_empty() {
            errors.sort_by_key(|error| error.at.start);
            return Err(errors);
        }

        let (mut theory, mut written) = (Theory::default(), Vec::new());
        for tree in clauses.into_iter().filter(|clause| !is_built_in(sides(clause).0)) {
            let (head, body, places) = match tree.parts() {
                ("-->" | "=>", [_, _]) => translator.foreign_rule(tree),
                _ => translator.clause(sides(tree).0, sides(tree).1),
            };
            let clause = Clause::new(head, body);
            theory.add(clause.clone());
            written.push(Written { clause, at: tree.at.clone(), places });
        }
        theory.defines_type = true;
        theory.index();
        let (facts, unsupported) = (Facts::default(), translator.unsupported);
        let mut program =
            Self { theory, facts, operational: Operational::default(), operators, written, unsupported };
        program.follow_operational_clauses();
        declared.into_iter().for_each(|predicate| program.operational.add(predicate));
        Ok(program)
    }

    /// Textbooks say what is operational with clauses, such as `operational(small(_))`.
    fn follow_operational_clauses(&mut self) {
        if self.theory.defining(&Predicate::new("operational", 1)).next().is_none() {
            return;
        }
        let mut predicates = self.predicates();
        for clause in self.theory.clauses() {
            for used in uses(clause.body()) {
                if let Use::Goal(goal) = used {
                    predicates.extend(goal.predicate());
                }
            }
        }
        for predicate in predicates {
            let general = Term::new(&predicate.name, vec![Term::var("_"); predicate.arity]);
            let named = Term::new("/", [(&predicate.name).into(), Term::Int(predicate.arity as i64)]);
            let is_operational = [general, named].into_iter().any(|goal| {
                let query = Query::new(Term::new("operational", [goal]));
                self.knowledge().holds(&query, &Bindings::default()) == Ok(true)
            });
            if is_operational {
                self.operational.add(predicate);
            } else if self.theory.defining(&predicate).any(|clause| *clause.body() != Term::TRUE) {
                // The file has its own criterion, by which its rules for `above` or the like are unfolded.
                self.operational.remove(&predicate);
            }
        }
    }

    /// Reads an example, with the operators that the file has declared.
    pub fn goal(&self, source: &str) -> Result<Term, SyntaxError> {
        let (trees, errors) = reader::sentences(source, &mut self.operators.clone());
        match (errors.into_iter().next(), &trees[..]) {
            (Some(error), _) => Err(error),
            (_, [tree]) => translation::term(tree).map_err(|Unsupported { feature, at }| {
                SyntaxError::new(at, format!("an example cannot have {feature}"))
            }),
            _ => Err(SyntaxError::new(0..source.len(), "expected one goal, such as `cup(obj1)`")),
        }
    }

    pub fn knowledge(&self) -> Knowledge<'_> {
        Knowledge::new(&self.theory, &self.facts)
    }

    /// Those that have a fact or a rule.
    pub fn predicates(&self) -> BTreeSet<Predicate> {
        self.theory.clauses().filter_map(|clause| clause.head().predicate()).collect()
    }

    /// The bytes of the first clause whose head fits `goal`, which has no variables.
    pub fn place_of(&self, goal: &Term) -> Option<Range<usize>> {
        let fits = |written: &&Written| written.clause.head().fits(goal, &mut Bindings::default());
        self.written.iter().find(fits).map(|written| written.at.clone())
    }

    pub fn explain(&self, goal: &Term) -> Result<Explanation, Setback> {
        let mut at = None;
        let found =
            self.knowledge().explain_and_blame(goal, &self.operational, &mut |site| at = self.find(site));
        found.map_err(|mut why| {
            if let Unexplained::Proof { error: ProofError::Unsupported(number), .. } = why
                && let Some(unsupported) = self.unsupported.get(number)
            {
                (why, at) =
                    (Unexplained::Unsupported(unsupported.feature.clone()), Some(unsupported.at.clone()));
            }
            // If no head fits the example, the first of them is the nearest thing to a place.
            if at.is_none() && matches!(why, Unexplained::Fails { .. }) {
                let first =
                    self.written.iter().find(|written| written.clause.head().predicate() == goal.predicate());
                at = first.map(|written| written.at.clone());
            }
            Setback { why: Box::new(why), at }
        })
    }

    /// The bytes of a goal.
    fn find(&self, site: Site<'_>) -> Option<Range<usize>> {
        let same = |written: &&Written| {
            written.clause.head() == site.clause.head() && written.clause.body() == site.clause.body()
        };
        let (written, mut parts) = (self.written.iter().find(same)?, Vec::new());
        site.clause.goal.walk(&mut |part| parts.push(part));
        let index = parts.into_iter().position(|part| std::ptr::eq(part, site.goal));
        Some(index.and_then(|index| written.places.get(index)).unwrap_or(&written.at).clone())
    }
}

/// A clause's head, and its body if it has one.
fn sides(clause: &Tree) -> (&Tree, Option<&Tree>) {
    match clause.parts() {
        (":-", [head, body]) => (head, Some(body)),
        ("-->" | "=>", [head, body]) => {
            (if let (",", [first, ..]) = head.parts() { first } else { head }, Some(body))
        }
        _ => (clause, None),
    }
}

/// Older files define `member` and `not` for themselves, to mean what they mean here.
fn is_usual_definition(head: &Tree) -> bool {
    matches!(head.parts(), ("member", [_, Tree { form: Form::OpenList, .. }]) | ("not", [_]))
}

/// Takes in a directive. Any but these is for another Prolog, and is passed over.
fn follow<'a>(
    directive: &'a Tree,
    operational: &mut Vec<Predicate>,
    clauses: &mut Vec<&'a Tree>,
) -> Result<(), SyntaxError> {
    match directive.parts() {
        (",", each) => return each.iter().try_for_each(|one| follow(one, operational, clauses)),
        ("operational", specs @ [_, ..]) => return add_predicates(specs, operational),
        ("assert" | "assertz", [clause]) => clauses.push(clause),
        (name, _) if name.starts_with("oper") => {
            let error = SyntaxError::new(directive.at.clone(), format!("`{name}` is not a directive here"));
            return Err(error.help("write `:- operational(inside/2).`"));
        }
        _ => {}
    }
    Ok(())
}

fn add_predicates(specs: &[Tree], found: &mut Vec<Predicate>) -> Result<(), SyntaxError> {
    let is_variable = |arg: &Tree| matches!(arg.form, Form::Value(Term::Var(_)));
    for spec in specs {
        match spec.parts() {
            ("," | "[]", specs) => add_predicates(specs, found)?,
            ("/", [name, Tree { form: Form::Value(Term::Int(arity @ 0..)), .. }]) if !is_variable(name) => {
                found.push(Predicate::new(name.parts().0, *arity as usize));
            }
            (name, args @ [_, ..]) if args.iter().all(is_variable) => {
                found.push(Predicate::new(name, args.len()))
            }
            _ => {
                let message = "this is not a name and a number of arguments, such as `inside/2`";
                return Err(SyntaxError::new(spec.at.clone(), message));
            }
        }
    }
    Ok(())
}
