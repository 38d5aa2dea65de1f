//! Fidgets and remarks, which change nothing but show what a character feels.

use troupe_logic::{Name, Term};
use troupe_model::Id;

use super::Faculty;
use crate::{Agenda, Context, Persona, Proposal};

pub(super) struct Believability;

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

    /// `Who` is somebody present, a player if there is one, and `Thing` is something lying about.
    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let mut people: Vec<&Id> = cx.in_view("player").collect();
        if people.is_empty() {
            people.extend(cx.company());
        }
        let holder = |id: &Id| cx.facts().value("in", id).and_then(Term::as_atom);
        let things = cx
            .in_view("thing")
            .filter(|id| holder(id).is_some_and(|holder| cx.is_a(holder, "place")))
            .collect();
        let mut given = cx.standing();
        for (variable, ids) in [("Who", people), ("Thing", things)] {
            ids.get(agenda.dice.below(ids.len()))
                .into_iter()
                .for_each(|id| given.set(variable, (*id).into()));
        }
        if let Some(choice) = agenda.fresh_for(cx, "idle", || vec![given]) {
            let fit = (20 - cx.distance(&choice.behaviour)).max(-40);
            let reason = format!("{} suits its mood", choice.behaviour.id);
            agenda.propose(Proposal { choice, answers: None, fit, mark: Term::TRUE, reason });
        }
    }
}
