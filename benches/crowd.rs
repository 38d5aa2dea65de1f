//! A generated crowd in `sim`, once it has settled into its work.

use troupe_authoring::{Request, load, starter};
use troupe_sim::{Sim, SimOptions};

const WARM_UP_TICKS: u64 = 60;

pub fn settled(files: &starter::Files) -> Sim {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    starter::write(files, folder.path()).expect("the pack can be written");
    let edition = load(&Request::of(folder.path())).expect("a generated pack has no mistakes").edition;
    let mut sim =
        Sim::new(edition, SimOptions::lockstep(0, u64::MAX - 1, Default::default())).expect("it opens");
    play(&mut sim, WARM_UP_TICKS);
    sim
}

/// Returns how many acts there were.
pub fn play(sim: &mut Sim, ticks: u64) -> u64 {
    let (until, mut acts) = (sim.world().state().tick + ticks, 0);
    while sim.world().state().tick < until {
        assert!(sim.step(), "the story has stopped: {:?}", sim.fault());
        acts += sim.take_story().len() as u64;
    }
    acts
}
