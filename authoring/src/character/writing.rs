//! Writes a character as a file that an author might have written.

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, Value, value};
use troupe_model::Id;

use super::Character;

/// A list that is longer than this has a line for each item.
const LINE_BYTES: usize = 90;

/// Tables below this depth are written inline: `[duty.NAME]` has a header, and its steps do not.
const HEADED_DEPTH: usize = 2;

impl Character {
    pub fn to_toml(&self, id: &Id) -> Result<String, serde_json::Error> {
        let mut document = DocumentMut::new();
        document["format"] = value(1);
        document["character"] = value(id.as_str());
        if let Plain(Some(Value::InlineTable(keys))) = serde_json::from_str(&serde_json::to_string(self)?)? {
            document.extend(headed(keys, 0));
        }
        Ok(document.to_string())
    }
}

/// A character's file without one entry of a table, and otherwise as it was. `None` if it has no such entry.
pub fn without_entry(text: &str, table: &str, name: &str) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    document.get_mut(table)?.as_table_like_mut()?.remove(name)?;
    let edited = document.to_string();
    Some(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

fn headed(keys: InlineTable, depth: usize) -> Table {
    let mut table = Table::new();
    table.set_implicit(true);
    for (key, mut item) in keys {
        if let Value::Array(items) = &mut item
            && items.to_string().len() > LINE_BYTES
        {
            items.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n  "));
            items.set_trailing_comma(true);
            items.set_trailing("\n");
        }
        table[key.as_str()] = match item {
            Value::InlineTable(inner) if depth < HEADED_DEPTH || inner.to_string().len() > LINE_BYTES => {
                Item::Table(headed(inner, depth + 1))
            }
            item => Item::Value(item),
        };
    }
    table
}

/// JSON as TOML, with its keys in order and an author's shorthands. `None` stands for null.
struct Plain(Option<Value>);

impl<'de> Deserialize<'de> for Plain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Plain(None))
    }
}

impl<'de> Visitor<'de> for Plain {
    type Value = Plain;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a character's keys")
    }

    fn visit_unit<E>(self) -> Result<Plain, E> {
        Ok(Plain(None))
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Plain, E> {
        Ok(Plain(Some(truth.into())))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Plain, E> {
        Ok(Plain(Some(number.into())))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Plain, E> {
        Ok(Plain(Some(i64::try_from(number).unwrap_or(i64::MAX).into())))
    }

    fn visit_str<E>(self, text: &str) -> Result<Plain, E> {
        Ok(Plain(Some(text.into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Plain, A::Error> {
        let mut array = Array::new();
        while let Some(Plain(item)) = items.next_element()? {
            // A step that is only an act, or a passage that is only text, is written as that text.
            let short = item.as_ref().and_then(Value::as_inline_table).filter(|table| table.len() == 1);
            let short =
                short.and_then(|table| table.get("act").or(table.get("text"))?.as_str()).map(Value::from);
            array.extend(short.or(item));
        }
        array.fmt();
        let only = array.get(0).and_then(Value::as_str).filter(|_| array.len() == 1).map(Value::from);
        Ok(Plain(only.or(Some(array.into()))))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Plain, A::Error> {
        let mut table = InlineTable::new();
        while let Some((key, Plain(item))) = entries.next_entry::<String, Plain>()? {
            table.extend(item.map(|item| (key, item)));
        }
        Ok(Plain(Some(table.into())))
    }
}
