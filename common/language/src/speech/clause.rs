//! Chooses the meaning of one clause, between the grammar's readings and the classifier's.

use troupe_logic::{Name, Term};

use super::classifier::Match;
use super::framing::{Core, ends_whole};
use super::meaning::{has_part, ids};
use super::pattern::capture_any;
use super::sentences::Sentence;
use super::vocabulary::{DETERMINERS, SUBJECTS, is_function_word, is_in, opens_question};
use super::{Meaning, Reader};
use crate::capitalised;

/// A longer clause is given to the classifier alone.
const LONGEST_PARSED: usize = 20;
/// The most words in a set phrase that runs on into another sentence: "thank you so much where is she".
const LONGEST_OPENING: usize = 4;
/// The most words in a person's name.
const LONGEST_ADDRESS: usize = 3;

/// The questions that can also be asked about somebody or something else.
const ASKED_OF_THINGS: &str = "ask_age|ask_origin";
const ASKED_OF_PEOPLE: &str =
    "ask_age|ask_origin|ask_wellbeing|ask_home|ask_job|ask_hobby|ask_likes|ask_dislikes|ask_family|ask_pets";

const COURTESIES: &str = "thank|apologise|sympathise|praise|insult";

const TELL_MY_NAME: &str = "tell_my_name";
const OWN_NAME: &[&str] = &[
    "* call|calls|calling me $ from? now? on?",
    "* name is|be $ from? now? on?",
    "* as|to|by|called|am $ from? now? on?",
    "$ is my name",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    None,
    /// Its form is known, but not all of its words.
    Partial,
    Likely,
    Sure,
}

pub(super) struct Understood {
    pub meaning: Meaning,
    pub certainty: Certainty,
}

impl Understood {
    /// How much it needs an answer, beside the other sentences of its line.
    pub fn urgency(&self) -> u8 {
        let intent = self.meaning.intent.as_str();
        let is_demand = self.meaning.is_question() || [Meaning::REQUEST, Meaning::OFFER].contains(&intent);
        match (self.certainty, intent) {
            (Certainty::None, _) => 0,
            (Certainty::Partial, _) if is_demand => 4,
            (Certainty::Partial, _) | (_, Meaning::MENTION) => 1,
            _ if is_demand => 7,
            (_, "farewell") => 6,
            (_, "greet" | "hail" | "acknowledge") => 2,
            (_, "yes" | "no" | "thank" | "apologise") => 3,
            _ => 5,
        }
    }
}

impl Reader<'_> {
    /// Takes a form of address out of the line, makes that person the listener, and says whether there was one.
    pub(super) fn find_addressee(&mut self, sentences: &mut Vec<Sentence>) -> bool {
        let mut was_found = false;
        // "Nurse! Am I dying?"
        let last_question = sentences.iter().rposition(|sentence| sentence.has_question_mark);
        for (at, sentence) in sentences.iter_mut().enumerate() {
            let is_alone =
                sentence.parts.len() == 1 && (sentence.has_question_mark || Some(at) > last_question);
            for part in &mut sentence.parts {
                let Some((who, rest)) = self.address(part, is_alone, sentence.has_question_mark) else {
                    continue;
                };
                (self.listener, self.is_addressed, was_found) = (Some(who), true, true);
                *part = rest;
            }
            sentence.parts.retain(|part| !part.is_empty());
        }
        sentences.retain(|sentence| !sentence.parts.is_empty());
        was_found
    }

    /// The person whose name is at either end of `words` and is no part of their sense, and the other words.
    fn address(&self, words: &[String], is_alone: bool, is_asked: bool) -> Option<(Name, Vec<String>)> {
        let person = |name: &[String]| {
            let id = self.named(name, "person").filter(|_| !is_function_word(&name[0]))?.as_atom()?.clone();
            let may_be = if self.is_addressed {
                self.listener.as_ref() == Some(&id)
            } else {
                self.setting.is_in_view(&id)
            };
            (may_be && self.setting.is_a(&id, "person") && id != *self.setting.speaker()).then_some(id)
        };
        let certainty = |words: &[String]| self.run_on(words, is_asked).iter().map(|one| one.certainty).max();
        for length in (1..=words.len().min(LONGEST_ADDRESS)).rev() {
            let (first, last) = (words.split_at(length), words.split_at(words.len() - length));
            if length == words.len() {
                // A name that is all of a sentence may be an answer, unless it is the listener's.
                let is_address = |id: &Name| !is_alone || self.listener.as_ref() == Some(id);
                if let Some(id) = person(words).filter(is_address) {
                    return Some((id, Vec::new()));
                }
            } else if let Some(id) = person(first.0)
                && (first.1[0] != "'s" && first.1[0] != "and")
                && (is_in(SUBJECTS, &first.1[0])
                    || (certainty(first.1) >= certainty(words).max(Some(Certainty::Partial))
                        && !self.is_predicate(first.1)))
            {
                return Some((id, first.1.to_vec()));
            } else if let Some(id) = person(last.1)
                && ends_whole(last.0)
                && (certainty(last.0) > certainty(words) || self.is_set_phrase(last.0))
            {
                return Some((id, last.0.to_vec()));
            }
        }
        // "Hello Bo where is Cy"
        (1..words.len().min(LONGEST_OPENING)).find_map(|at| {
            let id = person(&words[at..=at])
                .filter(|_| at + 1 < words.len() && self.is_example(&Core::of(&words[..at], false)))?;
            (!opens_question(words) && words[at + 1] != "'s" && !self.is_predicate(&words[at + 1..]))
                .then(|| (id, [&words[..at], &words[at + 1..]].concat()))
        })
    }

    /// Whether `words` say something of a subject before them: "is angry", but not "is Martha angry".
    fn is_predicate(&self, words: &[String]) -> bool {
        is_in("is|was|has|had|does|did|will|can", &words[0])
            && words.get(1).is_none_or(|next| {
                !is_in(SUBJECTS, next)
                    && !is_in("it|there|this|that|your", next)
                    && self.claim(words, false).is_none()
            })
    }

    pub(super) fn is_example(&self, core: &Core) -> bool {
        self.interpreter.classifier.classify(core).is_some_and(|found| found.is_exact)
    }

    fn is_set_phrase(&self, words: &[String]) -> bool {
        self.interpreter
            .classifier
            .classify(&Core::of(words, false))
            .is_some_and(|found| found.is_sure && found.intent.name != TELL_MY_NAME)
            && words.last().is_some_and(|last| !is_in("is|about|to|for|with|of|and|at", last))
    }

    /// The meanings of a clause, which may be two with no punctuation between them: "hi where is Martha".
    pub(super) fn run_on(&self, words: &[String], is_asked: bool) -> Vec<Understood> {
        let core = Core::of(words, is_asked);
        let whole = self.clause(&core);
        let apart = (1..words.len().min(LONGEST_OPENING + 1)).rev().find_map(|length| {
            let (opening, rest) = words.split_at(length);
            let starts_anew = opens_question(rest) || is_in("i|please|tell|give|my|that|it", &rest[0]);
            let is_phrase = |words: &[String]| {
                words.iter().any(|word| word == "no" || !is_function_word(word))
                    && self.is_example(&Core::of(words, false))
            };
            let is_apart = !opens_question(opening) && is_phrase(opening) && (starts_anew || is_phrase(rest));
            (is_apart && !self.is_example(&core)).then_some(())?;
            let second = self.clause(&Core::of(rest, is_asked));
            let is_better =
                second.certainty >= whole.certainty.min(Certainty::Likely) || second.meaning.is_question();
            is_better.then(|| vec![self.clause(&Core::of(opening, false)), second])
        });
        apart.unwrap_or_else(|| vec![whole])
    }

    pub(super) fn clause(&self, core: &Core) -> Understood {
        let mentions = self.mentions(&core.words);
        // Asking for a courtesy is not giving it.
        let is_demand = core.is_requested || core.words.first().is_some_and(|verb| verb == "say");
        let classified = self
            .interpreter
            .classifier
            .classify(core)
            .filter(|found| !is_demand || !is_in(COURTESIES, &found.intent.name));
        let mut understood = match classified {
            Some(found) if found.is_exact => self.classified(core, found),
            _ => {
                let parsed = self.parsed(core);
                let sure = classified
                    .map(|found| self.classified(core, found))
                    .filter(|one| one.certainty == Certainty::Sure);
                let of_another = self.about_another(core, &mentions);
                // A question that names something is about that, and no set phrase.
                let likely = classified.map(|found| self.classified(core, found));
                let likely = likely
                    .filter(|one| mentions.is_empty() || !one.meaning.is_question() || parsed.is_none());
                // Of two that are sure, the grammar has accounted for every word, and the classifier has not.
                let authored = classified.is_some_and(|found| found.intent.is_authored);
                let (first, second) = if authored { (sure, None) } else { (None, sure) };
                let all = [first, of_another, parsed, second, likely].into_iter().flatten();
                all.rev().max_by_key(|one| one.certainty).unwrap_or_else(|| self.unread(core))
            }
        };
        let content = understood.meaning.content.as_ref();
        let is_party = |id: &Name| id == self.setting.speaker() || self.listener.as_ref() == Some(id);
        // The two who are talking are left out, unless nothing else is spoken of.
        let (parties, mut about): (Vec<Name>, Vec<Name>) = content
            .map(ids)
            .unwrap_or_default()
            .into_iter()
            .filter(|id| self.setting.is_a(id, "entity"))
            .partition(is_party);
        if content.is_none_or(|content| has_part(content, "is") || has_part(content, "unknown")) {
            about.extend(mentions.iter().flat_map(|(_, noun)| ids(noun)));
        }
        for id in if about.is_empty() { parties } else { about } {
            if !understood.meaning.about.contains(&id) {
                understood.meaning.about.push(id);
            }
        }
        understood
    }

    /// The grammar's first reading in which every noun is known, or else its first.
    fn parsed(&self, core: &Core) -> Option<Understood> {
        let mut first = None;
        for meaning in self.parses(core).take_while(|_| core.words.len() <= LONGEST_PARSED) {
            let content = meaning.content.as_ref()?;
            let is_whole = !has_part(content, "unknown") && !has_part(content, "of");
            let is_set_phrase = match content.parts() {
                ("is", [subject, _]) if meaning.intent != "ask_why" => {
                    [self.me(), self.you()].contains(subject)
                        || *subject == Term::new("pronoun", [Term::atom("it")])
                }
                _ => false,
            };
            if is_whole && !is_set_phrase {
                return Some(Understood { meaning, certainty: Certainty::Sure });
            }
            // Any few words could be an unknown noun, so that alone shows nothing.
            let is_bare = content.parts().0 == "unknown"
                && [Meaning::MENTION, "ask_also"].contains(&meaning.intent.as_str())
                && !core.is_continuation
                && !opens_question(&core.words);
            let has_no_subject = meaning.intent == Meaning::TELL
                && content.args().first().is_some_and(|subject| has_part(subject, "unknown"))
                && content.parts().0 == "does";
            if first.is_none() && !is_bare && !has_no_subject {
                first = Some(meaning);
            }
        }
        first.map(|meaning| {
            match self
                .own_name(core, &["i am $", "this is $"])
                .filter(|name| self.line.contains(name.as_str()))
            {
                // Only a capital tells "I'm Rose" from "I'm cross".
                Some(name) if self.line.contains(char::is_lowercase) => Understood {
                    meaning: Meaning::new(TELL_MY_NAME, Some(Term::text(name))),
                    certainty: Certainty::Likely,
                },
                // What people say of themselves is full of words that the world does not have.
                _ if meaning.intent == Meaning::TELL
                    && meaning
                        .content
                        .as_ref()
                        .is_some_and(|claim| claim.args().first() == Some(&self.me())) =>
                {
                    Understood { meaning, certainty: Certainty::Likely }
                }
                _ => Understood { meaning, certainty: Certainty::Partial },
            }
        })
    }

    fn classified(&self, core: &Core, found: Match<'_>) -> Understood {
        let certainty =
            if found.is_sure || found.intent.is_authored { Certainty::Sure } else { Certainty::Likely };
        let meaning = match (found.is_denied, &found.intent.opposite) {
            (true, Some(opposite)) => Meaning::new(opposite, None),
            (true, None) => {
                let content =
                    self.claim(&core.words, false).filter(|claim| claim.is_denied).map(|claim| claim.content);
                Meaning { is_denied: true, ..Meaning::new(Meaning::TELL, content) }
            }
            _ if found.intent.name == TELL_MY_NAME => {
                Meaning::new(TELL_MY_NAME, self.own_name(core, OWN_NAME).map(Term::text))
            }
            _ => Meaning::new(&found.intent.name, None),
        };
        Understood { meaning, certainty }
    }

    /// The name that the speaker gives for herself in one of these `forms`.
    fn own_name(&self, core: &Core, forms: &[&str]) -> Option<String> {
        let is_name = |words: &&[String]| {
            words.len() <= LONGEST_ADDRESS
                && words.iter().all(|word| !is_function_word(word) && !is_in("name|something|else", word))
        };
        let name = forms.iter().find_map(|form| capture_any(&[form], &core.words).filter(is_name))?;
        // Respelling may have taken an unusual name for a slip, so the letters come from the line itself.
        let typed = crate::plain_words(self.line);
        let as_typed = |word: &String| {
            crate::closest(word, typed.iter().map(String::as_str)).unwrap_or(word).to_string()
        };
        Some(name.iter().map(|word| capitalised(&as_typed(word))).collect::<Vec<_>>().join(" "))
    }

    /// A question that is usually put to the listener, here asked of somebody else: "how old is Martha?"
    fn about_another(&self, core: &Core, mentions: &[(std::ops::Range<usize>, Term)]) -> Option<Understood> {
        let words = &core.words;
        let by_pronoun = || {
            let at = words.iter().position(|word| is_in("he|she|they|his|her|their", word))?;
            let subject = match words[at].as_str() {
                "he" | "his" => "he",
                "she" | "her" => "she",
                _ => "they",
            };
            Some((at..at + 1, Term::new("pronoun", [Term::atom(subject)])))
        };
        let (mut range, other) =
            mentions.first().cloned().or_else(by_pronoun).filter(|_| core.is_question)?;
        if words.iter().any(|word| is_in("you|your", word))
            || (core.is_habitual && words.ends_with(&["do".into()]))
        {
            return None;
        }
        range.start -= usize::from(range.start > 0 && is_in(DETERMINERS, &words[range.start - 1]));
        let has_s = words.get(range.end).is_some_and(|word| word == "'s");
        let you = if has_s || is_in("his|her|their", &words[range.start]) { "your" } else { "you" };
        let words = [&words[..range.start], &[you.into()], &words[range.end + usize::from(has_s)..]].concat();
        let found = self
            .interpreter
            .classifier
            .classify(&Core { words, ..core.clone() })
            .filter(|found| found.is_sure)?;
        let is_thing = other.as_atom().is_some_and(|id| !self.setting.is_a(id, "person"));
        let meaning = Meaning::new(&found.intent.name, Some(other));
        is_in(if is_thing { ASKED_OF_THINGS } else { ASKED_OF_PEOPLE }, &meaning.intent)
            .then_some(Understood { meaning, certainty: Certainty::Sure })
    }

    /// A clause that neither the grammar nor the classifier can read.
    fn unread(&self, core: &Core) -> Understood {
        let is_personal = core.words.iter().any(|word| is_in("you|your|yourself|i|me|my|we", word));
        let is_foreign = |word: &String| {
            !self.interpreter.is_english(word) && self.name_word(word).is_none() && self.verb(word).is_none()
        };
        let is_worded = core.is_embedded || opens_question(&core.words);
        if is_worded && !is_personal && core.words.iter().any(is_foreign) {
            Understood { meaning: Meaning::new(Meaning::ASK, None), certainty: Certainty::Partial }
        } else {
            Understood { meaning: Meaning::new(Meaning::UNKNOWN, None), certainty: Certainty::None }
        }
    }
}
