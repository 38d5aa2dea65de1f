//! The commands, and the runtimes that they need.

pub mod agent;
pub mod body;
pub mod bridge;
pub mod character;
pub mod check;
pub mod conform;
pub mod direct;
pub mod export;
pub mod learn;
pub mod lines;
pub mod new;
pub mod plan;
pub mod play;
pub mod run;
pub mod schema;
pub mod sim;
pub mod test;
pub mod world;

use std::net::SocketAddr;

use troupe_ops::telemetry;

pub fn in_runtime(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(work);
    // A thread that is blocked on a terminal or a dead collector must not hold up the exit.
    runtime.shutdown_background();
    result
}

/// Runs `work` with logs and traces under `name`.
pub fn service(name: &'static str, work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    in_runtime(with_telemetry(name, work))
}

async fn with_telemetry(
    name: &'static str,
    work: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<()> {
    let telemetry = telemetry::start(name)?;
    let result = work.await;
    telemetry.finish().await;
    result
}

fn warn_if_exposed(addresses: [SocketAddr; 2]) {
    for address in addresses.iter().filter(|address| !address.ip().is_loopback()) {
        tracing::warn!("{address} is neither encrypted nor guarded: anyone who can reach it can join");
    }
}
