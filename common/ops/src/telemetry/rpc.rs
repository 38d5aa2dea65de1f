//! OpenTelemetry's conventions for gRPC. A method is named in full, as `troupe.v1.WorldService/Query`.

use opentelemetry::trace::Status as Outcome;
use tonic::metadata::MetadataMap;
use tonic::{Code, Status};
use tracing::{Span, info_span};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::{child_of, context_of, stamped};

/// Says which stream brought or took a span's message. A span for the whole stream would last for days.
pub fn carried_by(span: &Span, method: &'static str) {
    if !span.is_disabled() {
        span.set_attribute("rpc.system.name", "grpc");
        span.set_attribute("rpc.method", method);
    }
}

/// For a span whose message is leaving on a stream. Returns the context for the message to carry.
pub fn sent_by(span: &Span, method: &'static str) -> Option<String> {
    carried_by(span, method);
    let context = context_of(span);
    stamped(context.as_deref()).or(context)
}

/// Gives a call with one answer its span, which continues the caller's `traceparent` and `tracestate` headers.
pub async fn serve_call<T, F: Future<Output = Result<T, Status>>>(
    method: &'static str,
    headers: MetadataMap,
    call: impl FnOnce(Span) -> F,
) -> Result<T, Status> {
    let span = info_span!(parent: None, "call", otel.name = method, otel.kind = "server");
    let header =
        |name| headers.get_all(name).iter().flat_map(|value| value.to_str()).collect::<Vec<_>>().join(",");
    child_of(&span, Some(&format!("{} {}", header("traceparent"), header("tracestate"))));
    carried_by(&span, method);
    let result = call(span.clone()).await;
    let code = result.as_ref().map_or_else(Status::code, |_| Code::Ok);
    span.set_attribute("rpc.response.status_code", code_name(code));
    // The other codes are the caller's fault, and no error of a server's.
    use Code::*;
    if let (Err(why), Unknown | DeadlineExceeded | Unimplemented | Internal | Unavailable | DataLoss) =
        (&result, code)
    {
        span.set_attribute("error.type", code_name(code));
        span.set_status(Outcome::error(why.message().to_owned()));
    }
    result
}

/// As gRPC spells it: `NOT_FOUND`.
fn code_name(code: Code) -> String {
    let name = format!("{code:?}");
    let letters = name.char_indices().flat_map(|(index, letter)| {
        (index > 0 && letter.is_uppercase()).then_some('_').into_iter().chain(letter.to_uppercase())
    });
    letters.collect()
}
