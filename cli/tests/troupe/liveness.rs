//! Processes that are frozen, stalled or hung up on.

use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tokio::signal::unix::SignalKind;
use troupe_proto::v1;

use crate::harness::{
    Folder, Process, Troupe, World, assert_has, client, free_addresses, get, is_alive, signal, soon, status,
    test_world, until,
};

/// A world, a bridge and an agent with no supervisor. Their pings would never notice anything, as behind a
/// proxy that answers those itself.
struct Services {
    folder: Folder,
    world: String,
    processes: [Process; 3],
    monitors: [String; 3],
}

const WORLD: usize = 0;
const BRIDGE: usize = 1;
const AGENT: usize = 2;

impl Services {
    fn start() -> Self {
        let (folder, [world, bridge, monitors @ ..]) = (Folder::new(), free_addresses::<5>());
        let start = |index: usize, args: &[&str]| {
            let mut command = folder.command(args);
            command.args(["--monitor", &monitors[index]]).env("TROUPE_LIVENESS__PING_INTERVAL_MS", "600000");
            let mut process = Process::spawn(&mut command);
            process.expect("monitor is at");
            process
        };
        let processes = [
            start(WORLD, &["world", "--listen", &world]),
            start(BRIDGE, &["bridge", "--world", &world, "--listen", &bridge]),
            start(AGENT, &["agent", "--world", &world, "--bridge", &bridge]),
        ];
        let services = Self { folder, world, processes, monitors };
        services.await_status(0);
        services
    }

    fn await_status(&self, exit_status: i32) -> Value {
        until("the exit status of `status`", || {
            let mut status = self.folder.spawn(&["status", "--json", "--world", &self.world]);
            (status.finish() == Some(exit_status)).then(|| serde_json::from_str(&status.stdout()).unwrap())
        })
    }

    fn await_metric(&self, service: usize, sample: &str) {
        until(sample, || {
            get(&self.monitors[service], "metrics").lines().any(|line| line == sample).then_some(())
        });
    }

    /// Freezes one until `noticed` returns, and then sees that they all find each other again.
    fn freeze(&self, service: usize, noticed: impl FnOnce()) {
        self.await_metric(AGENT, "troupe_ready 1");
        signal(self.processes[service].pid(), Signal::SIGSTOP);
        noticed();
        signal(self.processes[service].pid(), Signal::SIGCONT);
        assert_eq!(self.await_status(0)["unplayed"], json!([]));
    }
}

#[test]
fn a_frozen_agent_is_noticed_without_pings_and_status_tells_a_script() {
    let services = Services::start();
    services.freeze(AGENT, || {
        assert_eq!(services.await_status(1)["unplayed"], json!(["harker"]));
        services.await_metric(BRIDGE, r#"troupe_bridge_links{kind="host"} 0"#);
    });
}

#[test]
fn a_frozen_bridge_is_noticed_without_pings() {
    let services = Services::start();
    services.freeze(BRIDGE, || {
        until("the world to drop it", || status(&services.world).bridges.is_empty().then_some(()));
        assert_eq!(services.await_status(1)["unplayed"], json!(["harker"]));
        services.await_metric(AGENT, "troupe_ready 0");
    });
}

#[test]
fn a_frozen_world_is_noticed_without_pings() {
    let services = Services::start();
    services.freeze(WORLD, || {
        services.await_metric(BRIDGE, "troupe_ready 0");
        services.await_metric(AGENT, "troupe_ready 0");
    });
}

#[test]
fn run_replaces_each_service_that_is_frozen() {
    let folder = Folder::new();
    let mut troupe = Troupe::start(&folder);
    let frozen = troupe.roster.children();
    for &pid in &frozen {
        signal(pid, Signal::SIGSTOP);
    }
    for &pid in &frozen {
        troupe.await_replacement(pid);
        assert!(!is_alive(pid));
    }
    troupe.join("Ada").borrow_the_map();
    assert_has(&troupe.process.stderr(), "without an answer");
}

/// Whether a watcher that does nothing at all during `stall` is still sent the story afterwards.
fn watcher_survives(world: &World, stall: impl FnOnce()) -> bool {
    // Between calls this runtime does not run, so its connection answers no ping.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let watch = async { client(&world.address).await.watch(v1::WatchRequest::default()).await };
    let mut pages = runtime.block_on(watch).unwrap().into_inner();
    stall();
    let mut bo = world.join("Bo");
    bo.ask("wave", "You wave.");
    runtime.block_on(soon("the story", async {
        while let Ok(Some(page)) = pages.message().await {
            if page.events.iter().any(|event| event.act == "wave") {
                return true;
            }
        }
        false
    }))
}

#[test]
fn isolated_a_watcher_that_stalls_is_kept_unless_pings_are_set_to_be_quick() {
    let (usual, strict) = (Folder::new(), Folder::new());
    let mut command = World::command(&strict);
    command.env("TROUPE_LIVENESS__PING_INTERVAL_MS", "500").env("TROUPE_LIVENESS__PING_TIMEOUT_MS", "500");
    let (usual, strict) = (World::hall(&usual), World::start_as(command.arg(test_world("hall"))));
    let stall = || std::thread::sleep(Duration::from_secs(4));
    assert!(watcher_survives(&usual, || assert!(!watcher_survives(&strict, stall))));
}

#[test]
fn under_nohup_no_process_ends_at_a_hang_up() {
    let folder = Folder::new();
    let args = [&[env!("CARGO_BIN_EXE_troupe")], Troupe::ARGS].concat();
    let mut troupe = Troupe::start_as(&folder, &mut folder.command_of("nohup".as_ref(), &args));
    let (mut ada, all) =
        (troupe.join("Ada"), [troupe.roster.children(), vec![troupe.process.pid()]].concat());
    for &pid in &all {
        signal(pid, Signal::SIGHUP);
    }
    ada.borrow_the_map();
    assert!(all.into_iter().all(is_alive));
    troupe.process.stop_with(Signal::SIGTERM);
}

#[tokio::test]
async fn without_nohup_a_hang_up_ends_run_and_its_services() {
    // A child inherits an ignored signal, as when these tests are run under `nohup`, but not a handled one.
    let _handled = tokio::signal::unix::signal(SignalKind::hangup()).unwrap();
    let folder = Folder::new();
    let mut troupe = Troupe::start(&folder);
    troupe.process.stop_with(Signal::SIGHUP);
    assert!(!troupe.roster.children().into_iter().any(is_alive));
}
