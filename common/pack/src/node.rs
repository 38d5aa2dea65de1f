//! A value that knows where it was written.

use std::ops::Range;

use indexmap::IndexMap;
use toml::Spanned;
use toml::de::DeValue;
use troupe_diagnostics::{Key, KeyPath};

#[derive(Debug, Clone)]
pub struct Node {
    pub(crate) value: Value,
    pub(crate) at: Span,
    /// Where its key was written. A list's item has its own place here.
    pub(crate) key_at: Span,
}

#[derive(Debug, Clone)]
pub(crate) enum Value {
    Text(String),
    Integer(i64),
    Bool(bool),
    /// A fraction, a date or the like, described for the message that refuses it.
    Other(&'static str),
    List(Vec<Node>),
    /// In the order written.
    Table(IndexMap<String, Node>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Span {
    pub file: usize,
    pub bytes: Range<usize>,
}

impl Node {
    pub(crate) fn from_toml(file: usize, value: Spanned<DeValue<'_>>) -> Self {
        let at = Span { file, bytes: value.span() };
        let value = match value.into_inner() {
            DeValue::String(text) => Value::Text(text.into()),
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .map_or(Value::Other("a number that is too large"), Value::Integer),
            DeValue::Boolean(value) => Value::Bool(value),
            DeValue::Float(_) => Value::Other("a fraction"),
            DeValue::Datetime(_) => Value::Other("a date"),
            DeValue::Array(items) => {
                Value::List(items.into_iter().map(|item| Self::from_toml(file, item)).collect())
            }
            DeValue::Table(table) => {
                let entries = table.into_iter().map(|(key, value)| {
                    let key_at = Span { file, bytes: key.span() };
                    (key.into_inner().into(), Node { key_at, ..Self::from_toml(file, value) })
                });
                Value::Table(entries.collect())
            }
        };
        Self { value, key_at: at.clone(), at }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// A table's keys. Other values have none.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.table().into_iter().flat_map(|table| table.keys().map(String::as_str))
    }

    pub fn get(&self, path: &KeyPath) -> Option<&Node> {
        path.0.iter().try_fold(self, |node, key| node.child(key))
    }

    /// Removes the value at `path`, and returns it.
    pub fn take(&mut self, path: &KeyPath) -> Option<Node> {
        let (last, above) = path.0.split_last()?;
        match (&mut above.iter().try_fold(self, |node, key| node.child_mut(key))?.value, last) {
            (Value::Table(table), Key::Name(name)) => table.shift_remove(name),
            (Value::List(items), Key::Index(index)) if *index < items.len() => Some(items.remove(*index)),
            _ => None,
        }
    }

    /// Moves the value at `path` to the key `name` beside it, under whatever is there.
    pub(crate) fn rename(&mut self, path: &KeyPath, name: &str) -> Option<()> {
        let (node, (_, above)) = (self.take(path)?, path.0.split_last()?);
        self.put(&KeyPath(above.into()).key(name), node)
    }

    /// Lays `node` under whatever is at `path`, which must name a key of a table.
    pub(crate) fn put(&mut self, path: &KeyPath, node: Node) -> Option<()> {
        let (Key::Name(name), above) = path.0.split_last()? else { return None };
        above.iter().try_fold(self, |node, key| node.child_mut(key))?.underlay(node.under(&[name]));
        Some(())
    }

    /// This value inside tables with these keys, the outermost first.
    #[must_use]
    pub fn under(self, keys: &[&str]) -> Node {
        keys.iter().rev().fold(self, |inner, key| Node {
            at: inner.key_at.clone(),
            key_at: inner.key_at.clone(),
            value: Value::Table(IndexMap::from([(key.to_string(), inner)])),
        })
    }

    /// Lays `above` over this value. Tables merge key by key, with `above`'s keys first, and
    /// anything else is replaced.
    pub fn overlay(&mut self, above: Node) {
        let below = std::mem::replace(self, above);
        self.underlay(below);
    }

    /// Lays `below` under this value, so that it only fills in what is missing.
    pub fn underlay(&mut self, below: Node) {
        if let (Value::Table(table), Value::Table(below)) = (&mut self.value, below.value) {
            for (key, node) in below {
                match table.get_mut(&key) {
                    Some(above) => above.underlay(node),
                    None => drop(table.insert(key, node)),
                }
            }
        }
    }

    /// A whole file has no key, so mistakes in it as a whole point at `name` instead.
    #[must_use]
    pub fn named_at(self, name: &Node) -> Node {
        Node { at: name.at.clone(), key_at: name.at.clone(), ..self }
    }

    /// Like [`Self::overlay`], but keeps the order of the keys and where they were written.
    pub fn patch(&mut self, patch: Node) {
        match (&mut self.value, patch.value) {
            (Value::Table(table), Value::Table(patches)) => {
                for (key, patch) in patches {
                    match table.get_mut(&key) {
                        Some(node) => node.patch(patch),
                        None => drop(table.insert(key, patch)),
                    }
                }
            }
            (_, value) => *self = Node { value, ..patch },
        }
    }

    /// Makes this a list, with the items of `more` after its own. A lone value stands for a list of one.
    pub(crate) fn append(&mut self, more: Node) {
        let items = |node: Node| if let Value::List(items) = node.value { items } else { vec![node] };
        let value = std::mem::replace(&mut self.value, Value::Bool(false));
        let mut all = items(Node { value, at: self.at.clone(), key_at: self.key_at.clone() });
        all.extend(items(more));
        self.value = Value::List(all);
    }

    pub(crate) fn table(&self) -> Option<&IndexMap<String, Node>> {
        if let Value::Table(table) = &self.value { Some(table) } else { None }
    }

    /// The node at `path`, or the last one on the way there, and whether it was reached.
    pub(crate) fn nearest(&self, path: &KeyPath) -> (&Node, bool) {
        let mut node = self;
        for key in &path.0 {
            match node.child(key) {
                Some(child) => node = child,
                // Shorthand has fewer levels than its table, so a lone value is the place.
                None if node.as_text().is_some() => break,
                None if matches!((&node.value, key), (Value::List(_), Key::Name(_))) => {}
                None => return (node, false),
            }
        }
        (node, true)
    }

    fn child(&self, key: &Key) -> Option<&Node> {
        match (&self.value, key) {
            (Value::Table(table), Key::Name(name)) => table.get(name),
            (Value::List(items), Key::Index(index)) => items.get(*index),
            // A lone value stands for a list of one.
            (_, Key::Index(0)) => Some(self),
            _ => None,
        }
    }

    fn child_mut(&mut self, key: &Key) -> Option<&mut Node> {
        match (&mut self.value, key) {
            (Value::Table(table), Key::Name(name)) => table.get_mut(name),
            (Value::List(items), Key::Index(index)) => items.get_mut(*index),
            _ => None,
        }
    }
}
