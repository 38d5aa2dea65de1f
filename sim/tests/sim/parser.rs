//! What a player may type.

use troupe_model::Seed;

use crate::harness::{Play, pack, real_time};

const KNIVES: &str = r#"
    [place.shed]
    [thing]
    knife_a = { name = "jack-knife", in = "shed" }
    knife_b = { name = "jack-knife", in = "shed" }
    plane = { name = "jack plane", in = "shed" }
"#;

const HOUSE: &str = r#"
    start = "hall"
    [place]
    hall.exits = { north = { to = "vault", door = "gate" }, stairs = "loft" }
    vault.exits.south = { to = "hall", door = "gate" }
    loft.exits.down = "hall"
    [thing]
    gate = { is = "door", facts = "locked" }
    key = { name = "iron key", in = "hall", facts = "unlocks(gate)" }
    lantern = { also = "lamp", in = "hall" }
    bag = { is = "container", in = "loft" }
    box = { is = ["container", "openable"], in = "loft" }
    coin = { in = "box" }
"#;

#[test]
fn each_choice_offered_takes_the_thing_that_it_stands_for() {
    let answers = [
        ("the jack-knife", "knife_a"),
        ("the jack plane", "plane"),
        ("take the jack-knife", "knife_a"),
        ("take the jack plane", "plane"),
        ("1", "knife_a"),
        ("the second one", "plane"),
        ("Plane.", "plane"),
    ];
    for (answer, id) in answers {
        let mut play = Play::new(KNIVES);
        assert_eq!(play.reply("take jack"), "Which do you mean: the jack-knife or the jack plane?");
        let reply = play.reply(answer);
        assert!(play.holds(&format!("in({id}, ada)")), "{answer}: {reply}");
    }
}

#[test]
fn a_new_command_drops_the_question() {
    Play::new(KNIVES).check(
        r#"
        > take jack
        Which do you mean: the jack-knife or the jack plane?
        > i
        You are carrying nothing.
        > 2
        I don't know the word "2". Type "help" for the ones I do.
        "#,
    );
}

#[test]
fn namesakes_that_differ_are_numbered() {
    let urns = r#"
        [place.shed]
        [thing]
        urn_a = { name = "urn", in = "shed", look = "Plain." }
        urn_b = { name = "urn", in = "shed", look = "Cracked." }
    "#;
    let mut play = Play::new(urns);
    assert_eq!(play.reply("x urn"), "Which do you mean: the first urn or the second urn?");
    assert_eq!(play.reply("the second urn"), "Cracked.");
    assert_eq!(play.reply("x first urn"), "Plain.");
}

#[test]
fn names_in_reach_win_over_splitting_the_line() {
    let larder = pack(
        r#"
        [place.larder]
        [thing]
        snack = { name = "bread and butter", in = "larder" }
        key = { name = "key to the cellar", in = "larder" }
        lamp = { in = "larder" }
        "#,
    );
    Play::with(&larder, real_time(0), &["kit", "ada"]).check(
        "
        > take bread and butter
        You take some bread and butter.
        ada: Kit takes some bread and butter.
        > take lamp and key
        You take a lamp.
        You take a key to the cellar.
        ada: Kit takes a lamp.
        ada: Kit takes a key to the cellar.
        > give key to the cellar to Ada
        You give Ada a key to the cellar.
        ada: Kit gives you a key to the cellar.
        > drop lamp, bread and butter
        You drop a lamp.
        You drop some bread and butter.
        ada: Kit drops a lamp.
        ada: Kit drops some bread and butter.
        ",
    );
}

#[test]
fn articles_synonyms_abbreviations_and_case_name_the_same_act() {
    for line in ["take the lantern", "get a lamp", "pick lamp up", "TAKE  Lantern.", "tak lant"] {
        assert_eq!(Play::new(HOUSE).reply(line), "You take a lantern.", "{line}");
    }
    for line in ["stairs", "go stairs", "go to the loft", "climb the stairs"] {
        assert!(Play::new(HOUSE).reply(line).starts_with("You go to the loft."), "{line}");
    }
}

#[test]
fn slips_get_a_suggestion() {
    Play::new(HOUSE).check(
        r#"
        > tkae key
        I don't know the word "tkae". Did you mean "take"?
        > take lantren
        You see no "lantren" here. Did you mean "lantern"?
        > take coin
        You see no "coin" here.
        > drop
        Try "drop THING".
        > open key
        You can't open the iron key.
        > w
        You can't go that way.
        "#,
    );
}

#[test]
fn pronouns_mean_what_was_last_named() {
    let mut play = Play::with(&pack(HOUSE), real_time(0), &["ada", "bo"]);
    play.check(
        r#"
        > take it
        I'm not sure what "it" means here.
        bo> pronoun he
        You go by "he".
        ada: Bo goes by "he".
        > take key
        You take an iron key.
        bo: Ada takes an iron key.
        > give it to him
        You give Bo an iron key.
        bo: Ada gives you an iron key.
        > smile at her
        I'm not sure what "her" means here.
        > take it
        Bo has the iron key. You could ask for it.
        "#,
    );
}

#[test]
fn all_means_whatever_can_be_done() {
    Play::new(HOUSE).check(
        "
        > drop all
        There is nothing that you can drop.
        > take all
        You take an iron key.
        You take a lantern.
        > stairs
        You go to the loft.
        Loft
        You see a bag and a box.
        Exits: down.
        > take bag
        You take a bag.
        > put all in bag
        You put an iron key in the bag.
        You put a lantern in the bag.
        > take all
        You take a box.
        > drop all
        You drop a bag.
        You drop a box.
        > take all from bag
        You take an iron key from the bag.
        You take a lantern from the bag.
        ",
    );
}

#[test]
fn a_door_is_one_thing_from_both_sides() {
    Play::new(HOUSE).check(
        "
        > n
        The gate is closed.
        > open gate
        The gate is locked.
        > unlock gate
        You need the right key for the gate.
        > take key
        You take an iron key.
        > unlock gate with key
        You unlock the gate with the iron key.
        > open it
        You open the gate.
        You see nothing unusual about the gate. It is open.
        > north
        You go north.
        Vault
        Exits: south.
        > lock gate
        Close the gate first.
        > shut gate
        You close the gate.
        > s
        The gate is closed.
        ",
    );
}

#[test]
fn nothing_goes_inside_itself() {
    let mut play = Play::new(HOUSE);
    play.reply("stairs");
    play.reply("take bag and box");
    play.check(
        "
        > put bag in box
        The box is closed.
        > open box
        You open the box.
        You see nothing unusual about the box. It is open. In the box is a coin.
        > put bag in bag
        Nothing can go inside itself.
        > put bag in box
        You put a bag in the box.
        > put box in bag
        Nothing can go inside itself.
        ",
    );
}

#[test]
fn no_line_panics_or_goes_unanswered_or_breaks_a_rule() {
    let words: Vec<&str> = "take drop put give say ask open close unlock go x emote tell all it him them me the and , \
        in to from with for key lamp bag box coin gate bo stairs down n first 2 please ' \" : ? . { } {actor} [ ] \
        é İ ß 🎭 ’ “ ” \u{301} \u{1b}[2J 99999999999999999999"
        .split(' ')
        .collect();
    let house = pack(HOUSE);
    for seed in 0..10 {
        let mut dice = Seed(seed).dice("lines");
        let mut play = Play::with(&house, real_time(seed), &["ada", "bo"]);
        for _ in 0..300 {
            let mut line = words[dice.below(words.len()) % [13, words.len()][dice.below(2)]].to_string();
            for _ in 0..dice.below(6) {
                line.extend([[" ", " ", " ", ""][dice.below(4)], words[dice.below(words.len())]]);
            }
            let reply = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| play.reply(&line)));
            assert!(reply.is_ok_and(|reply| !reply.is_empty()), "seed {seed}: {line:?}");
            assert_eq!(play.sim.take_warnings(), [""; 0], "seed {seed}: {line:?}");
        }
    }
}

#[test]
fn all_can_leave_things_out() {
    let mut play = Play::new(HOUSE);
    assert_eq!(play.reply("take all but lmap"), "You see no \"lmap\" here. Did you mean \"lamp\"?");
    assert_eq!(play.reply("take all but key and lamp"), "There is nothing that you can take.");
    assert_eq!(play.reply("take everything except the key"), "You take a lantern.");
}

#[test]
fn a_door_names_its_exit() {
    for line in ["go through the gate", "enter gate", "go into vault"] {
        assert_eq!(Play::new(HOUSE).reply(line), "The gate is closed.", "{line}");
    }
}

#[test]
fn people_are_addressed_as_in_everyday_speech() {
    let mut play = Play::with(&pack(HOUSE), real_time(0), &["bo", "ada"]);
    play.reply("take key");
    play.players.reverse();
    let lines = [
        ("ask for the key", "You ask Bo for the iron key."),
        ("ask for the lamp", "Nobody has the lantern."),
        ("bo, give me the key", "You ask Bo for the iron key."),
        ("bo, give me a chance", "You say to Bo, \"give me a chance\""),
        ("ask bo about the vault", "You ask Bo about \"the vault\"."),
        ("ask for help", "You ask for a hint."),
        ("thank you, bo", "You say thank you to Bo."),
        ("hello there", "You say hello."),
    ];
    for (line, told) in lines {
        assert_eq!(play.reply(line).lines().next(), Some(told), "{line}");
    }
}
