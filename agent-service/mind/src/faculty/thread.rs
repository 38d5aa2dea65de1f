//! Trains of thought: a character's own, and those that a place suggests.

use std::sync::Arc;

use troupe_logic::{Name, Term};
use troupe_model::Behaviour;

use super::Faculty;
use crate::{Agenda, Context, Persona, Proposal};

/// The most energy that waiting can give a thread: enough to get a turn among ordinary ones, and
/// not enough to come before an urgent one.
const MOST_IMPATIENT: i32 = 80;

pub(super) struct Thread;

impl Faculty for Thread {
    fn name(&self) -> Name {
        Name::fixed("thread")
    }

    fn period(&self, persona: &Persona) -> u32 {
        persona.pace
    }

    fn persists(&self, _: &Term) -> bool {
        true
    }

    fn is_local(&self, mark: &Term) -> bool {
        is_local(mark)
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        for annotation in cx.annotated("thread") {
            annotation.behaviours.iter().for_each(|thread| offer(cx, agenda, thread, &annotation.what));
        }
        let own = cx.persona.repertoire.threads(|classes| cx.irrelevant(classes).is_none());
        own.for_each(|thread| offer(cx, agenda, thread, &Term::TRUE));
    }
}

/// Whether the annotation that says `what` is for one place only.
pub(super) fn is_local(what: &Term) -> bool {
    what.args().last() == Some(&Term::atom("here"))
}

/// A thread that has not begun gains energy as it waits, or one under way would always beat it.
pub(super) fn offer(cx: &Context<'_>, agenda: &mut Agenda<'_>, thread: &Arc<Behaviour>, mark: &Term) {
    if agenda.is_running(&thread.id) || !cx.suits(thread) {
        return;
    }
    let rested = cx.last_did(thread).map(|last| last + thread.rest.into()).unwrap_or_default();
    if rested > cx.now {
        return agenda.wake_by(rested);
    }
    let Some(choice) = cx.possible_by(thread, |when| cx.prove_of_me(when)) else { return };
    let waited = cx.now.since(rested);
    let urge = 2 * thread.binding - 70;
    let fit = urge.max((urge + (waited / 3).min(1000) as i32).min(MOST_IMPATIENT));
    agenda.propose(Proposal {
        choice,
        answers: None,
        fit,
        mark: mark.clone(),
        reason: [&thread.id, " is on its mind"].concat(),
    });
}
