//! The public face: a run that a program plays tick by tick is the story that `troupe sim` tells.

use troupe_authoring::{Request, load};
use troupe_logic::Bindings;
use troupe_model::portrait::Inquiry;
use troupe_pack::File;
use troupe_sim::run::{Casting, Change, Run};
use troupe_sim::story::jsonl;

use crate::harness::{journal, played, rerun};

fn open(world: &str, seed: u64, script: &str) -> Run {
    Run::open(&Request::of(world), seed, &File::new("script", script), Casting::default()).unwrap()
}

fn play_to(run: &mut Run, tick: u64) -> Vec<String> {
    run.play_to(tick).unwrap().iter().map(|event| jsonl(event)).collect()
}

fn simulated(world: &str, seed: u64, ticks: u64, script: &str) -> Vec<String> {
    let (_, story) = played(&load(&Request::of(world)).unwrap(), seed, ticks, script);
    story.iter().map(|event| jsonl(event)).collect()
}

fn proofs(run: &Run, text: &str) -> Vec<String> {
    let proofs = run.prove(&run.condition(text).unwrap(), &Bindings::default()).unwrap();
    proofs
        .iter()
        .map(|proof| Vec::from_iter(proof.iter().map(|(_, value)| value.to_string())).join(" "))
        .collect()
}

/// These worlds have plans, lessons, games, interactions and news under way.
#[test]
fn a_fork_of_a_fork_at_every_tick_tells_the_same_story() {
    for world in ["roommates", "school", "cafe", "playground", "manor"] {
        let (mut run, mut story) = (open(world, 2, ""), Vec::new());
        for tick in 0..=80 {
            story.extend(play_to(&mut run, tick));
            run = run.clone();
        }
        assert_eq!(story, simulated(world, 2, 80, ""), "{world}");
    }
}

#[test]
fn a_loaded_run_has_the_same_minds_and_goes_on_in_the_same_way() {
    let mut run = open("roommates", 1, "");
    for tick in (0..=60).step_by(12) {
        play_to(&mut run, tick);
        let mut loaded = Run::load(&run.record().unwrap(), Change::default(), Casting::default()).unwrap();
        let memory = |run: &Run| {
            let portrait = run.portrait(&Inquiry::of("steve"), None).unwrap();
            (portrait.tick, portrait.mood, portrait.beliefs, portrait.episodes, portrait.relationships)
        };
        assert_eq!(memory(&loaded), memory(&run), "at tick {tick}");
        assert_eq!(loaded.why("steve").unwrap(), run.why("steve").unwrap(), "at tick {tick}");
        assert_eq!(proofs(&loaded, "did(Who, Act)"), proofs(&run, "did(Who, Act)"), "at tick {tick}");
        assert_eq!(play_to(&mut loaded, 90), play_to(&mut run.clone(), 90), "from tick {tick}");
    }
}

#[test]
fn a_mind_is_shown_as_why_shows_it_now_and_at_any_earlier_tick() {
    let (mut run, pack) = (open("roommates", 1, ""), load(&Request::of("roommates")).unwrap());
    let (entries, steve) = (journal(&pack, 1, 20, ""), Inquiry::of("steve"));
    let expected = |tick| *rerun(&entries, None, tick).portrait(&steve).unwrap();
    for tick in 0..=20 {
        play_to(&mut run, tick);
        assert_eq!(run.portrait(&steve, None).unwrap(), expected(tick));
    }
    assert_eq!(run.portrait(&steve, Some(7)).unwrap(), expected(7));
    assert_eq!(
        run.portrait(&steve, Some(21)).unwrap_err().to_string(),
        "this run ends at tick 20, so it has no tick 21"
    );
}

#[test]
fn a_restart_is_the_story_of_its_own_seed() {
    let (script, mut run) = ("3 ada say hello", open("playground", 1, "3 ada say hello"));
    let first = play_to(&mut run, 40);
    let loaded = Run::load(&run.record().unwrap(), Change::default(), Casting::default()).unwrap();
    for origin in [run, loaded] {
        let second = play_to(&mut origin.restart(2).unwrap(), 40);
        assert_eq!(second, simulated("playground", 2, 40, script));
        assert_ne!(second, first);
    }
}

#[test]
fn typing_and_directing_make_the_story_that_a_script_does() {
    let mut run = open("pyramid", 4, "");
    run.type_line("Ada", "ask harker for map").unwrap();
    run.type_line("bo", "push eye").unwrap();
    let mut story = play_to(&mut run, 7);
    run.direct("harker", "go passage").unwrap();
    run.direct("harker", "go antechamber").unwrap();
    run.type_line("ada", "push eye").unwrap();
    assert!(run.record().err().unwrap().to_string().contains("waiting for the next tick"));
    story.extend(play_to(&mut run, 40));

    let script = "1 Ada ask harker for map\n1 bo push eye\n8 ada push eye
                  8 director harker go passage\n8 director harker go antechamber";
    assert_eq!(story, simulated("pyramid", 4, 40, script));
    let read = run.read(&run.played("Ada").unwrap()).join("\n");
    assert!(read.starts_with("Eleven weeks") && read.contains("You push the Eye again."), "{read}");
}

#[test]
fn a_changed_fork_shares_the_past_and_has_another_future() {
    let mut run = open("roommates", 0, "");
    let whole = play_to(&mut run, 120);
    let change = Change { at: Some(20), set: vec!["steve.stance=rude".into()], ..Change::default() };
    let mut rude = Run::load(&run.record().unwrap(), change, Casting::default()).unwrap();
    let past: Vec<String> = rude.story().map(|event| jsonl(event)).collect();
    assert_eq!(past, simulated("roommates", 0, 20, ""));
    assert_ne!(play_to(&mut rude, 120), whole[past.len()..]);
}

#[test]
fn a_condition_reads_the_world_the_last_ticks_events_the_story_and_the_minds() {
    let mut run = open("pyramid", 0, "2 ada push eye\n2 ada touch lamp");
    play_to(&mut run, 2);
    assert_eq!(proofs(&run, "sunk(What)"), ["eye"]);
    assert_eq!(proofs(&run, "did(ada, push, What)"), ["eye"]);
    assert!(proofs(&run, "did(ada, push), did(ada, touch)").is_empty(), "those are two events");
    assert!(run.prove_in_mind("harker", "sunk(_)").unwrap().is_empty(), "he has yet to take it in");

    play_to(&mut run, 3);
    assert!(proofs(&run, "did(ada, _)").is_empty());
    assert_eq!(proofs(&run, "has_done(ada, touch, What)"), ["lamp"]);
    assert_eq!(proofs(&run, "remembers(Who, ada, push)"), ["harker"]);
    assert_eq!(run.prove_in_mind("harker", "sunk(_), together(Me, ada)").unwrap().len(), 1);

    let mistake = run.condition("sunk(eye), opne(south_wall)").err().unwrap().to_string();
    assert!(mistake.contains("<text>:1:12") && mistake.contains("did you mean \"open\"?"), "{mistake}");
}
