//! The lessons that a mind has had, and which it follows where they disagree.
//!
//! The learning faculty adds to it, and the duty faculty acts on it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_logic::Name;
use troupe_model::Id;

use super::{Duty, DutyKeys, DutySpec};
use crate::character::Persona;
use crate::cycle::Context;
use crate::memory::Shared;

/// A pupil who has had this many in one story turns down any more.
const MAX_LESSONS: usize = 64;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct LearnedDuties {
    /// The oldest first.
    learned: Vec<Arc<Duty>>,
    /// The concepts that it has been told to forget. Their duties in its file no longer count.
    forgotten: BTreeSet<Name>,
}

/// A lesson counts for its teacher's status, and for each of the pupil's values that it appeals to. One that does not
/// fit this world counts for less than any that does.
fn weight(cx: &Context<'_>, duty: &Duty) -> (bool, i64) {
    let values = duty.appeals_to.iter().filter_map(|value| cx.persona.keys::<DutyKeys>().values.get(value));
    let status = duty.taught.as_ref().map_or_else(|| cx.beliefs.status(cx.me), |taught| taught.status);
    (duty.fits(cx), values.chain([&status]).copied().map(i64::from).sum())
}

/// A teacher's later word on a concept takes the place of their earlier one.
fn replaces(later: &Duty, earlier: &Duty) -> bool {
    later.concept == earlier.concept && later.teacher() == earlier.teacher()
}

impl Shared for LearnedDuties {
    fn name(&self) -> Name {
        Name::fixed("ledger")
    }

    fn copy(&self) -> Box<dyn Shared> {
        Box::new(self.clone())
    }

    fn save(&self) -> serde_json::Result<Value> {
        serde_json::to_value(self)
    }

    fn restore(&mut self, state: Value) -> serde_json::Result<()> {
        serde_json::from_value(state).map(|restored| *self = restored)
    }
}

impl LearnedDuties {
    pub fn of<'a>(cx: &Context<'a>) -> &'a Self {
        cx.shared.get()
    }

    pub fn lessons<'a>(&'a self, persona: &'a Persona) -> impl Iterator<Item = &'a Arc<Duty>> {
        let brought = persona.keys::<DutyKeys>().duties.iter().filter(|duty| {
            !self.forgotten.contains(&duty.concept) && !self.learned.iter().any(|later| replaces(later, duty))
        });
        brought.chain(&self.learned)
    }

    /// The weightiest lesson for each concept. Of equals, the first stands.
    pub fn followed<'a>(&'a self, cx: &Context<'a>) -> Vec<&'a Arc<Duty>> {
        let mut followed: IndexMap<&Name, &Arc<Duty>> = IndexMap::new();
        for duty in self.lessons(cx.persona) {
            let best = followed.entry(&duty.concept).or_insert(duty);
            if !Arc::ptr_eq(duty, best) && weight(cx, duty) > weight(cx, best) {
                *best = duty;
            }
        }
        followed.into_values().collect()
    }

    /// The lesson for that concept that it follows now, and whether `new` would be followed instead.
    pub fn rival<'a>(&'a self, cx: &Context<'a>, new: &Duty) -> Option<(&'a Duty, bool)> {
        let others = self.lessons(cx.persona).filter(|old| old.concept == new.concept && !replaces(new, old));
        let best = others.filter(|old| old.fits(cx)).min_by_key(|old| -weight(cx, old).1)?;
        Some((best, weight(cx, new) > weight(cx, best)))
    }

    /// What the teacher of `new` has taught it of the same concept in this story.
    pub fn earlier(&self, new: &Duty) -> Option<&Duty> {
        self.learned.iter().find(|old| replaces(new, old)).map(AsRef::as_ref)
    }

    pub fn has_forgotten(&self, concept: &Name) -> bool {
        self.forgotten.contains(concept)
    }

    pub fn withdraw(&mut self, concept: &Name, teacher: &Id) {
        self.learned
            .retain(|duty| duty.concept != *concept || duty.teacher().is_none_or(|(by, _)| by != teacher));
    }

    pub fn was_taught(&self, persona: &Persona, role: &Name) -> bool {
        self.lessons(persona).any(|duty| duty.role == *role && duty.taught.is_some())
    }

    pub fn has_room_for(&self, new: &Duty) -> bool {
        self.learned.iter().filter(|old| !replaces(new, old)).count() < MAX_LESSONS
    }

    pub fn learn(&mut self, duty: Arc<Duty>) {
        self.learned.retain(|old| !replaces(&duty, old));
        self.learned.push(duty);
    }

    pub fn concepts<'a>(&'a self, persona: &'a Persona) -> BTreeSet<&'a str> {
        self.lessons(persona).map(|duty| duty.concept.as_str()).collect()
    }

    pub fn forget(&mut self, persona: &Persona, concept: &Name) {
        self.learned.retain(|duty| duty.concept != *concept);
        if self.forgotten.len() < MAX_LESSONS
            || persona.keys::<DutyKeys>().duties.iter().any(|duty| duty.concept == *concept)
        {
            self.forgotten.insert(concept.clone());
        }
    }

    /// As a character's file would have them.
    pub fn written(&self, cx: &Context<'_>) -> IndexMap<Name, DutySpec> {
        let (definitions, persona) = (cx.definitions, cx.persona);
        let mut lessons: BTreeMap<&Name, Vec<&Arc<Duty>>> = BTreeMap::new();
        for duty in self.lessons(persona) {
            lessons.entry(&duty.concept).or_default().push(duty);
        }
        let followed = self.followed(cx).into_iter().map(|duty| {
            let others = lessons[&duty.concept].iter().filter(|other| !Arc::ptr_eq(other, duty));
            let overruled = others.map(|other| other.spec(definitions)).collect();
            (duty.concept.clone(), DutySpec { overruled, ..duty.spec(definitions) })
        });
        followed.collect()
    }
}
