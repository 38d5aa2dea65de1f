//! One recorded story for each sample world. A change that only moves code must keep every byte.
//!
//! After a change that is meant to alter stories, run `UPDATE_GOLDEN=1 cargo test golden`, and read the diff.

use std::path::Path;
use std::sync::Arc;

use troupe_authoring::{Request, built_in_worlds, load};
use troupe_model::{Event, digest};
use troupe_sim::story::{self, Aside, Extras};
use troupe_sim::story_test::StoryTest;

use crate::harness::journal;

const TICKS: u64 = 300;

/// A visitor whose lines make sense in any world. Two of them are refused.
const VISIT: &str = "
    20 ada say hello
    35 ada hint
    50 ada smile
    60 ada take the moon
    70 ada say what is this place?
    80 ada take unicorn
    110 ada say goodbye
";

/// Covers what the text leaves out: sources, moods, manners and reasons.
fn fingerprint(story: &[Arc<Event>]) -> String {
    let extras = Extras { has_reason: true, ..Extras::default() };
    let lines: Vec<String> = story.iter().map(|event| story::jsonl_with(event, extras)).collect();
    format!("{} events, digest {:016x}", story.len(), digest(&[lines.join("\n").as_bytes()]))
}

/// The visit as text, and then a fingerprint of it and of each of the pack's story tests.
fn record(world: &str) -> String {
    let request = Request::of(world);
    let pack = load(&request).unwrap();
    let (mut lines, mut events) = (Vec::new(), Vec::new());
    for entry in journal(&pack, 1, TICKS, VISIT) {
        lines.extend(Aside::of(&entry).iter().map(Aside::text));
        lines.extend(entry.story().map(|event| story::text(event)));
        events.extend(entry.story().cloned());
    }
    lines.push(format!("\nvisit: {}", fingerprint(&events)));
    for (name, spec) in &pack.tests {
        let trial = StoryTest::load(&request, spec).unwrap().run(1);
        lines.push(format!("test {name}: {}", fingerprint(&trial.story)));
    }
    lines.join("\n") + "\n"
}

#[test]
fn every_sample_world_tells_its_recorded_story() {
    let mut differences = Vec::new();
    for world in built_in_worlds() {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/golden/{world}.txt"));
        let told = record(world);
        if std::env::var_os("UPDATE_GOLDEN").is_some() {
            std::fs::write(&file, &told).unwrap();
        }
        let recorded = std::fs::read_to_string(&file).unwrap();
        if told != recorded {
            let (was, is) =
                recorded.lines().zip(told.lines()).find(|(was, is)| was != is).unwrap_or_default();
            differences.push(format!("{world}:\n  recorded: {was}\n  now:      {is}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
