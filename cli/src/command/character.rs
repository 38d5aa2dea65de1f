//! `troupe character`: lists, deletes and exports what a character has learned.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use troupe_authoring::LoadError;
use troupe_authoring::character::{Character, without_entry};
use troupe_diagnostics::choices;
use troupe_mind::MindFormat;
use troupe_model::Id;
use troupe_model::text::clean;
use troupe_pack::File;
use troupe_store::{Location, StoreError};

use crate::args::{SettingsArgs, StoreArgs};
use crate::failure::Failed;
use crate::stored::Stored;

#[derive(clap::Subcommand)]
pub enum Args {
    /// List its roles and duties, with each rule's teacher, example and proof
    Show(Who),
    /// Delete a duty, from a character's file or from a story that is not running
    Forget {
        #[command(flatten)]
        who: Who,
        /// The duty's concept, as `show` lists it
        #[arg(value_name = "CONCEPT")]
        concept: String,
    },
    /// Write it as a character's file, with all that it has learned
    Export {
        #[command(flatten)]
        who: Who,
        /// Write to this file, and not to standard output
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
pub struct Who {
    /// A character's file, a sample character, or with --data or --store a character's id
    #[arg(value_name = "CHARACTER")]
    character: PathBuf,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

impl Who {
    fn store(&self) -> anyhow::Result<Option<Location>> {
        self.store.is_typed().then(|| self.store.load(&self.settings)).transpose()
    }

    fn load(&self) -> anyhow::Result<(Id, Character)> {
        if let Some(store) = self.store()? {
            return Ok(troupe_sim::export_character(
                &Stored::open(store)?,
                &self.character.to_string_lossy(),
            )?);
        }
        match troupe_authoring::load_character(&self.character) {
            Ok((id, spec_json)) => Ok((id, serde_json::from_str(&spec_json.0)?)),
            Err(LoadError::Unreadable(error)) if self.character.extension().is_none() => {
                bail!("{error}. For a character in a stored story, add --data DIR")
            }
            Err(error) => Err(error.into()),
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut out = std::io::stdout().lock();
    match args {
        Args::Show(who) => {
            let (id, character) = who.load()?;
            write!(
                out,
                "{}",
                MindFormat::standard()
                    .list(&character.inside)
                    .unwrap_or_else(|| format!("{id} has no duties of its own.\n"))
            )?;
        }
        Args::Export { who, output } => {
            let (id, character) = who.load()?;
            if !who.store.is_typed()
                && !who.character.is_file()
                && output.as_ref().is_some_and(|path| path.is_file())
            {
                bail!(
                    "that would write the sample \"{id}\" over a file. For what it has learned in a story, add --data DIR"
                );
            }
            let text = character.to_toml(&id)?;
            match output {
                Some(path) => replace(&path, &text)?,
                None => out.write_all(text.as_bytes())?,
            }
        }
        Args::Forget { who, concept } => {
            writeln!(out, "Deleted the duty {concept} of {}.", forget(&who, &concept)?)?
        }
    }
    Ok(())
}

fn forget(who: &Who, concept: &str) -> anyhow::Result<Id> {
    let (id, character) = who.load()?;
    let learned = MindFormat::standard().learned(&character.inside);
    if learned.is_empty() {
        return Err(Failed(anyhow!("{id} has no duties to forget")).into());
    }
    let Some((table, _)) = learned.iter().find(|(_, name)| *name == concept) else {
        let known = choices(concept, learned.iter().map(|(_, name)| *name));
        return Err(Failed(anyhow!("{id} has no duty named \"{}\". {known}", clean(concept))).into());
    };
    let Some(data) = &who.store()? else {
        if !who.character.is_file() {
            bail!("a sample character cannot be changed; make a copy with `troupe character export`");
        }
        let edited = without_entry(&File::read(&who.character)?.text, table, concept);
        return replace(&who.character, &edited.context("the file changed while it was being read")?)
            .map(|()| id);
    };
    let direction = format!("forget {concept}");
    let amended: anyhow::Result<()> = troupe_world_service::amend(data, |state| {
        troupe_world::direct_stored(state, &id, &direction, "troupe character").map_err(|why| anyhow!(why))
    });
    match amended {
        Err(error)
            if matches!(error.downcast_ref(), Some(StoreError::Locked(_) | StoreError::Held { .. })) =>
        {
            bail!("{data}: this story is running. Stop it, or type \"{direction}\" in `troupe direct {id}`")
        }
        other => other.map(|()| id),
    }
}

/// Writes the whole file or none of it.
fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
    let write = || {
        let Ok(old) = std::fs::metadata(path) else { return std::fs::write(path, text) };
        if !old.is_file() {
            return std::fs::write(path, text);
        }
        let path = path.canonicalize()?;
        let mut new = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
        new.write_all(text.as_bytes())?;
        new.as_file().set_permissions(old.permissions())?;
        new.as_file().sync_all()?;
        new.persist(path).map(drop).map_err(|error| error.error)
    };
    write().with_context(|| path.display().to_string())
}
