//! JSON Schemas for a pack's files, and the reference of every key, both made from the types.

use std::fmt::Write;

use indexmap::IndexMap;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};
use troupe_body::{Bodies, Body};
use troupe_logic::Name;
use troupe_mind::MindSpec;
use troupe_world::spec::{CastSpec, WorldSpec};

use crate::TestSpec;

/// The kinds of file that have a schema.
pub const KINDS: [&str; 3] = ["world", "character", "body"];

/// A file of a world.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it is described, and never made")]
struct WorldFile {
    /// The version of the pack format: 1.
    format: Option<u32>,
    /// A PDDL domain to take classes, predicates and actions from: a file within the pack's folder.
    pddl: Option<String>,
    #[serde(flatten)]
    world: WorldSpec,
    /// The character that every other inherits from.
    stock: Option<MindSpec>,
    /// Bodies, by name.
    body: Option<Bodies>,
    /// Story tests, which `troupe test` runs.
    test: Option<IndexMap<Name, TestSpec>>,
}

/// A character in a world's cast.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it is described, and never made")]
struct Member {
    /// The character's file that it builds on: an id, or a path from the pack's folder.
    from: Option<String>,
    #[serde(flatten)]
    outside: CastSpec,
    #[serde(flatten)]
    inside: MindSpec,
}

/// A character's own file.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it is described, and never made")]
struct CharacterFile {
    /// The version of the pack format: 1.
    format: Option<u32>,
    /// The character's id.
    character: String,
    #[serde(flatten)]
    outside: CastSpec,
    #[serde(flatten)]
    inside: MindSpec,
}

/// A body's own file.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it is described, and never made")]
struct BodyFile {
    /// The version of the pack format: 1.
    format: Option<u32>,
    /// The body's name.
    body: String,
    #[serde(flatten)]
    mapping: Body,
}

/// The schema of one of [`KINDS`], in draft 7, which editors know best.
pub fn json_schema(kind: &str) -> Option<String> {
    let mut schema = plain(kind)?;
    schemars::transform::Transform::transform(&mut RecursiveTransform(allow_lone_items), &mut schema);
    // The transform has wrapped each list, and does not look into what it has wrapped.
    let text = serde_json::to_string_pretty(&schema).ok()?.replace(LIST, "array");
    Some(text + "\n")
}

const LIST: &str = "already wrapped array";

/// The schema before lone values are allowed for lists.
fn plain(kind: &str) -> Option<Schema> {
    let mut generator =
        SchemaSettings::draft07().with_transform(RecursiveTransform(as_toml)).into_generator();
    match kind {
        "world" => {
            // The world's own type knows only its half of each member of the cast.
            let member = generator.subschema_for::<Member>();
            let mut schema = generator.into_root_schema_for::<WorldFile>();
            *schema.pointer_mut("/properties/cast/additionalProperties")? = member.into();
            schema.get_mut("definitions")?.as_object_mut()?.shift_remove("CastSpec");
            Some(schema)
        }
        "character" => Some(generator.into_root_schema_for::<CharacterFile>()),
        "body" => Some(generator.into_root_schema_for::<BodyFile>()),
        _ => None,
    }
}

/// TOML has no null, and a pack has no unknown key.
fn as_toml(schema: &mut Schema) {
    schema.remove("default");
    if schema.get("format").is_some_and(Value::is_string) {
        schema.remove("format");
    }
    if schema.get("properties").is_some() {
        schema.insert("additionalProperties".into(), false.into());
    }
    if let Some(kind) = schema.get("type").and_then(Value::as_array).and_then(|kinds| kinds.first()).cloned()
    {
        schema.insert("type".into(), kind);
    }
    if let Some(choices) = schema.get_mut("anyOf").and_then(Value::as_array_mut) {
        choices.retain(|choice| choice["type"] != "null");
    }
}

fn allow_lone_items(schema: &mut Schema) {
    if schema.get("type").is_some_and(|kind| kind == "array")
        && let Some(item) = schema.remove("items")
    {
        schema.remove("type");
        schema.insert("anyOf".into(), json!([item, { "type": LIST, "items": item }]));
    }
}

/// `docs/author/reference.md`.
pub fn reference() -> String {
    let mut page = String::from(
        "# Every key\n\n`troupe schema reference` writes this page from the types that read a pack. [Packs](packs.md) explains the\nideas. Wherever a list is wanted, one item alone will do. An id is letters, digits and `_`, and starts\nwith a letter that is not a capital.\n\nA character's own file starts with `character = \"ID\"` and has the keys of a [Member](#member), less `from`.\nA body's starts with `body = \"NAME\"` and has the keys of a [Body](#body).\n",
    );
    let world = plain("world").map(Value::from).unwrap_or_default();
    let definitions = world["definitions"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, table)| table["properties"].is_object());
    for (name, table) in [(&"World".to_string(), &world)].into_iter().chain(definitions) {
        let _ = write!(
            page,
            "\n## {}\n\n{}\n\n| Key | Value | Meaning |\n|---|---|---|\n",
            title(name),
            prose(table)
        );
        for (key, value) in table["properties"].as_object().into_iter().flatten() {
            let _ = writeln!(
                page,
                "| `{key}` | {} | {} |",
                kind_of(value, &world["definitions"]),
                prose(value).replace('|', "\\|")
            );
        }
    }
    page
}

fn title(name: &str) -> &str {
    name.strip_suffix("Spec").unwrap_or(name)
}

fn prose(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

fn kind_of(schema: &Value, definitions: &Value) -> String {
    let each = |key: &str| {
        schema[key].as_array().map(|all| all.iter().map(|one| kind_of(one, definitions)).collect::<Vec<_>>())
    };
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        return match definitions[name]["properties"].is_object() {
            true => format!("[{}](#{})", title(name), title(name).to_lowercase()),
            false => kind_of(&definitions[name], definitions),
        };
    }
    match (schema["type"].as_str(), schema.as_str().or(schema["const"].as_str())) {
        (_, Some(word)) => format!("`{word}`"),
        _ if let Some(choices) = ["enum", "anyOf", "oneOf", "allOf"].into_iter().find_map(each) => {
            choices.join(" or ")
        }
        (Some("array"), _) => format!("list of {}", kind_of(&schema["items"], definitions)),
        (Some("object"), _) => format!("table of {}", kind_of(&schema["additionalProperties"], definitions)),
        (Some("integer"), _) => "number".into(),
        (Some("boolean"), _) => "true or false".into(),
        _ => "text".into(),
    }
}
