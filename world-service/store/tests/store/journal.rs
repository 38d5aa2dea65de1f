//! What both stores keep, and what both refuse.

use troupe_store::StoreError::{Damaged, Foreign, Held, Invalid, Locked, Misplaced, Missing, Newer};
use troupe_store::{Bounds, Commit, Reader, Row, Saved, Snapshot, backup, restore};

use crate::harness::*;

on_both!(
    a_store_is_missing_until_a_writer_makes_it,
    what_is_committed_outlives_its_writer,
    a_second_writer_is_refused_until_the_first_closes,
    the_last_checkpoint_of_a_name_wins,
    awkward_text_and_bytes_come_back_whole,
    values_larger_than_a_page_come_back_whole,
    a_commit_that_would_break_the_journal_stores_nothing,
    events_come_in_pages,
    a_page_is_empty_only_at_the_end,
    a_replay_sees_one_moment,
    a_hole_is_never_passed_over,
    a_snapshot_beyond_the_head_is_damage,
    a_newer_format_is_refused_untouched,
    a_foreign_store_is_refused_untouched,
    a_probe_changes_nothing_of_the_story,
    values_may_be_dropped_inside_a_runtime,
);

fn a_store_is_missing_until_a_writer_makes_it(store: &Store) {
    assert!(!refused!(Reader::open(&store.at), Missing(_)).is_passing());
    let _writer = store.writer();
    let reader = store.reader();
    assert_eq!(reader.bounds().unwrap(), Bounds { start: 0, head: 0 });
    assert_eq!(replay(&reader, true).unwrap(), []);
    assert_eq!(reader.events(0, 0).unwrap(), (vec![], 0));
    assert_eq!(reader.checkpoint("ada").unwrap(), None);
}

fn what_is_committed_outlives_its_writer(store: &Store) {
    let mut writer = store.writer();
    for commit in [chapter(1..=3), Commit::default(), chapter(4..=5), rows(6..=1200)] {
        writer.commit(&commit).unwrap();
    }
    drop(writer);
    let reader = store.reader();
    assert_eq!(reader.bounds().unwrap(), Bounds { start: 0, head: 1200 });
    assert_eq!(replay(&reader, false).unwrap(), parts(rows(1..=1200)));
    assert_eq!(replay(&reader, true).unwrap(), [parts(snapshot(5)), parts(rows(6..=1200))].concat());
}

fn a_second_writer_is_refused_until_the_first_closes(store: &Store) {
    let first = store.writer();
    let refusal = refused!(acquire(&store.at, "second", LONG), Held { .. } | Locked(_));
    assert_says(&refusal, "another world");
    assert_eq!(refusal.is_passing(), store.database.is_some());
    let epoch = first.epoch();
    first.close();
    let expected = if store.database.is_some() { (1, 2) } else { (0, 0) };
    assert_eq!((epoch, store.writer().epoch()), expected);
}

fn the_last_checkpoint_of_a_name_wins(store: &Store) {
    let mut writer = store.writer();
    writer.commit(&chapter(1..=9)).unwrap();
    let all =
        [("bo", 2), ("ada", 7), ("Cy", 1), ("ada", 3)].map(|(name, at)| checkpoint(name, at).checkpoints);
    writer.commit(&Commit { checkpoints: all.concat(), ..Commit::default() }).unwrap();
    let reader = store.reader();
    assert_eq!(reader.checkpoint("ada").unwrap().as_ref(), Some(&all[3][0].1));
    assert_eq!(
        reader.checkpoint_positions().unwrap(),
        [("Cy".into(), 1), ("ada".into(), 3), ("bo".into(), 2)]
    );
}

fn check_whole(store: &Store, name: &str, json: &str, data: Vec<u8>) {
    let commit = Commit {
        rows: Vec::from_iter((1..=3).map(|position| Row { position, is_event: true, json: json.into() })),
        checkpoints: vec![
            (name.into(), Saved { position: 1, data }),
            ("".into(), Saved { position: 0, data: vec![] }),
        ],
        snapshot: Some(Snapshot { position: 0, json: json.into() }),
    };
    store.writer().commit(&commit).unwrap();
    let reader = store.reader();
    for (name, saved) in &commit.checkpoints {
        assert!(reader.checkpoint(name).unwrap().as_ref() == Some(saved));
    }
    assert!(reader.events(2, 3).unwrap().0 == commit.rows[2..]);
    assert!(replay(&reader, true).unwrap() == parts(commit));
}

fn awkward_text_and_bytes_come_back_whole(store: &Store) {
    let json =
        "{\"z\": 18446744073709551615,\n \"a\": \"\\u0000 \\ud800 it's \\\\' $1 $$ -- ; 🎭 \u{feff}\"}";
    check_whole(store, r"o'brien\", json, (0..=255).collect());
    assert_eq!(store.reader().checkpoint("a\0").unwrap(), None);
}

fn values_larger_than_a_page_come_back_whole(store: &Store) {
    check_whole(store, "ada", &"é".repeat(600_000), vec![7; 1_100_000]);
}

fn a_commit_that_would_break_the_journal_stores_nothing(store: &Store) {
    let mut writer = store.writer();
    writer.commit(&rows(1..=2)).unwrap();
    refused!(writer.commit(&chapter(2..=3)), Misplaced { position: 2, head: 2, .. });
    refused!(writer.commit(&chapter(4..=5)), Misplaced { position: 4, head: 2, .. });
    for rows in [vec![row(3), row(5)], vec![row(u64::MAX)], vec![Row { json: "\"\0\"".into(), ..row(3) }]] {
        refused!(writer.commit(&Commit { rows, ..chapter(3..=3) }), Invalid(_));
    }
    refused!(writer.commit(&checkpoint("a\0", 1)), Invalid(_));
    writer.commit(&rows(3..=3)).unwrap();
    assert_eq!(replay(&store.reader(), true).unwrap(), parts(rows(1..=3)));
    assert_eq!(store.reader().checkpoint_positions().unwrap(), []);
}

fn events_come_in_pages(store: &Store) {
    let mut commit = rows(1..=1110);
    commit.rows[1100..].iter_mut().for_each(|row| row.json = "9".repeat(400_000));
    store.writer().commit(&commit).unwrap();
    let reader = store.reader();
    let page =
        |after, through| reader.events(after, through).map(|(rows, reached)| (rows.len(), reached)).unwrap();
    assert_eq!(reader.events(1, 6).unwrap(), (vec![row(3), row(5)], 6));
    assert_eq!(page(0, 1110), (256, 512));
    assert_eq!(page(1100, 1110), (2, 1103));
    assert_eq!(page(1107, 1110), (1, 1110));
    assert_eq!(page(1110, 1110), (0, 1110));
    refused!(reader.events(1110, u64::MAX), Damaged { .. });
}

fn a_page_is_empty_only_at_the_end(store: &Store) {
    let mut commit = rows(1..=17_000);
    commit.rows.iter_mut().for_each(|row| row.is_event = row.position == 16_999);
    store.writer().commit(&commit).unwrap();
    assert_eq!(store.reader().events(0, 17_000).unwrap(), (vec![row(16_999)], 17_000));
    assert_eq!(store.reader().events(0, 16_998).unwrap(), (vec![], 16_998));
}

fn a_replay_sees_one_moment(store: &Store) {
    let mut writer = store.writer();
    writer.commit(&rows(1..=1500)).unwrap();
    let (reader, mut seen) = (store.reader(), Vec::new());
    let replayed = reader.replay(true, &mut |part| {
        if seen.is_empty() {
            writer.commit(&chapter(1501..=1600))?;
            writer.trim(1600)?;
            assert_eq!(reader.bounds()?, Bounds { start: 1600, head: 1600 });
        }
        seen.push(part);
        Ok(())
    });
    replayed.unwrap();
    assert_eq!(seen, parts(rows(1..=1500)));
    refused!(reader.replay(true, &mut |_| Err(Invalid("enough".into()))), Invalid(_));
}

fn a_hole_is_never_passed_over(store: &Store) {
    store.writer().commit(&Commit { snapshot: snapshot(5).snapshot, ..rows(1..=9) }).unwrap();
    let reader = store.reader();
    store.edit("DELETE FROM journal WHERE position = 4");
    assert!(replay(&reader, true).is_ok());
    assert_says(refused!(replay(&reader, false), Damaged { .. }), "entry 4 is damaged: it is missing");
    assert_eq!(reader.events(0, 9).unwrap(), (vec![row(1), row(3)], 3));
    assert_says(refused!(reader.events(3, 9), Damaged { .. }), "entry 4 is damaged: it is missing");
    assert!(reader.events(4, 9).is_ok());
    // A lost first row must not pass for a trimmed one.
    store.edit("DELETE FROM journal WHERE position IN (1, 6)");
    assert_eq!(reader.bounds().unwrap().start, 0);
    assert_says(replay(&reader, false).unwrap_err(), "entry 1 is damaged: it is missing");
    assert_says(replay(&reader, true).unwrap_err(), "entry 6 is damaged: it is missing");
}

fn a_snapshot_beyond_the_head_is_damage(store: &Store) {
    store.writer().commit(&Commit { rows: rows(1..=4).rows, ..chapter(1..=5) }).unwrap();
    let error = refused!(replay(&store.reader(), true), Damaged { .. });
    assert_says(&error, "the snapshot is damaged: it is at 5");
    assert!(!error.is_passing());
}

fn check_refused_untouched(store: &Store, complaint: &str) {
    let (other, file) = (Store::sqlite(), store.scratch.path().join("backup"));
    other.writer().close();
    let before = store.fingerprint();
    for error in [
        acquire(&store.at, "second", LONG).unwrap_err(),
        Reader::open(&store.at).unwrap_err(),
        backup(&store.at, &file).unwrap_err(),
        restore(&other.file(), &store.at).unwrap_err(),
    ] {
        assert!(matches!(error, Newer { .. } | Foreign(_)) && !error.is_passing(), "{error}");
        assert_says(error, complaint);
    }
    assert!(store.fingerprint() == before && !file.exists());
}

fn a_newer_format_is_refused_untouched(store: &Store) {
    store.writer().close();
    store.edit(if store.database.is_some() {
        "UPDATE format SET version = 3"
    } else {
        "PRAGMA user_version = 3"
    });
    check_refused_untouched(store, "format 3, which needs a newer Troupe");
}

fn a_foreign_store_is_refused_untouched(store: &Store) {
    match store.database {
        Some(_) => store.edit("CREATE SCHEMA troupe"),
        None => std::fs::create_dir(store.file().parent().unwrap()).unwrap(),
    }
    for table in ["recipes", "format"] {
        store.edit(&format!("CREATE TABLE {table} (name text)"));
        check_refused_untouched(store, "not a Troupe journal");
    }
}

fn a_probe_changes_nothing_of_the_story(store: &Store) {
    let mut writer = store.writer();
    writer.commit(&rows(1..=2)).unwrap();
    for _ in 0..2 {
        let before = store.fingerprint();
        writer.probe().unwrap();
        assert!(store.fingerprint() != before, "nothing was written");
    }
    assert_eq!(replay(&store.reader(), true).unwrap(), parts(rows(1..=2)));
}

fn values_may_be_dropped_inside_a_runtime(store: &Store) {
    fn shared(_: impl Send + Sync + Clone) {}
    let (writer, reader) = (store.writer(), store.reader());
    let dropped = RUNTIME.spawn(async move {
        reader.bounds().unwrap();
        shared(reader);
        drop(writer);
    });
    RUNTIME.block_on(dropped).unwrap();
}
