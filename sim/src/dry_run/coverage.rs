//! What has happened of a pack over many runs, and the nearest miss of all that has not.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use troupe_authoring::LoadedPack;
use troupe_diagnostics::KeyPath;
use troupe_model::headway::{Headway, Stage};
use troupe_model::{Id, Tick};

use super::pieces::{Key, Kind, Piece, pieces};
use super::refusals::Refusals;
use super::{Company, Setting};

pub struct Coverage {
    pub(super) records: Vec<Record>,
    index: BTreeMap<Key, usize>,
    /// The characters who have yet to do anything but fidget and reply, and have no piece to do.
    pub(super) fidgeters: BTreeSet<Id>,
    pub(super) refusals: Refusals,
    /// The warnings and failures of the runs, each with the first run that had it.
    pub(super) troubles: BTreeMap<String, Setting>,
    /// The places that the stand-in has been in.
    pub(super) visited: BTreeSet<Id>,
    pub(super) runs: usize,
    pub(super) ticks: u64,
}

/// What has become of one piece.
pub(super) struct Record {
    pub piece: Piece,
    /// The nearest that it came in the runs that its authors intend: with no player, a script or a test.
    unaided: Option<Miss>,
    /// The same with the stand-in.
    aided: Option<Miss>,
    /// The last line that the stand-in typed for it, and the refusal, if there was one.
    pub attempt: Option<(String, Option<String>)>,
}

pub(super) struct Miss {
    pub headway: Headway,
    pub who: Option<Id>,
    pub tick: Tick,
    pub setting: Setting,
    /// Whether the goal that failed was true in the world, and only the character did not believe it.
    pub is_unknown: bool,
}

/// How many pieces of one kind were written, and how many of them happened.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Count {
    pub kind: Kind,
    pub written: usize,
    pub happened: usize,
}

impl Coverage {
    pub fn new(loaded: &LoadedPack) -> Self {
        let records = pieces(loaded).into_iter().map(|piece| Record {
            piece,
            unaided: None,
            aided: None,
            attempt: None,
        });
        let records: Vec<Record> = records.collect();
        let actors =
            loaded.cast.0.iter().filter(|(_, persona)| persona.autonomy == troupe_model::Autonomy::Actor);
        let own = records.iter().filter(|record| record.piece.path.starts_with(&KeyPath::of(&["cast"])));
        let busy: BTreeSet<&Id> = own.flat_map(|record| &record.piece.doers).collect();
        let fidgeters = actors.map(|(id, _)| id).filter(|id| !busy.contains(id)).cloned().collect();
        Self {
            index: records.iter().enumerate().map(|(index, record)| (record.piece.key(), index)).collect(),
            records,
            fidgeters,
            refusals: Refusals::default(),
            troubles: BTreeMap::new(),
            visited: BTreeSet::new(),
            runs: 0,
            ticks: 0,
        }
    }

    /// For each kind of piece that the pack has.
    pub fn counts(&self) -> Vec<Count> {
        let mut counts = BTreeMap::new();
        for record in self.records.iter().filter(|record| record.is_expected()) {
            let kind = record.piece.kind;
            let count = counts.entry(kind).or_insert(Count { kind, written: 0, happened: 0 });
            count.written += 1;
            count.happened += usize::from(record.has_happened());
        }
        counts.into_values().collect()
    }

    /// How many pieces and characters there is still reason to play on for.
    pub(super) fn left(&self) -> usize {
        let is_left = |record: &&Record| record.is_expected() && !record.is_settled();
        self.records.iter().filter(is_left).count() + self.fidgeters.len()
    }

    /// Whether another run could take back no warning.
    pub(super) fn is_complete(&self) -> bool {
        self.fidgeters.is_empty()
            && self.records.iter().all(|record| !record.is_expected() || record.has_happened())
    }

    /// The index of the record for `piece`, which may be of the same pack with another cast.
    pub(super) fn record_of(&self, piece: &Piece) -> Option<usize> {
        self.index.get(&piece.key()).copied()
    }
}

impl Record {
    /// Keeps `miss` if it is the nearest yet. Of two that are as near, a run's later one is kept, since a plan or a
    /// lesson has by then got as far as it will.
    pub fn keep(&mut self, miss: Miss) {
        let best = if miss.setting.company == Company::StandIn { &mut self.aided } else { &mut self.unaided };
        let is_nearer = |best: &Miss| {
            let is_later =
                best.setting == miss.setting && best.who == miss.who && miss.headway.stage == Stage::Failed;
            miss.rank() > best.rank() || (miss.rank() == best.rank() && is_later)
        };
        if best.as_ref().is_none_or(is_nearer) {
            *best = Some(miss);
        }
    }

    /// The miss that decides what is said of the piece. The stand-in's help does not make up for a failure without it.
    pub fn nearest(&self) -> Option<&Miss> {
        let unaided = self.unaided.as_ref();
        unaided
            .filter(|miss| miss.is_failure())
            .or_else(|| self.aided.iter().chain(unaided).max_by_key(|miss| miss.rank()))
    }

    pub fn stage(&self) -> Option<Stage> {
        self.nearest().map(|miss| miss.headway.stage)
    }

    pub fn has_happened(&self) -> bool {
        matches!(self.stage(), Some(Stage::Begun | Stage::Done))
    }

    /// Whether it has happened with the stand-in, whatever became of it without.
    pub fn was_helped(&self) -> bool {
        self.aided.as_ref().is_some_and(|miss| matches!(miss.headway.stage, Stage::Begun | Stage::Done))
    }

    /// Whether there is nothing more to learn of it.
    pub fn is_settled(&self) -> bool {
        self.stage() == Some(Stage::Done)
    }

    pub fn is_expected(&self) -> bool {
        !self.piece.is_optional || self.stage() > Some(Stage::Role)
    }
}

impl Miss {
    fn rank(&self) -> ((Stage, i64), bool) {
        (self.headway.rank(), self.is_unknown)
    }

    /// Whether it was tried and came to nothing, or went unanswered when another's written step called for it.
    fn is_failure(&self) -> bool {
        let is_written = |source: &str| ["thread", "duty", "direction"].contains(&source);
        match self.headway.stage {
            Stage::Ignored => self.headway.event.as_ref().is_some_and(|event| is_written(&event.source)),
            stage => stage == Stage::Failed,
        }
    }
}
