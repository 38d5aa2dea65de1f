//! Traces, as an OTLP collector receives them.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Bytes;
use nix::sys::signal::Signal;
use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{
    TraceService, TraceServiceServer,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;
use tokio::runtime::Runtime;
use tonic::transport::server::{Server, TcpIncoming};
use tonic::{Request, Response, Status};
use troupe_model::Trace;
use troupe_model::protocol::{PlayerToWorld, WorldToPlayer};
use troupe_proto::Link;

use crate::harness::{Folder, Process, Troupe, client, signal, status, until};
use crate::renderers::Renderer;

/// Long enough to stand out in a trace, and too short to be taken for a death.
const STALL: Duration = Duration::from_millis(600);

#[derive(Clone, Default)]
struct Collector {
    /// Each with the name of its service.
    spans: Arc<Mutex<Vec<(String, Span)>>>,
    /// The host and the instance of each process that has sent any.
    senders: Arc<Mutex<BTreeSet<(String, String)>>>,
}

impl Collector {
    /// Serves for as long as `runtime` lasts, and returns its address.
    fn serve(&self, runtime: &Runtime, protocol: &str) -> String {
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, collector) = (listener.local_addr().unwrap().to_string(), self.clone());
        if protocol == "grpc" {
            let service = TraceServiceServer::new(collector);
            runtime.spawn(Server::builder().serve_with_incoming(service, TcpIncoming::from(listener)));
        } else {
            let receive = async move |body: Bytes| collector.keep(Message::decode(body).unwrap());
            let router = axum::Router::new().route("/v1/traces", axum::routing::post(receive));
            runtime.spawn(axum::serve(listener, router).into_future());
        }
        address
    }

    fn keep(&self, request: ExportTraceServiceRequest) {
        for batch in request.resource_spans {
            let attributes = batch.resource.unwrap().attributes;
            let [service, host, instance] = ["service.name", "host.name", "service.instance.id"].map(|key| {
                match attributes
                    .iter()
                    .find(|pair| pair.key == key)
                    .and_then(|pair| pair.value.clone()?.value)
                {
                    Some(Value::StringValue(text)) => text,
                    _ => panic!("a batch has no {key}"),
                }
            });
            self.senders.lock().unwrap().insert((host, instance));
            let spans = batch.scope_spans.into_iter().flat_map(|scope| scope.spans);
            self.spans.lock().unwrap().extend(spans.map(|span| (service.clone(), span)));
        }
    }
}

#[tonic::async_trait]
impl TraceService for Collector {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        self.keep(request.into_inner());
        Ok(Response::new(Default::default()))
    }
}

fn start(folder: &Folder, protocol: &str, collector: &str) -> Troupe {
    let mut command = folder.command(Troupe::ARGS);
    command
        .env("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
        .env("RUST_LOG", "warn,troupe::story=debug")
        .env("TROUPE_LOG__FORMAT", "json");
    Troupe::start_as(folder, command.env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("http://{collector}")))
}

/// The span and its ancestors, root first. Every one of them must have arrived.
fn lineage<'a>(spans: &'a [(String, Span)], last: &'a (String, Span)) -> Vec<&'a (String, Span)> {
    let mut line = vec![last];
    while let (_, child) = line[0]
        && !child.parent_span_id.is_empty()
    {
        let is_parent = |span: &Span| span.span_id == child.parent_span_id && span.trace_id == child.trace_id;
        let parent = spans.iter().find(|(_, span)| is_parent(span));
        line.insert(0, parent.unwrap_or_else(|| panic!("the parent of {:?} never arrived", child.name)));
    }
    line
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn check_one_trace_crosses_every_service(protocol: &str) {
    let (folder, runtime, collector) = (Folder::new(), Runtime::new().unwrap(), Collector::default());
    let mut troupe = start(&folder, protocol, &collector.serve(&runtime, protocol));
    let (mut ada, mut renderer) = (troupe.join("Ada"), Renderer::greet(&troupe, serde_json::json!({})));
    status(&troupe.roster.world);
    // He answers twice: with the map, and then with a remark.
    ada.ask("ask harker for map", "Harker gives you");
    let performance =
        std::iter::repeat_with(|| renderer.next("perform")).find(|perform| perform["act"] == "give").unwrap();
    until("his remark", || {
        let mut later = folder.export().into_iter().skip_while(|event| event.act != "give").skip(1);
        later.find(|event| event.source == "response")
    });
    // No export is waited for, so this also shows that every span has arrived by the exit.
    troupe.process.stop_with(Signal::SIGTERM);
    assert!(!troupe.process.stderr().contains("INFO"), "{}", troupe.process.stderr());

    let spans = collector.spans.lock().unwrap().clone();
    let host = troupe_ops::host_name();
    let senders = troupe.roster.children().into_iter().map(|pid| (host.clone(), format!("{host}:{pid}")));
    assert_eq!(*collector.senders.lock().unwrap(), senders.collect());
    let commits: Vec<_> = spans
        .iter()
        .filter(|(_, span)| span.name == "commit act")
        .map(|last| lineage(&spans, last))
        .collect();
    let answers: Vec<_> = commits.iter().filter(|line| line[0].1.name == "player line").collect();
    let [answer] = answers[..] else { panic!("{} acts are in a player's trace", answers.len()) };
    assert_eq!(
        answer.iter().map(|(service, span)| format!("{service}: {}", span.name)).collect::<Vec<_>>(),
        [
            "troupe-world: player line",
            "troupe-agent: perceive event",
            "troupe-agent: command body",
            "troupe-bridge: embody command",
            "troupe-world: commit act",
        ]
    );
    let attribute = |span: &Span, key: &str| {
        let value = span.attributes.iter().find(|attribute| attribute.key == key);
        value
            .and_then(|attribute| attribute.value.clone()?.value)
            .unwrap_or_else(|| panic!("{} has no {key}", span.name))
    };
    let text = |text: &str| Value::StringValue(text.into());
    let methods = [
        "WorldService/Play",
        "WorldService/HostMinds",
        "BridgeService/Drive",
        "BridgeService/Drive",
        "WorldService/HostBodies",
    ];
    for ((_, span), method) in answer.iter().zip(methods) {
        assert_eq!(
            [attribute(span, "rpc.system.name"), attribute(span, "rpc.method")],
            [text("grpc"), text(&format!("troupe.v1.{method}"))]
        );
    }
    let commit = &answer[4].1;
    assert_eq!(
        ["character", "act", "place"].map(|key| attribute(commit, key)),
        ["harker", "give", "antechamber"].map(text)
    );
    assert!(
        matches!(attribute(commit, "tick"), Value::IntValue(_)) && attribute(commit, "reason") != text("")
    );
    assert_eq!(["player", "place"].map(|key| attribute(&answer[0].1, key)), ["ada", "antechamber"].map(text));
    let (_, status) = spans.iter().find(|(_, span)| span.name == "troupe.v1.WorldService/GetStatus").unwrap();
    assert_eq!(attribute(status, "rpc.response.status_code"), text("OK"));

    // The renderer is handed the trace, and the story and the log lead to it.
    let (_, shown) = spans
        .iter()
        .find(|(_, span)| span.parent_span_id == commit.span_id && span.name == "show performance")
        .unwrap();
    let trace = hex(&commit.trace_id);
    assert_eq!(performance["traceparent"], format!("00-{trace}-{}-01", hex(&shown.span_id)));
    for lines in [folder.output(&["export", "--data=data", "--traces"]), troupe.process.stderr()] {
        let mut records = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        assert_eq!(records.find(|record| record["act"] == "give").unwrap()["trace_id"], trace);
    }

    let first = &answer[0].1.trace_id;
    let follows =
        |root: &Span| root.trace_id != *first && root.links.iter().any(|link| link.trace_id == *first);
    assert!(commits.iter().any(|line| follows(&line[0].1)), "his remark did not start a linked trace");
}

#[test]
fn one_trace_crosses_every_service_over_grpc() {
    check_one_trace_crosses_every_service("grpc");
}

#[test]
fn one_trace_crosses_every_service_over_http() {
    check_one_trace_crosses_every_service("http/protobuf");
}

#[test]
fn sampling_keeps_or_drops_whole_traces() {
    let (folder, runtime, collector) = (Folder::new(), Runtime::new().unwrap(), Collector::default());
    let mut command = folder.command(Troupe::ARGS);
    command
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("http://{}", collector.serve(&runtime, "http/protobuf")));
    command.env("OTEL_TRACES_SAMPLER", "traceidratio").env("OTEL_TRACES_SAMPLER_ARG", "0.5");
    let mut troupe = Troupe::start_as(&folder, &mut command);
    let mut ada = troupe.join("Ada");
    let traces = until("an answer that was sampled and one that was not", || {
        ada.borrow_the_map();
        let story = folder.output(&["export", "--data=data", "--traces"]);
        let events = story.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        let answers = events.filter(|event| event["act"] == "give" && event["actor"] == "harker");
        let traces: Vec<_> = answers.map(|event| event["trace_id"].as_str().map(String::from)).collect();
        (traces.contains(&None) && traces.iter().any(Option::is_some)).then_some(traces)
    });
    troupe.process.stop_with(Signal::SIGTERM);
    let spans = collector.spans.lock().unwrap().clone();
    let whole = spans.iter().map(|last| lineage(&spans, last)).filter(|line| line.len() >= 5);
    let whole: Vec<String> = whole.map(|line| hex(&line[0].1.trace_id)).collect();
    assert!(
        traces.iter().flatten().all(|trace| whole.contains(trace)),
        "{traces:?} are not all in {whole:?}"
    );
}

#[test]
fn isolated_from_a_collector_that_never_answers() {
    for protocol in ["grpc", "http/protobuf"] {
        let (folder, mute) = (Folder::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
        let mut troupe = start(&folder, protocol, &mute.local_addr().unwrap().to_string());
        troupe.join("Ada").borrow_the_map();
        troupe.process.stop_with(Signal::SIGTERM);
        let log = troupe.process.stderr();
        assert_eq!(log.matches("not reaching the collector").count(), 3, "one for each service:\n{log}");
        assert!(!log.contains("killing process"), "{log}");
    }
}

/// The pyramid, with services and clients that send their spans at once.
struct Traced {
    troupe: Troupe,
    folder: Folder,
    collector: Collector,
    endpoint: String,
    runtime: Runtime,
}

impl Traced {
    fn start() -> Self {
        let (folder, runtime, collector) = (Folder::new(), Runtime::new().unwrap(), Collector::default());
        let endpoint = format!("http://{}", collector.serve(&runtime, "http/protobuf"));
        let troupe = Troupe::start_as(&folder, folder.command(Troupe::ARGS).envs(Self::variables(&endpoint)));
        Self { troupe, folder, collector, endpoint, runtime }
    }

    fn variables(endpoint: &str) -> [(&str, &str); 2] {
        [("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint), ("OTEL_BSP_SCHEDULE_DELAY", "20")]
    }

    fn client(&self, args: &[&str]) -> Process {
        Process::spawn(self.folder.command(args).envs(Self::variables(&self.endpoint)))
    }

    fn player(&self) -> Process {
        let mut ada = self.client(&["play", "--name=Ada", "--world", &self.troupe.roster.world]);
        ada.expect("Harker");
        ada
    }

    /// Waits for a trace that begins with the span `root` and has a long one named `slow`, each given with its
    /// service. `stall` may have to be tried again, if the machine was too busy to send anything during it.
    fn await_slow(&self, root: &str, slow: &[&str], mut stall: impl FnMut()) {
        let name = |(service, span): &(String, Span)| format!("{service}: {}", span.name);
        until(&format!("a long {slow:?} under {root}"), || {
            stall();
            let spans = self.collector.spans.lock().unwrap();
            let mut long = spans.iter().filter(|named| {
                let nanos = named.1.end_time_unix_nano - named.1.start_time_unix_nano;
                slow.contains(&name(named).as_str()) && Duration::from_nanos(nanos) > STALL / 2
            });
            let is_rooted = |(_, span): &(String, Span)| {
                let mut trace = spans.iter().filter(|(_, other)| other.trace_id == span.trace_id);
                trace.any(|first| first.1.parent_span_id.is_empty() && name(first) == root)
            };
            long.any(is_rooted).then_some(())
        });
    }
}

/// Freezes a process while `act` is done and for a moment more, and then gives its spans as long to arrive.
fn stall(pid: u32, act: impl FnOnce()) {
    signal(pid, Signal::SIGSTOP);
    act();
    std::thread::sleep(STALL);
    signal(pid, Signal::SIGCONT);
    std::thread::sleep(STALL);
}

fn check_a_players_trace_shows_a_stall_of(service: &str, index: usize) {
    let traced = Traced::start();
    let (mut ada, slow) = (traced.player(), format!("troupe-{service}: wait for {service}"));
    let pid = traced.troupe.roster.children()[index];
    traced.await_slow("troupe-play: type line", &[&slow], || stall(pid, || ada.type_line("harker, hello")));
}

#[test]
fn a_players_trace_shows_a_stalled_world() {
    check_a_players_trace_shows_a_stall_of("world", 0);
}

#[test]
fn a_players_trace_shows_a_stalled_bridge() {
    check_a_players_trace_shows_a_stall_of("bridge", 1);
}

#[test]
fn a_players_trace_shows_a_stalled_agent() {
    check_a_players_trace_shows_a_stall_of("agent", 2);
}

#[test]
fn a_players_trace_shows_a_stalled_store() {
    let traced = Traced::start();
    let (mut ada, store) =
        (traced.player(), rusqlite::Connection::open(traced.folder.path("data/journal.sqlite")));
    let (store, slow) = (store.unwrap(), ["troupe-world: commit to store", "troupe-world: wait for store"]);
    traced.await_slow("troupe-play: type line", &slow, || {
        store.execute_batch("BEGIN IMMEDIATE").unwrap();
        ada.type_line("wave");
        std::thread::sleep(STALL);
        store.execute_batch("ROLLBACK").unwrap();
        std::thread::sleep(STALL);
    });
}

#[test]
fn a_directors_and_a_renderers_traces_begin_before_the_stall() {
    let traced = Traced::start();
    let roster = &traced.troupe.roster;
    let mut director = traced.client(&["direct", "harker", "--bridge", &roster.bridge]);
    director.expect("Mood:");
    traced.await_slow("troupe-direct: give direction", &["troupe-bridge: wait for bridge"], || {
        stall(roster.pids.bridge, || director.type_line("mood fear 10"));
    });

    let mut renderer = Renderer::greet(&traced.troupe, serde_json::json!({}));
    renderer.send(serde_json::json!({ "request": { "number": 1, "join": { "player": "Bo" } } }));
    renderer.next("answer");
    let mut numbers = 2..;
    traced.await_slow("troupe-bridge: type line", &["troupe-world: wait for world"], || {
        let line =
            serde_json::json!({ "number": numbers.next(), "line": { "player": "Bo", "text": "wave" } });
        stall(roster.pids.world, || renderer.send(serde_json::json!({ "request": line })));
    });
}

#[test]
fn catching_up_adds_nothing_to_old_traces() {
    let (folder, runtime) = (Folder::new(), Runtime::new().unwrap());
    // With no checkpoint in between, the second agent goes through all that the first one saw.
    let [before, after] = [true, false].map(|is_killed| {
        let collector = Collector::default();
        let endpoint = format!("http://{}", collector.serve(&runtime, "http/protobuf"));
        let mut command = folder.command(Troupe::ARGS);
        command.envs(Traced::variables(&endpoint)).env("TROUPE_AGENT__CHECKPOINT_TICKS", "1000000");
        let mut troupe = Troupe::start_as(&folder, &mut command);
        troupe.join("Ada").borrow_the_map();
        if is_killed {
            signal(troupe.roster.pids.agents[0], Signal::SIGKILL);
        }
        troupe.process.stop_with(Signal::SIGTERM);
        let spans = collector.spans.lock().unwrap();
        spans.iter().map(|(_, span)| span.trace_id.clone()).collect::<BTreeSet<_>>()
    });
    assert!(!before.is_empty() && !after.is_empty());
    assert_eq!(before.intersection(&after).count(), 0);
}

#[test]
fn a_clients_tracestate_reaches_every_service() {
    let traced = Traced::start();
    let _link = traced.runtime.block_on(async {
        let mut client = client(&traced.troupe.roster.world).await;
        let join = PlayerToWorld::Join { name: "Ada".into(), resume_after: None, claim: Default::default() };
        let link = Link::<_, WorldToPlayer>::open(join, |messages| client.play(messages)).await.unwrap();
        let trace = Trace::new("00-0123456789abcdef0123456789abcdef-00000000000000aa-01", "lab=north");
        link.send(vec![PlayerToWorld::Line { number: 0, text: "ask harker for map".into(), trace }]).await;
        link
    });
    until("Harker's answer, with the state", || {
        let spans = traced.collector.spans.lock().unwrap();
        spans
            .iter()
            .any(|(_, span)| span.name == "commit act" && span.trace_state == "lab=north")
            .then_some(())
    });
}
