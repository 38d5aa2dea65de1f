//! A mind as stored: JSON, in named sections that each carry a version.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::to_raw_value;
use troupe_logic::Name;

use super::{Memory, Mind};
use crate::faculty::first_version;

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

impl Mind {
    pub fn checkpoint(&self) -> Result<Vec<u8>, serde_json::Error> {
        let Memory {
            beliefs, affect, places, attention, history, enquiries, constraints, ledger, edits, ..
        } = &self.memory;
        let own = [
            ("beliefs", to_raw_value(beliefs)?),
            ("affect", to_raw_value(affect)?),
            ("places", to_raw_value(places)?),
            ("attention", to_raw_value(attention)?),
            ("history", to_raw_value(history)?),
            ("enquiries", to_raw_value(enquiries)?),
            ("constraints", to_raw_value(constraints)?),
            ("ledger", to_raw_value(ledger)?),
            ("edits", to_raw_value(edits)?),
            ("will", to_raw_value(&self.will)?),
        ];
        let mut sections: BTreeMap<Name, _> =
            own.into_iter().map(|(name, state)| (name.into(), (1, state))).collect();
        if !self.memory.absences.is_empty() {
            sections.insert("absences".into(), (1, to_raw_value(&self.memory.absences)?));
        }
        for faculty in &self.faculties {
            if let Some((version, state)) = faculty.save() {
                sections.insert(faculty.name(), (version, to_raw_value(&state)?));
            }
        }
        serde_json::to_vec(&Stored { format: FORMAT, sections })
    }

    /// A section that is missing starts afresh. One that nothing here can read is an error, since
    /// the next checkpoint would lose it.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<(), RestoreError> {
        let stored: Stored<Value> = serde_json::from_slice(checkpoint)?;
        if stored.format != FORMAT {
            return Err(RestoreError::Newer(stored.format));
        }
        for (name, (version, state)) in stored.sections {
            let memory = &mut self.memory;
            let restored = match name.as_str() {
                "beliefs" => first_version(version, state).map(|section| memory.beliefs = section),
                "affect" => first_version(version, state).map(|section| memory.affect = section),
                "places" => first_version(version, state).map(|section| memory.places = section),
                "attention" => first_version(version, state).map(|section| memory.attention = section),
                "history" => first_version(version, state).map(|section| memory.history = section),
                "enquiries" => first_version(version, state).map(|section| memory.enquiries = section),
                "constraints" => first_version(version, state).map(|section| memory.constraints = section),
                "ledger" => first_version(version, state).map(|section| memory.ledger = section),
                "edits" => first_version(version, state).map(|section| memory.edits = section),
                "absences" => first_version(version, state).map(|section| memory.absences = section),
                "will" => first_version(version, state).map(|section| self.will = section),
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
