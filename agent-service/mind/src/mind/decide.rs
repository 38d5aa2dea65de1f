//! The cycle: refresh memory, let the faculties propose, choose, and take one step.

use std::sync::Arc;

use troupe_logic::{Bindings, Term};
use troupe_model::route::Passage;
use troupe_model::{Command, Dice, Event, LeasePass, Tick, Trace};

use super::decision_log::LoggedDecision;
use super::{Mind, Note, PendingCommand};
use crate::character::repertoire::reads;
use crate::cycle::agenda::{Candidate, CandidateKind};
use crate::cycle::executor::{Effects, NextAct, Run};
use crate::cycle::regard;
use crate::cycle::streams::Streams;
use crate::cycle::task;
use crate::cycle::turns::{self, Cue};
use crate::cycle::{Agenda, Context, Outlook, Rank};
use crate::faculty::upshots;
use crate::memory::Memory;

/// A winner may turn out to need no act. This many are tried before the mind rests for a tick.
const MAX_CHOICES: u64 = 4;

const BUSY: &str = "the body is busy";
const NOT_ITS_TURN: &str = "it is waiting for its turn to speak";

struct Stepped {
    note: Note,
    before: Option<Run>,
    draft: Option<Command>,
    /// When the draft may be commanded, if it is speech and somebody else has the floor.
    turn: Option<Tick>,
}

impl Mind {
    /// Makes one decision, and returns the command that it leads to, if any.
    pub fn think(&mut self, now: Tick, pass: &LeasePass) -> Option<Command> {
        // Unless a wake is set below, only an answer, an event or an outcome wakes the mind.
        self.cycle.wake = None;
        if !self.refresh(now) {
            return None;
        } else if !(self.is_free_to_act() || self.thinks_while_busy()) {
            // Its turn to answer may cut its act short.
            self.cycle.wake = self.memory.attention.next_turn();
            return None;
        }
        for attempt in 0..MAX_CHOICES {
            let mut cx = self.identity.context(&self.memory, now);
            let upshots = upshots(&mut self.faculties, |faculty| faculty.reflect(&cx));
            if !upshots.is_empty() || self.memory.relationships.may_expire() {
                self.apply_upshots(upshots, now);
                let Memory { relationships, absences, beliefs, .. } = &mut self.memory;
                relationships.expire(now, absences, |who| beliefs.in_view().contains(who));
                cx = self.identity.context(&self.memory, now);
            }
            let streams = Streams::new(&self.cycle.dice, now, attempt);
            let mut dice = streams.chance();
            cx.roll(&mut dice);
            for run in &mut self.cycle.runs {
                run.review(&cx);
            }
            self.decisions += 1;
            let agenda = self.build_agenda(&cx, &streams, &mut dice);
            let (mut winner, Agenda { mut wake, questions, mut candidates, outlook, .. }) =
                (agenda.winner(), agenda);
            let answerable =
                !questions.is_empty() || candidates.iter().any(|candidate| candidate.rank > Rank::Free);
            if let Some(Candidate { faculty, kind: CandidateKind::New(proposal), .. }) =
                winner.map(|index| &mut candidates[index])
                && let Some(own) = self.faculties.iter().find(|own| own.name() == *faculty)
                && let Some(reason) = own.full_reason(&cx, proposal)
            {
                proposal.reason = reason;
            }
            let chosen = winner.map(|index| candidates[index].clone());
            let mut step = chosen.and_then(|chosen| self.step(&cx, chosen, &outlook, &streams, pass));
            let waiting = step.take_if(|step| step.turn.is_some());
            if waiting.is_some() {
                // No other act is begun, or a lesser answer would take the line's place. A behaviour that is
                // under way still takes the steps that need no act, such as into a state where it listens.
                let running = candidates.iter().filter(|candidate| {
                    candidate.ruled_out.is_none() && matches!(candidate.kind, CandidateKind::Running(_))
                });
                let mut steps = running
                    .filter_map(|candidate| self.step(&cx, candidate.clone(), &outlook, &streams, pass));
                (winner, step) = (None, steps.find(|step| step.draft.is_none()));
                for candidate in &mut candidates {
                    candidate.ruled_out.get_or_insert(NOT_ITS_TURN);
                }
            }
            let decision = LoggedDecision::of(&cx, &self.cycle.runs, candidates, winner);
            if let Some(Stepped { note, turn: Some(turn), .. }) = waiting {
                wake = wake.min(turn);
                if let Some(seq) = note.answers {
                    self.memory.attention.keep_until(seq, turn);
                }
            }
            self.questions
                .extend(questions.into_iter().filter(|question| self.memory.enquiries.open(question, now)));
            match step {
                Some(Stepped { note, before, draft: Some(draft), .. }) => {
                    self.cycle.last_number = draft.number;
                    self.decision_log.keep(decision, &draft, &note.effects.started);
                    self.cycle.pending = Some(PendingCommand {
                        number: draft.number,
                        rank: note.run.rank,
                        note: Some(Box::new(note)),
                        before: before.map(Box::new),
                        act: Some(draft.act.clone()).filter(|act| Passage::ACTS.contains(&act.parts().0)),
                    });
                    return Some(draft);
                }
                Some(Stepped { note, .. }) => self.apply(note, now),
                None => {
                    let let_go =
                        if answerable { Vec::new() } else { std::mem::take(&mut self.memory.attention.open) };
                    self.decision_log.keep_idle(decision, let_go);
                    self.cycle.wake =
                        Some(self.memory.attention.next_turn().map_or(wake, |turn| turn.min(wake)));
                    return None;
                }
            }
        }
        self.cycle.wake = Some(now + 1);
        None
    }

    /// The decision that the mind would make now. Asking changes nothing.
    pub(crate) fn weigh(&self, now: Tick) -> LoggedDecision {
        let (cx, streams) =
            (self.identity.context(&self.memory, now), Streams::new(&self.cycle.dice, now, 0));
        let mut dice = streams.chance();
        cx.roll(&mut dice);
        let mut agenda = self.build_agenda(&cx, &streams, &mut dice);
        let has_begun = self.faculties.iter().all(|faculty| self.cycle.drives.has(&faculty.name()));
        if self.is_free_to_act() && (!has_begun || self.memory.places.asking.is_some()) {
            agenda.rule_out("it is still taking in the place", |_| false);
        }
        let winner = agenda.winner();
        LoggedDecision::of(&cx, &self.cycle.runs, agenda.candidates, winner)
    }

    /// Brings annotations and mood up to date. Returns false while the mind must wait for the world's answer.
    fn refresh(&mut self, now: Tick) -> bool {
        self.enforce_directions(now);
        let (identity, memory, cycle) = (&self.identity, &mut self.memory, &mut self.cycle);
        let is_held = cycle.runs.iter().any(|run| run.rank == Rank::Unbreakable);
        memory.attention.keep_up(now, is_held, &memory.absences);
        memory.enquiries.expire(now);
        let Some(place) = memory.beliefs.whereabouts(&identity.id) else { return false };
        if !memory.places.visit(&memory.beliefs, place, now, |question| self.questions.push(question)) {
            return false;
        }
        let has_grudge = memory.bonds.iter().any(|(_, bond)| bond.liking < 0);
        let resentment = has_grudge.then(|| regard::resentment(&identity.context(memory, now))).flatten();
        let mut surroundings = resentment.unwrap_or_default();
        for annotation in memory.places.annotations(Some(place)) {
            if matches!(annotation.what.parts(), ("emotion", [Term::Atom(about)]) if memory.beliefs.in_view().contains(about))
            {
                for (name, by) in &annotation.feels {
                    let total = surroundings.or_insert(name, 0);
                    *total = total.saturating_add(*by);
                }
            }
        }
        memory.affect.surround(&identity.definitions, &identity.persona, now, &surroundings);
        // Affordances change with almost every act, so only a mind that has a use for them asks.
        let mut lent =
            memory.places.annotations(Some(place)).iter().flat_map(|annotation| &annotation.behaviours);
        if !memory.beliefs.knows_affordances
            && (identity.persona.reads_affordances || lent.any(|behaviour| reads(behaviour, "affords")))
        {
            self.questions.push(Term::new("affordances", [(&identity.id).into()]));
        }
        memory.beliefs.knows_affordances = true;
        if !self.has_drives {
            for faculty in &self.faculties {
                if !cycle.drives.has(&faculty.name()) {
                    cycle.drives.reset(&faculty.name(), faculty.period(&identity.persona), now, &cycle.dice);
                }
            }
            self.has_drives = true;
        }
        true
    }

    /// Whether a player or a director is waiting for it.
    pub fn is_waited_for(&self) -> bool {
        self.memory.attention.is_awaited()
            || self.memory.constraints.iter().any(|held| held.demand().is_task())
            || self.cycle.runs.iter().any(|run| run.is_awaited)
    }

    /// Whether it has been addressed or given a task, either of which may cut an act short.
    pub(super) fn is_called_on(&self) -> bool {
        self.memory.attention.is_addressed() || self.memory.constraints.has_urgent_task()
    }

    /// Whether the mind may send a command. It may not while its last act is uncommitted.
    fn is_free_to_act(&self) -> bool {
        let may_cut_in =
            || self.is_called_on() && self.cycle.runs.iter().all(|run| run.rank < Rank::Unbreakable);
        self.cycle.pending.as_ref().is_none_or(|pending| pending.note.is_none() && may_cut_in())
    }

    /// Whether the mind thinks although its body is busy, as a character with `wakes` does. It can start nothing then.
    pub(super) fn thinks_while_busy(&self) -> bool {
        self.identity.persona.wakes.is_some()
            && self.cycle.pending.as_ref().is_some_and(|pending| pending.note.is_none())
    }

    pub(crate) fn outlook(&self, cx: &Context<'_>) -> Outlook {
        let mut outlook = Outlook::default();
        for faculty in &self.faculties {
            faculty.disclose(cx, &mut outlook);
        }
        outlook.steps.extend(self.cycle.runs.iter().flat_map(Run::deeds));
        outlook
    }

    fn build_agenda<'a>(&'a self, cx: &Context<'a>, streams: &Streams, dice: &'a mut Dice) -> Agenda<'a> {
        let mut agenda = Agenda::new(cx, &self.cycle.drives, &self.cycle.runs, streams, dice);
        let is_invited = !cx.facts().with_first("invited", 3, &cx.me.into()).is_empty();
        let is_spoken_to = cx.stimuli.iter().any(|stimulus| stimulus.meaning.is_some());
        if cx.conversations.partner.is_some() || is_invited || is_spoken_to {
            agenda.outlook = self.outlook(cx);
        }
        for faculty in &self.faculties {
            agenda.faculty = faculty.name();
            *agenda.dice = streams.proposing(&agenda.faculty);
            faculty.propose(cx, &mut agenda);
        }
        self.hold_back_routine(cx, &mut agenda);
        if let Some((faculty, why)) = agenda.preoccupied.take() {
            // An interaction that is under way rules out that faculty's proposals too, so it must be let finish.
            let is_engaged = |candidate: &Candidate| {
                let CandidateKind::Running(id) = candidate.kind else { return false };
                self.cycle.runs.iter().any(|run| run.id == id && run.is_engaged())
            };
            agenda.rule_out(why, |candidate| {
                candidate.rank > Rank::Free || candidate.faculty == faculty || is_engaged(candidate)
            });
        }
        if !self.is_free_to_act() {
            agenda.rule_out(BUSY, |_| false);
        } else if let Some(pending) = &self.cycle.pending {
            // A player waits for an earlier answer to end, but not for such as the following of a hint.
            let is_asked = self.memory.attention.is_awaited();
            let holds_up =
                |run: &Run| run.rank == Rank::Answering && !run.is_engaged() && (run.is_awaited || !is_asked);
            let is_answering = self.cycle.runs.iter().any(holds_up);
            agenda.rule_out(BUSY, |candidate| match (&candidate.kind, candidate.rank) {
                (CandidateKind::New(_), Rank::Directed) => cx.constraints.has_urgent_task(),
                (CandidateKind::New(_), Rank::Answering) => pending.rank <= Rank::Answering && !is_answering,
                _ => false,
            });
        } else if !agenda.questions.is_empty() && self.memory.attention.is_addressed() {
            agenda.rule_out("it is finding out what to answer", |candidate| candidate.rank > Rank::Free);
        }
        agenda
    }

    /// Runs a copy of the winner up to its next act. The changes are returned in a note, and not yet applied.
    fn step(
        &self,
        cx: &Context<'_>,
        winner: Candidate,
        outlook: &Outlook,
        streams: &Streams,
        pass: &LeasePass,
    ) -> Option<Stepped> {
        let mut effects = Effects::default();
        let (mut run, begins, answers) = match winner.kind {
            CandidateKind::Running(id) => {
                (self.cycle.runs.iter().find(|run| run.id == id)?.clone(), false, None)
            }
            CandidateKind::New(proposal) => {
                let id = self.cycle.runs.iter().map(|run| run.id + 1).max().unwrap_or(0);
                let mut run = Run::new(
                    id,
                    winner.faculty,
                    proposal.mark,
                    winner.rank,
                    proposal.reason,
                    &proposal.choice.behaviour,
                );
                run.under = winner.under;
                if let Some(stimulus) = cx.stimuli.iter().find(|open| Some(open.seq) == proposal.answers) {
                    run.answer(stimulus);
                }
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
        if let Some((trace, _)) = cause {
            run.trace = trace.clone();
        }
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
        let before = (persists || task::insists(cx, run.under)).then(|| run.clone());
        let improvise = |class: &str, given: &Bindings, dice: &mut Dice| {
            self.faculties.iter().find_map(|faculty| faculty.improvise(cx, outlook, class, given, dice))
        };
        let progress = run.advance(cx, &improvise, &mut streams.stepping(&run.faculty), &mut effects);
        let failure =
            progress.as_ref().err().map(|why| format!("{} could not go on, because {why}.", cx.name()));
        if failure.is_some() {
            run.abandon();
        }
        let act = progress.unwrap_or_default();
        let cue = match stimulus.and_then(|stimulus| stimulus.deference) {
            Some(ticks) => Cue::Answer(ticks),
            None if !begins => Cue::Continuation,
            None if faculty.is_some_and(|faculty| faculty.only_fills_silence()) => Cue::Silence,
            None => Cue::Beginning,
        };
        let turn = act.as_ref().and_then(|next| turns::wait(cx, &run, &next.act, cue));
        let replies_to = run.replies_to.take_if(|_| act.is_some());
        let note = Note { run, begins, answers, effects, failure };
        let draft = act.map(|NextAct { act, behaviour, line, meaning }| Command {
            pass: pass.clone(),
            meaning: meaning.map(Arc::new),
            behaviour,
            line,
            answers: replies_to,
            depth: note.run.exchange_depth,
            number: self.cycle.last_number + 1,
            act,
            source,
            mood: cx.mood.clone(),
            reason: note.run.reason.clone(),
            note: written(&note),
            trace,
            follows,
            reacts_to,
        });
        Some(Stepped { note, before, draft, turn })
    }
}

fn written(note: &Note) -> Arc<str> {
    let mut json = Vec::with_capacity(1024);
    let written = serde_json::to_writer(&mut json, note).ok().and_then(|()| str::from_utf8(&json).ok());
    written.unwrap_or_default().into()
}
