//! Proves conditions over the world's facts and every mind's memory, for story tests and labs.

use troupe_logic::{Bindings, Gauges, Knowledge, Name, ProofError, Query, Term, Theory};

use super::Sim;

impl Sim {
    /// Each proof of `query` as things stand, by the rules in `theory`. A goal such as `believes(Who, Claim)` reads
    /// the memory of each of Troupe's own minds.
    pub fn prove(&self, theory: &Theory, query: &Query) -> Result<Vec<Bindings>, ProofError> {
        Knowledge { theory, facts: &self.world.state().facts, gauges: self }.all(query, &Bindings::default())
    }
}

impl Gauges for Sim {
    fn read(&self, name: &Name) -> Option<i64> {
        self.world.state().tick.0.try_into().ok().filter(|_| name == "tick")
    }

    fn recall(&self, goal: &Term) -> Vec<Term> {
        let mut facts: Vec<Term> = self.hosts.iter().flat_map(|host| host.core.recall(goal)).collect();
        // By character, so that the order does not depend on which host has whom.
        facts.sort_by(|a, b| a.args().first().cmp(&b.args().first()));
        facts
    }
}
