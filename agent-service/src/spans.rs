//! The agent's part in a trace: an event's wait, a span for taking it in, and one for each command.

use std::sync::Arc;

use tracing::{Span, info_span};
use troupe_model::Witnessed;
use troupe_model::protocol::HostToBridge;
use troupe_ops::telemetry;

/// Hold it until the minds have thought. A mind's answer then carries this span as its parent.
pub(crate) fn perceive(witnessed: &mut Witnessed) -> Option<Span> {
    let event = &witnessed.event;
    let parent =
        event.trace.get().filter(|_| witnessed.audience.iter().any(|id| Some(id) != event.actor.as_ref()))?;
    telemetry::record_wait("wait for agent", Some(parent));
    let (act, place, tick) = (event.act.as_str(), event.place.as_str(), event.tick.0 as i64);
    let span = info_span!(parent: None, "perceive event", otel.kind = "consumer", act, place, tick);
    telemetry::child_of(&span, Some(parent));
    telemetry::carried_by(&span, "troupe.v1.WorldService/HostMinds");
    let context = telemetry::context_of(&span)?;
    Arc::make_mut(&mut witnessed.event).trace.advance(Some(context));
    Some(span)
}

pub(crate) fn command(message: &mut HostToBridge) {
    let HostToBridge::Command(command) = message else { return };
    let (character, act) = (command.pass.character.as_str(), command.act.parts().0);
    let (faculty, reason) = (command.source.as_str(), command.reason.as_str());
    let span =
        info_span!(parent: None, "command body", otel.kind = "client", character, act, faculty, reason);
    telemetry::child_of(&span, command.trace.get());
    telemetry::link_to(&span, command.follows.get());
    command.trace.advance(telemetry::sent_by(&span, "troupe.v1.BridgeService/Drive"));
    tracing::debug!(
        target: "troupe::decisions",
        trace_id = telemetry::trace_id(command.trace.get()),
        character, act, faculty,
        "{reason}"
    );
}
