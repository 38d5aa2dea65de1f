//! Names people, things and acts as the character would, and only if it knows of them.

use troupe_language::{Noun, ParamKind, Part, Party, Pronoun, Tense, Wording, is_article, spaced};
use troupe_logic::Term;
use troupe_model::{Id, Signature};

use super::reply::Replier;
use crate::cycle::{Context, navigation};
use crate::faculty::common::phrases::noun;

/// The most characters of somebody's own words that a character repeats.
const LONGEST_QUOTE: usize = 60;

/// The ids among the nouns of a meaning's content.
pub(super) fn ids(content: &Term) -> Vec<Id> {
    match content.parts() {
        _ if let Term::Atom(id) = content => Vec::from_iter((id != "nothing").then(|| id.clone())),
        ("pronoun", _) => Vec::new(),
        ("does", [who, act, _]) => [who].into_iter().chain(act.args()).flat_map(ids).collect(),
        (_, args) => args.iter().flat_map(ids).collect(),
    }
}

/// The first part of `content` that has one of these names.
pub(super) fn part<'t>(content: &'t Term, names: &[&str]) -> Option<&'t Term> {
    matches!(content, Term::Compound(_)).then_some(())?;
    match content.parts() {
        (name, _) if names.contains(&name) => Some(content),
        (_, args) => args.iter().find_map(|arg| part(arg, names)),
    }
}

pub(super) fn is_gap(term: &Term) -> bool {
    matches!(term, Term::Var(_))
}

pub(super) fn does(who: &Id, act: &Term, tense: &str) -> Term {
    Term::new("does", [who.into(), act.clone(), Term::atom(tense)])
}

/// Whether the character has perceived `id`, been told of it, or can see a way that leads there.
pub(super) fn knows_of(cx: &Context<'_>, id: &Id) -> bool {
    cx.facts().value("called", id).is_some()
        || navigation::route(cx, id).last().is_some_and(|exit| navigation::step_through(cx, exit).is_some())
}

pub(super) fn pronoun_of(cx: &Context<'_>, id: &Id) -> Option<Pronoun> {
    cx.facts().value("pronoun", id)?.as_atom().map(|word| Pronoun::of(word))
}

/// Somebody's own words, without anything that could pass for narration, a template or a command.
pub(super) fn quoted(words: &str) -> String {
    let plain = words.chars().filter(|c| c.is_alphanumeric() || " '-".contains(*c));
    plain.take(LONGEST_QUOTE).collect::<String>().trim().into()
}

/// The same as their listener would say them back: "fond of you" for "fond of me".
pub(super) fn turned(words: &str) -> String {
    const OPPOSITES: [(&str, &str); 6] = [
        ("me", "you"),
        ("my", "your"),
        ("mine", "yours"),
        ("myself", "yourself"),
        ("i", "you"),
        ("am", "are"),
    ];
    let words = quoted(words);
    let turned = words.split(' ').map(|word| {
        let opposite = OPPOSITES.iter().find_map(|&(first, second)| match word {
            _ if word == first => Some(second),
            _ => (word == second && word != "are").then_some(first),
        });
        opposite.unwrap_or(word)
    });
    Vec::from_iter(turned).join(" ")
}

/// Of the wordings that `act` has every argument for, the first of those that name the most people.
fn wording<'s>(cx: &Context<'_>, action: &'s Signature, act: &Term) -> Option<&'s Wording> {
    let given =
        |param: usize| act.args().get(param).filter(|arg| !is_gap(arg) && **arg != Term::atom("nothing"));
    let people = |wording: &&Wording| {
        let is_person =
            |param: &usize| given(*param).and_then(Term::as_atom).is_some_and(|id| cx.is_a(id, "person"));
        wording.params().filter(is_person).count()
    };
    let whole = action.spoken_wordings().iter().filter(|wording| {
        wording.verb().is_some_and(|verb| verb.len() > 1)
            && wording.params().all(|param| given(param).is_some())
    });
    whole.rev().max_by_key(people)
}

impl Replier<'_, '_> {
    /// How it refers to a noun of a meaning. `None` for an id that it has never heard of.
    pub fn party(&self, term: &Term) -> Option<Party> {
        Some(match term.parts() {
            _ if let Term::Atom(id) = term => match () {
                () if id == self.cx.me => Party::Speaker,
                () if id == self.who => Party::Listener,
                () => Party::Other(knows_of(self.cx, id).then(|| noun(self.cx, term, &[]))?),
            },
            ("unknown", [Term::Text(words)]) => Party::Other(turned(words)),
            _ => return None,
        })
    }

    /// The same as the object of a verb, for an id that it has seen in an event.
    pub fn name(&self, id: &Id) -> String {
        let term = Term::from(id);
        self.party(&term).map_or_else(|| noun(self.cx, &term, &[]), |party| party.object().into())
    }

    pub fn subject(&self, id: &Id) -> Party {
        self.party(&id.into()).unwrap_or_else(|| Party::Other(self.name(id)))
    }

    /// Whether it knows of everything that `act` is done to.
    pub fn knows_all_of(&self, act: &Term) -> bool {
        let params = self.cx.definitions.action(act.parts().0).map_or(&[][..], |action| &action.params);
        act.args().iter().enumerate().all(|(index, arg)| {
            let is_word = params
                .get(index)
                .is_some_and(|param| !matches!(param.kind, ParamKind::Thing(_) | ParamKind::Any));
            is_word || is_gap(arg) || arg.as_atom().is_some_and(|id| knows_of(self.cx, id))
        })
    }

    /// An act as a verb phrase, from its typed wordings: "give you the map". It names every id in the act.
    pub fn phrase(&self, act: &Term) -> Option<String> {
        let cx = self.cx;
        match act.parts() {
            ("go_to", [Term::Atom(goal)]) | ("go", [_, Term::Atom(goal)]) => {
                return Some(cx.definitions.phrasebook.task_go(&self.name(goal)));
            }
            ("go", [Term::Atom(way), ..]) => return Some(format!("go {}", spaced(way))),
            _ => {}
        }
        let action = cx.definitions.action(act.parts().0)?;
        let parts = &wording(cx, action, act)?.0;
        let words = parts.iter().enumerate().map(|(at, part)| match part {
            // A command leaves out the article in "light oven".
            Part::Word(word) => {
                let is_noun =
                    cx.definitions.theory.ontology.has(word) || cx.facts().value("called", word).is_some();
                let is_bare = at == 1 && is_noun && !is_article(word);
                Some(if is_bare { Noun::particular(word).definite() } else { word.to_string() })
            }
            Part::Param(param) => Some(match (&action.params[*param].kind, &act.args()[*param]) {
                (ParamKind::Thing(_) | ParamKind::Any, Term::Atom(id)) => self.name(id),
                (_, Term::Atom(word)) => spaced(word),
                (_, Term::Int(number)) => number.to_string(),
                _ => return None,
            }),
        });
        Some(words.collect::<Option<Vec<_>>>()?.join(" "))
    }

    /// "Bo took the key."
    pub fn deed(&self, actor: &Id, act: &Term, tense: Tense) -> Option<String> {
        Some(self.subject(actor).clause(&self.phrase(act)?, tense, false))
    }
}
