//! A lockstep run taken up at any tick, as it was or with one thing changed, and where two runs part.

use std::convert::Infallible;

use troupe_authoring::{LoadedPack, Request, load};
use troupe_model::Tick;
use troupe_sim::divergence::{self, Comparison, Reading};
use troupe_sim::{Sim, SimOptions};
use troupe_world::{Entry, Record};

use crate::harness::{journal, rerun, told};

const SCRIPT: &str = "2 ada ask harker for map\n14 ada hint\n40 director harker act curious\n50 ada push eye";

fn sample(name: &str, set: &[&str]) -> LoadedPack {
    load(&Request { set: set.iter().map(ToString::to_string).collect(), ..Request::of(name) }).unwrap()
}

/// The whole journal of a run that shares `original` through tick `at`, and goes on under `pack`.
fn fork(original: &[Entry], at: u64, pack: &LoadedPack, last: u64) -> Vec<Entry> {
    let is_end = |entry: &Entry| matches!(entry.record, Record::Tick { .. }) && entry.tick == Tick(at + 1);
    let shared = original[..=original.iter().position(is_end).unwrap()].to_vec();
    let past = rerun(original, None, at).into_past(shared.clone());
    let options = SimOptions::lockstep(999, last, past.state.script.clone());
    shared
        .into_iter()
        .chain(Sim::resume(past, pack.edition.clone(), options).unwrap().into_entries())
        .collect()
}

fn compare(runs: [&[Entry]; 2]) -> Comparison {
    let Ok(comparison) =
        divergence::compare(runs.map(|run| Reading::new(run.iter().cloned().map(Ok::<_, Infallible>))));
    comparison
}

#[test]
fn replayable_from_any_tick_in_a_script_a_search_a_talk_or_a_lesson() {
    for (name, script, last, stride) in
        [("pyramid", SCRIPT, 70, 3), ("roommates", "", 80, 7), ("school", "", 200, 37)]
    {
        let pack = sample(name, &[]);
        let original = journal(&pack, 3, last, script);
        for at in (0..last).step_by(stride) {
            assert_eq!(told(&fork(&original, at, &pack, last)), told(&original), "{name}, after tick {at}");
        }
    }
}

#[test]
fn a_fork_shares_its_past_and_parts_for_the_value_that_was_changed() {
    let original = journal(&sample("roommates", &[]), 0, 100, "");
    let rude = fork(&original, 20, &sample("roommates", &["steve.stance=rude"]), 100);
    let comparison = compare([&original, &rude]);
    assert!(comparison.tick() > Some(Tick(20)) && comparison.shared > 0, "{comparison:?}");
    assert_eq!(comparison.actors().into_iter().collect::<Vec<_>>(), ["steve"]);
    let [cause] = &comparison.causes[..] else { panic!("{:?}", comparison.causes) };
    assert_eq!((&*cause.what, &*cause.values[1]), ("cast.steve.stance, from tick 21", "\"rude\""));

    // A fork can itself be explained and forked.
    let again = fork(&rude, 60, &sample("roommates", &["steve.stance=rude"]), 100);
    assert_eq!(told(&again), told(&rude));

    // Each change has its own date.
    let earlier = fork(&original, 10, &sample("roommates", &["jack.skill=1"]), 100);
    let causes: Vec<String> = compare([&earlier, &rude]).causes.into_iter().map(|cause| cause.what).collect();
    assert_eq!(causes, ["cast.jack.skill, from tick 11", "cast.steve.stance, from tick 21"]);
}

#[test]
fn a_parting_is_put_down_to_the_seed_or_the_input_that_differs() {
    let pyramid = sample("pyramid", &[]);
    let base = journal(&pyramid, 1, 70, SCRIPT);
    let causes = |other: Vec<Entry>| -> Vec<String> {
        compare([&base, &other]).causes.into_iter().map(|cause| cause.what).collect()
    };
    assert_eq!(causes(journal(&pyramid, 2, 70, SCRIPT)), ["the seed"]);
    let directed = journal(&pyramid, 1, 70, &format!("{SCRIPT}\n20 director harker mood anger 95"));
    assert_eq!(causes(directed).len(), 1);
    assert_eq!(
        causes(journal(&pyramid, 1, 70, &SCRIPT.replace("14 ada hint", ""))),
        ["at tick 14, Ada asks for a hint"]
    );

    let same = compare([&base, &base]);
    assert!(same.tick().is_none() && same.undertone.is_none() && same.causes.is_empty());
    assert!(compare([&base, &journal(&pyramid, 1, 30, SCRIPT)]).next[1].is_none());
}
