//! Where packs and characters come from: the user's folders, or those built into the binary.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use troupe_diagnostics::suggestion;
use troupe_pack::{File, Pack, ReadError, file_id};
use troupe_world::Home;

use super::LoadError;
use super::pictures::MAX_PICTURE_BYTES;
use crate::town;

static WORLDS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../worlds");

/// The folders of `worlds/` that are not worlds.
const LIBRARY: [&str; 2] = ["library", "bodies"];
const CHARACTERS: &str = "characters";

pub(super) enum Source {
    Folder(PathBuf),
    File(PathBuf),
    BuiltIn(&'static str),
}

/// A file in a pack's folder.
enum Within {
    BuiltIn(&'static include_dir::File<'static>),
    Path(PathBuf),
}

pub fn built_in_worlds() -> Vec<&'static str> {
    let mut names: Vec<&str> = WORLDS.dirs().filter_map(|dir| dir.path().to_str()).collect();
    names.retain(|name| *name != CHARACTERS && !LIBRARY.contains(name));
    names.push(town::BUILT_IN);
    names.sort_unstable();
    names
}

pub(crate) fn built_in(folder: &str) -> Vec<File> {
    if folder == town::BUILT_IN {
        // In the order in which a folder's files are read, so that both tell the same story.
        let mut files = town::built_in();
        files.sort();
        return files
            .iter()
            .map(|(name, text)| File::new(format!("(built in) {folder}/{name}"), text))
            .collect();
    }
    let files = WORLDS.get_dir(folder).into_iter().flat_map(Dir::files);
    let files = files.filter(|file| file.path().extension().is_some_and(|end| end == "toml"));
    let mut files: Vec<File> = files
        .filter_map(|file| {
            Some(File::new(
                format!("(built in) {folder}/{}", file.path().file_name()?.display()),
                file.contents_utf8()?,
            ))
        })
        .collect();
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files
}

pub(super) fn is_library(file: &str) -> bool {
    LIBRARY.iter().any(|folder| file.starts_with(&format!("(built in) {folder}/")))
}

/// Whether `file` comes with Troupe for any pack to use: the library, a body or a sample character.
pub fn is_borrowed(file: &str) -> bool {
    is_library(file) || file.starts_with(&format!("(built in) {CHARACTERS}/"))
}

pub(super) fn library() -> Vec<File> {
    LIBRARY.into_iter().flat_map(built_in).collect()
}

pub(super) fn sample_characters() -> Vec<&'static str> {
    let files = WORLDS.get_dir(CHARACTERS).into_iter().flat_map(Dir::files);
    let mut names: Vec<&str> = files.filter_map(|file| file.path().file_stem()?.to_str()).collect();
    names.sort_unstable();
    names
}

fn sample_character(name: &str) -> Option<File> {
    built_in(CHARACTERS).into_iter().find(|file| file.name.ends_with(&format!("/{name}.toml")))
}

/// The file at `path`, or failing that the sample character whose name `path` is.
pub(super) fn character_at(path: &Path) -> Result<File, ReadError> {
    File::read(path)
        .or_else(|error| path.to_str().filter(|_| !path.is_file()).and_then(sample_character).ok_or(error))
}

impl Source {
    /// A folder wins over a built-in world of the same name, unless it holds no pack.
    pub fn find(world: &Path) -> Result<Self, LoadError> {
        let built_in = built_in_worlds().into_iter().find(|name| Path::new(name) == world);
        match built_in {
            Some(name) if !File::list(world).is_ok_and(|files| !files.is_empty()) => Ok(Self::BuiltIn(name)),
            _ if world.is_dir() => Ok(Self::Folder(world.into())),
            _ if world.is_file() => Ok(Self::File(world.into())),
            _ => {
                let name = world.display().to_string();
                Err(LoadError::NoSuchWorld { help: suggestion(&name, built_in_worlds()), name })
            }
        }
    }

    pub fn name(&self) -> String {
        let (path, stem) = match self {
            Self::BuiltIn(name) => return (*name).into(),
            Self::Folder(path) => (path.canonicalize().unwrap_or(path.clone()), false),
            Self::File(path) => (path.clone(), true),
        };
        if stem { path.file_stem() } else { path.file_name() }
            .map_or("world".into(), |name| name.to_string_lossy().into())
    }

    pub fn home(&self) -> Home {
        let (path, file_id) = match self {
            Self::BuiltIn(name) => ((*name).into(), None),
            Self::Folder(path) | Self::File(path) => {
                let whole = path.canonicalize().or_else(|_| std::path::absolute(path));
                (whole.unwrap_or(path.clone()).display().to_string(), file_id(path))
            }
        };
        Home { name: self.name(), path, file_id, former: Vec::new() }
    }

    /// A file's name as anybody may be shown it, with nothing of the folders above the pack's.
    pub fn short_name(&self, file: &str) -> String {
        let path = Path::new(file);
        match self {
            _ if !path.is_file() => file.into(),
            Self::Folder(folder) if let Ok(within) = path.strip_prefix(folder) => {
                Path::new(&self.name()).join(within).display().to_string()
            }
            _ => path.file_name().unwrap_or_default().display().to_string(),
        }
    }

    /// A file that cannot be read is one of the pack's mistakes.
    pub fn files(&self, pack: &mut Pack) -> Result<Vec<File>, ReadError> {
        let paths = match self {
            Self::BuiltIn(name) => return Ok(built_in(name)),
            Self::File(path) => vec![path.clone()],
            Self::Folder(path) => match File::list(path)? {
                none if none.is_empty() => {
                    return Err(ReadError { path: path.clone(), why: "there is no .toml file here".into() });
                }
                paths => paths,
            },
        };
        Ok(paths
            .iter()
            .filter_map(|path| File::read(path).map_err(|error| pack.unreadable(&error)).ok())
            .collect())
    }

    /// Up to just past the limit.
    pub fn picture(&self, file: &str) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self.within(file)? {
            Within::BuiltIn(file) => bytes.extend(file.contents()),
            Within::Path(path) => {
                std::fs::File::open(path)?.take(MAX_PICTURE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            }
        }
        Ok(bytes)
    }

    /// A text file that the pack names. The error says why it cannot be read.
    pub fn text(&self, file: &str) -> Result<File, String> {
        match self.within(file).map_err(|error| error.to_string())? {
            Within::BuiltIn(file) => {
                let text = file.contents_utf8().ok_or("it is not text")?;
                Ok(File::new(format!("(built in) {}", file.path().display()), text))
            }
            Within::Path(path) => File::read_lossy(&path).map_err(|error| error.why),
        }
    }

    /// A pack must not publish a file from outside its own folder.
    fn within(&self, file: &str) -> std::io::Result<Within> {
        let (folder, real) = match self {
            Self::BuiltIn(name) => {
                return Ok(Within::BuiltIn(
                    WORLDS.get_file(format!("{name}/{file}")).ok_or(ErrorKind::NotFound)?,
                ));
            }
            Self::Folder(folder) => (folder.clone(), folder.canonicalize()?),
            Self::File(pack) if pack.is_symlink() => {
                let real = pack.canonicalize()?.with_file_name("");
                (real.clone(), real)
            }
            Self::File(pack) => (pack.with_file_name(""), pack.canonicalize()?.with_file_name("")),
        };
        // Messages name the file as the user would, and not by its real path.
        let path = folder.join(file.replace('\\', "/"));
        if !(path.canonicalize()?.starts_with(real) && path.is_file()) {
            return Err(std::io::Error::other("it is not a file within the pack's folder"));
        }
        Ok(Within::Path(path))
    }

    /// The file that `from = "NAME"` means when the pack has no such character of its own: a path
    /// from the pack's folder, one in a `characters` folder beside the pack, or a sample.
    pub fn character(&self, name: &str) -> Option<Result<File, ReadError>> {
        let folder = match self {
            Self::BuiltIn(_) => return sample_character(name).map(Ok),
            Self::Folder(folder) => folder,
            Self::File(file) => file.parent()?,
        };
        let beside = folder.join("..").join(CHARACTERS).join(format!("{name}.toml"));
        match () {
            () if name.ends_with(".toml") => Some(File::read(&folder.join(name))),
            () if beside.is_file() => Some(File::read(&beside)),
            () => sample_character(name).map(Ok),
        }
    }
}
