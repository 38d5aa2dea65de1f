//! The sample experiments, which are built into the binary.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use troupe_diagnostics::suggestion;

use super::{Folder, FolderError};

/// Each sample is a file `NAME.toml`. Any other files that it needs are in the folder `NAME`.
static SAMPLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/samples");

pub struct Sample(&'static str);

#[derive(Debug, thiserror::Error)]
pub enum FindError {
    #[error("{} is a folder; name an experiment's file", .0.display())]
    Folder(PathBuf),
    #[error("there is no file or built-in experiment named \"{name}\"; {help}")]
    Unknown { name: String, help: String },
}

impl Sample {
    /// Returns `None` if `file` is a path. A file wins over a sample of the same name.
    pub fn find(file: &Path) -> Result<Option<Self>, FindError> {
        let names = || SAMPLES.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml"));
        match names().find(|name| Path::new(name) == file) {
            _ if file.is_file() => Ok(None),
            Some(name) => Ok(Some(Self(name))),
            None if file.is_dir() => Err(FindError::Folder(file.into())),
            None if file.extension().is_some() || file.components().count() > 1 => Ok(None),
            None => {
                let name = file.display().to_string();
                Err(FindError::Unknown { help: suggestion(&name, names()), name })
            }
        }
    }

    /// Writes the sample's files into `folder`, since each run reads its world from the disk. Returns the path
    /// of the experiment's file.
    pub fn unpack(&self, folder: &mut Folder) -> Result<PathBuf, FolderError> {
        let main = format!("{}.toml", self.0);
        let others = SAMPLES.get_dir(self.0).into_iter().flat_map(Dir::files);
        for file in others.chain(SAMPLES.get_file(&main)) {
            folder.write(Path::new("source").join(file.path()), file.contents())?;
        }
        Ok(folder.path().join("source").join(main))
    }
}
