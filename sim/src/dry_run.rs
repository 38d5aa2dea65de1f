//! A dry run: plays a pack, and finds what was written and never happens.
//!
//! For each seed the pack is played with no player, then through its script and story tests, and then with a
//! stand-in player. Each run is watched for the pieces that have yet to happen, and the nearest miss of each is kept.

mod coverage;
mod findings;
mod length;
mod openings;
mod outside;
mod pieces;
mod refusals;
mod stand_in;
mod unused_actions;
mod watch;
mod world_pieces;

use std::collections::BTreeMap;
use std::fmt;

pub use coverage::{Count, Coverage};
pub use findings::{Finding, Findings};
pub use length::{MAX_TICKS, usual_ticks};
pub use pieces::Kind;
use troupe_authoring::{LoadError, LoadedPack, Request};
use troupe_logic::Name;
use troupe_model::Tick;
use troupe_world::{PackError, Script};

use crate::story_test::StoryTest;
use crate::{Sim, SimOptions};

pub const USUAL_SEEDS: u64 = 3;
pub const MAX_SEEDS: u64 = 1000;

/// The first run lasts this long even if everything has happened, so that an act can be refused again and again.
const LEAST_TICKS: u64 = 300;

/// A stand-in gets at least this long for each piece that it has to try for.
const TICKS_A_PIECE: u64 = 40;

/// What to play.
#[derive(Debug, Clone)]
pub struct DryRun {
    /// The seeds are from 1 to this.
    pub seeds: u64,
    /// The last tick of each run. By default it is worked out from the pack.
    pub ticks: Option<u64>,
    /// Timed input for one more run with each seed.
    pub script: Option<Script>,
}

/// One run of a dry run.
#[derive(Debug, Clone, PartialEq)]
pub struct Setting {
    pub seed: u64,
    pub company: Company,
}

/// Who gives a run its input.
#[derive(Debug, Clone, PartialEq)]
pub enum Company {
    Nobody,
    Script,
    Test(Name),
    StandIn,
}

/// How far a dry run has got.
pub struct Progress<'a> {
    pub setting: &'a Setting,
    pub tick: Tick,
    /// How many pieces have yet to happen.
    pub left: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum DryRunError {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Pack(#[from] PackError),
}

impl Default for DryRun {
    fn default() -> Self {
        Self { seeds: USUAL_SEEDS, ticks: None, script: None }
    }
}

impl DryRun {
    /// Plays `loaded`, which `request` gave. The same pack and settings give the same findings.
    pub fn play(
        &self,
        request: &Request,
        loaded: &LoadedPack,
        progress: &mut dyn FnMut(Progress<'_>),
    ) -> Result<Findings, DryRunError> {
        let (mut coverage, mut tests) = (Coverage::new(loaded), BTreeMap::<Name, StoryTest>::new());
        for setting in self.settings(loaded) {
            let is_first = coverage.runs == 0;
            if !is_first && coverage.is_complete() {
                break;
            }
            if let Company::Test(name) = &setting.company {
                progress(Progress { setting: &setting, tick: Tick(0), left: coverage.left() });
                let spec = &loaded.tests[name];
                let test = tests.values().find_map(|test| test.alike(spec));
                let test = test.map_or_else(|| StoryTest::load(request, spec), Ok)?;
                let fault = test.run_covered(setting.seed, name, &mut coverage).fault;
                coverage.keep_troubles(
                    fault.map(|fault| format!("the test \"{name}\" fails: {fault}")),
                    &setting,
                );
                tests.insert(name.clone(), test);
                continue;
            }
            let script =
                self.script.clone().filter(|_| setting.company == Company::Script).unwrap_or_default();
            let least = match setting.company {
                Company::StandIn => (TICKS_A_PIECE * coverage.left() as u64).min(MAX_TICKS),
                _ => script.0.last().map_or(0, |line| line.tick.0.saturating_add(LEAST_TICKS).min(MAX_TICKS)),
            };
            let ticks = self.ticks.unwrap_or_else(|| usual_ticks(loaded).max(least));
            let mut sim =
                Sim::new(loaded.edition.clone(), SimOptions::lockstep(setting.seed, ticks, script))?;
            coverage.watch(&mut sim, loaded, &setting, &mut |tick, left| {
                progress(Progress { setting: &setting, tick, left });
                left > 0 || (is_first && tick.0 < LEAST_TICKS)
            });
        }
        Ok(coverage.into_findings(loaded))
    }

    fn settings<'a>(&'a self, loaded: &'a LoadedPack) -> impl Iterator<Item = Setting> + 'a {
        (1..=self.seeds).flat_map(move |seed| {
            let tests = loaded.tests.iter().filter(move |(_, test)| seed <= test.seed_count());
            let companies = [Company::Nobody]
                .into_iter()
                .chain(self.script.is_some().then_some(Company::Script))
                .chain(tests.map(|(name, _)| Company::Test(name.clone())))
                .chain([Company::StandIn]);
            companies.map(move |company| Setting { seed, company })
        })
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "seed {}, ", self.seed)?;
        match &self.company {
            Company::Nobody => f.write_str("with no player"),
            Company::Script => f.write_str("with the script"),
            Company::Test(name) => write!(f, "in the test {name}"),
            Company::StandIn => f.write_str("with the stand-in player"),
        }
    }
}
