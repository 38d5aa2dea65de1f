//! Questions that a mind has put to the world, and the answers while they are fresh.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_model::{Annotation, Answer, Question, Tick};

/// How long an answer is trusted, and how long one is waited for before asking again.
const FRESH_TICKS: u64 = 20;

/// Past this many, the oldest is dropped.
const MAX_ENQUIRIES: usize = 8;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Enquiries(Vec<Enquiry>);

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Enquiry {
    question: Question,
    asked: Tick,
    answer: Option<Vec<Arc<Annotation>>>,
}

impl Enquiries {
    pub fn answer(&self, question: &Question) -> Option<&[Arc<Annotation>]> {
        self.0.iter().find(|enquiry| enquiry.question == *question)?.answer.as_deref()
    }

    /// Whether the question is new, and so should be sent.
    pub fn open(&mut self, question: &Question, now: Tick) -> bool {
        let is_new = self.0.iter().all(|enquiry| enquiry.question != *question);
        if is_new {
            self.0.drain(..self.0.len().saturating_sub(MAX_ENQUIRIES - 1));
            self.0.push(Enquiry { question: question.clone(), asked: now, answer: None });
        }
        is_new
    }

    pub fn learn(&mut self, answer: &Answer) {
        for enquiry in self.0.iter_mut().filter(|enquiry| enquiry.question == answer.question) {
            enquiry.answer = Some(answer.annotations.clone());
        }
    }

    /// The world has changed, so what it said may no longer be so.
    pub fn forget_answers(&mut self) {
        self.0.retain(|enquiry| enquiry.answer.is_none());
    }

    pub fn expire(&mut self, now: Tick) {
        self.0.retain(|enquiry| now.since(enquiry.asked) <= FRESH_TICKS);
    }
}
