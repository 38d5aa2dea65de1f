//! Grammatical person: clauses whose verbs agree with "I", "you" or a name, and text retold from another side.

use crate::{Noun, Pronoun, PronounForms, agree, continuous, has_verb_ending, past};

/// Words that may stand between a subject and its verb.
const ADVERBS: [&str; 8] = ["only", "never", "always", "still", "once", "often", "also", "just"];
/// After one of these, a name or "you" is the subject of a new clause.
const CONJUNCTIONS: [&str; 11] =
    ["that", "when", "if", "because", "since", "until", "while", "but", "so", "what", "where"];

/// Whoever a clause is about, as its speaker refers to them.
#[derive(Debug, Clone, PartialEq)]
pub enum Party {
    Speaker,
    Listener,
    /// Anybody or anything else, by its definite noun phrase.
    Other(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tense {
    Past,
    Present,
    Continuous,
}

impl Party {
    pub fn object(&self) -> &str {
        match self {
            Self::Speaker => PronounForms::I.object,
            Self::Listener => PronounForms::YOU.object,
            Self::Other(name) => name,
        }
    }

    /// "My party" or "Bo's party" for "the party". A proper name stays as it is.
    pub fn possessing(&self, definite: &str) -> String {
        let Some(name) = definite.strip_prefix("the ") else { return definite.into() };
        match self {
            Self::Speaker => format!("{} {name}", PronounForms::I.possessive),
            Self::Listener => format!("{} {name}", PronounForms::YOU.possessive),
            Self::Other(owner) => format!("{owner}'s {name}"),
        }
    }

    /// A clause with this subject. `phrase` starts with a verb in its plain form: "be in the shed", "take the key".
    pub fn clause(&self, phrase: &str, tense: Tense, is_denied: bool) -> String {
        let (verb, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
        let subject = if *self == Self::Speaker { PronounForms::I.subject } else { self.object() };
        let is_singular = matches!(self, Self::Other(name) if !Noun::new(name, None, None).plural);
        let be = match (self, is_denied) {
            (Self::Speaker, false) => "'m".into(),
            (Self::Speaker, true) => "'m not".into(),
            (Self::Listener, false) => "'re".into(),
            (_, false) => format!(" {}", agree("be", is_singular)),
            (_, true) => format!(" {}", agree("aren't", is_singular)),
        };
        let verb = match (tense, verb, is_denied) {
            (Tense::Present | Tense::Continuous, "be", _) => be,
            (Tense::Continuous, ..) => format!("{be} {}", continuous(verb)),
            (Tense::Past, "be", _) => {
                let was = agree("was", is_singular || *self == Self::Speaker);
                format!(" {was}{}", if is_denied { "n't" } else { "" })
            }
            (Tense::Past, _, true) => format!(" didn't {verb}"),
            (Tense::Past, _, false) => format!(" {}", past(verb)),
            (Tense::Present, _, true) => format!(" {} {verb}", agree("don't", is_singular)),
            (Tense::Present, _, false) => format!(" {}", agree(verb, is_singular)),
        };
        [subject, &verb, rest].concat()
    }
}

/// A word's letters, and the punctuation that follows them.
fn parts(word: &str) -> (&str, &str) {
    word.split_at(word.trim_end_matches(|c: char| !c.is_alphanumeric()).len())
}

/// The form that a third person's verb takes after `subject`, if `word` is such a verb.
fn verb_after(subject: PronounForms, word: &str) -> Option<String> {
    let is_first = subject == PronounForms::I;
    Some(match word {
        "is" => if is_first { "am" } else { "are" }.into(),
        "isn't" => if is_first { "am not" } else { "aren't" }.into(),
        "was" if is_first => word.into(),
        "was" | "has" | "hasn't" | "doesn't" => agree(word, false),
        _ if !has_verb_ending(word) || ADVERBS.contains(&word) => return None,
        _ if let Some(stem) = word.strip_suffix("ies").filter(|stem| stem.len() > 1) => format!("{stem}y"),
        _ => {
            let is_added = ["sses", "shes", "ches", "xes", "oes"].iter().any(|end| word.ends_with(end));
            word[..word.len() - 1 - usize::from(is_added)].into()
        }
    })
}

/// The plain form of `word`, if it looks like a verb in the third person: "fall" for "falls".
pub fn plain_verb(word: &str) -> Option<String> {
    match word {
        "is" | "are" => Some("be".into()),
        _ if word.contains('\'') || word.starts_with(char::is_uppercase) => None,
        _ if word != "has" && crate::is_function_word(word) => None,
        _ => verb_after(PronounForms::YOU, word),
    }
}

/// `text`, with the person called `name` as "I" or "you". After that name, `pronoun` is taken to mean that person.
pub fn retold(text: &str, name: &str, pronoun: Pronoun, now: PronounForms) -> String {
    let (words, name): (Vec<&str>, Vec<&str>) = (text.split(' ').collect(), name.split(' ').collect());
    let (old, mut told, mut at) = (pronoun.forms(), Vec::<String>::new(), 0);
    // Whether the name has come, whether it is the subject of the next verb, and whether that verb is due.
    let (mut is_named, mut is_subject, mut awaits_verb, mut is_one_of_two) = (false, false, false, false);
    while at < words.len() {
        let run = words.get(at..at + name.len()).map(|run| run.join(" ")).unwrap_or_default();
        let (letters, mark) = parts(&run);
        let owner = letters.strip_suffix("'s");
        if owner.unwrap_or(letters).eq_ignore_ascii_case(&name.join(" ")) {
            let opens = at == 0 || CONJUNCTIONS.contains(&words[at - 1]);
            (is_named, at) = (true, at + name.len());
            if owner.is_some() {
                told.push(format!("{}{mark}", now.possessive));
            } else if opens && mark.is_empty() && words.get(at) == Some(&"and") && at + 1 < words.len() {
                // "Kit and Bo" becomes "Bo and I".
                told.push(format!("{} and {}", words[at + 1], now.subject));
                (is_one_of_two, at) = (now == PronounForms::I, at + 2);
            } else {
                let is_second = at > name.len() && words[at - name.len() - 1] == "and" && mark.is_empty();
                is_one_of_two = is_second && at == name.len() + 2 && now == PronounForms::I;
                (is_subject, awaits_verb) = (opens, opens);
                told.push(format!("{}{mark}", if opens || is_one_of_two { now.subject } else { now.object }));
            }
            continue;
        }
        let (word, mark) = parts(words[at]);
        let is_personal = is_named && matches!(pronoun, Pronoun::He | Pronoun::She);
        let has_noun = mark.is_empty() && at + 1 < words.len();
        let verb = verb_after(now, word).filter(|_| awaits_verb);
        awaits_verb =
            (awaits_verb && ADVERBS.contains(&word)) || (is_subject && ["and", "but"].contains(&word));
        let changed = match word {
            _ if verb.is_some() => verb.as_deref().unwrap_or(word),
            "they" if is_one_of_two => "we",
            "them" if is_one_of_two => "us",
            "their" if is_one_of_two => "our",
            _ if !is_personal => word,
            _ if word == old.subject => {
                (is_subject, awaits_verb) = (true, true);
                now.subject
            }
            _ if word == old.possessive && has_noun => now.possessive,
            _ if word == old.object => now.object,
            _ if word == old.reflexive => now.reflexive,
            _ => word,
        };
        told.push(format!("{changed}{mark}"));
        at += 1;
    }
    told.join(" ")
}

/// `clause`, with a pronoun for somebody who has just been named. "They" would change its verbs, and "it" be taken for
/// a thing, so those leave it as it is.
pub fn with_pronoun(clause: &str, name: &str, pronoun: Pronoun) -> String {
    let (forms, padded) = (pronoun.forms(), format!(" {clause} "));
    let is_subject = padded.starts_with(&format!(" {name} "));
    if pronoun == Pronoun::It || (is_subject && pronoun == Pronoun::They) || clause.contains(" '") {
        return clause.into();
    }
    let word = if is_subject { forms.subject } else { forms.object };
    padded.replacen(&format!(" {name} "), &format!(" {word} "), 1).trim().into()
}

/// What was said to somebody as "you", as they would say it of themselves.
pub fn in_first_person(text: &str) -> String {
    let (mut told, mut before) = (Vec::new(), String::new());
    for (word, mark) in text.split(' ').map(parts) {
        let opens = before.is_empty() || before.ends_with(',') || CONJUNCTIONS.contains(&before.as_str());
        let changed = match (word.to_lowercase().as_str(), before.as_str()) {
            ("you", "and") => "I",
            ("you", _) => {
                if opens {
                    "I"
                } else {
                    "me"
                }
            }
            ("you're", _) => "I'm",
            ("you've", _) => "I've",
            ("you'll", _) => "I'll",
            ("you'd", _) => "I'd",
            ("your", _) => "my",
            ("yours", _) => "mine",
            ("yourself", _) => "myself",
            ("are", "I") => "am",
            ("aren't", "I") => "am not",
            ("were", "I") => "was",
            _ => word,
        };
        before = format!("{changed}{mark}");
        told.push(before.clone());
    }
    told.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verb_agrees_with_its_subject() {
        let bees = Party::Other("the bees".into());
        assert_eq!(
            Party::Speaker.clause("knead the dough", Tense::Continuous, false),
            "I'm kneading the dough"
        );
        assert_eq!(Party::Listener.clause("take the key", Tense::Past, false), "you took the key");
        assert_eq!(bees.clause("be here", Tense::Past, true), "the bees weren't here");
        assert_eq!(Party::Other("Kit".into()).clause("have it", Tense::Present, true), "Kit doesn't have it");
    }

    #[test]
    fn somebody_who_has_just_been_named_becomes_a_pronoun() {
        assert_eq!(with_pronoun("Kit took the key", "Kit", Pronoun::She), "she took the key");
        assert_eq!(with_pronoun("Kitty kicked Kit", "Kit", Pronoun::He), "Kitty kicked him");
        assert_eq!(with_pronoun("Kit was rude", "Kit", Pronoun::They), "Kit was rude");
        assert_eq!(
            with_pronoun("Bo said 'I saw Kit there'", "Kit", Pronoun::He),
            "Bo said 'I saw Kit there'"
        );
    }

    #[test]
    fn text_is_retold_by_the_person_whom_it_names() {
        for (text, expected) in [
            ("Kit tells his bees all, and they take his side", "I tell my bees all, and they take my side"),
            (
                "Kit has retired, and only goes in to see what he is owed",
                "I have retired, and only go in to see what I am owed",
            ),
            ("Kit and Bo bought it between them", "Bo and I bought it between us"),
            ("Bo and Kit bought it when they were young", "Bo and I bought it when we were young"),
            ("Bo envies Kit, and wants Kit's hat", "Bo envies me, and wants my hat"),
            ("Bo likes his kitchen", "Bo likes his kitchen"),
        ] {
            assert_eq!(retold(text, "Kit", Pronoun::He, PronounForms::I), expected);
        }
        assert_eq!(
            in_first_person("You are not carrying your key with you"),
            "I am not carrying my key with me"
        );
    }
}
