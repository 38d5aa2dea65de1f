//! What is particular to a store in a folder.

use std::fs;
use std::time::Duration;

use troupe_store::{Location, Reader};

use crate::harness::*;

#[test]
fn a_file_that_is_not_a_whole_database_is_refused_untouched() {
    let store = Store::sqlite();
    store.writer().commit(&rows(1..=2000)).unwrap();
    let whole = store.fingerprint();
    for bytes in ["A shopping list.\n".repeat(100).as_bytes(), &whole[..whole.len() / 2]] {
        fs::write(store.file(), bytes).unwrap();
        let error = acquire(&store.at, "", LONG).unwrap_err();
        assert_says(&error, "journal.sqlite");
        assert!(!error.is_passing() && store.fingerprint() == bytes, "{error}");
    }
}

#[test]
fn a_crashed_worlds_files_are_untouched_until_the_first_commit() {
    let (live, crashed) = (Store::sqlite(), Store::sqlite());
    let log = |store: &Store| store.file().with_extension("sqlite-wal");
    let mut writer = live.writer();
    writer.commit(&rows(1..=3)).unwrap();
    fs::create_dir(crashed.file().parent().unwrap()).unwrap();
    fs::copy(live.file(), crashed.file()).unwrap();
    fs::copy(log(&live), log(&crashed)).unwrap();
    drop(crashed.writer());
    assert!(crashed.fingerprint() == live.fingerprint());
    assert!(fs::read(log(&crashed)).unwrap() == fs::read(log(&live)).unwrap());
    crashed.writer().commit(&rows(4..=4)).unwrap();
}

#[test]
fn closing_leaves_the_story_in_one_file_although_a_reader_is_open() {
    let store = Store::sqlite();
    let (mut writer, _reader) = (store.writer(), store.reader());
    writer.commit(&rows(1..=3)).unwrap();
    writer.close();
    let copy = store.scratch.path().join("copy");
    fs::copy(store.file(), &copy).unwrap();
    assert_eq!(replay(&Reader::open(&Location::Folder(copy)).unwrap(), false).unwrap(), parts(rows(1..=3)));
}

#[test]
fn closing_does_not_wait_for_a_slow_reader() {
    let store = Store::sqlite();
    let mut writer = Some(store.writer());
    writer.as_mut().unwrap().commit(&rows(1..=1)).unwrap();
    let replayed = store.reader().replay(false, &mut |_| {
        within(Duration::from_secs(1), || writer.take().unwrap().close());
        Ok(())
    });
    replayed.unwrap();
}

/// Root may write anywhere, so for root this proves little.
#[cfg(unix)]
#[test]
fn a_backup_or_a_stopped_journal_is_read_from_a_read_only_folder() {
    use std::os::unix::fs::PermissionsExt;

    let store = Store::sqlite();
    let folder = store.scratch.path().join("a shelf? 100%");
    fs::create_dir(&folder).unwrap();
    store.writer().commit(&rows(1..=3)).unwrap();
    fs::copy(store.file(), folder.join("copy")).unwrap();
    troupe_store::backup(&store.at, &folder.join("backup")).unwrap();
    fs::set_permissions(&folder, PermissionsExt::from_mode(0o555)).unwrap();
    for name in ["copy", "backup"] {
        let reader = Reader::open(&Location::Folder(folder.join(name))).unwrap();
        assert_eq!(replay(&reader, false).unwrap(), parts(rows(1..=3)));
    }
    fs::set_permissions(&folder, PermissionsExt::from_mode(0o755)).unwrap();
}
