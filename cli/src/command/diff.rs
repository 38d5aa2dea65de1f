//! `troupe diff`: shows where two stored runs part, and why.

use std::io::Write;

use anyhow::anyhow;
use troupe_language::counted;
use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::text::clean;
use troupe_model::{Event, Id, Tick};
use troupe_sim::divergence::{self, Comparison, Difference, Reading};
use troupe_sim::{Rerun, RerunError, StoredRun, explain, story};

use crate::failure::Failed;
use crate::stored::Stored;

const LABELS: [&str; 2] = ["A", "B"];

#[derive(clap::Args)]
pub struct Args {
    /// A stored run: a folder, a backup or a database's URL
    #[arg(value_name = "A")]
    one: String,
    /// Another
    #[arg(value_name = "B")]
    other: String,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let runs = [Stored::named(&args.one)?, Stored::named(&args.other)?];
    let comparison =
        divergence::compare([Reading::new(runs[0].all_entries()?), Reading::new(runs[1].all_entries()?)])?;
    let out = &mut std::io::stdout().lock();
    writeln!(out, "A is {}, and B is {}.", runs[0], runs[1])?;
    let shared = comparison.shared;
    match (comparison.tick(), &comparison.undertone) {
        (None, None) => writeln!(out, "They tell the same story, in {shared} events.")?,
        (None, Some(_)) => {
            writeln!(out, "The same {shared} things happen in both, but not in the same way.")?
        }
        (Some(tick), _) => {
            writeln!(out, "They part at tick {tick}, after {} in common.\n", counted(shared, "event"))?;
            comparison.context.iter().try_for_each(|event| writeln!(out, "   {}", story::text(event)))?;
            for (label, event) in LABELS.iter().zip(&comparison.next) {
                writeln!(
                    out,
                    "{label}: {}",
                    event.as_deref().map_or("     (it has no more events)".into(), story::text)
                )?;
            }
        }
    }
    if let Some([one, other]) = &comparison.undertone {
        writeln!(
            out,
            "\nBelow the surface, they first differ in event {}, at tick {}: {}",
            one.seq, one.tick, one.text
        )?;
        let inner = |event: &Event| {
            clean(&format!("{} {} ({})", explain::mood(&event.mood), event.manner, event.source))
        };
        writeln!(out, "A: {}\nB: {}", inner(one), inner(other))?;
    }
    table(out, "What was different by then", &comparison.causes)?;
    match comparison.tick() {
        Some(tick) => explain(out, &runs, &comparison, tick)?,
        None if comparison.undertone.is_none() => return Ok(()),
        None => {}
    }
    Err(Failed(anyhow!("the runs differ")).into())
}

fn table(out: &mut impl Write, title: &str, differences: &[Difference]) -> std::io::Result<()> {
    if !differences.is_empty() {
        writeln!(out, "\n{title}:")?;
    }
    differences.iter().try_for_each(|Difference { what, values: [a, b] }| {
        writeln!(out, "  {}", clean(&format!("{what}: {a} in A, {b} in B")))
    })
}

fn explain(
    out: &mut impl Write,
    runs: &[Stored; 2],
    comparison: &Comparison,
    tick: Tick,
) -> anyhow::Result<()> {
    let mut is_lockstep = true;
    for (label, run) in LABELS.iter().zip(runs) {
        let state = run.state()?;
        is_lockstep &= state.is_lockstep;
        if run.played_tick(&state, Some(tick.0)).is_err() {
            return Ok(writeln!(out, "\n{label} ends before that tick.")?);
        }
    }
    if !is_lockstep {
        writeln!(out, "\nA story in real time also depends on timing, so no two are alike for long.")?;
        for (label, event) in LABELS.iter().zip(&comparison.next) {
            if let Some(event) = event.as_ref().filter(|event| !event.reason.is_empty()) {
                writeln!(out, "{label}'s reason: {}", clean(&event.reason))?;
            }
        }
        return Ok(());
    }
    for character in comparison.actors() {
        let minds = [mind(&runs[0], character, tick)?, mind(&runs[1], character, tick)?];
        if let [Ok(a), Ok(b)] = &minds {
            table(out, &format!("The mind of {character} at tick {tick}"), &divergence::between([a, b]))?;
        }
        for (label, mind) in LABELS.iter().zip(minds) {
            writeln!(out, "\nIn {label}. {}", mind.map_or_else(|why| why, |mind| explain::moment(&mind)))?;
        }
    }
    Ok(())
}

/// The inner error says why there is no such portrait.
fn mind(run: &Stored, character: &Id, tick: Tick) -> anyhow::Result<Result<Box<Portrait>, String>> {
    let mut rerun = Rerun::new(Some(character));
    match rerun.run_to(tick, run.all_entries()?) {
        Ok(()) => Ok(rerun.portrait(&Inquiry::of(character))),
        Err(RerunError::Unreadable(error)) => Err(error.into()),
        Err(why) => Ok(Err(format!("It cannot be explained, because {why}."))),
    }
}
