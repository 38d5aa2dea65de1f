//! Decides from the `OTEL_*` variables whether spans are recorded, which ones, and where they go.

use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::resource::TelemetryResourceDetector;
use opentelemetry_sdk::trace::{BatchConfig, BatchConfigBuilder, Sampler, SpanLimits};

use super::collector::Collector;
use super::environment::{Environment, MAX_NUMBER, otlp};

const SAMPLERS: &[&str] = &[
    "always_on",
    "always_off",
    "traceidratio",
    "parentbased_always_on",
    "parentbased_always_off",
    "parentbased_traceidratio",
];

const UNSUPPORTED: &[&str] = &[
    "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT",
    "OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT",
    "OTEL_CONFIG_FILE",
    "OTEL_EXPERIMENTAL_CONFIG_FILE",
    "OTEL_LOG_LEVEL",
];

/// The SDK allocates its whole queue at the start.
const MAX_QUEUE: u32 = 1_000_000;

#[derive(Debug)]
pub(super) struct Options {
    pub collector: Option<Collector>,
    /// Whether spans are logged.
    pub console: bool,
    pub resource: Resource,
    pub sampler: Sampler,
    pub limits: SpanLimits,
    pub batching: Batching,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Batching {
    delay_ms: u32,
    queue: u32,
    batch: u32,
}

impl Options {
    /// `None` means that spans are off.
    pub fn read(service_name: &'static str, environment: &mut Environment<'_>) -> Option<Self> {
        if environment.flag(&["OTEL_SDK_DISABLED"]) {
            return None;
        }
        warn_of_unsupported(environment);
        let mut exporters = environment.choices("OTEL_TRACES_EXPORTER", &["otlp", "console", "none"]);
        if exporters.is_empty() && environment.text(&otlp("ENDPOINT")).is_some() {
            exporters.push("otlp");
        }
        if exporters.is_empty() || exporters.contains(&"none") {
            return None;
        }
        Some(Self {
            collector: exporters.contains(&"otlp").then(|| Collector::read(environment)).flatten(),
            console: exporters.contains(&"console"),
            resource: resource(service_name, environment),
            sampler: sampler(environment),
            limits: limits(environment),
            batching: Batching::read(environment),
        })
    }
}

impl Batching {
    fn read(environment: &mut Environment<'_>) -> Self {
        Self {
            // With no delay at all, the SDK's thread would spin.
            delay_ms: environment.number(&["OTEL_BSP_SCHEDULE_DELAY"], 0..=MAX_NUMBER).unwrap_or(5000).max(1),
            queue: environment.number(&["OTEL_BSP_MAX_QUEUE_SIZE"], 1..=MAX_QUEUE).unwrap_or(2048),
            batch: environment.number(&["OTEL_BSP_MAX_EXPORT_BATCH_SIZE"], 1..=MAX_QUEUE).unwrap_or(512),
        }
    }

    pub fn config(self) -> BatchConfig {
        BatchConfigBuilder::default()
            .with_scheduled_delay(Duration::from_millis(self.delay_ms.into()))
            .with_max_queue_size(self.queue as usize)
            .with_max_export_batch_size(self.batch as usize)
            .build()
    }
}

fn warn_of_unsupported(environment: &mut Environment<'_>) {
    environment.parsed(UNSUPPORTED, "Troupe does not support it", |_| None::<()>);
    for name in ["OTEL_METRICS_EXPORTER", "OTEL_LOGS_EXPORTER"] {
        let is_none = |value: &str| value.eq_ignore_ascii_case("none").then_some(());
        environment.parsed(&[name], "Troupe exports only traces", is_none);
    }
    let propagators = environment.choices("OTEL_PROPAGATORS", &["tracecontext", "baggage"]);
    if propagators == ["baggage"] {
        environment.warnings.push("OTEL_PROPAGATORS is ignored: Troupe always uses tracecontext".into());
    }
}

/// What the environment says overrides what the process knows of itself.
fn resource(service_name: &'static str, environment: &mut Environment<'_>) -> Resource {
    let own = [
        KeyValue::new("service.name", service_name),
        KeyValue::new("service.version", env!("CARGO_PKG_VERSION")),
        KeyValue::new("service.instance.id", crate::process_name()),
        KeyValue::new("host.name", crate::host_name()),
        KeyValue::new("process.pid", i64::from(std::process::id())),
    ];
    let given = environment.pairs(&["OTEL_RESOURCE_ATTRIBUTES"], |key, value| {
        Some(KeyValue::new(key.to_owned(), value.to_owned()))
    });
    let named = environment.text(&["OTEL_SERVICE_NAME"]).map(|(_, name)| KeyValue::new("service.name", name));
    Resource::builder_empty()
        .with_detector(Box::new(TelemetryResourceDetector))
        .with_attributes(own.into_iter().chain(given).chain(named))
        .build()
}

fn sampler(environment: &mut Environment<'_>) -> Sampler {
    let name = environment.choice(&["OTEL_TRACES_SAMPLER"], SAMPLERS).unwrap_or("parentbased_always_on");
    let own = match name.trim_start_matches("parentbased_") {
        "always_off" => Sampler::AlwaysOff,
        "traceidratio" => {
            let ratio = |value: &str| value.parse().ok().filter(|ratio| (0.0..=1.0).contains(ratio));
            let ratio = environment.parsed(&["OTEL_TRACES_SAMPLER_ARG"], "it must be from 0 to 1", ratio);
            Sampler::TraceIdRatioBased(ratio.unwrap_or(1.0))
        }
        _ => Sampler::AlwaysOn,
    };
    if name.starts_with("parentbased_") { Sampler::ParentBased(Box::new(own)) } else { own }
}

fn limits(environment: &mut Environment<'_>) -> SpanLimits {
    let usual = SpanLimits::default();
    let mut limit = |names: &[&str], usual| environment.number(names, 0..=MAX_NUMBER).unwrap_or(usual);
    let attributes = ["OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT", "OTEL_ATTRIBUTE_COUNT_LIMIT"];
    SpanLimits {
        max_attributes_per_span: limit(&attributes, usual.max_attributes_per_span),
        max_links_per_span: limit(&["OTEL_SPAN_LINK_COUNT_LIMIT"], usual.max_links_per_span),
        ..usual
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `variables` is `NAME=VALUE` words, each name without its `OTEL_` or `OTEL_EXPORTER_OTLP_`.
    /// Each of `warned` must be in its own warning, and there must be no other.
    #[track_caller]
    fn read(variables: &str, warned: &[&str]) -> Option<Options> {
        let lookup = |name: &str| {
            let short = name.trim_start_matches("OTEL_").trim_start_matches("EXPORTER_OTLP_");
            variables.split(' ').find_map(|word| word.strip_prefix(short)?.strip_prefix('=')).map(Into::into)
        };
        let mut environment = Environment::new(&lookup);
        let (options, warnings) = (Options::read("test", &mut environment), environment.warnings);
        assert_eq!(warnings.len(), warned.len(), "{warnings:?}");
        for (warning, expected) in warnings.iter().zip(warned) {
            assert!(warning.contains(expected) && !warning.contains("hush"), "{warning}");
        }
        options
    }

    #[track_caller]
    fn check(variables: &str, expected: &str, warned: &[&str]) {
        let collector = read(variables, warned).and_then(|options| options.collector);
        let outcome = collector.map_or("off".into(), |to| format!("{:?} {}", to.protocol, to.url));
        assert_eq!(outcome, expected);
    }

    const USUAL: &str = "HttpProtobuf http://a/v1/traces";

    #[test]
    fn spans_are_off_until_somebody_asks_for_them() {
        check("", "off", &[]);
        check("PROTOCOL=grpc", "off", &[]);
        check("ENDPOINT=http://a SDK_DISABLED=TRUE", "off", &[]);
        check("ENDPOINT=https://a TRACES_EXPORTER=none", "off", &[]);
        check("ENDPOINT=https://a TRACES_EXPORTER=console", "off", &[]);
        check("TRACES_EXPORTER=console,OTLP", "HttpProtobuf http://localhost:4318/v1/traces", &[]);
        check("TRACES_EXPORTER=otlp PROTOCOL=grpc", "Grpc http://localhost:4317/", &[]);
    }

    #[test]
    fn the_variables_for_traces_override_the_general_ones() {
        check("ENDPOINT=http://a/otlp/", "HttpProtobuf http://a/otlp/v1/traces", &[]);
        check("ENDPOINT=https://a TRACES_ENDPOINT=http://b", "HttpProtobuf http://b/", &[]);
        check("ENDPOINT=http://a PROTOCOL=http/json TRACES_PROTOCOL=grpc", "Grpc http://a/", &[]);
    }

    #[test]
    fn grpc_without_a_scheme_has_tls_unless_it_is_called_insecure() {
        check("PROTOCOL=grpc ENDPOINT=a:4317", "Grpc https://a:4317/", &[]);
        check("PROTOCOL=grpc ENDPOINT=dns:///a:4317 INSECURE=True", "Grpc http://a:4317/", &[]);
        check("PROTOCOL=grpc ENDPOINT=HTTPS://a INSECURE=true", "Grpc https://a/", &[]);
        check(
            "PROTOCOL=grpc ENDPOINT=a:1 INSECURE=true TRACES_INSECURE=1",
            "Grpc https://a:1/",
            &["INSECURE"],
        );
    }

    #[test]
    fn headers_go_nowhere_if_the_endpoint_is_in_doubt() {
        for endpoint in ["a:4318", "htps://a", "https://", "https://a:port", "https://me:hush@a"] {
            check(
                &format!("ENDPOINT=http://a TRACES_ENDPOINT={endpoint}"),
                "off",
                &["TRACES_ENDPOINT must be"],
            );
        }
        check("ENDPOINT=http://a CERTIFICATE=ca.crt HEADERS=key=hush", "off", &["has no TLS"]);
        check("ENDPOINT=http://a CERTIFICATE=ca.crt", USUAL, &["has no TLS"]);
    }

    #[test]
    fn a_bad_or_unsupported_value_is_warned_of_and_ignored() {
        for variable in [
            "SDK_DISABLED=0",
            "PROTOCOL=http/json",
            "TRACES_EXPORTER=zipkin",
            "TRACES_SAMPLER=xray",
            "TRACES_SAMPLER_ARG=10 TRACES_SAMPLER=traceidratio",
            "BSP_SCHEDULE_DELAY=1s",
            "BSP_MAX_QUEUE_SIZE=0",
            "BSP_MAX_QUEUE_SIZE=2000000000",
            "TIMEOUT=-1",
            "COMPRESSION=zstd",
            "PROPAGATORS=tracecontext,b3",
            "PROPAGATORS=none",
            "PROPAGATORS=baggage",
            "HEADERS=team=puppets,hush",
            "HEADERS=key=hush%0A",
            "RESOURCE_ATTRIBUTES=lab",
            "SPAN_LINK_COUNT_LIMIT=many",
            "ATTRIBUTE_VALUE_LENGTH_LIMIT=9",
            "METRICS_EXPORTER=otlp",
        ] {
            check(&format!("ENDPOINT=http://a {variable}"), USUAL, &[variable.split('=').next().unwrap()]);
        }
    }

    #[test]
    fn a_timeout_of_0_is_no_limit() {
        let timeout = |variables| read(variables, &[]).unwrap().collector.unwrap().timeout;
        assert!(timeout("ENDPOINT=http://a TIMEOUT=0") > Duration::from_hours(24));
        assert_eq!(timeout("ENDPOINT=http://a TIMEOUT=0 BSP_EXPORT_TIMEOUT=70"), Duration::from_millis(70));
    }

    #[test]
    fn a_sampler_follows_its_parent_only_if_its_name_says_so() {
        let sampler = |variables| {
            format!("{:?}", read(&format!("ENDPOINT=http://a {variables}"), &[]).unwrap().sampler)
        };
        assert_eq!(sampler("TRACES_SAMPLER_ARG=unused"), "ParentBased(AlwaysOn)");
        assert_eq!(sampler("TRACES_SAMPLER=ALWAYS_OFF"), "AlwaysOff");
        assert_eq!(
            sampler("TRACES_SAMPLER=parentbased_traceidratio TRACES_SAMPLER_ARG=0.25"),
            "ParentBased(TraceIdRatioBased(0.25))"
        );
    }
}
