//! Whom an interview or the network covers, and when.

use troupe_logic::{Bindings, Knowledge, Name, Query};

use super::Schedule;

/// The variable that stands for a person in `among`.
pub(super) const WHO: &str = "Who";

#[derive(Debug)]
pub(crate) struct Sample {
    pub schedule: Schedule,
    /// With none, it covers everybody.
    pub who: Vec<Name>,
    /// A condition that each must meet, and its text.
    pub among: Option<(Query, String)>,
}

impl Sample {
    pub(super) fn covers(&self, person: &Name, knowledge: Knowledge<'_>) -> Result<bool, String> {
        match &self.among {
            _ if !self.who.is_empty() && !self.who.contains(person) => Ok(false),
            Some((among, _)) => {
                knowledge.holds(among, &Bindings::default().with(WHO, person)).map_err(|why| why.to_string())
            }
            None => Ok(true),
        }
    }
}
