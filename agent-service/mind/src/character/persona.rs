//! A character's tables, compiled: everything about a mind that play does not change.

use std::any::{Any, type_name};
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Map, Value};
use troupe_diagnostics::{Code, KeyPath};
use troupe_language::{closest, mentioned_variables};
use troupe_logic::{Name, Query, Term};
use troupe_model::{Autonomy, Behaviour, Id, Mood, Step, is_default};
use troupe_vocabulary::{BehaviourSpec, Compiler, Reader};

use super::past::PastSpec;
use super::repertoire::About;
use super::spec::{CoreSpec, MannerSpec, TowardSpec};
use super::{KeySet, Keys, Repertoire, Table};

/// A character's mind as its author wrote it. Characters with the same keys share one.
#[derive(Debug, Default)]
pub struct Persona {
    pub norm: Mood,
    pub settles: u32,
    pub pace: u32,
    pub repeats: u32,
    pub wakes: Option<u32>,
    pub range: u32,
    pub autonomy: Autonomy,
    pub calls: Option<String>,
    pub repertoire: Repertoire,
    /// Its own, and then those of the stock's that they do not replace.
    pub(crate) manners: IndexMap<Name, Arc<MannerSpec>>,
    pub(crate) toward: IndexMap<Id, TowardSpec>,
    pub(crate) past: PastSpec,
    pub(crate) reads_affordances: bool,
    pub(crate) faculty_keys: Vec<Box<dyn Keys>>,
}

impl Persona {
    /// Compiles `json`, all of a character's keys, of which `spec` is the core. `stock` is `None` for the stock
    /// character itself. The error is for JSON that does not have the form of some key set.
    pub(crate) fn compile(
        compiler: &mut Compiler<'_>,
        path: &KeyPath,
        (spec, json): (&CoreSpec, &Map<String, Value>),
        key_sets: &[KeySet],
        stock: Option<&Arc<Persona>>,
    ) -> serde_json::Result<Self> {
        let mut repertoire = repertoire(compiler, path, spec, stock);
        let mut table = Table { compiler, path, repertoire: &mut repertoire };
        let faculty_keys = key_sets.iter().map(|set| (set.compile)(json, stock.map(Arc::as_ref), &mut table));
        let faculty_keys = faculty_keys.collect::<Result<_, _>>()?;
        link(compiler, path, spec, &mut repertoire);
        if let Some(ticks) = spec.wakes {
            compiler.mistakes.check_range(&path.key("wakes"), ticks, 1..=30);
        }
        if let Some(share) = spec.repeats {
            compiler.mistakes.check_range(&path.key("repeats"), share, 0..=100);
        }
        let mut number = |key: &str, own: Option<u32>, inherited: fn(&Persona) -> u32| {
            own.inspect(|number| compiler.mistakes.check_range(&path.key(key), *number, 1..=100_000))
                .or(stock.map(|stock| inherited(stock)))
                .unwrap_or(20)
                .max(1)
        };
        let settles = number("settles", spec.settles, |stock| stock.settles);
        let pace = number("pace", spec.pace, |stock| stock.pace);
        let range = number("range", spec.range, |stock| stock.range);
        let mut norm = stock.map(|stock| stock.norm.clone()).unwrap_or_default();
        norm.extend(compiler.mood(&path.key("norm"), &spec.norm));
        let manners =
            spec.manner.iter().map(|(name, spec)| (name.clone(), manner(compiler, path, name, spec)));
        let manners = over(manners.collect(), stock.map(|stock| &stock.manners));
        check_toward(compiler, path, spec);
        spec.past.check(compiler, &path.key("past"));
        let past = stock.filter(|_| is_default(&spec.past)).map_or(&spec.past, |stock| &stock.past);
        Ok(Self {
            past: past.clone(),
            faculty_keys,
            toward: over(spec.toward.clone(), stock.map(|stock| &stock.toward)),
            autonomy: spec.autonomy.or(stock.map(|stock| stock.autonomy)).unwrap_or_default(),
            calls: spec.calls.clone().or_else(|| stock?.calls.clone()),
            repeats: spec.repeats.or(stock.map(|stock| stock.repeats)).unwrap_or(100),
            wakes: spec.wakes.or_else(|| stock?.wakes),
            reads_affordances: repertoire.reads("affords")
                || stock.is_some_and(|stock| stock.reads_affordances),
            norm,
            settles,
            pace,
            range,
            repertoire,
            manners,
        })
    }

    /// A faculty's own keys.
    ///
    /// # Panics
    ///
    /// If no faculty of the mind returns `K` from its `keys`.
    pub fn keys<K: Keys>(&self) -> &K {
        let found = self.faculty_keys.iter().find_map(|keys| (keys.as_ref() as &dyn Any).downcast_ref());
        found.unwrap_or_else(|| panic!("no faculty has declared the keys {}", type_name::<K>()))
    }

    /// Whether it plans with the world's actions.
    pub fn uses_planner(&self) -> bool {
        self.faculty_keys.iter().any(|keys| keys.uses_planner())
    }
}

/// A character's own entries, followed by those of the stock's that they do not replace.
pub(crate) fn over<T: Clone>(
    mut own: IndexMap<Name, T>,
    stock: Option<&IndexMap<Name, T>>,
) -> IndexMap<Name, T> {
    for (name, inherited) in stock.into_iter().flatten() {
        own.entry(name.clone()).or_insert_with(|| inherited.clone());
    }
    own
}

fn repertoire(
    compiler: &mut Compiler<'_>,
    path: &KeyPath,
    spec: &CoreSpec,
    stock: Option<&Arc<Persona>>,
) -> Repertoire {
    let mut repertoire = Repertoire::over(stock);
    for (class, tempers) in &spec.voice {
        for (temper, lines) in &tempers.0.0 {
            let path = path.key("voice").key(class).key(temper);
            let mood = compiler.temper(&path, temper, true);
            let lines = lines.iter().enumerate().map(|(index, text)| {
                let act = compiler.line(&path.index(index), text, &Behaviour::GIVEN);
                line(format!("voice.{class}.{temper}.{}", index + 1).into(), class, &mood, act)
            });
            repertoire.add_lines(class, &lines.collect::<Vec<_>>());
        }
    }
    for (name, class) in &spec.class {
        let path = path.key("class").key(name);
        class
            .otherwise
            .iter()
            .for_each(|text| compiler.speech(&path.key("else"), text, &Behaviour::GIVEN[..1]));
        let about = About {
            parents: class.is.clone(),
            when: compiler.condition(&path.key("when"), class.when.as_deref(), Reader::Mind),
            mood: class
                .mood
                .as_ref()
                .map(|name| compiler.temper(&path.key("mood"), name, false))
                .unwrap_or_default(),
            label: class.label.clone(),
            icon: class.icon.clone(),
            otherwise: class.otherwise.clone(),
            takes: Vec::new(),
        };
        repertoire.add_class(name, about);
    }
    for (name, spec) in &spec.behaviour {
        let path = own_table(compiler, path, "behaviour", name, spec);
        let behaviour = compiler.behaviour(&path, format!("behaviour.{name}").into(), spec);
        repertoire.add_behaviour(name, behaviour, About::of(spec));
    }
    for (name, interaction) in &spec.interaction {
        let path = path.key("interaction").key(name);
        if spec.behaviour.contains_key(name) {
            let mistake =
                compiler.mistakes.add(Code::DefinedTwice, &path, format!("\"{name}\" is also a behaviour"));
            mistake.in_key().help("behaviours and interactions share one set of names; rename one");
        }
        interaction.compile(compiler, &path, name, &mut repertoire);
    }
    repertoire
}

/// Finishes a repertoire, once every faculty has added to it.
fn link(compiler: &mut Compiler<'_>, path: &KeyPath, spec: &CoreSpec, repertoire: &mut Repertoire) {
    repertoire.link();
    for name in spec.class.keys().filter(|name| repertoire.is_cyclic(name)) {
        let path = path.key("class").key(name).key("is");
        let mistake = compiler.mistakes.add(Code::Cycle, &path, format!("\"{name}\" is a kind of itself"));
        mistake.help("a class's `is` names only classes above it");
    }
}

/// A player's name is no id of the pack, so only a likely misspelling is reported.
fn check_toward(compiler: &mut Compiler<'_>, path: &KeyPath, spec: &CoreSpec) {
    for who in spec.toward.keys() {
        let known = || compiler.ids.into_iter().flatten().map(Name::as_str);
        if known().all(|id| who != id) && closest(who, known()).is_some() {
            compiler.mistakes.unknown(&path.key("toward").key(who), "character", who, known()).in_key();
        }
    }
}

impl About {
    pub(crate) fn of(spec: &BehaviourSpec) -> Self {
        Self {
            parents: spec.is.clone(),
            label: spec.label.clone(),
            icon: spec.icon.clone(),
            otherwise: spec.otherwise.clone(),
            takes: spec.takes.clone(),
            ..Self::default()
        }
    }
}

fn manner(compiler: &mut Compiler<'_>, path: &KeyPath, name: &Name, spec: &MannerSpec) -> Arc<MannerSpec> {
    let path = path.key("manner").key(name);
    compiler.id(&path, name);
    compiler.mood(&path.key("mood"), &spec.mood);
    for (key, classes) in [("prefers", &spec.prefers), ("avoids", &spec.avoids)] {
        let classes = classes.iter().enumerate();
        compiler.seen.calls.extend(classes.map(|(index, class)| (path.key(key).index(index), class.clone())));
    }
    Arc::new(spec.clone())
}

/// The path of one of a character's own behaviours. Reports the keys that only a world's behaviour may have.
pub(crate) fn own_table(
    compiler: &mut Compiler<'_>,
    path: &KeyPath,
    table: &str,
    name: &Name,
    spec: &BehaviourSpec,
) -> KeyPath {
    let path = path.key(table).key(name);
    if !spec.places.is_empty() {
        let help = "a character names no place; put this in the world's own tables, or use `when`";
        compiler
            .mistakes
            .add(Code::Clash, &path.key("in"), "only a world's behaviour has `in`")
            .in_key()
            .help(help);
    }
    path
}

/// A line is a behaviour of one act, which needs a value for each variable that it mentions.
pub(crate) fn line(id: Name, class: &Name, mood: &Mood, act: Term) -> Arc<Behaviour> {
    let variables = act.args().iter().filter_map(Term::as_text).flat_map(|text| mentioned_variables(text));
    let when = Query::new(Term::all(variables.map(|name| Term::new("nonvar", [Term::Var(name)]))));
    Arc::new(Behaviour {
        id,
        classes: vec![class.clone()],
        when,
        mood: mood.clone(),
        steps: vec![Step::Act(vec![act])],
        ..Behaviour::default()
    })
}
