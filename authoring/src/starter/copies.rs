//! A built-in world many times over, as one pack, for load tests.
//!
//! Each copy has its own places, things, cast and general facts, named with its number, and its own
//! version of whatever mentions those. A lobby leads to every place, and nothing leads back.

use std::collections::BTreeSet;

use toml::{Table, Value};
use troupe_language::spaced;
use troupe_logic::Term;

use super::Files;
use crate::load::{DAILY_LIFE, built_in};

/// The keys of prose, and of names that all copies share. Only a `when` within them is a copy's own.
const SHARED_KEYS: &str = "also appearance arrive call called calls else explain fact is known line look mood name opinion \
    refuse say tell text voice";

/// The words that stand for something different in each copy.
#[derive(Default)]
struct Local {
    words: BTreeSet<String>,
    /// Those among them that start an action's wording.
    verbs: BTreeSet<String>,
}

/// As many copies as it takes to have that many `characters`, each of whom decides in every tick.
pub fn copies(world: &str, characters: u32) -> Files {
    let mut world = merged(world);
    let local = Local::of(&world);
    lend_stock(&mut world, &local);
    let (mut pack, mut facts) = (Table::new(), Vec::new());
    let copies = characters.div_ceil(entries(&world, "cast").count().max(1) as u32);
    for copy in 0..copies {
        let mut own = local.copy(&world, copy);
        let places: Vec<Value> = entries(&own, "place").map(|(id, _)| id.as_str().into()).collect();
        for kind in ["thread", "response"] {
            // Or each would be lent in every copy's places.
            for (_, lent) in within(&mut own, kind).iter_mut().filter(|(name, _)| !has(&world, kind, name)) {
                lent.as_table_mut().map(|lent| lent.entry("in").or_insert(places.clone().into()));
            }
        }
        for name in within(&mut own, "cast").iter_mut().filter_map(|(_, member)| member.get_mut("name")) {
            *name = format!("{} {copy}", name.as_str().unwrap_or_default()).into();
        }
        let exits = within(within(within(&mut own, "place"), "lobby"), "exits");
        exits.extend(places.iter().filter_map(|place| Some((place.as_str()?.into(), place.clone()))));
        facts.extend(own.remove("facts").iter().flat_map(texts).map(Value::from));
        overlay(&mut pack, own);
    }
    pack.extend([("facts".into(), Value::Array(facts)), ("start".into(), "lobby".into())]);
    within(within(&mut pack, "place"), "lobby").insert("look".into(), "A long hall of doors.".into());
    within(&mut pack, "stock").insert("wakes".into(), 1.into());
    vec![("world.toml".into(), pack.to_string())]
}

/// All of a world's files as one table, with everything named as it would be by its id.
fn merged(name: &str) -> Table {
    let (mut world, mut own) = (Table::new(), Table::new());
    for mut file in built_in(name).iter().filter_map(|file| file.text.parse::<Table>().ok()) {
        file.remove("format");
        match file.remove("character") {
            Some(Value::String(id)) => drop(within(&mut world, "cast").insert(id, file.into())),
            _ => overlay(&mut own, file),
        }
    }
    overlay(&mut world, own);
    if world.contains_key("day") {
        world = with_daily_life(world);
    }
    world.retain(|key, _| !["start", "intro", "test"].contains(&key));
    fn name_all(entities: &mut Table, name: fn(&str) -> String) {
        for (id, entity) in entities.iter_mut().filter_map(|(id, entity)| Some((id, entity.as_table_mut()?)))
        {
            entity.entry("name").or_insert(name(&spaced(id)).into());
            entity
                .get_mut("spot")
                .and_then(Value::as_table_mut)
                .into_iter()
                .for_each(|spots| name_all(spots, name));
        }
    }
    ["place", "thing"].iter().for_each(|kind| name_all(within(&mut world, kind), str::to_string));
    name_all(within(&mut world, "cast"), troupe_language::capitalised);
    // Whoever plans is told of every action that has no place, and so would be told of every copy's.
    for action in within(&mut world, "action").iter_mut().filter_map(|(_, action)| action.as_table_mut()) {
        let needs = action.get("needs").and_then(Value::as_array).into_iter().flatten();
        let place =
            needs.filter_map(|need| need.get("that")).flat_map(goals).find_map(|goal| match goal.parts() {
                ("in", [Term::Var(who), Term::Atom(place)]) if who == "Actor" => Some(place.to_string()),
                _ => None,
            });
        action.extend(place.map(|place| ("in".into(), place.into())));
    }
    world
}

/// The library's routine reads a world's own rules, such as `errand`, so each copy needs a routine of its own.
fn with_daily_life(mut world: Table) -> Table {
    let mut daily = Table::new();
    for mut file in built_in(DAILY_LIFE).iter().filter_map(|file| file.text.parse::<Table>().ok()) {
        file.retain(|key, _| ["rules", "stock"].contains(&key));
        overlay(&mut daily, file);
    }
    // Or every mind would be told of every copy's.
    for place in within(&mut world, "place").iter_mut().filter_map(|(_, place)| place.as_table_mut()) {
        place.remove("offers");
    }
    overlay(&mut daily, world);
    daily
}

/// There is only one stock, so what it says of local things is given to each character instead.
fn lend_stock(world: &mut Table, local: &Local) {
    let mut lent = Table::new();
    for (kind, table) in within(world, "stock").iter_mut().filter(|(kind, _)| !is_shared(kind)) {
        let Some(table) = table.as_table_mut() else { continue };
        within(&mut lent, kind).extend(table.clone().into_iter().filter(|(_, entry)| local.is_in(entry)));
        table.retain(|_, entry| !local.is_in(entry));
    }
    for member in within(world, "cast").iter_mut().filter_map(|(_, member)| member.as_table_mut()) {
        let own = std::mem::replace(member, lent.clone());
        overlay(member, own);
    }
}

impl Local {
    fn of(world: &Table) -> Self {
        let places = entries(world, "place");
        let spots =
            places.clone().filter_map(|(_, place)| place.as_table()).flat_map(|place| entries(place, "spot"));
        let things = entries(world, "thing").filter(|(_, thing)| thing.get("in").is_some());
        let mut local = Self::default();
        local.words.extend(
            places.chain(spots).chain(things).chain(entries(world, "cast")).map(|(id, _)| id.clone()),
        );

        let actions = entries(world, "action").filter_map(|(name, action)| Some((name, action.as_table()?)));
        let cases =
            actions.clone().flat_map(|(_, action)| entries(action, "case")).map(|(_, case)| case.get("then"));
        let effects = actions.clone().map(|(_, action)| action.get("then")).chain(cases).flatten();
        let flags = effects.flat_map(goals).filter(|fact| fact.args().is_empty());
        let general = world.get("facts").into_iter().flat_map(goals);
        local.words.extend(flags.chain(general).map(|fact| fact.parts().0.to_string()));

        while let Some((name, _)) =
            entries(world, "rules").find(|(name, rules)| !local.words.contains(*name) && local.is_in(rules))
        {
            local.words.insert(name.clone());
        }
        let own: Vec<_> = actions.filter(|(_, action)| local.is_in_action(action)).collect();
        for (name, action) in own {
            local.words.insert(name.clone());
            // Copies of an action must be typed differently.
            for wording in action.get("typed").into_iter().flat_map(texts) {
                let verb = words(wording).next().unwrap_or_default();
                if words(wording).skip(1).all(|word| !local.words.contains(word)) {
                    local.verbs.insert(verb.into());
                }
            }
        }
        local.words.extend(local.verbs.clone());
        local
    }

    fn is_in(&self, value: &Value) -> bool {
        self.renamed(value, 0, false) != *value
    }

    /// If only its cases are local, they are copied and it is not.
    fn is_in_action(&self, action: &Table) -> bool {
        action.iter().any(|(key, value)| key != "case" && !is_shared(key) && self.is_in(value))
    }

    fn copy(&self, world: &Table, copy: u32) -> Table {
        let numbered = |table: &Table| -> Table {
            let entries =
                table.iter().map(|(key, entry)| match self.words.contains(key) || self.is_in(entry) {
                    true => (format!("{key}{copy}"), self.renamed(entry, copy, false)),
                    false => (key.clone(), entry.clone()),
                });
            entries.collect()
        };
        let mut own = world.clone();
        for (kind, value) in &mut own {
            match (kind.as_str(), value) {
                ("action", Value::Table(actions)) => {
                    let (local, mut shared): (Table, Table) =
                        actions.clone().into_iter().partition(|(name, _)| self.words.contains(name));
                    let cases =
                        shared.iter_mut().filter_map(|(_, action)| action.get_mut("case")?.as_table_mut());
                    cases.for_each(|cases| *cases = numbered(cases));
                    *actions = shared.into_iter().chain(numbered(&local)).collect();
                }
                ("body", Value::Table(bodies)) => {
                    let performed =
                        bodies.iter_mut().filter_map(|(_, body)| body.get_mut("perform")?.as_table_mut());
                    performed.for_each(|performed| *performed = numbered(performed));
                }
                (
                    "place" | "thing" | "cast" | "rules" | "thread" | "response" | "problem",
                    Value::Table(table),
                ) => *table = numbered(table),
                ("recount", Value::Table(wordings)) => {
                    let own = |(act, wording): (&String, &Value)| {
                        (with_number(act, &self.words, copy), wording.clone())
                    };
                    *wordings = wordings.iter().map(own).collect();
                }
                ("facts", facts) => *facts = self.renamed(facts, copy, false),
                _ => {}
            }
        }
        own
    }

    fn renamed(&self, value: &Value, copy: u32, is_prose: bool) -> Value {
        match value {
            Value::String(text) if !is_prose => with_number(text, &self.words, copy).into(),
            Value::Array(items) => {
                Value::Array(items.iter().map(|item| self.renamed(item, copy, is_prose)).collect())
            }
            Value::Table(table) => {
                let entries = table.iter().map(|(key, value)| {
                    let value = match (key.as_str(), value) {
                        // A visitor finds what to do in a hint by its verb.
                        ("opinion", Value::String(hint)) => with_number(hint, &self.verbs, copy).into(),
                        ("spot" | "toward", Value::Table(by_id)) => {
                            let own = |(id, entry)| (format!("{id}{copy}"), self.renamed(entry, copy, false));
                            Value::Table(by_id.iter().map(own).collect())
                        }
                        _ => self.renamed(value, copy, key != "when" && (is_prose || is_shared(key))),
                    };
                    (key.clone(), value)
                });
                Value::Table(entries.collect())
            }
            other => other.clone(),
        }
    }
}

fn is_shared(key: &str) -> bool {
    SHARED_KEYS.split_whitespace().any(|shared| shared == key)
}

fn is_gap(c: char) -> bool {
    !c.is_alphanumeric() && c != '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_gap)
}

fn with_number(text: &str, local: &BTreeSet<String>, copy: u32) -> String {
    let pieces = text.split_inclusive(is_gap).map(|piece| match piece.trim_end_matches(is_gap) {
        word if local.contains(word) => format!("{word}{copy}{}", &piece[word.len()..]),
        _ => piece.into(),
    });
    pieces.collect()
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        other => other.as_str().into_iter().collect(),
    }
}

fn goals(value: &Value) -> Vec<Term> {
    let terms = texts(value).into_iter().filter_map(|text| text.parse::<Term>().ok());
    terms.flat_map(|term| term.conjuncts().to_vec()).collect()
}

fn entries<'a>(
    table: &'a Table,
    key: &str,
) -> impl Iterator<Item = (&'a String, &'a Value)> + Clone + use<'a> {
    let found = table.get(key).and_then(Value::as_table).into_iter().flatten();
    found.collect::<Vec<_>>().into_iter()
}

fn has(world: &Table, kind: &str, name: &str) -> bool {
    world.get(kind).is_some_and(|table| table.get(name).is_some())
}

fn within<'a>(table: &'a mut Table, key: &str) -> &'a mut Table {
    let value = table.entry(key).or_insert(Table::new().into());
    value.as_table_mut().expect("a built-in world has a table there")
}

fn overlay(under: &mut Table, over: Table) {
    for (key, value) in over {
        match (under.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => overlay(old, new),
            (_, value) => drop(under.insert(key, value)),
        }
    }
}
