//! Backing up from each store, and restoring into each.

use std::path::{Path, PathBuf};
use std::{fs, thread};

use troupe_store::StoreError::{Damaged, Exists, Held, Locked, Missing, Occupied};
use troupe_store::{Bounds, Commit, Location, Reader, backup, restore};

use crate::harness::*;

on_both!(
    a_story_moves_from_a_folder,
    a_backup_during_writes_is_one_moment,
    a_backup_is_a_journal_by_itself,
    a_backup_appears_whole_or_not_at_all,
    a_restore_refuses_a_story_or_a_writer,
    a_restore_that_fails_leaves_nothing,
);

mod from_postgres {
    use super::a_story_moves_from_a_database;
    on_postgres!(a_story_moves_from_a_database);
}

/// A backup of a trimmed story of several pages, whose writer is still there.
pub fn backed_up(store: &Store) -> PathBuf {
    let (mut writer, file) = (store.writer(), store.scratch.path().join("backup.sqlite"));
    for commit in [chapter(1..=700), rows(701..=1500), checkpoint("bo", 40)] {
        writer.commit(&commit).unwrap();
    }
    writer.trim(30).unwrap();
    assert_eq!(backup(&store.at, &file).unwrap(), Bounds { start: 30, head: 1500 });
    file
}

fn check_same_and_carries_on(from: &Store, into: &Store) {
    let contents = |store: &Store| {
        let reader = store.reader();
        let checkpoints = ["ada", "bo"].map(|name| reader.checkpoint(name).unwrap());
        (
            reader.bounds().unwrap(),
            replay(&reader, true).unwrap(),
            reader.events(30, 700).unwrap(),
            checkpoints,
        )
    };
    assert!(contents(from) == contents(into));
    into.writer().commit(&chapter(1501..=1502)).unwrap();
}

fn check_moves(from: &Store, file: &Path, into: &Store) {
    assert_eq!(restore(file, &into.at).unwrap(), Bounds { start: 30, head: 1500 });
    check_same_and_carries_on(from, into);
}

fn a_story_moves_from_a_folder(into: &Store) {
    let from = Store::sqlite();
    check_moves(&from, &backed_up(&from), into);
}

fn a_story_moves_from_a_database(from: &Store) {
    let file = backed_up(from);
    check_moves(from, &file, &Store::sqlite());
    check_moves(from, &file, &Store::postgres());
}

fn a_backup_during_writes_is_one_moment(store: &Store) {
    let mut writer = store.writer();
    writer.commit(&chapter(1..=2000)).unwrap();
    let reader = store.reader();
    thread::scope(|scope| {
        let backups = scope.spawn(|| {
            for round in 0..3 {
                let file = store.scratch.path().join(round.to_string());
                let acknowledged = reader.bounds().unwrap().head;
                let Bounds { start, head } = backup(&store.at, &file).unwrap();
                assert!(head >= acknowledged);
                let copy = Reader::open(&Location::Folder(file)).unwrap();
                assert_eq!(copy.bounds().unwrap(), Bounds { start, head });
                assert_eq!(replay(&copy, true).unwrap(), parts(snapshot(head)));
                assert_eq!(copy.checkpoint_positions().unwrap(), [("ada".into(), head)]);
                until("another commit", || (reader.bounds().unwrap().head > head).then_some(()));
            }
        });
        for position in (2001..).take_while(|_| !backups.is_finished()) {
            writer.commit(&chapter(position..=position)).unwrap();
            writer.trim(position - 2000).unwrap();
        }
    });
}

fn a_backup_is_a_journal_by_itself(store: &Store) {
    let moved = Store::sqlite();
    fs::create_dir(moved.file().parent().unwrap()).unwrap();
    fs::rename(backed_up(store), moved.file()).unwrap();
    let before = moved.fingerprint();
    drop(moved.writer());
    assert!(moved.fingerprint() == before, "a world that refused it would have changed it");
    let early = moved.reader();
    check_same_and_carries_on(store, &moved);
    assert_eq!(early.bounds().unwrap().head, 1502);
}

fn a_backup_appears_whole_or_not_at_all(store: &Store) {
    let file = backed_up(store);
    fs::write(&file, "precious").unwrap();
    refused!(backup(&store.at, &file), Exists(_));
    assert_eq!(fs::read(&file).unwrap(), b"precious");
    fs::remove_file(&file).unwrap();
    store.edit("DELETE FROM journal WHERE position = 1400");
    assert_says(refused!(backup(&store.at, &file), Damaged { .. }), "entry 1400 is damaged: it is missing");
    for left in fs::read_dir(store.scratch.path()).unwrap() {
        assert_eq!(left.unwrap().file_name(), "data");
    }
}

fn a_restore_refuses_a_story_or_a_writer(store: &Store) {
    let from = Store::sqlite();
    let file = backed_up(&from);
    refused!(restore(&from.scratch.path().join("absent"), &store.at), Missing(_));
    refused!(Reader::open(&store.at), Missing(_));
    let mut writer = store.writer();
    refused!(restore(&file, &store.at), Held { .. } | Locked(_));
    writer.commit(&rows(1..=1)).unwrap();
    writer.close();
    let before = store.fingerprint();
    refused!(restore(&file, &store.at), Occupied(_));
    assert!(store.fingerprint() == before);
}

fn a_restore_that_fails_leaves_nothing(store: &Store) {
    let (from, broken) = (Store::sqlite(), Store::sqlite());
    broken.writer().commit(&Commit { rows: rows(1..=1500).rows, ..chapter(1..=5) }).unwrap();
    broken.edit("DELETE FROM journal WHERE position = 1400");
    refused!(restore(&broken.file(), &store.at), Damaged { .. });
    assert_eq!(replay(&store.reader(), true).unwrap(), []);
    check_moves(&from, &backed_up(&from), store);
}
