//! Trains of thought: a character's own and a place's, and the duties that a place lends a role.

use std::sync::Arc;

use troupe_logic::{Name, Term};
use troupe_model::Behaviour;

use super::Faculty;
use crate::{Agenda, Context, Persona, Proposal};

/// The most energy that waiting can give a thread: enough to get a turn among ordinary ones, and
/// not enough to come before an urgent one.
const MOST_IMPATIENT: i32 = 80;

/// Two faculties of one kind, so that duties and private threads build up energy apart.
pub(super) enum Thread {
    Own,
    Duty,
}

impl Faculty for Thread {
    fn name(&self) -> Name {
        match self {
            Thread::Own => Name::fixed("thread"),
            Thread::Duty => Name::fixed("duty"),
        }
    }

    fn period(&self, persona: &Persona) -> u32 {
        match self {
            Thread::Own => persona.pace,
            Thread::Duty => persona.pace.div_ceil(4) * 3,
        }
    }

    fn persists(&self) -> bool {
        true
    }

    fn is_local(&self, mark: &Term) -> bool {
        mark.args().last() == Some(&Term::atom("here"))
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let is_own = matches!(self, Thread::Own);
        for annotation in cx.annotated(if is_own { "thread" } else { "role" }) {
            annotation.behaviours.iter().for_each(|thread| offer(cx, agenda, thread, &annotation.what));
        }
        cx.persona
            .repertoire
            .threads(|classes| cx.irrelevant(classes).is_none())
            .filter(|_| is_own)
            .for_each(|thread| offer(cx, agenda, thread, &Term::TRUE));
    }
}

/// A thread that has not begun gains energy as it waits, or one under way would always beat it.
fn offer(cx: &Context<'_>, agenda: &mut Agenda<'_>, thread: &Arc<Behaviour>, mark: &Term) {
    if agenda.is_running(&thread.id) || !cx.suits(thread) {
        return;
    }
    let rested = cx.last_did(thread).map(|last| last + thread.rest.into()).unwrap_or_default();
    if rested > cx.now {
        return agenda.wake_by(rested);
    }
    let Some(choice) = cx.ready(thread, &cx.bindings()) else { return };
    let waited = cx.now.since(rested);
    let urge = 2 * thread.binding - 70;
    let fit = urge.max((urge + (waited / 3).min(1000) as i32).min(MOST_IMPATIENT));
    agenda.propose(Proposal {
        choice,
        answers: None,
        fit,
        mark: mark.clone(),
        reason: format!("{} is on its mind", thread.id),
    });
}
