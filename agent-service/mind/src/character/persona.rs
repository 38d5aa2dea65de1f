//! A character's tables, compiled: everything about a mind that play does not change.

use std::sync::Arc;

use indexmap::IndexMap;
use troupe_diagnostics::{Code, KeyPath, Mistake, Mistakes};
use troupe_logic::{Name, Operational, Predicate, Query, Term};
use troupe_model::{Autonomy, Behaviour, Definitions, Mood, SpecJson, Step};
use troupe_vocabulary::{BehaviourSpec, Compiler, Reader};

use crate::character::Repertoire;
use crate::character::lines::mentioned;
use crate::character::repertoire::About;
use crate::character::spec::{MannerSpec, MindSpec, ReadingSpec, Style};
use crate::faculty::duty::{self, Duty};
use crate::faculty::plan::social::Disposition;

#[derive(Debug, Default)]
pub struct Persona {
    pub norm: Mood,
    pub settles: u32,
    pub pace: u32,
    pub wakes: Option<u32>,
    pub range: u32,
    pub autonomy: Autonomy,
    pub calls: Option<String>,
    pub skill: u8,
    pub style: Option<Style>,
    pub repertoire: Repertoire,
    /// Its own, and then those of the stock's that they do not replace.
    pub(crate) manners: IndexMap<Name, Arc<MannerSpec>>,
    pub(crate) readings: IndexMap<Name, Arc<Reading>>,
    pub(crate) reads_affordances: bool,
    pub(crate) values: IndexMap<Name, i32>,
    pub(crate) operational: Operational,
    pub(crate) duties: Vec<Arc<Duty>>,
    pub(crate) social: Disposition,
    /// What does not fit this world in the duties that it learned in another.
    pub doubts: Vec<Mistake>,
}

/// A rule for making sense of what somebody else does.
#[derive(Debug)]
pub(crate) struct Reading {
    pub on: Vec<Term>,
    pub when: Query,
    pub seems: Option<Name>,
    pub intends: Option<Name>,
    /// What it does on first thinking so.
    pub shown: Option<Arc<Behaviour>>,
}

impl Persona {
    /// `stock` is `None` for the stock character itself.
    pub fn compile(
        compiler: &mut Compiler<'_>,
        path: &KeyPath,
        spec: &MindSpec,
        stock: Option<&Arc<Persona>>,
    ) -> Self {
        let repertoire = repertoire(compiler, path, spec, stock);
        spec.skill.iter().for_each(|skill| compiler.mistakes.check_range(&path.key("skill"), *skill, 1..=5));
        spec.wakes.iter().for_each(|ticks| compiler.mistakes.check_range(&path.key("wakes"), *ticks, 1..=30));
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
        let readings =
            spec.reading.iter().map(|(name, spec)| (name.clone(), reading(compiler, path, name, spec)));
        let readings = over(readings.collect(), stock.map(|stock| &stock.readings));
        let mut doubts = Vec::new();
        let mut duties = duty::compile(compiler, path, spec, &mut doubts);
        let inherited = stock.into_iter().flat_map(|stock| &stock.duties);
        duties.extend(inherited.filter(|duty| !spec.duty.contains_key(&duty.concept)).cloned());
        Self {
            values: over(spec.values.clone(), stock.map(|stock| &stock.values)),
            operational: operational(compiler, path, spec, stock),
            social: Disposition::compile(compiler, path, spec, stock.map(|stock| &stock.social)),
            duties,
            doubts,
            readings,
            autonomy: spec.autonomy.or(stock.map(|stock| stock.autonomy)).unwrap_or_default(),
            calls: spec.calls.clone().or_else(|| stock?.calls.clone()),
            skill: spec.skill.or(stock.map(|stock| stock.skill)).unwrap_or(1),
            wakes: spec.wakes.or_else(|| stock?.wakes),
            style: spec.style.or_else(|| stock?.style),
            reads_affordances: repertoire.reads("affords")
                || stock.is_some_and(|stock| stock.reads_affordances),
            norm,
            settles,
            pace,
            range,
            repertoire,
            manners,
        }
    }

    pub fn has_goals(&self) -> bool {
        self.social.has_goals()
    }

    /// Compiles a character's tables as a host receives them.
    pub fn from_json(
        definitions: &Definitions,
        spec_json: &SpecJson,
        stock: Option<&Arc<Persona>>,
    ) -> Result<Arc<Self>, String> {
        let spec: MindSpec = serde_json::from_str(&spec_json.0)
            .map_err(|error| format!("its tables cannot be read: {error}"))?;
        let mut mistakes = Mistakes::default();
        let mut compiler = Compiler {
            definitions,
            predicates: None,
            ids: None,
            mistakes: &mut mistakes,
            seen: Default::default(),
        };
        let persona = Self::compile(&mut compiler, &KeyPath::default(), &spec, stock);
        mistakes
            .or(Arc::new(persona))
            .map_err(|mistakes| format!("its tables do not suit this world: {mistakes}"))
    }
}

pub(crate) fn over<T: Clone>(
    mut own: IndexMap<Name, T>,
    stock: Option<&IndexMap<Name, T>>,
) -> IndexMap<Name, T> {
    for (name, inherited) in stock.into_iter().flatten() {
        own.entry(name.clone()).or_insert_with(|| inherited.clone());
    }
    own
}

fn operational(
    compiler: &mut Compiler<'_>,
    path: &KeyPath,
    spec: &MindSpec,
    stock: Option<&Arc<Persona>>,
) -> Operational {
    let mut operational = stock.map(|stock| stock.operational.clone()).unwrap_or_default();
    for (index, text) in spec.operational.iter().enumerate() {
        let path = path.key("operational").index(index);
        match compiler.term(&path, text).as_ref().map(Term::parts) {
            Some(("/", [Term::Atom(name), Term::Int(arity @ 0..=64)])) => {
                operational.add(Predicate::new(name, *arity as usize))
            }
            Some(_) => {
                let mistake = compiler.mistakes.add(Code::RuleSyntax, &path, "this is not a predicate");
                mistake.help("write its name and its number of arguments, as in \"torn/1\"");
            }
            None => {}
        }
    }
    operational
}

fn repertoire(
    compiler: &mut Compiler<'_>,
    path: &KeyPath,
    spec: &MindSpec,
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
    for (name, spec) in &spec.response {
        let path = own_table(compiler, path, "response", name, spec);
        repertoire.add_response(compiler.response(&path, format!("own.response.{name}").into(), spec));
    }
    for (name, spec) in &spec.thread {
        let path = own_table(compiler, path, "thread", name, spec);
        repertoire.add_thread(name, compiler.thread(&path, format!("own.thread.{name}").into(), spec));
    }
    repertoire.link();
    for name in spec.class.keys().filter(|name| repertoire.is_cyclic(name)) {
        let path = path.key("class").key(name).key("is");
        let mistake = compiler.mistakes.add(Code::Cycle, &path, format!("\"{name}\" is a kind of itself"));
        mistake.help("a class's `is` names only classes above it");
    }
    repertoire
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

fn reading(compiler: &mut Compiler<'_>, path: &KeyPath, name: &Name, spec: &ReadingSpec) -> Arc<Reading> {
    let path = path.key("reading").key(name);
    if spec.on.is_empty() || (spec.seems.is_none() && spec.intends.is_none()) {
        let mistake = compiler.mistakes.add(Code::Missing, &path, "this reading is incomplete");
        mistake.in_key().help("give it `on`, and `seems` or `intends`");
    }
    compiler.seen.calls.extend(spec.intends.iter().map(|name| (path.key("intends"), name.clone())));
    let steps = compiler.steps(&path.key("do"), &spec.steps, &mut Behaviour::GIVEN[..2].to_vec(), 0);
    let shown =
        Behaviour { id: format!("reading.{name}").into(), steps, binding: 80, ..Behaviour::default() };
    Arc::new(Reading {
        on: compiler.triggers(&path.key("on"), &spec.on),
        when: compiler.condition(&path.key("when"), spec.when.as_deref(), Reader::Mind),
        seems: spec.seems.clone(),
        intends: spec.intends.clone(),
        shown: (!shown.steps.is_empty()).then(|| Arc::new(shown)),
    })
}

fn own_table(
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
fn line(id: Name, class: &Name, mood: &Mood, act: Term) -> Arc<Behaviour> {
    let variables = act.args().iter().filter_map(Term::as_text).flat_map(|text| mentioned(text));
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
