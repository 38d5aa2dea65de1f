//! What the world can be asked: a place's annotations, facts, a person's view and choices, and advice on a game.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_language::{Nouns, Order, Param, ParamKind, is_reserved, name_words};
use troupe_logic::{Bindings, Name, Term};
use troupe_model::{Annotation, Answer, Behaviour, Id, Question, Signature, Step};

use super::Situation;
use super::games::Search;
use crate::spec::Doer;

/// The most facts, affordances, sights or acts in one answer.
pub(super) const MAX_ANSWERS: usize = 1024;

/// The classes of acts that are talk or gestures, and so no answer to "what can I do here?"
const SOCIAL_CLASSES: [&str; 6] = ["emote", "speech", "question", "request", "plea", "voiced"];

/// The library's other actions that need no special class of thing. Every world has them, so they say nothing of this one.
const COMMON_ACTS: &str = "look examine observe inventory spots board help experience pronoun wait go move take drop \
    put give show push pull touch challenge play resign";

/// An answer that may still need a search. It has all that it needs, so it can be finished on
/// any thread while the world goes on.
#[derive(Debug, Clone)]
pub struct Reply {
    answer: Answer,
    search: Option<Search>,
}

impl Reply {
    pub fn is_slow(&self) -> bool {
        self.search.is_some()
    }

    pub fn finish(mut self) -> Answer {
        self.answer.annotations.extend(self.search.map(|search| Arc::new(search.run())));
        self.answer
    }

    /// Finishes at once, as the weakest player would, for a world with no time to search.
    pub fn hurry(mut self) -> Answer {
        self.search.iter_mut().for_each(|search| search.skill = 1);
        self.finish()
    }
}

impl Situation<'_> {
    /// `None` if there is no such question, or nothing of that id to ask it about.
    pub fn reply(&self, asker: &Id, question: &Question) -> Option<Reply> {
        let mut reply = self.blank_reply(asker, question);
        match question.parts() {
            ("annotations", [Term::Atom(place)]) if self.is_a(place, "place") => {
                (reply.answer.version, reply.answer.annotations) = self.annotations(place);
            }
            ("about", [Term::Atom(id)]) => {
                reply.answer.annotations = self.noun(id).map(|_| self.known(id))?
            }
            ("about", [Term::Text(words)]) => {
                reply.answer.annotations = self.topic(words).map(|id| self.known(id)).unwrap_or_default();
            }
            ("affordances", [Term::Atom(who)]) if self.is_a(who, "person") => {
                reply.answer.annotations = self.affordances(who)
            }
            ("look", [Term::Atom(who)]) if self.is_a(who, "person") => {
                reply.answer.annotations = self.look(who)
            }
            ("acts", [Term::Atom(who)]) if self.is_a(who, "person") => {
                reply.answer.annotations = self.legal_acts(who, asker)
            }
            ("choices", [Term::Atom(who)]) if who == asker => {
                reply.answer.annotations = self.choice_annotations(who)
            }
            ("refusal", [act]) if self.is_a(asker, "character") => {
                reply.answer.annotations.extend(self.refusal(asker, act))
            }
            ("suggestions", [Term::Atom(who)]) if self.is_a(who, "person") => {
                reply.answer.annotations = self.suggestions(who, asker)
            }
            ("actions", [Term::Atom(place)]) if self.is_a(place, "place") => {
                // A query from outside has no asker, and so learns nobody's secrets.
                let items = self
                    .compiled
                    .planning_knowledge(Some(asker).filter(|asker| !asker.is_empty()), place)
                    .into_iter();
                reply.answer.annotations =
                    items.map(|what| Arc::new(Annotation::new("briefing", what))).collect();
            }
            ("game", [Term::Atom(table), rest @ ..]) => reply.search = Some(self.search(table, rest)?),
            _ => return None,
        }
        Some(reply)
    }

    pub fn blank_reply(&self, asker: &Id, question: &Question) -> Reply {
        let (character, question) = (asker.clone(), question.clone());
        let answer = Answer {
            character,
            question,
            position: self.state.position,
            version: 0,
            annotations: Vec::new(),
        };
        Reply { answer, search: None }
    }

    /// A character may ask what is known of anything, and what it can itself see and do. Other questions
    /// must be about what it perceives.
    pub fn may_ask(&self, character: &Id, question: &Question) -> bool {
        match question.parts() {
            ("affordances" | "look" | "acts" | "choices", [who]) => who.as_atom() == Some(character),
            ("about" | "refusal", _) => true,
            (_, [Term::Atom(about), ..]) => self.state.perceives(character, about),
            _ => false,
        }
    }

    /// What `who` would be told on trying `act` now, unless it would be done.
    fn refusal(&self, who: &Id, act: &Term) -> Option<Arc<Annotation>> {
        let why = match self.order(act) {
            Ok(order) => self.check(who, &order).err()?,
            Err(_) => String::new(),
        };
        Some(Arc::new(Annotation::new("refusal", Term::new("refusal", [Term::text(why)]))))
    }

    /// One act that `who` could do now for each of the actions that are most particular to this place and its things.
    fn suggestions(&self, who: &Id, asker: &Id) -> Vec<Arc<Annotation>> {
        let is_common =
            |class: &Name| ["entity", "thing", "person", "character", "spot"].contains(&class.as_str());
        let rank = |annotation: &Annotation| {
            let act = annotation.what.args().first()?;
            let action = self.compiled.action(act.parts().0)?;
            let Signature { params, classes, .. } = &self.compiled.definitions.actions[action];
            let is_narrow =
                |param: &Param| matches!(&param.kind, ParamKind::Thing(class) if !is_common(class));
            let is_own = || {
                !COMMON_ACTS.split(' ').any(|common| common == act.parts().0)
                    && !classes.iter().any(|class| SOCIAL_CLASSES.contains(&class.as_str()))
            };
            let is_on_a_thing = act.args().iter().filter_map(Term::as_atom).any(|id| self.is_a(id, "thing"));
            match () {
                () if act.variables().iter().any(|name| name != "_") => None,
                () if self.compiled.actions[action].place.is_some() => Some(0),
                () if params.iter().any(is_narrow) => Some(1),
                () if is_own() => Some(2),
                () if is_on_a_thing && classes.iter().any(|class| class == "inspection") => Some(3),
                () => (is_on_a_thing && act.parts().0 == "take").then_some(4),
            }
        };
        let mut acts = self.legal_acts(who, asker);
        acts.retain(|act| rank(act).is_some());
        acts.dedup_by(|a, b| a.id == b.id);
        acts.sort_by_key(|act| rank(act));
        // One way of looking at things is enough.
        acts.dedup_by(|a, b| rank(a) == Some(3) && rank(b) == Some(3));
        acts
    }

    /// What a player in `who`'s shoes would read on looking around, at their pockets, and at each thing.
    fn look(&self, who: &Id) -> Vec<Arc<Annotation>> {
        let Some(place) = self.place_of(who) else { return Vec::new() };
        let read = |id: &Id| Term::text(self.describe(who, id));
        let around = [
            Term::new("place", [place.into(), read(place)]),
            Term::new("carrying", [Term::text(self.inventory(who))]),
        ];
        let sights = self.state.view(who).filter(|id| *id != place).filter_map(|id| {
            Some(Term::new("sight", [id.into(), Term::text(self.noun(id)?.definite()), read(id)]))
        });
        let all = around.into_iter().chain(sights.take(MAX_ANSWERS));
        all.map(|what| Arc::new(Annotation::new("look", what))).collect()
    }

    fn known(&self, id: &Id) -> Vec<Arc<Annotation>> {
        let this = Bindings::default().with("This", id);
        let known = self.compiled.entity(id).into_iter().flat_map(|entity| entity.known.iter().enumerate());
        let true_now = known.filter(|(_, (when, _))| self.holds(when, &this)).take(MAX_ANSWERS);
        let annotations = true_now.map(|(index, (_, text))| {
            let hint = troupe_language::escaped(text);
            let what = Term::new("fact", [id.into(), Term::text(text.as_str())]);
            one_step(format!("known.{id}.{}", index + 1).into(), what, Step::tell("fact", &hint))
        });
        annotations.collect()
    }

    /// Whether something is now known about `id`, so that it can be named out of sight.
    pub(super) fn is_known_of(&self, id: &Id) -> bool {
        let mut known = self.compiled.entity(id).into_iter().flat_map(|entity| &entity.known);
        known.any(|(when, _)| when.is_empty() || self.holds(when, &Bindings::default().with("This", id)))
    }

    /// All that something is now known about, wherever it is, and that has any of these words in a name.
    pub fn topics(&self, typed: &[String]) -> impl DoubleEndedIterator<Item = &Id> + use<'_> {
        let named: BTreeSet<&Id> =
            typed.iter().filter_map(|word| self.compiled.known_by_word.get(word)).flatten().collect();
        named.into_iter().filter(|id| self.is_known_of(id))
    }

    /// Of all that something is known about, the one that `words` name best.
    fn topic(&self, words: &str) -> Option<&Id> {
        let typed = name_words(words);
        if typed.iter().all(|word| is_reserved(word)) {
            return None;
        }
        let fit = |name: &Vec<String>| {
            let shared = name.iter().filter(|word| typed.contains(word)).count();
            (shared == name.len() || (shared > 0 && shared == typed.len()))
                .then_some((shared, shared == name.len()))
        };
        let fitting = self
            .topics(&typed)
            .filter_map(|id| Some((self.compiled.entity(id)?.names.iter().filter_map(fit).max()?, id)));
        fitting.rev().max_by_key(|(fit, _)| *fit).map(|(_, id)| id)
    }

    /// What `who` could do now to each thing in view, worked out from the actions alone.
    fn affordances(&self, who: &Id) -> Vec<Arc<Annotation>> {
        let own = if self.is_a(who, "player") { Doer::Players } else { Doer::Characters };
        let mut found = Vec::new();
        for (action, signature) in self.compiled.definitions.actions.iter().enumerate() {
            let lone_params = signature.wordings.iter().filter_map(|wording| {
                let mut params = wording.params();
                params.next().filter(|param| {
                    params.next().is_none() && matches!(signature.params[*param].kind, ParamKind::Thing(_))
                })
            });
            let open = [Doer::Anyone, own].contains(&self.compiled.actions[action].by)
                && !signature.classes.iter().any(|class| class == "emote");
            let Some(param) = lone_params.min().filter(|_| open) else { continue };
            for thing in self.state.view(who).filter(|id| self.is_a(id, "thing")) {
                let mut args = vec![None; signature.params.len()];
                args[param] = Some(thing.into());
                let act = Term::new(
                    &signature.act,
                    args[..=param].iter().map(|arg| arg.clone().unwrap_or(Term::var("_"))),
                );
                if self.check(who, &Order { action, args }).is_ok() {
                    let what = Term::new("affordance", [thing.into(), (&signature.act).into()]);
                    found.push(one_step(
                        format!("action.{}", signature.act).into(),
                        what,
                        Step::Act(vec![act]),
                    ));
                }
            }
        }
        found.truncate(MAX_ANSWERS);
        found
    }
}

fn one_step(id: Name, what: Term, step: Step) -> Arc<Annotation> {
    let behaviour = Behaviour { id: id.clone(), steps: vec![step], ..Behaviour::default() };
    Arc::new(Annotation { behaviours: vec![Arc::new(behaviour)], ..Annotation::new(id, what) })
}
