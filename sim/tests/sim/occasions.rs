//! What only some characters know: given news, secrets and occasions.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_authoring::{Request, load};
use troupe_logic::Query;
use troupe_model::Event;
use troupe_sim::grounded::{self, Ground};
use troupe_sim::{Party, Sim};

use crate::grounded::played_grounded;
use crate::harness::{Play, check_replayable, journal, pack, played, rerun, try_load};
use crate::insight::ask;

/// The loft is two places from the quay, past a shed that a search would look in first. Cy never leaves the shed.
const PORT: &str = r#"
    start = "quay"
    stock.pace = 60
    day.length = 600
    place.quay = { exits = { north = "inn", east = "alley" }, offers = "company" }
    place.inn = { exits.south = "quay", offers = "beds" }
    place.alley.exits = { west = "quay", down = "shed", up = "loft" }
    place.shed.exits.up = "alley"
    place.loft.exits.down = "alley"
    cast.una = { norm.friendly = 60, routine = { home = "loft", work = "quay", evening = "quay" } }
    cast.olaf = { norm.friendly = 40, toward.una.relation = "friend" }
    cast.bo.toward.una.relation = "adversary"
    cast.cy = { in = "shed", facts = "no_small_talk", routine = { home = "shed", work = "shed", evening = "shed" } }
    occasion.party = { host = "una", place = "loft", day = 2 }
"#;

const HALL: &str = r#"
    day = {}
    stock.pace = 40
    place.hall = {}
    cast.una = { norm.friendly = 40 }
    cast.olaf = { norm.friendly = 40 }
    news.boat = { about = "hall", text = "the hall has been sold", known_to = "una" }
    news.debt = { about = "hall", text = "there is gold under the hall", is = "secret", known_to = "una" }
"#;

/// Each value of `Who` for which `condition` holds, in the world or in its minds.
fn who(sim: &Sim, condition: &str) -> Vec<String> {
    let theory = &pack("place.hall = {}").compiled.definitions.theory;
    let proofs = sim.prove(theory, &condition.parse::<Query>().unwrap()).unwrap();
    BTreeSet::from_iter(proofs.iter().map(|proof| proof.get("Who").unwrap().to_string()))
        .into_iter()
        .collect()
}

fn guests(story: &[Arc<Event>]) -> Vec<&str> {
    story.iter().filter(|event| event.act == "attend").filter_map(|event| event.actor.as_deref()).collect()
}

fn has_line(story: &[Arc<Event>], who: &str, class: &str) -> bool {
    let own = story.iter().filter(|event| event.actor.as_deref() == Some(who));
    own.flat_map(|event| &event.behaviour).any(|own| own == class)
}

#[track_caller]
fn assert_answers(play: &mut Play, question: &str, wanted: &str) {
    let read = play.reply(question) + &play.wait(8);
    assert!(read.contains(wanted), "{question}\n{read}");
}

#[test]
fn news_is_passed_on_and_a_secret_only_to_the_trusted() {
    let knowers = |more: &str, text: &str| {
        let (sim, _) =
            played(&pack(&HALL.replace("cast.una = { ", &format!("cast.una = {{ {more}"))), 1, 500, "");
        who(&sim, &format!("believes(Who, fact(hall, \"{text}\"))"))
    };
    assert_eq!(knowers("", "the hall has been sold"), ["olaf", "una"]);
    assert_eq!(knowers("", "there is gold under the hall"), ["una"]);
    assert_eq!(knowers("toward.olaf.relation = 'friend', ", "there is gold under the hall"), ["olaf", "una"]);
}

#[test]
fn a_question_draws_news_only_from_who_knows_it_and_no_secret_from_anybody() {
    let mut play = Play::new(&format!("{HALL}class.character.facts = 'no_small_talk'"));
    let mut ask =
        |who| (0..3).map(|_| play.reply(&format!("ask {who} about the hall")) + &play.wait(8)).collect();
    let (olaf, una): (String, String) = (ask("olaf"), ask("una"));
    assert!(!olaf.contains("sold") && !olaf.contains("gold"), "{olaf}");
    assert!(una.contains("has been sold") && !una.contains("gold"), "{una}");
}

#[test]
fn a_reload_keeps_what_was_given_and_a_push_changes_it() {
    let hall = format!("{HALL}class.character.facts = 'no_small_talk'");
    let mut play = Play::new(&hall);
    let episodes = |play: &Play| {
        let checkpoint = play.sim.mind("una").unwrap().checkpoint().unwrap();
        serde_json::from_slice::<serde_json::Value>(&checkpoint).unwrap()["sections"]["episodes"].clone()
    };
    assert_answers(&mut play, "ask una about the hall", "sold");
    play.wait(30);
    let before = episodes(&play);
    play.sim.restart(Party::Host(0)).unwrap();
    play.sim.settle();
    assert_eq!(episodes(&play), before);

    play.sim
        .push(pack(&hall.replace("been sold\", known_to = \"una", "been let\", known_to = \"olaf")).edition)
        .unwrap();
    play.wait(1);
    assert_eq!(who(&play.sim, "believes(Who, fact(hall, \"the hall has been let\"))"), ["olaf"]);
    assert!(!who(&play.sim, "believes(Who, fact(hall, \"the hall has been sold\"))").contains(&"una".into()));
}

#[test]
fn only_the_marked_case_of_an_action_is_shameful() {
    let mut play = Play::new(
        "place.hall = {}\ncast.una = {}\nthing.box.in = 'hall'\nthing.cup.in = 'hall'
        action.take.case.box = { when = 'Thing = box', is = 'shameful' }
        response.gasp = { on = 'shameful', do = 'say Thief!' }",
    );
    assert!(!(play.reply("take cup") + &play.wait(5)).contains("Thief"));
    assert_eq!(who(&play.sim, "liking(Who, ada, N), N < 0"), [""; 0]);
    assert_answers(&mut play, "take box", "Thief!");
    assert_eq!(who(&play.sim, "liking(Who, ada, N), N < 0"), ["una"]);
}

#[test]
fn a_friend_finds_the_party_an_adversary_declines_and_the_uninvited_never_hear() {
    let port = pack(PORT);
    assert!(port.doubts.is_none(), "{}", port.doubts.unwrap());
    for seed in 0..3 {
        let (sim, story) = played(&port, seed, 1700, "");
        assert_eq!(guests(&story), ["olaf"], "seed {seed}");
        assert_eq!(who(&sim, "knows_of(Who, party)"), ["bo", "olaf", "una"], "seed {seed}");
        assert!(story.iter().all(|event| event.place != "shed" || event.actor.as_deref() == Some("cy")));
        assert!(has_line(&story, "una", "greeting_guest"), "seed {seed}");
        let ended = story.iter().position(|event| event.act == "occasion_ends").unwrap();
        let (before, after) = story.split_at(ended);
        assert!(has_line(before, "una", "hosting_invitation"), "seed {seed}");
        assert!(after.iter().any(|event| event.text.contains("party yesterday evening")), "seed {seed}");
        assert!(after.iter().all(|event| !event.text.contains("holding")), "seed {seed}");
    }
}

#[test]
fn crashes_do_not_change_who_comes() {
    let (_, story) = check_replayable(&pack(&PORT.replace("day = 2", "day = 1")), 1, 480, "");
    assert!(story.iter().any(|line| line.contains("\"act\":\"attend\"")));
}

#[test]
fn all_that_is_said_of_news_and_occasions_is_grounded() {
    let port = format!("{PORT}news.boat = {{ about = 'cy', text = 'Cy has a boat', known_to = 'bo' }}");
    let findings = grounded::check(&journal(&pack(&port), 1, 1700, ""));
    assert_eq!(findings.ungrounded, 0, "{findings}");
    assert!(findings.count(Ground::Given) >= 3, "{findings}");
}

#[test]
fn a_market_comes_round_and_work_keeps_somebody_from_it() {
    let market = "occasion.market = { host = 'una', place = 'inn', time = 'afternoon', every = 2, known_to = ['olaf', 'cy'] }";
    let port = PORT
        .replace("length = 600", "length = 400")
        .replace("home = \"shed\", ", "")
        .replace("occasion.party", &format!("{market}\n# "));
    let (_, story) = played(&pack(&port), 1, 1200, "");
    let days = story.iter().filter(|event| event.act == "attend").map(|event| event.tick.0 / 400 + 1);
    assert_eq!((guests(&story), Vec::from_iter(days)), (vec!["olaf", "olaf"], vec![1, 3]));
}

#[test]
fn only_those_who_know_answer_a_player_who_can_then_attend() {
    let mut play = Play::new(
        "day.length = 900\nstock.pace = 60\nstart = 'hall'\nclass.character.facts = 'no_small_talk'
        place.hall.exits.up = 'loft'\nplace.loft.exits.down = 'hall'\ncast.bo = {}
        cast.una = { in = 'loft', norm.friendly = -10 }\ncast.olaf = { norm.friendly = 20, toward.una.relation = 'friend' }
        occasion.party = { host = 'una', place = 'loft', known_to = 'olaf' }",
    );
    for question in
        ["what party?", "when is the party?", "where is the party?", "are you going to the party?"]
    {
        play.reply(&format!("bo, {question}"));
        play.wait(6);
    }
    let replies =
        Vec::from_iter(play.story().into_iter().filter(|event| event.actor.as_deref() == Some("bo")));
    assert!(replies.iter().filter(|event| event.answers.is_some()).count() >= 4);
    assert!(replies.iter().all(|event| !event.text.contains("loft") && !event.text.contains("evening")));

    assert_answers(&mut play, "olaf, what party?", "Una is holding a party at the loft this evening");
    assert_answers(&mut play, "olaf, when is the party?", "this evening");
    assert_answers(&mut play, "olaf, where is the party?", "at the loft");
    assert_answers(&mut play, "olaf, who is coming?", " else ");
    assert_answers(&mut play, "olaf, are you going to the party?", "Una");
    assert_eq!(who(&play.sim, "believes(Who, coming(Who, party, 1))"), ["olaf"]);

    assert_answers(&mut play, "attend", "Nothing is being held here");
    play.reply("up");
    assert!(play.wait(620 - play.now()).contains("The party begins."));
    play.reply("join the party");
    assert!(play.holds("attended(party, ada, 1)") && play.holds("attended(party, olaf, 1)"));
    assert_answers(&mut play, "attend", "already");
    assert_answers(&mut play, "una, who came?", "Olaf");
}

#[test]
fn mistakes_are_located() {
    let many: String = (0..33)
        .map(|n| format!("news.n{n} = {{ about = 'bo', text = 'Bo is {n}', known_to = 'cy' }}\n"))
        .collect();
    let news = |keys: &str| format!("{PORT}news.debt = {{ {keys} }}");
    let cases = [
        (PORT.replace("host = \"una\"", "host = \"uma\""), "did you mean \"una\"?"),
        (PORT.replace("host = \"una\", ", ""), "has no host"),
        (PORT.replace("place = \"loft\", ", ""), "has no place"),
        (PORT.replace("place = \"loft\"", "place = \"left\""), "did you mean \"loft\"?"),
        (PORT.replace("day = 2", "day = 0"), "1000000"),
        (PORT.replace("day = 2", "time = 'evenin'"), "evening"),
        (PORT.replace("occasion.party", "occasion.inn"), "used twice"),
        (
            "place.hall = {}\ncast.una = {}\noccasion.party = { host = 'una', place = 'hall' }".into(),
            "needs a clock",
        ),
        (news("about = 'inn', text = 'the inn is shut'"), "nobody knows this news"),
        (news("about = 'bo', known_to = 'una'"), "has no words"),
        (news("text = 'Bo owes', known_to = 'una'"), "about nobody"),
        (news("about = 'bo', text = 'Bo owes', unknown_to_subject = true"), "nobody knows"),
        (
            news("about = 'bo', text = 'Bo owes', known_to = 'bo', unknown_to_subject = true"),
            "one or the other",
        ),
        (news("about = 'olav', text = 'Olaf owes', known_to = 'una'"), "did you mean \"olaf\"?"),
        (news("about = 'bo', text = 'Bo owes', known_to = ['una', 'olav']"), "did you mean \"olaf\"?"),
        (news("about = 'bo', text = 'Bo owes', known_to = 'una', is = 'secrit'"), "secret"),
        (news(&format!("about = 'bo', text = '{}', known_to = 'una'", "a ".repeat(200))), "at most 300"),
        (format!("{PORT}{many}"), "more than 32"),
    ];
    for (text, message) in cases {
        let Err(error) = try_load(&[("world.toml", &text)], &[]) else {
            panic!("no \"{message}\" in {text}")
        };
        let report = error.to_string();
        assert!(report.contains(message) && report.contains("world.toml:"), "{message}: {report}");
    }
}

#[test]
fn the_morning_after_a_party_its_guest_can_be_questioned() {
    let world = r#"
        start = "green"
        day.length = 600
        place.green = { exits.north = "inn", offers = "company" }
        place.inn = { exits.south = "green", offers = "beds" }
        action.smash = { typed = "break the window", is = "shameful", tell = "{actor} {break} the window." }
        cast.una.norm.friendly = 60
        cast.olaf.toward.una.relation = "friend"
        cast.bo.lies = "hide"
        cast.bo.toward.una.relation = "friend"
        cast.bo.thread.smash = { when = "tick < 30", rest = 9000, binding = 99, do = "break the window" }
        cast.una.thread.smash = { when = "attended(party, olaf, _)", rest = 9000, binding = 99, do = "break the window" }
        occasion.party = { host = "una", place = "inn" }
    "#;
    let minds = rerun(&journal(&pack(world), 1, 640, "60 ada bo, did you break the window?"), None, 640);
    let mut wrong = Vec::new();
    for (question, answer) in [
        ("who invited you?", "Una"),
        ("who invited you to the party?", "Una held a party"),
        ("how was the party?", "I went to Una's party. Una broke the window"),
        ("did you enjoy the party?", "Una broke the window"),
        ("where were you last night?", "I was in the inn yesterday evening"),
        ("where was Una last night?", "Una was in the inn yesterday evening"),
        ("who were you with last night?", "Una"),
        ("what did Una tell you?", "a party at the inn"),
        ("who lied?", "Bo lied about breaking the window"),
        ("did Bo lie to you?", "Bo lied about breaking the window"),
        ("has Una been lying?", "no lie"),
        ("what do you remember?", "broke the window"),
    ] {
        let (testimony, _) = ask(&minds, "olaf", question, None);
        if !testimony.text.contains(answer) {
            wrong.push(format!("{question} {} ({})", testimony.text, testimony.understood));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// For each seed: how many were told of the town's party, how many of those by somebody other than its host, and how many came.
fn town_party(set: &[String], seeds: u64) -> [Vec<usize>; 3] {
    let town = load(&Request { set: set.to_vec(), ..Request::of("town") }).unwrap();
    let (heard, mut counts) =
        ("heard(Who, occasion(party, Host, _, _, _, _), Teller)", [vec![], vec![], vec![]]);
    for seed in 1..=seeds {
        let (sim, story) = played_grounded(&town, seed, 3300, "");
        counts[0].push(who(&sim, heard).len());
        counts[1].push(who(&sim, &format!("{heard}, Teller \\= Host")).len());
        counts[2].push(guests(&story).len());
    }
    counts
}

fn median(counts: &[usize]) -> usize {
    let mut sorted = counts.to_vec();
    sorted.sort_unstable();
    sorted[(sorted.len() - 1) / 2]
}

#[test]
#[ignore = "plays two days of the town 60 times"]
fn news_of_the_towns_party_spreads_unless_its_host_is_shy_or_disliked() {
    let town = load(&Request::of("town")).unwrap();
    let host = town.edition.world.occasion["party"].host.as_ref().unwrap();
    let [heard, second_hand, came] = town_party(&[], 20);
    println!("outgoing: heard {heard:?}, second-hand {second_hand:?}, came {came:?}");
    assert!(median(&heard) >= 12 && median(&came) >= 5 && came.iter().all(|count| *count < 24));
    assert!(3 * second_hand.iter().sum::<usize>() >= heard.iter().sum());
    assert!(BTreeSet::from_iter(&heard).len() > 2 && BTreeSet::from_iter(&came).len() > 2);
    for change in [format!("{host}.norm.friendly=-50"), format!("stock.toward.{host}.relation=adversary")] {
        let [fewer_heard, _, fewer_came] = town_party(std::slice::from_ref(&change), 20);
        println!("{change}: heard {fewer_heard:?}, came {fewer_came:?}");
        assert!(median(&fewer_heard) < median(&heard) && median(&fewer_came) < median(&came), "{change}");
    }
}

#[test]
fn a_host_does_not_invite_those_who_know() {
    let invitations = |known_to: &str| {
        let hall =
            format!("{HALL}occasion.party = {{ host = 'una', place = 'hall', known_to = [{known_to}] }}");
        let (_, story) = played(&pack(&hall), 1, 400, "");
        story.iter().filter(|event| event.text.contains("holding a party")).count()
    };
    assert_eq!([invitations(""), invitations("'olaf'")], [1, 0]);
}

#[test]
fn a_host_leaves_a_chat_for_her_occasion() {
    // The afternoon begins at tick 200, when the chat has hardly begun.
    let text = "day.length = 600
        start = 'hall'
        place.hall.exits.up = 'loft'
        place.loft.exits.down = 'hall'
        cast.una = { facts = 'no_small_talk', routine.work = 'hall' }
        cast.olaf = { facts = 'no_small_talk', thread.talk = { when = 'tick > 170, together(Me, Who), Who = una', binding = 99, rest = 20, do = { call = 'invite' } } }
        occasion.party = { host = 'una', place = 'loft', time = 'afternoon' }"
        ;
    let (_, story) = played(&pack(text), 1, 300, "");
    let first = |act: &str| story.iter().find(|event| event.act == act).unwrap().tick.0;
    assert!(first("accept") < first("noon"));
    assert!(first("go") < first("noon") + 20, "she left at tick {}", first("go"));
}

#[test]
fn a_host_who_is_at_the_place_already_stays_when_the_occasion_begins() {
    let pack = pack(
        "start = 'yard'
        day.length = 300
        place.yard = { exits.north = 'kitchen', offers = 'company' }
        place.kitchen.exits.south = 'yard'
        cast.una = { in = 'kitchen', routine = { home = 'kitchen', work = 'kitchen' } }
        occasion.supper = { host = 'una', place = 'kitchen' }",
    );
    for seed in 1..=3 {
        let (_, story) = played(&pack, seed, 215, "");
        assert!(story.iter().any(|event| event.act == "occasion_begins"), "seed {seed}");
        assert!(story.iter().all(|event| event.act != "go"), "seed {seed}");
    }
}

#[test]
fn a_role_is_a_post_only_for_somebody_who_has_no_routine() {
    let world = pack(
        "day = {}\nplace = { shop = {}, pub = {} }\nstart = 'shop'\nthread.yawn = { role = 'clerk', say = '*yawns' }
        cast = { una.role = 'clerk', olaf = { role = 'clerk', routine.work = 'shop' } }",
    );
    let (sim, query) = (played(&world, 1, 2, "").0, "on_duty(Who, evening, pub)".parse::<Query>().unwrap());
    let proofs = sim.prove(&world.compiled.definitions.theory, &query).unwrap();
    assert_eq!(Vec::from_iter(proofs.iter().map(|proof| proof.get("Who").unwrap().to_string())), ["una"]);
}
