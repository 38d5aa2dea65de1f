//! A stored story, taken up under an edited pack.

use troupe_authoring::{Request, built_in_worlds, load};
use troupe_model::Trace;
use troupe_model::protocol::{LinkId, PlayerToWorld, WorldToPlayer};
use troupe_world::{Delivery, Edition, Input, PackError, State, World};

use crate::harness::{Play, folder, pack, real_time, rebuilt};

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
    world.handle(Input::Player(
        LinkId(1),
        PlayerToWorld::Join { name: "ada".into(), resume_after: None, claim: Default::default() },
    ));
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
fn what_a_connected_player_uses_cannot_be_removed() {
    let no_lamp = BEFORE.replace("thing.lamp.in = \"hall\"", "");
    assert!(!rejoin(&mut resume(&[], &no_lamp).unwrap(), "i").contains("lamp"));

    let refusal = |lines: &[&str], edited: &str| {
        let mut play = Play::new(BEFORE);
        lines.iter().for_each(|line| drop(play.reply(line)));
        play.sim.load(pack(edited).edition).unwrap_err().to_string()
    };
    assert!(refusal(&["take lamp"], &no_lamp).ends_with("\"ada\" is carrying \"lamp\""));
    assert!(refusal(&["down"], "place.hall = {}").ends_with("\"ada\" is in \"cellar\""));
    assert!(refusal(&[], "place.moon = {}").contains("of another world"));
    assert!(refusal(&[], &format!("{BEFORE}cast.ada = {{}}")).contains("a player is named \"ada\""));
}

const FURNISHED: &str = r#"
    start = "hall"
    place.hall = { exits.down = "cellar", spot.mat.at = [0, 0] }
    place.cellar = { exits.up = "hall", spot.stair.at = [0, 0] }
    thing.lamp.in = "hall"
    thing.bag = { is = "container", in = "hall" }
    thing.slate = { is = "noughts_board", in = "hall" }
    cast.nan = {}
    class.loaf.is = "thing"
    action.bake = { typed = "bake", then = "new(Loaf, loaf), in(Loaf, Actor)", tell = "{actor} {bake}." }
"#;

/// Ada types `lines`, and the world stops. It starts again without the lines of the pack that have `cut`.
#[track_caller]
fn check_removal(lines: &[&str], cut: &str, repair: &str, facts: &[&str]) {
    let mut play = Play::new(FURNISHED);
    lines.iter().for_each(|line| drop(play.reply(line)));
    let whole = FURNISHED.replace("exits.down = \"cellar\",", "");
    let edited: Vec<&str> = whole.lines().filter(|line| !line.contains(cut)).collect();
    let edition = pack(&edited.join("\n")).edition;
    let mut world = World::open(rebuilt(play.sim.journal()), edition, real_time(0).world).unwrap();
    assert_eq!(world.take_output().warnings, [format!("the pack has lost what the story used, so {repair}")]);
    let known: Vec<String> = world.state().facts.iter().map(|fact| fact.term().to_string()).collect();
    for fact in facts {
        let (is_wanted, fact) = fact.strip_prefix("not ").map_or((true, *fact), |fact| (false, fact));
        assert_eq!(known.iter().any(|known| known == fact), is_wanted, "{fact} in {known:?}");
    }
    assert!(rejoin(&mut world, "examine it").starts_with("Hall"));
}

#[test]
fn removing_what_play_has_used_is_repaired_when_nobody_is_connected() {
    let moves = |what: &str, from: &str, to: &str| format!("\"{what}\" moves from \"{from}\" to \"{to}\"");
    let at_the_start = ["in(ada, hall)", "spot(ada, mat)", "in(lamp, ada)"];
    check_removal(&["take lamp", "down"], "place.cellar", &moves("ada", "cellar", "hall"), &at_the_start);
    let left_behind = ["take lamp", "down", "drop lamp", "up"];
    check_removal(&left_behind, "place.cellar", &moves("lamp", "cellar", "hall"), &["in(lamp, hall)"]);
    let both = format!("\"ada\" loses \"bag\" and {}", moves("lamp", "bag", "ada"));
    check_removal(&["take lamp", "put lamp in bag", "take bag"], "thing.bag", &both, &["in(lamp, ada)"]);
    check_removal(
        &["take lamp", "give lamp to nan"],
        "cast.nan",
        &moves("lamp", "nan", "hall"),
        &["in(lamp, hall)"],
    );
    check_removal(&["take lamp"], "thing.lamp", "\"ada\" loses \"lamp\"", &["not in(lamp, ada)"]);
    check_removal(&["bake"], "loaf", "\"ada\" loses \"loaf_1\"", &["not kind(loaf_1, loaf)"]);
    for cut in ["cast.nan", "thing.slate"] {
        let over = ["not playing(slate, ada)", "not turn(slate, ada)"];
        check_removal(&["play noughts"], cut, "the game at \"slate\" ends", &over);
    }
}

#[test]
fn an_unchanged_pack_adds_nothing_to_the_journal() {
    let before = pack(BEFORE);
    let mut play = Play::with(&before, real_time(0), &["ada"]);
    play.reply("down");
    let mut world = World::open(rebuilt(play.sim.journal()), before.edition, real_time(0).world).unwrap();
    assert_eq!(world.take_output().entries.len(), 0);
}

fn begun(edition: &Edition) -> State {
    World::open(State::default(), edition.clone(), real_time(0).world).unwrap().state().clone()
}

#[test]
fn no_sample_world_continues_the_story_of_another_even_from_the_same_folder() {
    let worlds: Vec<Edition> =
        built_in_worlds().into_iter().map(|name| load(&Request::of(name)).unwrap().edition).collect();
    let elsewhere = pack(BEFORE).edition.provenance;
    let in_one_folder = |world: &Edition| Edition { provenance: elsewhere.clone(), ..world.clone() };
    for worlds in [worlds.iter().map(in_one_folder).collect(), worlds] {
        for (index, world) in worlds.iter().enumerate() {
            let story = begun(world);
            let accepted: Vec<_> =
                (0..worlds.len()).filter(|other| story.check_world(&worlds[*other]).is_ok()).collect();
            assert_eq!(accepted, [index], "{:?}", built_in_worlds());
        }
    }
}

#[test]
fn a_pack_may_be_edited_the_more_heavily_the_surer_its_origin_is() {
    let own = folder(&[("world.toml", "")]);
    let in_place = |text: &str| {
        std::fs::write(own.path().join("world.toml"), text).unwrap();
        load(&Request::of(own.path())).unwrap().edition
    };
    let rooms: String = (0..30).map(|number| format!("place.room{number}.look = 'Bare.'\n")).collect();
    let rewritten = format!("start = 'hall'\nplace.hall.look = 'Marble.'\n{rooms}");
    let (grown, unrelated) = (format!("{BEFORE}{rooms}"), "place.moon.look = 'Dust.'");
    let named = |id: &str, text: &str| format!("id = '{id}'\n{text}");
    // The old pack, the new one, and whether that is accepted in the same folder and in another.
    for (old, new, expected) in [
        (BEFORE.into(), grown.clone(), (true, true)),
        (grown, BEFORE.into(), (true, true)),
        (BEFORE.into(), BEFORE.replace("hal.", "hall."), (true, true)),
        (BEFORE.into(), format!("{rewritten}thing.lamp.in = 'room1'"), (true, false)),
        ("place.hall.look = 'Plain.'".into(), rewritten.clone(), (true, false)),
        (BEFORE.into(), rewritten, (false, false)),
        (BEFORE.into(), "place.foyer.look = 'A dusty hal.'".into(), (true, false)),
        (BEFORE.into(), unrelated.into(), (false, false)),
        (BEFORE.into(), named("a", BEFORE), (true, true)),
        (named("a", BEFORE), named("a", unrelated), (true, false)),
        (named("a", BEFORE), named("b", BEFORE), (false, false)),
    ] {
        let story = begun(&in_place(&old));
        let accepted =
            (story.check_world(&in_place(&new)).is_ok(), story.check_world(&pack(&new).edition).is_ok());
        assert_eq!(accepted, expected, "{old}\nto\n{new}");
    }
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
