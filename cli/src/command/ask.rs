//! `troupe ask`: interviews a character, in a running world or at any tick of a lockstep run.

use std::io::Write;

use anyhow::anyhow;
use troupe_model::text::clean;
use troupe_sim::interview::{self, Reply};

use crate::failure::Failed;
use crate::minds::{MindArgs, tellers};

#[derive(clap::Args)]
pub struct Args {
    /// The character's id or name
    #[arg(value_name = "NAME")]
    character: String,
    /// What to ask, as a player would say it
    #[arg(value_name = "QUESTION")]
    question: String,
    /// Ask at this tick [default: the last of a stored run]
    #[arg(long, value_name = "N")]
    tick: Option<u64>,
    /// Hear what it would tell this character or player, with its secrets kept and its lies told
    #[arg(long = "as", value_name = "WHO")]
    listener: Option<String>,
    /// Print the answer as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    minds: MindArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let inquiry = interview::inquiry(&args.character, &args.question, args.listener.as_deref());
    let (inquiry, portraits) =
        (inquiry.map_err(|why| anyhow!(why))?, args.minds.portraits(&args.character, args.tick)?);
    let portrait = portraits(&inquiry)?;
    let Some(said) = Reply::of(&portrait, &mut tellers(&portraits)) else {
        return Err(Failed(anyhow!("these services are too old for an interview; upgrade them")).into());
    };

    let mut out = std::io::stdout().lock();
    if args.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&said)?)?);
    }
    let (name, text) = (clean(&portrait.name), clean(&said.text));
    match text.as_str() {
        "" => writeln!(out, "{name} says nothing.")?,
        _ => writeln!(out, "{name}: \"{text}\"")?,
    }
    if let Some(why) = &said.lie {
        writeln!(out, "  That is a lie, {}.", clean(why))?;
    }
    for step in &said.steps {
        writeln!(out, "  {step}")?;
    }
    Ok(())
}
