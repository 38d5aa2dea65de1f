//! The story's facts, kept up while a run is played.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use troupe_logic::{Facts, Name};
use troupe_model::Event;

use super::story_facts::{STORY_FACTS, tell};

/// The predicates that outlast their events, and those that do not.
static NAMES: LazyLock<[BTreeSet<Name>; 2]> = LazyLock::new(|| {
    let names = |is_passing| STORY_FACTS.iter().filter(move |fact| fact.is_passing == is_passing);
    [false, true].map(|is_passing| names(is_passing).map(|fact| fact.name.into()).collect())
});

#[derive(Clone, Default)]
pub(crate) struct StorySoFar {
    /// Such as `has_done`.
    pub lasting: Facts,
    last_tick: Vec<Arc<Event>>,
}

impl StorySoFar {
    pub fn begin_tick(&mut self) {
        self.last_tick.clear();
    }

    pub fn tell(&mut self, event: &Arc<Event>) {
        tell(event, &NAMES[0], &mut self.lasting);
        self.last_tick.push(event.clone());
    }

    /// For each event of the last tick, the facts that held only of it, such as `did`.
    pub fn passing(&self) -> impl Iterator<Item = Facts> {
        self.last_tick.iter().map(|event| {
            let mut facts = Facts::default();
            tell(event, &NAMES[1], &mut facts);
            facts
        })
    }
}
