//! `troupe character`: a trainee goes from the school to the office.

use crate::harness::{Event, Folder, World, assert_has, parse_story};

fn in_office(folder: &Folder) -> Vec<Event> {
    let story =
        folder.output(&["sim", "office", "--with=tom.toml", "--seed=1", "--ticks=1000", "--format=jsonl"]);
    parse_story(&story).into_iter().filter(|event| event.is_by("trainee")).collect()
}

fn count(story: &[Event], act: &str) -> usize {
    story.iter().filter(|event| event.act == act).count()
}

#[test]
fn an_exported_trainee_works_in_the_office_until_he_forgets() {
    let folder = Folder::new();
    let school = ["sim", "school", "--seed=1", "--ticks=800", "--format=jsonl"];
    assert_eq!(folder.output(&[&school[..], &["--data=school"]].concat()), folder.output(&school));
    assert_has(&folder.refusal(2, &["sim", "school", "--data=school"]), "there is a story here already");

    let shown = folder.output(&["character", "show", "trainee", "--data=school"]);
    for part in [
        "As housekeeper:",
        "need_watering(X) :- type(X, plant), colour(X, yellow).",
        "Taught by Wilf",
        "  thirsty(",
    ] {
        assert_has(&shown, part);
    }
    folder.output(&["character", "export", "trainee", "--data=school", "-o", "tom.toml"]);
    assert_eq!(folder.output(&["character", "show", "tom.toml"]), shown);

    folder.output(&["check", "office", "--with=tom.toml"]);
    assert_has(
        &folder.refusal(1, &["check", "bakery", "--with=tom.toml"]),
        "this world has nothing for \"office_1\"",
    );
    let story = in_office(&folder);
    assert!(["water", "pin", "put"].iter().all(|act| count(&story, act) > 0));
    assert_eq!(count(&story, "refill") + count(&story, "learn"), 0);

    assert_has(&folder.refusal(1, &["character", "forget", "tom.toml", "need_waterin"]), "need_watering");
    folder.output(&["character", "forget", "tom.toml", "need_watering"]);
    let story = in_office(&folder);
    assert!(count(&story, "water") == 0 && count(&story, "pin") > 0);

    folder.output(&["character", "forget", "trainee", "need_watering", "--data=school"]);
    let left = folder.output(&["character", "show", "trainee", "--data=school"]);
    assert!(!left.contains("need_watering") && left.contains("ready_for_post"), "{left}");
    assert_eq!(left, folder.output(&["character", "show", "tom.toml"]));
}

#[test]
fn a_running_story_can_be_read_and_not_changed() {
    let folder = Folder::new();
    let world = World::start(&folder, &["school", "--data=live"]);
    assert_has(
        &folder.output(&["character", "show", "housekeeper", "--data=live"]),
        "Written by its author.",
    );
    assert_has(
        &folder.refusal(2, &["character", "forget", "housekeeper", "need_watering", "--data=live"]),
        "troupe direct",
    );
    assert_has(&folder.refusal(2, &["character", "show", "housekeper", "--data=live"]), "housekeeper");
    assert_has(&folder.refusal(2, &["character", "show", "housekeeper"]), "--data");
    world.stop();
}
