//! What a trim may delete.

use troupe_store::Bounds;
use troupe_store::StoreError::{Damaged, Trimmed};

use crate::harness::*;

on_both!(
    a_trim_stops_at_the_snapshot_and_the_oldest_checkpoint,
    a_trim_is_bounded_and_may_empty_the_journal,
    what_was_trimmed_is_not_reported_as_damage,
);

fn a_trim_stops_at_the_snapshot_and_the_oldest_checkpoint(store: &Store) {
    let mut writer = store.writer();
    writer.commit(&rows(1..=20)).unwrap();
    assert_eq!(writer.trim(u64::MAX).unwrap(), 0);
    writer.commit(&snapshot(3)).unwrap();
    assert_eq!(writer.trim(u64::MAX).unwrap(), 3);
    for commit in [snapshot(15), checkpoint("ada", 18), checkpoint("bo", 8)] {
        writer.commit(&commit).unwrap();
    }
    assert_eq!([5, 20, 2].map(|through| writer.trim(through).unwrap()), [5, 8, 8]);
    writer.commit(&checkpoint("bo", 20)).unwrap();
    assert_eq!(writer.trim(20).unwrap(), 15);
    assert_eq!(store.reader().bounds().unwrap(), Bounds { start: 15, head: 20 });
}

fn a_trim_is_bounded_and_may_empty_the_journal(store: &Store) {
    let mut writer = store.writer();
    writer.commit(&chapter(1..=10_500)).unwrap();
    assert_eq!([(); 2].map(|()| writer.trim(u64::MAX).unwrap()), [10_000, 10_500]);
    writer.close();
    assert_eq!(store.reader().bounds().unwrap(), Bounds { start: 10_500, head: 10_500 });
    store.writer().commit(&rows(10_501..=10_501)).unwrap();
    let expected = [parts(snapshot(10_500)), parts(rows(10_501..=10_501))].concat();
    assert_eq!(replay(&store.reader(), true).unwrap(), expected);
}

fn what_was_trimmed_is_not_reported_as_damage(store: &Store) {
    let (mut writer, reader) = (store.writer(), store.reader());
    writer.commit(&chapter(1..=8)).unwrap();
    writer.trim(5).unwrap();
    for (after, through) in [(0, 8), (4, 8), (4, 5), (2, 2)] {
        refused!(reader.events(after, through), Trimmed { start: 5, .. });
    }
    refused!(replay(&reader, false), Trimmed { start: 5, .. });
    assert_eq!(reader.events(5, 8).unwrap(), (vec![row(7)], 8));
    store.edit("DELETE FROM snapshot");
    refused!(replay(&reader, true), Damaged { .. });
}
