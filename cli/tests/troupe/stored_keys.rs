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
use troupe_authoring::{LoadedPack, Request, load};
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

/// Restores a checkpoint, and returns it as it is saved again.
fn saved_again(pack: &LoadedPack, checkpoint: &Value) -> Value {
    let (id, persona) = pack.cast.0.first_key_value().unwrap();
    let mut mind = Mind::new(
        id.clone(),
        pack.compiled.definitions.clone(),
        persona.clone(),
        Seed(0),
        faculty::standard(),
    );
    mind.restore(checkpoint.to_string().as_bytes()).unwrap();
    serde_json::from_slice(&mind.checkpoint().unwrap()).unwrap()
}

/// Puts conversations and relationships back where the release kept them, in the faculties' sections.
fn in_released_layout(mut checkpoint: Value) -> Value {
    let sections = &mut checkpoint["sections"];
    let (conversations, people) =
        (sections["conversations"][1].clone(), sections["relationships"][1].clone());
    sections["beliefs"][1]["partner"] = conversations["partner"].clone();
    let (mut plan, mut others) = (sections["plan"][1].clone(), json!({}));
    let mut talk = conversations["topics"]["plans"].clone();
    for owed in talk["obligations"].as_array_mut().into_iter().flatten() {
        owed["plan"] = owed["about"].take();
    }
    (talk["offers"], talk["heard"]) = (plan["offers"].clone(), plan["heard"].clone());
    (talk["looks"], talk["ignored"], plan["blame"]) = (json!({}), json!({}), json!({}));
    for (who, relationship) in people.as_object().into_iter().flatten() {
        if let Some(impression) = relationship.get("impression") {
            others[who] = impression.clone();
            others[who]["unshown"] = sections["interaction"][1]["unshown"][who].clone();
        }
        (talk["looks"][who], talk["ignored"][who]) =
            (relationship["look"].clone(), relationship["ignored"].clone());
        for (goal, tick) in relationship["blamed_for"].as_object().into_iter().flatten() {
            plan["blame"][goal] = json!([who, tick]);
        }
    }
    plan["talk"] = talk;
    (sections["plan"], sections["interaction"]) = (json!([1, plan]), json!([1, { "others": others }]));
    checkpoint
}

#[test]
fn every_value_in_the_released_checkpoints_is_still_read() {
    let pack = load(&Request::of("pyramid")).unwrap();
    let mut checkpoints: Vec<Value> =
        read("stored/checkpoints.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();

    // The released ones leave some of the keys that have moved empty.
    let mut full = checkpoints.iter().find(|old| old["sections"].get("plan").is_some()).unwrap().clone();
    let sections = &mut full["sections"];
    sections["beliefs"][1]["partner"] = json!("jack");
    sections["interaction"][1]["others"]["jack"] =
        json!({ "seems": ["shy", 619], "intends": null, "unshown": ["hiding", 27], "read": 19 });
    sections["plan"][1]["blame"] = json!({ "surf": ["jack", 15], "eat": ["jill", 16] });
    sections["plan"][1]["talk"]["ignored"] = json!({ "jack": 14 });
    sections["plan"][1]["talk"]["offers"] = json!([13]);
    sections["plan"][1]["talk"]["heard"] =
        json!({ "speaker": "ada", "listener": "steve", "act": "request", "words": "go out" });
    checkpoints.push(full);

    for old in checkpoints {
        let new = saved_again(&pack, &old);
        assert_eq!(saved_again(&pack, &new), new);
        assert_eq!(losses(&old, &in_released_layout(new), ""), [""; 0]);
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
