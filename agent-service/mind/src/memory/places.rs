//! The annotation cache: a place that has not changed since the last visit is not fetched again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_logic::Term;
use troupe_model::{Annotation, Answer, ByName, Id, Question, Tick};

use crate::memory::beliefs::Beliefs;

/// Past this many, the place visited longest ago is forgotten.
const MAX_PLACES: usize = 32;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Places {
    known: ByName<Known>,
    /// The place that has been asked about and not yet answered for.
    pub asking: Option<Id>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Known {
    version: Option<i64>,
    visited: Tick,
    annotations: Vec<Arc<Annotation>>,
}

/// `here` is the mind's whereabouts.
fn published(beliefs: &Beliefs, here: &Id) -> Option<i64> {
    *beliefs.derived.published.get_or_init(|| beliefs.facts().value("annotated", here)?.as_int())
}

impl Places {
    pub fn annotations(&self, place: Option<&Id>) -> &[Arc<Annotation>] {
        place.and_then(|place| self.known.get(place)).map_or(&[], |known| &known.annotations)
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Arc<Annotation>> {
        self.known.values_mut().flat_map(|known| &mut known.annotations)
    }

    /// Whether what is known of its present `place` is current. If not, `ask` is given a question, once.
    pub fn visit(&mut self, beliefs: &Beliefs, place: &Id, now: Tick, ask: impl FnOnce(Question)) -> bool {
        if let Some(known) =
            self.known.get_mut(place).filter(|known| known.version == published(beliefs, place))
        {
            known.visited = now;
            return true;
        }
        if self.asking.is_none() {
            self.asking = Some(place.clone());
            ask(Term::new("annotations", [place.into()]));
        }
        false
    }

    pub fn learn(&mut self, beliefs: &Beliefs, me: &Id, answer: &Answer) {
        let ("annotations", [Term::Atom(place)]) = answer.question.parts() else { return };
        self.asking = None;
        // An answer about a place that it has since left is empty, and not the truth.
        if beliefs.whereabouts(me) == Some(place) {
            if self.known.len() >= MAX_PLACES
                && let Some(oldest) = self.known.iter().min_by_key(|(_, known)| known.visited)
            {
                self.known.remove(&oldest.0.clone());
            }
            // Answers come in order with events, so this is the version that was answered for.
            let version = published(beliefs, place);
            self.known.insert(
                place.clone(),
                Known { version, visited: Tick(0), annotations: answer.annotations.clone() },
            );
        }
    }
}
