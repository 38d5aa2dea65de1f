//! The data folder: what it keeps, and what it refuses.

use std::fs;

use rusqlite::Connection;
use serde_json::json;

use crate::harness::{Folder, World, assert_has, test_world};

const JOURNAL: &str = "data/journal.sqlite";

/// A folder with a short story in it, and no world running.
fn played() -> Folder {
    let folder = Folder::new();
    let world = World::hall(&folder);
    world.join("Ada").ask("take bell", "You take");
    world.stop();
    folder
}

fn edited(sql: &str) -> Folder {
    let folder = played();
    Connection::open(folder.path(JOURNAL)).unwrap().execute_batch(sql).unwrap();
    folder
}

#[track_caller]
fn check_refused_untouched(folder: &Folder, world: &str, complaint: &str) {
    let before = fs::read(folder.path(JOURNAL)).unwrap();
    for command in [&["world"][..], &["run", "--headless"]] {
        assert_has(&folder.refusal(2, &[command, &[world, "--data=data"]].concat()), complaint);
        assert!(fs::read(folder.path(JOURNAL)).unwrap() == before, "{command:?} changed the journal");
    }
}

#[test]
fn fenced_a_second_world_on_one_folder_is_refused() {
    let (folder, hall) = (Folder::new(), test_world("hall"));
    let world = World::hall(&folder);
    assert_has(&folder.refusal(2, &["world", &hall, "--data=data"]), "another world is running");
    assert_has(&folder.refusal(2, &["run", &hall, "--headless", "--data=data"]), "another world is running");
    world.join("Ada").ask("take bell", "You take");
}

#[test]
fn a_file_that_is_not_a_journal_is_refused_untouched() {
    let folder = Folder::new();
    folder.write(JOURNAL, &"A shopping list.\n".repeat(100));
    check_refused_untouched(&folder, "pyramid", "journal.sqlite");
    fs::remove_file(folder.path(JOURNAL)).unwrap();
    Connection::open(folder.path(JOURNAL)).unwrap().execute_batch("CREATE TABLE recipes (name)").unwrap();
    check_refused_untouched(&folder, "pyramid", "not a Troupe journal");
    assert_has(&folder.refusal(2, &["export", "--data=data"]), "not a Troupe journal");
}

#[test]
fn a_newer_or_damaged_journal_is_refused_untouched() {
    for (sql, complaint) in [
        ("PRAGMA user_version = 1000", "newer Troupe"),
        ("UPDATE journal SET entry = '{' WHERE position = 3", "entry 3 is damaged"),
        (
            "UPDATE journal SET entry = (SELECT entry FROM journal WHERE position = 4) WHERE position = 3",
            "entry 3 is damaged",
        ),
        ("DELETE FROM journal WHERE position = 3", "entry 3 is damaged: it is missing"),
        ("UPDATE journal SET entry = replace(entry, 'take', 'taka')", "does not match its checksum"),
        ("DELETE FROM journal WHERE position = (SELECT max(position) FROM journal)", "was written up to"),
    ] {
        check_refused_untouched(&edited(sql), &test_world("hall"), complaint);
    }
    let folder = played();
    let whole = fs::read(folder.path(JOURNAL)).unwrap();
    for length in [whole.len() - 100, whole.len() - 4096, whole.len() / 2, 0] {
        fs::write(folder.path(JOURNAL), &whole[..length]).unwrap();
        check_refused_untouched(&folder, &test_world("hall"), "journal.sqlite: the store is damaged");
    }
}

#[test]
fn export_never_passes_over_a_hole_in_the_journal() {
    let folder = edited("DELETE FROM journal WHERE entry LIKE '%\"act\":\"join\"%' AND is_event");
    assert_has(&folder.refusal(2, &["export", "--data=data"]), "is missing");
}

#[test]
fn another_worlds_journal_is_refused_untouched() {
    check_refused_untouched(&played(), "pyramid", "another --data folder");
}

#[test]
fn durable_a_stopped_worlds_journal_is_one_file_that_can_be_moved() {
    let (old, new) = (played(), Folder::new());
    fs::create_dir(new.path("data")).unwrap();
    fs::copy(old.path(JOURNAL), new.path(JOURNAL)).unwrap();
    assert!(new.export().iter().any(|event| event.act == "take"));
    World::hall(&new).join("Ada").ask("drop bell", "You drop");
}

#[test]
fn replayable_a_snapshot_and_its_tail_equal_the_whole_journal() {
    let folder = Folder::new();
    // With no agent and no tick, the journal stands still to be compared.
    let mut command = World::command(&folder);
    let world = World::start_as(
        command.arg("pyramid").env("TROUPE_WORLD__SNAPSHOT_EVERY", "5").arg("--tick-ms=60000"),
    );
    let (mut ada, reader) = (world.join("Ada"), folder.journal());
    let journal = Connection::open(folder.path(JOURNAL)).unwrap();
    let mut tails = 0;
    for line in
        ["push eye", "x eye", "push it", "south", "open sarcophagus", "take scarab", "north", "drop it"]
    {
        ada.send(line);
        ada.ask("wave", "You wave.");
        let [quick, whole] = [true, false].map(|from_snapshot| json!(reader.state(from_snapshot).unwrap()));
        assert!(quick == whole, "Replayable: the states differ after {line:?}");
        let snapshot = journal.query_row("SELECT position FROM snapshot", [], |row| row.get::<_, i64>(0));
        tails += usize::from(snapshot.is_ok_and(|position| (position as u64) < reader.bounds().unwrap().1.0));
    }
    assert!(tails > 0, "no comparison had both a snapshot and a tail");
}
