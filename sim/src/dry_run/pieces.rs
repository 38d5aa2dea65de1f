//! Lists the pieces of a pack: what its authors wrote that is meant to happen.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use troupe_authoring::{LoadedPack, is_borrowed};
use troupe_diagnostics::KeyPath;
use troupe_logic::{Name, Term};
use troupe_model::headway::Lent;
use troupe_model::{Id, SpecJson};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Thread,
    Response,
    Duty,
    Lesson,
    Goal,
    Hint,
    Puzzle,
    Occasion,
    Beat,
}

/// The tables of a character's file that hold pieces, and how a mind's ids for those pieces begin.
const TABLES: [(Kind, &str, &str); 5] = [
    (Kind::Thread, "thread", "own.thread"),
    (Kind::Response, "response", "own.response"),
    (Kind::Duty, "duty", "duty"),
    (Kind::Lesson, "duty", "lesson"),
    (Kind::Goal, "goal", "goal"),
];

/// Tells a piece from every other, whichever characters have it: its `FILE:LINE`, its kind and its name.
pub(super) type Key = (String, Kind, Name);

#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub kind: Kind,
    pub name: Name,
    /// Where it is in the pack, and as `FILE:LINE`.
    pub path: KeyPath,
    pub written: String,
    /// What a mind calls it.
    pub id: Name,
    /// The characters who might do it. For a lesson, they are the teachers.
    pub doers: Vec<Id>,
    pub lent: Option<Lent>,
    /// What it answers, if it is a response.
    pub on: Vec<Term>,
    /// Its own condition, if a character's file has it.
    pub when: Option<Term>,
    /// What it wants, if it is a goal.
    pub want: Option<Term>,
    /// Whether it need not happen unless something calls for it, as a lesson needs a pupil.
    pub is_optional: bool,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["thread", "response", "duty", "lesson", "goal", "hint", "puzzle", "occasion", "beat"][self as usize]
    }

    /// Whether a mind can say how near it is to happening.
    pub(super) fn is_in_minds(self) -> bool {
        matches!(self, Self::Thread | Self::Response | Self::Duty | Self::Goal | Self::Hint)
    }
}

impl Piece {
    /// `None` unless the pack's own files have something at `origin`.
    fn at(loaded: &LoadedPack, kind: Kind, origin: &str) -> Option<Self> {
        let written = own_line(loaded, origin)?;
        let name = match kind {
            Kind::Hint | Kind::Beat => origin.split_once('.')?.1,
            _ => origin.rsplit('.').next()?,
        };
        Some(Self {
            kind,
            name: name.into(),
            path: key_path(origin),
            written,
            id: origin.into(),
            doers: Vec::new(),
            lent: None,
            on: Vec::new(),
            when: None,
            want: None,
            is_optional: false,
        })
    }

    pub fn key(&self) -> Key {
        (self.written.clone(), self.kind, self.name.clone())
    }
}

/// The `FILE:LINE` of `origin`, unless the library or a sample character has it.
pub(super) fn own_line(loaded: &LoadedPack, origin: &str) -> Option<String> {
    loaded.edition.provenance.find(origin).filter(|written| !is_borrowed(written))
}

/// Reads a path such as `problem.way_out.hints[0]`.
pub(super) fn key_path(origin: &str) -> KeyPath {
    origin.split(['.', '[']).fold(KeyPath::default(), |path, key| {
        match key.strip_suffix(']').and_then(|index| index.parse().ok()) {
            Some(index) => path.index(index),
            None => path.key(key),
        }
    })
}

/// Every piece of `loaded`. One that several characters share is listed once.
pub(super) fn pieces(loaded: &LoadedPack) -> Vec<Piece> {
    let mut all = BTreeMap::<Key, Piece>::new();
    for piece in of_world(loaded).into_iter().chain(of_characters(loaded)) {
        match all.get_mut(&piece.key()) {
            Some(same) => same.doers.extend(piece.doers),
            None => drop(all.insert(piece.key(), piece)),
        }
    }
    all.into_values().collect()
}

fn of_world(loaded: &LoadedPack) -> Vec<Piece> {
    let world = &loaded.edition.world;
    let lent = loaded.compiled.lent().into_iter().filter_map(|(id, lent)| {
        let kind = match id.split('.').next()? {
            "thread" => Kind::Thread,
            "response" => Kind::Response,
            _ => Kind::Hint,
        };
        let (doers, on) = (world.cast.keys().cloned().collect(), lent.behaviour.on.clone());
        Some(Piece { doers, on, lent: Some(lent), ..Piece::at(loaded, kind, &id)? })
    });
    let puzzles = world.problem.keys().map(|name| (Kind::Puzzle, format!("problem.{name}")));
    let occasions = world.occasion.keys().map(|name| (Kind::Occasion, format!("occasion.{name}")));
    let beats = world.scenario.iter().flat_map(|(scenario, beats)| {
        beats.keys().map(move |beat| (Kind::Beat, format!("scenario.{scenario}.{beat}")))
    });
    let others = puzzles.chain(occasions).chain(beats);
    lent.chain(others.filter_map(|(kind, origin)| Piece::at(loaded, kind, &origin))).collect()
}

fn of_characters(loaded: &LoadedPack) -> Vec<Piece> {
    let read = |spec: &SpecJson| serde_json::from_str::<Value>(&spec.0).unwrap_or_default();
    let (mut found, stock) = (Vec::new(), read(&loaded.edition.stock));
    let from_stock = in_tables(loaded, "stock", &stock);
    for (who, spec) in &loaded.edition.characters {
        let spec = read(spec);
        let is_replaced = |piece: &&Piece| {
            TABLES.iter().any(|(kind, table, _)| *kind == piece.kind && !spec[table][&*piece.name].is_null())
        };
        let inherited = from_stock.iter().filter(|piece| !is_replaced(piece)).cloned();
        for mut piece in in_tables(loaded, &format!("cast.{who}"), &spec).into_iter().chain(inherited) {
            let behaviour = loaded.cast.0.get(who).and_then(|persona| persona.repertoire.find(&piece.id));
            piece.on = behaviour.map(|behaviour| behaviour.on.clone()).unwrap_or_default();
            piece.doers.push(who.clone());
            found.push(piece);
        }
    }
    found
}

/// The pieces among a character's keys, `spec`, which the pack has at `path`.
fn in_tables(loaded: &LoadedPack, path: &str, spec: &Value) -> Vec<Piece> {
    let entries = TABLES.iter().flat_map(|table| {
        spec[table.1].as_object().into_iter().flatten().map(move |(name, keys)| (table, name, keys))
    });
    let pieces = entries.filter_map(|((kind, table, prefix), name, keys)| {
        let is_lesson = *kind == Kind::Lesson;
        if is_lesson && keys["teach"] == false {
            return None;
        }
        Some(Piece {
            id: format!("{prefix}.{name}").into(),
            when: keys["when"].as_str().and_then(|when| when.parse().ok()),
            want: keys["want"].as_str().and_then(|want| want.parse().ok()),
            is_optional: is_lesson && keys["teach"].is_null(),
            ..Piece::at(loaded, *kind, &format!("{path}.{table}.{name}"))?
        })
    });
    pieces.collect()
}
