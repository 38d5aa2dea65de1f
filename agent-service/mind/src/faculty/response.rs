//! Answers events with the place's responses and the character's own, and says when a built-in answer is closer.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};
use troupe_model::portrait::Candidate;
use troupe_model::reason::with_logic;
use troupe_model::{Behaviour, Id, Mood, Step};
use troupe_vocabulary::BehaviourSpec;

use super::{Faculty, talk};
use crate::character::persona::own_table;
use crate::character::{KeySet, Keys, Persona, Table};
use crate::cycle::reasons::{quoted, stimulus_in_words};
use crate::cycle::{Agenda, Choice, Context, Proposal};
use crate::memory::Stimulus;
use crate::memory::attention::{ANY_CLASS, ANY_SPEECH, Aim, PHRASE};

/// How closely a fact from the world answers a question. A response written for that very thing
/// or those very words is closer, and one for questions at large is not.
const KNOWN: i32 = 65;

/// The lines with which the stock answers a question or a remark that it has no response for.
const CATCH_ALLS: [&str; 2] = ["unknown", "puzzled"];

/// The lines with which the stock answers a typed request without doing anything. A spoken one is weighed instead.
const STAND_INS: [&str; 2] = ["lacking", "agreed"];

/// The stock's responses that grant a request, each with the class of its last line.
const COMPLIANCES: [(&str, &str); 2] =
    [("own.response.hand_over", "handing_over"), ("own.response.agree", "agreed")];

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

/// Which faculty answers a stimulus.
pub(super) enum Answerer {
    /// This response does, which describes it this closely.
    Response(i32, Choice),
    /// The talk faculty does. The mood is how the courtesies among the line's sentences move the character.
    Talk(Mood),
    Nobody,
}

/// The response that describes `stimulus` most closely. Among equals the place's come first, then the character's
/// own, then the stock's, each as written.
fn closest(cx: &Context<'_>, stimulus: &Stimulus) -> Option<(i32, Choice)> {
    let lent = cx.annotated("response").flat_map(|annotation| &annotation.behaviours);
    let keys = stimulus.keys();
    // It hands nothing over to somebody whom it does no favours.
    let asker =
        stimulus.bindings.get("Who").and_then(Term::as_atom).filter(|_| stimulus.act.parts().0 == "ask_for");
    let is_refused = asker.is_some_and(|who| cx.is_a(who, "player") && talk::unpaid(cx, who).is_some());
    let gives = |response: &Behaviour| matches!(response.steps.first(), Some(Step::Act(acts)) if acts.iter().any(|act| act.parts().0 == "give"));
    let offered =
        lent.chain(responses(cx.persona, &keys)).filter(|response| !(is_refused && gives(response)));
    let fitting = offered.filter_map(|response| {
        let fits = response.on.iter().filter_map(|trigger| stimulus.fit(trigger, &stimulus.bindings));
        let (closeness, bindings) =
            fits.max_by_key(|(closeness, _)| *closeness).filter(|_| cx.suits(response))?;
        Some((closeness, cx.ready(response, &bindings)?))
    });
    let (closeness, mut choice) = fitting.min_by_key(|(closeness, _)| -closeness)?;
    if choice.bindings.get("Who").is_none()
        && let Some(other) = other_party(cx, stimulus)
    {
        choice.bindings.set("Who", other.clone());
    }
    Some((closeness, choice))
}

/// The other person in an event that has befallen two, such as the end of their game. Nobody did it, so it has no `Who`.
fn other_party<'a>(cx: &Context<'_>, stimulus: &'a Stimulus) -> Option<&'a Term> {
    let args = stimulus.act.args();
    let is_other = |arg: &&Term| arg.as_atom().is_some_and(|id| id != cx.me && cx.is_a(id, "person"));
    args.iter().find(is_other).filter(|_| args.contains(&cx.me.into()))
}

/// Whether all that `response` does is to say a line of one of these classes.
fn only_says(response: &Choice, classes: &[&str]) -> bool {
    matches!(&response.behaviour.steps[..], [Step::Call { name, .. }] if classes.contains(&name.as_str()))
}

/// Whether `response` has lines, and no other act or journey.
fn is_only_words(response: &Behaviour) -> bool {
    let has_words = |act: &Term| act.args().iter().any(|arg| arg.as_text().is_some());
    response.all_steps().into_iter().all(|step| match step {
        Step::Act(acts) => acts.iter().all(has_words),
        step => !matches!(step, Step::Go { .. }),
    })
}

/// The response that was written for the typed form of a spoken request.
fn closest_as_typed(cx: &Context<'_>, stimulus: &Stimulus) -> Option<(i32, Choice)> {
    let typed = talk::as_typed(cx, stimulus, talk::heard(cx, stimulus)?)?;
    closest(cx, &typed).filter(|(closeness, choice)| *closeness > ANY_CLASS && !only_says(choice, &STAND_INS))
}

/// Whether `response` is one with which the stock grants a request, whoever asks.
fn is_compliance(cx: &Context<'_>, response: &Choice) -> bool {
    let Behaviour { id, steps, .. } = &*response.behaviour;
    let Some(Step::Call { name, .. }) = steps.last() else { return false };
    COMPLIANCES.contains(&(id.as_str(), name.as_str())) && !cx.persona.repertoire.is_own(id)
}

/// Proposes what `answer` gives for each of `stimuli`, with how closely that fits.
pub(super) fn propose_answers(
    cx: &Context<'_>,
    agenda: &mut Agenda<'_>,
    stimuli: &[Stimulus],
    answer: impl Fn(&mut Agenda<'_>, &Stimulus, Answerer) -> Option<(i32, Choice)>,
) {
    for stimulus in stimuli {
        let answerer = match answerer(cx, agenda, stimulus) {
            None => break,
            Some(Answerer::Nobody) => continue,
            Some(answerer) => answerer,
        };
        if let Some((closeness, choice)) = answer(agenda, stimulus, answerer) {
            let reason = with_logic(
                &format!(
                    "This is {}'s response to {}",
                    cx.beliefs.called(cx.me),
                    stimulus_in_words(cx, stimulus)
                ),
                &format!("{} answers event {}", choice.behaviour.id, stimulus.seq),
            );
            let fit = closeness + if stimulus.aim == Aim::Me { 100 } else { 0 };
            agenda.propose(Proposal { choice, answers: Some(stimulus.seq), fit, mark: Term::TRUE, reason });
        }
        // The oldest is answered first, and the rest keep until it has been.
        if stimulus.aim == Aim::Me {
            break;
        }
    }
}

/// `None` while the world has yet to say what is known of the subject.
fn answerer(cx: &Context<'_>, agenda: &mut Agenda<'_>, stimulus: &Stimulus) -> Option<Answerer> {
    let as_said = closest(cx, stimulus);
    let Some(line) = talk::heard(cx, stimulus) else {
        return Some(
            as_said.map_or(Answerer::Nobody, |(closeness, choice)| Answerer::Response(closeness, choice)),
        );
    };
    let as_typed = closest_as_typed(cx, stimulus);
    let Some((closeness, choice)) =
        as_typed.into_iter().chain(as_said).max_by_key(|(closeness, _)| *closeness)
    else {
        return Some(Answerer::Talk(Mood::new()));
    };
    if (closeness <= ANY_CLASS && only_says(&choice, &CATCH_ALLS))
        || (is_compliance(cx, &choice) && talk::is_reluctant(cx, agenda, stimulus))
    {
        return Some(Answerer::Talk(Mood::new()));
    }
    // "Hello, where is Bo?" needs more than a greeting, and "how is Bo?" is no question about the listener.
    let needs_more =
        line.sentences.len() > 1 || line.sentences.iter().any(|sentence| sentence.content.is_some());
    if closeness == ANY_CLASS && needs_more && only_says(&choice, &talk::courtesy_classes()) {
        return Some(Answerer::Talk(choice.behaviour.feels.clone()));
    }
    if closeness <= if stimulus.is("question") { KNOWN } else { ANY_SPEECH }
        && let Some(question) = talk::inquiry(line)
        && !agenda.ask(cx, question)?.is_empty()
    {
        return Some(Answerer::Talk(Mood::new()));
    }
    Some(Answerer::Response(closeness, choice))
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
        id.starts_with("response.").then(|| id.into())
    }

    fn passed_over(&self, behaviour: &Behaviour, proposed: &[&Candidate]) -> Option<String> {
        let rival = proposed.iter().find(|other| !behaviour.on.is_empty() && other.faculty == self.name())?;
        Some(format!(
            "the response {} is the closer answer, or answers an older event. Give that one a `when` or a `rest`, or \
             this one a closer `on` or `hears`",
            quoted(rival.behaviour.rsplit('.').next()?)
        ))
    }

    /// Every character has the stock's responses, so of those only one that listens for a phrase counts.
    fn written_answer(&self, cx: &Context<'_>, stimulus: &Stimulus, least: i32) -> Option<Name> {
        if let Some((_, choice)) = closest_as_typed(cx, stimulus).filter(|(closeness, _)| *closeness >= least)
        {
            return Some(choice.behaviour.id.clone());
        }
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

    /// A role's words are said by one of its holders. Those who were given the role come before those who learned it.
    fn colleagues(&self, cx: &Context<'_>, stimulus: &Stimulus) -> Option<Vec<Id>> {
        let lent = || cx.annotated("response").flat_map(|annotation| &annotation.behaviours);
        let fits = |trigger: &Term| stimulus.fit(trigger, &stimulus.bindings).is_some();
        // Finding the closest is slow, and most events call for no role's response.
        lent().find(|response| response.on.iter().any(fits) && response.role().is_some())?;
        let (_, Choice { behaviour, .. }) = closest(cx, stimulus)?;
        let is_shared = lent().any(|response| response.id == behaviour.id) && is_only_words(&behaviour);
        let role = behaviour.role().filter(|_| is_shared)?;
        let actor = stimulus.bindings.get("Who").and_then(Term::as_atom);
        let others =
            cx.in_view("character").filter(|who| Some(*who) != actor && cx.believes("role", [who, role]));
        let mut holders = Vec::from_iter(others.chain([cx.me]).cloned());
        holders.sort_by_key(|who| (cx.believes("achieved", [who, role]), who.clone()));
        Some(holders)
    }

    /// One answer to each stimulus.
    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        propose_answers(cx, agenda, cx.stimuli, |_, _, answerer| match answerer {
            Answerer::Response(closeness, choice) => Some((closeness, choice)),
            _ => None,
        });
    }
}
