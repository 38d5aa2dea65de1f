//! Fidgets and remarks, which change nothing but show what a character feels.

use troupe_logic::{Name, Term};
use troupe_model::Behaviour;
use troupe_model::reason::with_logic;

use super::Faculty;
use crate::character::Persona;
use crate::character::lines::written_lines;
use crate::cycle::cached;
use crate::cycle::choice::is_worn;
use crate::cycle::{Agenda, Context, Proposal};

pub(super) struct Believability;

fn is_spoken(behaviour: &Behaviour) -> bool {
    written_lines(behaviour).any(|act| act.parts().0 == "say")
}

impl Faculty for Believability {
    fn name(&self) -> Name {
        Name::fixed("believability")
    }

    fn period(&self, persona: &Persona) -> u32 {
        persona.pace
    }

    fn only_fills_silence(&self) -> bool {
        true
    }

    fn classes(&self) -> &'static [&'static str] {
        &["idle"]
    }

    /// `Who` is somebody present, a player if there is one, and `Thing` is something lying about.
    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let nearby = cached::nearby(cx);
        let people = if nearby.players.is_empty() { &nearby.company } else { &nearby.players };
        let mut given = cx.bindings_here();
        for (variable, ids) in [("Who", people), ("Thing", &nearby.lying_about)] {
            if let Some(id) = ids.get(agenda.dice.below(ids.len())) {
                given.set(variable, id.into());
            }
        }
        let mut best = agenda.fresh_for(cx, "idle", &given, |_| true);
        if best
            .as_ref()
            .is_some_and(|best| is_spoken(&best.behaviour) && is_worn(cx, &best.behaviour, agenda.dice))
        {
            best = agenda.fresh_for(cx, "idle", &given, |other| !is_spoken(other));
        }
        if let Some(choice) = best {
            let fit = (20 - cx.distance(&choice.behaviour)).max(-40);
            let reason = with_logic("This passes the time, and suits the mood", &choice.behaviour.id);
            agenda.propose(Proposal { choice, answers: None, fit, mark: Term::TRUE, reason });
        }
    }
}
