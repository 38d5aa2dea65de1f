//! Decides from the `OTEL_*` variables whether spans are exported, and where to.
//!
//! The SDK reads most of them again itself, but it meets a mistake by falling back on a default in silence.

use tonic::transport::Uri;
use troupe_schema::listed;

use super::TelemetryError;

const SAMPLERS: &[&str] = &[
    "always_on",
    "always_off",
    "traceidratio",
    "parentbased_always_on",
    "parentbased_always_off",
    "parentbased_traceidratio",
];

const COUNTS: &[&str] = &[
    "OTEL_BSP_SCHEDULE_DELAY",
    "OTEL_BSP_EXPORT_TIMEOUT",
    "OTEL_BSP_MAX_QUEUE_SIZE",
    "OTEL_BSP_MAX_EXPORT_BATCH_SIZE",
    "OTEL_EXPORTER_OTLP_TIMEOUT",
    "OTEL_EXPORTER_OTLP_TRACES_TIMEOUT",
];

/// The SDK allocates its whole queue at the start. As milliseconds, this is over a quarter of an hour.
const MAX_COUNT: u32 = 1_000_000;

/// The collector that spans go to.
#[derive(Debug, PartialEq)]
pub(super) struct Target {
    pub protocol: Protocol,
    pub url: String,
    /// How many of the traces that start here are kept, from 0 to 1.
    pub share: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Protocol {
    Grpc,
    HttpProtobuf,
}

impl Target {
    /// `None` means that spans are off.
    pub fn read(environment: impl Fn(&str) -> Option<String>) -> Result<Option<Target>, TelemetryError> {
        let get = |name: &'static str| environment(name).map(|value| Variable { name, value });
        let choice =
            |variable: Option<Variable>, choices| variable.map(|set| set.one_of(choices)).transpose();

        if choice(get("OTEL_SDK_DISABLED"), &["true", "false"])? == Some("true") {
            return Ok(None);
        }
        let (whole_url, base_url) =
            (get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), get("OTEL_EXPORTER_OTLP_ENDPOINT"));
        match choice(get("OTEL_TRACES_EXPORTER"), &["otlp", "none"])? {
            Some("none") => return Ok(None),
            None if whole_url.is_none() && base_url.is_none() => return Ok(None),
            _ => {}
        }

        let protocol =
            get("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL").or_else(|| get("OTEL_EXPORTER_OTLP_PROTOCOL"));
        let (protocol, default_url, path) = match choice(protocol, &["grpc", "http/protobuf"])? {
            Some("grpc") => (Protocol::Grpc, "http://localhost:4317", ""),
            _ => (Protocol::HttpProtobuf, "http://localhost:4318", "/v1/traces"),
        };
        let url = match (whole_url, base_url) {
            (Some(whole), _) => whole.url()?.into(),
            (None, Some(base)) => format!("{}{path}", base.url()?.trim_end_matches('/')),
            (None, None) => format!("{default_url}{path}"),
        };

        // Unlike the other names, the SDK knows these only in lower case.
        if let Some(sampler) =
            get("OTEL_TRACES_SAMPLER").filter(|set| !SAMPLERS.contains(&set.value.as_str()))
        {
            return Err(sampler.not_one_of(SAMPLERS));
        }
        if let Some(ratio) = get("OTEL_TRACES_SAMPLER_ARG")
            && !ratio.value.parse().is_ok_and(|ratio: f64| (0.0..=1.0).contains(&ratio))
        {
            return Err(ratio.refuse("it must be a number from 0 to 1"));
        }
        for count in COUNTS.iter().copied().filter_map(get) {
            if !count.value.parse().is_ok_and(|count: u32| (1..=MAX_COUNT).contains(&count)) {
                return Err(count.refuse(format!("it must be a whole number from 1 to {MAX_COUNT}")));
            }
        }
        let share =
            match environment("OTEL_TRACES_SAMPLER").unwrap_or_default().trim_start_matches("parentbased_") {
                "always_off" => Some(0.0),
                "traceidratio" => environment("OTEL_TRACES_SAMPLER_ARG").and_then(|ratio| ratio.parse().ok()),
                _ => None,
            };
        Ok(Some(Target { protocol, url, share: share.unwrap_or(1.0) }))
    }
}

struct Variable {
    name: &'static str,
    value: String,
}

impl Variable {
    fn one_of(&self, choices: &[&'static str]) -> Result<&'static str, TelemetryError> {
        let chosen = choices.iter().find(|choice| choice.eq_ignore_ascii_case(&self.value));
        chosen.copied().ok_or_else(|| self.not_one_of(choices))
    }

    fn url(&self) -> Result<&str, TelemetryError> {
        if self.value.contains('@') {
            let hidden = Self { name: self.name, value: "…@…".into() };
            return Err(hidden.refuse("a URL is logged, so put secrets in OTEL_EXPORTER_OTLP_HEADERS"));
        }
        let url =
            self.value.parse::<Uri>().ok().filter(|url| url.host().is_some_and(|host| !host.is_empty()));
        match url.as_ref().and_then(Uri::scheme_str) {
            Some("http") => Ok(&self.value),
            Some("https") => {
                Err(self.refuse("traces cannot be sent over TLS; use a collector's http:// address"))
            }
            _ => Err(self.refuse("it must be a URL such as http://localhost:4318")),
        }
    }

    fn not_one_of(&self, choices: &[&str]) -> TelemetryError {
        self.refuse(format!("it must be {}", listed(choices, "or")))
    }

    fn refuse(&self, problem: impl Into<String>) -> TelemetryError {
        TelemetryError::BadVariable {
            variable: self.name,
            value: self.value.clone(),
            problem: problem.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `environment` is `NAME=VALUE` words, each name without its `OTEL_` or `OTEL_EXPORTER_OTLP_`.
    fn check(environment: &str, expected: &str) {
        let target = Target::read(|name| {
            let short = name.trim_start_matches("OTEL_").trim_start_matches("EXPORTER_OTLP_");
            environment
                .split(' ')
                .find_map(|word| word.strip_prefix(short)?.strip_prefix('='))
                .map(Into::into)
        });
        let outcome = match target {
            Ok(None) => "off".into(),
            Ok(Some(Target { protocol, url, .. })) => format!("{protocol:?} {url}"),
            Err(error) => error.to_string(),
        };
        assert!(outcome.ends_with(expected), "{environment}: {outcome}");
    }

    #[test]
    fn spans_are_off_until_somebody_asks_for_them() {
        check("", "off");
        check("PROTOCOL=grpc", "off");
        check("ENDPOINT=http://a SDK_DISABLED=TRUE", "off");
        check("ENDPOINT=https://a TRACES_EXPORTER=none", "off");
        check("TRACES_EXPORTER=otlp", "HttpProtobuf http://localhost:4318/v1/traces");
        check("TRACES_EXPORTER=otlp PROTOCOL=grpc", "Grpc http://localhost:4317");
    }

    #[test]
    fn the_variables_for_traces_beat_the_general_ones() {
        check("ENDPOINT=http://a/otlp/", "HttpProtobuf http://a/otlp/v1/traces");
        check("ENDPOINT=https://a TRACES_ENDPOINT=http://b/in", "HttpProtobuf http://b/in");
        check("ENDPOINT=http://a PROTOCOL=http/json TRACES_PROTOCOL=grpc", "Grpc http://a");
    }

    #[test]
    fn a_mistake_names_its_variable_and_the_way_out() {
        check(
            "ENDPOINT=http://a PROTOCOL=http/json",
            r#"OTEL_EXPORTER_OTLP_PROTOCOL is "http/json", but it must be grpc or http/protobuf"#,
        );
        check("ENDPOINT=https://a", "traces cannot be sent over TLS; use a collector's http:// address");
        check("ENDPOINT=a:4317", "it must be a URL such as http://localhost:4318");
        check("TRACES_EXPORTER=zipkin", "it must be otlp or none");
        check("ENDPOINT=http://a TRACES_SAMPLER=never", "or parentbased_traceidratio");
        check("ENDPOINT=http://a TRACES_SAMPLER_ARG=10", "it must be a number from 0 to 1");
        check("ENDPOINT=http://a BSP_SCHEDULE_DELAY=1s", "it must be a whole number from 1 to 1000000");
    }
}
