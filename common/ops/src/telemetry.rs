//! Sets up a process's telemetry: logs on standard error, and spans for an OTLP collector.

mod collector;
mod console;
mod context;
mod environment;
mod export;
mod notices;
mod options;
mod rpc;
mod tls;

use std::io::{self, IsTerminal};

use tracing_subscriber::filter::{EnvFilter, FilterExt, filter_fn};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{Layer, Registry};

pub use context::{child_of, context_of, link_to, record, record_wait, stamped, trace_id};
use environment::Environment;
use export::Export;
pub use notices::NOTICES;
use options::Options;
pub use rpc::{carried_by, sent_by, serve_call};

use crate::settings::LogFormat;

const DEFAULT_LOG_FILTER: &str = "warn,troupe=info";
const TERMINAL_LOG_FILTER: &str = "troupe_ops::telemetry=warn";

/// What a process writes to standard error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Logging {
    /// Whatever `RUST_LOG` asks for.
    Service(LogFormat),
    /// The same, and [`NOTICES`] are also sent to the supervisor.
    Supervised(LogFormat),
    /// Only trouble with tracing, and only at the start and the end, since a person is using the screen.
    Terminal,
}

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
    #[error("RUST_LOG is {value:?}, but it must look like \"{DEFAULT_LOG_FILTER}\": {cause}")]
    LogFilter { value: String, cause: tracing_subscriber::filter::ParseError },
    #[error("telemetry has already been started")]
    AlreadyStarted,
}

/// Starts logging, and tracing as the standard `OTEL_*` variables say. A mistake in one of those is a
/// warning. With no exporter named, spans are disabled. Call it once, inside a multi-thread tokio runtime.
pub fn start(service_name: &'static str, logging: Logging) -> Result<Telemetry, TelemetryError> {
    let notices = notices::layer(matches!(logging, Logging::Supervised(_)));
    // Not `and_then`, which would limit the log to the notices' level.
    let logs = Registry::default().with(log_layer(logging)?).with(notices);
    let mut environment = Environment::new(&variable);
    let options = Options::read(service_name, &mut environment);
    let mut warnings = environment.warnings;
    let export = options.and_then(|options| Export::start(options, logging, &mut warnings));
    // Two calls, because even an absent optional layer would keep every span enabled.
    match &export {
        None => tracing::subscriber::set_global_default(logs),
        Some(export) => {
            let spans = tracing_opentelemetry::layer()
                .with_tracer(export.tracer())
                // A span is held while its message waits and moves between tasks, so these would mislead.
                .with_tracked_inactivity(false)
                .with_threads(false)
                .with_context_activation(false)
                // The exporter's own h2 and hyper spans would feed it for ever.
                .with_filter(filter_fn(|site| site.is_span() && site.target().starts_with("troupe")));
            tracing::subscriber::set_global_default(logs.with(spans))
        }
    }
    .map_err(|_| TelemetryError::AlreadyStarted)?;
    for warning in warnings {
        tracing::warn!("{warning}");
    }
    Ok(Telemetry { export })
}

fn log_layer(logging: Logging) -> Result<impl Layer<Registry>, TelemetryError> {
    let (value, format) = match logging {
        Logging::Service(format) | Logging::Supervised(format) => {
            (variable("RUST_LOG").unwrap_or(DEFAULT_LOG_FILTER.into()), format)
        }
        Logging::Terminal => (TERMINAL_LOG_FILTER.into(), LogFormat::Text),
    };
    let levels = EnvFilter::builder()
        .parse(format!("{value},{}=info", console::TARGET))
        .map_err(|cause| TelemetryError::LogFilter { value, cause })?;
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
