//! The command parser: fits words to the actions' own wordings, and picks the best reading.
//!
//! It has two entrances. [`ParserContext::parse`] reads the line that a player types, and
//! [`SpeechReader`] reads commands that somebody speaks of.

mod arguments;
mod error;
mod resolver;
mod spoken;
mod typed;
mod which;

use std::ops::Range;

pub use error::ParseError;
pub use resolver::{Fit, Order, PlayerResolver, Resolver, Syntax, act_term, fits};
pub use spoken::{Deed, SpeechReader, SpokenCommand, Unheard};
use troupe_logic::{Name, Term};
pub use typed::ParserContext;

use self::arguments::Candidates;
use crate::{ParamKind, Split, Word};

/// The most combinations of things that are weighed for one act, and the most acts in one line.
const MAX_READINGS: usize = 256;

/// Reads one run of words as one command.
struct Parser<'a, R> {
    resolver: &'a R,
    /// The text that `words` came from.
    line: &'a str,
    words: &'a [Word],
    /// Takes the words that count from a noun phrase. Speech has more that do not than typing has.
    noun_words: fn(&str) -> Vec<String>,
    /// The thing and the person that were last named.
    it: Option<&'a Name>,
    them: Option<&'a Name>,
    /// What some phrases are known to mean, by the word at which each starts.
    chosen: &'a [(usize, Name)],
}

/// Why a wording that fits the words is no command. Most failures are passed over for a better reading,
/// so none holds a reply yet.
enum Failure<'a> {
    /// These `words` fill a parameter of this `kind`, and name nothing. `understood` counts the arguments
    /// that did make sense.
    Unknown { understood: usize, kind: &'a ParamKind, words: Range<usize> },
    /// The arguments are known, but are the wrong kinds of thing.
    Unsuitable { syntax: Syntax<'a>, order: Order },
    /// "All" covers nothing.
    NothingSuits { syntax: Syntax<'a> },
    /// The phrase that starts at the word `about` names several things equally well.
    Ambiguous { about: usize, ids: Vec<Name> },
}

/// One act, or one for each thing in a list.
type Reading<'a> = Result<Vec<Order>, Failure<'a>>;

/// How well a wording accounts for the words. Later is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grasp {
    Nothing,
    /// It has free text, and cannot be done.
    Doubtful,
    /// Either it has free text, which fits anything, or only some of its arguments make sense.
    Partial,
    Whole,
}

impl<'a, R: Resolver> Parser<'a, R> {
    /// The best reading among the wordings that fit, if any does.
    fn read(&self) -> Option<Reading<'a>> {
        let first = Name::from(self.words.first().map_or("", |word| &word.text));
        let syntaxes = self.resolver.syntaxes();
        let mut readings = Vec::new();
        for syntax in syntaxes.filter(|syntax| syntax.wording.verb().is_none_or(|verb| *verb == first)) {
            for split in syntax.wording.splits(syntax.params, self.words) {
                let has_text = split.iter().any(|(param, _)| syntax.params[*param].kind == ParamKind::Text);
                let reading = self.orders(syntax, &split);
                let (grasp, detail) = match &reading {
                    Ok(orders) if !has_text => (Grasp::Whole, MAX_READINGS.saturating_sub(orders.len())),
                    Err(Failure::Ambiguous { .. }) => (Grasp::Whole, 0),
                    Ok(_) => (Grasp::Partial, MAX_READINGS),
                    Err(_) if syntax.wording.verb().is_none() => continue,
                    Err(Failure::Unsuitable { .. } | Failure::NothingSuits { .. }) => {
                        (if has_text { Grasp::Doubtful } else { Grasp::Partial }, MAX_READINGS - 1)
                    }
                    Err(Failure::Unknown { understood: 0, .. }) => (Grasp::Nothing, 0),
                    Err(Failure::Unknown { understood, .. }) => (Grasp::Partial, *understood),
                };
                let is_possible = reading
                    .as_ref()
                    .is_ok_and(|orders| orders.iter().all(|order| self.resolver.is_possible(order)));
                // One name that has "and" in it beats a list, even under a less specific wording.
                let fewest_acts = if grasp == Grasp::Whole { detail } else { 0 };
                readings
                    .push(((grasp, fewest_acts, syntax.wording.fixed_words(), detail, is_possible), reading));
            }
        }
        readings.into_iter().rev().max_by_key(|(rank, _)| *rank).map(|(_, reading)| reading)
    }

    /// The first parameter for a thing may be given several, and then there is one act for each.
    fn orders(&self, syntax: Syntax<'a>, split: &Split) -> Reading<'a> {
        let whole = self.order(syntax, split).map(|order| vec![order]);
        let is_thing = |(param, _): &(usize, _)| matches!(syntax.params[*param].kind, ParamKind::Thing(_));
        let Some(first) = split.iter().position(is_thing) else { return whole };
        let (param, range) = split[first].clone();
        let kind = &syntax.params[param].kind;
        if !self.candidates(kind, &range).values.is_empty() {
            return whole;
        }
        if let Some(spared) = self.all_but(kind, &range)? {
            let things = self.resolver.everything().into_iter().filter(|id| !spared.contains(&id.into()));
            let orders = things.filter_map(|id| {
                let chosen = [self.chosen, &[(range.start, id)]].concat();
                let order = Parser { chosen: &chosen, ..*self }.order(syntax, split).ok()?;
                self.resolver.is_possible(&order).then_some(order)
            });
            let orders = self.resolver.meant_by_all(orders.take(MAX_READINGS).collect(), param);
            return if orders.is_empty() { Err(Failure::NothingSuits { syntax }) } else { Ok(orders) };
        }
        let mut orders = Vec::new();
        for item in self.list(kind, range) {
            let mut split = split.clone();
            split[first].1 = item;
            orders.push(self.order(syntax, &split)?);
        }
        if orders.is_empty() { whole } else { Ok(orders) }
    }

    /// If the phrase is "all", or "all but" a list, what it leaves out.
    fn all_but(&self, kind: &'a ParamKind, range: &Range<usize>) -> Result<Option<Vec<Term>>, Failure<'a>> {
        let typed: Vec<&str> = self.words[range.clone()].iter().map(|word| word.text.as_str()).collect();
        if !matches!(typed[..], ["all" | "everything"] | ["all" | "everything", "but" | "except", _, ..]) {
            return Ok(None);
        }
        let mut spared = Vec::new();
        for item in self.list(kind, range.start + 2..range.end) {
            let values = self.candidates(kind, &item).values;
            if values.is_empty() {
                return Err(Failure::Unknown { understood: 1, kind, words: item });
            }
            spared.extend(values.into_iter().map(|(value, _)| value));
        }
        Ok(Some(spared))
    }

    /// Splits a phrase at "and" and at commas, but never inside a name.
    fn list(&self, kind: &ParamKind, range: Range<usize>) -> Vec<Range<usize>> {
        let joins = |at: usize| matches!(self.words[at].text.as_str(), "and" | ",");
        let (mut items, mut start) = (Vec::new(), range.start);
        while start < range.end {
            if !joins(start) {
                let mut ends = (start + 1..=range.end).filter(|end| *end == range.end || joins(*end));
                let named = ends
                    .clone()
                    .rev()
                    .find(|end| !joins(end - 1) && !self.candidates(kind, &(start..*end)).values.is_empty());
                let end = named.or(ends.next()).unwrap_or(range.end);
                items.push(start..end);
                start = end;
            }
            start += 1;
        }
        items
    }

    /// The one act that a wording means, if each of its parameters is given one value.
    fn order(&self, syntax: Syntax<'a>, split: &Split) -> Result<Order, Failure<'a>> {
        let (params, resolver) = (syntax.params, self.resolver);
        let args: Vec<Candidates> =
            split.iter().map(|(param, range)| self.candidates(&params[*param].kind, range)).collect();
        if let Some(missing) = args.iter().position(|arg| arg.values.is_empty()) {
            let understood = split
                .iter()
                .zip(&args)
                .filter(|((param, _), arg)| params[*param].kind != ParamKind::Text && !arg.values.is_empty())
                .count();
            let (param, words) = split[missing].clone();
            return Err(Failure::Unknown { understood, kind: &params[param].kind, words });
        }
        let mut scored = vec![(Order { action: syntax.action, args: vec![None; params.len()] }, 0)];
        for ((param, _), arg) in split.iter().zip(&args) {
            let extended = scored.iter().flat_map(|(order, score)| {
                arg.values.iter().map(move |(value, fit)| {
                    let mut order = order.clone();
                    order.args[*param] = Some(value.clone());
                    (order, score + *fit as usize)
                })
            });
            scored = extended.take(MAX_READINGS).collect();
        }
        // What can be done beats what cannot, and then the closer name wins.
        let rank = |(order, score): &(Order, usize)| {
            (resolver.is_well_formed(order), scored.len() == 1 || resolver.is_possible(order), *score)
        };
        let best = scored.iter().map(rank).max();
        let mut orders: Vec<&Order> =
            scored.iter().filter(|one| Some(rank(one)) == best).map(|(order, _)| order).collect();
        if !resolver.is_well_formed(orders[0]) {
            return Err(Failure::Unsuitable { syntax, order: orders[0].clone() });
        }
        for ((param, range), arg) in split.iter().zip(&args) {
            let mut distinct: Vec<&Name> = Vec::new();
            for id in orders.iter().filter_map(|order| order.args[*param].as_ref()?.as_atom()) {
                if !distinct.iter().any(|other| *other == id || resolver.are_alike(other, id)) {
                    distinct.push(id);
                }
            }
            let pick = match (distinct.len(), arg.ordinal) {
                (0, _) => continue,
                (1, _) => distinct[0],
                (count, Some(ordinal)) if ordinal < count => distinct[ordinal],
                _ => {
                    let ids = distinct.into_iter().cloned().collect();
                    return Err(Failure::Ambiguous { about: range.start, ids });
                }
            };
            orders.retain(|order| order.args[*param] == Some(pick.into()));
        }
        Ok(orders[0].clone())
    }
}
