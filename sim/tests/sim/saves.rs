//! A stored story, taken up under an edited pack.

use troupe_model::Trace;
use troupe_model::protocol::{LinkId, PlayerToWorld, WorldToPlayer};
use troupe_world::{Delivery, Input, PackError, World};

use crate::harness::{Play, pack, real_time, rebuilt};

const BEFORE: &str = r#"
    start = "hall"
    place.hall = { look = "A dusty hal.", exits.down = "cellar" }
    place.cellar.exits.up = "hall"
    thing.lamp.in = "hall"
    thing.hatch = { is = "door", in = "hall" }
"#;

fn resume(lines: &[&str], edited: &str) -> Result<World, PackError> {
    let mut play = Play::new(BEFORE);
    lines.iter().for_each(|line| drop(play.reply(line)));
    World::open(rebuilt(play.sim.journal()), pack(edited).edition, real_time(0).world)
}

/// What Ada reads on coming back and typing `line`.
fn rejoin(world: &mut World, line: &str) -> String {
    world.handle(Input::Player(LinkId(1), PlayerToWorld::Join { name: "ada".into(), resume_after: None }));
    let line = PlayerToWorld::Line { number: 0, text: line.into(), trace: Trace::default() };
    world.handle(Input::Player(LinkId(1), line));
    let texts = world.take_output().deliveries.into_iter().filter_map(|(_, delivery)| match delivery {
        Delivery::Player(WorldToPlayer::Text { text, .. }) => Some(text),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

#[test]
fn adding_and_reordering_moves_nobody() {
    let after = r#"
        start = "hall"
        thing.broom.in = "cellar"
        thing.hatch = { is = "door", in = "hall" }
        thing.lamp.in = "attic"
        place.attic = {}
        place.cellar.exits = { up = "hall", ladder = "attic" }
        place.hall = { look = "A dusty hal.", exits.down = "cellar" }
    "#;
    assert_eq!(
        rejoin(&mut resume(&["take lamp", "down"], after).unwrap(), "i"),
        "Cellar\nYou see a broom.\nExits: ladder, up.\nYou are carrying a lamp."
    );
}

#[test]
fn edits_apply_where_play_has_not_had_its_say() {
    let after = BEFORE.replace("hal.", "hall.").replace(
        "is = \"door\"",
        "is = 'door', facts = 'colour(red)', look = { when = 'colour(This, red)', text = 'Red.' }",
    ) + "cast.nan = {}";
    assert_eq!(
        rejoin(&mut resume(&["open hatch"], &after).unwrap(), "x hatch"),
        "Hall\nA dusty hall.\nYou see a hatch and a lamp. Nan is here.\nExits: down.\nRed. It is open."
    );
}

#[test]
fn only_what_is_not_in_use_can_be_removed() {
    let no_lamp = BEFORE.replace("thing.lamp.in = \"hall\"", "");
    assert!(!rejoin(&mut resume(&[], &no_lamp).unwrap(), "i").contains("lamp"));

    let refusal = |lines: &[&str], edited: &str| resume(lines, edited).err().unwrap().to_string();
    assert!(refusal(&["take lamp"], &no_lamp).ends_with("\"ada\" is carrying \"lamp\""));
    assert!(refusal(&["down"], "place.hall = {}").ends_with("\"ada\" is in \"cellar\""));
    assert!(refusal(&[], "place.moon = {}").contains("of another world"));
    assert!(refusal(&[], "place.hall = {}\ncast.ada = {}").contains("a player is named \"ada\""));
}

#[test]
fn an_unchanged_pack_adds_nothing_to_the_journal() {
    assert_eq!(resume(&["down"], BEFORE).unwrap().take_output().entries.len(), 0);
}

#[test]
fn an_edit_cannot_make_a_ring_of_containers_or_break_up_a_game() {
    let before = "place.hall = {}\ncast.nan = {}\nthing.slate = { in = 'hall', is = 'noughts_board' }
        thing.box = { is = 'container', in = 'hall' }\nthing.bag = { in = 'hall', is = 'container' }";
    let mut play = Play::new(before);
    ["take box", "put box in bag", "play noughts"].iter().for_each(|line| drop(play.reply(line)));
    let mut refusal =
        |from, to| play.sim.load(pack(&before.replace(from, to)).edition).unwrap_err().to_string();
    assert!(refusal("bag = { in = 'hall'", "bag = { in = 'box'").contains("\"bag\" would be inside itself"));
    assert!(refusal("cast.nan = {}", "").contains("\"nan\" is playing at \"slate\""));
    assert!(refusal("noughts_board", "chess_table").contains("is playing at \"slate\""));
}

#[test]
fn a_mind_keeps_its_place_in_a_thread_across_a_reload() {
    let before = "place.hall = {}\nstock.voice.idle = []
        cast.nan.thread.count = { rest = 9999, do = [{ say = 'One.' }, { pause = 60 }, { say = 'Two.' }] }";
    let mut play = Play::new(before);
    assert!(play.wait(40).contains("One."));
    assert!(play.sim.load(pack(&format!("thing.broom.in = 'hall'\n{before}")).edition).unwrap());
    assert_eq!(play.wait(200), "Nan says, \"Two.\"");
}
