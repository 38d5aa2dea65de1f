//! Gathers a lockstep run's entries and minds, for whoever stores it or reads it back.

use std::collections::BTreeMap;

use troupe_model::{Checkpoint, Id, Tick};
use troupe_world::{Entry, State};

use super::Sim;

/// A stored story, as far as a run needs it to go on.
#[derive(Default)]
pub struct Past {
    pub state: State,
    pub checkpoints: BTreeMap<Id, Checkpoint>,
    /// At least all those after the oldest checkpoint, or all if anybody has none.
    pub entries: Vec<Entry>,
}

/// Part of a journal. If it has checkpoints, it ends with a tick, and a run can go on from there.
#[derive(Clone, Default)]
pub struct Segment {
    pub entries: Vec<Entry>,
    pub checkpoints: Vec<(Id, Checkpoint)>,
}

#[derive(Clone)]
pub(super) struct Recorder {
    minds_every: Option<u64>,
    segment: Segment,
}

impl Recorder {
    pub fn record(&mut self, entries: &[Entry], checkpoints: &[(Id, Checkpoint)]) {
        self.segment.entries.extend_from_slice(entries);
        self.segment.checkpoints.extend_from_slice(checkpoints);
    }

    pub fn saves_at(&self, tick: Tick, last: Option<Tick>) -> bool {
        self.minds_every.is_some_and(|ticks| Some(tick) == last || tick.0.is_multiple_of(ticks))
    }
}

impl Sim {
    /// Call it before the first step. With `minds_every`, minds are saved that many ticks apart, and at the end.
    pub fn keep_journal(&mut self, minds_every: Option<u64>) {
        self.recorder = Some(Recorder { minds_every, segment: Segment::default() });
    }

    /// What has been kept since the last call. If minds are being saved, it waits for them or for the end.
    pub fn take_segment(&mut self) -> Option<Segment> {
        let recorder = self.recorder.as_mut().filter(|recorder| !recorder.segment.entries.is_empty())?;
        let is_whole = recorder.minds_every.is_none()
            || !recorder.segment.checkpoints.is_empty()
            || self.world.is_finished();
        is_whole.then(|| std::mem::take(&mut recorder.segment))
    }

    /// Runs it, giving each entry of its journal as it is made.
    pub fn into_entries(mut self) -> impl Iterator<Item = Entry> {
        self.keep_journal(None);
        let segments = std::iter::from_fn(move || {
            self.story.clear();
            self.step().then(|| self.take_segment().unwrap_or_default().entries)
        });
        segments.flatten()
    }
}
