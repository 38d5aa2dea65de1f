//! A character's sheet, compiled: everything about a mind that play does not change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use troupe_logic::{Name, Query, Term};
use troupe_model::{Behaviour, Lore, Mood, Sheet, Step};
use troupe_schema::{Code, KeyPath, Mistakes};
use troupe_vocabulary::{BehaviourSpec, Compiler, GIVEN};

use crate::spec::{MindSpec, Style};
use crate::wording::mentioned;

#[derive(Debug, Default)]
pub struct Persona {
    pub norm: Mood,
    pub settles: u32,
    pub pace: u32,
    pub calls: Option<String>,
    pub skill: u8,
    pub style: Option<Style>,
    pub repertoire: Repertoire,
}

/// Behaviours by id and by class, over those of the stock character.
#[derive(Debug, Default)]
pub struct Repertoire {
    behaviours: BTreeMap<Name, Vec<Arc<Behaviour>>>,
    lines: BTreeMap<Name, Vec<Arc<Behaviour>>>,
    responses: Vec<Arc<Behaviour>>,
    threads: Vec<Arc<Behaviour>>,
    /// The ids of its own behaviours, responses and threads, which hide the stock's.
    own: BTreeSet<Name>,
    stock: Option<Arc<Persona>>,
}

impl Persona {
    /// `stock` is `None` for the stock character itself.
    pub fn compile(
        compiler: &mut Compiler<'_>,
        path: &KeyPath,
        spec: &MindSpec,
        stock: Option<&Arc<Persona>>,
    ) -> Self {
        let mut repertoire = Repertoire { stock: stock.cloned(), ..Repertoire::default() };
        for (class, tempers) in &spec.voice {
            let all = repertoire.lines.entry(class.clone()).or_default();
            for (temper, lines) in &tempers.0.0 {
                let path = path.key("voice").key(class).key(temper);
                let mood = compiler.temper(&path, temper, true);
                all.extend(lines.iter().enumerate().map(|(index, text)| {
                    let id = format!("voice.{class}.{temper}.{}", index + 1);
                    line(id.into(), class, &mood, compiler.line(&path.index(index), text, &GIVEN))
                }));
            }
        }
        for (name, spec) in &spec.behaviour {
            let path = own_table(compiler, path, "behaviour", name, spec);
            let behaviour = Arc::new(compiler.behaviour(&path, format!("behaviour.{name}").into(), spec));
            repertoire.own.insert(behaviour.id.clone());
            for class in behaviour.classes.iter().filter(|class| *class != name).chain([name]) {
                repertoire.behaviours.entry(class.clone()).or_default().push(behaviour.clone());
            }
        }
        for (name, spec) in &spec.response {
            let path = own_table(compiler, path, "response", name, spec);
            let response = compiler.response(&path, format!("own.response.{name}").into(), spec);
            repertoire.own.insert(response.id.clone());
            repertoire.responses.push(Arc::new(response));
        }
        for (name, spec) in &spec.thread {
            let path = own_table(compiler, path, "thread", name, spec);
            let thread = compiler.thread(&path, format!("own.thread.{name}").into(), spec);
            repertoire.own.insert(thread.id.clone());
            repertoire.threads.push(Arc::new(thread));
        }
        spec.skill.iter().for_each(|skill| compiler.mistakes.check_range(&path.key("skill"), *skill, 1..=5));
        let skill = spec.skill.or(stock.map(|stock| stock.skill)).unwrap_or(1);
        let mut ticks = |key: &str, own: Option<u32>, inherited: Option<u32>| {
            own.inspect(|ticks| compiler.mistakes.check_range(&path.key(key), *ticks, 1..=100_000))
                .or(inherited)
                .unwrap_or(20)
                .max(1)
        };
        let (settles, pace) = (
            ticks("settles", spec.settles, stock.map(|s| s.settles)),
            ticks("pace", spec.pace, stock.map(|s| s.pace)),
        );
        let mut norm = stock.map(|stock| stock.norm.clone()).unwrap_or_default();
        norm.extend(compiler.mood(&path.key("norm"), &spec.norm));
        let calls = spec.calls.clone().or_else(|| stock?.calls.clone());
        Self { norm, settles, pace, calls, skill, style: spec.style.or_else(|| stock?.style), repertoire }
    }

    /// Compiles a sheet as a host receives it.
    pub fn from_sheet(lore: &Lore, sheet: &Sheet, stock: Option<&Arc<Persona>>) -> Result<Arc<Self>, String> {
        let spec: MindSpec =
            serde_json::from_str(&sheet.0).map_err(|error| format!("its sheet cannot be read: {error}"))?;
        let mut mistakes = Mistakes::default();
        let mut compiler =
            Compiler { lore, predicates: None, ids: None, mistakes: &mut mistakes, seen: Default::default() };
        let persona = Self::compile(&mut compiler, &KeyPath::default(), &spec, stock);
        mistakes
            .or(Arc::new(persona))
            .map_err(|mistakes| format!("its sheet does not suit this world: {mistakes}"))
    }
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

impl Repertoire {
    /// The lines and behaviours that `name` calls: those of that class, or the one of that id.
    pub fn class<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Arc<Behaviour>> {
        let lines = self.lines.get(name).or_else(|| self.stock()?.lines.get(name));
        let inherited = self.stock().and_then(|stock| stock.behaviours.get(name));
        lines.into_iter().chain(self.behaviours.get(name)).flatten().chain(self.unhidden(inherited))
    }

    /// Its own first, and then the stock's.
    pub fn responses(&self) -> impl Iterator<Item = &Arc<Behaviour>> {
        self.responses.iter().chain(self.unhidden(self.stock().map(|stock| &stock.responses)))
    }

    pub fn threads(&self) -> impl Iterator<Item = &Arc<Behaviour>> {
        self.threads.iter().chain(self.unhidden(self.stock().map(|stock| &stock.threads)))
    }

    /// Every behaviour that has a condition of an author's writing.
    pub(crate) fn conditional(&self) -> impl Iterator<Item = &Arc<Behaviour>> {
        let all = [Some(self), self.stock()].into_iter().flatten();
        all.flat_map(|repertoire| {
            repertoire.behaviours.values().flatten().chain(&repertoire.responses).chain(&repertoire.threads)
        })
    }

    /// Everything that a step can call.
    pub fn names(&self) -> BTreeSet<&str> {
        let all = [Some(self), self.stock()].into_iter().flatten();
        all.flat_map(|repertoire| repertoire.lines.keys().chain(repertoire.behaviours.keys()))
            .map(Name::as_str)
            .collect()
    }

    fn stock(&self) -> Option<&Repertoire> {
        self.stock.as_ref().map(|stock| &stock.repertoire)
    }

    fn unhidden<'a>(
        &'a self,
        inherited: Option<&'a Vec<Arc<Behaviour>>>,
    ) -> impl Iterator<Item = &'a Arc<Behaviour>> {
        inherited.into_iter().flatten().filter(|behaviour| !self.own.contains(&behaviour.id))
    }
}
