//! The experiments that are built into the binary.

use std::path::{Path, PathBuf};

use anyhow::bail;
use include_dir::{Dir, include_dir};
use troupe_diagnostics::suggestion;

use super::folder::Folder;

/// Each is `NAME.toml`, and has what else it needs in the folder `NAME`.
static EXPERIMENTS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../experiments");

pub struct BuiltIn(&'static str);

/// `None` if there is such a file, which wins over a built-in experiment.
pub fn find(file: &Path) -> anyhow::Result<Option<BuiltIn>> {
    let names = || EXPERIMENTS.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml"));
    match names().find(|name| Path::new(name) == file) {
        _ if file.is_file() => Ok(None),
        Some(name) => Ok(Some(BuiltIn(name))),
        None if file.is_dir() => bail!("{} is a folder; name an experiment's file", file.display()),
        None if file.extension().is_some() || file.components().count() > 1 => Ok(None),
        None => {
            let name = file.to_string_lossy();
            bail!("there is no file or built-in experiment named \"{name}\"; {}", suggestion(&name, names()))
        }
    }
}

impl BuiltIn {
    /// Returns the path of its file.
    pub fn unpack(&self, folder: &mut Folder) -> anyhow::Result<PathBuf> {
        let main = format!("{}.toml", self.0);
        let others = EXPERIMENTS.get_dir(self.0).into_iter().flat_map(Dir::files);
        for file in others.chain(EXPERIMENTS.get_file(&main)) {
            folder.write(Path::new("source").join(file.path()), file.contents())?;
        }
        Ok(folder.path().join("source").join(main))
    }
}
