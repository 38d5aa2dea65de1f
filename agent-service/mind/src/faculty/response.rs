//! Answers events, with the place's responses or the character's own.

use troupe_logic::{Name, Term};

use super::Faculty;
use crate::attention::Aim;
use crate::{Agenda, Context, Persona, Proposal};

pub(super) struct Response;

impl Faculty for Response {
    fn name(&self) -> Name {
        Name::fixed("response")
    }

    fn period(&self, _: &Persona) -> u32 {
        1
    }

    /// One answer to each stimulus: the response that describes it most closely. Among equals the
    /// place's come first, then the character's own, then the stock's, each as written.
    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        for stimulus in cx.stimuli {
            let lent = cx.annotated("response").flat_map(|annotation| &annotation.behaviours);
            let fitting = lent.chain(cx.persona.repertoire.responses()).filter_map(|response| {
                let fits = response.on.iter().filter_map(|trigger| stimulus.fit(trigger, &stimulus.bindings));
                let (closeness, bindings) =
                    fits.max_by_key(|(closeness, _)| *closeness).filter(|_| cx.suits(response))?;
                Some((closeness, cx.ready(response, &bindings)?))
            });
            let Some((closeness, choice)) = fitting.min_by_key(|(closeness, _)| -closeness) else { continue };
            let reason = format!("{} answers event {}", choice.behaviour.id, stimulus.seq);
            let fit = closeness + if stimulus.aim == Aim::Me { 100 } else { 0 };
            agenda.propose(Proposal { choice, answers: Some(stimulus.seq), fit, mark: Term::TRUE, reason });
            // The oldest is answered first, and the rest keep until it has been.
            if stimulus.aim == Aim::Me {
                break;
            }
        }
    }
}
