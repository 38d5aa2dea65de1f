//! `troupe why`: explains a character's decisions, in a running world or at any tick of a lockstep run.

use std::collections::VecDeque;
use std::io::Write;
use std::ops::RangeInclusive;

use anyhow::{anyhow, ensure};
use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::recollection::Episode;
use troupe_model::text::clean;
use troupe_model::{Id, Tick};
use troupe_sim::explain;
use troupe_sim::tellers::{episodes, trace};

use crate::failure::{Failed, warn};
use crate::minds::{Found, Lockstep, MindArgs, tellers};
use crate::stored::Stored;

/// The most beliefs that are traced at once.
const MAX_TRACED: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// The character's id or name
    #[arg(value_name = "NAME")]
    character: String,
    /// Explain this tick, or every act in a range such as 100..200
    #[arg(long, value_name = "N", value_parser = ticks)]
    tick: Option<RangeInclusive<u64>>,
    /// Say why this behaviour, class, duty, goal or social rule was not done
    #[arg(long, value_name = "BEHAVIOUR")]
    not: Option<String>,
    /// Trace each belief that has these words through its tellers
    #[arg(long, value_name = "WORDS", conflicts_with = "not")]
    belief: Option<String>,
    /// How many of its latest decisions to explain, from 1 to 4
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=4), conflicts_with_all = ["tick", "not", "belief"])]
    last: u8,
    /// Print the whole mind as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    minds: MindArgs,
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
    let inquiry = Inquiry { not: not.map(Into::into), ..Inquiry::of(&args.character) };
    if let Some(words) = &args.belief {
        return beliefs(&args, &inquiry, words);
    }
    match args.minds.find(&args.character, args.tick.as_ref().map(|range| *range.end()), false)? {
        Found::Running(world) => show(&args, &world.inspect(&inquiry)?, false),
        Found::Lockstep(run) => rerun(&args, &inquiry, *run),
        Found::RealTime(stored, character) => {
            ensure!(
                inquiry.not.is_none() && !args.json,
                "{stored} was played in real time, so it has only each act's reason; for more, ask while the world runs"
            );
            stored_reasons(&args, &stored, &character)
        }
    }
}

/// Traces the strongest episodes that have all of `words`. With none, it lists the facts that have them.
fn beliefs(args: &Args, inquiry: &Inquiry, words: &str) -> anyhow::Result<()> {
    ensure!(
        args.tick.iter().all(|range| range.start() == range.end()),
        "--belief needs one tick, and not a range"
    );
    let portraits = args.minds.portraits(&args.character, args.tick.as_ref().map(|range| *range.end()))?;
    let (portrait, mut out, wanted) = (portraits(inquiry)?, std::io::stdout().lock(), words.to_lowercase());
    let has_words = |text: &str| wanted.split_whitespace().all(|word| text.to_lowercase().contains(word));
    let is_meant = |episode: &&Episode| has_words(&format!("{} {}", episode.claim, episode.text));
    let found: Vec<&Episode> = episodes(&portrait).filter(is_meant).collect();
    for episode in found.iter().take(MAX_TRACED) {
        let chain = trace(&portrait, episode, &mut tellers(&portraits));
        if args.json {
            writeln!(out, "{}", serde_json::to_string(&chain)?)?;
        } else {
            writeln!(
                out,
                "\"{}.\"\n  {}",
                clean(chain.text.trim_end_matches('.')),
                chain.steps.join("\n  ")
            )?;
        }
    }
    let facts =
        portrait.beliefs.iter().filter(|belief| found.is_empty() && !args.json && has_words(&belief.fact));
    let (facts, name) = (Vec::from_iter(facts), clean(&portrait.name));
    for belief in facts.iter().take(MAX_TRACED) {
        let how = if belief.in_view {
            "perceives it"
        } else {
            "last perceived it so, or heard it while making a plan"
        };
        writeln!(out, "{}\n  {name} {how}.", clean(&belief.fact))?;
    }
    match found.len() + facts.len() {
        0 => return Err(Failed(anyhow!("{name} has no belief with the words \"{}\"", clean(words))).into()),
        1..=MAX_TRACED => {}
        all => warn(&format!("{} more beliefs have those words; add a word to choose", all - MAX_TRACED)),
    }
    Ok(())
}

/// Explains the run's last tick, or each act in the range of ticks that ends with it.
fn rerun(args: &Args, inquiry: &Inquiry, mut run: Lockstep) -> anyhow::Result<()> {
    let (first, last) = (args.tick.as_ref().map_or(run.last.0, |range| *range.start()), run.last);
    let (is_range, mut has_shown) = (first < last.0, false);
    // The last tick at which the mind could not be shown, and why.
    let mut hidden = None;
    for tick in (first..=last.0).map(Tick) {
        run.run_to(tick)?;
        let rerun = &run.rerun;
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
        let (reason, logic) = troupe_model::reason::split(&event.reason);
        let reason = clean(&format!("{reason} ({})", event.source));
        let logic = logic.map(|logic| format!("  Logic: {}\n", clean(logic))).unwrap_or_default();
        writeln!(out, "Tick {}: {text}\n  Mood: {mood}\n  Reason: {reason}\n{logic}", event.tick)?;
    }
    Ok(writeln!(
        out,
        "A real-time story keeps only the winner's reason. For the candidates, ask while the world runs."
    )?)
}

fn no_act(character: &str) -> anyhow::Error {
    Failed(anyhow!("{} made no act in that time", clean(character))).into()
}
