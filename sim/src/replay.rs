//! Plays a stored story to a bridge, as its world once did, with a timeline to move along.

use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::protocol::{BridgeToWorld, Inspected, WorldToBridge};
use troupe_model::{EngineRequest, Id, Tempo, Tick, TimeMode, Timeline};
use troupe_world::{Entry, Playback, State};

use crate::{Rerun, RerunError};

const ONLY_WATCHED: &str = "This is a replay, which can only be watched.";

pub struct Replay {
    /// Each with its place on the timeline.
    entries: Vec<(Tick, Entry)>,
    /// How many have been played.
    played: usize,
    playback: Playback,
    timeline: Timeline,
    motion: Motion,
    tempo: Tempo,
    is_watched: bool,
    /// The mind that was last asked after, and how many entries it has been through.
    rerun: Option<(Id, Rerun, usize)>,
    output: Vec<WorldToBridge>,
}

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    Paused,
    Playing,
    /// Its last tick is being performed.
    Stopping,
}

/// Puts entries on a line that never goes back, as a story's ticks do when an engine loads a slot.
pub fn on_timeline(entries: Vec<Entry>) -> Vec<(Tick, Entry)> {
    let mut last = entries.first().map_or(Tick(0), |entry| entry.tick);
    let mut at = last;
    let placed = entries.into_iter().map(|entry| {
        at = at + entry.tick.since(std::mem::replace(&mut last, entry.tick));
        (at, entry)
    });
    placed.collect()
}

impl Replay {
    /// It starts paused, at `from`. `entries` are a whole journal.
    pub fn new(entries: Vec<Entry>, last: Tick, from: Tick, tempo: Tempo) -> Self {
        let entries = on_timeline(entries);
        let last = entries
            .iter()
            .rfind(|(_, entry)| entry.story().is_some())
            .map_or(last, |(tick, _)| last.max(*tick));
        let mut replay = Self {
            entries,
            played: 0,
            playback: Playback::new(State::default(), troupe_authoring::library()),
            timeline: Timeline { tick: from, first: Tick(0), last },
            motion: Motion::Paused,
            tempo,
            is_watched: false,
            rerun: None,
            output: Vec::new(),
        };
        replay.seek(from);
        replay.output.clear();
        replay
    }

    /// How long to wait before the next [`Self::tick`], unless it is paused.
    pub fn tick_ms(&self) -> Option<u32> {
        (self.motion != Motion::Paused).then_some(self.tempo.tick_ms)
    }

    pub fn take_output(&mut self) -> Vec<WorldToBridge> {
        std::mem::take(&mut self.output)
    }

    pub fn hear(&mut self, message: BridgeToWorld) {
        match message {
            BridgeToWorld::Hello { .. } => {
                self.prime();
                self.output.extend([
                    WorldToBridge::Tempo(self.tempo),
                    WorldToBridge::Paused(true),
                    WorldToBridge::Timeline(self.timeline),
                ]);
            }
            BridgeToWorld::Spectate => {
                self.is_watched = true;
                self.output.extend(self.playback.whole_scene());
            }
            // A page that has closed lets go of its pause and its speed. They stay as it left them.
            BridgeToWorld::EngineRequest { ticket: 0, .. } => {}
            BridgeToWorld::EngineRequest { ticket, request: engine_request, .. } => {
                let refusal = self.obey(&engine_request).err();
                self.output.push(WorldToBridge::EngineAnswer { ticket, refusal });
            }
            BridgeToWorld::Direct(direction_request) => self.output.push(WorldToBridge::Directed {
                ticket: direction_request.ticket,
                result: Err(ONLY_WATCHED.into()),
            }),
            BridgeToWorld::Inspect(ticket, inquiry) => {
                let result = self.portrait(&inquiry);
                self.output.push(WorldToBridge::Inspected(Inspected { ticket, result }));
            }
            // No body is leased here.
            BridgeToWorld::Act(_)
            | BridgeToWorld::Attempt(_)
            | BridgeToWorld::Failed { .. }
            | BridgeToWorld::Reached(_)
            | BridgeToWorld::Finished(_)
            | BridgeToWorld::EndTurn(_) => {}
        }
    }

    pub fn tick(&mut self) {
        match self.motion {
            Motion::Playing if !self.is_over() => self.advance(),
            Motion::Playing | Motion::Stopping => self.set(Motion::Paused),
            Motion::Paused => {}
        }
    }

    fn obey(&mut self, engine_request: &EngineRequest) -> Result<(), String> {
        match *engine_request {
            EngineRequest::Pause(true) => self.set(Motion::Paused),
            EngineRequest::Pause(false) => {
                if self.is_over() {
                    self.seek(self.timeline.first);
                }
                self.set(Motion::Playing);
            }
            EngineRequest::Step if self.motion == Motion::Playing => {
                return Err("Pause the story first.".into());
            }
            EngineRequest::Step if self.is_over() => return Err("The story ends here.".into()),
            EngineRequest::Step => {
                self.set(Motion::Stopping);
                self.advance();
            }
            EngineRequest::Speed(percent) => {
                self.tempo = Tempo::new(percent, Tick::MS as u32)?;
                self.output.push(WorldToBridge::Tempo(self.tempo));
            }
            EngineRequest::Seek(tick) if tick > self.timeline.last => {
                return Err(format!("The story ends at tick {}.", self.timeline.last));
            }
            EngineRequest::Seek(tick) => self.seek(tick),
            EngineRequest::Change(_) | EngineRequest::Save(_) | EngineRequest::Load(_) => {
                return Err(ONLY_WATCHED.into());
            }
        }
        Ok(())
    }

    fn set(&mut self, motion: Motion) {
        let is_paused = motion == Motion::Paused;
        if (std::mem::replace(&mut self.motion, motion) == Motion::Paused) != is_paused {
            self.output.push(WorldToBridge::Paused(is_paused));
        }
    }

    /// Whether the tick on show has yet to be played, as after a seek.
    fn is_pending(&self) -> bool {
        self.entries.get(self.played).is_some_and(|(tick, _)| *tick <= self.timeline.tick)
    }

    fn is_over(&self) -> bool {
        self.timeline.tick >= self.timeline.last && !self.is_pending()
    }

    fn advance(&mut self) {
        self.timeline.tick = self.timeline.tick + u64::from(!self.is_pending());
        self.output.push(WorldToBridge::Timeline(self.timeline));
        while self.is_pending() {
            let entry = &self.entries[self.played].1;
            let shown = entry
                .event_record()
                .into_iter()
                .filter(|_| self.is_watched)
                .flat_map(|event_record| event_record.shown(self.playback.state()));
            self.output.extend(shown.map(WorldToBridge::Shown));
            self.played += 1;
            if self.playback.apply(entry) {
                self.prime();
            }
        }
    }

    /// Goes to just before the first thing that happens in `tick`.
    fn seek(&mut self, tick: Tick) {
        let is_before = |(at, entry): &&(Tick, Entry)| *at < tick || (*at == tick && entry.story().is_none());
        let count = self.entries.iter().take_while(is_before).count();
        if count < self.played {
            (self.playback, self.played) = (Playback::new(State::default(), troupe_authoring::library()), 0);
        }
        self.entries[self.played..count].iter().for_each(|(_, entry)| _ = self.playback.apply(entry));
        (self.played, self.timeline.tick) = (count, tick);
        self.prime();
        self.output.push(WorldToBridge::Timeline(self.timeline));
    }

    /// The bridge then asks for the scene again.
    fn prime(&mut self) {
        self.is_watched = false;
        self.output.push(WorldToBridge::WorldInfo(
            self.playback.world_info(TimeMode::RealTime { tick_ms: Tick::MS as u32 }),
        ));
    }

    fn portrait(&mut self, inquiry: &Inquiry) -> Result<Box<Portrait>, String> {
        let (character, tick) = (self.playback.character(&inquiry.character)?, self.timeline.tick);
        let kept = self.rerun.take().filter(|(id, rerun, _)| *id == character && rerun.tick() <= Some(tick));
        let (_, rerun, fed) =
            self.rerun.insert(kept.unwrap_or_else(|| (character.clone(), Rerun::new(Some(&character)), 0)));
        let unfed = self.entries[*fed..].iter().map(|(_, entry)| Ok(entry.clone())).inspect(|_| *fed += 1);
        match rerun.run_to(tick, unfed) {
            // The timeline can reach past the last tick that was played. The mind is then shown as it ended.
            Ok(()) | Err(RerunError::EndsBefore(_)) => rerun.portrait(inquiry),
            Err(why) => {
                self.rerun = None;
                Err(format!("This story's minds cannot be shown, because {why}."))
            }
        }
    }
}
