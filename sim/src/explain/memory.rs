//! A mind's episodes and relationships, in words for a terminal.

use troupe_language::capitalised;
use troupe_model::portrait::Portrait;
use troupe_model::recollection::{Episode, Relationship, Source};
use troupe_model::text::clean;

/// The most entries under each heading. `--json` has them all.
const MOST_SHOWN: usize = 6;

/// A fainter episode is a trifle, such as somebody's passing by.
const WORTH_SHOWING: u32 = 8;

/// Each part that has entries, after a blank line.
pub(super) fn sections(portrait: &Portrait) -> String {
    let episodes = || portrait.episodes.iter().filter(|episode| episode.strength >= WORTH_SHOWING);
    let (lies, truths): (Vec<_>, Vec<_>) = episodes().partition(|episode| episode.source == Source::Lie);
    let habits = episodes().filter(|episode| !episode.occasions.is_empty());
    let known = portrait.relationships.iter().filter(|one| one.liking != 0 || one.trust != 0);
    [
        section("Strongest memories", truths.into_iter().map(|one| vec![remembered(one)])),
        section("Habits that it has noticed", habits.map(habit)),
        section("Relationships", known.map(relationship)),
        section("Its lies", lies.into_iter().map(|one| vec![remembered(one)])),
    ]
    .concat()
}

/// Each entry is a line, and the lines that go under it.
fn section(heading: &str, entries: impl Iterator<Item = Vec<String>>) -> String {
    let (mut text, mut count) = (String::new(), 0);
    for entry in entries {
        count += 1;
        if count <= MOST_SHOWN {
            text = text + "\n  " + &Vec::from_iter(entry.iter().map(|line| clean(line))).join("\n      ");
        }
    }
    match count {
        0 => text,
        1..=MOST_SHOWN => format!("\n\n{heading}:{text}"),
        _ => format!("\n\n{heading}:{text}\n  And {} more.", count - MOST_SHOWN),
    }
}

fn remembered(episode: &Episode) -> String {
    let doubt =
        if episode.is_believed || episode.source == Source::Lie { "" } else { ", and does not believe it" };
    let secrecy = if episode.is_secret { " It is a secret." } else { "" };
    format!("\"{}.\" {}{doubt}.{secrecy}", episode.text.trim_end_matches('.'), capitalised(&episode.grounds))
}

fn habit(episode: &Episode) -> Vec<String> {
    let occasions = episode.occasions.iter().map(|grounds| capitalised(grounds) + ".");
    [format!("\"{}\", on {} occasions:", episode.text, episode.occasions.len())]
        .into_iter()
        .chain(occasions)
        .collect()
}

fn relationship(one: &Relationship) -> Vec<String> {
    let Relationship { name, relation, familiarity, liking, trust, .. } = one;
    let causes = [("For", &one.best), ("Against", &one.worst)];
    let causes = causes
        .into_iter()
        .filter_map(|(side, cause)| Some(format!("{side}: {}", remembered(cause.as_ref()?))));
    [format!("{name}, {relation}: liking {liking}, trust {trust}, familiarity {familiarity}.")]
        .into_iter()
        .chain(causes)
        .collect()
}
