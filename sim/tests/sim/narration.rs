//! How one event reads to its actor, its target and an onlooker.

use crate::harness::{Play, pack, real_time};

fn three(text: &str) -> Play {
    Play::with(&pack(text), real_time(0), &["kit", "ada", "bo"])
}

#[test]
fn spelling_or_the_pack_decides_the_article() {
    let things = [
        ("name = 'The Blue Ledger'", "The Blue Ledger"),
        ("name = 'apple'", "an apple"),
        ("name = 'hourglass'", "an hourglass"),
        ("name = 'water'", "some water"),
        ("name = 'scissors'", "some scissors"),
        ("name = 'unicorn'", "a unicorn"),
        ("name = 'unimportant note'", "an unimportant note"),
        ("name = 'X-ray', article = 'an'", "an X-ray"),
    ];
    for (keys, told) in things {
        let room = pack(&format!("place.hall = {{}}\nthing.item = {{ in = 'hall', {keys} }}"));
        Play::with(&room, real_time(0), &["kit", "ada"]).check(&format!(
            "
            > look
            Hall
            You see {told}. Ada is here.
            There is no obvious way out.
            > take item
            You take {told}.
            ada: Kit takes {told}.
            > drop item
            You drop {told}.
            ada: Kit drops {told}.
            "
        ));
    }
}

#[test]
fn a_name_is_singular_though_its_pronoun_is_they() {
    let purse = r#"
        place.hall = {}
        thing.coin.in = "hall"
        [action.give.case.proudly]
        tell = "{actor} {give} {Whom} {a Thing}. {They} {be} proud, and {actor} {be} poor."
    "#;
    let mut play = three(purse);
    play.reply("take coin");
    play.check(
        "
        > give ada coin
        You give Ada a coin. You are proud, and you are poor.
        ada: Kit gives you a coin. They are proud, and Kit is poor.
        bo: Kit gives Ada a coin. They are proud, and Kit is poor.
        ",
    );
}

#[test]
fn reflexives_and_possessives_follow_the_reader() {
    let barber = r#"
        place.hall = {}
        thing.mice = { in = "hall", plural = true }
        thing.cats.in = "hall"
        action.comb = { typed = "comb {Whom}", tell = "{actor} {comb} {Whom's} hair. {Whom} {purr}." }
    "#;
    let mut play = three(barber);
    play.check(
        "
        > kick me
        You kick yourself.
        ada: Kit kicks themselves.
        bo: Kit kicks themselves.
        > comb ada
        You comb Ada's hair. Ada purrs.
        ada: Kit combs your hair. You purr.
        bo: Kit combs Ada's hair. Ada purrs.
        > comb myself
        You comb your hair. You purr.
        ada: Kit combs their hair. Kit purrs.
        bo: Kit combs their hair. Kit purrs.
        ",
    );
    assert!(play.reply("comb cats").starts_with("You comb the cats' hair. The cats purr."));
    assert!(play.reply("comb mice").starts_with("You comb the mice's hair. The mice purr."));
}

#[test]
fn things_that_are_alike_are_counted() {
    let pairs =
        [("coin", "coins"), ("box of pins", "boxes of pins"), ("toy mouse", "toy mice"), ("piano", "pianos")];
    for (one, two) in pairs {
        let thing = format!("{{ name = '{one}', in = 'hall' }}");
        let seen =
            Play::new(&format!("place.hall = {{}}\nthing.p = {thing}\nthing.q = {thing}")).reply("look");
        assert!(seen.contains(&format!("You see two {two}.")), "{seen}");
    }
}

#[test]
fn what_a_player_types_stays_text() {
    let lines = [
        ("say {actor} {die} [{Whom}] }{", "Kit says, \"{actor} {die} [{Whom}] }{\""),
        ("say a\u{1b}[2Jb\u{8}\u{202e}c\r\nBo dies.", "Kit says, \"a[2Jbc  Bo dies.\""),
        ("say \"well\"", "Kit says, \"well\""),
        ("\"well\"", "Kit says, \"well\""),
        ("'tis so", "Kit says, \"tis so\""),
        ("say \"a\" or \"b\"", "Kit says, \"'a' or 'b'\""),
        ("say cafe\u{301} 🎭?", "Kit asks, \"café 🎭?\""),
        ("emote gives {#ada} a coin.", "* Kit gives {#ada} a coin."),
    ];
    let mut play = three("place.hall = {}");
    for (line, heard) in lines {
        let read = play.reply(line);
        assert_eq!(
            read.lines().skip(1).collect::<Vec<_>>(),
            [format!("ada: {heard}"), format!("bo: {heard}")]
        );
    }
}

#[test]
fn a_character_repeats_a_players_braces_as_text() {
    let parrot = r#"
        place.hall = {}
        [cast.polly.response.echo]
        hears = "cracker"
        do = [{ say = "{Words}" }, { say = "*mouths {Words}" }]
    "#;
    let mut play = Play::new(parrot);
    play.wait(3);
    let read = play.reply("say [{Who}] cracker {") + &play.wait(6);
    assert!(read.contains("Polly says, \"[{Who}] cracker {\""), "{read}");
    assert!(read.contains("Polly mouths [{Who}] cracker {."), "{read}");
}

#[test]
fn a_characters_name_is_proper_in_a_script_without_capitals() {
    for (name, told) in [("花子", "花子"), ("דנה", "דנה"), ("old porter", "the old porter")] {
        let read = Play::new(&format!("place.hall = {{}}\ncast.nan.name = '{name}'")).reply("smile at nan");
        assert!(read.starts_with(&format!("You smile at {told}.")), "{read}");
    }
}
