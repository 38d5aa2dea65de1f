//! Stops a real process, which is this test binary run again, in each way that it can be stopped.

use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::time::timeout;

const PATIENCE: Duration = Duration::from_secs(20);

#[tokio::test]
#[ignore = "the other tests run this as their child process"]
async fn child() {
    let Ok(supervised) = std::env::var("CHILD_SUPERVISED") else { return };
    let stop = troupe_ops::shutdown::on_signal(supervised == "true").unwrap();
    eprintln!("ready");
    stop.cancelled().await;
}

async fn start(supervised: bool) -> Child {
    let mut child = Command::new(std::env::current_exe().unwrap())
        .args(["--ignored", "--exact", "child", "--nocapture"])
        .env("CHILD_SUPERVISED", supervised.to_string())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert_eq!(timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap().as_deref(), Some("ready"));
    child
}

#[tokio::test]
async fn a_supervised_process_stops_when_its_input_ends() {
    let mut child = start(true).await;
    drop(child.stdin.take());
    assert!(timeout(PATIENCE, child.wait()).await.unwrap().unwrap().success());
}

#[cfg(unix)]
#[tokio::test]
async fn each_signal_stops_a_process_whose_input_is_still_open() {
    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    // A child inherits an ignored signal, as when these tests are run under `nohup`, but not a handled one.
    let _handled = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup()).unwrap();
    for supervised in [false, true] {
        for signal in [Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP] {
            let mut child = start(supervised).await;
            // Waiting would close it otherwise.
            let _input = child.stdin.take();
            kill(Pid::from_raw(child.id().unwrap().cast_signed()), signal).unwrap();
            assert!(timeout(PATIENCE, child.wait()).await.unwrap().unwrap().success(), "{signal}");
        }
    }
}
