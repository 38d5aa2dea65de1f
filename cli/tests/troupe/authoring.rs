//! `new`, `check`, `test` and `--with`, as an author uses them.

use std::collections::{BTreeMap, BTreeSet};

use crate::harness::{Folder, assert_has, parse_story};

#[test]
fn a_new_world_is_short_checks_clean_and_passes_its_own_tests() {
    let folder = Folder::new();
    folder.output(&["new", "my world"]);
    assert!(std::fs::read_to_string(folder.path("my world/world.toml")).unwrap().lines().count() <= 40);
    assert_has(&folder.output(&["check", "my world"]), "2 places, 2 things, 1 character, 1 puzzle");
    assert_has(&folder.output(&["test", "my world"]), "2 passed, 0 failed");
    assert_has(&folder.refusal(2, &["new", "my world"]), "not empty");
}

#[test]
fn a_generated_crowd_is_spread_evenly_and_each_has_a_duty_and_a_thread() {
    let folder = Folder::new();
    folder.output(&["new", "crowd", "--places", "3", "--characters", "12"]);
    folder.output(&["check", "crowd"]);
    folder.write("script", "1 ada go room2");
    let story = parse_story(
        &folder.output(&["sim", "crowd", "--ticks", "120", "--script", "script", "--format", "jsonl"]),
    );
    assert_eq!((story[1].place.as_str(), story[1].args[0].as_str()), ("lobby", "room2"));
    let mut rooms: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for id in (0..12).map(|number| format!("c{number}")) {
        let own: Vec<_> = story.iter().filter(|event| event.is_by(&id)).collect();
        let sources: BTreeSet<&str> = own.iter().map(|event| event.source.as_str()).collect();
        assert!(sources.is_superset(&["believability", "duty", "thread"].into()), "{id}: {sources:?}");
        rooms.entry(&own[0].place).or_default().extend(own[0].actor.as_deref());
    }
    assert_eq!(
        rooms.iter().map(|(room, cast)| (*room, cast.len())).collect::<Vec<_>>(),
        [("room0", 4), ("room1", 4), ("room2", 4)]
    );
}

#[test]
fn a_story_test_fails_for_what_is_missing_forbidden_or_refused() {
    let folder = Folder::new();
    let tests = [
        (
            "missing",
            "script = '1 ada nod'\nmust = ['nods', 'arrives']",
            "did not happen after tick 1: Ada nods.",
        ),
        ("forbidden", "script = '1 ada nod'\nnever = { act = 'nod' }", "happened at tick 1"),
        ("refused", "script = '1 ada take moon'\nmust = 'arrives'", "You see no \"moon\""),
        ("slip", "never = { args = 'hal' }", "did you mean \"hall\""),
        ("stranger", "never = { actor = 'nna' }", "did you mean \"nan\""),
    ];
    for (name, table, fault) in tests {
        folder.write(
            "world.toml",
            &format!("place.hall = {{}}\ncast.nan = {{}}\n[test.{name}]\nticks = 3\n{table}"),
        );
        let mut test = folder.spawn(&["test", "world.toml"]);
        assert_eq!(test.finish(), Some(1));
        assert_has(&test.stdout(), fault);
    }
    folder.write("world.toml", "place.hall = {}\n[test.slip]\nnever = { act = 'gvie' }");
    assert_has(&folder.refusal(2, &["test", "world.toml"]), "did you mean \"give\"");
}

#[test]
fn a_doubt_fails_check_and_only_warns_a_run() {
    let folder = Folder::new();
    folder.write(
        "world.toml",
        "place.hall = {}\ncast.nan.voice.patter = 'Ripe!'\n[thread.sell]\ndo = { call = 'patter' }",
    );
    folder.output(&["check", "world.toml"]);
    assert_has(
        &folder.refusal(1, &["check", "world.toml", "--with", "harker"]),
        "\"harker\" cannot use this",
    );
    let mut sim = folder.spawn(&["sim", "world.toml", "--with", "harker", "--ticks", "60"]);
    assert_eq!(sim.finish(), Some(0));
    assert_has(&sim.stderr(), "warning[T0504]");
    assert_has(&sim.stdout(), "Ripe!");
}

#[test]
fn games_and_facts_tell_the_same_story_across_processes() {
    let folder = Folder::new();
    folder.write(
        "world.toml",
        "place.hall = {}\nthing.table = { in = 'hall', is = 'chess_table', known = 'it is walnut' }\n\
         cast.tom.skill = 1\ncast.nan.thread.game = { rest = 9999, do = 'challenge tom' }",
    );
    folder.write("script", "40 ada ask tom about the table");
    let args = [
        "sim",
        "world.toml",
        "--with",
        "antonio",
        "--seed",
        "4",
        "--ticks",
        "150",
        "--script",
        "script",
        "--format",
        "jsonl",
    ];
    let alone = folder.output(&args);
    assert_has(&alone, "it is walnut");
    assert!(parse_story(&alone).iter().filter(|event| event.act == "play").count() > 10);
    assert_eq!(alone, folder.output(&[&args[..], &["--processes", "2"]].concat()));
}

#[test]
fn a_dry_run_fails_for_what_never_happens_and_coverage_only_lists_it() {
    let folder = Folder::new();
    folder.write(
        "world.toml",
        "place.hall = {}\ncast.nan.thread.bolt = { when = 'fear > 95', say = 'Run!' }\n\
         test.calm = { ticks = 9, seeds = 1, never = 'Run' }",
    );
    assert_has(&folder.output(&["check", "world.toml"]), "add --play");
    let mut check =
        folder.spawn(&["check", "world.toml", "--play", "--seeds", "1", "--ticks", "9", "--json"]);
    assert_eq!(check.finish(), Some(1));
    let found: serde_json::Value = serde_json::from_str(&check.stdout()).unwrap();
    let warning = &found["warnings"][0];
    assert_eq!((warning["code"].as_str(), warning["line"].as_u64()), (Some("T0701"), Some(2)));
    assert_eq!(found["play"]["runs"], 3);
    let coverage = folder.output(&["test", "world.toml", "--coverage"]);
    assert_has(&coverage, "world.toml:2: the thread \"bolt\" never starts");
}
