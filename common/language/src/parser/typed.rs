//! Reads the lines that a player types, one after another, and says what is wrong with one that is no command.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};

use super::arguments::personal_pronoun;
use super::resolver::SHORTEST_ABBREVIATION;
use super::which::{WhichQuestion, labelled};
use super::{Failure, Order, ParseError, Parser, PlayerResolver, Syntax};
use crate::{ParamKind, PronounForms, Word, closest, name_words, words};

/// The most wordings of a verb that one reply lists.
const USAGES_LISTED: usize = 4;

/// What the parser remembers about one player between lines.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ParserContext {
    /// The thing and the person that were last named.
    it: Option<Name>,
    them: Option<Name>,
    asked: Option<WhichQuestion>,
}

impl ParserContext {
    /// The acts that `line` asks for. It may also be the answer to a "which one?" about the line before.
    pub fn parse(&mut self, resolver: &impl PlayerResolver, line: &str) -> Result<Vec<Order>, ParseError> {
        let answered = self.asked.take().and_then(|asked| asked.answered(resolver, line));
        let (line, mut chosen) = answered.unwrap_or_else(|| (line.into(), Vec::new()));
        let in_full;
        let typed = words(&line);
        let (it, them) = (self.it.as_ref(), self.them.as_ref());
        let mut parser = Parser {
            resolver,
            line: &line,
            words: &typed,
            noun_words: name_words,
            it,
            them,
            chosen: &chosen,
        };
        let reading = match parser.read() {
            Some(reading) => reading,
            None => {
                let verb = parser.verb()?;
                in_full = parser.with_verb(verb);
                parser.words = &in_full;
                parser.read().ok_or_else(|| parser.wrong_form(verb))?
            }
        };
        match reading {
            Ok(orders) => {
                self.remember(resolver, &orders);
                Ok(orders)
            }
            Err(Failure::Unknown { kind, words, .. }) => Err(parser.unknown(kind, &words)),
            Err(Failure::Unsuitable { syntax, order }) => {
                Err(ParseError::Unsuitable { command: parser.retold(syntax, &order) })
            }
            Err(Failure::NothingSuits { syntax }) => Err(ParseError::NothingSuits {
                verb: syntax.wording.verb().map_or("use", Name::as_str).into(),
            }),
            Err(Failure::Ambiguous { about, ids }) => {
                let options = labelled(resolver, &ids);
                let labels = options.iter().map(|(label, _)| label.clone()).collect();
                chosen.retain(|(start, _)| *start != about);
                self.asked = Some(WhichQuestion { line, chosen, about, options });
                Err(ParseError::Ambiguous { labels })
            }
        }
    }

    fn remember(&mut self, resolver: &impl PlayerResolver, orders: &[Order]) {
        // In reverse, so that the first thing that an act names is the one remembered.
        let args = orders.iter().flat_map(|order| order.args.iter().rev()).flatten();
        for id in args.filter_map(Term::as_atom) {
            if resolver.is_a(id, "thing") {
                self.it = Some(id.clone());
            } else if resolver.is_a(id, "person") && id != resolver.speaker() {
                self.them = Some(id.clone());
            }
        }
    }
}

impl<'a, R: PlayerResolver> Parser<'a, R> {
    /// The verb that the first word is, or is short for. It is asked only when no wording fits the line.
    fn verb(&self) -> Result<&'a str, ParseError> {
        let verbs: Vec<&str> =
            self.resolver.syntaxes().filter_map(|syntax| syntax.wording.verb()).map(Name::as_str).collect();
        let word = self.words.first().map_or("", |word| &word.text);
        let mut longer =
            verbs.iter().filter(|verb| word.len() >= SHORTEST_ABBREVIATION && verb.starts_with(word));
        let in_full = longer.next().filter(|first| longer.all(|other| other == *first));
        // "I would like some" is a sentence, and not `i` with words after it.
        let exact = verbs.iter().find(|verb| **verb == word && (verb.len() > 1 || self.words.len() < 3));
        Err(match exact.or(in_full) {
            Some(verb) => return Ok(verb),
            None if ["again", "g"].contains(&word) => ParseError::NothingToRepeat,
            None if self.resolver.has_a_move() && self.line.contains(|c: char| c.is_ascii_digit()) => {
                ParseError::LooksLikeMove { line: self.line.into() }
            }
            None if word == "i" || (self.line.ends_with(['?', '!']) && self.words.len() > 1) => {
                ParseError::LooksLikeSpeech { line: self.line.into() }
            }
            None => {
                ParseError::UnknownVerb { word: word.into(), meant: closest(word, verbs).map(String::from) }
            }
        })
    }

    /// The line's words, with `verb` in place of the first.
    fn with_verb(&self, verb: &str) -> Vec<Word> {
        let mut words = self.words.to_vec();
        words[0].text = verb.into();
        words
    }

    fn wrong_form(&self, verb: &str) -> ParseError {
        let syntaxes =
            self.resolver.syntaxes().filter(|syntax| syntax.wording.verb().is_some_and(|own| own == verb));
        let mut usages: Vec<String> =
            syntaxes.take(USAGES_LISTED).map(|syntax| syntax.wording.usage(syntax.params)).collect();
        usages.dedup();
        ParseError::WrongForm { usages }
    }

    fn unknown(&self, kind: &ParamKind, range: &Range<usize>) -> ParseError {
        let phrase = self.phrase(range);
        let words = phrase.join(" ");
        match kind {
            ParamKind::Way => ParseError::UnknownWay,
            ParamKind::Number => ParseError::NotANumber { words: self.written(range).into() },
            ParamKind::Word => ParseError::NotAWord { words: self.written(range).into() },
            ParamKind::Choice(choices) => ParseError::NotAChoice { choices: choices.clone() },
            _ if ["it", "this", "that"].contains(&words.as_str()) || personal_pronoun(&words).is_some() => {
                ParseError::UnclearPronoun { word: words }
            }
            _ if words.is_empty() => ParseError::NoName,
            _ => ParseError::UnknownThing { words, meant: self.respelt(&phrase) },
        }
    }

    /// The name of something in view that `phrase` is probably a slip for.
    fn respelt(&self, phrase: &[String]) -> Option<String> {
        let resolver = self.resolver;
        let known: Vec<String> =
            resolver.in_view().flat_map(|id| resolver.names(id).into_owned()).flatten().collect();
        let mended =
            phrase.iter().map(|word| closest(word, known.iter().map(String::as_str)).map(String::from));
        let mended: Vec<String> = mended.collect::<Option<_>>()?;
        (!resolver.named(&mended).is_empty()).then(|| mended.join(" "))
    }

    /// The act in the player's own wording, with each thing's full name. A verb of one letter is spelt out.
    fn retold(&self, own: Syntax<'a>, order: &Order) -> String {
        let is_spelt_out = |syntax: &Syntax<'_>| {
            syntax.action == own.action && syntax.wording.verb().is_some_and(|verb| verb.len() > 1)
        };
        let syntax = [own].into_iter().chain(self.resolver.syntaxes()).find(is_spelt_out).unwrap_or(own);
        syntax.wording.show(|param| match &order.args[param] {
            Some(Term::Atom(id)) if id == self.resolver.speaker() => PronounForms::YOU.reflexive.into(),
            Some(Term::Atom(id)) => {
                self.resolver.noun(id).map_or_else(|| id.to_string(), |noun| noun.definite())
            }
            _ => "that".into(),
        })
    }
}
