//! The actions that a mind knows, and the fragments of plans that it can offer to others.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use troupe_logic::{Fact, Name, Query, Term};
use troupe_model::{ActionSchema, Answer, Id, Tick};
use troupe_planner::Plan;

use super::{HeldPlan, Planning};
use crate::cycle::Context;
use crate::cycle::routes;
use crate::faculty::Upshot;

/// How long it trusts what the world has said of its actions, since a pack can be edited.
const FRESH_TICKS: u64 = 300;

/// How long it waits for that answer before asking again.
const PATIENT_TICKS: u64 = 10;

const MAX_SCHEMAS: usize = 512;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Knowledge {
    pub schemas: Vec<ActionSchema>,
    /// For each predicate, the clauses that say that it holds and that it is lacking.
    pub phrases: BTreeMap<Name, (Name, Name)>,
    /// Where and when it was last told, and when it last asked.
    briefed: Option<(Id, Tick)>,
    asked: Option<Tick>,
}

impl Knowledge {
    pub fn is_blank(&self) -> bool {
        self.briefed.is_none() && self.asked.is_none()
    }

    /// `Ok` if it is up to date for this place. The error is a question, unless that has just been put.
    pub fn check(&mut self, cx: &Context<'_>) -> Result<(), Option<Upshot>> {
        let here = cx.beliefs.whereabouts(cx.me).ok_or(None)?;
        if self
            .briefed
            .as_ref()
            .is_some_and(|(place, when)| place == here && cx.now.since(*when) < FRESH_TICKS)
        {
            return Ok(());
        } else if self.asked.is_some_and(|when| cx.now.since(when) < PATIENT_TICKS) {
            return Err(None);
        }
        self.asked = Some(cx.now);
        Err(Some(Upshot::Asks(Term::new("actions", [here.into()]))))
    }

    pub fn add(&mut self, schema: ActionSchema) {
        match self.schemas.binary_search_by(|known| known.act.cmp(&schema.act)) {
            Ok(index) => self.schemas[index] = schema,
            Err(index) if self.schemas.len() < MAX_SCHEMAS => self.schemas.insert(index, schema),
            Err(_) => {}
        }
    }

    /// Its fragments come only from the first answer, since they say how things were at the start.
    pub fn learn(&mut self, cx: &Context<'_>, answer: &Answer) -> Vec<Plan> {
        let mut fragments = Vec::new();
        let ("actions", [Term::Atom(place)]) = answer.question.parts() else { return fragments };
        self.asked = None;
        // An answer about a place that it has since left is empty.
        if answer.annotations.is_empty() && cx.beliefs.whereabouts(cx.me) != Some(place) {
            return fragments;
        }
        let is_first = self.briefed.replace((place.clone(), cx.now)).is_none();
        for item in answer.annotations.iter().map(|annotation| &annotation.what) {
            match item.parts() {
                ("phrase", [Term::Atom(name), Term::Text(holds), Term::Text(lacks)]) => {
                    self.phrases.insert(name.clone(), (holds.clone(), lacks.clone()));
                }
                ("fragment", [Term::Atom(name), Term::Text(said), facts, acts]) if is_first => fragments
                    .push(Plan {
                        id: format!("{}_{name}", cx.me).into(),
                        author: cx.me.clone(),
                        facts: facts.args().iter().filter_map(|fact| fact.clone().try_into().ok()).collect(),
                        schemas: self
                            .schemas
                            .iter()
                            .filter(|schema| acts.args().contains(&(&schema.act).into()))
                            .cloned()
                            .collect(),
                        said: said.to_string(),
                        ..Plan::default()
                    }),
                _ => ActionSchema::from_term(item).into_iter().for_each(|schema| self.add(schema)),
            }
        }
        fragments
    }

    /// What it believes, or knows how to do, that another's plan is missing and they cannot see for themselves.
    fn tip(&self, cx: &Context<'_>, missing: &Term) -> Plan {
        let found = match missing.parts() {
            ("in", [Term::Atom(who), Term::Atom(place)]) if cx.is_a(who, "person") => {
                return Plan {
                    facts: routes::route_for(cx, who, place).into_iter().cloned().collect(),
                    ..Plan::default()
                };
            }
            ("in", [thing @ Term::Atom(_), _]) => cx.facts().with_first("in", 2, thing).first().cloned(),
            ("type", [_, class]) => {
                let query = Query::new(Term::all([
                    Term::new("type", [Term::var("X"), class.clone()]),
                    Term::new("in", [Term::var("X"), Term::var("Y")]),
                ]));
                cx.prove(&query, &cx.bindings())
                    .and_then(|found| query.term().args()[1].bound(&found).try_into().ok())
            }
            (name, args) => cx
                .facts()
                .all(name, args.len())
                .iter()
                .find(|fact| missing.fits(fact.term(), &mut Default::default()))
                .cloned(),
        };
        let is_news =
            |fact: &Fact| fact.subject().is_some_and(|subject| !cx.beliefs.in_view().contains(subject));
        let brings_about = |schema: &&ActionSchema| {
            (schema.is_secret || schema.place.is_some())
                && missing.parts().0 != "in"
                && schema.brings_about(missing)
        };
        let schemas = self.schemas.iter().filter(brings_about).take(1).cloned().collect();
        Plan { facts: found.filter(is_news).into_iter().collect(), schemas, ..Plan::default() }
    }

    /// `fragment`, with what a listener needs to make use of it: what its things are, and the way to them.
    pub fn filled_out(&self, cx: &Context<'_>, fragment: &Plan) -> Plan {
        let named = fragment.facts.iter().flat_map(Fact::args).filter_map(Term::as_atom);
        let named = named.chain(fragment.schemas.iter().filter_map(|schema| schema.place.as_ref()));
        let ids: BTreeSet<&Id> = named
            .flat_map(|id| cx.beliefs.holders(id).chain([id]))
            .filter(|id| !cx.beliefs.in_view().contains(*id))
            .collect();
        let about = ids
            .iter()
            .flat_map(|id| cx.facts().about(id).chain(routes::route(cx, id)))
            .filter(|fact| fact.name() != "annotated")
            .collect::<Vec<_>>();
        let ways = about
            .iter()
            .filter(|fact| fact.name() == "exit")
            .map(|exit| Fact::new("way", exit.args().iter().cloned()));
        let more: BTreeSet<Fact> =
            about.iter().copied().cloned().chain(ways.filter(|way| cx.facts().contains(way))).collect();

        let mut plan = fragment.clone();
        plan.facts.extend(more.into_iter().filter(|fact| !fragment.facts.contains(fact)).take(64));
        let local = self.schemas.iter().filter(|schema| {
            !schema.is_secret && schema.place.as_ref().is_some_and(|place| ids.contains(place))
        });
        plan.schemas.extend(local.filter(|schema| !fragment.schemas.contains(schema)).take(4).cloned());
        plan
    }
}

impl Planning {
    /// Makes a fragment for each plan of another's that is stuck on something that it knows.
    pub(super) fn find_tips(&mut self, cx: &Context<'_>) {
        let is_answered = |stuck: &Plan| {
            let mut fragments = self.plans.iter().filter(|held| held.is_fragment());
            fragments.any(|held| held.answers.as_ref() == Some(&stuck.id) || held.plan.is_relevant_to(stuck))
        };
        let stuck = self
            .plans
            .iter()
            .filter(|held| held.plan.author != *cx.me && held.is_blocked() && !is_answered(&held.plan));
        let tips = stuck.filter_map(|stuck| {
            let plan = Plan {
                id: format!("{}_for_{}_{}", cx.me, stuck.plan.id, stuck.plan.version).into(),
                author: cx.me.clone(),
                ..self.knowledge.tip(cx, stuck.plan.missing.first()?)
            };
            Some(HeldPlan { answers: Some(stuck.plan.id.clone()), ..HeldPlan::new(plan, cx.now) })
                .filter(HeldPlan::is_fragment)
        });
        tips.collect::<Vec<_>>().into_iter().for_each(|tip| _ = self.hold(tip));
    }
}
