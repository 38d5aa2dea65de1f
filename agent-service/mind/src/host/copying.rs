//! Copies a host, for a story that forks or starts again in one process.

use super::{Host, HostedMind};

impl Host {
    /// A host with no minds, which need not compile the characters again while this one still has them.
    pub fn emptied(&self) -> Self {
        Self { world: self.world.clone(), ..Self::new(self.key, self.options.clone()) }
    }
}

/// It panics if a faculty cannot restore what it has just saved.
impl Clone for Host {
    fn clone(&self) -> Self {
        let minds = self.minds.iter().map(|(id, hosted)| {
            let mind = hosted.mind.copy((self.options.faculties)());
            let (pass, unanswered) = (hosted.pass.clone(), hosted.unanswered.clone());
            (id.clone(), Box::new(HostedMind { mind, pass, unanswered, ..**hosted }))
        });
        Self {
            options: self.options.clone(),
            world: self.world.clone(),
            minds: minds.collect(),
            outcomes: self.outcomes.clone(),
            early: self.early.clone(),
            schedule: self.schedule.clone(),
            attended: self.attended.clone(),
            output: self.output.clone(),
            leaving: self.leaving.clone(),
            warned: self.warned.clone(),
            ..*self
        }
    }
}
