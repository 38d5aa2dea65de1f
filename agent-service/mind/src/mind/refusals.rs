//! Decides how a behaviour goes on once the world has refused one of its acts.

use troupe_logic::Term;
use troupe_model::{Step, Tick};

use super::Mind;
use crate::cycle::executor::Run;
use crate::cycle::routes::{self, Crossing};

impl Mind {
    /// Sends `run` another way, or back to how it was `before` to try again, or else ends it. Returns whether it has
    /// failed. `act` is what was refused, if that may have been a step through an exit.
    pub(super) fn recover(
        &mut self,
        run: &mut Run,
        before: Option<Box<Run>>,
        act: Option<&Term>,
        now: Tick,
    ) -> bool {
        let cx = self.identity.context(&self.memory, now);
        // There is none if the door has changed since the act was chosen, which says nothing against the exit.
        let crossing = act.and_then(|act| Crossing::tried_by(&cx, act));
        let beyond = crossing.filter(Crossing::is_barred).and_then(|crossing| crossing.beyond());
        let refusal =
            crossing.map(|crossing| (crossing.record(), crossing.was_refused(), crossing.complaint(&cx)));
        if let Some((record, ..)) = &refusal {
            self.memory.history.record(record, now);
        }
        let (cx, goal) = (self.identity.context(&self.memory, now), act.and(run.destination()));
        if goal.is_some_and(|goal| routes::has_other_way(&cx, goal)) {
            return false;
        }
        // A faculty may travel a step at a time, with no journey.
        let is_travelling = goal.is_some() || beyond.is_some_and(|place| !routes::has_other_way(&cx, &place));
        match (before, refusal.filter(|_| is_travelling)) {
            (Some(before), Some((_, is_repeat, complaint))) if goal.is_some() => {
                run.set_back(*before, (!is_repeat).then_some(complaint))
            }
            (Some(before), _) => run.set_back(*before, Some(Step::call("thwarted"))),
            (None, Some((_, is_repeat, complaint)))
                if !run.is_engaged() && (!is_repeat || run.is_awaited) =>
            {
                run.end_with(complaint);
                return true;
            }
            (None, _) => run.abandon(),
        }
        run.is_over()
    }
}
