//! What a player or an outside mind's character has lately heard and seen, which decides what makes sense to say.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use troupe_logic::Facts;
use troupe_model::{Id, Sight, is_default};

use crate::spec::Heard;

/// Past this many, what went out of sight first is forgotten.
const MAX_OUT_OF_SIGHT: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Recent {
    /// Whom they are talking with. It ends when that person goes out of sight.
    #[serde(skip_serializing_if = "is_default")]
    pub partner: Option<Id>,
    /// What the partner has said to them since they last spoke.
    #[serde(skip_serializing_if = "is_default")]
    pub heard: Option<Heard>,
    /// The people and portable things that they no longer see, the latest last.
    #[serde(skip_serializing_if = "is_default")]
    pub out_of_sight: VecDeque<Id>,
}

impl Recent {
    pub fn address(&mut self, listener: &Id) {
        (self.partner, self.heard) = (Some(listener.clone()), None);
    }

    /// Somebody else's remark does not break into a conversation, but a question does.
    pub fn hear(&mut self, speaker: &Id, words: &str) {
        let heard = if words.ends_with('?') { Heard::Question } else { Heard::Remark };
        if heard == Heard::Question || self.partner.as_ref().is_none_or(|partner| partner == speaker) {
            (self.partner, self.heard) = (Some(speaker.clone()), Some(heard));
        }
    }

    pub fn see(&mut self, sight: &Sight, facts: &Facts) {
        if self.partner.take_if(|partner| sight.vanished.contains(partner)).is_some() {
            self.heard = None;
        }
        self.out_of_sight.retain(|id| !sight.appeared.contains(id));
        let can_move = |id: &&Id| facts.value("in", id).is_some() && !facts.has("fixed", &[(*id).into()]);
        let is_spot = |id: &&Id| !facts.with_first("position", 3, &(*id).into()).is_empty();
        let gone = sight.vanished.iter().filter(|id| can_move(id) && !is_spot(id));
        self.out_of_sight.extend(gone.take(MAX_OUT_OF_SIGHT).cloned());
        self.out_of_sight.drain(..self.out_of_sight.len().saturating_sub(MAX_OUT_OF_SIGHT));
    }
}
