//! Finds where two runs part, and what was different about them by then.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use serde_json::{Value, json};
use troupe_model::portrait::Portrait;
use troupe_model::{Direction, Event, Id, Seed, Tick};
use troupe_world::{Edition, Entry, Record};

use crate::story;

const CONTEXT_EVENTS: usize = 3;
const MOST_DIFFERENCES: usize = 8;
const VALUE_BYTES: usize = 60;

/// One run, read an event at a time, with all that has been put into it so far.
pub struct Reading<I> {
    entries: I,
    seed: Seed,
    editions: Vec<(Tick, Arc<Edition>)>,
    /// Players' acts, directions and outside minds, each in words and with its tick.
    inputs: BTreeSet<(Tick, String)>,
    tick: Tick,
}

#[derive(Debug)]
pub struct Comparison {
    /// How many events tell the same story, and the last few of them.
    pub shared: u64,
    pub context: Vec<Arc<Event>>,
    /// The first of those in which an actor's mood, manner or faculty was not the same.
    pub undertone: Option<[Arc<Event>; 2]>,
    /// Each run's next event, or `None` where it has ended.
    pub next: [Option<Arc<Event>>; 2],
    /// How the runs' seeds, packs and inputs had differed by then.
    pub causes: Vec<Difference>,
}

/// What one thing was in each run.
#[derive(Debug, PartialEq)]
pub struct Difference {
    pub what: String,
    pub values: [String; 2],
}

impl Difference {
    pub fn to_json(&self) -> Value {
        json!({ "what": self.what, "a": self.values[0], "b": self.values[1] })
    }
}

impl<E, I: Iterator<Item = Result<Entry, E>>> Reading<I> {
    pub fn new(entries: I) -> Self {
        Self { entries, seed: Seed(0), editions: Vec::new(), inputs: BTreeSet::new(), tick: Tick(0) }
    }

    fn next_event(&mut self) -> Result<Option<Arc<Event>>, E> {
        while let Some(entry) = self.entries.next().transpose()? {
            self.tick = entry.tick;
            let input = match &entry.record {
                Record::Seed(seed) => {
                    self.seed = *seed;
                    None
                }
                Record::Pack(edition) => {
                    self.editions.push((entry.tick, edition.clone()));
                    None
                }
                Record::Grant { character, is_outside: true, .. } => {
                    Some(format!("an outside mind took {character}"))
                }
                Record::Missed { characters } => {
                    Some(format!("the mind of {} missed a turn", characters.join(", ")))
                }
                Record::Event(done) if done.event.source == Event::PLAYER && done.event.is_story() => {
                    Some(done.event.text.clone())
                }
                Record::Event(done) => Direction::of(&done.event).map(|direction| {
                    format!("{} was told \"{direction}\"", done.event.target.clone().unwrap_or_default())
                }),
                _ => None,
            };
            self.inputs.extend(input.map(|input| (entry.tick, input)));
            if let Some(event) = entry.story() {
                return Ok(Some(event.clone()));
            }
        }
        Ok(None)
    }
}

pub fn compare<E, I: Iterator<Item = Result<Entry, E>>>(
    [mut a, mut b]: [Reading<I>; 2],
) -> Result<Comparison, E> {
    let (mut shared, mut context, mut undertone) = (0, VecDeque::new(), None);
    let told = |event: &Event| {
        (
            event.tick,
            event.place.clone(),
            event.actor.clone(),
            event.act.clone(),
            event.ids(),
            event.text.clone(),
        )
    };
    let next = loop {
        match [a.next_event()?, b.next_event()?] {
            [Some(one), Some(other)] if told(&one) == told(&other) => {
                if undertone.is_none() && story::jsonl(&one) != story::jsonl(&other) {
                    undertone = Some([one.clone(), other]);
                }
                shared += 1;
                context.push_back(one);
                context.drain(..context.len().saturating_sub(CONTEXT_EVENTS));
            }
            next => break next,
        }
    };
    let mut comparison = Comparison { shared, context: context.into(), undertone, next, causes: Vec::new() };
    comparison.causes = causes(&a, &b, comparison.tick().unwrap_or(a.tick.max(b.tick)));
    Ok(comparison)
}

impl Comparison {
    /// The first tick in which something happens in one run and not in the other.
    pub fn tick(&self) -> Option<Tick> {
        self.next.iter().flatten().map(|event| event.tick).min()
    }

    /// Whether the runs agree in every event, down to its actor's mood and manner.
    pub fn is_same(&self) -> bool {
        self.tick().is_none() && self.undertone.is_none()
    }

    /// As `troupe diff --json` prints it, less the runs' names and the minds.
    pub fn to_json(&self) -> Value {
        let event = |event: &Arc<Event>| serde_json::from_str::<Value>(&story::jsonl(event)).ok();
        let [next_a, next_b] = self.next.each_ref().map(|next| next.as_ref().and_then(event));
        json!({
            "same": self.is_same(),
            "shared": self.shared,
            "tick": self.tick(),
            "context": Vec::from_iter(self.context.iter().map(event)),
            "next": { "a": next_a, "b": next_b },
            "undertone": self.undertone.as_ref().map(|[a, b]| json!({ "a": event(a), "b": event(b) })),
            "causes": Vec::from_iter(self.causes.iter().map(Difference::to_json)),
        })
    }

    /// Those who act then.
    pub fn actors(&self) -> BTreeSet<&Id> {
        let first = self
            .next
            .iter()
            .flatten()
            .filter(|event| Some(event.tick) == self.tick() && event.source != Event::PLAYER);
        first.filter_map(|event| event.actor.as_ref()).collect()
    }
}

fn causes<I>(a: &Reading<I>, b: &Reading<I>, by: Tick) -> Vec<Difference> {
    let mut found = Vec::new();
    if a.seed != b.seed {
        found.push(Difference { what: "the seed".into(), values: [a, b].map(|run| run.seed.0.to_string()) });
    }
    found.extend(edits([a, b], by));
    let inputs = a.inputs.symmetric_difference(&b.inputs).filter(|(tick, _)| *tick <= by);
    found.extend(inputs.map(|input| Difference {
        what: format!("at tick {}, {}", input.0, input.1.trim_end_matches('.')),
        values: [a, b].map(|run| yes_or_no(run.inputs.contains(input))),
    }));
    found.truncate(MOST_DIFFERENCES);
    found
}

/// The values that differ in the packs at tick `by`, each with the tick since which it has.
fn edits<I>(runs: [&Reading<I>; 2], by: Tick) -> Vec<Difference> {
    let changes: BTreeSet<Tick> =
        runs.iter().flat_map(|run| &run.editions).map(|(tick, _)| *tick).filter(|tick| *tick <= by).collect();
    let differences_at = |tick: &Tick| {
        let [a, b] = runs.map(|run| {
            run.editions
                .iter()
                .rfind(|(since, _)| since <= tick)
                .map_or(Value::Null, |(_, edition)| tables(edition))
        });
        let mut found = Vec::new();
        differing("", &a, &b, &mut found);
        (*tick, found)
    };
    let latest_first: Vec<(Tick, Vec<Difference>)> = changes.iter().rev().map(differences_at).collect();
    let dated = latest_first.iter().take(1).flat_map(|(_, found)| found).map(|difference| {
        let held = latest_first.iter().take_while(|(_, found)| found.contains(difference));
        let since = held.last().filter(|(tick, _)| tick.0 > 0).map(|(tick, _)| format!(", from tick {tick}"));
        Difference {
            what: difference.what.clone() + &since.unwrap_or_default(),
            values: difference.values.clone(),
        }
    });
    dated.collect()
}

fn yes_or_no(holds: bool) -> String {
    if holds { "yes" } else { "no" }.into()
}

/// The pack as one tree, under the keys that `--set` takes.
fn tables(edition: &Edition) -> Value {
    let edition = edition.complete(&troupe_authoring::library());
    let read = |spec_json: &troupe_model::SpecJson| serde_json::from_str(&spec_json.0).unwrap_or(Value::Null);
    let mut tree = serde_json::to_value(&edition.world).unwrap_or_default();
    (tree["stock"], tree["body"]) = (read(&edition.stock), read(&edition.bodies));
    for (id, spec_json) in &edition.characters {
        if let (Some(outside), Value::Object(inside)) =
            (tree["cast"][id.as_str()].as_object_mut(), read(spec_json))
        {
            outside.extend(inside);
        }
    }
    tree
}

fn differing(path: &str, a: &Value, b: &Value, found: &mut Vec<Difference>) {
    let is_table = |value: &Value| value.is_object() || value.is_null();
    // A table that one run lacks is gone into only if it has a single value, which is then what was set.
    let is_small = |value: &Value| value.as_object().is_none_or(|table| table.len() <= 1);
    if a == b || found.len() > MOST_DIFFERENCES {
    } else if (a.is_object() && b.is_object()) || (is_table(a) && is_table(b) && is_small(a) && is_small(b)) {
        let keys: BTreeSet<&String> =
            [a, b].into_iter().filter_map(Value::as_object).flat_map(|table| table.keys()).collect();
        for key in keys {
            differing(format!("{path}.{key}").trim_start_matches('.'), &a[key], &b[key], found);
        }
    } else {
        let shown = |value: &Value| match value.to_string() {
            _ if value.is_null() => "not set".into(),
            text if text.len() > VALUE_BYTES => {
                format!("{}...", &text[..text.floor_char_boundary(VALUE_BYTES)])
            }
            text => text,
        };
        found.push(Difference { what: path.into(), values: [a, b].map(shown) });
    }
}

/// How one character's mind differs between the runs: its moods, directions and beliefs.
pub fn between([a, b]: [&Portrait; 2]) -> Vec<Difference> {
    let moods =
        a.mood.iter().filter(|(name, value)| b.mood.get(*name) != Some(value)).map(|(name, _)| Difference {
            what: name.to_string(),
            values: [a, b].map(|mind| mind.mood.get(name).map_or("not set".into(), i32::to_string)),
        });
    let held = [a, b].map(|mind| -> BTreeSet<String> {
        let directions = mind.constraints.iter().map(|held| format!("is under \"{}\"", held.text));
        directions.chain(mind.beliefs.iter().map(|belief| format!("believes {}", belief.fact))).collect()
    });
    let beliefs = held[0].symmetric_difference(&held[1]).map(|what| Difference {
        what: what.clone(),
        values: held.each_ref().map(|held| yes_or_no(held.contains(what))),
    });
    moods.chain(beliefs).take(MOST_DIFFERENCES).collect()
}
