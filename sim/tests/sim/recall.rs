//! What characters say of the past, and of the people in it.

use crate::answers::{converse, parish, replies, sample};
use crate::harness::{Play, check_replayable, deeds, pack, played, try_load};

/// A clock whose parts last 200 ticks each.
const CLOCK: &str = r#"
    facts = "time(morning)"
    action.dusk = { when = "time(morning)", after = 200, then = "not time(_), time(evening)", tell = "Dusk." }
    action.dawn = { when = "time(evening)", after = 200, then = "not time(_), time(morning)", tell = "Dawn." }
"#;

/// A puzzle that is reset, with the coin in the other jar.
const JARS: &str = r#"
    start = "shop"
    place.shop.look = "A shop."
    class.jar.is = "scenery"
    thing.red_jar = { is = "jar", in = "shop", facts = "full" }
    thing.blue_jar = { is = "jar", in = "shop" }
    thing.till = { is = "scenery", in = "shop" }
    cast.nan = { name = "Nan", in = "shop", pronoun = "she", pace = 100000 }
    cast.tom = { name = "Tom", in = "shop", pronoun = "he", role = "visitor" }
    action.search = { typed = "search {Jar:jar}", tell = "{actor} {search} {Jar}.", case.found = { when = "full(Jar)", then = "not full(Jar), found" } }
    action.fill = { typed = "fill {Thing:thing}", needs = "found", then = "paid", tell = "{actor} {fill} {Thing}." }
    action.reset = { when = "paid, not twice", after = 60, then = "not paid, not found, full(blue_jar), twice", tell = "All is as it was." }
    [problem.coin]
    in = "shop"
    solved = "paid"
    difficulty = "easy"
    hints = [{ fact = "coins rattle" }]
    state.found = { when = "found", hints = [{ fact = "the till is empty" }] }
"#;

#[test]
fn the_winner_the_loser_and_a_bystander_know_who_won() {
    let mut play = parish("thing.slate = { is = 'noughts_board', in = 'belfry' }\n");
    play.reply("play noughts with nan");
    play.wait(5);
    play.reply("resign");
    play.wait(10);
    converse(
        &mut play,
        &[
            ("nan, who won?", "recounted", "I beat you"),
            ("nan, did you win?", "affirmed", "I beat you"),
            ("nan, did you lose?", "corrected", "I beat you"),
            ("tom, who won the game?", "recounted", "Nan beat you"),
            ("tom, did I lose?", "affirmed", "Nan beat you"),
        ],
    );
}

#[test]
fn news_with_no_actor_is_remembered_and_other_scenery_is_not() {
    let mut play = parish(
        "action.fall = { is = 'newsworthy', in = 'belfry', when = 'in(nan, belfry)', after = 3, tell = 'The old beam falls, with a crash.' }
        action.creak = { in = 'belfry', when = 'in(nan, belfry)', after = 5, tell = 'The floor creaks.' }\n",
    );
    converse(&mut play, &[("nan, what happened?", "recounted", "the old beam fell")]);
    assert!(play.story().iter().all(|event| !event.text.contains("creaked")));
}

#[test]
fn a_recount_is_said_and_understood() {
    let mut play = parish("recount.ring = ['{actor} {sound} {Bell}', '{actor} {make} a din']\n");
    play.reply("ring tenor");
    converse(&mut play, &[("nan, who made a din?", "recounted", "you sounded the tenor bell")]);
}

#[test]
fn a_bad_recount_is_a_located_mistake() {
    for (recount, words) in
        [("tke = '{actor} {take} it'", "take"), ("take = '{actor} {take} {Loot}'", "no clause")]
    {
        let text = format!("format = 1\nstart = 'yard'\nplace.yard.look = 'x'\nrecount.{recount}\n");
        let error = try_load(&[("world.toml", text)], &[]).err().expect("it is a mistake").to_string();
        assert!(error.contains("world.toml:4") && error.contains(words), "{error}");
    }
}

#[test]
fn deeds_are_told_in_order_and_by_their_day() {
    let mut play = parish(CLOCK);
    converse(
        &mut play,
        &[("nan, please take the key", "take", ""), ("nan, please drop the key", "drop", "")],
    );
    play.wait(400);
    converse(&mut play, &[("nan, please ring the tenor bell", "ring", "")]);
    play.wait(50);
    let told = replies(&mut play, "nan, what did you do yesterday?").remove(0);
    assert!(told.text.contains("esterday morning I took the key, and then dropped it"), "{}", told.text);
    assert_eq!(told.meaning.as_ref().unwrap().sentences().filter(|one| one.report.is_some()).count(), 2);
    converse(
        &mut play,
        &[
            ("nan, and this morning?", "own_doings", "I rang the tenor bell this morning"),
            ("nan, what did you do yesterday evening?", "nothing_done", ""),
            ("tom, who rang the tenor bell?", "recounted", "Nan rang the tenor bell this morning"),
            ("tom, where was that?", "stated", "in the belfry"),
            ("tom, when was that?", "stated", "this morning"),
            ("tom, who told you?", "witnessed", ""),
            ("tom, have we met?", "met_before", "yesterday morning"),
        ],
    );
}

#[test]
fn a_habit_cites_its_occasions() {
    let mut play = parish(CLOCK);
    for round in 0..3 {
        let class = if round == 0 { "habit_unknown" } else { "no_habit" };
        converse(
            &mut play,
            &[
                ("tom, does Nan always ring the tenor bell?", class, ""),
                ("nan, please ring the tenor bell", "ring", ""),
            ],
        );
        play.wait(if round < 2 { 370 } else { 50 });
    }
    converse(
        &mut play,
        &[
            ("tom, what does Nan usually do?", "stated", "Nan is always ringing the tenor bell"),
            (
                "tom, how do you know?",
                "occasions_seen",
                "the day before yesterday, yesterday morning and this morning",
            ),
        ],
    );
}

#[test]
fn what_a_player_has_said_is_found_and_credited_to_her() {
    let mut play = parish("cast.wyn = { name = 'Wyn', in = 'yard' }\n");
    for line in ["nan, there is a dragon in the woods", "nan, Wyn is a thief", "nan, Tom is a cheat"] {
        replies(&mut play, line);
    }
    converse(
        &mut play,
        &[
            (
                "nan, what do you know about the dragon?",
                "recounted",
                "you said 'there is a dragon in the woods'",
            ),
            ("nan, is Wyn a thief?", "recalled", "Wyn is a thief"),
            ("nan, who told you?", "told_by_you", ""),
            ("nan, what have you heard about Tom?", "recalled", "Tom is a cheat"),
            ("nan, what have you heard about the key?", "nothing_heard", ""),
        ],
    );
}

#[test]
fn a_grudge_outlasts_the_mood_and_can_be_mended() {
    let mut play = sample("pyramid");
    for _ in 0..3 {
        play.reply("kick harker");
        play.wait(5);
    }
    play.wait(300);
    converse(
        &mut play,
        &[
            ("say hello", "reproaching", "you kicked me"),
            ("harker, are you still angry with me?", "grudge", "you kicked me"),
            ("harker, please push the south wall", "refuses_for", "you kicked me"),
            ("ask harker for map", "refuses_for", "you kicked me"),
            ("harker, do you trust me?", "mistrusting_for", "you kicked me"),
            ("harker, I am sorry", "unforgiving", ""),
        ],
    );
    for _ in 0..2 {
        play.wait(310);
        replies(&mut play, "harker, I am sorry");
        play.reply("comfort harker");
    }
    play.wait(60);
    converse(
        &mut play,
        &[
            ("harker, have you forgiven me?", "forgiven", ""),
            ("harker, please push the south wall", "push", ""),
        ],
    );
}

#[test]
fn a_witness_can_say_how_a_puzzle_was_solved() {
    let mut play = Play::new(JARS);
    play.wait(5);
    converse(&mut play, &[("nan, how was it done?", "method_unknown", "")]);
    play.reply("search red jar");
    play.reply("fill till");
    converse(
        &mut play,
        &[("nan, how did I solve it?", "method", "you searched the red jar, and then filled the till")],
    );
}

#[test]
fn a_visitor_solves_a_puzzle_again_without_hints() {
    let (pack, script) = (pack(JARS), "3 ada search red jar\n6 ada fill till\n");
    let (_, story) = played(&pack, 1, 110, script);
    assert_eq!(
        deeds(&story, "tom", &["search", "fill"]),
        ["search(red_jar)", "search(blue_jar)", "fill(till)"]
    );
    assert!(story.iter().all(|event| event.source != "hint" || event.actor.as_deref() != Some("nan")));
    check_replayable(&pack, 1, 110, script);
}
