//! What a character's `knows` gives it, whichever faculty has a use for that.

use troupe_sim::Party;

use crate::harness::{Play, check_replayable, deeds, pack, played, try_load};

const FARM: &str = "start = 'yard'
    place.yard.exits = { down = 'dairy', east = 'barn' }
    place.dairy.exits.up = 'yard'
    place.barn.exits.west = 'yard'
    thing.plough = { is = 'fixture', in = 'barn' }
    thing.dog.in = 'yard'
    predicate.bites = 1
    stock.voice = { idle = [], welcome = [] }
";
const KNOWS: &str = "cast.meg.knows = { facts = 'bites(dog)', places = 'barn' }\n";
const WARNS: &str = "{ when = 'bites(dog)', rest = 20, say = 'Mind the dog.' }";

#[test]
fn a_journey_goes_straight_to_what_it_knows_of() {
    let errand = "cast.meg.thread.errand = { rest = 900, do = { go = 'plough' } }";
    let (_, story) = played(&pack(&[FARM, KNOWS, errand].concat()), 1, 50, "");
    assert_eq!(deeds(&story, "meg", &["go"]), ["go(east, barn)"]);
}

#[test]
fn threads_responses_and_hints_read_a_fact_that_only_one_character_has() {
    let response =
        "{ on = 'wait', when = 'risky', say = 'Mind the dog.' }\nrules.risky = 'risky :- bites(_).'";
    let hint = "{ solved = 'open(dog)', hints = { say = 'Mind the dog.', when = 'bites(dog)' } }";
    for uses in [
        format!("cast.meg.thread.warn = {WARNS}"),
        format!("thread.warn = {WARNS}"),
        format!("response.warn = {response}"),
        format!("problem.dog = {hint}"),
    ] {
        let (_, story) = played(&pack(&[FARM, KNOWS, "cast.al = {}\n", &uses].concat()), 1, 70, "5 ada wait");
        let warners = Vec::from_iter(story.iter().filter(|event| event.text.contains("Mind the dog")));
        assert!(!warners.is_empty(), "{uses}");
        assert!(warners.iter().all(|event| event.actor.as_deref() == Some("meg")), "{uses}");
    }
}

#[test]
fn it_can_say_where_a_thing_is_from_a_place_or_from_a_bare_fact() {
    for knows in ["places = 'barn'", "facts = 'in(plough, barn)'"] {
        let mut play = Play::new(&format!("{FARM}cast.meg.knows.{knows}"));
        let read = play.reply("meg, where is the plough?") + &play.wait(8);
        assert!(read.contains("in the barn"), "{knows}: {read}");
    }
}

#[test]
fn what_it_sees_corrects_what_it_was_given_and_a_reload_does_not_undo_that() {
    let world = FARM.to_owned()
        + "cast.meg.knows.facts = 'in(plough, dairy)'
        cast.meg.thread.look = { when = 'in(plough, dairy)', rest = 20, do = [{ go = 'dairy' }, { go = 'yard' }] }";
    let mut play = Play::new(&world);
    play.wait(60);
    play.sim.restart(Party::Host(0)).unwrap();
    play.wait(100);
    assert_eq!(deeds(&play.story(), "meg", &["go"]), ["go(down, dairy)", "go(up, yard)"]);
    check_replayable(&pack(&world), 1, 60, "");
}

#[test]
fn an_edit_gives_and_takes_away_and_a_reload_keeps_it() {
    let with = |knows: &str| format!("{FARM}{knows}cast.meg.thread.warn = {WARNS}");
    let warns = |play: &mut Play| play.wait(60).contains("Mind the dog");
    let mut play = Play::new(&with(""));
    assert!(!warns(&mut play));
    play.sim.load(pack(&with(KNOWS)).edition).unwrap();
    assert!(warns(&mut play));
    play.sim.restart(Party::Host(0)).unwrap();
    assert!(warns(&mut play));
    play.sim.load(pack(&with("")).edition).unwrap();
    assert!(!warns(&mut play));
}

#[test]
fn an_edit_that_moves_a_thing_in_a_place_that_it_knows_moves_its_belief() {
    let world = FARM.to_owned() + "cast.meg.knows.places = ['barn', 'dairy']";
    let mut play = Play::new(&world);
    play.wait(30);
    play.sim.load(pack(&world.replace("in = 'barn'", "in = 'dairy'")).edition).unwrap();
    play.wait(1);
    let read = play.reply("meg, where is the plough?") + &play.wait(8);
    assert!(read.contains("in the dairy"), "{read}");
}

#[test]
fn a_character_from_a_file_of_its_own_has_what_it_knows() {
    let meg = format!("character = 'meg'\nknows.facts = 'bites(dog)'\nthread.warn = {WARNS}");
    let pack = try_load(&[("world.toml", FARM), ("meg.toml", &meg)], &[]).unwrap();
    assert!(played(&pack, 1, 40, "").1.iter().any(|event| event.text.contains("Mind the dog")));
}

#[test]
fn check_warns_only_if_the_world_must_prove_what_only_a_character_knows() {
    let warnings = |uses: &str| {
        pack(&[FARM, KNOWS, uses].concat()).doubts.map(|doubts| doubts.to_string()).unwrap_or_default()
    };
    assert!(!warnings(&format!("thread.warn = {WARNS}")).contains("bites"));
    let warning = warnings("action.muzzle = { typed = 'muzzle', needs = 'bites(dog)', tell = 'Done.' }");
    assert!(warning.contains("only a character's `knows` gives `bites(dog)`"), "{warning}");
}
