//! What characters believe, feel and do.

use std::collections::BTreeSet;

use troupe_authoring::{Request, load};
use troupe_sim::Sim;
use troupe_world::Record;

use crate::harness::{Play, lockstep, pack, real_time};

/// Nan does nothing unprompted, so all that she says is what a test asked for.
fn nan(more: &str) -> String {
    format!(
        "start = 'hall'
        place.hall.exits.out = 'yard'
        place.yard.exits.in = 'hall'
        thing.box = {{ is = 'openable', in = 'hall' }}
        stock.response.welcome.when = 'false'
        cast.nan.pace = 100000
        {more}"
    )
}

/// Types each line and waits, and returns all that Nan has said.
fn said(play: &mut Play, lines: &[(&str, u64)]) -> Vec<String> {
    for (line, ticks) in lines {
        play.reply(line);
        play.wait(*ticks);
    }
    let own = play.story().into_iter().filter(|event| event.actor.as_deref() == Some("nan"));
    own.filter_map(|event| Some(event.words()?.to_string())).collect()
}

const ERRANDS: &str = "
    [cast.nan.response]
    leave = { hears = 'shoo', do = 'go out' }
    come = { hears = 'come', do = 'go in' }
    guess = { hears = 'guess', do = { if = 'open(box)', then = { say = 'Open.' }, else = { say = 'Shut.' } } }
";

#[test]
fn a_belief_lasts_until_it_is_contradicted() {
    let lines = ["open box", "say shoo", "close box", "out", "say guess", "say come", "in", "say guess"];
    assert_eq!(said(&mut Play::new(&nan(ERRANDS)), &lines.map(|line| (line, 4))), ["Open.", "Shut."]);
}

#[test]
fn a_place_is_fetched_again_only_if_it_has_changed() {
    let pack = pack(&nan(&format!("problem.lid = {{ in = 'hall', solved = 'open(box)' }}\n{ERRANDS}")));
    let asked = |meanwhile: &str| {
        let script = format!("3 ada say shoo\n8 ada {meanwhile}\n10 ada out\n13 ada say come");
        let mut sim = Sim::new(pack.edition.clone(), lockstep(&pack, 0, 25, &script)).unwrap();
        sim.settle();
        assert_eq!(sim.take_story().last().unwrap().text, "Nan goes in.");
        let asked = sim.journal().iter().flat_map(|entry| match &entry.record {
            Record::Tick { asked, .. } => &asked[..],
            _ => &[],
        });
        asked.map(|(_, question)| question.args()[0].to_string()).collect::<Vec<_>>()
    };
    assert_eq!(asked("take box"), ["hall", "yard"]);
    assert_eq!(asked("open box"), ["hall", "yard", "hall"]);
}

#[test]
fn a_fright_drifts_back_to_the_norm() {
    let mut play = Play::new(&nan("cast.nan.norm.fear = 50\ncast.nan.settles = 10"));
    said(&mut play, &[("scream", 10), ("hello", 200), ("hello", 1)]);
    let fear: Vec<i32> = play.story().iter().filter_map(|event| event.mood.get("fear").copied()).collect();
    assert_eq!(fear, [75, 62, 50]);
}

#[test]
fn an_await_takes_the_answer_or_times_out() {
    let quiz = nan("[cast.nan.response.quiz]
        hears = 'quiz'
        do = [{ say = 'Tea?' }, { await = 'assent', within = 8, then = { say = 'Good.' }, else = { say = 'No?' } }]");
    let after = |lines: &[(&str, u64)]| said(&mut Play::new(&quiz), lines);
    assert_eq!(after(&[("say quiz", 0), ("nod", 20)]), ["Tea?", "Good."]);
    assert_eq!(after(&[("say quiz", 6), ("nod", 20)]), ["Tea?", "Good."]);
    assert_eq!(after(&[("say quiz", 6)]), ["Tea?"]);
    assert_eq!(after(&[("say quiz", 12), ("nod", 20)]), ["Tea?", "No?"]);
}

#[test]
fn endless_calls_and_refused_acts_end_a_behaviour_and_no_more() {
    let stuck = nan("cast.nan.behaviour.spin.do = { call = 'spin' }
        [cast.nan.response]
        spin = { hears = 'spin', do = [{ call = 'spin' }, { say = 'Spun.' }] }
        shut = { hears = 'shut', do = ['close box', { say = 'Shut.' }] }
        ping = { hears = 'ping', say = 'Pong.' }");
    let mut play = Play::new(&stuck);
    assert_eq!(said(&mut play, &[("say spin", 5), ("say shut", 5), ("say ping", 5)]), ["Pong."]);
}

#[test]
fn an_answer_interrupts_all_but_the_unbreakable() {
    let counting = |binding: u32| {
        let mut play = Play::new(
            &nan(&format!(
                "cast.nan.voice.idle = []
                cast.nan.response.ping = {{ hears = 'ping', say = 'Pong.' }}
                [cast.nan.behaviour.count]
                is = 'idle'
                rest = 1000
                binding = {binding}
                do = [{{ say = 'One.' }}, {{ say = 'Two.' }}, {{ say = 'Three.' }}]"
            ))
            .replace("100000", "10"),
        );
        while said(&mut play, &[]).is_empty() {
            assert!(play.now() < 100);
            play.sim.pass_time();
            play.sim.settle();
        }
        said(&mut play, &[("say ping", 40)]).join(" ")
    };
    assert_eq!(counting(60), "One. Pong. Two. Three.");
    assert_eq!(counting(100), "One. Two. Three. Pong.");
}

const PUZZLE: &str = "
    cast.nan.voice = { opinion = 'Dearie, {Hint}.', fact = '{Hint}, you know.' }
    [problem.lid]
    solved = 'open(box)'
    hints = [{ opinion = 'lift it' }, { fact = 'boxes can be carried' }]
    state.held = { when = 'in(box, Who), type(Who, player)', hints = { opinion = 'now open it' } }
";

#[test]
fn hints_follow_the_puzzle_in_the_characters_voice() {
    let lines = [("hint", 3), ("hint", 3), ("take box", 0), ("hint", 3), ("open box", 600)];
    assert_eq!(
        said(&mut Play::new(&nan(PUZZLE)), &lines),
        ["Dearie, lift it.", "Boxes can be carried, you know.", "Dearie, now open it."]
    );
}

#[test]
fn hints_come_sooner_for_hard_puzzles_and_new_players() {
    let first_hint = |difficulty: &str, experience: &str| {
        let mut play = Play::new(&nan(&format!("{PUZZLE}difficulty = '{difficulty}'")));
        said(&mut play, &[(&format!("experience {experience}"), 200)]);
        play.story().iter().find(|event| event.source == "hint").unwrap().tick
    };
    let by_difficulty = ["hard", "average", "easy"].map(|difficulty| first_hint(difficulty, "average"));
    let by_experience = ["novice", "average", "expert"].map(|level| first_hint("average", level));
    for ticks in [by_difficulty, by_experience] {
        assert!(ticks.is_sorted_by(|a, b| a < b), "{ticks:?}");
    }
}

#[test]
fn a_body_changes_the_act_and_how_long_it_takes() {
    let cat = nan("cast.nan.body = 'cat'
        cast.nan.response.ping = { hears = 'ping', do = [{ say = 'Pong.' }, 'nod'] }
        body.cat.command.say = { act = 'mew', ms = 7000 }
        action.mew = { typed = ['mew {Words:text}', 'mew {Words} at {Whom}'], tell = '{actor} {mew}.' }");
    Play::new(&cat).check(
        r#"
        > say ping
        You say, "ping"
        Nan mews.
        ~ 6
        ~ 1
        Nan nods.
        "#,
    );
}

#[test]
fn harker_does_not_repeat_himself_in_ten_minutes() {
    let pyramid = load(&Request::of("pyramid")).unwrap();
    for seed in 0..5 {
        let mut play = Play::with(&pyramid, real_time(seed), &["ada"]);
        play.wait(600);
        let mut lines = BTreeSet::new();
        for event in play.story().iter().filter(|event| event.source == "believability") {
            assert!(lines.insert(event.text.clone()), "seed {seed} repeats: {}", event.text);
        }
        assert!(lines.len() >= 25, "seed {seed} has only {} lines", lines.len());
    }
}

#[test]
fn harker_knows_nothing_of_the_pyramid() {
    let file = include_str!("../../../worlds/characters/harker.toml").to_lowercase();
    for word in ["pyramid", "tomb", "horus", "pharaoh", "sarcophagus"] {
        assert!(!file.contains(word), "{word}");
    }
    let mut play = Play::new("place.office = {}\ncast.harker.from = 'harker'");
    assert!(play.wait(60).contains("Harker"));
}
