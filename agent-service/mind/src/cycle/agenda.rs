//! The one agenda, on which every faculty's proposals compete (Doyle and Hayes-Roth, section 5).

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_logic::{Bindings, Name, Query, Term};
use troupe_model::portrait::{Energy, Rank};
use troupe_model::{Annotation, Behaviour, ByName, Dice, Id, Position, Question, Tick};

use crate::character::Persona;
use crate::character::interaction::is_interaction;
use crate::cycle::cached;
use crate::cycle::choice;
use crate::cycle::executor::Run;
use crate::cycle::streams::{self, Streams};
use crate::cycle::{Choice, Context, Outlook};
use crate::memory::constraints::{Constraints, HeldDirection};

/// The energy that a free candidate needs before it is worth doing at all.
pub(crate) const THRESHOLD: i32 = 100;
pub(crate) const TOO_WEAK: &str = "its energy before noise is under 100";
pub(crate) const TOO_DEPENDENT: &str = "it has too little autonomy";
const MAX_DRIVE: i32 = 200;
const NOISE: usize = 8;

/// What a manner adds to the behaviours that it prefers.
pub(crate) const PREFERRED: i32 = 25;

/// However long its candidates say to wait, a mind thinks again this soon, as its mood drifts.
const LONGEST_SLEEP: u64 = 30;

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

impl Proposal {
    /// For steps that a faculty has put together, in which `Who` is `who`.
    pub(crate) fn toward(cx: &Context<'_>, who: &Id, behaviour: Behaviour, fit: i32, reason: String) -> Self {
        let choice = Choice { behaviour: behaviour.into(), bindings: cx.bindings().with("Who", who) };
        Self { choice, answers: None, fit, mark: Term::TRUE, reason }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub faculty: Name,
    pub behaviour: Name,
    pub rank: Rank,
    pub energy: Energy,
    /// Why it could not win, whatever the others were.
    pub ruled_out: Option<&'static str>,
    /// The direction that asks for it.
    pub(crate) under: Option<Position>,
    pub(crate) kind: CandidateKind,
}

#[derive(Debug, Clone)]
pub(crate) enum CandidateKind {
    New(Proposal),
    Running(u64),
}

/// Each faculty's energy, as the time since it last won and the time that it takes to build up.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Drives(ByName<Drive>);

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Drive {
    since: Tick,
    period: u64,
}

impl Drives {
    /// The period varies from 60 to 140 per cent of the usual one, so that nobody acts on a beat.
    pub fn reset(&mut self, faculty: &Name, usual: u32, now: Tick, root: &Dice) {
        let mut dice = streams::drive(root, faculty, now);
        let period = (u64::from(usual) * (60 + dice.below(81) as u64) / 100).max(1);
        self.0.insert(faculty.clone(), Drive { since: now, period });
    }

    pub fn has(&self, faculty: &Name) -> bool {
        self.0.get(faculty).is_some()
    }
}

pub struct Agenda<'a> {
    /// The random stream of the faculty that is proposing. Drawing from it changes no other faculty's choices.
    pub dice: &'a mut Dice,
    /// The faculty that is proposing.
    pub(crate) faculty: Name,
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) wake: Tick,
    /// Those that faculties are waiting on.
    pub(crate) questions: Vec<Question>,
    /// The faculty that has the character's whole attention, and why.
    pub(crate) preoccupied: Option<(Name, &'static str)>,
    /// It is filled in only during an interaction, or while something that was said awaits an answer.
    pub(crate) outlook: Outlook,
    drives: &'a Drives,
    runs: &'a [Run],
    now: Tick,
    constraints: &'a Constraints,
    persona: &'a Persona,
}

impl<'a> Agenda<'a> {
    /// Starts with the behaviours that are under way. `dice` is overwritten with each stream in turn.
    pub(crate) fn new(
        cx: &Context<'a>,
        drives: &'a Drives,
        runs: &'a [Run],
        streams: &Streams,
        dice: &'a mut Dice,
    ) -> Self {
        let now = cx.now;
        let mut agenda = Self {
            dice,
            faculty: Name::default(),
            candidates: Vec::with_capacity(4),
            questions: Vec::new(),
            preoccupied: None,
            outlook: Outlook::default(),
            wake: now + cx.persona.wakes.map_or(LONGEST_SLEEP, u64::from),
            drives,
            runs,
            now,
            constraints: cx.constraints,
            persona: cx.persona,
        };
        cx.constraints
            .next_end(cx.absences)
            .into_iter()
            .chain(runs.iter().filter_map(|run| run.times_out(cx)))
            .for_each(|end| agenda.wake_by(end));
        for run in runs {
            agenda.faculty = run.faculty.clone();
            *agenda.dice = streams.noise(&run.faculty, &run.behaviour);
            let momentum = match run.rank {
                Rank::Free if run.flows() => THRESHOLD,
                // An answer or a task that has begun is finished before the next. An interaction is
                // too long for that.
                Rank::Free => 0,
                _ => MAX_DRIVE * i32::from(!run.is_engaged()),
            };
            let binding = run.binding + momentum + now.since(run.stepped).min(50) as i32;
            let mut candidate =
                agenda.candidate(&run.behaviour, run.rank, run.under, CandidateKind::Running(run.id));
            candidate.energy.binding = binding;
            if let Some(until) = run.wait_ends(cx).filter(|until| *until > now) {
                candidate.ruled_out = Some("it is waiting");
                agenda.wake_by(until);
            }
            let holds_back = !run.is_engaged() && run.rank == Rank::Free;
            agenda.add(candidate, holds_back.then(|| agenda.preoccupation(false)).flatten());
        }
        agenda
    }

    pub fn propose(&mut self, proposal: Proposal) {
        self.propose_at(if proposal.answers.is_some() { Rank::Answering } else { Rank::Free }, proposal);
    }

    /// For an answer to a state of affairs, which may have no stimulus.
    pub fn propose_answer(&mut self, proposal: Proposal) {
        self.propose_at(Rank::Answering, proposal);
    }

    /// The newest task comes before any that is under way.
    pub(crate) fn propose_task(&mut self, proposal: Proposal, task: &HeldDirection) {
        let id = proposal.choice.behaviour.id.clone();
        let mut candidate = self.candidate(&id, Rank::Directed, Some(task.id), CandidateKind::New(proposal));
        candidate.energy.fit = 2 * MAX_DRIVE;
        self.add(candidate, None);
    }

    fn propose_at(&mut self, rank: Rank, proposal: Proposal) {
        let (behaviour, fit) = (proposal.choice.behaviour.clone(), proposal.fit);
        let manner = self.constraints.preferring(self.persona, &behaviour);
        let mut candidate =
            self.candidate(&behaviour.id, rank, manner.map(|held| held.id), CandidateKind::New(proposal));
        candidate.energy.fit = fit + manner.map_or(0, |_| PREFERRED);
        let objection = self.objection(rank, &behaviour, manner.is_some_and(|held| !held.begun));
        self.add(candidate, objection);
    }

    /// Why its directions and its own intentions rule out starting this.
    fn objection(&self, rank: Rank, behaviour: &Behaviour, is_new_manner: bool) -> Option<&'static str> {
        if self.constraints.avoids(self.persona, behaviour) {
            Some("it was told to avoid this")
        } else if is_interaction(behaviour) && self.runs.iter().any(|run| run.rank == Rank::Directed) {
            Some("it is directed otherwise")
        } else {
            self.preoccupation(is_new_manner).filter(|_| rank == Rank::Free)
        }
    }

    /// Why it does nothing of its own accord just now. A new manner overrides its own intention.
    fn preoccupation(&self, is_new_manner: bool) -> Option<&'static str> {
        self.runs.iter().find_map(|run| match run.rank {
            Rank::Directed => Some("it is following a direction"),
            _ if is_new_manner && run.under.is_none() => None,
            _ => run.is_engaged().then_some("it is in an interaction"),
        })
    }

    /// The best of `class` that is not under way, for whoever is nearest that it can be done with.
    pub fn fresh(&mut self, cx: &Context<'_>, class: &str) -> Option<Choice> {
        self.fresh_by(cx, class, |_| true, |when| cached::prove_for_somebody(cx, when))
    }

    pub(crate) fn fresh_for(
        &mut self,
        cx: &Context<'_>,
        class: &str,
        given: &Bindings,
        is_such: impl Fn(&Behaviour) -> bool,
    ) -> Option<Choice> {
        self.fresh_by(cx, class, is_such, |when| cx.prove(when, given))
    }

    fn fresh_by(
        &mut self,
        cx: &Context<'_>,
        class: &str,
        is_such: impl Fn(&Behaviour) -> bool,
        prove: impl Fn(&Query) -> Option<Bindings>,
    ) -> Option<Choice> {
        let (runs, constraints) = (self.runs, self.constraints);
        choice::best_by(cx, class, self.dice, |behaviour| {
            (runs.iter().all(|run| run.behaviour != behaviour.id)
                && choice::has_rested(cx, behaviour)
                && is_such(behaviour))
            .then_some(())?;
            choice::possible_by(cx, behaviour, &prove).filter(|_| !constraints.avoids(cx.persona, behaviour))
        })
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

    pub fn is_in_interaction(&self) -> bool {
        self.runs.iter().any(Run::is_engaged)
    }

    /// Whether a behaviour of the faculty that is proposing, with such a mark, has begun and not ended.
    pub fn has_begun(&self, is_such: impl Fn(&Term) -> bool) -> bool {
        self.runs.iter().any(|run| run.faculty == self.faculty && is_such(&run.mark))
    }

    /// Rules out whatever other faculties would do unprompted.
    pub fn preoccupy(&mut self, why: &'static str) {
        self.preoccupied.get_or_insert((self.faculty.clone(), why));
    }

    /// Asks to think again by `tick`, for something that will then be worth proposing.
    pub fn wake_by(&mut self, tick: Tick) {
        self.wake = self.wake.min(tick.max(self.now + 1));
    }

    fn candidate(
        &mut self,
        behaviour: &Name,
        rank: Rank,
        under: Option<Position>,
        kind: CandidateKind,
    ) -> Candidate {
        let energy = Energy { noise: self.dice.below(NOISE) as i32, ..Energy::default() };
        Candidate {
            faculty: self.faculty.clone(),
            behaviour: behaviour.clone(),
            rank,
            energy,
            ruled_out: None,
            under,
            kind,
        }
    }

    fn add(&mut self, mut candidate: Candidate, objection: Option<&'static str>) {
        let rank = candidate.rank;
        let autonomy = self.constraints.autonomy(self.persona);
        candidate.ruled_out = match candidate.ruled_out.or(objection) {
            _ if rank < Rank::Unbreakable && self.runs.iter().any(|run| run.rank == Rank::Unbreakable) => {
                Some("something unbreakable is under way")
            }
            _ if rank < Rank::lowest_for(autonomy) && candidate.under.is_none() => Some(TOO_DEPENDENT),
            ruled_out => ruled_out,
        };
        if let (Rank::Free, Some(drive)) = (rank, self.drives.0.get(&self.faculty).copied()) {
            let energy = &mut candidate.energy;
            energy.drive =
                (self.now.since(drive.since).saturating_mul(100) / drive.period).min(MAX_DRIVE as u64) as i32;
            if let (None, Ok(lack @ 1..)) =
                (candidate.ruled_out, u64::try_from(THRESHOLD + energy.noise - energy.total()))
            {
                candidate.ruled_out = Some(TOO_WEAK);
                // Neglect adds a point a tick to what is under way.
                let per_period =
                    100 + if matches!(candidate.kind, CandidateKind::Running(_)) { drive.period } else { 0 };
                self.wake_by(self.now + (lack * drive.period).div_ceil(per_period));
            }
        }
        self.candidates.push(candidate);
    }

    pub(crate) fn rule_out(&mut self, why: &'static str, unless: impl Fn(&Candidate) -> bool) {
        for candidate in self.candidates.iter_mut().filter(|candidate| !unless(candidate)) {
            candidate.ruled_out = Some(why);
        }
    }

    /// Its index. Ties go to the one proposed first.
    pub(crate) fn winner(&self) -> Option<usize> {
        let open =
            self.candidates.iter().enumerate().rev().filter(|(_, candidate)| candidate.ruled_out.is_none());
        open.max_by_key(|(_, candidate)| (candidate.rank, candidate.energy.total())).map(|(index, _)| index)
    }
}
