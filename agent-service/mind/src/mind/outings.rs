//! Keeps the daily routine from pulling a character back while something else is taking it somewhere.

use troupe_logic::Term;
use troupe_model::Event;

use super::{Mind, Note};
use crate::cycle::agenda::Candidate;
use crate::cycle::choice::is_routine;
use crate::cycle::executor::Run;
use crate::cycle::{Agenda, Context};
use crate::faculty::described;

const ON_AN_OUTING: &str = "the routine waits for what is taking the character elsewhere";

impl Mind {
    /// Notes which behaviour or faculty has brought the character here, and gives up what belongs to the place that
    /// it has left. `note` is that of `event`, and has yet to be applied.
    pub(super) fn follow_movement(&mut self, event: &Event, note: &mut Note) {
        let faculty_of = |run: &Run| self.faculties.iter().find(|faculty| faculty.name() == run.faculty);
        let persists = faculty_of(&note.run).is_some_and(|faculty| faculty.persists(&note.run.mark));
        if !event.classes.iter().any(|class| class == "movement") {
            // The work that it came for has begun.
            self.cycle.led_by.take_if(|leader| persists && *leader == note.run.faculty);
            return;
        }
        note.run.has_set_out = true;
        self.cycle.led_by = (!persists && note.run.is_over()).then(|| note.run.faculty.clone());
        let is_local = |run: &Run| {
            run.id != note.run.id && faculty_of(run).is_some_and(|faculty| faculty.is_local(&run.mark))
        };
        for left in self.cycle.runs.extract_if(.., |run| is_local(run)) {
            let cx = self.identity.context(&self.memory, event.tick);
            let why = format!(
                "{} was taken out of its place by {}. Raise its `binding`, or leave out its `in`.",
                cx.name(),
                described(&cx, &note.run.behaviour)
            );
            self.decision_log.keep_ending(&left.behaviour, Some(why));
        }
    }

    /// Rules out the routine while a behaviour has left a place or is about to, and while a faculty has an errand.
    pub(super) fn hold_back_routine(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let is_held = |candidate: &Candidate| is_routine(cx, &candidate.behaviour);
        let is_away = |deed: Term| match deed.parts() {
            ("go_to", [Term::Atom(goal)]) => {
                !cx.beliefs.in_view().contains(goal) && cx.beliefs.whereabouts(cx.me) != Some(goal)
            }
            _ => false,
        };
        if !agenda.candidates.iter().any(is_held) {
            return;
        }
        let is_outing =
            |run: &Run| !is_routine(cx, &run.behaviour) && (run.has_set_out || run.deeds().any(is_away));
        let mut errands = self
            .faculties
            .iter()
            .map(|own| own.has_errand(cx, agenda, self.cycle.led_by == Some(own.name())));
        if self.cycle.runs.iter().any(is_outing) || errands.any(|has_errand| has_errand) {
            agenda.rule_out(ON_AN_OUTING, |candidate| !is_held(candidate));
        }
    }
}
