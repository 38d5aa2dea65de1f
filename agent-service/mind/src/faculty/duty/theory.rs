//! Proves a duty's concept of a thing, and generalises from that proof.

use std::collections::{BTreeMap, BTreeSet};

use troupe_logic::{
    Bindings, Clause, Explanation, Facts, Knowledge, Name, Operational, Predicate, Query, Term, Theory,
    Unexplained, Use, uses,
};
use troupe_model::{Definitions, Id};

use super::DutyKeys;
use super::definition::{Duty, THING};
use crate::cycle::Context;

/// What a concept is called in proofs. A world may have a predicate of its name, which means
/// something else, and which the concept's own rules may use.
const CONCEPT: &str = "$concept";

/// The classes at which a variable with no type stops climbing.
pub(super) const ROOTS: [Name; 3] = [THING, Name::fixed("person"), Name::fixed("place")];

pub(super) fn of_class(variable: &Name, class: &Name) -> Term {
    Term::new("type", [Term::var(variable), class.into()])
}

fn goals(condition: &Term) -> impl Iterator<Item = &Term> {
    uses(condition).into_iter().filter_map(|used| if let Use::Goal(goal) = used { Some(goal) } else { None })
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
            // `outside` asks that its holder exists, and the duty's naming it is enough to know that.
            for goal in goals(clause.body()) {
                if let ("outside", [_, Term::Atom(holder)]) = goal.parts()
                    && definitions.ids.contains(holder)
                    && let Ok(exists) =
                        Clause::from_term(&Term::new("kind", [holder.into(), Term::atom("entity")]))
                {
                    theory.add(exists);
                }
            }
            theory.add(own.unwrap_or(clause));
        }
        theory
    }

    /// Every predicate that its concept or its condition rests on.
    pub(crate) fn predicates(&self, definitions: &Definitions) -> BTreeSet<Predicate> {
        let (theory, query) = self.test(definitions);
        theory.depends_on(&Term::all([query.term().clone(), self.when.term().clone()]))
    }

    /// The predicates in which its rule must be stated, if it is to hold of more than the example. They are the
    /// character's own operational ones, and any that facts, memories or recursive rules answer.
    pub(crate) fn features(&self, cx: &Context<'_>) -> Vec<Predicate> {
        let (own, usual) = (&cx.persona.keys::<DutyKeys>().operational, Operational::default());
        let theory = &self.test(cx.definitions).0;
        let is_feature = |predicate: &Predicate| {
            let is_recursive = |clause: &Clause| theory.depends_on(clause.body()).contains(predicate);
            own.has(predicate)
                || theory.defining(predicate).all(|clause| *clause.body() == Term::TRUE)
                || !cx.facts().all(&predicate.name, predicate.arity).is_empty()
                || theory.is_left_to_host(predicate)
                || theory.defining(predicate).any(is_recursive)
        };
        let reached = theory.depends_on(&Self::goal(Term::var("X"))).into_iter();
        reached
            .filter(|predicate| predicate.name != CONCEPT && !usual.has(predicate) && is_feature(predicate))
            .collect()
    }

    /// What is operational for a pupil who has been told its [`Self::features`].
    pub(crate) fn operational(&self, cx: &Context<'_>) -> Operational {
        let mut operational = Operational::default();
        self.features(cx).into_iter().for_each(|feature| operational.add(feature));
        operational
    }

    /// Whether two examples could have different proofs, so that one of them teaches only a part of the concept.
    pub(crate) fn has_cases(&self, cx: &Context<'_>) -> bool {
        let (theory, operational) = (&self.test(cx.definitions).0, self.operational(cx));
        let (mut open, mut met) = (vec![Predicate::new(CONCEPT, 1)], BTreeSet::new());
        while let Some(predicate) = open.pop() {
            for (index, clause) in theory.defining(&predicate).enumerate() {
                let mut has_branches = index > 0;
                clause.body().walk(&mut |part| has_branches |= part.parts().0 == ";");
                if has_branches {
                    return true;
                }
                let called = goals(clause.body()).filter_map(Term::predicate);
                open.extend(called.filter(|called| !operational.has(called) && met.insert(called.clone())));
            }
        }
        false
    }

    /// `rule`, and those of its own clauses that `rule` still calls.
    pub(crate) fn reduced_to(&self, definitions: &Definitions, rule: &Clause) -> Vec<Term> {
        let called = self.domain_theory(definitions, &BTreeMap::new()).depends_on(rule.body());
        let helpers = self.clauses().filter(|clause| {
            !self.defines(clause) && clause.head().predicate().is_some_and(|head| called.contains(&head))
        });
        [rule.clone()].into_iter().chain(helpers).map(|clause| clause.to_term()).collect()
    }

    /// Adds the cases of an `earlier` lesson. Ranges go by name, so its own variables are renamed.
    pub(crate) fn add_cases_of(&mut self, earlier: &Duty) {
        let number = earlier.clauses().filter(|clause| earlier.defines(clause)).count() + 1;
        let renamed = |name: &Name| Name::from(format!("{name}_{number}"));
        let rename = |part: &Term| match part {
            Term::Var(name) if name != "_" => Some(Term::Var(renamed(name))),
            _ => None,
        };
        let new = self.theory.iter().filter(|clause| !earlier.theory.contains(clause));
        let new = new
            .enumerate()
            .map(|(index, clause)| if index == 0 { clause.replaced(&rename) } else { clause.clone() });
        self.theory = earlier.theory.iter().cloned().chain(new).collect();
        let ranges = self.ranges.iter().map(|(name, class)| (renamed(name), class.clone()));
        self.ranges = earlier.ranges.clone().into_iter().chain(ranges).collect();
    }

    /// The theory and the query that say whether it applies to `Thing`.
    pub(crate) fn test(&self, definitions: &Definitions) -> &(Theory, Query) {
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
        let root = || ROOTS.into_iter().find(|root| knowledge.is_a(value, root));
        Some((variable, typed.or_else(root)?))
    });
    ranges.collect()
}
