//! Reads commands that somebody speaks of: "then put it in the basket", or "I'll take the car".

use troupe_logic::{Name, Term};

use super::{Failure, Order, Parser, Resolver};
use crate::words::is_filler;
use crate::{ParamKind, Word, plain_words, spoken_words, words};

/// The most words of a remark that are tried together as a command or a name.
const LONGEST_RUN: usize = 7;

/// Verbs that send somebody somewhere, and the words that may come between one and its exit.
const MOVING: [&str; 8] = ["go", "going", "head", "walk", "climb", "run", "try", "look"];
const LEADING: [&str; 2] = ["back", "on"];

/// Exits whose names are such common words that they count only after a verb.
const COMMON_WAYS: [&str; 6] = ["in", "out", "up", "down", "back", "on"];

/// Finds commands and names in speech. Unlike a player's parser, it cannot ask what was meant.
pub struct SpeechReader<'a, R> {
    pub resolver: &'a R,
    /// What "it" stands for.
    pub it: Option<&'a Name>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SpokenCommand {
    /// Who is to do it, if the words say.
    pub actor: Option<Name>,
    pub deed: Deed,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Deed {
    /// Going to a place, a thing or a person, however far off.
    GoTo(Name),
    /// Taking the exit of this name.
    GoBy(Name),
    Act(Order),
}

/// Why speech is no command.
#[derive(Debug, Clone, PartialEq)]
pub enum Unheard {
    /// It has the form of one, but these words name nothing.
    UnknownName(String),
    NotACommand,
}

impl<R: Resolver> SpeechReader<'_, R> {
    /// Reads all of `said` as one command, or as several that "and" or "then" join.
    pub fn commands(&self, said: &str) -> Result<Vec<SpokenCommand>, Unheard> {
        let whole = self.clause(said);
        if whole.as_ref().is_ok_and(|commands| commands.len() == 1) {
            return whole;
        }
        let joined = said.to_lowercase().replace(',', " ").replace(" then ", " and ");
        let clauses = joined.split(" and ").filter(|clause| !spoken_words(clause).is_empty());
        match clauses.map(|clause| self.clause(clause)).collect::<Result<Vec<_>, _>>() {
            Ok(each) if each.is_empty() => Err(Unheard::NotACommand),
            Ok(each) => Ok(each.concat()),
            // The "and" may join things, and not commands.
            Err(unheard) => whole.or(Err(unheard)),
        }
    }

    /// The exit that `said` mentions. If `needs_verb`, only one that it says to take counts.
    pub fn way_within(&self, said: &str, needs_verb: bool) -> Option<Name> {
        runs(&words(said)).find_map(|run| {
            let named = match run {
                [verb, lead, way @ ..]
                    if MOVING.contains(&verb.text.as_str())
                        && LEADING.contains(&lead.text.as_str())
                        && !way.is_empty() =>
                {
                    way
                }
                [verb, way @ ..] if MOVING.contains(&verb.text.as_str()) => way,
                [word] if COMMON_WAYS.contains(&word.text.as_str()) => return None,
                _ if needs_verb => return None,
                _ => run,
            };
            // "Look in the box" is not about the exit `in`.
            let is_common = matches!(named, [word] if COMMON_WAYS.contains(&word.text.as_str()));
            let is_idiom = is_common && ["try", "look"].contains(&run[0].text.as_str());
            self.resolver.way(&phrase(said, named)).filter(|_| !is_idiom)
        })
    }

    /// The longest command anywhere within `said` that `is_wanted`.
    pub fn command_within(&self, said: &str, is_wanted: impl Fn(&Order) -> bool) -> Option<Order> {
        let words = words(said);
        // A large world has thousands of wordings, so only a run that starts with a verb is tried.
        let mut verbs: Vec<&str> =
            self.resolver.syntaxes().filter_map(|syntax| syntax.wording.verb()).map(Name::as_str).collect();
        verbs.retain(|verb| words.iter().any(|word| word.text == *verb));
        let runs = runs(&words).filter(|run| verbs.contains(&run[0].text.as_str()));
        runs.filter_map(|run| self.parser(said, run).read()?.ok()).flatten().find(is_wanted)
    }

    /// Whatever `said` names most fully anywhere within it, and that `is_wanted`, given the words that name it.
    pub fn name_within(&self, said: &str, is_wanted: impl Fn(&Name, &[String]) -> bool) -> Option<Name> {
        runs(&words(said)).find_map(|run| {
            let phrase = phrase(said, run);
            self.referent(&phrase).filter(|id| is_wanted(id, &phrase))
        })
    }

    /// The one thing that the [`spoken_words`] of a noun phrase refer to.
    pub fn referent(&self, phrase: &[String]) -> Option<Name> {
        match &self.parser("", &[]).referents(&ParamKind::Thing("entity".into()), phrase).values[..] {
            [(Term::Atom(id), _)] => Some(id.clone()),
            _ => None,
        }
    }

    /// One verb, which makes several commands if it has a list of things.
    fn clause(&self, said: &str) -> Result<Vec<SpokenCommand>, Unheard> {
        let (words, mut actor) = (words(said), None);
        let mut words = &words[..];
        while let [first, rest @ ..] = words {
            match first.text.as_str() {
                "i" | "i'll" => actor = Some(self.resolver.speaker()),
                "you" | "you'll" => actor = self.resolver.listener(),
                word if word == "," || is_filler(word) => {}
                _ => break,
            }
            words = rest;
        }
        let unknown = |words: &[Word]| match phrase(said, words).join(" ") {
            name if name.is_empty() => Unheard::NotACommand,
            name => Unheard::UnknownName(name),
        };
        let deeds = match words {
            [go, to, goal @ ..] if go.text == "go" && to.text == "to" => {
                vec![Deed::GoTo(self.referent(&phrase(said, goal)).ok_or_else(|| unknown(goal))?)]
            }
            [go, way @ ..] if go.text == "go" => {
                vec![Deed::GoBy(self.resolver.way(&phrase(said, way)).ok_or(Unheard::NotACommand)?)]
            }
            _ => match self.parser(said, words).read() {
                Some(Ok(orders)) => orders.into_iter().map(Deed::Act).collect(),
                Some(Err(Failure::Unknown { kind: ParamKind::Thing(_), words: range, .. })) => {
                    return Err(unknown(&words[range]));
                }
                _ => return Err(Unheard::NotACommand),
            },
        };
        Ok(deeds.into_iter().map(|deed| SpokenCommand { actor: actor.cloned(), deed }).collect())
    }

    fn parser<'p>(&'p self, line: &'p str, words: &'p [Word]) -> Parser<'p, R> {
        let (resolver, it) = (self.resolver, self.it);
        Parser { resolver, line, words, noun_words: spoken_words, it, them: None, group: &[], chosen: &[] }
    }
}

/// The clauses of some advice, in order, without those that advise against something.
pub fn advised_clauses(said: &str) -> Vec<String> {
    let joined = said
        .to_lowercase()
        .replace([';', '.'], " then ")
        .replace(" but ", " then ")
        .replace(" and ", " then ");
    let warns = |clause: &str| {
        let words = plain_words(clause);
        let is_warning = |pair: &[String]| match (pair[0].as_str(), pair[1].as_str()) {
            ("do" | "should" | "must" | "better", "not" | "never")
            | ("don't" | "shouldn't" | "mustn't", _) => true,
            ("never", verb) => MOVING.contains(&verb),
            _ => false,
        };
        words.windows(2).any(is_warning) && !words.iter().any(|word| word == "why" || word == "forget")
    };
    let clauses = joined.split(" then ").map(str::trim);
    clauses.filter(|clause| !spoken_words(clause).is_empty() && !warns(clause)).map(String::from).collect()
}

/// The words after "go to" or the like, if `said` has that.
pub fn destination(said: &str) -> Option<&str> {
    let words = words(said);
    let verb = words.iter().position(|word| MOVING.contains(&word.text.as_str()))?;
    let mut after = words[verb + 1..].iter().take(2);
    let to = after.find(|word| ["to", "into", "towards", "toward"].contains(&word.text.as_str()))?;
    Some(&said[to.at.end..])
}

/// Each run of neighbouring words, the longest first.
fn runs(words: &[Word]) -> impl Iterator<Item = &[Word]> {
    (1..=LONGEST_RUN).rev().flat_map(|length| words.windows(length))
}

/// The [`spoken_words`] of a run of the words of `said`.
fn phrase(said: &str, run: &[Word]) -> Vec<String> {
    let ends = run.first().zip(run.last());
    ends.map(|(first, last)| spoken_words(&said[first.at.start..last.at.end])).unwrap_or_default()
}
