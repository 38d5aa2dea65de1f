//! Faculties together: what one does must reach the others, and none may trip another up.

use std::sync::Arc;

use troupe_model::{Event, Tick};

use crate::harness::{deeds, pack, played};

const QUIET: &str = "stock.voice.idle = []\n";

fn story(world: &str, ticks: u64, script: &str) -> Vec<Arc<Event>> {
    played(&pack(&format!("{QUIET}{world}")), 1, ticks, script).1
}

fn by<'a>(story: &'a [Arc<Event>], who: &'a str, source: &'a str) -> impl Iterator<Item = &'a Arc<Event>> {
    story.iter().filter(move |event| event.actor.as_deref() == Some(who) && event.source == source)
}

const VAULT: &str = "place.vault = {}
    thing.lever = { name = 'rusty lever', is = 'fixture', in = 'vault' }
    thing.bones = { name = 'pile of bones', is = 'fixture', in = 'vault' }
    action.pull.case.lever = { when = 'Thing = lever', then = 'opened' }
    cast = { gus.role = 'guide', pat = {}, vi.role = 'visitor' }
    [problem.way_out]
    role = 'guide'
    solved = 'opened'
    difficulty = 'hard'
    hints = [
      { opinion = 'it is all a matter of patience' },
      { fact = 'the bones are not what they seem' },
      'touch lever',
      { opinion = 'somebody might pull the rusty lever before dark' },
    ]
";

#[test]
fn a_character_who_visits_is_helped_by_the_guide_and_acts_on_the_words() {
    let story = story(VAULT, 200, "");
    let tried = deeds(&story, "vi", &["examine", "touch", "pull"]);
    assert_eq!(tried, ["examine(bones)", "touch(lever)", "pull(lever)"]);
    assert_eq!((by(&story, "gus", "hint").count(), by(&story, "pat", "hint").count()), (4, 0));
}

#[test]
fn with_no_visitor_there_are_no_hints() {
    let story = story(&VAULT.replace("vi.role = 'visitor'", "vi = {}"), 200, "");
    assert_eq!(story.iter().filter(|event| event.source == "hint").count(), 0);
}

#[test]
fn a_newcomer_hears_the_hints_from_the_start_and_at_the_usual_pace() {
    let world = VAULT
        .replace("pat = {}, vi.role = 'visitor'", "pat = {}")
        .replace("place.vault = {}", "start = 'vault'\nplace = { vault.exits.out = 'yard', yard = {} }");
    let story = story(&world, 240, "1 ada wait\n150 ada out\n160 bo wait");
    let again: Vec<_> = by(&story, "gus", "hint").filter(|event| event.tick.0 > 160).collect();
    assert!(again.len() >= 2 && again[0].text.contains("patience"), "{again:?}");
}

#[test]
fn anger_makes_a_good_player_rash_and_shows_at_the_board() {
    let world = "place.den = {}
        thing.table = { is = 'chess_table', in = 'den' }
        thread.game = { when = 'Me = ann', rest = 9000, do = 'play chess with bob' }
        cast = { ann = { skill = 4, style = 'cautious', voice.fuming = '*fumes' }, bob.skill = 3 }";
    let outcome = |script| {
        let story = story(world, 900, script);
        let winner = story.iter().find(|event| event.act == "win").map(|event| event.args[0].to_string());
        (winner, by(&story, "ann", "game").any(|event| event.text == "Ann fumes."))
    };
    assert_eq!(outcome("1 director ann mood anger 70 for 900"), (Some("bob".into()), true));
    assert_eq!(outcome(""), (Some("ann".into()), false));
}

#[test]
fn a_journey_to_a_place_never_seen_looks_for_it() {
    let world = "start = 'hall'
        place = { hall.exits.north = 'stair', stair.exits = { south = 'hall', up = 'attic' }, attic = {} }
        cast.nan.thread.climb = { rest = 9000, do = [{ go = 'attic' }, 'sigh'] }";
    let story = story(world, 60, "");
    assert_eq!(
        story.iter().find(|event| event.act == "sigh").map(|event| event.place.as_str()),
        Some("attic")
    );
}

#[test]
fn two_who_make_for_each_other_meet() {
    let world = "place.yard.spot = { gate.at = [0, 0], pump.at = [22, 0] }
        cast = { ann.spot = 'gate', bob.spot = 'pump' }";
    let story = story(world, 40, "1 director ann go bob\n1 director bob go ann");
    let moves = [deeds(&story, "ann", &["move"]), deeds(&story, "bob", &["move"])].concat();
    assert_eq!(moves, ["move(pump, walk)", "move(gate, walk)", "move(gate, walk)"]);
}

#[test]
fn a_chat_is_taken_in_turns_and_nobody_is_challenged_in_the_middle_of_one() {
    let world = "place.den = {}
        thing.table = { is = 'chess_table', in = 'den' }
        stock.voice = { idle = [], small_talk = 'News.', chat_reply = 'Fancy.' }
        cast = { ann = {}, bob = {}, cy.thread.game = { binding = 90, do = [{ pause = 15 }, 'play chess with bob'] } }";
    let (_, story) = played(&pack(world), 1, 40, "1 director ann do invite with bob");
    let said = story.iter().filter_map(|event| Some((event.actor.as_deref()?, event.words()?.as_str())));
    let said: Vec<_> = said.filter(|(_, words)| ["News.", "Fancy."].contains(words)).take(4).collect();
    assert_eq!(said, [("ann", "News."), ("bob", "Fancy."), ("bob", "News."), ("ann", "Fancy.")]);
    assert_eq!(deeds(&story, "cy", &["challenge"]), [""; 0]);
}

#[test]
fn one_who_is_chatting_does_not_drop_their_partner_for_a_newcomer() {
    let world = "place.den = {}\ncast = { ann = {}, bob = {}, cy = {} }";
    let story = story(world, 40, "1 director ann do invite with bob\n12 director cy do invite with bob");
    assert_eq!(deeds(&story, "bob", &["accept"]), ["accept(ann, chat)"]);
    assert_eq!(deeds(&story, "cy", &["invite"]), ["invite(bob, chat)"]);
}

const PANTRY: &str = "start = 'kitchen'
    place = { kitchen.exits.out = 'yard', yard.exits.in = 'kitchen' }
    thing.bun.in = 'kitchen'
    action.eat = { typed = 'eat bun', needs = 'holds(Actor, bun)', then = 'fed(Actor)', tell = '{actor} {eat}.' }
";

#[test]
fn whoever_is_thwarted_has_it_out_before_a_thread_walks_them_off() {
    let world = format!(
        "{PANTRY}[cast.nan]
        goal.lunch = {{ want = 'fed(Me)', importance = 90 }}
        thread.sulk = {{ when = 'holds(Who, bun), Who \\= Me', binding = 90, rest = 9000, do = 'go out' }}"
    );
    // Unless she is independent, she asks for the bun before she goes.
    for (more, next) in [("\nindependence = true", "go"), ("", "request")] {
        let story = story(&format!("{world}{more}"), 90, "1 ada wait\n14 ada take bun");
        let shown = story.iter().filter(|event| event.actor.as_deref() == Some("nan") && event.tick.0 >= 14);
        let shown: Vec<_> =
            shown.filter(|event| event.act != "think").map(|event| event.act.as_str()).take(3).collect();
        assert_eq!(shown, ["express", "say", next]);
    }
}

#[test]
fn a_goal_that_lapsed_unmet_is_spoken_of_afresh_when_it_comes_back() {
    let world = format!(
        "{PANTRY}action.lock_up = {{ when = 'true', then = 'fixed(bun)' }}
        cast.nan.goal.lunch = {{ want = 'fed(Me)', called = 'have lunch', when = 'tick mod 200 < 100' }}
        cast.nan.voice.plan_wanted = 'Lunch!'"
    );
    assert_eq!(story(&world, 500, "").iter().filter(|event| event.text.contains("Lunch!")).count(), 3);
}

#[test]
fn things_that_vanish_behind_its_back_are_not_remembered_for_ever() {
    let world = format!(
        "{QUIET}{PANTRY}class.crumb = {{}}
        action.fall = {{ every = 30, then = 'new(Crumb, crumb), in(Crumb, kitchen)' }}
        action.mouse = {{ when = 'type(Crumb, crumb), in(nan, yard)', then = 'destroy(Crumb)' }}
        cast.nan.thread.potter = {{ rest = 30, binding = 90, do = ['go out', 'go in'] }}"
    );
    let (sim, _) = played(&pack(&world), 1, 1500, "");
    let beliefs = sim.mind("nan").unwrap().portrait(Tick(1500), None).beliefs;
    let memory = serde_json::to_string(&beliefs).unwrap();
    let remembered = |number: &u32| memory.contains(&format!("crumb_{number},"));
    let remembered: Vec<u32> = (1..=50).filter(remembered).collect();
    assert!((4..=12).contains(&remembered.len()) && remembered[0] > 25, "{remembered:?}");
}
