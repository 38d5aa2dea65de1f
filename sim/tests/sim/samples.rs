//! The worlds that come with Troupe, and the files that are generated from its types.

use std::collections::BTreeSet;
use std::path::Path;

use troupe_authoring::{Request, built_in_worlds, load, schema};
use troupe_sim::Sim;
use troupe_sim::story_test::StoryTest;

use crate::harness::lockstep;

/// How many of each story test's seeds a quick run tries.
const QUICK_SEEDS: usize = 2;

fn passes_its_story_tests(world: &str) {
    passes_with_seeds(world, QUICK_SEEDS);
}

#[test]
#[ignore = "takes minutes; .ci/slow runs it"]
fn every_world_passes_its_story_tests_with_every_seed() {
    for world in built_in_worlds() {
        passes_with_seeds(world, usize::MAX);
    }
}

fn passes_with_seeds(world: &str, most: usize) {
    let request = Request::of(world);
    let loaded = load(&request).unwrap_or_else(|error| panic!("{error}"));
    assert!(loaded.doubts.is_none(), "{}", loaded.doubts.unwrap());
    assert!(!loaded.tests.is_empty());
    for (name, spec) in &loaded.tests {
        let test = StoryTest::load(&request, spec).unwrap_or_else(|error| panic!("{error}"));
        for seed in test.seeds().take(most) {
            assert_eq!(test.run(seed).fault, None, "troupe test {world} --only {name} --seed {seed}");
        }
    }
}

#[test]
fn the_pyramid_passes_its_story_tests() {
    passes_its_story_tests("pyramid");
}

#[test]
fn the_bakery_passes_its_story_tests() {
    passes_its_story_tests("bakery");
}

#[test]
fn the_museum_passes_its_story_tests() {
    passes_its_story_tests("museum");
}

#[test]
fn the_playground_passes_its_story_tests() {
    passes_its_story_tests("playground");
}

#[test]
fn the_cafe_passes_its_story_tests() {
    passes_its_story_tests("cafe");
}

#[test]
fn the_manor_passes_its_story_tests() {
    passes_its_story_tests("manor");
}

#[test]
fn the_school_passes_its_story_tests() {
    passes_its_story_tests("school");
}

#[test]
fn the_office_passes_its_story_tests() {
    passes_its_story_tests("office");
}

#[test]
fn the_roommates_pass_their_story_tests() {
    passes_its_story_tests("roommates");
}

#[test]
fn the_rescue_passes_its_story_tests() {
    passes_its_story_tests("rescue");
}

#[test]
fn the_halt_passes_its_story_tests() {
    passes_its_story_tests("halt");
}

#[test]
fn the_town_passes_its_story_tests() {
    passes_its_story_tests("town");
}

#[test]
fn the_village_passes_its_story_tests() {
    passes_its_story_tests("village");
}

#[test]
fn every_sample_character_can_walk_into_every_sample_world() {
    assert_eq!(
        built_in_worlds(),
        [
            "bakery",
            "cafe",
            "halt",
            "manor",
            "museum",
            "office",
            "playground",
            "pyramid",
            "rescue",
            "roommates",
            "school",
            "town",
            "village"
        ],
        "each needs a test above"
    );
    let characters =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../worlds/characters")).unwrap();
    let with: Vec<_> = characters.map(|file| file.unwrap().path()).collect();
    for world in built_in_worlds() {
        let pack = load(&Request { with: with.clone(), ..Request::of(world) })
            .unwrap_or_else(|error| panic!("{error}"));
        assert!(pack.doubts.is_none(), "{}", pack.doubts.unwrap());
        let mut sim = Sim::new(pack.edition.clone(), lockstep(&pack, 1, 140, "1 ada say hello")).unwrap();
        sim.settle();
        assert_eq!(sim.take_warnings(), [""; 0]);
        let actors: BTreeSet<_> = sim.take_story().iter().filter_map(|event| event.actor.clone()).collect();
        assert!(
            pack.edition.world.cast.keys().all(|id| actors.contains(id)),
            "{world}: only {actors:?} acted"
        );
    }
}

#[test]
fn baking_is_always_in_order_and_interleaved_in_different_ways() {
    const STEPS: [&str; 8] = ["light", "sift", "pour", "mix", "knead", "shape", "bake", "unload"];
    let bakery = load(&Request::of("bakery")).unwrap();
    let patterns = (1..=20).map(|seed| {
        let mut sim = Sim::new(bakery.edition.clone(), lockstep(&bakery, seed, 260, "")).unwrap();
        sim.settle();
        let story = sim.take_story();
        let acts: Vec<&str> = story.iter().map(|event| event.act.as_str()).collect();
        assert_eq!(
            acts.iter().copied().filter(|act| STEPS.contains(act)).collect::<Vec<_>>(),
            STEPS,
            "seed {seed}"
        );
        let batch = &story[acts.iter().position(|act| *act == "light").unwrap()
            ..acts.iter().position(|act| *act == "unload").unwrap()];
        let sources: Vec<String> = batch.iter().map(|event| event.source.to_string()).collect();
        assert!(
            sources.contains(&"thread".into()) && sources.contains(&"believability".into()),
            "seed {seed}: {sources:?}"
        );
        sources
    });
    assert!(patterns.collect::<BTreeSet<_>>().len() >= 18);
}

#[test]
fn the_schemas_and_the_reference_are_current() {
    let stored = |path: &str| {
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap()
    };
    for kind in schema::KINDS {
        let file = format!("schemas/{kind}.json");
        assert!(schema::json_schema(kind) == Some(stored(&file)), "run: cargo run -- schema {kind} > {file}");
    }
    assert!(
        schema::reference() == stored("docs/author/reference.md"),
        "run: cargo run -- schema reference > docs/author/reference.md"
    );
    assert!(!schema::reference().contains("|  |"), "a key has no doc comment");
}
