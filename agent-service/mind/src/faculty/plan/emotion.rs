//! Emotions as appraisals of plans, from a goal's importance, its chance of success and who is to blame.

use serde::{Deserialize, Serialize};
use troupe_model::{Id, MoodPurpose};

use super::talk::Changes;
use super::traits;
use super::{HeldPlan, Planning};
use crate::cycle::Context;
use crate::faculty::Upshot;
use crate::memory::relationships::Relationships;

/// How long a triumph counts in an appraisal. The mood that it leaves fades by itself.
const JOY_TICKS: u64 = 60;

/// Each from 0 to 100.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Emotions {
    hope: i32,
    fear: i32,
    joy: i32,
    distress: i32,
    anger: i32,
}

impl Emotions {
    fn of_goal(importance: i32, chance: i32, is_blamed: bool) -> Self {
        let at_risk = importance * (100 - chance) / 100;
        Self {
            hope: importance * chance / 100,
            // What has already gone wrong is no longer feared. Worry over a plan is milder than fright.
            fear: if is_blamed { 0 } else { at_risk / 2 },
            joy: 0,
            distress: if chance <= STUCK { at_risk / 2 } else { 0 },
            anger: if is_blamed { at_risk } else { 0 },
        }
    }

    /// The stronger of each.
    fn with(self, other: Self) -> Self {
        Self {
            hope: self.hope.max(other.hope),
            fear: self.fear.max(other.fear),
            joy: self.joy.max(other.joy),
            distress: self.distress.max(other.distress),
            anger: self.anger.max(other.anger),
        }
    }

    pub fn named(self) -> [(&'static str, i32); 5] {
        [
            ("hope", self.hope),
            ("fear", self.fear),
            ("joy", self.joy),
            ("distress", self.distress),
            ("anger", self.anger),
        ]
    }
}

/// A plan's chance of success, in per cent, when it has no way forward.
const STUCK: i32 = 10;

impl Planning {
    fn chance(&self, held: &HeldPlan) -> i32 {
        let is_threatened = || {
            self.plans.iter().any(|other| {
                other.is_intended()
                    && other.plan.author != held.plan.author
                    && other.plan.threatens(&held.plan)
            })
        };
        let awaits_favour =
            held.is_own(&held.plan.author) && !held.is_promised && held.helper(&held.plan.author).is_some();
        match () {
            () if held.is_broken || held.is_blocked() => STUCK,
            () if !held.plan.is_complete || awaits_favour => 40,
            () if is_threatened() => 45,
            () if held.is_frozen => 90,
            () => 80,
        }
    }

    /// What `who` would feel about one plan. For anybody else it is a guess, from what they have told.
    pub(super) fn appraise(
        &self,
        cx: &Context<'_>,
        relationships: &Relationships,
        held: &HeldPlan,
        who: &Id,
    ) -> Emotions {
        let chance = self.chance(held);
        let felt = match who == cx.me {
            true => Vec::from_iter(self.wanted(cx).filter(|(goal, _)| held.pursues(who, goal)).map(
                |(goal, importance)| {
                    Emotions::of_goal(importance, chance, relationships.blames_for(goal, cx.now))
                },
            )),
            false => {
                let aims = held
                    .plan
                    .aims
                    .iter()
                    .filter(|aim| aim.who == *who && (held.is_frozen || !held.is_offered));
                aims.map(|aim| Emotions::of_goal(aim.importance, chance, held.is_broken)).collect()
            }
        };
        felt.into_iter().fold(Emotions::default(), Emotions::with)
    }

    pub(super) fn overall(&self, cx: &Context<'_>, relationships: &Relationships, who: &Id) -> Emotions {
        let is_triumph = |goal| {
            self.attained
                .get(goal)
                .is_some_and(|(when, was_planned)| *was_planned && cx.now.since(*when) < JOY_TICKS)
        };
        let joy = traits::goals(cx)
            .filter(|(goal, ..)| who == cx.me && is_triumph(*goal))
            .map(|(.., importance)| importance)
            .max();
        let start = Emotions { joy: joy.unwrap_or(0), ..Emotions::default() };
        self.plans.iter().map(|held| self.appraise(cx, relationships, held, who)).fold(start, Emotions::with)
    }

    /// Moves the mood by the change in its appraisal since last time.
    pub(super) fn feel(&mut self, cx: &Context<'_>, changes: &mut Changes<'_>) {
        let now = self.overall(cx, &changes.relationships(cx), cx.me);
        let before = std::mem::replace(&mut self.felt, now);
        // Joy, distress and anger are left to fade. Hope and fear follow the prospects both ways.
        let rise = |now: i32, before: i32| (now - before).max(0);
        let relief = rise(before.distress, now.distress) / 2;
        let moved = [
            (MoodPurpose::PLAN_HOPE, now.hope - before.hope),
            (MoodPurpose::PLAN_FEAR, now.fear - before.fear),
            (MoodPurpose::PLAN_ANGER, rise(now.anger, before.anger)),
            (MoodPurpose::PLAN_JOY, rise(now.joy, before.joy) - rise(now.distress, before.distress) + relief),
        ];
        if now != before {
            let moved = moved.into_iter().filter(|(_, by)| *by != 0);
            changes.upshots.push(Upshot::Feels(cx.definitions.feels(moved)));
        }
    }
}
