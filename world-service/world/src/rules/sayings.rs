//! What it makes sense for somebody to say now, to whom, and about what.

use std::sync::Arc;

use troupe_language::{Meaning, Nouns, Order, ParamKind};
use troupe_logic::{Bindings, Term};
use troupe_model::Id;

use super::Situation;
use crate::compile::{Saying, Speech};
use crate::spec::{Doer, Heard, Subject};

/// With more people there than this, talk is offered for just one of them.
const MAX_LISTENERS: usize = 2;

/// A larger cast, or more streets, are too many to list.
const MAX_KNOWN_UNSEEN: usize = 24;

/// One saying, said to one person.
pub(super) struct Utterance<'a> {
    pub saying: &'a Saying,
    pub listener: &'a Id,
    pub subject: Option<&'a Id>,
}

/// Whom somebody could talk to, and about what.
pub(super) struct Conversation<'a> {
    pub who: &'a Id,
    /// Everybody else who is there.
    pub company: Vec<&'a Id>,
    /// Those of the company whom they are talking with.
    pub listeners: Vec<&'a Id>,
    /// What each has just said to them.
    pub heard: Vec<(&'a Id, Heard)>,
    pub subjects: Vec<(Subject, &'a Id)>,
}

impl<'a> Situation<'a> {
    /// `in_view` is what `who` perceives.
    pub(super) fn conversation(&self, who: &'a Id, in_view: &[&'a Id]) -> Conversation<'a> {
        let recent = self.state.recent.get(who);
        let company =
            Vec::from_iter(in_view.iter().copied().filter(|id| *id != who && self.is_a(id, "person")));
        let partner = recent.and_then(|recent| recent.partner.as_ref()).filter(|id| company.contains(id));
        let listeners = match company.len() {
            0..=MAX_LISTENERS => company.clone(),
            _ => {
                let first = || company.iter().copied().min_by_key(|id| !self.is_a(id, "character"));
                partner.or_else(first).into_iter().collect()
            }
        };
        let heard = partner.zip(recent.and_then(|recent| recent.heard)).into_iter().collect();
        let mut subjects = Vec::new();
        if !company.is_empty() {
            let remembered = recent.into_iter().flat_map(|recent| &recent.out_of_sight);
            let is_onstage =
                |id: &&Id| self.place_of(id).is_some() && !self.state.facts.has("hidden", &[(*id).into()]);
            let mut missing =
                Vec::from_iter(remembered.chain(self.neighbours().into_iter().filter(is_onstage)));
            missing.retain(|id| !self.state.perceives(who, id) && self.is_a(id, "entity"));
            missing.sort();
            missing.dedup();
            subjects.extend(in_view.iter().chain(&missing).filter_map(|id| Some((self.subject(id)?, *id))));
            subjects.extend(missing.into_iter().map(|id| (Subject::Missing, id)));
            let topics = self.compiled.menu.topics.iter().filter(|id| self.is_known_of(id));
            subjects.extend(topics.map(|id| (Subject::Topic, id)));
            let elsewhere = self.streets().into_iter().filter(|place| self.place_of(who) != Some(place));
            subjects.extend(elsewhere.map(|id| (Subject::Place, id)));
        }
        Conversation { who, company, listeners, heard, subjects }
    }

    pub(super) fn subject(&self, id: &Id) -> Option<Subject> {
        let classes = [("person", Subject::Person), ("thing", Subject::Thing)];
        classes.into_iter().find(|(class, _)| self.is_a(id, class)).map(|(_, subject)| subject)
    }

    /// The characters whom anybody knows of.
    fn neighbours(&self) -> Vec<&'a Id> {
        let cast = self.state.facts.subjects("kind", &"character".into());
        few(cast.filter(|_| self.compiled.menu.is_cast_known))
    }

    /// The places that anybody knows of.
    pub(super) fn streets(&self) -> Vec<&'a Id> {
        let streets = &self.compiled.streets;
        few(streets.places().chain(streets.places().next().map(|_| &self.compiled.start)))
    }

    /// Each way in which `saying` could be said, if `is_allowed` passes it.
    pub(super) fn utterances(
        &self,
        talk: &Conversation<'a>,
        saying: &'a Saying,
        is_allowed: impl Fn(&Utterance<'a>) -> bool,
    ) -> Vec<Utterance<'a>> {
        let mut found = Vec::new();
        for &listener in if saying.opens { &talk.company } else { &talk.listeners } {
            if saying.after.is_some_and(|after| !talk.heard.contains(&(listener, after))) {
                continue;
            }
            let subjects = talk.subjects.iter().filter(|(kind, id)| {
                saying.about.contains(kind)
                    && ![talk.who, listener].contains(id)
                    // What is missing is among the people or the things too.
                    && !(*kind == Subject::Missing && self.subject(id).is_some_and(|also| saying.about.contains(&also)))
            });
            let own = saying.about.contains(&Subject::Listener).then_some(listener);
            let subjects = own.into_iter().chain(subjects.map(|(_, id)| *id)).map(Some);
            let subjects = subjects.chain(saying.about.is_empty().then_some(None));
            found.extend(subjects.map(|subject| Utterance { saying, listener, subject }).filter(&is_allowed));
        }
        found
    }

    /// Whether the pack lets `who` speak to `listener` now.
    pub(super) fn can_speak(&self, who: &Id, listener: &Id) -> bool {
        self.speaking(listener, Term::text("..")).is_some_and(|order| self.may_do(who, &order))
    }

    pub(super) fn may_do(&self, who: &Id, order: &Order) -> bool {
        [Doer::Anyone, self.doer(who)].contains(&self.compiled.actions[order.action].by)
            && self.would_succeed(who, order)
    }

    fn speaking(&self, listener: &Id, words: Term) -> Option<Order> {
        let action = self.compiled.action("say")?;
        let args = self.compiled.definitions.actions[action].params.iter().map(|param| match param.kind {
            ParamKind::Text => Some(words.clone()),
            ParamKind::Thing(_) => Some(listener.into()),
            _ => None,
        });
        Some(Order { action, args: args.collect() })
    }
}

fn few<'a>(ids: impl Iterator<Item = &'a Id>) -> Vec<&'a Id> {
    let ids = Vec::from_iter(ids.take(MAX_KNOWN_UNSEEN + 1));
    if ids.len() > MAX_KNOWN_UNSEEN { Vec::new() } else { ids }
}

impl Utterance<'_> {
    pub fn id(&self) -> Term {
        let subject = self.subject.filter(|subject| *subject != self.listener);
        Term::new(&self.saying.name, [self.listener].into_iter().chain(subject).map(Term::from))
    }

    pub fn bindings(&self, who: &Id) -> Bindings {
        let given = Bindings::default().with("Actor", who).with("Whom", self.listener);
        self.subject.into_iter().fold(given, |given, subject| given.with("Thing", subject))
    }

    pub fn label(&self, situation: Situation<'_>, who: &Id) -> String {
        let given = self.bindings(who);
        match (&self.saying.label, &self.saying.speech) {
            (Some(label), _) => label.tell(&situation, None, &given),
            (None, Speech::Words { words, .. }) => {
                let whom = situation.noun(self.listener).map(|noun| noun.definite()).unwrap_or_default();
                situation.phrasebook().choice_say(&whom, &words.tell(&situation, None, &given))
            }
            (None, Speech::Act { .. }) => self.id().to_string(),
        }
    }

    /// The act that says it. One that has no words gets its meaning from its classes.
    pub fn order(&self, situation: Situation<'_>, who: &Id) -> Option<(Order, Option<Arc<Meaning>>)> {
        let given = self.bindings(who);
        match &self.saying.speech {
            Speech::Act { action, args } => {
                let count = situation.compiled.definitions.actions[*action].params.len();
                let args = (0..count).map(|at| Some(args.get(at)?.bound(&given)).filter(Term::is_ground));
                Some((Order { action: *action, args: args.collect() }, None))
            }
            Speech::Words { intent, words } => {
                let meaning = Meaning {
                    to: Some(self.listener.clone()),
                    about: self.subject.into_iter().cloned().collect(),
                    is_given: true,
                    ..Meaning::new(intent, self.subject.map(Term::from))
                };
                let words = Term::text(words.tell(&situation, None, &given));
                Some((situation.speaking(self.listener, words)?, Some(Arc::new(meaning))))
            }
        }
    }
}
