//! Puts a logged decision into the form that a portrait shows.

use troupe_model::portrait::{self, Decision};

use super::pack_keys::origin;
use crate::cycle::Context;
use crate::cycle::reasons::brief;
use crate::faculty::Faculty;
use crate::mind::decision_log::{Cause, LoggedDecision};

impl LoggedDecision {
    pub(super) fn portray(&self, cx: &Context<'_>, faculties: &[Box<dyn Faculty>]) -> Decision {
        let candidates = self.candidates.iter().map(|weighed| portrait::Candidate {
            behaviour: weighed.behaviour.clone(),
            faculty: weighed.faculty.clone(),
            rank: weighed.rank,
            energy: weighed.energy,
            is_running: weighed.is_running,
            ruled_out: weighed.ruled_out.map(String::from),
            reason: weighed.reason.clone(),
            cause: weighed.cause.as_deref().map(|cause| match cause {
                Cause::Event(event) => {
                    let understood =
                        event.meaning.as_ref().map(|meaning| format!(" (understood as {meaning})"));
                    format!(
                        "event {} at tick {}: {}{}",
                        event.seq,
                        event.tick,
                        event.text,
                        understood.unwrap_or_default()
                    )
                }
                Cause::Noticed(tick, act) => format!("{act}, noticed at tick {tick}"),
                Cause::Direction(direction, whence) => format!("the direction \"{direction}\" from {whence}"),
            }),
            origin: origin(cx, faculties, &weighed.behaviour),
        });
        let (event, winner) =
            (self.result.iter().flatten().next(), self.winner.map(|index| &self.candidates[index].behaviour));
        Decision {
            tick: self.tick,
            act: self.act.as_ref().map(|(_, act)| brief(act)),
            position: event.map(|(position, _)| *position),
            text: event.map(|(_, text)| text.to_string()),
            refusal: self.result.clone().and_then(Result::err).map(String::from),
            mood: self.mood(cx.definitions),
            candidates: candidates.collect(),
            winner: self.winner,
            calls: self
                .calls
                .iter()
                .filter(|id| Some(*id) != winner)
                .map(|id| origin(cx, faculties, id))
                .collect(),
        }
    }
}
