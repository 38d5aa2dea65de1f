//! A database that is lost, silent or unable to write, and comes back.

use std::thread;
use std::time::Duration;

use troupe_store::Reader;
use troupe_store::StoreError::{Lost, Postgres};

use crate::harness::*;
use crate::proxy::{Proxy, State};

on_postgres!(
    a_lost_database_is_reported_and_found_again,
    a_renewal_outlasts_a_broken_connection,
    a_silent_database_holds_nobody_for_long,
    a_replay_does_not_carry_on_in_another_moment,
    a_full_disk_is_passing_and_costs_no_epoch,
    a_read_only_database_is_passing,
    the_first_host_that_can_write_is_used,
);

fn a_lost_database_is_reported_and_found_again(store: &Store) {
    let proxy = Proxy::new();
    let at = proxy.to(store);
    let (mut writer, reader) = (acquire(&at, "first", SHORT).unwrap(), Reader::open(&at).unwrap());
    writer.commit(&rows(1..=1)).unwrap();
    proxy.set(State::Down);
    let lapse = within(SHORT, || until("the lapse", || writer.check().err()));
    assert_says(lapse, "unrenewed for a whole lease: ");
    for error in [writer.probe().unwrap_err(), reader.bounds().unwrap_err(), Reader::open(&at).unwrap_err()] {
        assert!(error.is_passing(), "{error}");
    }
    proxy.set(State::Open);
    refused!(writer.commit(&rows(2..=2)), Lost { .. });
    take_over(&at).commit(&rows(2..=2)).unwrap();
    assert_eq!(reader.bounds().unwrap().head, 2);
}

fn a_renewal_outlasts_a_broken_connection(store: &Store) {
    let (proxy, observer) = (Proxy::new(), store.session());
    let mut writer = acquire(&proxy.to(store), "first", SHORT * 2).unwrap();
    proxy.set(State::Down);
    proxy.set(State::Open);
    let (expiry, accepted) = (observer.run("SELECT expires FROM writer"), proxy.accepted());
    until("a renewal", || (observer.run("SELECT expires FROM writer") != expiry).then_some(()));
    writer.commit(&rows(1..=1)).unwrap();
    assert!(proxy.accepted() > accepted);
}

fn a_silent_database_holds_nobody_for_long(store: &Store) {
    let proxy = Proxy::new();
    let at = proxy.to(store);
    let (mut writer, reader) = (acquire(&at, "first", SHORT).unwrap(), Reader::open(&at).unwrap());
    proxy.set(State::Silent);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                within(Duration::from_secs(5), || assert!(reader.bounds().unwrap_err().is_passing()))
            });
            scope.spawn(|| {
                let error = within(Duration::from_secs(4), || acquire(&at, "standby", SHORT).unwrap_err());
                assert!(error.is_passing());
                assert_says(error, "did not answer");
            });
        }
        within(SHORT, || refused!(writer.commit(&rows(1..=1)), Lost { .. }));
        within(Duration::from_secs(1), || writer.close());
    });
    proxy.set(State::Open);
    reader.bounds().unwrap();
}

fn a_replay_does_not_carry_on_in_another_moment(store: &Store) {
    store.writer().commit(&rows(1..=600)).unwrap();
    let proxy = Proxy::new();
    let replayed = Reader::open(&proxy.to(store)).unwrap().replay(false, &mut |_| {
        proxy.set(State::Down);
        proxy.set(State::Open);
        Ok(())
    });
    assert!(replayed.unwrap_err().is_passing());
}

fn a_full_disk_is_passing_and_costs_no_epoch(store: &Store) {
    let mut writer = store.writer();
    store.edit(
        "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;
        CREATE TRIGGER no_room AFTER INSERT ON snapshot EXECUTE FUNCTION no_room();
        CREATE TRIGGER no_room AFTER UPDATE ON probe EXECUTE FUNCTION no_room()",
    );
    for result in [writer.commit(&chapter(1..=3)), writer.probe()] {
        assert_says(refused!(result, Postgres { is_passing: true, .. }), "No space left on device");
    }
    store.edit("DROP FUNCTION no_room CASCADE");
    writer.probe().unwrap();
    writer.commit(&chapter(1..=3)).unwrap();
}

fn a_read_only_database_is_passing(store: &Store) {
    let admin = Sql::connect(&server_url());
    admin.run(&format!("ALTER DATABASE {} SET default_transaction_read_only = on", store.name()));
    for (at, complaint) in [
        (&store.at, "read-only transaction"),
        (&store.with_options("target_session_attrs=read-write"), "does not allow writes"),
    ] {
        assert_says(refused!(acquire(at, "first", LONG), Postgres { is_passing: true, .. }), complaint);
    }
    admin.run(&format!("ALTER DATABASE {} RESET ALL", store.name()));
    store.writer();
}

fn the_first_host_that_can_write_is_used(store: &Store) {
    let [down, silent, open] = [(); 3].map(|()| Proxy::new());
    down.set(State::Down);
    silent.set(State::Silent);
    let hosts = format!("{},{},{}", down.address, silent.address, open.address);
    let at = parse(&format!("{}?target_session_attrs=read-write", store.url(&hosts)));
    acquire(&at, "first", LONG).unwrap().commit(&rows(1..=1)).unwrap();
    assert_eq!(silent.accepted(), 1, "a silent host is waited for only once");
    open.set(State::Down);
    silent.set(State::Down);
    let error = Reader::open(&at).unwrap_err();
    assert!(error.is_passing());
    assert_says(error, &format!("; {}: ", silent.address));
    down.set(State::Open);
    assert_eq!(Reader::open(&at).unwrap().bounds().unwrap().head, 1);
}
