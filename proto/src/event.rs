//! Events on the wire.

use troupe_model::protocol::Page;
use troupe_model::{Changes, Command, Event, OwnCommand, Position, Sight, Tick, Witnessed};

use crate::wire::{bounded, field, read_reason, read_trace, required, write_reason};
use crate::{Wire, WireError, v1};

impl Wire for Event {
    type Proto = v1::Event;

    fn to_proto(&self) -> v1::Event {
        v1::Event {
            position: self.position.0,
            seq: self.seq,
            tick: self.tick.0,
            place: self.place.to_proto(),
            actor: self.actor.to_proto(),
            act: self.act.to_proto(),
            args: self.args.to_proto(),
            target: self.target.to_proto(),
            classes: self.classes.to_proto(),
            text: self.text.clone(),
            source: self.source.to_proto(),
            mood: self.mood.to_proto(),
            manner: self.manner.to_proto(),
            reason: write_reason(&self.reason),
            behaviour: self.behaviour.to_proto(),
            line: self.line.to_proto(),
            meaning: self.meaning.to_proto(),
            answers: self.answers.unwrap_or(0),
            depth: self.depth.into(),
            speech_ms: self.speech_ms,
            driven: self.is_driven,
            feels: self.feels.to_proto(),
            target_feels: self.target_feels.to_proto(),
            traceparent: self.trace.parent().into(),
            tracestate: self.trace.state().into(),
        }
    }

    fn from_proto(event: v1::Event) -> Result<Self, WireError> {
        Ok(Event {
            position: Position(event.position),
            seq: event.seq,
            tick: Tick(event.tick),
            place: field("place", event.place)?,
            actor: field("actor", event.actor)?,
            act: field("act", event.act)?,
            args: field("args", event.args)?,
            target: field("target", event.target)?,
            classes: field("classes", event.classes)?,
            text: event.text,
            source: field("source", event.source)?,
            mood: field("mood", event.mood)?,
            manner: field("manner", event.manner)?,
            reason: read_reason("reason", event.reason)?,
            behaviour: field("behaviour", event.behaviour)?,
            line: field("line", event.line)?,
            meaning: field("meaning", event.meaning)?,
            answers: (event.answers != 0).then_some(event.answers),
            depth: event.depth.try_into().unwrap_or(u8::MAX),
            speech_ms: event.speech_ms,
            is_driven: event.driven,
            feels: field("feels", event.feels)?,
            target_feels: field("target_feels", event.target_feels)?,
            trace: read_trace("traceparent", event.traceparent, &event.tracestate)?,
        })
    }
}

impl Wire for Witnessed {
    type Proto = v1::Witnessed;

    fn to_proto(&self) -> v1::Witnessed {
        v1::Witnessed {
            event: Some(self.event.to_proto()),
            audience: self.audience.to_proto(),
            sights: self.sights.to_proto(),
            own: self.own.to_proto(),
        }
    }

    fn from_proto(witnessed: v1::Witnessed) -> Result<Self, WireError> {
        Ok(Witnessed {
            event: required("event", witnessed.event)?,
            audience: field("audience", witnessed.audience)?,
            sights: field("sights", witnessed.sights)?,
            own: field("own", witnessed.own)?,
        })
    }
}

impl Wire for Sight {
    type Proto = v1::Sight;

    fn to_proto(&self) -> v1::Sight {
        v1::Sight {
            who: self.who.to_proto(),
            appeared: self.appeared.to_proto(),
            vanished: self.vanished.to_proto(),
            removed: self.changes.removed.to_proto(),
            added: self.changes.added.to_proto(),
        }
    }

    fn from_proto(sight: v1::Sight) -> Result<Self, WireError> {
        Ok(Sight {
            who: field("who", sight.who)?,
            appeared: field("appeared", sight.appeared)?,
            vanished: field("vanished", sight.vanished)?,
            changes: Changes {
                removed: field("removed", sight.removed)?,
                added: field("added", sight.added)?,
            },
        })
    }
}

impl Wire for OwnCommand {
    type Proto = v1::Own;

    fn to_proto(&self) -> v1::Own {
        v1::Own { number: self.number, note: self.note.to_string() }
    }

    fn from_proto(own: v1::Own) -> Result<Self, WireError> {
        Ok(OwnCommand {
            number: own.number,
            note: bounded("note", Command::MAX_NOTE_BYTES, own.note)?.into(),
        })
    }
}

impl Wire for Page {
    type Proto = v1::WatchResponse;

    fn to_proto(&self) -> v1::WatchResponse {
        v1::WatchResponse {
            events: self.events.to_proto(),
            position: self.position.0,
            finished: self.finished,
        }
    }

    fn from_proto(page: v1::WatchResponse) -> Result<Self, WireError> {
        Ok(Page {
            events: field("events", page.events)?,
            position: Position(page.position),
            finished: page.finished,
        })
    }
}
