//! One character's mind: what it senses, and what it keeps.

mod checkpoint;
mod decide;
mod direct;
mod offers;
mod sense;

use std::cell::Cell;
use std::sync::Arc;

pub use checkpoint::RestoreError;
pub use decide::Intent;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use troupe_logic::{Fact, Name};
use troupe_model::{
    Annotation, Answer, Attendance, Definitions, Dice, Direction, Ending, Event, Id, OwnCommand, Question,
    Seed, Sight, Tick, Verdict,
};

use crate::character::Persona;
use crate::cycle::agenda::Drives;
use crate::cycle::executor::{Effects, Run};
use crate::cycle::{Context, Rank};
use crate::explain::decisions::Recall;
use crate::faculty::duty::{DutySpec, Ledger};
use crate::faculty::plan::social::Edits;
use crate::faculty::{Faculty, Upshot, upshots};
use crate::memory::Stimulus;
use crate::memory::absences::Absences;
use crate::memory::affect::Affect;
use crate::memory::attention::{Aim, Attention};
use crate::memory::beliefs::Beliefs;
use crate::memory::constraints::Constraints;
use crate::memory::history::Done;
use crate::memory::places::Places;
use crate::memory::questions::Enquiries;

/// Past this many behaviours under way, the one neglected longest is dropped.
const MAX_RUNS: usize = 8;

/// How often in a row it commands again an attempt that no driver confirmed, before taking that as a refusal.
const MAX_RETRIES: u8 = 2;

pub struct Mind {
    pub(crate) given: Given,
    pub(crate) memory: Memory,
    pub(crate) will: Will,
    pub(crate) faculties: Vec<Box<dyn Faculty>>,
    questions: Vec<Question>,
    pub(crate) recall: Recall,
    /// Whether every faculty is known to have its drive.
    has_drives: bool,
    decisions: u64,
    /// The attempts that have gone unconfirmed since its last act.
    retries: u8,
}

/// What comes with the lease, and so is in no checkpoint.
pub(crate) struct Given {
    id: Id,
    pub(crate) definitions: Arc<Definitions>,
    persona: Arc<Persona>,
    quirk: u32,
    /// The last condition that could not be evaluated.
    pub(crate) failure: Cell<Option<String>>,
}

/// What a decision reads.
#[derive(Default)]
pub(crate) struct Memory {
    beliefs: Beliefs,
    pub(crate) affect: Affect,
    places: Places,
    attention: Attention,
    history: Done,
    enquiries: Enquiries,
    constraints: Constraints,
    ledger: Ledger,
    edits: Edits,
    absences: Absences,
    /// Each with when it lapses. No checkpoint has them, since a bridge tells a new mind afresh.
    percepts: Vec<(Fact, Tick)>,
}

/// What a decision changes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Will {
    dice: Dice,
    drives: Drives,
    pub(crate) runs: Vec<Run>,
    last_number: u64,
    pub(crate) doing: Option<Doing>,
    pub(crate) wake: Option<Tick>,
}

/// The command that has had no outcome yet.
#[derive(Serialize, Deserialize)]
pub(crate) struct Doing {
    pub(crate) number: u64,
    rank: Rank,
    /// Taken once the act is seen to be committed.
    note: Option<Box<Note>>,
    /// The run as it was, if a refusal is to be tried again.
    before: Option<Box<Run>>,
}

/// What one step changes in its mind. It takes effect when the act comes back as an event, so a
/// mind that is catching up and one that is live go the same way.
#[derive(Clone, Serialize, Deserialize)]
struct Note {
    run: Run,
    #[serde(default, skip_serializing_if = "troupe_model::is_default")]
    begins: bool,
    #[serde(default, skip_serializing_if = "troupe_model::is_default")]
    answers: Option<u64>,
    #[serde(flatten)]
    effects: Effects,
    /// Why the run has ended badly. Such a note has no act, so it is never stored.
    #[serde(skip)]
    failure: Option<String>,
}

impl Given {
    pub(crate) fn context<'a>(&'a self, memory: &'a Memory, now: Tick) -> Context<'a> {
        Context {
            me: &self.id,
            now,
            definitions: &self.definitions,
            persona: &self.persona,
            mood: memory.affect.mood(&self.definitions, &self.persona, now),
            annotations: memory.places.annotations(memory.beliefs.whereabouts(&self.id)),
            stimuli: &memory.attention.open,
            beliefs: &memory.beliefs,
            history: &memory.history,
            enquiries: &memory.enquiries,
            quirk: self.quirk,
            failure: &self.failure,
            constraints: &memory.constraints,
            ledger: &memory.ledger,
            edits: &memory.edits,
            absences: &memory.absences,
            chance: Cell::new(0),
            elapsed: Cell::new(0),
            is_passing: Cell::new(false),
        }
    }
}

impl Mind {
    pub fn new(
        id: Id,
        definitions: Arc<Definitions>,
        persona: Arc<Persona>,
        seed: Seed,
        faculties: Vec<Box<dyn Faculty>>,
    ) -> Self {
        let mut dice = seed.dice(&format!("mind {id}"));
        let given =
            Given { id, definitions, persona, quirk: dice.below(1 << 16) as u32, failure: Cell::new(None) };
        let will = Will {
            dice,
            drives: Drives::default(),
            runs: Vec::new(),
            last_number: 0,
            doing: None,
            wake: Some(Tick(0)),
        };
        Self {
            given,
            memory: Memory::default(),
            will,
            faculties,
            questions: Vec::new(),
            recall: Default::default(),
            has_drives: false,
            decisions: 0,
            retries: 0,
        }
    }

    /// When it next wants to think. Anything that it senses may bring this forward.
    pub fn next_wake(&self) -> Option<Tick> {
        self.will.wake
    }

    /// How many agendas it has built and weighed since the last call.
    pub fn take_decisions(&mut self) -> u64 {
        std::mem::take(&mut self.decisions)
    }

    /// Swaps each annotation that it holds for an equal one.
    pub(crate) fn share_annotations(&mut self, share: impl FnMut(&mut Arc<Annotation>)) {
        self.memory.places.all_mut().for_each(share);
    }

    pub fn take_questions(&mut self) -> Vec<Question> {
        std::mem::take(&mut self.questions)
    }

    /// For its author: a condition that cannot be evaluated, or a written direction that cannot be followed.
    pub fn take_warnings(&mut self) -> impl Iterator<Item = String> {
        self.memory.constraints.warnings.drain(..).chain(self.given.failure.take())
    }

    /// Call it before [`Self::witness`] of the same event.
    pub fn see(&mut self, sight: &Sight) {
        self.memory.beliefs.see(&self.given.id, &self.given.definitions.theory, sight);
        self.memory.enquiries.forget_answers();
        self.rouse();
    }

    pub fn witness(&mut self, event: &Arc<Event>, own: Option<&OwnCommand>) {
        let Given { id, definitions, persona, .. } = &self.given;
        self.memory.affect.push(definitions, persona, event.tick, &event.feels);
        if event.target.as_ref() == Some(id) {
            self.memory.affect.push(definitions, persona, event.tick, &event.target_feels);
        }
        if event.actor.as_ref() == Some(id) {
            own.into_iter().for_each(|own| self.see_own_act(own, event));
        } else if event.is_story() {
            self.see_others_act(event);
        } else if let Some(direction) = Direction::of(event) {
            self.take_direction(direction, event);
        } else if let Some(change) = Attendance::of(event)
            && self.memory.absences.note(id, &self.memory.beliefs, change, event.tick)
        {
            self.rouse();
        }
    }

    fn see_others_act(&mut self, event: &Arc<Event>) {
        let cx = self.given.context(&self.memory, event.tick);
        let stimulus = Stimulus::of(&cx, event);
        let upshots = upshots(&mut self.faculties, |faculty| faculty.witness(&cx, event, &stimulus));
        // A step that is on its way to the world will replace its run, so it must take the cue too.
        let pending = self.will.doing.iter_mut().filter_map(|doing| Some(&mut doing.note.as_mut()?.run));
        let runs = self.will.runs.iter_mut().chain(pending);
        let is_cued = runs.fold(false, |is_cued, run| run.take_cue(&cx, &stimulus) | is_cued);
        let is_awaited = !is_cued && self.will.runs.iter_mut().any(|run| run.hear(&cx, &stimulus));
        let is_heeded = self.take_in(upshots, event.tick);
        let thinks_again = self.introspect(event.tick);
        if is_cued
            || is_awaited
            || is_heeded
            || self.memory.attention.notice(stimulus, event, &self.memory.absences)
            || thinks_again
        {
            self.rouse();
        }
    }

    fn see_own_act(&mut self, own: &OwnCommand, event: &Arc<Event>) {
        self.recall.settle(own.number, Ok((event.position, event.text.as_str().into())));
        (self.will.last_number, self.retries) = (self.will.last_number.max(own.number), 0);
        let kept = self
            .will
            .doing
            .as_mut()
            .filter(|doing| doing.number == own.number)
            .and_then(|doing| doing.note.take());
        // A note from some other kind of mind that once played this character means nothing here.
        if let Some(note) = kept.map(|note| *note).or_else(|| serde_json::from_str::<Note>(&own.note).ok()) {
            if event.classes.iter().any(|class| class == "movement") {
                let is_local = |run: &Run| {
                    self.faculties
                        .iter()
                        .any(|faculty| faculty.name() == run.faculty && faculty.is_local(&run.mark))
                };
                // The one that is doing the walking is put back by its note.
                self.will.runs.retain(|run| !is_local(run));
            }
            self.apply(note, event.tick);
        }
        let cx = self.given.context(&self.memory, event.tick);
        let upshots = upshots(&mut self.faculties, |faculty| faculty.acted(&cx, event));
        self.take_in(upshots, event.tick);
        if self.is_called_on() {
            self.rouse();
        } else if let Some(ticks) = self.given.persona.wakes.filter(|_| self.thinks_while_busy()) {
            self.will.wake.get_or_insert(event.tick + ticks.into());
        }
    }

    /// Whether a faculty has made the event its own business.
    fn take_in(&mut self, upshots: Vec<Upshot>, now: Tick) -> bool {
        let mut is_heeded = false;
        for upshot in upshots {
            match upshot {
                Upshot::Done(behaviour) => self.memory.history.record(&behaviour, now),
                Upshot::Undone(behaviour) => self.memory.history.clear(&behaviour),
                Upshot::Heeded => is_heeded = true,
                Upshot::Told(fact) => self.memory.beliefs.hear(fact),
                Upshot::Denied(fact) => self.memory.beliefs.deny(&fact),
                Upshot::Learned(duty) => self.memory.ledger.learn(duty),
                Upshot::Feels(by) => {
                    self.memory.affect.shift(&self.given.definitions, &self.given.persona, now, &by)
                }
                Upshot::Asks(question) => self.questions.push(question),
            }
        }
        is_heeded
    }

    /// Its duties as a character's file would have them, with all that it has learned and forgotten.
    pub fn duties(&self) -> IndexMap<Name, DutySpec> {
        let Given { id, definitions, persona, .. } = &self.given;
        self.memory.ledger.written(definitions, persona, self.given.context(&self.memory, Tick(0)).status(id))
    }

    pub fn hear_answer(&mut self, answer: &Answer, now: Tick) {
        let cx = self.given.context(&self.memory, now);
        let upshots = upshots(&mut self.faculties, |faculty| faculty.hear_answer(&cx, answer));
        self.take_in(upshots, now);
        self.memory.places.learn(&self.memory.beliefs, &self.given.id, answer);
        self.memory.beliefs.learn_affordances(answer);
        self.memory.enquiries.learn(answer);
        self.rouse();
    }

    /// A repeated outcome is ignored.
    pub fn hear_outcome(&mut self, number: u64, ending: &Ending, now: Tick) {
        let Some(doing) = self.will.doing.take_if(|doing| doing.number == number) else { return };
        if let (Some(mut note), Ending::Refused(why)) = (doing.note, ending) {
            self.recall.settle(number, Err(why.as_str().into()));
            // Nothing is known against the act, so the mind stays as it was before it, and chooses again.
            if why == Verdict::UNCONFIRMED && self.retries < MAX_RETRIES {
                self.retries += 1;
                return self.rouse();
            }
            self.retries = 0;
            let was_engaged = note.run.is_engaged();
            // It counts as tried, or the mind would try the same thing again at once.
            match doing.before {
                Some(before) => note.run.set_back(*before),
                None => note.run.abandon(),
            }
            // In an interaction, a refusal only means that the partner was quicker.
            note.failure =
                (note.run.is_over() && !was_engaged).then(|| format!("It did not come off: {why}"));
            note.effects.feels.clear();
            note.answers.take_if(|seq| self.memory.attention.try_again(*seq));
            self.apply(*note, now);
        }
        self.rouse();
    }

    /// Drops the command that its checkpoint had under way. Another host may since have used that number for
    /// a different act, so only the journal's notes can say what was done.
    pub(crate) fn forget_command(&mut self) {
        self.will.doing = None;
    }

    /// Call it once the mind has caught up with its grant. Lockstep commits a tick whole, so there it
    /// `is_awaited`: the outcome and the answers are still to come. In real time they went to the old
    /// host, and an act that has not been seen never will be.
    pub fn resume(&mut self, last_number: u64, is_awaited: bool) {
        self.will.last_number = self.will.last_number.max(last_number);
        if !is_awaited {
            (self.will.doing, self.memory.places.asking) = (None, None);
            self.memory.enquiries = Enquiries::default();
            self.memory.beliefs.forget_affordances();
            self.rouse();
        }
    }

    fn rouse(&mut self) {
        self.will.wake = Some(Tick(0));
    }

    fn apply(&mut self, note: Note, now: Tick) {
        let Note { run, begins, answers, effects, failure } = note;
        let (Given { definitions, persona, .. }, memory, will) =
            (&self.given, &mut self.memory, &mut self.will);
        // What it overheard before the thing that it has answered is stale by now.
        memory.attention.open.retain(|stimulus| {
            answers.is_none_or(|seq| stimulus.seq > seq || (stimulus.seq < seq && stimulus.aim == Aim::Me))
        });
        effects.started.iter().for_each(|behaviour| memory.history.record(behaviour, now));
        memory.affect.push(definitions, persona, now, &effects.feels);
        for faculty in &mut self.faculties {
            let name = faculty.name();
            // Nor does it rush from an interaction straight into something else.
            if name == run.faculty || run.is_engaged() || (answers.is_some() && faculty.only_fills_silence())
            {
                will.drives.reset(&name, faculty.period(persona), now, &mut will.dice);
            }
            if name == run.faculty && begins {
                faculty.began(&run.mark, now);
            }
        }
        if let Some(id) = run.under.filter(|_| begins) {
            let is_engaged = |id| will.runs.iter().any(|other| other.under == Some(id) && other.is_engaged());
            memory.constraints.begin(id, now, is_engaged);
        }
        let task = run.under.and_then(|id| memory.constraints.get(id)).filter(|held| held.demand().is_task());
        match (task.cloned(), failure, effects.short_of) {
            (Some(task), Some(why), _) => memory.constraints.refuse(&task, why, now),
            (Some(task), _, Some(goal)) if !run.is_engaged() => {
                let (name, goal) = (memory.beliefs.called(&self.given.id), memory.beliefs.called(&goal));
                memory.constraints.report(
                    task.id,
                    format!("{name} is too tired to get all the way to {goal}."),
                    now,
                );
            }
            _ => {}
        }
        // An interaction takes the place of any other, and of whatever a manner had it doing.
        let gives_way =
            |other: &Run| other.is_engaged() || (other.under.is_some() && other.rank == Rank::Free);
        will.runs.retain(|other| other.id != run.id && !(run.is_engaged() && gives_way(other)));
        if !run.is_over() {
            if will.runs.len() == MAX_RUNS {
                will.runs.remove(0);
            }
            will.runs.reserve_exact(1);
            will.runs.push(run);
        }
        self.keep_in_line(now);
    }
}
