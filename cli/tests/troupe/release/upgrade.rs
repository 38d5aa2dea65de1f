//! Follows the runbook's upgrade with a build of the release itself, which `.ci/slow` provides.

use std::path::PathBuf;
use std::process::Command;

use nix::sys::signal::Signal;

use super::new_database;
use crate::harness::{Folder, Process, World, assert_has, free_addresses, signal, status};

const NEW: &str = concat!("Troupe ", env!("CARGO_PKG_VERSION"), " (link revision");
const OLD: &str = "Troupe 0.1.0 (link revision 1)";

/// One version of Troupe, and the addresses and the store that both versions are given.
#[derive(Clone)]
struct Install<'a> {
    program: PathBuf,
    folder: &'a Folder,
    store: String,
    worlds: [String; 2],
    bridge: String,
}

impl<'a> Install<'a> {
    /// The release, and this build.
    fn both(folder: &'a Folder, store: String) -> (Self, Self) {
        let program = std::env::var("RELEASE_UNDER_TEST").expect("run this through .ci/slow").into();
        let [a, b, bridge] = free_addresses();
        let old = Self { program, folder, store, worlds: [a, b], bridge };
        (old.clone(), Self { program: env!("CARGO_BIN_EXE_troupe").into(), ..old })
    }

    fn command(&self, args: &[&str]) -> Command {
        self.folder.command_of(&self.program, args)
    }

    fn world_at(&self, address: &str) -> World {
        let args = ["world", "pyramid", "--supervised", "--tick-ms=50", "--listen", address, &self.store];
        World::start_as(&mut self.command(&args))
    }

    fn bridge(&self) -> Process {
        let worlds = self.worlds.join(",");
        Process::spawn(&mut self.command(&["bridge", "--world", &worlds, "--listen", &self.bridge]))
    }

    fn agent(&self) -> Process {
        let worlds = self.worlds.join(",");
        Process::spawn(&mut self.command(&["agent", "--world", &worlds, "--bridge", &self.bridge]))
    }

    /// Runs a command on the store, which must end with `status`. Returns all that it printed.
    #[track_caller]
    fn on_store(&self, status: i32, args: &[&str]) -> String {
        let mut process = Process::spawn(self.command(args).arg(&self.store));
        assert_eq!(process.finish(), Some(status), "{args:?}");
        process.stdout() + &process.stderr()
    }
}

/// Harker lends Ada his map, and the story is backed up. Returns the story so far.
fn play_and_back_up(old: &Install<'_>, world: &World) -> String {
    world.join("Ada").ask("ask harker for map", "Harker gives you");
    let story = old.on_store(0, &["export", "--format=text"]);
    old.on_store(0, &["backup", "before.sqlite"]);
    story
}

/// The new `world` refuses the old bridge and agent, and plays on once they have been replaced.
fn replace_bridge_and_agent(new: &Install<'_>, world: &World, mut old_services: [Process; 2], story: &str) {
    for (old, service) in old_services.iter_mut().zip(["agent", "bridge"]) {
        old.expect(&format!("the {service} is {OLD}, which is too old for the world's {NEW}"));
    }
    let harker = status(&world.address).cast.remove(0);
    assert_eq!((harker.host, harker.parked), (None, None));

    old_services.iter_mut().for_each(|old| old.stop_with(Signal::SIGTERM));
    let _services = [new.bridge(), new.agent()];
    let mut ada = world.join("Ada");
    ada.ask("give map to harker", "You give Harker");
    ada.borrow_the_map();
    assert!(new.on_store(0, &["export", "--format=text"]).starts_with(story));
    new.on_store(0, &["verify"]);
}

/// The release refuses the migrated store, and plays its own backup in the `empty` one.
fn go_back(old: Install<'_>, empty: String) {
    assert_has(&old.on_store(2, &["export"]), "newer Troupe");
    let old = Install { store: empty, ..old };
    old.on_store(0, &["restore", "before.sqlite"]);
    old.world_at(&old.worlds[0]).join("Ada").ask("inventory", "map");
}

#[test]
#[ignore = "needs a build of the release; .ci/slow runs it"]
fn with_a_data_folder() {
    let folder = Folder::new();
    let (old, new) = Install::both(&folder, "--data=data".into());
    let (world, services) = (old.world_at(&old.worlds[0]), [old.agent(), old.bridge()]);
    let story = play_and_back_up(&old, &world);
    world.stop();

    let world = new.world_at(&new.worlds[0]);
    replace_bridge_and_agent(&new, &world, services, &story);
    world.stop();
    go_back(old, "--data=restored".into());
}

#[test]
#[ignore = "needs a build of the release, and PostgreSQL; .ci/slow runs it"]
fn with_a_database_and_a_standby() {
    let folder = Folder::new();
    let (old, new) = Install::both(&folder, format!("--store={}", new_database(&folder)));
    let (world_a, world_b) = (old.world_at(&old.worlds[0]), old.world_at(&old.worlds[1]));
    let mut forgotten = old.world_at("127.0.0.1:0");
    let services = [old.agent(), old.bridge()];
    let story = play_and_back_up(&old, &world_a);

    // A new standby leaves the store to the old writer, and new services wait without disturbing it.
    world_b.stop();
    let mut world_b = new.world_at(&new.worlds[1]);
    world_b.process.expect("standing by");
    let [bridge] = free_addresses();
    let early = Install { bridge, ..new.clone() };
    for (service, name) in &mut [(early.bridge(), "bridge"), (early.agent(), "agent")] {
        service.expect(&format!("the world is {OLD}, which is too old for the {name}'s {NEW}"));
    }
    new.agent().expect(&format!("the bridge is {OLD}, which is too old for the agent's {NEW}"));
    assert_eq!(status(&world_a.address).hosts.len(), 1);
    old.on_store(0, &["export"]);

    // The forgotten standby is held still, so that the new one takes over.
    signal(forgotten.process.pid(), Signal::SIGSTOP);
    world_a.stop();
    world_b.process.expect("is serving");
    signal(forgotten.process.pid(), Signal::SIGCONT);
    let mut world_a = new.world_at(&new.worlds[0]);
    world_a.process.expect("standing by");
    replace_bridge_and_agent(&new, &world_b, services, &story);

    // An old standby can never write to the migrated store, even when nobody else does.
    world_a.stop();
    world_b.stop();
    forgotten.process.expect("newer Troupe");
    assert!(!forgotten.process.stderr().contains("is serving"));
    new.on_store(0, &["verify"]);
    forgotten.process.kill();
    go_back(old, format!("--store={}", new_database(&folder)));
}
