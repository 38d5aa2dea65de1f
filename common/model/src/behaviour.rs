//! The one kind of behaviour. Lines, responses, hints and threads are all shorthand for it.

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Query, Term};

use crate::{Mood, is_default};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Behaviour {
    pub id: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub classes: Vec<Name>,
    /// What it answers, if anything: an act's pattern, a class of events, or a text to be heard.
    #[serde(skip_serializing_if = "is_default")]
    pub on: Vec<Term>,
    /// Evaluated by the mind, over its beliefs and mood.
    #[serde(skip_serializing_if = "Query::is_empty")]
    pub when: Query,
    /// The mood in which it is typical.
    #[serde(skip_serializing_if = "is_default")]
    pub mood: Mood,
    /// How starting it moves the character.
    #[serde(skip_serializing_if = "is_default")]
    pub feels: Mood,
    /// How strongly its steps hold together, from 0 to [`Self::UNBREAKABLE`].
    #[serde(skip_serializing_if = "is_default")]
    pub binding: i32,
    /// The ticks that must pass before it starts again.
    #[serde(skip_serializing_if = "is_default")]
    pub rest: u32,
    pub steps: Vec<Step>,
}

impl Behaviour {
    pub const UNBREAKABLE: i32 = 100;

    /// Every step, those within branches too.
    pub fn all_steps(&self) -> Vec<&Step> {
        let mut found: Vec<&Step> = self.steps.iter().collect();
        let mut next = 0;
        while let Some(step) = found.get(next).copied() {
            if let Step::If { then, otherwise, .. } | Step::Await { then, otherwise, .. } = step {
                found.extend(then.iter().chain(otherwise));
            }
            next += 1;
        }
        found
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// One of these acts, taken in turn so that a repeat is worded differently.
    Act(Vec<Term>),
    /// A behaviour, or the best of a class. `hint` becomes its variable `Hint`.
    Call {
        name: Name,
        hint: Option<Name>,
    },
    If {
        when: Query,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    /// Waits up to `ticks` for an event. With nothing to wait for, it is a pause.
    Await {
        on: Vec<Term>,
        ticks: u32,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
}

impl Step {
    /// How deeply branches may nest.
    pub const MAX_NESTING: usize = 6;

    pub fn to_term(&self) -> Term {
        let list = |steps: &[Step]| Term::list(steps.iter().map(Step::to_term));
        match self {
            Step::Act(acts) => Term::new("act", acts.iter().cloned()),
            Step::Call { name, hint } => {
                Term::new("call", [name.into()].into_iter().chain(hint.iter().map(Term::text)))
            }
            Step::If { when, then, otherwise } => {
                Term::new("if", [when.term().clone(), list(then), list(otherwise)])
            }
            Step::Await { on, ticks, then, otherwise } => Term::new(
                "await",
                [Term::list(on.clone()), Term::Int((*ticks).into()), list(then), list(otherwise)],
            ),
        }
    }

    pub fn from_term(term: &Term) -> Option<Step> {
        let list = |steps: &Term| steps.as_list()?.iter().map(Step::from_term).collect::<Option<Vec<_>>>();
        Some(match term.parts() {
            ("act", acts @ [_, ..]) => Step::Act(acts.to_vec()),
            ("call", [Term::Atom(name)]) => Step::Call { name: name.clone(), hint: None },
            ("call", [Term::Atom(name), Term::Text(hint)]) => {
                Step::Call { name: name.clone(), hint: Some(hint.clone()) }
            }
            ("if", [when, then, otherwise]) => {
                Step::If { when: Query::new(when.clone()), then: list(then)?, otherwise: list(otherwise)? }
            }
            ("await", [on, Term::Int(ticks), then, otherwise]) => Step::Await {
                on: on.as_list()?.to_vec(),
                ticks: (*ticks).try_into().ok()?,
                then: list(then)?,
                otherwise: list(otherwise)?,
            },
            _ => return None,
        })
    }
}
