//! Records the goals of the attempt that a search is making.

use super::floundering::unbound_in;
use super::naming::Names;
use super::{Fault, MAX_PARTS, Operational, Room, Site, Unexplained};
use crate::solver::{Call, Store, Watcher, Way};
use crate::{Name, ProofError, Term};

pub(super) struct Trace<'a> {
    pub operational: &'a Operational,
    /// The variables of the example.
    variables: &'a [Name],
    /// In the order called. Once the search succeeds, these are the proof.
    pub entries: Vec<Entry<'a>>,
    pub furthest: Progress,
    /// Where to report that the proof fails.
    stop: Option<Progress>,
    /// The first thing that went wrong. The search runs on, within its budget, but is not recorded.
    pub fault: Option<Fault<'a>>,
}

pub(super) struct Entry<'a> {
    pub call: Call<'a>,
    /// What answered the goal, unless it is built in.
    pub way: Option<Way<'a>>,
    /// Only the example has none.
    pub site: Option<Site<'a>>,
    /// Whether it compared terms that had no value yet, or asked for a variable to have none.
    pub untimely: bool,
    /// The goal whose rule it is written in.
    parent: Option<usize>,
    /// Whether it serves an operational goal, whose workings are not the learner's concern.
    hidden: bool,
    progress: Progress,
}

/// How far an attempt has got. Passing a goal near the root counts for more than any amount of
/// work below the goals before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Progress {
    /// How many goals it has reached at each of the first few depths.
    reached: [u32; 8],
    steps: u32,
}

impl<'a> Trace<'a> {
    pub fn new(operational: &'a Operational, variables: &'a [Name], stop: Option<Progress>) -> Self {
        Self { operational, variables, entries: Vec::new(), furthest: Progress::default(), stop, fault: None }
    }

    /// The nodes of the proof tree, in pre-order.
    pub fn steps(&self) -> impl Iterator<Item = &Entry<'a>> {
        self.entries.iter().filter(|entry| entry.is_step())
    }

    /// What the example and the rules in use call their variables.
    pub fn names(&self) -> Names {
        let mut names = Names::default();
        names.add(0, self.variables);
        for entry in &self.entries {
            if let Some(Way::Rule(rule, base)) = entry.way {
                names.add(base, &rule.variables);
            }
        }
        names
    }

    /// Blames the goal that was being tried or, if the budget ran out, the recursion that it is in.
    pub fn broken_by(&self, error: ProofError) -> Fault<'a> {
        let line = || self.line(self.entries.len().checked_sub(1));
        let sites = || line().filter_map(|entry| entry.site);
        let recursive = sites()
            .find(|site| site.goal.parts().0 == site.clause.head().parts().0)
            .filter(|_| matches!(error, ProofError::OutOfSteps(_)));
        let site = recursive.or_else(|| sites().next());
        Fault::at(site, Unexplained::Proof { error, clause: site.map(|site| site.clause.to_term()) })
    }

    /// An entry, and the goals that it is under, nearest first.
    fn line(&self, index: Option<usize>) -> impl Iterator<Item = &Entry<'a>> {
        let entry = |index: Option<usize>| self.entries.get(index?);
        std::iter::successors(entry(index), move |below| entry(below.parent))
    }

    fn entry(&self, call: Call<'a>) -> Entry<'a> {
        let mut parent = self.entries.len().checked_sub(1);
        while let Some(index) = parent.filter(|index| self.entries[*index].call.calls >= call.calls) {
            parent = self.entries[index].parent;
        }
        let above = parent.map(|index| &self.entries[index]);
        let site = match above.and_then(|above| above.way) {
            Some(Way::Rule(clause, _)) => Some(Site { clause, goal: call.pattern }),
            _ => None,
        };
        let hidden = above.is_some_and(|above| above.hidden || self.operational.covers(above.call.pattern));
        let progress = self.entries.last().map(|last| last.progress).unwrap_or_default();
        let mut entry = Entry { call, way: None, site, untimely: false, parent, hidden, progress };
        if entry.is_step() {
            entry.progress.steps += 1;
            if let Some([here, below @ ..]) = entry.progress.reached.get_mut(call.calls as usize..) {
                *here += 1;
                below.fill(0);
            }
        }
        entry
    }

    fn failure(&self, entry: &Entry<'a>, store: &Store<'a>) -> Result<Fault<'a>, Fault<'a>> {
        let mut room = Room(MAX_PARTS);
        let mut goals = Vec::new();
        for entry in std::iter::once(entry).chain(self.line(entry.parent)) {
            goals.push(room.take(entry.goal(store)?)?);
        }
        let mut goals = self.names().give(store, &goals);
        let goal = goals.remove(0);
        goals.reverse();
        Ok(Fault::at(entry.site, Unexplained::Fails { goal, within: goals }))
    }

    fn floundering(&self, entry: &Entry<'a>, store: &Store<'a>) -> Option<Fault<'a>> {
        let site = entry.site.filter(|_| !entry.hidden)?;
        let slot = unbound_in(site, entry.call.base, store)?;
        let variable = Term::var(&site.clause.variables[slot]);
        let why = Unexplained::Flounders { goal: site.written(), variable, clause: site.clause.to_term() };
        Some(Fault::at(Some(site), why))
    }
}

impl<'a> Entry<'a> {
    pub fn goal(&self, store: &Store<'a>) -> Result<Term, ProofError> {
        store.term(store.value(self.call.pattern, self.call.base))
    }

    fn is_step(&self) -> bool {
        let joins = matches!(self.call.pattern.parts(), ("," | ";", [_, ..]) | ("true", []));
        !(joins || self.hidden || self.call.negated)
    }
}

impl<'a> Watcher<'a> for Trace<'a> {
    fn called(&mut self, call: Call<'a>, store: &Store<'a>) {
        if self.fault.is_some() {
            return;
        }
        let mut entry = self.entry(call);
        entry.untimely = match call.pattern.parts() {
            ("var", [_]) => true,
            ("==" | "\\==", [_, _]) => !entry.goal(store).is_ok_and(|goal| goal.is_ground()),
            _ => false,
        };
        self.furthest = self.furthest.max(entry.progress);
        self.fault = if self.stop == Some(entry.progress) {
            Some(self.failure(&entry, store).unwrap_or_else(|too_large| too_large))
        } else {
            self.floundering(&entry, store)
        };
        self.entries.push(entry);
    }

    fn returned_to(&mut self, choice: usize) {
        while self.entries.last().is_some_and(|last| last.call.choices > choice) {
            self.entries.pop();
        }
    }

    fn tried(&mut self, way: Way<'a>) {
        if let Some(last) = self.entries.last_mut() {
            last.way = Some(way);
        }
    }
}
