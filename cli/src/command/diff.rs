//! `troupe diff`: shows where two stored runs part, and why.

use std::io::Write;

use anyhow::anyhow;
use serde_json::{Value, json};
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
    /// Print the comparison as a line of JSON
    #[arg(long)]
    json: bool,
}

/// What can be shown of the minds at the tick where the runs part.
enum Minds {
    /// The run with this label ends before that tick.
    Ended(&'static str),
    RealTime,
    /// Those of the characters who act next.
    Shown(Vec<Actor>),
}

struct Actor {
    character: Id,
    /// In each run. The error says why there is none.
    portraits: [Result<Box<Portrait>, String>; 2],
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let runs = [Stored::named(&args.one)?, Stored::named(&args.other)?];
    let comparison =
        divergence::compare([Reading::new(runs[0].all_entries()?), Reading::new(runs[1].all_entries()?)])?;
    let out = &mut std::io::stdout().lock();
    if args.json {
        writeln!(out, "{}", as_json(&runs, &comparison)?)?;
    } else {
        describe(out, &runs, &comparison)?;
    }
    if comparison.is_same() { Ok(()) } else { Err(Failed(anyhow!("the runs differ")).into()) }
}

fn as_json(runs: &[Stored; 2], comparison: &Comparison) -> anyhow::Result<Value> {
    let actors = match comparison.tick().map(|tick| minds(runs, comparison, tick)).transpose()? {
        Some(Minds::Shown(actors)) => actors,
        _ => Vec::new(),
    };
    let actors = actors.iter().map(|actor| {
        let [a, b] = actor.explanations();
        let differences = Vec::from_iter(actor.differences().iter().map(Difference::to_json));
        json!({ "character": actor.character, "differences": differences, "why": { "a": a, "b": b } })
    });
    let mut all = comparison.to_json();
    all["minds"] = actors.collect();
    all["runs"] = json!({ "a": runs[0].to_string(), "b": runs[1].to_string() });
    Ok(all)
}

fn describe(out: &mut impl Write, runs: &[Stored; 2], comparison: &Comparison) -> anyhow::Result<()> {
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
    comparison.tick().map_or(Ok(()), |tick| explain(out, runs, comparison, tick))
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
    match minds(runs, comparison, tick)? {
        Minds::Ended(label) => writeln!(out, "\n{label} ends before that tick.")?,
        Minds::RealTime => {
            writeln!(out, "\nA story in real time also depends on timing, so no two are alike for long.")?;
            for (label, event) in LABELS.iter().zip(&comparison.next) {
                if let Some(event) = event.as_ref().filter(|event| !event.reason.is_empty()) {
                    writeln!(out, "{label}'s reason: {}", clean(&event.reason))?;
                }
            }
        }
        Minds::Shown(actors) => {
            for actor in actors {
                table(out, &format!("The mind of {} at tick {tick}", actor.character), &actor.differences())?;
                for (label, explanation) in LABELS.iter().zip(actor.explanations()) {
                    writeln!(out, "\nIn {label}. {explanation}")?;
                }
            }
        }
    }
    Ok(())
}

fn minds(runs: &[Stored; 2], comparison: &Comparison, tick: Tick) -> anyhow::Result<Minds> {
    let mut is_lockstep = true;
    for (label, run) in LABELS.into_iter().zip(runs) {
        let state = run.state()?;
        is_lockstep &= state.is_lockstep;
        if run.played_tick(&state, Some(tick.0)).is_err() {
            return Ok(Minds::Ended(label));
        }
    }
    if !is_lockstep {
        return Ok(Minds::RealTime);
    }
    let actors = comparison.actors().into_iter().map(|character| {
        let portraits = [mind(&runs[0], character, tick)?, mind(&runs[1], character, tick)?];
        Ok(Actor { character: character.clone(), portraits })
    });
    actors.collect::<anyhow::Result<_>>().map(Minds::Shown)
}

impl Actor {
    fn differences(&self) -> Vec<Difference> {
        match &self.portraits {
            [Ok(a), Ok(b)] => divergence::between([a, b]),
            _ => Vec::new(),
        }
    }

    fn explanations(&self) -> [String; 2] {
        self.portraits
            .each_ref()
            .map(|mind| mind.as_ref().map_or_else(String::clone, |mind| explain::moment(mind)))
    }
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
