//! A Prolog file that holds a theory and an example, for learning outside any world.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::explain::Site;
use crate::lexer::{Token, tokens};
use crate::parser::parse_program;
use crate::{
    Clause, Explanation, Facts, Knowledge, Operational, Predicate, SyntaxError, Term, Theory, Unexplained,
    Use, uses,
};

/// Undefined, these would fail, and so their negations would hold, unlike anywhere else.
const OTHER_PROLOGS: &str = "atom atomic number integer float compound callable ground is_list call once forall findall \
    bagof setof length append between succ functor arg assert assertz asserta retract write nl print dif";

/// Facts and rules that are tried as written. There is no ontology: `type/2` is a predicate like any other.
pub struct Program {
    source: String,
    theory: Theory,
    /// Always empty, since a set of facts would lose their order.
    facts: Facts,
    operational: Operational,
    places: Vec<(Clause, Range<usize>)>,
}

/// Why a program's example taught nothing, and the bytes at fault, if it is the program's fault.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{why}")]
pub struct Setback {
    pub why: Box<Unexplained>,
    pub at: Option<Range<usize>>,
}

enum Sentence {
    Clause(Clause),
    Operational(Vec<Predicate>),
    /// What only other Prologs need to be told.
    Declaration,
}

impl Program {
    pub fn read(source: &str) -> Result<Self, Vec<SyntaxError>> {
        let (sentences, errors) = parse_program(source, sentence);
        if !errors.is_empty() {
            return Err(errors);
        }
        let (mut theory, mut operational, mut places) =
            (Theory::default(), Operational::default(), Vec::new());
        for (sentence, at) in sentences {
            match sentence {
                Sentence::Clause(clause) => {
                    theory.add(clause.clone());
                    places.push((clause, at));
                }
                Sentence::Operational(named) => named.into_iter().for_each(|name| operational.add(name)),
                Sentence::Declaration => {}
            }
        }
        let foreign = places.iter().filter_map(|(clause, at)| {
            let is_foreign = |goal: &Term| {
                OTHER_PROLOGS.split(' ').any(|name| name == goal.parts().0)
                    && theory.named(goal.parts().0).is_empty()
            };
            let goal = uses(clause.body()).into_iter().find_map(|used| {
                if let Use::Goal(goal) = used { is_foreign(goal).then_some(goal) } else { None }
            })?;
            Some(SyntaxError::new(
                at.clone(),
                format!("`{}` is built into other Prologs, and not into this one", goal.parts().0),
            ))
        });
        let foreign: Vec<SyntaxError> = foreign.collect();
        if !foreign.is_empty() {
            return Err(foreign);
        }
        theory.defines_type = true;
        theory.index();
        Ok(Self { source: source.into(), theory, facts: Facts::default(), operational, places })
    }

    pub fn knowledge(&self) -> Knowledge<'_> {
        Knowledge::new(&self.theory, &self.facts)
    }

    /// Those that have a fact or a rule.
    pub fn predicates(&self) -> BTreeSet<Predicate> {
        self.theory.clauses().filter_map(|clause| clause.head().predicate()).collect()
    }

    pub fn explain(&self, goal: &Term) -> Result<Explanation, Setback> {
        let mut at = None;
        let found =
            self.knowledge().explain_and_blame(goal, &self.operational, &mut |site| at = self.find(site));
        found.map_err(|why| {
            // If no head fits the example, the first of them is the nearest thing to a place.
            if at.is_none() && matches!(why, Unexplained::Fails { .. }) {
                let first =
                    self.places.iter().find(|(clause, _)| clause.head().predicate() == goal.predicate());
                at = first.map(|(_, at)| at.clone());
            }
            Setback { why: Box::new(why), at }
        })
    }

    /// The bytes of a goal, or of its whole clause if the goal has no name to look for.
    fn find(&self, site: Site<'_>) -> Option<Range<usize>> {
        let same =
            |clause: &Clause| clause.head() == site.clause.head() && clause.body() == site.clause.body();
        let (_, whole) = self.places.iter().find(|(clause, _)| same(clause))?;
        let within = goal_in(&self.source[whole.clone()], site);
        Some(within.map_or(whole.clone(), |at| whole.start + at.start..whole.start + at.end))
    }
}

fn sentence(term: Term) -> Result<Sentence, String> {
    let (head, body) = match term.parts() {
        (":-", [wish]) => return directive(wish),
        (":-", [head, body]) => (head, body.clone()),
        _ => (&term, Term::TRUE),
    };
    match head.parts() {
        ("type", [_, _]) => Ok(Sentence::Clause(Clause::new(head.clone(), body))),
        _ => Clause::from_term(&term).map(Sentence::Clause),
    }
}

fn directive(wish: &Term) -> Result<Sentence, String> {
    match wish.parts() {
        ("operational", specs @ [_, ..]) => {
            let mut named = Vec::new();
            add_predicates(specs, &mut named).map(|()| Sentence::Operational(named))
        }
        ("dynamic" | "discontiguous", specs @ [_, ..]) => {
            add_predicates(specs, &mut Vec::new()).map(|()| Sentence::Declaration)
        }
        _ => Err(format!(
            "`{wish}` is not a directive here; there are `operational(Name/Arity)`, `dynamic` and `discontiguous`"
        )),
    }
}

fn add_predicates(specs: &[Term], found: &mut Vec<Predicate>) -> Result<(), String> {
    for spec in specs {
        match spec.parts() {
            ("," | "[]", specs) => add_predicates(specs, found)?,
            ("/", [Term::Atom(name), Term::Int(arity)]) if let Ok(arity) = usize::try_from(*arity) => {
                found.push(Predicate::new(name, arity));
            }
            _ => return Err(format!("`{spec}` is not a name and a number of arguments, such as `inside/2`")),
        }
    }
    Ok(())
}

/// Where a goal is in the text of its clause. Terms keep no places, so this counts uses of its name.
fn goal_in(text: &str, site: Site<'_>) -> Option<Range<usize>> {
    let name = site.goal.parts().0;
    let (mut earlier, mut reached) = (usize::from(site.clause.head().parts().0 == name), false);
    for pattern in site.clause.params.iter().chain([&site.clause.goal]) {
        pattern.walk(&mut |part| {
            reached |= std::ptr::eq(part, site.goal);
            earlier += usize::from(!reached && part.parts().0 == name);
        });
    }
    let tokens = tokens(text).ok()?;
    let mut named = (0..tokens.len()).filter(|index| match &tokens[*index].0 {
        Token::Word(word) | Token::Quoted(word) => word == name,
        Token::Sign("\\+") => name == "not",
        Token::Sign(sign) => *sign == name,
        _ => false,
    });
    let (before, after) = tokens.split_at(named.nth(earlier)?);
    let start = edge(before.iter().rev(), [")", "]"], ["(", "["]).unwrap_or(&after[0].1).start;
    Some(start..edge(after.iter(), ["(", "["], [")", "]"])?.end)
}

/// The last of `tokens` that belongs to the goal in which they start.
fn edge<'a>(
    tokens: impl Iterator<Item = &'a (Token, Range<usize>)>,
    opens: [&str; 2],
    closes: [&str; 2],
) -> Option<&'a Range<usize>> {
    let mut depth = 0;
    let inside = tokens.take_while(|(token, _)| {
        let Token::Sign(sign) = token else { return true };
        depth += i32::from(opens.contains(sign)) - i32::from(closes.contains(sign));
        depth > 0 || (depth == 0 && ![",", ";", ":-"].contains(sign))
    });
    inside.last().map(|(_, at)| at)
}
