//! The bridge's copy of the world's facts. It is asked for only once somebody wants to look.

use troupe_logic::{Fact, Facts, Name, Term};
use troupe_model::text::capitalised;
use troupe_model::{Changes, Id};

#[derive(Default)]
pub(crate) enum Spectating {
    #[default]
    Unasked,
    /// The parts that have come so far.
    Loading(Vec<Fact>),
    Current(Scene),
}

pub(crate) struct Scene {
    pub facts: Facts,
}

impl Spectating {
    pub fn scene(&self) -> Option<&Scene> {
        if let Self::Current(scene) = self { Some(scene) } else { None }
    }

    pub fn load(&mut self, part: Vec<Fact>, last: bool) {
        let Self::Loading(facts) = self else { return };
        facts.extend(part);
        if last {
            *self = Self::Current(Scene { facts: facts.drain(..).collect() });
        }
    }

    pub fn change(&mut self, changes: &Changes) {
        let Self::Current(Scene { facts }) = self else { return };
        changes.removed.iter().for_each(|fact| _ = facts.remove(fact));
        changes.added.iter().for_each(|fact| _ = facts.insert(fact.clone()));
    }
}

impl Scene {
    pub fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Id> {
        self.facts.subjects("kind", &Name::fixed(kind))
    }

    pub fn place_of<'a>(&'a self, id: &'a Id) -> Option<&'a Id> {
        std::iter::successors(Some(id), |id| self.facts.value("in", id)?.as_atom()).take(65).skip(1).last()
    }

    /// Its name, to start a sentence with.
    pub fn name(&self, id: &Id) -> String {
        capitalised(self.facts.value("called", id).and_then(Term::as_text).unwrap_or(id))
    }
}
