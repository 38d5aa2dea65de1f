//! Compiles annotations, each with the conditions under which the world publishes it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use troupe_diagnostics::{Code, KeyPath, Short};
use troupe_logic::{Name, Predicate, Query, Term, Topic, Use, uses};
use troupe_model::headway::Lent;
use troupe_model::{Annotation, Behaviour, Id, Mood, Step, digest};
use troupe_vocabulary::{Compiler, MINDS_FACTS, Reader, StepSpec};

use super::CompiledPack;
use super::entities::check_place;
use crate::spec::{Difficulty, ProblemSpec, WorldSpec};

#[derive(Default)]
pub(crate) struct AnnotationRules {
    pub by_place: BTreeMap<Id, Vec<Arc<AnnotationRule>>>,
    pub everywhere: Vec<Arc<AnnotationRule>>,
    /// Published wherever that thing, or one of that class, can be seen.
    pub by_thing: BTreeMap<Id, Mood>,
    pub by_class: BTreeMap<Name, Mood>,
    /// The places whose notes may change with each topic. `None` stands for every place.
    pub watching: BTreeMap<Topic, BTreeSet<Option<Id>>>,
}

/// An annotation before its conditions have been evaluated.
pub(crate) struct AnnotationRule {
    pub when: Query,
    /// Without its behaviours.
    pub annotation: Annotation,
    pub behaviours: Vec<(Query, Arc<Behaviour>)>,
    pub digest: u64,
}

impl CompiledPack {
    /// Every thread, response and hint that the world can lend to a character, by id.
    pub fn lent(&self) -> BTreeMap<Name, Lent> {
        let AnnotationRules { by_place, everywhere, .. } = &self.annotations;
        let placed =
            by_place.iter().flat_map(|(place, rules)| rules.iter().map(move |rule| (Some(place), rule)));
        let mut all = BTreeMap::new();
        for (place, rule) in placed.chain(everywhere.iter().map(|rule| (None, rule))) {
            for (when, behaviour) in &rule.behaviours {
                let lent = all.entry(behaviour.id.clone()).or_insert_with(|| Lent {
                    places: Vec::new(),
                    when: Query::new(Term::all([rule.when.term().clone(), when.term().clone()])),
                    behaviour: behaviour.clone(),
                });
                lent.places.extend(place.cloned());
            }
        }
        all
    }
}

impl AnnotationRules {
    pub(super) fn compile(
        compiler: &mut Compiler<'_>,
        spec: &WorldSpec,
        private: &BTreeSet<Predicate>,
    ) -> Self {
        let mut rules = Self::default();
        let mut feels = |kind: &str, id: &Id, feels: &Mood| {
            (!feels.is_empty())
                .then(|| (id.clone(), compiler.feels(&KeyPath::of(&[kind, id, "feels"]), feels)))
        };
        rules.by_thing =
            spec.thing.iter().filter_map(|(id, thing)| feels("thing", id, &thing.feels)).collect();
        rules.by_class =
            spec.class.iter().filter_map(|(id, class)| feels("class", id, &class.feels)).collect();
        for (id, feels) in
            spec.place.iter().filter_map(|(id, place)| feels("place", id, &place.feels)).collect::<Vec<_>>()
        {
            let annotation = Annotation {
                feels,
                ..Annotation::new(format!("place.{id}"), Term::new("emotion", [(&id).into()]))
            };
            rules.add(compiler, &[id], Query::default(), annotation, Vec::new());
        }
        for (name, response) in &spec.response {
            let path = KeyPath::of(&["response", name]);
            check_places(compiler, spec, &path, &response.places);
            let behaviour = compiler.response(&path, path.to_string().into(), response);
            let (when, behaviour) = split_condition(compiler, private, behaviour);
            let annotation = Annotation::new(path.to_string(), Term::atom("response"));
            rules.add(compiler, &response.places, when, annotation, vec![(Query::default(), behaviour)]);
        }
        for (name, thread) in &spec.thread {
            let path = KeyPath::of(&["thread", name]);
            check_places(compiler, spec, &path, &thread.places);
            let behaviour = compiler.thread(&path, path.to_string().into(), thread);
            let (when, behaviour) = split_condition(compiler, private, behaviour);
            let reach = Term::atom(if thread.places.is_empty() { "anywhere" } else { "here" });
            let what = match &thread.role {
                Some(role) => Term::new("role", [role.into(), reach]),
                None => Term::new("thread", [reach]),
            };
            rules.add(
                compiler,
                &thread.places,
                when,
                Annotation::new(path.to_string(), what),
                vec![(Query::default(), behaviour)],
            );
        }
        for (name, problem) in &spec.problem {
            rules.problem(compiler, spec, private, name, problem);
        }
        rules
    }

    /// One note for each state, of which at most one holds.
    fn problem(
        &mut self,
        compiler: &mut Compiler<'_>,
        world: &WorldSpec,
        private: &BTreeSet<Predicate>,
        name: &Name,
        spec: &ProblemSpec,
    ) {
        let path = KeyPath::of(&["problem", name]);
        check_places(compiler, world, &path, &spec.places);
        let solved = required(compiler, &path, "solved", spec.solved.as_deref());
        let mut states = vec![(Name::from("start"), path.clone(), Term::TRUE, &spec.hints)];
        for (state, later) in &spec.state {
            let path = path.key("state").key(state);
            states.push((
                state.clone(),
                path.clone(),
                required(compiler, &path, "when", later.when.as_deref()),
                &later.hints,
            ));
        }
        let difficulty = match spec.difficulty {
            Difficulty::Easy => "easy",
            Difficulty::Average => "average",
            Difficulty::Hard => "hard",
        };
        for (index, (state, state_path, reached, hints)) in states.iter().enumerate() {
            // The `not`s come first, so that no variable of one state is bound in another's.
            let beyond = states[index + 1..].iter().map(|(_, _, later, _)| later).chain([&solved]);
            let when =
                Term::all(beyond.map(|later| Term::new("not", [later.clone()])).chain([reached.clone()]));
            let what = Term::new("problem", [name.into(), state.into(), Term::atom(difficulty)]);
            let hints = hints.iter().enumerate().map(|(index, step)| {
                hint(compiler, private, &state_path.key("hints").index(index), step, spec.role.as_ref())
            });
            let hints = hints.collect();
            self.add(
                compiler,
                &spec.places,
                Query::new(when),
                Annotation::new(state_path.to_string(), what),
                hints,
            );
        }
    }

    fn add(
        &mut self,
        compiler: &mut Compiler<'_>,
        places: &[Id],
        when: Query,
        annotation: Annotation,
        behaviours: Vec<(Query, Arc<Behaviour>)>,
    ) {
        let conditions =
            behaviours.iter().map(|(when, _)| when).chain([&when]).filter(|when| !when.is_empty());
        for topic in conditions.flat_map(|when| compiler.topics(when.term())) {
            let watched = self.watching.entry(topic).or_default();
            watched.extend(places.iter().cloned().map(Some).chain(places.is_empty().then_some(None)));
        }
        let content = serde_json::to_vec(&(&annotation, &behaviours)).unwrap_or_default();
        let rule = Arc::new(AnnotationRule { when, annotation, behaviours, digest: digest(&[&content]) });
        if places.is_empty() {
            self.everywhere.push(rule.clone());
        }
        for place in places {
            self.by_place.entry(place.clone()).or_default().push(rule.clone());
        }
    }
}

fn check_places(compiler: &mut Compiler<'_>, spec: &WorldSpec, path: &KeyPath, places: &[Id]) {
    for (index, place) in places.iter().enumerate() {
        check_place(compiler, spec, &path.key("in").index(index), place);
    }
}

fn required(compiler: &mut Compiler<'_>, path: &KeyPath, key: &str, text: Option<&str>) -> Term {
    if text.is_none() {
        let help = format!("add a condition, such as `{key} = \"open(hatch)\"`");
        compiler.mistakes.add(Code::Missing, &path.key(key), format!("\"{key}\" is missing")).help(help);
    }
    compiler.condition(&path.key(key), text, Reader::World).term().clone()
}

fn hint(
    compiler: &mut Compiler<'_>,
    private: &BTreeSet<Predicate>,
    path: &KeyPath,
    spec: &Short<StepSpec>,
    role: Option<&Name>,
) -> (Query, Arc<Behaviour>) {
    // A hint's own `when` decides whether it is given at all.
    let (when, steps) = match compiler.step(path, spec, &mut Behaviour::GIVEN.to_vec(), 0) {
        Step::If { when, then, .. } if spec.when.is_some() => (when, then),
        step => (Query::default(), vec![step]),
    };
    compiler.seen.roles.extend(role.cloned());
    let when = match role {
        Some(role) => {
            Query::new(Term::all([Term::new("role", [Term::var("Me"), role.into()]), when.term().clone()]))
        }
        None => when,
    };
    let behaviour =
        Behaviour { id: path.to_string().into(), when, steps, binding: 80, ..Behaviour::default() };
    split_condition(compiler, private, behaviour)
}

/// Splits a behaviour's condition. The world keeps the goals that it can decide alone, and the
/// mind gets those that touch its mood, the event, a `private` predicate, or a variable that the steps use.
fn split_condition(
    compiler: &Compiler<'_>,
    private: &BTreeSet<Predicate>,
    mut behaviour: Behaviour,
) -> (Query, Arc<Behaviour>) {
    let in_steps = Term::list(behaviour.steps.iter().map(Step::to_term).chain(behaviour.on.clone()));
    let mut personal: Vec<Name> = [Behaviour::GIVEN.to_vec(), in_steps.variables()].concat();
    let mut spoken = String::new();
    in_steps.walk(&mut |term| spoken.extend(term.as_text().map(Name::as_str)));
    let goals = behaviour.when.term().conjuncts();
    personal
        .extend(behaviour.when.term().variables().into_iter().filter(|name| spoken.contains(name.as_str())));
    let only_minds_know = |goal: &Term| {
        uses(goal).iter().any(|used| match used {
            Use::Gauge(name) => *name != "tick",
            Use::Goal(goal) => {
                MINDS_FACTS.contains(&goal.parts().0)
                    || compiler.definitions.theory.needs_host(goal).is_some()
                    || (!private.is_empty()
                        && !compiler.definitions.theory.depends_on(goal).is_disjoint(private))
            }
            Use::Class(_) => false,
        })
    };
    let is_personal = |goal: &Term, personal: &[Name]| {
        only_minds_know(goal) || goal.variables().iter().any(|name| personal.contains(name))
    };
    for _ in goals {
        let reached: Vec<Name> =
            goals.iter().filter(|goal| is_personal(goal, &personal)).flat_map(Term::variables).collect();
        personal.extend(reached);
    }
    let (minds, worlds): (Vec<Term>, Vec<Term>) =
        goals.iter().cloned().partition(|goal| is_personal(goal, &personal));
    behaviour.when = Query::new(Term::all(minds));
    (Query::new(Term::all(worlds)), Arc::new(behaviour))
}
