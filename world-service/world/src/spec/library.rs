//! The standard library's fallbacks: definitions that apply wherever a pack has none of that name.
//!
//! An edition keeps them beside its pack, and not merged into it. So a newer Troupe can give a stored
//! story more of them without changing the pack's digest, by which pushes and forks know the pack.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use troupe_language::placeholders;
use troupe_model::SpecJson;

use super::{DaySpec, Edition, WorldSpec};

/// A definition is one entry of a table: `action.eat`, `phrasebook.help` or `stock.voice.greeting`. It is
/// used whole or not at all.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Library {
    /// Only its tables count.
    pub world: WorldSpec,
    pub stock: SpecJson,
    /// The definitions that only a world with a `[day]` is given. They come before the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub daily: Option<Arc<Library>>,
}

type JsonTable = IndexMap<String, Box<RawValue>>;

impl Library {
    /// Gives a pack each definition that it lacks.
    pub fn supply(&self, world: &mut WorldSpec, stock: &mut SpecJson) {
        if let (Some(day), Some(daily)) = (world.day.clone(), &self.daily) {
            daily.supply_daily_life(&day, world);
            *stock = daily.supply_stock(stock);
        }
        self.supply_world(world);
        *stock = self.supply_stock(stock);
    }

    /// Sets the clock as `day` says. An action that has only cases adds them to the pack's action of that name.
    fn supply_daily_life(&self, day: &DaySpec, world: &mut WorldSpec) {
        let mut fitted = self.clone();
        let length = u64::from(day.length.unwrap_or(DaySpec::USUAL_LENGTH));
        if let Some(rule) = fitted.world.rules.get_mut("day_length") {
            *rule = format!("day_length({length}).");
        }
        // Each part of the day ends at a scaled tick, so that rounding does not change the day's length.
        let (scaled, mut usual_end) = (|ticks: u64| ticks * length / u64::from(DaySpec::USUAL_LENGTH), 0);
        for (name, tell) in day.narration() {
            let Some(action) = fitted.world.action.get_mut(name) else { continue };
            let start = usual_end;
            usual_end += u64::from(action.after.unwrap_or_default());
            action.after = (scaled(usual_end) - scaled(start)).try_into().ok();
            if !tell.is_empty() {
                action.tell.clone_from(tell);
            }
        }
        for (name, more) in &self.world.action {
            let Some(own) = world.action.get_mut(name) else { continue };
            if !(more.typed.is_empty() && more.when.is_none()) {
                continue;
            }
            // Only the first case that holds counts, and what the pack refuses must stay refused.
            let at = own.case.values().rposition(|case| case.refuse.is_some()).map_or(0, |last| last + 1);
            for (name, case) in &more.case {
                if !own.case.contains_key(name) {
                    own.case.shift_insert(at, name.clone(), case.clone());
                }
            }
        }
        fitted.supply_world(world);
    }

    /// Gives `world` each definition that it lacks, after its own.
    ///
    /// A `last_resort` action is named for its verb, and a world that has that verb for itself is given neither
    /// the action nor a synonym that starts with it.
    pub fn supply_world(&self, world: &mut WorldSpec) {
        let wordings =
            world.action.values().filter(|action| !action.last_resort).flat_map(|action| &action.typed);
        // Every pack has the library's "break off", which ends a lesson and is another verb than "break".
        let wordings = wordings.filter(|typed| !typed.starts_with("break off"));
        let own_verbs: BTreeSet<String> = wordings.map(|typed| verb(typed)).collect();
        let is_taken = |verb: &str| {
            own_verbs.contains(verb) && self.world.action.get(verb).is_some_and(|action| action.last_resort)
        };
        let (own_actions, own_synonyms) = (world.action.len(), world.synonym.len());
        let (own_recounts, own_choices) = (world.recount.len(), world.choice.len());
        self.supply_tables(world);
        let mut supplied = world.action.split_off(own_actions);
        supplied.retain(|name, _| !is_taken(name));
        world.action.extend(supplied);
        for (act, mut typed) in world.synonym.split_off(own_synonyms) {
            let Some(action) = world.action.get(&act) else { continue };
            // A pack may have renamed the action's arguments.
            let params: BTreeSet<&str> = action.typed.iter().flat_map(|own| params(own)).collect();
            typed.retain(|typed| {
                !is_taken(&verb(typed)) && self::params(typed).all(|name| params.contains(name))
            });
            world.synonym.insert(act, typed);
        }
        for (act, mut clauses) in world.recount.split_off(own_recounts) {
            let Some(action) = world.action.get(&act) else { continue };
            let args = action.args.iter().filter_map(|arg| arg.split(':').next());
            let known: BTreeSet<&str> = action.typed.iter().flat_map(|own| params(own)).chain(args).collect();
            let is_known = |name: &str| !name.starts_with(char::is_uppercase) || known.contains(name);
            clauses.retain(|clause| params(clause).all(is_known));
            world.recount.insert(act, clauses);
        }
        let mut choices = world.choice.split_off(own_choices);
        // What is said of a last resort does not hold for a world's own action of that name.
        let is_last_resort =
            |of: &WorldSpec, act: &str| of.action.get(act).is_some_and(|action| action.last_resort);
        choices.retain(|act, _| {
            is_last_resort(&self.world, act.as_str()) == is_last_resort(world, act.as_str())
        });
        world.choice.extend(choices);
    }

    fn supply_tables(&self, world: &mut WorldSpec) {
        let (authored, own_choices, own_sayings) =
            (world.intent.len(), world.choice.len(), world.saying.len());
        // No `..`, so that a new table cannot be forgotten here.
        macro_rules! supply {
            ($($table:ident)*) => {
                let WorldSpec { id: _, intro: _, start: _, day: _, facts: _, $($table),* } = &self.world;
                $(supply_table(&mut world.$table, $table);)*
            };
        }
        supply!(
            rules predicate engine percept mood temper topic class place thing cast action response thread
            problem scenario phrase role mood_for phrasebook intent lexicon synonym recount news occasion
            choice saying
        );
        for intent in world.intent.values_mut().skip(authored) {
            intent.is_fallback = true;
        }
        for choice in world.choice.values_mut().skip(own_choices) {
            choice.0.is_fallback = true;
        }
        for saying in world.saying.values_mut().skip(own_sayings) {
            saying.is_fallback = true;
        }
    }

    /// The stock character `stock`, with each definition that it lacks.
    pub fn supply_stock(&self, stock: &SpecJson) -> SpecJson {
        let table = |json: &str| serde_json::from_str::<JsonTable>(json).ok();
        let Some(fallbacks) = table(&self.stock.0).filter(|fallbacks| !fallbacks.is_empty()) else {
            return stock.clone();
        };
        let mut own = table(&stock.0).unwrap_or_default();
        for (key, fallback) in fallbacks {
            let value = own.entry(key.clone()).or_insert_with(|| fallback.clone());
            if let (Some(mut definitions), Some(more)) = (table(value.get()), table(fallback.get())) {
                if key == "voice" {
                    keep_own_lines(&mut definitions, &more);
                }
                supply_table(&mut definitions, &more);
                *value = serde_json::value::to_raw_value(&definitions).expect("it was read as JSON");
            }
        }
        SpecJson(serde_json::to_string(&own).expect("it was read as JSON").into())
    }

    /// This library, with each definition of `newer` that it lacks.
    pub(crate) fn upgraded(self: &Arc<Self>, newer: &Arc<Self>) -> Arc<Self> {
        if Arc::ptr_eq(self, newer) || self.is_empty() {
            return newer.clone();
        }
        let mut world = self.world.clone();
        newer.supply_tables(&mut world);
        let daily = match (&self.daily, &newer.daily) {
            (Some(own), Some(newer)) => Some(own.upgraded(newer)),
            (own, newer) => own.clone().or(newer.clone()),
        };
        Arc::new(Self { world, stock: newer.supply_stock(&self.stock), daily })
    }

    /// It is empty in an edition from before there were fallbacks.
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn content(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }
}

impl PartialEq for Library {
    fn eq(&self, other: &Self) -> bool {
        self.content() == other.content()
    }
}

impl Edition {
    /// The pack as it is played: with each definition that it lacks from its own library, or else from `current`.
    pub fn complete(&self, current: &Library) -> Self {
        let mut whole = self.clone();
        for library in [&*self.library, current] {
            library.supply(&mut whole.world, &mut whole.stock);
        }
        whole
    }
}

/// Classes of the released library's lines, each with the later class that is said in its place.
const SUCCESSORS: [(&str, &str); 5] = [
    ("puzzled", "not_followed"),
    ("invitation", "chat_opening"),
    ("accepting", "chat_accepting"),
    ("delighted", "chat_beginning"),
    ("stopping", "chat_closing"),
];

/// Leaves a successor with no lines in a `voice` that has its own for the older class, so that those are said.
fn keep_own_lines(voice: &mut JsonTable, fallbacks: &JsonTable) {
    for (class, successor) in SUCCESSORS {
        let lines = |table: &JsonTable| serde_json::from_str::<Value>(table.get(class)?.get()).ok();
        if lines(voice).zip(lines(fallbacks)).is_some_and(|(own, standard)| own != standard) {
            let none = RawValue::from_string(r#"{"any":[]}"#.into()).expect("it is JSON");
            voice.entry(successor.into()).or_insert(none);
        }
    }
}

fn verb(typed: &str) -> String {
    typed.split_whitespace().next().unwrap_or_default().to_lowercase()
}

/// The names of the arguments in a wording.
fn params(typed: &str) -> impl Iterator<Item = &str> {
    placeholders(typed).filter_map(|param| param.split(':').next())
}

fn supply_table<K: Clone + Eq + std::hash::Hash, V: Clone>(
    own: &mut IndexMap<K, V>,
    fallbacks: &IndexMap<K, V>,
) {
    for (key, definition) in fallbacks {
        own.entry(key.clone()).or_insert_with(|| definition.clone());
    }
}
