//! Carries a trace from one message to the next as a W3C `traceparent`.

use opentelemetry::Context;
use opentelemetry::propagation::{Extractor, TextMapPropagator};
use opentelemetry::trace::TraceContextExt;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

/// Makes `span` a child of `traceparent`, or a root if that is missing or malformed.
///
/// Call it before [`traceparent`] and before giving `span` a child, since either fixes its trace.
pub fn child_of(span: &Span, traceparent: Option<&str>) {
    if !span.is_disabled()
        && let Err(error) = span.set_parent(remote_context(traceparent))
    {
        tracing::debug!("a span kept its old parent: {error}");
    }
}

/// Links `span` to a cause in another trace. A missing or malformed `traceparent` adds no link.
pub fn link_to(span: &Span, traceparent: Option<&str>) {
    if !span.is_disabled() {
        span.add_link(remote_context(traceparent).span().span_context().clone());
    }
}

/// What a message should carry so that its handler's span is a child of `span`. `None` when spans are off.
///
/// A span that was not sampled has one too, so that the next process leaves out the same trace.
pub fn traceparent(span: &Span) -> Option<String> {
    if span.is_disabled() {
        return None;
    }
    let ids = span.context().span().span_context().clone();
    ids.is_valid()
        .then(|| format!("00-{}-{}-{:02x}", ids.trace_id(), ids.span_id(), u8::from(ids.is_sampled())))
}

/// What to search a collector for, if the trace was sampled and so is there.
pub fn trace_id(traceparent: Option<&str>) -> Option<String> {
    let ids = remote_context(Some(traceparent?)).span().span_context().clone();
    (ids.is_valid() && ids.is_sampled()).then(|| ids.trace_id().to_string())
}

fn remote_context(traceparent: Option<&str>) -> Context {
    TraceContextPropagator::new().extract_with_context(&Context::new(), &Carrier(traceparent))
}

/// A message's one header, in the shape that a propagator reads.
struct Carrier<'a>(Option<&'a str>);

impl Extractor for Carrier<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.filter(|_| key == "traceparent")
    }

    fn keys(&self) -> Vec<&str> {
        vec!["traceparent"]
    }
}
