//! Lets serde read a [`Node`], noting which keys each reader knows.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, DeserializeSeed, Expected, IntoDeserializer, Unexpected, Visitor};
use troupe_diagnostics::{Code, Key, KeyPath, Mistake, key_meant, suggestion};

use crate::node::{Node, Value};

/// The keys that readers knew, for each table that was read as a struct. Several cores may read
/// one table, so a key is unknown only once they all have.
pub(crate) type Claims = BTreeMap<KeyPath, Vec<&'static str>>;

pub(crate) struct Reader<'a> {
    pub node: &'a Node,
    pub path: KeyPath,
    pub claims: &'a RefCell<Claims>,
}

/// A mistake and, if it is an unknown key, the one that was probably meant.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub(crate) struct Error(pub Box<Mistake>, pub Option<&'static str>);

impl Error {
    fn new(code: Code, message: String, help: Option<String>) -> Self {
        Self(Box::new(Mistake { help, ..Mistake::new(code, &KeyPath::default(), message) }), None)
    }

    /// The innermost path is the one that counts.
    fn at(mut self, path: &KeyPath) -> Self {
        if self.0.path.0.is_empty() {
            self.0.path = path.clone();
        }
        self
    }
}

pub(crate) fn unknown_key(path: &KeyPath, key: &str, known: &[&'static str]) -> Mistake {
    let mut mistake = Mistake::new(Code::UnknownKey, path, format!("\"{key}\" is not a key here"));
    mistake.in_key().help(suggestion(key_meant(key, known).unwrap_or(key), known.iter().copied()));
    mistake
}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(Code::WrongType, message.to_string(), None)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let expected = in_authors_words(&expected.to_string());
        let (found, help) = match found {
            Unexpected::Str(_) if expected == NUMBER || expected == FLAG => {
                ("text", Some("leave out the quotes"))
            }
            Unexpected::Str(_) => ("text", None),
            Unexpected::Signed(_) => ("a number", (expected == "text").then_some("put it in quotes")),
            Unexpected::Bool(_) => (FLAG, (expected == "text").then_some("put it in quotes")),
            Unexpected::Seq => ("a list", None),
            Unexpected::Other(found) => (found, None),
            _ => ("a table", None),
        };
        let help = help.map_or_else(|| format!("write {expected} here"), String::from);
        Self::new(Code::WrongType, format!("expected {expected}, but found {found}"), Some(help))
    }

    fn invalid_value(found: Unexpected<'_>, _: &dyn Expected) -> Self {
        let (message, help) = match found {
            Unexpected::Signed(number) if number < 0 => {
                (format!("{number} is out of range"), "use 0 or more")
            }
            Unexpected::Signed(number) => (format!("{number} is out of range"), "use a smaller number"),
            _ => (format!("{found} is not allowed here"), "see docs/author/packs.md"),
        };
        Self::new(Code::OutOfRange, message, Some(help.into()))
    }

    fn unknown_variant(word: &str, choices: &'static [&'static str]) -> Self {
        Self::new(
            Code::UnknownName,
            format!("\"{word}\" is not a choice here"),
            Some(suggestion(word, choices.iter().copied())),
        )
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self(Box::new(unknown_key(&KeyPath::default(), key, known)), key_meant(key, known))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(Code::Missing, format!("\"{key}\" is missing"), Some(format!("add `{key} = ...`")))
    }
}

const NUMBER: &str = "a whole number";
const FLAG: &str = "true or false";

fn in_authors_words(expected: &str) -> String {
    match expected {
        "a string" => "text",
        "a boolean" => FLAG,
        "u8" | "u16" | "u32" | "u64" | "i32" | "i64" | "usize" => NUMBER,
        _ if expected.starts_with("struct ") || expected.contains("map") => "a table",
        _ if expected.starts_with("enum ") => "text",
        other => other,
    }
    .into()
}

impl<'a> Reader<'a> {
    fn child(&self, node: &'a Node, path: KeyPath) -> Self {
        Self { node, path, claims: self.claims }
    }

    pub fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        let path = self.path.clone();
        seed.deserialize(self).map_err(|error| error.at(&path))
    }
}

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match &self.node.value {
            Value::Text(text) => visitor.visit_str(text),
            Value::Integer(number) => visitor.visit_i64(*number),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Other(found) => Err(de::Error::invalid_type(Unexpected::Other(found), &visitor)),
            Value::List(items) => {
                let items =
                    items.iter().enumerate().map(|(index, item)| self.child(item, self.path.index(index)));
                visitor.visit_seq(Children { rest: items, value: None })
            }
            Value::Table(table) => {
                let entries = table.iter().map(|(key, node)| self.child(node, self.path.key(key)));
                visitor.visit_map(Children { rest: entries, value: None })
            }
        }
    }

    /// A lone value stands for a list of one.
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node.value {
            Value::List(_) => self.deserialize_any(visitor),
            _ => visitor.visit_seq(Children { rest: std::iter::once(self), value: None }),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if let Value::List(_) = self.node.value {
            return Err(de::Error::invalid_type(Unexpected::Seq, &visitor));
        }
        let mut claims = self.claims.borrow_mut();
        let claimed = claims.entry(self.path.clone()).or_default();
        let new: Vec<&str> = keys.iter().copied().filter(|key| !claimed.contains(key)).collect();
        claimed.extend(new);
        drop(claims);
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.node.as_text() {
            Some(word) => visitor.visit_enum(word.into_deserializer()),
            None => self.deserialize_any(TextOnly).map(|never| match never {}),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        tuple tuple_struct map identifier
    }
}

/// Refuses whatever it is shown, saying that text was expected.
struct TextOnly;

impl Visitor<'_> for TextOnly {
    type Value = std::convert::Infallible;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text")
    }
}

struct Children<'a, I> {
    rest: I,
    value: Option<Reader<'a>>,
}

impl<'de, 'a, I: Iterator<Item = Reader<'a>>> de::SeqAccess<'de> for Children<'a, I> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.rest.next().map(|item| item.read(seed)).transpose()
    }
}

impl<'de, 'a, I: Iterator<Item = Reader<'a>>> de::MapAccess<'de> for Children<'a, I> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.value = self.rest.next();
        let Some(Reader { path, .. }) = &self.value else { return Ok(None) };
        let Some(Key::Name(key)) = path.0.last() else { return Ok(None) };
        seed.deserialize(key.as_str().into_deserializer()).map(Some).map_err(|error: Error| error.at(path))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.value.take().ok_or_else(|| de::Error::custom("a value was read before its key"))?.read(seed)
    }
}
