//! From the lines that services print when they are ready to the supervisor's ready file.

use std::fs;

use troupe::supervisor::roster::{Roster, Service, write_ready_file};

#[test]
fn the_ready_file_needs_every_child_and_replaces_the_last() {
    let mut children = vec![
        Service::World.read_ready_line(1, br#"{"world":"h:1","telnet":"h:2"}"#),
        Service::Bridge.read_ready_line(2, br#"{"bridge":"h:3","web":"h:4"}"#),
        None,
    ];
    assert_eq!(Roster::of(&children), None);
    children[2] = Service::Agent.read_ready_line(3, b"{}\n");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ready.json");
    write_ready_file(&path, &Roster::default()).unwrap();
    write_ready_file(&path, &Roster::of(&children).unwrap()).unwrap();
    assert_eq!(
        fs::read_to_string(&path).unwrap().trim(),
        r#"{"world":"h:1","bridge":"h:3","telnet":"h:2","web":"h:4","pids":{"world":1,"bridge":2,"agents":[3]}}"#
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_ready_line_must_have_both_addresses() {
    assert!(Service::World.read_ready_line(1, br#"{"world":"h:1"}"#).is_none());
    assert!(Service::Agent.read_ready_line(1, b"ready").is_none());
}
