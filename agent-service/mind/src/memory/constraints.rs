//! The directions that still hold, each with its lifetime: the paper's control plan.

use serde::{Deserialize, Serialize};
use troupe_logic::Name;
use troupe_model::{
    Autonomy, Behaviour, Demand, Direction, DirectionStatus, Event, Giver, Mood, Position, Tick, Trace,
};

use crate::character::Persona;
use crate::character::spec::MannerSpec;
use crate::memory::absences::{Absences, alone};

const MAX_CONSTRAINTS: usize = 64;

/// How long a mood that is set does not drift, unless the director says.
const MOOD_TICKS: u32 = 300;

/// How long a task waits to begin, once no other is ahead of it.
const PATIENT_TICKS: u64 = 60;

/// Long enough for a director to reconnect and be told.
const REFUSAL_TICKS: u64 = 60;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Constraints {
    held: Vec<HeldDirection>,
    heard: Position,
    refusals: Vec<(Position, Tick, String)>,
    /// The refusals that nobody is there to be told of.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct HeldDirection {
    /// The position of its event. Only the order of these may decide anything.
    pub id: Position,
    pub direction: Direction,
    /// Who gave it, in words.
    pub whence: String,
    /// When it was given, or for a task that waits its turn, when it last had another ahead of it.
    pub since: Tick,
    pub until: Option<Tick>,
    /// Whether a behaviour has started because of it.
    pub begun: bool,
    /// It is an interaction that a later task has broken into, so the queue does not wait for it.
    overtaken: bool,
    /// It has been done at least once.
    done: bool,
    #[serde(skip)]
    pub trace: Trace,
}

impl HeldDirection {
    pub fn new(direction: Direction, event: &Event) -> Self {
        let ticks = direction.ticks.or(matches!(direction.demand, Demand::Mood(..)).then_some(MOOD_TICKS));
        Self {
            id: event.position,
            direction,
            whence: event.reason.clone(),
            since: event.tick,
            until: ticks.map(|ticks| event.tick + ticks.into()),
            begun: false,
            overtaken: false,
            done: false,
            trace: event.trace.clone(),
        }
    }

    pub fn demand(&self) -> &Demand {
        &self.direction.demand
    }

    /// Whether it is a task that may be given before it is possible.
    pub fn is_patient(&self) -> bool {
        self.direction.queued || self.direction.giver == Giver::Scenario
    }

    /// When its lifetime is over. A task is owed, so its lifetime stands still while the character is absent.
    pub fn lifetime_ends(&self, absences: &Absences) -> Option<Tick> {
        let until = self.until?;
        let ticks = self.direction.ticks.map_or(until.since(self.since), u64::from);
        Some(if self.demand().is_task() { absences.postponed(until, ticks, alone) } else { until })
    }

    fn ends(&self, absences: &Absences) -> Option<Tick> {
        let gives_up = || absences.postponed(self.since + PATIENT_TICKS, PATIENT_TICKS, alone);
        self.lifetime_ends(absences).or((self.demand().is_task() && !self.begun).then(gives_up))
    }

    /// Whether this makes the earlier direction pointless.
    fn replaces(&self, earlier: &HeldDirection, persona: &Persona) -> bool {
        match (self.demand(), earlier.demand()) {
            (Demand::Autonomy(_), Demand::Autonomy(_)) => true,
            (Demand::Act(new), Demand::Act(old)) => {
                let ends =
                    |one: &Name, other| persona.manners.get(one).is_some_and(|one| one.ends.contains(other));
                new == old || ends(new, old) || ends(old, new)
            }
            (new, old) => !new.is_task() && (new.verb(), new.subject()) == (old.verb(), old.subject()),
        }
    }
}

impl Constraints {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &HeldDirection> + Clone {
        self.held.iter()
    }

    pub fn get(&self, id: Position) -> Option<&HeldDirection> {
        self.held.iter().find(|held| held.id == id)
    }

    pub fn is_full(&self) -> bool {
        self.held.len() >= MAX_CONSTRAINTS
    }

    pub fn hold(&mut self, new: HeldDirection, persona: &Persona) {
        self.heard = new.id;
        self.held.retain(|old| !(new.demand().withdraws(old.demand()) || new.replaces(old, persona)));
        if !matches!(new.demand(), Demand::Withdraw(..) | Demand::Forget(_) | Demand::Set(..)) {
            self.held.push(new);
        }
    }

    /// Notes that a direction cannot be followed.
    pub fn refuse(&mut self, held: &HeldDirection, why: String, now: Tick) {
        self.heard = self.heard.max(held.id);
        if held.direction.giver != Giver::Director {
            self.warnings.push(format!("{}, \"{}\": {why}", held.whence, held.direction));
        }
        self.report(held.id, why, now);
    }

    /// Tells a director how one turned out, where that is nobody's mistake.
    pub fn report(&mut self, id: Position, why: String, now: Tick) {
        self.refusals.retain(|(_, when, _)| now.since(*when) <= REFUSAL_TICKS);
        self.refusals.drain(..self.refusals.len().saturating_sub(DirectionStatus::MAX_REFUSALS - 1));
        self.refusals.push((id, now, why));
    }

    pub fn direction_status(&self, now: Tick) -> DirectionStatus {
        let recent = self.refusals.iter().filter(|(_, when, _)| now.since(*when) <= REFUSAL_TICKS);
        DirectionStatus {
            heard: self.heard,
            refusals: recent.map(|(id, _, why)| (*id, why.clone())).collect(),
        }
    }

    /// A task that begins takes over from the earlier ones, but for those that it `spares`. A scenario's
    /// are only put off, to be done afresh.
    pub fn begin(&mut self, id: Position, now: Tick, spares: impl Fn(Position) -> bool) {
        let Some(held) = self.held.iter_mut().find(|held| held.id == id) else { return };
        held.begun = true;
        if !held.demand().is_task() || held.direction.queued {
            return;
        }
        let (demand, mut dropped) = (held.demand().clone(), Vec::new());
        self.held.retain_mut(|old| match old.direction.giver {
            _ if old.id >= id || !old.demand().is_task() => true,
            // It is seen out, and not started again.
            _ if spares(old.id) => {
                (old.direction.ticks, old.overtaken) = (None, true);
                true
            }
            Giver::Scenario => {
                old.begun = false;
                true
            }
            Giver::Director | Giver::Script => {
                dropped.extend((old.until.is_none() && old.demand() != &demand).then_some(old.id));
                false
            }
        });
        for old in dropped {
            self.report(old, format!("It gave way to \"{demand}\"."), now);
        }
    }

    /// Whether what was started under this direction may go on.
    pub fn upholds(&self, id: Position) -> bool {
        self.get(id).is_some_and(|held| held.begun)
    }

    /// Drops what is done or out of time, and returns the tasks that never began.
    pub fn expire(
        &mut self,
        now: Tick,
        absences: &Absences,
        is_running: impl Fn(Position) -> bool,
    ) -> Vec<HeldDirection> {
        let (is_busy, next) = (
            self.iter().any(|held| held.demand().is_task() && held.begun && !held.overtaken),
            self.next_task().map(|task| task.id),
        );
        let behind =
            self.held.iter_mut().filter(|held| held.demand().is_task() && (is_busy || Some(held.id) != next));
        behind.for_each(|task| task.since = now);
        self.held.retain_mut(|held| {
            if !(held.demand().is_task() && held.begun) || is_running(held.id) {
                return true;
            }
            (held.begun, held.done, held.direction.queued) = (false, true, true);
            held.direction.ticks.is_some() && matches!(held.demand(), Demand::Do(..))
        });
        let expired = self.held.extract_if(.., |held| held.ends(absences).is_some_and(|end| end <= now));
        expired.filter(|held| held.demand().is_task() && !held.begun && !held.done).collect()
    }

    pub fn next_end(&self, absences: &Absences) -> Option<Tick> {
        self.held.iter().filter_map(|held| held.ends(absences)).min()
    }

    /// The task to begin next: the latest that takes over, or else the head of the queue.
    pub fn next_task(&self) -> Option<&HeldDirection> {
        let mut tasks = self.iter().filter(|held| held.demand().is_task() && !held.overtaken);
        let urgent = tasks.clone().rfind(|held| !held.begun && !held.direction.queued);
        urgent.or_else(|| tasks.clone().next().filter(|_| tasks.all(|held| !held.begun)))
    }

    pub fn has_urgent_task(&self) -> bool {
        self.next_task().is_some_and(|task| !task.direction.queued)
    }

    pub fn autonomy(&self, persona: &Persona) -> Autonomy {
        let directed = self.iter().find_map(|held| match held.demand() {
            Demand::Autonomy(autonomy) => Some(*autonomy),
            _ => None,
        });
        directed.unwrap_or(persona.autonomy)
    }

    pub fn manners<'a>(
        &'a self,
        persona: &'a Persona,
    ) -> impl Iterator<Item = (&'a HeldDirection, &'a MannerSpec)> {
        self.iter().filter_map(|held| match held.demand() {
            Demand::Act(name) => Some((held, &**persona.manners.get(name)?)),
            _ => None,
        })
    }

    /// The norms that directions have changed. One that is named outright wins over a manner's.
    pub fn norms(&self, persona: &Persona) -> Mood {
        let named = self.iter().filter_map(|held| match held.demand() {
            Demand::Norm(name, value) => Some((name.clone(), *value)),
            _ => None,
        });
        self.manners(persona).flat_map(|(_, manner)| manner.mood.clone()).chain(named).collect()
    }

    pub fn avoids(&self, persona: &Persona, behaviour: &Behaviour) -> bool {
        let named = self.iter().filter_map(|held| match held.demand() {
            Demand::Avoid(class) => Some(class),
            _ => None,
        });
        let mut avoided = self.manners(persona).flat_map(|(_, manner)| &manner.avoids).chain(named);
        avoided.any(|class| persona.repertoire.is_a(behaviour, class))
    }

    /// The manner that asks for this kind of behaviour, if one does.
    pub fn preferring<'a>(
        &'a self,
        persona: &'a Persona,
        behaviour: &Behaviour,
    ) -> Option<&'a HeldDirection> {
        let prefers = |manner: &MannerSpec| {
            manner.prefers.iter().any(|class| persona.repertoire.is_a(behaviour, class))
        };
        self.manners(persona).find(|(_, manner)| prefers(manner)).map(|(held, _)| held)
    }
}
