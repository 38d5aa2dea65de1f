//! The commands, and the runtimes that they need.

pub mod admin;
pub mod agent;
pub mod ask;
pub mod backup;
pub mod bench;
pub mod body;
pub mod bridge;
pub mod character;
pub mod check;
pub mod conform;
pub mod diff;
pub mod direct;
pub mod experiment;
pub mod export;
pub mod keys;
pub mod learn;
pub mod lines;
pub mod new;
pub mod plan;
pub mod play;
pub mod repair;
pub mod replay;
pub mod restore;
pub mod run;
pub mod schema;
pub mod sim;
pub mod status;
pub mod test;
pub mod token;
pub mod verify;
pub mod why;
pub mod world;

use tokio::runtime::{Builder, Runtime};
use troupe_ops::process_name;
use troupe_ops::settings::Settings;
use troupe_ops::telemetry::{self, Logging};

pub fn in_runtime<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    finish(Runtime::new()?, work)
}

/// For a service. Its messages pass from task to task, and each pass to another thread means waking that.
/// So it gets few threads.
pub fn as_service(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get() / 4).max(1);
    let runtime = Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    finish(runtime, work)
}

/// Runs `work` on one of a service's threads, and not on the main one.
async fn among_its_links<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    tokio::spawn(work).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

fn finish<T>(runtime: Runtime, work: impl Future<Output = T>) -> T {
    let result = runtime.block_on(work);
    // A thread that is blocked on a terminal or a dead collector must not hold up the exit.
    runtime.shutdown_background();
    result
}

/// Runs `work` with logs and traces under `name`.
async fn with_telemetry(
    name: &'static str,
    settings: &Settings,
    work: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<()> {
    with_logging(name, Logging::Service(settings.log.format), work).await
}

async fn with_logging(
    name: &'static str,
    logging: Logging,
    work: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<()> {
    let telemetry = telemetry::start(name, logging)?;
    let result = work.await;
    telemetry.finish().await;
    result
}
