//! Micro-benchmarks of what every decision and every act passes through. Run them with `cargo bench`.

mod crowd;

use divan::counter::ItemsCount;
use divan::{Bencher, black_box};
use troupe_authoring::{Request, load, starter};
use troupe_logic::{Bindings, Fact, Facts, Knowledge, Name, Query, Term};
use troupe_model::protocol::{LinkId, PlayerToWorld};
use troupe_model::{Seed, TimeMode};
use troupe_world::{Input, Options, State, World};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    divan::main();
}

fn people(count: u32) -> Facts {
    let placed =
        |person| Fact::new("in", [format!("c{person}"), format!("room{}", person / 10)].map(Term::atom));
    (0..count).map(placed).collect()
}

#[divan::bench(args = [10, 1_000, 100_000])]
fn find_a_fact(bencher: Bencher, count: u32) {
    let (facts, person) = (people(count), Name::from(format!("c{}", count / 2)));
    bencher.bench(|| facts.value(black_box("in"), black_box(&person)).is_some());
}

#[divan::bench]
fn prove_who_is_together(bencher: Bencher) {
    let (theory, facts, given) =
        (Default::default(), people(1000), Bindings::default().with("Me", Term::atom("c500")));
    let query: Query = "in(Me, Place), in(Who, Place), Who \\= Me".parse().expect("it is a condition");
    bencher.bench(|| Knowledge::new(&theory, &facts).all(black_box(&query), &given));
}

/// Each item is a decision, with its share of the acts.
#[divan::bench(args = [100, 1_000], sample_count = 200)]
fn tick_of_a_crowd(bencher: Bencher, characters: u32) {
    let mut sim = crowd::settled(&starter::crowd(characters / 10, characters));
    bencher.counter(ItemsCount::new(characters)).bench_local(|| crowd::play(&mut sim, 1));
}

#[divan::bench(args = [100, 1_000], sample_count = 200)]
fn tick_with_more_behaviours(bencher: Bencher, behaviours: u32) {
    let mut sim = crowd::settled(&starter::versatile_crowd(10, 100, behaviours));
    bencher.counter(ItemsCount::new(100_u32)).bench_local(|| crowd::play(&mut sim, 1));
}

#[divan::bench]
fn checkpoint_a_mind(bencher: Bencher) {
    let sim = crowd::settled(&starter::crowd(1, 10));
    let mind = sim.mind("c0").expect("it is in the cast");
    bencher.bench_local(|| mind.checkpoint());
}

const SPOKEN: [&str; 5] = [
    "good morning",
    "could you tell me who has the brittle map, harker?",
    "i dont want to push the eye. what are you afraid of",
    "whre did you grow up",
    "which river runs through the middle of lisbon",
];

/// The same for a line that is no command, and so is interpreted.
#[divan::bench(args = SPOKEN)]
fn understand_a_line(bencher: Bencher, line: &str) {
    carry_out_a_line(bencher, line);
}

/// From a player's line to its entry's JSON.
#[divan::bench(args = ["wait", "say good morning", "ask harker about the weather"])]
fn carry_out_a_line(bencher: Bencher, line: &str) {
    let time_mode = TimeMode::RealTime { tick_ms: 1000 };
    let options = Options {
        time_mode,
        seed: Seed(0),
        hosts: 1,
        script: Default::default(),
        last_tick: None,
        library: troupe_authoring::library(),
    };
    let edition = load(&Request::of("pyramid")).expect("it is built in").edition;
    let mut world = World::open(State::default(), edition, options).expect("it opens");
    world.handle(Input::Player(
        LinkId(1),
        PlayerToWorld::Join { name: "ada".into(), resume_after: None, claim: Default::default() },
    ));
    world.take_output();
    bencher.bench_local(|| {
        let line = PlayerToWorld::Line { number: 0, text: line.into(), trace: Default::default() };
        world.handle(Input::Player(LinkId(1), line));
        serde_json::to_vec(&world.take_output().entries)
    });
}
