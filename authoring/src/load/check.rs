//! Lets each core read and check its part of the tree, and checks what spans them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use troupe_body::Bodies;
use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_logic::Name;
use troupe_mind::faculty::{Faculty, standard};
use troupe_mind::{MindFormat, MindSpec, Persona};
use troupe_model::{Direction, Id, SpecJson};
use troupe_pack::Pack;
use troupe_vocabulary::{Compiler, Seen};
use troupe_world::spec::WorldSpec;
use troupe_world::{CompiledPack, Edition};

use super::source::Source;
use super::{doubts, fallback, pictures};
use crate::TestSpec;
use crate::character::Character;

/// A character's tables travel in one message, along with its checkpoint.
const MAX_SPEC_BYTES: usize = 1 << 20;

/// The tables that are not the world's.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Others {
    /// [`Minds`] reads what is in it.
    stock: IgnoredAny,
    body: Bodies,
    test: IndexMap<Name, TestSpec>,
}

/// The minds of the cast and of the stock character, as written.
struct Minds {
    cast: IndexMap<Id, MindSpec>,
    stock: MindSpec,
}

impl Minds {
    fn read(pack: &mut Pack, format: &MindFormat, world: &WorldSpec) -> Self {
        let cast = world.cast.keys().map(|id| (id.clone(), format.read(pack, &KeyPath::of(&["cast", id]))));
        Self { cast: cast.collect(), stock: format.read(pack, &KeyPath::of(&["stock"])) }
    }
}

/// The cast's minds, compiled.
#[derive(Default)]
pub struct Personas(pub BTreeMap<Id, Arc<Persona>>);

impl Personas {
    pub fn vet(&self, character: &Id, direction: &Direction) -> Result<(), String> {
        self.0
            .get(character)
            .map_or(Ok(()), |persona| persona.vet(&format!("\"{character}\""), &direction.demand))
    }
}

pub(super) struct Checked {
    pub edition: Edition,
    pub compiled: CompiledPack,
    pub cast: Personas,
    pub tests: IndexMap<Name, TestSpec>,
    pub doubts: Mistakes,
}

pub(super) fn check(pack: &mut Pack, source: &Source, faculties: &[Box<dyn Faculty>]) -> Checked {
    let (root, format) = (KeyPath::default(), MindFormat::new(faculties));
    let (own_world, others, mut written) = loop {
        let (world, others): (WorldSpec, Others) = (pack.read(&root), pack.read(&root));
        let written = Minds::read(pack, &format, &world);
        if !pack.report_unknown_keys() {
            break (world, others, written);
        }
    };
    // The pack is checked with its fallbacks, and stored apart from them. The tree gets them only so that
    // mistakes and `why` can say where they were written.
    let (library, own_stock, mut world) = (fallback::library(), json(&written.stock), own_world.clone());
    let mut stock = own_stock.clone();
    library.supply(&mut world, &mut stock);
    if let Ok(stock) = serde_json::from_str(&stock.0) {
        written.stock = stock;
    }
    fallback::copy_into(pack, |_| true);
    let mut mistakes = Mistakes::default();
    let compiled = CompiledPack::compile(&world, &mut mistakes);
    compiled.check_rules_end(&world, &mut mistakes);
    let specs = specs(&written.cast);
    let (minds, cast) = check_minds(&compiled, &format, &written, &specs, &mut mistakes);
    let sources: Vec<Name> =
        standard().iter().chain(faculties).flat_map(|faculty| faculty.sources()).collect();
    for (name, test) in &others.test {
        test.check(&KeyPath::of(&["test", name]), &compiled, &cast, &sources, &mut mistakes);
    }
    for (path, character, direction) in compiled.directions() {
        if let Err(why) = cast.vet(character, direction) {
            mistakes.refused(Code::Direction, path, &why);
        }
    }
    for (name, body) in &others.body {
        body.check(&KeyPath::of(&["body", name]), &compiled.definitions, &mut mistakes);
    }
    for (id, member) in world.cast.iter().filter(|(_, member)| !others.body.contains_key(&member.body())) {
        mistakes.unknown(
            &KeyPath::of(&["cast", id, "body"]),
            "body",
            &member.body(),
            others.body.keys().map(Name::as_str),
        );
    }
    let pictures = pictures::read(&world, source, &mut mistakes);
    let mut spec_json = |path: &[&str], spec_json: SpecJson| {
        if spec_json.0.len() > MAX_SPEC_BYTES {
            let message = format!("this comes to more than {} MiB", MAX_SPEC_BYTES >> 20);
            mistakes
                .add(Code::OutOfRange, &KeyPath::of(path), message)
                .in_key()
                .help("give it fewer lines or behaviours");
        }
        spec_json
    };
    let characters =
        specs.into_iter().map(|(id, own)| (id.clone(), spec_json(&["cast", &id], own))).collect();
    let (stock, bodies) = (spec_json(&["stock"], own_stock), spec_json(&["body"], json(&others.body)));
    pack.report(mistakes);
    let doubts = if pack.has_mistakes() {
        Mistakes::default()
    } else {
        let mut doubts = doubts::find(&world, &compiled, &minds, &cast);
        pictures::doubt_missing(&world, &pictures, &mut doubts);
        doubts
    };
    Checked {
        edition: Edition {
            world: own_world,
            characters,
            stock,
            bodies,
            guests: BTreeSet::new(),
            pictures,
            library,
            provenance: Default::default(),
        },
        compiled,
        cast,
        tests: others.test,
        doubts,
    }
}

/// Those that are alike are kept once.
fn specs(cast: &IndexMap<Id, MindSpec>) -> IndexMap<Id, SpecJson> {
    let mut distinct = BTreeSet::<Arc<str>>::new();
    let shared = cast.iter().map(|(id, mind)| {
        let SpecJson(own) = json(mind);
        distinct.insert(own.clone());
        (id.clone(), SpecJson(distinct.get(&own).unwrap_or(&own).clone()))
    });
    shared.collect()
}

/// Returns what their tables hold, and the cast.
fn check_minds(
    compiled: &CompiledPack,
    format: &MindFormat,
    written: &Minds,
    specs: &IndexMap<Id, SpecJson>,
    mistakes: &mut Mistakes,
) -> (Seen, Personas) {
    let (predicates, ids, mut all) = (Some(&compiled.predicates), Some(&compiled.atoms), Seen::default());
    let mut compile = |path: &[&str], spec: &MindSpec, stock: Option<&Arc<Persona>>| {
        let (path, seen) = (KeyPath::of(path), Seen::default());
        let mut compiler = Compiler { definitions: &compiled.definitions, predicates, ids, mistakes, seen };
        let persona = format.compile(&mut compiler, &path, spec, stock);
        all.extend(compiler.seen);
        (Arc::new(persona), mistakes.is_empty())
    };
    let (stock, _) = compile(&["stock"], &written.stock, None);
    // A crowd's members are mostly alike, and one that is sound vouches for the rest.
    let (mut sound, mut distinct) = (BTreeMap::<&str, Arc<Persona>>::new(), vec![stock.clone()]);
    let cast = written.cast.iter().map(|(id, spec)| {
        let persona = sound.get(&*specs[id].0).cloned().unwrap_or_else(|| {
            let (persona, is_sound) = compile(&["cast", id], spec, Some(&stock));
            sound.extend(is_sound.then(|| (&*specs[id].0, persona.clone())));
            distinct.push(persona.clone());
            persona
        });
        (id.clone(), persona)
    });
    let cast = Personas(cast.collect());
    let names = distinct.iter().flat_map(|persona| persona.repertoire.names());
    compiled.seen.check_calls(&names.collect(), mistakes);
    (all, cast)
}

/// All of a character's keys, since the world that it is brought to needs its name and look.
pub(super) fn whole_spec(pack: &mut Pack, id: &str) -> SpecJson {
    let path = KeyPath::of(&["cast", id]);
    let whole = Character { outside: pack.read(&path), inside: MindFormat::standard().read(pack, &path) };
    pack.report_unknown_keys();
    json(&whole)
}

pub(super) fn json(tables: &impl Serialize) -> SpecJson {
    SpecJson(serde_json::to_string(tables).unwrap_or_default().into())
}
