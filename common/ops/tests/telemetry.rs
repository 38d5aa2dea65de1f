//! Runs a short-lived process, which is this test binary again, against collectors on loopback.

use std::io::Read;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{
    TraceService, TraceServiceServer,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, Span};
use prost::Message;
use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::process::Command;
use tonic::codec::CompressionEncoding;
use tonic::{Request, Response, Status};
use tracing::info_span;
use troupe_ops::settings::LogFormat;
use troupe_ops::telemetry::{self, Logging};

const PROTOCOLS: [&str; 2] = ["http/protobuf", "grpc"];

#[tokio::test(flavor = "multi_thread")]
#[ignore = "the other tests run this as their child process"]
async fn child() {
    let Ok(extra_spans) = std::env::var("CHILD_EXTRA_SPANS") else { return };
    let telemetry = telemetry::start("troupe-test", Logging::Service(LogFormat::Text)).unwrap();
    let started = Instant::now();

    let speak = info_span!(target: "troupe_test", parent: None, "speak");
    let created_ns = now_ns();
    telemetry::child_of(&speak, Some(&std::env::var("CHILD_CONTEXT").unwrap_or("not a traceparent".into())));
    let traceparent = telemetry::context_of(&speak);
    eprintln!("disabled={} traceparent={traceparent:?}", speak.is_disabled());

    let answer = info_span!(target: "troupe_test", parent: None, "answer");
    telemetry::child_of(&answer, traceparent.as_deref());
    let later = info_span!(target: "troupe_test", parent: None, "later");
    telemetry::link_to(&later, traceparent.as_deref());
    telemetry::link_to(&later, None);
    later.in_scope(|| tracing::info!(target: "troupe_test", "our news"));
    info_span!(target: "library", "foreign").in_scope(|| tracing::info!(target: "library", "their news"));
    for _ in 0..extra_spans.parse().unwrap() {
        drop(info_span!(target: "troupe_test", "extra"));
    }
    drop((answer, later));
    eprintln!("held {created_ns} {}", now_ns());
    drop(speak);

    assert!(started.elapsed() < Duration::from_secs(3), "spans held the caller up");
    let finishing = Instant::now();
    telemetry.finish().await;
    assert!(finishing.elapsed() < Duration::from_secs(3), "the collector held the exit up");
}

fn now_ns() -> u128 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos()
}

/// Runs [`child`] to a clean exit, and returns its standard error.
async fn run(collector: Option<(&str, SocketAddr)>, environment: &[(&str, &str)]) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", "child", "--nocapture"]).kill_on_drop(true);
    // Windows cannot open a socket without this one.
    command.env_clear().envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
    if let Some((protocol, address)) = collector {
        command.env("OTEL_EXPORTER_OTLP_PROTOCOL", protocol);
        command.env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("http://{address}"));
    }
    command.env("CHILD_EXTRA_SPANS", "0").envs(environment.iter().copied());
    let output = tokio::time::timeout(Duration::from_secs(8), command.output()).await.unwrap().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && !log.contains("panicked"), "{log}");
    log
}

/// Keeps what arrives with the header `x-team: puppets`, and refuses the rest.
#[derive(Clone, Default)]
struct Collector {
    batches: Arc<Mutex<Vec<ResourceSpans>>>,
    was_compressed: Arc<AtomicBool>,
}

const TEAM_HEADER: (&str, &str) = ("OTEL_EXPORTER_OTLP_HEADERS", "x-team=puppets");

impl Collector {
    async fn start(protocol: &str) -> (Self, SocketAddr) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let collector = Self::default();
        let serving = collector.clone();
        if protocol == "grpc" {
            let incoming = tonic::transport::server::TcpIncoming::from(listener);
            tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(
                TraceServiceServer::new(serving).accept_compressed(CompressionEncoding::Gzip),
                incoming,
            ));
        } else {
            tokio::spawn(async move {
                loop {
                    serving.answer_http(listener.accept().await.unwrap().0).await;
                }
            });
        }
        (collector, address)
    }

    async fn answer_http(&self, stream: TcpStream) {
        let mut stream = BufReader::new(stream);
        let mut head = String::new();
        while stream.read_line(&mut head).await.unwrap() > "\r\n".len() {}
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        stream.read_exact(&mut body).await.unwrap();
        if head.contains("content-encoding: gzip") {
            self.was_compressed.store(true, Ordering::Relaxed);
            flate2::read::GzDecoder::new(&std::mem::take(&mut body)[..]).read_to_end(&mut body).unwrap();
        }
        let status = if head.starts_with("POST /v1/traces ") && head.contains("x-team: puppets") {
            self.batches
                .lock()
                .unwrap()
                .extend(ExportTraceServiceRequest::decode(&body[..]).unwrap().resource_spans);
            "200 OK"
        } else {
            "401 Unauthorized"
        };
        let answer = format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n");
        stream.write_all(answer.as_bytes()).await.unwrap();
    }

    /// In order of name.
    fn spans(&self) -> Vec<Span> {
        let batches = self.batches.lock().unwrap().clone();
        let scopes = batches.into_iter().flat_map(|batch| batch.scope_spans);
        let mut spans: Vec<Span> = scopes.flat_map(|scope| scope.spans).collect();
        spans.sort_by(|a, b| a.name.cmp(&b.name));
        spans
    }

    fn resource(&self, key: &str) -> String {
        let attributes = self.batches.lock().unwrap()[0].resource.clone().unwrap().attributes;
        match attributes.into_iter().find(|pair| pair.key == key).and_then(|pair| pair.value?.value) {
            Some(Value::StringValue(text)) => text,
            other => panic!("{key} is {other:?}"),
        }
    }
}

#[tonic::async_trait]
impl TraceService for Collector {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        if request.metadata().get("x-team").is_none_or(|team| team != "puppets") {
            return Err(Status::unauthenticated("no team"));
        }
        self.was_compressed.store(request.metadata().contains_key("grpc-encoding"), Ordering::Relaxed);
        self.batches.lock().unwrap().extend(request.into_inner().resource_spans);
        Ok(Response::new(Default::default()))
    }
}

#[tokio::test]
async fn with_no_collector_spans_are_disabled_at_any_log_level() {
    let log = run(None, &[]).await;
    assert!(log.contains("disabled=true traceparent=None"), "{log}");
    assert!(log.contains(" INFO troupe_test: our news") && !log.contains("their news"), "{log}");
    let log = run(None, &[("RUST_LOG", "trace")]).await;
    assert!(log.contains("disabled=true traceparent=None") && log.contains("their news"), "{log}");
}

#[tokio::test]
async fn every_span_arrives_by_exit_whatever_the_log_level() {
    for (protocol, level) in PROTOCOLS.into_iter().flat_map(|p| [(p, "warn"), (p, "trace"), (p, "off")]) {
        let (collector, address) = Collector::start(protocol).await;
        let log = run(Some((protocol, address)), &[TEAM_HEADER, ("RUST_LOG", level)]).await;
        assert_eq!(log.contains(" INFO troupe_test: our news"), level == "trace", "{log}");
        assert!(!log.contains("WARN"), "{log}");
        assert_eq!(collector.resource("service.name"), "troupe-test");
        assert_eq!(collector.resource("host.name"), troupe_ops::host_name());

        let [answer, later, speak] = &collector.spans()[..] else { panic!("{:?}", collector.spans()) };
        assert!(speak.parent_span_id.is_empty() && later.parent_span_id.is_empty());
        assert_eq!((&answer.trace_id, &answer.parent_span_id), (&speak.trace_id, &speak.span_id));
        assert_ne!(later.trace_id, speak.trace_id);
        assert_eq!(later.links.iter().map(|link| &link.span_id).collect::<Vec<_>>(), [&speak.span_id]);

        // A span that is never entered lasts from its creation until it is dropped.
        let held = log.lines().find_map(|line| line.strip_prefix("held ")?.split_once(' ')).unwrap();
        assert!(speak.start_time_unix_nano <= held.0.parse().unwrap());
        assert!(speak.end_time_unix_nano >= held.1.parse().unwrap());
        assert!(answer.start_time_unix_nano <= later.start_time_unix_nano);
        assert!(answer.end_time_unix_nano >= later.end_time_unix_nano);
    }
}

#[tokio::test]
async fn the_environment_describes_the_service() {
    let (collector, address) = Collector::start("grpc").await;
    let attributes = "lab=north%2C upstairs, service.name=outranked, service.instance.id=seven";
    let environment =
        [TEAM_HEADER, ("OTEL_SERVICE_NAME", "renamed"), ("OTEL_RESOURCE_ATTRIBUTES", attributes)];
    run(Some(("grpc", address)), &environment).await;
    assert_eq!(
        ["lab", "service.name", "service.instance.id"].map(|key| collector.resource(key)),
        ["north, upstairs", "renamed", "seven"]
    );
}

#[tokio::test]
async fn gzip_no_timeout_empty_variables_and_tracestate_are_honoured() {
    let environment = [
        TEAM_HEADER,
        ("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip"),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "0"),
        ("OTEL_SDK_DISABLED", "0"),
        ("OTEL_EXPORTER_OTLP_TRACES_HEADERS", ""),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", ""),
        ("OTEL_TRACES_SAMPLER", ""),
        ("CHILD_CONTEXT", "00-0123456789abcdef0123456789abcdef-00000000000000aa-01 lab=north"),
    ];
    for protocol in PROTOCOLS {
        let (collector, address) = Collector::start(protocol).await;
        let log = run(Some((protocol, address)), &environment).await;
        assert!(
            log.matches("WARN").count() == 1 && log.contains("OTEL_SDK_DISABLED=\"0\" is ignored"),
            "{log}"
        );
        assert!(collector.was_compressed.load(Ordering::Relaxed), "{protocol}");
        let states: Vec<_> = collector.spans().into_iter().map(|span| span.trace_state).collect();
        assert_eq!(states, ["lab=north", "", "lab=north"]);
    }
}

#[tokio::test]
async fn the_console_exporter_logs_each_span_at_any_log_level() {
    let log = run(None, &[("OTEL_TRACES_EXPORTER", "console"), ("RUST_LOG", "off")]).await;
    for name in ["speak", "answer", "later"] {
        assert!(log.contains(&format!("troupe::spans: {name} trace_id=")), "{log}");
    }
}

/// Puts TLS in front of `collector`, demands a client's certificate, and returns the port. Both ends have
/// self-signed certificates, with one key. `openssl req -x509` would mark the server's as an authority.
async fn behind_tls(
    collector: SocketAddr,
    [client_file, server_file, key_file]: [&str; 3],
    is_authority: bool,
) -> u16 {
    let (key, mut params) =
        (KeyPair::generate().unwrap(), CertificateParams::new(["localhost".into()]).unwrap());
    let client = params.self_signed(&key).unwrap();
    if is_authority {
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    }
    let server = params.self_signed(&key).unwrap();
    std::fs::write(client_file, client.pem()).unwrap();
    std::fs::write(server_file, server.pem()).unwrap();
    std::fs::write(key_file, key.serialize_pem()).unwrap();

    #[allow(deprecated, reason = "it is the only provider that is built")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut clients = RootCertStore::empty();
    clients.add(client.der().clone()).unwrap();
    let clients = WebPkiClientVerifier::builder_with_provider(clients.into(), provider.clone()).build();
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(clients.unwrap())
        .with_single_cert(vec![server.der().clone()], PrivateKeyDer::try_from(key.serialize_der()).unwrap())
        .unwrap();
    config.alpn_protocols = vec!["h2".into(), "http/1.1".into()];
    let (tls, listener) =
        (tokio_rustls::TlsAcceptor::from(Arc::new(config)), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        loop {
            let handshake = tls.accept(listener.accept().await.unwrap().0);
            tokio::spawn(async move {
                tokio::io::copy_bidirectional(
                    &mut handshake.await?,
                    &mut TcpStream::connect(collector).await?,
                )
                .await
            });
        }
    });
    port
}

#[tokio::test]
async fn over_tls_spans_reach_only_a_collector_that_is_trusted_under_its_own_name() {
    async fn check(protocol: &str, host: &str, trust: &str, is_authority: bool, complaint: Option<&str>) {
        let folder = tempfile::tempdir().unwrap();
        let [client, server, key] = ["client.crt", "server.crt", "tls.key"]
            .map(|name| folder.path().join(name).to_str().unwrap().to_owned());
        let (collector, address) = Collector::start(protocol).await;
        let endpoint =
            format!("{host}:{}", behind_tls(address, [&client, &server, &key], is_authority).await);
        let environment = [
            TEAM_HEADER,
            ("OTEL_EXPORTER_OTLP_PROTOCOL", protocol),
            ("OTEL_EXPORTER_OTLP_ENDPOINT", &endpoint),
            ("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE", &client),
            ("OTEL_EXPORTER_OTLP_TRACES_CLIENT_KEY", &key),
            (trust, &server),
        ];
        let log = run(None, &environment).await;
        assert_eq!(
            collector.spans().len(),
            if complaint.is_some() { 0 } else { 3 },
            "{environment:?}: {log}"
        );
        assert!(complaint.map_or(!log.contains("WARN"), |complaint| log.contains(complaint)), "{log}");
    }
    const NAMED: &str = "OTEL_EXPORTER_OTLP_CERTIFICATE";
    for protocol in PROTOCOLS {
        tokio::join!(
            check(protocol, "https://localhost", NAMED, false, None),
            check(protocol, "https://localhost", NAMED, true, None),
            check(protocol, "https://localhost", "SSL_CERT_FILE", false, None),
            check(protocol, "https://localhost", "UNTRUSTED", true, Some(NAMED)),
            check(protocol, "https://127.0.0.1", NAMED, true, Some("not valid for name")),
        );
    }
    check("grpc", "localhost", NAMED, false, None).await;
}

#[tokio::test]
async fn grpc_without_a_scheme_is_plain_only_if_it_is_called_insecure() {
    for (insecure, arrivals) in [("true", 3), ("", 0)] {
        let (collector, address) = Collector::start("grpc").await;
        let endpoint = format!("localhost:{}", address.port());
        let environment = [
            TEAM_HEADER,
            ("OTEL_EXPORTER_OTLP_ENDPOINT", &endpoint),
            ("OTEL_EXPORTER_OTLP_INSECURE", insecure),
        ];
        let log = run(Some(("grpc", address)), &environment).await;
        assert_eq!((collector.spans().len(), log.contains("WARN")), (arrivals, arrivals == 0), "{log}");
    }
}

#[tokio::test]
async fn a_certificate_that_cannot_be_read_turns_tracing_off_and_nothing_else() {
    let environment = [
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "https://localhost:1"),
        ("OTEL_EXPORTER_OTLP_CERTIFICATE", "absent.crt"),
    ];
    let log = run(None, &environment).await;
    assert!(log.contains("not exported: cannot read absent.crt") && log.contains("disabled=true"), "{log}");
}

#[tokio::test]
async fn a_trace_that_is_not_sampled_says_so_downstream() {
    let (collector, address) = Collector::start("grpc").await;
    let log =
        run(Some(("grpc", address)), &[TEAM_HEADER, ("OTEL_TRACES_SAMPLER", "parentbased_always_off")]).await;
    assert!(log.contains("-00\")"), "{log}");
    assert_eq!(collector.spans(), []);
}

#[tokio::test]
async fn a_dead_mute_or_refusing_collector_costs_one_warning() {
    let dead = TcpSocket::new_v4().unwrap();
    dead.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut runs = tokio::task::JoinSet::new();
    for protocol in PROTOCOLS {
        let (_, refusing) = Collector::start(protocol).await;
        for address in [dead.local_addr().unwrap(), mute.local_addr().unwrap(), refusing] {
            // The second is several batches, and more than the queue holds.
            for extra_spans in ["0", "3000"] {
                runs.spawn(async move {
                    run(Some((protocol, address)), &[("CHILD_EXTRA_SPANS", extra_spans)]).await
                });
            }
        }
    }
    for log in runs.join_all().await {
        assert_eq!(log.matches("WARN").count(), 1, "{log}");
        assert!(log.contains("traces are not reaching the collector at http://127.0.0.1:"), "{log}");
    }
}
