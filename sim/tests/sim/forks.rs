//! A lockstep run taken up at any tick, as it was or with one thing changed, and where two runs part.

use std::convert::Infallible;
use std::fmt;

use troupe_authoring::{LoadedPack, Request, load};
use troupe_model::{Checkpoint, Id, Position, Tick};
use troupe_pack::File;
use troupe_sim::divergence::{self, Comparison, Reading};
use troupe_sim::fork::{self, Continuation, ForkError, PackChange};
use troupe_sim::{Entries, Sim, SimOptions, StoredError, StoredRun};
use troupe_world::{Entry, State};

use crate::harness::{journal, told};

const SCRIPT: &str = "2 ada ask harker for map\n14 ada hint\n40 director harker act curious\n50 ada push eye";

fn sample(name: &str) -> LoadedPack {
    load(&Request::of(name)).unwrap()
}

/// A whole journal in memory, with no checkpoints.
struct InMemory<'a>(&'a [Entry]);

impl StoredRun for InMemory<'_> {
    fn state(&self) -> Result<State, StoredError> {
        let mut state = State::default();
        self.0.iter().for_each(|entry| state.apply(entry));
        Ok(state)
    }

    fn trimmed_through(&self) -> Result<Position, StoredError> {
        Ok(Position(0))
    }

    fn entries_after(&self, position: Position) -> Result<Entries, StoredError> {
        let entries: Vec<_> =
            self.0.iter().filter(|entry| entry.position > position).cloned().map(Ok).collect();
        Ok(Box::new(entries.into_iter()))
    }

    fn checkpoint(&self, _: &Id) -> Result<Option<Checkpoint>, StoredError> {
        Ok(None)
    }
}

impl fmt::Display for InMemory<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the run")
    }
}

/// The whole journal of a run that shares `original` through tick `at`, and goes on with the overrides `set`.
pub fn fork(original: &[Entry], at: u64, set: &[&str]) -> Vec<Entry> {
    let set: Vec<_> = set.iter().map(ToString::to_string).collect();
    let change = (!set.is_empty()).then_some(PackChange::Extend { with: Vec::new(), set });
    let start = fork::fork(&InMemory(original), Some(at), change, Continuation::default()).unwrap();
    let (shared, options) =
        (start.past.entries.clone(), SimOptions::lockstep(999, start.last_tick, start.script));
    shared
        .into_iter()
        .chain(Sim::resume(start.past, start.edition, options).unwrap().into_entries())
        .collect()
}

pub fn compare(runs: [&[Entry]; 2]) -> Comparison {
    let Ok(comparison) =
        divergence::compare(runs.map(|run| Reading::new(run.iter().cloned().map(Ok::<_, Infallible>))));
    comparison
}

#[test]
fn replayable_from_any_tick_in_a_script_a_search_a_talk_or_a_lesson() {
    for (name, script, last, stride) in
        [("pyramid", SCRIPT, 70, 3), ("roommates", "", 80, 7), ("school", "", 200, 37)]
    {
        let pack = sample(name);
        let original = journal(&pack, 3, last, script);
        for at in (0..last).step_by(stride) {
            assert_eq!(told(&fork(&original, at, &[])), told(&original), "{name}, after tick {at}");
        }
    }
}

#[test]
fn a_fork_shares_its_past_and_parts_for_the_value_that_was_changed() {
    let original = journal(&sample("roommates"), 0, 100, "");
    let rude = fork(&original, 20, &["steve.stance=rude"]);
    let comparison = compare([&original, &rude]);
    assert!(comparison.tick() > Some(Tick(20)) && comparison.shared > 0, "{comparison:?}");
    assert_eq!(comparison.actors().into_iter().collect::<Vec<_>>(), ["steve"]);
    let [cause] = &comparison.causes[..] else { panic!("{:?}", comparison.causes) };
    assert_eq!((&*cause.what, &*cause.values[1]), ("cast.steve.stance, from tick 21", "\"rude\""));

    // A fork can itself be explained and forked.
    let again = fork(&rude, 60, &["steve.stance=rude"]);
    assert_eq!(told(&again), told(&rude));

    // Each change has its own date.
    let earlier = fork(&original, 10, &["jack.skill=1"]);
    let causes: Vec<String> = compare([&earlier, &rude]).causes.into_iter().map(|cause| cause.what).collect();
    assert_eq!(causes, ["cast.jack.skill, from tick 11", "cast.steve.stance, from tick 21"]);
}

#[test]
fn a_parting_is_put_down_to_the_seed_or_the_input_that_differs() {
    let pyramid = sample("pyramid");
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

#[test]
fn a_run_goes_on_only_from_a_tick_that_it_played_and_only_into_the_future() {
    let original = journal(&sample("pyramid"), 1, 10, "2 ada look");
    let run = InMemory(&original);
    let until = |tick| Continuation { last_tick: Some(tick), script: None };
    assert!(matches!(fork::resume(&run, until(10)), Err(ForkError::AlreadyPlayed { played: Tick(10), .. })));
    assert!(matches!(fork::fork(&run, Some(5), None, until(5)), Err(ForkError::EndsBeforeFork { .. })));
    let late = fork::fork(&run, Some(11), None, until(20));
    assert!(matches!(late, Err(ForkError::Stored(StoredError::NoSuchTick { last: Tick(10), .. }))));

    let with_script = |text| {
        let script = File::new("new.txt", text);
        fork::fork(&run, Some(5), None, Continuation { last_tick: None, script: Some(&script) })
    };
    assert_eq!(with_script("2 ada look\n6 ada wave").unwrap().script.0.len(), 2);
    assert!(matches!(with_script("2 ada look\n5 ada wave"), Err(ForkError::ScriptInThePast { line: 2, .. })));
}
