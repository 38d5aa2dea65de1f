//! A mind as stored: JSON, in named sections that each carry a version.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use troupe_logic::Name;
use troupe_model::is_default;

use super::{Identity, Mind};
use crate::faculty::{Faculty, migration, read_section};
use crate::memory::Memory;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<State> {
    format: u32,
    #[serde(default = "BTreeMap::new")]
    sections: BTreeMap<Name, (u32, State)>,
}

#[derive(Debug, thiserror::Error)]
pub enum RestoreError {
    #[error("its checkpoint is damaged, or was made by another kind of mind: {0}")]
    Damaged(#[from] serde_json::Error),
    #[error("its checkpoint has format {0}, which needs a newer Troupe")]
    Newer(u32),
    #[error("the section \"{0}\" of its checkpoint cannot be read: {1}")]
    Section(Name, String),
}

fn unless_default<T: Default + PartialEq + Serialize>(
    state: &T,
) -> Option<serde_json::Result<Box<RawValue>>> {
    (!is_default(state)).then(|| to_raw_value(state))
}

impl Mind {
    /// The sections of a checkpoint that belong to no faculty, and whose names no faculty may have.
    pub const OWN_SECTIONS: &str = "absences affect attention beliefs bonds calendar constraints conversations edits \
        enquiries episodes exchanges history places relationships will";

    pub fn checkpoint(&self) -> Result<Vec<u8>, serde_json::Error> {
        let Memory {
            beliefs,
            affect,
            places,
            attention,
            history,
            enquiries,
            constraints,
            conversations,
            relationships,
            episodes,
            bonds,
            calendar,
            exchanges,
            edits,
            absences,
            shared,
            percepts: _,
        } = &self.memory;
        let own = [
            ("beliefs", to_raw_value(beliefs)?),
            ("affect", to_raw_value(affect)?),
            ("places", to_raw_value(places)?),
            ("attention", to_raw_value(attention)?),
            ("history", to_raw_value(history)?),
            ("enquiries", to_raw_value(enquiries)?),
            ("constraints", to_raw_value(constraints)?),
            ("edits", to_raw_value(edits)?),
            ("will", to_raw_value(&self.cycle)?),
        ];
        let mut sections: BTreeMap<Name, _> =
            own.into_iter().map(|(name, state)| (name.into(), (1, state))).collect();
        let optional = [
            ("absences", (!absences.is_empty()).then(|| to_raw_value(absences))),
            ("conversations", unless_default(conversations)),
            ("relationships", unless_default(relationships)),
            ("episodes", unless_default(episodes)),
            ("bonds", unless_default(bonds)),
            ("calendar", unless_default(calendar)),
            ("exchanges", unless_default(exchanges)),
        ];
        for (name, state) in optional {
            if let Some(state) = state {
                sections.insert(name.into(), (1, state?));
            }
        }
        for shared in &shared.0 {
            sections.insert(shared.name(), (1, to_raw_value(&shared.save()?)?));
        }
        for faculty in &self.faculties {
            if let Some((version, state)) = faculty.save() {
                sections.insert(faculty.name(), (version, to_raw_value(&state)?));
            }
        }
        serde_json::to_vec(&Stored { format: FORMAT, sections })
    }

    /// The same mind again. `faculties` are new ones of the same kinds, which take the state that its own save.
    pub(crate) fn copy(&self, mut faculties: Vec<Box<dyn Faculty>>) -> Self {
        for (own, new) in self.faculties.iter().zip(&mut faculties) {
            if let Some(Err(why)) = own.save().map(|(version, state)| new.restore(version, state)) {
                panic!("the {} faculty cannot restore what it has saved: {why}", own.name());
            }
        }
        let Identity { id, definitions, persona, wording_offset, failure: _ } = &self.identity;
        let (id, definitions, persona) = (id.clone(), definitions.clone(), persona.clone());
        Self {
            identity: Identity {
                id,
                definitions,
                persona,
                wording_offset: *wording_offset,
                failure: None.into(),
            },
            memory: self.memory.clone(),
            cycle: self.cycle.clone(),
            faculties,
            questions: self.questions.clone(),
            decision_log: self.decision_log.clone(),
            ..*self
        }
    }

    /// A section that is missing starts afresh. One that nothing here can read is an error, since
    /// the next checkpoint would lose it.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<(), RestoreError> {
        let mut stored: Stored<Value> = serde_json::from_slice(checkpoint)?;
        if stored.format != FORMAT {
            return Err(RestoreError::Newer(stored.format));
        }
        migration::upgrade(&mut stored.sections);
        for (name, (version, state)) in stored.sections {
            let memory = &mut self.memory;
            let restored = match name.as_str() {
                "beliefs" => read_section(1, version, state).map(|section| memory.beliefs = section),
                "affect" => read_section(1, version, state).map(|section| memory.affect = section),
                "places" => read_section(1, version, state).map(|section| memory.places = section),
                "attention" => read_section(1, version, state).map(|section| memory.attention = section),
                "history" => read_section(1, version, state).map(|section| memory.history = section),
                "enquiries" => read_section(1, version, state).map(|section| memory.enquiries = section),
                "constraints" => read_section(1, version, state).map(|section| memory.constraints = section),
                "conversations" => {
                    read_section(1, version, state).map(|section| memory.conversations = section)
                }
                "relationships" => {
                    read_section(1, version, state).map(|section| memory.relationships = section)
                }
                "episodes" => read_section(1, version, state).map(|section| memory.episodes = section),
                "bonds" => read_section(1, version, state).map(|section| memory.bonds = section),
                "calendar" => read_section(1, version, state).map(|section| memory.calendar = section),
                "exchanges" => read_section(1, version, state).map(|section| memory.exchanges = section),
                "edits" => read_section(1, version, state).map(|section| memory.edits = section),
                "absences" => read_section(1, version, state).map(|section| memory.absences = section),
                "will" => read_section(1, version, state).map(|section| self.cycle = section),
                _ if let Some(shared) = memory.shared.0.iter_mut().find(|shared| shared.name() == name) => {
                    read_section(1, version, state)
                        .and_then(|state| shared.restore(state).map_err(|error| error.to_string()))
                }
                _ => match self.faculties.iter_mut().find(|faculty| faculty.name() == name) {
                    Some(faculty) => faculty.restore(version, state),
                    None => Err("this host has no such faculty".into()),
                },
            };
            restored.map_err(|why| RestoreError::Section(name, why))?;
        }
        Ok(())
    }
}
