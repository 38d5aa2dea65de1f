//! What the playground's puppets make of their directions, over many seeds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use troupe_authoring::{LoadedPack, Request, load};
use troupe_model::{Event, Mood};
use troupe_sim::Sim;

use crate::harness::lockstep;

const SEEDS: std::ops::RangeInclusive<u64> = 1..=20;
const PUPPETS: &str = "0 director tory autonomy puppet\n0 director scout autonomy puppet\n";

pub static PLAYGROUND: LazyLock<LoadedPack> = LazyLock::new(|| load(&Request::of("playground")).unwrap());

fn story(seed: u64, ticks: u64, script: &str) -> Vec<Arc<Event>> {
    let mut options = lockstep(&PLAYGROUND, seed, ticks, script);
    options.host.checkpoint_ticks = None;
    let mut sim = Sim::new(PLAYGROUND.edition.clone(), options).unwrap();
    sim.settle();
    assert_eq!(sim.take_warnings(), [""; 0], "seed {seed}");
    sim.take_story()
}

fn is(event: &Event, actor: &str, act: &str) -> bool {
    event.actor.as_deref() == Some(actor) && event.act == act
}

/// One argument of each leg: 0 for the spots, and 1 for the gaits.
fn legs<'a>(story: impl IntoIterator<Item = &'a Arc<Event>>, arg: usize) -> Vec<String> {
    story.into_iter().filter(|event| event.act == "move").map(|leg| leg.args[arg].to_string()).collect()
}

#[test]
fn the_opening_episode_ends_both_ways() {
    let script = "1 director tory act curious\n1 director tory act friendly\n1 director scout act playful";
    let mut endings = BTreeMap::<_, usize>::new();
    for seed in SEEDS {
        let story = story(seed, 70, script);
        let misread =
            story.iter().position(|event| is(event, "tory", "reckon") && event.text.contains("must be shy"));
        let after = &story[misread.unwrap_or_else(|| panic!("seed {seed}: she was not misread"))..];
        let joined =
            after.iter().position(|event| is(event, "scout", "accept") || is(event, "tory", "count"));
        let (before, ending) =
            after.split_at(joined.unwrap_or_else(|| panic!("seed {seed}: they never played")));
        let offer = if ending[0].act == "accept" { ("tory", "invite") } else { ("scout", "hide") };
        assert!(before.iter().any(|event| is(event, offer.0, offer.1)), "seed {seed}");
        *endings.entry(offer).or_default() += 1;
    }
    assert!(endings.len() == 2 && endings.values().all(|count| *count >= 4), "{endings:?}");
}

#[test]
fn a_peppy_puppet_reaches_the_far_hill_by_several_paths_and_gaits() {
    let script = format!("{PUPPETS}1 director tory mood peppy 80\n2 director tory go far_hill");
    let stories: Vec<_> = SEEDS.map(|seed| story(seed, 40, &script)).collect();
    let paths: BTreeSet<_> = stories.iter().map(|story| legs(story, 0)).collect();
    let gaits: BTreeSet<_> = stories.iter().flat_map(|story| legs(story, 1)).collect();
    assert!(paths.len() >= 5 && paths.iter().all(|path| path.last().unwrap() == "far_hill"), "{paths:?}");
    assert!(gaits.len() >= 3 && !gaits.contains("shuffle"), "{gaits:?}");
}

#[test]
fn a_mood_that_changes_on_the_way_changes_the_rest_of_the_journey() {
    let script = format!(
        "{PUPPETS}1 director tory mood peppy 80\n2 director tory go far_hill\n4 director tory mood peppy -100"
    );
    for seed in SEEDS {
        let story = story(seed, 40, &script);
        assert_eq!(legs(&story, 1).len(), 1, "seed {seed}");
        assert_eq!(story.last().unwrap().act, "say", "seed {seed}: he says that he is spent");
    }
    let script = format!("{PUPPETS}2 director tory go far_hill\n4 director tory mood happy -90");
    for seed in SEEDS {
        let gaits = legs(&story(seed, 40, &script), 1);
        let is_sad = |gait: &String| gait == "trudge" || gait == "wobble";
        assert!(
            !is_sad(&gaits[0]) && gaits.len() > 2 && gaits[1..].iter().all(is_sad),
            "seed {seed}: {gaits:?}"
        );
    }
}

#[test]
fn sad_play_and_happy_play_share_no_gait_and_no_words() {
    let play = |happy: i32| {
        let script = format!(
            "{PUPPETS}1 director scout mood happy {happy}\n2 director scout do play_alone\n90 director scout do stop"
        );
        let events: Vec<_> = SEEDS.flat_map(|seed| story(seed, 100, &script)).collect();
        assert!(events.iter().all(|event| event.source == "direction"));
        let words: BTreeSet<_> = events.iter().filter_map(|event| event.words().cloned()).collect();
        let on_the_bench = legs(&events, 0)
            .iter()
            .filter(|spot| ["bench", "wall", "puddle"].contains(&spot.as_str()))
            .count();
        (legs(&events, 1).into_iter().collect::<BTreeSet<_>>(), words, on_the_bench)
    };
    let (sad, happy) = (play(-80), play(80));
    assert!(
        sad.0.len() >= 2 && happy.0.len() >= 2 && sad.0.is_disjoint(&happy.0),
        "{:?} {:?}",
        sad.0,
        happy.0
    );
    assert!(
        sad.1.len() >= 6 && happy.1.len() >= 6 && sad.1.is_disjoint(&happy.1),
        "{:?} {:?}",
        sad.1,
        happy.1
    );
    assert!(sad.2 > 5 * happy.2, "{} against {}", sad.2, happy.2);
}

#[test]
fn no_line_is_repeated_while_another_fits() {
    let repertoire = &PLAYGROUND.cast.0["scout"].repertoire;
    let sad = Mood::from([("happy".into(), -60)]);
    let fitting = repertoire.all("playing").filter(|line| line.mood == sad).count();
    let again: String =
        (1..=2 * fitting).map(|turn| format!("{} director scout do playing\n", 8 * turn)).collect();
    for seed in SEEDS {
        let story =
            story(seed, 17 * fitting as u64, &format!("{PUPPETS}1 director scout mood happy -100\n{again}"));
        let rounds: Vec<BTreeSet<_>> =
            story.chunks(fitting).map(|round| round.iter().map(|event| &event.text).collect()).collect();
        assert!(
            fitting >= 4 && rounds.len() == 2 && rounds[0].len() == fitting && rounds[0] == rounds[1],
            "seed {seed}"
        );
    }
}

#[test]
fn the_playground_has_its_spots_its_physical_behaviours_and_a_line_for_every_mood() {
    assert_eq!(PLAYGROUND.edition.world.place["playground"].spot.len(), 30);
    let mut heard = BTreeSet::new();
    for (id, persona) in &PLAYGROUND.cast.0 {
        assert_eq!(persona.repertoire.all("physical").count(), 15);
        #[derive(serde::Deserialize)]
        struct Voice {
            voice: BTreeMap<String, BTreeMap<String, Vec<String>>>,
        }
        let spec_json: Voice = serde_json::from_str(&PLAYGROUND.edition.characters[id].0).unwrap();
        for (class, lines) in &spec_json.voice {
            let tempers = ["calm", "cheerful", "sad", "peppy", "tired", "friendly", "shy"];
            let has = |temper: &str| lines.get(temper).is_some_and(|lines| !lines.is_empty());
            assert!(has("any") || tempers.into_iter().all(has), "{id} lacks a mood of {class}");
        }
        let lines: Vec<String> =
            spec_json.voice.into_values().flat_map(|lines| lines.into_values().flatten()).collect();
        assert!((240..=270).contains(&lines.len()), "{id} has {} lines", lines.len());
        assert!(lines.into_iter().all(|line| heard.insert(line)), "{id} shares a line");
    }
}

#[test]
fn left_to_themselves_they_play_every_game_and_nothing_hangs() {
    let mut acts = BTreeSet::new();
    for seed in 1..=4 {
        let story = story(seed, 1500, "");
        for puppet in ["tory", "scout"] {
            let own = story.iter().filter(|event| event.actor.as_deref() == Some(puppet));
            let ticks: Vec<u64> = own.map(|event| event.tick.0).chain([1500]).collect();
            let silence = ticks.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap();
            assert!(silence < 180, "seed {seed}: {puppet} did nothing for {silence} ticks");
        }
        acts.extend(story.iter().map(|event| event.act.to_string()));
    }
    for act in ["greet", "invite", "accept", "play_alone", "hide", "count", "search", "find", "trick", "stop"]
    {
        assert!(acts.contains(act), "nobody did {act}: {acts:?}");
    }
}
