//! Reads commands that somebody speaks of. The parser is the one that reads a player's lines, and this
//! module answers its questions from the mind's beliefs.

use troupe_language::{
    Deed, Fit, Order, ParamKind, Resolver, SpeechReader, Syntax, Unheard, act_term, singulars, spaced,
    spoken_words,
};
use troupe_logic::{Fact, Term};
use troupe_model::Id;

use crate::cycle::Context;
use crate::cycle::routes;

/// The most words that are taken for the name of something that the mind has never met.
const LONGEST_NEW_NAME: usize = 3;

pub(crate) struct Listener<'a, 'b> {
    pub cx: &'a Context<'b>,
    /// What "it", "me" and "you" stand for.
    pub example: Option<&'a Id>,
    pub speaker: &'a Id,
    pub listener: &'a Id,
}

/// What a spoken command asks for.
pub(crate) enum Errand {
    Go(Id),
    /// Arguments that the wording leaves out are `_`.
    Act(Term),
}

impl Listener<'_, '_> {
    /// The one thing that the spoken words of a noun phrase refer to.
    pub fn referent(&self, phrase: &[String]) -> Option<Id> {
        self.reader().referent(phrase)
    }

    /// The class that `phrase` names, in the singular or the plural.
    pub fn class(&self, phrase: &[String]) -> Option<Term> {
        let name = phrase.join("_");
        singulars(&name)
            .into_iter()
            .find(|name| self.cx.definitions.theory.ontology.has(name))
            .map(Term::atom)
    }

    /// The errands of one command or of several, each with its actor if the words name one.
    pub fn errands(&self, said: &str) -> Result<Vec<(Option<Id>, Errand)>, Unheard> {
        let errands = self.reader().commands(said)?.into_iter().map(|command| {
            let errand = match command.deed {
                Deed::GoTo(goal) => Errand::Go(goal),
                Deed::GoBy(way) => Errand::Go(self.beyond(&way).ok_or(Unheard::NotACommand)?.clone()),
                Deed::Act(order) => Errand::Act(self.act(&order)),
            };
            Ok((command.actor, errand))
        });
        errands.collect()
    }

    /// The errands as acts, each with its actor. A command that names no actor has the last one's, or else `usual`.
    pub fn deeds(&self, said: &str, usual: &Id) -> Result<Vec<(Id, Term)>, Unheard> {
        let (mut actor, mut deeds) = (usual.clone(), Vec::new());
        for (named, errand) in self.errands(said)? {
            actor = named.unwrap_or(actor);
            match errand {
                Errand::Act(act) => deeds.push((actor.clone(), act)),
                Errand::Go(to) => {
                    let route = routes::route_for(self.cx, &actor, &to).into_iter().rev();
                    deeds
                        .extend(route.map(|exit| (actor.clone(), Term::new("go", [exit.args()[1].clone()]))));
                }
            }
        }
        Ok(deeds)
    }

    /// The longest command within `said` that is about a thing that `is_wanted`.
    pub fn command_about(&self, said: &str, is_wanted: impl Fn(&Id) -> bool) -> Option<Term> {
        let is_about = |order: &Order| order.args.iter().flatten().filter_map(Term::as_atom).any(&is_wanted);
        self.reader().command_within(said, is_about).map(|order| self.act(&order))
    }

    /// Whatever `said` names most fully, and that `is_wanted`.
    pub fn mentioned(&self, said: &str, is_wanted: impl Fn(&Id) -> bool) -> Option<Id> {
        // "Of" is in the name of a heap of stones, and does not mention it.
        let is_mentioned = |id: &Id, phrase: &[String]| {
            is_wanted(id) && spoken_words(&self.cx.beliefs.called(id)).last() == phrase.last()
        };
        self.reader().name_within(said, is_mentioned)
    }

    /// The place beyond the exit that `said` mentions. If `needs_verb`, it must say to take that exit.
    pub fn pointed_to(&self, said: &str, needs_verb: bool) -> Option<Id> {
        self.beyond(&self.reader().way_within(said, needs_verb)?).cloned()
    }

    fn reader(&self) -> SpeechReader<'_, Self> {
        SpeechReader { resolver: self, it: self.example }
    }

    fn act(&self, order: &Order) -> Term {
        act_term(&self.cx.definitions.actions[order.action].act, &order.args)
    }

    /// Whatever the mind knows of that `phrase` names best, the nearest first.
    fn best_named(&self, phrase: &[String]) -> Option<&Id> {
        let is_its_kind =
            |example: &Id| self.class(phrase).is_some_and(|class| self.cx.is_a(example, class.parts().0));
        if phrase.is_empty() {
            return None;
        } else if phrase == ["one"] || self.example.is_some_and(is_its_kind) {
            return self.example;
        }
        let exits = self.cx.facts().all("exit", 3).iter().filter_map(|exit| exit.args()[2].as_atom());
        let known = self.cx.facts().all("called", 2).iter().filter_map(Fact::subject).chain(exits);
        let fitting = known.filter_map(|id| {
            let names = [spoken_words(&self.cx.beliefs.called(id)), spoken_words(&spaced(id))];
            let fits = names.iter().filter(|name| phrase.iter().all(|word| name.contains(word)));
            Some((
                fits.map(Vec::len).min()?,
                Some(id) != self.example,
                !self.cx.beliefs.in_view().contains(id),
                id,
            ))
        });
        fitting.min().map(|(.., id)| id)
    }

    /// Where the exit of that name leads, from here.
    fn beyond(&self, way: &Id) -> Option<&Id> {
        let mut exits =
            self.cx.facts().with_first("exit", 3, &self.cx.beliefs.place_of(self.cx.me)?.into()).iter();
        exits.find(|exit| exit.args()[1].as_atom() == Some(way))?.args()[2].as_atom()
    }
}

impl Resolver for Listener<'_, '_> {
    /// A wording with no verb, such as a bare direction, is too easily found in speech.
    fn syntaxes(&self) -> impl Iterator<Item = Syntax<'_>> {
        self.cx.definitions.syntaxes().filter(|syntax| syntax.wording.verb().is_some())
    }

    fn speaker(&self) -> &Id {
        self.speaker
    }

    fn listener(&self) -> Option<&Id> {
        Some(self.listener)
    }

    /// A mind cannot ask which was meant, so it gives only its best guess.
    fn named(&self, words: &[String]) -> Vec<(Id, Fit)> {
        Vec::from_iter(self.best_named(words).map(|id| (id.clone(), Fit::Name)))
    }

    /// The words may name somewhere that the mind has only heard of.
    fn named_elsewhere(&self, words: &[String]) -> Vec<(Id, Fit)> {
        let id = Id::from(words.join("_"));
        let is_new_name =
            words.len() <= LONGEST_NEW_NAME && id.is_plain() && self.best_named(words).is_none();
        Vec::from_iter(is_new_name.then_some((id, Fit::Name)))
    }

    fn can_refer_to(&self, _: &Id) -> bool {
        true
    }

    fn way(&self, words: &[String]) -> Option<Id> {
        Some(Id::from(words.join("_"))).filter(|way| self.beyond(way).is_some())
    }

    /// Only things count as arguments. Free text would make a command of any remark that starts with "say".
    fn is_well_formed(&self, order: &Order) -> bool {
        let params = &self.cx.definitions.actions[order.action].params;
        params.iter().zip(&order.args).all(|(param, arg)| match (&param.kind, arg) {
            (_, None) | (ParamKind::Any, _) => true,
            (ParamKind::Thing(class), Some(Term::Atom(id))) => self.cx.is_a(id, class),
            _ => false,
        })
    }
}
