//! Answers events, with the place's responses, the character's own, or what the world knows.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};
use troupe_model::Behaviour;
use troupe_model::portrait::Candidate;
use troupe_vocabulary::BehaviourSpec;

use super::Faculty;
use crate::character::persona::own_table;
use crate::character::{KeySet, Keys, Persona, Table};
use crate::cycle::{Agenda, Context, Proposal};
use crate::memory::Stimulus;
use crate::memory::attention::{ANY_SPEECH, Aim, PHRASE};

/// How closely a fact from the world answers a question. A response written for that very thing
/// or those very words is closer, and one for questions at large is not.
const KNOWN: i32 = 65;

/// The keys of the response faculty.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct ResponsesSpec {
    /// How it answers events.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub response: IndexMap<Name, BehaviourSpec>,
}

/// A character's own responses, and then the stock's.
#[derive(Debug)]
struct Responses(Vec<Arc<Index>>);

/// Lets a response be looked at only for the events that it names.
#[derive(Debug, Default)]
struct Index {
    written: Vec<Arc<Behaviour>>,
    /// Positions in `written`, by the act, class of acts or first word that a trigger names.
    by_trigger: BTreeMap<Name, Vec<usize>>,
    /// Whether any of them listens for a phrase.
    has_phrases: bool,
}

impl Keys for Responses {
    type Spec = ResponsesSpec;

    fn compile(spec: ResponsesSpec, stock: Option<&Self>, table: &mut Table<'_, '_>) -> Self {
        let mut own = Index::default();
        for (name, spec) in &spec.response {
            let path = own_table(table.compiler, table.path, "response", name, spec);
            let response = table.compiler.response(&path, format!("own.response.{name}").into(), spec);
            for trigger in &response.on {
                let key = trigger
                    .as_text()
                    .map_or(trigger.parts().0, |phrase| phrase.split(' ').next().unwrap_or(""));
                own.by_trigger.entry(key.into()).or_default().push(own.written.len());
                own.has_phrases |= trigger.as_text().is_some();
            }
            own.written.push(table.repertoire.keep(response));
        }
        Self([Arc::new(own)].into_iter().chain(stock.into_iter().flat_map(|stock| stock.0.clone())).collect())
    }
}

/// The responses with a trigger that names any of `keys`: the character's own as written, and then the stock's.
fn responses<'a>(persona: &'a Persona, keys: &[String]) -> impl Iterator<Item = &'a Arc<Behaviour>> {
    let all = persona.keys::<Responses>().0.iter().flat_map(|index| {
        let named: BTreeSet<&usize> =
            keys.iter().filter_map(|key| index.by_trigger.get(key.as_str())).flatten().collect();
        named.into_iter().map(|position| &index.written[*position])
    });
    all.filter(|response| !persona.repertoire.hides(response))
}

pub(super) struct Response;

/// The thing or the words that the character is being asked about, or that are said to it.
fn subject(stimulus: &Stimulus) -> Option<&Term> {
    let about = |arg: &&Term| **arg != Term::atom("nothing");
    let asked = stimulus.act.args().iter().skip(1).find(about).filter(|_| stimulus.is("question"));
    // The words of an order or an invitation are part of the act, and ask nothing.
    asked
        .or(stimulus.bindings.get("Words").filter(|_| !stimulus.is("voiced")))
        .filter(|_| stimulus.aim == Aim::Me)
}

impl Faculty for Response {
    fn name(&self) -> Name {
        Name::fixed("response")
    }

    fn period(&self, _: &Persona) -> u32 {
        1
    }

    fn keys(&self) -> Option<KeySet> {
        Some(KeySet::of::<Responses>())
    }

    fn origin(&self, _: &Context<'_>, id: &str) -> Option<String> {
        (id.starts_with("response.") || id.starts_with("known.")).then(|| id.into())
    }

    fn passed_over(&self, behaviour: &Behaviour, proposed: &[&Candidate]) -> Option<String> {
        let rival = proposed.iter().find(|other| !behaviour.on.is_empty() && other.faculty == self.name())?;
        Some(format!("{} is the closer answer, or answers an older event", rival.behaviour))
    }

    /// Every character has the stock's responses, so of those only one that listens for a phrase counts.
    fn written_answer(&self, cx: &Context<'_>, stimulus: &Stimulus, least: i32) -> Option<Name> {
        let layers = &cx.persona.keys::<Responses>().0;
        let may_fit = least < PHRASE || layers.iter().any(|layer| layer.has_phrases);
        let keys = if may_fit { stimulus.keys() } else { Vec::new() };
        let is_own = |response| layers[0].written.iter().any(|own| Arc::ptr_eq(own, response));
        let lent = cx.annotated("response").flat_map(|annotation| &annotation.behaviours);
        let kept = responses(cx.persona, &keys)
            .map(|response| (response, if is_own(response) { least } else { PHRASE }));
        lent.map(|response| (response, least)).chain(kept).find_map(|(response, least)| {
            let fits = response.on.iter().filter_map(|trigger| stimulus.fit(trigger, &stimulus.bindings));
            let (closeness, bindings) = fits.max_by_key(|(closeness, _)| *closeness)?;
            (closeness >= least && cx.suits(response) && cx.ready(response, &bindings).is_some())
                .then(|| response.id.clone())
        })
    }

    /// One answer to each stimulus: the response that describes it most closely. Among equals the
    /// place's come first, then the character's own, then the stock's, each as written.
    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        for stimulus in cx.stimuli {
            let lent = cx.annotated("response").flat_map(|annotation| &annotation.behaviours);
            let keys = stimulus.keys();

            let fitting = lent.chain(responses(cx.persona, &keys)).filter_map(|response| {
                let fits = response.on.iter().filter_map(|trigger| stimulus.fit(trigger, &stimulus.bindings));
                let (closeness, bindings) =
                    fits.max_by_key(|(closeness, _)| *closeness).filter(|_| cx.suits(response))?;
                Some((closeness, cx.ready(response, &bindings)?))
            });
            let best = match (fitting.min_by_key(|(closeness, _)| -closeness), subject(stimulus)) {
                (Some((closeness, choice)), _)
                    if closeness > if stimulus.is("question") { KNOWN } else { ANY_SPEECH } =>
                {
                    Some((closeness, choice))
                }
                (best, Some(subject)) => {
                    let Some(facts) = agenda.ask(cx, Term::new("about", [subject.clone()])) else { break };
                    let facts = facts
                        .iter()
                        .flat_map(|fact| &fact.behaviours)
                        .filter_map(|fact| cx.ready(fact, &stimulus.bindings));
                    facts.min_by_key(|fact| cx.last_did(&fact.behaviour)).map(|fact| (KNOWN, fact)).or(best)
                }
                (best, None) => best,
            };
            let Some((closeness, choice)) = best else { continue };
            let reason = format!("{} answers event {}", choice.behaviour.id, stimulus.seq);
            let fit = closeness + if stimulus.aim == Aim::Me { 100 } else { 0 };
            agenda.propose(Proposal { choice, answers: Some(stimulus.seq), fit, mark: Term::TRUE, reason });
            // The oldest is answered first, and the rest keep until it has been.
            if stimulus.aim == Aim::Me {
                break;
            }
        }
    }
}
