//! Settings on the real binary: the file, then the environment, then flags.

use std::net::TcpListener;
use std::process::Command;

use troupe_model::TimeMode;
use troupe_model::protocol::{BridgeToWorld, WorldToBridge};
use troupe_proto::Link;

use crate::harness::{Folder, Process, Troupe, World, assert_has, client, free_addresses, soon};

/// The pace that a world announces to a bridge.
async fn time_mode(command: &mut Command) -> TimeMode {
    let world = World::start_as(command);
    let mut client = client(&world.address).await;
    let hello = BridgeToWorld::Hello { name: "probe".into() };
    let mut link =
        Link::<_, WorldToBridge>::open(hello, |messages| client.host_bodies(messages)).await.unwrap();
    match soon("the primer", link.receive()).await.unwrap().remove(0) {
        WorldToBridge::WorldInfo(world_info) => world_info.time_mode,
        other => panic!("{other:?} came before the primer"),
    }
}

#[tokio::test]
async fn the_environment_beats_the_file_and_a_typed_default_beats_both() {
    let folder = Folder::new();
    let mut command = World::command(&folder);
    assert_eq!(time_mode(&mut command).await, TimeMode::RealTime { tick_ms: 1000 });
    folder.write("troupe.toml", "[world]\ntick_ms = 100\n");
    assert_eq!(time_mode(&mut command).await, TimeMode::RealTime { tick_ms: 100 });
    assert_eq!(
        time_mode(command.env("TROUPE_WORLD__TICK_MS", "50")).await,
        TimeMode::RealTime { tick_ms: 50 }
    );
    assert_eq!(time_mode(command.arg("--tick-ms=1000")).await, TimeMode::RealTime { tick_ms: 1000 });
}

#[test]
fn an_address_comes_from_the_file_then_the_environment_then_the_flag() {
    let (folder, [file, environment, flag]) = (Folder::new(), free_addresses());
    folder.write("troupe.toml", &format!("[world]\nlisten = \"{file}\"\n"));
    let mut command = World::command(&folder);
    assert_eq!(World::start_as(command.env_remove("TROUPE_WORLD__LISTEN")).address, file);
    assert_eq!(World::start_as(command.env("TROUPE_WORLD__LISTEN", &environment)).address, environment);
    assert_eq!(World::start_as(command.args(["--listen", &flag])).address, flag);
}

#[test]
fn run_hands_its_settings_on_and_passes_over_a_port_that_is_taken() {
    let (folder, [web], holder) =
        (Folder::new(), free_addresses(), TcpListener::bind("127.0.0.1:0").unwrap());
    let taken = holder.local_addr().unwrap().to_string();
    folder.write("lab.toml", &format!("world.telnet = \"{taken}\"\nbridge.web = \"{web}\"\n"));
    let mut command = folder.command(Troupe::ARGS);
    command.arg("--config=lab.toml").env_remove("TROUPE_WORLD__TELNET").env_remove("TROUPE_BRIDGE__WEB");
    let troupe = Troupe::start_as(&folder, &mut command);
    assert_eq!(troupe.roster.web, web);
    assert_ne!(troupe.roster.telnet, taken);
    troupe.join("Ada").borrow_the_map();
    assert_has(&folder.refusal(2, &["world", "--data=other", "--telnet", &taken]), &taken);
}

#[test]
fn every_key_has_a_variable() {
    let folder = Folder::new();
    for key in troupe_ops::settings::KEYS {
        // No key takes a blank address or number, and a complaint about the value shows that it was read.
        let variable = format!("TROUPE_{}", key.replace('.', "__").to_uppercase());
        let wrong = match *key {
            "bridge.origins" => "nowhere",
            "world.store_password_file" | "security.keys" => "",
            _ => " ",
        };
        let mut export = Process::spawn(folder.command(&["export"]).env(&variable, wrong));
        assert_eq!(export.finish(), Some(2));
        let complaint =
            if *key == "world.data" { " : there is no journal".into() } else { format!("{key} must be") };
        assert_has(&export.stderr(), &complaint);
    }
}

#[test]
fn an_unknown_key_is_refused_with_its_source() {
    let folder = Folder::new();
    let mut run = Process::spawn(folder.command(Troupe::ARGS).env("TROUPE_WORLD__TICKMS", "5"));
    assert_eq!(run.finish(), Some(2));
    assert_has(&run.stderr(), "TROUPE_WORLD__TICKMS");

    folder.write("troupe.toml", "[world]\ntick_sm = 5\n");
    for command in [Troupe::ARGS, &["world"], &["bridge"], &["agent"], &["play"], &["export"]] {
        let complaint = folder.refusal(2, command);
        ["troupe.toml", "tick_sm", "tick_ms"].iter().for_each(|part| assert_has(&complaint, part));
    }
    assert!(!folder.path("data").exists());
}
