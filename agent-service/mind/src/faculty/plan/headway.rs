//! How near a character is to attaining a goal, for a dry run.

use troupe_logic::Name;
use troupe_model::headway::{Headway, Stage};

use super::{Planning, traits};
use crate::cycle::Context;

impl Planning {
    pub(super) fn measure(&self, cx: &Context<'_>, name: &Name) -> Option<Headway> {
        if let Some((tick, was_planned)) = self.attained.get(name) {
            let idle =
                || format!("What it wants was so already at tick {tick}, before it had planned for it.");
            return Some(if *was_planned { Headway::done() } else { Headway::new(Stage::Condition, idle()) });
        }
        let (_, goal, importance) = traits::goals(cx).find(|(other, ..)| *other == name)?;
        let verdicts = self.verdicts(cx, name);
        let why = verdicts.into_iter().find(|verdict| verdict.behaviour.starts_with("goal."))?.why;
        if importance <= 0 {
            return Some(Headway::new(Stage::Role, why));
        } else if let Some((index, goal)) = cx.knowledge().unmet(&goal.when, &cx.bindings()) {
            return Some(Headway {
                nearness: index as i64,
                goal: Some(goal),
                ..Headway::new(Stage::Condition, why)
            });
        }
        // A plan that is stuck says what it lacks, which is more use than a search that is under way.
        let held = self.plans.iter().find(|held| held.pursues(cx.me, name));
        let goal = held.filter(|held| held.is_blocked()).and_then(|held| held.plan.missing.first()).cloned();
        let nearness = match held {
            None => 0,
            Some(held) if held.is_searching() => 1,
            Some(_) => 2,
        };
        Some(Headway { nearness, goal, ..Headway::new(Stage::Failed, why) })
    }
}
