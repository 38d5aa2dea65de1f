//! The agent's shell: hosts any number of minds.
//!
//! It only ever calls out, to one bridge and one world, so it needs no address of its own.

mod gauges;
mod scheduler;
mod session;
mod spans;

use tokio_util::sync::CancellationToken;
use troupe_mind::HostOptions;
use troupe_model::{Id, SpecJson};
use troupe_ops::health::{Condition, Health};
use troupe_ops::net::{self, Peer, Retry};

pub struct Config {
    pub world: Peer,
    pub bridge: Peer,
    /// What the world calls this host.
    pub name: String,
    /// The characters that it brings. With none, it takes a share of the world's cast.
    pub brings: Vec<(Id, SpecJson)>,
    pub host: HostOptions,
    pub health: Health,
}

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error("this agent was refused: {0}")]
    Refused(String),
    #[error("no key could be made for this host: {0}")]
    Key(#[from] getrandom::Error),
}

/// Plays characters until `stop`, reconnecting as often as it must. `ready` is called once, when
/// it has first caught up with the world.
pub async fn run(config: Config, ready: impl FnOnce(), stop: CancellationToken) -> Result<(), ServiceError> {
    let mut ready = Some(ready);
    let mut retry = Retry::new(format!("the world at {} and the bridge at {}", config.world, config.bridge));
    gauges::describe();
    gauges::clear();
    loop {
        let mut key = [0; 16];
        getrandom::fill(&mut key)?;
        let caught_up = || {
            retry.succeeded();
            Condition::Serving.report(&config.health);
            if let Some(ready) = ready.take() {
                ready();
            }
        };
        match session::run(&config, troupe_model::HostKey(key), caught_up, &stop).await {
            Ok(()) => return Ok(()),
            Err(why) if net::is_refusal(&why) => {
                return Err(ServiceError::Refused(why.message().into()));
            }
            Err(why) => {
                gauges::clear();
                Condition::Failing(why.message().into()).report(&config.health);
                if stop.run_until_cancelled(retry.wait(why.message())).await.is_none() {
                    return Ok(());
                }
            }
        }
    }
}
