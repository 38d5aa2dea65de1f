//! A mind as stored: JSON, in named sections that each carry a version.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use troupe_logic::Name;

use super::Mind;
use crate::faculty::first_version;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    #[serde(default)]
    sections: BTreeMap<Name, (u32, Value)>,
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
        let memory = &self.memory;
        let own = [
            ("beliefs", serde_json::to_value(&memory.beliefs)?),
            ("affect", serde_json::to_value(&memory.affect)?),
            ("places", serde_json::to_value(&memory.places)?),
            ("attention", serde_json::to_value(&memory.attention)?),
            ("history", serde_json::to_value(&memory.history)?),
            ("enquiries", serde_json::to_value(&memory.enquiries)?),
            ("constraints", serde_json::to_value(&memory.constraints)?),
            ("ledger", serde_json::to_value(&memory.ledger)?),
            ("edits", serde_json::to_value(&memory.edits)?),
            ("will", serde_json::to_value(&self.will)?),
        ];
        let faculties = self.faculties.iter().filter_map(|faculty| Some((faculty.name(), faculty.save()?)));
        let sections =
            own.into_iter().map(|(name, state)| (name.into(), (1, state))).chain(faculties).collect();
        serde_json::to_vec(&Stored { format: FORMAT, sections })
    }

    /// A section that is missing starts afresh. One that nothing here can read is an error, since
    /// the next checkpoint would lose it.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<(), RestoreError> {
        let stored: Stored = serde_json::from_slice(checkpoint)?;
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
