//! Logging in to PostgreSQL, and what is asked of the server.

use std::net::{IpAddr, SocketAddr, TcpListener};
use std::{env, fs};

use troupe_store::{Environment, Location, Reader};

use crate::harness::*;
use crate::proxy::Proxy;

on_postgres!(
    a_refused_login_says_why_and_shows_no_password,
    a_role_needs_only_a_schema_of_its_own,
    a_database_must_be_utf8,
    sslmode_is_honoured,
    every_address_of_a_name_is_tried,
    target_session_attrs_chooses_the_server,
    the_servers_defaults_do_not_weaken_a_commit,
);

#[track_caller]
fn check_lasting(at: &Location, complaint: &str) {
    for error in [acquire(at, "first", LONG).unwrap_err(), Reader::open(at).unwrap_err()] {
        let shown = format!("{error} {error:?}");
        assert_says(&shown, complaint);
        let (login, _) = login_and_server();
        assert!(!shown.contains("hunter2") && !shown.contains(login.split_once(':').unwrap().1), "{shown}");
        assert!(!error.is_passing(), "{error}");
    }
}

fn a_refused_login_says_why_and_shows_no_password(store: &Store) {
    let (login, server) = login_and_server();
    let (user, password) = login.split_once(':').unwrap();
    let bare = format!("postgres://{user}@{server}/{}", store.name());
    check_lasting(&store.with_options("password=hunter2"), "password authentication failed");
    check_lasting(&Location::parse(&bare, Some("hunter2".into())).unwrap(), "password authentication failed");
    check_lasting(&parse(&bare), "the server wants a password");
    check_lasting(&store.with_options("dbname=absent"), r#"database "absent" does not exist"#);
    acquire(&Location::parse(&bare, Some(password.into())).unwrap(), "first", LONG).unwrap();
}

fn a_role_needs_only_a_schema_of_its_own(store: &Store) {
    let role = store.name();
    store.edit(&format!("CREATE ROLE {role} LOGIN PASSWORD 'hunter2'"));
    let at = store.with_options(&format!("user={role}&password=hunter2"));
    let error = acquire(&at, "first", LONG).unwrap_err();
    assert!(!error.is_passing());
    assert_says(error, "permission denied for database");
    store.edit(&format!("CREATE SCHEMA troupe AUTHORIZATION {role}"));
    acquire(&at, "first", LONG).unwrap().commit(&chapter(1..=2)).unwrap();
    store.edit(&format!("REASSIGN OWNED BY {role} TO CURRENT_USER"));
    check_lasting(&at, "permission denied for schema");
    store.edit(&format!(
        "GRANT USAGE ON SCHEMA troupe TO {role}; GRANT SELECT ON ALL TABLES IN SCHEMA troupe TO {role}"
    ));
    troupe_store::backup(&at, &store.scratch.path().join("backup")).unwrap();
    store.edit(&format!("DROP OWNED BY {role}; DROP ROLE {role}"));
}

fn a_database_must_be_utf8(_: &Store) {
    let latin = Store::postgres_with("ENCODING LATIN1 LOCALE 'C' TEMPLATE template0");
    check_lasting(&latin.at, "encoding is LATIN1");
}

fn sslmode_is_honoured(store: &Store) {
    let authority = env::var("POSTGRES_CA_UNDER_TEST").expect("POSTGRES_CA_UNDER_TEST is not set");
    let stranger = store.scratch.path().join("root.crt").display().to_string();
    fs::write(&stranger, include_str!("stranger.crt")).unwrap();
    store.writer().close();
    let observer = store.session();
    // The certificate names 127.0.0.1 only.
    let cases = [
        ("sslmode=disable".into(), "f"),
        ("".into(), "t"),
        ("sslmode=require&host=localhost".into(), "t"),
        (format!("sslmode=verify-ca&sslrootcert={authority}&host=localhost"), "t"),
        (format!("sslmode=verify-full&sslrootcert={authority}&channel_binding=require"), "t"),
    ];
    for (case, (options, is_encrypted)) in cases.iter().enumerate() {
        let _reader =
            Reader::open(&store.with_options(&format!("{options}&application_name=tls{case}"))).unwrap();
        let query = format!(
            "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'tls{case}'"
        );
        assert_eq!(observer.run(&query).as_deref(), Some(*is_encrypted), "{options}");
    }
    for (options, complaint) in [
        (format!("sslmode=verify-full&sslrootcert={authority}&host=localhost"), "not valid for name"),
        (format!("sslmode=verify-full&sslrootcert={stranger}"), "no authority in sslrootcert"),
        (format!("sslmode=require&sslrootcert={stranger}"), "no authority in sslrootcert"),
        (format!("sslmode=verify-full&sslrootcert={stranger}.absent"), "root.crt.absent"),
    ] {
        check_lasting(&store.with_options(&options), complaint);
    }
}

fn every_address_of_a_name_is_tried(store: &Store) {
    let proxy = Proxy::new();
    let port = proxy.address.parse::<SocketAddr>().unwrap().port();
    // The kernel accepts connections to this, and nothing answers them. Nothing listens on 127.0.0.3.
    let silent = TcpListener::bind(("127.0.0.2", port)).unwrap();
    let resolve = |_: &str| Ok([2, 3, 1].map(|last| IpAddr::from([127, 0, 0, last])).into());
    let environment = Environment { resolve, ..Environment::default() };
    let at = Location::parse_in(&environment, &store.url(&format!("db.test:{port}")), None).unwrap();
    acquire(&at, "first", LONG).unwrap().commit(&rows(1..=1)).unwrap();
    assert_eq!(Reader::open(&at).unwrap().bounds().unwrap().head, 1);
    silent.set_nonblocking(true).unwrap();
    assert_eq!(silent.incoming().map_while(Result::ok).count(), 1, "it is waited for only once");
}

fn target_session_attrs_chooses_the_server(store: &Store) {
    store.writer().close();
    let read_only = "options=-cdefault_transaction_read_only=on";
    for (options, complaint) in [
        ("target_session_attrs=primary".into(), None),
        ("target_session_attrs=prefer-standby".into(), None),
        ("target_session_attrs=standby".into(), Some("is not a standby")),
        ("target_session_attrs=read-only".into(), Some("is not read-only")),
        (format!("{read_only}&target_session_attrs=read-only"), None),
        (format!("{read_only}&target_session_attrs=primary"), None),
        (read_only.into(), None),
        (format!("{read_only}&host=127.0.0.1,127.0.0.1"), Some("does not allow writes")),
    ] {
        let opened = Reader::open(&store.with_options(&options));
        match complaint {
            None => assert!(opened.is_ok(), "{options}: {opened:?}"),
            Some(complaint) => assert_says(opened.unwrap_err(), complaint),
        }
    }
}

fn the_servers_defaults_do_not_weaken_a_commit(store: &Store) {
    store.writer().close();
    store.edit("ALTER TABLE journal ADD setting text DEFAULT current_setting('synchronous_commit')");
    for (position, (default, used)) in
        (1..).zip([("off", "on"), ("local", "on"), ("remote_apply", "remote_apply")])
    {
        let options = format!("options=-csynchronous_commit={default}%20-cstandard_conforming_strings=off");
        let mut writer = acquire(&store.with_options(&options), r"back\slash", LONG).unwrap();
        writer.commit(&rows(position..=position)).unwrap();
        writer.close();
        assert_eq!(store.session().run("SELECT setting FROM journal ORDER BY position DESC").unwrap(), used);
    }
}
