//! Sends finished spans to a collector that may be slow or gone.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{WithExportConfig, WithHttpConfig, WithTonicConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::{OTelSdkError, OTelSdkResult};
use opentelemetry_sdk::trace::{BatchSpanProcessor, SdkTracer, SdkTracerProvider, SpanData, SpanExporter};
use tokio::sync::oneshot;
use tonic::metadata::MetadataMap;
use tonic::transport::Endpoint;

use super::Logging;
use super::collector::{Collector, Protocol};
use super::console::Console;
use super::options::{Batching, Options};
use super::tls::{Tls, TlsError};

/// A process has five seconds to exit, and this is the collector's share.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(1500);

pub(super) const TRACER: &str = "troupe";

/// For each exporter, a bounded queue of spans with a thread that empties it. When a queue is full, new
/// spans are dropped.
#[derive(Debug)]
pub(super) struct Export {
    provider: SdkTracerProvider,
    /// It is there if there is a collector.
    warning: Option<Arc<Warning>>,
}

#[derive(Debug, thiserror::Error)]
enum ExportError {
    #[error(transparent)]
    Tls(#[from] TlsError),
    #[error(transparent)]
    Http(#[from] reqwest::Error),
    #[error(transparent)]
    Exporter(#[from] opentelemetry_otlp::ExporterBuildError),
}

impl Export {
    /// `None` if the spans have nowhere to go.
    pub fn start(options: Options, logging: Logging, warnings: &mut Vec<String>) -> Option<Self> {
        let Options { collector, console, resource, sampler, limits, batching } = options;
        let mut provider = SdkTracerProvider::builder()
            .with_resource(resource)
            .with_sampler(sampler)
            .with_span_limits(limits);
        let mut warning = None;
        match collector.map(|collector| WarningExporter::new(collector, logging)) {
            Some(Ok(exporter)) => {
                warning = Some(exporter.warning.clone());
                provider = provider.with_span_processor(batched(exporter, batching));
            }
            Some(Err(error)) => warnings.push(format!("traces are not exported: {error}")),
            None => {}
        }
        if console {
            provider = provider.with_span_processor(batched(Console, batching));
        } else if warning.is_none() {
            return None;
        }
        let provider = provider.build();
        opentelemetry::global::set_tracer_provider(provider.clone());
        Some(Self { provider, warning })
    }

    pub fn tracer(&self) -> SdkTracer {
        self.provider.tracer(TRACER)
    }

    pub async fn finish(self) {
        let Self { provider, warning } = self;
        let (done, flushed) = oneshot::channel();
        // Not `spawn_blocking`: the runtime would wait for it, and a name lookup can outlast any timeout.
        let flush = std::thread::Builder::new().spawn(move || done.send(provider.shutdown()));
        // A flush that fails sooner has raised the warning itself.
        let is_late = tokio::time::timeout(FLUSH_TIMEOUT, flushed).await.is_err();
        let Some(warning) = warning else { return };
        match flush {
            Err(error) => warning.raise(error),
            Ok(_) if is_late => warning.raise(format_args!("no answer within {FLUSH_TIMEOUT:?}")),
            Ok(_) => {}
        }
        if warning.logging == Logging::Terminal {
            warning.log();
        }
    }
}

fn batched(exporter: impl SpanExporter + 'static, batching: Batching) -> BatchSpanProcessor {
    BatchSpanProcessor::builder(exporter).with_batch_config(batching.config()).build()
}

/// Says once that spans are being lost, so that a dead collector cannot flood the log.
#[derive(Debug)]
pub(super) struct Warning {
    origin: String,
    advice: &'static str,
    logging: Logging,
    why: OnceLock<String>,
}

impl Warning {
    pub fn raise(&self, why: impl Display) {
        if self.why.set(why.to_string()).is_ok() && self.logging != Logging::Terminal {
            self.log();
        }
    }

    fn log(&self) {
        if let Some(why) = self.why.get() {
            tracing::warn!("traces are not reaching the collector at {}: {why}{}", self.origin, self.advice);
        }
    }
}

/// The SDK's batching thread throws export errors away, so they are caught on the way to it.
#[derive(Debug)]
struct WarningExporter {
    exporter: opentelemetry_otlp::SpanExporter,
    warning: Arc<Warning>,
}

impl WarningExporter {
    fn new(collector: Collector, logging: Logging) -> Result<Self, ExportError> {
        let advice = match collector.is_tls_implied {
            true => {
                ". If it has no TLS, put http:// before the endpoint, or set OTEL_EXPORTER_OTLP_INSECURE=true"
            }
            false => "",
        };
        let warning = Arc::new(Warning { origin: collector.origin(), advice, logging, why: OnceLock::new() });
        let Collector { protocol, url, headers, timeout, tls, .. } = collector;
        let tls = tls.map(|files| Tls::load(&files, warning.clone())).transpose()?;
        let builder = opentelemetry_otlp::SpanExporter::builder();
        let exporter = match protocol {
            Protocol::Grpc => {
                let mut endpoint = Endpoint::from(url).timeout(timeout).connect_timeout(timeout);
                if let Some(tls) = tls {
                    endpoint = tls.for_grpc(endpoint)?;
                }
                builder
                    .with_tonic()
                    .with_channel(endpoint.connect_lazy())
                    .with_metadata(MetadataMap::from_headers(headers))
                    .with_timeout(timeout)
                    .build()?
            }
            Protocol::HttpProtobuf => {
                let client = reqwest::blocking::Client::builder()
                    .tls_backend_preconfigured(Tls::for_http(tls)?)
                    // A redirect could lead the headers to another host, or out of TLS.
                    .redirect(reqwest::redirect::Policy::none())
                    .default_headers(headers)
                    .timeout(timeout);
                builder
                    .with_http()
                    .with_http_client(tokio::task::block_in_place(|| client.build())?)
                    .with_protocol(opentelemetry_otlp::Protocol::HttpBinary)
                    .with_endpoint(url.to_string())
                    .with_timeout(timeout)
                    .build()?
            }
        };
        Ok(Self { exporter, warning })
    }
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
