//! What a writer needs of its folder: a local disk, private files, and that they stay where they are.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use crate::StoreError;

/// SQLite's write-ahead log rests on shared memory, which hosts that share these file systems do not share.
#[cfg(target_os = "linux")]
const NETWORK_FILE_SYSTEMS: &[&str] = &[
    "afs",
    "beegfs",
    "ceph",
    "cifs",
    "fuse.ceph-fuse",
    "fuse.gcsfuse",
    "fuse.glusterfs",
    "fuse.rclone",
    "fuse.s3fs",
    "fuse.sshfs",
    "gfs2",
    "gpfs",
    "lustre",
    "nfs",
    "nfs4",
    "ocfs2",
    "smb3",
];

/// A file that this process has open, and that must stay at its path.
pub(super) struct Held {
    path: PathBuf,
    identity: (u64, u64),
    /// It may grow, but never shrinks below this.
    length: u64,
}

impl Held {
    pub fn new(path: PathBuf, may_shrink: bool) -> Result<Self, StoreError> {
        let found = path.metadata().map_err(StoreError::at(&path))?;
        Ok(Self { identity: identity(&found), length: if may_shrink { 0 } else { found.len() }, path })
    }

    pub fn check(&self) -> Result<(), StoreError> {
        match self.path.metadata() {
            Ok(found) if identity(&found) == self.identity && found.len() >= self.length => Ok(()),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(StoreError::at(&self.path)(cause)),
            _ => Err(StoreError::Gone(self.path.clone())),
        }
    }
}

#[cfg(unix)]
fn identity(file: &Metadata) -> (u64, u64) {
    use std::os::unix::fs::MetadataExt;
    (file.dev(), file.ino())
}

/// Elsewhere an open file cannot be replaced.
#[cfg(not(unix))]
fn identity(_: &Metadata) -> (u64, u64) {
    (0, 0)
}

/// Opens a file to write. If it is new, only its owner can read it.
pub(super) fn open_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).truncate(false).write(true).open(path)
}

/// Leaves a file to its owner alone, if it is there.
pub(super) fn make_private(path: &Path) {
    #[cfg(unix)]
    match fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            tracing::warn!("{} could not be made private to its owner: {error}", path.display());
        }
        _ => {}
    }
}

#[cfg(target_os = "linux")]
pub(super) fn check_local(folder: &Path) -> Result<(), StoreError> {
    let path = folder.canonicalize().map_err(StoreError::at(folder))?;
    let mounts = fs::read("/proc/self/mounts").unwrap_or_default();
    match file_system(&String::from_utf8_lossy(&mounts), &path) {
        Some(kind) if NETWORK_FILE_SYSTEMS.contains(&kind) => {
            Err(StoreError::Remote { folder: folder.into(), kind: kind.into() })
        }
        _ => Ok(()),
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn check_local(_: &Path) -> Result<(), StoreError> {
    Ok(())
}

/// The kind of file system that `path` is on. Of two mounts at one place, the later hides the earlier.
#[cfg(target_os = "linux")]
fn file_system<'a>(mounts: &'a str, path: &Path) -> Option<&'a str> {
    let mounts = mounts.lines().filter_map(|line| {
        let mut fields = line.split(' ').skip(1);
        Some((fields.next()?.replace(r"\040", " "), fields.next()?))
    });
    mounts.filter(|(at, _)| path.starts_with(at)).max_by_key(|(at, _)| at.len()).map(|(_, kind)| kind)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_on_the_innermost_and_latest_mount() {
        let mounts = "/dev/sda1 / ext4 rw 0 0\nauto /home autofs rw 0 0\nfiler:/home /home nfs4 rw 0 0\n\
            tmpfs /home/ada/my\\040scratch tmpfs rw 0 0\n";
        let kinds = ["/homely", "/home/ada/data", "/home/ada/my scratch/data"]
            .map(|at| file_system(mounts, at.as_ref()));
        assert_eq!(kinds, ["ext4", "nfs4", "tmpfs"].map(Some));
    }
}
