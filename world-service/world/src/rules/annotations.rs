//! Which annotations hold in a place now, and the version that stands for them.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_logic::{Bindings, Fact, Name, Term};
use troupe_model::{Annotation, Changes, Event, Id, Mood, digest};

use super::{Changed, Situation};
use crate::compile::AnnotationRule;

impl<'a> Situation<'a> {
    /// The version is a digest of the content, so it needs no state and survives edits to the pack.
    pub fn annotations(&self, place: &Id) -> (i64, Vec<Arc<Annotation>>) {
        let (mut content, mut annotations) = (Vec::new(), Vec::new());
        let none = Bindings::default();
        for rule in self.annotation_rules(place).filter(|rule| self.holds(&rule.when, &none)) {
            content.extend(rule.digest.to_le_bytes());
            let mut annotation = rule.annotation.clone();
            for (when, behaviour) in &rule.behaviours {
                let holds = self.holds(when, &none);
                content.push(holds.into());
                annotation.behaviours.extend(holds.then(|| behaviour.clone()));
            }
            annotations.push(Arc::new(annotation));
        }
        for (thing, feels) in self.emotive_things(place) {
            content.extend(serde_json::to_vec(&(&thing, feels)).unwrap_or_default());
            let annotation =
                Annotation::new(format!("thing.{thing}"), Term::new("emotion", [Term::Atom(thing)]));
            annotations.push(Arc::new(Annotation { feels: feels.clone(), ..annotation }));
        }
        // Within 2^53, so that any JSON reader keeps it whole.
        ((digest(&[&content]) >> 11) as i64, annotations)
    }

    /// Each unsolved puzzle of `place`, with its state. A later state has a greater number.
    pub(super) fn puzzles(&self, place: &Id) -> Vec<(usize, Name, Name)> {
        let states = self.annotation_rules(place).enumerate().filter_map(|(rank, rule)| {
            let ("problem", [Term::Atom(name), Term::Atom(state), _]) = rule.annotation.what.parts() else {
                return None;
            };
            self.holds(&rule.when, &Bindings::default()).then(|| (rank, name.clone(), state.clone()))
        });
        states.collect()
    }

    /// The classes that tell witnesses how an event has helped with the puzzles that were as `before` says.
    pub(super) fn progress(&self, place: &Id, before: &[(usize, Name, Name)]) -> Vec<Name> {
        let after = if before.is_empty() { Vec::new() } else { self.puzzles(place) };
        let classes = before.iter().filter_map(|(rank, name, state)| {
            let step = match after.iter().find(|(_, other, _)| other == name) {
                Some((later, ..)) => (later > rank).then_some(Event::ADVANCES)?,
                None => Event::SOLVES,
            };
            Some(format!("{step}.{name}.{state}").into())
        });
        classes.collect()
    }

    fn annotation_rules(&self, place: &Id) -> impl Iterator<Item = &'a Arc<AnnotationRule>> + use<'a> {
        let rules = &self.compiled.annotations;
        rules.by_place.get(place).into_iter().flatten().chain(&rules.everywhere)
    }

    fn has_emotive_things(&self) -> bool {
        !(self.compiled.annotations.by_thing.is_empty() && self.compiled.annotations.by_class.is_empty())
    }

    /// The things on show in `place` that move those who see them.
    fn emotive_things(&self, place: &Id) -> Vec<(Id, &'a Mood)> {
        if !self.has_emotive_things() {
            return Vec::new();
        }
        let (rules, ontology) = (&self.compiled.annotations, &self.compiled.definitions.theory.ontology);
        let shown = self.ids(&self.compiled.queries.shows, &Bindings::default().with("Place", place), "What");
        let feels = |id: &Id| {
            let kinds = self
                .state
                .facts
                .with_first("kind", 2, &id.into())
                .iter()
                .filter_map(|kind| kind.args()[1].as_atom());
            rules.by_thing.get(id).or_else(|| {
                kinds.flat_map(|kind| ontology.lineage(kind)).find_map(|class| rules.by_class.get(class))
            })
        };
        shown.into_iter().filter_map(|id| Some((id.clone(), feels(&id)?))).collect()
    }

    /// Brings `annotated(Place, Version)` up to date for each place that `changes` may affect.
    pub(super) fn version_annotations(&self, changes: &Changes, changed: &Changed, following: &mut Changes) {
        let watching = changed
            .iter()
            .flatten()
            .filter_map(|topic| self.compiled.annotations.watching.get(topic))
            .flatten();
        let mut places: BTreeSet<&Id> = watching.clone().flatten().collect();
        if changed.is_none() || watching.clone().any(Option::is_none) {
            places.extend(self.state.facts.subjects("kind", &"place".into()));
        }
        if self.has_emotive_things() {
            places
                .extend(changes.iter().flat_map(Fact::args).filter_map(|arg| self.place_of(arg.as_atom()?)));
        }
        for place in places {
            let current = Fact::new("annotated", [place.into(), Term::Int(self.annotations(place).0)]);
            if !self.state.facts.contains(&current) {
                following.removed.extend_from_slice(self.state.facts.with_first(
                    "annotated",
                    2,
                    &place.into(),
                ));
                following.added.push(current);
            }
        }
    }
}
