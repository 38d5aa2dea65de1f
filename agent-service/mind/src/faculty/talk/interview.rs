//! Answers a question that is put from outside the story. Nothing is committed, so nothing is remembered.

use troupe_language::Meaning;
use troupe_logic::{Name, Term};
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
    let replier = Replier::new(cx, outlook, &who, &exchange, exchange.lines.last()?);
    let reply = replier.reply().into_behaviour();
    let questions = replier.into_questions();
    Some(Testimony { understood: meaning.to_string(), questions, ..rehearse(cx, &who, reply) })
}

/// Runs `reply` for its words. Its other acts are left undone.
fn rehearse(cx: &Context<'_>, who: &Id, reply: Behaviour) -> Testimony {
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
            if testimony.claim.is_none() {
                testimony.claim = stated.map(|claim| written(claim, sentence.is_denied).to_string());
            }
        }
        if let Some(why) = &effects.lie {
            testimony.lie = Some(motive(cx, why));
        }
    }
    Testimony { text: lines.join(" "), ..testimony }
}
