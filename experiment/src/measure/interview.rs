//! Interviews and questionnaires: questions that are put to characters outside the story, and their answers.

use std::collections::BTreeSet;

use troupe_language::{mentions, plain_words};
use troupe_logic::{Knowledge, Name, Term};
use troupe_sim::interview::Reply;

use super::Sample;
use super::minds::Minds;
use super::own_facts::{ANSWERED, SCORED};

/// What can be said of an answer, besides which words it has.
pub(super) const QUALITIES: [&str; 5] = ["knows", "yes", "no", "lie", "hearsay"];

/// An `[interview]`, which has one question, or a `[questionnaire]`.
#[derive(Debug)]
pub(crate) struct Interview {
    pub id: Name,
    pub name: String,
    pub about: String,
    pub is_questionnaire: bool,
    pub sample: Sample,
    /// Whom the characters take to be asking.
    pub listener: Option<Name>,
    pub questions: Vec<Question>,
}

#[derive(Debug)]
pub(crate) struct Question {
    /// Its id in a questionnaire.
    pub item: Option<Name>,
    pub words: String,
    /// Whether it asks for yes or no.
    pub is_polar: bool,
    /// What an answer earns for each quality, as an atom, and for each phrase, as a text.
    pub points: Vec<(Term, i64)>,
}

/// One character's answers to one interview, at one tick.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Response {
    /// Its place among the experiment's interviews.
    pub interview: usize,
    pub tick: u64,
    pub who: Name,
    pub name: String,
    /// One for each question.
    pub answers: Vec<Answer>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Answer {
    pub said: Reply,
    pub points: i64,
}

/// A possessive counts as its noun, so that "Caleb's party" has the word "Caleb".
pub(super) fn comparable(text: &str) -> Vec<String> {
    plain_words(text).iter().map(|word| word.strip_suffix("'s").unwrap_or(word).into()).collect()
}

impl Answer {
    /// `how` is one of [`QUALITIES`], or a phrase.
    fn is(&self, how: &Term) -> bool {
        match how.parts().0 {
            _ if let Some(phrase) = how.as_text() => {
                mentions(&comparable(&self.said.text), &comparable(phrase).join(" "))
            }
            "knows" => self.said.knows,
            "yes" => self.said.yes == Some(true),
            "no" => self.said.yes == Some(false),
            "lie" => self.said.lie.is_some(),
            "hearsay" => !self.said.chain.is_empty(),
            _ => false,
        }
    }
}

impl Response {
    pub fn score(&self) -> i64 {
        self.answers.iter().map(|answer| answer.points).sum()
    }
}

impl Interview {
    /// Asks everybody whom it covers. `place` is its own among the experiment's interviews.
    pub(super) fn hold(
        &self,
        place: usize,
        tick: u64,
        minds: &Minds,
        knowledge: Knowledge<'_>,
    ) -> Result<Vec<Response>, String> {
        let mut responses = Vec::new();
        for who in minds.cast().filter(|who| self.listener.as_ref() != Some(who)) {
            if !self.sample.covers(who, knowledge)? {
                continue;
            }
            let mut response = Response {
                interview: place,
                tick,
                who: who.clone(),
                name: String::new(),
                answers: Vec::new(),
            };
            for Question { words, points, .. } in &self.questions {
                let (name, said) = minds.ask(who, words, self.listener.as_deref())?;
                let mut answer = Answer { said, points: 0 };
                answer.points =
                    points.iter().filter(|(how, _)| answer.is(how)).map(|(_, points)| points).sum();
                response.name = name;
                response.answers.push(answer);
            }
            responses.push(response);
        }
        Ok(responses)
    }

    /// What measures can read of a response. `phrases` are those that they look for.
    pub(super) fn facts(&self, response: &Response, phrases: &BTreeSet<Term>) -> Vec<Term> {
        let fact = |name: &str, last: Option<Term>| {
            Term::new(name, [(&response.who).into(), (&self.id).into()].into_iter().chain(last))
        };
        let mut facts = vec![fact(ANSWERED, None)];
        if self.is_questionnaire {
            facts.push(fact(SCORED, Some(Term::Int(response.score()))));
        } else {
            let all = QUALITIES.into_iter().map(Term::atom).chain(phrases.iter().cloned());
            let met = all.filter(|how| response.answers.iter().any(|answer| answer.is(how)));
            facts.extend(met.map(|how| fact(ANSWERED, Some(how))));
        }
        facts
    }
}
