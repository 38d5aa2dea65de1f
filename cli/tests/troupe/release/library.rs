//! The release's stories have no phrasebook. They gain one from the standard library, with their packs' files gone.

use std::fs;
use std::net::TcpStream;

use serde_json::json;
use troupe_model::Position;
use troupe_store::Location;
use troupe_world::Record;
use troupe_world_service::Journal;

use super::{added_to, released, resumed};
use crate::harness::{Folder, World, assert_has, free_addresses, get};
use crate::renderers::Renderer;

const VISITED: &str = "dusk-results/runs/visited/1";

fn without_files() -> Folder {
    let folder = released();
    fs::remove_dir_all(folder.path("lighthouse")).unwrap();
    folder
}

/// How many editions in the store's journal have a library.
fn migrated_editions(folder: &Folder, store: &str) -> usize {
    let journal = Journal::open(&Location::Folder(folder.path(store))).unwrap();
    let entries = journal.after(Position(0)).unwrap().map(Result::unwrap);
    entries
        .filter(
            |entry| matches!(&entry.record, Record::Pack(pack) if !pack.library.world.phrasebook.is_empty()),
        )
        .count()
}

#[test]
fn a_story_is_migrated_once_and_rolls_back_and_loads_its_slot() {
    let (folder, store) = (without_files(), "troupe-data/lighthouse");
    let data = format!("--data={store}");
    let start = || {
        World::start_as(&mut folder.command(&["world", "--supervised", "--restarted", "lighthouse", &data]))
    };
    for _ in 0..2 {
        let world = start();
        world.join("Ada").ask("take gong", "You see no \"gong\" here.");
        world.stop();
        assert_eq!(migrated_editions(&folder, store), 1);
    }

    let world = start();
    let mut ada = world.join("Ada");
    ada.expect("Exits: down.");
    assert_has(&ada.ask("look", "Exits: down."), "and a gale");
    assert_has(&folder.output(&["admin", "rollback", "--world", &world.address]), "is back on");
    let seen = ada.ask("look", "Exits: down.");
    assert!(seen.contains("Glass on every side") && !seen.contains("and a gale"), "{seen}");

    let [listen, web] = free_addresses();
    let mut bridge = folder.spawn(&["bridge", "--world", &world.address, "--listen", &listen, "--web", &web]);
    bridge.until("a bridge that is ready", |_| {
        TcpStream::connect(&web).ok().filter(|_| get(&web, "ready").contains("200"))
    });
    let mut engine = Renderer::greet_at(&web, json!({ "engine": true }));
    assert_eq!(engine.ask(1, json!({ "load": { "name": "dusk" } })), "");
    ada.expect("[The story goes back to where it was saved as \"dusk\".]");
    ada.ask("inventory", "You are carrying a box of matches.");
    assert!(!added_to(&folder, &data, "lighthouse").is_empty());
}

#[test]
fn a_lockstep_run_is_resumed_and_replayed() {
    let folder = without_files();
    let data = format!("--data={VISITED}");
    let told = || folder.output(&["export", &data, "--format=text"]);
    assert_eq!((folder.output(&["replay", VISITED]), migrated_editions(&folder, VISITED)), (told(), 0));
    for ticks in ["100", "150"] {
        resumed(&folder, VISITED, "dusk-visited", ticks);
        assert_eq!((folder.output(&["replay", VISITED]), migrated_editions(&folder, VISITED)), (told(), 1));
    }
}

#[test]
fn a_lockstep_run_is_forked_and_explained_on_both_sides_of_its_migration() {
    let folder = without_files();
    assert_has(&folder.output(&["why", "morag", "--data", VISITED, "--tick=3"]), "Morag");
    folder.output(&["sim", "--fork", VISITED, "--at=3", "--data=fork"]);
    assert_eq!((migrated_editions(&folder, VISITED), migrated_editions(&folder, "fork")), (0, 1));
    assert_has(&folder.output(&["why", "morag", "--data=fork", "--tick=40"]), "Morag");
    folder.output(&["sim", "--fork=fork", "--at=30", "--data=again"]);
    assert_has(&folder.output(&["diff", "fork", "again"]), "the same story");
    assert_eq!(migrated_editions(&folder, "again"), 1);
}
