//! Turns minds into checkpoints: when they are due, when an engine saves, and when they are handed over.

use troupe_model::protocol::HostToWorld;
use troupe_model::{Checkpoint, Id, LeasePass, Tick, digest};

use super::schedule::Schedule;
use super::{Host, HostedMind, guarded};

/// A mind that has taken in this much is saved without waiting for its turn, since its next host would
/// have to go through it all again.
const MAX_UNSAVED_CHANGES: u32 = 4096;

impl HostedMind {
    /// Each mind has its own tick within the period, so that a crowd's saves are spread out.
    pub(super) fn plan_save(&mut self, character: &Id, period: u64, now: Tick, schedule: &mut Schedule) {
        let due = match self.save {
            _ if self.unsaved_changes >= MAX_UNSAVED_CHANGES => now,
            Some(due) => due,
            None => now + (1 + digest(&[character.as_bytes()]).wrapping_sub(now.0) % period.max(1)),
        };
        if self.save.is_none_or(|planned| due < planned) {
            self.save.replace(due).map(|planned| schedule.saves.remove(&(planned, character.clone())));
            schedule.saves.insert((due, character.clone()));
        }
    }
}

impl Host {
    /// Saves every changed mind, for a host that may be gone before their turns come.
    pub fn save_all(&mut self) -> Vec<HostToWorld> {
        if !self.is_lockstep() {
            self.save_changed();
        }
        std::mem::take(&mut self.output.to_world)
    }

    /// In lockstep, makes the next turn save every mind, whatever the options say.
    pub fn save_next_turn(&mut self) {
        self.saves_all = true;
    }

    pub(super) fn save_turn(&mut self) {
        if std::mem::take(&mut self.saves_all) {
            for (character, hosted) in self.minds.iter_mut().filter(|(_, hosted)| hosted.save.is_none()) {
                self.schedule.saves.insert((*hosted.save.insert(self.now), character.clone()));
            }
        }
        self.save_changed();
    }

    /// Saves and releases the leaving minds that are between acts, so that no act is cut short.
    pub(super) fn hand_over(&mut self) {
        let is_idle = |id: &&Id| self.minds.get(*id).is_some_and(|hosted| hosted.unanswered.is_none());
        for character in self.leaving.iter().filter(is_idle).cloned().collect::<Vec<_>>() {
            if let Some((pass, checkpoint)) = self.checkpoint(&character) {
                self.output.to_world.push(HostToWorld::Save { pass: pass.clone(), checkpoint });
                self.output.to_world.push(HostToWorld::Release(pass));
                self.unload(&character);
            }
        }
    }

    fn save_changed(&mut self) {
        while !self.schedule.saves.is_empty() {
            self.save_next();
        }
    }

    pub(super) fn save_next(&mut self) {
        let Some((_, character)) = self.schedule.saves.pop_first() else { return };
        if let Some(hosted) = self.minds.get_mut(&character) {
            (hosted.save, hosted.unsaved_changes) = (None, 0);
        }
        let saved =
            self.checkpoint(&character).map(|(pass, checkpoint)| HostToWorld::Save { pass, checkpoint });
        self.output.to_world.extend(saved);
    }

    pub(super) fn gather(&mut self) {
        for character in self.minds.keys().cloned().collect::<Vec<_>>() {
            let gathered = self
                .checkpoint(&character)
                .map(|(pass, checkpoint)| HostToWorld::Gathered { pass, checkpoint });
            self.output.to_world.extend(gathered);
        }
    }

    /// A checkpoint of the mind as it is now, after every event that this host has been sent.
    pub fn checkpoint(&mut self, character: &Id) -> Option<(LeasePass, Checkpoint)> {
        match self.saved(character)? {
            Ok(checkpoint) => return Some((self.minds.get(character)?.pass.clone(), checkpoint)),
            Err(error) => self.fault(character, error),
        }
        None
    }

    /// The same, and leaves a mind that cannot be saved as it is.
    pub fn saved(&self, character: &Id) -> Option<Result<Checkpoint, String>> {
        let hosted = self.minds.get(character)?;
        let data =
            guarded(|| hosted.mind.checkpoint()).and_then(|data| data.map_err(|error| error.to_string()));
        Some(data.and_then(|data| match data.len() <= Checkpoint::MAX_BYTES {
            true => Ok(Checkpoint { position: self.position, data }),
            false => Err(format!("it has grown past {} bytes", Checkpoint::MAX_BYTES)),
        }))
    }
}
