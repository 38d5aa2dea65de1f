//! Reads the lines that a player types, one after another, and says what is wrong with one that is no command.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};

use super::arguments::personal_pronoun;
use super::resolver::SHORTEST_ABBREVIATION;
use super::which::{WhichQuestion, labelled};
use super::{Failure, Order, ParseError, Parser, PlayerResolver, Reading, Syntax};
use crate::{ParamKind, PronounForms, Word, closest, is_article, is_function_word, name_words, past, words};

/// The most wordings of a verb that one reply lists.
const USAGES_LISTED: usize = 4;

/// The most words in a name by which somebody is addressed.
const LONGEST_ADDRESS: usize = 4;

/// What the parser remembers about one player between lines.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ParserContext {
    /// The thing and the person that were last named.
    it: Option<Name>,
    them: Option<Name>,
    /// The things that the last command to name a thing named, if they were several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    group: Vec<Name>,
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
            group: &self.group,
            chosen: &chosen,
        };
        if let Some(absent) = parser.absent_addressee() {
            return Err(absent);
        }
        let reading = match parser.read_typed() {
            Some(reading) => reading,
            None => {
                let verb = parser.verb()?;
                in_full = parser.with_verb(verb);
                parser.words = &in_full;
                parser.read_typed().ok_or_else(|| parser.wrong_form(verb))?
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
            Err(Failure::NothingSuits { syntax }) => Err(ParseError::NothingSuits { verb: verb_of(syntax) }),
            Err(Failure::TooFew { syntax, count }) => {
                Err(ParseError::TooFew { verb: verb_of(syntax), count })
            }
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
        let first_thing = |order: &Order| {
            order
                .args
                .iter()
                .flatten()
                .filter_map(Term::as_atom)
                .find(|id| resolver.is_a(id, "thing"))
                .cloned()
        };
        match orders.iter().filter_map(first_thing).collect::<Vec<_>>() {
            none if none.is_empty() => {}
            one if one.len() == 1 => self.group.clear(),
            several => self.group = several,
        }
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

fn verb_of(syntax: Syntax<'_>) -> String {
    syntax.wording.verb().map_or("use", Name::as_str).into()
}

fn verbs<'a>(syntaxes: impl Iterator<Item = Syntax<'a>>) -> Vec<&'a str> {
    syntaxes.filter_map(|syntax| syntax.wording.verb()).map(Name::as_str).collect()
}

impl<'a, R: PlayerResolver> Parser<'a, R> {
    /// The actions' own reading, unless it makes no command of the line and a last resort does.
    fn read_typed(&self) -> Option<Reading<'a>> {
        let own = self.read();
        // Free text fits anything, so "move goose" is no move in a game unless one is being played.
        let is_sound = |order: &Order| !order.has_text() || self.resolver.is_possible(order);
        match &own {
            Some(Ok(orders)) if orders.iter().all(is_sound) => return own,
            Some(Err(Failure::Ambiguous { .. } | Failure::TooFew { .. })) => return own,
            _ => {}
        }
        match self.read_among(self.resolver.last_resorts()) {
            found @ Some(Ok(_) | Err(Failure::Ambiguous { .. } | Failure::TooFew { .. })) => found,
            failed => own.or(failed),
        }
    }

    fn all_syntaxes(&self) -> impl Iterator<Item = Syntax<'a>> {
        self.resolver.syntaxes().chain(self.resolver.last_resorts())
    }

    /// The error for "Nell, hello", "Nell take lamp" or "say to Nell hello" when Nell is elsewhere. Free text would fit the line.
    fn absent_addressee(&self) -> Option<ParseError> {
        let opening: Vec<&str> = self.words.iter().take(3).map(|word| word.text.as_str()).collect();
        let (start, needs_comma) = match opening[..] {
            ["say", "to", ..] => (2, false),
            ["say", _, "to"] => (3, false),
            ["tell" | "ask", ..] => (1, false),
            ["say" | "shout" | "'" | "\"", ..] => (1, true),
            _ => (0, true),
        };
        let is_comma = |at: usize| self.words.get(at).is_some_and(|word| word.text == ",");
        let ends = start + 1..=self.words.len().min(start + LONGEST_ADDRESS);
        let is_ordered = |end: usize| {
            start == 0
                && !is_article(opening[0])
                && self.resolver.absentee(&self.phrase(&(0..end))).is_some()
                && !self.begins_order(0)
                && self.begins_order(end)
        };
        let before =
            ends.filter(|end| !needs_comma || is_comma(*end) || is_ordered(*end)).map(|end| start..end);
        // After only a word or two, as in "no, Nell", the name may be an answer.
        let after = (3..self.words.len().saturating_sub(1)).rfind(|at| is_comma(*at));
        let mut names = before.chain(after.filter(|_| needs_comma).map(|comma| comma + 1..self.words.len()));
        names.find_map(|name| self.absent(&self.phrase(&name)))
    }

    /// Whether the words from `at` on ask for something, and cannot be a statement about a name before them.
    fn begins_order(&self, at: usize) -> bool {
        let word = |at: usize| self.words.get(at).map_or("", |word| word.text.as_str());
        match (word(at), word(at + 1)) {
            ("please", _) | ("can" | "could" | "will" | "would", "you") => true,
            // "Nell put it there" may be in the past.
            (verb, _) => {
                !is_function_word(verb) && verbs(self.all_syntaxes()).contains(&verb) && past(verb) != verb
            }
        }
    }

    fn absent(&self, phrase: &[String]) -> Option<ParseError> {
        let who = self.resolver.absentee(phrase).filter(|_| self.resolver.named(phrase).is_empty())?;
        Some(ParseError::Absent { who: self.resolver.noun(&who)?.definite() })
    }

    /// The verb that the first word is, or is short for. It is asked only when no wording fits the line.
    fn verb(&self) -> Result<&'a str, ParseError> {
        let word = self.words.first().map_or("", |word| &word.text);
        let completion = |verbs: &[&'a str]| {
            let mut longer =
                verbs.iter().filter(|verb| word.len() >= SHORTEST_ABBREVIATION && verb.starts_with(word));
            longer.next().filter(|first| longer.all(|other| other == *first)).copied()
        };
        let (own, verbs) = (verbs(self.resolver.syntaxes()), verbs(self.all_syntaxes()));
        // A last resort needs a letter more, or "Dan" would dance.
        let in_full =
            completion(&own).or_else(|| completion(&verbs).filter(|_| word.len() > SHORTEST_ABBREVIATION));
        // "I would like some" is a sentence, and not `i` with words after it.
        let exact = verbs.iter().find(|verb| **verb == word && (verb.len() > 1 || self.words.len() < 3));
        Err(match exact.copied().or(in_full) {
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
        let has_verb = |syntax: &Syntax<'_>| syntax.wording.verb().is_some_and(|own| own == verb);
        let is_own = self.resolver.syntaxes().any(|syntax| has_verb(&syntax));
        let syntaxes = self.resolver.syntaxes().chain(self.resolver.last_resorts().filter(|_| !is_own));
        let syntaxes = syntaxes.filter(has_verb);
        let mut usages: Vec<String> =
            syntaxes.take(USAGES_LISTED).map(|syntax| syntax.wording.usage(syntax.params)).collect();
        usages.dedup();
        ParseError::WrongForm { usages }
    }

    fn unknown(&self, kind: &ParamKind, range: &Range<usize>) -> ParseError {
        let phrase = self.phrase(range);
        let words = phrase.join(" ");
        match kind {
            ParamKind::Way if words == "back" => ParseError::NoWayBack,
            ParamKind::Way => self.absent(&phrase).unwrap_or(ParseError::UnknownWay),
            ParamKind::Number => ParseError::NotANumber { words: self.written(range).into() },
            ParamKind::Word => ParseError::NotAWord { words: self.written(range).into() },
            ParamKind::Choice(choices) => ParseError::NotAChoice { choices: choices.clone() },
            _ if ["it", "this", "that"].contains(&words.as_str()) || personal_pronoun(&words).is_some() => {
                ParseError::UnclearPronoun { word: words }
            }
            _ if words.is_empty() => ParseError::NoName,
            _ if let Some(absent) = self.absent(&phrase) => absent,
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
