//! Crowds: minds that decide at set times, a host that cannot keep up, and copies of the village.

use std::collections::{BTreeMap, BTreeSet};

use troupe_authoring::LoadedPack;
use troupe_authoring::starter::{self, Files};
use troupe_model::render::{BridgeToRenderer, Hello};
use troupe_sim::Sim;

use crate::harness::{Play, check_replayable, pack, played, real_time, try_load};

fn loaded(files: Files, set: &[&str]) -> LoadedPack {
    let files: Vec<_> = files
        .iter()
        .filter(|(name, _)| name.ends_with(".toml"))
        .map(|(name, text)| (&**name, text))
        .collect();
    try_load(&files, set).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn a_mind_that_wakes_every_tick_thinks_while_it_is_busy_and_cuts_nothing_short() {
    let run = |wakes: &str| {
        let text = format!(
            "start = 'den'\nplace.den.look = 'Bare.'\nbody.figure.command.say.ms = 9000
            [cast.pip]\nin = 'den'\n{wakes}\nthread.talk = {{ rest = 0, binding = 99, do = {{ say = 'On and on.' }} }}"
        );
        let (sim, story) = played(&pack(&text), 0, 100, "");
        let talk: Vec<_> = story.windows(2).filter(|pair| pair[0].act == "say").collect();
        assert!(talk.len() > 3 && talk.iter().all(|pair| pair[1].tick.since(pair[0].tick) >= 7), "{talk:?}");
        sim.decisions()
    };
    assert_eq!(run("wakes = 1"), 100);
    assert!(run("") < 50);
    let error = try_load(&[("world.toml", "place.den.look = 'Bare.'\nstock.wakes = 31")], &[]).err().unwrap();
    assert!(error.to_string().contains("30"), "{error}");
}

#[test]
fn replayable_a_crowd_that_shares_its_persona_and_annotations_is_the_same_on_any_hosts() {
    for seed in 0..3 {
        check_replayable(
            &loaded(starter::crowd(2, 8), &["c3.norm.fear=70"]),
            seed,
            40,
            "9 ada go room1\n11 ada hello",
        );
    }
}

/// What a mind has concluded is kept only until a belief changes, and never if it read a gauge.
#[test]
fn a_condition_that_has_failed_is_tried_again_when_it_may_hold() {
    let text = "start = 'den'\nplace.den.look = 'Bare.'\nthing.cup.in = 'den'
        [cast.pip]\nin = 'den'\nwakes = 1
        thread.late = { when = 'tick >= 40', binding = 99, do = { say = 'Late.' } }
        thread.robbed = { when = 'not in(cup, den)', binding = 99, do = { say = 'Robbed.' } }
        behaviour.point = { is = 'reflex', when = 'nonvar(Who), in(cup, Who)', rest = 500, say = 'You.' }";
    let (_, story) = played(&pack(text), 0, 90, "1 ada look\n60 ada take cup");
    let when = |words: &str| story.iter().find(|event| event.text.contains(words)).map(|event| event.tick.0);
    for (words, ticks) in [("Late.", 40..50), ("Robbed.", 61..80), ("You.", 61..66)] {
        assert!(when(words).is_some_and(|tick| ticks.contains(&tick)), "{words} at {:?}", when(words));
    }
}

#[test]
fn of_many_threads_the_urgent_one_comes_first_and_every_other_gets_its_turn() {
    let errands: String =
        (0..20).map(|at| format!("thread.errand{at} = {{ rest = 0, say = 'Errand {at}.' }}\n")).collect();
    let barred: String = (0..6)
        .map(|at| format!("thread.barred{at} = {{ binding = 99, when = 'tick < 0', say = 'No.' }}\n"))
        .collect();
    let text = format!(
        "start = 'den'\nplace.den.look = 'Bare.'\n[cast.pip]\nin = 'den'\n{barred}{errands}
        thread.urgent = {{ binding = 95, rest = 5000, say = 'Fire!' }}"
    );
    let (_, story) = played(&pack(&text), 0, 600, "");
    let said: Vec<_> =
        story.iter().filter(|event| event.source == "thread").map(|event| &event.text).collect();
    assert!(said[0].contains("Fire!"), "{said:?}");
    assert_eq!(said.iter().collect::<BTreeSet<_>>().len(), 21, "{said:?}");
}

#[test]
fn many_threads_that_a_manner_prefers_neither_shut_out_an_urgent_one_nor_are_shut_out() {
    let threads = |name: &str, keys: &str| -> String {
        (0..6).map(|at| format!("thread.{name}{at} = {{ {keys}, rest = 1, say = '{name}' }}\n")).collect()
    };
    let head = "start = 'den'\nplace.den.look = 'Bare.'\n[cast.pip]\nin = 'den'\nmanner.rowdy.prefers = 'romp'\nclass.romp = {}\n";
    let head = head.to_owned() + &threads("Hooray", "is = 'romp', binding = 20");
    let says = |more: &str, script: &str, words: &str| {
        played(&pack(&format!("{head}{more}")), 0, 80, script)
            .1
            .iter()
            .any(|event| event.text.contains(words))
    };
    let alarm = "thread.alarm = { when = 'tick > 30', binding = 100, say = 'Fire!' }";
    assert!(says(alarm, "1 director pip act rowdy", "Fire!"));
    let script = "0 director pip autonomy puppet\n1 director pip act rowdy";
    assert!(says(&threads("Work", "binding = 90"), script, "Hooray"));
}

fn rationed(play: &mut Play, chores: usize, ticks: u64) {
    for _ in 0..ticks {
        play.sim.ration(chores);
        play.wait(1);
    }
}

#[test]
fn isolated_an_overloaded_host_answers_players_and_directors_first_and_starves_nobody() {
    let mut play = Play::with(&loaded(starter::crowd(6, 60), &[]), real_time(0), &["ada"]);
    play.reply("go room0");
    rationed(&mut play, 12, 150);
    let backlog = |sim: &Sim| sim.host(0).backlog();
    assert!(backlog(&play.sim).lag >= 3, "{:?}", backlog(&play.sim));
    // At most a thought and a save wait for each mind.
    assert!(backlog(&play.sim).chores <= 2 * 60);
    let actors: BTreeSet<_> = play.story().iter().filter_map(|event| event.actor.clone()).collect();
    assert_eq!(actors.len(), 61);

    play.sim.ration(0);
    assert!(play.reply("ask c6 about the weather").contains("C6 says"));
    let director = play.sim.direct("dee", "c59");
    play.sim.direction_request(director, 1, "do farewell");
    play.sim.settle();
    assert!(play.story().iter().any(|event| event.source == "direction" && event.is_story()));

    rationed(&mut play, 1000, 2);
    assert_eq!(backlog(&play.sim).lag, 0);
}

#[test]
fn a_crowd_that_keeps_rousing_itself_is_still_saved() {
    let mut play = Play::with(&loaded(starter::crowd(6, 60), &[]), real_time(0), &["ada"]);
    rationed(&mut play, 3, 400);
    // The lag is that of the oldest thought or save, and one of each for every mind takes 40 ticks.
    let lag = play.sim.host(0).backlog().lag;
    assert!((10..=50).contains(&lag), "{lag}");
}

#[test]
fn a_mind_that_has_witnessed_a_flood_is_saved_before_its_turn() {
    let mut options = real_time(0);
    options.host.checkpoint_ticks = Some(1_000_000);
    let text = "start = 'den'\nplace.den.look = 'Bare.'\ncast.pip = { in = 'den', autonomy = 'puppet' }";
    let mut play = Play::with(&pack(text), options, &[]);
    let ada = play.sim.join("ada");
    let mut chores_after = |lines: usize, ration: usize| {
        play.sim.ration(ration);
        for _ in 0..lines {
            play.sim.type_line(ada, "emote hums");
            play.sim.settle();
        }
        play.sim.host(0).backlog().chores
    };
    // The first is a thought, and the second the save.
    assert_eq!([chores_after(100, 0), chores_after(4100, 0)], [1, 2]);
    assert_eq!([chores_after(1, 10), chores_after(100, 0)], [0, 1]);
}

#[test]
fn an_overloaded_host_sees_an_answer_or_a_task_through_to_its_end() {
    let text = "start = 'den'\nplace.den.look = 'Bare.'\ncast.zed.in = 'den'
        stock.response.tale = { hears = 'tale', do = [{ say = 'Once.' }, { say = 'The end.' }] }
        [cast.pip]\nin = 'den'\nbehaviour.count.do = [{ say = 'One.' }, { say = 'Two.' }]";
    let mut play = Play::with(&pack(text), real_time(0), &["ada"]);
    play.wait(30);
    play.sim.ration(0);
    assert!(play.reply("say a tale, somebody").contains("Once."));
    assert!(play.wait(10).contains("The end."));
    let director = play.sim.direct("dee", "pip");
    play.sim.direction_request(director, 1, "do count");
    assert!(play.wait(10).contains("Two."));
}

#[test]
fn attempts_that_wait_for_their_driver_hold_up_nobody() {
    let cast: String =
        (0..200).map(|at| format!("cast.c{at}.in = 'p{at}'\nplace.p{at}.look = 'Bare.'\n")).collect();
    let text = "start = 'p0'\nbody.figure.command.say.attempted = true
        stock.pace = 1\nstock.thread.talk = { rest = 0, binding = 99, do = { say = 'Hello.' } }\n";
    let mut play = Play::with(&pack(&(text.to_owned() + &cast)), real_time(0), &[]);
    let all = || vec!["*".into()];
    let driver = play.sim.render(Hello { performs: all(), drives: all(), ..Hello::default() });
    rationed(&mut play, 0, 5);
    play.sim.shown(driver);
    play.sim.ration(10_000);
    play.sim.settle();
    let shown = play.sim.shown(driver).into_iter().flatten();
    let attempts =
        shown.filter(|shown| matches!(shown, BridgeToRenderer::Perform(perform) if perform.attempt));
    let attempts = attempts.count();
    assert!(attempts > 128, "{attempts}");
    assert_eq!(play.sim.host(0).backlog().chores, 0);
}

#[test]
fn a_visitor_who_is_walking_to_try_a_hint_answers_a_player_at_once() {
    let mut play = Play::with(&loaded(starter::copies("village", 12), &[]), real_time(0), &["ada"]);
    play.reply("go church0");
    let is_walking = |play: &Play| {
        let last = play.story().into_iter().rfind(|event| event.actor.as_deref() == Some("quill0"));
        last.is_some_and(|event| event.source == "hint" && event.act == "move")
    };
    while !is_walking(&play) {
        assert!(play.now() < 600, "he has followed no hint");
        play.wait(1);
    }
    assert!(play.reply("ask quill about the weather").contains("Mr Quill 0 says"));
    play.wait(10);
    assert!(
        play.story().iter().any(|event| event.source == "hint" && event.act == "examine"),
        "he has forgotten the hint"
    );
}

#[test]
fn each_copy_of_the_village_lives_its_own_life_with_every_faculty() {
    let villages = loaded(starter::copies("village", 24), &["stock.wakes=30"]);
    assert!(villages.doubts.is_none(), "{}", villages.doubts.as_ref().unwrap());
    let (_, story) = played(&villages, 0, 400, "");
    let mut sources = BTreeMap::<_, BTreeSet<&str>>::new();
    for (event, actor) in story.iter().filter_map(|event| Some((event, event.actor.as_ref()?))) {
        assert_eq!(actor.chars().last(), event.place.chars().last(), "{}", event.text);
        sources.entry(actor.chars().last()).or_default().insert(&event.source);
    }
    assert_eq!(sources.len(), 2);
    assert!(sources.values().all(|sources| sources.len() >= 8), "{sources:?}");
}
