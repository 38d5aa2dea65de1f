//! The one agenda, on which every faculty's proposals compete (Doyle and Hayes-Roth, section 5).

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};
use troupe_model::{Annotation, Dice, Question, Tick};

use crate::executor::Run;
use crate::{Choice, Context};

/// The energy that a free candidate needs before it is worth doing at all.
const THRESHOLD: i32 = 100;
const MAX_DRIVE: i32 = 200;
const NOISE: usize = 8;

/// However long its candidates say to wait, a mind thinks again this soon, as its mood drifts.
const LONGEST_SLEEP: u64 = 30;

/// A higher rank always wins. Energy decides within one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rank {
    Free,
    Answering,
    Unbreakable,
}

/// Something new that a faculty would like to start.
#[derive(Debug, Clone)]
pub struct Proposal {
    pub choice: Choice,
    /// The stimulus that it answers. Without one, it is of free rank.
    pub answers: Option<u64>,
    /// How well it fits the mood or the stimulus, in energy.
    pub fit: i32,
    /// Handed back to the faculty when it begins and ends.
    pub mark: Term,
    /// Why, in words, for the journal.
    pub reason: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Energy {
    /// What its faculty has built up since it last won.
    pub drive: i32,
    pub fit: i32,
    /// For a behaviour that is under way: its binding energy, and a point for each tick of neglect.
    pub binding: i32,
    pub noise: i32,
}

#[derive(Debug, Clone)]
pub struct Candidate {
    pub faculty: Name,
    pub behaviour: Name,
    pub rank: Rank,
    pub energy: Energy,
    /// Why it could not win, whatever the others were.
    pub ruled_out: Option<&'static str>,
    pub(crate) source: Source,
}

#[derive(Debug, Clone)]
pub(crate) enum Source {
    New(Proposal),
    Running(u64),
}

/// Each faculty's energy, as the time since it last won and the time that it takes to build up.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Drives(BTreeMap<Name, Drive>);

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Drive {
    since: Tick,
    period: u64,
}

impl Drives {
    /// The period varies from 60 to 140 per cent of the usual one, so that nobody acts on a beat.
    pub fn reset(&mut self, faculty: &Name, usual: u32, now: Tick, dice: &mut Dice) {
        let period = (u64::from(usual) * (60 + dice.below(81) as u64) / 100).max(1);
        self.0.insert(faculty.clone(), Drive { since: now, period });
    }

    pub fn has(&self, faculty: &Name) -> bool {
        self.0.contains_key(faculty)
    }
}

pub struct Agenda<'a> {
    /// The mind's own stream of chance.
    pub dice: &'a mut Dice,
    /// The faculty that is proposing.
    pub(crate) faculty: Name,
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) wake: Tick,
    /// Those that faculties are waiting on.
    pub(crate) questions: Vec<Question>,
    drives: &'a Drives,
    runs: &'a [Run],
    now: Tick,
}

impl Energy {
    pub fn total(&self) -> i32 {
        self.drive + self.fit + self.binding + self.noise
    }
}

impl<'a> Agenda<'a> {
    /// Starts with the behaviours that are under way.
    pub(crate) fn new(now: Tick, drives: &'a Drives, runs: &'a [Run], dice: &'a mut Dice) -> Self {
        let mut agenda = Self {
            dice,
            faculty: Name::default(),
            candidates: Vec::new(),
            questions: Vec::new(),
            wake: now + LONGEST_SLEEP,
            drives,
            runs,
            now,
        };
        for run in runs {
            agenda.faculty = run.faculty.clone();
            let binding = run.binding + now.since(run.stepped).min(50) as i32;
            let waits_until = run.waits_until.filter(|until| *until > now);
            agenda.add(
                run.behaviour.clone(),
                run.rank,
                Energy { binding, ..Energy::default() },
                waits_until,
                Source::Running(run.id),
            );
        }
        agenda
    }

    pub fn propose(&mut self, proposal: Proposal) {
        let rank = if proposal.answers.is_some() { Rank::Answering } else { Rank::Free };
        let energy = Energy { fit: proposal.fit, ..Energy::default() };
        self.add(proposal.choice.behaviour.id.clone(), rank, energy, None, Source::New(proposal));
    }

    /// The world's answer, if there is a fresh one. If not, the question is put, and the mind
    /// thinks again when the answer comes.
    pub fn ask<'c>(&mut self, cx: &Context<'c>, question: Question) -> Option<&'c [Arc<Annotation>]> {
        let answer = cx.enquiries.answer(&question);
        self.questions.extend(answer.is_none().then_some(question));
        answer
    }

    /// Whether `behaviour` has begun and not ended.
    pub fn is_running(&self, behaviour: &Name) -> bool {
        self.runs.iter().any(|run| run.behaviour == *behaviour)
    }

    /// Asks to think again by `tick`, for something that will then be worth proposing.
    pub fn wake_by(&mut self, tick: Tick) {
        self.wake = self.wake.min(tick.max(self.now + 1));
    }

    fn add(
        &mut self,
        behaviour: Name,
        rank: Rank,
        mut energy: Energy,
        waits_until: Option<Tick>,
        source: Source,
    ) {
        let mut ruled_out = None;
        if let Some(until) = waits_until {
            ruled_out = Some("it is waiting");
            self.wake_by(until);
        } else if let (Rank::Free, Some(drive)) = (rank, self.drives.0.get(&self.faculty).copied()) {
            energy.drive =
                (self.now.since(drive.since).saturating_mul(100) / drive.period).min(MAX_DRIVE as u64) as i32;
            if let Ok(lack @ 1..) = u64::try_from(THRESHOLD - energy.total()) {
                ruled_out = Some("it has too little energy yet");
                // Neglect adds a point a tick to what is under way.
                let per_period = 100 + if matches!(source, Source::Running(_)) { drive.period } else { 0 };
                self.wake_by(self.now + (lack * drive.period).div_ceil(per_period));
            }
        } else if matches!(source, Source::Running(_)) {
            // An answer that has begun is finished before the next.
            energy.binding += MAX_DRIVE;
        }
        if rank < Rank::Unbreakable && self.runs.iter().any(|run| run.rank == Rank::Unbreakable) {
            ruled_out = Some("something unbreakable is under way");
        }
        energy.noise = self.dice.below(NOISE) as i32;
        self.candidates.push(Candidate {
            faculty: self.faculty.clone(),
            behaviour,
            rank,
            energy,
            ruled_out,
            source,
        });
    }

    /// Rules out all that is below `rank`.
    pub(crate) fn require(&mut self, rank: Rank, why: &'static str) {
        for candidate in self.candidates.iter_mut().filter(|candidate| candidate.rank < rank) {
            candidate.ruled_out = Some(why);
        }
    }

    /// Ties go to the one proposed first.
    pub(crate) fn winner(&self) -> Option<&Candidate> {
        let open = self.candidates.iter().rev().filter(|candidate| candidate.ruled_out.is_none());
        open.max_by_key(|candidate| (candidate.rank, candidate.energy.total()))
    }
}
