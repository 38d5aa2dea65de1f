//! Perception, effects, automatic actions and annotations.

use crate::harness::{Play, pack, real_time};

#[test]
fn a_closed_container_hides_what_it_holds() {
    let chest = r#"
        place.hall = {}
        thing.chest = { is = ["container", "openable"], in = "hall", look = "Oak." }
        thing.coin.in = "chest"
    "#;
    Play::new(chest).check(
        r#"
        > x coin
        You see no "coin" here.
        > open chest
        You open the chest.
        Oak. It is open. In the chest is a coin.
        > close chest
        You close the chest.
        > take coin
        You see no "coin" here.
        "#,
    );
}

#[test]
fn a_hidden_thing_appears_as_soon_as_it_is_revealed() {
    let rug = r#"
        place.hall = {}
        thing.coin = { in = "hall", facts = "hidden" }
        action.sweep = { typed = "sweep", then = "not hidden(coin)", tell = "{actor} {sweep}." }
    "#;
    Play::new(rug).check(
        r#"
        > take coin
        You see no "coin" here.
        > sweep
        You sweep.
        > take coin
        You take a coin.
        "#,
    );
}

#[test]
fn a_hidden_door_gives_nothing_away() {
    let secret = r#"
        start = "hall"
        place.hall.exits.down = { to = "crypt", door = "hatch" }
        place.crypt = {}
        thing.hatch = { is = "door", facts = "hidden" }
        action.sweep = { typed = "sweep", then = "not hidden(hatch)", tell = "{actor} {sweep}." }
    "#;
    Play::new(secret).check(
        r#"
        > look
        Hall
        There is no obvious way out.
        > down
        You can't go that way.
        > open hatch
        You see no "hatch" here.
        > sweep
        You sweep.
        > down
        The hatch is closed.
        > close hatch
        The hatch is already closed.
        "#,
    );
}

#[test]
fn sight_comes_back_with_the_light() {
    let cellar = r#"
        rules.perceives = "perceives(Who, What) :- in(Who, Place), not dark(Place), shows(Place, What)."
        place.cellar.facts = "dark"
        thing.coin.in = "cellar"
        action.clap = { typed = "clap", then = "not dark(cellar)", tell = "{actor} {clap}." }
    "#;
    let mut play = Play::new(cellar);
    assert_eq!(play.reply("take coin"), "You see no \"coin\" here.");
    play.reply("clap");
    assert_eq!(play.reply("take coin"), "You take a coin.");
}

#[test]
fn nothing_reaches_a_mind_in_another_room() {
    let rooms = r#"
        start = "hall"
        place = { hall = {}, attic = {} }
        thing.ruby.in = "hall"
        thing.trunk = { is = ["container", "openable"], in = "attic" }
        thing.pearl.in = "trunk"
        cast.nan.in = "attic"
    "#;
    let mut play = Play::new(rooms);
    play.reply("take ruby");
    play.reply("say swordfish");
    play.wait(30);
    let event_records = play.sim.journal().iter().filter_map(|entry| entry.event_record());
    let sent =
        format!("{:?}", event_records.flat_map(|it| it.witnessed_by(|id| id == "nan")).collect::<Vec<_>>());
    assert!(sent.contains("trunk"));
    for secret in ["ruby", "swordfish", "ada", "pearl"] {
        assert!(!sent.contains(secret), "{secret} is in {sent}");
    }
}

#[test]
fn effects_make_count_and_destroy() {
    let bakery = r#"
        class.loaf = {}
        place.shop = {}
        thing.oven = { is = "scenery", in = "shop", facts = "fuel(2), warm" }
        thing.sack = { is = "container", in = "shop" }
        [action.bake]
        typed = "bake"
        needs = { that = "warm(oven), fuel(oven, N), N > 0", else = "The oven is cold." }
        then = "new(Loaf, loaf), in(Loaf, sack), not fuel(oven, N), fuel(oven, N - 1)"
        tell = "{actor} {bake} {a Loaf}."
        [action.burn]
        typed = "burn {Thing:thing}"
        then = "destroy(Thing)"
        tell = "{actor} {burn} {Thing}."
    "#;
    Play::new(bakery).check(
        "
        > bake
        You bake a loaf.
        > bake
        You bake a loaf.
        > bake
        The oven is cold.
        > burn sack
        You burn the sack.
        > look
        Shop
        You see two loaves.
        There is no obvious way out.
        > burn loaf
        You burn the loaf.
        > take all
        You take a loaf.
        ",
    );
}

#[test]
fn actions_happen_when_after_and_every() {
    let kettle = r#"
        place.hall = {}
        thing.kettle = { is = ["openable", "scenery"], in = "hall", look = "Tin." }
        [action]
        clank = { when = "open(kettle)", tell = "Clank." }
        boil = { when = "open(kettle)", after = 5, tell = "It boils." }
        drip = { when = "not open(kettle)", every = 3, tell = "Drip." }
    "#;
    Play::new(kettle).check(
        "
        ~ 2
        ~ 4
        Drip.
        Drip.
        > open kettle
        You open the kettle.
        Tin. It is open.
        Clank.
        ~ 4
        > close kettle
        You close the kettle.
        ~ 2
        > open kettle
        You open the kettle.
        Tin. It is open.
        Clank.
        ~ 4
        ~ 1
        It boils.
        ~ 20
        ",
    );
}

#[test]
fn a_places_version_changes_only_with_its_annotations() {
    let puzzle = pack(
        r#"
        place.hall = {}
        thing.box = { is = "openable", in = "hall" }
        thing.coin.in = "hall"
        problem.lid = { solved = "open(box)", hints = { opinion = "it opens" } }
        "#,
    );
    let mut play = Play::with(&puzzle, real_time(0), &["ada"]);
    let [first, same, solved, again] = ["look", "take coin", "open box", "close box"].map(|line| {
        play.reply(line);
        let answer = play.sim.world().answer(&"annotations(hall)".parse().unwrap()).unwrap().finish();
        assert!(play.holds(&format!("annotated(hall, {})", answer.version)), "after {line}");
        (answer.version, answer.annotations.len())
    });
    assert_eq!([same, again], [first; 2]);
    assert_ne!(solved.0, first.0);
    assert_eq!((first.1, solved.1), (1, 0));
}
