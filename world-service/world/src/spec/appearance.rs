//! What an author may write about how a character is drawn.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, json};

/// One key of a character's `[appearance]`.
pub(crate) struct Feature {
    pub key: &'static str,
    about: &'static str,
    /// The words that it may be, with spaces between them.
    words: &'static str,
    pub form: Option<Form>,
}

/// What a feature may be, besides one of its words.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Colour,
    Grid,
    Several,
}

const fn feature(key: &'static str, about: &'static str, words: &'static str, form: Option<Form>) -> Feature {
    Feature { key, about, words, form }
}

#[rustfmt::skip]
pub(crate) const FEATURES: [Feature; 13] = [
    feature("age", "Its time of life.", "child teen adult elder", None),
    feature("height", "Its height, for its age.", "short medium tall", None),
    feature("build", "Its figure.", "thin medium stout burly", None),
    feature("skin", "The colour of its skin, as a word or as `#rrggbb`.", "pale fair tan olive brown dark", Some(Form::Colour)),
    feature("hair", "How it wears its hair.", "bald balding short curly bob long bun plaits ponytail wild", None),
    feature("hair_colour", "The colour of its hair and beard, as a word or as `#rrggbb`.", "black brown fair red grey white", Some(Form::Colour)),
    feature("hat", "What it has on its head.", "none cap flat_cap bonnet straw top chef scarf wool helmet crown wide", None),
    feature("glasses", "Its glasses.", "none round square dark monocle", None),
    feature("beard", "The hair on its face.", "none stubble moustache short long whiskers", None),
    feature("clothes", "What it wears, in its own `colour`.", "jumper shirt dress suit waistcoat apron leather_apron overalls shawl coat robe cassock uniform shorts cardigan jacket breeches fur", None),
    feature("carries", "What it has in its hand. That is only drawn, and is no thing in the story.", "none stick book basket bag hammer loaf mug broom whip ledger doll tray lantern umbrella map box", None),
    feature("wears", "What else it has on: one word, or several with spaces between them.", "none tie muffler rosette towel knapsack pencil earrings ribbon headset medal papers frog bee", Some(Form::Several)),
    feature("sheet", "Makes its `picture` a sprite sheet of so many columns and rows, such as `4x3`. The rows are for standing, walking, speaking and sleeping.", "", Some(Form::Grid)),
];

impl Feature {
    pub fn words(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.words.split_whitespace()
    }

    pub fn allows(&self, value: &str) -> bool {
        let is_word = |given: &str| self.words().any(|word| word == given);
        match self.form {
            Some(Form::Several) => value.split(' ').all(is_word),
            Some(Form::Colour) => is_word(value) || is_colour(value),
            Some(Form::Grid) => is_grid(value),
            None => is_word(value),
        }
    }
}

pub(crate) fn is_colour(text: &str) -> bool {
    text.strip_prefix('#').is_some_and(|hex| hex.len() == 6 && hex.chars().all(|c| c.is_ascii_hexdigit()))
}

fn is_grid(text: &str) -> bool {
    let is_count = |text: &str| {
        !text.starts_with(['0', '+']) && text.parse().is_ok_and(|count: u8| count <= Form::MOST_FRAMES)
    };
    text.split_once('x').is_some_and(|(columns, rows)| is_count(columns) && is_count(rows))
}

impl Form {
    const MOST_FRAMES: u8 = 64;

    /// How to write it, as a noun phrase.
    pub fn described(self) -> String {
        match self {
            Self::Colour => "`#` and six hex digits, such as \"#9ccb6e\"".into(),
            Self::Grid => format!("columns and rows from 1 to {}, such as \"4x3\"", Self::MOST_FRAMES),
            Self::Several => "several of those, with spaces between them".into(),
        }
    }

    fn pattern(self) -> &'static str {
        match self {
            Self::Colour => "^#[0-9a-fA-F]{6}$",
            Self::Grid => "^[1-9][0-9]?x[1-9][0-9]?$",
            Self::Several => "^[a-z]+( [a-z]+)+$",
        }
    }
}

/// Stands for the table in the schema.
pub(super) struct AppearanceKeys;

impl JsonSchema for AppearanceKeys {
    fn schema_name() -> Cow<'static, str> {
        "Appearance".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let property = |feature: &Feature| {
            let words = json!({ "type": "string", "enum": Vec::from_iter(feature.words()) });
            let mut value =
                match feature.form.map(|form| json!({ "type": "string", "pattern": form.pattern() })) {
                    None => words,
                    Some(form) if feature.words.is_empty() => form,
                    Some(form) => json!({ "anyOf": [words, form] }),
                };
            value["description"] = feature.about.into();
            (feature.key.to_string(), value)
        };
        json_schema!({
            "description": "How renderers draw a character. They choose whatever is left out, and the story never depends on it.",
            "type": "object",
            "properties": Map::from_iter(FEATURES.iter().map(property)),
        })
    }
}
