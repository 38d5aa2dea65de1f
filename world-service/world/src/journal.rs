//! What the world commits. Applying the entries in order rebuilds its state, and runs no rule.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_logic::Term;
use troupe_model::{
    Changes, Epoch, Event, HostId, Id, Own, Position, Question, Seed, Sight, Tick, Witnessed, is_default,
};

use crate::Edition;
use crate::language::Conversation;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub position: Position,
    pub tick: Tick,
    pub record: Record,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    Seed(Seed),
    Pack(Arc<Edition>),
    Event(Box<Happening>),
    /// A character's act that the world would not commit.
    Refusal {
        character: Id,
        number: u64,
        act: Term,
        reason: String,
    },
    Grant {
        character: Id,
        epoch: Epoch,
        host: HostId,
        host_name: String,
    },
    /// A player's line had an effect, or changed what `it` means.
    Line {
        player: Id,
        number: u64,
        conversation: Conversation,
    },
    /// Time has reached this entry's tick. In lockstep, these questions are answered as it opens.
    Tick {
        asked: Vec<(Id, Question)>,
    },
}

/// An event, with everything that it changed and everyone whom it reached.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Happening {
    pub event: Arc<Event>,
    #[serde(skip_serializing_if = "is_default")]
    pub changes: Changes,
    pub audience: Vec<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub sights: Vec<Sight>,
    /// What players read, where that is not the onlooker's text. Empty text is not sent.
    #[serde(skip_serializing_if = "is_default")]
    pub tellings: Vec<(Id, String)>,
    #[serde(skip_serializing_if = "is_default")]
    pub own: Option<Own>,
    #[serde(skip_serializing_if = "is_default")]
    pub duration_ms: u32,
}

impl Entry {
    pub fn happening(&self) -> Option<&Happening> {
        if let Record::Event(happening) = &self.record { Some(happening) } else { None }
    }

    /// Its event, if that is part of the story.
    pub fn story(&self) -> Option<&Arc<Event>> {
        Some(&self.happening()?.event).filter(|event| event.is_story())
    }
}

impl Happening {
    /// What `player` read of it, if anything.
    pub fn told_to(&self, player: &Id) -> Option<&str> {
        let own = self.tellings.iter().find(|(reader, _)| reader == player).map(|(_, text)| text);
        Some(own.unwrap_or(&self.event.text).as_str())
            .filter(|text| !text.is_empty() && self.audience.contains(player))
    }

    /// The share of it that the `held` characters may know, if there is any.
    pub fn witnessed_by(&self, held: impl Fn(&Id) -> bool) -> Option<Witnessed> {
        let audience: Vec<Id> = self.audience.iter().filter(|id| held(id)).cloned().collect();
        let sights = self.sights.iter().filter(|sight| sight.who.iter().any(&held));
        let sights: Vec<Sight> = sights
            .map(|sight| Sight {
                who: sight.who.iter().filter(|id| held(id)).cloned().collect(),
                ..sight.clone()
            })
            .collect();
        let Event { position, tick, .. } = *self.event;
        let event = match (audience.is_empty(), sights.is_empty()) {
            (true, true) => return None,
            (true, false) => Arc::new(Event { position, tick, ..Event::default() }),
            (false, _) => self.event.clone(),
        };
        let own = self.own.clone().filter(|_| event.actor.as_ref().is_some_and(&held));
        Some(Witnessed { event, audience, sights, own })
    }
}
