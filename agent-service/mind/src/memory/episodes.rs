//! What a mind remembers of the acts that it did and saw.

use serde::{Deserialize, Serialize};
use troupe_logic::Term;
use troupe_model::{Event, Id, Mood, Tick, is_default};

/// Past this many, the faintest is forgotten.
const MAX_EPISODES: usize = 32;

/// How many ticks longer an episode lasts for each point that it moved the mood, for having thwarted a goal, and
/// for being more than somebody's coming or going.
const TICKS_PER_POINT: u64 = 20;
const THWARTING_TICKS: u64 = 2000;
const DEED_TICKS: u64 = 300;

/// The oldest is first. They change only on committed events.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Episodes(Vec<Episode>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Episode {
    pub tick: Tick,
    pub place: Id,
    pub actor: Id,
    /// Words and payloads are left out, so speech is only `say`.
    pub act: Term,
    /// How it would move a typical character in this one's place.
    #[serde(default, skip_serializing_if = "is_default")]
    pub moved: Mood,
    /// Whether it thwarted one of this character's goals.
    #[serde(default, skip_serializing_if = "is_default")]
    pub thwarted: bool,
}

impl Episode {
    pub fn is_speech(&self) -> bool {
        self.act.parts().0 == "say"
    }

    /// The tick until which it would last, if every episode faded at one rate.
    fn strength(&self) -> u64 {
        let points: u64 = self.moved.iter().map(|(_, by)| u64::from(by.unsigned_abs().min(100))).sum();
        let is_deed = !matches!(self.act.parts().0, "go" | "join" | "leave");
        self.tick.0
            + TICKS_PER_POINT * points
            + THWARTING_TICKS * u64::from(self.thwarted)
            + DEED_TICKS * u64::from(is_deed)
    }
}

impl Episodes {
    /// The latest first.
    pub fn iter(&self) -> impl Iterator<Item = &Episode> {
        self.0.iter().rev()
    }

    /// Remembers an event that `me` did or saw. Remarks, gestures and steps within a place are not worth it.
    pub fn witness(&mut self, me: &Id, event: &Event, thwarted: bool) {
        let Some(actor) = event.actor.as_ref().filter(|_| event.is_story()) else { return };
        let is_slight = event.act == "move" || event.args.iter().any(|arg| arg.as_text().is_some());
        if is_slight && !thwarted {
            return;
        }
        let mut moved = event.feels.clone();
        if event.target.as_ref() == Some(me) {
            for (name, by) in &event.target_feels {
                let total = moved.or_insert(name, 0);
                *total = total.saturating_add(*by);
            }
        }
        let act = match is_slight {
            true => Term::atom("say"),
            false => Term::new(&event.act, event.args.iter().cloned()),
        };
        let (place, actor) = (event.place.clone(), actor.clone());
        self.add(Episode { tick: event.tick, place, actor, act, moved, thwarted });
    }

    /// An episode replaces an earlier one of the same act by the same actor.
    pub fn add(&mut self, episode: Episode) {
        self.0.retain(|old| {
            old.actor != episode.actor
                || old.act != episode.act
                || (old.is_speech() && old.moved != episode.moved)
        });
        if self.0.len() >= MAX_EPISODES
            && let Some(faintest) = (0..self.0.len()).min_by_key(|at| self.0[*at].strength())
        {
            self.0.remove(faintest);
        }
        self.0.push(episode);
    }
}
