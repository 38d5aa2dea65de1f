//! Compiles scenarios: directions written in advance, in beats.

use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_logic::{Name, Query};
use troupe_model::{Direction, Giver, Id};
use troupe_vocabulary::{Compiler, Reader};

use super::{CompiledPack, prose};
use crate::spec::{BeatSpec, WorldSpec};

pub(crate) struct Scenario {
    pub name: Name,
    pub beats: Vec<Beat>,
}

pub(crate) struct Beat {
    pub name: Name,
    pub at: u64,
    pub after: u64,
    pub when: Query,
    pub latest: Option<u64>,
    pub tell: Vec<String>,
    /// Each with where it was written.
    pub directions: Vec<(KeyPath, Id, Direction)>,
}

/// Directions need the rest of the pack compiled, so [`CompiledPack::read_directions`] adds them.
pub(super) fn outline(compiler: &mut Compiler<'_>, spec: &WorldSpec) -> Vec<Scenario> {
    let scenarios = spec.scenario.iter().map(|(name, beats)| {
        let path = KeyPath::of(&["scenario", name]);
        compiler.id(&path, name);
        let beats = beats.iter().map(|(name, spec)| beat(compiler, &path.key(name), name, spec));
        Scenario { name: name.clone(), beats: beats.collect() }
    });
    scenarios.collect()
}

fn beat(compiler: &mut Compiler<'_>, path: &KeyPath, name: &Name, spec: &BeatSpec) -> Beat {
    compiler.id(path, name);
    if spec.latest.is_some() && spec.when.is_none() {
        let mistake =
            compiler.mistakes.add(Code::Clash, &path.key("latest"), "this beat has no condition to wait for");
        mistake.in_key().help("give it `when`, or use `after`");
    }
    Beat {
        name: name.clone(),
        at: spec.at.unwrap_or(0).into(),
        after: spec.after.unwrap_or(0).into(),
        when: compiler.condition(&path.key("when"), spec.when.as_deref(), Reader::World),
        latest: spec.latest.map(u64::from),
        tell: spec.tell.iter().map(|text| prose(text).replace('\n', " ")).collect(),
        directions: Vec::new(),
    }
}

impl CompiledPack {
    pub(super) fn read_directions(&mut self, spec: &WorldSpec, mistakes: &mut Mistakes) {
        let mut scenarios = std::mem::take(&mut self.scenarios);
        for (scenario, specs) in scenarios.iter_mut().zip(spec.scenario.values()) {
            for (beat, spec) in scenario.beats.iter_mut().zip(specs.values()) {
                for (actor, lines) in &spec.direct {
                    let path = KeyPath::of(&["scenario", &scenario.name, &beat.name, "direct", actor]);
                    let character = self
                        .character(actor)
                        .map_err(|why| mistakes.refused(Code::UnknownName, &path, &why).in_key());
                    let Ok(character) = character.map_err(drop) else { continue };
                    for (index, line) in lines.iter().enumerate() {
                        match self.direction(line, Giver::Scenario) {
                            // A later beat never cuts an earlier one's tasks short.
                            Ok(direction) => {
                                let direction = Direction { queued: direction.demand.is_task(), ..direction };
                                beat.directions.push((path.index(index), character.clone(), direction));
                            }
                            Err(why) => drop(mistakes.refused(Code::Direction, &path.index(index), &why)),
                        }
                    }
                }
            }
        }
        self.scenarios = scenarios;
    }

    /// Every direction in its scenarios, with where it was written and whom it is for.
    pub fn directions(&self) -> impl Iterator<Item = &(KeyPath, Id, Direction)> {
        self.scenarios.iter().flat_map(|scenario| &scenario.beats).flat_map(|beat| &beat.directions)
    }
}
