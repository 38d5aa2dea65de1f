//! Runs this same executable as a world, a bridge and agents, and keeps them running.

mod process;
pub mod roster;

use std::convert::Infallible;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use troupe_ops::settings::Liveness;

pub use process::ChildFailed;
use process::{Launcher, Process};
use roster::{Ready, Service, write_ready_file};
pub use roster::{Roster, dialled};

/// How many restarts in a row may die before they are ready.
const MAX_TRIES: u32 = 10;
const FIRST_DELAY: Duration = Duration::from_millis(50);
const LONGEST_DELAY: Duration = Duration::from_secs(1);

/// The running services. Dropping it tells them to stop, and does not wait.
pub struct Supervisor {
    shared: Arc<Shared>,
    /// One task for each child.
    restarters: JoinSet<()>,
    ready_file: Option<PathBuf>,
}

/// What to run.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub world_args: Vec<OsString>,
    pub bridge_args: Vec<OsString>,
    pub agent_args: Vec<OsString>,
    pub agents: usize,
    /// The children's standard error is appended here, or else passed to ours.
    pub log: Option<PathBuf>,
    /// Receives the notices that the children send for the author. They are dropped if it is full.
    pub notices: Option<mpsc::Sender<String>>,
    /// Whether the children log only warnings, unless `RUST_LOG` says otherwise.
    pub quiet: bool,
    /// Whether they are kept from the `TROUPE_*` and `OTEL_*` variables.
    pub bare: bool,
    /// The roster is written here once all are ready, and after each restart.
    pub ready_file: Option<PathBuf>,
    /// A child that is frozen is replaced soon after its peers have given up on it.
    pub liveness: Liveness,
}

struct Shared {
    launcher: Launcher,
    state: watch::Sender<State>,
    roster: watch::Sender<Roster>,
    stopping: CancellationToken,
}

struct State {
    /// The world, the bridge and then the agents, each while it is ready.
    children: Vec<Option<Ready>>,
    /// The first child that was given up on.
    failure: Option<ChildFailed>,
}

impl Supervisor {
    /// Returns once every child is ready, or with `None` if `stop` comes first. If a child exits before
    /// it is ready, all are stopped and the error is a [`ChildFailed`].
    ///
    /// From `stop` on, the children wind down and none is restarted. [`Self::stop`] waits for them.
    pub async fn start(plan: Plan, stop: CancellationToken) -> anyhow::Result<Option<Supervisor>> {
        let shared = Shared {
            launcher: Launcher::new(&plan)?,
            state: watch::Sender::new(State { children: vec![None; 2 + plan.agents], failure: None }),
            roster: watch::Sender::default(),
            stopping: stop.child_token(),
        };
        let ready_file = plan.ready_file.clone();
        // An earlier run's file would say that this one is ready. Writing it reports any trouble with the path.
        ready_file.iter().for_each(|file| _ = std::fs::remove_file(file));
        let mut supervisor = Supervisor { shared: Arc::new(shared), restarters: JoinSet::new(), ready_file };
        match stop.run_until_cancelled(supervisor.start_children(plan)).await {
            Some(Ok(())) => Ok(Some(supervisor)),
            unfinished => {
                supervisor.stop().await;
                unfinished.transpose().map(|_| None)
            }
        }
    }

    /// As it was when every child was last ready.
    pub fn roster(&self) -> Roster {
        self.shared.roster.borrow().clone()
    }

    /// Keeps the ready file current. Resolves if that fails, or if a child keeps dying before it is
    /// ready. The others run on until [`Self::stop`].
    pub async fn oversee(&self) -> anyhow::Error {
        tokio::select! {
            Err(error) = self.until(|_| None::<Infallible>) => {
                error.context(format!("gave up after {MAX_TRIES} restarts in a row"))
            }
            Err(error) = self.publish() => error,
        }
    }

    async fn publish(&self) -> anyhow::Result<Infallible> {
        let mut roster = self.shared.roster.subscribe();
        loop {
            let current = roster.borrow_and_update().clone();
            self.ready_file.iter().try_for_each(|file| write_ready_file(file, &current))?;
            roster.changed().await?;
        }
    }

    /// Asks every child to stop, kills those that take too long, and reaps them all.
    pub async fn stop(self) {
        self.shared.stopping.cancel();
        self.restarters.join_all().await;
    }

    async fn start_children(&mut self, plan: Plan) -> anyhow::Result<()> {
        self.add(Service::World, plan.world_args);
        let world = self.until(|children| children[0].clone()).await?;
        let to_world = ["--world".into(), dialled(&world.address).into()];

        self.add(Service::Bridge, [&plan.bridge_args, &to_world[..]].concat());
        let bridge = self.until(|children| children[1].clone()).await?;
        let to_bridge = ["--bridge".into(), dialled(&bridge.address).into()];

        for _ in 0..plan.agents {
            self.add(Service::Agent, [&plan.agent_args, &to_world[..], &to_bridge].concat());
        }
        self.until(Roster::of).await.map(drop)
    }

    fn add(&mut self, service: Service, args: Vec<OsString>) {
        let restarter = Restarter { shared: self.shared.clone(), index: self.restarters.len(), service };
        self.restarters.spawn(async move {
            if let Err(failure) = restarter.run(args).await {
                restarter.shared.state.send_modify(|state| _ = state.failure.get_or_insert(failure));
            }
        });
    }

    /// Waits until `find` finds something among the children, or one of them is given up on.
    async fn until<T>(&self, find: impl Fn(&[Option<Ready>]) -> Option<T>) -> anyhow::Result<T> {
        let mut changes = self.shared.state.subscribe();
        loop {
            let found = match &*changes.borrow_and_update() {
                State { failure: Some(failure), .. } => return Err(failure.clone().into()),
                State { children, .. } => find(children),
            };
            match found {
                Some(found) => return Ok(found),
                None => changes.changed().await?,
            }
        }
    }
}

/// Keeps one child running.
struct Restarter {
    shared: Arc<Shared>,
    index: usize,
    service: Service,
}

impl Restarter {
    /// Returns once the child is gone for good.
    async fn run(&self, args: Vec<OsString>) -> Result<(), ChildFailed> {
        let Some(mut running) = self.launch(&[args.clone(), self.service.first_flags()].concat()).await?
        else {
            return Ok(());
        };
        let args = [args, self.service.restart_flags(&running.1)].concat();
        let mut delay = FIRST_DELAY;
        loop {
            let ((process, ready), since) = (running, Instant::now());
            let pid = ready.pid;
            self.report(Some(ready));
            let Some(ending) = process.run(&self.shared.stopping).await else { return Ok(()) };
            self.report(None);
            tracing::warn!("the {} (pid {pid}) died ({ending}); starting it again", self.service.name());
            // One that dies as soon as it is ready keeps its delay, so that it cannot spin.
            if since.elapsed() > LONGEST_DELAY {
                delay = FIRST_DELAY;
            }
            let Some(restarted) = self.restart(&args, &mut delay).await? else { return Ok(()) };
            running = restarted;
        }
    }

    async fn restart(&self, args: &[OsString], delay: &mut Duration) -> Launched {
        let mut tries = 0;
        loop {
            self.shared.stopping.run_until_cancelled(tokio::time::sleep(*delay)).await;
            *delay = LONGEST_DELAY.min(*delay * 2);
            tries += 1;
            match self.launch(args).await {
                Err(failure) if tries < MAX_TRIES => tracing::warn!("{failure}"),
                launched => return launched,
            }
        }
    }

    async fn launch(&self, args: &[OsString]) -> Launched {
        self.shared.launcher.launch(self.service, args, &self.shared.stopping).await
    }

    fn report(&self, ready: Option<Ready>) {
        self.shared.state.send_modify(|state| {
            state.children[self.index] = ready;
            if let Some(roster) = Roster::of(&state.children) {
                self.shared.roster.send_replace(roster);
            }
        });
    }
}

/// A child that is ready, or `None` if it was stopped first.
type Launched = Result<Option<(Process, Ready)>, ChildFailed>;
