//! Generated towns: sound at any size, and lived in unevenly.

use std::collections::{BTreeMap, BTreeSet};

use troupe_authoring::{LoadedPack, Request, load, town};
use troupe_model::Seed;

use crate::harness::{played, try_load};

fn generated(people: u32, seed: u64) -> LoadedPack {
    let files = town::generate(people, Seed(seed));
    let files = Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), text)));
    try_load(&files, &[]).unwrap_or_else(|error| panic!("{people} people, seed {seed}: {error}"))
}

#[test]
fn a_town_of_any_size_has_its_people_and_no_warning() {
    for (people, seed) in [(2, 0), (2, 1), (3, 2), (4, 3), (7, 4), (13, 5), (30, 6), (31, 7), (155, 8)] {
        let pack = generated(people, seed);
        assert!(pack.doubts.is_none(), "{people} people, seed {seed}: {}", pack.doubts.unwrap());
        assert_eq!(pack.edition.world.cast.len(), people as usize);
    }
}

#[test]
fn the_seed_alone_decides_a_town() {
    assert_eq!(town::generate(40, Seed(1)), town::generate(40, Seed(1)));
    assert_ne!(town::generate(40, Seed(1)), town::generate(40, Seed(2)));
}

#[test]
fn no_name_or_id_comes_twice_in_the_largest_town() {
    let (files, mut seen) = (town::generate(*town::PEOPLE.end(), Seed(3)), BTreeSet::new());
    let mut people = 0;
    for (_, text) in
        files.iter().filter(|(name, _)| name.ends_with("people.toml") || name.ends_with("places.toml"))
    {
        // Each ward has a ladder of the same name.
        let text = text.split("\n[thing.").next().unwrap();
        for line in text.lines().filter(|line| line.starts_with('[') || line.starts_with("name = ")) {
            people += u32::from(line.starts_with("[cast."));
            assert!(seen.insert(line), "{line}");
        }
    }
    assert_eq!(people, *town::PEOPLE.end());
}

#[test]
fn in_a_day_people_mix_unevenly_things_happen_and_all_sleep_at_home_or_at_the_inn() {
    let pack = load(&Request { with: vec!["mungo".into()], ..Request::of("town") }).unwrap();
    let (mut sim, story) = played(&pack, 1, 1790, "");
    assert_eq!(sim.take_warnings(), [""; 0]);
    let world = &pack.edition.world;
    for (who, member) in &world.cast {
        let slept = story.iter().rfind(|event| event.act == "sleep" && event.actor.as_ref() == Some(who));
        assert_eq!(
            slept.map(|event| event.place.as_str()),
            Some(member.routine.home.as_deref().unwrap_or("inn")),
            "{who}"
        );
    }

    let mut chats = BTreeMap::<&str, usize>::new();
    for event in story.iter().filter(|event| event.act == "accept") {
        *chats.entry(&event.place).or_default() += 1;
    }
    let total: usize = chats.values().sum();
    assert!(total >= 25 && chats.len() >= 7 && chats.values().all(|here| 2 * here < total), "{chats:?}");

    let is_news = |act: &str| {
        let classes = world.action.get(act).into_iter().flat_map(|action| &action.is);
        classes.into_iter().any(|class| ["newsworthy", "shameful", "secret"].contains(&class.as_str()))
    };
    let news = BTreeSet::from_iter(story.iter().map(|event| event.act.as_str()).filter(|act| is_news(act)));
    assert!(news.len() >= 6, "{news:?}");
}

#[test]
fn who_gets_a_scarce_thing_differs_with_the_seed() {
    let pack = generated(3, 1);
    let borrowers = (1..=6).filter_map(|seed| {
        let (_, story) = played(&pack, seed, 1000, "");
        story.iter().find(|event| ["borrow", "share"].contains(&event.act.as_str()))?.actor.clone()
    });
    assert!(BTreeSet::from_iter(borrowers).len() > 1);
}
