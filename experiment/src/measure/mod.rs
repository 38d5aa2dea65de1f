//! What is measured in a run: conditions over its story and its facts, each made into a number.

mod binding;
mod compile;
mod tally;

use std::collections::{BTreeMap, BTreeSet};

pub use tally::Tally;
use troupe_logic::{Clause, Name, Query, Term};
pub use troupe_sim::observing::ConditionPack;

/// The variable that holds the number, for the kinds that need one.
const VALUE: &str = "Value";

#[derive(Debug, Default)]
pub struct Measures {
    pub(crate) each: Vec<Measure>,
    /// The experiment's own rules.
    rules: Vec<Clause>,
    /// The story's predicates that any of them reads.
    wanted: BTreeSet<Name>,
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

/// What one run came to.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Readings {
    /// For each measure, the groups that the run had.
    pub(crate) values: Vec<BTreeMap<Group, Option<f64>>>,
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
    pub fn value(&self, groups: &BTreeMap<Group, Option<f64>>, group: &Group) -> Option<f64> {
        groups.get(group).copied().unwrap_or(self.kind.unseen().filter(|_| self.among.is_none()))
    }

    /// What one run's number is.
    pub fn meaning(&self) -> String {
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
