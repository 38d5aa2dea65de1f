//! Who may write to a database.

use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use troupe_store::StoreError::{Held, Invalid, Lost};
use troupe_store::{Commit, StoreError, Writer, restore};

use crate::backups::backed_up;
use crate::harness::*;
use crate::proxy::{Proxy, State};

on_postgres!(
    an_idle_writer_keeps_its_epoch,
    a_dropped_writers_epoch_expires,
    an_old_writer_is_fenced_before_it_knows,
    an_idle_writer_learns_that_it_was_replaced,
    one_of_several_racing_standbys_wins,
    a_standby_keeps_its_connection_and_writes_nothing,
    a_takeover_waits_for_a_commit_in_flight,
    a_writer_cut_off_in_mid_request_keeps_nobody_out,
    a_writer_cut_off_before_its_answer_keeps_nobody_out,
    a_restore_stuck_in_mid_transaction_keeps_nobody_out,
);

const EXPIRE: &str = "UPDATE writer SET expires = clock_timestamp()";

fn an_idle_writer_keeps_its_epoch(store: &Store) {
    refused!(acquire(&store.at, "first", Duration::ZERO), Invalid(_));
    let mut writer = acquire(&store.at, "o'first", SHORT).unwrap();
    let began = Instant::now();
    until("two leases to pass", || {
        assert!(matches!(acquire(&store.at, "standby", SHORT), Err(Held { by, .. }) if by == "o'first"));
        (began.elapsed() > SHORT * 2).then_some(())
    });
    writer.commit(&rows(1..=1)).unwrap();
}

fn a_dropped_writers_epoch_expires(store: &Store) {
    drop(acquire(&store.at, "first", SHORT).unwrap());
    assert_eq!(within(SHORT, || take_over(&store.at)).epoch(), 2);
}

fn an_old_writer_is_fenced_before_it_knows(store: &Store) {
    let mut writer = store.writer();
    writer.commit(&chapter(1..=5)).unwrap();
    writer.close();
    type Write = fn(&mut Writer) -> Result<(), StoreError>;
    let writes: [Write; 4] = [
        |writer| writer.commit(&chapter(6..=6)),
        |writer| writer.commit(&checkpoint("ada", 1)),
        |writer| writer.trim(5).map(drop),
        Writer::probe,
    ];
    for (write, is_replaced) in writes.into_iter().flat_map(|write| [(write, false), (write, true)]) {
        let mut old = store.writer();
        store.edit(EXPIRE);
        let new = is_replaced.then(|| store.writer());
        let before = store.fingerprint();
        old.check().unwrap();
        assert!(refused!(write(&mut old), Lost { .. }).is_passing());
        refused!(old.commit(&Commit::default()), Lost { .. });
        old.close();
        assert!(store.fingerprint() == before);
        new.into_iter().for_each(Writer::close);
    }
}

fn an_idle_writer_learns_that_it_was_replaced(store: &Store) {
    let old = acquire(&store.at, "first", SHORT).unwrap();
    // As after a failover to a replica that had not heard of this epoch, and gave out its number again.
    store.edit("UPDATE writer SET epoch = 0, expires = '-infinity'");
    assert_eq!(store.writer().epoch(), old.epoch());
    assert_says(until("the loss", || old.check().err()), "another world has taken over");
}

fn one_of_several_racing_standbys_wins(store: &Store) {
    let barrier = Barrier::new(4);
    // The first race is also to make the tables.
    for epoch in 1..=3 {
        let race = || {
            let at = store.with_options("");
            barrier.wait();
            acquire(&at, "racer", LONG)
                .inspect_err(|error| assert!(matches!(error, Held { .. }), "{error}"))
                .ok()
        };
        let racers =
            thread::scope(|scope| [(); 4].map(|()| scope.spawn(race)).map(|racer| racer.join().unwrap()));
        assert_eq!(Vec::from_iter(racers.iter().flatten().map(Writer::epoch)), [epoch]);
        racers.into_iter().flatten().for_each(Writer::close);
    }
}

fn a_standby_keeps_its_connection_and_writes_nothing(store: &Store) {
    let (_writer, proxy) = (store.writer(), Proxy::new());
    let (at, before) = (proxy.to(store), store.fingerprint());
    for _ in 0..20 {
        refused!(acquire(&at, "standby", LONG), Held { .. });
    }
    assert_eq!(proxy.accepted(), 1);
    assert!(store.fingerprint() == before);
}

/// Otherwise the new writer could load the story, and then the old one's commit could land.
fn a_takeover_waits_for_a_commit_in_flight(store: &Store) {
    let (mut old, obstacle, observer) = (store.writer(), store.session(), store.session());
    obstacle.run("BEGIN; INSERT INTO journal VALUES (1, true, '')");
    thread::scope(|scope| {
        let commit = scope.spawn(|| old.commit(&rows(1..=1)));
        observer.await_session("wait_event = 'transactionid'");
        // This update is like a renewal, which a slow commit must not hold up.
        observer.run(&format!("SET lock_timeout = '2s'; {EXPIRE}"));
        within(Duration::ZERO, || refused!(acquire(&store.at, "standby", LONG), Held { .. }));
        obstacle.run("ROLLBACK");
        commit.join().unwrap().unwrap();
    });
    store.writer().commit(&rows(2..=2)).unwrap();
}

/// Returns the head that the standby finds.
fn cut_off_in_a_commit(store: &Store, held_bytes: usize) -> u64 {
    let proxy = Proxy::new();
    let mut old = acquire(&proxy.to(store), "first", SHORT).unwrap();
    proxy.fall_silent_at("INSERT", held_bytes);
    let _new = within(SHORT, || {
        refused!(old.commit(&rows(1..=1)), Lost { .. });
        take_over(&store.at)
    });
    let (head, observer) = (store.reader().bounds().unwrap().head, store.session());
    let sessions = "SELECT string_agg(pid::text, ',') FROM pg_stat_activity
        WHERE datname = current_database() AND application_name = 'troupe'
        AND pid IN (SELECT pid FROM pg_stat_ssl WHERE NOT ssl)";
    assert!(observer.run(sessions).is_some());
    drop(old);
    proxy.set(State::Open);
    until("the held bytes to be dealt with", || observer.run(sessions).is_none().then_some(()));
    assert_eq!(store.reader().bounds().unwrap().head, head);
    head
}

fn a_writer_cut_off_in_mid_request_keeps_nobody_out(store: &Store) {
    // The length of the message that would end a request with parameters.
    assert_eq!(cut_off_in_a_commit(store, 5), 0);
}

fn a_writer_cut_off_before_its_answer_keeps_nobody_out(store: &Store) {
    assert_eq!(cut_off_in_a_commit(store, 0), 1);
}

fn a_restore_stuck_in_mid_transaction_keeps_nobody_out(store: &Store) {
    let (from, proxy) = (Store::sqlite(), Proxy::new());
    let file = backed_up(&from);
    proxy.fall_silent_at("COMMIT", 5);
    thread::scope(|scope| {
        let restoring = scope.spawn(|| restore(&file, &proxy.to(store)));
        until("the restore to stick", || proxy.is_silent().then_some(()));
        store.session().await_session("state = 'idle in transaction' AND backend_xid IS NOT NULL");
        within(Duration::from_secs(5), || take_over(&store.at)).commit(&rows(1..=1)).unwrap();
        assert!(restoring.join().unwrap().unwrap_err().is_passing());
    });
    assert_eq!(replay(&store.reader(), true).unwrap(), parts(rows(1..=1)));
}
