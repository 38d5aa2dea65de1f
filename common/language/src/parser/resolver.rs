//! What the parser asks of whoever knows the facts: the world for a player's line, and a mind for what it hears.

use std::borrow::Cow;

use troupe_logic::{Name, Term};

use crate::words::is_joiner;
use crate::{Nouns, Param, Pronoun, Wording};

/// A word is shortened to no fewer letters than this.
pub(super) const SHORTEST_ABBREVIATION: usize = 3;

/// One wording of one action.
#[derive(Debug, Clone, Copy)]
pub struct Syntax<'a> {
    /// The resolver's own number for the action.
    pub action: usize,
    pub params: &'a [Param],
    pub wording: &'a Wording,
}

/// An action, and the arguments that a command gave it.
#[derive(Debug, Clone, PartialEq)]
pub struct Order {
    pub action: usize,
    /// One for each of the action's parameters.
    pub args: Vec<Option<Term>>,
}

impl Order {
    /// Whether an argument is free text.
    pub fn has_text(&self) -> bool {
        self.args.iter().flatten().any(|arg| arg.as_text().is_some())
    }
}

/// How well words name something. Later is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Abbreviation,
    Part,
    Alias,
    Name,
}

/// Says what the names in a command mean. The parser itself deals with word order, pronouns, ordinals
/// and lists.
///
/// A method that has a default stands for a kind of phrase. By default such a phrase names nothing.
pub trait Resolver {
    /// The wordings that a command may have. Of two that fit equally well, the first wins.
    fn syntaxes(&self) -> impl Iterator<Item = Syntax<'_>>;

    /// Who "me" is.
    fn speaker(&self) -> &Name;

    /// What the words of a noun phrase could name.
    fn named(&self, words: &[String]) -> Vec<(Name, Fit)>;

    /// What else they could name, for a parameter that takes things that are out of sight.
    fn named_elsewhere(&self, words: &[String]) -> Vec<(Name, Fit)>;

    /// Whether a pronoun may still stand for `id`, which was named earlier.
    fn can_refer_to(&self, id: &Name) -> bool;

    /// The exit that `words` name.
    fn way(&self, words: &[String]) -> Option<Name>;

    /// Whether each argument is of the kind that its parameter takes.
    fn is_well_formed(&self, order: &Order) -> bool;

    /// Whether it could be done now. The parser prefers a reading that could.
    fn is_possible(&self, _order: &Order) -> bool {
        true
    }

    /// Whether nothing tells two things apart, so that it does not matter which is meant.
    fn are_alike(&self, _one: &Name, _other: &Name) -> bool {
        false
    }

    /// Who "you" is.
    fn listener(&self) -> Option<&Name> {
        None
    }

    /// Where "here" is.
    fn place(&self) -> Option<&Name> {
        None
    }

    /// Who "him", "her" or "them" could be.
    fn people(&self, _pronoun: Pronoun) -> Vec<Name> {
        Vec::new()
    }

    /// The things that "all" could cover.
    fn everything(&self) -> Vec<Name> {
        Vec::new()
    }

    /// What holds `id`, then what holds that, and so on out to its place.
    fn holders(&self, _id: &Name) -> Vec<Name> {
        Vec::new()
    }

    /// What `id` stands for where something of `class` is wanted, as a person may for the spot where they are.
    fn as_class(&self, id: Name, _class: &str) -> Name {
        id
    }

    /// The exits to take, in turn, to the place or the person that `words` name.
    fn route(&self, _words: &[String]) -> Vec<Name> {
        Vec::new()
    }

    /// The exits that lead back to where the speaker was last.
    fn route_back(&self) -> Vec<Name> {
        Vec::new()
    }

    /// Which of `orders` "all" really means. They are all possible, and differ in the argument `param`.
    fn meant_by_all(&self, orders: Vec<Order>, _param: usize) -> Vec<Order> {
        orders
    }
}

/// What the parser also needs in order to answer a player, and to remember what was named.
pub trait PlayerResolver: Resolver + Nouns {
    /// The wordings that count only where none of [`Resolver::syntaxes`] makes a command of the line.
    fn last_resorts(&self) -> impl Iterator<Item = Syntax<'_>>;

    /// The person whom `words` name, if that is somebody who is not in the player's place.
    fn absentee(&self, words: &[String]) -> Option<Name>;

    /// The words that name the exits here, and the places that they lead to.
    fn way_words(&self) -> Vec<String>;

    /// All that the player perceives.
    fn in_view(&self) -> impl Iterator<Item = &Name>;

    /// The [`name_words`](crate::name_words) of each of its names, its main name first.
    fn names(&self, id: &Name) -> Cow<'_, [Vec<String>]>;

    fn is_a(&self, id: &Name, class: &str) -> bool;

    /// Whether it is the player's turn in a game.
    fn has_a_move(&self) -> bool;
}

/// How well `words` name something that has `names`, its main name first.
pub fn fits(names: &[Vec<String>], words: &[String]) -> Option<Fit> {
    let every = |test: fn(&str, &str) -> bool| {
        words.iter().all(|word| names.iter().flatten().any(|known| test(known, word)))
    };
    let fit = match names.iter().position(|name| name == words) {
        Some(0) => Fit::Name,
        Some(_) => Fit::Alias,
        None if every(|known, word| known == word) => Fit::Part,
        None if is_hyphenated_otherwise(names, words) => Fit::Part,
        None if every(shortens) => Fit::Abbreviation,
        None => return None,
    };
    words.iter().any(|word| !is_joiner(word)).then_some(fit)
}

/// Whether `words` end one of `names`, but for where they are parted: "jackknife" for "rusty jack-knife".
fn is_hyphenated_otherwise(names: &[Vec<String>], words: &[String]) -> bool {
    let is_spelt_alike = |tail: &[String]| {
        tail.iter().flat_map(|word| word.bytes()).eq(words.iter().flat_map(|word| word.bytes()))
    };
    names.iter().any(|name| (0..name.len()).any(|start| is_spelt_alike(&name[start..])))
}

/// Whether `typed` is the start of `known`, or its plural.
fn shortens(known: &str, typed: &str) -> bool {
    known == typed
        || typed.strip_suffix('s') == Some(known)
        || (typed.chars().count() >= SHORTEST_ABBREVIATION && known.starts_with(typed))
}

/// An act as a term. Arguments that are left out are dropped from the end, and are `_` elsewhere.
pub fn act_term(act: &Name, args: &[Option<Term>]) -> Term {
    let count = args.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
    Term::new(act, args[..count].iter().map(|arg| arg.clone().unwrap_or(Term::var("_"))))
}
