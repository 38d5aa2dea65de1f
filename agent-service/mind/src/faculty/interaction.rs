//! Reads the others, takes up what they offer, and starts interactions of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_diagnostics::{Code, KeyPath, Mistakes, Short};
use troupe_logic::{Name, Query, Term};
use troupe_model::reason::with_logic;
use troupe_model::{Behaviour, Event, Id, Tick, is_default};
use troupe_vocabulary::grounds::all_of;
use troupe_vocabulary::{Compiler, Reader, Seen, StepSpec};

use super::{Faculty, Upshot, read_section, talk};
use crate::character::checks::check_goals;
use crate::character::persona::over;
use crate::character::{KeySet, Keys, Persona, Table};
use crate::cycle::reasons::{causes, key_path, quoted};
use crate::cycle::{Agenda, Context, Proposal};
use crate::memory::{Opinion, Stimulus};

/// How long a change of mind about somebody is worth showing.
const SHOWN_TICKS: u64 = 8;

/// Taking up an offer beats an answer to an overheard remark, and showing a new reading comes first.
const OFFER_FIT: i32 = 110;
const SHOWING_FIT: i32 = 130;

/// The library's reflex that takes up an invitation. Without it, another reflex declines.
const ACCEPT: &str = "accept";

/// The keys of the interaction faculty.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct ReadingsSpec {
    /// What it makes of what others do. The first that fits counts.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub reading: IndexMap<Name, ReadingSpec>,
}

/// A guess about whoever does something, `Who`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct ReadingSpec {
    /// What they are seen to do, written as in a response.
    pub on: Vec<String>,
    /// The condition under which the guess is made.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// The disposition that they are then taken to have, for `seems(Who, It)`.
    #[serde(skip_serializing_if = "is_default")]
    pub seems: Option<Name>,
    /// The behaviour that they are then taken to be set on, for `intends(Who, It)`.
    #[serde(skip_serializing_if = "is_default")]
    pub intends: Option<Name>,
    /// Steps that show it, for when this changes the character's mind.
    #[serde(rename = "do", skip_serializing_if = "is_default")]
    pub steps: Vec<Short<StepSpec>>,
}

/// A character's own readings, and then those of the stock's that they do not replace.
#[derive(Debug)]
struct Readings(IndexMap<Name, Arc<Reading>>);

/// A rule for making sense of what somebody else does.
#[derive(Debug)]
struct Reading {
    on: Vec<Term>,
    when: Query,
    seems: Option<Name>,
    intends: Option<Name>,
    /// What it does on first thinking so.
    shown: Option<Arc<Behaviour>>,
}

impl Keys for Readings {
    type Spec = ReadingsSpec;

    fn compile(spec: ReadingsSpec, stock: Option<&Self>, table: &mut Table<'_, '_>) -> Self {
        let own = spec
            .reading
            .iter()
            .map(|(name, spec)| (name.clone(), reading(table.compiler, table.path, name, spec)));
        Self(over(own.collect(), stock.map(|stock| &stock.0)))
    }

    fn check(&self, seen: &Seen, mistakes: &mut Mistakes) {
        let dispositions = self.0.values().filter_map(|reading| reading.seems.as_deref()).collect();
        check_goals(seen, &["seems"], "disposition that a reading gives", &dispositions, mistakes);
    }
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

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Interaction {
    /// For each person, the reading that changed its mind about them, and until when that is worth showing.
    unshown: BTreeMap<Id, (Name, Tick)>,
}

impl Faculty for Interaction {
    fn name(&self) -> Name {
        Name::fixed("interaction")
    }

    fn period(&self, persona: &Persona) -> u32 {
        persona.pace * 2
    }

    fn keys(&self) -> Option<KeySet> {
        Some(KeySet::of::<Readings>())
    }

    fn origin(&self, cx: &Context<'_>, id: &str) -> Option<String> {
        let name = id.strip_prefix("reading.")?;
        let reading = |persona: &Persona| persona.keys::<Readings>().0.get(name).map(Arc::as_ptr);
        let inherited = cx.persona.repertoire.stock().and_then(reading);
        Some(key_path(cx, inherited.is_none() || inherited != reading(cx.persona), id))
    }

    fn classes(&self) -> &'static [&'static str] {
        &["impulse", "reflex"]
    }

    /// The first reading that gives a disposition counts, and the first that gives an intention.
    fn witness(&mut self, cx: &Context<'_>, event: &Event, stimulus: &Stimulus) -> Vec<Upshot> {
        let (Some(who), now) = (&event.actor, event.tick) else { return Vec::new() };
        let fitting = cx.persona.keys::<Readings>().0.iter().filter(|(_, reading)| {
            let seen = reading.on.iter().find_map(|trigger| stimulus.fit(trigger, &stimulus.bindings));
            seen.is_some_and(|(_, given)| cx.prove(&reading.when, &given).is_some())
        });
        let before = cx.relationships.impression(who);
        let (mut seems, mut intends) = (None, None);
        for (name, reading) in fitting {
            let guesses = [
                (&mut seems, &reading.seems, before.and_then(|before| before.seems(now))),
                (&mut intends, &reading.intends, before.and_then(|before| before.intends(now))),
            ];
            for (first, guess, old) in guesses {
                if first.is_some() || guess.is_none() {
                    continue;
                }
                if reading.shown.is_some() && old != guess.as_ref() {
                    self.unshown.retain(|_, (_, until)| now < *until);
                    self.unshown.insert(who.clone(), (name.clone(), now + SHOWN_TICKS));
                }
                first.clone_from(guess);
            }
        }
        if seems.is_none() && intends.is_none() {
            return Vec::new();
        }
        vec![Upshot::Thinks(Opinion::Guess { who: who.clone(), seems, intends })]
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        for (who, (name, _)) in self.unshown.iter().filter(|(_, (_, until))| cx.now < *until) {
            let reading = cx.persona.keys::<Readings>().0.get(name);
            let shown = reading
                .and_then(|reading| cx.ready(reading.shown.as_ref()?, &cx.bindings().with("Who", who)));
            if let Some(choice) = shown {
                let reason =
                    format!("{} has had a change of mind about {}.", cx.name(), cx.beliefs.called(who));
                agenda.propose_answer(Proposal {
                    choice,
                    answers: None,
                    fit: SHOWING_FIT,
                    mark: who.into(),
                    reason,
                });
            }
        }
        // Each is proposed, so that one that it may not take up leaves the way open for another.
        for name in cx.persona.repertoire.members("reflex") {
            let Some(choice) = agenda.fresh(cx, name) else { continue };
            let who = choice.bindings.get("Who");
            let is_snubbed =
                || who.and_then(Term::as_atom).is_some_and(|who| talk::snubbed_for(cx, who).is_some());
            let is_occupied = agenda.outlook.is_occupied
                && who.and_then(Term::as_atom).is_some_and(|who| !cx.is_a(who, "player"));
            if name == ACCEPT && (cx.is_late_host() || is_occupied || is_snubbed()) {
                continue;
            }
            let from =
                who.and_then(Term::as_atom).map_or_else(|| "somebody".into(), |who| cx.beliefs.called(who));
            let cause = cx
                .stimuli
                .iter()
                .rfind(|stimulus| stimulus.bindings.get("Who") == who && stimulus.is("offer"));
            let reason =
                with_logic(&format!("{} takes up an offer from {from}", cx.name()), &choice.behaviour.id);
            let answers = cause.map(|stimulus| stimulus.seq);
            agenda.propose_answer(Proposal { choice, answers, fit: OFFER_FIT, mark: Term::TRUE, reason });
        }
        if let Some(choice) = agenda.fresh(cx, "impulse").filter(|choice| cx.suits(&choice.behaviour)) {
            let mut sentence = format!("{} has the impulse {}", cx.name(), quoted(choice.behaviour.name()));
            let causes = causes(cx, &choice);
            if !causes.is_empty() {
                sentence = format!("{sentence}, because {}", all_of(causes));
            }
            let (fit, reason) =
                (30 - cx.distance(&choice.behaviour), with_logic(&sentence, &choice.behaviour.id));
            agenda.propose(Proposal { choice, answers: None, fit, mark: Term::TRUE, reason });
        }
    }

    fn began(&mut self, mark: &Term, _: Tick) {
        if let Some(who) = mark.as_atom() {
            self.unshown.remove(who);
        }
    }

    fn save(&self) -> Option<(u32, Value)> {
        if self.unshown.is_empty() { None } else { Some((2, serde_json::to_value(self).ok()?)) }
    }

    fn restore(&mut self, version: u32, state: Value) -> Result<(), String> {
        read_section(2, version, state).map(|restored| *self = restored)
    }
}
