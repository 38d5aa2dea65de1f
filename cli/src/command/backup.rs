//! `troupe backup`: copies a story to one file.

use std::io::Write;
use std::path::PathBuf;

use troupe_store::{Bounds, Location};

use crate::args::{SettingsArgs, StoreArgs};
use crate::failure::Failed;

#[derive(clap::Args)]
pub struct Args {
    /// The file to make
    file: PathBuf,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (store, file) = (args.store.load(&args.settings)?, args.file.display());
    let Bounds { head, .. } = troupe_store::backup(&store, &args.file)?;
    // The copy is kept, since it is what somebody would mend.
    super::verify::check(&Location::Folder(args.file.clone())).map_err(|error| {
        Failed(error.context(format!("{store} was copied, but the copy cannot be restored")))
    })?;
    Ok(writeln!(std::io::stdout(), "Copied {store} to {file}, up to position {head}.")?)
}
