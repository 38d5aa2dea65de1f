//! What a teacher's words mean: the parts of a duty, as they travel in a lesson's payloads.

use troupe_logic::{Clause, Name, Predicate, Query, Term};
use troupe_model::{Behaviour, Step};

use super::Duty;

#[derive(Debug, Clone)]
pub(crate) enum Part {
    Called(Name),
    AppealsTo(Name),
    Rounds,
    Binding(i64),
    Rest(i64),
    Clause(Term),
    When(Term),
    Task(Step),
    /// A predicate that the pupil's rule is to be stated in.
    Feature(Predicate),
    /// The lesson adds a case to an earlier one.
    Further,
}

impl Part {
    pub fn to_term(&self) -> Term {
        match self {
            Part::Called(words) => Term::new("called", [Term::text(words)]),
            Part::AppealsTo(value) => Term::new("appeals_to", [value.into()]),
            Part::Rounds => Term::atom("rounds"),
            Part::Binding(energy) => Term::new("binding", [Term::Int(*energy)]),
            Part::Rest(ticks) => Term::new("rest", [Term::Int(*ticks)]),
            Part::Clause(clause) => Term::new("clause", [clause.clone()]),
            Part::When(condition) => Term::new("when", [condition.clone()]),
            Part::Task(step) => Term::new("task", [step.to_term()]),
            Part::Feature(feature) => {
                Term::new("feature", [(&feature.name).into(), Term::Int(feature.arity as i64)])
            }
            Part::Further => Term::atom("further"),
        }
    }

    pub fn from_term(term: &Term) -> Option<Self> {
        Some(match term.parts() {
            ("called", [Term::Text(words)]) => Part::Called(words.clone()),
            ("appeals_to", [Term::Atom(value)]) => Part::AppealsTo(value.clone()),
            ("rounds", []) => Part::Rounds,
            ("binding", [Term::Int(energy)]) => Part::Binding(*energy),
            ("rest", [Term::Int(ticks)]) => Part::Rest(*ticks),
            ("clause", [clause]) => Part::Clause(Clause::from_term(clause).ok()?.to_term()),
            ("when", [condition]) => Part::When(condition.clone()),
            ("task", [step]) => Part::Task(Step::from_term(step)?),
            ("feature", [Term::Atom(name), Term::Int(arity)]) => {
                Part::Feature(Predicate::new(name, (*arity).try_into().ok()?))
            }
            ("further", []) => Part::Further,
            _ => return None,
        })
    }
}

impl Duty {
    /// All of it that a lesson conveys, in the order of its telling. Ranges are left for the pupil to find.
    pub(crate) fn parts(&self) -> Vec<Part> {
        let mut parts = vec![
            Part::Called(self.called.as_str().into()),
            Part::Binding(self.binding.into()),
            Part::Rest(self.rest.into()),
        ];
        parts.extend(self.appeals_to.iter().cloned().map(Part::AppealsTo));
        parts.extend(self.rounds.then_some(Part::Rounds));
        parts.extend(self.theory.iter().cloned().map(Part::Clause));
        parts.extend((!self.when.is_empty()).then(|| Part::When(self.when.term().clone())));
        parts.extend(self.steps.iter().cloned().map(Part::Task));
        parts
    }

    pub(crate) fn take_in(&mut self, part: Part) {
        match part {
            Part::Called(words) => self.called = words.to_string(),
            Part::AppealsTo(value) => self.appeals_to.push(value),
            Part::Rounds => self.rounds = true,
            Part::Binding(energy) => self.binding = energy.clamp(0, Behaviour::UNBREAKABLE.into()) as i32,
            Part::Rest(ticks) => self.rest = ticks.clamp(0, u32::MAX.into()) as u32,
            Part::Clause(clause) => self.theory.push(clause),
            Part::When(condition) => self.when = Query::new(condition),
            Part::Task(step) => self.steps.push(step),
            Part::Feature(_) | Part::Further => {}
        }
    }
}
