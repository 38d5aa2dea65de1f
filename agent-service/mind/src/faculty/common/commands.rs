//! Reads commands that somebody speaks of, and does not do, by the world's own wordings.

use troupe_logic::{Fact, Term};
use troupe_model::text::plain_words;
use troupe_model::{Id, Signature, Slot, Word, Wording, words};

use crate::cycle::Context;
use crate::cycle::navigation;

const FILLERS: [&str; 11] =
    ["the", "a", "an", "some", "that", "first", "next", "then", "and", "please", "will"];

/// The most words of a remark that are tried together as a command.
const LONGEST_SUGGESTION: usize = 7;

pub(crate) struct Listener<'a, 'b> {
    pub cx: &'a Context<'b>,
    /// What "it", "me" and "you" stand for.
    pub example: Option<&'a Id>,
    pub speaker: &'a Id,
    pub listener: &'a Id,
}

pub(crate) struct Command<'a> {
    /// Who is to do it, if the words say.
    pub subject: Option<&'a Id>,
    pub deed: Deed,
}

pub(crate) enum Deed {
    Go(Id),
    /// Arguments that the wording leaves out are `_`.
    Act(Term),
}

/// The words that name nothing, if that is all that is wrong.
pub(crate) type Unheard = Option<String>;

pub(crate) fn bare(phrase: &str) -> Vec<String> {
    plain_words(phrase).into_iter().filter(|word| !FILLERS.contains(&word.as_str())).collect()
}

pub(crate) fn act_of(name: &str, given: Vec<(usize, Term)>) -> Term {
    let mut args = vec![Term::var("_"); given.iter().map(|(param, _)| param + 1).max().unwrap_or(0)];
    given.into_iter().for_each(|(param, arg)| args[param] = arg);
    Term::new(name, args)
}

fn phrase(words: &[Word]) -> Vec<String> {
    bare(&Vec::from_iter(words.iter().map(|word| word.text.as_str())).join(" "))
}

impl<'a> Listener<'a, '_> {
    /// Whatever it knows of that `phrase` names best, the nearest first.
    pub fn named(&self, phrase: &[String]) -> Option<Id> {
        let is_its_kind =
            |example: &&Id| self.class(phrase).is_some_and(|class| self.cx.is_a(example, class.parts().0));
        match &Vec::from_iter(phrase.iter().map(String::as_str))[..] {
            [] => return None,
            ["it" | "them" | "this" | "one"] => return self.example.cloned(),
            ["me"] => return Some(self.speaker.clone()),
            ["you"] => return Some(self.listener.clone()),
            _ if let Some(example) = self.example.filter(is_its_kind) => return Some(example.clone()),
            _ => {}
        }
        let exits = self.cx.facts().all("exit", 3).iter().filter_map(|exit| exit.args()[2].as_atom());
        let known = self.cx.facts().all("called", 2).iter().filter_map(Fact::subject).chain(exits);
        let fitting = known.filter_map(|id| {
            let names = [bare(&self.cx.beliefs.called(id)), bare(&id.replace('_', " "))];
            let fits = names.iter().filter(|name| phrase.iter().all(|word| name.contains(word)));
            Some((
                fits.map(Vec::len).min()?,
                Some(id) != self.example,
                !self.cx.beliefs.in_view().contains(id),
                id,
            ))
        });
        fitting.min().map(|(.., id)| id.clone())
    }

    pub fn class(&self, phrase: &[String]) -> Option<Term> {
        let name = phrase.join("_");
        let class = [name.as_str(), name.trim_end_matches('s')]
            .into_iter()
            .find(|name| self.cx.definitions.theory.ontology.has(name));
        class.map(Term::atom)
    }

    /// One command, or several that "and" or "then" join.
    pub fn commands(&self, said: &str) -> Result<Vec<Command<'a>>, Unheard> {
        let joined = said.to_lowercase().replace(',', " ").replace(" then ", " and ");
        let each = || {
            joined.split(" and ").filter(|one| !bare(one).is_empty()).map(|one| self.command(one)).collect()
        };
        let all = self.command(said).map(|command| vec![command]).or_else(|_| each())?;
        Some(all).filter(|all| !all.is_empty()).ok_or(None)
    }

    /// The same as acts, each with its actor. A command with no subject is the last one's, or else `usual`'s.
    pub fn deeds(&self, said: &str, usual: &'a Id) -> Result<Vec<(Id, Term)>, Unheard> {
        let (mut actor, mut deeds) = (usual, Vec::new());
        for Command { subject, deed } in self.commands(said)? {
            actor = subject.unwrap_or(actor);
            match deed {
                Deed::Act(act) => deeds.push((actor.clone(), act)),
                Deed::Go(to) => {
                    let route = navigation::route(self.cx, self.cx.beliefs.place_of(&to).unwrap_or(&to))
                        .into_iter()
                        .rev();
                    deeds
                        .extend(route.map(|exit| (actor.clone(), Term::new("go", [exit.args()[1].clone()]))));
                }
            }
        }
        Ok(deeds)
    }

    /// What to try, on hearing a remark: the longest command in it that is about a thing in view, or
    /// failing that, a look at the thing that it names most fully.
    pub fn suggestion(&self, said: &str) -> Option<Term> {
        let typed = words(said);
        let runs = || (1..=LONGEST_SUGGESTION).rev().flat_map(|length| typed.windows(length));
        let is_at_hand = |id: &Id| self.cx.beliefs.in_view().contains(id) && self.cx.is_a(id, "thing");
        let is_possible = |act: &Term| act.args().iter().filter_map(Term::as_atom).any(is_at_hand);
        let readers = self.readers(&typed);
        runs().filter_map(|run| self.act(&readers, run).ok()).find(is_possible).or_else(|| {
            // "Of" is in the name of a heap of stones, and does not mention it.
            let mentioned = |run: &[Word]| {
                let id = self.find(run).ok().filter(is_at_hand)?;
                (bare(&self.cx.beliefs.called(&id)).last() == phrase(run).last()).then_some(id)
            };
            let thing = runs().find_map(mentioned)?;
            Some(Term::new("examine", [Term::Atom(thing)]))
        })
    }

    fn command(&self, said: &str) -> Result<Command<'a>, Unheard> {
        let (typed, mut subject) = (words(said), None);
        let mut typed = &typed[..];
        while let [first, rest @ ..] = typed {
            match first.text.as_str() {
                "i" | "i'll" => subject = Some(self.speaker),
                "you" | "you'll" => subject = Some(self.listener),
                word if word == "," || FILLERS.contains(&word) => {}
                _ => break,
            }
            typed = rest;
        }
        let deed = match typed {
            [go, to, place @ ..] if go.text == "go" && to.text == "to" => Deed::Go(self.find(place)?),
            [go, way @ ..] if go.text == "go" => Deed::Go(self.beyond(&phrase(way).join("_")).ok_or(None)?),
            _ => Deed::Act(self.act(&self.readers(typed), typed)?),
        };
        Ok(Command { subject, deed })
    }

    fn find(&self, words: &[Word]) -> Result<Id, Unheard> {
        self.named(&phrase(words))
            .ok_or_else(|| Some(phrase(words).join(" ")).filter(|name| !name.is_empty()))
    }

    /// The wordings whose verbs are among `typed`. A large world has thousands of others.
    fn readers(&self, typed: &[Word]) -> Vec<(&Signature, &Wording)> {
        let is_said = |wording: &Wording| {
            wording.verb().is_some_and(|verb| typed.iter().any(|word| *verb == *word.text))
        };
        let all = self
            .cx
            .definitions
            .actions
            .iter()
            .flat_map(|action| action.wordings.iter().map(move |wording| (action, wording)));
        all.filter(|(_, wording)| is_said(wording)).collect()
    }

    fn act(&self, readers: &[(&Signature, &Wording)], typed: &[Word]) -> Result<Term, Unheard> {
        let mut readings = Vec::new();
        for (action, wording) in readers {
            for split in wording.splits(&action.params, typed) {
                let args = split.into_iter().map(|(param, at)| {
                    let id = match &action.params[param].slot {
                        Slot::Thing(class) => {
                            Some(self.find(&typed[at])?).filter(|id| self.cx.is_a(id, class))
                        }
                        // It may be somewhere that the listener has only heard of.
                        Slot::Any if at.len() <= 3 => self
                            .named(&phrase(&typed[at.clone()]))
                            .or_else(|| Some(Id::from(phrase(&typed[at]).join("_"))).filter(Id::is_plain)),
                        _ => None,
                    };
                    Ok((param, Term::Atom(id.ok_or(None)?)))
                });
                readings.push((
                    wording.fixed_words(),
                    args.collect::<Result<_, Unheard>>().map(|args| act_of(&action.act, args)),
                ));
            }
        }
        let best = readings.into_iter().rev().max_by_key(|(fixed, reading)| (reading.is_ok(), *fixed));
        best.map_or(Err(None), |(_, reading)| reading)
    }

    /// Where the exit of that name leads, from here.
    fn beyond(&self, way: &str) -> Option<Id> {
        let mut exits =
            self.cx.facts().with_first("exit", 3, &self.cx.beliefs.place_of(self.cx.me)?.into()).iter();
        exits.find(|exit| exit.args()[1] == Term::atom(way))?.args()[2].as_atom().cloned()
    }
}
