//! The events that a mind has noticed and may yet answer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_logic::{Bindings, Name, Term};
use troupe_model::text::{mentions, plain_words};
use troupe_model::{Event, Id, Percept, Tick, Trace};

use crate::cycle::Context;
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
    pub(crate) fn of(cx: &Context<'_>, event: &Arc<Event>) -> Self {
        let target = event.target.as_ref().or_else(|| listener(cx, event));
        let mut bindings = cx.bindings().with("Target", target.map_or(Term::atom("nobody"), Term::from));
        let thing =
            event.args.iter().find(|arg| arg.as_atom().is_some_and(|id| cx.is_a(id, "thing"))).cloned();
        let known = [
            ("Who", event.actor.as_ref().map(Term::from)),
            ("Thing", thing),
            ("Words", event.words().map(Term::text)),
        ];
        for (variable, value) in known {
            value.into_iter().for_each(|value| bindings.set(variable, value));
        }
        Self {
            seq: event.seq,
            tick: event.tick
                + if target.is_none() && wants_one_answer(event) { cx.turn_delay(event.seq) } else { 0 },
            act: Term::new(&event.act, event.args.iter().cloned()),
            classes: event.classes.clone(),
            bindings,
            aim: target.map_or(Aim::Anyone, |target| if target == cx.me { Aim::Me } else { Aim::Another }),
            refusals: 0,
            is_first: event.is_stimulus(),
            trace: event.trace.clone(),
            event: Some(event.clone()),
        }
    }

    /// A percept that has just begun. It has no number in the story, so it takes one that no event will.
    pub(crate) fn felt(cx: &Context<'_>, percept: &Percept) -> Self {
        let latest = cx.stimuli.iter().map(|stimulus| stimulus.seq).max().unwrap_or(0);
        let subject = if cx.is_a(&percept.other, "person") { "Who" } else { "Thing" };
        Self {
            seq: latest.max(u64::MAX / 2) + 1,
            tick: cx.now,
            act: Term::new(&percept.name, [(&percept.other).into()]),
            classes: vec![percept.name.clone()],
            bindings: cx.standing().with("Target", cx.me).with(subject, &percept.other),
            aim: Aim::Anyone,
            refusals: 0,
            is_first: false,
            trace: Trace::default(),
            event: None,
        }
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
                let words =
                    plain_words(self.bindings.get("Words").filter(|_| self.aim != Aim::Another)?.as_text()?);
                mentions(&words, phrase).then(|| 90 + phrase.split(' ').count().min(9) as i32)?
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

/// What a player says to a room gets one answer, not a chorus. A greeting is for everybody.
fn wants_one_answer(event: &Event) -> bool {
    event.source == Event::PLAYER && (event.is("speech") || event.is("plea")) && !event.is("greeting")
}

/// Whom a player's speech is for when it does not say: whoever it names, or the only one there.
fn listener<'a>(cx: &Context<'a>, event: &Event) -> Option<&'a Id> {
    let words = plain_words(event.words().filter(|_| event.source == Event::PLAYER)?);
    let present: Vec<&Id> =
        cx.company().chain([cx.me]).filter(|id| Some(*id) != event.actor.as_ref()).collect();
    let named = |id: &&Id| {
        [id.to_string(), cx.beliefs.called(id)]
            .iter()
            .any(|name| mentions(&words, &plain_words(name).join(" ")))
    };
    present.iter().copied().rev().find(named).or(Some(cx.me).filter(|_| present.len() == 1))
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Attention {
    pub open: Vec<Stimulus>,
    /// Those that it is not yet this character's turn to answer.
    deferred: Vec<Stimulus>,
}

impl Attention {
    /// Whether it was worth noticing. Characters' small talk and their own answers are not, or two
    /// would go on answering each other for ever.
    pub fn notice(&mut self, stimulus: Stimulus, event: &Event, absences: &Absences) -> bool {
        let source = &event.source;
        if source == "response" || source == "hint" {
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
            && (stimulus.aim != Aim::Me || source == "response" || stimulus.act.parts().0 == "gesture")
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
