//! Who is speaking, and when this character may.

use serde::{Deserialize, Serialize};
use troupe_model::{Event, Id, Tick, is_default};

/// Past this many speakers, the one who began longest ago is forgotten.
const MAX_TURNS: usize = 8;

/// A speaker who has gone on without a break for this many ticks may be interrupted, unless a driver has its line.
const LONGEST_TURN: u64 = 15;

/// A turn is kept for this many ticks after its end, while those who waited for it go in order.
const KEPT_TICKS: u64 = 60;

/// The latest turn of each character who has spoken lately, the oldest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Floor(Vec<Turn>);

/// One line, or several with no break between them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub speaker: Id,
    #[serde(default, skip_serializing_if = "is_default")]
    pub addressee: Option<Id>,
    began: Tick,
    /// When a listener may speak, if no driver holds the line.
    ends: Tick,
    /// Whether a driver performs the line, so that it is heard aloud.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_driven: bool,
    /// Whether the driver has yet to finish it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_held: bool,
}

impl Turn {
    /// The first tick in which a listener may speak.
    pub fn free_at(&self) -> Tick {
        self.ends + if self.is_held { Event::MAX_DRIVEN_TICKS } else { 0 }
    }

    /// From when a driver that still holds the line is over its time.
    pub fn overtime(&self) -> Tick {
        Tick(self.ends.0.saturating_sub(1))
    }
}

impl Floor {
    pub fn turns(&self) -> impl Iterator<Item = &Turn> {
        self.0.iter()
    }

    /// When all the turns that began by `tick` are over.
    pub fn clear_after(&self, tick: Tick) -> Option<Tick> {
        self.turns().filter(|turn| turn.began <= tick).map(Turn::free_at).max()
    }

    /// Takes in an act of `actor`'s, which ends whatever it was saying. Returns the turn, if the act is speech.
    pub fn hear(&mut self, actor: &Id, event: &Event) -> Option<&Turn> {
        let now = event.tick;
        let own = self.0.iter_mut().find(|turn| turn.speaker == *actor && now <= turn.ends);
        let began = own.as_ref().map_or(now, |turn| turn.began);
        if event.speech_ms == 0 {
            if let Some(turn) = own {
                turn.ends = turn.ends.min(now + 1);
            }
            return None;
        }
        if now.since(began) > LONGEST_TURN && !event.is_driven {
            return None;
        }
        let is_kept = |turn: &Turn| now < turn.free_at() + if turn.is_driven { KEPT_TICKS } else { 0 };
        self.0.retain(|turn| turn.speaker != *actor && is_kept(turn));
        if self.0.len() == MAX_TURNS {
            self.0.remove(self.0.iter().position(|turn| !turn.is_held).unwrap_or(0));
        }
        self.0.reserve_exact(1);
        self.0.push(Turn {
            speaker: actor.clone(),
            addressee: event.addressee().cloned(),
            began,
            ends: now + event.speaking_ticks(),
            is_driven: event.is_driven,
            is_held: event.is_driven,
        });
        self.0.last()
    }

    /// Ends the line that a driver holds for `speaker`, if there is one, and returns when its overtime began.
    pub fn finish(&mut self, speaker: &Id, now: Tick) -> Option<Tick> {
        let turn = self.0.iter_mut().find(|turn| turn.speaker == *speaker && turn.is_held)?;
        let overtime = turn.overtime();
        (turn.ends, turn.is_held) = (now + 1, false);
        Some(overtime)
    }
}
