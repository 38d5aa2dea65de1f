//! Brings a checkpoint of release 0.1.0 up to date. In it, faculties kept what is now in the mind's memory.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use troupe_logic::Name;

type Object = Map<String, Value>;

/// Moves conversations and relationships to their own sections. Whatever does not have the old form is left for the
/// section's reader to judge.
pub(crate) fn upgrade(sections: &mut BTreeMap<Name, (u32, Value)>) {
    let (mut conversations, mut people) = (Object::new(), People::default());
    if let Some((1, beliefs)) = sections.get_mut("beliefs")
        && let Some(partner) = take(beliefs, "partner")
    {
        conversations.insert("partner".into(), partner);
    }
    if let Some((version @ 1, state)) = sections.get_mut("interaction")
        && let Some(Value::Object(others)) = take(state, "others")
    {
        let mut unshown = Object::new();
        for (who, mut impression) in others {
            if let Some(reading) = take(&mut impression, "unshown").filter(|reading| !reading.is_null()) {
                unshown.insert(who.clone(), reading);
            }
            people.of(&who)["impression"] = impression;
        }
        (*version, *state) = (2, json!({ "unshown": unshown }));
    }
    if let Some((version @ 1, Value::Object(plan))) = sections.get_mut("plan") {
        *version = 2;
        for (goal, blame) in entries(plan.shift_remove("blame")) {
            people.of(blame[0].as_str().unwrap_or_default())["blamed_for"][goal] = blame[1].clone();
        }
        if let Some(mut talk) = plan.shift_remove("talk") {
            for (old, new) in [("looks", "look"), ("ignored", "ignored")] {
                for (who, value) in entries(take(&mut talk, old)) {
                    people.of(&who)[new] = value;
                }
            }
            for key in ["offers", "heard"] {
                plan.extend(take(&mut talk, key).map(|value| (key.into(), value)));
            }
            for owed in talk.get_mut("obligations").and_then(Value::as_array_mut).into_iter().flatten() {
                if let Some(about) = take(owed, "plan") {
                    owed["about"] = about;
                }
            }
            conversations.insert("topics".into(), json!({ "plans": talk }));
        }
    }
    for (name, section) in [("conversations", conversations), ("relationships", people.0)] {
        sections.entry(name.into()).or_insert((1, section.into()));
    }
}

/// The new section `relationships`.
#[derive(Default)]
struct People(Object);

impl People {
    fn of(&mut self, who: &str) -> &mut Value {
        self.0.entry(who).or_insert(Value::Null)
    }
}

fn take(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.shift_remove(key)
}

fn entries(object: Option<Value>) -> Object {
    match object {
        Some(Value::Object(entries)) => entries,
        _ => Object::new(),
    }
}
