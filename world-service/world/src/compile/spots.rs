//! Compiles spots: the positions within a place.

use std::collections::BTreeMap;

use troupe_diagnostics::{Code, KeyPath};
use troupe_language::{Article, spaced};
use troupe_logic::{Fact, Name, Term};
use troupe_model::Id;

use super::entities::{Entity, EntityCompiler};
use crate::spec::{SpotSpec, ThingSpec};

const FURTHEST_PACES: i64 = 100_000;

impl EntityCompiler<'_, '_> {
    /// Returns the place of each.
    pub(super) fn spots(&mut self, classes: &BTreeMap<Name, Entity>) -> BTreeMap<Id, Id> {
        let mut places = BTreeMap::new();
        for (place, spec) in &self.spec.place {
            for (id, spot) in &spec.spot {
                self.spot(&KeyPath::of(&["place", place, "spot", id]), id, spot, classes);
                self.state("in", [id, place]);
                places.insert(id.clone(), place.clone());
            }
            spec.spot.keys().take(1).for_each(|first| self.state("entrance", [place, first]));
        }
        places
    }

    fn spot(&mut self, path: &KeyPath, id: &Id, spec: &SpotSpec, classes: &BTreeMap<Name, Entity>) {
        let name = spec.name.clone().unwrap_or_else(|| spaced(id));
        let thing = ThingSpec {
            article: spec.article.or((!name.starts_with(char::is_uppercase)).then_some(Article::The)),
            name: Some(name),
            also: spec.also.clone(),
            look: spec.look.clone(),
            facts: spec.facts.clone(),
            ..ThingSpec::default()
        };
        self.add(path, id, &thing, &["spot".into()], classes);
        let mut say = |name: &str, args: Vec<Term>| {
            self.facts.insert(Fact::new(name, [id.into()].into_iter().chain(args)))
        };
        say("preposition", vec![Term::text(spec.stand.as_deref().unwrap_or("at"))]);
        spec.icon.iter().for_each(|icon| _ = say("icon", vec![Term::text(icon.as_str())]));
        for (index, temper) in spec.mood.iter().enumerate() {
            self.compiler.temper(&path.key("mood").index(index), temper, false);
            say("suits", vec![temper.into()]);
        }
        if let [x, y] = spec.at[..] {
            [x, y].iter().for_each(|paces| {
                self.compiler.mistakes.check_range(&path.key("at"), *paces, -FURTHEST_PACES..=FURTHEST_PACES)
            });
            say("position", vec![Term::Int(x.into()), Term::Int(y.into())]);
        } else {
            let mistake = self.compiler.mistakes.add(
                Code::Missing,
                &path.key("at"),
                "a spot needs a position of two numbers",
            );
            mistake.help("write its paces east and south, such as `at = [10, 25]`");
        }
    }

    /// Puts a thing or a character at a spot of the place that holds it.
    pub(super) fn stand(&mut self, path: &KeyPath, id: &Id, holder: Option<&Id>, spot: &Id) {
        let spots = holder
            .and_then(|holder| self.spec.place.get(holder))
            .into_iter()
            .flat_map(|place| place.spot.keys());
        match spots.clone().any(|known| known == spot) {
            true => self.state("spot", [id, spot]),
            false => drop(self.compiler.mistakes.unknown(
                &path.key("spot"),
                "spot of its place",
                spot,
                spots.map(Name::as_str),
            )),
        }
    }
}
