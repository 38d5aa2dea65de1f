//! What a world tells a mind that plans: its actions, and that character's own private knowledge.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Code, KeyPath};
use troupe_logic::{Fact, Facts, MAX_DEPTH, Name, Predicate, Term};
use troupe_model::{ActionSchema, Id, Timing, is_default};
use troupe_vocabulary::Compiler;

use super::entities::{Entity, check_place};
use super::{CompiledPack, Effect};
use crate::spec::{Doer, WorldSpec};

/// What only this character knows at the start. No query gives it away.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct KnowledgeSpec {
    /// Facts that it believes, whether or not they are true, until it sees otherwise. It can name whatever they mention.
    #[serde(skip_serializing_if = "is_default")]
    pub facts: Vec<String>,
    /// Places that it knows as they are at the start, with what is in them and can be done there.
    #[serde(skip_serializing_if = "is_default")]
    pub places: Vec<Id>,
    /// Pieces of plans, which it can use and pass on.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub fragment: IndexMap<Name, FragmentSpec>,
}

/// A piece of a plan.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FragmentSpec {
    /// The facts that it rests on.
    #[serde(skip_serializing_if = "is_default")]
    pub facts: Vec<String>,
    /// The actions that it uses, which may be `secret` or be done elsewhere.
    #[serde(skip_serializing_if = "is_default")]
    pub acts: Vec<Name>,
    /// How the character puts it, as a clause such as "the ferry runs on Sundays".
    #[serde(skip_serializing_if = "is_default")]
    pub said: Option<String>,
}

/// How characters speak of a predicate. `{1}`, `{2}` and so on are its arguments.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PhraseSpec {
    /// A clause that says that it holds, such as "{1} is frozen over".
    #[serde(skip_serializing_if = "is_default")]
    pub holds: Option<String>,
    /// A clause that says that a plan lacks it, such as "I don't know of any ice".
    #[serde(skip_serializing_if = "is_default")]
    pub lacks: Option<String>,
}

#[derive(Default)]
pub(crate) struct PlanningKnowledge {
    pub schemas: Vec<ActionSchema>,
    phrases: Vec<Term>,
    secrets: BTreeSet<Name>,
    pub(super) private: BTreeMap<Id, PrivateKnowledge>,
    /// The predicates that have facts in somebody's `knows`, and never any in the world.
    pub(super) private_predicates: BTreeSet<Predicate>,
    /// The pack's starting facts, indexed once somebody has asked.
    pub(super) start: OnceLock<Facts>,
}

#[derive(Default)]
pub(super) struct PrivateKnowledge {
    pub places: Vec<Id>,
    pub facts: Vec<Term>,
    acts: BTreeSet<Name>,
    /// Each is `fragment(Name, Said, Facts, Acts)`.
    fragments: Vec<Term>,
}

fn effect(effect: &Effect) -> Term {
    match effect {
        Effect::Add(fact) => fact.clone(),
        Effect::Remove(fact) => Term::new("not", [fact.clone()]),
        Effect::New { variable, class } => Term::new("new", [Term::var(variable), class.into()]),
        Effect::Each { when, effects } => {
            Term::new("forall", [when.term().clone(), Term::list(effects.iter().map(self::effect))])
        }
        Effect::Destroy(thing) => Term::new("destroy", [thing.clone()]),
        Effect::Move { table, typed, name, told } => {
            Term::new("make_move", [table.clone(), typed.clone(), Term::var(name), Term::var(told)])
        }
    }
}

/// `effects` as terms, with the facts that each new thing has from its class.
fn with_traits(effects: &[Effect], classes: &BTreeMap<Name, Entity>) -> Vec<Term> {
    let mut terms: Vec<Term> = effects.iter().map(effect).collect();
    for effect in effects {
        if let Effect::New { variable, class } = effect {
            for fact in classes.get(class).into_iter().flat_map(|entity| entity.facts(class)) {
                let args = [Term::var(variable)].into_iter().chain(fact.args()[1..].iter().cloned());
                terms.push(Term::new(fact.name(), args));
            }
        }
    }
    terms
}

fn facts(compiler: &mut Compiler<'_>, path: &KeyPath, texts: &[String]) -> Vec<Term> {
    let mut found = Vec::new();
    for (index, text) in texts.iter().enumerate() {
        let path = path.key("facts").index(index);
        for term in compiler.term(&path, text).iter().flat_map(Term::conjuncts) {
            match Fact::try_from(term.clone()) {
                Ok(_) => compiler.goal(&path, text, found.push_mut(term.clone())),
                Err(why) => {
                    _ = compiler
                        .mistakes
                        .add(Code::RuleSyntax, &path, why)
                        .help("write facts such as `open(hatch)`")
                }
            }
        }
    }
    found
}

impl PlanningKnowledge {
    pub(super) fn compile(
        compiler: &mut Compiler<'_>,
        spec: &WorldSpec,
        actions: &[super::Action],
        classes: &BTreeMap<Name, Entity>,
    ) -> Self {
        let plannable = spec.action.iter().zip(actions).filter(|((_, spec), action)| {
            spec.plan != Some(false)
                && !spec.last_resort
                && (matches!(action.by, Doer::Anyone | Doer::Characters) || action.trigger.is_some())
        });
        let schemas = plannable.map(|((act, spec), action)| ActionSchema {
            act: act.clone(),
            place: action.place.clone(),
            is_secret: spec.secret,
            needs: Term::all(
                action
                    .trigger
                    .iter()
                    .map(|trigger| &trigger.when)
                    .chain([&action.condition])
                    .map(|query| query.term().clone()),
            ),
            timing: action.trigger.as_ref().map(|trigger| Timing {
                after: trigger.after.max(trigger.every.unwrap_or(0)),
                repeats: trigger.every.is_some(),
            }),
            refusals: action.refusals.iter().map(|(when, _)| when.term().clone()).collect(),
            cases: action
                .cases
                .iter()
                .map(|case| (case.when.term().clone(), with_traits(&case.effects, classes)))
                .collect(),
        });
        // It may have to travel inside a payload, inside an act.
        let schemas = schemas
            .filter(|schema| schema.effects().next().is_some() && schema.to_term().depth() + 4 <= MAX_DEPTH);

        let phrases = spec.phrase.iter().map(|(name, phrase)| {
            let known = compiler.predicates.into_iter().flatten().map(|predicate| predicate.name.as_str());
            if known.clone().all(|known| name != known) {
                compiler.mistakes.unknown(&KeyPath::of(&["phrase", name]), "predicate", name, known).in_key();
            }
            let text = |text: &Option<String>| Term::text(text.as_deref().unwrap_or_default());
            Term::new("phrase", [name.into(), text(&phrase.holds), text(&phrase.lacks)])
        });
        let phrases = phrases.collect();
        let knowing = spec.cast.iter().filter(|(_, member)| !is_default(&member.knows));
        let private = knowing
            .map(|(id, member)| (id.clone(), PrivateKnowledge::compile(compiler, spec, id, &member.knows)));
        let secrets =
            spec.action.iter().filter(|(_, spec)| spec.secret).map(|(act, _)| act.clone()).collect();
        Self {
            private: private.collect(),
            schemas: schemas.collect(),
            phrases,
            secrets,
            private_predicates: BTreeSet::new(),
            start: OnceLock::new(),
        }
    }

    /// `start` has the facts at the start, some of which no author wrote.
    pub(super) fn find_private_predicates(&mut self, unstated: &BTreeSet<Predicate>, start: &BTreeSet<Fact>) {
        let known = self.private.values().flat_map(|private| &private.facts).filter_map(Term::predicate);
        self.private_predicates = known.filter(|predicate| unstated.contains(predicate)).collect();
        self.private_predicates.retain(|predicate| start.iter().all(|fact| predicate.name != fact.name()));
    }
}

impl PrivateKnowledge {
    fn compile(compiler: &mut Compiler<'_>, world: &WorldSpec, id: &Id, spec: &KnowledgeSpec) -> Self {
        let path = KeyPath::of(&["cast", id, "knows"]);
        for (index, place) in spec.places.iter().enumerate() {
            check_place(compiler, world, &path.key("places").index(index), place);
        }
        let (mut believed, mut private) =
            (facts(compiler, &path, &spec.facts), Self { places: spec.places.clone(), ..Self::default() });
        for (name, fragment) in &spec.fragment {
            let path = path.key("fragment").key(name);
            for (index, act) in
                fragment.acts.iter().enumerate().filter(|(_, act)| !world.action.contains_key(*act))
            {
                compiler.mistakes.unknown(
                    &path.key("acts").index(index),
                    "action",
                    act,
                    world.action.keys().map(Name::as_str),
                );
            }
            let facts = facts(compiler, &path, &fragment.facts);
            let (said, acts) = (
                Term::text(fragment.said.as_deref().unwrap_or_default()),
                Term::list(fragment.acts.iter().map(Term::from)),
            );
            private
                .fragments
                .push(Term::new("fragment", [name.into(), said, Term::list(facts.clone()), acts]));
            private.acts.extend(fragment.acts.iter().cloned());
            believed.extend(facts);
        }
        Self { facts: believed, ..private }
    }
}

impl CompiledPack {
    /// The actions that change anything, and that characters may plan with.
    pub fn schemas(&self) -> &[ActionSchema] {
        &self.planning.schemas
    }

    /// Whether the action is no secret, or one that `who` knows from the start.
    pub(crate) fn knows_of(&self, who: &Id, act: &Name) -> bool {
        let PlanningKnowledge { secrets, private, .. } = &self.planning;
        !secrets.contains(act) || private.get(who).is_some_and(|private| private.acts.contains(act))
    }

    /// What `who` is told on asking in `here`. With nobody to ask, it is what anybody would be told.
    pub(crate) fn planning_knowledge(&self, who: Option<&Id>, here: &Id) -> Vec<Term> {
        let (planning, nobody) = (&self.planning, PrivateKnowledge::default());
        let private = who.and_then(|who| planning.private.get(who)).unwrap_or(&nobody);
        let is_known = |schema: &&ActionSchema| {
            let is_at_hand =
                schema.place.as_ref().is_none_or(|place| place == here || private.places.contains(place));
            private.acts.contains(&schema.act) || (is_at_hand && !schema.is_secret)
        };
        let mut items: Vec<Term> =
            planning.schemas.iter().filter(is_known).map(ActionSchema::to_term).collect();
        items.extend(planning.phrases.iter().chain(&private.fragments).cloned());
        let beliefs = who.into_iter().flat_map(|who| self.beliefs_of(who));
        items.extend(beliefs.map(|(_, fact)| Term::new("knows", [fact])));
        items
    }
}
