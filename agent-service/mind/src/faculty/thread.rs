//! Trains of thought: a character's own, and those that a place suggests.

use std::sync::Arc;

use troupe_logic::{Name, Term};
use troupe_model::{Behaviour, Tick};

use super::Faculty;
use crate::character::Persona;
use crate::cycle::agenda::PREFERRED;
use crate::cycle::{Agenda, Choice, Context, Proposal, Rank};

/// The most energy that waiting can give a thread: enough to get a turn among ordinary ones, and
/// not enough to come before an urgent one.
const MOST_IMPATIENT: i32 = 80;

/// How many of a character's own threads are proposed at once, so that having many does not slow it.
const SHORTLIST: usize = 5;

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
        let mut own: Vec<_> = own.filter_map(|thread| Waiting::of(cx, agenda, thread)).collect();
        if own.len() > SHORTLIST {
            own.sort_by_cached_key(|waiting| waiting.standing(cx));
        }
        let possible = own.iter().filter_map(|waiting| waiting.proposal(cx, &Term::TRUE));
        possible.take(SHORTLIST).for_each(|proposal| agenda.propose(proposal));
    }
}

/// Whether the annotation that says `what` is for one place only.
pub(super) fn is_local(what: &Term) -> bool {
    what.args().last() == Some(&Term::atom("here"))
}

pub(super) fn offer(cx: &Context<'_>, agenda: &mut Agenda<'_>, thread: &Arc<Behaviour>, mark: &Term) {
    let waiting = Waiting::of(cx, agenda, thread).filter(|_| cx.irrelevant(&thread.classes).is_none());
    if let Some(proposal) = waiting.and_then(|waiting| waiting.proposal(cx, mark)) {
        agenda.propose(proposal);
    }
}

/// A thread that has rested and suits the mood. Its condition has yet to be proved.
struct Waiting<'a> {
    thread: &'a Arc<Behaviour>,
    rested: Tick,
    fit: i32,
}

impl<'a> Waiting<'a> {
    /// A thread that has not begun gains energy as it waits, or one under way would always beat it.
    fn of(cx: &Context<'_>, agenda: &mut Agenda<'_>, thread: &'a Arc<Behaviour>) -> Option<Self> {
        if agenda.is_running(&thread.id) || !cx.suits(thread) {
            return None;
        }
        let rested = cx.last_did(thread).map(|last| last + thread.rest.into()).unwrap_or_default();
        if rested > cx.now {
            agenda.wake_by(rested);
            return None;
        }
        let (waited, urge) = (cx.now.since(rested), 2 * thread.binding - 70);
        let fit = urge.max((urge + (waited / 3).min(1000) as i32).min(MOST_IMPATIENT));
        Some(Self { thread, rested, fit })
    }

    /// The least is the likeliest to win. A manner may rule out all that it does not prefer: when it is
    /// new, or when the character has no autonomy for anything else.
    fn standing(&self, cx: &Context<'_>) -> (bool, bool, i32, Tick) {
        let manner = cx.constraints.preferring(cx.persona, self.thread);
        let is_bound = Rank::lowest_for(cx.constraints.autonomy(cx.persona)) > Rank::Free;
        let comes_first = manner.is_some_and(|held| is_bound || !held.begun);
        let fit = self.fit + manner.map_or(0, |_| PREFERRED);
        (cx.constraints.avoids(cx.persona, self.thread), !comes_first, -fit, self.rested)
    }

    fn proposal(&self, cx: &Context<'_>, mark: &Term) -> Option<Proposal> {
        let bindings = cx.prove_of_me(&self.thread.when)?;
        Some(Proposal {
            choice: Choice { behaviour: self.thread.clone(), bindings },
            answers: None,
            fit: self.fit,
            mark: mark.clone(),
            reason: [&self.thread.id, " is on its mind"].concat(),
        })
    }
}
