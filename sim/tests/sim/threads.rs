//! Threads, roles and companions.

use crate::harness::{Play, pack, real_time};

/// Nan does nothing unprompted but what a test gives her.
const KITCHEN: &str = "start = 'kitchen'
    place.kitchen.exits.north = 'yard'
    place.yard.exits = { south = 'kitchen', north = 'field' }
    place.field.exits.south = 'yard'
    thing.kettle.in = 'kitchen'
    stock.voice = { idle = [], welcome = [], thwarted = 'Bother.', greeting = 'Hello.', agreed = 'Yes.' }
";

const TEA: &str = "[thread.tea]
    role = 'cook'
    rest = 150
    do = [{ say = 'One.' }, { say = 'Two.' }, 'touch kettle', { say = 'Three.' }]
";

fn said(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.strip_prefix("Nan says, \"")?.strip_suffix('"')).collect()
}

#[test]
fn a_duty_is_lent_only_to_whoever_has_the_role() {
    let mut play = Play::new(&format!("{KITCHEN}cast = {{ nan.role = 'cook', tom = {{}} }}\n{TEA}"));
    let read = play.wait(100);
    assert_eq!(said(&read), ["One.", "Two.", "Three."]);
    assert!(!read.contains("Tom"), "{read}");
    assert!(
        play.story()
            .iter()
            .filter(|event| event.actor == Some("nan".into()))
            .all(|event| event.source == "duty")
    );
}

#[test]
fn a_thread_resumes_when_what_it_needs_comes_back() {
    let mut play = Play::new(&format!("{KITCHEN}cast.nan.role = 'cook'\n{TEA}"));
    play.reply("take kettle");
    play.reply("north");
    while !play.story().iter().any(|event| event.text.contains("Bother")) {
        play.wait(1);
        assert!(play.now() < 100);
    }
    play.reply("south");
    assert_eq!(said(&play.wait(60)), ["Three."]);
}

#[test]
fn a_thread_that_stays_stuck_is_given_up_and_starts_again() {
    let mut play = Play::new(&format!("{KITCHEN}cast.nan.role = 'cook'\n{TEA}"));
    play.reply("take kettle");
    play.reply("north");
    play.wait(140);
    play.reply("south");
    play.wait(100);
    let story: Vec<String> = play.story().iter().map(|event| event.text.clone()).collect();
    assert_eq!(said(&story.join("\n")), ["One.", "Two.", "Bother.", "One.", "Two.", "Three."]);
}

#[test]
fn the_higher_its_binding_energy_the_less_a_thread_is_interleaved() {
    let interruptions = |binding: u32| {
        let count =
            |from: u32| (from..from + 6).map(|n| format!("{{ say = '{n}' }}")).collect::<Vec<_>>().join(", ");
        let pack = pack(&format!(
            "place.hall = {{}}\n[cast.nan]\npace = 8\n\
             thread.count = {{ binding = {binding}, rest = 9999, do = [{}] }}\nthread.other = {{ rest = 0, do = [{}] }}",
            count(1),
            count(11)
        ));
        let between = (0..10).map(|seed| {
            let mut play = Play::with(&pack, real_time(seed), &["ada"]);
            play.wait(500);
            let words: Vec<String> = play
                .story()
                .iter()
                .filter(|event| event.source != "player")
                .map(|event| event.words().map_or(String::new(), |words| words.to_string()))
                .collect();
            let at = |word: &str| words.iter().position(|said| said == word).unwrap();
            assert!(["1", "2", "3", "4", "5", "6"].map(at).is_sorted());
            at("6") - at("1") - 5
        });
        between.sum::<usize>()
    };
    let [loose, firm, unbreakable] = [20, 85, 100].map(interruptions);
    assert!(loose > 2 * firm && firm > 0 && unbreakable == 0, "{loose}, {firm}, {unbreakable}");
}

#[test]
fn a_companion_catches_up_with_a_player_who_hurries_and_waits_when_told() {
    let mut play = Play::new(&format!("{KITCHEN}cast = {{ nan.role = 'companion', tom = {{}} }}"));
    play.sim.type_line(play.players[0].1, "north");
    play.reply("north");
    play.wait(15);
    assert!(play.holds("in(nan, field)") && play.holds("in(tom, kitchen)"));
    play.reply("nan, wait here");
    play.reply("south");
    play.reply("south");
    play.reply("ask tom to follow me");
    play.wait(5);
    play.reply("north");
    play.wait(30);
    assert!(play.holds("in(nan, field)") && play.holds("in(tom, yard)"));
}

#[test]
fn a_thread_of_one_place_is_given_up_on_being_led_elsewhere() {
    let talk = "[thread.talk]\nin = 'kitchen'\nrest = 9999\ndo = [{ say = 'One.' }, { pause = 20 }, { say = 'Two.' }]";
    let mut play = Play::new(&format!("{KITCHEN}cast.nan.role = 'companion'\n{talk}"));
    assert_eq!(said(&play.wait(18)), ["One."]);
    play.reply("north");
    assert_eq!(said(&play.wait(100)), [""; 0]);
    assert!(play.holds("in(nan, yard)"));
}

#[test]
fn an_unbreakable_thread_keeps_its_pace_and_then_answers_what_was_said_meanwhile() {
    let surgery = "[cast.nan.thread.cut]\nbinding = 100\nrest = 9999\n\
                   do = [{ say = 'One two three four five.' }, { say = 'Six.' }, { pause = 90 }, { say = 'Done.' }]";
    let mut play = Play::new(&format!("{KITCHEN}{surgery}"));
    assert_eq!(said(&play.reply("nan, hello")), [""; 0]);
    assert_eq!(said(&play.wait(150)), ["Six.", "Done.", "Hello."]);
}

#[test]
fn a_condition_that_a_mind_cannot_evaluate_is_reported_once() {
    let mut play =
        Play::new(&format!("{KITCHEN}cast.nan.thread.odd = {{ when = '1 / fear > 0', say = 'Hm.' }}"));
    assert_eq!(play.wait(100), "");
    let expected = "in a mind, the condition `1 / fear > 0` counts as false, because `1 / fear` divides by zero or is too large";
    assert_eq!(play.sim.take_warnings(), [expected]);
}

#[test]
fn an_agenda_says_why_each_candidate_is_ruled_out_and_asking_changes_nothing() {
    let threads =
        "cast.nan.thread.cut = { binding = 100, rest = 9999, do = [{ pause = 90 }, { say = 'Done.' }] }
        cast.nan.thread.hum = { binding = 10, say = 'Hm.' }";
    let mut play = Play::new(&format!("{KITCHEN}{threads}"));
    // Long enough for it to have woken, and let go of Ada's arrival.
    play.wait(40);
    let mind = play.sim.mind("nan").unwrap();
    let before = mind.checkpoint().unwrap();
    let agenda = mind.portrait(troupe_model::Tick(play.now()), None).agenda.candidates;
    let listed: Vec<_> = agenda
        .iter()
        .map(|candidate| (candidate.behaviour.as_str(), candidate.ruled_out.as_deref()))
        .collect();
    assert_eq!(
        listed,
        [
            ("own.thread.cut", Some("it is waiting")),
            ("own.thread.hum", Some("something unbreakable is under way"))
        ]
    );
    assert_eq!(mind.checkpoint().unwrap(), before);
}
