//! Draws runs, means and intervals as SVG. Widths are in per cent, so a plot fits any page.

use std::collections::BTreeMap;

use super::html::text;
use crate::results::{Cell, Finding};
use crate::words::Notation;

const STRIP_HEIGHT: f64 = 44.0;
const PANEL_HEIGHT: f64 = 170.0;

/// No more runs than this are drawn for one mean.
pub(super) const MAX_DRAWN: usize = 200;

/// An axis with round ends.
pub(super) struct Scale {
    low: f64,
    step: f64,
    steps: u32,
    notation: Notation,
}

impl Scale {
    /// Wide enough for every run and interval.
    pub fn of(finding: &Finding<'_>) -> Self {
        let cells = || finding.rows.iter().flat_map(|(_, cells)| cells);
        let ends = cells().filter_map(|cell| cell.estimate?.interval).flat_map(|(low, high)| [low, high]);
        let values = || cells().flat_map(|cell| &cell.values).map(|(_, value)| *value);
        let is_whole = values().all(|value| value.fract() == 0.0);
        Self::over(ends.chain(values()), is_whole, finding.measure.kind.is_fraction(), finding.notation)
    }

    /// Wide enough for `values`. If `is_whole`, its marks are whole numbers.
    pub fn over(
        values: impl Iterator<Item = f64>,
        is_whole: bool,
        is_fraction: bool,
        notation: Notation,
    ) -> Self {
        if is_fraction {
            return Self { low: 0.0, step: 0.25, steps: 4, notation };
        }
        let (least, most) = extent(values);
        let (least, most) = match () {
            () if least > most => (0.0, 1.0),
            () if least == most => (least.min(0.0), most.max(1.0)),
            () => (least, most),
        };
        let rough = (most - least) / 5.0;
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|unit| unit * power).find(|step| *step >= rough);
        let finest = if is_whole { 1.0 } else { 0.001 };
        let step = step.unwrap_or(10.0 * power).max(finest);
        let low = (least / step).floor() * step;
        Self { low, step, steps: (((most - low) / step).ceil() as u32).max(1), notation }
    }

    /// From 0 to 1.
    pub fn place(&self, value: f64) -> f64 {
        (value - self.low) / (self.step * f64::from(self.steps))
    }

    pub fn marks(&self) -> impl Iterator<Item = f64> {
        (0..=self.steps).map(|index| self.low + self.step * f64::from(index))
    }

    fn x(&self, value: f64) -> String {
        format!("{:.2}%", 5.0 + 90.0 * self.place(value))
    }

    fn y(&self, value: f64) -> f64 {
        PANEL_HEIGHT - 10.0 - (PANEL_HEIGHT - 20.0) * self.place(value)
    }

    /// The numbers that go under a column of strips.
    pub fn axis(&self) -> String {
        let mark =
            |value| format!("<text x=\"{}\" y=\"13\">{}</text>", self.x(value), self.notation.short(value));
        format!("<svg class=\"axis\" height=\"18\">{}</svg>", self.marks().map(mark).collect::<String>())
    }

    /// One condition's runs along a line, over their mean and its interval.
    pub fn strip(&self, cell: &Cell<'_>) -> String {
        let grid = self
            .marks()
            .map(|value| format!("<line class=\"grid\" x1=\"{0}\" x2=\"{0}\" y2=\"100%\"/>", self.x(value)));
        let mut marks: String = grid.collect();

        // Equal values share one dot, whose area is their number, so that none hides another.
        let mut equal: BTreeMap<String, (f64, Vec<String>)> = BTreeMap::new();
        for (seed, value) in cell.values.iter().take(MAX_DRAWN) {
            equal.entry(self.x(*value)).or_insert((*value, Vec::new())).1.push(seed.to_string());
        }
        let unit = 12.0 / (cell.values.len().clamp(16, MAX_DRAWN) as f64).sqrt();
        for (x, (value, seeds)) in &equal {
            let (radius, plural) =
                ((unit * (seeds.len() as f64).sqrt()).max(1.5), if seeds.len() > 1 { "s" } else { "" });
            let title = format!("{}: seed{plural} {}", self.notation.short(*value), seeds.join(", "));
            marks += &format!(
                "<circle class=\"run\" cx=\"{x}\" cy=\"16\" r=\"{radius:.1}\"><title>{title}</title></circle>"
            );
        }
        if let Some(estimate) = cell.estimate {
            if let Some((low, high)) = estimate.interval {
                marks += &format!(
                    "<line class=\"interval\" x1=\"{}\" x2=\"{}\" y1=\"35\" y2=\"35\"/>",
                    self.x(low),
                    self.x(high)
                );
            }
            marks += &format!(
                "<line class=\"mean\" x1=\"{0}\" x2=\"{0}\" y1=\"29\" y2=\"41\"/>",
                self.x(estimate.mean)
            );
        }
        let label = format!("The runs of {}", text(&cell.condition.name));
        format!("<svg height=\"{STRIP_HEIGHT}\" role=\"img\" aria-label=\"{label}\">{marks}</svg>")
    }

    /// One condition over the numbers that it is split by: a thin line for each run, and a thick one for the means.
    pub fn panel(&self, series: &[(i64, &Cell<'_>)], by: &str) -> String {
        let (Some((first, cell)), Some((last, _))) = (series.first(), series.last()) else {
            return String::new();
        };
        let across = |at: i64| (at as f64 - *first as f64) / (*last as f64 - *first as f64);
        let x = |at: i64| format!("{:.2}%", 4.0 + 92.0 * across(at));
        let line = |class: &str, from: (i64, f64), to: (i64, f64), nudge: f64| {
            let (y1, y2) = (self.y(from.1) + nudge, self.y(to.1) + nudge);
            format!(
                "<line class=\"{class}\" x1=\"{}\" y1=\"{y1:.1}\" x2=\"{}\" y2=\"{y2:.1}\"/>",
                x(from.0),
                x(to.0)
            )
        };
        let mut marks = String::new();
        for value in self.marks() {
            let (y, number) = (self.y(value), self.notation.short(value));
            marks += &format!("<line class=\"grid\" x2=\"100%\" y1=\"{y:.1}\" y2=\"{y:.1}\"/>");
            marks += &format!("<text class=\"side\" x=\"-4\" y=\"{:.1}\">{number}</text>", y + 4.0);
        }
        let mut labelled = f64::MIN;
        for (at, _) in series {
            if across(*at) - labelled >= 0.11 {
                labelled = across(*at);
                marks += &format!("<text x=\"{}\" y=\"{}\">{at}</text>", x(*at), PANEL_HEIGHT + 10.0);
            }
        }
        marks += &format!("<text x=\"50%\" y=\"{}\">{}</text>", PANEL_HEIGHT + 26.0, text(by));

        let mut runs: BTreeMap<u64, Vec<Option<(i64, f64)>>> = BTreeMap::new();
        for (index, (at, cell)) in series.iter().enumerate() {
            for (seed, value) in &cell.values {
                runs.entry(*seed).or_insert_with(|| vec![None; series.len()])[index] = Some((*at, *value));
            }
        }
        let drawn = runs.len().min(MAX_DRAWN) as f64;
        for (index, (seed, points)) in runs.iter().take(MAX_DRAWN).enumerate() {
            let nudge = 8.0 * ((index as f64 + 0.5) / drawn - 0.5);
            marks += &format!(
                "<g class=\"trail\"><title>Seed {seed}</title>{}</g>",
                joined(points, |from, to| line("", from, to, nudge))
            );
        }

        let means: Vec<_> = series.iter().map(|(at, cell)| Some((*at, cell.estimate?.mean))).collect();
        marks += &joined(&means, |from, to| line("interval", from, to, 0.0));
        for (at, estimate) in series.iter().filter_map(|(at, cell)| Some((*at, cell.estimate?))) {
            marks.extend(estimate.interval.map(|(low, high)| line("interval", (at, low), (at, high), 0.0)));
            marks += &format!(
                "<circle class=\"mean\" cx=\"{}\" cy=\"{:.1}\" r=\"2.5\"/>",
                x(at),
                self.y(estimate.mean)
            );
        }
        let name = text(&cell.condition.name);
        format!(
            "<figure><figcaption>{name}</figcaption>\
             <svg height=\"{}\" role=\"img\" aria-label=\"The runs of {name}\">{marks}</svg></figure>\n",
            PANEL_HEIGHT + 30.0
        )
    }
}

/// The least and the most. With no values, the first is the greater.
pub(super) fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)))
}

/// A line between each two neighbours that both have a value. A point with no such neighbour is a line of no length.
fn joined(points: &[Option<(i64, f64)>], line: impl Fn((i64, f64), (i64, f64)) -> String) -> String {
    let next = |index: usize| points.get(index + 1).copied().flatten();
    let is_reached = |index: usize| index > 0 && points[index - 1].is_some();
    let lines = points.iter().enumerate().filter_map(|(index, point)| {
        Some(line((*point)?, next(index).or(point.filter(|_| !is_reached(index)))?))
    });
    lines.collect()
}
