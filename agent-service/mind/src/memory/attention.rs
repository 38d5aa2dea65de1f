//! The events that a mind has noticed and may yet answer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_language::{Meaning, is_article, mentions, plain_words, says};
use troupe_logic::{Bindings, Name, Term};
use troupe_model::{Event, Id, Tick, Trace, is_default};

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
/// The same, when it names any other class of events.
pub(crate) const ANY_CLASS: i32 = 40;
/// How closely a phrase that is heard fits, at the least.
pub(crate) const PHRASE: i32 = 90;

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
    /// The event's depth in its exchange.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) depth: u8,
    /// If one answer will do, the ticks that this character leaves to the others who have heard it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) deference: Option<u64>,
    /// If only an answer from certain characters will do, those characters.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) colleagues: Vec<Id>,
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

impl Stimulus {
    /// A percept has no number in the story, so it takes one above this, which no event will reach.
    pub(crate) const PERCEPTS_AFTER: u64 = u64::MAX / 2;

    pub(crate) fn is_percept(&self) -> bool {
        self.seq > Self::PERCEPTS_AFTER
    }

    /// Has `me` answer it only if none of the `colleagues` before it has. Each one's turn begins when the event is too
    /// old for the one before, so two never answer at once.
    pub(crate) fn share(&mut self, me: &Id, colleagues: Vec<Id>) {
        if let Some(ahead) = colleagues.iter().position(|who| who == me).filter(|_| colleagues.len() > 1) {
            let deference = ahead as u64 * (OVERHEARD_FOR + 1);
            (self.tick, self.deference, self.colleagues) =
                (self.tick + deference, Some(deference), colleagues);
        }
    }

    /// Whether it is of `class`, and not meant for somebody else.
    pub fn is(&self, class: &str) -> bool {
        self.aim != Aim::Another && self.classes.iter().any(|own| own == class)
    }

    /// Whether somebody has said or asked something by it.
    pub(crate) fn is_talk(&self) -> bool {
        self.classes.iter().any(|class| matches!(class.as_str(), "speech" | "question" | "request" | "plea"))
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
                is_heard(words, phrase).then(|| PHRASE + phrase.split(' ').count().min(9) as i32)?
            }
            Term::Atom(name) if name == "speech" || name == "emote" => self.is(name).then_some(ANY_SPEECH)?,
            Term::Atom(name) if self.act.name() == Some(name) => {
                if self.is("speech") {
                    ANY_SPEECH
                } else {
                    60
                }
            }
            Term::Atom(class) => self.is(class).then_some(ANY_CLASS)?,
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

/// Whether `line` says `phrase`. A single word is usually a subject and not a claim, so a denial further off in its
/// clause does not hide it: "it is not on the list" says "list", and "I am not hungry" does not say "hungry".
fn is_heard(line: &str, phrase: &str) -> bool {
    let words = plain_words(line);
    let is_said = |words: &[String]| says(&words.join(" "), [phrase]);
    let is_subject = |at: usize| {
        words[at] == phrase
            && (is_article(&words[at - 1]) || (is_said(&words[at - 1..=at]) && !is_said(&words[..=at])))
    };
    mentions(&words, phrase) && (says(line, [phrase]) || (1..words.len()).any(is_subject))
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Attention {
    pub open: Vec<Stimulus>,
    /// Those that it is not yet this character's turn to answer.
    deferred: Vec<Stimulus>,
}

impl Attention {
    /// Keeps a stimulus, for now or for when its turn comes.
    pub fn notice(&mut self, stimulus: Stimulus, now: Tick) {
        if stimulus.tick > now {
            if self.deferred.len() >= MAX_STIMULI {
                self.deferred.remove(0);
            }
            self.deferred.push(stimulus);
        } else {
            self.take_up(stimulus);
        }
    }

    /// Lets go of the event `seq`, which `answerer` has answered, if that answer will do.
    pub fn leave_to(&mut self, answerer: &Id, seq: u64) {
        let will_do = |stimulus: &Stimulus| {
            stimulus.deference.is_some()
                && (stimulus.colleagues.is_empty() || stimulus.colleagues.contains(answerer))
        };
        for stimuli in [&mut self.open, &mut self.deferred] {
            stimuli.retain(|stimulus| stimulus.seq != seq || !will_do(stimulus));
        }
    }

    /// Keeps the event `seq` from going stale before `turn`, when its answer may be spoken.
    pub fn keep_until(&mut self, seq: u64, turn: Tick) {
        for stimulus in self.open.iter_mut().filter(|stimulus| stimulus.seq == seq) {
            stimulus.tick = turn;
        }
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
        for stimulus in self.deferred.extract_if(.., |stimulus| stimulus.tick <= now) {
            self.open.insert(self.open.partition_point(|older| older.seq < stimulus.seq), stimulus);
        }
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
