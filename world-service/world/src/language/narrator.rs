//! Turns a wording into a sentence for one reader.

use troupe_logic::{Bindings, Term};
use troupe_model::Id;
use troupe_model::text::{capitalised, ends_sentence};
use troupe_vocabulary::{Bit, Form, Referent, Template};

use crate::rules::Situation;
use troupe_model::verb::agree;

/// Narrates to one reader, who is "you". With none, it narrates to an onlooker.
pub(crate) struct Narrator<'a> {
    situation: Situation<'a>,
    reader: Option<&'a Id>,
    bindings: &'a Bindings,
    text: String,
    /// The subject of the present sentence, and whether its verbs are singular.
    subject: Option<(Id, bool)>,
}

impl<'a> Narrator<'a> {
    pub fn tell(
        situation: Situation<'a>,
        reader: Option<&'a Id>,
        bindings: &'a Bindings,
        template: &Template,
    ) -> String {
        let mut narrator = Self { situation, reader, bindings, text: String::new(), subject: None };
        narrator.bits(&template.0);
        narrator.text
    }

    fn bits(&mut self, bits: &[Bit]) {
        for (index, bit) in bits.iter().enumerate() {
            match bit {
                Bit::Plain(plain) => {
                    self.text.push_str(plain);
                    if plain.contains(['.', '!', '?']) {
                        self.subject = None;
                    }
                }
                Bit::Mention(referent, form) => {
                    let next = bits[index + 1..]
                        .iter()
                        .find(|bit| !matches!(bit, Bit::Plain(gap) if gap.trim().is_empty()));
                    self.mention(referent, *form, matches!(next, Some(Bit::Verb(_))));
                }
                Bit::Verb(verb) => {
                    let verb = if verb == "utter" { self.verb_of_speech() } else { verb };
                    self.text
                        .push_str(&agree(verb, self.subject.as_ref().is_none_or(|(_, singular)| *singular)));
                }
                Bit::Optional(part)
                    if part.variables().iter().all(|name| self.bindings.get(name).is_some()) =>
                {
                    self.bits(&part.0);
                }
                Bit::Optional(_) => {}
            }
        }
    }

    /// "Ask" for words that are one question, and otherwise "say".
    fn verb_of_speech(&self) -> &'static str {
        let asks = self.bindings.iter().any(|(_, value)| {
            value
                .as_text()
                .is_some_and(|text| text.find(['.', '!', '?']).is_some_and(|end| &text[end..] == "?"))
        });
        if asks { "ask" } else { "say" }
    }

    fn mention(&mut self, referent: &Referent, form: Form, before_verb: bool) {
        let id = match referent {
            Referent::Id(id) => id,
            Referent::Variable(name) => match self.bindings.get(name) {
                Some(Term::Atom(id)) => id,
                // People's own words are shown as they are.
                Some(Term::Text(text)) => return self.text.push_str(text),
                Some(value) if let ("gesture", [Term::Text(wording)]) = value.parts() => {
                    return self.gesture(wording);
                }
                Some(other) => return self.text.push_str(&other.to_string()),
                None => return self.text.push_str("something"),
            },
        };
        let Some(noun) = self.situation.noun(id) else { return self.push(&id.replace('_', " ")) };
        let is_reader = self.reader == Some(id);
        let [they, them, their, themselves] = match self.situation.pronoun(id) {
            _ if is_reader => ["you", "you", "your", "yourself"],
            "he" => ["he", "him", "his", "himself"],
            "she" => ["she", "her", "her", "herself"],
            "it" if !noun.plural => ["it", "it", "its", "itself"],
            _ => ["they", "them", "their", "themselves"],
        };
        let is_subject = self.subject.as_ref().is_some_and(|(subject, _)| subject == id);
        let words = match form {
            Form::Definite | Form::Indefinite if is_subject && !before_verb => themselves.into(),
            Form::Definite | Form::Indefinite if is_reader => they.into(),
            Form::Definite => noun.definite(),
            Form::Indefinite => noun.indefinite(),
            Form::Possessive if is_reader || is_subject => their.into(),
            Form::Possessive if noun.plural && noun.name.ends_with('s') => format!("{}'", noun.definite()),
            Form::Possessive => format!("{}'s", noun.definite()),
            Form::They => they.into(),
            Form::Them => them.into(),
            Form::Their => their.into(),
            Form::Themselves => themselves.into(),
        };
        let names = matches!(form, Form::Definite | Form::Indefinite);
        if form == Form::They || (names && (before_verb || self.subject.is_none())) {
            // "Kit is", though "they are".
            let singular = if names { !is_reader && !noun.plural } else { !matches!(they, "you" | "they") };
            self.subject = Some((id.clone(), singular));
        }
        self.push(&words);
    }

    fn gesture(&mut self, wording: &str) {
        // It names people by id, and is kept from naming itself.
        let actor = self
            .bindings
            .get("Actor")
            .map(|actor| Bindings::default().with("Actor", actor.clone()))
            .unwrap_or_default();
        let mut inner = Narrator {
            bindings: &actor,
            text: std::mem::take(&mut self.text),
            subject: self.subject.clone(),
            ..*self
        };
        inner.bits(&Template::parse(wording).unwrap_or_default().0);
        self.text = inner.text;
        if !ends_sentence(&self.text) && !self.text.ends_with('.') {
            self.text.push('.');
        }
    }

    fn push(&mut self, words: &str) {
        let words = if ends_sentence(&self.text) { capitalised(words) } else { words.into() };
        self.text.push_str(&words);
    }
}
