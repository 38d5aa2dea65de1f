//! The promises, tried with parties that run in any order and die at any moment.

use troupe_logic::Name;
use troupe_mind::faculty::{self, Faculty};
use troupe_mind::{Agenda, Context, Persona};
use troupe_model::Seed;
use troupe_model::text::MAX_LINE_BYTES;
use troupe_sim::Party;

use crate::harness::{Play, any_party, check_replayable, lockstep, pack, real_time, rebuilt};

/// Three characters who contend for a ball, wander, wait for answers and give hints.
pub const CROWD: &str = r#"
    start = "hall"
    place.hall = { exits.out = "yard", feels.fear = 30 }
    place.yard.exits.in = "hall"
    thing.ball.in = "hall"
    thing.box = { is = "openable", in = "hall", feels.hope = 20 }
    cast = { nan = {}, ode = {}, pip.in = "yard" }
    action.slam = { when = "open(box)", after = 7, then = "not open(box)", tell = "Slam.", feels.fear = 20 }
    problem.lid = { in = "hall", solved = "open(box)", difficulty = "hard", hints = { opinion = "it opens" } }
    [stock]
    pace = 3
    [stock.behaviour]
    grab = { is = "idle", when = "in(Me, P), in(ball, P)", do = ["take ball", { pause = 2 }, "drop ball"] }
    roam = { is = "idle", when = "in(Me, P), exit(P, Way, _)", do = "go {Way}" }
    fiddle = { is = "idle", do = ["open box", { say = "There." }] }
    poll = { is = "idle", do = [{ say = "Well?" }, { await = "assent", within = 4, else = "sigh" }] }
"#;

pub const SCRIPT: &str = "2 ada hello\n5 bo take ball\n9 ada hint\n12 bo drop ball\n15 ada nod\n20 ada scream\n\
    24 bo out\n30 ada open box\n31 bo say who are you?";

#[test]
fn replayable_whatever_is_killed_when() {
    let crowd = pack(CROWD);
    let mut stories = Vec::new();
    for seed in 0..12 {
        let (sim, expected) = check_replayable(&crowd, seed, 45, SCRIPT);
        let json = |state| serde_json::to_string(state).unwrap();
        assert!(json(&rebuilt(sim.journal())) == json(sim.world().state()), "seed {seed} rebuilds wrongly");
        assert!(expected.len() > 30 && !stories.contains(&expected), "seed {seed}");
        stories.push(expected);
    }
}

/// Nan says nothing unless she is asked, and then has one long answer and one short.
pub const RECITAL: &str = r#"
    place.hall = {}
    stock.response.welcome.when = "false"
    [cast.nan]
    pace = 100000
    response.sum = { hears = "sum", say = "Ten." }
    [cast.nan.response.count]
    hears = "count"
    do = [{ say = "One." }, { say = "Two." }, { pause = 2 }, { say = "Three." }, { say = "Four." }]
"#;

#[test]
fn durable_steps_and_questions_are_each_done_once() {
    let recital = pack(RECITAL);
    for seed in 0..60 {
        let (hosts, mut dice) = (1 + seed as usize % 3, Seed(seed).dice("faults"));
        let mut options = real_time(seed);
        (options.world.hosts, options.host.checkpoint_ticks) = (hosts, Some(1 + seed % 7));
        let mut play = Play::with(&recital, options, &["ada"]);
        for line in ["say count", "say sum"] {
            play.sim.type_line(play.players[0].1, line);
        }
        play.sim.run(Party::World);
        for _ in 0..150 {
            match dice.below(25) {
                0 => play.sim.restart(any_party(&mut dice, hosts)).unwrap(),
                1 | 2 => play.sim.pass_time(),
                _ => drop(play.sim.run(any_party(&mut dice, hosts))),
            }
        }
        play.wait(20);
        let own = play.story().into_iter().filter(|event| event.source == "response");
        let mut said: Vec<String> = own.map(|event| event.words().unwrap().to_string()).collect();
        assert_eq!(said.extract_if(.., |words| words == "Ten.").count(), 1, "seed {seed}: {said:?}");
        assert_eq!(said, ["One.", "Two.", "Three.", "Four."], "seed {seed}");
    }
}

/// Panics whenever Nan thinks after the third tick.
struct Brittle;

impl Faculty for Brittle {
    fn name(&self) -> Name {
        "brittle".into()
    }

    fn period(&self, _: &Persona) -> u32 {
        1
    }

    fn propose(&self, cx: &Context<'_>, _: &mut Agenda<'_>) {
        assert!(cx.me != "nan" || cx.now.0 < 3, "snapped");
    }
}

#[test]
fn isolated_from_a_mind_that_panics() {
    let crowd = pack(CROWD);
    for (mut options, is_real_time) in [(real_time(0), true), (lockstep(&crowd, 0, 40, ""), false)] {
        options.host.faculties =
            std::sync::Arc::new(|| faculty::standard().into_iter().chain([Box::new(Brittle) as _]).collect());
        let mut play = Play::with(&crowd, options, &[]);
        while play.now() < 40 {
            play.sim.pass_time();
            play.sim.settle();
        }
        let cast = play.sim.world().status().cast;
        assert_eq!(cast[0].parked.as_deref(), Some("it panicked: snapped"));
        assert_eq!(play.sim.take_warnings().len(), 3);
        // Lockstep runs the open tick again, which reloads everybody.
        if is_real_time {
            assert_eq!(cast.iter().map(|member| member.epoch.0).collect::<Vec<_>>(), [3, 1, 1]);
        }
        assert!(play.story().iter().any(|event| event.tick.0 > 30 && event.actor.as_deref() == Some("ode")));
    }
}

#[test]
fn a_run_without_checkpoints_stops_at_a_mind_that_panics() {
    let crowd = pack(CROWD);
    let mut options = lockstep(&crowd, 0, 40, "");
    options.host.faculties =
        std::sync::Arc::new(|| faculty::standard().into_iter().chain([Box::new(Brittle) as _]).collect());
    options.host.checkpoint_ticks = None;
    let mut play = Play::with(&crowd, options, &[]);
    play.sim.settle();
    let expected = format!("the mind of nan failed at tick {}: it panicked: snapped", play.now());
    assert_eq!(play.sim.fault(), Some(&*expected));
    assert!(!play.sim.world().is_finished());
}

#[test]
fn isolated_from_rules_that_never_end() {
    let endless = r#"
        place.hall = {}
        rules.spin = "spin(X) :- type(X, player), whirl(X). whirl(X) :- spin(X)."
        [action]
        spin = { typed = "spin", needs = "spin(Actor)", tell = "Whee." }
        start = { typed = "start", then = "ping", tell = "Off we go." }
        there = { when = "ping", then = "not ping, pong" }
        back = { when = "pong", then = "not pong, ping" }
    "#;
    let mut play = Play::new(endless);
    play.check(
        "
        > spin
        Something is wrong with this world's rules, so nothing happens.
        > start
        Off we go.
        ~ 2
        > nod
        You nod.
        ",
    );
    let warnings = play.sim.take_warnings().join("\n");
    assert!(warnings.contains("spin(") && warnings.contains("set each other off"), "{warnings}");
}

#[test]
fn bounded_lines_and_names_get_a_clear_refusal() {
    let mut play = Play::new("place.hall = {}");
    let longest = format!("say {}", "a".repeat(MAX_LINE_BYTES - 4));
    assert!(play.reply(&longest).starts_with("You say"));
    assert_eq!(play.reply(&format!("{longest}a")), "That line is too long. The limit is 2048 bytes.");
    assert_eq!(play.reply("nod"), "You nod.");

    let link = play.sim.join(&"a".repeat(25));
    play.sim.settle();
    assert!(play.sim.read(link)[0].contains("up to 24 letters"));
}

#[test]
fn bounded_minds_do_not_grow_under_a_flood() {
    let mut play = Play::new("place.hall = {}\ncast.nan = {}");
    let [early, late] = [(); 2].map(|()| {
        (0..300).for_each(|_| play.sim.type_line(play.players[0].1, "say well then"));
        play.wait(2);
        play.sim.mind("nan").unwrap().checkpoint().unwrap().len()
    });
    assert!(late < early + 1000 && late < 16_000, "{early} bytes, then {late}");
}
