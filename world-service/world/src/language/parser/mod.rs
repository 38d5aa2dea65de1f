//! Reads a player's line as acts, using only the actions' own wordings.

mod slots;
mod which;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use troupe_diagnostics::{closest, listed};
use troupe_logic::{Name, Term};
use troupe_model::{Id, Signature, Slot, Split, Word, Wording, words};

use self::slots::Candidates;
use self::which::Asked;
use super::phrase::SHORTEST_ABBREVIATION;
use crate::rules::Situation;
use crate::spec::Doer;

/// The most combinations of things that are weighed for one act, and the most acts in one line.
const MAX_READINGS: usize = 256;

/// What the parser remembers about one player between lines.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ParserContext {
    it: Option<Id>,
    them: Option<Id>,
    asked: Option<Asked>,
}

/// An action, and the arguments that the line gave it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Order {
    pub action: usize,
    pub args: Vec<Option<Term>>,
}

pub(crate) struct Parser<'a> {
    situation: Situation<'a>,
    actor: &'a Id,
    memory: &'a ParserContext,
    line: &'a str,
    words: Vec<Word>,
    chosen: &'a [(usize, Id)],
}

/// One wording, fitted to the line in one way.
struct Attempt<'a> {
    action: usize,
    signature: &'a Signature,
    wording: &'a Wording,
    split: Split,
}

enum Failure {
    /// `understood` counts the slots that did make sense.
    Unknown {
        understood: usize,
        /// The slot that did not, and its words. Most failures are passed over, so the reply is not yet made.
        slot: Slot,
        words: Range<usize>,
    },
    Unsuitable(String),
    Ambiguous {
        about: usize,
        options: Vec<(String, Id)>,
    },
}

impl<'a> Parser<'a> {
    /// The acts that `line` asks for, or what to reply.
    pub fn parse(
        situation: Situation<'a>,
        actor: &'a Id,
        memory: &mut ParserContext,
        line: &str,
    ) -> Result<Vec<Order>, String> {
        let (line, mut chosen) =
            match memory.asked.take().and_then(|asked| asked.answered(situation, actor, line)) {
                Some(resumed) => resumed,
                None => (line.to_string(), Vec::new()),
            };
        let mut parser =
            Parser { situation, actor, memory, line: &line, words: words(&line), chosen: &chosen };
        match parser.read() {
            Ok(orders) => {
                // In reverse, so that the first thing that an act names is the one remembered.
                for id in orders
                    .iter()
                    .flat_map(|order| order.args.iter().rev())
                    .flatten()
                    .filter_map(Term::as_atom)
                {
                    if situation.is_a(id, "thing") {
                        memory.it = Some(id.clone());
                    } else if situation.is_a(id, "person") && id != actor {
                        memory.them = Some(id.clone());
                    }
                }
                Ok(orders)
            }
            Err(Failure::Unknown { slot, words, .. }) => Err(parser.unknown(&slot, &words)),
            Err(Failure::Unsuitable(reply)) => Err(reply),
            Err(Failure::Ambiguous { about, options }) => {
                let labels: Vec<&str> = options.iter().map(|(label, _)| label.as_str()).collect();
                let question = format!("Which do you mean: {}?", listed(&labels, "or"));
                chosen.retain(|(start, _)| *start != about);
                memory.asked = Some(Asked { line, chosen, about, options });
                Err(question)
            }
        }
    }

    fn wordings(&self) -> impl Iterator<Item = (usize, &'a Signature, &'a Wording)> + Clone + use<'a> {
        let compiled = self.situation.compiled;
        let typed = compiled.definitions.actions.iter().enumerate();
        typed
            .filter(|(index, _)| matches!(compiled.actions[*index].by, Doer::Anyone | Doer::Players))
            .flat_map(|(index, signature)| {
                signature.wordings.iter().map(move |wording| (index, signature, wording))
            })
    }

    fn read(&mut self) -> Result<Vec<Order>, Failure> {
        if let Some(result) = self.best() {
            return result;
        }
        let verbs: Vec<&str> =
            self.wordings().filter_map(|(_, _, wording)| wording.verb()).map(Name::as_str).collect();
        let typed = self.words.first().map(|word| word.text.clone()).unwrap_or_default();
        let mut starts =
            verbs.iter().filter(|verb| typed.len() >= SHORTEST_ABBREVIATION && verb.starts_with(&typed));
        let unabridged = starts.next().filter(|first| starts.all(|other| other == *first));
        // "I would like some" is a sentence, and not `i` with words after it.
        let verb = verbs.iter().find(|verb| **verb == typed && (verb.len() > 1 || self.words.len() < 3));
        let reply = match verb.or(unabridged) {
            Some(verb) => {
                self.words[0].text = (*verb).into();
                if let Some(result) = self.best() {
                    return result;
                }
                let forms = self
                    .wordings()
                    .filter(|(_, _, wording)| wording.verb().is_some_and(|first| first == verb));
                let forms =
                    forms.take(4).map(|(_, signature, wording)| format!("\"{}\"", usage(signature, wording)));
                let mut forms: Vec<String> = forms.collect();
                forms.dedup();
                format!("Try {}.", listed(&forms, "or"))
            }
            None if ["again", "g"].contains(&typed.as_str()) => "There is nothing to do again.".into(),
            None if self.situation.has_a_move(self.actor)
                && self.line.contains(|c: char| c.is_ascii_digit()) =>
            {
                format!("To play that, put \"move\" first: move {}", self.line)
            }
            None if typed == "i" || (self.line.ends_with(['?', '!']) && self.words.len() > 1) => {
                format!("To speak, put \"say\" first: say {}", self.line)
            }
            None => match closest(&typed, verbs) {
                Some(verb) => format!("I don't know the word \"{typed}\". Did you mean \"{verb}\"?"),
                None => format!("I don't know the word \"{typed}\". Type \"help\" for the ones I do."),
            },
        };
        Err(Failure::Unsuitable(reply))
    }

    /// The best reading among the wordings that fit, if any does.
    fn best(&self) -> Option<Result<Vec<Order>, Failure>> {
        let mut results = Vec::new();
        let first = Name::from(self.words.first().map_or("", |word| &word.text));
        for (action, signature, wording) in
            self.wordings().filter(|(.., wording)| wording.verb().is_none_or(|verb| *verb == first))
        {
            for split in wording.splits(&signature.params, &self.words) {
                let open_ended = split.iter().any(|(param, _)| signature.params[*param].slot == Slot::Text);
                let result = self.attempt(&Attempt { action, signature, wording, split });
                // Free text fits anything, so it yields to a closer wording that was half understood.
                let (tier, detail) = match &result {
                    Ok(orders) if !open_ended => (3, MAX_READINGS.saturating_sub(orders.len())),
                    Err(Failure::Ambiguous { .. }) => (3, 0),
                    Ok(_) => (2, MAX_READINGS),
                    Err(_) if wording.verb().is_none() => continue,
                    Err(Failure::Unsuitable(_)) => (if open_ended { 1 } else { 2 }, MAX_READINGS - 1),
                    Err(Failure::Unknown { understood, .. }) => {
                        (if *understood > 0 { 2 } else { 0 }, *understood)
                    }
                };
                let possible =
                    result.as_ref().is_ok_and(|orders| orders.iter().all(|order| self.possible(order)));
                let names_first = if tier == 3 { detail } else { 0 };
                results.push(((tier, names_first, wording.fixed_words(), detail, possible), result));
            }
        }
        results.into_iter().rev().max_by_key(|(rank, _)| *rank).map(|(_, result)| result)
    }

    fn possible(&self, order: &Order) -> bool {
        self.situation.check(self.actor, order).is_ok()
    }

    /// The first slot for a thing may hold several, and then there is one act for each.
    fn attempt(&self, attempt: &Attempt<'_>) -> Result<Vec<Order>, Failure> {
        let whole = self.order(attempt, &attempt.split).map(|order| vec![order]);
        let is_thing = |(param, _): &(usize, Range<usize>)| {
            matches!(attempt.signature.params[*param].slot, Slot::Thing(_))
        };
        let Some(first) = attempt.split.iter().position(is_thing) else { return whole };
        let (param, range) = attempt.split[first].clone();
        if !self.candidates(&attempt.signature.params[param].slot, &range).values.is_empty() {
            return whole;
        }
        if let Some(spared) = self.all_but(&attempt.signature.params[param].slot, &range)? {
            let things = self
                .situation
                .state
                .view(self.actor)
                .filter(|id| self.situation.is_a(id, "thing") && !spared.contains(&(*id).into()));
            let orders = things.filter_map(|id| {
                let chosen = [self.chosen, &[(range.start, id.clone())]].concat();
                let parser = Parser { chosen: &chosen, words: self.words.clone(), ..*self };
                parser.order(attempt, &attempt.split).ok().filter(|order| self.possible(order))
            });
            let orders = self.outermost(orders.take(MAX_READINGS).collect(), param);
            let none = format!(
                "There is nothing that you can {}.",
                attempt.wording.verb().map_or("use", Name::as_str)
            );
            return if orders.is_empty() { Err(Failure::Unsuitable(none)) } else { Ok(orders) };
        }
        let mut orders = Vec::new();
        for part in self.list(&attempt.signature.params[param].slot, range) {
            let mut split = attempt.split.clone();
            split[first].1 = part;
            orders.push(self.order(attempt, &split)?);
        }
        if orders.is_empty() { whole } else { Ok(orders) }
    }

    /// If the phrase is "all", or "all but" a list, what it leaves out.
    fn all_but(&self, slot: &Slot, range: &Range<usize>) -> Result<Option<Vec<Term>>, Failure> {
        let typed: Vec<&str> = self.words[range.clone()].iter().map(|word| word.text.as_str()).collect();
        if !matches!(typed[..], ["all" | "everything"] | ["all" | "everything", "but" | "except", _, ..]) {
            return Ok(None);
        }
        let mut spared = Vec::new();
        for part in self.list(slot, range.start + 2..range.end) {
            let values = self.candidates(slot, &part).values;
            if values.is_empty() {
                return Err(Failure::Unknown { understood: 1, slot: slot.clone(), words: part });
            }
            spared.extend(values.into_iter().map(|(value, _)| value));
        }
        Ok(Some(spared))
    }

    /// "All" unpacks nothing, unless the line names the holder, and puts nothing in itself.
    fn outermost(&self, orders: Vec<Order>, param: usize) -> Vec<Order> {
        let is_meant = |order: &&Order| {
            let Some(Term::Atom(id)) = &order.args[param] else { return false };
            let named = |id: &Id| order.args.iter().filter(|arg| **arg == Some(id.into())).count();
            let mut holders =
                self.situation.holders(id).skip(1).take_while(|id| self.situation.is_a(id, "thing"));
            let goes_whole = |holder: &Id| {
                orders.iter().any(|other| other.args[param] == Some(holder.into()))
                    || self.situation.holders(holder).any(|outer| outer == self.actor)
            };
            named(id) == 1
                && (self.situation.holders(id).nth(1).is_some_and(|holder| named(holder) > 0)
                    || !holders.any(goes_whole))
        };
        orders.iter().filter(is_meant).cloned().collect()
    }

    /// Splits at "and" and commas, but never inside the name of something in reach.
    fn list(&self, slot: &Slot, range: Range<usize>) -> Vec<Range<usize>> {
        let joins = |at: usize| matches!(self.words[at].text.as_str(), "and" | ",");
        let (mut parts, mut start) = (Vec::new(), range.start);
        while start < range.end {
            if !joins(start) {
                let mut ends = (start + 1..=range.end).filter(|end| *end == range.end || joins(*end));
                let named = ends
                    .clone()
                    .rev()
                    .find(|end| !joins(end - 1) && !self.candidates(slot, &(start..*end)).values.is_empty());
                let end = named.or(ends.next()).unwrap_or(range.end);
                parts.push(start..end);
                start = end;
            }
            start += 1;
        }
        parts
    }

    fn order(&self, attempt: &Attempt<'_>, split: &Split) -> Result<Order, Failure> {
        let params = &attempt.signature.params;
        let slots: Vec<Candidates> =
            split.iter().map(|(param, range)| self.candidates(&params[*param].slot, range)).collect();
        if let Some(missing) = slots.iter().position(|slot| slot.values.is_empty()) {
            let named = |((param, _), slot): (&(usize, _), &Candidates)| {
                params[*param].slot != Slot::Text && !slot.values.is_empty()
            };
            let (param, range) = &split[missing];
            let understood = split.iter().zip(&slots).filter(|pair| named(*pair)).count();
            return Err(Failure::Unknown {
                understood,
                slot: params[*param].slot.clone(),
                words: range.clone(),
            });
        }
        let mut readings = vec![(Order { action: attempt.action, args: vec![None; params.len()] }, 0)];
        for ((param, _), slot) in split.iter().zip(&slots) {
            let extended = readings.iter().flat_map(|(order, score)| {
                slot.values.iter().map(move |(value, fit)| {
                    let mut order = order.clone();
                    order.args[*param] = Some(value.clone());
                    (order, score + *fit as usize)
                })
            });
            readings = extended.take(MAX_READINGS).collect();
        }
        // What can be done beats what cannot, and then the closer name wins.
        let suits = |order: &Order| self.situation.misfit(self.actor, order).is_none();
        let rank = |(order, score): &(Order, usize)| {
            (suits(order), readings.len() == 1 || self.possible(order), *score)
        };
        let best = readings.iter().map(rank).max();
        let mut orders: Vec<&Order> =
            readings.iter().filter(|reading| Some(rank(reading)) == best).map(|(order, _)| order).collect();
        if !suits(orders[0]) {
            return Err(Failure::Unsuitable(format!("You can't {}.", self.retold(attempt, orders[0]))));
        }
        for ((param, range), slot) in split.iter().zip(&slots) {
            let ids = orders.iter().filter_map(|order| order.args[*param].as_ref()?.as_atom());
            let mut distinct: Vec<&Id> = Vec::new();
            for id in ids {
                if !distinct.iter().any(|other| *other == id || self.situation.alike(other, id)) {
                    distinct.push(id);
                }
            }
            let pick = match (distinct.len(), slot.ordinal) {
                (0, _) => continue,
                (1, _) => distinct[0],
                (count, Some(ordinal)) if ordinal < count => distinct[ordinal],
                _ => return Err(Failure::Ambiguous { about: range.start, options: self.options(&distinct) }),
            };
            orders.retain(|order| order.args[*param] == Some(pick.into()));
        }
        Ok(orders[0].clone())
    }

    /// The act in the player's own wording, with each thing's full name.
    fn retold(&self, attempt: &Attempt<'_>, order: &Order) -> String {
        let wording = attempt
            .signature
            .wordings
            .iter()
            .find(|wording| wording.verb().is_some_and(|verb| verb.len() > 1));
        let wording =
            Some(attempt.wording).filter(|own| own.verb().is_some_and(|verb| verb.len() > 1)).or(wording);
        wording.unwrap_or(attempt.wording).show(|param| match &order.args[param] {
            Some(Term::Atom(id)) if id == self.actor => "yourself".into(),
            Some(Term::Atom(id)) => {
                self.situation.noun(id).map_or_else(|| id.to_string(), |noun| noun.definite())
            }
            _ => "that".into(),
        })
    }
}

/// A wording as help shows it: `give THING to PERSON`.
pub(super) fn usage(signature: &Signature, wording: &Wording) -> String {
    wording.show(|param| match &signature.params[param].slot {
        Slot::Choice(choices) => choices.join("|"),
        Slot::Thing(class) if class == "person" || class == "character" => "PERSON".into(),
        Slot::Thing(_) => "THING".into(),
        _ => signature.params[param].name.to_uppercase(),
    })
}
