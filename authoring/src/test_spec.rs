//! What an author writes in a story test: a script, and what must and must not happen.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Code, KeyPath, Mistakes, Short, Shorthand};
use troupe_logic::Name;
use troupe_model::{Event, Mood, is_default};
use troupe_vocabulary::{Compiler, Reader, Seen};
use troupe_world::{CompiledPack, Script};

use crate::Personas;

const USUAL_SEEDS: u64 = 20;
const USUAL_TICKS: u64 = 300;

/// A story test.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TestSpec {
    /// Lines of `TICK WHO COMMAND`. One that is refused fails the test.
    pub script: String,
    /// The last tick. The default is 300.
    pub ticks: Option<u64>,
    /// How many seeds to try, from 1. The default is 20.
    pub seeds: Option<u64>,
    /// Characters to bring in: files from the pack's folder, or sample characters.
    pub with: Vec<String>,
    /// Overrides, each `PATH=VALUE`.
    pub set: Vec<String>,
    /// What must happen, in this order, with every seed.
    pub must: Vec<Short<Moment>>,
    /// What must not happen with any seed.
    pub never: Vec<Short<Moment>>,
    /// Conditions that must hold at the end, with every seed. They can read any character's memory.
    pub finally: Vec<String>,
}

/// An event to look for. Text alone is its `text`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Moment {
    /// Who did it.
    #[serde(skip_serializing_if = "is_default")]
    pub actor: Option<Name>,
    /// The act.
    #[serde(skip_serializing_if = "is_default")]
    pub act: Option<Name>,
    /// Ids that are among its arguments.
    #[serde(skip_serializing_if = "is_default")]
    pub args: Vec<Name>,
    /// Words that are in its text, in any case.
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
    /// `player`, `world`, `direction`, or the faculty that proposed it.
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<Name>,
    /// Where it happened.
    #[serde(skip_serializing_if = "is_default")]
    pub place: Option<Name>,
    /// Its earliest tick.
    #[serde(skip_serializing_if = "is_default")]
    pub from: Option<u64>,
    /// Its latest tick.
    #[serde(skip_serializing_if = "is_default")]
    pub by: Option<u64>,
    /// Moods that the character was above.
    #[serde(skip_serializing_if = "is_default")]
    pub above: Mood,
    /// Moods that the character was below.
    #[serde(skip_serializing_if = "is_default")]
    pub below: Mood,
}

impl Shorthand for Moment {
    fn from_text(text: String) -> Self {
        Self { text: Some(text), ..Self::default() }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = serde_json::to_value(self).map_err(|_| fmt::Error)?;
        let keys = keys.as_object().into_iter().flatten().map(|(key, value)| format!("{key} = {value}"));
        write!(f, "{{ {} }}", keys.collect::<Vec<_>>().join(", "))
    }
}

impl Moment {
    pub fn is(&self, event: &Event) -> bool {
        let same =
            |wanted: &Option<Name>, actual: Option<&Name>| wanted.is_none() || wanted.as_ref() == actual;
        let moods = |bounds: &Mood, order| {
            bounds
                .iter()
                .all(|(name, bound)| event.mood.get(name).is_some_and(|felt| felt.cmp(bound) == order))
        };
        same(&self.actor, event.actor.as_ref())
            && same(&self.act, Some(&event.act))
            && same(&self.source, Some(&event.source))
            && same(&self.place, Some(&event.place))
            && self.args.iter().all(|id| event.args.contains(&id.into()))
            && self.text.as_ref().is_none_or(|text| event.text.to_lowercase().contains(&text.to_lowercase()))
            && (self.from.unwrap_or(0)..=self.by.unwrap_or(u64::MAX)).contains(&event.tick.0)
            && moods(&self.above, std::cmp::Ordering::Greater)
            && moods(&self.below, std::cmp::Ordering::Less)
    }

    /// A misspelt name in a `never` would make a test that cannot fail.
    fn check(&self, path: &KeyPath, compiled: &CompiledPack, sources: &[Name], mistakes: &mut Mistakes) {
        let sources = [sources, &[Event::PLAYER, Event::WORLD]].concat();
        let acts: Vec<Name> = compiled
            .definitions
            .actions
            .iter()
            .map(|action| action.act.clone())
            .chain(["beat".into()])
            .collect();
        let (ids, moods): (Vec<Name>, Vec<Name>) =
            (compiled.atoms.iter().cloned().collect(), compiled.definitions.moods.keys().cloned().collect());
        let mut known = |path: KeyPath, what: &str, name: &Name, known: &[Name]| {
            if !known.contains(name) {
                mistakes.unknown(&path, what, name, known.iter().map(Name::as_str));
            }
        };
        self.act.iter().for_each(|act| known(path.key("act"), "act", act, &acts));
        self.source.iter().for_each(|source| known(path.key("source"), "source", source, &sources));
        self.place.iter().for_each(|place| known(path.key("place"), "place", place, &ids));
        for (key, bounds) in [("above", &self.above), ("below", &self.below)] {
            bounds.keys().for_each(|name| known(path.key(key).key(name), "mood", name, &moods));
        }
    }
}

impl TestSpec {
    pub fn last_tick(&self) -> u64 {
        self.ticks.unwrap_or(USUAL_TICKS)
    }

    pub fn seed_count(&self) -> u64 {
        self.seeds.unwrap_or(USUAL_SEEDS)
    }

    /// `sources` are those that the faculties give their acts.
    pub(crate) fn check(
        &self,
        path: &KeyPath,
        compiled: &CompiledPack,
        cast: &Personas,
        sources: &[Name],
        mistakes: &mut Mistakes,
    ) {
        // Those whom it brings in are not there yet, so their directions are checked as it runs.
        let script = Script::parse(&self.script, compiled, &|id, direction| cast.vet(id, direction))
            .err()
            .unwrap_or_default();
        for mistake in
            script.into_iter().filter(|mistake| self.with.is_empty() || mistake.code != Code::Direction)
        {
            let located = mistakes.add(mistake.code, &path.key("script"), mistake.message);
            (located.within, located.help) = (mistake.within, mistake.help);
        }
        if self.must.is_empty() && self.never.is_empty() && self.finally.is_empty() {
            mistakes
                .add(Code::Missing, path, "this test cannot fail")
                .in_key()
                .help("give it `must`, `never` or `finally`");
        }
        // Players and guests are no ids of the pack, so the names of those are checked as it runs.
        let (definitions, predicates) = (&compiled.definitions, Some(&compiled.predicates));
        let mut compiler = Compiler { definitions, predicates, ids: None, mistakes, seen: Seen::default() };
        for (index, text) in self.finally.iter().enumerate() {
            compiler.condition(&path.key("finally").index(index), Some(text), Reader::Observer);
        }
        mistakes.check_range(&path.key("seeds"), self.seed_count().min(1 << 40) as i64, 1..=100_000);
        for (key, moments) in [("must", &self.must), ("never", &self.never)] {
            moments.iter().enumerate().for_each(|(index, moment)| {
                moment.check(&path.key(key).index(index), compiled, sources, mistakes)
            });
        }
    }
}
