//! Rules, and the ontology that they reason over.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::query::Pattern;
use crate::{Name, Ontology, Predicate, Term, Use, uses};

/// A clone shares its rules, so adding a few to a large theory is cheap.
#[derive(Debug, Clone, Default)]
pub struct Theory {
    pub ontology: Ontology,
    rules: BTreeMap<Name, Arc<Vec<Clause>>>,
    /// Clauses by name and first argument, where [`Self::index`] found a constant first in every one.
    by_first: BTreeMap<Name, BTreeMap<Term, Vec<Clause>>>,
    /// Whether `type/2` is answered by clauses, as in plain Prolog, and not by the ontology.
    pub(crate) defines_type: bool,
    /// Each name in a clause `tabled([name, ...])`, with the first of its list.
    pub(crate) tabled: BTreeMap<Name, Name>,
    /// Each predicate that is the host's or rests on one, with the name of that one.
    pub(crate) recalling: BTreeMap<Predicate, Name>,
}

/// `head :- body`.
#[derive(Debug, Clone)]
pub struct Clause {
    head: Term,
    body: Term,
    pub(crate) params: Box<[Pattern]>,
    pub(crate) goal: Pattern,
    /// The name of each slot.
    pub(crate) variables: Box<[Name]>,
}

impl Clause {
    pub fn from_term(term: &Term) -> Result<Self, String> {
        let (head, body) = match term.parts() {
            (":-", [head, body]) => (head.clone(), body.clone()),
            _ => (term.clone(), Term::TRUE),
        };
        if head.name().is_none() {
            return Err(format!("`{head}` cannot start a rule"));
        }
        if uses(&head) != [Use::Goal(&head)] {
            return Err(format!("`{}` is built in, so no rule can define it", head.parts().0));
        }
        Ok(Self::new(head, body))
    }

    /// `head` must have a name.
    pub(crate) fn new(head: Term, body: Term) -> Self {
        let mut variables = Vec::new();
        let params = head.args().iter().map(|arg| Pattern::new(arg, &mut variables)).collect();
        let goal = Pattern::new(&body, &mut variables);
        Self { head, body, params, goal, variables: variables.into() }
    }

    pub fn head(&self) -> &Term {
        &self.head
    }

    pub fn body(&self) -> &Term {
        &self.body
    }

    pub fn to_term(&self) -> Term {
        match self.body == Term::TRUE {
            true => self.head.clone(),
            false => Term::new(":-", [self.head.clone(), self.body.clone()]),
        }
    }
}

impl Theory {
    pub fn new(ontology: Ontology) -> Self {
        Self { ontology, ..Self::default() }
    }

    /// Rules for one predicate are tried in the order in which they were added.
    pub fn add(&mut self, clause: Clause) {
        self.by_first.clear();
        if let ("tabled", [list]) = clause.head.parts()
            && let Some(names @ [Term::Atom(first), ..]) = list.as_list()
        {
            self.tabled
                .extend(names.iter().filter_map(|name| Some((name.as_atom()?.clone(), first.clone()))));
        }
        Arc::make_mut(self.rules.entry(clause.head.parts().0.into()).or_default()).push(clause);
    }

    /// Removes the rules for `predicate`.
    pub fn remove(&mut self, predicate: &Predicate) {
        self.by_first.clear();
        if let Some(rules) = self.rules.get_mut(&predicate.name) {
            Arc::make_mut(rules).retain(|clause| clause.params.len() != predicate.arity);
        }
    }

    /// Whether each answer to a goal of this name is found once, so that its rules may go round in circles.
    pub fn is_tabled(&self, name: &str) -> bool {
        self.tabled.contains_key(name)
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.rules.values().flat_map(|rules| rules.iter())
    }

    pub fn defining<'a>(&'a self, predicate: &Predicate) -> impl Iterator<Item = &'a Clause> + use<'a> {
        let arity = predicate.arity;
        self.named(&predicate.name).iter().filter(move |clause| clause.params.len() == arity)
    }

    pub(crate) fn named(&self, name: &str) -> &[Clause] {
        self.rules.get(name).map_or(&[], |rules| rules)
    }

    /// Those clauses called `name` that could answer a goal with this first argument.
    pub fn candidates(&self, name: &Name, first: Option<&Term>) -> &[Clause] {
        match (self.by_first.get(name), first) {
            (Some(index), Some(first)) => index.get(first).map_or(&[], Vec::as_slice),
            _ => self.rules.get(name).map_or(&[], |rules| rules),
        }
    }

    /// For a theory that has many clauses of one name, so that a proof's steps do not go on passing them by.
    pub fn index(&mut self) {
        let first = |clause: &Clause| clause.head.args().first().filter(|first| first.is_ground()).cloned();
        for (name, clauses) in &self.rules {
            let Some(keys) = clauses.iter().map(first).collect::<Option<Vec<Term>>>() else { continue };
            let mut index: BTreeMap<Term, Vec<Clause>> = BTreeMap::new();
            for (key, clause) in keys.into_iter().zip(clauses.iter()) {
                index.entry(key).or_default().push(clause.clone());
            }
            self.by_first.insert(name.clone(), index);
        }
    }

    /// Every predicate whose facts could change whether `condition` holds. A gauge counts as
    /// one with no arguments.
    pub fn depends_on(&self, condition: &Term) -> BTreeSet<Predicate> {
        self.topics(condition).into_iter().map(|topic| topic.predicate).collect()
    }

    /// The same, more finely: only a fact on one of these topics could change whether it holds.
    pub fn topics(&self, condition: &Term) -> BTreeSet<Topic> {
        let mut found = BTreeSet::from([Topic::from(Predicate::new("kind", 2))]);
        let (mut open, mut unfolded) = (vec![condition], BTreeSet::from([Predicate::new("kind", 2)]));
        while let Some(condition) = open.pop() {
            for used in uses(condition) {
                if let Use::Gauge(name) = used {
                    found.insert(Predicate::new(name, 0).into());
                }
                let Use::Goal(goal) = used else { continue };
                let Some(predicate) = goal.predicate() else { continue };
                let about = goal.args().iter().find_map(Term::as_atom).cloned();
                found.insert(Topic { predicate: predicate.clone(), about });
                let rules = self.defining(&predicate);
                if unfolded.insert(predicate) {
                    open.extend(rules.map(Clause::body));
                }
            }
        }
        found
    }
}

/// The facts of a predicate, or only those that have a certain atom as an argument.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Topic {
    predicate: Predicate,
    about: Option<Name>,
}

impl Topic {
    /// Every topic that `fact` is on.
    pub fn all_of(fact: &Term) -> impl Iterator<Item = Self> {
        fact.predicate().into_iter().flat_map(|predicate| {
            let atoms = fact.args().iter().filter_map(Term::as_atom).cloned().map(Some);
            atoms.chain([None]).map(move |about| Self { predicate: predicate.clone(), about })
        })
    }
}

impl From<Predicate> for Topic {
    fn from(predicate: Predicate) -> Self {
        Self { predicate, about: None }
    }
}
