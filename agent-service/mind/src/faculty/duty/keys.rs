//! Compiles and checks a character's duties for one world, with their constants mapped to that world's own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use troupe_diagnostics::{Code, KeyPath, Mistake, Mistakes};
use troupe_language::ParamKind;
use troupe_logic::{
    Bindings, Clause, Facts, Knowledge, MAX_DEPTH, Name, Operational, Predicate, ProofError, Query, Term,
    Use, parse_clauses, uses,
};
use troupe_model::{Behaviour, Definitions, Step, payload};
use troupe_vocabulary::{Compiler, Reader, Seen};

use super::{DutiesSpec, Duty, DutySpec, Part, listing};
use crate::character::persona::over;
use crate::character::{Keys, Persona, Table};

const GIVEN: [Name; 2] = [Name::fixed("Me"), Name::fixed("Thing")];

#[derive(Debug)]
pub(crate) struct DutyKeys {
    pub values: IndexMap<Name, i32>,
    pub operational: Operational,
    /// The character's own, and then those of the stock's that they do not replace.
    pub duties: Vec<Arc<Duty>>,
    /// What does not fit this world in the duties that it learned in another.
    doubts: Vec<Mistake>,
}

impl Keys for DutyKeys {
    type Spec = DutiesSpec;

    fn compile(spec: DutiesSpec, stock: Option<&Self>, table: &mut Table<'_, '_>) -> Self {
        let mut doubts = Vec::new();
        let mut duties = duties(table.compiler, table.path, &spec, &mut doubts);
        let inherited = stock.into_iter().flat_map(|stock| &stock.duties);
        duties.extend(inherited.filter(|duty| !spec.duty.contains_key(&duty.concept)).cloned());
        Self {
            operational: operational(table.compiler, table.path, &spec, stock),
            values: over(spec.values, stock.map(|stock| &stock.values)),
            duties,
            doubts,
        }
    }

    fn learned_table() -> Option<&'static str> {
        Some("duty")
    }

    fn list(spec: DutiesSpec) -> Option<String> {
        listing::list(&spec.duty)
    }

    /// Also reports what no lesson can carry to the rest of the `cast`.
    fn check_cast(
        &self,
        path: &KeyPath,
        definitions: &Definitions,
        cast: &[&Persona],
        doubts: &mut Mistakes,
    ) {
        doubts.extend(self.doubts.iter().cloned());
        let is_taught = |duty: &&Arc<Duty>| {
            duty.taught.is_none() && duty.written.as_ref().is_some_and(|spec| spec.teach != Some(false))
        };
        if cast.len() < 2 || !self.duties.iter().any(|duty| is_taught(&duty)) {
            return;
        }
        let Some(teacher) = cast.iter().find(|persona| std::ptr::eq(persona.keys::<Self>(), self)) else {
            return;
        };
        for duty in self.duties.iter().filter(is_taught) {
            let whole = Behaviour { steps: duty.portable(&teacher.repertoire).steps, ..Behaviour::default() };
            for step in whole.all_steps() {
                let (Step::Call { name, .. } | Step::Voiced { class: name, .. }) = step else { continue };
                if cast.iter().any(|pupil| pupil.repertoire.all(name).next().is_none()) {
                    let message = format!("a pupil could not do \"{name}\", which is the teacher's own");
                    let doubt =
                        doubts.add(Code::Unusable, &path.key("duty").key(&duty.concept).key("do"), message);
                    doubt.help("move it to this world's [stock], or give this duty `teach = false`");
                }
            }
            let bodies = Term::all(duty.clauses().map(|clause| clause.body().clone()));
            let mood = uses(&bodies).into_iter().find_map(|used| match used {
                Use::Gauge(name) => definitions.moods.contains_key(name).then_some(name),
                _ => None,
            });
            if let Some(mood) = mood {
                let message =
                    format!("a pupil would have to prove this by its own `{mood}`, and may never do so");
                let doubt = doubts.add(
                    Code::Unlearnable,
                    &path.key("duty").key(&duty.concept).key("theory"),
                    message,
                );
                doubt.help("move that goal to `when`, or give this duty `teach = false`");
            }
        }
    }
}

fn operational(
    compiler: &mut Compiler<'_>,
    path: &KeyPath,
    spec: &DutiesSpec,
    stock: Option<&DutyKeys>,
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

/// What is wrong with a duty that was learned goes to `doubts`: it was right for the world that it
/// came from, and must not stop the character from playing in this one.
fn duties(
    compiler: &mut Compiler<'_>,
    path: &KeyPath,
    spec: &DutiesSpec,
    doubts: &mut Vec<Mistake>,
) -> Vec<Arc<Duty>> {
    for (from, to) in &spec.map {
        compiler.constants(&path.key("map").key(from), to, &[to.into()]);
    }
    let mut duties = Vec::new();
    for (concept, first) in &spec.duty {
        let path = path.key("duty").key(concept);
        compiler.id(&path, concept);
        let others = first.overruled.iter().enumerate();
        let others = others.map(|(index, other)| (path.key("overruled").index(index), other));
        for (path, lesson) in [(path.clone(), first)].into_iter().chain(others) {
            let (mut malformed, mut foreign, definitions) =
                (Mistakes::default(), Mistakes::default(), compiler.definitions);
            let mut reader = Compiler {
                definitions,
                predicates: None,
                ids: None,
                mistakes: &mut malformed,
                seen: Seen::default(),
            };
            let mut duty = mapped(read(&mut reader, &path, concept, lesson), &spec.map);
            let seen = reader.seen;
            duty.is_dormant = !malformed.is_empty();
            check(compiler, &mut foreign, &path, &duty, lesson);

            let (is_learned, mut faults) = (lesson.taught.is_some(), Vec::from_iter(malformed));
            faults.extend(
                foreign.into_iter().map(|fault| if is_learned { unmapped(fault, &spec.map) } else { fault }),
            );
            let is_for_another_world = |fault: &mut Mistake| {
                is_learned
                    && matches!(
                        fault.code,
                        Code::UnknownAct | Code::UnknownName | Code::Unmapped | Code::UnknownPredicate
                    )
            };
            for doubt in faults.extract_if(.., is_for_another_world) {
                if doubts.iter().all(|earlier| earlier.message != doubt.message) {
                    doubts.push(doubt);
                }
            }
            compiler.mistakes.extend(faults);
            compiler.seen.calls.extend(seen.calls.into_iter().filter(|_| !is_learned));
            compiler.seen.roles.insert(duty.role.clone());
            duties.push(Arc::new(duty));
        }
    }
    duties
}

/// A name that was mapped, but to the wrong sort of thing, keeps its own message.
fn unmapped(mut fault: Mistake, map: &IndexMap<Name, Name>) -> Mistake {
    let name =
        fault.message.split('"').nth(1).map(Name::from).filter(|name| map.values().all(|to| to != name));
    if let (Code::UnknownName, Some(name)) = (fault.code, name) {
        fault.code = Code::Unmapped;
        fault.message = format!("this world has nothing for \"{name}\", which a learned duty names");
        fault.help(format!("say what stands for it here, with `map.{name}` in the character's cast table; until then it matches nothing"));
    }
    fault
}

fn read(compiler: &mut Compiler<'_>, path: &KeyPath, concept: &Name, spec: &DutySpec) -> Duty {
    let mut missing = |key: &str, help: &str| {
        compiler.mistakes.add(Code::Missing, path, format!("this duty has no `{key}`")).in_key().help(help);
    };
    if spec.role.is_empty() {
        missing("role", "name the role that it is part of");
    }
    if spec.steps.is_empty() && spec.taught.is_none() {
        missing("do", "list its sub-tasks");
    }
    let (clauses, errors) = parse_clauses(&spec.theory);
    let defines = |(clause, _): &(Clause, _)| clause.head().predicate() == Some(Predicate::new(concept, 1));
    if errors.is_empty() && !clauses.iter().any(defines) {
        let message = format!("this has no rule for `{concept}`");
        let mistake = compiler.mistakes.add(Code::Missing, &path.key("theory"), message);
        mistake.help(format!("write one such as `{concept}(X) :- colour(X, red).`"));
    }
    errors.into_iter().for_each(|error| compiler.syntax(&path.key("theory"), error));
    if !spec.role.is_empty() && !spec.role.is_plain() {
        let mistake = compiler.mistakes.add(Code::BadId, &path.key("role"), "this cannot name a role");
        mistake.help("start with a small letter, and go on with letters, digits and `_`");
    }
    if spec.overruled.iter().any(|other| !other.overruled.is_empty()) {
        let mistake = compiler.mistakes.add(Code::Clash, &path.key("overruled"), "these lessons are nested");
        mistake.help("list them all in the duty's own `overruled`");
    }
    let variables = Term::list(clauses.iter().map(|(clause, _)| clause.to_term())).variables();
    compiler.check_bound(&path.key("ranges"), "", &Vec::from_iter(spec.ranges.keys().cloned()), &variables);
    for (index, line) in spec.explain.iter().enumerate() {
        compiler.speech(&path.key("explain").index(index), line, &[&GIVEN[..], &["Who".into()]].concat());
    }

    let when = compiler.condition(&path.key("when"), spec.when.as_deref(), Reader::Mind);
    let mut bound = [&GIVEN[..], &when.term().variables()].concat();
    let usual = Duty::new(concept.clone(), spec.role.clone());
    let duty = Duty {
        theory: clauses.iter().map(|(clause, _)| clause.to_term()).collect(),
        ranges: spec.ranges.clone().into_iter().collect(),
        when,
        steps: compiler.steps(&path.key("do"), &spec.steps, &mut bound, 0),
        binding: spec.binding.unwrap_or(usual.binding),
        rest: spec.rest.unwrap_or(usual.rest),
        rounds: spec.rounds,
        appeals_to: spec.appeals_to.clone(),
        taught: spec.taught.clone(),
        written: Some(Arc::new(DutySpec { overruled: Vec::new(), ..spec.clone() })),
        called: spec.called.clone().unwrap_or_else(|| usual.called.clone()),
        ..usual
    };
    compiler.mistakes.check_range(&path.key("binding"), duty.binding, 0..=Behaviour::UNBREAKABLE.into());

    // The act that carries it is one level more.
    let whole = payload::pack(duty.parts().iter().map(Part::to_term));
    if spec.teach != Some(false)
        && (whole.depth() >= MAX_DEPTH || whole.to_string().len() > payload::MAX_BYTES)
    {
        let mistake =
            compiler.mistakes.add(Code::OutOfRange, path, "this duty is too long or too deep to explain");
        mistake.in_key().help("move some steps to a stock behaviour and `call` it, or write `teach = false`");
    }
    duty
}

fn mapped(duty: Duty, map: &IndexMap<Name, Name>) -> Duty {
    // A goal or an act with no arguments is an atom too, and is no constant.
    fn constants(term: &Term, map: &IndexMap<Name, Name>) -> Term {
        let (name, args) = term.parts();
        let is_control = matches!(name, ":-" | "," | ";" | "not" | "act" | "call" | "voiced" | "if" | "roam");
        let args = args.iter().map(|arg| match arg.as_atom().and_then(|atom| map.get(atom)) {
            Some(to) if !is_control => to.into(),
            _ => constants(arg, map),
        });
        if term.args().is_empty() { term.clone() } else { Term::new(name, args) }
    }
    let step =
        |step: &Step| Step::from_term(&constants(&step.to_term(), map)).unwrap_or_else(|| step.clone());
    let ranges = duty
        .ranges
        .iter()
        .map(|(variable, class)| (variable.clone(), map.get(class).unwrap_or(class).clone()));
    Duty {
        theory: duty.theory.iter().map(|clause| constants(clause, map)).collect(),
        ranges: ranges.collect(),
        when: Query::new(constants(duty.when.term(), map)),
        steps: duty.steps.iter().map(step).collect(),
        ..duty
    }
}

/// Checks the names in a mapped duty against the world's.
fn check(world: &mut Compiler<'_>, mistakes: &mut Mistakes, path: &KeyPath, duty: &Duty, spec: &DutySpec) {
    let heads =
        duty.clauses().filter(|clause| !duty.defines(clause)).filter_map(|clause| clause.head().predicate());
    let predicates: Option<BTreeSet<_>> =
        world.predicates.map(|known| known.iter().cloned().chain(heads).collect());
    let (definitions, mut faults) = (world.definitions, Mistakes::default());
    let mut compiler = Compiler {
        definitions,
        predicates: predicates.as_ref(),
        ids: world.ids,
        mistakes: &mut faults,
        seen: Seen::default(),
    };

    for clause in duty.clauses() {
        compiler.check_uses(&path.key("theory"), &spec.theory, clause.body(), Reader::Mind);
    }
    for (variable, class) in &duty.ranges {
        compiler.class(&path.key("ranges").key(variable), class, class);
    }
    let (theory, example) =
        (duty.domain_theory(definitions, &BTreeMap::new()), Query::new(Duty::goal(Term::atom("example"))));
    if let Err(error @ ProofError::Endless(_)) =
        Knowledge::new(&theory, &Facts::default()).holds(&example, &Bindings::default())
    {
        let mistake = compiler.mistakes.add(Code::Endless, &path.key("theory"), error.to_string());
        mistake.help("put a goal that facts answer before the one that repeats");
    }

    // Steps are run under the world's rules alone.
    compiler.predicates = world.predicates;
    compiler.check_uses(
        &path.key("when"),
        spec.when.as_deref().unwrap_or_default(),
        duty.when.term(),
        Reader::Mind,
    );
    for (index, step) in duty.steps.iter().enumerate() {
        let (path, whole) =
            (path.key("do").index(index), Behaviour { steps: vec![step.clone()], ..Behaviour::default() });
        for step in whole.all_steps() {
            match step {
                Step::If { when, .. } | Step::Roam(when) => {
                    compiler.check_uses(&path, "", when.term(), Reader::Mind)
                }
                Step::Go { to, .. } => compiler.constants(&path, "", std::slice::from_ref(to)),
                Step::Act(acts) | Step::Voiced { acts, .. } => {
                    for act in acts {
                        let params =
                            definitions.action(act.parts().0).into_iter().flat_map(|action| &action.params);
                        let ids = params.zip(act.args()).filter(|(param, _)| param.kind != ParamKind::Word);
                        compiler.constants(&path, "", &Vec::from_iter(ids.map(|(_, arg)| arg.clone())));
                    }
                }
                _ => {}
            }
        }
    }
    world.seen.read.extend(compiler.seen.read);
    let mut reported = BTreeSet::new();
    mistakes.extend(faults.into_iter().filter(|fault| reported.insert(fault.message.clone())));
}
