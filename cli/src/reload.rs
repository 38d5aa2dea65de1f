//! Reloads a running world when its pack's files are saved.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use troupe_authoring::Request;
use troupe_ops::telemetry::NOTICES;
use troupe_pack::File;
use troupe_world_service::PackReloader;

/// Polling needs nothing of the platform, and sees through editors that save by renaming.
const POLL: Duration = Duration::from_millis(250);

/// When each file was last changed, and its length.
type Stamps = BTreeMap<PathBuf, Option<(SystemTime, u64)>>;

/// The files that were read, and any that have since appeared in the pack's folder.
pub fn stamps(request: &Request, read: &[PathBuf]) -> Stamps {
    let files = File::list(&request.world).unwrap_or_default().into_iter().chain(read.iter().cloned());
    let stamp = |path: &PathBuf| path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
    files.map(|path| (path.clone(), stamp(&path))).collect()
}

/// `loaded` is from before the running pack was read, so that no save can be missed.
pub async fn watch(
    request: Request,
    mut read: Vec<PathBuf>,
    mut loaded: Stamps,
    editor: PackReloader,
) -> Infallible {
    if read.is_empty() && loaded.is_empty() {
        return std::future::pending().await;
    }
    let mut last = loaded.clone();
    loop {
        tokio::time::sleep(POLL).await;
        let now = tokio::task::block_in_place(|| stamps(&request, &read));
        // A file that is still being written is left until it holds still.
        if std::mem::replace(&mut last, now.clone()) != now || now == loaded {
            continue;
        }
        loaded = now;
        let loaded = match tokio::task::block_in_place(|| troupe_authoring::load(&request)) {
            Ok(loaded) => loaded,
            Err(error) => {
                tracing::warn!(
                    target: NOTICES,
                    "the edited pack was not loaded, and the old one plays on:\n{error}"
                );
                continue;
            }
        };
        read = loaded.files;
        match editor.load(loaded.edition).await {
            Ok(true) => {
                tracing::info!(target: NOTICES, "{} has been reloaded", loaded.name);
                loaded.doubts.iter().for_each(
                    |doubts| tracing::warn!(target: NOTICES, "it may not work as meant:\n{doubts}"),
                );
            }
            Ok(false) => tracing::debug!("the edit to {} changes nothing for now", loaded.name),
            Err(error) => {
                tracing::warn!(target: NOTICES, "the edited pack was not loaded, and the old one plays on: {error}")
            }
        }
    }
}
