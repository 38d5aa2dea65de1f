//! What engines have added to a pack and taken from it. It outlasts edits to the pack.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Short, Shorthand};
use troupe_logic::Name;
use troupe_model::{Addition, Change, Id, SpecJson};

use crate::Edition;
use crate::spec::{CastSpec, ExitSpec, Passage, PlaceSpec, SpotSpec, ThingSpec, WorldSpec};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Amendments {
    pub added: IndexMap<Id, Addition>,
    /// The pack's own. Its rules may still name them, so they keep their tables and lose their facts.
    pub removed: BTreeSet<Id>,
    bodies: BTreeMap<Id, Name>,
}

impl WorldSpec {
    pub(crate) fn has(&self, id: &Id) -> bool {
        self.place.contains_key(id)
            || self.thing.contains_key(id)
            || self.cast.contains_key(id)
            || self.place.values().any(|place| place.spot.contains_key(id))
    }
}

impl Amendments {
    pub fn apply(&mut self, change: &Change, pack: &WorldSpec) {
        for id in &change.remove {
            self.bodies.remove(id);
            self.added.retain(|other, addition| {
                other != id && !(addition.kind == "spot" && addition.holder.as_ref() == Some(id))
            });
            self.removed.extend(pack.has(id).then(|| id.clone()));
        }
        self.added.extend(change.add.iter().map(|addition| (addition.id.clone(), addition.clone())));
        self.bodies.extend(change.bodies.clone());
    }

    /// The pack as amended. What refers to something that has since gone just loses the reference.
    pub fn over(&self, pack: &Arc<Edition>) -> Arc<Edition> {
        if self.added.is_empty() && self.removed.is_empty() && self.bodies.is_empty() {
            return pack.clone();
        }
        let mut edition = (**pack).clone();
        let of_kind = |kind: &'static str| {
            self.added.values().filter(move |new| new.kind == kind && !pack.world.has(&new.id))
        };
        let world = &mut edition.world;
        world.start = world.start.take().or(world.place.keys().next().cloned());
        for new in of_kind("place") {
            let (name, look, icon, colour) = looks(new);
            world
                .place
                .insert(new.id.clone(), PlaceSpec { name, look, icon, colour, ..PlaceSpec::default() });
        }
        for new in of_kind("place") {
            let out = new.exits.iter().map(|(way, to)| (&new.id, way, to));
            for (from, way, to) in out.chain(new.ways_in.iter().map(|(from, way)| (from, way, &new.id))) {
                if world.place.contains_key(to)
                    && !self.removed.contains(to)
                    && let Some(from) = world.place.get_mut(from)
                {
                    from.exits.retain(|other, exit| other != way || !self.removed.contains(&exit.to));
                    from.exits.entry(way.clone()).or_insert(Short(ExitSpec::from_text(to.to_string())));
                }
            }
        }
        for new in of_kind("spot") {
            let ((name, look, icon, colour), at) = (looks(new), vec![new.at.0, new.at.1]);
            if let Some(place) = new.holder.as_ref().and_then(|place| world.place.get_mut(place)) {
                place
                    .spot
                    .insert(new.id.clone(), SpotSpec { at, name, look, icon, colour, ..SpotSpec::default() });
            }
        }
        // Where a thing or a character is, is a fact like any other, and no part of its table.
        for new in of_kind("thing") {
            let (name, look, icon, colour) = looks(new);
            world.thing.insert(
                new.id.clone(),
                ThingSpec { name, look, icon, colour, is: new.classes.clone(), ..ThingSpec::default() },
            );
        }
        for new in of_kind("character") {
            let (name, look, icon, colour) = looks(new);
            let model =
                new.like.as_ref().and_then(|like| pack.world.cast.get(like)).cloned().unwrap_or_default();
            let (role, body) = (new.classes.clone(), new.body.clone().or(model.body));
            let member = CastSpec {
                name,
                look,
                icon,
                colour,
                appearance: new.appearance.clone(),
                role,
                body,
                pronoun: model.pronoun,
                build: model.build,
                ..CastSpec::default()
            };
            world.cast.insert(new.id.clone(), member);
            let spec_json = new.like.as_ref().and_then(|like| pack.characters.get(like));
            edition.characters.insert(new.id.clone(), spec_json.cloned().unwrap_or(SpecJson("{}".into())));
        }
        for (id, body) in &self.bodies {
            world.cast.entry(id.clone()).and_modify(|member| member.body = Some(body.clone()));
        }
        Arc::new(edition)
    }
}

fn looks(new: &Addition) -> (Option<String>, Vec<Short<Passage>>, Option<String>, Option<String>) {
    let look = new.look.iter().map(|look| Short(Passage::from_text(look.clone())));
    (new.name.clone(), look.collect(), new.icon.clone(), new.colour.clone())
}
