//! Gives speech its meaning, once, as it becomes an event.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_language::{
    Fit, Listener, Meaning, PlayerResolver, Resolver, Setting, calls_listener, fits, name_words, says, spaced,
};
use troupe_logic::{Name, Term};
use troupe_model::{Event, Id};

use super::{PlayerNames, Situation};

const INSULT: &str = "insult";

/// The world as somebody can speak of it. Any name means something, whether or not they perceive what has it.
pub(super) struct Speaker<'a> {
    names: PlayerNames<'a>,
    /// The words that name the players here, whom the pack does not know.
    players: BTreeSet<String>,
    /// The roles of the people here, by which they can be called: "Nurse!"
    roles: Vec<(&'a Id, Vec<String>)>,
}

impl<'a> Speaker<'a> {
    pub fn new(situation: Situation<'a>, speaker: &'a Id) -> Self {
        let names = PlayerNames { situation, player: speaker };
        let players = names.in_view().filter(|id| situation.compiled.entity(id).is_none());
        let players = players.flat_map(|id| names.names(id).concat()).collect();
        let roles = situation.state.view(speaker).filter(|id| *id != speaker).flat_map(|id| {
            let held = situation.state.facts.with_first("role", 2, &id.into()).iter();
            held.filter_map(move |role| Some((id, name_words(&spaced(role.args()[1].as_atom()?)))))
        });
        Self { players, roles: roles.collect(), names }
    }

    /// The other people who would hear them.
    pub fn company(&self) -> impl Iterator<Item = &Id> {
        self.names.in_view().filter(|id| *id != self.names.player && self.is_a(id, "person"))
    }

    /// Whom they speak to, if the act does not say: the only other person there.
    pub fn presumed_listener(&self) -> Listener {
        match self.company().take(2).collect::<Vec<_>>()[..] {
            [only] => Listener::Presumed(only.clone()),
            _ => Listener::Unknown,
        }
    }
}

impl Setting for Speaker<'_> {
    fn speaker(&self) -> &Id {
        self.names.player
    }

    fn place(&self) -> Option<&Id> {
        self.names.place()
    }

    fn named(&self, words: &[String]) -> Vec<(Id, Fit)> {
        let by_word = &self.names.situation.compiled.hearing.by_word;
        let rarest = words
            .iter()
            .map(|word| by_word.get(word).map_or(&[][..], Vec::as_slice))
            .min_by_key(|ids| ids.len());
        let unseen = rarest.unwrap_or_default().iter().filter(|id| !self.is_in_view(id));
        let unseen = unseen.filter_map(|id| Some((id.clone(), fits(&self.names.names(id), words)?)));
        let mut named: Vec<(Id, Fit)> = self.names.named(words).into_iter().chain(unseen).collect();
        if named.is_empty() {
            let holders = self.roles.iter().filter(|(_, role)| role == words);
            named.extend(holders.map(|(id, _)| ((*id).clone(), Fit::Part)));
        }
        named
    }

    fn is_name_word(&self, word: &str) -> bool {
        let hearing = &self.names.situation.compiled.hearing;
        hearing.by_word.contains_key(word)
            || hearing.class_words.contains(word)
            || self.players.contains(word)
            || self.roles.iter().any(|(_, role)| role.iter().any(|own| own == word))
    }

    fn is_in_view(&self, id: &Id) -> bool {
        self.names.can_refer_to(id)
    }

    fn is_a(&self, id: &Id, class: &str) -> bool {
        self.names.situation.is_a(id, class)
    }

    fn way(&self, words: &[String]) -> Option<Id> {
        self.names.way(words)
    }
}

impl Situation<'_> {
    /// Gives `event` its meaning unless its actor's mind did, and the classes that follow from what is said.
    pub(super) fn hear(&self, event: &mut Event) {
        let Some(actor) = event.actor.as_ref().filter(|_| event.is_story()) else { return };
        if event.meaning.is_none() {
            event.meaning = self.meaning(actor, event).map(Arc::new);
        }
        let Some(meaning) = event.meaning.clone() else { return };
        let mut raised = Vec::new();
        if let Some(words) = event.words().filter(|_| event.is("speech") || event.is("question")) {
            let classes = &self.compiled.hearing.classes;
            for sentence in meaning.sentences().filter(|sentence| !sentence.is_denied) {
                let class =
                    classes.iter().find(|(intent, _)| *intent == sentence.intent).map(|(_, class)| class);
                raised.extend([&sentence.intent].into_iter().chain(class).cloned());
            }
            // "Thanks for your help" is no plea: a topic that is an intent's class is left to the interpreter
            // whenever that understands the line.
            let is_understood = meaning.intent != Meaning::UNKNOWN && meaning.intent != Meaning::ASK;
            let topics = self.compiled.topics.iter().filter(|(topic, phrases)| {
                let phrases = phrases.iter().map(Name::as_str);
                if topic == INSULT {
                    // One rude word gives offence only if it is said of the listener.
                    let is_aimed = |phrase: &str| phrase.contains(' ') || calls_listener(words, phrase);
                    (!is_understood || meaning.intent == Meaning::TELL)
                        && phrases.filter(|phrase| says(words, [*phrase])).any(is_aimed)
                } else {
                    !(is_understood && classes.iter().any(|(_, class)| class == topic))
                        && says(words, phrases)
                }
            });
            raised.extend(topics.map(|(topic, _)| topic.clone()));
        }
        // A class of acts, such as `request`, keeps the meaning that actions give it.
        raised.retain(|class| ![Meaning::REQUEST, Meaning::OFFER].contains(&class.as_str()));
        for class in raised {
            if !event.is(&class) {
                event.classes.push(class);
            }
        }
    }

    fn meaning(&self, actor: &Id, event: &Event) -> Option<Meaning> {
        let entities = event.args.iter().filter_map(Term::as_atom).filter(|id| self.is_a(id, "entity"));
        let about: Vec<Id> = entities.filter(|id| Some(*id) != event.target.as_ref()).cloned().collect();
        let of_act = |intent: &str, content| {
            Some(Meaning { to: event.target.clone(), about: about.clone(), ..Meaning::new(intent, content) })
        };
        match (event.words(), about.first().or(event.target.as_ref())) {
            (Some(words), _) => {
                let speaker = Speaker::new(*self, actor);
                let listener =
                    event.target.clone().map_or_else(|| speaker.presumed_listener(), Listener::Stated);
                let line = if event.is("question") { Meaning::inquiry(words) } else { words.to_string() };
                Some(self.compiled.interpreter().interpret(&speaker, listener, &line))
            }
            (None, Some(subject)) if event.is("question") => of_act("ask_about", Some(subject.into())),
            (None, _) if event.is("request") => of_act(Meaning::REQUEST, None),
            (None, _) => {
                let (intent, _) = self.compiled.hearing.classes.iter().find(|(_, class)| event.is(class))?;
                of_act(intent, None)
            }
        }
    }
}
