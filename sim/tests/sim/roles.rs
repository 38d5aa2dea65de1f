//! Role sets, and the sharing of work among those who hold one role.

use std::sync::Arc;

use troupe_authoring::LoadedPack;
use troupe_model::Event;

use crate::harness::{deeds, played, try_load};

const DEPOT: &str = r#"
    place.depot = {}
    class.letter = {}
    thing.sack = { is = ["fixture", "container"], in = "depot" }
    action.post = { in = "depot", every = 40, then = "new(L, letter), in(L, depot)", tell = "A letter comes." }
    thread.hum = { role = "sorter", rest = 20, do = "sigh" }
    stock.voice.idle = []
"#;

/// A character who comes already taught, if there is a teacher to name.
fn sorter(id: &str, keys: &str, teacher: Option<&str>) -> String {
    let taught = teacher.map(|by| format!("taught.by = '{by}'")).unwrap_or_default();
    format!(
        "[cast.{id}]\n{keys}\n[cast.{id}.duty.unsorted]\nrole = 'sorter'\n{taught}\n\
         theory = 'unsorted(X) :- type(X, letter), in(X, depot).'\ndo = ['take {{Thing}}', {{ pause = 4 }}, 'put {{Thing}} in sack']\n"
    )
}

#[track_caller]
fn depot(more: &str) -> LoadedPack {
    try_load(&[("depot.toml", DEPOT), ("more.toml", more)], &[]).unwrap_or_else(|error| panic!("{error}"))
}

fn acts(story: &[Arc<Event>], among: &[&str]) -> Vec<String> {
    story
        .iter()
        .filter(|event| among.contains(&event.act.as_str()))
        .map(|event| event.act.to_string())
        .collect()
}

#[test]
fn a_taught_role_is_achieved_and_borrows_no_duties_and_an_assigned_one_does() {
    let (_, story) = played(&depot(&sorter("ann", "", Some("old"))), 1, 200, "");
    assert_eq!(deeds(&story, "ann", &["take_up", "sigh"]), ["take_up(sorter)"]);
    assert!(deeds(&story, "ann", &["put"]).len() >= 4);

    let (_, story) = played(&depot(&sorter("ann", "role = 'sorter'", None)), 1, 200, "");
    assert!(deeds(&story, "ann", &["take_up"]).is_empty() && !deeds(&story, "ann", &["sigh"]).is_empty());

    let (_, story) = played(&depot(&sorter("ann", "", None)), 1, 200, "");
    assert_eq!(deeds(&story, "ann", &["take_up", "take", "sigh"]), [""; 0]);
}

#[test]
fn a_role_is_not_taken_up_without_its_prerequisite() {
    let role = "[role.sorter]\nneeds = 'literate(Who)'\n";
    let both =
        [role, &sorter("ann", "", Some("old")), &sorter("bob", "facts = 'literate'", Some("old"))].concat();
    let (_, story) = played(&depot(&both), 1, 200, "");
    assert_eq!(["ann", "bob"].map(|who| deeds(&story, who, &["take"]).is_empty()), [true, false]);
}

#[test]
fn a_passing_role_ends_and_is_taken_up_again_and_one_that_is_outgrown_is_not() {
    let (_, story) =
        played(&depot(&format!("role.sorter.lasts = 25\n{}", sorter("ann", "", Some("old")))), 1, 150, "");
    assert_eq!(acts(&story, &["take_up", "role_ends"]), ["take_up", "role_ends"].repeat(3));

    let until = "role.sorter.until = 'count(in(_, sack), N), N >= 2'\n";
    let (_, story) =
        played(&depot(&format!("{until}{}", sorter("ann", "role = 'sorter'", Some("old")))), 1, 300, "");
    assert_eq!(acts(&story, &["take_up", "put", "role_ends"]), ["put", "put", "role_ends"]);
    assert!(story.iter().any(|event| event.text == "Ann's time as sorter is over."));
}

#[test]
fn a_role_that_is_abandoned_stays_so() {
    let ann = sorter("ann", "behaviour.quit.do = 'resign as sorter'", Some("old"));
    let (_, story) = played(&depot(&ann), 1, 300, "70 director ann do quit");
    assert_eq!(acts(&story, &["take_up", "put", "give_up"]), ["take_up", "put", "give_up"]);
}

#[test]
fn the_junior_gets_the_work_and_no_letter_is_handled_by_two() {
    for (ann, bob, junior, senior) in [(1, 2, "ann", "bob"), (2, 1, "bob", "ann")] {
        let pair = [("ann", ann), ("bob", bob)]
            .map(|(id, status)| sorter(id, &format!("role = 'sorter'\nstatus = {status}"), None))
            .concat();
        let rush = "[action.rush]\nin = 'depot'\nevery = 215\ntell = 'Three come.'\n\
            then = 'new(A, letter), new(B, letter), new(C, letter), in(A, depot), in(B, depot), in(C, depot)'\n";
        for seed in 1..=5 {
            let (sim, story) = played(&depot(&format!("{pair}{rush}")), seed, 300, "");
            let (calm, rushed) = story.split_at(story.partition_point(|event| event.tick.0 < 215));
            assert_eq!([junior, senior].map(|who| deeds(calm, who, &["take"]).len()), [5, 0], "seed {seed}");
            assert!(
                [junior, senior].iter().all(|who| !deeds(rushed, who, &["take"]).is_empty()),
                "seed {seed}"
            );

            let mut taken = [junior, senior].map(|who| deeds(&story, who, &["take"])).concat();
            let count = taken.len();
            taken.sort();
            taken.dedup();
            let sorted = sim.world().state().facts.subjects("in", &"sack".into()).count();
            assert_eq!((taken.len(), sorted), (count, 10), "seed {seed}");
        }
    }
}
