//! Runs a short-lived process, which is this test binary again, against collectors on loopback.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{
    TraceService, TraceServiceServer,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, Span};
use prost::Message;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::process::Command;
use tonic::{Request, Response, Status};
use tracing::info_span;
use troupe_ops::telemetry;

const PROTOCOLS: [&str; 2] = ["http/protobuf", "grpc"];

#[tokio::test(flavor = "multi_thread")]
#[ignore = "the other tests run this as their child process"]
async fn child() {
    let Ok(extra_spans) = std::env::var("CHILD_EXTRA_SPANS") else { return };
    let telemetry = telemetry::start("troupe-test", Default::default()).unwrap();
    let started = Instant::now();

    let speak = info_span!(target: "troupe_test", parent: None, "speak");
    let created_ns = now_ns();
    telemetry::child_of(&speak, Some("not a traceparent"));
    let traceparent = telemetry::traceparent(&speak);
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
struct Collector(Arc<Mutex<Vec<ResourceSpans>>>);

const TEAM_HEADER: (&str, &str) = ("OTEL_EXPORTER_OTLP_HEADERS", "x-team=puppets");

impl Collector {
    async fn start(protocol: &str) -> (Self, SocketAddr) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let collector = Self::default();
        let serving = collector.clone();
        if protocol == "grpc" {
            let incoming = tonic::transport::server::TcpIncoming::from(listener);
            tokio::spawn(
                tonic::transport::Server::builder()
                    .serve_with_incoming(TraceServiceServer::new(serving), incoming),
            );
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
        let status = if head.starts_with("POST /v1/traces ") && head.contains("x-team: puppets") {
            self.0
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
        let batches = self.0.lock().unwrap().clone();
        let scopes = batches.into_iter().flat_map(|batch| batch.scope_spans);
        let mut spans: Vec<Span> = scopes.flat_map(|scope| scope.spans).collect();
        spans.sort_by(|a, b| a.name.cmp(&b.name));
        spans
    }

    fn resource(&self) -> String {
        format!("{:?}", self.0.lock().unwrap()[0].resource)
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
        self.0.lock().unwrap().extend(request.into_inner().resource_spans);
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
        assert!(collector.resource().contains("troupe-test"));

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
    let environment =
        [TEAM_HEADER, ("OTEL_SERVICE_NAME", "renamed"), ("OTEL_RESOURCE_ATTRIBUTES", "lab=north")];
    run(Some(("grpc", address)), &environment).await;
    let resource = collector.resource();
    assert!(resource.contains("renamed") && resource.contains("north") && !resource.contains("troupe-test"));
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
