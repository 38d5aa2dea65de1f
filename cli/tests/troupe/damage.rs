//! Damage to a store is always noticed, costs as little as it can, and can be repaired.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use troupe_model::Seed;
use troupe_store::{Location, Part, Reader, Row, Saved, StoreError};
use troupe_world_service::Audit;

use crate::harness::{Folder, Troupe, World, assert_has, parse_story, until};

const JOURNAL: &str = "data/journal.sqlite";

/// A stopped story of the pyramid with a snapshot and Harker's checkpoint, in which Ada has had the map and given it back.
fn played() -> Folder {
    let folder = Folder::new();
    let mut troupe =
        Troupe::start_as(&folder, folder.command(Troupe::ARGS).env("TROUPE_WORLD__SNAPSHOT_EVERY", "5"));
    let mut ada = troupe.join("Ada");
    ada.borrow_the_map();
    until("a checkpoint", || folder.journal().checkpoint(&"harker".into()).unwrap());
    troupe.process.stop_with(nix::sys::signal::Signal::SIGTERM);
    folder
}

/// The last that is said to a world that is then killed. No pack has this word.
const LAST_WORD: &str = "zounds";

/// The same, taken further by a world that was then killed. Those lines are only in the `-wal` file.
fn killed() -> Folder {
    let folder = played();
    let mut world = World::start(&folder, &["pyramid", "--tick-ms=60000"]);
    let mut ada = world.join("Ada");
    for word in ["one", "two", LAST_WORD] {
        ada.ask(&format!("say {word}"), &format!("You say, \"{word}\""));
    }
    world.process.kill();
    folder
}

fn edit(folder: &Folder, sql: &str) {
    Connection::open(folder.path(JOURNAL)).unwrap().execute_batch(sql).unwrap();
}

/// The name and bytes of each file.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().flatten();
    entries.map(|entry| (entry.file_name().into(), fs::read(entry.path()).unwrap())).collect()
}

/// The files that hold any of the story.
fn story_files(folder: &Folder) -> [Vec<u8>; 2] {
    ["", "-wal"].map(|suffix| fs::read(folder.path(&format!("{JOURNAL}{suffix}"))).unwrap_or_default())
}

/// What `verify` prints of a damaged store.
#[track_caller]
fn findings(folder: &Folder) -> String {
    let mut verify = folder.spawn(&["verify", "--data=data"]);
    assert_eq!(verify.finish(), Some(1));
    verify.stdout() + &verify.stderr()
}

/// Repairs the store, and puts the result in its place.
#[track_caller]
fn repair(folder: &Folder) {
    let before = story_files(folder);
    assert_has(&folder.output(&["repair", "saved", "--data=data"]), "Saved that in saved");
    assert!(story_files(folder) == before, "the original was changed");
    fs::rename(folder.path("data"), folder.path("original")).unwrap();
    fs::rename(folder.path("saved"), folder.path("data")).unwrap();
    assert_has(&folder.output(&["verify", "--data=data"]), "is sound");
}

#[derive(PartialEq)]
struct Content {
    rows: Vec<Row>,
    events: Vec<Row>,
    from_snapshot: Vec<Part>,
    checkpoint: Option<Saved>,
}

/// All that a world, a watcher or an export would read.
fn content(at: &Location) -> Result<Content, StoreError> {
    let reader = Reader::open(at)?;
    let (bounds, checkpoint) = (reader.bounds()?, reader.checkpoint("harker")?);
    let mut content = Content { rows: Vec::new(), events: Vec::new(), from_snapshot: Vec::new(), checkpoint };
    reader.replay(true, &mut |part| {
        content.from_snapshot.push(part);
        Ok(())
    })?;
    while let page @ [_, ..] = &reader.rows(bounds.start + content.rows.len() as u64, bounds.head)?[..] {
        content.rows.extend_from_slice(page);
    }
    let mut after = bounds.start;
    while after < bounds.head {
        let (events, reached) = reader.events(after, bounds.head)?;
        content.events.extend(events);
        after = reached;
    }
    Ok(content)
}

#[test]
fn durable_of_500_harms_each_changes_nothing_or_is_reported() {
    let (stopped, killed) = (played(), killed());
    fs::create_dir(stopped.path("shelf")).unwrap();
    stopped.output(&["backup", "shelf/journal.sqlite", "--data=data"]);
    let subjects = [stopped.path("data"), killed.path("data"), stopped.path("shelf")].map(|folder| {
        let mut files = files(&folder);
        files.retain(|_, bytes| !bytes.is_empty());
        (files, content(&Location::Folder(folder)).unwrap())
    });
    let (mut dice, mut reported, mut saved) = (Seed(17).dice("harm"), 0, 0);
    for trial in 0..500 {
        let (scratch, is_backup) = (Folder::new(), trial % 3 == 2);
        let (mut files, whole) = (subjects[trial % 3].0.clone(), &subjects[trial % 3].1);
        // The two files that hold the story take most of the harm.
        let weight = |name: &PathBuf| {
            if name.extension().is_some_and(|end| end == "sqlite" || end == "sqlite-wal") { 5 } else { 1 }
        };
        let names: Vec<PathBuf> = files.keys().flat_map(|name| vec![name.clone(); weight(name)]).collect();
        let name = &names[dice.below(names.len())];
        let bytes = files.get_mut(name).unwrap();
        let at = dice.below(bytes.len());
        // Pages begin with their structure, and most of the rest is text.
        let (page, kind) = (at / 4096 * 4096, dice.below(10));
        let at = if kind < 3 { page + (at - page) % 128 } else { at };
        match kind {
            0..=6 => bytes[at] ^= 1 << dice.below(8),
            7 => bytes.truncate(at),
            8 => bytes.truncate(page),
            _ => drop(files.remove(name)),
        }
        fs::create_dir(scratch.path("data")).unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(scratch.path("data").join(name), bytes).unwrap());

        let harm = format!("trial {trial}: harm {kind} at byte {at} of {}", name.display());
        let [store, copy] = ["data", "copy"].map(|name| Location::Folder(scratch.path(name)));
        let read = match is_backup {
            true => troupe_store::restore(&scratch.path(JOURNAL), &copy).and_then(|_| content(&copy)),
            false => content(&store),
        };
        let Err(error) = read else {
            assert!(read.is_ok_and(|read| read == *whole), "{harm} changed the content in silence");
            continue;
        };
        assert!(!error.is_passing(), "{harm} would be waited out: {error}");
        reported += 1;
        let Ok(audit) = Audit::of(&store, |_| Ok(())) else { continue };
        assert!(!audit.damage.is_empty(), "{harm} is passed as sound, though: {error}");
        if let Some(salvage) = (trial % 4 == 0).then(|| audit.salvage().unwrap()).flatten() {
            let (range, into) =
                (salvage.start.0 as usize..salvage.state.position.0 as usize, scratch.path("saved"));
            audit
                .copy(salvage, &Location::Folder(into.clone()))
                .unwrap_or_else(|error| panic!("{harm}: {error}"));
            assert!(
                content(&Location::Folder(into)).unwrap().rows == whole.rows[range],
                "{harm} was repaired wrongly"
            );
            saved += 1;
        }
    }
    println!("{reported} reported, {saved} repaired");
    assert!(reported > 200 && saved > 10, "only {reported} harms were felt, and {saved} repaired");
}

#[test]
fn durable_a_crashed_world_that_has_lost_commits_does_not_go_on_unasked() {
    let crashed = killed();
    let (kept, whole) = (files(&crashed.path("data")), crashed.export());
    type Harm = fn(&Path, &Path);
    let harms: [(Harm, bool); 5] = [
        (
            |file, _| {
                for end in ["sqlite-wal", "sqlite-shm", "sqlite-head"] {
                    fs::remove_file(file.with_extension(end)).unwrap();
                }
            },
            true,
        ),
        (|_, log| fs::remove_file(log).unwrap(), true),
        (
            |_, log| {
                // A later commit may hold only checkpoints, and losing those loses none of the story.
                let mut bytes = fs::read(log).unwrap();
                let said = bytes.windows(LAST_WORD.len()).position(|word| word == LAST_WORD.as_bytes());
                bytes[said.unwrap()] ^= 1;
                fs::write(log, bytes).unwrap();
            },
            true,
        ),
        (|file, _| fs::write(file, "").unwrap(), false),
        (|file, _| fs::remove_file(file).unwrap(), false),
    ];
    for (harm, can_be_saved) in harms {
        let folder = Folder::new();
        fs::create_dir(folder.path("data")).unwrap();
        kept.iter().for_each(|(name, bytes)| fs::write(folder.path("data").join(name), bytes).unwrap());
        harm(&folder.path(JOURNAL), &folder.path(&format!("{JOURNAL}-wal")));
        let before = story_files(&folder);
        for command in [&["world"][..], &["run", "--headless"], &["export"], &["backup", "copy"]] {
            assert_has(&folder.refusal(2, &[command, &["--data=data"]].concat()), "the store is damaged");
        }
        assert!(story_files(&folder) == before);
        assert_has(&findings(&folder), if can_be_saved { "-wal file is" } else { "Nothing can be saved" });
        if can_be_saved {
            repair(&folder);
            let saved = folder.export();
            assert!(whole.starts_with(&saved) && saved.len() < whole.len());
            Troupe::start(&folder).join("Ada").borrow_the_map();
        }
    }
}

#[test]
fn a_damaged_snapshot_is_rebuilt_from_a_whole_journal() {
    let folder = played();
    let before = folder.journal().state(true).unwrap();
    edit(&folder, "UPDATE snapshot SET state = replace(state, 'harker', 'parker')");
    assert_has(&findings(&folder), "the snapshot is damaged");
    assert_eq!(serde_json::json!(folder.journal().state(true).unwrap()), serde_json::json!(before));
    let world = World::start(&folder, &["pyramid"]);
    assert_has(&world.process.stderr(), "It has been rebuilt from the journal");
    world.stop();
    assert_has(&folder.output(&["verify", "--data=data"]), "is sound");
}

#[test]
fn isolated_a_damaged_checkpoint_costs_only_that_mind_and_says_so() {
    for harm in ["UPDATE checkpoint SET data = substr(data, 2)", "DELETE FROM checkpoint"] {
        let folder = played();
        // With its beginning trimmed, the journal no longer shows Harker his surroundings.
        edit(
            &folder,
            &format!("INSERT INTO trimmed VALUES (4); DELETE FROM journal WHERE position <= 4; {harm}"),
        );
        assert_has(&findings(&folder), "the checkpoint of harker is damaged");
        assert_has(
            &folder.refusal(2, &["backup", "copy", "--data=data"]),
            "the checkpoint of harker is damaged",
        );
        let mut troupe = Troupe::start(&folder);
        troupe.join("Ada").borrow_the_map();
        troupe.process.expect("the checkpoint of harker is damaged");
        until("a new checkpoint", || folder.journal().checkpoint(&"harker".into()).ok());
        assert_has(&folder.output(&["verify", "--data=data"]), "is sound");
    }
}

#[test]
fn a_checkpoint_that_does_not_parse_is_reported_by_backup_and_restore() {
    let folder = played();
    let garbage =
        troupe_model::Checkpoint { position: troupe_model::Position(5), data: b"{\"format\":".into() };
    let mut scribe =
        troupe_world_service::JournalWriter::open(&Location::Folder(folder.path("data")), "a test").unwrap();
    scribe.commit(&[], vec![("harker".into(), garbage)], None).unwrap();
    drop(scribe);
    assert_has(&findings(&folder), "the checkpoint of harker is damaged");
    assert_has(&folder.refusal(1, &["backup", "copy", "--data=data"]), "the checkpoint of harker is damaged");
    assert_has(&folder.refusal(2, &["restore", "copy", "--data=new"]), "the checkpoint of harker is damaged");
    repair(&folder);
    Troupe::start(&folder).join("Ada").borrow_the_map();
}

#[test]
fn a_damaged_entry_that_a_mind_needs_stops_the_world_and_a_repair_keeps_the_present() {
    let folder = Folder::new();
    let world =
        World::start_as(World::command(&folder).arg("pyramid").env("TROUPE_WORLD__SNAPSHOT_EVERY", "2"));
    let mut ada = world.join("Ada");
    for (line, reply) in
        [("say early", "You say"), ("push eye", "You"), ("wave", "You wave"), ("say late", "late")]
    {
        ada.ask(line, reply);
    }
    world.stop();
    let facts = folder.journal().state(true).unwrap().facts;
    edit(&folder, "UPDATE journal SET entry = replace(entry, 'early', 'earlx')");
    assert_has(&folder.refusal(2, &["world", "pyramid", "--data=data"]), "does not match its checksum");
    assert_has(&findings(&folder), "but not what they did to the world");
    repair(&folder);
    assert_eq!(serde_json::json!(folder.journal().state(true).unwrap().facts), serde_json::json!(facts));
    Troupe::start(&folder).join("Ada").borrow_the_map();
}

#[test]
fn replayable_a_repaired_lockstep_run_goes_on_as_it_did() {
    let folder = Folder::new();
    let whole =
        parse_story(&folder.output(&["sim", "roommates", "--ticks=80", "--data=data", "--format=jsonl"]));
    let middle = "(SELECT max(position) / 2 FROM journal)";
    edit(
        &folder,
        &format!("UPDATE journal SET entry = '' WHERE position = {middle}; DELETE FROM checkpoint"),
    );
    assert_has(&folder.refusal(2, &["sim", "--resume=data"]), "is damaged");
    repair(&folder);
    assert!(folder.export().len() < whole.len());
    folder.output(&["sim", "--resume=data", "--ticks=80"]);
    assert!(folder.export() == whole);
}

#[test]
fn durable_a_world_whose_folder_is_deleted_stops_and_says_why() {
    let folder = Folder::new();
    let mut world = World::hall(&folder);
    let mut ada = world.join("Ada");
    fs::remove_dir_all(folder.path("data")).unwrap();
    ada.send("take bell");
    assert_eq!(world.process.wait(), Some(2));
    assert_has(&world.process.stderr(), "was deleted, moved or replaced");
    ada.drain();
    assert!(!ada.text().contains("You take"));

    // Its supervisor must not begin a new story in its place.
    let mut troupe = Troupe::start(&folder);
    fs::remove_dir_all(folder.path("data")).unwrap();
    assert_ne!(troupe.process.wait(), Some(0));
    assert_has(&troupe.process.stderr(), "was deleted, moved or replaced");
    assert!(!folder.path(JOURNAL).exists());
}
