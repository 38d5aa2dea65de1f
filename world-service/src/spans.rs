//! The world's part in a trace: one span for each line, act or direction, until it is committed.

use std::collections::BTreeMap;

use tracing::field::Empty;
use tracing::{Span, info_span};
use troupe_model::protocol::{BridgeToWorld, PlayerToWorld};
use troupe_ops::telemetry;
use troupe_world::{Entry, Input};

const PLAY: &str = "troupe.v1.WorldService/Play";
const HOST_BODIES: &str = "troupe.v1.WorldService/HostBodies";

/// The fields that are left empty come from the event.
macro_rules! span {
    ($name:literal, $($field:tt)*) => {
        info_span!(parent: None, $name, otel.kind = "server", place = Empty, tick = Empty, position = Empty, $($field)*)
    };
}

/// Starts an input's span, and makes it the parent of whatever follows.
pub(crate) fn begin(input: &mut Input) -> Span {
    let (span, method, trace) = match input {
        Input::Player(_, PlayerToWorld::Line { trace, .. }) => {
            (span!("player line", player = Empty, act = Empty), PLAY, trace)
        }
        Input::Bridge(
            _,
            BridgeToWorld::Act(act) | BridgeToWorld::Attempt(act) | BridgeToWorld::Failed { act, .. },
        ) => {
            let command = &mut act.command;
            let (character, reason) = (command.pass.character.as_str(), command.reason.as_str());
            (
                span!("commit act", character, act = command.act.parts().0, reason),
                HOST_BODIES,
                &mut command.trace,
            )
        }
        Input::Bridge(_, BridgeToWorld::Direct(cue)) => {
            (span!("commit direction", character = cue.character.as_str()), HOST_BODIES, &mut cue.trace)
        }
        _ => return Span::none(),
    };
    telemetry::child_of(&span, trace.get());
    telemetry::carried_by(&span, method);
    trace.advance(telemetry::traceparent(&span));
    span
}

/// Ends the spans, each with what its first event says, and logs the story for those who ask.
pub(crate) fn committed(entries: &[Entry], spans: Vec<Span>) {
    let mut open: BTreeMap<String, Span> =
        spans.into_iter().filter_map(|span| Some((telemetry::traceparent(&span)?, span))).collect();
    for event in entries.iter().filter_map(|entry| Some(&entry.happening()?.event)) {
        let (actor, act, place) = (event.actor.as_deref(), event.act.as_str(), event.place.as_str());
        // OpenTelemetry has no unsigned numbers, and would make text of them.
        let (tick, position) = (event.tick.0 as i64, event.position.0 as i64);
        if let Some(span) = event.trace.get().and_then(|trace| open.remove(trace)) {
            span.record("place", place).record("tick", tick).record("position", position);
            if event.source == troupe_model::Event::PLAYER {
                span.record("player", actor).record("act", act);
            }
        }
        if event.is_story() {
            tracing::debug!(
                target: "troupe::story",
                trace_id = telemetry::trace_id(event.trace.get()),
                position, tick, place, actor, act,
                "{}", event.text
            );
        }
    }
}
