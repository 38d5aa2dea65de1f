//! Turns events and percepts into stimuli, and works out whom each is meant for.

use std::sync::Arc;

use troupe_logic::Term;
use troupe_model::{Event, Id, Percept, Trace};

use crate::cycle::Context;
use crate::memory::attention::{Aim, Stimulus};

/// The stimulus that another's act is to this character.
pub(crate) fn of_event(cx: &Context<'_>, event: &Arc<Event>) -> Stimulus {
    let target = event.target.as_ref().or_else(|| listener(event));
    let mut bindings = cx.bindings().with("Target", target.map_or(Term::atom("nobody"), Term::from));
    let thing = event.args.iter().find(|arg| arg.as_atom().is_some_and(|id| cx.is_a(id, "thing"))).cloned();
    let known = [
        ("Who", event.actor.as_ref().map(Term::from)),
        ("Thing", thing),
        ("Words", event.words().map(Term::text)),
    ];
    for (variable, value) in known {
        if let Some(value) = value {
            bindings.set(variable, value);
        }
    }
    Stimulus {
        seq: event.seq,
        tick: event.tick
            + if target.is_none() && wants_one_answer(event) { cx.turn_delay(event.seq) } else { 0 },
        act: Term::new(&event.act, event.args.iter().cloned()),
        classes: event.classes.clone(),
        bindings,
        aim: target.map_or(Aim::Anyone, |target| if target == cx.me { Aim::Me } else { Aim::Another }),
        meaning: event.meaning.clone(),
        refusals: 0,
        is_first: event.is_stimulus(),
        trace: event.trace.clone(),
        event: Some(event.clone()),
    }
}

/// The stimulus for a percept that has just begun.
pub(crate) fn of_percept(cx: &Context<'_>, percept: &Percept) -> Stimulus {
    let latest = cx.stimuli.iter().map(|stimulus| stimulus.seq).max().unwrap_or(0);
    let subject = if cx.is_a(&percept.other, "person") { "Who" } else { "Thing" };
    Stimulus {
        seq: latest.max(Stimulus::PERCEPTS_AFTER) + 1,
        tick: cx.now,
        act: Term::new(&percept.name, [(&percept.other).into()]),
        classes: vec![percept.name.clone()],
        bindings: cx.bindings_here().with("Target", cx.me).with(subject, &percept.other),
        aim: Aim::Anyone,
        meaning: None,
        refusals: 0,
        is_first: false,
        trace: Trace::default(),
        event: None,
    }
}

/// What a player says to a room gets one answer, not a chorus. A greeting is for everybody.
fn wants_one_answer(event: &Event) -> bool {
    event.source == Event::PLAYER && (event.is("speech") || event.is("plea")) && !event.is("greeting")
}

/// Whom a player's speech is for when the act does not say: whoever its words address, or the only one there.
fn listener(event: &Event) -> Option<&Id> {
    event.meaning.as_ref().filter(|_| event.source == Event::PLAYER)?.to.as_ref()
}
