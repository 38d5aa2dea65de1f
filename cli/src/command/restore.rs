//! `troupe restore`: puts a backup into an empty store.

use std::io::Write;
use std::path::PathBuf;

use troupe_store::{Bounds, Location};
use troupe_world_service::Journal;

use crate::args::{SettingsArgs, StoreArgs};

#[derive(clap::Args)]
pub struct Args {
    /// A file that `troupe backup` made
    file: PathBuf,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (store, file) = (args.store.load(&args.settings)?, args.file.display());
    Journal::open(&Location::Folder(args.file.clone()))?.verify()?;
    let Bounds { head, .. } = troupe_store::restore(&args.file, &store)?;
    Ok(writeln!(std::io::stdout(), "Restored {file} to {store}, up to position {head}.")?)
}
