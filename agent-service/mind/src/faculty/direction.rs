//! Proposes what directors have asked for: the next task, and whatever each manner prefers.

use troupe_logic::{Name, Term};
use troupe_model::Event;
use troupe_model::reason::with_logic;

use super::Faculty;
use crate::character::Persona;
use crate::cycle::choice;
use crate::cycle::task;
use crate::cycle::{Agenda, Context, Proposal};

/// Enough for a manner that has just been asked for to show at once.
const EAGER: i32 = 260;
const EAGER_TICKS: u64 = 20;

pub(super) struct Direction;

impl Faculty for Direction {
    fn name(&self) -> Name {
        Event::DIRECTION
    }

    fn period(&self, persona: &Persona) -> u32 {
        persona.pace
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let proposal =
            |choice, fit, reason| Proposal { choice, answers: None, fit, mark: Term::TRUE, reason };
        if let Some(task) = cx.constraints.next_task()
            && let Ok(choice) = task::undertake(cx, task.demand(), agenda.dice)
        {
            let reason = format!("The direction \"{}\" came from {}.", task.direction, task.whence);
            agenda.propose_task(proposal(choice, 0, reason), task);
        }
        for (order, (held, manner)) in cx.constraints.manners(cx.persona).enumerate() {
            let is_new = !held.begun && cx.now.since(held.since) <= EAGER_TICKS;
            let eagerness = if is_new { EAGER - 30 * order.min(4) as i32 } else { 0 };
            for class in &manner.prefers {
                let Some(choice) = agenda.fresh(cx, class) else { continue };
                let reason = with_logic(
                    &format!("This goes with the direction \"{}\"", held.direction),
                    &choice.behaviour.id,
                );
                let fit = eagerness - choice::misfit(cx, &choice.behaviour.mood) / 2;
                agenda.propose(proposal(choice, fit, reason));
            }
        }
    }
}
