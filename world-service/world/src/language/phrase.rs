//! Finds what a few typed words could be naming.

use std::borrow::Cow;

use troupe_diagnostics::closest;
use troupe_logic::{Fact, Term};
use troupe_model::Id;
use troupe_model::text::plain_words;

use crate::rules::Situation;

const ARTICLES: &[&str] = &["the", "a", "an", "some", "my", "this", "that"];
const JOINERS: &[&str] = &["and", "of", "to", "for", "with", "in", "on", "from", "at"];
pub(super) const ORDINALS: &[&str] =
    &["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];

/// A word is shortened to no fewer letters than this.
pub(super) const SHORTEST_ABBREVIATION: usize = 3;

const COMPASS: &[(&str, &str)] = &[
    ("n", "north"),
    ("s", "south"),
    ("e", "east"),
    ("w", "west"),
    ("ne", "northeast"),
    ("nw", "northwest"),
    ("se", "southeast"),
    ("sw", "southwest"),
    ("u", "up"),
    ("d", "down"),
    ("in", "in"),
    ("out", "out"),
];

/// How well words name something. Later is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Abbreviation,
    Part,
    Alias,
    Name,
}

/// The words of a name or a phrase that count: in lower case, and without articles or hyphens.
pub(crate) fn tokens(phrase: &str) -> Vec<String> {
    let mut words = plain_words(phrase);
    if words.iter().any(|word| !ARTICLES.contains(&word.as_str())) {
        words.retain(|word| !ARTICLES.contains(&word.as_str()));
    }
    words
}

/// Whether a player with this name could be taken for part of a sentence or a command.
pub(crate) fn is_reserved(word: &str) -> bool {
    let others = "you your yourself i me myself it him her them he she they we all everything everyone nobody nothing \
                  someone something there here director world player not exits commands gestures which try welcome";
    ARTICLES.contains(&word) || JOINERS.contains(&word) || others.split(' ').any(|other| other == word)
}

impl Situation<'_> {
    /// What `actor` perceives that `typed` could mean, in id order.
    pub(super) fn named(&self, actor: &Id, typed: &[String]) -> Vec<(Id, Fit)> {
        self.named_among(self.state.view(actor), typed)
    }

    /// The same among what is out of sight, and that something is now known about.
    pub(super) fn named_topics(&self, actor: &Id, typed: &[String]) -> Vec<(Id, Fit)> {
        let mut found =
            self.named_among(self.topics(typed).filter(|id| !self.state.perceives(actor, id)), typed);
        found.retain(|(_, fit)| *fit > Fit::Abbreviation);
        found
    }

    fn named_among<'i>(&self, ids: impl Iterator<Item = &'i Id>, typed: &[String]) -> Vec<(Id, Fit)> {
        if typed.iter().all(|word| JOINERS.contains(&word.as_str())) {
            return Vec::new();
        }
        let mut found: Vec<(Id, Fit)> = Vec::new();
        for id in ids {
            let names = self.names(id);
            let every = |test: fn(&str, &str) -> bool| {
                typed.iter().all(|word| names.iter().flatten().any(|known| test(known, word)))
            };
            let fit = match names.iter().position(|name| name == typed) {
                Some(0) => Fit::Name,
                Some(_) => Fit::Alias,
                None if every(|known, word| known == word) => Fit::Part,
                None if every(shortens) => Fit::Abbreviation,
                None => continue,
            };
            found.push((id.clone(), fit));
        }
        found
    }

    /// The phrase that `typed` is probably a slip for.
    pub(super) fn meant(&self, actor: &Id, typed: &[String]) -> Option<String> {
        let known: Vec<String> =
            self.state.view(actor).flat_map(|id| self.names(id).into_owned()).flatten().collect();
        let mended =
            typed.iter().map(|word| closest(word, known.iter().map(String::as_str)).map(String::from));
        let mended: Vec<String> = mended.collect::<Option<_>>()?;
        (!self.named(actor, &mended).is_empty()).then(|| mended.join(" "))
    }

    /// Its name first, and then the others.
    pub(super) fn names(&self, id: &Id) -> Cow<'_, [Vec<String>]> {
        match self.compiled.entity(id) {
            Some(entity) => Cow::Borrowed(&entity.names),
            None => vec![tokens(id)].into(),
        }
    }

    /// Whether nothing but their ids tells two things apart.
    pub(super) fn alike(&self, a: &Id, b: &Id) -> bool {
        let facts = |id| self.state.facts.about(id).map(|fact| (fact.name(), &fact.args()[1..]));
        let look = |id| self.compiled.entity(id).map(|entity| &entity.look);
        facts(a).eq(facts(b)) && look(a) == look(b)
    }

    /// The exit that `typed` names, by its name, its destination's or its door's, or else a compass point.
    pub(super) fn way(&self, actor: &Id, typed: &[String]) -> Option<Id> {
        let typed = match typed {
            [first, rest @ ..] if matches!(first.as_str(), "to" | "into" | "through") => rest,
            _ => typed,
        };
        let (joined, here) = (typed.concat(), Term::from(self.place_of(actor)?));
        let compass =
            COMPASS.iter().find(|(short, long)| joined == *short || joined == *long).map(|(_, long)| *long);
        let exits = self.state.facts.with_first("exit", 3, &here).iter();
        let exits: Vec<(&Id, &Id)> =
            exits.filter_map(|exit| Some((exit.args()[1].as_atom()?, exit.args()[2].as_atom()?))).collect();
        let by_name = exits.iter().find(|(way, _)| tokens(way) == typed || Some(way.as_str()) == compass);
        let leads_to = |to: &Id| {
            self.names(to)
                .iter()
                .any(|name| !typed.is_empty() && typed.iter().all(|word| name.contains(word)))
        };
        let by_place = exits.iter().find(|(_, to)| compass.is_none() && leads_to(to));
        let mut doors = self.state.facts.with_first("door", 3, &here).iter().map(Fact::args);
        let by_door = doors.find(|door| {
            compass.is_none()
                && door[2].as_atom().is_some_and(|door| self.state.perceives(actor, door) && leads_to(door))
        });
        let way = by_name.or(by_place).map(|(way, _)| *way).or(by_door.and_then(|door| door[1].as_atom()));
        way.cloned().or(compass.map(Id::from))
    }
}

/// Whether `typed` is the start of `known`, or its plural.
fn shortens(known: &str, typed: &str) -> bool {
    known == typed
        || typed.strip_suffix('s') == Some(known)
        || (typed.chars().count() >= SHORTEST_ABBREVIATION && known.starts_with(typed))
}
