//! Finds the folder of a pack's story when the settings name none.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use troupe_pack::file_id;
use troupe_store::{Location, StoreError};
use troupe_world::{Edition, Home, State};

use crate::Journal;

/// The folder, within the working folder, that holds each pack's data folder.
pub const DATA_ROOT: &str = "troupe-data";

/// Comes between a name and a number in the folders of packs that share a name, as in `world~2`.
const NUMBERED: char = '~';

/// How long to wait while another command chooses its folder.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);
const LOCK_POLL: Duration = Duration::from_millis(20);

/// Keep it until the story has begun, so that a pack that starts meanwhile does not choose the same folder.
pub struct DataFolder {
    pub path: PathBuf,
    /// What the user should know about stories that were passed over.
    pub warnings: Vec<String>,
    _lock: Option<File>,
}

/// How well a story's home fits a pack. A later variant is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// The story is that of another pack, however alike the two may be.
    Elsewhere,
    /// The pack seems to have been moved or copied here. The number counts the last parts that both paths share.
    Moved(usize),
    SamePath,
    /// The story was played from this folder, and since from another.
    FormerFolder,
    SameFolder,
}

impl DataFolder {
    /// The folder that has this pack's story, or else one for a new story.
    pub fn find(pack: &Edition) -> Self {
        let _lock = lock_working_folder();
        let home = pack.home();
        let mut folders: Vec<PathBuf> =
            fs::read_dir(DATA_ROOT).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        folders.retain(|folder| folder.is_dir());
        folders.sort_by_key(|folder| (stem(folder) != home.name, folder.clone()));

        let (mut best, mut unread, mut near_misses) = (None, None, Vec::new());
        for folder in folders {
            let (state, has_our_name) = (read(&folder), stem(&folder) == home.name);
            let Some((state, stored)) = state.as_ref().ok().and_then(|state| Some((state, state.home()?)))
            else {
                match state {
                    // It is empty or damaged. The world will say which, so a story is never passed over in silence.
                    _ if has_our_name => unread = unread.or(Some(folder)),
                    Ok(_) | Err(StoreError::Missing(_)) => {}
                    Err(error) => {
                        near_misses.push(format!("a story that may be this pack's cannot be read: {error}"))
                    }
                }
                continue;
            };
            // A folder that the user named, such as a copy, is used only when it is asked for.
            let is_default = has_our_name || stem(&folder) == stored.name;
            if !is_default {
                continue;
            }
            let fit = fit(&stored, &home, &folder);
            let has_same_id = state.edition().is_some_and(|old| old.world.id == pack.world.id);
            match state.check_world(pack) {
                Ok(()) if fit == Fit::Elsewhere || (fit < Fit::SamePath && !has_same_id) => near_misses.push(format!(
                    "{0} has the story of {1}, which is much like this pack. To continue that one, add --data {0}",
                    folder.display(),
                    stored.path
                )),
                Ok(()) if fit == Fit::SameFolder => return Self { path: folder, warnings: Vec::new(), _lock },
                Ok(()) if best.as_ref().is_none_or(|(best, _)| fit > *best) => best = Some((fit, folder)),
                Err(why) if fit >= Fit::SamePath => near_misses.push(format!(
                    "{0} is left as it is, because {why}. To continue it with this pack, add --data {0} --replace-world",
                    folder.display()
                )),
                _ => {}
            }
        }
        let (path, warnings) = match (best, unread) {
            (Some((_, folder)), _) => (folder, Vec::new()),
            (None, Some(folder)) if matches!(read(&folder), Err(StoreError::Damaged { .. })) => {
                let shown = folder.display();
                let advice =
                    format!("if {shown} is another pack's story, give this one a new folder with --data");
                (folder, vec![advice])
            }
            (None, Some(folder)) => (folder, Vec::new()),
            (None, None) => (unused_folder(&home.name), near_misses),
        };
        Self { path, warnings, _lock }
    }
}

fn read(folder: &Path) -> Result<State, StoreError> {
    Journal::open(&Location::Folder(folder.into()))?.state(true)
}

/// A folder's name without its number.
fn stem(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    match name.rsplit_once(NUMBERED) {
        Some((stem, number)) if number.parse::<u32>().is_ok() => stem.into(),
        _ => name.into(),
    }
}

fn unused_folder(name: &str) -> PathBuf {
    let (mut folder, mut number) = (Path::new(DATA_ROOT).join(name), 1);
    while folder.exists() {
        number += 1;
        folder = Path::new(DATA_ROOT).join(format!("{name}{NUMBERED}{number}"));
    }
    folder
}

fn fit(stored: &Home, pack: &Home, folder: &Path) -> Fit {
    let (old, new) = (Path::new(&stored.path), Path::new(&pack.path));
    if stored.is_same_folder(pack) {
        return Fit::SameFolder;
    } else if stored.former.iter().any(|former| former.is_same_folder(pack)) {
        return Fit::FormerFolder;
    } else if stored.is_built_in() || pack.is_built_in() {
        return Fit::Elsewhere;
    } else if old.canonicalize().is_ok_and(|old| old == new) {
        return Fit::SamePath;
    } else if !old.exists() && is_renamed(stored, new) {
        return Fit::Elsewhere;
    }
    let here = Path::new(".").canonicalize().unwrap_or_default();
    // The working folder that the story was played in, if the pack was at the same place within it.
    let project = (new.strip_prefix(here).ok().filter(|within| old.ends_with(within)))
        .and_then(|within| old.ancestors().nth(within.iter().count()));
    let has_moved = if old.exists() {
        // The whole working folder was copied, with its stories.
        project.is_some_and(|project| project.join(folder).is_dir())
    } else {
        // A move that changes a folder's identity creates it anew, after its story has begun.
        let created = |path: &Path| path.metadata().and_then(|file| file.created()).ok();
        project.is_some() || stored.file_id.is_none() || created(new) >= created(folder)
    };
    let shared = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    if has_moved { Fit::Moved(shared) } else { Fit::Elsewhere }
}

/// Whether the story's own pack lives on under another name, beside its old path or beside `pack`.
fn is_renamed(stored: &Home, pack: &Path) -> bool {
    let near =
        [Path::new(&stored.path), pack].into_iter().filter_map(|path| fs::read_dir(path.parent()?).ok());
    stored.file_id.is_some() && near.flatten().flatten().any(|entry| file_id(&entry.path()) == stored.file_id)
}

/// `None` where a folder cannot be locked. Then the data folder's own lock still keeps a second world out.
fn lock_working_folder() -> Option<File> {
    let (folder, began) = (File::open(".").ok()?, Instant::now());
    while matches!(folder.try_lock(), Err(TryLockError::WouldBlock)) && began.elapsed() < LOCK_TIMEOUT {
        std::thread::sleep(LOCK_POLL);
    }
    Some(folder)
}
