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

    /// The variables that a mind may give a behaviour before it starts, and that a call passes on.
    pub const GIVEN: [Name; 7] = [
        Name::fixed("Me"),
        Name::fixed("Who"),
        Name::fixed("Target"),
        Name::fixed("Thing"),
        Name::fixed("Words"),
        Name::fixed("Hint"),
        Name::fixed("Spot"),
    ];

    /// What its author called it: the last part of its id.
    pub fn name(&self) -> &str {
        self.id.rsplit('.').next().unwrap_or_default()
    }

    /// The role that it is only for, which is the first goal of its condition.
    pub fn role(&self) -> Option<&Name> {
        match self.when.term().conjuncts().first()?.parts() {
            ("role", [Term::Var(who), Term::Atom(role)]) if who == "Me" => Some(role),
            _ => None,
        }
    }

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
    /// The same, with a line of `class` as the variable `Line`.
    Voiced {
        class: Name,
        acts: Vec<Term>,
    },
    /// A behaviour, or the best of a class. It starts with [`Behaviour::GIVEN`] and `with`.
    Call {
        name: Name,
        with: Vec<(Name, Term)>,
    },
    /// Gives up the rest of this behaviour for the first of these that can start, if any.
    Become(Vec<Name>),
    /// A journey to a spot, a place, a thing or a person, of which `covered` paces are done.
    Go {
        to: Term,
        covered: u32,
    },
    /// A journey to some other `Spot` of which this holds.
    Roam(Query),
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

    pub fn call(name: impl Into<Name>) -> Self {
        Step::Call { name: name.into(), with: Vec::new() }
    }

    /// Says `clause` in the character's own words for a `fact` or an `opinion`.
    pub fn tell(class: &str, clause: &str) -> Self {
        Step::Call {
            name: class.into(),
            with: vec![("Hint".into(), Term::text(clause.trim_end_matches('.')))],
        }
    }

    pub fn pause(ticks: u32) -> Self {
        Step::Await { on: Vec::new(), ticks, then: Vec::new(), otherwise: Vec::new() }
    }

    pub fn to_term(&self) -> Term {
        let list = |steps: &[Step]| Term::list(steps.iter().map(Step::to_term));
        match self {
            Step::Act(acts) => Term::new("act", acts.iter().cloned()),
            Step::Voiced { class, acts } => {
                Term::new("voiced", [class.into()].into_iter().chain(acts.clone()))
            }
            Step::Call { name, with } => {
                let with = with.iter().map(|(name, value)| Term::new("=", [Term::var(name), value.clone()]));
                Term::new("call", [name.into()].into_iter().chain(with))
            }
            Step::Become(names) => Term::new("become", names.iter().map(Term::from)),
            Step::Go { to, covered } => Term::new("go", [to.clone(), Term::Int((*covered).into())]),
            Step::Roam(when) => Term::new("roam", [when.term().clone()]),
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
            ("voiced", [Term::Atom(class), acts @ ..]) if !acts.is_empty() => {
                Step::Voiced { class: class.clone(), acts: acts.to_vec() }
            }
            ("call", [Term::Atom(name), with @ ..]) => {
                let with = with.iter().map(|pair| match pair.parts() {
                    ("=", [Term::Var(name), value]) => Some((name.clone(), value.clone())),
                    _ => None,
                });
                Step::Call { name: name.clone(), with: with.collect::<Option<_>>()? }
            }
            ("become", names) => {
                Step::Become(names.iter().map(|name| name.as_atom().cloned()).collect::<Option<_>>()?)
            }
            ("go", [to, Term::Int(covered)]) => {
                Step::Go { to: to.clone(), covered: (*covered).try_into().ok()? }
            }
            ("roam", [when]) => Step::Roam(Query::new(when.clone())),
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
