//! Reads from the `OTEL_EXPORTER_OTLP_*` variables where the collector is, and how to reach it.

use std::path::PathBuf;
use std::time::Duration;

use tonic::codegen::http::{HeaderMap, HeaderName, HeaderValue, Uri};

use super::environment::{Environment, otlp};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(super) struct Collector {
    pub protocol: Protocol,
    pub url: Uri,
    pub headers: HeaderMap,
    pub timeout: Duration,
    /// It is there exactly if the URL is `https`.
    pub tls: Option<TlsFiles>,
    /// Whether TLS is used only because the endpoint has no scheme.
    pub is_tls_implied: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Protocol {
    Grpc,
    HttpProtobuf,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct TlsFiles {
    /// With none, the system's authorities are trusted.
    pub trusted: Option<PathBuf>,
    pub client_certificate: Option<PathBuf>,
    pub client_key: Option<PathBuf>,
}

impl Collector {
    /// `None` if the endpoint is unusable. Falling back on another could send secret headers to the wrong
    /// place, or in plain text.
    pub fn read(environment: &mut Environment<'_>) -> Option<Self> {
        let (protocol, default_url) = match environment.choice(&otlp("PROTOCOL"), &["grpc", "http/protobuf"])
        {
            Some("grpc") => (Protocol::Grpc, "http://localhost:4317"),
            _ => (Protocol::HttpProtobuf, "http://localhost:4318"),
        };
        let (name, endpoint) = environment.text(&otlp("ENDPOINT")).unwrap_or(("".into(), default_url.into()));
        let is_insecure = environment.flag(&otlp("INSECURE"));
        let endpoint = endpoint.trim().trim_start_matches("dns:///");
        let has_scheme = endpoint.contains("://");
        let url = match protocol {
            Protocol::Grpc if has_scheme => endpoint.into(),
            Protocol::Grpc if is_insecure => format!("http://{endpoint}"),
            Protocol::Grpc => format!("https://{endpoint}"),
            Protocol::HttpProtobuf if name.contains("TRACES") => endpoint.into(),
            Protocol::HttpProtobuf => format!("{}/v1/traces", endpoint.trim_end_matches('/')),
        };
        let Some(url) = url.parse().ok().filter(is_usable) else {
            // The value is not repeated, since it may hold a password.
            environment.warnings.push(format!(
                "traces are not exported: {name} must be a URL such as {default_url}. \
                 A password goes in OTEL_EXPORTER_OTLP_HEADERS"
            ));
            return None;
        };

        let [trusted, client_certificate, client_key] = ["CERTIFICATE", "CLIENT_CERTIFICATE", "CLIENT_KEY"]
            .map(|option| environment.text(&otlp(option)).map(|(_, path)| path.into()));
        let (files, has_tls) =
            (TlsFiles { trusted, client_certificate, client_key }, url.scheme_str() == Some("https"));
        let mut headers = environment.pairs(&otlp("HEADERS"), header);
        if !has_tls && files != TlsFiles::default() {
            let conflict =
                "the collector's endpoint has no TLS, but OTEL_EXPORTER_OTLP_* names a certificate";
            if !headers.is_empty() {
                environment.warnings.push(format!("traces are not exported: {conflict}, and headers"));
                return None;
            }
            environment.warnings.push(format!("{conflict}, which is ignored"));
        }
        headers.iter_mut().for_each(|(_, value)| value.set_sensitive(true));
        // The exporter reads this variable itself, and says nothing of a value that it ignores.
        environment.choice(&otlp("COMPRESSION"), &["gzip", "none"]);
        let timeout = environment.timeout(&otlp("TIMEOUT")).unwrap_or(DEFAULT_TIMEOUT);
        let batch_timeout = environment.timeout(&["OTEL_BSP_EXPORT_TIMEOUT"]).unwrap_or(timeout);
        Some(Self {
            protocol,
            url,
            headers: headers.into_iter().collect(),
            timeout: timeout.min(batch_timeout),
            tls: has_tls.then_some(files),
            is_tls_implied: has_tls && !has_scheme,
        })
    }

    /// Its URL for the log, without a path or a query, which may hold a key.
    pub fn origin(&self) -> String {
        let authority = self.url.authority().map_or("", |authority| authority.as_str());
        format!("{}://{authority}", self.url.scheme_str().unwrap_or_default())
    }
}

fn is_usable(url: &Uri) -> bool {
    let has_host = url.authority().is_some_and(|authority| {
        let is_port_sound = authority.port().is_some() || authority.as_str() == authority.host();
        !authority.host().is_empty() && !authority.as_str().contains('@') && is_port_sound
    });
    has_host && matches!(url.scheme_str(), Some("http" | "https"))
}

fn header(name: &str, value: &str) -> Option<(HeaderName, HeaderValue)> {
    Some((name.parse().ok()?, value.parse().ok()?))
}
