//! Proves a duty's concept of a thing, and generalises from that proof.

use std::collections::BTreeMap;

use troupe_logic::{
    Bindings, Clause, Explanation, Facts, Knowledge, Name, Operational, Query, Term, Theory, Unexplained,
};
use troupe_model::{Definitions, Id};

use super::definition::{Duty, THING};
use crate::cycle::Context;

/// What a concept is called in proofs. A world may have a predicate of its name, which means
/// something else, and which the concept's own rules may use.
const CONCEPT: &str = "$concept";

fn of_class(variable: &Name, class: &Name) -> Term {
    Term::new("type", [Term::var(variable), class.into()])
}

impl Duty {
    /// The goal that holds, by [`Self::domain_theory`], of whatever it applies to.
    pub(crate) fn goal(subject: Term) -> Term {
        Term::new(CONCEPT, [subject])
    }

    pub(crate) fn defines(&self, clause: &Clause) -> bool {
        matches!(clause.head().parts(), (name, [_]) if self.concept == name)
    }

    /// The world's rules and its own, with each variable of the concept's held to its range in `ranges`.
    pub(crate) fn domain_theory(&self, definitions: &Definitions, ranges: &BTreeMap<Name, Name>) -> Theory {
        let mut theory = definitions.theory.clone();
        for clause in self.clauses() {
            let variables = clause.to_term().variables();
            let guards = ranges
                .iter()
                .filter(|(name, _)| variables.contains(name))
                .map(|(name, class)| of_class(name, class));
            let body = Term::all([clause.body().clone()].into_iter().chain(guards));
            let own = clause.head().args().first().filter(|_| self.defines(&clause));
            let own = own.and_then(|subject| {
                Clause::from_term(&Term::new(":-", [Self::goal(subject.clone()), body])).ok()
            });
            theory.add(own.unwrap_or(clause));
        }
        theory
    }

    /// The theory and the query that say whether it applies to `Thing`.
    pub(super) fn test(&self, definitions: &Definitions) -> &(Theory, Query) {
        self.test.get_or_init(|| {
            let usual = self.ranges.is_empty().then(|| of_class(&"Thing".into(), &THING));
            let goals = usual.into_iter().chain([Self::goal(Term::var("Thing"))]);
            (self.domain_theory(definitions, &self.ranges), Query::new(Term::all(goals)))
        })
    }

    /// Explanation-based generalisation, from `example` as `facts` have it.
    pub(crate) fn explain(
        &self,
        cx: &Context<'_>,
        facts: &Facts,
        example: &Id,
        operational: &Operational,
    ) -> Result<Explanation, Unexplained> {
        let (theory, goal) =
            (self.domain_theory(cx.definitions, &BTreeMap::new()), Self::goal(example.into()));
        let mut found = Knowledge { theory: &theory, facts, gauges: cx }.explain(&goal, operational)?;
        let named = |goal: &Term| Term::new(&self.concept, goal.args().iter().cloned());
        found.rule =
            Clause::from_term(&Term::new(":-", [named(found.rule.head()), found.rule.body().clone()]))
                .map_err(|_| Unexplained::NotAConcept(named(&goal)))?;
        found.proof.0.iter_mut().take(1).for_each(|root| root.goal = named(&root.goal));
        Ok(found)
    }
}

/// How far each variable climbs the ontology. One that the rule types stops at that type. Any other
/// that stood for a thing climbs to the root of the things, so that no rule takes a person for one.
pub(crate) fn ranges(knowledge: Knowledge<'_>, rule: &Clause, example: &Id) -> BTreeMap<Name, Name> {
    let mut given = Bindings::default();
    rule.head().args().iter().for_each(|subject| _ = subject.fits(&example.into(), &mut given));
    let values = knowledge.first(&Query::new(rule.body().clone()), &given).ok().flatten().unwrap_or(given);
    let ranges = rule.to_term().variables().into_iter().filter_map(|variable| {
        let value = values.get(&variable)?.as_atom()?;
        let typed = rule.body().conjuncts().iter().find_map(|goal| match goal.parts() {
            ("type", [Term::Var(name), Term::Atom(class)]) if *name == variable => Some(class.clone()),
            _ => None,
        });
        let root =
            || [THING, "person".into(), "place".into()].into_iter().find(|root| knowledge.is_a(value, root));
        Some((variable, typed.or_else(root)?))
    });
    ranges.collect()
}
