//! Compiles places, things and characters into names, descriptions and the facts at the start.

use std::collections::{BTreeMap, BTreeSet};

use troupe_diagnostics::{Code, KeyPath, Short};
use troupe_language::{Article, Noun, capitalised, name_words, spaced};
use troupe_logic::{Fact, Name, Ontology, Query, Term};
use troupe_model::Id;
use troupe_model::text::clean;
use troupe_vocabulary::{Compiler, Reader};

use crate::rules::MAX_CONTAINMENT;
use crate::spec::{ExitSpec, Passage, ThingSpec, WorldSpec};

/// The things that a place may start with, at any depth. A mind keeps all that it perceives, and must still fit
/// in a checkpoint.
const MAX_THINGS_IN_A_PLACE: usize = 10_000;

/// A place, a thing or a character, or a new thing of some class.
#[derive(Debug, Clone)]
pub(crate) struct Entity {
    pub noun: Noun,
    /// The words of its name, and then of each other name.
    pub names: Vec<Vec<String>>,
    pub look: Vec<(Query, String)>,
    pub known: Vec<(Query, String)>,
    /// Facts about it at the start, each without its first argument.
    traits: Vec<Term>,
}

impl Entity {
    pub fn facts(&self, id: &Id) -> impl Iterator<Item = Fact> {
        self.traits.iter().map(move |fact| {
            Fact::new(fact.parts().0, [id.into()].into_iter().chain(fact.args().iter().cloned()))
        })
    }
}

pub(super) struct CompiledEntities {
    pub start: Id,
    pub facts: BTreeSet<Fact>,
    pub entities: BTreeMap<Id, Entity>,
    pub classes: BTreeMap<Name, Entity>,
    pub spots: BTreeMap<Id, Id>,
}

pub(super) fn populate(compiler: &mut Compiler<'_>, spec: &WorldSpec) -> CompiledEntities {
    let mut all = EntityCompiler { compiler, spec, facts: BTreeSet::new(), entities: BTreeMap::new() };
    let start = all.start();
    let classes = all.classes();
    for (id, place) in &spec.place {
        let path = KeyPath::of(&["place", id]);
        let name = place.name.clone().unwrap_or_else(|| spaced(id));
        let article = place.article.or((!name.starts_with(char::is_uppercase)).then_some(Article::The));
        let thing = ThingSpec {
            name: Some(name),
            article,
            look: place.look.clone(),
            known: place.known.clone(),
            facts: place.facts.clone(),
            ..ThingSpec::default()
        };
        all.add(&path, id, &thing, &["place".into()], &classes);
        for (way, exit) in &place.exits {
            all.exit(&path.key("exits").key(way), id, way, exit);
        }
    }
    let spots = all.spots(&classes);
    let mut names = BTreeMap::new();
    for (id, member) in &spec.cast {
        let path = KeyPath::of(&["cast", id]);
        let name = member.name.clone().unwrap_or_else(|| capitalised(&spaced(id)));
        let (also, look, facts) = (member.also.clone(), member.look.clone(), member.facts.clone());
        // Many scripts have no capitals, so a character's name is proper unless it is in small letters.
        let article = (!name.starts_with(char::is_lowercase)).then_some(Article::None);
        let thing = ThingSpec {
            name: Some(name),
            article,
            also,
            look,
            facts,
            known: member.known.clone(),
            plural: Some(false),
            ..ThingSpec::default()
        };
        all.add(&path, id, &thing, &["character".into()], &classes);
        if let Some(other) =
            all.entities.get(id).and_then(|entity| names.insert(entity.noun.name.clone(), id))
        {
            let message = format!("\"{id}\" has the same name as \"{other}\"");
            all.compiler
                .mistakes
                .add(Code::Clash, &path, message)
                .in_key()
                .help("give one of them its own `name`");
        }
        let place = member.place.as_ref().map_or(&start, |place| all.place(&path.key("in"), place));
        all.state("in", [id, place]);
        let entrance = spec.place.get(place).and_then(|place| place.spot.keys().next());
        member.spot.iter().chain(entrance).take(1).for_each(|spot| all.stand(&path, id, Some(place), spot));
        all.state("pronoun", [id, &member.pronoun.forms().subject.into()]);
        let (least, most) = troupe_model::Trait::STATUS;
        if member.status.is_some_and(|rank| !(least..=most).contains(&rank)) {
            let message = format!("a status is from {least} to {most}");
            all.compiler.mistakes.add(Code::OutOfRange, &path.key("status"), message);
        }
        all.facts.extend(member.status.map(|rank| Fact::new("status", [id.into(), Term::Int(rank.into())])));
        member.role.iter().filter(|role| !role.is_empty()).for_each(|role| all.state("role", [id, role]));
    }
    for (id, thing) in &spec.thing {
        let path = KeyPath::of(&["thing", id]);
        all.check_classes(&path, &thing.is);
        let usual = ["thing".into()];
        all.add(&path, id, thing, if thing.is.is_empty() { &usual } else { &thing.is }, &classes);
        if let Some(holder) = &thing.holder {
            all.contain(&path.key("in"), id, holder);
        }
        thing.spot.iter().for_each(|spot| all.stand(&path, id, thing.holder.as_ref(), spot));
    }
    all.occasions(&classes);
    all.check_crowding();
    for (index, text) in spec.facts.iter().enumerate() {
        let path = KeyPath::of(&["facts"]).index(index);
        for fact in all.ground(&path, text) {
            all.compiler.goal(&path, text, fact.term());
            all.facts.insert(fact);
        }
    }
    all.daily_life(&spots);
    CompiledEntities { start, facts: all.facts, entities: all.entities, classes, spots }
}

pub(super) struct EntityCompiler<'a, 'b> {
    pub compiler: &'a mut Compiler<'b>,
    pub spec: &'a WorldSpec,
    pub facts: BTreeSet<Fact>,
    entities: BTreeMap<Id, Entity>,
}

impl EntityCompiler<'_, '_> {
    pub fn state<const N: usize>(&mut self, name: &str, args: [&Name; N]) {
        self.facts.insert(Fact::new(name, args.map(Term::from)));
    }

    fn start(&mut self) -> Id {
        let (path, first) = (KeyPath::of(&["start"]), self.spec.place.keys().next());
        match (&self.spec.start, first) {
            (Some(start), _) => return self.place(&path, start).clone(),
            (None, None) => {
                let mistake = self.compiler.mistakes.add(
                    Code::Missing,
                    &KeyPath::of(&["place"]),
                    "this world has no place",
                );
                mistake.help("add a table such as [place.hall]; to check a character's file, bring it into a world with --with");
            }
            (None, Some(first)) if self.spec.place.len() > 1 => {
                let (path, message) =
                    (KeyPath::of(&["place", first]), "there are several places, and none is the start");
                self.compiler
                    .mistakes
                    .add(Code::Missing, &path, message)
                    .in_key()
                    .help(format!("write `start = \"{first}\"` at the top of a file"));
            }
            (None, Some(_)) => {}
        }
        first.cloned().unwrap_or_default()
    }

    fn place<'p>(&mut self, path: &KeyPath, id: &'p Id) -> &'p Id {
        check_place(self.compiler, self.spec, path, id);
        id
    }

    fn check_classes(&mut self, path: &KeyPath, classes: &[Name]) {
        for (index, class) in classes.iter().enumerate() {
            self.compiler.class(&path.key("is").index(index), class, class);
        }
    }

    /// Each class as a new thing of it starts, with what it inherits.
    fn classes(&mut self) -> BTreeMap<Name, Entity> {
        let ontology = &self.compiler.definitions.theory.ontology;
        let mut own = BTreeMap::new();
        for (name, class) in &self.spec.class {
            let path = KeyPath::of(&["class", name]);
            self.check_classes(&path, &class.is);
            if ontology.is_cyclic(name) {
                let message = format!("\"{name}\" is a kind of itself");
                self.compiler
                    .mistakes
                    .add(Code::Cycle, &path.key("is"), message)
                    .help("a class's `is` names only classes above it");
            } else if ontology.is_too_deep(name) {
                let message = format!("\"{name}\" has more than {} classes above it", Ontology::MAX_ABOVE);
                self.compiler
                    .mistakes
                    .add(Code::OutOfRange, &path.key("is"), message)
                    .help("join some of them");
            }
            if class.holder.is_some() || class.spot.is_some() {
                self.compiler
                    .mistakes
                    .add(Code::Clash, &path.key("in"), "a class is not in any place")
                    .help("give each thing its own `in`");
            }
            own.insert(name.clone(), self.entity(&path, name, class));
        }
        let inherited = own.iter().map(|(name, entity)| {
            let mut entity = entity.clone();
            for above in ontology.lineage(name)[1..].iter().filter_map(|above| own.get(above)) {
                inherit(&mut entity, above);
            }
            (name.clone(), entity)
        });
        inherited.collect()
    }

    pub fn add(
        &mut self,
        path: &KeyPath,
        id: &Id,
        spec: &ThingSpec,
        kinds: &[Name],
        classes: &BTreeMap<Name, Entity>,
    ) {
        let mut entity = self.entity(path, id, spec);
        for kind in kinds {
            self.state("kind", [id, kind]);
            classes.get(kind).into_iter().for_each(|class| inherit(&mut entity, class));
        }
        self.facts.extend(entity.facts(id));
        if self.entities.insert(id.clone(), entity).is_some() {
            let help = "places, things and characters share one set of ids; rename one";
            self.compiler
                .mistakes
                .add(Code::DefinedTwice, path, format!("the id \"{id}\" is used twice"))
                .in_key()
                .help(help);
        }
    }

    fn entity(&mut self, path: &KeyPath, id: &Id, spec: &ThingSpec) -> Entity {
        self.compiler.id(path, id);
        let name = clean(&spec.name.clone().unwrap_or_else(|| spaced(id)));
        if name_words(&name).is_empty() {
            self.compiler
                .mistakes
                .add(Code::Missing, &path.key("name"), "this name has no word in it")
                .help("write what players call it");
        }
        let noun = Noun::new(&name, spec.article, spec.plural);
        let names = [name.as_str(), id]
            .into_iter()
            .chain(spec.also.iter().map(String::as_str))
            .map(name_words)
            .collect();
        let mut traits = vec![Term::new("called", [Term::text(noun.definite())])];
        for (index, text) in spec.facts.iter().enumerate() {
            let path = path.key("facts").index(index);
            for fact in self.ground(&path, text) {
                let whole =
                    Term::new(fact.name(), [Term::var("_")].into_iter().chain(fact.args().iter().cloned()));
                self.compiler.goal(&path, text, &whole);
                if let ("game", [_, Term::Atom(game)]) = whole.parts()
                    && !troupe_games::NAMES.contains(&game.as_str())
                {
                    self.compiler
                        .mistakes
                        .unknown(&path, "game", game, troupe_games::NAMES)
                        .at_word(text, game);
                }
                if let ("in", [_, holder]) = whole.parts() {
                    self.compiler
                        .mistakes
                        .add(Code::Clash, &path, "where a thing is has a key of its own")
                        .help(format!("write `in = \"{holder}\"`"));
                }
                traits.push(fact.term().clone());
            }
        }
        let (look, known) =
            (self.look(&path.key("look"), &spec.look), self.look(&path.key("known"), &spec.known));
        Entity { noun, names, look, known, traits }
    }

    fn look(&mut self, path: &KeyPath, passages: &[Short<Passage>]) -> Vec<(Query, String)> {
        let compiled = passages.iter().enumerate().map(|(index, passage)| {
            if passage.when.is_some() && passage.text.is_empty() {
                self.compiler
                    .mistakes
                    .add(Code::Missing, &path.index(index), "this passage has no words")
                    .help("give it `text`");
            }
            let when = self.compiler.condition(
                &path.index(index).key("when"),
                passage.when.as_deref(),
                Reader::World,
            );
            (when, prose(&passage.text))
        });
        compiled.collect()
    }

    fn ground(&mut self, path: &KeyPath, text: &str) -> Vec<Fact> {
        let Some(term) = self.compiler.term(path, text) else { return Vec::new() };
        self.compiler
            .seen
            .stated
            .extend(term.conjuncts().iter().filter_map(|fact| Some((path.clone(), fact.name()?.clone()))));
        let facts = term.conjuncts().iter().filter_map(|term| {
            let fact = Fact::try_from(term.clone()).and_then(|fact| match fact.name() {
                "not" => Err("only what is true is stated".into()),
                _ => Ok(fact),
            });
            let help = "write facts such as `open` or `colour(red)`, with small letters";
            fact.map_err(|message| _ = self.compiler.mistakes.add(Code::RuleSyntax, path, message).help(help))
                .ok()
        });
        facts.collect()
    }

    fn contain(&mut self, path: &KeyPath, id: &Id, holder: &Id) {
        let spec = self.spec;
        let chain = std::iter::successors(Some(holder), |holder| spec.thing.get(*holder)?.holder.as_ref());
        if !(spec.place.contains_key(holder)
            || spec.thing.contains_key(holder)
            || spec.cast.contains_key(holder))
        {
            let known = spec.place.keys().chain(spec.thing.keys()).chain(spec.cast.keys());
            self.compiler.mistakes.unknown(
                path,
                "place, thing or character",
                holder,
                known.map(Name::as_str),
            );
        } else if chain.clone().take(MAX_CONTAINMENT).any(|above| above == id) {
            self.compiler
                .mistakes
                .add(Code::Cycle, path, format!("\"{id}\" is inside itself"))
                .help("put one of these things in a place");
        } else if chain.take(MAX_CONTAINMENT + 1).count() > MAX_CONTAINMENT && !self.is_in_ring(holder) {
            self.compiler
                .mistakes
                .add(Code::OutOfRange, path, format!("\"{id}\" is more than {MAX_CONTAINMENT} things deep"))
                .help("put one of these things in a place");
        } else {
            self.state("in", [id, holder]);
        }
    }

    fn check_crowding(&mut self) {
        let (spec, mut counts) = (self.spec, BTreeMap::<&Id, usize>::new());
        let holder = |id: &Id| {
            spec.thing
                .get(id)
                .map_or_else(|| spec.cast.get(id)?.place.as_ref(), |thing| thing.holder.as_ref())
        };
        for id in spec.thing.keys() {
            let outermost = std::iter::successors(holder(id), |id| holder(id)).take(MAX_CONTAINMENT).last();
            let Some(place) = outermost else { continue };
            let count = counts.entry(place).or_default();
            *count += 1;
            if *count == MAX_THINGS_IN_A_PLACE + 1 {
                let message = format!("\"{place}\" has more than {MAX_THINGS_IN_A_PLACE} things in it");
                let path = KeyPath::of(&["thing", id, "in"]);
                self.compiler
                    .mistakes
                    .add(Code::OutOfRange, &path, message)
                    .help("put some in another place");
            }
        }
    }

    /// Whether it is, or is inside, something that is reported as inside itself.
    fn is_in_ring(&self, id: &Id) -> bool {
        let mut seen = BTreeSet::new();
        let chain = std::iter::successors(Some(id), |id| self.spec.thing.get(*id)?.holder.as_ref());
        chain.take(MAX_CONTAINMENT + 1).any(|id| !seen.insert(id))
    }

    fn exit(&mut self, path: &KeyPath, from: &Id, way: &Name, exit: &ExitSpec) {
        self.compiler.id(path, way);
        if exit.to.is_empty() {
            self.compiler.mistakes.add(Code::Missing, path, "this exit leads nowhere").help("give it `to`");
            return;
        }
        self.place(&path.key("to"), &exit.to);
        self.compiler.condition(&path.key("when"), exit.when.as_deref(), Reader::World);
        self.state("exit", [from, way, &exit.to]);
        // The others are rules. Facts are indexed, so a place can have thousands of these.
        if exit.when.is_none() && exit.door.is_none() {
            self.state("way", [from, way, &exit.to]);
        }
        if let Some(text) = &exit.otherwise {
            self.facts.insert(Fact::new("barred", [from.into(), way.into(), Term::text(prose(text))]));
        }
        match &exit.door {
            Some(door) if self.spec.thing.contains_key(door) => self.state("door", [from, way, door]),
            Some(door) => drop(self.compiler.mistakes.unknown(
                &path.key("door"),
                "thing",
                door,
                self.spec.thing.keys().map(Name::as_str),
            )),
            None => {}
        }
    }
}

fn inherit(entity: &mut Entity, class: &Entity) {
    // What it states itself, such as its own colour, stands in for the class's.
    let new = class
        .traits
        .iter()
        .filter(|fact| !entity.traits.iter().any(|own| own.predicate() == fact.predicate()));
    entity.traits.extend(new.cloned().collect::<Vec<_>>());
    if entity.look.is_empty() {
        entity.look.clone_from(&class.look);
    }
    entity
        .known
        .extend(class.known.iter().filter(|fact| !entity.known.contains(fact)).cloned().collect::<Vec<_>>());
}

pub(super) fn check_place(compiler: &mut Compiler<'_>, spec: &WorldSpec, path: &KeyPath, id: &Id) {
    if !spec.place.contains_key(id) {
        compiler.mistakes.unknown(path, "place", id, spec.place.keys().map(Name::as_str));
    }
}

/// An author's text as it is shown: lines run on, and a blank line starts a paragraph.
pub(crate) fn prose(text: &str) -> String {
    let paragraphs = text
        .split("\n\n")
        .map(|paragraph| clean(&paragraph.split_whitespace().collect::<Vec<_>>().join(" ")));
    paragraphs.filter(|paragraph| !paragraph.is_empty()).collect::<Vec<_>>().join("\n")
}
