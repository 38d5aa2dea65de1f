//! The figures, as text or JSON on standard output, and progress on standard error.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::anyhow;
use clap::builder::PossibleValue;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, Value, json};

use super::{Args, usage};
use crate::failure::Failed;
use crate::failure::warn;

const FORMAT: u32 = 1;

/// Each figure's key, what it is in words, and its value. One that is not finite could not be had.
pub(super) type Figures = Vec<(&'static str, &'static str, f64)>;

/// The value that this many per cent of `times` do not pass, in milliseconds.
pub(super) fn percentile(times: &mut [Duration], per_cent: usize) -> f64 {
    times.sort_unstable();
    let time = times.get((times.len() * per_cent).div_ceil(100).saturating_sub(1));
    time.filter(|time| **time < Duration::MAX).map_or(f64::INFINITY, |time| time.as_secs_f64() * 1000.0)
}

/// To three figures, or to a whole number.
fn rounded(value: f64) -> Value {
    match value.abs() {
        size if !size.is_finite() => Value::Null,
        size if size >= 100.0 || size.fract() == 0.0 => json!(value.round() as i64),
        size => {
            let scale = 10_f64.powi(2 - size.log10().floor() as i32);
            json!((value * scale).round() / scale)
        }
    }
}

pub(super) struct Report {
    /// All but the figures, if they are to be JSON.
    heading: Option<Value>,
    measures: Map<String, Value>,
    failed: Vec<String>,
}

impl Report {
    pub fn begin(args: &Args) -> io::Result<Self> {
        let (version, (cores, processor, memory)) = (env!("CARGO_PKG_VERSION"), usage::machine());
        if !args.json {
            writeln!(
                io::stdout(),
                "Troupe {version} on {cores} cores of {processor}, with {} GiB",
                memory >> 30
            )?;
        }
        let heading = json!({
            "format": FORMAT,
            "version": version,
            "optimised": !cfg!(debug_assertions),
            "machine": { "cores": cores, "processor": processor, "memory_mib": memory >> 20, "os": std::env::consts::OS },
            "settings": { "minds": args.minds, "seconds": args.seconds, "events": args.events },
        });
        Ok(Self { heading: args.json.then_some(heading), measures: Map::new(), failed: Vec::new() })
    }

    /// A measure that fails is listed as failed, and the rest go on.
    pub fn add(&mut self, measure: &PossibleValue, figures: anyhow::Result<Figures>) -> io::Result<()> {
        let (name, mut out) = (measure.get_name(), io::stdout());
        let figures = match figures {
            Ok(figures) => figures,
            Err(why) => {
                self.measures.insert(name.into(), json!({ "error": format!("{why:#}") }));
                self.failed.push(name.into());
                return writeln!(io::stderr(), "error: {name}: {why:#}");
            }
        };
        if self.heading.is_none() {
            writeln!(out, "\n{}", measure.get_help().map(ToString::to_string).unwrap_or_default())?;
            for (_, words, value) in &figures {
                let value = Some(rounded(*value)).filter(|value| !value.is_null());
                writeln!(out, "{:>10}  {words}", value.map_or("none".into(), |value| value.to_string()))?;
            }
        }
        if figures.iter().any(|(.., value)| value.is_nan()) {
            warn(&format!(
                "{name} was too small for some of its figures; raise --minds, --seconds or --events"
            ));
        }
        self.measures
            .insert(name.into(), figures.iter().map(|(key, _, value)| (*key, rounded(*value))).collect());
        Ok(())
    }

    pub fn end(self) -> anyhow::Result<()> {
        if let Some(mut report) = self.heading {
            report["measures"] = self.measures.into();
            writeln!(io::stdout(), "{report}")?;
        }
        match &self.failed[..] {
            [] => Ok(()),
            failed => {
                Err(Failed(anyhow!("{} could not be measured", troupe_diagnostics::listed(failed, "and")))
                    .into())
            }
        }
    }
}

/// A line that keeps time on a terminal, and otherwise a line for each stage.
pub(super) struct Progress {
    bar: ProgressBar,
    title: String,
}

impl Progress {
    pub fn new(title: String) -> Self {
        let bar = match ProgressStyle::with_template("{spinner} {msg} ({elapsed})") {
            Ok(style) if io::stderr().is_terminal() => ProgressBar::new_spinner().with_style(style),
            _ => ProgressBar::hidden(),
        };
        bar.enable_steady_tick(Duration::from_millis(250));
        Self { bar, title }
    }

    pub fn stage(&self, what: &str) {
        self.bar.reset_elapsed();
        self.bar.set_message(format!("{}: {what}", self.title));
        if self.bar.is_hidden() {
            let _ = writeln!(io::stderr(), "{}", self.bar.message());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_counts_what_never_came() {
        let mut times: Vec<Duration> = (1..=100).rev().map(Duration::from_millis).collect();
        assert_eq!([50, 99].map(|per_cent| percentile(&mut times, per_cent)), [50.0, 99.0]);
        times[..2].fill(Duration::MAX);
        assert_eq!(rounded(percentile(&mut times, 99)), Value::Null);
        assert_eq!(rounded(percentile(&mut [], 50)), Value::Null);
    }

    #[test]
    fn figures_keep_three_digits() {
        let shown = [0.0, 0.012345, 1.2345, 99.96, 12345.6].map(|value| rounded(value).to_string());
        assert_eq!(shown, ["0", "0.0123", "1.23", "100.0", "12346"]);
    }
}
