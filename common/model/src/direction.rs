//! What a director asks of a character.

use std::fmt;

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};

use crate::{Event, Id};

/// It prints as a director would type it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Direction {
    pub demand: Demand,
    /// Its lifetime, where the director gave one.
    pub ticks: Option<u32>,
    /// A task that waits for the earlier ones, and does not take over from them.
    pub queued: bool,
    pub giver: Giver,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Demand {
    Mood(Name, i32),
    Norm(Name, i32),
    /// A manner.
    Act(Name),
    /// A behaviour or a class of them, and whom it is for.
    Do(Name, Option<Id>),
    Avoid(Name),
    /// A destination, and the place that it is in.
    Go(Id, Id),
    Role(Name),
    Autonomy(Autonomy),
    /// A duty, with every lesson in it.
    Forget(Name),
    /// A trait of its social state, by its path, and the value that it has from now on.
    Set(Name, Name),
    /// Ends the directions that have this verb and this subject. `None` stands for any.
    Withdraw(Option<Name>, Option<Name>),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Giver {
    /// Somebody who is there to be answered.
    Director,
    Script,
    /// Its tasks wait until they can be done, and are seen through however tired the actor is.
    Scenario,
}

/// How much a character does without being told.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Autonomy {
    Puppet,
    Reactive,
    #[default]
    Actor,
}

impl Autonomy {
    pub const ALL: [Self; 3] = [Self::Puppet, Self::Reactive, Self::Actor];

    pub fn name(self) -> &'static str {
        match self {
            Self::Puppet => "puppet",
            Self::Reactive => "reactive",
            Self::Actor => "actor",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|autonomy| autonomy.name() == name)
    }
}

impl Demand {
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Mood(..) => "mood",
            Self::Norm(..) => "norm",
            Self::Act(_) => "act",
            Self::Do(..) => "do",
            Self::Avoid(_) => "avoid",
            Self::Go(..) => "go",
            Self::Role(_) => "role",
            Self::Autonomy(_) => "autonomy",
            Self::Forget(_) => "forget",
            Self::Set(..) => "set",
            Self::Withdraw(..) => "withdraw",
        }
    }

    /// The word after the verb.
    pub fn subject(&self) -> &str {
        match self {
            Self::Mood(name, _) | Self::Norm(name, _) | Self::Do(name, _) | Self::Go(name, _) => name,
            Self::Act(name)
            | Self::Avoid(name)
            | Self::Role(name)
            | Self::Forget(name)
            | Self::Set(name, _) => name,
            Self::Autonomy(autonomy) => autonomy.name(),
            Self::Withdraw(_, name) => name.as_deref().unwrap_or_default(),
        }
    }

    /// Whether it is something to get done, and not a way to be.
    pub fn is_task(&self) -> bool {
        matches!(self, Self::Do(..) | Self::Go(..))
    }

    pub fn withdraws(&self, other: &Demand) -> bool {
        matches!(self, Self::Withdraw(verb, subject)
            if verb.as_ref().is_none_or(|verb| verb == other.verb())
                && subject.as_ref().is_none_or(|subject| subject == other.subject()))
    }

    fn to_term(&self) -> Term {
        let optional = |name: &Option<Name>| Term::list(name.iter().map(Term::from));
        let args = match self {
            Self::Mood(name, value) | Self::Norm(name, value) => {
                vec![name.into(), Term::Int((*value).into())]
            }
            Self::Act(_) | Self::Avoid(_) | Self::Role(_) | Self::Autonomy(_) | Self::Forget(_) => {
                vec![Term::atom(self.subject())]
            }
            Self::Do(name, whom) => vec![name.into(), optional(whom)],
            Self::Set(path, value) => vec![path.into(), value.into()],
            Self::Go(to, place) => vec![to.into(), place.into()],
            Self::Withdraw(verb, subject) => vec![optional(verb), optional(subject)],
        };
        Term::new(self.verb(), args)
    }

    fn from_term(term: &Term) -> Option<Self> {
        let optional = |list: &Term| list.args().first().and_then(Term::as_atom).cloned();
        Some(match term.parts() {
            ("mood", [Term::Atom(name), Term::Int(value)]) => {
                Self::Mood(name.clone(), (*value).try_into().ok()?)
            }
            ("norm", [Term::Atom(name), Term::Int(value)]) => {
                Self::Norm(name.clone(), (*value).try_into().ok()?)
            }
            ("act", [Term::Atom(name)]) => Self::Act(name.clone()),
            ("do", [Term::Atom(name), whom]) => Self::Do(name.clone(), optional(whom)),
            ("avoid", [Term::Atom(name)]) => Self::Avoid(name.clone()),
            ("go", [Term::Atom(to), Term::Atom(place)]) => Self::Go(to.clone(), place.clone()),
            ("role", [Term::Atom(name)]) => Self::Role(name.clone()),
            ("set", [Term::Atom(path), Term::Atom(value)]) => Self::Set(path.clone(), value.clone()),
            ("forget", [Term::Atom(name)]) => Self::Forget(name.clone()),
            ("autonomy", [Term::Atom(name)]) => Self::Autonomy(Autonomy::named(name)?),
            ("withdraw", [verb, subject]) => Self::Withdraw(optional(verb), optional(subject)),
            _ => return None,
        })
    }
}

impl Direction {
    const GIVERS: [(Giver, &str); 3] =
        [(Giver::Director, "director"), (Giver::Script, "script"), (Giver::Scenario, "scenario")];

    /// The event that carries it. It is no part of the story, and only `character` is sent it.
    pub fn event(&self, character: &Id) -> Event {
        let giver = Self::GIVERS.iter().filter(|(giver, _)| *giver == self.giver);
        let args = [
            self.demand.to_term(),
            Term::Int(self.ticks.unwrap_or(0).into()),
            Term::atom(if self.queued { "then" } else { "now" }),
        ];
        Event {
            act: Name::fixed("direct"),
            args: args.into_iter().chain(giver.map(|(_, name)| Term::atom(*name))).collect(),
            target: Some(character.clone()),
            source: Event::DIRECTION,
            ..Event::default()
        }
    }

    pub fn of(event: &Event) -> Option<Self> {
        let args =
            Some(&event.args[..]).filter(|_| event.actor.is_none() && event.source == Event::DIRECTION)?;
        let [demand, Term::Int(ticks), Term::Atom(turn), Term::Atom(giver)] = args else { return None };
        Some(Self {
            demand: Demand::from_term(demand)?,
            ticks: u32::try_from(*ticks).ok().filter(|ticks| *ticks > 0),
            queued: turn == "then",
            giver: Self::GIVERS.iter().find(|(_, name)| giver == *name)?.0,
        })
    }
}

impl fmt::Display for Demand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.verb())?;
        match self {
            Self::Mood(name, value) | Self::Norm(name, value) => write!(f, " {name} {value}"),
            Self::Set(path, value) => write!(f, " {path} {value}"),
            Self::Do(name, Some(whom)) => write!(f, " {name} with {whom}"),
            Self::Withdraw(verb, subject) => {
                verb.iter().chain(subject).try_for_each(|word| write!(f, " {word}"))
            }
            _ => write!(f, " {}", self.subject()),
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.demand.fmt(f)?;
        self.ticks.iter().try_for_each(|ticks| write!(f, " for {ticks}"))
    }
}
