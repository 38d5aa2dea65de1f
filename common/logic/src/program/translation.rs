//! Turns Prolog's clauses into the rule language. What that lacks becomes a goal that stops any proof which reaches it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::reader::{Form, Tree};
use super::scanner::is_symbol;
use crate::{MAX_DEPTH, Term, Use, uses};

/// `'$unsupported'(Number)` stops a proof. `'$unsupported'(Number, List)` does so only if `List` could have a tail.
pub(crate) const UNSUPPORTED: &str = "$unsupported";

/// Undefined, these would fail, and so their negations would hold, unlike anywhere else.
const OTHER_PROLOGS: &str = "abolish aggregate_all append apply arg assert asserta assertz atom atom_chars atom_codes \
    atom_concat atom_length atom_number atom_string atomic atomic_list_concat bagof between call callable catch \
    char_code clause compare compound copy_term delete dif display exclude findall flatten float foldl forall format \
    functor get get0 get_char ground halt ignore include integer is_list keysort last length maplist max_list memberchk \
    min_list msort name nl nth0 nth1 number number_codes numlist once permutation phrase plus print put read repeat \
    retract retractall reverse select setof sort string sub_atom subtract succ sum_list sumlist tab throw \
    unify_with_occurs_check write write_canonical writeln writeq";

/// A feature of Prolog that proofs here cannot use.
pub(super) struct Unsupported {
    /// As a message names it.
    pub feature: String,
    pub at: Range<usize>,
}

#[derive(Default)]
pub(super) struct Translator {
    /// The names that the file has clauses for.
    pub defined: BTreeSet<String>,
    /// The built-in predicates, by name and arity, to which the file gives a meaning of its own.
    pub redefined: BTreeMap<(String, usize), Range<usize>>,
    pub unsupported: Vec<Unsupported>,
}

/// A clause's head and body, with the place of each part of its body, in the order of [`Term::walk`].
pub(super) type Translation = (Term, Term, Vec<Range<usize>>);

/// `Err` for the first part that no term can hold.
pub(super) fn term(tree: &Tree) -> Result<Term, Unsupported> {
    let lacks = |feature: &str| Err(Unsupported { feature: feature.into(), at: tree.at.clone() });
    match &tree.form {
        Form::Value(value) => Ok(value.clone()),
        Form::OpenList => lacks("a list with a tail"),
        Form::Unsupported(what) => lacks(what),
        Form::Named(name, args) => {
            let name = if name == "\\+" { "not" } else { name };
            let term = Term::new(name, args.iter().map(term).collect::<Result<Vec<_>, _>>()?);
            if term.depth() > MAX_DEPTH {
                lacks(&format!("a term that nests more than {MAX_DEPTH} deep"))
            } else {
                Ok(term)
            }
        }
    }
}

/// Whether a goal of this form is answered by the prover, and not by clauses.
pub(super) fn is_built_in(goal: &Tree) -> bool {
    let goal = general(goal, 0);
    goal.parts().0 != "type" && uses(&goal) != [Use::Goal(&goal)]
}

/// `head` with `_` for each argument, and `more` besides.
fn general(head: &Tree, more: usize) -> Term {
    Term::new(head.parts().0, vec![Term::var("_"); head.parts().1.len() + more])
}

impl Translator {
    pub fn clause(&mut self, head: &Tree, body: Option<&Tree>) -> Translation {
        let mut stops = Vec::new();
        let head = self.pattern(head, &mut stops, 0);
        // A clause whose head has a stop can never succeed, so its body does not matter.
        if !stops.is_empty() {
            // A head that has two open lists fits only if both do.
            let lists = stops.iter().flat_map(|stop| stop.args()[1..].to_vec());
            let stop = Term::new(UNSUPPORTED, [stops[0].args()[0].clone()].into_iter().chain(lists));
            return (head, stop, Vec::new());
        }
        let mut places = Vec::new();
        let body = body.map_or(Term::TRUE, |body| self.goal(body, &mut places, 0));
        (head, body, places)
    }

    /// A rule written with `-->` or `=>`. A grammar rule's predicate has two more arguments than it shows.
    pub fn foreign_rule(&mut self, rule: &Tree) -> Translation {
        let (arrow, sides) = rule.parts();
        let head = if let (",", [head, ..]) = sides[0].parts() { head } else { &sides[0] };
        let stop = self.stop(format!("a rule written with `{arrow}`"), &rule.at);
        (general(head, if arrow == "-->" { 2 } else { 0 }), stop, Vec::new())
    }

    fn stop(&mut self, feature: String, at: &Range<usize>) -> Term {
        self.unsupported.push(Unsupported { feature, at: at.clone() });
        Term::new(UNSUPPORTED, [Term::Int(self.unsupported.len() as i64 - 1)])
    }

    /// Part of a head. A part that no term can hold still fits only what it would fit in Prolog.
    fn pattern(&mut self, tree: &Tree, stops: &mut Vec<Term>, depth: usize) -> Term {
        let Unsupported { feature, at } = match term(tree) {
            Ok(term) => return term,
            Err(unsupported) => unsupported,
        };
        if let Form::Named(name, args) = &tree.form
            && (at != tree.at || depth == 0)
        {
            return Term::new(
                name,
                Vec::from_iter(args.iter().map(|arg| self.pattern(arg, stops, depth + 1))),
            );
        }
        let (stop, variable) = (self.stop(feature, &at), Term::var(format!("${}", stops.len())));
        let is_list = matches!(tree.form, Form::OpenList);
        stops.push(Term::new(
            UNSUPPORTED,
            stop.args().iter().cloned().chain(is_list.then(|| variable.clone())),
        ));
        if matches!(tree.form, Form::Unsupported(_)) { stop } else { variable }
    }

    fn goal(&mut self, tree: &Tree, places: &mut Vec<Range<usize>>, depth: usize) -> Term {
        let (name, args) = tree.parts();
        places.push(tree.at.clone());
        let mut goals = |goals: &[Tree], places: &mut Vec<Range<usize>>| {
            Vec::from_iter(goals.iter().map(|goal| self.goal(goal, places, depth + 1)))
        };
        let goal = match (name, args) {
            _ if depth > MAX_DEPTH => {
                self.stop(format!("a goal that nests more than {MAX_DEPTH} deep"), &tree.at)
            }
            ("," | ";", [_, _, ..]) => return Term::new(name, goals(args, places)),
            ("\\+" | "not", [_]) => return Term::new("not", goals(args, places)),
            ("\\+" | "not", [_, ..]) => {
                places.push(tree.at.clone());
                return Term::new("not", [Term::new(",", goals(args, places))]);
            }
            _ => match (self.lack(tree), term(tree)) {
                (Some(Unsupported { feature, at }), _) | (_, Err(Unsupported { feature, at })) => {
                    self.stop(feature, &at)
                }
                (None, Ok(goal)) if name == "count" && args.len() == 2 => {
                    let counted = self.goal(&args[0], places, depth + 1);
                    goal.args()[1].walk(&mut |_| places.push(tree.at.clone()));
                    return Term::new(name, [counted, goal.args()[1].clone()]);
                }
                (None, Ok(goal)) => goal,
            },
        };
        goal.args().iter().for_each(|arg| arg.walk(&mut |_| places.push(tree.at.clone())));
        goal
    }

    /// What `goal` calls, if only another Prolog could answer it.
    fn lack(&self, goal: &Tree) -> Option<Unsupported> {
        let (name, args) = goal.parts();
        if let Some(at) = self.redefined.get(&(name.into(), args.len())) {
            let feature = format!("a new definition of the built-in `{name}/{}`", args.len());
            return Some(Unsupported { feature, at: at.clone() });
        }
        let feature = match name {
            "!" => "a cut".into(),
            "->" | "*->" => "if-then-else".into(),
            _ if name.is_empty() || self.defined.contains(name) || is_built_in(goal) => return None,
            _ if name.chars().all(is_symbol) || OTHER_PROLOGS.split(' ').any(|other| other == name) => {
                format!("the built-in `{name}/{}`", args.len())
            }
            _ => return None,
        };
        Some(Unsupported { feature, at: goal.at.clone() })
    }
}
