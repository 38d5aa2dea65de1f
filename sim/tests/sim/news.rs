//! How news travels, whom it convinces, and what it does to relationships.

use std::sync::Arc;

use troupe_language::Report;
use troupe_model::Event;

use crate::harness::{check_replayable, pack, played};
use crate::insight::HAMLET;

fn story(more: &str, seed: u64, ticks: u64, script: &str) -> Vec<Arc<Event>> {
    played(&pack(&format!("{more}\n{HAMLET}")), seed, ticks, script).1
}

fn report(event: &Event) -> Option<&Report> {
    event.meaning.as_ref()?.report.as_ref()
}

fn is_by(event: &Event, who: &str) -> bool {
    event.actor.as_deref() == Some(who)
}

/// `who`'s first line that has `words`.
#[track_caller]
fn line<'a>(story: &'a [Arc<Event>], who: &str, words: &str) -> &'a Arc<Event> {
    let found =
        story.iter().find(|event| is_by(event, who) && event.words().is_some() && event.text.contains(words));
    found.unwrap_or_else(|| panic!("{who} never says {words:?}:\n{}", told(story)))
}

/// The class of the line that answers `event`.
#[track_caller]
fn reply_to<'a>(story: &'a [Arc<Event>], event: &Event) -> &'a str {
    let reply = story.iter().find(|reply| reply.answers == Some(event.seq));
    reply.unwrap_or_else(|| panic!("nobody answers {:?}:\n{}", event.text, told(story))).behaviour[0].as_str()
}

fn told(story: &[Arc<Event>]) -> String {
    let acts = story.iter().filter(|event| event.act != "gesture");
    acts.map(|event| format!("{} {}\n", event.tick.0, event.text)).collect()
}

const RELAY: &str = "20 director nan go shop\n300 director tom go mill";

#[test]
fn news_goes_from_a_witness_through_a_teller_and_comes_back_to_the_player() {
    let script =
        format!("5 ada break the window\n{RELAY}\n500 director tom go shop\n600 ada east\n602 ada east");
    for seed in 0..3 {
        let story = story("", seed, 700, &script);
        let (first, second) =
            (line(&story, "nan", "Ada broke the window"), line(&story, "tom", "Ada broke the window"));
        assert_eq!((report(first).unwrap().tick, &report(first).unwrap().teller), (5, &None));
        assert!(second.text.contains("Nan") && second.place == "mill", "{}", second.text);
        assert!(["condemning", "asking_why"].contains(&reply_to(&story, first)));
        assert!(line(&story, "wyn", "ou broke the window").text.contains("Tom"));
        let tellings =
            story.iter().filter(|event| is_by(event, "nan") && event.text.contains("Ada broke the window"));
        assert_eq!(tellings.filter(|event| event.behaviour[0] == "gossip").count(), 1);
    }
}

#[test]
fn what_a_player_says_travels_and_stays_text() {
    let script = format!("5 ada nan, there is a {{dragon}} in the \"woods\"\n{RELAY}");
    let story = story("", 1, 600, &script);
    assert!(line(&story, "tom", "Ada said 'there is a dragon in the woods'").text.contains("Nan"));
}

#[test]
fn a_players_claim_about_a_stranger_is_passed_on_by_name() {
    let story = story("", 1, 290, &format!("5 ada nan, wyn is a thief\n{RELAY}"));
    assert!(line(&story, "nan", "Wyn is a thief").text.contains("Ada"));
}

#[test]
fn memory_and_relationships_survive_crashes() {
    let script = "5 ada break the window\n8 ada kick nan\n20 director nan go shop\n150 ada east\n200 ada tom, what do you think of me?";
    let (_, story) = check_replayable(&pack(HAMLET), 1, 220, script);
    assert!(story.iter().any(|event| event.contains("Ada kicked me")), "{story:#?}");
}

#[test]
fn an_adversary_is_doubted_and_not_repeated() {
    let story = story(
        "cast.tom.toward.nan.relation = 'adversary'",
        1,
        600,
        &format!("5 ada break the window\n{RELAY}"),
    );
    assert_eq!(reply_to(&story, line(&story, "nan", "Ada broke the window")), "doubting");
    assert!(!story.iter().any(|event| is_by(event, "tom") && event.text.contains("Ada broke")));
}

#[test]
fn a_secret_is_told_only_to_the_trusted() {
    let is_told = |more: &str| {
        let story = story(more, 1, 290, &format!("5 ada get engaged\n{RELAY}"));
        story.iter().any(|event| is_by(event, "nan") && event.text.contains("Ada got engaged"))
    };
    assert!(!is_told(""));
    assert!(is_told("cast.nan.toward.tom.relation = 'friend'"));
}

/// Nan breaks the window with nobody by, and Ada asks her about it.
const VANDAL: &str =
    "cast.nan.thread.smash = { when = 'tick < 30', rest = 9000, binding = 99, do = 'break the window' }";

#[test]
fn only_a_character_whose_file_allows_it_lies() {
    let answer = |more: &str| {
        let story = story(&format!("{VANDAL}\n{more}"), 1, 80, "60 ada nan, did you break the window?");
        story
            .iter()
            .find(|event| event.answers.is_some() && event.text.contains("window"))
            .unwrap()
            .text
            .clone()
    };
    assert!(answer("").contains("I broke the window"));
    assert!(answer("cast.nan.lies = 'hide'").contains("I didn't break the window"));
    let blaming = "cast.nan.lies = 'blame'\ncast.nan.toward.wyn.relation = 'adversary'";
    assert!(answer(blaming).to_lowercase().contains("wyn broke the window"));
}

#[test]
fn a_character_who_lies_to_win_sends_a_rival_to_the_wrong_place() {
    let wanting = "thing.cake.in = 'mill'
        cast.nan.goal.tea = { want = 'holds(Me, cake)', called = 'have the cake' }
        cast.nan.knows = { places = ['shop', 'mill'], facts = 'in(cake, mill)' }";
    for (more, place) in [
        ("", "mill"),
        ("cast.nan.lies = 'win'", "shop"),
        ("cast.nan.lies = 'win'\ncast.nan.toward.ada.relation = 'friend'", "mill"),
    ] {
        let story = story(&format!("{wanting}\n{more}"), 1, 30, "0 ada look\n14 ada nan, where is the cake?");
        line(&story, "nan", &format!("cake was in the {place}"));
    }
}

#[test]
fn a_chat_is_finished_though_a_goal_arises_in_it() {
    let hungry = "thing.cake.in = 'yard'
        cast.kit.in = 'yard'
        action.peckish = { when = 'plays(nan, chat), not hungry(nan)', after = 4, then = 'hungry(nan)' }
        cast.nan.goal.tea = { when = 'hungry(Me)', want = 'holds(Me, cake)', called = 'have the cake' }";
    let story = story(hungry, 1, 200, "");
    let acts = story.iter().filter(|event| is_by(event, "nan")).map(|event| event.act.as_str());
    let acts: Vec<&str> = acts.filter(|act| ["stop", "take"].contains(act)).take(2).collect();
    assert_eq!(acts, ["stop", "take"], "{}", told(&story));
}

#[test]
fn a_witness_catches_a_liar_out_and_that_is_news() {
    let script = "50 ada nan, did you break the window?\n70 director kit go shop";
    let more = format!(
        "{VANDAL}\ncast.nan.lies = 'hide'\ncast.kit = {{ name = 'Kit', in = 'yard', pronoun = 'he' }}"
    );
    let story = story(&more, 1, 400, script);
    line(&story, "nan", "I didn't break the window");
    line(&story, "kit", "lied about breaking the window");
}

#[test]
fn neither_a_lie_about_a_secret_nor_a_question_about_the_present_gives_it_away() {
    let more = "cast.nan.thread.elope = { when = 'tick < 30', rest = 9000, binding = 99, do = 'get engaged' }
                cast.nan.lies = 'hide'
                cast.kit.in = 'yard'";
    let engaged = story(more, 1, 40, "").iter().find(|event| event.act == "elope").unwrap().tick.0;
    let script = format!(
        "{} ada kit, what is nan doing?\n{} ada nan, what are you doing?\n60 ada nan, did you get engaged?\n\
         80 ada kit, what do you think of nan?\n100 ada kit, what do you know about nan?",
        engaged + 1,
        engaged + 2
    );
    let story = story(more, 1, 120, &script);
    let mut mentions = story.iter().filter(|event| {
        event.source != "player" && event.words().is_some_and(|words| words.contains("engaged"))
    });
    assert!(
        mentions.next().is_some_and(|denial| denial.text.contains("didn't get engaged")),
        "{}",
        told(&story)
    );
    assert_eq!(mentions.count(), 0, "{}", told(&story));
}

#[test]
fn nobody_believes_in_a_kick_that_they_never_felt_or_gave() {
    let story = story(
        "",
        1,
        60,
        "5 ada nan, tom kicked you\n25 ada nan, you kicked tom\n45 ada nan, who do you dislike?",
    );
    let replies = story
        .iter()
        .filter(|event| event.act == "say" && is_by(event, "ada"))
        .map(|line| reply_to(&story, line));
    assert_eq!(Vec::from_iter(replies), ["never_happened", "refuting", "circle_empty"]);
}

#[test]
fn a_slip_in_a_class_of_news_is_noticed() {
    let warnings = pack(&HAMLET.replace("\"shameful\"", "\"shamefull\"")).doubts.unwrap().to_string();
    assert!(warnings.contains("did you mean \"shameful\"?"), "{warnings}");
}

#[test]
fn a_false_rumour_is_put_right_by_a_witness() {
    let script = "5 ada break the window\n20 ada east\n22 ada tom, i didn't break the window\n40 director nan go shop\n\
                  45 ada west\n300 ada east\n302 ada tom, did i break the window?";
    let story = story("cast.tom.toward.nan.relation = 'friend'", 1, 330, script);
    let answer =
        story.iter().rfind(|event| is_by(event, "tom") && event.text.contains("the window")).unwrap();
    assert!(
        answer.tick.0 > 300 && answer.text.contains("Nan") && answer.text.contains("ou broke"),
        "{}",
        told(&story)
    );
}

#[test]
fn a_flood_of_claims_does_not_drive_out_what_was_seen() {
    let claims = (0..150).map(|n| format!("{} ada nan, there is a dragon in field {n}\n", 20 + 2 * n));
    let script =
        format!("5 ada break the window\n{}400 ada nan, who broke the window?", String::from_iter(claims));
    let (sim, story) = played(&pack(HAMLET), 1, 420, &script);
    assert!(line(&story, "nan", "ou broke the window").tick.0 >= 400);
    let checkpoint = String::from_utf8(sim.mind("nan").unwrap().checkpoint().unwrap()).unwrap();
    assert!((10..=40).contains(&checkpoint.matches("a dragon in field").count()), "{checkpoint}");
}

#[test]
fn a_witness_to_a_kick_steps_in_and_only_one_does() {
    let more = "cast.kit = { name = 'Kit', in = 'yard' }\ncast.lou = { name = 'Lou', in = 'yard' }";
    let story = story(more, 1, 40, "5 ada kick nan");
    let rebukes =
        story.iter().filter(|event| event.meaning.as_ref().is_some_and(|said| said.intent == "rebuke"));
    assert_eq!(rebukes.count(), 1, "{}", told(&story));
    assert!(story.iter().any(|event| event.act == "comfort" && event.target.as_deref() == Some("nan")));
}

#[test]
fn a_grudge_outlasts_the_mood_and_can_be_mended_unless_the_author_has_spoken() {
    let kicks = "5 ada kick nan\n10 ada kick nan\n15 ada kick nan\n20 ada east\n";
    let amends =
        (0..6).map(|n| format!("{0} ada nan, i am sorry\n{1} ada hug nan\n", 710 + 310 * n, 720 + 310 * n));
    let answer = |more: &str, script: &str, tick: u64| {
        let script = format!("{kicks}700 ada west\n{script}{tick} ada nan, please follow me");
        let story = story(more, 1, tick + 10, &script);
        let reply =
            story.iter().find(|event| event.tick.0 >= tick && is_by(event, "nan") && event.words().is_some());
        reply.unwrap().behaviour[0].to_string()
    };
    assert_eq!(answer("", "", 710), "refuses_for");
    assert_eq!(answer("", &String::from_iter(amends), 2600), "agreed");
    assert_ne!(answer("cast.nan.toward.ada.relation = 'friend'", "", 702), "refuses_for");
}

#[test]
fn a_character_speaks_up_at_what_is_done_to_it_or_to_its_things() {
    let hall = pack(
        "place.hall = {}
        cast.nan = { autonomy = 'reactive', voice = { taken_aback = 'Well!', possessive = 'That is mine!' } }
        thing.drum = { in = 'hall', facts = 'owner(nan)' }
        thing.gong.in = 'hall'
        action.daub = { typed = 'daub {What:any}', is = 'newsworthy', tell = '{actor} {daub} {What}.' }",
    );
    let (_, story) = played(&hall, 1, 80, "1 ada look\n10 ada daub gong\n25 ada daub drum\n50 ada daub nan");
    let said = story
        .iter()
        .filter(|event| is_by(event, "nan") && event.tick.0 >= 10)
        .filter_map(|event| event.words());
    assert_eq!(Vec::from_iter(said.map(|words| words.as_str())), ["That is mine!", "Well!"]);
}

#[test]
fn the_subject_of_news_knows_it_unless_the_author_says_otherwise() {
    for (keys, class) in [("is = 'shameful'", "found_out"), ("unknown_to_subject = true", "news_to_me")] {
        let news =
            format!("news.fare = {{ about = 'wyn', text = 'Wyn owes a fare', known_to = 'nan', {keys} }}");
        let story = story(&news, 1, 600, RELAY);
        assert_eq!(line(&story, "nan", "Wyn owes a fare").behaviour[0], "passing_on");
        assert_eq!(reply_to(&story, line(&story, "tom", "ou owe a fare")), class);
    }
}

#[test]
fn nobody_is_doubted_on_their_own_news() {
    let news = "news.going = { about = 'nan', text = 'Nan retires on Friday' }
                cast.tom.toward.nan.relation = 'adversary'";
    let story = story(news, 1, 600, RELAY);
    assert_eq!(reply_to(&story, line(&story, "nan", "I retire on Friday")), "enlightened");
    assert_eq!(line(&story, "tom", "retires on Friday").behaviour[0], "first_hand");
}

#[test]
fn a_chat_has_its_own_opening_and_ending_unless_the_pack_has_written_them() {
    let edges = |more: &str| {
        let story = story(&format!("cast.kit.in = 'yard'\n{more}"), 1, 140, "");
        ["invite", "accept", "stop"].map(|act| {
            let words = story.iter().find(|event| event.act == act).unwrap().words().unwrap();
            words.replace("Nan", "{Who}").replace("Kit", "{Who}")
        })
    };
    let library = include_str!("../../../worlds/library/fallback/chats.toml");
    let (_, successors) = library.split_once("chat_opening =").unwrap();
    for words in edges("") {
        assert!(successors.contains(&words), "{words}");
    }
    let own =
        "stock.voice.invitation = 'Ciao.'\nstock.voice.accepting = 'Si.'\nstock.voice.stopping = 'Basta.'";
    assert_eq!(edges(own), ["Ciao.", "Si.", "Basta."]);
}

#[test]
fn small_talk_that_is_a_question_is_answered_as_one() {
    let story =
        story("cast.kit.in = 'yard'\nstock.voice.small_talk = 'Is the pump still crooked?'", 1, 100, "");
    let question = story.iter().find(|event| event.text.contains("pump")).unwrap();
    assert_eq!(reply_to(&story, question), "pondering");
}

#[test]
fn nobody_chats_with_somebody_who_has_just_wronged_them() {
    let more = "cast.kit = { in = 'yard', thread.lash = { when = 'tick < 30', rest = 9000, binding = 99, do = 'kick nan' } }";
    let story = story(more, 1, 300, "60 director kit do invite with nan");
    assert_eq!(line(&story, "nan", "ou kicked me").act, "decline", "{}", told(&story));
}
