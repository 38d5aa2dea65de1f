//! The events that a mind has noticed and may yet answer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_language::{Meaning, plain_words, says};
use troupe_logic::{Bindings, Name, Term};
use troupe_model::{Event, Tick, Trace};

use crate::memory::absences::{Absences, alone};

/// Past this many, the oldest goes unanswered.
const MAX_STIMULI: usize = 16;

/// After this many refused answers, a stimulus is let go.
const MAX_REFUSALS: u8 = 3;

/// How long an answer still makes sense, in ticks.
const ADDRESSED_FOR: u64 = 60;
const OVERHEARD_FOR: u64 = 6;

/// How closely a trigger fits when it says only that somebody spoke or gestured.
pub(crate) const ANY_SPEECH: i32 = 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stimulus {
    /// The event's number in the story.
    pub seq: u64,
    /// When it happened, or later if others have the first chance to answer.
    pub tick: Tick,
    pub act: Term,
    pub classes: Vec<Name>,
    /// `Me`, `Who`, `Target`, `Thing` and `Words`, where the event has them.
    pub bindings: Bindings,
    pub aim: Aim,
    /// What was meant, if something was said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<Arc<Meaning>>,
    /// How many answers to it the world has refused.
    pub(crate) refusals: u8,
    /// Whether it came from outside the minds, so that an answer belongs to its trace.
    pub(crate) is_first: bool,
    #[serde(skip)]
    pub(crate) trace: Trace,
    /// Only to be quoted to whoever asks why.
    #[serde(skip)]
    pub(crate) event: Option<Arc<Event>>,
}

/// Whom an event was meant for.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aim {
    Me,
    Anyone,
    Another,
}

/// What a faculty's acts mean for the other characters who hear them.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum SpeechRole {
    #[default]
    Remark,
    /// It answers what was said to the room, so those who were waiting their turn let that go.
    Answer,
    /// The same, and it is not answered in turn, or two characters would go on for ever.
    FinalAnswer,
}

impl Stimulus {
    /// A percept has no number in the story, so it takes one above this, which no event will reach.
    pub(crate) const PERCEPTS_AFTER: u64 = u64::MAX / 2;

    pub(crate) fn is_percept(&self) -> bool {
        self.seq > Self::PERCEPTS_AFTER
    }

    /// Whether it is of `class`, and not meant for somebody else.
    pub fn is(&self, class: &str) -> bool {
        self.aim != Aim::Another && self.classes.iter().any(|own| own == class)
    }

    /// Whether somebody outside the minds, such as a player, is waiting for an answer to it.
    pub(crate) fn is_awaited(&self) -> bool {
        self.is_first && (self.aim == Aim::Me || self.is("speech") || self.is("plea"))
    }

    /// What a trigger that fits it could start with: its act, a class, or a word.
    pub(crate) fn keys(&self) -> Vec<String> {
        let words = self.bindings.get("Words").and_then(Term::as_text).map(|words| plain_words(words));
        let names = self.classes.iter().chain(self.act.name()).map(Name::to_string);
        names.chain(words.into_iter().flatten()).collect()
    }

    /// How closely `trigger` describes it, if it does, with `given` and the trigger's variables.
    pub fn fit(&self, trigger: &Term, given: &Bindings) -> Option<(i32, Bindings)> {
        let closeness = match trigger {
            Term::Text(phrase) => {
                let words = self.bindings.get("Words").filter(|_| self.aim != Aim::Another)?.as_text()?;
                says(words, [phrase.as_str()]).then(|| 90 + phrase.split(' ').count().min(9) as i32)?
            }
            Term::Atom(name) if name == "speech" || name == "emote" => self.is(name).then_some(ANY_SPEECH)?,
            Term::Atom(name) if self.act.name() == Some(name) => {
                if self.is("speech") {
                    ANY_SPEECH
                } else {
                    60
                }
            }
            Term::Atom(class) => self.is(class).then_some(40)?,
            _ => {
                let (name, patterns) = trigger.parts();
                (self.act.parts().0 == name).then_some(())?;
                let (mut args, mut bindings) = (self.act.args().iter(), given.clone());
                let fits = |pattern: &Term| args.next().is_some_and(|arg| pattern.fits(arg, &mut bindings));
                let exact = patterns.iter().filter(|pattern| pattern.is_ground()).count();
                return patterns.iter().all(fits).then_some((70 + exact as i32, bindings));
            }
        };
        Some((closeness, given.clone()))
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Attention {
    pub open: Vec<Stimulus>,
    /// Those that it is not yet this character's turn to answer.
    deferred: Vec<Stimulus>,
}

impl Attention {
    /// Keeps a stimulus if it is worth answering, and returns whether it is. Characters' small talk and their
    /// answers are not, or two would go on answering each other for ever.
    pub fn notice(
        &mut self,
        stimulus: Stimulus,
        event: &Event,
        role: SpeechRole,
        absences: &Absences,
    ) -> bool {
        if role != SpeechRole::Remark {
            self.deferred.clear();
            // What was said to the room has been answered for a character that is absent.
            if absences.is_absent(event.tick) {
                self.open.retain(|stimulus| stimulus.aim == Aim::Me);
            }
        }
        if stimulus.tick > event.tick {
            self.deferred.truncate(MAX_STIMULI - 1);
            self.deferred.push(stimulus);
            return true;
        }
        let is_talk = stimulus.classes.iter().any(|class| class == "speech" || class == "emote");
        if !stimulus.is_first
            && is_talk
            && (stimulus.aim != Aim::Me
                || role == SpeechRole::FinalAnswer
                || stimulus.act.parts().0 == "gesture")
        {
            return false;
        }
        self.take_up(stimulus);
        true
    }

    pub fn take_up(&mut self, stimulus: Stimulus) {
        if self.open.len() >= MAX_STIMULI {
            self.open.remove(self.open.iter().position(|old| old.aim != Aim::Me).unwrap_or(0));
        }
        self.open.push(stimulus);
    }

    /// When its next turn to answer comes.
    pub fn next_turn(&self) -> Option<Tick> {
        self.deferred.iter().map(|stimulus| stimulus.tick).min()
    }

    /// Takes up what it is now its turn to answer, and drops what is too old.
    /// One who `is_held` by something unbreakable keeps what was said to it until it is free.
    pub fn keep_up(&mut self, now: Tick, is_held: bool, absences: &Absences) {
        self.open
            .iter_mut()
            .filter(|stimulus| is_held && stimulus.aim == Aim::Me)
            .for_each(|stimulus| stimulus.tick = now);
        self.open.extend(self.deferred.extract_if(.., |stimulus| stimulus.tick <= now));
        self.open.retain(|stimulus| match stimulus.aim {
            Aim::Me => absences.waited(stimulus.tick, now, alone) <= ADDRESSED_FOR,
            _ if stimulus.is_awaited() => absences.waited(stimulus.tick, now, alone) <= OVERHEARD_FOR,
            // Nobody is owed a reaction to this.
            _ => now.since(stimulus.tick) <= OVERHEARD_FOR,
        });
    }

    /// Notes that an answer was refused, and says whether another should be tried. By then the mind
    /// has seen what got in its way, such as somebody else's being quicker.
    pub fn try_again(&mut self, seq: u64) -> bool {
        self.open.iter_mut().filter(|stimulus| stimulus.seq == seq).any(|stimulus| {
            stimulus.refusals += 1;
            stimulus.refusals < MAX_REFUSALS
        })
    }

    pub fn is_addressed(&self) -> bool {
        self.open.iter().any(|stimulus| stimulus.aim == Aim::Me)
    }

    pub fn is_awaited(&self) -> bool {
        self.open.iter().any(Stimulus::is_awaited)
    }
}
