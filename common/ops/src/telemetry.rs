//! Sets up a process's telemetry: logs on standard error, and spans for an OTLP collector.

mod context;
mod export;
mod rpc;
mod target;

use std::io::{self, IsTerminal};

use tracing_subscriber::filter::{EnvFilter, FilterExt, filter_fn};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{Layer, Registry};

pub use context::{child_of, link_to, trace_id, traceparent};
use export::Export;
pub use rpc::{carried_by, serve_call};
use target::Target;

use crate::settings::LogFormat;

const DEFAULT_LOG_FILTER: &str = "warn,troupe=info";

/// The spans that have yet to be sent.
#[derive(Debug)]
#[must_use = "the last spans are lost unless `finish` is called"]
pub struct Telemetry {
    export: Option<Export>,
}

impl Telemetry {
    /// Sends the spans that have been dropped by now, giving up on the collector after 1.5 s.
    pub async fn finish(self) {
        if let Some(export) = self.export {
            export.finish().await;
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum TelemetryError {
    #[error("{variable} is {value:?}, but {problem}")]
    BadVariable { variable: &'static str, value: String, problem: String },
    #[error("cannot export traces: {0}")]
    Exporter(String),
    #[error("telemetry has already been started")]
    AlreadyStarted,
}

/// Starts logging as `RUST_LOG` says, and tracing as the standard `OTEL_*` variables say.
/// With no collector named, spans are disabled. Call it once, inside a multi-thread tokio runtime.
pub fn start(service_name: &'static str, format: LogFormat) -> Result<Telemetry, TelemetryError> {
    let logging = Registry::default().with(log_layer(format)?);
    let export = Target::read(variable)?.map(|target| Export::start(service_name, target)).transpose()?;
    // Two calls, because even an absent optional layer would keep every span enabled.
    match &export {
        None => tracing::subscriber::set_global_default(logging),
        Some(export) => {
            let spans = tracing_opentelemetry::layer()
                .with_tracer(export.tracer())
                // A span is held while its message waits and moves between tasks, so these would mislead.
                .with_tracked_inactivity(false)
                .with_threads(false)
                .with_context_activation(false)
                // The exporter's own h2 and hyper spans would feed it for ever.
                .with_filter(filter_fn(|site| site.is_span() && site.target().starts_with("troupe")));
            tracing::subscriber::set_global_default(logging.with(spans))
        }
    }
    .map_err(|_| TelemetryError::AlreadyStarted)?;
    Ok(Telemetry { export })
}

fn log_layer(format: LogFormat) -> Result<impl Layer<Registry>, TelemetryError> {
    let directives = variable("RUST_LOG").unwrap_or_else(|| DEFAULT_LOG_FILTER.into());
    let levels = EnvFilter::builder().parse(&directives).map_err(|error| TelemetryError::BadVariable {
        variable: "RUST_LOG",
        value: directives.clone(),
        problem: format!("it must look like \"{DEFAULT_LOG_FILTER}\": {error}"),
    })?;
    // Reporting a closed standard error on standard error would panic.
    let log = tracing_subscriber::fmt::layer().with_writer(io::stderr).log_internal_errors(false);
    let log = match format {
        LogFormat::Text => {
            log.with_ansi(io::stderr().is_terminal() && variable("NO_COLOR").is_none()).boxed()
        }
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).boxed(),
    };
    // This layer never sees a span, so it neither prints one nor keeps one enabled.
    Ok(log.with_filter(filter_fn(|site| !site.is_span()).and(levels)))
}

/// OpenTelemetry reads an empty variable as an unset one.
fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned())
}
