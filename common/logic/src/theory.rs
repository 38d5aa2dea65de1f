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
    /// Whether `type/2` is answered by clauses, as in plain Prolog, and not by the ontology.
    pub(crate) defines_type: bool,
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
        let mut variables = Vec::new();
        let params = head.args().iter().map(|arg| Pattern::new(arg, &mut variables)).collect();
        let goal = Pattern::new(&body, &mut variables);
        Ok(Self { head, body, params, goal, variables: variables.into() })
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
        Arc::make_mut(self.rules.entry(clause.head.parts().0.into()).or_default()).push(clause);
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.rules.values().flat_map(|rules| rules.iter())
    }

    pub(crate) fn named(&self, name: &str) -> &[Clause] {
        self.rules.get(name).map_or(&[], |rules| rules)
    }

    /// Every predicate whose facts could change whether `condition` holds. A gauge counts as
    /// one with no arguments.
    pub fn depends_on(&self, condition: &Term) -> BTreeSet<Predicate> {
        let mut found = BTreeSet::from([Predicate::new("kind", 2)]);
        let mut open = vec![condition];
        while let Some(condition) = open.pop() {
            for used in uses(condition) {
                if let Use::Gauge(name) = used {
                    found.insert(Predicate::new(name, 0));
                }
                let Use::Goal(goal) = used else { continue };
                if goal.predicate().is_some_and(|predicate| found.insert(predicate)) {
                    let rules = self.named(goal.parts().0).iter();
                    open.extend(
                        rules.filter(|rule| rule.params.len() == goal.args().len()).map(Clause::body),
                    );
                }
            }
        }
        found
    }
}
