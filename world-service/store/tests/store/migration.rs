//! A store of format 1, which has no checksums.

use troupe_store::StoreError::{Damaged, Lost};
use troupe_store::{Bounds, Commit, Part, Saved, Survey, backup, restore};

use crate::harness::*;

on_both!(
    it_is_read_as_it_is_and_migrated_by_the_first_write,
    a_migration_that_fails_changes_nothing,
    its_backup_has_checksums,
);

mod fenced {
    use super::only_the_holder_of_the_epoch_migrates;
    on_postgres!(only_the_holder_of_the_epoch_migrates);
}

/// A trimmed story of several pages.
fn write_format_1(store: &Store) {
    let mut writer = store.writer();
    for commit in [chapter(1..=700), rows(701..=1200)] {
        writer.commit(&commit).unwrap();
    }
    writer.trim(30).unwrap();
    writer.close();
    let version =
        if store.database.is_some() { "UPDATE format SET version = 1" } else { "PRAGMA user_version = 1" };
    store.edit(&format!(
        "DROP TABLE checksum; ALTER TABLE journal DROP previous; ALTER TABLE journal DROP checksum; {version}"
    ));
}

fn contents(store: &Store) -> (Bounds, Vec<Part>, Option<Saved>) {
    let reader = store.reader();
    (reader.bounds().unwrap(), replay(&reader, true).unwrap(), reader.checkpoint("ada").unwrap())
}

fn has_checksums(store: &Store) -> bool {
    Survey::open(&store.at).unwrap().has_checksums
}

fn it_is_read_as_it_is_and_migrated_by_the_first_write(store: &Store) {
    write_format_1(store);
    #[cfg(unix)]
    let _ = std::fs::set_permissions(store.file(), std::os::unix::fs::PermissionsExt::from_mode(0o644));
    let (before, early, mut writer) = (contents(store), store.reader(), store.writer());
    assert_eq!(before.0, Bounds { start: 30, head: 1200 });
    writer.commit(&Commit::default()).unwrap();
    assert!(!has_checksums(store));
    writer.migrate().unwrap();
    assert!(has_checksums(store) && contents(store) == before);
    #[cfg(unix)]
    if let Ok(file) = store.file().metadata() {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file) & 0o777, 0o600);
    }
    writer.commit(&rows(1201..=1201)).unwrap();
    early.check(30, 1201).unwrap();
    store.edit("UPDATE journal SET entry = '{}' WHERE position = 31");
    refused!(early.events(30, 1201), Damaged { .. });
}

fn a_migration_that_fails_changes_nothing(store: &Store) {
    write_format_1(store);
    store.edit("DELETE FROM journal WHERE position = 650");
    let before = contents(store);
    assert_says(refused!(store.writer().commit(&rows(1201..=1201)), Damaged { .. }), "entry 650");
    assert!(!has_checksums(store) && contents(store) == before);
    store.edit("CREATE TABLE checksum (name text); ALTER TABLE journal ADD previous integer");
}

fn its_backup_has_checksums(store: &Store) {
    write_format_1(store);
    let (file, copy) = (store.scratch.path().join("backup"), Store::sqlite());
    backup(&store.at, &file).unwrap();
    restore(&file, &copy.at).unwrap();
    assert!(!has_checksums(store) && has_checksums(&copy) && contents(&copy) == contents(store));
}

fn only_the_holder_of_the_epoch_migrates(store: &Store) {
    write_format_1(store);
    let mut old = store.writer();
    store.edit("UPDATE writer SET expires = clock_timestamp()");
    let _new = store.writer();
    refused!(old.migrate(), Lost { .. });
    assert!(!has_checksums(store));
}
