//! The address that probes and Prometheus ask: `/healthz`, `/readyz` and `/metrics`.

use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use metrics::{describe_counter, describe_gauge};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tonic::Code;

use crate::access::{Gate, Guard, Refusal, Right, bearer_token};
use crate::health::{Condition, Health};
use crate::net::Listener;

/// From a quick disk's commit to a database that is about to be given up on.
const SECONDS: &[f64] = &[0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0];

/// Timings are kept one by one until then, even if nobody scrapes.
const UPKEEP: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
#[error("cannot collect metrics: {0}")]
pub struct MonitorError(#[from] metrics_exporter_prometheus::BuildError);

#[derive(Clone)]
struct Monitor {
    metrics: PrometheusHandle,
    health: Health,
    guard: Guard,
}

/// Serves until the process ends. Call it once, before anything is counted: until then, counting is free.
pub fn start(
    listener: Listener,
    service: &'static str,
    health: Health,
    Gate { guard, expiry, token_expiry, .. }: Gate,
) -> Result<(), MonitorError> {
    let metrics = PrometheusBuilder::new().set_buckets(SECONDS)?.install_recorder()?;
    describe_gauge!("troupe_build_info", "Always 1. Its labels name the service and its version.");
    describe_gauge!("troupe_ready", "1 while /readyz answers 200.");
    describe_gauge!("troupe_certificate_expiry_timestamp_seconds", "When the certificate expires.");
    describe_gauge!("troupe_token_expiry_timestamp_seconds", "When the service's own token expires.");
    describe_counter!("troupe_refusals_total", "Calls and connections turned away.");
    metrics::gauge!("troupe_build_info", "service" => service, "version" => env!("CARGO_PKG_VERSION")).set(1);
    if let Some(expiry) = expiry {
        metrics::gauge!("troupe_certificate_expiry_timestamp_seconds").set(expiry);
    }
    if let Some(expiry) = token_expiry {
        metrics::gauge!("troupe_token_expiry_timestamp_seconds").set(expiry);
    }
    // A counter that first appears at 1 shows no increase.
    Refusal::ALL.iter().for_each(|refusal| refusal.counter().increment(0));
    let router = Router::new()
        .route("/healthz", get(|| async { "alive\n" }))
        .route("/readyz", get(ready))
        .route("/metrics", get(scrape))
        .fallback(|| async { (StatusCode::NOT_FOUND, "There are /healthz, /readyz and /metrics.\n") })
        .with_state(Monitor { metrics: metrics.clone(), health, guard });
    tokio::spawn(axum::serve(listener, router).into_future());
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(UPKEEP).await;
            metrics.run_upkeep();
        }
    });
    Ok(())
}

/// It needs no token, so the reason, which may name other hosts, is given only where there are none.
async fn ready(State(Monitor { health, guard, .. }): State<Monitor>) -> (StatusCode, String) {
    match &*health.borrow() {
        Condition::Serving => (StatusCode::OK, "serving\n".into()),
        Condition::Standby(_) => (StatusCode::OK, "standing by\n".into()),
        Condition::Failing(why) => {
            let why = if guard.wants_tokens() { "the log says why" } else { why };
            (StatusCode::SERVICE_UNAVAILABLE, format!("not ready: {why}\n"))
        }
    }
}

async fn scrape(State(monitor): State<Monitor>, headers: HeaderMap) -> Response {
    let token = headers.get(header::AUTHORIZATION).and_then(|value| bearer_token(value.to_str().ok()?));
    if let Err(why) = monitor.guard.admit(token, None, Right::Inspect) {
        let status = if why.code() == Code::PermissionDenied {
            StatusCode::FORBIDDEN
        } else {
            StatusCode::UNAUTHORIZED
        };
        return (status, [(header::WWW_AUTHENTICATE, "Bearer")], format!("{}\n", why.message()))
            .into_response();
    }
    metrics::gauge!("troupe_ready").set(u8::from(monitor.health.borrow().is_ready()));
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], monitor.metrics.render())
        .into_response()
}
