//! Finding a way between places: round what is barred, through what can be opened, and saying so when there is none.

use std::sync::Arc;

use troupe_model::Event;

use crate::harness::{Play, check_replayable, deeds, pack, played};

/// The hatch leads straight from the deck to the hold. The long way is by the galley and the bilge.
const SHIP: &str = "start = 'deck'
    place.deck.exits = { down = { to = 'hold', door = 'hatch' }, north = 'galley' }
    place.galley.exits = { south = 'deck', down = 'bilge' }
    place.bilge.exits = { up = 'galley', south = 'hold' }
    place.hold.exits = { up = { to = 'deck', door = 'hatch' }, north = 'bilge' }
    thing.hatch = { is = 'door', facts = 'locked' }
    stock.voice.idle = []
    stock.voice.door_locked = 'Locked: {Thing}.'
    stock.voice.way_barred = 'Barred.'
    stock.voice.way_lost = 'Lost.'
";
const KNOWS_ALL: &str = "cast.kit.knows.places = ['deck', 'galley', 'bilge', 'hold']\n";
const ERRAND: &str = "cast.kit.thread.errand = { when = 'not in(Me, hold)', do = { go = 'hold' } }\n";

const ROUND: [&str; 3] = ["galley", "bilge", "hold"];

/// The places that Kit comes to, with what she does to doors and says on the way.
fn trail(story: &[Arc<Event>]) -> Vec<String> {
    let own = story.iter().filter(|event| event.actor.as_deref() == Some("kit"));
    let steps = own.filter_map(|event| match event.act.as_str() {
        "go" => Some(event.args[1].to_string()),
        "open" | "unlock" => Some(event.act.to_string()),
        "say" => event.words().map(|words| words.to_string()),
        _ => None,
    });
    steps.collect()
}

#[track_caller]
fn trail_in(world: &str, ticks: u64) -> Vec<String> {
    trail(&played(&pack(world), 1, ticks, "").1)
}

fn barred_unless(when: &str) -> String {
    SHIP.replace(
        "down = { to = 'hold', door = 'hatch' }",
        &format!("down = {{ to = 'hold', when = '{when}' }}"),
    )
}

#[test]
fn a_journey_goes_round_a_locked_door() {
    assert_eq!(trail_in(&[SHIP, KNOWS_ALL, ERRAND].concat(), 60), ROUND);
}

#[test]
fn a_journey_opens_a_door_and_unlocks_one_that_it_has_the_key_of() {
    let shut = SHIP.replace(", facts = 'locked'", "");
    assert_eq!(trail_in(&[&shut, KNOWS_ALL, ERRAND].concat(), 60), ["open", "hold"]);
    let key = "thing.key = { in = 'kit', facts = 'unlocks(hatch)' }\n";
    assert_eq!(trail_in(&[SHIP, KNOWS_ALL, ERRAND, key].concat(), 60), ["unlock", "open", "hold"]);
}

#[test]
fn a_door_is_left_shut_if_the_exit_behind_it_is_barred() {
    let ship = SHIP.replace(", facts = 'locked'", "").replacen(
        "door = 'hatch'",
        "door = 'hatch', when = 'moored'",
        1,
    );
    assert_eq!(trail_in(&[&ship, KNOWS_ALL, ERRAND, "predicate.moored = 0"].concat(), 60), ROUND);
}

#[test]
fn a_hidden_door_is_no_short_cut() {
    let ship = SHIP.replace("'locked'", "'hidden'");
    assert_eq!(trail_in(&[&ship, KNOWS_ALL, ERRAND].concat(), 60), ROUND);
}

#[test]
fn an_exit_that_leads_one_way_is_not_taken_backward() {
    let ship = SHIP
        .replace("up = { to = 'deck', door = 'hatch' }, ", "")
        .replace("{ to = 'hold', door = 'hatch' }", "'hold'");
    let errand = "cast.kit.thread.errand = { rest = 900, do = [{ go = 'hold' }, { go = 'deck' }] }";
    assert_eq!(trail_in(&[&ship, KNOWS_ALL, errand].concat(), 60), ["hold", "bilge", "galley", "deck"]);
}

#[test]
fn a_way_that_is_found_shut_on_arrival_is_gone_round() {
    let ship = SHIP.replace("north = 'galley' }", "north = 'galley', west = 'quay' }")
        + "place.quay.exits.east = 'deck'\ncast.kit.in = 'quay'\n"
        + "action.batten = { when = 'open(hatch)', then = 'not open(hatch), locked(hatch)' }\n";
    let world = [&ship.replace("facts = 'locked'", "facts = 'open'"), KNOWS_ALL, ERRAND].concat();
    assert_eq!(trail_in(&world, 60), ["deck", "galley", "bilge", "hold"]);
}

#[test]
fn a_refusal_that_it_could_not_foresee_sends_it_round() {
    // Kit cannot see the pump, and believes that it is not running.
    let pump = "thing.pump.facts = 'running'\n";
    let world = [&barred_unless("not running(pump)"), KNOWS_ALL, ERRAND, pump].concat();
    assert_eq!(trail_in(&world, 60), ROUND);
    check_replayable(&pack(&world), 2, 40, "");
}

#[test]
fn the_only_way_is_tried_even_if_it_seems_barred() {
    let world = [&barred_unless("running(pump)"), ERRAND, "thing.pump.facts = 'running'\n"].concat();
    assert_eq!(trail_in(&world, 60), ["hold"]);
}

#[test]
fn with_no_way_it_says_so_once_and_goes_when_one_opens() {
    let later = "action.unbatten = { when = 'locked(hatch)', after = 200, then = 'not locked(hatch)' }\n";
    assert_eq!(trail_in(&[SHIP, ERRAND, later].concat(), 330), ["Locked: the hatch.", "open", "hold"]);
    let barred = [&barred_unless("moored"), ERRAND, "predicate.moored = 0"].concat();
    assert_eq!(trail_in(&barred, 200), ["Barred."]);
}

#[test]
fn it_says_so_when_it_has_looked_everywhere() {
    let errand = "thing.grail = {}\ncast.kit.thread.quest = { do = { go = 'grail' } }";
    assert_eq!(trail_in(&[SHIP, errand].concat(), 200), ["galley", "bilge", "hold", "Lost."]);
}

#[test]
fn it_looks_for_the_way_to_a_place_that_it_knows_from_within() {
    let ship = SHIP.replace("down = { to = 'hold', door = 'hatch' }, ", "");
    assert_eq!(trail_in(&[&ship, ERRAND, "cast.kit.knows.places = 'hold'"].concat(), 60), ROUND);
}

#[test]
fn a_door_can_be_the_goal_of_a_journey() {
    let errand = "cast.kit.in = 'galley'\ncast.kit.thread.errand = { rest = 900, do = [{ go = 'hatch' }, { say = 'Here.' }] }";
    assert_eq!(trail_in(&[SHIP, KNOWS_ALL, errand].concat(), 60), ["deck", "Here."]);
}

#[test]
fn a_director_gives_a_way_that_is_open() {
    let (_, story) = played(&pack(&[SHIP, "cast.kit = {}"].concat()), 1, 40, "2 director kit go hold");
    assert_eq!(trail(&story), ROUND);
}

const CASK: &str = "class.cask = { is = 'fixture' }
    thing.rum = { is = 'cask', in = 'hold', facts = 'leaking' }
    action.bung = { typed = 'bung {Thing:cask}', then = 'not leaking(Thing)', tell = '{actor} {bung} {Thing}.' }
";
const COOPER: &str = "cast.kit.role = 'cooper'
    [cast.kit.duty.leaky]
    role = 'cooper'
    theory = 'leaky(X) :- type(X, cask), leaking(X).'
    do = 'bung {Thing}'
    rounds = true
";

#[test]
fn a_duty_and_a_plan_go_round_too() {
    let goal = "cast.kit.goal.dry = { want = 'not leaking(rum)', called = 'save the rum' }";
    for wish in [COOPER, goal] {
        let (_, story) = played(&pack(&[SHIP, CASK, KNOWS_ALL, wish].concat()), 1, 120, "");
        let places = Vec::from_iter(trail(&story).into_iter().filter(|step| !step.contains(' ')));
        assert_eq!(places[..3], ROUND, "{wish}");
        assert_eq!(deeds(&story, "kit", &["bung"]), ["bung(rum)"], "{wish}");
    }
}

#[test]
fn a_door_is_unlocked_for_a_job_and_not_for_rounds() {
    let key = "thing.key = { in = 'kit', facts = 'unlocks(hatch)' }\n";
    assert_eq!(trail_in(&[SHIP, CASK, key, KNOWS_ALL, COOPER].concat(), 80)[..3], ["unlock", "open", "hold"]);
    let sound = CASK.replace(", facts = 'leaking'", "") + "predicate.leaking = 1\n";
    let rounds = trail_in(&[SHIP, &sound, key, COOPER].concat(), 300);
    assert!(rounds.contains(&"hold".into()) && !rounds.contains(&"unlock".into()), "{rounds:?}");
}

#[test]
fn a_duty_that_is_out_of_reach_is_tried_and_complained_of_once() {
    let ship = SHIP.replace(", north = 'galley' }", " }");
    assert_eq!(trail_in(&[&ship, CASK, KNOWS_ALL, COOPER].concat(), 250), ["Locked: the hatch."]);
}

#[test]
fn daily_life_and_occasions_know_the_way_round_a_door() {
    let routine = "day = {}\ncast.kit.routine.work = 'hold'";
    assert_eq!(trail_in(&[SHIP, routine].concat(), 80), ROUND);
    let party = "day = {}\nfacts = 'time(evening)'\ncast.kit = {}\n\
        occasion.supper = { host = 'kit', place = 'hold', time = 'evening' }";
    assert_eq!(trail_in(&[SHIP, party].concat(), 80)[..3], ROUND);
}

#[test]
fn it_tells_a_player_the_way_that_needs_no_key() {
    let key = "thing.key = { in = 'kit', facts = 'unlocks(hatch)' }\n";
    let mut play = Play::new(&[SHIP, KNOWS_ALL, key].concat());
    let read = play.reply("kit, how do I get to the hold?") + &play.wait(8);
    assert!(read.contains("north") && read.contains("down and south"), "{read}");
}

#[test]
fn a_duty_looks_for_the_way_to_a_job_that_it_knows_of() {
    let ship = SHIP.replace("down = { to = 'hold', door = 'hatch' }, ", "");
    let cooper = COOPER.replace("rounds = true", "");
    let world = [&ship, CASK, "cast.kit.knows.places = 'hold'\n", &cooper].concat();
    assert_eq!(trail_in(&world, 120), ROUND);
}

#[test]
fn it_warns_a_player_of_a_locked_door_on_the_only_way() {
    let ship = SHIP.replace(", down = 'bilge'", "").replace("start = 'deck'", "start = 'galley'");
    let mut play = Play::new(&[&ship, KNOWS_ALL].concat());
    let read = play.reply("kit, how do I get to the hold?") + &play.wait(12);
    assert!(read.contains("south") && read.contains("the hatch") && read.contains("key"), "{read}");
}

#[test]
fn a_door_that_it_has_seen_locked_is_locked_from_the_other_side_too() {
    let ship = SHIP.replace("up = 'galley', south = 'hold'", "south = 'hold', up = 'galley'");
    let kit = "cast.kit.in = 'bilge'
        cast.kit.knows = { places = ['deck', 'galley'], facts = 'exit(hold, up, deck)' }
        cast.kit.thread.errand = { rest = 900, do = { go = 'deck' } }";
    assert_eq!(trail_in(&[&ship, kit].concat(), 60), ["galley", "deck"]);
}
