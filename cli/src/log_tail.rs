//! Picks out of the services' log what a seated author should see.

use std::convert::Infallible;
use std::path::Path;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncSeekExt, BufReader};
use tokio::sync::mpsc;

const POLL: Duration = Duration::from_millis(200);

/// Sends each warning about the pack, and each notice that it has been reloaded, from the byte `start` on.
pub async fn follow(log: &Path, start: u64, notices: mpsc::Sender<String>) -> std::io::Result<Infallible> {
    let mut file = tokio::fs::File::open(log).await?;
    file.seek(std::io::SeekFrom::Start(start)).await?;
    let (mut file, mut line, mut shown) = (BufReader::new(file), Vec::new(), false);
    loop {
        if file.read_until(b'\n', &mut line).await? == 0 {
            tokio::time::sleep(POLL).await;
        }
        if line.ends_with(b"\n") {
            let text = String::from_utf8_lossy(&std::mem::take(&mut line)).into_owned();
            if let Some(notice) = notice(text.trim_end(), &mut shown) {
                let _ = notices.send(notice).await;
            }
        }
    }
}

#[derive(serde::Deserialize)]
struct Record {
    target: String,
    message: String,
}

/// The services reconnect by themselves, and a player need not hear of that.
fn concerns_author(target: &str) -> bool {
    ["troupe::reload", "troupe_world_service::world_thread", "troupe_world_service::world_thread::primary"]
        .contains(&target)
}

/// A record is JSON, or else `TIME LEVEL TARGET: MESSAGE`, and lines after it go with it. `shown` remembers
/// whether the last record was.
fn notice(line: &str, shown: &mut bool) -> Option<String> {
    if let Ok(Record { target, message }) = serde_json::from_str(line) {
        return concerns_author(&target).then(|| format!("[{message}]"));
    }
    let mut fields = line.split_whitespace();
    let (Some(_), Some("TRACE" | "DEBUG" | "INFO" | "WARN" | "ERROR"), Some(target)) =
        (fields.next(), fields.next(), fields.next())
    else {
        return shown.then(|| line.into());
    };
    *shown = concerns_author(target.trim_end_matches(':'));
    shown.then(|| format!("[{}]", line.split_once(target).map_or(line, |(_, message)| message.trim())))
}
