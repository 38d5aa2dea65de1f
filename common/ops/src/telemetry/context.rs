//! Carries a trace from one message to the next.
//!
//! A *context* is one text: a W3C `traceparent`, and after a space its `tracestate`, if it has one.

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, SystemTime};

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{Span as _, SpanContext, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::environment::items;
use super::export::TRACER;

/// Troupe's own member of a `tracestate`: `troupe=SPAN.MICROSECONDS` says when that span's message was sent.
const STAMP: &str = "troupe=";

/// A shorter wait is the network's ordinary delay, and is not worth a span.
const SHORTEST_WAIT: Duration = Duration::from_millis(2);

/// Makes `span` a child of `context`, or a root if that is missing or malformed.
///
/// Call it before [`context_of`] and before giving `span` a child, since either fixes its trace.
pub fn child_of(span: &Span, context: Option<&str>) {
    if !span.is_disabled()
        && let Err(error) = span.set_parent(parse(context))
    {
        tracing::debug!("a span kept its old parent: {error}");
    }
}

/// Links `span` to a cause in another trace. A missing or malformed `context` adds no link.
pub fn link_to(span: &Span, context: Option<&str>) {
    if !span.is_disabled() {
        span.add_link(parse(context).span().span_context().clone());
    }
}

/// What a message should carry so that its handler's span is a child of `span`. `None` when spans are off.
///
/// A span that was not sampled has one too, so that the next process leaves out the same trace.
pub fn context_of(span: &Span) -> Option<String> {
    if span.is_disabled() {
        return None;
    }
    let ids = span.context().span().span_context().clone();
    ids.is_valid().then(|| write(&ids, ""))
}

/// What to search a collector for, if the trace was sampled and so is there.
pub fn trace_id(context: Option<&str>) -> Option<String> {
    sampled(context).map(|ids| ids.trace_id().to_string())
}

/// The context with the present time in it, for a message that is being sent. `None` if it is not sampled.
pub fn stamped(context: Option<&str>) -> Option<String> {
    let (ids, now) = (sampled(context)?, SystemTime::UNIX_EPOCH.elapsed().ok()?);
    Some(write(&ids, &format!("{STAMP}{}.{}", ids.span_id(), now.as_micros())))
}

/// Records how long a [`stamped`] message has waited for this process. A process that is stalled cannot
/// time that itself, so this trusts the sender's clock.
pub fn record_wait(name: &'static str, context: Option<&str>) {
    if let Some(sent) = sent(context)
        && let Ok(wait) = sent.elapsed()
        && wait >= SHORTEST_WAIT
    {
        record(name, context, sent..sent + wait, &[], None);
    }
}

/// Records a child of `context` that is already over, with why it failed if it did.
pub fn record(
    name: &'static str,
    context: Option<&str>,
    time: Range<SystemTime>,
    attributes: &[(&'static str, &str)],
    failure: Option<&str>,
) {
    let tracer = opentelemetry::global::tracer(TRACER);
    let mut span = tracer
        .span_builder(name)
        .with_start_time(time.start)
        .with_attributes(attributes.iter().map(|&(key, value)| KeyValue::new(key, value.to_owned())))
        .start_with_context(&tracer, &parse(context));
    if let Some(why) = failure {
        span.set_status(Status::error(why.to_owned()));
    }
    span.end_with_timestamp(time.end);
}

fn sampled(context: Option<&str>) -> Option<SpanContext> {
    let ids = parse(Some(context?)).span().span_context().clone();
    (ids.is_valid() && ids.is_sampled()).then_some(ids)
}

/// A stamp for another span has been passed on by an outside program, and says nothing of this message.
fn sent(context: Option<&str>) -> Option<SystemTime> {
    let stamp = items(split(context?).1).find_map(|member| member.strip_prefix(STAMP))?;
    let micros = stamp.strip_prefix(&format!("{}.", sampled(context)?.span_id()))?;
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_micros(micros.parse().ok()?))
}

fn split(context: &str) -> (&str, &str) {
    context.split_once(' ').unwrap_or((context, ""))
}

/// The stamp is left out, since it is for one hop only.
fn parse(context: Option<&str>) -> Context {
    let Some((parent, state)) = context.map(split) else { return Context::new() };
    let members: Vec<_> = items(state).filter(|member| !member.starts_with(STAMP)).collect();
    let headers = [("traceparent".into(), parent.into()), ("tracestate".into(), members.join(","))];
    TraceContextPropagator::new()
        .extract_with_context(&Context::new(), &HashMap::<String, String>::from(headers))
}

fn write(ids: &SpanContext, stamp: &str) -> String {
    let state = format!("{stamp},{}", ids.trace_state().header());
    let (trace, span, flags) = (ids.trace_id(), ids.span_id(), u8::from(ids.is_sampled()));
    format!("00-{trace}-{span}-{flags:02x} {}", state.trim_matches(',')).trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARENT: &str = "00-0123456789abcdef0123456789abcdef-00000000000000aa-01";

    #[test]
    fn a_stamp_keeps_the_other_members_and_replaces_the_last_stamp() {
        let before = SystemTime::now() - Duration::from_micros(1);
        let context = stamped(Some(&format!("{PARENT} a=1, troupe=00000000000000aa.5 ,b=2"))).unwrap();
        assert!(
            context.starts_with(&format!("{PARENT} troupe=")) && context.ends_with(",a=1,b=2"),
            "{context}"
        );
        assert!(sent(Some(&context)).unwrap() >= before);
    }

    #[test]
    fn a_stamp_for_another_span_is_not_believed() {
        assert!(sent(Some(&format!("{PARENT} troupe=00000000000000aa.5"))).is_some());
        assert_eq!(sent(Some(&format!("{PARENT} troupe=00000000000000bb.5"))), None);
    }
}
