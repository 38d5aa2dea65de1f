//! Makes values from a file that is not TOML, each placed at the bytes that it came from.

use std::ops::Range;

use crate::node::{Node, Span, Value};

/// A file that a pack has [adopted](crate::Pack::adopt).
#[derive(Debug, Clone, Copy)]
pub struct Foreign {
    pub(crate) file: usize,
}

impl Foreign {
    pub fn text(self, at: &Range<usize>, text: impl Into<String>) -> Node {
        self.node(at, Value::Text(text.into()))
    }

    pub fn number(self, at: &Range<usize>, number: i64) -> Node {
        self.node(at, Value::Integer(number))
    }

    pub fn list(self, at: &Range<usize>, items: impl IntoIterator<Item = Node>) -> Node {
        self.node(at, Value::List(items.into_iter().collect()))
    }

    pub fn table<K: Into<String>>(
        self,
        at: &Range<usize>,
        entries: impl IntoIterator<Item = (K, Node)>,
    ) -> Node {
        self.node(at, Value::Table(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()))
    }

    fn node(self, at: &Range<usize>, value: Value) -> Node {
        let at = Span { file: self.file, bytes: at.clone() };
        Node { value, key_at: at.clone(), at }
    }
}
