//! Answers a question that is put from outside the story. Nothing is committed, so nothing is remembered.

use troupe_language::Meaning;
use troupe_logic::{Bindings, Name, Term};
use troupe_model::recollection::{Interview, Testimony};
use troupe_model::{Behaviour, Event, Id, Seed};

use super::follow_ups;
use super::portrait::motive;
use super::reply::Replier;
use crate::cycle::executor::{Effects, Run};
use crate::cycle::recollection::written;
use crate::cycle::{Choice, Context, Outlook, Rank};

/// The most acts of a reply that are looked through for its words.
const MAX_ACTS: usize = 12;

/// The classes of lines that mean `no` for want of an answer.
const EVASIONS: [&str; 4] = ["no_more", "no_news", "nothing_said", "withheld"];

impl Replier<'_, '_> {
    /// Whether it is answering an interviewer, from whom it hides nothing.
    pub fn is_candid(&self) -> bool {
        *self.who == Interview::INTERVIEWER
    }
}

/// `cx` must have the interview's answers as its enquiries.
pub(super) fn testify(cx: &Context<'_>, outlook: &Outlook, interview: &Interview) -> Option<Testimony> {
    let (who, meaning) = (interview.asker(), interview.meaning.as_ref()?);
    let (classes, args) = (vec!["speech".into()], vec![Term::text(interview.words.as_str())]);
    let exchange = follow_ups::hear(cx, &who, &Event { classes, args, ..Event::default() }, meaning);
    let line = exchange.lines.last()?;
    let replier = Replier::new(cx, outlook, &who, &exchange, line);
    let reply = replier.reply().into_behaviour();
    let questions = replier.into_questions();
    let polar = line.sentences.last().filter(|question| Interview::is_polar(question));
    // "Don't you like Tom?" has the same answer as "Do you like Tom?".
    let is_negated = interview
        .words
        .to_lowercase()
        .replace('’', "'")
        .split(' ')
        .any(|word| word == "not" || word.ends_with("n't"));
    let polar = polar.map(|asked| Meaning { is_denied: asked.is_denied != is_negated, ..asked.clone() });
    Some(Testimony {
        understood: meaning.to_string(),
        questions,
        ..rehearse(cx, &who, polar.as_ref(), reply)
    })
}

/// Whether a sentence of a reply, in a line of these `classes`, amounts to yes or to no.
fn verdict(question: &Meaning, sentence: &Meaning, classes: &[Name]) -> Option<bool> {
    let is_of = |wanted: &[&str]| classes.iter().any(|class| wanted.contains(&class.as_str()));
    match sentence.intent.as_str() {
        _ if is_of(&EVASIONS) || is_of(&["doubted", "doubted_of_you"]) => None,
        "yes" => Some(true),
        "no" => Some(false),
        _ if is_of(&["affirmed"]) => Some(true),
        _ if is_of(&["corrected", "no_habit"]) => Some(false),
        _ => {
            let (asked, stated) = (question.content.as_ref()?, sentence.content.as_ref()?);
            // "Do you hate Tom?" is read as the denial of a liking.
            let is_reversed = question.is_denied && asked.parts().0 == "likes";
            asked.fits(stated, &mut Bindings::default()).then_some(sentence.is_denied == is_reversed)
        }
    }
}

/// Runs `reply` for its words. Its other acts are left undone. `polar` is the question, if it asks for yes or no.
fn rehearse(cx: &Context<'_>, who: &Id, polar: Option<&Meaning>, reply: Behaviour) -> Testimony {
    let (mut testimony, mut lines) = (Testimony::default(), Vec::new());
    let (mut dice, mut effects) = (Seed(cx.now.0).dice(cx.me), Effects::default());
    let mut run = Run::new(0, Name::default(), Term::TRUE, Rank::Answering, String::new(), &reply);
    run.enter(
        cx,
        Choice { behaviour: reply.into(), bindings: cx.bindings().with("Who", who) },
        0,
        &mut effects,
    );
    for _ in 0..MAX_ACTS {
        let Ok(Some(next)) = run.advance(cx, &|_, _, _| None, &mut dice, &mut effects) else { break };
        let action = cx.definitions.action(next.act.parts().0);
        lines.extend(
            action.and_then(|action| Event::words_of(&action.classes, next.act.args())).map(Name::to_string),
        );
        let is_evasion = next.behaviour.iter().any(|class| EVASIONS.contains(&class.as_str()));
        for sentence in next.meaning.iter().flat_map(Meaning::sentences) {
            let stated = sentence.content.as_ref().filter(|_| sentence.report.is_some());
            let is_answer = sentence.intent.starts_with(Meaning::TELL)
                || ["yes", "no"].contains(&sentence.intent.as_str());
            testimony.knows |= stated.is_some() || (is_answer && !is_evasion);
            testimony.yes = testimony.yes.or_else(|| verdict(polar?, sentence, &next.behaviour));
            if testimony.claim.is_none() {
                testimony.claim = stated.map(|claim| written(claim, sentence.is_denied).to_string());
            }
        }
        if let Some(why) = &effects.lie {
            testimony.lie = Some(motive(cx, why));
        }
    }
    // "Do you know about the party?" is answered by telling of it, or by failing to.
    if polar.and_then(|question| question.content.as_ref()).is_some_and(
        |claim| matches!(claim.parts(), ("knows", [subject, _]) if subject.as_atom() == Some(cx.me)),
    ) {
        testimony.yes.get_or_insert(testimony.knows);
    }
    Testimony { text: lines.join(" "), ..testimony }
}
