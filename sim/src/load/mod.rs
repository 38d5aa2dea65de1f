//! Loads a pack over the standard library, and checks it for the world, the minds and the bodies.

mod assemble;
mod check;
mod shelf;

use std::path::{Path, PathBuf};

pub use shelf::built_in_worlds;
use troupe_model::{Id, Sheet};
use troupe_pack::{Diagnostic, File, Pack, ReadError, Report};
use troupe_world::{Edition, Script, Stage};

/// What to load.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// A pack's folder or only file, or a built-in world's name.
    pub world: PathBuf,
    /// Character files to add to its cast.
    pub with: Vec<PathBuf>,
    /// Overrides, each `PATH=VALUE`.
    pub set: Vec<String>,
}

/// A pack that has no mistakes.
pub struct Production {
    /// The name of its folder.
    pub name: String,
    pub edition: Edition,
    pub stage: Stage,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("there is no folder or built-in world named \"{name}\"; {help}")]
    NoSuchWorld { name: String, help: String },
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error(transparent)]
    Mistakes(#[from] Report),
}

impl Request {
    pub fn of(world: impl Into<PathBuf>) -> Self {
        Self { world: world.into(), ..Self::default() }
    }
}

pub fn load(request: &Request) -> Result<Production, LoadError> {
    let source = shelf::Source::find(&request.world)?;
    let mut pack = Pack::new(&request.world.display().to_string());
    let files = source.files(&mut pack)?;
    let checked = assemble::assemble(&mut pack, &source, files, request).then(|| check::check(&mut pack));
    pack.finish()?;
    let (edition, stage) = checked.expect("a pack that cannot be assembled has a mistake");
    Ok(Production { name: source.name(), edition, stage })
}

/// A character's file, for a host to bring to a world that it has not seen. Only its form can be
/// checked here; the rest is checked against that world's vocabulary when it gets there.
pub fn load_character(path: &Path) -> Result<(Id, Sheet), LoadError> {
    let mut pack = Pack::new(&path.display().to_string());
    let character = assemble::lone_character(&mut pack, shelf::character_at(path)?);
    let read = character.map(|id| (id.as_str().into(), check::whole_sheet(&mut pack, &id)));
    pack.finish()?;
    Ok(read.expect("a file that is no character has a mistake"))
}

pub fn load_script(file: &File, stage: &Stage) -> Result<Script, LoadError> {
    Script::parse(&file.text, stage).map_err(|mistakes| {
        let located = mistakes.into_iter().map(|mistake| {
            let bytes = mistake.within.clone().unwrap_or(0..0);
            Diagnostic::new(mistake, file, bytes)
        });
        Report::new(located.collect()).into()
    })
}
