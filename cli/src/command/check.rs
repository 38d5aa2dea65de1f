//! `troupe check`: reports every mistake in a pack, and with `--play` what never happens in it.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::anyhow;
use serde_json::{Value, json};
use troupe_authoring::{LoadError, LoadedPack, Request};
use troupe_language::{counted, listed};
use troupe_model::text::clean;
use troupe_pack::{File, Report};
use troupe_sim::dry_run::{Count, DryRun, Finding, Findings, MAX_SEEDS, Progress, USUAL_SEEDS};
use troupe_sim::story_test::StoryTest;

use crate::args::PackArgs;
use crate::failure::Failed;

/// The ticks between two redrawings of the progress line.
const REDRAW_TICKS: u64 = 50;

#[derive(clap::Args)]
#[command(mut_arg("pack", |world| world.required(true).help("A pack's folder, or the name of a built-in world")))]
pub struct Args {
    #[command(flatten)]
    pack: PackArgs,
    /// Also play it, and report what was written and never happens
    #[arg(long)]
    play: bool,
    /// Play it with the seeds from 1 to this
    #[arg(long, value_name = "N", default_value_t = USUAL_SEEDS, requires = "play")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_SEEDS))]
    seeds: u64,
    /// The last tick of each run [default: enough for the pack's days, occasions and beats]
    #[arg(long, value_name = "N", requires = "play", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    ticks: Option<u64>,
    /// Also play it with this timed input: lines of TICK WHO COMMAND
    #[arg(long, value_name = "FILE", requires = "play")]
    script: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let request = args.pack.request();
    let with_its_tests = |loaded: LoadedPack| {
        let mut recast = loaded.tests.values().filter(|test| !(test.with.is_empty() && test.set.is_empty()));
        recast.try_for_each(|test| StoryTest::load(&request, test).map(drop)).map(|()| loaded)
    };
    let mut loaded = match troupe_authoring::load(&request).and_then(with_its_tests) {
        Err(LoadError::Mistakes(errors)) if args.json => {
            writeln!(io::stdout(), "{}", json!({ "errors": located(Some(&errors)), "warnings": [] }))?;
            return Err(Failed(anyhow!("the pack has mistakes")).into());
        }
        Err(mistakes @ LoadError::Mistakes(_)) => return Err(Failed(mistakes.into()).into()),
        loaded => loaded?,
    };
    // A warning of the plain check would only come up again as something that never happens.
    let findings =
        (args.play && loaded.doubts.is_none()).then(|| play(&args, &request, &loaded)).transpose()?;
    let warnings = match &findings {
        Some(findings) => {
            troupe_authoring::locate(&request, findings.warnings.iter().map(Finding::mistake).collect())?
        }
        None => loaded.doubts.take(),
    };
    if args.json {
        let play = findings.map(|Findings { untried, counts, runs, ticks, .. }| {
            json!({ "runs": runs, "ticks": ticks, "counts": counts, "untried": untried })
        });
        writeln!(
            io::stdout(),
            "{}",
            json!({ "errors": [], "warnings": located(warnings.as_ref()), "play": play })
        )?;
        return warnings.map_or(Ok(()), |_| Err(Failed(anyhow!("{} has warnings", loaded.name)).into()));
    }
    if warnings.is_none() {
        describe(&loaded)?;
    }
    match findings {
        Some(findings) => summarise(&findings)?,
        None if warnings.is_none() && !loaded.cast.0.is_empty() => {
            writeln!(io::stdout(), "To find what is written and never happens, add --play.")?;
        }
        None => {}
    }
    warnings.map_or(Ok(()), |warnings| Err(Failed(LoadError::Mistakes(warnings).into()).into()))
}

fn play(args: &Args, request: &Request, loaded: &LoadedPack) -> anyhow::Result<Findings> {
    let file = args.script.as_deref().map(File::read).transpose()?;
    let script = file.map(|file| troupe_authoring::load_script(&file, loaded)).transpose()?;
    let is_shown = io::stderr().is_terminal();
    let draw = |line: &str| {
        if is_shown {
            // Wrapping is off while the line is drawn, so that a narrow terminal does not scroll.
            let _ = write!(io::stderr(), "\r\x1b[K\x1b[?7l{line}\x1b[?7h");
        }
    };
    let mut show = |Progress { setting, tick, left }: Progress<'_>| {
        if tick.0.is_multiple_of(REDRAW_TICKS) {
            draw(&format!("Playing {setting}: tick {tick}, {left} still to happen"));
        }
    };
    let findings = DryRun { seeds: args.seeds, ticks: args.ticks, script }.play(request, loaded, &mut show);
    draw("");
    Ok(findings?)
}

fn describe(loaded: &LoadedPack) -> io::Result<()> {
    let world = &loaded.edition.world;
    let counts = [
        (world.place.len(), "place"),
        (world.thing.len(), "thing"),
        (world.cast.len(), "character"),
        (world.problem.len(), "puzzle"),
    ];
    let counts = counts.map(|(count, what)| counted(count, what));
    writeln!(io::stdout(), "{} has no mistakes: {}.", loaded.name, counts.join(", "))?;
    for (act, why) in loaded.unplannable() {
        writeln!(io::stdout(), "Nobody will plan with \"{act}\", because {why}.")?;
    }
    Ok(())
}

fn summarise(findings: &Findings) -> io::Result<()> {
    let mut out = io::stdout();
    let (runs, ticks) = (counted(findings.runs, "run"), counted(findings.ticks as usize, "tick"));
    writeln!(out, "In {runs} of {ticks} in all, {}.", tally(&findings.counts))?;
    if !findings.untried.is_empty() {
        writeln!(out, "A dry run cannot try these. A story test or --script can:")?;
    }
    findings.untried.iter().try_for_each(|finding| writeln!(out, "{}", entry(finding)))?;
    if findings.warnings.is_empty() { Ok(()) } else { writeln!(out) }
}

/// A clause that says how much of each kind happened.
pub(super) fn tally(counts: &[Count]) -> String {
    let parts = counts.iter().map(|Count { kind, written, happened }| match counted(*written, kind.name()) {
        all if happened == written => all,
        all => format!("{happened} of {all}"),
    });
    match listed(&Vec::from_iter(parts), "and") {
        _ if counts.is_empty() => "there was no thread, response, goal or the like to wait for".into(),
        parts if counts.iter().all(|count| count.happened == count.written) => {
            format!("everything happened: {parts}")
        }
        parts => format!("these happened: {parts}"),
    }
}

/// A finding that is no warning, as two lines of a list.
pub(super) fn entry(finding: &Finding) -> String {
    format!("  {}: {}\n      {}", clean(&finding.written), clean(&finding.message), clean(&finding.why))
}

fn located(report: Option<&Report>) -> Vec<Value> {
    let each = report.into_iter().flat_map(Report::diagnostics).map(|found| {
        let mistake = &found.mistake;
        json!({
            "code": mistake.code.to_string(),
            "file": found.file,
            "line": found.line,
            "path": mistake.path.to_string(),
            "message": mistake.message,
            "help": mistake.help.as_ref().map(|help| help.replace('\n', " ")),
        })
    });
    each.collect()
}
