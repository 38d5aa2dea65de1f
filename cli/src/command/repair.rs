//! `troupe repair`: copies what can be saved of a damaged store to a new folder.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use troupe_sim::Rerun;
use troupe_store::Location;

use super::verify::{LAST_RESORT, audit, describe};
use crate::args::{SettingsArgs, StoreArgs};
use crate::failure::Failed;

#[derive(clap::Args)]
pub struct Args {
    /// The data folder to make
    folder: PathBuf,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (store, folder, mut out) =
        (args.store.load(&args.settings)?, args.folder.display(), std::io::stdout());
    let audit = audit(&store)?;
    if audit.damage.is_empty() {
        return Err(Failed(anyhow!("{store} is sound, and needs no repair")).into());
    }
    let Some(mut salvage) = describe(&audit, &mut out)? else {
        return Err(Failed(anyhow!("{store} cannot be repaired; {LAST_RESORT}")).into());
    };
    if salvage.state.is_lockstep && !salvage.rebuilt.is_empty() {
        let (mut rerun, mut outcome) = (Rerun::new(None), Ok(false));
        audit.replay(&salvage, &mut |entry| {
            if outcome.is_ok() {
                outcome = rerun.feed(entry);
            }
        })?;
        outcome.with_context(|| format!("the minds of {store} cannot be run again"))?;
        salvage.checkpoints = rerun.into_past(Vec::new()).checkpoints;
    }
    audit.copy(salvage, &Location::Folder(args.folder.clone()))?;
    Ok(writeln!(out, "\nSaved that in {folder}. {store} is as it was.")?)
}
