//! What an operator sees of running services, and does to them.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::harness::{
    Folder, Process, Telnet, Troupe, World, assert_has, free_addresses, get, status, test_world, until,
};

fn agent(folder: &Folder, troupe: &Troupe, name: &str) -> Process {
    let roster = &troupe.roster;
    folder.spawn(&["agent", "--world", &roster.world, "--bridge", &roster.bridge, "--name", name])
}

fn played_by(world: &str, host: &str) -> usize {
    status(world).cast.iter().filter(|casting| casting.host.as_deref() == Some(host)).count()
}

#[test]
fn the_cast_spreads_to_a_new_agent_and_leaves_one_that_is_drained_or_stopped() {
    let folder = Folder::new();
    let troupe = Troupe::start_as(&folder, folder.command(Troupe::ARGS).arg(test_world("scramble")));
    let (world, _second) = (&troupe.roster.world, agent(&folder, &troupe, "second"));
    until("two to move", || (played_by(world, "second") == 2).then_some(()));
    let shown = folder.output(&["status", "--world", &format!("{world},{}", free_addresses::<1>()[0])]);
    ["serving, as", "refused", "TICKS BEHIND", "second  ", "ada, bo"]
        .iter()
        .for_each(|part| assert_has(&shown, part));

    assert_has(&folder.refusal(1, &["admin", "drain", "secnod", "--world", world]), "Did you mean second?");
    assert_has(&folder.output(&["admin", "drain", "second", "--world", world]), "It has none left");
    let json: Value = serde_json::from_str(&folder.output(&["status", "--json", "--world", world])).unwrap();
    assert_eq!((played_by(world, "second"), &json["hosts"][1]["draining"]), (0, &true.into()));

    #[cfg(unix)]
    {
        let mut third = agent(&folder, &troupe, "third");
        until("two to move again", || (played_by(world, "third") == 2).then_some(()));
        third.stop_with(nix::sys::signal::Signal::SIGTERM);
        until("all to be played", || {
            status(world)
                .cast
                .iter()
                .all(|casting| casting.host.as_ref().is_some_and(|host| host != "third"))
                .then_some(())
        });
    }
}

#[test]
fn the_status_says_whom_lockstep_is_waiting_for() {
    let folder = Folder::new();
    let world = World::start(&folder, &["pyramid", "--lockstep"]);
    let mut status = folder.spawn(&["status", "--world", &world.address]);
    assert_eq!(status.finish(), Some(1));
    assert_has(&status.stdout(), "Lockstep is waiting for a host for harker.");
    assert_has(&status.stderr(), "nobody plays harker");
    let address = world.address.clone();
    world.stop();
    let mut status = folder.spawn(&["status", "--world", &address]);
    assert_eq!(status.finish(), Some(1));
    assert_has(&status.stderr(), "no world is serving");
}

#[test]
fn an_operator_pushes_rolls_back_mutes_kicks_and_resets() {
    let folder = Folder::new();
    let troupe = Troupe::start(&folder);
    let world = format!("--world={}", troupe.roster.world);
    let admin = |args: &[&str]| folder.output(&[&["admin", &world], args].concat());
    let mut ada = troupe.join("Ada");
    // Larger than one gRPC message.
    let intro = "Sand. ".repeat(900_000);
    folder.write("vast/world.toml", &format!("intro = '{intro}'\nplace.hall = {{}}"));
    assert_has(&folder.refusal(1, &["admin", &world, "push", "vast"]), "of another world");
    assert_has(&folder.refusal(2, &["admin", &world, "push", "pyramid", "--set=harker.nrom.fear=0"]), "nrom");
    assert_has(&folder.refusal(2, &["admin", &world, "push"]), "WORLD");

    assert_eq!(
        admin(&["push", "pyramid", "--set=thing.map.look=\"A menu.\""]),
        "The world now plays that pack.\n"
    );
    ada.ask("ask harker for map", "Harker gives you");
    ada.ask("examine map", "A menu.");
    admin(&["rollback"]);
    assert!(!ada.ask("examine map\r\nwave", "You wave.").contains("A menu."));
    ada.ask("give map to harker", "You give Harker");

    admin(&["mute", "Ada"]);
    ada.ask("say hello", "An operator has muted you.");
    admin(&["unmute", "Ada"]);
    admin(&["reset", "Harker"]);
    ada.borrow_the_map();
    admin(&["kick", "Ada"]);
    ada.expect("An operator has removed you");
    assert_has(&troupe.process.stderr(), "ada has been disconnected. operator=");
}

#[test]
fn each_service_says_whether_it_is_ready_and_has_metrics_that_name_nobody() {
    let (folder, [world, bridge, monitors @ ..]) = (Folder::new(), free_addresses::<5>());
    let start = |monitor: &str, args: &[&str]| {
        let mut process = Process::spawn(
            folder.command(args).args(["--monitor", monitor]).env("TROUPE_LOG__FORMAT", "json"),
        );
        process.expect("monitor is at");
        assert_has(&get(monitor, "healthz"), "200 OK");
        process
    };
    let _agent = start(&monitors[0], &["agent", "--world", &world, "--bridge", &bridge]);
    let _bridge = start(&monitors[1], &["bridge", "--world", &world, "--listen", &bridge]);
    until("the bridge's reason", || {
        get(&monitors[1], "readyz").contains("not ready: waiting for the world").then_some(())
    });
    assert_has(&get(&monitors[0], "readyz"), "503");
    let [telnet] = free_addresses();
    let process = start(&monitors[2], &["world", "--listen", &world, "--telnet", &telnet, "--tick-ms=50"]);
    until("all to be ready", || {
        monitors.iter().all(|monitor| get(monitor, "readyz").contains("200 OK")).then_some(())
    });

    let series = || {
        let scraped: String = monitors.iter().map(|monitor| get(monitor, "metrics")).collect();
        let samples = scraped
            .lines()
            .filter(|line| line.starts_with("troupe_"))
            .filter_map(|line| line.rsplit_once(' '));
        samples.map(|(name, value)| (name.to_owned(), value.parse().unwrap())).collect::<Vec<(String, f64)>>()
    };
    let names =
        |series: Vec<(String, f64)>| series.into_iter().map(|(name, _)| name).collect::<BTreeSet<_>>();
    let (before, mut ada) = (series(), Telnet::join(&telnet, "Ada"));
    ada.borrow_the_map();
    for name in [
        "troupe_agent_minds",
        "troupe_agent_decisions_total",
        "troupe_agent_commands_total",
        "troupe_bridge_acts_total",
        "troupe_bridge_links{kind=\"host\"}",
        "troupe_world_links{kind=\"player\"}",
        "troupe_world_characters{state=\"played\"}",
        "troupe_world_commit_seconds_count",
        "troupe_world_tick_seconds_count",
        "troupe_world_reaction_seconds_count",
        "troupe_world_store_bytes",
    ] {
        until(name, || series().into_iter().find(|(other, value)| other == name && *value >= 1.0));
    }
    assert_eq!(names(series()), names(before), "Bounded: playing made new series");
    for scraped in monitors.iter().map(|monitor| get(monitor, "metrics")) {
        for name in scraped.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next()) {
            assert_has(&scraped, &format!("# HELP {name} "));
        }
    }
    for line in process.stderr().lines() {
        let record: Value = serde_json::from_str(line).unwrap();
        assert!(["timestamp", "level", "message"].iter().all(|key| record[key].is_string()), "{line}");
    }
}
