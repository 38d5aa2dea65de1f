//! Turns a template into a sentence for one reader.

use troupe_logic::{Bindings, Name, Term};

use super::{Form, Referent, Segment, Template};
use crate::sentence::{ends_sentence, is_question};
use crate::{Nouns, Pronoun, PronounForms, agree, capitalised, spaced};

impl Template {
    /// The text for `reader`, who is "you" in it. With no reader, it is for an onlooker.
    pub fn tell(&self, nouns: &dyn Nouns, reader: Option<&Name>, bindings: &Bindings) -> String {
        let mut narrator = Narrator { nouns, reader, bindings, text: String::new(), subject: None };
        narrator.segments(&self.0);
        narrator.text
    }
}

struct Narrator<'a> {
    nouns: &'a dyn Nouns,
    reader: Option<&'a Name>,
    bindings: &'a Bindings,
    text: String,
    /// The subject of the present sentence, and whether its verbs are singular.
    subject: Option<(Name, bool)>,
}

impl Narrator<'_> {
    fn segments(&mut self, segments: &[Segment]) {
        for (index, segment) in segments.iter().enumerate() {
            match segment {
                Segment::Plain(plain) => {
                    self.text.push_str(plain);
                    if plain.contains(['.', '!', '?']) {
                        self.subject = None;
                    }
                }
                Segment::Mention(referent, form) => {
                    let next = segments[index + 1..]
                        .iter()
                        .find(|segment| !matches!(segment, Segment::Plain(gap) if gap.trim().is_empty()));
                    self.mention(referent, *form, matches!(next, Some(Segment::Verb(_))));
                }
                Segment::Verb(verb) => {
                    let verb = if verb == "utter" { self.verb_of_speech() } else { verb };
                    self.text
                        .push_str(&agree(verb, self.subject.as_ref().is_none_or(|(_, singular)| *singular)));
                }
                Segment::Optional(part)
                    if part.variables().iter().all(|name| self.bindings.get(name).is_some()) =>
                {
                    self.segments(&part.0);
                }
                Segment::Optional(_) => {}
            }
        }
    }

    /// "Ask" for words that are one question, and otherwise "say".
    fn verb_of_speech(&self) -> &'static str {
        let asks =
            self.bindings.iter().any(|(_, value)| value.as_text().is_some_and(|text| is_question(text)));
        if asks { "ask" } else { "say" }
    }

    fn mention(&mut self, referent: &Referent, form: Form, before_verb: bool) {
        let id = match referent {
            Referent::Id(id) => id,
            Referent::Variable(name) => match self.bindings.get(name) {
                Some(Term::Atom(id)) => id,
                // Quoted words must not end their own quotation, or what follows would pass for narration.
                Some(Term::Text(text)) if self.text.ends_with('"') => {
                    return self.text.push_str(&text.replace(['"', '“', '”'], "'"));
                }
                Some(Term::Text(text)) => return self.text.push_str(text),
                Some(value) if let ("gesture", [Term::Text(gesture)]) = value.parts() => {
                    return self.gesture(gesture);
                }
                Some(other) => return self.text.push_str(&other.to_string()),
                None => return self.text.push_str("something"),
            },
        };
        let Some(noun) = self.nouns.noun(id) else { return self.push(&spaced(id)) };
        let is_reader = self.reader == Some(id);
        let pronoun = match self.nouns.pronoun(id) {
            _ if is_reader => PronounForms::YOU,
            Pronoun::It if noun.plural => Pronoun::They.forms(),
            pronoun => pronoun.forms(),
        };
        let is_subject = self.subject.as_ref().is_some_and(|(subject, _)| subject == id);
        let words = match form {
            Form::Definite | Form::Indefinite if is_subject && !before_verb => pronoun.reflexive.into(),
            Form::Definite | Form::Indefinite if is_reader => pronoun.subject.into(),
            Form::Definite => noun.definite(),
            Form::Indefinite => noun.indefinite(),
            Form::Possessive if is_reader || is_subject => pronoun.possessive.into(),
            Form::Possessive => noun.possessive(),
            Form::They => pronoun.subject.into(),
            Form::Them => pronoun.object.into(),
            Form::Their => pronoun.possessive.into(),
            Form::Themselves => pronoun.reflexive.into(),
        };
        let names = matches!(form, Form::Definite | Form::Indefinite);
        if form == Form::They || (names && (before_verb || self.subject.is_none())) {
            // "Kit is", though "they are".
            let singular = if names { !is_reader && !noun.plural } else { pronoun.is_third_singular() };
            self.subject = Some((id.clone(), singular));
        }
        self.push(&words);
    }

    fn gesture(&mut self, template: &str) {
        // A gesture names people by id. It is given only `Actor`, so that it cannot mention itself.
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
        inner.segments(&Template::parse(template).unwrap_or_default().0);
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
