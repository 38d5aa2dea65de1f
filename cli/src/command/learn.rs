//! `troupe learn`: generalises one example in a Prolog file.

use std::io::{self, Write};
use std::path::PathBuf;

use troupe_authoring::LoadError;
use troupe_authoring::prolog::{self, LearnError};
use troupe_pack::File;

use crate::failure::Failed;

#[derive(clap::Args)]
pub struct Args {
    /// Facts and rules in Prolog
    file: PathBuf,
    /// The example to learn from, such as "cup(obj1)"
    goal: String,
    /// Also print the proof, as comments
    #[arg(long)]
    proof: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let learned = match prolog::learn(&File::read_lossy(&args.file)?, &File::new("GOAL", &args.goal)) {
        Ok(learned) => learned,
        Err(LearnError::Mistakes(report)) => return Err(LoadError::Mistakes(report).into()),
        Err(LearnError::Unproved(report)) => return Err(Failed(LoadError::Mistakes(report).into()).into()),
    };
    for warning in prolog::warnings(&learned) {
        writeln!(io::stderr(), "warning: {warning}")?;
    }
    let mut out = io::stdout().lock();
    writeln!(out, "{}.", learned.rule.to_term().portable())?;
    if args.proof {
        for step in &learned.proof.0 {
            writeln!(out, "% {}{}", "  ".repeat(step.depth), step.goal.portable())?;
        }
    }
    Ok(())
}
