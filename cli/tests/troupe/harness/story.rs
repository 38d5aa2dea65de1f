//! Stories as `sim` and `export` print them, and the lines that a pack gives a character.

use std::collections::BTreeMap;

use serde::Deserialize;
use troupe_language::{Piece, pieces};

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Event {
    pub seq: u64,
    pub tick: u64,
    pub place: String,
    pub actor: Option<String>,
    pub act: String,
    pub args: Vec<String>,
    pub text: String,
    pub source: String,
    #[serde(default)]
    pub mood: BTreeMap<String, i64>,
}

impl Event {
    pub fn is_by(&self, actor: &str) -> bool {
        self.actor.as_deref() == Some(actor)
    }
}

/// Reads JSONL, and checks that `seq` has no gap or repeat.
#[track_caller]
pub fn parse_story(jsonl: &str) -> Vec<Event> {
    let story: Vec<Event> = jsonl.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (event, seq) in story.iter().zip(1..) {
        assert_eq!(event.seq, seq, "Ordered: a gap or a repeat at {event:?}");
    }
    story
}

/// A sample character's lines, read from the pack so that an author may reword them.
pub struct Voice(serde_json::Value);

impl Voice {
    pub fn of(character: &str) -> Self {
        let (_, spec_json) = troupe_authoring::load_character(character.as_ref()).unwrap();
        Self(serde_json::from_str::<serde_json::Value>(&spec_json.0).unwrap()["voice"].take())
    }

    /// Whether `text` tells one of the lines of `class` for one of `tempers`.
    pub fn has(&self, class: &str, tempers: &[&str], text: &str) -> bool {
        let lines = tempers.iter().filter_map(|temper| self.0[class][temper].as_array()).flatten();
        lines.filter_map(|line| line.as_str()).any(|line| {
            pieces(line.trim_start_matches('*')).unwrap().iter().all(|(_, piece)| match piece {
                Piece::Plain(words) => text.contains(words),
                Piece::Braced(_) => true,
            })
        })
    }
}
