//! Traces, as an OTLP collector receives them.

use std::sync::{Arc, Mutex};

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

use crate::harness::{Folder, Troupe, status, until};
use crate::renderers::Renderer;

/// Each span, with the name of its service.
#[derive(Clone, Default)]
struct Collector(Arc<Mutex<Vec<(String, Span)>>>);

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
            let name = attributes.into_iter().find(|attribute| attribute.key == "service.name");
            let Some(Value::StringValue(service)) = name.and_then(|name| name.value?.value) else {
                panic!("a batch names no service");
            };
            let spans = batch.scope_spans.into_iter().flat_map(|scope| scope.spans);
            self.0.lock().unwrap().extend(spans.map(|span| (service.clone(), span)));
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

    let spans = collector.0.lock().unwrap().clone();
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
    let spans = collector.0.lock().unwrap().clone();
    let whole = spans.iter().map(|last| lineage(&spans, last)).filter(|line| line.len() == 5);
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
