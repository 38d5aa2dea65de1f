//! Duties: how to know a thing that needs seeing to, and what to do about it (Li and Allbeck).
//!
//! A character's duties for one role are its own definition of that role.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use troupe_logic::{Clause, Fact, Knowledge, Name, Query, Term, Theory};
use troupe_model::{Behaviour, Id, Step};

use super::{DutySpec, Taught};
use crate::cycle::{Choice, Context};

pub(super) const USUAL_BINDING: i32 = 85;
pub(super) const USUAL_REST_TICKS: u32 = 120;

/// The root of the inanimate things.
pub(super) const THING: Name = Name::fixed("thing");

/// One lesson in a duty. A character may remember several for one concept, and follows one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Duty {
    pub(crate) concept: Name,
    pub(crate) role: Name,
    pub(crate) called: String,
    /// The clauses that say what `concept/1` holds of.
    pub(crate) theory: Vec<Term>,
    /// The class over which each variable of the concept's own clauses ranges.
    pub(crate) ranges: BTreeMap<Name, Name>,
    pub(crate) when: Query,
    pub(crate) steps: Vec<Step>,
    pub(crate) binding: i32,
    pub(crate) rest: u32,
    pub(crate) rounds: bool,
    pub(crate) appeals_to: Vec<Name>,
    pub(crate) taught: Option<Taught>,
    /// For one from a character's file: what its author wrote, before any constant was mapped.
    #[serde(skip)]
    pub(crate) written: Option<Arc<DutySpec>>,
    /// It makes no sense in this world, and is kept only to be exported again.
    #[serde(skip)]
    pub(crate) is_dormant: bool,
    #[serde(skip)]
    pub(super) test: OnceLock<(Theory, Query)>,
}

/// Why a job cannot be begun.
#[derive(PartialEq)]
pub(crate) enum Hindrance {
    Condition,
    /// It does not know the way to something that the steps name.
    Lost,
}

impl Duty {
    pub(crate) fn new(concept: Name, role: Name) -> Self {
        Self {
            called: concept.replace('_', " "),
            concept,
            role,
            theory: Vec::new(),
            ranges: BTreeMap::new(),
            when: Query::default(),
            steps: Vec::new(),
            binding: USUAL_BINDING,
            rest: USUAL_REST_TICKS,
            rounds: false,
            appeals_to: Vec::new(),
            taught: None,
            written: None,
            is_dormant: false,
            test: OnceLock::new(),
        }
    }

    pub(crate) fn clauses(&self) -> impl Iterator<Item = Clause> {
        self.theory.iter().filter_map(|clause| Clause::from_term(clause).ok())
    }

    /// Whether following one is just the same as following the other.
    pub(crate) fn agrees_with(&self, other: &Duty) -> bool {
        // Variables are numbered, since two teachers may name them differently.
        let numbered = |clause: &Term| {
            let names = clause.variables();
            clause.replaced(&|part| match part {
                Term::Var(name) => Some(Term::Int(names.iter().position(|other| other == name)? as i64)),
                _ => None,
            })
        };
        (&self.role, &self.when, &self.steps) == (&other.role, &other.when, &other.steps)
            && self.theory.iter().map(numbered).eq(other.theory.iter().map(numbered))
    }

    /// Ids recur from world to world, so it takes the name too to know somebody again.
    pub(super) fn teacher(&self) -> Option<(&Id, &String)> {
        self.taught.as_ref().map(|taught| (&taught.by, &taught.name))
    }
}

/// Whether the last of `steps` would put a thing just where it is.
fn is_put_away(steps: &[Step], holder: Option<&Term>) -> bool {
    match steps.iter().rfind(|step| !matches!(step, Step::Call { .. } | Step::Await { .. })) {
        Some(Step::Act(acts)) => {
            acts.iter().any(|act| matches!(act.parts(), (name, [Term::Var(_), into]) if name != "take" && Some(into) == holder))
        }
        Some(Step::If { then, otherwise, .. }) => is_put_away(then, holder) || is_put_away(otherwise, holder),
        _ => false,
    }
}

impl<'a> Context<'a> {
    pub(crate) fn believes<const N: usize>(&self, name: &str, args: [&Name; N]) -> bool {
        self.facts().has(name, &args.map(Term::from))
    }

    /// Whether a goal with no variables holds, by the world's rules.
    pub(crate) fn holds<const N: usize>(&self, name: &str, args: [&Name; N]) -> bool {
        self.prove(&Query::new(Term::new(name, args.map(Term::from))), &Default::default()).is_some()
    }

    pub(crate) fn status(&self, who: &Id) -> i32 {
        let status = self.facts().value("status", who).and_then(Term::as_int).unwrap_or(0);
        status.clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }

    /// For each concept, the lesson that it goes by.
    pub(crate) fn followed(&self) -> Vec<&'a Arc<Duty>> {
        match self.ledger.lessons(self.persona).next() {
            Some(_) => self.ledger.followed(self.persona, self.status(self.me)),
            None => Vec::new(),
        }
    }

    /// The duties that it may do here. A role must be assigned, unless its duties were taught.
    pub(crate) fn duties(&self) -> Vec<&'a Arc<Duty>> {
        let mut duties = self.followed();
        duties.retain(|duty| {
            let who = [self.me, &duty.role];
            let may_achieve =
                || duty.taught.is_some() && !self.believes("gave_up", who) && !self.holds("unfit", who);
            !duty.is_dormant && (self.believes("role", who) || may_achieve())
        });
        duties
    }

    /// What it believes that `duty` applies to, but for what is being carried or has been put away.
    pub(crate) fn instances(&self, duty: &Duty) -> Vec<&'a Id> {
        let (theory, query) = duty.test(self.definitions);
        let (facts, knowledge) = (self.facts(), Knowledge { theory, facts: self.facts(), gauges: self });
        let is_carried = |id: &Id| self.beliefs.holders(id).any(|holder| self.is_a(holder, "person"));
        let applies = |id: &&Id| {
            let given = self.bindings().with("Thing", *id);
            self.reported(query, knowledge.first(query, &given)).is_some()
                && !is_carried(id)
                && !is_put_away(&duty.steps, facts.value("in", id))
        };
        facts
            .all("in", 2)
            .iter()
            .filter_map(Fact::subject)
            .filter(|id| *id != self.me)
            .filter(applies)
            .collect()
    }

    /// Doing `duty` to `thing`, if its condition holds and it knows the way to all that it names.
    pub(crate) fn job(&self, duty: &Duty, thing: &Id) -> Result<Choice, Hindrance> {
        let bindings =
            self.prove(&duty.when, &self.bindings().with("Thing", thing)).ok_or(Hindrance::Condition)?;
        let approach = Step::Go { to: thing.into(), covered: 0 };
        let behaviour = Behaviour {
            id: format!("duty.{}", duty.concept).into(),
            classes: vec![duty.role.clone()],
            binding: duty.binding,
            steps: [approach].into_iter().chain(self.within_its_powers(&duty.steps)).collect(),
            ..Behaviour::default()
        };
        let is_lost = behaviour.all_steps().into_iter().any(|step| match step {
            Step::Go { to, .. } => to.bound(&bindings).as_atom().is_some_and(|to| !self.can_find(to)),
            _ => false,
        });
        if is_lost { Err(Hindrance::Lost) } else { Ok(Choice { behaviour: Arc::new(behaviour), bindings }) }
    }

    /// Without the calls for what only its teacher could do, such as the teacher's own way of grumbling.
    fn within_its_powers(&self, steps: &[Step]) -> Vec<Step> {
        let kept = steps.iter().cloned().filter_map(|mut step| {
            if let Step::If { then, otherwise, .. } | Step::Await { then, otherwise, .. } = &mut step {
                (*then, *otherwise) = (self.within_its_powers(then), self.within_its_powers(otherwise));
            }
            let is_beyond = matches!(&step, Step::Call { name, .. } if self.persona.repertoire.all(name).next().is_none());
            (!is_beyond).then_some(step)
        });
        kept.collect()
    }

    /// Whether `pupil` is its to teach, and has not had this lesson from it.
    pub(crate) fn owes_lesson(&self, pupil: &Id, duty: &Duty) -> bool {
        pupil != self.me
            && duty.written.as_ref().is_none_or(|spec| spec.teach != Some(false))
            && duty.teacher() != Some((pupil, &self.beliefs.called(pupil)))
            && !self.believes("was_taught", [pupil, &duty.concept, self.me])
            && self.holds("teaches", [self.me, pupil])
    }
}
