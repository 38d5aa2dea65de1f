//! The section of `why` that lists the occasions that a mind knows of, and whether it means to go.

use serde::{Deserialize, Serialize};
use troupe_logic::Name;
use troupe_model::Id;
use troupe_model::portrait::Portrait;

use super::choice::decide;
use crate::cycle::Context;
use crate::memory::occasions::Stage;

const SECTION: &str = "occasions";

#[derive(Serialize, Deserialize)]
struct Entry {
    id: Id,
    host: Id,
    place: Id,
    day: i64,
    time: Name,
    teller: Option<Id>,
    is_over: bool,
    is_going: bool,
    is_promised: bool,
    motives: Vec<(Name, i32)>,
}

pub(super) fn describe(cx: &Context<'_>, portrait: &mut Portrait) {
    let entries = Vec::from_iter(cx.episodes.occasions(cx.facts()).map(|occasion| {
        let decision = decide(cx, occasion, None, false);
        Entry {
            id: occasion.id.clone(),
            host: occasion.host.clone(),
            place: occasion.place.clone(),
            day: occasion.day,
            time: occasion.part.clone(),
            teller: occasion.episode.teller().cloned(),
            is_over: occasion.stage == Stage::Over,
            is_going: decision.is_going,
            is_promised: decision.is_promised,
            motives: decision.motives.iter().map(|motive| (motive.name.into(), motive.weight)).collect(),
        }
    }));
    if !entries.is_empty() {
        portrait.add_section(SECTION, entries);
    }
}

pub(super) fn explain(portrait: &Portrait) -> Vec<String> {
    let Some(entries) = portrait.section::<Vec<Entry>>(SECTION) else { return Vec::new() };
    let lines = entries.iter().map(|entry| {
        let Entry { id, host, place, day, time, .. } = entry;
        let teller = entry.teller.as_ref().map(|who| format!(", told by {who}")).unwrap_or_default();
        let motives = Vec::from_iter(entry.motives.iter().map(|(name, weight)| format!("{name} {weight:+}")));
        let intention = match (entry.is_going, entry.is_promised) {
            _ if entry.is_over => "is over",
            _ if motives.is_empty() => "is the host",
            (true, true) => "has promised to go",
            (true, false) => "means to go",
            (false, true) => "has declined",
            (false, false) => "does not mean to go",
        };
        let why = if entry.is_over || motives.is_empty() {
            String::new()
        } else {
            format!(" ({})", motives.join(", "))
        };
        format!("{id}, held by {host} in {place} on day {day} in the {time}{teller}: {intention}{why}")
    });
    lines.collect()
}
