//! The forms in which a story is printed.

use std::time::{Duration, SystemTime};

use serde::Serialize;
use troupe_model::text::clean;
use troupe_model::{Direction, Event, Id, Mood};
use troupe_world::{Entry, Record};

/// What an export may add to an event. None of it is the same from run to run, but for the reason.
#[derive(Debug, Clone, Copy, Default)]
pub struct Extras<'a> {
    pub wall_ms: Option<u64>,
    pub has_reason: bool,
    pub trace_id: Option<&'a str>,
}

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
    #[serde(skip_serializing_if = "Option::is_none")]
    intent: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    about: Option<&'a [Id]>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    denied: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    answers: Option<u64>,
    #[serde(skip_serializing_if = "Mood::is_empty")]
    mood: &'a Mood,
    #[serde(skip_serializing_if = "str::is_empty")]
    manner: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace_id: Option<&'a str>,
}

/// Something that was asked for and is no part of the story.
#[derive(Serialize)]
pub struct Aside {
    /// `refused`, `direction` or `missed`.
    aside: &'static str,
    tick: u64,
    /// A character, a player, or whoever gave a direction.
    actor: String,
    /// Whom a direction was for.
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
}

/// One line of JSON. It leaves out positions and traces, which depend on placement.
pub fn jsonl(event: &Event) -> String {
    jsonl_with(event, Extras::default())
}

pub fn jsonl_with(event: &Event, extras: Extras<'_>) -> String {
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
        intent: event.meaning.as_ref().map(|meaning| meaning.intent.as_str()),
        about: event.meaning.as_ref().map(|meaning| &meaning.about[..]),
        denied: event.meaning.as_ref().is_some_and(|meaning| meaning.is_denied),
        answers: event.answers,
        mood: &event.mood,
        manner: &event.manner,
        reason: reason(event, extras),
        time: extras.wall_ms.map(time),
        trace_id: extras.trace_id,
    };
    serde_json::to_string(&line).unwrap_or_default()
}

pub fn text(event: &Event) -> String {
    format!("{:>4} [{}] {}", event.tick, event.place, event.text)
}

pub fn text_with(event: &Event, extras: Extras<'_>) -> String {
    let trace = extras.trace_id.map(|id| format!("trace {id}"));
    let remarks =
        reason(event, extras).map(clean).into_iter().chain(trace).map(|remark| format!("  ({remark})"));
    timed(extras.wall_ms.map(time).as_deref(), text(event) + &remarks.collect::<String>())
}

fn reason<'a>(event: &'a Event, extras: Extras<'_>) -> Option<&'a str> {
    Some(event.reason.as_str()).filter(|reason| extras.has_reason && !reason.is_empty())
}

/// In UTC, as RFC 3339 has it.
fn time(wall_ms: u64) -> String {
    // The last instant of the year 9999, past which there is no such form.
    let since = Duration::from_millis(wall_ms.min(253_402_300_799_999));
    humantime::format_rfc3339_millis(SystemTime::UNIX_EPOCH + since).to_string()
}

fn timed(time: Option<&str>, line: String) -> String {
    time.map_or(line.clone(), |time| format!("{time} {line}"))
}

impl Aside {
    pub fn of(entry: &Entry) -> Vec<Self> {
        let aside = |aside, actor: &str| Self {
            aside,
            tick: entry.tick.0,
            actor: actor.into(),
            to: None,
            command: None,
            reason: None,
            time: entry.wall_ms.map(time),
        };
        match &entry.record {
            Record::Refusal { character, act, reason, .. } => {
                vec![Self {
                    command: Some(act.to_string()),
                    reason: Some(reason.clone()),
                    ..aside("refused", character)
                }]
            }
            Record::InputRefusal { who, character, text, reason } => vec![Self {
                to: character.as_ref().map(ToString::to_string),
                command: Some(text.clone()),
                reason: Some(reason.clone()),
                ..aside("refused", who)
            }],
            Record::Missed { characters } => {
                characters.iter().map(|character| aside("missed", character)).collect()
            }
            Record::Event(done) if let Some(direction) = Direction::of(&done.event) => vec![Self {
                to: done.event.target.as_ref().map(ToString::to_string),
                command: Some(direction.to_string()),
                ..aside("direction", &done.event.reason)
            }],
            _ => Vec::new(),
        }
    }

    pub fn jsonl(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn text(&self) -> String {
        let Self { aside, tick, actor, .. } = self;
        let to = self.to.iter().map(|to| format!(" to {to}"));
        let command = self.command.iter().map(|command| format!(": {command}"));
        let rest: String =
            to.chain(command).chain(self.reason.iter().map(|reason| format!("  ({reason})"))).collect();
        timed(self.time.as_deref(), format!("{tick:>4} ({aside}) {}", clean(&format!("{actor}{rest}"))))
    }
}
