//! Notices when a key that a release stored would no longer be read.
//!
//! A journal holds packs in the types that read TOML, and serde skips a key that it does not know. So
//! renaming a field would silently drop its value from every old story. If one of these tests fails,
//! keep the stored name with `#[serde(rename)]`, or migrate the old data.

use std::collections::BTreeSet;
use std::fs;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use troupe_mind::{Mind, faculty};
use troupe_model::Seed;
use troupe_world::{Entry, State};

use crate::release::{STORES, pinned, released};

/// The paths in `old` whose values `new` lacks or has changed.
fn losses(old: &Value, new: &Value, path: &str) -> Vec<String> {
    match (old, new) {
        (Value::Object(old), Value::Object(_)) => {
            old.iter().flat_map(|(key, value)| losses(value, &new[key], &format!("{path}.{key}"))).collect()
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).flat_map(|(old, new)| losses(old, new, &format!("{path}[]"))).collect()
        }
        _ if old == new => Vec::new(),
        _ => vec![path.into()],
    }
}

fn lost_by<T: Serialize + DeserializeOwned>(json: &str) -> Vec<String> {
    let read: T = serde_json::from_str(json).unwrap_or_else(|error| panic!("{error}: {json:.300}"));
    losses(&serde_json::from_str(json).unwrap(), &serde_json::to_value(read).unwrap(), "")
}

/// Each key, type and named value that `schema` allows, by its path. `within` stops recursive types.
fn allowed(root: &Value, schema: &Value, path: &str, within: &[&str], found: &mut BTreeSet<String>) {
    if let Some(name) = schema["$ref"].as_str().filter(|name| !within.contains(name)) {
        allowed(root, root.pointer(&name[1..]).unwrap(), path, &[within, &[name]].concat(), found);
    }
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    let values = list("enum").chain(schema.get("const")).chain(schema.get("type"));
    found.extend(values.map(|value| format!("{path}: {value}")));
    for choice in ["anyOf", "oneOf", "allOf"].into_iter().flat_map(list) {
        allowed(root, choice, path, within, found);
    }
    let named =
        schema["properties"].as_object().into_iter().flatten().map(|(key, inner)| (key.as_str(), inner));
    for (key, inner) in named.chain([("*", &schema["additionalProperties"]), ("[]", &schema["items"])]) {
        if inner.is_object() {
            found.insert(format!("{path}.{key}"));
            allowed(root, inner, &format!("{path}.{key}"), within, found);
        }
    }
}

fn no_longer_allowed(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|text| {
        let (schema, mut found) = (serde_json::from_str(text).unwrap(), BTreeSet::new());
        allowed(&schema, &schema, "", &[], &mut found);
        found
    });
    old.difference(&new).cloned().collect()
}

fn read(name: &str) -> String {
    fs::read_to_string(pinned(name)).unwrap()
}

#[test]
fn every_key_of_the_released_pack_types_is_still_read() {
    for kind in troupe_authoring::schema::KINDS {
        let (old, new) =
            (read(&format!("schemas/{kind}.json")), troupe_authoring::schema::json_schema(kind).unwrap());
        assert_eq!(no_longer_allowed(&old, &new), [""; 0], "{kind}");
    }
}

#[test]
fn every_key_of_the_released_records_and_snapshot_is_still_read() {
    for entry in read("stored/entries.jsonl").lines() {
        assert_eq!(lost_by::<Entry>(entry), [""; 0]);
    }
    assert_eq!(lost_by::<State>(&read("stored/snapshot.json")), [""; 0]);
}

#[test]
fn every_value_in_the_released_stores_is_still_read() {
    let folder = released();
    for (store, _) in STORES {
        let path = folder.path(store);
        let file = if path.is_dir() { path.join("journal.sqlite") } else { path };
        // These are the release's own tables, in a copy that no newer Troupe has opened.
        let database = rusqlite::Connection::open(file).unwrap();
        let texts = |query| -> Vec<String> {
            database
                .prepare(query)
                .unwrap()
                .query_map([], |row| row.get(0))
                .unwrap()
                .map(Result::unwrap)
                .collect()
        };
        let (entries, snapshots) = (texts("SELECT entry FROM journal"), texts("SELECT state FROM snapshot"));
        assert!(!entries.is_empty(), "{store}");
        let lost = entries.iter().flat_map(|entry| lost_by::<Entry>(entry));
        let lost: Vec<_> = lost.chain(snapshots.iter().flat_map(|state| lost_by::<State>(state))).collect();
        assert_eq!(lost, [""; 0], "{store}");
    }
}

#[test]
fn every_value_in_the_released_checkpoints_is_still_read() {
    let pack = troupe_authoring::load(&troupe_authoring::Request::of("pyramid")).unwrap();
    let (id, persona) = pack.cast.0.first_key_value().unwrap();
    for checkpoint in read("stored/checkpoints.jsonl").lines() {
        let mut mind = Mind::new(
            id.clone(),
            pack.compiled.definitions.clone(),
            persona.clone(),
            Seed(0),
            faculty::standard(),
        );
        mind.restore(checkpoint.as_bytes()).unwrap();
        let new = serde_json::from_slice(&mind.checkpoint().unwrap()).unwrap();
        assert_eq!(losses(&serde_json::from_str(checkpoint).unwrap(), &new, ""), [""; 0]);
    }
}

#[test]
fn a_renamed_key_or_value_is_noticed() {
    let schema = read("schemas/world.json");
    let lost = no_longer_allowed(&schema, &schema.replace("\"door\":", "\"gate\":"));
    assert!(lost.contains(&".place.*.exits.*.door".into()), "{lost:?}");
    let lost = no_longer_allowed(&schema, &schema.replace("\"hard\"", "\"tough\""));
    assert_eq!(lost, [".problem.*.difficulty: \"hard\""]);

    let record = json!({ "event": { "event": {}, "told": [["ada", "You wave."]] } });
    let entry = json!({ "position": 1, "tick": 0, "record": record });
    assert_eq!(lost_by::<Entry>(&entry.to_string()), [".record.event.told"]);
}
