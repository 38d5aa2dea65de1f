//! `troupe ask`: interviews a character, in a running world or at any tick of a lockstep run.

use std::io::Write;

use anyhow::{anyhow, ensure};
use serde_json::json;
use troupe_model::portrait::Inquiry;
use troupe_model::recollection::Interview;
use troupe_model::text::{MAX_LINE_BYTES, clean};
use troupe_sim::tellers::behind_testimony;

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
    let (words, listener) = (clean(&args.question), args.listener.as_deref().map(clean));
    ensure!(!words.is_empty(), "the question is empty; ask something, such as \"what happened?\"");
    ensure!(words.len() <= MAX_LINE_BYTES, "the question is too long; the limit is {MAX_LINE_BYTES} bytes");
    ensure!(
        listener.as_ref().is_none_or(|name| !name.is_empty()),
        "--as needs the name of a character or a player"
    );
    let interview = Interview { words, listener: listener.map(Into::into), ..Interview::default() };

    let portraits = args.minds.portraits(&args.character, args.tick)?;
    let portrait = portraits(&Inquiry { interview: Some(interview), ..Inquiry::of(&args.character) })?;
    let Some(said) = &portrait.testimony else {
        return Err(Failed(anyhow!("these services are too old for an interview; upgrade them")).into());
    };
    let traced = behind_testimony(&portrait, &mut tellers(&portraits));

    let mut out = std::io::stdout().lock();
    if args.json {
        let answer = json!({
            "text": said.text,
            "knows": said.knows,
            "chain": traced.as_ref().map_or(&[][..], |traced| &traced.chain),
            "end": traced.as_ref().map(|traced| traced.end),
            "claim": said.claim,
            "lie": said.lie,
            "understood": said.understood,
        });
        return Ok(writeln!(out, "{answer}")?);
    }
    let (name, text) = (clean(&portrait.name), clean(&said.text));
    match text.as_str() {
        "" => writeln!(out, "{name} says nothing.")?,
        _ => writeln!(out, "{name}: \"{text}\"")?,
    }
    if let Some(why) = &said.lie {
        writeln!(out, "  That is a lie, {}.", clean(why))?;
    }
    for step in traced.iter().flat_map(|traced| &traced.steps) {
        writeln!(out, "  {step}")?;
    }
    Ok(())
}
