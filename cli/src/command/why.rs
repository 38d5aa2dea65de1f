//! `troupe why`: explains a character's decisions, in a running world or at any tick of a lockstep run.

use std::collections::VecDeque;
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, anyhow, bail, ensure};
use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::text::clean;
use troupe_model::{Id, Tick};
use troupe_pack::File;
use troupe_proto::Wire;
use troupe_proto::v1::bridge_service_client::BridgeServiceClient;
use troupe_sim::{Entries, Rerun, RerunError, Sim, SimOptions, StoredRun, explain};
use troupe_world::{Playback, State};

use crate::args::{AccessArgs, PackArgs, StoreArgs};
use crate::failure::{Failed, unanswered, warn};
use crate::stored::Stored;

#[derive(clap::Args)]
pub struct Args {
    /// The character's id or name
    #[arg(value_name = "NAME")]
    character: String,
    // With a WORLD, that is simulated. With neither it nor a store, a running world is asked.
    #[command(flatten)]
    pack: PackArgs,
    /// Explain this tick, or every act in a range such as 100..200
    #[arg(long, value_name = "N", value_parser = ticks)]
    tick: Option<RangeInclusive<u64>>,
    /// Say why this behaviour, class, duty, goal or social rule was not done
    #[arg(long, value_name = "BEHAVIOUR")]
    not: Option<String>,
    /// How many of its latest decisions to explain, from 1 to 4
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=4), conflicts_with_all = ["tick", "not"])]
    last: u8,
    /// Print the whole mind as a line of JSON
    #[arg(long)]
    json: bool,
    /// The seed with which to simulate WORLD
    #[arg(long, value_name = "N", default_value_t = 0, requires = "pack")]
    seed: u64,
    /// The timed input with which to simulate WORLD
    #[arg(long, value_name = "FILE", requires = "pack")]
    script: Option<PathBuf>,
    #[command(flatten)]
    store: StoreArgs,
    /// A running world's bridge [default: 127.0.0.1:7412]
    #[arg(long, value_name = "HOST:PORT", conflicts_with_all = ["pack", "data", "store"])]
    bridge: Option<String>,
    #[command(flatten)]
    access: AccessArgs,
}

fn ticks(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let range = first.trim().parse().and_then(|first| Ok(first..=last.trim().parse()?));
    range
        .ok()
        .filter(|range| !range.is_empty())
        .ok_or_else(|| "write a tick such as 120, or a range such as 100..200".into())
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let not = args.not.as_deref().map(|name| name.trim().to_lowercase().replace(' ', "_"));
    ensure!(not.as_ref().is_none_or(|name| !name.is_empty()), "--not needs the name of a behaviour");
    let inquiry = Inquiry { character: args.character.as_str().into(), not: not.map(Into::into) };
    match (args.pack.is_typed(), args.store.is_typed()) {
        (true, true) => bail!("name a WORLD to simulate or a stored run, and not both"),
        (true, false) => simulated(&args, &inquiry),
        (false, true) => stored(&args, &inquiry),
        (false, false) => super::in_runtime(live(&args, &inquiry)),
    }
}

fn simulated(args: &Args, inquiry: &Inquiry) -> anyhow::Result<()> {
    ensure!(args.pack.names_world(), "--set and --with need a WORLD to simulate");
    let loaded = args.pack.load()?;
    loaded.compiled.character(&inquiry.character).map_err(|why| anyhow!(why))?;
    let last = *args.tick.as_ref().context("say which tick of the run to explain, as in --tick 120")?.end();
    let script = args
        .script
        .as_deref()
        .map(|path| troupe_authoring::load_script(&File::read(path)?, &loaded))
        .transpose()?;
    let sim = Sim::new(loaded.edition, SimOptions::lockstep(args.seed, last, script.unwrap_or_default()))?;
    rerun(args, inquiry, Box::new(sim.into_entries().map(Ok)), Tick(last))
}

fn stored(args: &Args, inquiry: &Inquiry) -> anyhow::Result<()> {
    let stored = Stored::open(args.store.load(args.access.settings())?)?;
    let state = stored.state()?;
    let (last, is_lockstep) =
        (stored.played_tick(&state, args.tick.as_ref().map(|range| *range.end()))?, state.is_lockstep);
    let character = character(state, inquiry)?;
    if is_lockstep {
        return rerun(args, inquiry, stored.all_entries()?, last);
    }
    ensure!(
        inquiry.not.is_none() && !args.json,
        "{stored} was played in real time, so it has only each act's reason; for more, ask while the world runs"
    );
    stored_reasons(args, &stored, &character)
}

fn character(state: State, inquiry: &Inquiry) -> anyhow::Result<Id> {
    Playback::new(state, troupe_authoring::library())
        .character(&inquiry.character)
        .map_err(|why| anyhow!(why))
}

/// Explains the tick `last`, or each act in the range of ticks that ends with it.
fn rerun(args: &Args, inquiry: &Inquiry, mut entries: Entries, last: Tick) -> anyhow::Result<()> {
    let first = args.tick.as_ref().map_or(last.0, |range| *range.start());
    let (mut rerun, is_range, mut has_shown) = (Rerun::new(Some(&inquiry.character)), first < last.0, false);
    // The last tick at which the mind could not be shown, and why.
    let mut hidden = None;
    for tick in (first..=last.0).map(Tick) {
        rerun.run_to(tick, &mut entries).map_err(|error| match error {
            RerunError::Unreadable(error) => anyhow::Error::from(error),
            RerunError::EndsBefore(_) => {
                Failed(anyhow!("the run stops before tick {last}; `troupe sim` says why")).into()
            }
            why => Failed(anyhow!("the run cannot be explained, because {why}")).into(),
        })?;
        if !rerun.has_cast(&inquiry.character) {
            ensure!(is_range, "{} is not in the story at tick {tick}", clean(&inquiry.character));
        } else if !is_range || inquiry.not.is_some() || rerun.has_acted() {
            match rerun.portrait(inquiry) {
                Ok(portrait) => {
                    show(args, &portrait, has_shown)?;
                    has_shown = true;
                }
                Err(why) => hidden = Some((tick, why)),
            }
        }
    }
    match hidden {
        Some((_, why)) if !has_shown => return Err(Failed(anyhow!(why)).into()),
        None if !has_shown => return Err(no_act(&inquiry.character)),
        Some((tick, why)) => warn(&format!("some ticks up to {tick} are left out: {why}")),
        None => {}
    }
    Ok(())
}

async fn live(args: &Args, inquiry: &Inquiry) -> anyhow::Result<()> {
    let (settings, security) = args.access.load("watcher", &[("--bridge", "direct.bridge", &args.bridge)])?;
    ensure!(
        args.tick.is_none(),
        "a running world tells only of its latest decisions; with --tick, name a WORLD or give --data"
    );
    let bridge = security.peer(&settings.direct_bridge())?;
    let ask = async { BridgeServiceClient::new(bridge.connect().await?).inspect(inquiry.to_proto()).await };
    let portrait = ask.await.map_err(|why| unanswered("bridge", &bridge, &why))?;
    show(args, &Portrait::from_proto(portrait.into_inner())?, false)
}

fn show(args: &Args, portrait: &Portrait, is_later: bool) -> anyhow::Result<()> {
    let why_not = portrait
        .why_not
        .as_ref()
        .map(|_| explain::why_not(portrait))
        .transpose()
        .map_err(|why| anyhow!(why))?;

    let text = match why_not {
        _ if args.json => serde_json::to_string(portrait)?,
        Some(why_not) => why_not,
        None if args.tick.is_some() || portrait.decisions.is_empty() => explain::moment(portrait),
        None => explain::latest(portrait, args.last.into()),
    };
    Ok(writeln!(std::io::stdout(), "{}{text}", if is_later && !args.json { "\n" } else { "" })?)
}

/// All that a real-time story keeps of a decision.
fn stored_reasons(args: &Args, stored: &Stored, character: &Id) -> anyhow::Result<()> {
    let mut found = VecDeque::new();
    for entry in stored.remaining_entries()? {
        let entry = entry?;
        let is_wanted = args.tick.as_ref().is_none_or(|range| range.contains(&entry.tick.0));
        found.extend(
            entry.story().filter(|event| is_wanted && event.actor.as_ref() == Some(character)).cloned(),
        );
        if args.tick.is_none() && found.len() > args.last.into() {
            found.pop_front();
        }
    }
    if found.is_empty() {
        return Err(no_act(character));
    }
    let mut out = std::io::stdout().lock();
    for event in found {
        let (text, mood) = (clean(&event.text), explain::mood(&event.mood));
        let reason = clean(&format!("{} ({})", event.reason, event.source));
        writeln!(out, "Tick {}: {text}\n  Mood: {mood}\n  Reason: {reason}\n", event.tick)?;
    }
    Ok(writeln!(
        out,
        "A real-time story keeps only the winner's reason. For the candidates, ask while the world runs."
    )?)
}

fn no_act(character: &str) -> anyhow::Error {
    Failed(anyhow!("{} made no act in that time", clean(character))).into()
}
