//! `troupe sim`: the same story wherever it runs, and another when one thing is changed.

use std::collections::BTreeSet;

use crate::harness::{Event, Folder, Voice, assert_has, parse_story, test_world, until};

const SEEDS: std::ops::Range<u64> = 0..20;

const SCRIPT: &str = "\
# Two players, sometimes in the same tick.
2 ada ask harker for map
2 bo hello
9 ada give map to harker
14 bo hint
22 ada push eye
22 bo say are you all right?
30 ada push eye
36 ada south
";

fn sim(folder: &Folder, seed: u64, args: &[&str]) -> String {
    folder.output(&[&["sim", "--format=jsonl", &format!("--seed={seed}")], args].concat())
}

/// Returns each seed's story.
fn check_replayable(folder: &Folder, args: &[&str]) -> Vec<Vec<Event>> {
    let stories: Vec<String> = SEEDS.map(|seed| sim(folder, seed, args)).collect();
    for (seed, alone) in SEEDS.zip(&stories) {
        let spread = sim(folder, seed, &[args, &["--processes=2"]].concat());
        assert_eq!(&spread, alone, "Replayable: troupe sim --seed={seed} {}", args.join(" "));
    }
    assert_eq!(stories.iter().collect::<BTreeSet<_>>().len(), stories.len(), "two seeds told one story");
    stories.iter().map(|story| parse_story(story)).collect()
}

#[test]
fn replayable_in_the_pyramid() {
    let folder = Folder::new();
    folder.write("script", SCRIPT);
    for story in check_replayable(&folder, &["pyramid", "--ticks=60", "--script=script"]) {
        assert!(story.iter().any(|event| event.is_by("harker") && event.act == "give"));
        assert!(story.iter().any(|event| event.is_by("ada") && event.act == "go"));
    }
}

#[test]
fn replayable_when_roommates_negotiate_from_separate_processes() {
    let folder = Folder::new();
    for (seed, stance) in (1..).zip(["rude", "meek", "fair", "helpful", "authoritative"]) {
        let args = ["roommates", "--ticks=130", &format!("--set=steve.stance={stance}")];
        let alone = sim(&folder, seed, &args);
        assert_eq!(
            sim(&folder, seed, &[&args[..], &["--processes=2"]].concat()),
            alone,
            "Replayable: {stance}"
        );
        assert!(parse_story(&alone).iter().any(|event| event.act == "drive"));
    }
}

#[test]
fn replayable_in_the_village_on_three_processes() {
    let folder = Folder::new();
    let alone = sim(&folder, 1, &["village", "--ticks=2000"]);
    let mut run =
        folder.spawn(&["sim", "village", "--format=jsonl", "--seed=1", "--ticks=2000", "--processes=3"]);
    // On a busy machine the whole run can take longer than any one wait may.
    for told in (100..alone.lines().count()).step_by(100) {
        until("more of the story", || (run.stdout().lines().count() >= told).then_some(()));
    }
    assert_eq!(run.finish(), Some(0));
    let spread = run.stdout();
    let parting = alone.lines().zip(spread.lines()).find(|(alone, spread)| alone != spread);
    assert!(alone == spread, "Replayable: they part at {parting:#?}");
    assert!(parse_story(&alone).iter().any(|event| event.act == "dawn"));
}

/// That the losers really try, and are refused, is checked against the journal in `services`.
#[test]
fn replayable_when_four_contend_for_one_thing() {
    // With fewer drops of the coin, two seeds may well have the same winners.
    let stories = check_replayable(&Folder::new(), &[&test_world("scramble"), "--ticks=76"]);
    let mut first_winners = BTreeSet::new();
    for story in &stories {
        let acts = |act| story.iter().filter(move |event| event.act == act);
        assert_eq!((acts("glint").count(), acts("take").count()), (6, 6), "one coin has one taker");
        first_winners.extend(acts("take").next().unwrap().actor.clone());
    }
    assert_eq!(first_winners.len(), 4, "only {first_winners:?} ever win");
}

#[cfg(unix)]
#[test]
fn replayable_when_each_service_is_killed_in_mid_run() {
    use nix::sys::signal::Signal;

    use crate::harness::{Roster, signal, status};

    const TICKS: u64 = 900;
    let (folder, world, ticks) = (Folder::new(), test_world("scramble"), format!("--ticks={TICKS}"));
    let args = ["sim", &world, &ticks, "--seed=7", "--format=jsonl"];
    let mut spread = folder.spawn(&[&args[..], &["--processes=2", "--ready-file=ready.json"]].concat());
    let read = || Roster::read(&folder.path("ready.json"));
    let (mut roster, mut tick) = (spread.until("the ready file", |_| read()), 0);
    for index in [2, 1, 0] {
        tick = spread
            .until("more of the story", |_| Some(status(&roster.world).tick).filter(|now| *now > tick + 20));
        assert!(tick < TICKS, "the run ended before the kill");
        let victim = roster.children()[index];
        signal(victim, Signal::SIGKILL);
        roster = spread.until("a new ready file", |_| read().filter(|new| !new.children().contains(&victim)));
    }
    assert_eq!(spread.finish(), Some(0));
    assert_eq!(spread.stdout(), folder.output(&args), "Replayable");
}

#[test]
fn harker_without_fear_is_plainly_bolder() {
    let (folder, voice) = (Folder::new(), Voice::of("harker"));
    let (mut timid_lines, mut brave_lines) = ([0, 0], [0, 0]);
    for seed in SEEDS {
        let mean_fear = |set: &[&str], [bold, scared]: &mut [usize; 2]| {
            let mut story = parse_story(&sim(&folder, seed, &[&["pyramid", "--ticks=300"], set].concat()));
            story.retain(|event| event.is_by("harker") && event.place == "antechamber");
            let count =
                |tempers| story.iter().filter(|event| voice.has("idle", tempers, &event.text)).count();
            *bold += count(&["bold"]);
            *scared += count(&["afraid", "terrified"]);
            story.iter().map(|event| event.mood["fear"]).sum::<i64>() / story.len() as i64
        };
        let timid = mean_fear(&[], &mut timid_lines);
        let brave = mean_fear(&["--set", "harker.norm.fear=0"], &mut brave_lines);
        assert!(brave + 25 < timid, "seed {seed}: fear is {brave} against {timid}");
    }
    let ([timid_bold, timid_scared], [brave_bold, brave_scared]) = (timid_lines, brave_lines);
    assert!(timid_scared > 4 * timid_bold, "[bold, scared] lines as he is: {timid_lines:?}");
    assert!(brave_bold > 4 * brave_scared, "[bold, scared] lines without fear: {brave_lines:?}");
}

#[test]
fn a_wrong_override_is_bad_input() {
    let folder = Folder::new();
    for (set, named) in [
        ("harker.norm.feer=0", "fear"),
        ("harker.nrom.fear=0", "norm"),
        ("harkr.norm.fear=0", "harkr"),
        ("harker.norm.fear=lots", "lots"),
        ("harker.norm.fear", "harker.norm.fear"),
    ] {
        assert_has(&folder.refusal(2, &["sim", "pyramid", "--set", set]), named);
        assert_has(&folder.refusal(2, &["sim", "pyramid", "--processes=1", "--set", set]), named);
    }
}
