//! Understands what people say.
//!
//! A line is split into clauses, and each loses its frame. Then the grammar reads what has structure, and the
//! classifier reads set phrases and an author's intents. Whichever is surer gives the clause its [`Meaning`].

mod acts;
mod claims;
mod classifier;
mod clause;
mod framing;
mod grammar;
mod meaning;
mod nouns;
mod pattern;
mod respelling;
mod sentences;
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};

pub use acts::Usage;
pub use classifier::{Collision, Intent};
pub use meaning::{Meaning, Report};
pub use sentences::{calls_listener, says};
use troupe_logic::{Name, Term};
pub use vocabulary::is_function_word;

use self::classifier::Classifier;
use self::clause::{Certainty, Understood};
use self::framing::Core;
use self::pattern::capture_any;
use self::sentences::{Sentence, clauses, sentences, standing};
use self::vocabulary::{ADVERBS, QUESTION_WORDS, is_in, opens_question};
use crate::tense::stem;
use crate::{Fit, ParamKind, Part};

/// The most sentences of one line that keep their meanings.
const MOST_MEANINGS: usize = 4;

/// What the interpreter asks about the world in which something is said.
pub trait Setting {
    fn speaker(&self) -> &Name;

    /// Where the speaker is.
    fn place(&self) -> Option<&Name>;

    /// Whatever has these words for a name, wherever it is.
    fn named(&self, words: &[String]) -> Vec<(Name, Fit)>;

    /// Whether any name has this word in it.
    fn is_name_word(&self, word: &str) -> bool;

    /// Whether the speaker perceives it.
    fn is_in_view(&self, id: &Name) -> bool;

    fn is_a(&self, id: &Name, class: &str) -> bool;

    /// The exit that `words` name.
    fn way(&self, words: &[String]) -> Option<Name>;
}

/// Reads speech in one world. It keeps nothing from one line to the next.
#[derive(Debug, Default)]
pub struct Interpreter {
    classifier: Classifier,
    /// The actions' wordings, by their verbs.
    usages: BTreeMap<Name, Vec<Usage>>,
    grammar_words: BTreeSet<&'static str>,
}

/// An interpreter at work on one line.
struct Reader<'a> {
    interpreter: &'a Interpreter,
    setting: &'a dyn Setting,
    /// The line as it was typed.
    line: &'a str,
    listener: Option<Name>,
    /// Whether the act itself says who the listener is, so that no other name can be a form of address.
    is_addressed: bool,
}

/// Who is spoken to, as far as that is known before the words are read.
#[derive(Debug, Clone, Default)]
pub enum Listener {
    /// The act says so.
    Stated(Name),
    /// Whoever the words address, or else this person.
    Presumed(Name),
    #[default]
    Unknown,
}

impl Interpreter {
    pub fn new(intents: Vec<Intent>, usages: impl IntoIterator<Item = Usage>) -> Self {
        let grammar_words =
            Reader::grammar_words().chain(framing::words()).chain(ADVERBS.split('|')).collect();
        let mut interpreter =
            Self { classifier: Classifier::new(intents), usages: BTreeMap::new(), grammar_words };
        for usage in usages.into_iter().filter(Self::is_verb_phrase) {
            let verbs = match &usage.wording.0[..] {
                [Part::Word(verb), ..] => vec![verb.clone()],
                [Part::Param(first), _, ..] if let ParamKind::Choice(verbs) = &usage.params[*first].kind => {
                    verbs.clone()
                }
                _ => Vec::new(),
            };
            for verb in verbs {
                interpreter.usages.entry(verb).or_default().push(usage.clone());
            }
        }
        for usages in interpreter.usages.values_mut() {
            usages.sort_by_key(|usage| std::cmp::Reverse(usage.wording.fixed_words()));
        }
        interpreter
    }

    /// Some wordings are themselves things to say, such as "hello" and "thank you", or are abbreviations.
    fn is_verb_phrase(usage: &Usage) -> bool {
        let is_utterance =
            |word: &Name| is_in("hello|hi|thanks|yes|no|you|me|,", word) || is_in(QUESTION_WORDS, word);
        usage.wording.verb().is_none_or(|verb| verb.len() > 1)
            && !usage.wording.0.iter().any(|part| matches!(part, Part::Word(word) if is_utterance(word)))
    }

    /// The intents that need no examples, because the grammar gives them.
    pub fn grammar_intents() -> impl Iterator<Item = &'static str> {
        Reader::grammar_intents()
    }

    /// The examples of authored intents that another intent has too, or as good as.
    pub fn collisions(&self) -> Vec<Collision<'_>> {
        self.classifier.collisions()
    }

    /// Whether `word` is one that sentences are made of, and so no slip for a command's verb.
    pub fn is_english(&self, word: &str) -> bool {
        let words =
            sentences(word).into_iter().flat_map(|sentence| sentence.parts).flatten().collect::<Vec<_>>();
        !words.is_empty() && words.iter().all(|word| self.is_common(word) || self.classifier.has_word(word))
    }

    fn is_common(&self, word: &str) -> bool {
        self.grammar_words.contains(word) || is_function_word(word)
    }

    /// Whether `line` begins as only something that is said does, even if a command's wording fits it.
    pub fn opens_as_speech(&self, line: &str) -> bool {
        let all = sentences(line);
        all.first().and_then(|sentence| sentence.parts.first()).is_some_and(|words| {
            opens_question(words)
                || capture_any(&["tell me|us $", "say that|it again|once|one *"], words).is_some()
        })
    }

    /// Whether `line` is clearly said to somebody, and is not a command that has gone wrong.
    pub fn is_sentence(&self, setting: &dyn Setting, line: &str) -> bool {
        let (understood, _) = self.understand(setting, Listener::Unknown, line);
        let is_remark = |one: &Understood| match one.meaning.intent.as_str() {
            Meaning::REQUEST | Meaning::MENTION => false,
            _ => one.certainty == Certainty::Sure,
        };
        let words = sentences(line).into_iter().flat_map(|sentence| sentence.parts).flatten();
        line.ends_with('?')
            || self.opens_as_speech(line)
            || understood.iter().any(is_remark)
            || sentences(line).iter().any(|sentence| sentence.retraction().is_some())
            || words.into_iter().any(|word| is_in("i|me|us|we|you|your|please|not", &word))
    }

    /// The meaning of `line`. Of several sentences, the one that most needs an answer leads.
    pub fn interpret(&self, setting: &dyn Setting, listener: Listener, line: &str) -> Meaning {
        let (understood, to) = self.understand(setting, listener, line);
        Meaning { to, ..combined(understood) }
    }

    /// Each clause of `line`, and whom it is for.
    fn understand(
        &self,
        setting: &dyn Setting,
        listener: Listener,
        line: &str,
    ) -> (Vec<Understood>, Option<Name>) {
        let (listener, is_addressed) = match listener {
            Listener::Stated(id) => (Some(id), true),
            Listener::Presumed(id) => (Some(id), false),
            Listener::Unknown => (None, false),
        };
        let mut reader = Reader { interpreter: self, setting, line, listener, is_addressed };
        let mut all = standing(line);
        for word in all.iter_mut().flat_map(|sentence| &mut sentence.parts).flatten() {
            reader.respell(word);
        }
        let was_hailed = reader.find_addressee(&mut all);
        let mut understood: Vec<Understood> =
            all.iter().flat_map(|sentence| reader.sentence(sentence)).collect();
        if understood.is_empty() && was_hailed {
            understood.push(Understood { meaning: Meaning::new("hail", None), certainty: Certainty::Sure });
        }
        (understood, reader.listener)
    }
}

impl Reader<'_> {
    fn respell(&self, word: &mut String) {
        let Interpreter { classifier, usages, grammar_words } = self.interpreter;
        let is_common = |word: &str| is_function_word(word) || self.setting.is_name_word(word);
        let is_known = |word: &str| {
            is_common(word)
                || grammar_words.contains(word)
                || classifier.has_word(word)
                || usages.contains_key(word)
        };
        let is_sound = is_known(word)
            || classifier.has_stem(&stem(word))
            || self.verb(word).is_some()
            || self.name_word(word).is_some();
        if !is_sound && let Some(mended) = respelling::respelt(word, &is_known, &is_common) {
            *word = mended;
        }
    }

    /// The meanings of a sentence's clauses. If they make less sense apart than together, it has just one.
    fn sentence(&self, sentence: &Sentence) -> Vec<Understood> {
        let all: Vec<&[String]> = sentence.parts.iter().flat_map(|part| clauses(part)).collect();
        let together = Core::of(&all.concat(), sentence.has_question_mark);
        if all.len() > 1 && self.is_example(&together) {
            return vec![self.clause(&together)];
        }
        let last = all.len().saturating_sub(1);
        let each = all
            .iter()
            .enumerate()
            .flat_map(|(at, clause)| self.run_on(clause, sentence.has_question_mark && at == last));
        let mut apart: Vec<Understood> = each.collect();
        // What is to be done only if something happens is not to be done now.
        let is_condition = |clause: &&[String]| {
            is_in("if|unless", &clause[0]) && clause.get(1).is_none_or(|next| next != "you")
        };
        if all.len() > 1
            && all.iter().any(is_condition)
            && apart.iter().any(|one| one.meaning.intent == Meaning::REQUEST)
        {
            apart.clear();
        }
        if all.len() > 1 && apart.iter().any(|one| one.certainty < Certainty::Likely) {
            let together = self.clause(&together);
            let is_better =
                |one: &Understood| one.certainty < Certainty::Likely || one.urgency() < together.urgency();
            if together.certainty >= Certainty::Likely && apart.iter().all(is_better) {
                return vec![together];
            }
        }
        apart
    }
}

/// One meaning for a whole line. A sentence about two things counts as two.
fn combined(understood: Vec<Understood>) -> Meaning {
    let lead = (0..understood.len()).max_by_key(|at| understood[*at].urgency());
    let mut meanings = Vec::new();
    for (at, Understood { meaning, certainty }) in understood.into_iter().enumerate() {
        let each = separated(meaning);
        if Some(at) == lead {
            meanings.splice(0..0, each);
        } else if certainty > Certainty::None {
            meanings.extend(each);
        }
    }
    meanings.dedup();
    let mut meanings = meanings.into_iter().take(MOST_MEANINGS);
    let lead = meanings.next().unwrap_or_else(|| Meaning::new(Meaning::UNKNOWN, None));
    Meaning { also: meanings.collect(), ..lead }
}

fn separated(meaning: Meaning) -> Vec<Meaning> {
    let Some(content) = meaning.content.clone().filter(|content| meaning::has_part(content, "both")) else {
        return vec![meaning];
    };
    let one = |index: usize| {
        let content = content
            .replaced(&|part: &Term| part.args().get(index).filter(|_| part.parts().0 == "both").cloned());
        let kept = meaning::ids(&content);
        let about = meaning.about.iter().filter(|id| kept.contains(id)).cloned().collect();
        Meaning { about, content: Some(content), ..meaning.clone() }
    };
    vec![one(0), one(1)]
}
