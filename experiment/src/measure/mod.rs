//! What is measured in a run: conditions over its story and its facts, each made into a number.

mod binding;
mod compile;
mod hearing;
mod interview;
mod minds;
mod network;
mod own_facts;
mod sample;
mod schedule;
mod tally;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use interview::{Answer, Interview, Response};
pub(crate) use network::Network;
pub(crate) use sample::Sample;
pub(crate) use schedule::Schedule;
pub use tally::Tally;
use troupe_logic::{Bindings, Clause, Name, Predicate, Query, Term};
pub use troupe_sim::observing::ConditionPack;

/// The variable that holds the number, for the kinds that need one.
const VALUE: &str = "Value";

#[derive(Debug, Default)]
pub struct Measures {
    pub(crate) each: Vec<Measure>,
    /// The interviews, and then the questionnaires.
    pub(crate) interviews: Vec<Interview>,
    pub(crate) network: Option<Sample>,
    /// The experiment's own rules.
    rules: Vec<Clause>,
    /// The story's predicates that any of them reads.
    wanted: BTreeSet<Name>,
    /// Those of [`own_facts`] that nothing hides.
    own: Vec<Predicate>,
    /// The texts that any of them looks for in answers.
    phrases: BTreeSet<Term>,
}

#[derive(Debug)]
pub(crate) struct Measure {
    pub id: Name,
    pub name: String,
    pub about: String,
    pub kind: Kind,
    /// Its keys and their conditions, as they were written.
    pub written: Vec<(&'static str, String)>,
    query: Query,
    /// The cases that a share is of.
    of: Option<Query>,
    pub by: Option<Name>,
    among: Option<Query>,
    /// Whether it reads the present event. If not, it is taken as each tick ends.
    is_of_events: bool,
    /// When it is read. With none, that is once, for the whole run.
    pub schedule: Option<Schedule>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Count,
    First,
    Ticks,
    Ever,
    Finally,
    End,
    Mean,
    Most,
    Least,
    Sum,
    Share,
}

/// The value of a measure's `by`, or `None` if it is not split.
pub(crate) type Group = Option<Term>;

/// A measure's value for each group that a run had.
pub(crate) type Groups = BTreeMap<Group, Option<f64>>;

/// What one run came to.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Readings {
    /// For each measure, its groups by tick. The last are the run's own.
    pub(crate) values: Vec<BTreeMap<u64, Groups>>,
    /// In order of tick.
    pub(crate) responses: Vec<Response>,
    pub(crate) networks: Vec<Network>,
}

impl Readings {
    /// The groups of the measure at `index`, at a tick or else for the whole run.
    pub(crate) fn groups(&self, index: usize, tick: Option<u64>) -> Option<&Groups> {
        let series = &self.values[index];
        tick.map_or(series.values().next_back(), |tick| series.get(&tick))
    }
}

/// Those of `facts` that `goal` fits. A proof would spend a step on each of the others.
fn fitting<'a>(goal: &Term, facts: impl Iterator<Item = &'a Term>) -> Vec<Term> {
    facts.filter(|fact| goal.fits(fact, &mut Bindings::default())).cloned().collect()
}

impl Kind {
    fn key(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::First => "first",
            Self::Ticks => "ticks",
            Self::Ever => "ever",
            Self::Finally => "finally",
            Self::End => "end",
            Self::Mean => "mean",
            Self::Most => "most",
            Self::Least => "least",
            Self::Sum => "sum",
            Self::Share => "share",
        }
    }

    fn has_value(self) -> bool {
        matches!(self, Self::End | Self::Mean | Self::Most | Self::Least | Self::Sum)
    }

    pub fn is_yes_or_no(self) -> bool {
        matches!(self, Self::Ever | Self::Finally)
    }

    pub fn is_fraction(self) -> bool {
        self.is_yes_or_no() || self == Self::Share
    }

    /// The least and the most that it can be.
    pub fn limits(self) -> (f64, f64) {
        match self {
            _ if self.is_fraction() => (0.0, 1.0),
            _ if self.has_value() => (f64::NEG_INFINITY, f64::INFINITY),
            _ => (0.0, f64::INFINITY),
        }
    }

    /// What it comes to in a run where its condition never held.
    fn unseen(self) -> Option<f64> {
        matches!(self, Self::Count | Self::Ticks | Self::Ever | Self::Finally | Self::Sum).then_some(0.0)
    }
}

impl Measure {
    /// Its value in a run that had `groups`. With `among`, a group that the run lacks has none.
    pub fn value(&self, groups: &Groups, group: &Group) -> Option<f64> {
        groups.get(group).copied().unwrap_or(self.kind.unseen().filter(|_| self.among.is_none()))
    }

    pub fn is_series(&self) -> bool {
        self.schedule.as_ref().is_some_and(Schedule::is_series)
    }

    /// Whether each reading is of its own tick alone, and not of the run so far.
    pub fn is_snapshot(&self) -> bool {
        self.schedule.is_some()
            && !self.is_of_events
            && !matches!(self.kind, Kind::Ticks | Kind::Ever | Kind::First)
    }

    /// What one run's number is.
    pub fn meaning(&self) -> String {
        let Some(schedule) = &self.schedule else { return self.meaning_over_run() };
        let what = match self.kind {
            _ if !self.is_snapshot() => {
                return format!("{}, so far, taken {}", self.meaning_over_run(), schedule.in_words());
            }
            Kind::Finally => "The share of runs in which this holds",
            Kind::Mean => "The mean value",
            Kind::Most => "The highest value",
            Kind::Least => "The lowest value",
            Kind::Sum => "The total",
            Kind::Share => "The share of cases in which this holds",
            _ => "The value",
        };
        format!("{what} {}", schedule.in_words())
    }

    fn meaning_over_run(&self) -> String {
        let over = if self.is_of_events { "its events" } else { "its ticks" };
        match self.kind {
            Kind::Count => "The number of events in a run at which this holds".into(),
            Kind::First => "The first tick at which this holds, in the runs where it ever does".into(),
            Kind::Ticks => "The number of ticks in a run at whose end this holds".into(),
            Kind::Ever => "The share of runs in which this ever holds".into(),
            Kind::Finally => "The share of runs at whose end this holds".into(),
            Kind::End => "The value as a run ends".into(),
            Kind::Mean => format!("A run's mean value over {over}"),
            Kind::Most => format!("A run's highest value over {over}"),
            Kind::Least => format!("A run's lowest value over {over}"),
            Kind::Sum => format!("A run's total over {over}"),
            Kind::Share => format!("The share of a run's cases in which this holds, over {over}"),
        }
    }
}
