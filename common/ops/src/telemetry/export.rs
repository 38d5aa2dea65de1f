//! Sends finished spans to a collector that may be slow or gone.

use std::fmt::Display;
use std::sync::{Arc, Once};
use std::time::Duration;

use opentelemetry::Key;
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::WithExportConfig;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::{OTelSdkError, OTelSdkResult};
use opentelemetry_sdk::trace::{Sampler, SdkTracer, SdkTracerProvider, SpanData, SpanExporter};
use tokio::sync::oneshot;

use super::TelemetryError;
use super::target::{Protocol, Target};

/// A process has five seconds to exit, and this is the collector's share.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(1500);

/// A bounded queue of spans with a thread that empties it. When it is full, new spans are dropped.
#[derive(Debug)]
pub(super) struct Export {
    provider: SdkTracerProvider,
    warning: Arc<Warning>,
}

impl Export {
    pub fn start(
        service_name: &'static str,
        Target { protocol, url, share }: Target,
    ) -> Result<Self, TelemetryError> {
        let builder = opentelemetry_otlp::SpanExporter::builder();
        let exporter = match protocol {
            Protocol::Grpc => builder.with_tonic().with_endpoint(&url).build(),
            Protocol::HttpProtobuf => builder
                .with_http()
                .with_protocol(opentelemetry_otlp::Protocol::HttpBinary)
                .with_endpoint(&url)
                .build(),
        }
        .map_err(|error| TelemetryError::Exporter(error.to_string()))?;
        let warning = Arc::new(Warning { url, once: Once::new() });
        let provider = SdkTracerProvider::builder()
            .with_resource(resource(service_name))
            // Only a trace's first span is judged, so hosts with different settings still keep whole traces.
            .with_sampler(Sampler::ParentBased(Box::new(Sampler::TraceIdRatioBased(share))))
            .with_batch_exporter(WarningExporter { exporter, warning: warning.clone() })
            .build();
        Ok(Self { provider, warning })
    }

    pub fn tracer(&self) -> SdkTracer {
        self.provider.tracer("troupe")
    }

    pub async fn finish(self) {
        let Self { provider, warning } = self;
        let (done, flushed) = oneshot::channel();
        // Not `spawn_blocking`: the runtime would wait for it, and a name lookup can outlast any timeout.
        let flush = std::thread::Builder::new().spawn(move || done.send(provider.shutdown()));
        if let Err(error) = flush {
            return warning.raise(error);
        }
        // A flush that fails sooner has raised the warning itself.
        if tokio::time::timeout(FLUSH_TIMEOUT, flushed).await.is_err() {
            warning.raise(format_args!("no answer within {FLUSH_TIMEOUT:?}"));
        }
    }
}

/// The environment's name for the service wins over ours.
fn resource(service_name: &'static str) -> Resource {
    let detected = Resource::builder().build();
    match detected.get(&Key::new("service.name")) {
        Some(name) if !name.as_str().starts_with("unknown_service") => detected,
        _ => Resource::builder().with_service_name(service_name).build(),
    }
}

/// Says once that spans are being lost, so that a dead collector cannot flood the log.
#[derive(Debug)]
struct Warning {
    url: String,
    once: Once,
}

impl Warning {
    fn raise(&self, why: impl Display) {
        self.once
            .call_once(|| tracing::warn!("traces are not reaching the collector at {}: {why}", self.url));
    }
}

/// The SDK's batching thread throws export errors away, so they are caught on the way to it.
#[derive(Debug)]
struct WarningExporter {
    exporter: opentelemetry_otlp::SpanExporter,
    warning: Arc<Warning>,
}

impl SpanExporter for WarningExporter {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        self.exporter.export(batch).await.inspect_err(|error| match error {
            OTelSdkError::InternalFailure(why) => self.warning.raise(why),
            other => self.warning.raise(other),
        })
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.exporter.set_resource(resource);
    }
}
