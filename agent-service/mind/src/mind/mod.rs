//! One character's mind: what it senses, and what it keeps.

mod checkpoint;
mod decide;
pub(crate) mod decision_log;
mod direct;
mod given;
mod offers;
mod outings;
mod past;
mod refusals;
mod remember;
mod sense;

use std::cell::Cell;
use std::sync::Arc;

pub use checkpoint::RestoreError;
use serde::{Deserialize, Serialize};

use troupe_logic::{Name, Term};
use troupe_model::{
    Annotation, Answer, Attendance, Definitions, Dice, Direction, Ending, Event, Id, OwnCommand, Question,
    Seed, Sight, Tick, Verdict,
};

use self::decision_log::DecisionLog;
use crate::character::Persona;
use crate::cycle::agenda::Drives;
use crate::cycle::executor::{Effects, Run};
use crate::cycle::stimuli;
use crate::cycle::{Context, Rank};
use crate::faculty::{Faculty, MindSpec, Upshot, upshots};
use crate::memory::attention::Aim;
use crate::memory::enquiries::Enquiries;
use crate::memory::{Memory, Opinion, Stimulus};

/// Past this many behaviours under way, the one neglected longest is dropped.
const MAX_RUNS: usize = 8;

/// How many times in a row an act that no driver confirmed is commanded again, before that counts as a refusal.
const MAX_RETRIES: u8 = 2;

pub struct Mind {
    pub(crate) identity: Identity,
    pub(crate) memory: Memory,
    pub(crate) cycle: CycleState,
    pub(crate) faculties: Vec<Box<dyn Faculty>>,
    questions: Vec<Question>,
    pub(crate) decision_log: DecisionLog,
    /// Whether every faculty is known to have its drive.
    has_drives: bool,
    decisions: u64,
    /// The attempts that have gone unconfirmed since its last act.
    retries: u8,
}

/// Who the character is, and in what world. This comes with the lease, so no checkpoint has it.
pub(crate) struct Identity {
    id: Id,
    pub(crate) definitions: Arc<Definitions>,
    persona: Arc<Persona>,
    wording_offset: u32,
    /// The last condition that could not be evaluated.
    pub(crate) failure: Cell<Option<String>>,
}

/// The decision cycle's state: the behaviours under way, the faculties' drives and the pending command.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CycleState {
    /// The root of the mind's random streams. It never changes.
    dice: Dice,
    drives: Drives,
    pub(crate) runs: Vec<Run>,
    last_number: u64,
    #[serde(rename = "doing")]
    pub(crate) pending: Option<PendingCommand>,
    pub(crate) wake: Option<Tick>,
    /// The faculty that last took the character to another place, if it travels a step at a time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    led_by: Option<Name>,
}

/// The command that has had no outcome yet.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PendingCommand {
    pub(crate) number: u64,
    rank: Rank,
    /// Taken once the act is seen to be committed.
    note: Option<Box<Note>>,
    /// The run as it was, if a refusal is to be tried again.
    before: Option<Box<Run>>,
    /// The act, if it may be a step through an exit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    act: Option<Term>,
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

impl Identity {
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
            wording_offset: self.wording_offset,
            failure: &self.failure,
            constraints: &memory.constraints,
            conversations: &memory.conversations,
            relationships: &memory.relationships,
            episodes: &memory.episodes,
            bonds: &memory.bonds,
            calendar: &memory.calendar,
            exchanges: &memory.exchanges,
            shared: &memory.shared,
            edits: &memory.edits,
            absences: &memory.absences,
            chance: Cell::new(0),
            elapsed: Cell::new(0),
            is_volatile: Cell::new(false),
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
        let identity = Identity {
            id,
            definitions,
            persona,
            wording_offset: dice.below(1 << 16) as u32,
            failure: Cell::new(None),
        };
        let cycle = CycleState {
            dice,
            drives: Drives::default(),
            runs: Vec::new(),
            last_number: 0,
            pending: None,
            wake: Some(Tick(0)),
            led_by: None,
        };
        let mut memory = Memory::default();
        for shared in faculties.iter().filter_map(|faculty| faculty.shared()) {
            memory.shared.put(shared);
        }
        Self {
            identity,
            memory,
            cycle,
            faculties,
            questions: Vec::new(),
            decision_log: Default::default(),
            has_drives: false,
            decisions: 0,
            retries: 0,
        }
    }

    /// When the mind next wants to think. Anything that it senses may bring this forward.
    pub fn next_wake(&self) -> Option<Tick> {
        self.cycle.wake
    }

    /// How many agendas it has built and weighed since the last call.
    pub fn take_decisions(&mut self) -> u64 {
        std::mem::take(&mut self.decisions)
    }

    /// Lets `share` replace each annotation that the mind holds with an equal one.
    pub(crate) fn share_annotations(&mut self, share: impl FnMut(&mut Arc<Annotation>)) {
        self.memory.places.all_mut().for_each(share);
    }

    pub fn take_questions(&mut self) -> Vec<Question> {
        std::mem::take(&mut self.questions)
    }

    /// Warnings for the author: conditions that cannot be evaluated, and written directions that cannot be followed.
    pub fn take_warnings(&mut self) -> impl Iterator<Item = String> {
        self.memory.constraints.warnings.drain(..).chain(self.identity.failure.take())
    }

    /// Updates beliefs from what the character perceives. Call this before [`Self::witness`] of the same event.
    pub fn see(&mut self, sight: &Sight, now: Tick) {
        if self.memory.beliefs.is_blank() {
            self.recall_past(now);
        }
        self.memory.beliefs.see(&self.identity.id, &self.identity.definitions.theory, sight);
        self.memory.enquiries.forget_answers();
        self.look_about(now);
        self.wake_now();
    }

    /// Takes in an event. `own` is given if the event is the character's own act.
    pub fn witness(&mut self, event: &Arc<Event>, own: Option<&OwnCommand>) {
        let Identity { id, definitions, persona, .. } = &self.identity;
        self.memory.affect.push(definitions, persona, event.tick, &event.feels);
        if event.target.as_ref() == Some(id) {
            self.memory.affect.push(definitions, persona, event.tick, &event.target_feels);
        }
        if event.is_story() {
            let addressee = event
                .addressee()
                .and_then(|_| stimuli::addressee(&self.identity.context(&self.memory, event.tick), event));
            self.memory.conversations.hear(event, addressee, &mut self.memory.absences);
        }
        if event.actor.as_ref() == Some(id) {
            if let Some(own) = own {
                self.see_own_act(own, event);
            }
        } else if event.is_story() {
            self.see_others_act(event);
        } else if let Some(speaker) = event.finished_speaker() {
            self.memory.conversations.finish(speaker, event.tick, &mut self.memory.absences);
            self.wake_now();
        } else if let Some(direction) = Direction::of(event) {
            self.take_direction(direction, event);
        } else if let Some(change) = Attendance::of(event)
            && self.memory.absences.record(id, &self.memory.beliefs, change, event.tick)
        {
            self.wake_now();
        }
    }

    fn see_others_act(&mut self, event: &Arc<Event>) {
        let cx = self.identity.context(&self.memory, event.tick);
        let stimulus = stimuli::of_event(&cx, event);
        let upshots = upshots(&mut self.faculties, |faculty| faculty.witness(&cx, event, &stimulus));
        // A step that is on its way to the world will replace its run, so it must take the exit too.
        let pending =
            self.cycle.pending.iter_mut().filter_map(|pending| Some(&mut pending.note.as_mut()?.run));
        let runs = self.cycle.runs.iter_mut().chain(pending);
        let has_exited = runs.fold(false, |has_exited, run| run.take_exit(&cx, &stimulus) | has_exited);
        let is_awaited = !has_exited && self.cycle.runs.iter_mut().any(|run| run.hear(&cx, &stimulus));
        let thwarted = upshots.iter().any(|upshot| matches!(upshot, Upshot::Thinks(Opinion::Blames(..))));
        let is_handled = self.apply_upshots(upshots, event.tick);
        self.remember(event, thwarted);
        let thinks_again = self.introspect(event.tick);
        if let (Some(answerer), Some(seq)) = (&event.actor, event.answers) {
            self.memory.attention.leave_to(answerer, seq);
        }
        if has_exited || is_awaited || is_handled || self.notice(event, stimulus) || thinks_again {
            self.wake_now();
        }
    }

    /// Keeps the stimulus if this character is to answer it, and returns whether it is.
    fn notice(&mut self, event: &Arc<Event>, stimulus: Stimulus) -> bool {
        let cx = self.identity.context(&self.memory, event.tick);
        let written = |stimulus: &Stimulus, least: i32| {
            self.faculties.iter().find_map(|faculty| faculty.written_answer(&cx, stimulus, least))
        };
        let stimulus = stimuli::to_answer(&cx, event, stimulus, &written);
        self.decision_log.keep_line(event, stimulus.is_some());
        let Some(mut stimulus) = stimulus else { return false };
        if stimulus.aim != Aim::Me
            && stimulus.deference.is_none()
            && let Some(colleagues) =
                self.faculties.iter().find_map(|faculty| faculty.colleagues(&cx, &stimulus))
        {
            stimulus.share(cx.me, colleagues);
        }
        self.memory.attention.notice(stimulus, event.tick);
        true
    }

    fn see_own_act(&mut self, own: &OwnCommand, event: &Arc<Event>) {
        self.decision_log.settle(own.number, Ok((event.position, event.text.as_str().into())));
        (self.cycle.last_number, self.retries) = (self.cycle.last_number.max(own.number), 0);
        let kept = self
            .cycle
            .pending
            .as_mut()
            .filter(|pending| pending.number == own.number)
            .and_then(|pending| pending.note.take());
        // A note from some other kind of mind that once played this character means nothing here.
        let note = kept.map(|note| *note).or_else(|| serde_json::from_str::<Note>(&own.note).ok());
        self.remember_own(event, note.as_ref());
        if let Some(mut note) = note {
            self.follow_movement(event, &mut note);
            self.apply(note, event.tick);
        }
        let cx = self.identity.context(&self.memory, event.tick);
        let upshots = upshots(&mut self.faculties, |faculty| faculty.acted(&cx, event));
        self.apply_upshots(upshots, event.tick);
        if self.is_called_on() || self.memory.attention.next_turn().is_some() {
            self.wake_now();
        } else if let Some(ticks) = self.identity.persona.wakes.filter(|_| self.thinks_while_busy()) {
            self.cycle.wake.get_or_insert(event.tick + ticks.into());
        }
    }

    /// Applies what the faculties returned. Returns whether any of them has handled the event.
    fn apply_upshots(&mut self, upshots: Vec<Upshot>, now: Tick) -> bool {
        let mut is_handled = false;
        for upshot in upshots {
            match upshot {
                Upshot::Done(behaviour) => self.memory.history.record(&behaviour, now),
                Upshot::Undone(behaviour) => self.memory.history.clear(&behaviour),
                Upshot::Heeded => is_handled = true,
                Upshot::Told(fact) => self.memory.beliefs.hear(fact),
                Upshot::Denied(fact) => self.memory.beliefs.deny(&fact),
                Upshot::Stops(behaviour) => self.cycle.runs.retain(|run| run.behaviour != behaviour),
                Upshot::Thinks(opinion) => self.memory.relationships.form(opinion, now),
                Upshot::Converses(topic, conversation) => {
                    self.memory.conversations.replace(topic, *conversation)
                }
                Upshot::Exchanges(who, exchange) => self.memory.exchanges.replace(who, *exchange, now),
                Upshot::Shares(shared) => self.memory.shared.put(shared),
                Upshot::Feels(by) => {
                    self.memory.affect.shift(&self.identity.definitions, &self.identity.persona, now, &by)
                }
                Upshot::Asks(question) => self.questions.push(question),
            }
        }
        is_handled
    }

    pub fn persona(&self) -> &Persona {
        &self.identity.persona
    }

    /// The character's keys, `spec`, with all that its faculties have learned and forgotten.
    pub fn export(&self, mut spec: MindSpec) -> MindSpec {
        let cx = self.identity.context(&self.memory, Tick(0));
        for faculty in &self.faculties {
            faculty.export(&cx, &mut spec);
        }
        spec
    }

    pub fn hear_answer(&mut self, answer: &Answer, now: Tick) {
        let cx = self.identity.context(&self.memory, now);
        let upshots = upshots(&mut self.faculties, |faculty| faculty.hear_answer(&cx, answer));
        self.apply_upshots(upshots, now);
        self.memory.places.learn(&self.memory.beliefs, &self.identity.id, answer);
        self.memory.beliefs.learn_affordances(answer);
        self.memory.enquiries.learn(answer);
        self.wake_now();
    }

    /// Takes in how the command with this number ended. A repeated outcome is ignored.
    pub fn hear_outcome(&mut self, number: u64, ending: &Ending, now: Tick) {
        let Some(pending) = self.cycle.pending.take_if(|pending| pending.number == number) else { return };
        if let (Some(mut note), Ending::Refused(why)) = (pending.note, ending) {
            self.decision_log.settle(number, Err(why.as_str().into()));
            if why == Verdict::FLOOR_TAKEN {
                // The speech that it ran into has usually been heard by now, and is then waited for.
                self.cycle.wake = Some(now + 1);
                return;
            } else if why == Verdict::ANSWERED {
                self.memory.attention.open.retain(|stimulus| Some(stimulus.seq) != note.answers);
                for run in self.cycle.runs.iter_mut().filter(|run| run.id == note.run.id) {
                    run.replies_to = None;
                }
                return self.wake_now();
            }
            // Nothing is known against the act, so the mind stays as it was before it, and chooses again.
            if why == Verdict::UNCONFIRMED && self.retries < MAX_RETRIES {
                self.retries += 1;
                return self.wake_now();
            }
            self.retries = 0;
            let was_engaged = note.run.is_engaged();
            // It counts as tried, or the mind would try the same thing again at once.
            let has_failed = self.recover(&mut note.run, pending.before, pending.act.as_ref(), now);
            // In an interaction, a refusal only means that the partner was quicker.
            note.failure = (has_failed && !was_engaged).then(|| format!("It did not come off: {why}"));
            note.effects.feels.clear();
            note.answers.take_if(|seq| self.memory.attention.try_again(*seq));
            self.apply(*note, now);
        }
        self.wake_now();
    }

    /// Drops the command that its checkpoint had under way. Another host may since have used that number for
    /// a different act, so only the journal's notes can say what was done.
    pub(crate) fn forget_command(&mut self) {
        self.cycle.pending = None;
    }

    /// Resumes a mind that has caught up with its grant. `is_awaited` is true in lockstep, which commits a tick
    /// whole, so the pending outcome and answers are still to come. In real time they went to the old host,
    /// and an act that has not been seen never will be.
    pub fn resume(&mut self, last_number: u64, is_awaited: bool, now: Tick) {
        self.cycle.last_number = self.cycle.last_number.max(last_number);
        if !is_awaited {
            (self.cycle.pending, self.memory.places.asking) = (None, None);
            self.memory.enquiries = Enquiries::default();
            self.memory.beliefs.forget_affordances();
            self.memory.conversations.finish_all(now, &mut self.memory.absences);
            self.wake_now();
        }
    }

    fn wake_now(&mut self) {
        self.cycle.wake = Some(Tick(0));
    }

    fn apply(&mut self, note: Note, now: Tick) {
        let Note { run, begins, answers, effects, failure } = note;
        if run.is_over() || failure.is_some() {
            self.decision_log.keep_ending(&run.behaviour, failure.clone());
        }
        let (Identity { definitions, persona, .. }, memory, cycle) =
            (&self.identity, &mut self.memory, &mut self.cycle);
        // What it overheard before the thing that it has answered is stale by now.
        memory.attention.open.retain(|stimulus| {
            answers.is_none_or(|seq| stimulus.seq > seq || (stimulus.seq < seq && stimulus.aim == Aim::Me))
        });
        for behaviour in &effects.started {
            memory.history.record(behaviour, now);
        }
        memory.affect.push(definitions, persona, now, &effects.feels);
        for faculty in &mut self.faculties {
            let name = faculty.name();
            // An interaction resets every drive, so that the character does not rush into something else after it.
            if name == run.faculty || run.is_engaged() || (answers.is_some() && faculty.only_fills_silence())
            {
                cycle.drives.reset(&name, faculty.period(persona), now, &cycle.dice);
            }
            if name == run.faculty && begins {
                faculty.began(&run.mark, now);
            }
        }
        if begins && let Some(id) = run.under {
            let is_engaged =
                |id| cycle.runs.iter().any(|other| other.under == Some(id) && other.is_engaged());
            memory.constraints.begin(id, now, is_engaged);
        }
        let task = run.under.and_then(|id| memory.constraints.get(id)).filter(|held| held.demand().is_task());
        match (task.cloned(), failure, effects.short_of) {
            (Some(task), Some(why), _) => memory.constraints.refuse(&task, why, now),
            (Some(task), _, Some(goal)) if !run.is_engaged() => {
                let (name, goal) = (memory.beliefs.called(&self.identity.id), memory.beliefs.called(&goal));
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
        cycle.runs.retain(|other| other.id != run.id && !(run.is_engaged() && gives_way(other)));
        if !run.is_over() {
            if cycle.runs.len() == MAX_RUNS {
                let why =
                    format!("It was the longest neglected of {MAX_RUNS} under way. Raise its `binding`.");
                self.decision_log.keep_ending(&cycle.runs.remove(0).behaviour, Some(why));
            }
            cycle.runs.reserve_exact(1);
            cycle.runs.push(run);
        }
        self.enforce_directions(now);
    }
}
