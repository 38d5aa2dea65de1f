//! Exit statuses: 0 for success, 1 for a failed check or no result, 2 for bad usage or input.

use std::process::Stdio;

use crate::harness::{Folder, Process, Troupe, assert_has, free_addresses, test_world};

#[test]
fn every_built_in_world_and_test_world_passes_check() {
    let (folder, ours) = (Folder::new(), ["hall", "scramble"].map(test_world));
    for world in troupe_authoring::built_in_worlds().into_iter().chain(ours.iter().map(String::as_str)) {
        assert_has(&folder.output(&["check", world]), "no mistakes");
    }
}

#[test]
fn a_new_town_passes_check_and_is_the_built_in_one_unless_its_seed_differs() {
    let folder = Folder::new();
    folder.output(&["new", "same", "--town=25"]);
    folder.output(&["new", "other", "--town=25", "--seed=1"]);
    assert_has(&folder.output(&["check", "other"]), "25 characters");
    let [built_in, same, other] =
        ["town", "same", "other"].map(|world| folder.output(&["sim", world, "--ticks=40"]));
    assert!(built_in == same && built_in != other);
}

#[test]
fn a_mistake_fails_check_and_is_bad_input_to_the_rest() {
    let folder = Folder::new();
    folder.write("pack/world.toml", "format = 1\n[place.hall]\nlook = \"Bare.\"\nexist.up = \"hall\"\n");
    for (status, command) in [(1, "check"), (2, "sim"), (2, "world"), (2, "run")] {
        let report = folder.refusal(status, &[command, "pack"]);
        ["world.toml:4:1", "exits"].iter().for_each(|part| assert_has(&report, part));
    }
}

#[test]
fn bad_usage_or_input_exits_with_2_and_names_it() {
    let folder = Folder::new();
    folder.write("script", "soon ada look\n");
    for (args, named) in [
        (&["frolic"][..], "frolic"),
        (&["new", "big", "--town=5001"], "5000"),
        (&["new", "mixed", "--town=9", "--places=2"], "--places"),
        (&["check", "pyramyd"], "pyramid"),
        (&["run", "pyramyd"], "pyramid"),
        (&["run", "--tick-ms=0"], "--tick-ms"),
        (&["run", "--headless", "--ready-file=nowhere/ready.json"], "nowhere"),
        (&["sim", "--seed=18446744073709551616"], "--seed"),
        (&["sim", "--processes=0"], "--processes"),
        (&["sim", "--script=absent"], "absent"),
        (&["sim", "--script=script"], "script:1"),
        (&["export", "--data=absent"], "absent"),
        (&["agent", "--with=absent.toml"], "absent.toml"),
        (&["play", "--world=nonsense"], "HOST:PORT"),
    ] {
        assert_has(&folder.refusal(2, args), named);
    }
}

#[test]
fn play_with_no_world_has_no_result() {
    let [nobody] = free_addresses();
    assert_has(&Folder::new().refusal(1, &["play", "--world", &nobody]), "troupe run");
}

#[test]
fn a_reader_that_has_gone_is_no_error() {
    let folder = Folder::new();
    for placement in [&[][..], &["--processes=1"]] {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = folder.command(&[&["sim", "--ticks=60"], placement].concat());
        let mut sim = Process::spawn_with(&mut command, |command| _ = command.stdout(Stdio::from(writer)));
        assert_eq!(sim.finish(), Some(0));
        assert!(!sim.stderr().contains("panicked"), "{}", sim.stderr());
    }
}

#[test]
fn an_earlier_ready_file_does_not_speak_for_a_run_that_never_starts() {
    let folder = Folder::new();
    folder.write("ready.json", "{}");
    folder.write("data/journal.sqlite", &"Not a journal.".repeat(100));
    folder.refusal(2, Troupe::ARGS);
    assert!(!folder.path("ready.json").exists());
}
