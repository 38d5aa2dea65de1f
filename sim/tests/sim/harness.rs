//! A tiny pack goes in, lines are typed, and what each player reads comes out.

use std::sync::Arc;

use indexmap::IndexMap;
use tempfile::TempDir;
use troupe_authoring::{LoadError, LoadedPack, Request, load, load_script};
use troupe_logic::Name;
use troupe_mind::MindSpec;
use troupe_mind::faculty::duty::{DutiesSpec, DutySpec};
use troupe_model::protocol::LinkId;
use troupe_model::{Dice, Event, Seed, Tick, TimeMode};
use troupe_sim::{Party, Rerun, Sim, SimOptions, story};
use troupe_world::{Entry, Script, State};

/// Its name has a space and an accent, so that every test tries such a path.
pub fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("mon théâtre ").tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

pub fn try_load(files: &[(&str, impl AsRef<[u8]>)], set: &[&str]) -> Result<LoadedPack, LoadError> {
    let folder = folder(files);
    load(&Request {
        set: set.iter().map(|setting| setting.to_string()).collect(),
        ..Request::of(folder.path())
    })
}

#[track_caller]
pub fn pack(text: &str) -> LoadedPack {
    try_load(&[("world.toml", text)], &[]).unwrap_or_else(|error| panic!("{error}"))
}

/// One host, with checkpoints, so that the journal is kept.
pub fn real_time(seed: u64) -> SimOptions {
    let mut options = SimOptions::lockstep(seed, 0, Script::default());
    (options.world.time_mode, options.world.last_tick) = (TimeMode::RealTime { tick_ms: 1000 }, None);
    options.host.checkpoint_ticks = Some(10);
    options
}

pub fn lockstep(pack: &LoadedPack, seed: u64, ticks: u64, script: &str) -> SimOptions {
    let script = load_script(&troupe_pack::File::new("script", script), pack).unwrap();
    let mut options = SimOptions::lockstep(seed, ticks, script);
    options.host.checkpoint_ticks = Some(10);
    options
}

/// A lockstep run to its end, and its story. It must give no warning.
#[track_caller]
pub fn played(pack: &LoadedPack, seed: u64, ticks: u64, script: &str) -> (Sim, Vec<Arc<Event>>) {
    let mut options = lockstep(pack, seed, ticks, script);
    options.host.checkpoint_ticks = None;
    let mut sim = Sim::new(pack.edition.clone(), options).unwrap();
    sim.settle();
    assert_eq!(sim.take_warnings(), [""; 0], "seed {seed}");
    let story = sim.take_story();
    (sim, story)
}

/// Each of `actor`'s events that is one of `acts`, as its act and ids: `put(scarf, box)`.
pub fn deeds(story: &[Arc<Event>], actor: &str, acts: &[&str]) -> Vec<String> {
    let own = story
        .iter()
        .filter(|event| event.actor.as_deref() == Some(actor) && acts.contains(&event.act.as_str()));
    own.map(|event| format!("{}({})", event.act, event.ids().join(", "))).collect()
}

/// Plays a lockstep run on several hosts while parties are killed, and compares it with a calm one.
#[track_caller]
pub fn check_replayable(pack: &LoadedPack, seed: u64, ticks: u64, script: &str) -> (Sim, Vec<String>) {
    let told = |sim: &mut Sim| sim.take_story().iter().map(|event| story::jsonl(event)).collect::<Vec<_>>();
    let mut options = lockstep(pack, seed, ticks, script);
    let mut calm = Sim::new(pack.edition.clone(), options.clone()).unwrap();
    calm.settle();
    let expected = told(&mut calm);

    let (hosts, mut dice) = (1 + seed as usize % 3, Seed(seed).dice("faults"));
    options.world.hosts = hosts;
    let mut sim = Sim::new(pack.edition.clone(), options).unwrap();
    for turn in 0.. {
        assert!(turn < 1200 * ticks, "seed {seed} is stuck: {:?}", sim.world().status());
        if sim.world().is_finished() {
            break;
        } else if dice.below(60) == 0 {
            sim.restart(any_party(&mut dice, hosts)).unwrap();
        }
        sim.run(any_party(&mut dice, hosts));
    }
    let actual = told(&mut sim);
    for at in 0..expected.len().max(actual.len()) {
        assert_eq!(actual.get(at), expected.get(at), "seed {seed}");
    }
    (sim, expected)
}

pub fn any_party(dice: &mut Dice, hosts: usize) -> Party {
    match dice.below(2 + hosts) {
        0 => Party::World,
        1 => Party::Bridge,
        host => Party::Host(host - 2),
    }
}

/// The state that a journal gives after being stored as JSON.
pub fn rebuilt(journal: &[Entry]) -> State {
    let mut state = State::default();
    for entry in journal {
        state.apply(&serde_json::from_str(&serde_json::to_string(entry).unwrap()).unwrap());
    }
    state
}

/// A world in real time, with players who have read all that there is so far.
pub struct Play {
    pub sim: Sim,
    pub players: Vec<(&'static str, LinkId)>,
}

impl Play {
    /// Ada plays alone.
    #[track_caller]
    pub fn new(text: &str) -> Self {
        Self::with(&pack(text), real_time(0), &["ada"])
    }

    pub fn with(pack: &LoadedPack, options: SimOptions, names: &[&'static str]) -> Self {
        let mut play = Self { sim: Sim::new(pack.edition.clone(), options).unwrap(), players: Vec::new() };
        play.sim.settle();
        play.players = names.iter().map(|name| (*name, play.sim.join(name))).collect();
        play.sim.settle();
        play.read(0);
        play
    }

    /// What is read after the first player types `line`.
    pub fn reply(&mut self, line: &str) -> String {
        self.enter(0, line)
    }

    pub fn wait(&mut self, ticks: u64) -> String {
        let until = self.now() + ticks;
        while self.now() < until {
            self.sim.pass_time();
            self.sim.settle();
        }
        self.read(0)
    }

    pub fn now(&self) -> u64 {
        self.sim.world().status().tick.0
    }

    /// Plays a transcript and compares it with what happens. `> LINE` is typed by the first player,
    /// `bo> LINE` by Bo, and `~ N` waits N ticks. What anyone but the typist reads is after `NAME: `.
    #[track_caller]
    pub fn check(&mut self, transcript: &str) {
        let expected: Vec<&str> = transcript.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let mut actual = Vec::new();
        for line in &expected {
            let read = match (line.strip_prefix("~ "), line.split_once("> ")) {
                (Some(ticks), _) => self.wait(ticks.parse().unwrap()),
                (_, Some((who, typed))) => {
                    self.enter(self.players.iter().position(|(name, _)| *name == who).unwrap_or(0), typed)
                }
                _ => continue,
            };
            actual.extend([*line].into_iter().chain(read.lines().map(str::trim)).map(String::from));
        }
        let differs = actual.iter().zip(&expected).position(|(actual, expected)| actual != expected);
        assert!(
            actual == expected,
            "expected {:?}, but this happened:\n{}",
            differs.map_or("another ending", |at| expected[at]),
            actual.join("\n")
        );
    }

    /// The whole story so far.
    pub fn story(&self) -> Vec<Arc<Event>> {
        self.sim.journal().iter().filter_map(Entry::story).cloned().collect()
    }

    pub fn holds(&self, fact: &str) -> bool {
        self.sim.world().state().facts.iter().any(|known| *known.term() == fact.parse().unwrap())
    }

    fn enter(&mut self, player: usize, line: &str) -> String {
        self.sim.type_line(self.players[player].1, line);
        self.sim.settle();
        self.read(player)
    }

    fn read(&mut self, typist: usize) -> String {
        let mut lines = self.players.get(typist).map_or(Vec::new(), |(_, link)| self.sim.read(*link));
        for (name, link) in &self.players {
            lines.extend(self.sim.read(*link).iter().map(|text| format!("{name}: {text}")));
        }
        lines.join("\n")
    }
}

/// A lockstep run's whole journal.
pub fn journal(pack: &LoadedPack, seed: u64, ticks: u64, script: &str) -> Vec<Entry> {
    let mut options = lockstep(pack, seed, ticks, script);
    options.host.checkpoint_ticks = None;
    Sim::new(pack.edition.clone(), options).unwrap().into_entries().collect()
}

/// Runs the minds of a journal again, through `tick`.
#[track_caller]
pub fn rerun(journal: &[Entry], only: Option<&str>, tick: u64) -> Rerun {
    let mut rerun = Rerun::new(only);
    rerun.run_to(Tick(tick), journal.iter().cloned().map(Ok)).unwrap();
    rerun
}

/// The story in a journal, as JSONL.
pub fn told(journal: &[Entry]) -> Vec<String> {
    journal.iter().filter_map(Entry::story).map(|event| story::jsonl(event)).collect()
}

/// A character's duties, as `troupe character export` would write them.
pub fn duties(sim: &Sim, who: &str) -> IndexMap<Name, DutySpec> {
    sim.mind(who).unwrap().export(MindSpec::default()).read::<DutiesSpec>().unwrap().duty
}
