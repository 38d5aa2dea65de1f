//! What release 0.1.0 stored opens whole, and plays on. `tests/release/README.md` says how each was made.

mod library;
#[cfg(unix)]
mod upgrade;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::harness::{Event, Folder, Player, Troupe, World, assert_has, parse_story, until};
use crate::renderers::Renderer;

/// The released example, which must compile as it is. Its own tests run here too.
#[path = "../../../tests/release/0.1.0/collector.rs"]
#[rustfmt::skip]
#[allow(dead_code, clippy::all, reason = "it is a user's program, with a `main` of its own")]
mod collector;

/// Each SQLite store, and the name of the release's export of it.
pub const STORES: [(&str, &str); 7] = [
    ("troupe-data/lighthouse", "lighthouse"),
    ("troupe-data/village", "village"),
    ("troupe-data/school", "school"),
    ("lesson", "lesson"),
    ("negotiation", "negotiation"),
    ("backup.sqlite", "backup"),
    ("dusk-results/runs/visited/1", "dusk-visited"),
];

pub fn pinned(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/release/0.1.0").join(name)
}

/// A copy of the author's folder.
pub fn released() -> Folder {
    let folder = Folder::new();
    copy(&pinned(""), &folder.path(""));
    folder
}

pub fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy(&from, &to);
        } else {
            fs::copy(from, to).unwrap();
        }
    }
}

/// Checks that the story begins with every line of the release's export, and returns the lines after
/// those. A line may have gained keys.
#[track_caller]
fn added_to(folder: &Folder, store: &str, export: &str) -> Vec<Value> {
    let lines = |text: String| text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let old: Vec<Value> = lines(fs::read_to_string(pinned(&format!("exports/{export}.jsonl"))).unwrap());
    let mut new: Vec<Value> = lines(folder.output(&["export", "--full", store]));
    assert!(!old.is_empty() && new.len() >= old.len(), "{export} has {} of {} lines", new.len(), old.len());
    for (old, new) in old.iter().zip(&new) {
        let is_kept = old.as_object().unwrap().iter().all(|(key, value)| new[key] == *value);
        assert!(is_kept, "{export} had\n{old}\nand has\n{new}");
    }
    new.split_off(old.len())
}

fn run(folder: &Folder, args: &[&str]) -> Troupe {
    let mut command = folder.command(&["run", "--headless", "--ready-file=ready.json", "--tick-ms=20"]);
    let mut troupe = Troupe::start_as(folder, command.args(args));
    troupe.process.expect("It resumes at tick");
    troupe
}

/// The whole story of a lockstep run that has been resumed.
fn resumed(folder: &Folder, store: &str, export: &str, ticks: &str) -> Vec<Event> {
    folder.output(&["sim", "--resume", store, "--ticks", ticks]);
    assert!(!added_to(folder, &format!("--data={store}"), export).is_empty());
    parse_story(&folder.output(&["export", "--data", store]))
}

fn psql(folder: &Folder, url: &str, what: &str) {
    let done = folder.command_of("psql".as_ref(), &["--set=ON_ERROR_STOP=1", what, url]).output().unwrap();
    assert!(done.status.success(), "{done:?}");
}

/// The URL of an empty database on the server that `.ci/with-postgres` started.
pub fn new_database(folder: &Folder) -> String {
    let server = std::env::var("POSTGRES_UNDER_TEST").expect("run this under .ci/with-postgres");
    let name = format!("story_{:x}", getrandom::u64().unwrap());
    psql(folder, &server, &format!("--command=CREATE DATABASE {name}"));
    format!("{}/{name}", server.rsplit_once('/').unwrap().0)
}

fn count(story: &[Event], actor: &str, act: &str) -> usize {
    story.iter().filter(|event| event.is_by(actor) && event.act == act).count()
}

#[test]
fn each_store_exports_the_same_events_and_so_does_a_restored_backup_of_it() {
    let folder = released();
    for (store, export) in STORES {
        let (data, backup, copy) =
            (format!("--data={store}"), format!("{export}.copy"), format!("--data={export}-2"));
        assert!(added_to(&folder, &data, export).is_empty());
        folder.output(&["backup", &backup, &data]);
        folder.output(&["restore", &backup, &copy]);
        assert!(added_to(&folder, &copy, export).is_empty());
    }
}

#[test]
fn a_killed_story_keeps_what_its_notes_taught_and_plays_on() {
    let (folder, data) = (released(), "--data=troupe-data/school");
    let learned = fs::read_to_string(pinned("exports/school-trainee.txt")).unwrap();
    assert_eq!(folder.output(&["character", "show", "trainee", data]), learned);
    let _troupe = run(&folder, &["school"]);
    let duties = until("a second lesson", || {
        Some(folder.output(&["character", "show", "trainee", data]))
            .filter(|shown| shown.contains("need_watering"))
    });
    assert_has(&duties, learned.trim());
    assert!(!added_to(&folder, data, "school").is_empty());
}

#[test]
fn a_lesson_goes_on_from_its_middle() {
    let folder = released();
    let story = resumed(&folder, "lesson", "lesson", "52");
    let begun = story.iter().filter(|event| event.text.contains("This is about the incoming post")).count();
    assert_eq!((begun, count(&story, "trainee", "learn")), (1, 1));
    assert_has(
        &folder.output(&["character", "show", "trainee", "--data=lesson"]),
        "ready_for_transfer(X) :-",
    );
}

#[test]
fn a_negotiation_goes_on_from_its_middle() {
    let story = resumed(&released(), "negotiation", "negotiation", "180");
    for (actor, act) in [("steve", "propose"), ("jack", "accept"), ("steve", "surf")] {
        assert_eq!(count(&story, actor, act), 1, "{actor} {act}");
    }
}

#[test]
fn the_tutorials_pack_finds_its_story_and_the_slot_loads() {
    let folder = released();
    let troupe = run(&folder, &["lighthouse"]);
    let mut ada = troupe.join("Ada");
    // The operator's pack still stands in for the files.
    ada.expect("and a gale");
    ada.ask("examine lamp", "It hurts to look at.");
    let mut engine = Renderer::greet(&troupe, json!({ "engine": true }));
    assert_eq!(engine.ask(1, json!({ "load": { "name": "dusk" } })), "");
    ada.expect("A round room");
    ada.ask("examine crate", "It smells of tar.");
    ada.ask("say is there a storm coming?", "blow hard");
    ada.ask("up", "Glass on every side");
    ada.ask("light lamp", "flares into life");
    assert!(!added_to(&folder, "--data=troupe-data/lighthouse", "lighthouse").is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn whoever_joins_under_an_old_players_name_is_not_sent_her_past() {
    let folder = released();
    let story = parse_story(&folder.output(&["export", "--data=troupe-data/lighthouse"]));
    assert!(story.iter().any(|event| event.text.starts_with("Ada ") && event.act != "join"));
    let world = World::start_as(&mut folder.command(&["world", "--supervised", "lighthouse"]));
    let stranger = Player::join(&world.address, "Ada", Some(troupe_model::Position(0))).await.unwrap();
    let past: Vec<_> = stranger.texts.iter().filter(|text| text.starts_with("You ")).collect();
    assert_eq!(past, ["You arrive."]);
}

#[test]
fn a_copy_of_the_village_finds_its_story() {
    let folder = released();
    let troupe = run(&folder, &["village"]);
    troupe.join("Ada").ask("wave", "You wave");
    until("a villager's act", || {
        let added = added_to(&folder, "--data=troupe-data/village", "village");
        added.iter().any(|event| event.get("mood").is_some()).then_some(())
    });
}

#[test]
fn the_packs_have_no_mistakes_and_tell_their_stories() {
    let folder = released();
    assert_has(&folder.output(&["check", "village"]), "no mistakes");
    assert_has(&folder.output(&["check", "lighthouse"]), "no mistakes");
    assert_has(&folder.output(&["test", "lighthouse"]), "1 passed, 0 failed");
    let story = folder.output(&["sim", "lighthouse", "--script=evening.txt", "--ticks=50"]);
    assert_has(&story, "those matches are wanted upstairs");
}

#[test]
fn a_backup_is_restored_and_plays_on() {
    let folder = released();
    folder.output(&["restore", "backup.sqlite", "--data=data"]);
    let troupe = run(&folder, &["pyramid", "--data=data"]);
    let mut ada = troupe.join("Ada");
    ada.ask("give map to harker", "You give Harker");
    ada.borrow_the_map();
    assert!(!added_to(&folder, "--data=data", "backup").is_empty());
}

#[test]
#[ignore = "needs PostgreSQL; .ci/run runs it"]
fn a_postgres_dump_exports_the_same_events_and_plays_on() {
    let folder = released();
    let url = new_database(&folder);
    psql(&folder, &url, "--file=postgres.sql");
    let store = format!("--store={url}");
    assert!(added_to(&folder, &store, "postgres").is_empty());
    let troupe = run(&folder, &["pyramid", &store]);
    let mut ada = troupe.join("Ada");
    ada.ask("give map to harker", "You give Harker");
    ada.borrow_the_map();
    ada.ask("push eye", "the wall opens");
    assert!(!added_to(&folder, &store, "postgres").is_empty());
}

#[test]
fn an_exported_character_keeps_his_duties_and_does_them() {
    let folder = released();
    let duties = fs::read_to_string(pinned("exports/tom.txt")).unwrap();
    assert_eq!(folder.output(&["character", "show", "tom.toml"]), duties);
    let story =
        folder.output(&["sim", "office", "--with=tom.toml", "--seed=1", "--ticks=1000", "--format=jsonl"]);
    assert!(count(&parse_story(&story), "trainee", "water") > 0);
}

#[test]
fn an_experiments_runs_go_on_and_are_never_mixed_with_another_versions() {
    let folder = released();
    let results = || fs::read_to_string(folder.path("dusk-results/results.csv")).unwrap();
    let released_results = results();
    // Runs are reused only by the version that made them, and only under the same standard library.
    let mut again = folder.spawn(&["experiment", "dusk.toml"]);
    assert_ne!(again.finish(), Some(0));
    assert_has(&again.stderr(), "runs that were made differently");
    assert_eq!(results(), released_results);
    resumed(&folder, "dusk-results/runs/visited/1", "dusk-visited", "200");
    folder.output(&["experiment", "dusk.toml", "--discard-changed"]);
    assert_eq!(results(), released_results);
}

#[test]
fn keys_and_tokens_go_on_working() {
    let folder = released();
    // The certificates last 800 days, so they are renewed. Ada keeps her own folder as it was.
    copy(&folder.path("keys/ada"), &folder.path("ada"));
    folder.output(&["keys"]);
    for role in ["bridge", "agent"] {
        let token = format!("keys/{role}/token");
        fs::copy(pinned(&token), folder.path(&token)).unwrap();
    }
    let troupe = run(&folder, &["lighthouse", "--keys=keys"]);
    let world = format!("--world={}", troupe.roster.world);
    let mut ada = folder.spawn(&["play", "--keys=ada", &world]);
    ada.type_line("down");
    ada.type_line("say is there a storm coming?");
    ada.expect("blow hard");
    assert_has(&folder.refusal(2, &["play", "--keys=ada", "--name=Bo", &world]), "ada");
}
