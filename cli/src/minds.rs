//! Finds a character's mind for `why` and `ask`: in a running world, or at a tick of a lockstep run.

use std::path::PathBuf;

use anyhow::{Context, anyhow, bail, ensure};
use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::text::clean;
use troupe_model::{Id, Tick};
use troupe_pack::File;
use troupe_proto::Wire;
use troupe_proto::v1::bridge_service_client::BridgeServiceClient;
use troupe_sim::{Entries, Rerun, RerunError, Sim, SimOptions, StoredRun};
use troupe_world::Playback;

use crate::args::{AccessArgs, PackArgs, StoreArgs};
use crate::command::in_runtime;
use crate::failure::{Failed, unanswered};
use crate::stored::Stored;

// With a WORLD, that is simulated. With neither it nor a store, a running world is asked.
#[derive(clap::Args)]
pub struct MindArgs {
    #[command(flatten)]
    pack: PackArgs,
    /// The seed with which to simulate WORLD
    #[arg(long, value_name = "N", default_value_t = 0, requires = "pack")]
    seed: u64,
    /// The timed input with which to simulate WORLD
    #[arg(long, value_name = "FILE", requires = "pack")]
    script: Option<PathBuf>,
    #[command(flatten)]
    store: StoreArgs,
    /// A running world's bridge [default: 127.0.0.1:7412]
    #[arg(long, value_name = "HOST:PORT", conflicts_with_all = ["pack", "data", "store"])]
    bridge: Option<String>,
    #[command(flatten)]
    access: AccessArgs,
}

pub enum Found<'a> {
    Running(&'a MindArgs),
    Lockstep(Box<Lockstep>),
    /// A stored story whose minds cannot be run again, and the character's id.
    RealTime(Box<Stored>, Id),
}

/// A lockstep run whose minds are being run again, up to the tick `last`.
pub struct Lockstep {
    pub rerun: Rerun,
    pub last: Tick,
    entries: Entries,
}

/// Gives any character's portrait at one moment.
pub type Portraits<'a> = Box<dyn Fn(&Inquiry) -> anyhow::Result<Portrait> + 'a>;

impl MindArgs {
    /// `tick` is the last that is wanted. Unless `with_others`, a lockstep run has only the mind of `character`.
    pub fn find(&self, character: &str, tick: Option<u64>, with_others: bool) -> anyhow::Result<Found<'_>> {
        let lockstep = |entries, last| {
            let rerun = Rerun::new((!with_others).then_some(character));
            Found::Lockstep(Box::new(Lockstep { rerun, last, entries }))
        };
        match (self.pack.is_typed(), self.store.is_typed()) {
            (true, true) => bail!("name a WORLD to simulate or a stored run, and not both"),
            (true, false) => {
                let (sim, last) = self.simulate(character, tick)?;
                Ok(lockstep(Box::new(sim.into_entries().map(Ok)), last))
            }
            (false, true) => {
                let stored = Stored::open(self.store.load(self.access.settings())?)?;
                let state = stored.state()?;
                let (last, is_lockstep) = (stored.played_tick(&state, tick)?, state.is_lockstep);
                let playback = Playback::new(state, troupe_authoring::library());
                let id = playback.character(character).map_err(|why| anyhow!(why))?;
                Ok(if is_lockstep {
                    lockstep(stored.all_entries()?, last)
                } else {
                    Found::RealTime(Box::new(stored), id)
                })
            }
            (false, false) => {
                ensure!(
                    tick.is_none(),
                    "a running world tells only of its latest decisions; with --tick, name a WORLD or give --data"
                );
                Ok(Found::Running(self))
            }
        }
    }

    /// Every mind at `tick`, or else at the present or last tick. `character` must be among them.
    pub fn portraits(&self, character: &str, tick: Option<u64>) -> anyhow::Result<Portraits<'_>> {
        match self.find(character, tick, true)? {
            Found::Running(world) => Ok(Box::new(|inquiry| world.inspect(inquiry))),
            Found::Lockstep(mut run) => {
                run.run_to(run.last)?;
                ensure!(
                    run.rerun.has_cast(character),
                    "{} is not in the story at tick {}",
                    clean(character),
                    run.last
                );
                Ok(Box::new(move |inquiry| {
                    Ok(*run.rerun.portrait(inquiry).map_err(|why| Failed(anyhow!(why)))?)
                }))
            }
            Found::RealTime(stored, _) => {
                bail!(
                    "{stored} was played in real time, so its minds cannot be run again; ask while the world runs"
                )
            }
        }
    }

    fn simulate(&self, character: &str, tick: Option<u64>) -> anyhow::Result<(Sim, Tick)> {
        ensure!(self.pack.names_world(), "--set and --with need a WORLD to simulate");
        let loaded = self.pack.load()?;
        loaded.compiled.character(character).map_err(|why| anyhow!(why))?;
        let last = tick.context("say which tick of the run to explain, as in --tick 120")?;
        let script =
            self.script.as_deref().map(|path| troupe_authoring::load_script(&File::read(path)?, &loaded));
        let options = SimOptions::lockstep(self.seed, last, script.transpose()?.unwrap_or_default());
        Ok((Sim::new(loaded.edition, options)?, Tick(last)))
    }

    /// Asks the running world.
    pub fn inspect(&self, inquiry: &Inquiry) -> anyhow::Result<Portrait> {
        in_runtime(async {
            let (settings, security) =
                self.access.load("watcher", &[("--bridge", "direct.bridge", &self.bridge)])?;
            let bridge = security.peer(&settings.direct_bridge())?;
            let ask =
                async { BridgeServiceClient::new(bridge.connect().await?).inspect(inquiry.to_proto()).await };
            let portrait = ask.await.map_err(|why| unanswered("bridge", &bridge, &why))?;
            Ok(Portrait::from_proto(portrait.into_inner())?)
        })
    }
}

impl Lockstep {
    pub fn run_to(&mut self, tick: Tick) -> anyhow::Result<()> {
        self.rerun.run_to(tick, &mut self.entries).map_err(|error| match error {
            RerunError::Unreadable(error) => anyhow::Error::from(error),
            RerunError::EndsBefore(_) => {
                Failed(anyhow!("the run stops before tick {}; `troupe sim` says why", self.last)).into()
            }
            why => Failed(anyhow!("the run cannot be explained, because {why}")).into(),
        })
    }
}

/// Looks up tellers for [`troupe_sim::tellers`].
pub fn tellers<'a>(portraits: &'a Portraits<'_>) -> impl FnMut(&Id) -> Result<Portrait, String> + 'a {
    |teller| portraits(&Inquiry::of(teller)).map_err(|why| why.to_string())
}
