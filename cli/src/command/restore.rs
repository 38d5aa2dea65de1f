//! `troupe restore`: puts a backup into an empty store.

use std::io::Write;
use std::path::PathBuf;

use troupe_store::{Bounds, Location};

use crate::args::{SettingsArgs, StoreArgs};

#[derive(clap::Args)]
pub struct Args {
    /// A file that `troupe backup` made, or a folder that `troupe repair` made
    file: PathBuf,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (store, file) = (args.store.load(&args.settings)?, args.file.display());
    super::verify::check(&Location::Folder(args.file.clone()))?;
    let Bounds { head, .. } = troupe_store::restore(&args.file, &store)?;
    Ok(writeln!(std::io::stdout(), "Restored {file} to {store}, up to position {head}.")?)
}
