//! A story belongs to its world: which folder a pack's story is in, and which packs may continue it.

use std::fs;

use crate::harness::{Folder, Troupe, World, assert_has};
use crate::release::{copy, released};

const HALL: &str = "start = 'hall'
    place.hall = { look = 'A bare hall.', exits.down = 'cellar' }
    place.cellar = { look = 'A damp cellar.', exits.up = 'hall' }
    thing.lamp.in = 'hall'
";

/// It has a cellar too.
const INN: &str = "start = 'bar'
    place.bar = { look = 'A low bar.', exits.down = 'cellar' }
    place.cellar = { look = 'Barrels.', exits.up = 'bar' }
    thing.mug.in = 'bar'
";

const BEGINS: &str = "It is a new story";
const RESUMES: &str = "It resumes at tick";

fn start(folder: &Folder, args: &[&str]) -> Troupe {
    let mut command = folder.command(&["run", "--headless", "--ready-file=ready.json"]);
    Troupe::start_as(folder, command.args(args))
}

/// Runs `pack` with no `--data`, and checks what `run` says of its story.
#[track_caller]
fn check_story(folder: &Folder, pack: &str, data: &str, progress: &str) {
    let mut run = folder.spawn(&["run", pack, "--name=Ada"]);
    assert_eq!(run.finish(), Some(0));
    assert_has(
        &run.stdout().replace('\\', "/"),
        &format!("The story is kept in troupe-data/{data}. {progress}"),
    );
}

fn rename(folder: &Folder, from: &str, to: &str) {
    fs::rename(folder.path(from), folder.path(to)).unwrap();
}

#[test]
fn identical_packs_have_a_story_each_and_find_it_after_an_edit_or_a_move() {
    let folder = Folder::new();
    folder.write("a/world/world.toml", HALL);
    folder.write("b/world/world.toml", HALL);
    check_story(&folder, "a/world", "world", BEGINS);
    check_story(&folder, "b/world", "world~2", BEGINS);

    folder.write("b/world/more.toml", "thing.bell.in = 'hall'");
    check_story(&folder, "b/world", "world~2", RESUMES);
    rename(&folder, "a/world", "renamed");
    check_story(&folder, "renamed", "world", RESUMES);

    // A move to another disk is a copy and a deletion.
    copy(&folder.path("b/world"), &folder.path("far/away"));
    fs::remove_dir_all(folder.path("b")).unwrap();
    check_story(&folder, "far/away", "world~2", RESUMES);
    copy(&folder.path("far/away"), &folder.path("b/world"));
    check_story(&folder, "b/world", "world~3", BEGINS);

    let world = World::start_as(&mut folder.command(&["world", "--supervised", "far/away"]));
    world.join("Bo").ask("take bell", "You take");
    assert_has(&folder.output(&["export", "--data=troupe-data/world~2"]), "Bo takes a bell");
}

#[test]
fn a_copy_never_takes_the_story_from_its_original() {
    let folder = Folder::new();
    folder.write("first/world.toml", HALL);
    check_story(&folder, "first", "first", BEGINS);
    copy(&folder.path("first"), &folder.path("trial"));
    rename(&folder, "first", "castle");
    let mut run = folder.spawn(&["run", "trial", "--name=Ada"]);
    assert_eq!(run.finish(), Some(0));
    assert_has(&run.stdout(), BEGINS);
    assert_has(&run.stderr(), "To continue that one, add --data");
    check_story(&folder, "castle", "first", RESUMES);

    assert_has(&folder.output(&["run", "trial", "--name=Ada", "--data=troupe-data/first"]), RESUMES);
    check_story(&folder, "castle", "first", RESUMES);
}

#[test]
fn two_worlds_from_new_never_share_a_story() {
    let folder = Folder::new();
    for (pack, data) in [("a/world", "world"), ("b/world", "world~2")] {
        folder.output(&["new", pack]);
        check_story(&folder, pack, data, BEGINS);
    }
    assert_has(&folder.refusal(2, &["run", "b/world", "--data=troupe-data/world"]), "another world");
    fs::remove_dir_all(folder.path("a")).unwrap();
    folder.output(&["new", "a/world"]);
    check_story(&folder, "a/world", "world~3", BEGINS);
}

#[test]
fn a_built_in_world_a_folder_and_a_copied_story_do_not_collide() {
    let folder = released();
    rename(&folder, "village", "mine");
    check_story(&folder, "village", "village~2", BEGINS);
    check_story(&folder, "mine", "village", RESUMES);
    check_story(&folder, "village", "village~2", RESUMES);
    rename(&folder, "troupe-data/village~2", "troupe-data/village.old");
    check_story(&folder, "village", "village~2", BEGINS);
}

#[test]
fn a_copy_of_the_whole_working_folder_goes_on_with_its_own_stories() {
    let (original, duplicate) = (Folder::new(), Folder::new());
    for (pack, data) in [("a/world", "world"), ("b/world", "world~2")] {
        original.write(&format!("{pack}/world.toml"), HALL);
        check_story(&original, pack, data, BEGINS);
    }
    copy(&original.path(""), &duplicate.path(""));
    check_story(&duplicate, "b/world", "world~2", RESUMES);
    check_story(&duplicate, "a/world", "world", RESUMES);
}

#[test]
fn a_damaged_story_is_reported_and_not_passed_over() {
    let folder = Folder::new();
    folder.write("troupe-data/pyramid/journal.sqlite", &"A shopping list.\n".repeat(100));
    assert_has(&folder.refusal(2, &["run", "pyramid"]), "journal.sqlite");
}

#[test]
fn another_worlds_story_is_refused_untouched_unless_that_is_asked_for() {
    let folder = Folder::new();
    let village = World::start(&folder, &["village"]);
    village.join("Ada").ask("wave", "You wave");
    village.stop();
    let journal = || fs::read(folder.path("data/journal.sqlite")).unwrap();
    let before = journal();
    for command in ["run", "world"] {
        let refusal = folder.refusal(2, &[command, "bakery", "--data=data"]);
        for part in ["built-in village", "built-in bakery", "--replace-world"] {
            assert_has(&refusal, part);
        }
    }
    assert_has(&folder.refusal(2, &["sim", "bakery", "--data=data"]), "there is a story here already");
    assert_has(&folder.refusal(2, &["run", "bakery", "--replace-world"]), "needs --data or --store");
    assert!(journal() == before);

    let mut troupe = start(&folder, &["bakery", "--data=data", "--replace-world"]);
    troupe.process.expect(RESUMES);
    troupe.join("Ada").expect("Antonio");
}

#[test]
fn a_running_world_takes_another_worlds_pack_only_when_that_is_asked_for() {
    let folder = Folder::new();
    folder.write("pack/world.toml", HALL);
    folder.write("inn/world.toml", INN);
    folder.write("copy/world.toml", &HALL.replace("bare", "painted"));
    let mut troupe = start(&folder, &["pack"]);
    let world = format!("--world={}", troupe.roster.world);
    let mut ada = troupe.join("Ada");
    ada.ask("down", "A damp cellar.");

    folder.write("pack/world.toml", INN);
    troupe.process.expect("the old one plays on: the stored story is of another world");
    let refusal = folder.refusal(1, &["admin", &world, "push", "inn"]);
    for part in ["places: hall, cellar", "places: bar, cellar", "--replace-world"] {
        assert_has(&refusal, part);
    }
    ada.ask("look", "A damp cellar.");

    folder.output(&["admin", &world, "push", "copy"]);
    folder.output(&["admin", &world, "push", "inn", "--replace-world"]);
    ada.ask("look", "Barrels.");
    folder.output(&["admin", &world, "rollback"]);
    ada.ask("up", "A painted hall.");
}

#[test]
#[ignore = "needs PostgreSQL; .ci/run runs it"]
fn a_postgres_standby_takes_over_only_with_a_copy_of_the_same_world() {
    let folder = Folder::new();
    folder.write("alpha/world.toml", HALL);
    folder.write("delta/world.toml", HALL);
    folder.write("inn/world.toml", INN);
    let store = format!("--store={}", crate::release::new_database(&folder));
    let start = |pack| World::start_as(&mut folder.command(&["world", "--supervised", pack, &store]));
    let writer = start("alpha");
    writer.join("Ada").ask("take lamp", "You take");
    assert_has(&folder.refusal(2, &["world", "inn", &store]), "another world");
    assert_has(&folder.refusal(2, &["run", "inn", &store]), "another world");

    let mut standby = start("delta");
    writer.stop();
    standby.process.expect("is serving");
    standby.join("Ada").ask("inventory", "a lamp");

    // This one's files become another world's while it stands by.
    let mut swapped = start("alpha");
    folder.write("alpha/world.toml", INN);
    swapped.process.expect("standing by");
    standby.stop();
    swapped.process.expect("of another world");
    swapped.process.expect("is serving");
    swapped.join("Ada").expect("A bare hall.");
}

#[test]
fn a_player_whose_room_was_deleted_comes_back_at_the_start_with_her_things() {
    let folder = Folder::new();
    folder.write("pack/world.toml", HALL);
    let world = World::start(&folder, &["pack"]);
    let mut ada = world.join("Ada");
    ada.ask("take lamp", "You take");
    ada.ask("down", "A damp cellar.");
    world.stop();

    folder.write("pack/world.toml", "place.hall.look = 'A bare hall.'\nthing.lamp.in = 'hall'");
    let mut run = folder.spawn(&["run", "pack", "--data=data", "--name=Ada"]);
    run.expect("\"ada\" moves from \"cellar\" to \"hall\"");
    run.expect("A bare hall.");
    run.type_line("inventory");
    run.expect("You are carrying a lamp.");
}

#[test]
fn forgetting_a_duty_does_not_undo_a_push() {
    let folder = Folder::new();
    let world = World::start(&folder, &["school"]);
    folder.output(&["admin", "--world", &world.address, "push", "school", "--set=intro=Pushed."]);
    world.stop();
    folder.output(&["character", "forget", "housekeeper", "need_watering", "--data=data"]);
    World::start(&folder, &["school"]).join("Ada").expect("Pushed.");
}
