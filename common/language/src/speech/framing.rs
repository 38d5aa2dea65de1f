//! Takes away what people put around a clause: hesitations, politeness, and "could you tell me".

use super::pattern::{capture, capture_any};
use super::vocabulary::{ADVERBS, DETERMINERS, SUBJECTS, is_in, opens_question};

const PADDING: &[&str] = &[
    "oh|ah|um|uh|er|erm|hmm|hm|so|but|then|now|listen|wow $",
    "by the way $",
    "$ by the way",
    "$ by any chance",
    "$ right? now|then|though|today",
    "$ at the|this? moment|present|all",
    "$ if you can|could|would|will",
    "$ if you do not mind",
    "$ for sure|certain",
    "$ if i may|might|can ask",
];

/// A form of address that is no name.
const ADDRESS: &str = "$ my|old? friend|sir|madam|mate|pal|buddy|dude|everyone|everybody|folks|guys";

/// After one of these, "friend" is part of the sentence.
const LEADS_TO_NOUN: &str = "a|an|the|my|your|his|her|is|are|am|who|about";

/// What follows is asked for.
const REQUESTS: &[&str] = &[
    "can|could|would|will not? you not? be so kind|good as to $",
    "can|could|would|will not? you be able to $",
    "would|do you mind $",
    "can|could|would|will not? you $",
    "why do not you $",
    "are you able to $",
    "i want|need for? you to $",
    "can|could i get|ask|have you to? $",
    "i would like|love|prefer it? for|if? you to|would|could? $",
    "i wonder|wondered if you could|would|can $",
    "you must|should $",
    "you need|have|ought to $",
];

/// After "would you", these verbs make a question and not a request.
const NOT_REQUESTED: &str = "like|want|prefer|care|be|have|happen|know|see|hear|believe|remember";

/// What follows is a question, in the word order of a statement.
const QUESTIONS: &[&str] = &[
    "tell|inform|remind me|us of? $",
    "let me|us know $",
    "what do|can you know|tell me|us? about $",
    "do|would|did you happen? to? know|remember|recall $",
    "do? you? have? any idea $",
    "i want|need|have|wish|wanted to know|ask|hear $",
    "i would like|love to know|ask|hear|learn $",
    "i am|was wondering|curious about? $",
    "i wonder $",
    "i must know $",
    "can|could|may i ask|know you? $",
];

/// These ask for something, with no frame and no question.
const DEMANDS: &[&str] = &[
    "i|we want|need|would $",
    "i|we will have|take $",
    "describe|explain|talk|speak|give|show|bring|get|sell|let $",
];

const HABITUAL: &str = "usually|always|typically|normally|generally";

/// A clause without its frame.
#[derive(Debug, Clone, Default)]
pub(super) struct Core {
    pub words: Vec<String>,
    pub is_question: bool,
    /// It followed "tell me" or the like.
    pub is_embedded: bool,
    /// It followed "could you" or the like.
    pub is_requested: bool,
    pub has_please: bool,
    /// It began with "and".
    pub is_continuation: bool,
    /// It followed "do you know" or "do you remember".
    pub is_recalled: bool,
    /// It had "usually" or the like.
    pub is_habitual: bool,
    /// It ended in "today".
    pub is_today: bool,
}

impl Core {
    pub fn of(clause: &[String], has_question_mark: bool) -> Self {
        let mut core = Self { has_please: clause.iter().any(|word| word == "please"), ..Self::default() };
        core.is_habitual = clause.iter().any(|word| is_in(HABITUAL, word));
        core.is_today = clause.last().is_some_and(|word| word == "today");
        let kept: Vec<String> =
            clause.iter().filter(|word| *word != "please" && !is_in(ADVERBS, word)).cloned().collect();
        // "Really?" is all that there is of some clauses.
        let mut words = if kept.is_empty() { clause } else { &kept };
        loop {
            let unaddressed = capture(ADDRESS, words).filter(|rest| ends_whole(rest));
            let unpadded = capture_any(PADDING, words).or(unaddressed);
            let after_well =
                capture("well|hey|look|say $", words).filter(|rest| opens_question(rest) || rest[0] == "i");
            words = if let Some(rest) = unpadded.or(after_well).or(after_apology(words)) {
                rest
            } else if let Some(rest) = capture("and $", words) {
                core.is_continuation = true;
                rest
            } else if let Some(rest) = capture_any(QUESTIONS, words) {
                core.is_embedded = true;
                core.is_recalled = capture("do you know|remember|recall $", words).is_some();
                rest
            } else if let Some(rest) =
                capture_any(REQUESTS, words).filter(|rest| !is_in(NOT_REQUESTED, &rest[0]))
            {
                core.is_requested = true;
                rest
            } else {
                break;
            };
        }
        core.is_question =
            core.is_embedded || opens_question(words) || (has_question_mark && !core.is_requested);
        core.words = words.to_vec();
        core
    }

    /// Whether it asks something or asks for something.
    pub fn is_demand(&self) -> bool {
        self.is_question
            || self.is_requested
            || self.has_please
            || capture_any(DEMANDS, &self.words).is_some()
    }

    /// Whether it only states something. Two words are taken for the name of a subject.
    pub fn is_remark(&self) -> bool {
        !self.is_demand() && self.words.iter().filter(|word| !is_in(DETERMINERS, word)).count() > 2
    }
}

/// The clause after "I'm afraid", where that only softens it.
pub(super) fn after_apology(words: &[String]) -> Option<&[String]> {
    let rest = capture("i am afraid that? $", words)?;
    (rest.len() > 1 && (is_in(SUBJECTS, &rest[0]) || is_in("it|there|is", &rest[0]))).then(|| {
        // In "I'm afraid that is all", "that" is the subject.
        &words[words.len() - rest.len() - usize::from(rest[0] == "is")..]
    })
}

/// Every word that a frame may have.
pub(super) fn words() -> impl Iterator<Item = &'static str> {
    [PADDING, REQUESTS, QUESTIONS, &["please", ADDRESS]]
        .into_iter()
        .flatten()
        .flat_map(|pattern| pattern.split([' ', '|', '?']))
}

/// Whether a clause could end after `words`, so that a name after them is a form of address. It could not after
/// "where is the" or "are you".
pub(super) fn ends_whole(words: &[String]) -> bool {
    words.last().is_some_and(|last| !is_in(LEADS_TO_NOUN, last)) && capture("BE you", words).is_none()
}
