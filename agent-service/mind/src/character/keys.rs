//! How a faculty adds keys to a character's file.

use std::any::{Any, TypeId};
use std::fmt::Debug;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use troupe_diagnostics::{KeyPath, Mistakes};
use troupe_model::{Definitions, Demand};
use troupe_pack::Pack;
use troupe_vocabulary::{Compiler, Seen};

use super::{Persona, Repertoire};

/// A faculty's keys in a character's file, compiled. The faculty reads them with [`Persona::keys`].
pub trait Keys: Any + Debug + Send + Sync {
    /// The keys as an author writes them: a struct with `#[serde(default)]`. Its doc comments become their schema.
    type Spec: Default + Serialize + DeserializeOwned + JsonSchema
    where
        Self: Sized;

    /// Compiles one character's keys, and reports their mistakes. `stock` is what the character inherits, and is
    /// `None` for the stock character itself.
    fn compile(spec: Self::Spec, stock: Option<&Self>, table: &mut Table<'_, '_>) -> Self
    where
        Self: Sized;

    /// Reports mistakes that show only once the whole character is compiled. `seen` is what compiling it met.
    fn check(&self, _seen: &Seen, _mistakes: &mut Mistakes) {}

    /// Warns of what would not work with this cast. `path` is this character's table.
    fn check_cast(
        &self,
        _path: &KeyPath,
        _definitions: &Definitions,
        _cast: &[&Persona],
        _warnings: &mut Mistakes,
    ) {
    }

    /// Refuses a direction that these keys make impossible for the character called `name`. The error is for the
    /// director.
    fn vet(&self, _name: &str, _demand: &Demand) -> Result<(), String> {
        Ok(())
    }

    /// Whether the character plans with the world's actions, so that `troupe check` should name those that it cannot.
    fn uses_planner(&self) -> bool {
        false
    }

    /// The key of the table that holds what a character learns, if there is one.
    fn learned_table() -> Option<&'static str>
    where
        Self: Sized,
    {
        None
    }

    /// What `troupe character show` prints of these keys.
    fn list(_spec: Self::Spec) -> Option<String>
    where
        Self: Sized,
    {
        None
    }
}

/// The character's table that is being compiled.
pub struct Table<'a, 'b> {
    /// Compiles conditions, steps and lines against the world's vocabulary, and collects mistakes.
    pub compiler: &'a mut Compiler<'b>,
    /// Where the table is in the pack. A mistake at `path.key("name")` is shown at that key's line.
    pub path: &'a KeyPath,
    pub(crate) repertoire: &'a mut Repertoire,
}

/// A type that implements [`Keys`], as a value.
#[derive(Clone, Copy)]
pub struct KeySet {
    pub(crate) id: TypeId,
    pub(crate) read: fn(&mut Pack, &KeyPath) -> Map<String, Value>,
    pub(crate) schema: fn(&mut SchemaGenerator) -> Schema,
    pub(crate) compile: fn(&Map<String, Value>, Option<&Persona>, &mut Table<'_, '_>) -> Compiled,
    pub(crate) list: fn(&Map<String, Value>) -> Option<String>,
    pub(crate) learned_table: Option<&'static str>,
}

type Compiled = serde_json::Result<Box<dyn Keys>>;

impl KeySet {
    pub fn of<K: Keys>() -> Self {
        Self {
            id: TypeId::of::<K>(),
            read: read::<K::Spec>,
            schema: K::Spec::json_schema,
            compile: |json, stock, table| {
                Ok(Box::new(K::compile(K::Spec::deserialize(json)?, stock.map(Persona::keys), table)))
            },
            list: |json| K::list(K::Spec::deserialize(json).ok()?),
            learned_table: K::learned_table(),
        }
    }
}

/// Reads the keys that `Spec` knows from the table at `path`, in the form in which they are stored.
pub(crate) fn read<Spec: Default + Serialize + DeserializeOwned>(
    pack: &mut Pack,
    path: &KeyPath,
) -> Map<String, Value> {
    match serde_json::to_value(pack.read::<Spec>(path)) {
        Ok(Value::Object(keys)) => keys,
        _ => panic!("{} is not a struct that JSON can hold", std::any::type_name::<Spec>()),
    }
}
