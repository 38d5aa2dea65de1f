//! Names people, things and acts as the character would, and only if it knows of them.

use troupe_language::{
    Noun, ParamKind, Part, Party, Pronoun, PronounForms, Tense, Wording, is_article, is_function_word, spaced,
};
use troupe_logic::Term;
use troupe_model::{Id, Recount, Signature};

use super::reply::Replier;
use crate::cycle::{Context, routes};
use crate::faculty::common::phrases::{noun, suits};
use crate::memory::occasions::PLANNED;

/// The most characters of somebody's own words that a character repeats.
const LONGEST_QUOTE: usize = 60;

/// The ids among the nouns of a meaning's content.
pub(in crate::faculty) fn ids(content: &Term) -> Vec<Id> {
    match content.parts() {
        _ if let Term::Atom(id) = content => {
            Vec::from_iter((id != "nothing" && id != "nobody").then(|| id.clone()))
        }
        ("pronoun", _) => Vec::new(),
        (PLANNED, [id, host, place, ..]) => [id, host, place].into_iter().flat_map(ids).collect(),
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
        || routes::route(cx, id).last().is_some_and(|exit| routes::step_through(cx, exit).is_some())
}

pub(super) fn pronoun_of(cx: &Context<'_>, id: &Id) -> Option<Pronoun> {
    cx.facts().value("pronoun", id)?.as_atom().map(|word| Pronoun::of(word))
}

/// Somebody's own words, without anything that could pass for narration, a template or a command.
pub(super) fn quoted(words: &str) -> String {
    plain(words).chars().take(LONGEST_QUOTE).collect::<String>().trim().into()
}

/// The same, however long they are.
pub(super) fn plain(words: &str) -> String {
    words.chars().filter(|c| c.is_alphanumeric() || " '-".contains(*c)).collect::<String>().trim().into()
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

fn given(act: &Term, param: usize) -> Option<&Term> {
    act.args().get(param).filter(|arg| !is_gap(arg) && **arg != Term::atom("nothing"))
}

/// The first typed wording, up to the first argument that `act` lacks: "serve {Whom}" of "serve {Whom} saying {Words}".
fn shortened<'s>(action: &'s Signature, act: &Term) -> Option<&'s [Part]> {
    let parts =
        &action.spoken_wordings().iter().find(|wording| wording.verb().is_some_and(|verb| verb.len() > 1))?.0;
    let is_lacking = |part: &Part| matches!(part, Part::Param(param) if given(act, *param).is_none());
    let whole = parts.split(is_lacking).next()?;
    let is_loose =
        |part: &Part| matches!(part, Part::Word(word) if word == "saying" || is_function_word(word));
    Some(&whole[..=whole.iter().rposition(|part| !is_loose(part))?])
}

/// Of the wordings that `act` has every argument for, the first suitable one of those that name the most people.
fn wording<'s>(cx: &Context<'_>, action: &'s Signature, act: &Term) -> Option<&'s Wording> {
    let given = |param: usize| given(act, param);
    let people = |wording: &&Wording| {
        let is_person =
            |param: &usize| given(*param).and_then(Term::as_atom).is_some_and(|id| cx.is_a(id, "person"));
        wording.params().filter(is_person).count()
    };
    let whole = action.spoken_wordings().iter().filter(|wording| {
        wording.verb().is_some_and(|verb| verb.len() > 1)
            && wording.params().all(|param| given(param).is_some())
    });
    whole.rev().max_by_key(|wording| (people(wording), suits(cx, wording, act)))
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
        self.filled(action, &wording(cx, action, act)?.0, act, None)
    }

    /// Who did `act`, and what they did: "I" and "beat you at the table". The subject is `actor`, except in some of
    /// what happens by itself.
    pub fn recounted(&self, actor: &Id, act: &Term) -> Option<(Party, String)> {
        let own = |phrase| (self.subject(actor), phrase);
        let Some(action) = self.cx.definitions.action(act.parts().0) else {
            return self.phrase(act).map(own);
        };
        let written = action.recounts.iter().find_map(|recount| {
            let subject = match recount.subject.0[..] {
                [] => self.subject(actor),
                [Part::Param(param)] => self.subject(given(act, param)?.as_atom()?),
                _ => Party::Other(self.filled(action, &recount.subject.0, act, Some(actor))?),
            };
            Some((subject, self.filled(action, &recount.phrase.0, act, Some(actor))?))
        });
        let typed = || self.phrase(act).or_else(|| self.filled(action, shortened(action, act)?, act, None));
        written.or_else(|| typed().map(own))
    }

    /// A wording with the arguments of `act`. `actor` is given for a recount, which is prose and no command.
    fn filled(&self, action: &Signature, parts: &[Part], act: &Term, actor: Option<&Id>) -> Option<String> {
        let cx = self.cx;
        let words = parts.iter().enumerate().map(|(at, part)| match part {
            Part::Word(word) if let Some(actor) = actor => Some(match actor {
                _ if word != Recount::THEIR => word.to_string(),
                _ if actor == cx.me => PronounForms::I.possessive.into(),
                _ if actor == self.who => PronounForms::YOU.possessive.into(),
                _ => pronoun_of(cx, actor).unwrap_or(Pronoun::They).forms().possessive.into(),
            }),
            // A command leaves out the article in "light oven".
            Part::Word(word) => {
                let is_noun =
                    cx.definitions.theory.ontology.has(word) || cx.facts().value("called", word).is_some();
                let is_bare = at == 1 && is_noun && !is_article(word);
                Some(if is_bare { Noun::particular(word).definite() } else { word.to_string() })
            }
            Part::Param(param) => Some(match (&action.params[*param].kind, given(act, *param)?) {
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
        self.recounted(actor, act).map(|(subject, phrase)| subject.clause(&phrase, tense, false))
    }
}
