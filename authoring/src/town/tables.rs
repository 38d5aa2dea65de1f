//! Writes a town's places and happenings as TOML that an author can read and change.

use std::collections::BTreeSet;
use std::fmt::Write;

use toml::Value;

use super::census::{INN, SQUARE, Ward};
use super::lists::Lists;

/// A table that is longer than this has a line for each key, and a list a line for each item.
const LINE_BYTES: usize = 150;

/// The text of a file.
pub(super) struct Text(pub String);

impl Text {
    pub fn new(about: &str) -> Self {
        Self(format!("# {about}\nformat = 1\n"))
    }

    pub fn table<K: AsRef<str>>(&mut self, header: &str, keys: impl IntoIterator<Item = (K, Value)>) {
        let _ = writeln!(self.0, "\n[{header}]");
        for (key, value) in keys {
            self.key(key.as_ref(), &value);
        }
    }

    /// Empty text and empty lists are left out.
    fn key(&mut self, key: &str, value: &Value) {
        let whole = value.to_string();
        match value {
            Value::String(text) if text.is_empty() => {}
            Value::Array(items) if items.is_empty() => {}
            Value::Table(table) if whole.len() > LINE_BYTES => {
                for (inner, value) in table {
                    self.key(&format!("{key}.{inner}"), value);
                }
            }
            Value::Array(items) if whole.len() > LINE_BYTES => {
                let items: String = items.iter().map(|item| format!("  {item},\n")).collect();
                let _ = writeln!(self.0, "{key} = [\n{items}]");
            }
            _ => _ = writeln!(self.0, "{key} = {whole}"),
        }
    }
}

/// Only the first ward's places offer anything to guests, because every mind is told of each that does.
pub(super) fn places(ward: &Ward<'_>) -> String {
    let mut text =
        Text::new(&format!("The places of {}, and the things that it has only one of.", ward.name));
    for (index, place) in ward.places.iter().enumerate() {
        let offers: &[&str] = match index {
            _ if !ward.prefix.is_empty() => &[],
            SQUARE => &["company"],
            INN => &["meals", "company", "beds"],
            _ => &[],
        };
        let mut keys = vec![("name", place.name.as_str().into()), ("article", place.article.into())];
        keys.push(("look", place.look.into()));
        if let Some(site) = place.site {
            keys.extend([
                ("icon", site.icon.as_str().into()),
                ("facts", format!("used_as({})", site.id).into()),
            ]);
        }
        let exits = place.exits.iter().map(|(way, to)| (way.clone(), to.as_str().into()));
        keys.extend([("offers", offers.to_vec().into()), ("exits", Value::Table(exits.collect()))]);
        text.table(&format!("place.{}", place.id), keys);
    }
    for scarce in &ward.scarce {
        let (thing, place) = (&scarce.thing, ward.id(&scarce.at));
        let lent = format!("lent_at({place}, {})", scarce.time);
        let keys = [
            ("is", "scarce"),
            ("name", &thing.name),
            ("icon", &thing.icon),
            ("look", &thing.look),
            ("in", &place),
            ("facts", &lent),
        ];
        text.table(&format!("thing.{}", ward.id(&thing.id)), keys.map(|(key, value)| (key, value.into())));
    }
    text.0
}

/// Those that can happen in a town that has these `sorts` of place.
pub(super) fn happenings(lists: &Lists, sorts: &BTreeSet<&str>) -> String {
    let mut text =
        Text::new("What may happen, and be talked of afterwards. The threads in world.toml set these off.");
    for happening in &lists.happening {
        let (id, class) = (&happening.id, happening.class.as_deref());
        let at = happening.at.iter().filter(|sort| sorts.contains(sort.as_str()));
        let at = Vec::from_iter(at.map(|sort| format!("used_as(Here, {sort})")));
        if at.is_empty() && !happening.at.is_empty() {
            continue;
        }
        let mut action = happening.action.clone();
        // The class lets whoever it is done to answer it.
        if let (Some(class), Some(is)) = (class, action.get_mut("is")) {
            *is = vec![is.clone(), class.into()].into();
        }
        let record = format!("not happened(Here, {id}, _), happened(Here, {id}, Today)");
        let more = [
            ("by", "characters".into()),
            ("plan", false.into()),
            ("needs", "in(Actor, Here), day(Today)".into()),
            ("then", record.into()),
        ];
        action.extend(more.map(|(key, value): (&str, Value)| (key.into(), value)));
        let act = action["typed"].as_str().unwrap_or_default().replace(":person", "");
        text.table(&format!("action.{id}"), action);

        let parts = [
            "in(Me, Here)".into(),
            if happening.is_quarrel() { format!("quarrels_by(Me, {id})") } else { String::new() },
            at.join(" ; "),
            happening.when.clone().unwrap_or_default(),
            format!("not lately(Here, {id})"),
        ];
        let parts = parts.into_iter().filter(|part| !part.is_empty());
        let when =
            Vec::from_iter(parts.map(|part| if part.contains(';') { format!("({part})") } else { part }));
        let keys = [
            ("is", class.unwrap_or("happening").into()),
            ("when", when.join(", ").into()),
            ("binding", 99.into()),
            ("rest", 7200.into()),
            ("do", act.into()),
        ];
        text.table(&format!("stock.behaviour.{id}"), keys);
    }
    text.0
}
