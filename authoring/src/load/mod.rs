//! Loads a pack over the standard library, and checks it for the world, the minds and the bodies.

mod assemble;
mod check;
mod doubts;
mod fallback;
mod pddl;
mod pictures;
mod source;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use check::Personas;
pub(crate) use fallback::DAILY_LIFE;
pub use fallback::library;
use indexmap::IndexMap;
pub(crate) use source::built_in;
pub use source::{built_in_worlds, is_borrowed};
use troupe_diagnostics::Mistake;
use troupe_logic::Name;
use troupe_mind::faculty::Faculty;
use troupe_model::{Id, SpecJson};
use troupe_pack::{File, Pack, ReadError, Report};
use troupe_world::spec::Doer;
use troupe_world::{CompiledPack, Edition, Provenance, Script};

use crate::TestSpec;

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
pub struct LoadedPack {
    /// The name of its folder.
    pub name: String,
    pub edition: Edition,
    pub compiled: CompiledPack,
    pub cast: Personas,
    pub tests: IndexMap<Name, TestSpec>,
    /// What will not stop it from running, and is probably not what its author meant.
    pub doubts: Option<Report>,
    /// The files that it was read from, those that are built in aside.
    pub files: Vec<PathBuf>,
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

impl LoadedPack {
    /// The actions that its characters cannot plan with, each with the reason, if any of them has a goal.
    pub fn unplannable(&self) -> Vec<(Name, String)> {
        if self.cast.0.values().all(|persona| !persona.uses_planner()) {
            return Vec::new();
        }
        let mut ignored = troupe_planner::ungroundable(&self.compiled.definitions, self.compiled.schemas());
        let is_authored = |act: &Name| {
            let place = self.edition.provenance.find(&format!("action.{act}"));
            place.is_some_and(|place| {
                !source::library().iter().any(|file| place.starts_with(&format!("{}:", file.name)))
            })
        };
        ignored.retain(|(act, _)| is_authored(act));
        let for_players = self.edition.world.action.iter().filter(|(act, action)| {
            let changes = action.then.is_some() || action.case.values().any(|case| case.then.is_some());
            action.by == Doer::Players && action.plan != Some(false) && changes && is_authored(act)
        });
        ignored.extend(for_players.map(|(act, _)| (act.clone(), "it is only for players".into())));
        ignored
    }
}

impl Request {
    /// What `edition` was loaded by.
    pub fn behind(edition: &Edition) -> Self {
        let Provenance { world, with, set, .. } = &*edition.provenance;
        Self { world: world.into(), with: with.iter().map(PathBuf::from).collect(), set: set.clone() }
    }

    pub fn of(world: impl Into<PathBuf>) -> Self {
        Self { world: world.into(), ..Self::default() }
    }
}

/// Loads a pack for minds with the standard faculties.
pub fn load(request: &Request) -> Result<LoadedPack, LoadError> {
    load_with(request, &[])
}

/// Loads a pack whose characters may also have the keys of these `faculties`.
pub fn load_with(request: &Request, faculties: &[Box<dyn Faculty>]) -> Result<LoadedPack, LoadError> {
    let source = source::Source::find(&request.world)?;
    let mut pack = Pack::new(&request.world.display().to_string());
    let files = source.files(&mut pack)?;
    let checked = assemble::assemble(&mut pack, &source, files, request)
        .then(|| check::check(&mut pack, &source, faculties));
    pack.finish()?;
    let check::Checked { mut edition, compiled, cast, tests, doubts } =
        checked.expect("a pack that cannot be assembled has a mistake");
    edition.provenance = provenance(&pack, &source, request).into();
    pack.report(doubts);
    // The library has keys and games for worlds that want them, and a world that does not is fine.
    let doubts =
        pack.finish().err().and_then(|doubts| doubts.into_warnings(|file| !source::is_library(file)));
    let files = pack.file_names().map(PathBuf::from).filter(|path| path.is_file()).collect();
    Ok(LoadedPack { name: source.name(), edition, compiled, cast, tests, doubts, files })
}

/// Finds the lines of warnings that arise after a pack has been loaded. Those in borrowed files are left out.
pub fn locate(request: &Request, warnings: Vec<Mistake>) -> Result<Option<Report>, LoadError> {
    let source = source::Source::find(&request.world)?;
    let mut pack = Pack::new(&request.world.display().to_string());
    let files = source.files(&mut pack)?;
    assemble::assemble(&mut pack, &source, files, request);
    pack.finish()?;
    pack.report(warnings);
    Ok(pack.finish().err().and_then(|found| found.into_warnings(|file| !is_borrowed(file))))
}

fn provenance(pack: &Pack, source: &source::Source, request: &Request) -> Provenance {
    // So that a stored run can be forked from any folder.
    let whole = |path: &Path, is_on_disk: bool| {
        std::path::absolute(path).ok().filter(|_| is_on_disk).unwrap_or(path.into()).display().to_string()
    };
    let mut lines = BTreeMap::<String, BTreeMap<_, _>>::new();
    for (file, more) in pack.lines(Provenance::covers) {
        lines.entry(source.short_name(file)).or_default().extend(more);
    }
    Provenance {
        world: whole(&request.world, !matches!(source, source::Source::BuiltIn(_))),
        with: request.with.iter().map(|file| whole(file, file.is_file())).collect(),
        set: request.set.clone(),
        replaces_world: false,
        home: Some(source.home()),
        lines,
    }
}

/// A character's file, for a host to bring to a world that it has not seen. Only its form can be
/// checked here; the rest is checked against that world's vocabulary when it gets there.
pub fn load_character(path: &Path) -> Result<(Id, SpecJson), LoadError> {
    let mut pack = Pack::new(&path.display().to_string());
    let character = assemble::lone_character(&mut pack, source::character_at(path)?);
    let read = character.map(|id| (id.as_str().into(), check::whole_spec(&mut pack, &id)));
    pack.finish()?;
    Ok(read.expect("a file that is no character has a mistake"))
}

pub fn load_script(file: &File, loaded: &LoadedPack) -> Result<Script, LoadError> {
    Script::parse(&file.text, &loaded.compiled, &|id, direction| loaded.cast.vet(id, direction))
        .map_err(|mistakes| Report::in_file(file, mistakes).into())
}
