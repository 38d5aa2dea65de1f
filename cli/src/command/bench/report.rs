//! The figures, as text or JSON on standard output, and progress on standard error.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::anyhow;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, Value, json};
use troupe_benches::{Figures, Measure, machine, rounded};

use super::Args;
use crate::failure::{Failed, warn};

const FORMAT: u32 = 1;

pub(super) struct Report {
    /// All but the figures, if they are to be JSON.
    heading: Option<Value>,
    measures: Map<String, Value>,
    failed: Vec<String>,
}

impl Report {
    pub fn begin(args: &Args) -> io::Result<Self> {
        let (version, (cores, processor, memory)) = (env!("CARGO_PKG_VERSION"), machine());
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
    pub fn add(&mut self, measure: Measure, figures: anyhow::Result<Figures>) -> io::Result<()> {
        let (name, mut out) = (measure.name(), io::stdout());
        let figures = match figures {
            Ok(figures) => figures,
            Err(why) => {
                self.measures.insert(name.into(), json!({ "error": format!("{why:#}") }));
                self.failed.push(name.into());
                return writeln!(io::stderr(), "error: {name}: {why:#}");
            }
        };
        if self.heading.is_none() {
            writeln!(out, "\n{}", measure.description())?;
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
                Err(Failed(anyhow!("{} could not be measured", troupe_language::listed(failed, "and")))
                    .into())
            }
        }
    }
}

/// A line that keeps time on a terminal, and otherwise a line for each step.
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

    pub fn begin_step(&self, what: &str) {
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
