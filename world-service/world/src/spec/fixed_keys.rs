//! The schemas of the tables whose keys Troupe fixes. They are read as maps, so that the standard library
//! can supply each key that a pack leaves out.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use troupe_language::listed;
use troupe_model::MoodPurpose;

/// The key in `[lexicon]` of the words for colours.
pub(crate) const COLOUR_WORDS: &str = "colour";

pub(super) struct MoodFor;
pub(super) struct Phrasebook;
pub(super) struct Lexicon;

impl JsonSchema for MoodFor {
    fn schema_name() -> Cow<'static, str> {
        "MoodFor".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let about = "The mood that each part of Troupe reads or moves. A value is a key of `[mood]`, or `\"\"` for none.";
        table::<String>(generator, about, MoodPurpose::ALL.iter().map(|one| (one.id, one.doc.into())))
    }
}

impl JsonSchema for Phrasebook {
    fn schema_name() -> Cow<'static, str> {
        "Phrasebook".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let about = "The sentences, and parts of sentences, that Troupe words itself. Each may use its placeholders \
                     once, in any order. The standard library has the text of each that a pack leaves out.";
        let keys = troupe_language::Phrasebook::KEYS.iter().map(|key| {
            let braced: Vec<String> = key.placeholders().iter().map(|name| format!("`{{{name}}}`")).collect();
            match braced.is_empty() {
                true => (key.id, key.doc.into()),
                false => (key.id, format!("{} It may use {}.", key.doc, listed(&braced, "and"))),
            }
        });
        table::<String>(generator, about, keys)
    }
}

impl JsonSchema for Lexicon {
    fn schema_name() -> Cow<'static, str> {
        "Lexicon".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let about = "Words that characters know without having seen what they stand for. A list replaces the standard \
                     library's.";
        let colours = "The colours that a player may name in a lesson, besides those of things that the pupil has seen.";
        table::<Vec<String>>(generator, about, [(COLOUR_WORDS, colours.into())])
    }
}

/// A table whose values are all of one type. Each key comes with its description.
fn table<Value: JsonSchema>(
    generator: &mut SchemaGenerator,
    about: &str,
    keys: impl IntoIterator<Item = (&'static str, String)>,
) -> Schema {
    let properties = keys.into_iter().map(|(key, description)| {
        let mut value = generator.subschema_for::<Value>();
        value.insert("description".into(), description.into());
        (key.to_string(), value.to_value())
    });
    let properties = serde_json::Map::from_iter(properties);
    json_schema!({ "description": about, "type": "object", "properties": properties })
}
