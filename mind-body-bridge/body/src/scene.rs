//! The bridge's copy of the world's facts. It is asked for only once somebody wants to look.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use troupe_language::capitalised;
use troupe_logic::{Bindings, Fact, Facts, Knowledge, Name, Query, Term};
use troupe_model::render::perception::{PERCEIVES, VISITED};
use troupe_model::render::{Bearing, Entity, Params, appearance, clock};
use troupe_model::{Changes, Definitions, Id, Mood, Tick};

use crate::{Bodies, Body};

/// The facts that an entity has fields for, or that only the world has a use for.
const UNLISTED: [&str; 13] = [
    "annotated",
    "barred",
    "called",
    "door",
    "entrance",
    "exit",
    "icon",
    "in",
    "kind",
    "position",
    "spot",
    "way",
    "went",
];

/// The ways out that a player would be told of.
static EXITS: LazyLock<Query> = LazyLock::new(|| {
    let query = "way(Place, Way, To) ; door(Place, Way, Door), not hidden(Door), exit(Place, Way, To)";
    query.parse().expect("the bridge's own query is well formed")
});

#[derive(Clone, Default)]
pub(crate) enum SceneState {
    #[default]
    Unasked,
    /// The parts that have come so far.
    Loading(Vec<Fact>),
    Current(Scene),
}

#[derive(Clone, Default)]
pub(crate) struct Scene {
    pub facts: Facts,
    players: BTreeMap<Id, PlayerKnowledge>,
}

/// What the world has said that one player knows.
#[derive(Clone, Default)]
pub(crate) struct PlayerKnowledge {
    pub perceived: BTreeSet<Id>,
    /// The places that have gone out of the player's sight.
    pub visited: BTreeSet<Id>,
}

/// The player and the id in a fact about what a player knows.
pub(crate) fn perception(fact: &Fact) -> Option<(&Id, &Id)> {
    match fact.term().parts() {
        (PERCEIVES | VISITED, [Term::Atom(player), Term::Atom(id)]) => Some((player, id)),
        _ => None,
    }
}

/// The scene, with all that is needed to show it.
#[derive(Clone, Copy)]
pub(crate) struct SceneContext<'a> {
    pub scene: &'a Scene,
    pub definitions: &'a Definitions,
    pub bodies: &'a Bodies,
}

fn names_only(term: &Term, may_name: &impl Fn(&Id) -> bool) -> bool {
    term.as_atom().is_none_or(may_name) && term.args().iter().all(|arg| names_only(arg, may_name))
}

impl SceneState {
    pub fn current(&self) -> Option<&Scene> {
        if let Self::Current(scene) = self { Some(scene) } else { None }
    }

    pub fn load(&mut self, part: Vec<Fact>, last: bool) {
        let Self::Loading(facts) = self else { return };
        facts.extend(part);
        if last {
            let (known, facts): (Vec<_>, Vec<_>) =
                facts.drain(..).partition(|fact| perception(fact).is_some());
            let mut scene = Scene { facts: facts.into_iter().collect(), players: BTreeMap::new() };
            known.iter().for_each(|fact| scene.add(fact));
            *self = Self::Current(scene);
        }
    }

    pub fn change(&mut self, changes: &Changes) {
        let Self::Current(scene) = self else { return };
        changes.removed.iter().for_each(|fact| scene.remove(fact));
        changes.added.iter().for_each(|fact| scene.add(fact));
    }
}

impl Scene {
    fn add(&mut self, fact: &Fact) {
        let Some((player, id)) = perception(fact) else {
            self.facts.insert(fact.clone());
            return;
        };
        let PlayerKnowledge { perceived, visited } = self.players.entry(player.clone()).or_default();
        if fact.name() == VISITED { visited } else { perceived }.insert(id.clone());
    }

    fn remove(&mut self, fact: &Fact) {
        let Some((player, id)) = perception(fact) else {
            self.facts.remove(fact);
            return;
        };
        let knowledge = self.players.entry(player.clone()).or_default();
        knowledge.perceived.remove(id);
        if self.facts.has("kind", &[id.into(), Term::atom("place")]) {
            knowledge.visited.insert(id.clone());
        }
    }

    /// With no player, nothing is known.
    pub fn knowledge(&self, player: Option<&Id>) -> &PlayerKnowledge {
        static NOTHING: PlayerKnowledge =
            PlayerKnowledge { perceived: BTreeSet::new(), visited: BTreeSet::new() };
        player.and_then(|player| self.players.get(player)).unwrap_or(&NOTHING)
    }

    /// The facts that an entity lists, but for those with an atom that `may_name` rejects.
    pub fn listed_facts(&self, id: &Id, may_name: impl Fn(&Id) -> bool) -> Vec<String> {
        let listed = self.facts.about(id).filter(|fact| {
            !(UNLISTED.contains(&fact.name()) || fact.name().starts_with('$'))
                && fact.args().iter().all(|arg| names_only(arg, &may_name))
        });
        listed.map(|fact| Term::new(fact.name(), fact.args()[1..].iter().cloned()).to_string()).collect()
    }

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

    /// The tick at which the world sent it.
    pub fn fetched_at(&self) -> Option<Tick> {
        Some(Tick(self.facts.all(clock::NOW, 1).first()?.args()[0].as_int()?.try_into().ok()?))
    }

    /// The door in each way out of `place`, but for hidden ones.
    fn doors(&self, place: &Id) -> BTreeMap<Name, Id> {
        let doors = self.facts.with_first("door", 3, &place.into()).iter();
        let doors = doors.filter(|fact| !self.facts.has("hidden", &fact.args()[2..]));
        doors
            .filter_map(|fact| Some((fact.args()[1].as_atom()?.clone(), fact.args()[2].as_atom()?.clone())))
            .collect()
    }

    fn features(&self, person: &Id) -> BTreeMap<Name, Name> {
        let features = self.facts.with_first(appearance::FEATURE, 3, &person.into()).iter();
        features
            .filter_map(|fact| Some((fact.args()[1].as_atom()?.clone(), fact.args()[2].as_text()?.clone())))
            .collect()
    }

    pub fn picture(&self, name: &str) -> Option<&Name> {
        self.facts.with_first(appearance::PICTURE, 2, &Term::text(name)).first()?.args()[1].as_text()
    }

    fn keyed(&self, table: &str, id: &Id, key: &str) -> Option<&Name> {
        let facts = self.facts.with_first(table, 3, &id.into());
        facts.iter().find(|fact| fact.args()[1].as_atom().is_some_and(|own| own == key))?.args()[2].as_text()
    }
}

impl<'a> SceneContext<'a> {
    pub fn is_a(&self, id: &Id, class: &str) -> bool {
        Knowledge::new(&self.definitions.theory, &self.scene.facts).is_a(id, class)
    }

    pub fn is_person_or_thing(&self, id: &Id) -> bool {
        self.scene.facts.value("kind", id).is_some() && !self.is_a(id, "place") && !self.is_a(id, "spot")
    }

    pub fn body(&self, person: &Id) -> (Name, &'a Body) {
        static PLAIN: LazyLock<Body> = LazyLock::new(Body::default);
        let name =
            self.scene.keyed(appearance::SHOWN, person, "body").cloned().unwrap_or(Name::fixed("figure"));
        let body = self.bodies.get(&name).unwrap_or(&PLAIN);
        (name, body)
    }

    /// `None` for an id that is not a place, a spot, a thing or a person.
    pub fn entity(&self, id: &Id, mood: Option<&Mood>) -> Option<Entity> {
        let (scene, facts) = (self.scene, &self.scene.facts);
        let kinds =
            facts.with_first("kind", 2, &id.into()).iter().filter_map(|fact| fact.args()[1].as_atom());
        let mut classes: Vec<Name> = Vec::new();
        for class in kinds.flat_map(|kind| self.definitions.theory.ontology.lineage(kind)) {
            classes.extend((!classes.contains(class)).then(|| class.clone()));
        }
        let kind = ["player", "character", "place", "spot"]
            .into_iter()
            .find(|kind| classes.iter().any(|class| class == kind));
        let shown = |key| {
            let inherited = || classes.iter().find_map(|class| scene.keyed(appearance::CLASS, class, key));
            scene
                .keyed(appearance::SHOWN, id, key)
                .or_else(inherited)
                .map(Name::to_string)
                .unwrap_or_default()
        };
        let atom = |name| facts.value(name, id).and_then(Term::as_atom).cloned();
        let spot = atom("spot").filter(|_| atom("in").is_some());
        let position = facts.with_first("position", 3, &spot.as_ref().unwrap_or(id).into()).first();
        let paces = |index: usize| {
            position.and_then(|fact| fact.args()[index].as_int()?.try_into().ok()).unwrap_or(0)
        };
        let exits = (kind == Some("place")).then(|| {
            Knowledge::new(&self.definitions.theory, facts)
                .all(&EXITS, &Bindings::default().with("Place", id))
        });
        let exits = exits.and_then(Result::ok).into_iter().flatten();
        Some(Entity {
            id: classes.first().map(|_| id.clone())?,
            kind: kind.unwrap_or("thing"),
            name: facts.value("called", id).and_then(Term::as_text).unwrap_or(id).to_string(),
            look: shown("look"),
            holder: atom("in").unwrap_or_default(),
            at: (paces(1), paces(2)),
            spot: spot.unwrap_or_default(),
            facts: scene.listed_facts(id, |_| true),
            exits: exits
                .filter_map(|exit| {
                    Some((exit.get("Way")?.as_atom()?.clone(), exit.get("To")?.as_atom()?.clone()))
                })
                .collect(),
            doors: scene.doors(id),
            icon: shown("icon"),
            colour: shown("colour"),
            picture: Some(shown("picture"))
                .filter(|name| !name.is_empty())
                .map(|name| format!("/pictures/{name}"))
                .unwrap_or_default(),
            bearing: matches!(kind, Some("player" | "character")).then(|| {
                let (name, body) = self.body(id);
                let build = facts.with_first(appearance::BUILD, 3, &id.into()).iter();
                let build: Params = build
                    .filter_map(|fact| {
                        Some((fact.args()[1].as_atom()?.clone(), fact.args()[2].as_int()?.try_into().ok()?))
                    })
                    .collect();
                let bearing = body.bearing(&name, mood.cloned().unwrap_or_default(), &build);
                Bearing { appearance: scene.features(id), ..bearing }
            }),
            classes,
        })
    }
}
