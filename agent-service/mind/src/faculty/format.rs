//! Puts the core's keys and the faculties' together, to read, compile and describe a whole mind.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_model::{Definitions, SpecJson};
use troupe_pack::Pack;
use troupe_vocabulary::{Compiler, Seen};

use super::{Faculty, standard};
use crate::character::spec::CoreSpec;
use crate::character::{KeySet, Persona, keys};

/// The order in which release 0.1.0 stored keys. A story compares its pack with the files as text, so another order
/// would look like an edit. Newer keys follow these, and need not be listed.
const STORED_ORDER: &str = "norm settles pace wakes range autonomy calls skill style voice class behaviour response \
    thread interaction manner reading values operational map duty stance etiquette independence program toward goal social";

/// All the keys of one character's mind, in the form in which they are stored.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MindSpec(Map<String, Value>);

/// The keys that a character's mind may have, under one list of faculties.
pub struct MindFormat {
    key_sets: Vec<KeySet>,
    /// The classes from which faculties start behaviours.
    classes: Vec<&'static str>,
}

fn sort(keys: &mut Map<String, Value>) {
    let mut entries = Vec::from_iter(std::mem::take(keys));
    entries.sort_by_cached_key(|(key, _)| {
        STORED_ORDER.split(' ').position(|known| known == key).unwrap_or(usize::MAX)
    });
    keys.extend(entries);
}

impl MindSpec {
    /// Reads the keys that `Spec` knows.
    pub fn read<'a, Spec: Deserialize<'a>>(&'a self) -> serde_json::Result<Spec> {
        Spec::deserialize(&self.0)
    }

    /// Gives `key` a table as its value. An empty table removes the key.
    pub fn set_table(&mut self, key: &str, table: impl IntoIterator<Item = (String, Value)>) {
        let table = Map::from_iter(table);
        if table.is_empty() {
            self.0.shift_remove(key);
        } else {
            self.0.insert(key.into(), table.into());
            sort(&mut self.0);
        }
    }
}

impl MindFormat {
    /// The standard faculties' keys are always included, because the standard library writes them.
    pub fn new(faculties: &[Box<dyn Faculty>]) -> Self {
        let mut format = Self { key_sets: Vec::new(), classes: Vec::new() };
        for faculty in standard().iter().chain(faculties) {
            let new = faculty.keys().filter(|set| format.key_sets.iter().all(|known| known.id != set.id));
            format.key_sets.extend(new);
            format.classes.extend(faculty.classes());
        }
        format
    }

    pub fn standard() -> Self {
        Self::new(&[])
    }

    /// Reads a mind's keys from the table at `path`. The pack keeps the mistakes.
    pub fn read(&self, pack: &mut Pack, path: &KeyPath) -> MindSpec {
        let mut keys = keys::read::<CoreSpec>(pack, path);
        for set in &self.key_sets {
            keys.extend((set.read)(pack, path));
        }
        sort(&mut keys);
        MindSpec(keys)
    }

    /// Compiles an author's keys, and checks the names in them. `stock` is `None` for the stock character itself.
    pub fn compile(
        &self,
        compiler: &mut Compiler<'_>,
        path: &KeyPath,
        spec: &MindSpec,
        stock: Option<&Arc<Persona>>,
    ) -> Persona {
        let compiled = spec.read().and_then(|core| {
            let persona = Persona::compile(compiler, path, (&core, &spec.0), &self.key_sets, stock)?;
            persona.check_names(path, &core, &compiler.seen, &self.classes, compiler.mistakes);
            Ok(persona)
        });
        compiled.unwrap_or_else(|error| {
            // Two faculties have read one key as different types. An empty mind lets checking go on.
            compiler.mistakes.add(Code::WrongType, path, error.to_string());
            self.compile(compiler, path, &MindSpec::default(), stock)
        })
    }

    /// Compiles a character's keys as a host receives them. The error is for the operator.
    pub fn load(
        &self,
        definitions: &Definitions,
        spec_json: &SpecJson,
        stock: Option<&Arc<Persona>>,
    ) -> Result<Arc<Persona>, String> {
        let mut mistakes = Mistakes::default();
        let mut compiler = Compiler {
            definitions,
            predicates: None,
            ids: None,
            mistakes: &mut mistakes,
            seen: Seen::default(),
        };
        let persona = serde_json::from_str(&spec_json.0).and_then(|spec: MindSpec| {
            Persona::compile(
                &mut compiler,
                &KeyPath::default(),
                (&spec.read()?, &spec.0),
                &self.key_sets,
                stock,
            )
        });
        let persona = persona.map_err(|error| format!("its tables cannot be read: {error}"))?;
        mistakes
            .or(Arc::new(persona))
            .map_err(|mistakes| format!("its tables do not suit this world: {mistakes}"))
    }

    /// What `troupe character show` prints. `None` if no faculty has anything to show.
    pub fn list(&self, spec: &MindSpec) -> Option<String> {
        self.key_sets.iter().filter_map(|set| (set.list)(&spec.0)).reduce(|all, next| all + "\n" + &next)
    }

    /// The table and the name of each thing that a character can be told to forget.
    pub fn learned<'a>(&self, spec: &'a MindSpec) -> Vec<(&'static str, &'a str)> {
        let tables = self.key_sets.iter().filter_map(|set| set.learned_table);
        let entries = tables.filter_map(|table| Some((table, spec.0.get(table)?.as_object()?)));
        entries.flat_map(|(table, entries)| entries.keys().map(move |name| (table, name.as_str()))).collect()
    }
}

/// The schema has the standard faculties' keys.
impl JsonSchema for MindSpec {
    fn schema_name() -> Cow<'static, str> {
        "MindSpec".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut whole = CoreSpec::json_schema(generator);
        if let Some(Value::Object(properties)) = whole.get_mut("properties") {
            for set in MindFormat::standard().key_sets {
                if let Some(Value::Object(more)) = (set.schema)(generator).remove("properties") {
                    properties.extend(more);
                }
            }
            sort(properties);
        }
        whole
    }
}
