//! What an attempt at a plan starts from, and what each step costs under the stances in it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_logic::{Facts, Name, Term};
use troupe_model::{ActionSchema, Id, Tick};

use crate::{Aim, Plan, Step};

/// About eight steps.
const SHIRKING: u32 = 80;

/// What it costs to ask a favour: about four steps.
const ASKING: u32 = 40;

/// A wait of this many ticks costs 1, and so one of 50 costs as much as a step.
const TICKS_FOR_A_POINT: u32 = 5;
const LONGEST_WAIT: u32 = 1800;

/// How one character treats another's plans when it makes its own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    /// It protects its own plan, and ignores the harm.
    Rude,
    /// It lets the other's plan go first, and undoes nothing of it.
    Meek,
    /// It seeks a joint plan that meets both goals.
    #[default]
    Fair,
    /// It adds steps of its own for the other's goal.
    Helpful,
    /// It gives the other steps.
    Authoritative,
}

impl Stance {
    pub const NAMES: [&str; 5] = ["rude", "meek", "fair", "helpful", "authoritative"];
    const ALL: [Self; 5] = [Self::Rude, Self::Meek, Self::Fair, Self::Helpful, Self::Authoritative];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|stance| stance.name() == name)
    }
}

/// All that an attempt starts from. It and the number of slices done are enough to resume one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Brief {
    pub me: Id,
    pub facts: Facts,
    pub schemas: Vec<ActionSchema>,
    pub aims: Vec<Aim>,
    /// What it meant to do before, which it would rather keep.
    pub habit: Vec<Step>,
    pub others: Vec<Other>,
    /// It will rely on no step of another's.
    pub is_independent: bool,
    /// Its acts that the world has lately refused, each as a list of the act and where it was tried.
    pub refused: Vec<Term>,
    /// Acts that somebody has named, each with its actor. The plan is then just these, if they would work.
    pub told: Vec<(Id, Term)>,
    #[serde(default)]
    pub now: Tick,
    /// Those whom it may ask to hand something over or to consent, if it cannot manage alone. The nearest is first.
    #[serde(default)]
    pub helpers: Vec<Id>,
    /// The automatic actions that it has waited for in vain. They must be set off afresh.
    #[serde(default)]
    pub missed: Vec<Term>,
    /// The predicates whose lack it has words for. If one is missing, it does not ask why that fails to happen by itself.
    #[serde(default)]
    pub phrased: Vec<Name>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Other {
    pub who: Id,
    pub stance: Stance,
    pub plans: Vec<Plan>,
}

impl Brief {
    pub(super) fn others(&self, stances: &[Stance]) -> impl Iterator<Item = &Other> {
        self.others.iter().filter(move |other| stances.contains(&other.stance))
    }

    /// Those whose plans may be merged with its own.
    pub(super) fn partners(&self) -> impl Iterator<Item = &Other> {
        self.others(&[Stance::Fair, Stance::Helpful, Stance::Authoritative])
    }

    pub(super) fn is_refused(&self, step: &Step) -> bool {
        let place =
            step.when.needs.iter().find(|need| need.name() == "in" && need.subject() == Some(&self.me));
        step.actor == self.me
            && self.refused.iter().filter_map(Term::as_list).any(|refused| {
                refused.first() == Some(&step.act)
                    && place.is_none_or(|place| refused.get(1) == place.args().get(1))
            })
    }

    /// Whether `step` needs the consent of a helper whom it would never meet, and so could not ask.
    pub(super) fn is_unaskable(&self, step: &Step) -> bool {
        let is_met = |who: &Id| {
            self.facts.value("in", who) == self.facts.value("in", &self.me)
                || step.when.needs.iter().any(|need| need.name() == "in" && need.subject() == Some(who))
        };
        step.parties().any(|who| self.helpers.contains(who) && !is_met(who))
    }

    pub(super) fn cost(&self, step: &Step) -> u32 {
        if step.is_automatic() {
            return 1 + step.after.min(LONGEST_WAIT) / TICKS_FOR_A_POINT;
        }
        let resembles = |old: &Step| {
            old.act.parts().0 == step.act.parts().0 && old.act.args().first() == step.act.args().first()
        };
        let their_steps =
            |other: &'_ Other| other.plans.iter().flat_map(|plan| plan.steps.clone()).collect::<Vec<_>>();
        let (usual, is_familiar) =
            match self.others.iter().find(|other| other.who == step.actor && other.who != self.me) {
                Some(other) => (
                    if other.stance == Stance::Authoritative { 6 } else { 12 },
                    their_steps(other).iter().any(|old| old.actor == step.actor && resembles(old)),
                ),
                None => (
                    if self.others(&[Stance::Authoritative]).next().is_some() { 14 } else { 10 },
                    self.habit.iter().any(resembles)
                        || self
                            .others(&[Stance::Helpful])
                            .any(|other| their_steps(other).iter().any(resembles)),
                ),
            };
        // To take somebody along is more of an imposition than to be taken.
        let imposition = u32::from(step.parties().any(|party| *party != step.actor))
            * if step.actor == self.me { 3 } else { 1 };
        // It is not fair to leave the very point of one's own plan to somebody else.
        let is_shirked = !is_familiar
            && self.habit.last().is_some_and(|last| last.act == step.act)
            && self.others(&[Stance::Fair]).any(|other| other.who == step.actor);
        let favours = step.parties().filter(|who| self.helpers.contains(who)).count() as u32;
        // An action that was written for putting a thing somewhere beats merely setting it down.
        let makeshift = u32::from(matches!(step.act.parts().0, "drop" | "put"));
        usual - 3 * u32::from(is_familiar)
            + imposition
            + makeshift
            + SHIRKING * u32::from(is_shirked)
            + ASKING * favours
    }
}
