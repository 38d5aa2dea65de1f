//! How things look, for renderers. Nothing in a story depends on it.

use std::collections::BTreeSet;

use troupe_diagnostics::{Code, KeyPath, Mistakes, Short};
use troupe_language::listed;
use troupe_logic::{Fact, Name, Term};
use troupe_model::render::{appearance, clock};

use super::prose;
use crate::Edition;
use crate::spec::appearance::{FEATURES, Form, is_colour};
use crate::spec::{DaySpec, Passage, WorldSpec};

const MAX_BUILD_PARAMS: usize = 32;

/// The keys of a table that are for renderers.
pub struct Appearance<'a> {
    pub path: KeyPath,
    pub picture: Option<&'a String>,
    id: &'a Name,
    table: &'static str,
    look: &'a [Short<Passage>],
    icon: Option<&'a String>,
    colour: Option<&'a String>,
}

macro_rules! looks {
    ($table:expr, $path:expr, $id:expr, $spec:expr) => {
        Appearance {
            path: KeyPath::of(&$path),
            id: $id,
            table: $table,
            look: &$spec.look,
            icon: $spec.icon.as_ref(),
            colour: $spec.colour.as_ref(),
            picture: $spec.picture.as_ref(),
        }
    };
}

impl WorldSpec {
    pub fn looks(&self) -> impl Iterator<Item = Appearance<'_>> {
        let spots = self.place.iter().flat_map(|(place, spec)| {
            spec.spot
                .iter()
                .map(move |(id, spot)| looks!(appearance::SHOWN, ["place", place, "spot", id], id, spot))
        });
        let places = self.place.iter().map(|(id, place)| looks!(appearance::SHOWN, ["place", id], id, place));
        let things = self.thing.iter().map(|(id, thing)| looks!(appearance::SHOWN, ["thing", id], id, thing));
        let cast = self.cast.iter().map(|(id, member)| looks!(appearance::SHOWN, ["cast", id], id, member));
        let classes =
            self.class.iter().map(|(id, class)| looks!(appearance::CLASS, ["class", id], id, class));
        places.chain(spots).chain(things).chain(cast).chain(classes)
    }

    pub(super) fn check_looks(&self, mistakes: &mut Mistakes) {
        for looks in self.looks() {
            if let Some(colour) = looks.colour.filter(|colour| !is_colour(colour)) {
                let mistake = mistakes.add(
                    Code::WrongType,
                    &looks.path.key("colour"),
                    format!("\"{colour}\" is not a colour"),
                );
                mistake.help(format!("write {}", Form::Colour.described()));
            }
        }
        for (id, member) in &self.cast {
            for (key, value) in &member.appearance {
                check_feature(&KeyPath::of(&["cast", id, "appearance", key]), key, value, mistakes);
            }
        }
        for (id, _) in self.cast.iter().filter(|(_, member)| member.build.len() > MAX_BUILD_PARAMS) {
            let message = format!("a character has at most {MAX_BUILD_PARAMS} parameters");
            mistakes
                .add(Code::OutOfRange, &KeyPath::of(&["cast", id, "build"]), message)
                .in_key()
                .help("remove some");
        }
    }
}

fn check_feature(path: &KeyPath, key: &str, value: &str, mistakes: &mut Mistakes) {
    let Some(feature) = FEATURES.iter().find(|feature| feature.key == key) else {
        mistakes
            .unknown(path, "key of an appearance", key, FEATURES.iter().map(|feature| feature.key))
            .in_key();
        return;
    };
    if !feature.allows(value) {
        let words = feature.words().map(|word| format!("\"{word}\""));
        let choices = Vec::from_iter(words.chain(feature.form.map(Form::described)));
        let meant = mistakes
            .slip(value, feature.words())
            .map_or("use".into(), |word| format!("did you mean \"{word}\"? Use"));
        mistakes
            .add(Code::UnknownName, path, format!("`{key}` cannot be \"{value}\""))
            .help(format!("{meant} {}", listed(&choices, "or")));
    }
}

impl Edition {
    /// All but the pictures themselves.
    pub(crate) fn appearances(&self) -> BTreeSet<Fact> {
        let keyed = |table: &str, id: &Name, key: &str, value: Term| {
            Fact::new(table, [id.into(), Term::atom(key), value])
        };
        let mut facts = BTreeSet::new();
        for looks in self.world.looks() {
            // A passage with a condition may give away what is yet to be found.
            let always = looks.look.iter().filter(|passage| passage.when.is_none());
            let look = Some(always.map(|passage| prose(&passage.text)).collect::<Vec<_>>().join(" "))
                .filter(|look| !look.is_empty());
            let picture = looks.picture.and_then(|path| self.pictures.get(path)).map(|picture| &picture.name);
            for (key, text) in [
                ("look", look.as_ref()),
                ("icon", looks.icon),
                ("colour", looks.colour),
                ("picture", picture),
            ] {
                facts.extend(text.map(|text| keyed(looks.table, looks.id, key, Term::text(text.as_str()))));
            }
        }
        for (id, member) in &self.world.cast {
            facts.insert(keyed(appearance::SHOWN, id, "body", Term::text(member.body())));
            let features = member.appearance.iter();
            facts.extend(
                features.map(|(key, value)| keyed(appearance::FEATURE, id, key, Term::text(value.as_str()))),
            );
            facts.extend(
                member
                    .build
                    .iter()
                    .map(|(param, value)| keyed(appearance::BUILD, id, param, Term::Int((*value).into()))),
            );
        }
        if self.world.day.is_some() {
            facts.extend(DaySpec::CLOCK.into_iter().filter_map(|action| {
                let ticks = self.world.action.get(action).and_then(|action| action.after).unwrap_or(0);
                let part = DaySpec::part_ended_by(action)?;
                Some(Fact::new(clock::LASTS, [Term::atom(part.name()), Term::Int(ticks.into())]))
            }));
        }
        let start = self.world.start.iter().chain(self.world.place.keys()).take(1);
        facts.extend(start.map(|start| Fact::new(appearance::START, [start.into()])));
        facts
    }
}
