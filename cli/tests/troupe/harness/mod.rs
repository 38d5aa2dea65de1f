//! What the tests share: processes, clients, and a way to wait.

mod grpc;
mod process;
mod story;
mod telnet;
mod troupe;

use std::io::{Read, Write};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

pub use grpc::{Player, client, status};
pub use process::{Folder, Process};
#[cfg(unix)]
pub use process::{is_alive, signal};
pub use story::{Event, Voice, parse_story};
pub use telnet::Telnet;
pub use troupe::{Roster, Troupe, World};

/// Only a test that has already failed waits this long, however loaded the machine is.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `find` finds something.
#[track_caller]
pub fn until<T>(what: &str, mut find: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = find() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub async fn soon<T>(what: &str, work: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, work).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

/// The whole reply to a plain HTTP request.
pub fn get(web: &str, path: &str) -> String {
    let (mut stream, mut reply) = (std::net::TcpStream::connect(web).unwrap(), String::new());
    write!(stream, "GET /{path} HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

/// The folder of a pack in `tests/worlds`.
pub fn test_world(name: &str) -> String {
    format!("{}/tests/worlds/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Distinct loopback addresses that were free just now, for services that must be named in advance.
///
/// They are below the ports that the kernel hands out, so no listener on port 0 takes one meanwhile.
pub fn free_addresses<const N: usize>() -> [String; N] {
    static TRIED: AtomicU32 = AtomicU32::new(0);
    let next = || 10_000 + (std::process::id() % 100 * 100 + TRIED.fetch_add(1, Ordering::Relaxed)) % 10_000;
    let mut free = std::iter::repeat_with(|| format!("127.0.0.1:{}", next()))
        .take(10_000)
        .filter(|address| std::net::TcpListener::bind(address).is_ok());
    [(); N].map(|()| free.next().unwrap())
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
}
