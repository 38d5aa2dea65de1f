//! The results as CSV, JSON lines and a manifest, for other programs to read.

mod extras;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use troupe_logic::Term;
use troupe_model::text::clean;

use crate::measure::{Group, Measure};
use crate::results::{Cell, Finding, label};
use crate::{Results, Run, Scalar, Settings, hash};

/// The version of these files' form.
const FORMAT: u32 = 1;

/// A spreadsheet works out a cell that starts with one of these.
const STARTS_FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

const RESULTS: [&str; 7] = ["condition", "seed", "status", "missed_turns", "measure", "group", "value"];
const RUNS: [&str; 7] = ["condition", "seed", "status", "missed_turns", "folder", "log", "error"];
#[rustfmt::skip]
const SUMMARY: [&str; 15] = [
    "measure", "group", "condition", "n", "no_value", "failed", "mean", "sd", "ci_low", "ci_high", "method",
    "pairs", "difference", "difference_low", "difference_high",
];

/// Whether any table has a column of this name, besides those of factors.
pub(crate) fn has_column(name: &str) -> bool {
    [&RESULTS[..], &RUNS, &SUMMARY].iter().chain(&extras::COLUMNS).any(|columns| columns.contains(&name))
}

/// A whole number is written as one. Otherwise twelve figures leave out the noise of the arithmetic.
fn number(value: impl Into<Option<f64>>) -> Value {
    match value.into() {
        None => Value::Null,
        Some(value) if value.fract() == 0.0 && value.abs() < 1e18 => json!(value as i64),
        Some(value) => json!(format!("{value:.11e}").parse().unwrap_or(value)),
    }
}

fn group(group: &Option<Term>) -> Value {
    match group {
        None => Value::Null,
        Some(Term::Int(number)) => json!(number),
        _ => json!(label(group)),
    }
}

fn status(run: &Run) -> Value {
    json!(if run.outcome.is_ok() { "ok" } else { "failed" })
}

/// Only text is guarded, so a negative number stays a number.
fn field(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => {
            // A spreadsheet that splits lines at semicolons would start a cell after one.
            let guarded = |part: &str| {
                let is_formula = part.trim_start_matches([' ', '"']).starts_with(STARTS_FORMULA);
                format!("{}{part}", if is_formula { "'" } else { "" })
            };
            clean(text).split(';').map(guarded).collect::<Vec<_>>().join(";")
        }
        Value::Array(items) => items.iter().map(field).collect::<Vec<_>>().join(" "),
        number => number.to_string(),
    }
}

fn summary(measure: &Measure, of: &Group, cell: &Cell<'_>) -> [Value; 15] {
    let (difference, pairs) = cell.difference.unzip();
    let (low, high) = cell.estimate.and_then(|estimate| estimate.interval).unzip();
    let (lower, higher) = difference.and_then(|difference| difference.interval).unzip();
    [
        json!(measure.id),
        group(of),
        json!(cell.condition.id),
        json!(cell.values.len()),
        json!(cell.without_value),
        json!(cell.failed),
        number(cell.estimate.map(|estimate| estimate.mean)),
        number(cell.estimate.and_then(|estimate| estimate.deviation)),
        number(low),
        number(high),
        json!(if measure.kind.is_yes_or_no() { "wilson" } else { "t" }),
        json!(pairs),
        number(difference.map(|difference| difference.mean)),
        number(lower),
        number(higher),
    ]
}

impl Results<'_> {
    /// Adds a column for each factor, after `condition`.
    fn with_factors(
        &self,
        columns: &[&str],
        rows: impl Iterator<Item = impl IntoIterator<Item = Value>>,
    ) -> (Vec<String>, impl Iterator<Item = Vec<Value>>) {
        let (factors, conditions) = (&self.design.factors, &self.design.conditions);
        let after = 1 + columns.iter().position(|column| *column == "condition").unwrap_or_default();
        let mut columns: Vec<String> = columns.iter().map(ToString::to_string).collect();
        columns.splice(after..after, factors.iter().map(ToString::to_string));
        let levels: BTreeMap<&str, &[Scalar]> =
            conditions.iter().map(|of| (of.id.as_str(), &of.levels[..])).collect();
        let rows = rows.map(move |row| {
            let mut row = Vec::from_iter(row);
            let levels = row[after - 1].as_str().and_then(|id| levels.get(id).copied()).unwrap_or_default();
            row.splice(after..after, (0..factors.len()).map(|factor| json!(levels.get(factor))));
            row
        });
        (columns, rows)
    }

    fn csv(&self, columns: &[&str], rows: impl Iterator<Item = impl IntoIterator<Item = Value>>) -> String {
        let (mut writer, (columns, rows)) =
            (csv::Writer::from_writer(Vec::new()), self.with_factors(columns, rows));
        let mut lines = [columns].into_iter().chain(rows.map(|row| row.iter().map(field).collect()));
        lines
            .try_for_each(|line| writer.write_record(line))
            .expect("the rows are of one length, and go to memory");
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into()
    }

    fn jsonl(&self, columns: &[&str], rows: impl Iterator<Item = impl IntoIterator<Item = Value>>) -> String {
        let (columns, rows) = self.with_factors(columns, rows);
        rows.map(|row| format!("{}\n", Value::Object(columns.iter().cloned().zip(row).collect()))).collect()
    }

    /// One for each run, measure and group. A failed run has its rows too, with no values.
    fn rows(&self, findings: &[Finding<'_>]) -> impl Iterator<Item = [Value; 7]> {
        self.runs.iter().flat_map(move |run| {
            findings.iter().enumerate().flat_map(move |(index, Finding { measure, rows, .. })| {
                rows.iter().map(move |(of, _)| {
                    let value =
                        run.outcome.as_ref().ok().and_then(|run| measure.value(run.groups(index, None)?, of));
                    let condition = json!(self.design.conditions[run.condition].id);
                    let missed = json!(run.missed_turns);
                    [
                        condition,
                        json!(run.seed),
                        status(run),
                        missed,
                        json!(measure.id),
                        group(of),
                        number(value),
                    ]
                })
            })
        })
    }

    pub(crate) fn results_csv(&self, findings: &[Finding<'_>]) -> String {
        self.csv(&RESULTS, self.rows(findings))
    }

    pub(crate) fn results_jsonl(&self, findings: &[Finding<'_>]) -> String {
        self.jsonl(&RESULTS, self.rows(findings))
    }

    pub(crate) fn runs_csv(&self) -> String {
        let rows = self.runs.iter().map(|run| {
            let (condition, error) = (&self.design.conditions[run.condition].id, run.outcome.as_ref().err());
            [
                json!(condition),
                json!(run.seed),
                status(run),
                json!(run.missed_turns),
                json!(run.folder),
                json!(run.log),
                json!(error),
            ]
        });
        self.csv(&RUNS, rows)
    }

    pub(crate) fn summary_csv(&self, findings: &[Finding<'_>]) -> String {
        let rows = findings.iter().flat_map(|Finding { measure, rows, .. }| {
            rows.iter().flat_map(|(of, cells)| cells.iter().map(|cell| summary(measure, of, cell)))
        });
        self.csv(&SUMMARY, rows)
    }

    pub(crate) fn manifest(&self) -> String {
        #[derive(Serialize)]
        struct Manifest<'a> {
            format: u32,
            troupe: &'a str,
            name: &'a str,
            file_hash: String,
            seeds: Vec<u64>,
            conditions: Vec<Listed<'a>>,
            measures: Vec<&'a str>,
            runs: usize,
            failed: Vec<Value>,
            file: &'a str,
        }
        #[derive(Serialize)]
        struct Listed<'a> {
            id: &'a str,
            #[serde(skip_serializing_if = "BTreeMap::is_empty")]
            levels: BTreeMap<&'a str, &'a Scalar>,
            #[serde(flatten)]
            settings: &'a Settings,
        }
        let design = self.design;
        let failed =
            self.failures().map(|(of, run, why)| json!({"condition": of.id, "seed": run.seed, "error": why}));
        let manifest = Manifest {
            format: FORMAT,
            troupe: env!("CARGO_PKG_VERSION"),
            name: &design.name,
            file_hash: hash(&design.source),
            seeds: design.seeds.clone().collect(),
            conditions: design
                .conditions
                .iter()
                .map(|of| Listed {
                    id: &of.id,
                    levels: design.factors.iter().map(|factor| factor.as_str()).zip(&of.levels).collect(),
                    settings: &of.settings,
                })
                .collect(),
            measures: design.measures.each.iter().map(|measure| measure.id.as_str()).collect(),
            runs: self.runs.len(),
            failed: failed.collect(),
            file: &design.source,
        };
        serde_json::to_string_pretty(&manifest).unwrap_or_default() + "\n"
    }
}
