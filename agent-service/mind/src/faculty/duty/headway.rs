//! How near a character is to doing a duty, for a dry run.

use troupe_logic::{Fact, Facts, Knowledge, Name, Term};
use troupe_model::Id;
use troupe_model::headway::{Headway, Stage};

use super::definition::USUAL_REST_TICKS;
use super::{Duties, Hindrance, work};
use crate::cycle::Context;

impl Duties {
    /// Says so if the theory still holds of a thing whose job is done. A duty with its own `rest` is meant to recur.
    pub(super) fn left_undone(&self, cx: &Context<'_>, concept: &str) -> Option<String> {
        let duty = work::followed_duties(cx).into_iter().find(|duty| duty.concept == concept)?;
        let is_done = |thing: &&Id| {
            self.recent.last(&Term::new("job", [(&duty.concept).into(), (*thing).into()])).is_some()
        };
        let thing =
            work::instances(cx, duty).into_iter().find(is_done).filter(|_| duty.rest == USUAL_REST_TICKS)?;
        Some(format!(
            "`{concept}({thing})` still holds when the job is done, so {} will do it again every {USUAL_REST_TICKS} ticks. \
             Have its steps make the theory false, or give it another `rest` if it is meant to recur.",
            cx.name()
        ))
    }

    pub(super) fn measure(&self, cx: &Context<'_>, world: &Facts, concept: &Name) -> Option<Headway> {
        let duty = work::followed_duties(cx).into_iter().find(|duty| duty.concept == *concept)?;
        let why = self.verdicts(cx, concept).into_iter().next()?.why;
        if work::active_duties(cx).iter().all(|active| active.concept != *concept) {
            let goal = Some(Term::new("role", [cx.me.into(), (&duty.role).into()]));
            return Some(Headway { goal, ..Headway::new(Stage::Role, why) });
        }
        let jobs =
            work::instances(cx, duty).into_iter().map(|thing| match work::choice_for(cx, duty, thing) {
                Ok(_) => Stage::Possible,
                Err(Hindrance::Condition) => Stage::Condition,
                Err(_) => Stage::Hindered,
            });
        if let Some(stage) = jobs.max() {
            return Some(Headway::new(stage, why));
        }
        let (theory, query) = duty.test(cx.definitions);
        let knowledge = Knowledge { theory, facts: world, gauges: cx };
        let mut unseen = world.all("in", 2).iter().filter_map(Fact::subject).filter(|thing| {
            cx.facts().value("in", thing).is_none()
                && matches!(knowledge.first(query, &cx.bindings().with("Thing", *thing)), Ok(Some(_)))
        });
        Some(match unseen.next() {
            Some(thing) => {
                let advice = if duty.rounds {
                    ""
                } else {
                    " With `rounds = true`, a character goes looking for work."
                };
                let why =
                    format!("`{concept}({thing})` holds, but {} never sees that thing.{advice}", cx.name());
                Headway::new(Stage::Unperceived, why)
            }
            None => Headway {
                nearness: cx.in_view("thing").count() as i64,
                ..Headway::new(Stage::Unprompted, why)
            },
        })
    }
}
