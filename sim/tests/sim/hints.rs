//! Who gives a hint, and what a visitor makes of it.

use troupe_authoring::{Request, load};

use crate::harness::{check_replayable, deeds, pack, played};

/// The way from the porch to the belfry is by the nave, or by a door that is locked.
const TOWER: &str = "start = 'porch'
    place.porch.exits = { east = 'nave', up = { to = 'belfry', door = 'grille' } }
    place.nave.exits = { west = 'porch', up = 'belfry', down = 'crypt' }
    place.belfry.exits.down = 'nave'
    place.crypt.exits.up = 'nave'
    thing.grille = { is = 'door', facts = 'locked' }
    thing.chest = { is = ['container', 'openable', 'fixture'], in = 'nave' }
    thing.mat.in = 'porch'
    stock.voice = { idle = [], welcome = [] }
    cast.verger = {}
    cast.pim.role = 'visitor'
";

fn puzzle(hints: &[&str]) -> String {
    let hints = Vec::from_iter(hints.iter().map(|hint| format!("{{ opinion = \"{hint}\" }}"))).join(", ");
    format!("problem.bells = {{ solved = 'locked(mat)', difficulty = 'hard', hints = [{hints}] }}\n")
}

#[track_caller]
fn follows(hint: &str, more: &str) -> Vec<String> {
    let (_, story) = played(&pack(&[TOWER, &puzzle(&[hint]), more].concat()), 1, 80, "");
    deeds(&story, "pim", &["go", "open", "take", "examine"])
}

#[test]
fn whoever_has_a_hint_answers_a_plea() {
    let pack = pack(&[TOWER, &puzzle(&["bells want ringing"])].concat());
    for (seed, plea) in (0..8).zip(["hint", "say I am stuck"].into_iter().cycle()) {
        let (_, story) = played(&pack, seed, 20, &format!("{} ada {plea}", 3 + seed));
        let asked = story.iter().rfind(|event| event.source == "player").unwrap().seq;
        let answers = story.iter().filter(|event| event.answers == Some(asked));
        let answers = Vec::from_iter(answers.map(|event| (event.actor.as_deref(), event.source.as_str())));
        assert_eq!(answers, [(Some("verger"), "hint")], "seed {seed}");
    }
}

#[test]
fn a_reactive_character_gives_no_hint_even_when_asked() {
    let world =
        [&TOWER.replace("verger = {}", "verger.autonomy = 'reactive'"), &*puzzle(&["bells want ringing"])];
    let (_, story) = played(&pack(&world.concat()), 1, 40, "3 ada hint\n20 ada ask verger for a hint");
    assert!(story.iter().any(|event| event.answers.is_some()));
    assert!(story.iter().all(|event| !event.text.contains("bells want ringing")));
}

#[test]
fn a_visitor_goes_where_a_hint_points() {
    for hint in [
        "you should go east",
        "you should go to the nave",
        "the answer lies to the east",
        "the nave is worth a look",
    ] {
        assert_eq!(follows(hint, ""), ["go(east, nave)"], "{hint}");
    }
}

#[test]
fn a_visitor_goes_round_a_locked_door_or_looks_for_a_place_that_is_new_to_it() {
    let knows = "cast.pim.knows.places = 'nave'";
    assert_eq!(follows("you should go to the belfry", knows), ["go(east, nave)", "go(up, belfry)"]);
    assert_eq!(follows("you should go to the crypt", ""), ["go(east, nave)", "go(down, crypt)"]);
}

#[test]
fn a_visitor_goes_to_a_thing_that_it_knows_to_be_elsewhere() {
    let knows = "cast.pim.knows.places = 'nave'";
    assert_eq!(follows("you should open the chest", knows), ["go(east, nave)", "open(chest)"]);
}

#[test]
fn a_visitor_takes_the_parts_of_a_hint_in_turn() {
    let hint = "you should take the mat, then go east and open the chest";
    assert_eq!(follows(hint, ""), ["take(mat, porch)", "go(east, nave)", "open(chest)"]);
    check_replayable(&pack(&[TOWER, &puzzle(&[hint])].concat()), 1, 60, "");
}

#[test]
fn a_visitor_takes_no_warning_or_idiom_for_a_direction() {
    for hint in ["you should not go east", "it is time to go to sleep", "things will look up"] {
        assert_eq!(follows(hint, ""), [""; 0], "{hint}");
    }
}

#[test]
fn two_guides_take_turns() {
    let hints = ["bells are loud", "ropes are long", "bats are shy", "owls are wise"];
    let pack = pack(&[TOWER, &puzzle(&hints), "cast.sexton = {}"].concat());
    for seed in 0..6 {
        let (_, story) = played(&pack, seed, 140, "");
        let given =
            story.iter().filter(|event| event.source == "hint" && event.actor.as_deref() != Some("pim"));
        let given = Vec::from_iter(given);
        assert_eq!(given.len(), hints.len(), "seed {seed}");
        assert!(given.iter().zip(hints).all(|(event, hint)| event.text.contains(hint)), "seed {seed}");
        let is_in_turn = |pair: &[&std::sync::Arc<troupe_model::Event>]| {
            pair[1].tick.since(pair[0].tick) >= 20 && pair[0].actor != pair[1].actor
        };
        assert!(given.windows(2).all(is_in_turn), "seed {seed}");
    }
}

#[test]
fn in_the_village_the_guide_answers_a_plea_and_the_visitor_does_not() {
    let request =
        Request { set: vec!["quill.in=church".into(), "quill.spot=aisle".into()], ..Request::of("village") };
    let village = load(&request).unwrap();
    for seed in 0..3 {
        let (_, story) = played(&village, seed, 14, &format!("1 ada west\n{} ada hint", 3 + seed));
        let asked = story.iter().find(|event| event.act == "hint").unwrap().seq;
        let answers = story.iter().filter(|event| event.answers == Some(asked));
        assert_eq!(
            Vec::from_iter(answers.map(|event| event.actor.as_deref())),
            [Some("finch")],
            "seed {seed}"
        );
    }
}
