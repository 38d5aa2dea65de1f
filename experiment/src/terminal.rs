//! The means in brief, as a table for a terminal.

use std::ops::Range;

use crate::Results;
use crate::results::{Cell, Finding, label};

/// More conditions than this go on in another table, so that lines stay short.
const COLUMNS: usize = 5;

/// A measure with more groups than this is left to the report.
const MAX_GROUPS: usize = 8;

impl Results<'_> {
    pub fn summary(&self) -> String {
        let (findings, conditions) = (self.findings(), self.design.conditions.len());
        let starts = (0..conditions).step_by(COLUMNS);
        let tables =
            starts.map(|start| laid_out(&self.lines(&findings, start..conditions.min(start + COLUMNS))));
        let mut cells = findings.iter().flat_map(|finding| &finding.rows).flat_map(|(_, cells)| cells);
        let lacking = match cells.any(|cell| cell.without_value + cell.failed > 0) {
            true => "One with (N) rests on N of them, and the rest failed or had no value.\n",
            false => "",
        };
        let tables = tables.collect::<Vec<_>>().join("\n");
        format!("{tables}\nEach is a mean over runs; the report has the 95% intervals.\n{lacking}")
    }

    fn lines(&self, findings: &[Finding<'_>], shown: Range<usize>) -> Vec<Vec<String>> {
        let line = |title: &str, each: &dyn Fn(usize) -> String| -> Vec<String> {
            [title.into()].into_iter().chain(shown.clone().map(each)).collect()
        };
        let mut lines = vec![
            line("", &|place| self.design.conditions[place].id.to_string()),
            line("runs", &|place| self.runs_of(place).len().to_string()),
            line("failed", &|place| self.failed(place).to_string()),
        ];
        if self.has_outside_minds() {
            lines.push(line("missed turns", &|place| self.missed_turns(place).to_string()));
        }
        for finding in findings {
            let id = &finding.measure.id;
            match &finding.rows[..] {
                [(None, cells)] => lines.push(line(id, &|place| mean(finding, &cells[place]))),
                rows if rows.len() > MAX_GROUPS => lines.push(vec![format!("{id}: {} groups", rows.len())]),
                rows => lines.extend(rows.iter().map(|(group, cells)| {
                    line(&format!("{id}: {}", label(group)), &|place| mean(finding, &cells[place]))
                })),
            }
        }
        lines
    }
}

fn mean(finding: &Finding<'_>, cell: &Cell<'_>) -> String {
    let mean = cell.estimate.map_or("none".into(), |estimate| finding.notation.show(estimate.mean));
    match cell.without_value + cell.failed {
        0 => mean,
        _ => format!("{mean} ({})", cell.values.len()),
    }
}

fn laid_out(lines: &[Vec<String>]) -> String {
    let width =
        |column| lines.iter().filter_map(|line| Some(line.get::<usize>(column)?.chars().count())).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |line: &Vec<String>| {
        let cells = line.iter().zip(&widths).enumerate().map(|(column, (text, &width))| match column {
            0 => format!("{text:<width$}"),
            _ => format!("   {text:>width$}"),
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    lines.iter().map(line).collect()
}
