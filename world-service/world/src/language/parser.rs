//! Reads a player's line as acts, using only the actions' own wordings.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};
use troupe_model::{Id, Signature, Slot, Split, Word, Wording, words};
use troupe_schema::{closest, listed};

use super::phrase::{Fit, ORDINALS, SHORTEST_ABBREVIATION, tokens};
use crate::spec::Doer;
use crate::story::Scene;

/// The most combinations of things that are weighed for one act, and the most acts in one line.
const MAX_READINGS: usize = 256;

/// What the parser remembers about one player between lines.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    it: Option<Id>,
    them: Option<Id>,
    asked: Option<Asked>,
}

/// A "which one?" that awaits its answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Asked {
    line: String,
    /// Earlier answers about this line, by the word at which their phrase starts.
    chosen: Vec<(usize, Id)>,
    about: usize,
    options: Vec<(String, Id)>,
}

/// An action, and the arguments that the line gave it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Order {
    pub action: usize,
    pub args: Vec<Option<Term>>,
}

pub(crate) struct Parser<'a> {
    scene: Scene<'a>,
    actor: &'a Id,
    memory: &'a Conversation,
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
        reply: String,
    },
    Unsuitable(String),
    Ambiguous {
        about: usize,
        options: Vec<(String, Id)>,
    },
}

/// The values that a phrase could have, and which of them an ordinal picked.
struct Candidates {
    values: Vec<(Term, Fit)>,
    ordinal: Option<usize>,
}

impl<'a> Parser<'a> {
    /// The acts that `line` asks for, or what to reply.
    pub fn parse(
        scene: Scene<'a>,
        actor: &'a Id,
        memory: &mut Conversation,
        line: &str,
    ) -> Result<Vec<Order>, String> {
        let (line, mut chosen) =
            match memory.asked.take().and_then(|asked| asked.answered(scene, actor, line)) {
                Some(resumed) => resumed,
                None => (line.to_string(), Vec::new()),
            };
        let parser = Parser { scene, actor, memory, line: &line, words: words(&line), chosen: &chosen };
        match parser.read() {
            Ok(orders) => {
                // In reverse, so that the first thing that an act names is the one remembered.
                for id in orders
                    .iter()
                    .flat_map(|order| order.args.iter().rev())
                    .flatten()
                    .filter_map(Term::as_atom)
                {
                    if scene.is_a(id, "thing") {
                        memory.it = Some(id.clone());
                    } else if scene.is_a(id, "person") && id != actor {
                        memory.them = Some(id.clone());
                    }
                }
                Ok(orders)
            }
            Err(Failure::Unknown { reply, .. } | Failure::Unsuitable(reply)) => Err(reply),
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
        let stage = self.scene.stage;
        let typed = stage.lore.actions.iter().enumerate();
        typed.filter(|(index, _)| matches!(stage.actions[*index].by, Doer::Anyone | Doer::Players)).flat_map(
            |(index, signature)| signature.wordings.iter().map(move |wording| (index, signature, wording)),
        )
    }

    fn read(mut self) -> Result<Vec<Order>, Failure> {
        let verbs: Vec<&str> =
            self.wordings().filter_map(|(_, _, wording)| wording.verb()).map(Name::as_str).collect();
        if let Some(result) = self.best() {
            return result;
        }
        let typed = self.words.first().map(|word| word.text.clone()).unwrap_or_default();
        let mut starts =
            verbs.iter().filter(|verb| typed.len() >= SHORTEST_ABBREVIATION && verb.starts_with(&typed));
        let unabridged = starts.next().filter(|first| starts.all(|other| other == *first));
        let reply = match verbs.iter().find(|verb| **verb == typed).or(unabridged) {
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
                format!("Try {}.", listed(&forms.collect::<Vec<_>>(), "or"))
            }
            None if self.line.ends_with(['?', '!']) && self.words.len() > 1 => {
                format!("To speak, put \"say\" first: say {}", self.line)
            }
            None => match closest(&typed, verbs) {
                Some(verb) => format!("I don't know the word \"{typed}\". Did you mean \"{verb}\"?"),
                None => format!("I don't know the word \"{typed}\". Type \"help\" for the ones I do."),
            },
        };
        Err(Failure::Unknown { understood: 0, reply })
    }

    /// The best reading among the wordings that fit, if any does.
    fn best(&self) -> Option<Result<Vec<Order>, Failure>> {
        let mut results = Vec::new();
        for (action, signature, wording) in self.wordings() {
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
        self.scene.check(self.actor, order).is_ok()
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
                .scene
                .state
                .view(self.actor)
                .filter(|id| self.scene.is_a(id, "thing") && !spared.contains(&(*id).into()));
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
                return Err(Failure::Unknown { understood: 1, reply: self.unknown(slot, &part) });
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
            let mut holders = self.scene.holders(id).skip(1).take_while(|id| self.scene.is_a(id, "thing"));
            let goes_whole = |holder: &Id| {
                orders.iter().any(|other| other.args[param] == Some(holder.into()))
                    || self.scene.holders(holder).any(|outer| outer == self.actor)
            };
            named(id) == 1
                && (self.scene.holders(id).nth(1).is_some_and(|holder| named(holder) > 0)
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
            return Err(Failure::Unknown { understood, reply: self.unknown(&params[*param].slot, range) });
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
        let suits = |order: &Order| self.scene.misfit(self.actor, order).is_none();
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
                if !distinct.iter().any(|other| *other == id || self.scene.alike(other, id)) {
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

    fn written(&self, range: &Range<usize>) -> &str {
        &self.line[self.words[range.start].at.start..self.words[range.end - 1].at.end]
    }

    fn phrase(&self, range: &Range<usize>) -> Vec<String> {
        tokens(self.written(range))
    }

    fn candidates(&self, slot: &Slot, range: &Range<usize>) -> Candidates {
        let only = |value: Option<Term>| Candidates {
            values: value.map(|v| (v, Fit::Name)).into_iter().collect(),
            ordinal: None,
        };
        let word = &self.words[range.start].text;
        match slot {
            Slot::Text | Slot::Gesture => {
                return only(Some(Term::text(unquoted(self.written(range), self.line))));
            }
            Slot::Number => return only(word.parse().ok().map(Term::Int)),
            Slot::Choice(choices) => {
                return only(choices.iter().find(|choice| **choice == **word).map(Term::from));
            }
            Slot::Way => return only(self.scene.way(self.actor, &self.phrase(range)).map(Term::Atom)),
            Slot::Thing(_) | Slot::Any => {}
        }
        let seen =
            |id: Option<&Id>| id.filter(|id| self.scene.state.perceives(self.actor, id)).map(Term::from);
        if let Some((_, id)) = self.chosen.iter().rev().find(|(start, _)| *start == range.start) {
            return only(seen(Some(id)));
        }
        let typed = self.phrase(range);
        let mut found = self.scene.named(self.actor, &typed);
        let mut ordinal = None;
        match typed.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["me" | "myself" | "self"] => return only(Some(self.actor.into())),
            ["here" | "room"] if found.is_empty() => {
                return only(self.scene.place_of(self.actor).map(Term::from));
            }
            ["it" | "this" | "that"] => return only(seen(self.memory.it.as_ref())),
            [pronoun @ ("him" | "her" | "them")] => {
                let subject = if pronoun == "him" {
                    "he"
                } else if pronoun == "her" {
                    "she"
                } else {
                    "they"
                };
                let fits = |id: &&Id| {
                    *id != self.actor && self.scene.is_a(id, "person") && self.scene.pronoun(id) == subject
                };
                let plural = self
                    .memory
                    .it
                    .as_ref()
                    .filter(|_| pronoun == "them" && *slot != Slot::Thing("person".into()));
                if let Some(last) = seen(plural).or(seen(self.memory.them.as_ref().filter(fits))) {
                    return only(Some(last));
                }
                found = self
                    .scene
                    .state
                    .view(self.actor)
                    .filter(fits)
                    .map(|id| (id.clone(), Fit::Name))
                    .collect();
            }
            [first, _, ..] if found.is_empty() && ORDINALS.contains(&first) => {
                ordinal = ORDINALS.iter().position(|word| *word == first);
                found = self.scene.named(self.actor, &typed[1..]);
            }
            _ => {}
        }
        Candidates { values: found.into_iter().map(|(id, fit)| (Term::Atom(id), fit)).collect(), ordinal }
    }

    /// Labels that tell the things apart, and that pick them when typed.
    fn options(&self, ids: &[&Id]) -> Vec<(String, Id)> {
        let name = |id: &Id| self.scene.names(id).swap_remove(0);
        let labels = ids.iter().enumerate().filter_map(|(index, id)| {
            let noun = self.scene.noun(id)?;
            let namesakes = |others: &[&Id]| others.iter().filter(|other| name(other) == name(id)).count();
            let label = match namesakes(ids) {
                1 => noun.definite(),
                _ => format!("the {} {}", ORDINALS.get(namesakes(&ids[..index]))?, noun.name),
            };
            Some((label, (*id).clone()))
        });
        labels.collect()
    }

    fn unknown(&self, slot: &Slot, range: &Range<usize>) -> String {
        let typed = self.phrase(range);
        match (slot, typed.join(" ").as_str()) {
            (Slot::Way, _) => "You can't go that way.".into(),
            (Slot::Number, _) => format!("\"{}\" is not a whole number.", self.written(range)),
            (Slot::Choice(choices), _) => format!("Choose {}.", listed(choices, "or")),
            (_, word @ ("it" | "this" | "that" | "him" | "her" | "them")) => {
                format!("I'm not sure what \"{word}\" means here.")
            }
            (_, "") => "I didn't catch what you meant there.".into(),
            (_, phrase) => match self.scene.meant(self.actor, &typed) {
                Some(meant) => format!("You see no \"{phrase}\" here. Did you mean \"{meant}\"?"),
                None => format!("You see no \"{phrase}\" here."),
            },
        }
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
                self.scene.noun(id).map_or_else(|| id.to_string(), |noun| noun.definite())
            }
            _ => "that".into(),
        })
    }
}

impl Asked {
    /// The earlier line and its choices, if `reply` picks one of the options.
    fn answered(mut self, scene: Scene<'_>, actor: &Id, reply: &str) -> Option<(String, Vec<(usize, Id)>)> {
        let mut typed = tokens(reply);
        typed.pop_if(|word| word == "one");
        let by_label = self.options.iter().position(|(label, _)| tokens(label) == typed);
        let by_number = || match typed.as_slice() {
            [word] => ORDINALS
                .iter()
                .position(|ordinal| ordinal == word)
                .or_else(|| word.parse::<usize>().ok()?.checked_sub(1)),
            _ => None,
        };
        let by_name = || {
            let named = scene.named(actor, &typed);
            let mut fitting =
                (0..self.options.len()).filter(|at| named.iter().any(|(id, _)| *id == self.options[*at].1));
            fitting.next().filter(|_| fitting.next().is_none())
        };
        let (_, id) = self.options.get(by_label.or_else(by_number).or_else(by_name)?)?.clone();
        self.chosen.push((self.about, id));
        Some((self.line, self.chosen))
    }
}

/// Speech without the quotes that somebody put round it.
fn unquoted<'a>(text: &'a str, line: &str) -> &'a str {
    let inside = |(open, close): (&str, &str)| {
        text.strip_prefix(open)?.strip_suffix(close).filter(|t| !t.is_empty() && !t.contains(close))
    };
    let opened = if line.starts_with('"') { "" } else { "\"" };
    [(opened, "\""), ("“", "”")].into_iter().find_map(inside).unwrap_or(text)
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
