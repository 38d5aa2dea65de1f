//! The cycle: take stock, let the faculties propose, choose, and take one step.

use std::sync::Arc;

use troupe_logic::{Name, Term};
use troupe_model::{Dice, Event, Mood, Position, Tick, Trace};

use super::{Doing, Mind, Note};
use crate::character::repertoire::reads;
use crate::cycle::agenda::{Candidate, Source};
use crate::cycle::executor::{Deed, Effects, Run};
use crate::cycle::{Agenda, Context, Rank};
use crate::explain::decisions::Weighing;
use crate::faculty::upshots;

/// A winner may turn out to need no act. This many are tried before the mind rests for a tick.
const MAX_CHOICES: usize = 4;

const BUSY: &str = "the body is busy";

/// A command, before its host adds the lease.
#[derive(Debug, Clone, PartialEq)]
pub struct Intent {
    pub number: u64,
    pub act: Term,
    pub source: Name,
    pub mood: Mood,
    pub reason: String,
    pub behaviour: Vec<Name>,
    pub line: Name,
    pub note: Arc<str>,
    pub trace: Trace,
    pub follows: Trace,
    pub reacts_to: Option<Position>,
}

struct Stepped {
    note: Note,
    before: Option<Run>,
    intent: Option<Intent>,
}

impl Mind {
    pub fn think(&mut self, now: Tick) -> Option<Intent> {
        // From here on, it is the answer, the event or the outcome that wakes it.
        self.will.wake = None;
        if !self.take_stock(now) || !(self.is_free_to_act() || self.thinks_while_busy()) {
            return None;
        }
        for _ in 0..MAX_CHOICES {
            let mut cx = self.given.context(&self.memory, now);
            let upshots = upshots(&mut self.faculties, |faculty| faculty.reflect(&cx));
            if !upshots.is_empty() {
                self.take_in(upshots, now);
                cx = self.given.context(&self.memory, now);
            }
            let mut dice = self.will.dice.clone();
            cx.roll(&mut dice);
            self.will.runs.iter_mut().for_each(|run| run.review(&cx));
            self.decisions += 1;
            let agenda = self.build_agenda(&cx, &mut dice);
            let (winner, Agenda { wake, questions, candidates, .. }) = (agenda.winner(), agenda);
            let answerable =
                !questions.is_empty() || candidates.iter().any(|candidate| candidate.rank > Rank::Free);
            let chosen = winner.map(|index| candidates[index].clone());
            let weighing = Weighing::of(&cx, &self.will.runs, candidates, winner);
            let step = chosen.and_then(|chosen| self.step(&cx, chosen, &mut dice));
            self.will.dice = dice;
            self.questions
                .extend(questions.into_iter().filter(|question| self.memory.enquiries.open(question, now)));
            match step {
                Some(Stepped { note, before, intent: Some(intent) }) => {
                    self.will.last_number = intent.number;
                    self.recall.keep(weighing, &intent, &note.effects.started);
                    self.will.doing = Some(Doing {
                        number: intent.number,
                        rank: note.run.rank,
                        note: Some(Box::new(note)),
                        before: before.map(Box::new),
                    });
                    return Some(intent);
                }
                Some(Stepped { note, .. }) => self.apply(note, now),
                None => {
                    let let_go =
                        if answerable { Vec::new() } else { std::mem::take(&mut self.memory.attention.open) };
                    self.recall.keep_idle(weighing, let_go);
                    self.will.wake =
                        Some(self.memory.attention.next_turn().map_or(wake, |turn| turn.min(wake)));
                    return None;
                }
            }
        }
        self.will.wake = Some(now + 1);
        None
    }

    /// What it would weigh now. Asking changes nothing.
    pub(crate) fn weigh(&self, now: Tick) -> Weighing {
        let (cx, mut dice) = (self.given.context(&self.memory, now), self.will.dice.clone());
        cx.roll(&mut dice);
        let mut agenda = self.build_agenda(&cx, &mut dice);
        let has_begun = self.faculties.iter().all(|faculty| self.will.drives.has(&faculty.name()));
        if self.is_free_to_act() && (!has_begun || self.memory.places.asking.is_some()) {
            agenda.rule_out("it is still taking in the place", |_| false);
        }
        let winner = agenda.winner();
        Weighing::of(&cx, &self.will.runs, agenda.candidates, winner)
    }

    /// Brings annotations and mood up to date. False while it must wait for the world's answer.
    fn take_stock(&mut self, now: Tick) -> bool {
        self.keep_in_line(now);
        let (given, memory, will) = (&self.given, &mut self.memory, &mut self.will);
        let is_held = will.runs.iter().any(|run| run.rank == Rank::Unbreakable);
        memory.attention.keep_up(now, is_held, &memory.absences);
        memory.enquiries.expire(now);
        let Some(place) = memory.beliefs.whereabouts(&given.id) else { return false };
        if !memory.places.visit(&memory.beliefs, place, now, |question| self.questions.push(question)) {
            return false;
        }
        let mut surroundings = Mood::new();
        for annotation in memory.places.annotations(Some(place)) {
            if matches!(annotation.what.parts(), ("emotion", [Term::Atom(about)]) if memory.beliefs.in_view().contains(about))
            {
                for (name, by) in &annotation.feels {
                    let total = surroundings.or_insert(name, 0);
                    *total = total.saturating_add(*by);
                }
            }
        }
        memory.affect.surround(&given.definitions, &given.persona, now, &surroundings);
        // Affordances change with almost every act, so only a mind that has a use for them asks.
        let mut lent =
            memory.places.annotations(Some(place)).iter().flat_map(|annotation| &annotation.behaviours);
        if !memory.beliefs.knows_affordances
            && (given.persona.reads_affordances || lent.any(|behaviour| reads(behaviour, "affords")))
        {
            self.questions.push(Term::new("affordances", [(&given.id).into()]));
        }
        memory.beliefs.knows_affordances = true;
        for faculty in self.faculties.iter().filter(|_| !self.has_drives) {
            if !will.drives.has(&faculty.name()) {
                will.drives.reset(&faculty.name(), faculty.period(&given.persona), now, &mut will.dice);
            }
        }
        self.has_drives = true;
        true
    }

    /// Whether a player or a director is waiting for it.
    pub fn is_waited_for(&self) -> bool {
        self.memory.attention.is_awaited()
            || self.memory.constraints.iter().any(|held| held.demand().is_task())
            || self.will.runs.iter().any(|run| run.is_awaited)
    }

    /// Whether it has been addressed or given a task, either of which may cut an act short.
    pub(super) fn is_called_on(&self) -> bool {
        self.memory.attention.is_addressed() || self.memory.constraints.has_urgent_task()
    }

    /// Nothing overtakes an act that is not yet committed.
    fn is_free_to_act(&self) -> bool {
        let may_cut_in =
            || self.is_called_on() && self.will.runs.iter().all(|run| run.rank < Rank::Unbreakable);
        self.will.doing.as_ref().is_none_or(|doing| doing.note.is_none() && may_cut_in())
    }

    /// One that is to think at set times does so while its body is busy too, though it can start nothing.
    pub(super) fn thinks_while_busy(&self) -> bool {
        self.given.persona.wakes.is_some()
            && self.will.doing.as_ref().is_some_and(|doing| doing.note.is_none())
    }

    fn build_agenda<'a>(&'a self, cx: &Context<'a>, dice: &'a mut Dice) -> Agenda<'a> {
        let mut agenda = Agenda::new(cx, &self.will.drives, &self.will.runs, dice);
        for faculty in &self.faculties {
            agenda.faculty = faculty.name();
            faculty.propose(cx, &mut agenda);
        }
        if let Some((faculty, why)) = agenda.preoccupied.take() {
            agenda.rule_out(why, |candidate| candidate.rank > Rank::Free || candidate.faculty == faculty);
        }
        if !self.is_free_to_act() {
            agenda.rule_out(BUSY, |_| false);
        } else if let Some(doing) = &self.will.doing {
            // A player waits for an earlier answer to end, but not for such as the following of a hint.
            let is_asked = self.memory.attention.is_awaited();
            let holds_up =
                |run: &Run| run.rank == Rank::Answering && !run.is_engaged() && (run.is_awaited || !is_asked);
            let is_answering = self.will.runs.iter().any(holds_up);
            agenda.rule_out(BUSY, |candidate| match (&candidate.source, candidate.rank) {
                (Source::New(_), Rank::Directed) => cx.constraints.has_urgent_task(),
                (Source::New(_), Rank::Answering) => doing.rank <= Rank::Answering && !is_answering,
                _ => false,
            });
        } else if !agenda.questions.is_empty() && self.memory.attention.is_addressed() {
            agenda.rule_out("it is finding out what to answer", |candidate| candidate.rank > Rank::Free);
        }
        agenda
    }

    /// Runs the winner up to its next act, on a copy: the note is all that changes.
    fn step(&self, cx: &Context<'_>, winner: Candidate, dice: &mut Dice) -> Option<Stepped> {
        let mut effects = Effects::default();
        let (mut run, begins, answers) = match winner.source {
            Source::Running(id) => (self.will.runs.iter().find(|run| run.id == id)?.clone(), false, None),
            Source::New(proposal) => {
                let id = self.will.runs.iter().map(|run| run.id + 1).max().unwrap_or(0);
                let mut run = Run::new(
                    id,
                    winner.faculty,
                    proposal.mark,
                    winner.rank,
                    proposal.reason,
                    &proposal.choice.behaviour,
                );
                run.under = winner.under;
                run.is_awaited =
                    cx.stimuli.iter().any(|open| Some(open.seq) == proposal.answers && open.is_awaited());
                run.enter(cx, proposal.choice, 0, &mut effects);
                (run, true, proposal.answers)
            }
        };
        // The first act that follows an outside stimulus or a direction is in its trace. Later ones link to it.
        let stimulus = cx.stimuli.iter().find(|stimulus| Some(stimulus.seq) == answers);
        let direction = run.under.and_then(|id| cx.constraints.get(id)).filter(|_| begins);
        let cause = stimulus
            .map(|stimulus| {
                (
                    &stimulus.trace,
                    stimulus.event.as_ref().filter(|_| stimulus.is_first).map(|event| event.position),
                )
            })
            .or(direction.map(|held| (&held.trace, (!held.begun).then_some(held.id))));
        cause.into_iter().for_each(|(trace, _)| run.trace = trace.clone());
        let reacts_to = cause.and_then(|(_, first)| first);
        let (trace, follows) = match reacts_to {
            Some(_) => (run.trace.clone(), Trace::default()),
            None => (Trace::default(), run.trace.clone()),
        };
        let faculty = self.faculties.iter().find(|faculty| faculty.name() == run.faculty);
        let persists = faculty.is_some_and(|faculty| faculty.persists(&run.mark));
        let source = match (run.under, faculty) {
            (Some(_), _) => Event::DIRECTION,
            (None, faculty) => {
                faculty.map_or_else(|| run.faculty.clone(), |faculty| faculty.source(&run.mark))
            }
        };
        let before = (persists || cx.insists(run.under)).then(|| run.clone());
        let progress = run.advance(cx, dice, &mut effects);
        let failure =
            progress.as_ref().err().map(|why| format!("{} could not go on, because {why}.", cx.name()));
        if failure.is_some() {
            run.abandon();
        }
        let (act, note) = (progress.unwrap_or_default(), Note { run, begins, answers, effects, failure });
        let intent = act.map(|Deed { act, behaviour, line }| Intent {
            behaviour,
            line,
            number: self.will.last_number + 1,
            act,
            source,
            mood: cx.mood.clone(),
            reason: note.run.reason.clone(),
            note: written(&note),
            trace,
            follows,
            reacts_to,
        });
        Some(Stepped { note, before, intent })
    }
}

fn written(note: &Note) -> Arc<str> {
    let mut json = Vec::with_capacity(1024);
    let written = serde_json::to_writer(&mut json, note).ok().and_then(|()| str::from_utf8(&json).ok());
    written.unwrap_or_default().into()
}
