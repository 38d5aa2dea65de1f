//! A pack, checked and made ready to play.

mod action;
mod annotations;
mod appearances;
mod beliefs;
mod direction;
mod entities;
mod forms;
mod intents;
mod last_resorts;
mod menu;
mod news;
mod phrasing;
mod planning;
mod reachability;
mod recounts;
mod roles;
mod routines;
mod scenario;
mod sight;
mod spots;
mod streets;
mod termination;
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

pub(crate) use action::{Action, Case, Effect, Trigger};
pub(crate) use annotations::{AnnotationRule, AnnotationRules};
pub(crate) use entities::{Entity, prose};
pub(crate) use forms::{Form, Requirements};
pub use intents::IntentSpec;
pub(crate) use menu::{Saying, Speech};
pub use planning::{FragmentSpec, KnowledgeSpec, PhraseSpec};
pub use reachability::Reachability;
pub use roles::RoleSpec;
pub(crate) use scenario::{Beat, Scenario};
use troupe_diagnostics::{KeyPath, Mistakes};
use troupe_language::Wording;
use troupe_logic::{Fact, Name, Predicate, Query, Topic};
use troupe_model::{Definitions, Id};
use troupe_vocabulary::{Compiler, Seen};

use crate::spec::WorldSpec;

/// Everything about a world that does not change as it is played.
pub struct CompiledPack {
    pub definitions: Arc<Definitions>,
    /// Every predicate that a fact or a rule can have.
    pub predicates: BTreeSet<Predicate>,
    /// Every id, and every other atom that a fact can hold.
    pub atoms: BTreeSet<Name>,
    pub seen: Seen,
    pub(crate) start: Id,
    /// The facts at the start.
    pub(crate) facts: BTreeSet<Fact>,
    pub(crate) entities: BTreeMap<Id, Entity>,
    /// Those of them that have a `known`, by each word of their names.
    pub(crate) known_by_word: BTreeMap<String, Vec<Id>>,
    /// How a new thing of each class starts.
    pub(crate) classes: BTreeMap<Name, Entity>,
    /// In the order of `definitions.actions`.
    pub(crate) actions: Vec<Action>,
    /// Each with the index of its action.
    last_resorts: Vec<(usize, Wording)>,
    pub(crate) annotations: AnnotationRules,
    planning: planning::PlanningKnowledge,
    pub(crate) scenarios: Vec<Scenario>,
    /// The place of each spot.
    spots: BTreeMap<Id, Id>,
    pub(crate) streets: streets::Streets,
    given: news::Given,
    /// The roles that a director may assign.
    roles: BTreeSet<Name>,
    /// The predicates that an engine may make true.
    pub(crate) engine: BTreeSet<Name>,
    pub(crate) topics: Vec<(Name, Vec<Name>)>,
    pub(crate) hearing: intents::Hearing,
    pub(crate) menu: menu::Menu,
    /// Made when acts are first listed, since many runs never list any.
    forms: OnceLock<Vec<Vec<Form>>>,
    choices_read_time: OnceLock<bool>,
    pub(crate) queries: Queries,
    /// The actions that have no actor, by index, under each topic that their conditions are on.
    pub(crate) automatic: BTreeMap<Topic, Vec<usize>>,
    /// What the words of the cast's names look like, as typed and in lower case, once a player has joined.
    pub(crate) cast_shapes: OnceLock<[BTreeSet<String>; 2]>,
    /// Each place's number, once a client has asked for one.
    pub(crate) room_numbers: OnceLock<BTreeMap<Id, u32>>,
}

/// What the world itself asks of a pack's rules.
pub(crate) struct Queries {
    pub perceives: Query,
    pub sight_rules: Option<Vec<sight::SightRule>>,
    /// The predicates that it rests on.
    pub sight_rests_on: BTreeSet<Predicate>,
    pub shows: Query,
    pub exits: Query,
}

impl CompiledPack {
    /// With mistakes, the result is fit only for finding more of them.
    pub fn compile(spec: &WorldSpec, mistakes: &mut Mistakes) -> Self {
        let vocabulary::Declared { definitions, predicates, unstated, atoms, last_resorts } =
            vocabulary::declare(spec, mistakes);
        let mut compiler = Compiler {
            definitions: &definitions,
            predicates: Some(&predicates),
            ids: Some(&atoms),
            mistakes,
            seen: Seen::default(),
        };
        vocabulary::check(&mut compiler, spec);
        phrasing::check(&mut compiler, spec);
        spec.check_looks(compiler.mistakes);
        let topics = spec.topic.iter().map(|(name, phrases)| {
            let path = KeyPath::of(&["topic", name]);
            let phrases =
                phrases.iter().enumerate().map(|(index, phrase)| compiler.phrase(&path.index(index), phrase));
            (name.clone(), phrases.filter_map(|phrase| phrase.as_text().cloned()).collect())
        });
        let topics = topics.collect();
        let entities::CompiledEntities { start, facts, entities, classes, spots } =
            entities::populate(&mut compiler, spec);
        let hearing = intents::Hearing::compile(&mut compiler, spec, &entities, &classes);
        let actions = spec
            .action
            .values()
            .zip(&definitions.actions)
            .map(|(action, signature)| Action::compile(&mut compiler, spec, action, signature));
        let actions: Vec<Action> = actions.collect();
        let menu = menu::Menu::compile(&mut compiler, spec, &actions, &entities, &facts);
        let mut planning = planning::PlanningKnowledge::compile(&mut compiler, spec, &actions, &classes);
        planning.find_private_predicates(&unstated, &facts);
        let annotations = AnnotationRules::compile(&mut compiler, spec, &planning.private_predicates);
        let scenarios = scenario::outline(&mut compiler, spec);
        let streets = streets::Streets::of(spec, &start);
        let given = news::Given::compile(&mut compiler, spec, &entities, &streets);
        let seen = compiler.seen;
        let mut roles = seen.roles_among(&definitions);
        roles.extend(
            spec.cast
                .values()
                .flat_map(|member| &member.role)
                .chain(spec.role.keys())
                .filter(|role| !role.is_empty())
                .cloned(),
        );
        let query = |text: &str| text.parse().expect("the world's own queries are well formed");
        let perceives: Query = query("perceives(Who, What)");
        let queries = Queries {
            sight_rests_on: definitions.theory.depends_on(perceives.term()),
            perceives,
            sight_rules: sight::SightRule::all(&definitions.theory),
            shows: query("shows(Place, What)"),
            exits: query("way(Place, Way, _) ; door(Place, Way, Door), not hidden(Door)"),
        };
        let mut known_by_word = BTreeMap::<String, Vec<Id>>::new();
        for (id, entity) in entities.iter().filter(|(_, entity)| !entity.known.is_empty()) {
            entity
                .names
                .iter()
                .flatten()
                .for_each(|word| known_by_word.entry(word.clone()).or_default().push(id.clone()));
        }
        let mut compiled = Self {
            known_by_word,
            streets,
            given,
            automatic: action::by_topic(&actions),
            cast_shapes: OnceLock::new(),
            room_numbers: OnceLock::new(),
            last_resorts,
            engine: spec.engine.keys().cloned().collect(),
            definitions: Arc::new(definitions),
            scenarios,
            spots,
            roles,
            predicates,
            atoms,
            seen,
            start,
            facts,
            entities,
            classes,
            actions,
            annotations,
            planning,
            topics,
            hearing,
            menu,
            forms: OnceLock::new(),
            choices_read_time: OnceLock::new(),
            queries,
        };
        compiled.read_directions(spec, mistakes);
        compiled
    }

    /// What the pack says about `id`. A thing made in play, such as `loaf_3`, has its class's.
    pub(crate) fn entity(&self, id: &str) -> Option<&Entity> {
        self.entities.get(&Id::from(id)).or_else(|| {
            let (class, number) = id.rsplit_once('_')?;
            number.parse::<u64>().ok().and(self.classes.get(class))
        })
    }

    pub(crate) fn action(&self, act: &str) -> Option<usize> {
        let act = Name::from(act);
        self.definitions.actions.iter().position(|action| action.act == act)
    }
}
