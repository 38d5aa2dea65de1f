//! The two forms in which a story is printed.

use serde::Serialize;
use troupe_model::{Event, Mood};

#[derive(Serialize)]
struct Line<'a> {
    seq: u64,
    tick: u64,
    place: &'a str,
    actor: Option<&'a str>,
    act: &'a str,
    args: Vec<String>,
    text: &'a str,
    source: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    words: Option<&'a str>,
    #[serde(skip_serializing_if = "Mood::is_empty")]
    mood: &'a Mood,
    #[serde(skip_serializing_if = "str::is_empty")]
    manner: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace_id: Option<&'a str>,
}

/// One line of JSON. It leaves out positions and traces, which depend on placement.
pub fn jsonl(event: &Event) -> String {
    jsonl_with(event, None)
}

pub fn jsonl_with(event: &Event, trace_id: Option<&str>) -> String {
    let line = Line {
        seq: event.seq,
        tick: event.tick.0,
        place: &event.place,
        actor: event.actor.as_deref(),
        act: &event.act,
        args: event.ids(),
        text: &event.text,
        source: &event.source,
        words: event.words().map(|words| words.as_str()),
        mood: &event.mood,
        manner: &event.manner,
        trace_id,
    };
    serde_json::to_string(&line).unwrap_or_default()
}

pub fn text(event: &Event) -> String {
    format!("{:>4} [{}] {}", event.tick, event.place, event.text)
}
