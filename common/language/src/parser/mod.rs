//! The command parser: fits words to the actions' own wordings, and picks the best reading.
//!
//! It has two entrances. [`ParserContext::parse`] reads the line that a player types, and
//! [`SpeechReader`] reads commands that somebody speaks of.

mod arguments;
mod chain;
mod error;
mod quantity;
mod resolver;
mod slip;
mod spoken;
mod typed;
mod which;

use std::ops::Range;

pub use chain::{Joint, JointKind, joints, without_stop};
pub use error::ParseError;
pub use resolver::{Fit, Order, PlayerResolver, Resolver, Syntax, act_term, fits};
pub use slip::{Correction, corrections};
pub use spoken::{Deed, SpeechReader, SpokenCommand, Unheard, advised_clauses, destination};
use troupe_logic::{Name, Term};
pub use typed::ParserContext;

use self::arguments::Candidates;
use self::quantity::Quantity;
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
    /// The things that were last named together.
    group: &'a [Name],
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
    /// A number asks for more things than the `count` that it could be done to.
    TooFew { syntax: Syntax<'a>, count: usize },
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
    fn read(&self) -> Option<Reading<'a>> {
        self.read_among(self.resolver.syntaxes())
    }

    /// The best reading among the wordings that fit, if any does.
    fn read_among(&self, syntaxes: impl Iterator<Item = Syntax<'a>>) -> Option<Reading<'a>> {
        let first = Name::from(self.words.first().map_or("", |word| &word.text));
        let mut readings = Vec::new();
        for syntax in syntaxes.filter(|syntax| syntax.wording.verb().is_none_or(|verb| *verb == first)) {
            for split in syntax.wording.splits(syntax.params, self.words) {
                let has_text = split.iter().any(|(param, _)| syntax.params[*param].kind == ParamKind::Text);
                let reading = self.orders(syntax, &split);
                let (grasp, detail) = match &reading {
                    Ok(orders) if !has_text => (Grasp::Whole, MAX_READINGS.saturating_sub(orders.len())),
                    Err(Failure::Ambiguous { .. } | Failure::TooFew { .. }) => (Grasp::Whole, 0),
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

    /// One act for each step of a journey, or for each of the things that the first parameter for one is given.
    fn orders(&self, syntax: Syntax<'a>, split: &Split) -> Reading<'a> {
        let whole = || self.order(syntax, split).map(|order| vec![order]);
        if let [(param, range)] = &split[..]
            && syntax.params[*param].kind == ParamKind::Way
        {
            return whole().or_else(|failure| self.journey(syntax, *param, range).ok_or(failure));
        }
        // In "give Bo the coins" it is the coins that may be several.
        let may_be_several = |(param, range): &(usize, Range<usize>)| match &syntax.params[*param].kind {
            kind @ ParamKind::Thing(class) if class == "person" || class == "character" => {
                self.candidates(kind, range).values.is_empty()
            }
            kind => matches!(kind, ParamKind::Thing(_)),
        };
        let Some(first) = split.iter().position(may_be_several) else { return whole() };
        let (param, range) = split[first].clone();
        let kind = &syntax.params[param].kind;
        if let Some(quantity) = self.quantity(kind, &range)? {
            return self.each(syntax, split, first, quantity);
        } else if !self.candidates(kind, &range).values.is_empty() {
            return whole();
        }
        let mut orders = Vec::new();
        for item in self.list(kind, range) {
            let mut split = split.clone();
            split[first].1 = item;
            match self.quantity(kind, &split[first].1)? {
                Some(quantity) => orders.extend(self.each(syntax, &split, first, quantity)?),
                None => orders.push(self.order(syntax, &split)?),
            }
        }
        orders.truncate(MAX_READINGS);
        if orders.is_empty() { whole() } else { Ok(orders) }
    }

    fn journey(&self, syntax: Syntax<'a>, param: usize, range: &Range<usize>) -> Option<Vec<Order>> {
        let steps = self.route(range).into_iter().map(|way| {
            let mut args = vec![None; syntax.params.len()];
            args[param] = Some(Term::Atom(way));
            Order { action: syntax.action, args }
        });
        Some(steps.take(MAX_READINGS).collect::<Vec<_>>()).filter(|steps| !steps.is_empty())
    }

    /// An act for each thing of `quantity` that it can be done to. The phrase is at `split[at]`.
    fn each(&self, syntax: Syntax<'a>, split: &Split, at: usize, quantity: Quantity) -> Reading<'a> {
        let (param, range) = &split[at];
        let order = |id: &Name| {
            let chosen = [self.chosen, &[(range.start, id.clone())]].concat();
            Parser { chosen: &chosen, ..*self }.order(syntax, split)
        };
        let possible = quantity.things.iter().filter_map(|id| order(id).ok());
        let possible = possible.filter(|order| self.resolver.is_possible(order)).take(MAX_READINGS);
        let mut orders = self.resolver.meant_by_all(possible.collect(), *param);
        match (orders.len(), quantity.count, quantity.things.first()) {
            // The action's own refusal says why.
            (0, _, Some(id)) if quantity.has_noun => return order(id).map(|order| vec![order]),
            (0, ..) => return Err(Failure::NothingSuits { syntax }),
            (count, Some(wanted), _) if count < wanted => return Err(Failure::TooFew { syntax, count }),
            (count, wanted, _) => orders.truncate(wanted.unwrap_or(count)),
        }
        Ok(orders)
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
    fn order<'s>(&self, syntax: Syntax<'s>, split: &Split) -> Result<Order, Failure<'s>> {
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
