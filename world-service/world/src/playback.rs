//! A world that goes through a journal and decides nothing, for replays and for minds that are run again.

use std::sync::Arc;

use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::protocol::WorldToBridge;
use troupe_model::{Answer, EngineRequest, Epoch, Grant, HostId, Id, Lease, TimeMode, WorldInfo};

use crate::rules::Runtime;
use crate::{Entry, Library, Record, State};

pub struct Playback(Runtime);

impl Playback {
    /// It goes on from `state`, which is empty for a whole journal. Where the journal is from an older
    /// Troupe, minds are given what it lacks from `library`. The state is never changed by that.
    pub fn new(state: State, library: Arc<Library>) -> Self {
        Self(Runtime::stored(state, library))
    }

    pub fn state(&self) -> &State {
        &self.0.state
    }

    /// Whether the pack has changed, so that primers and scenes are out of date.
    pub fn apply(&mut self, entry: &Entry) -> bool {
        self.0.state.apply(entry);
        self.0.now = entry.tick;
        let is_new_pack = match &entry.record {
            Record::Pack(_) | Record::EngineRequest { request: EngineRequest::Load(_), .. } => true,
            Record::EngineRequest { request: EngineRequest::Change(change), .. } => {
                !(change.add.is_empty() && change.remove.is_empty() && change.bodies.is_empty())
            }
            _ => false,
        };
        if is_new_pack {
            self.0 = Runtime::stored(std::mem::take(&mut self.0.state), self.0.library.clone());
        }
        is_new_pack
    }

    /// The id of the character that `name` means. The error lists the cast.
    pub fn character(&self, name: &str) -> Result<Id, String> {
        self.0.compiled.character(name)
    }

    pub fn cast(&self) -> impl Iterator<Item = &Id> {
        self.0.cast()
    }

    pub fn world_info(&self, time_mode: TimeMode) -> WorldInfo {
        self.0.world_info(time_mode)
    }

    /// `None` for a guest, whose tables stayed with the host that brought it.
    pub fn grant(&self, character: &Id, host: HostId) -> Option<(Grant, Lease)> {
        let (spec_json, lease) =
            (self.0.edition.characters.get(character)?.clone(), self.0.lease(character, Epoch(1), host));
        let last_number = lease.last.as_ref().map_or(0, |receipt| receipt.number);
        let grant = Grant {
            character: character.clone(),
            epoch: lease.epoch,
            spec_json,
            last_number,
            checkpoint: None,
            was_away: false,
            given: self.0.compiled.given_to(character),
        };
        Some((grant, lease))
    }

    /// What these characters are told as a lockstep tick opens.
    pub fn answers(&self, is_wanted: impl Fn(&Id) -> bool) -> Vec<Answer> {
        let asked = self.0.state.asked.iter().filter(|(character, _)| is_wanted(character));
        asked.map(|(character, question)| self.0.reply(character, question).finish()).collect()
    }

    pub fn whole_scene(&self) -> Vec<WorldToBridge> {
        self.0.whole_scene()
    }

    /// Puts `inquiry`, whose character is an id, to a `host` as a running world would. The error is a sentence.
    pub fn portray(
        &self,
        inquiry: Inquiry,
        host: impl Fn(&Inquiry) -> Result<Box<Portrait>, String>,
    ) -> Result<Box<Portrait>, String> {
        self.0.portray(inquiry, host)
    }
}
