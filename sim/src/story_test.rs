//! Runs a pack's story tests, and judges each seed's story.

use std::sync::Arc;

use troupe_authoring::{LoadError, LoadedPack, Request, TestSpec, load};
use troupe_diagnostics::suggestion;
use troupe_logic::{Name, Query, Term, Use, uses};
use troupe_model::Event;
use troupe_world::Script;

use crate::dry_run::{Company, Coverage, Setting};
use crate::{Sim, SimOptions};

/// A test with its own cast and overrides loaded.
pub struct StoryTest {
    spec: TestSpec,
    loaded: Arc<LoadedPack>,
}

/// One seed's story, and what is wrong with it, if anything.
pub struct Trial {
    pub story: Vec<Arc<Event>>,
    pub fault: Option<String>,
}

impl StoryTest {
    pub fn load(pack: &Request, spec: &TestSpec) -> Result<Self, LoadError> {
        let folder =
            if pack.world.is_file() { pack.world.parent().unwrap_or(&pack.world) } else { &pack.world };
        let with = spec
            .with
            .iter()
            .map(|file| Some(folder.join(file)).filter(|path| path.is_file()).unwrap_or(file.into()));
        let request = Request {
            world: pack.world.clone(),
            with: with.chain(pack.with.clone()).collect(),
            set: [spec.set.clone(), pack.set.clone()].concat(),
        };
        Ok(Self { spec: spec.clone(), loaded: Arc::new(load(&request)?) })
    }

    /// The test `spec`, without loading the pack again, if it has the same cast and overrides as this one.
    pub fn alike(&self, spec: &TestSpec) -> Option<Self> {
        let is_alike = (&spec.with, &spec.set) == (&self.spec.with, &self.spec.set);
        is_alike.then(|| Self { spec: spec.clone(), loaded: self.loaded.clone() })
    }

    pub fn seeds(&self) -> std::ops::RangeInclusive<u64> {
        1..=self.spec.seed_count()
    }

    pub fn run(&self, seed: u64) -> Trial {
        self.run_by(seed, Sim::settle)
    }

    /// The same, and adds what happens to `coverage`. `name` is the test's.
    pub fn run_covered(&self, seed: u64, name: &Name, coverage: &mut Coverage) -> Trial {
        let setting = Setting { seed, company: Company::Test(name.clone()) };
        self.run_by(seed, |sim| coverage.watch(sim, &self.loaded, &setting, &mut |_, _| true))
    }

    fn run_by(&self, seed: u64, settle: impl FnOnce(&mut Sim)) -> Trial {
        let mut story = Vec::new();
        let fault = self.play(seed, &mut story, settle).and_then(|()| self.judge(&story)).err();
        Trial { story, fault }
    }

    fn play(
        &self,
        seed: u64,
        story: &mut Vec<Arc<Event>>,
        settle: impl FnOnce(&mut Sim),
    ) -> Result<(), String> {
        let ticks = self.spec.last_tick();
        let script = Script::parse(&self.spec.script, &self.loaded.compiled, &|id, direction| {
            self.loaded.cast.vet(id, direction)
        })
        .map_err(|mistakes| mistakes[0].message.clone())?;
        if let Some(line) = script.0.iter().find(|line| line.tick.0 > ticks) {
            return Err(format!("script line {} is at tick {}, after the test ends", line.line, line.tick));
        }
        let mut people: Vec<String> = script.0.iter().map(|line| line.who.to_lowercase()).collect();
        people.extend(self.loaded.edition.world.cast.keys().map(Name::to_string));
        let mut actors =
            self.spec.must.iter().chain(&self.spec.never).filter_map(|moment| moment.actor.as_ref());
        if let Some(stranger) = actors.find(|actor| !people.contains(&actor.to_string())) {
            return Err(format!(
                "nobody in this test is named \"{stranger}\"; {}",
                suggestion(stranger, people.iter().map(String::as_str))
            ));
        }
        // An argument may be a move or a thing made in play, and those have digits in them.
        let known =
            || self.loaded.compiled.atoms.iter().map(Name::as_str).chain(people.iter().map(String::as_str));
        let finally =
            self.spec.finally.iter().map(|text| text.parse::<Query>().map_err(|error| error.message));
        let finally: Vec<Query> = finally.collect::<Result<_, _>>()?;
        let goals = finally.iter().flat_map(|query| uses(query.term()));
        let goals = goals.filter_map(|used| if let Use::Goal(goal) = used { Some(goal) } else { None });
        for arg in self
            .spec
            .never
            .iter()
            .flat_map(|moment| &moment.args)
            .chain(goals.flat_map(Term::args).filter_map(Term::as_atom))
            .filter(|arg| !arg.contains(|c: char| c.is_ascii_digit()))
        {
            if !known().any(|id| arg == id) {
                return Err(format!("nothing in this test is named \"{arg}\"; {}", suggestion(arg, known())));
            }
        }
        let mut sim = Sim::new(self.loaded.edition.clone(), SimOptions::lockstep(seed, ticks, script))
            .map_err(|error| error.to_string())?;
        settle(&mut sim);
        *story = sim.take_story();
        sim.fault().map(String::from).into_iter().chain(sim.take_warnings()).next().map_or(Ok(()), Err)?;
        finally.iter().try_for_each(|query| {
            match sim.prove(&self.loaded.compiled.definitions.theory, query) {
                Ok(proofs) if proofs.is_empty() => Err(format!("`{query}` does not hold at the end")),
                Ok(_) => Ok(()),
                Err(error) => Err(format!("`{query}` cannot be proved, because {error}")),
            }
        })
    }

    fn judge(&self, story: &[Arc<Event>]) -> Result<(), String> {
        let (mut rest, mut after) = (story.iter(), String::new());
        for moment in &self.spec.must {
            let found = rest
                .find(|event| moment.is(event))
                .ok_or_else(|| format!("{} did not happen{after}", **moment))?;
            after = format!(" after tick {}: {}", found.tick, found.text);
        }
        self.spec.never.iter().try_for_each(|moment| match story.iter().find(|event| moment.is(event)) {
            Some(event) => Err(format!("{} happened at tick {}: {}", **moment, event.tick, event.text)),
            None => Ok(()),
        })
    }
}
