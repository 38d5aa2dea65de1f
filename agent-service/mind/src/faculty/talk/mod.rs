//! Answers what people say, from this mind's own state.
//!
//! A line is resolved when it is heard, against the talk so far. When its turn comes, each of its sentences gets a
//! meaning in reply, and a class of the character's voice puts that into words.

mod claims;
mod deeds;
mod feelings;
mod follow_ups;
mod interview;
mod keys;
mod lies;
mod life;
mod naming;
mod past;
mod portrait;
mod recounting;
mod reply;
mod requests;
mod sentences;
mod sources;
mod standing;
mod subjects;
mod testimony;
mod whereabouts;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_language::Meaning;
use troupe_logic::{Bindings, Name, Term};
use troupe_model::portrait::Portrait;
use troupe_model::recollection::{Interview, Testimony};
use troupe_model::{Behaviour, Dice, Event, Id, is_default};

use self::keys::TalkKeys;
pub(super) use self::naming::ids;
pub(super) use self::reply::{Replier, Reply};
pub(super) use self::requests::as_typed;
pub(super) use self::sentences::courtesy_classes;
pub(super) use self::standing::{snubbed_for, unpaid};
use super::response::{Answerer, propose_answers};
use super::{Faculty, Upshot, read_section};
use crate::character::{KeySet, Persona};
use crate::cycle::{Agenda, Choice, Context, Outlook, cached};
use crate::memory::Stimulus;
use crate::memory::attention::ANY_CLASS;
use crate::memory::exchanges::HeardLine;

/// The most of its own lines that a character expects to be asked about.
const MOST_RECITED: usize = 4;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Talk {
    /// The last lines of its author's that it said in front of a player, the oldest first.
    recited: Vec<Name>,
}

fn speaker(stimulus: &Stimulus) -> Option<&Id> {
    stimulus.bindings.get("Who")?.as_atom()
}

/// The line that `stimulus` is, if it is one that this faculty could answer.
pub(super) fn heard<'a>(cx: &Context<'a>, stimulus: &Stimulus) -> Option<&'a HeardLine> {
    let lines = &cx.exchanges.with(speaker(stimulus)?)?.lines;
    lines.iter().find(|line| line.seq == stimulus.seq && stimulus.meaning.is_some())
}

/// The question for the world, if `line` asks what is known of something.
pub(super) fn inquiry(line: &HeardLine) -> Option<Term> {
    let asks = |sentence: &&Meaning| ["ask_about", Meaning::MENTION].contains(&sentence.intent.as_str());
    subjects::question(line.sentences.iter().find(asks)?.content.as_ref()?)
}

/// Whether `stimulus` is a request that this character would rather not grant.
pub(super) fn is_reluctant(cx: &Context<'_>, agenda: &Agenda<'_>, stimulus: &Stimulus) -> bool {
    replier(cx, &agenda.outlook, stimulus).is_some_and(|replier| replier.is_reluctant())
}

/// Whether this faculty may come to answer `event`. Of the lines that an author wrote for another character, it
/// takes up only a question that is put to this character or is about it.
fn wants_answer(cx: &Context<'_>, event: &Event, stimulus: &Stimulus, meaning: &Meaning) -> bool {
    let concerns_me = || event.addressee() == Some(cx.me) || meaning.about.contains(cx.me);
    (stimulus.is("speech") || stimulus.is("question"))
        && (event.source == Event::PLAYER
            || ((event.line.is_empty() || meaning.is_question()) && concerns_me()))
}

impl Faculty for Talk {
    fn name(&self) -> Name {
        Name::fixed("talk")
    }

    fn period(&self, _: &Persona) -> u32 {
        1
    }

    fn keys(&self) -> Option<KeySet> {
        Some(KeySet::of::<TalkKeys>())
    }

    fn origin(&self, _: &Context<'_>, id: &str) -> Option<String> {
        id.starts_with("known.").then(|| id.into())
    }

    fn describe(&self, cx: &Context<'_>, portrait: &mut Portrait) {
        portrait::describe(cx, portrait);
    }

    fn testify(&self, cx: &Context<'_>, outlook: &Outlook, interview: &Interview) -> Option<Testimony> {
        interview::testify(cx, outlook, interview)
    }

    fn witness(&mut self, cx: &Context<'_>, event: &Event, stimulus: &Stimulus) -> Vec<Upshot> {
        let (Some(who), Some(meaning)) = (&event.actor, &event.meaning) else { return Vec::new() };
        let request = requests::as_spoken(cx, who, event);
        if request.is_some() || wants_answer(cx, event, stimulus, meaning) {
            let meaning = request.as_ref().unwrap_or(meaning);
            return vec![Upshot::Exchanges(who.clone(), Box::new(follow_ups::hear(cx, who, event, meaning)))];
        }
        // Whoever a third party has answered may next ask this character about what was said.
        let answered = meaning.to.as_ref().filter(|_| event.source == self.name());
        Vec::from_iter(answered.and_then(|to| {
            let mut exchange = cx.exchanges.with(to)?.clone();
            exchange.mention(&meaning.about);
            Some(Upshot::Exchanges(to.clone(), Box::new(exchange)))
        }))
    }

    fn acted(&mut self, cx: &Context<'_>, event: &Event) -> Vec<Upshot> {
        let is_written = event.meaning.as_ref().is_some_and(|meaning| !meaning.is_given);
        if let Some(words) = event.words().filter(|_| is_written && !cached::nearby(cx).players.is_empty()) {
            self.recited.drain(..self.recited.len().saturating_sub(MOST_RECITED - 1));
            self.recited.push(words.clone());
        }
        follow_ups::speak(cx, event)
    }

    fn save(&self) -> Option<(u32, Value)> {
        if is_default(self) { None } else { Some((1, serde_json::to_value(self).ok()?)) }
    }

    fn restore(&mut self, version: u32, state: Value) -> Result<(), String> {
        read_section(1, version, state).map(|restored| *self = restored)
    }

    fn improvise(
        &self,
        cx: &Context<'_>,
        outlook: &Outlook,
        class: &str,
        given: &Bindings,
        _: &mut Dice,
    ) -> Option<Behaviour> {
        let who = given.get("Who")?.as_atom()?;
        Replier::to(cx, outlook, who).in_place_of(class).map(Reply::into_behaviour)
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let last_heard = cx.stimuli.iter().rposition(|stimulus| heard(cx, stimulus).is_some());
        let stimuli = &cx.stimuli[..last_heard.map_or(0, |at| at + 1)];
        propose_answers(cx, agenda, stimuli, |agenda, stimulus, answerer| {
            let Answerer::Talk(feels) = answerer else { return None };
            let behaviour = Behaviour { feels, ..compose(cx, agenda, stimulus, &self.recited)? }.into();
            // A hint is the closer answer to a plea.
            Some((ANY_CLASS, Choice { behaviour, bindings: cx.bindings().with("Who", speaker(stimulus)?) }))
        });
    }
}

fn replier<'a, 'b>(
    cx: &'a Context<'b>,
    outlook: &'a Outlook,
    stimulus: &'a Stimulus,
) -> Option<Replier<'a, 'b>> {
    let who = speaker(stimulus)?;
    Some(Replier::new(cx, outlook, who, cx.exchanges.with(who)?, heard(cx, stimulus)?))
}

/// The reply to `stimulus`. `None` until the world has answered the questions that it rests on.
fn compose(
    cx: &Context<'_>,
    agenda: &mut Agenda<'_>,
    stimulus: &Stimulus,
    recited: &[Name],
) -> Option<Behaviour> {
    let mut replier = replier(cx, &agenda.outlook, stimulus)?;
    replier.recited = recited;
    let reply = replier.reply();
    let unanswered = replier.into_questions();
    for question in &unanswered {
        agenda.ask(cx, question.clone());
    }
    unanswered.is_empty().then(|| reply.into_behaviour())
}
