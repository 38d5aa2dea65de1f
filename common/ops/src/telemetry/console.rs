//! The `console` exporter. It logs each span, since standard output carries stories and addresses.

use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{SpanData, SpanExporter};

pub(super) const TARGET: &str = "troupe::spans";

#[derive(Debug)]
pub(super) struct Console;

impl SpanExporter for Console {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        for span in batch {
            let attributes: Vec<_> =
                span.attributes.iter().map(|pair| format!("{}={}", pair.key, pair.value)).collect();
            tracing::info!(
                target: TARGET,
                trace_id = %span.span_context.trace_id(),
                span_id = %span.span_context.span_id(),
                parent_span_id = %span.parent_span_id,
                duration_us = span.end_time.duration_since(span.start_time).unwrap_or_default().as_micros() as u64,
                ?attributes,
                "{}", span.name
            );
        }
        Ok(())
    }
}
