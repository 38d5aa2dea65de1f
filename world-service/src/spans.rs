//! The world's part in a trace: one span for each line, act or direction, until it is committed.
//! Its children show how much of that time was the store's.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

use tracing::field::Empty;
use tracing::{Span, info_span};
use troupe_model::protocol::{BridgeToWorld, PlayerToWorld, WorldToHost};
use troupe_ops::telemetry;
use troupe_store::{Location, StoreError};
use troupe_world::{Entry, Input};

const PLAY: &str = "troupe.v1.WorldService/Play";
const HOST_BODIES: &str = "troupe.v1.WorldService/HostBodies";

/// The fields that are left empty come from the event.
macro_rules! span {
    ($name:literal, $($field:tt)*) => {
        info_span!(parent: None, $name, otel.kind = "server", place = Empty, tick = Empty, position = Empty, $($field)*)
    };
}

/// The span of an input that has yet to be committed.
pub(crate) struct InputSpan {
    span: Span,
    context: String,
    at: SystemTime,
}

/// Starts an input's span, if spans are on, and makes it the parent of whatever follows.
pub(crate) fn begin(input: &mut Input) -> Option<InputSpan> {
    let (span, method, trace) = match input {
        Input::Player(_, PlayerToWorld::Line { trace, .. } | PlayerToWorld::Choose { trace, .. }) => {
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
        Input::Bridge(_, BridgeToWorld::Direct(request)) => (
            span!("commit direction", character = request.character.as_str()),
            HOST_BODIES,
            &mut request.trace,
        ),
        _ => return None,
    };
    telemetry::child_of(&span, trace.get());
    telemetry::carried_by(&span, method);
    let context = telemetry::context_of(&span)?;
    telemetry::record_wait("wait for world", trace.get());
    trace.advance(Some(context.clone()));
    Some(InputSpan { span, context, at: SystemTime::now() })
}

/// Records in an event's trace when it was sent, so that its host can tell how long it then waited.
pub(crate) fn stamp(mut message: WorldToHost) -> WorldToHost {
    if let WorldToHost::Witnessed(witnessed) = &mut message
        && let Some(context) = telemetry::stamped(witnessed.event.trace.get())
    {
        Arc::make_mut(&mut witnessed.event).trace.advance(Some(context));
    }
    message
}

/// For an event that a host is catching up with. Its trace is long over.
pub(crate) fn untraced(mut message: WorldToHost) -> WorldToHost {
    if let WorldToHost::Witnessed(witnessed) = &mut message
        && witnessed.event.trace.get().is_some()
    {
        Arc::make_mut(&mut witnessed.event).trace = Default::default();
    }
    message
}

/// Shows each commit in the traces of the inputs that have waited for it.
#[derive(Default)]
pub(crate) struct CommitTracer {
    last: Option<Range<SystemTime>>,
}

impl CommitTracer {
    pub fn trace(
        &mut self,
        arrivals: &[InputSpan],
        store: &Location,
        commit: impl FnOnce() -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let (began, result, ended) = (SystemTime::now(), commit(), SystemTime::now());
        let earlier = self.last.replace(began..ended);
        if arrivals.is_empty() {
            return result;
        }
        let system = if matches!(store, Location::Folder(_)) { "sqlite" } else { "postgresql" };
        let (store, failure) = (store.to_string(), result.as_ref().err().map(ToString::to_string));
        let attributes = [("db.system.name", system), ("store", &store)];
        for InputSpan { context, at, .. } in arrivals {
            // A slow store most often holds an input up with the commit that was already under way.
            if let Some(earlier) = earlier.as_ref().filter(|earlier| earlier.end > *at) {
                let time = earlier.start.max(*at)..earlier.end;
                telemetry::record("wait for store", Some(context), time, &attributes, None);
            }
            telemetry::record(
                "commit to store",
                Some(context),
                began..ended,
                &attributes,
                failure.as_deref(),
            );
        }
        result
    }
}

/// Ends the spans, each with what its first event says, and logs the story for those who ask.
pub(crate) fn committed(entries: &[Entry], arrivals: Vec<InputSpan>) {
    let mut open: BTreeMap<String, Span> =
        arrivals.into_iter().map(|arrival| (arrival.context, arrival.span)).collect();
    for event in entries.iter().filter_map(|entry| Some(&entry.event_record()?.event)) {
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
