//! Whatever is done to a store behind its back, a read gives what was written or reports damage.

use std::fs;
use std::path::Path;

use troupe_store::StoreError::{Damaged, Gone};
use troupe_store::{Commit, Finding, Location, Piece, Reader, StoreError, Survey};

use crate::harness::*;

on_both!(
    every_change_to_a_table_is_noticed_and_placed,
    rows_of_another_story_break_the_chain,
    a_writer_refuses_a_journal_that_changed_under_it,
    a_store_says_how_large_it_is,
);

mod logs {
    use super::a_failed_commit_leaves_no_words_in_the_servers_log;
    on_postgres!(a_failed_commit_leaves_no_words_in_the_servers_log);
}

fn damage(at: &Location) -> Result<Vec<Piece>, StoreError> {
    let mut pieces = Vec::new();
    Survey::open(at)?.read(&mut |finding| {
        if let Finding::Damage(damage) = finding {
            pieces.push(damage.piece);
        }
    })?;
    Ok(pieces)
}

/// All that a world and its watchers would read.
fn read_all(at: &Location) -> Result<(), StoreError> {
    let reader = Reader::open(at)?;
    let bounds = reader.bounds()?;
    let mut after = bounds.start;
    while after < bounds.head {
        after = reader.events(after, bounds.head)?.1;
    }
    replay(&reader, true)?;
    reader.checkpoint("ada").map(drop)
}

fn every_change_to_a_table_is_noticed_and_placed(store: &Store) {
    let mut writer = store.writer();
    for commit in [chapter(1..=6), rows(7..=9)] {
        writer.commit(&commit).unwrap();
    }
    writer.trim(2).unwrap();
    writer.close();
    let (ada, tables) =
        (Piece::Checkpoint("ada".into()), ["journal", "snapshot", "checkpoint", "checksum", "trimmed"]);
    let name = if store.database.is_some() { "name" } else { "character" };
    store.edit(&tables.map(|table| format!("CREATE TABLE kept_{table} AS SELECT * FROM {table};")).concat());
    for (edit, piece) in [
        ("UPDATE journal SET entry = '{\"at\":6}' WHERE position = 4", Piece::entry(4)),
        ("UPDATE journal SET is_event = NOT is_event WHERE position = 5", Piece::entry(5)),
        ("UPDATE journal SET checksum = checksum / 2 WHERE position = 5", Piece::entry(5)),
        ("UPDATE journal SET previous = previous / 2 WHERE position = 3", Piece::entry(3)),
        ("DELETE FROM journal WHERE position = 3", Piece::entry(3)),
        ("DELETE FROM journal WHERE position > 7", Piece::Entries { first: 8, last: 9 }),
        ("UPDATE journal SET position = 40 WHERE position = 4", Piece::entry(4)),
        ("UPDATE trimmed SET position = 3", Piece::Store),
        ("UPDATE snapshot SET state = '[7]'", Piece::Snapshot),
        ("UPDATE snapshot SET position = 7", Piece::Snapshot),
        ("DELETE FROM snapshot", Piece::Snapshot),
        ("UPDATE checkpoint SET position = 7", ada.clone()),
        ("UPDATE checkpoint SET data = substr(data, 2)", ada.clone()),
        (&format!("UPDATE checkpoint SET {name} = 'adb'"), ada.clone()),
        ("DELETE FROM checkpoint", ada.clone()),
        ("DELETE FROM checksum WHERE name = 'checkpoint/ada'", ada.clone()),
        ("DELETE FROM checksum WHERE name = 'head'", Piece::Store),
        ("UPDATE checksum SET value = value / 2 WHERE name = 'head'", Piece::entry(9)),
    ] {
        read_all(&store.at).unwrap();
        assert_eq!(damage(&store.at).unwrap(), []);
        store.edit(edit);
        assert!(matches!(read_all(&store.at), Err(Damaged { .. })), "{edit}");
        assert!(damage(&store.at).unwrap().contains(&piece), "{edit}: {:?}", damage(&store.at));
        store.edit(
            &tables
                .map(|table| format!("DELETE FROM {table}; INSERT INTO {table} SELECT * FROM kept_{table};"))
                .concat(),
        );
    }
}

fn rows_of_another_story_break_the_chain(store: &Store) {
    let (other, mut commit) = (Store::sqlite(), rows(1..=5));
    store.writer().commit(&commit).unwrap();
    commit.rows[0].json = "another beginning".into();
    other.writer().commit(&commit).unwrap();
    let query = "SELECT previous, checksum FROM journal WHERE position = 3";
    let link = rusqlite::Connection::open(other.file()).unwrap().query_row(query, [], |row| row.try_into());
    let (previous, checksum): (i64, i64) = link.unwrap();
    store
        .edit(&format!("UPDATE journal SET previous = {previous}, checksum = {checksum} WHERE position = 3"));
    assert_says(read_all(&store.at).unwrap_err(), "entry 3 is damaged: it does not follow");
}

fn a_writer_refuses_a_journal_that_changed_under_it(store: &Store) {
    let mut writer = store.writer();
    writer.commit(&rows(1..=5)).unwrap();
    store.edit("DELETE FROM journal WHERE position = 5; UPDATE checksum SET position = 4");
    assert_says(refused!(writer.commit(&chapter(6..=6)), Damaged { .. }), "no longer ends with entry 5");
}

fn a_store_says_how_large_it_is(store: &Store) {
    let mut writer = store.writer();
    let (reader, mut commit) = (store.reader(), rows(1..=1000));
    let before = reader.bytes().unwrap();
    commit.rows.iter_mut().for_each(|row| row.json = "9".repeat(500));
    writer.commit(&commit).unwrap();
    assert!(reader.bytes().unwrap() >= before + 500_000);
}

fn a_failed_commit_leaves_no_words_in_the_servers_log(store: &Store) {
    let (mut writer, obstacle) = (acquire(&store.at, "first", SHORT).unwrap(), store.session());
    let (mut commit, words) = (chapter(1..=1), format!("the secret of {}", store.name()));
    commit.rows[0].json.clone_from(&words);
    commit.snapshot.as_mut().unwrap().json.clone_from(&words);
    commit.checkpoints[0].1.data = words.clone().into();
    obstacle.run("BEGIN; INSERT INTO journal VALUES (1, true, '')");
    assert!(writer.commit(&commit).unwrap_err().is_passing());
    let log = Path::new(&std::env::var("POSTGRES_CA_UNDER_TEST").unwrap()).with_file_name("server.log");
    let token = obstacle.run("SELECT token FROM writer").unwrap();
    let log = until("the statement to be logged", || {
        let log = String::from_utf8_lossy(&fs::read(&log).unwrap()).into_owned();
        log[log.find(&token)?..].contains("INSERT INTO troupe.checksum").then_some(log)
    });
    let hex: String = words.bytes().map(|byte| format!("{byte:02x}")).collect();
    assert!(!log.contains(&words) && !log.contains(&hex));
}

#[cfg(unix)]
#[test]
fn a_writer_stops_once_its_files_are_gone() {
    type Harm = fn(&Path) -> std::io::Result<()>;
    let harms: [Harm; 6] = [
        |file| fs::remove_dir_all(file.with_file_name("")),
        |file| fs::rename(file.with_file_name(""), file.with_file_name("../moved")),
        |file| fs::remove_file(file.with_extension("sqlite-wal")),
        |file| fs::remove_file(file.with_file_name("world.lock")),
        |file| fs::write(file, ""),
        |file| {
            fs::copy(file, file.with_extension("new"))
                .and_then(|_| fs::rename(file.with_extension("new"), file))
        },
    ];
    for harm in harms {
        let store = Store::sqlite();
        let mut writer = store.writer();
        writer.commit(&rows(1..=2)).unwrap();
        harm(&store.file()).unwrap();
        assert!(!refused!(writer.commit(&rows(3..=3)), Gone(_)).is_passing());
        refused!(writer.commit(&Commit::default()), Gone(_));
    }
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_a_folders_files() {
    use std::os::unix::fs::PermissionsExt;

    let store = Store::sqlite();
    let mut writer = store.writer();
    writer.commit(&rows(1..=2)).unwrap();
    let files = Vec::from_iter(fs::read_dir(store.file().with_file_name("")).unwrap().flatten());
    let modes = files.iter().map(|file| file.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(Vec::from_iter(modes), [0o600; 5], "{files:?}");
}
