//! Every run's readings, and the means that they come to.

use std::collections::BTreeSet;

use troupe_logic::Term;

use crate::measure::{Group, Groups, Measure};
use crate::statistics::{Estimate, student, wilson};
use crate::words::Notation;
use crate::{Condition, Design, Readings};

pub struct Results<'a> {
    pub(crate) design: &'a Design,
    /// By condition, and then by seed.
    pub(crate) runs: Vec<Run>,
}

#[derive(Debug)]
pub struct Run {
    /// Its place among the design's conditions.
    pub condition: usize,
    pub seed: u64,
    /// Where its story is, from the folder of the results.
    pub folder: String,
    /// The file of what it printed, if it printed anything but its story.
    pub log: Option<String>,
    /// The turns that its outside minds missed, if its journal could be read.
    pub missed_turns: Option<u64>,
    /// What it came to, or why it failed.
    pub outcome: Result<Readings, String>,
}

/// One measure, over the whole experiment.
pub(crate) struct Finding<'a> {
    pub measure: &'a Measure,
    pub notation: Notation,
    /// Each group, with a cell for each condition.
    pub rows: Vec<(Group, Vec<Cell<'a>>)>,
}

/// A measure that is read at several ticks.
pub(crate) struct Series<'a> {
    /// Its place among the measures.
    pub index: usize,
    pub measure: &'a Measure,
    pub notation: Notation,
    pub groups: Vec<(Group, Vec<Point<'a>>)>,
}

/// A tick, with a cell for each condition.
pub(crate) type Point<'a> = (u64, Vec<Cell<'a>>);

/// One group of one measure, in one condition.
pub(crate) struct Cell<'a> {
    pub condition: &'a Condition,
    /// Each seed that gave a value, with that value.
    pub values: Vec<(u64, f64)>,
    pub failed: usize,
    pub without_value: usize,
    pub estimate: Option<Estimate>,
    /// From the first condition, and the number of seeds that gave a value in both.
    pub difference: Option<(Estimate, usize)>,
}

/// A group as it is written in a table.
pub(crate) fn label(group: &Group) -> String {
    match group {
        None => String::new(),
        Some(Term::Atom(name) | Term::Text(name)) => troupe_model::text::clean(name),
        Some(other) => troupe_model::text::clean(&other.to_string()),
    }
}

impl<'a> Results<'a> {
    pub fn new(design: &'a Design, mut runs: Vec<Run>) -> Self {
        runs.sort_by_key(|run| (run.condition, run.seed));
        Self { design, runs }
    }

    /// Each failed run, with its condition and the reason.
    pub fn failures(&self) -> impl Iterator<Item = (&Condition, &Run, &str)> {
        self.runs.iter().filter_map(|run| {
            Some((&self.design.conditions[run.condition], run, run.outcome.as_ref().err()?.as_str()))
        })
    }

    /// The name of every file that an experiment can make, with its text if this one makes it.
    pub fn files(&self) -> Vec<(&'static str, Option<String>)> {
        let (findings, series) = (self.findings(), self.series());
        let always = [
            ("results.csv", self.results_csv(&findings)),
            ("results.jsonl", self.results_jsonl(&findings)),
            ("runs.csv", self.runs_csv()),
            ("summary.csv", self.summary_csv(&findings)),
            ("manifest.json", self.manifest()),
            ("report.html", self.report(&findings, &series)),
        ];
        always.into_iter().map(|(name, text)| (name, Some(text))).chain(self.extra_tables(&series)).collect()
    }

    pub(crate) fn runs_of(&self, condition: usize) -> &[Run] {
        let rest = &self.runs[self.runs.partition_point(|run| run.condition < condition)..];
        &rest[..rest.partition_point(|run| run.condition == condition)]
    }

    pub(crate) fn missed_turns(&self, condition: usize) -> u64 {
        self.runs_of(condition).iter().filter_map(|run| run.missed_turns).sum()
    }

    pub(crate) fn failed(&self, condition: usize) -> usize {
        self.runs_of(condition).iter().filter(|run| run.outcome.is_err()).count()
    }

    pub(crate) fn has_outside_minds(&self) -> bool {
        self.design.conditions.iter().any(|condition| !condition.settings.minds.is_empty())
    }

    pub(crate) fn findings(&self) -> Vec<Finding<'a>> {
        let measures = self.design.measures.each.iter().enumerate();
        measures.map(|(index, measure)| self.finding(index, measure)).collect()
    }

    fn readings(&self) -> impl Iterator<Item = &Readings> {
        self.runs.iter().filter_map(|run| run.outcome.as_ref().ok())
    }

    fn finding(&self, index: usize, measure: &'a Measure) -> Finding<'a> {
        let groups = groups_in(self.readings().filter_map(|run| run.groups(index, None)));
        let rows: Vec<_> =
            groups.into_iter().map(|group| (group.clone(), self.cells(index, None, &group))).collect();
        Finding { measure, notation: notation(measure, rows.iter().flat_map(|(_, cells)| cells)), rows }
    }

    fn series(&self) -> Vec<Series<'a>> {
        let measures =
            self.design.measures.each.iter().enumerate().filter(|(_, measure)| measure.is_series());
        let series = measures.map(|(index, measure)| {
            let all = || self.readings().flat_map(|run| &run.values[index]);
            let ticks: BTreeSet<u64> = all().map(|(tick, _)| *tick).collect();
            let points = |group: &Group| -> Vec<Point<'a>> {
                ticks.iter().map(|tick| (*tick, self.cells(index, Some(*tick), group))).collect()
            };
            let groups = groups_in(all().map(|(_, groups)| groups));
            let groups: Vec<_> = groups.into_iter().map(|group| (group.clone(), points(&group))).collect();
            let cells = groups.iter().flat_map(|(_, points)| points).flat_map(|(_, cells)| cells);
            Series { index, measure, notation: notation(measure, cells), groups }
        });
        series.collect()
    }

    /// One for each condition, at a tick or else for whole runs.
    fn cells(&self, index: usize, tick: Option<u64>, group: &Group) -> Vec<Cell<'a>> {
        let measure = &self.design.measures.each[index];
        let mut cells: Vec<Cell<'a>> = Vec::new();
        for (place, condition) in self.design.conditions.iter().enumerate() {
            let (runs, failed) = (self.runs_of(place), self.failed(place));
            let value = |run: &Run| {
                Some((run.seed, measure.value(run.outcome.as_ref().ok()?.groups(index, tick)?, group)?))
            };
            let values: Vec<(u64, f64)> = runs.iter().filter_map(value).collect();
            let numbers: Vec<f64> = values.iter().map(|(_, value)| *value).collect();
            let (least, most) = measure.kind.limits();
            let estimate = if measure.kind.is_yes_or_no() { wilson(&numbers) } else { student(&numbers) };
            let estimate = estimate.map(|estimate| Estimate {
                interval: estimate.interval.map(|(low, high)| (low.max(least), high.min(most))),
                ..estimate
            });
            let first = cells.first().filter(|_| !measure.kind.is_yes_or_no());
            let difference = first.and_then(|first| paired(&values, &first.values));
            let without_value = runs.len() - failed - values.len();
            cells.push(Cell { condition, values, failed, without_value, estimate, difference });
        }
        cells
    }
}

/// A measure that found no group still has its rows.
fn groups_in<'a>(readings: impl Iterator<Item = &'a Groups>) -> BTreeSet<Group> {
    let groups: BTreeSet<Group> = readings.flat_map(Groups::keys).cloned().collect();
    if groups.is_empty() { [None].into() } else { groups }
}

fn notation<'a>(measure: &Measure, cells: impl Iterator<Item = &'a Cell<'a>>) -> Notation {
    Notation::of(measure.kind.is_fraction(), cells.filter_map(|cell| Some(cell.estimate?.mean)))
}

fn paired(values: &[(u64, f64)], first: &[(u64, f64)]) -> Option<(Estimate, usize)> {
    let difference = |(seed, value): &(u64, f64)| {
        Some(value - first[first.binary_search_by_key(seed, |(seed, _)| *seed).ok()?].1)
    };
    let differences: Vec<f64> = values.iter().filter_map(difference).collect();
    Some((student(&differences)?, differences.len()))
}
