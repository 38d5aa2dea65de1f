//! One tree made of many files, and the mistakes found in it so far.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use troupe_diagnostics::{Code, Key, KeyPath, Mistake, key_meant};

use crate::de::{Claims, Reader, unknown_key};
use crate::node::{Node, Span, Value};
use crate::report::{Diagnostic, MAX_MISTAKES, Report};
use crate::{File, Foreign, ReadError};

/// The version of the pack format that this build reads.
pub const FORMAT: i64 = 1;

/// Keys become ids, and a few of them joined must still fit in a name on the wire.
const MAX_KEY_BYTES: usize = 80;

/// They look like spaces, and TOML does not take them for any.
const WIDE_SPACES: [char; 4] = ['\u{A0}', '\u{2009}', '\u{202F}', '\u{3000}'];

/// What several files of a pack may add to. Each is a path of keys, in which `*` stands for any key.
pub struct Shared {
    /// Tables of definitions, which would otherwise each be one definition.
    pub tables: &'static [&'static str],
    /// Lists, which are joined in the order of the files.
    pub lists: &'static [&'static str],
    /// Tables in which a repeated key is numbered and kept.
    pub groups: &'static [&'static str],
    /// Numbers that may be repeated, if they agree.
    pub declarations: &'static [&'static str],
}

fn is_among(path: &KeyPath, patterns: &[&str]) -> bool {
    let fits =
        |(wanted, key): (&str, &Key)| wanted == "*" || matches!(key, Key::Name(name) if name == wanted);
    patterns.iter().any(|pattern| {
        pattern.split('.').count() == path.0.len() && pattern.split('.').zip(&path.0).all(fits)
    })
}

pub struct Pack {
    pub root: Node,
    files: Vec<File>,
    claims: RefCell<Claims>,
    found: Vec<Diagnostic>,
    /// Values dropped for a mistake. Their absence is not a second mistake.
    dropped: Vec<KeyPath>,
    /// What the pack was laid over. A value of it comes back if the one that replaced it is dropped.
    base: Option<Node>,
}

impl Pack {
    /// `name` stands in for the place of a mistake that has none, such as a missing table.
    pub fn new(name: &str) -> Self {
        let at = Span { file: 0, bytes: 0..0 };
        Self {
            root: Node { value: Value::Table(Default::default()), key_at: at.clone(), at },
            files: vec![File::new(name, "")],
            claims: RefCell::default(),
            found: Vec::new(),
            dropped: Vec::new(),
            base: None,
        }
    }

    /// Starts the tree with what every pack has, unless it says otherwise.
    pub fn build_on(&mut self, base: Node) {
        self.root.overlay(base.clone());
        self.base = Some(base);
    }

    pub fn has_mistakes(&self) -> bool {
        !self.found.is_empty()
    }

    pub fn unreadable(&mut self, error: &ReadError) {
        self.found.push(Diagnostic::unreadable(error));
    }

    /// Parses a file, and checks and removes its `format`. It is not yet part of the tree.
    pub fn parse(&mut self, file: File) -> Option<Node> {
        let index = self.files.len();
        let (table, errors) = DeTable::parse_recoverable(&file.text);
        let mut node = Node::from_toml(index, Spanned::new(0..0, DeValue::Table(table.into_inner())));
        self.files.push(file);
        let mut lines = Vec::new();
        for error in &errors {
            let bytes = error.span().unwrap_or(0..0);
            let text = &self.files[index].text;
            let start = text[..text.floor_char_boundary(bytes.start)].rfind('\n').map_or(0, |at| at + 1);
            let line = text[start..].lines().next().unwrap_or_default();
            let mut mistake = Mistake::new(Code::Toml, &KeyPath::default(), error.message());
            // The parser's errors have no kinds, so the advice depends on their text.
            mistake.help(match error.message().contains("duplicate") {
                false if line.contains(WIDE_SPACES) => {
                    "check this line's quotes, and retype its no-break or wide spaces"
                }
                true => "a key or a table may be written only once in a file",
                false => "check this line's quotes, brackets and commas; text needs straight quotes",
            });
            // One slip often upsets the rest of its line.
            let diagnostic = Diagnostic::new(mistake, &self.files[index], bytes);
            if !lines.contains(&diagnostic.line) {
                lines.push(diagnostic.line);
                self.found.push(diagnostic);
            }
        }
        if let Some(format) = node.take(&KeyPath::of(&["format"]))
            && !matches!(format.value, Value::Integer(FORMAT))
        {
            let mut mistake =
                Mistake::new(Code::Format, &KeyPath::default(), "this Troupe cannot read that format");
            mistake.help(format!("it reads `format = {FORMAT}`; a higher number needs a newer Troupe"));
            self.report_at(mistake, &format.at);
            return None;
        }
        self.refuse_long_keys(&node);
        errors.is_empty().then_some(node)
    }

    /// Takes in a file that is not TOML, so that values and mistakes can have their places in it.
    pub fn adopt(&mut self, file: File) -> Foreign {
        self.files.push(file);
        Foreign { file: self.files.len() - 1 }
    }

    /// Reports a mistake at the bytes of such a file that its `within` gives.
    pub fn report_in(&mut self, mistake: Mistake, file: Foreign) {
        let at = Span { file: file.file, bytes: mistake.within.clone().unwrap_or(0..0) };
        self.report_at(mistake, &at);
    }

    /// Reports each key that is too long to be an id.
    pub fn refuse_long_keys(&mut self, node: &Node) {
        for (key, value) in node.table().into_iter().flatten() {
            if key.len() > MAX_KEY_BYTES {
                let message = format!("a key may have at most {MAX_KEY_BYTES} bytes");
                let mut mistake = Mistake::new(Code::BadId, &KeyPath::default(), message);
                mistake.help("shorten it; the name that players read goes in `name`");
                self.report_at(mistake, &value.key_at);
            }
            self.refuse_long_keys(value);
        }
    }

    /// Joins the files of one pack. A value that two of them define is a mistake, unless it is `shared`.
    pub fn join(&mut self, files: impl IntoIterator<Item = Node>, shared: &Shared) -> Option<Node> {
        files.into_iter().reduce(|mut all, file| {
            self.merge(&mut all, file, &KeyPath::default(), shared);
            all
        })
    }

    fn merge(&mut self, first: &mut Node, second: Node, path: &KeyPath, shared: &Shared) {
        let is_plain = first.table().is_none() && second.table().is_none();
        if is_plain && is_among(path, shared.lists) {
            return first.append(second);
        } else if is_among(path, shared.declarations)
            && matches!((&first.value, &second.value), (Value::Integer(a), Value::Integer(b)) if a == b)
        {
            return;
        }
        let holds_values =
            |node: &Node| node.table().is_some_and(|table| table.values().any(|v| v.table().is_none()));
        // Two files may share `[place]`, but `[place.hall]` is one definition, though another file
        // may add tables below it.
        let twice = path.0.len() == 2
            && !is_among(path, shared.tables)
            && holds_values(first)
            && holds_values(&second);
        match (&mut first.value, second.value) {
            (Value::Table(table), Value::Table(more)) if !twice => {
                for (key, node) in more {
                    let mut keys =
                        std::iter::once(key.clone()).chain((2..).map(|number| format!("{key} ({number})")));
                    let key = match is_among(path, shared.groups) {
                        true => keys.find(|key| !table.contains_key(key)).unwrap_or_default(),
                        false => key.clone(),
                    };
                    match table.get_mut(&key) {
                        Some(old) => self.merge(old, node, &path.key(&key), shared),
                        None => drop(table.insert(key, node)),
                    }
                }
            }
            _ => {
                let mut mistake =
                    Mistake::new(Code::DefinedTwice, path, format!("\"{path}\" is defined twice"));
                mistake.help("rename one of them, or keep only one");
                let diagnostic =
                    Diagnostic::new(mistake, &self.files[second.key_at.file], second.key_at.bytes);
                self.found
                    .push(diagnostic.and_first(&self.files[first.key_at.file], first.key_at.bytes.clone()));
            }
        }
    }

    /// Applies `PATH=VALUE`. A path may leave out its first key if `within` then has it, as
    /// `ada.age` for `cast.ada.age`. VALUE is TOML, or else plain text.
    pub fn set(&mut self, setting: &str, within: &str) {
        let (file, start) = (self.files.len(), "--set ".len());
        self.files.push(File::new("command line", &format!("--set {setting}")));
        let text = self.files[file].text.clone();
        let span = |bytes: Range<usize>| Span { file, bytes };
        let mut refuse = |message: String, help: String, bytes: Range<usize>| {
            let mut mistake = Mistake::new(Code::Override, &KeyPath::default(), message);
            mistake.help(help);
            self.found.push(Diagnostic::new(mistake, &self.files[file], bytes));
        };
        let Some((path, value)) = text[start..].split_once('=') else {
            return refuse("there is no value to set".into(), "write PATH=VALUE".into(), start..text.len());
        };
        let mut keys: Vec<&str> = path.split('.').map(str::trim).collect();
        let members: Vec<&str> =
            self.root.get(&KeyPath::of(&[within])).into_iter().flat_map(Node::keys).collect();
        if members.contains(&keys[0]) {
            keys.insert(0, within);
        } else {
            // Only something that exists can be changed, so that a slip cannot quietly add one.
            for depth in 0..keys.len().min(2) {
                let Some(table) = self.root.get(&KeyPath::of(&keys[..depth])).and_then(Node::table) else {
                    break;
                };
                if !table.contains_key(keys[depth]) && keys.len() > 1 {
                    let known = members
                        .iter()
                        .copied()
                        .filter(|_| depth == 0)
                        .chain(table.keys().map(String::as_str));
                    let (name, help) =
                        (keys[..=depth].join("."), troupe_diagnostics::suggestion(keys[depth], known));
                    return refuse(format!("nothing is named \"{name}\""), help, start..start + path.len());
                }
            }
        }
        let mut node = match DeValue::parse(value.trim()) {
            Ok(parsed) => Node::from_toml(file, parsed),
            Err(_) => Node::from_toml(file, Spanned::new(0..0, DeValue::String(value.trim().into()))),
        };
        relocate(&mut node, &span(text.len() - value.len()..text.len()));
        node.key_at = span(start..start + path.len());
        self.root.patch(node.under(&keys));
    }

    /// Reads the keys that `T` knows from the table at `path`. A bad value is reported and
    /// dropped, and reading starts again, so that one pass finds them all.
    pub fn read<T: DeserializeOwned + Default>(&mut self, path: &KeyPath) -> T {
        while let Some(node) = self.root.get(path).filter(|_| self.found.len() <= MAX_MISTAKES) {
            let (mistake, meant) =
                match (Reader { node, path: path.clone(), claims: &self.claims }).read(PhantomData) {
                    Ok(value) => return value,
                    Err(error) => (*error.0, error.1),
                };
            let bad = mistake.path.clone();
            self.report([mistake]);
            if meant.is_some_and(|meant| self.root.rename(&bad, meant).is_some()) {
                continue;
            }
            self.drop_value(bad.clone());
            let Some(dropped) = self.root.take(&bad) else { break };
            self.uncover(&bad, &dropped);
        }
        T::default()
    }

    /// Reports each key that no reader knew. Call it once every core has read its part.
    ///
    /// True if any was a slip for a known key. It now has that name, and reading again keeps its
    /// absence from causing more mistakes.
    pub fn report_unknown_keys(&mut self) -> bool {
        let mut mended = false;
        for (path, known) in self.claims.take() {
            let keys = self.root.get(&path).into_iter().flat_map(Node::keys);
            for key in keys.filter(|key| !known.contains(key)).map(String::from).collect::<Vec<_>>() {
                self.report([unknown_key(&path.key(&key), &key, &known)]);
                match key_meant(&key, &known) {
                    Some(meant) => mended |= self.root.rename(&path.key(&key), meant).is_some(),
                    None => drop(self.root.take(&path.key(&key))),
                }
            }
        }
        mended
    }

    /// Without the base's value, all that relies on it would be reported too, and bury the real mistake.
    fn uncover(&mut self, path: &KeyPath, dropped: &Node) -> Option<()> {
        let hidden = self.base.as_ref()?.get(path).filter(|hidden| hidden.at.file != dropped.at.file)?;
        self.root.put(path, hidden.clone())
    }

    fn drop_value(&mut self, path: KeyPath) {
        // A list closes up, so its index now names a different item.
        if !matches!(path.0.last(), Some(Key::Index(_))) {
            self.dropped.push(path);
        }
    }

    /// Finds the place of each of a core's mistakes.
    pub fn report(&mut self, mistakes: impl IntoIterator<Item = Mistake>) {
        for mistake in mistakes {
            let (node, reached) = self.root.nearest(&mistake.path);
            let explained = |dropped: &KeyPath| match mistake.code {
                Code::Missing => mistake.path.starts_with(dropped) || dropped.starts_with(&mistake.path),
                _ => !reached && mistake.path.starts_with(dropped),
            };
            if self.dropped.iter().any(explained) {
                continue;
            }
            let mut at = if mistake.in_key || !reached { node.key_at.clone() } else { node.at.clone() };
            // No file stands for the pack as a whole.
            if std::ptr::eq(node, &self.root) {
                at = Span { file: 0, bytes: 0..0 };
            }
            if let (Some(within), Some(text), true) = (&mistake.within, node.as_text(), reached) {
                // Escapes make the written text differ from the value; then the whole is marked.
                let written = &self.files[at.file].text[at.bytes.clone()];
                if let Some(start) = written.find(text).map(|offset| at.bytes.start + offset)
                    && text.get(within.clone()).is_some()
                {
                    at.bytes = start + within.start..start + within.end;
                }
            }
            self.report_at(mistake, &at);
        }
    }

    /// Reports a mistake in a value that is not in the tree.
    pub fn report_on(&mut self, mistake: Mistake, node: &Node) {
        self.report_at(mistake, &node.at);
    }

    fn report_at(&mut self, mistake: Mistake, at: &Span) {
        if self.found.len() <= MAX_MISTAKES {
            self.found.push(Diagnostic::new(mistake, &self.files[at.file], at.bytes.clone()));
        }
    }

    /// The mistakes found since it was last called.
    pub fn finish(&mut self) -> Result<(), Report> {
        if self.found.is_empty() { Ok(()) } else { Err(Report::new(std::mem::take(&mut self.found))) }
    }

    /// For each file, the line of each table, list and item in it whose path `is_wanted`, unless a wanted one
    /// above it is on the same line.
    pub fn lines(&self, is_wanted: impl Fn(&KeyPath) -> bool) -> Vec<(&str, BTreeMap<String, usize>)> {
        let breaks: Vec<Vec<usize>> =
            self.files.iter().map(|file| file.text.match_indices('\n').map(|(at, _)| at).collect()).collect();
        let mut lines: Vec<_> = self.files.iter().map(|file| (file.name.as_str(), BTreeMap::new())).collect();
        let mut open = vec![(&self.root, KeyPath::default(), None)];
        while let Some((node, path, above)) = open.pop() {
            let Span { file, bytes } = &node.key_at;
            let here = (*file, breaks[*file].partition_point(|at| *at < bytes.start) + 1);
            let is_listed = is_wanted(&path);
            if is_listed && above != Some(here) {
                lines[here.0].1.insert(path.to_string(), here.1);
            }
            let above = is_listed.then_some(here);
            match &node.value {
                Value::List(items) => open
                    .extend(items.iter().enumerate().map(|(index, item)| (item, path.index(index), above))),
                Value::Table(table) => {
                    let inner = table.iter().filter(|(_, inner)| {
                        !is_listed || matches!(inner.value, Value::Table(_) | Value::List(_))
                    });
                    open.extend(inner.map(|(key, inner)| (inner, path.key(key), above)));
                }
                _ => {}
            }
        }
        lines.retain(|(_, lines)| !lines.is_empty());
        lines
    }

    /// The name of every file that has been parsed.
    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.files[1..].iter().map(|file| file.name.as_str())
    }
}

fn relocate(node: &mut Node, at: &Span) {
    (node.at, node.key_at) = (at.clone(), at.clone());
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| relocate(item, at)),
        Value::Table(table) => table.values_mut().for_each(|value| relocate(value, at)),
        _ => {}
    }
}
