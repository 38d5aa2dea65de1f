//! Accepts or refuses directions, and ends the behaviours that they no longer allow.

use troupe_language::listed;
use troupe_logic::{Fact, Term};
use troupe_model::{Demand, Direction, DirectionStatus, Event, Giver, Position, Tick};

use super::Mind;
use crate::cycle::Rank;
use crate::cycle::executor::Run;
use crate::cycle::task;
use crate::faculty::upshots;
use crate::memory::constraints::HeldDirection;

impl Mind {
    pub fn direction_status(&self, now: Tick) -> DirectionStatus {
        self.memory.constraints.direction_status(now)
    }

    /// A direction that is refused changes nothing, not even when the mind next thinks.
    pub(super) fn take_direction(&mut self, direction: Direction, event: &Event) {
        let (held, now) = (HeldDirection::new(direction, event), event.tick);
        if let Err(why) = self.consider(&held) {
            return self.memory.constraints.refuse(&held, why, now);
        }
        let (persona, memory) = (&self.identity.persona, &mut self.memory);
        let moods = memory.constraints.iter().filter(|old| matches!(old.demand(), Demand::Mood(..)));
        let (released, kept): (Vec<&HeldDirection>, Vec<&HeldDirection>) =
            moods.partition(|old| held.demand().withdraws(old.demand()));
        for old in released {
            memory.affect.set(persona, now, &old.demand().subject().into(), None, now);
        }
        match held.demand() {
            Demand::Mood(name, value) => {
                memory.affect.set(persona, now, name, Some(*value), held.until.unwrap_or(now))
            }
            // A mood that was named outright wins over a manner's.
            Demand::Act(manner) => {
                let mood = persona.manners.get(manner).into_iter().flat_map(|manner| &manner.mood);
                for (name, value) in
                    mood.filter(|(name, _)| kept.iter().all(|old| *name != old.demand().subject()))
                {
                    memory.affect.set(persona, now, name, Some(*value), now);
                }
            }
            Demand::Set(path, value) => memory.edits.set(path, value),
            _ => {}
        }
        let cx = self.identity.context(&self.memory, now);
        let upshots = upshots(&mut self.faculties, |faculty| faculty.directed(&cx, held.demand()));
        self.apply_upshots(upshots, now);
        self.memory.constraints.hold(held, &self.identity.persona);
        self.enforce_directions(now);
        self.wake_now();
    }

    fn consider(&self, held: &HeldDirection) -> Result<(), String> {
        let (cx, constraints) = (self.identity.context(&self.memory, held.since), &self.memory.constraints);
        self.identity.persona.vet(&cx.name(), held.demand())?;
        self.faculties.iter().try_for_each(|faculty| faculty.vet(&cx, held.demand()))?;
        match held.demand() {
            // A scenario cannot know what is left over, and withdraws to be sure.
            Demand::Withdraw(..) if held.direction.giver == Giver::Scenario => Ok(()),
            Demand::Withdraw(None, None) => Ok(()),
            Demand::Withdraw(..) if constraints.iter().any(|old| held.demand().withdraws(old.demand())) => {
                Ok(())
            }
            Demand::Withdraw(..) => {
                let holding: Vec<String> =
                    constraints.iter().map(|old| format!("\"{}\"", old.demand())).collect();
                let holding = if holding.is_empty() { "none at all".into() } else { listed(&holding, "and") };
                Err(format!("{} is under no such direction, but under {holding}.", cx.name()))
            }
            Demand::Set(path, _) if !self.memory.edits.has_room_for(path) => {
                Err(format!("Too many of the traits of {} have been set.", cx.name()))
            }
            Demand::Set(..) | Demand::Forget(_) => Ok(()),
            _ if constraints.is_full() => {
                Err(format!("{} is under too many directions. Withdraw some.", cx.name()))
            }
            demand if demand.is_task() && !held.is_patient() => {
                task::undertake(&cx, demand, &mut self.cycle.dice.clone()).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Ends the directions whose time is up, and the behaviours that have lost their right to go on.
    pub(super) fn enforce_directions(&mut self, now: Tick) {
        let (persona, runs) = (&self.identity.persona, &mut self.cycle.runs);
        let pending = self.cycle.pending.as_ref().and_then(|pending| pending.note.as_ref()?.run.under);
        let is_running = |id: Position| pending == Some(id) || runs.iter().any(|run| run.under == Some(id));
        for task in self.memory.constraints.expire(now, &self.memory.absences, is_running) {
            let cx = self.identity.context(&self.memory, now);
            let why = task::undertake(&cx, task.demand(), &mut self.cycle.dice.clone()).err();
            let why = why.unwrap_or_else(|| format!("{} never got round to it.", cx.name()));
            self.memory.constraints.refuse(&task, why, now);
        }
        self.memory.affect.norms = self.memory.constraints.norms(persona);
        let (constraints, floor) =
            (&self.memory.constraints, Rank::lowest_for(self.memory.constraints.autonomy(persona)));
        runs.retain_mut(|run| match run.under {
            Some(id) if constraints.upholds(id) || run.is_ending => true,
            Some(_) if run.is_engaged() => {
                run.wind_up(&self.identity.context(&self.memory, now));
                true
            }
            Some(_) => false,
            // A thread can wait for the character to be let go. A partner cannot, and is owed a goodbye.
            None if run.rank < floor && run.is_engaged() => {
                if !run.is_ending {
                    run.wind_up(&self.identity.context(&self.memory, now));
                }
                run.rank = floor;
                true
            }
            None => true,
        });
        self.introspect(now);
    }

    /// Updates the facts that the mind knows of itself or guesses of others, for conditions to read. Returns
    /// whether they have changed.
    pub(super) fn introspect(&mut self, now: Tick) -> bool {
        let about_me =
            |name: &str, value: &str| Fact::new(name, [(&self.identity.id).into(), Term::atom(value)]);
        let directed = self.memory.constraints.iter().filter_map(|held| match held.demand() {
            Demand::Act(manner) => Some(about_me("acting", manner)),
            Demand::Do(class, _) => Some(about_me("told", class)),
            _ => None,
        });
        let doing = self.cycle.runs.iter().filter_map(|run| match run.interaction() {
            Some(name) => Some(about_me("doing", name)),
            None => run.under.and(run.behaviour.rsplit('.').next()).map(|name| about_me("doing", name)),
        });
        let felt =
            self.memory.percepts.iter().filter(|(_, until)| now < *until).map(|(fact, _)| fact.clone());
        let mut supposed: Vec<Fact> =
            directed.chain(doing).chain(self.memory.relationships.facts(now)).collect();
        supposed.extend(self.faculties.iter().flat_map(|faculty| faculty.suppose(now)));
        supposed.extend(felt);
        let partner = self.cycle.runs.iter().find_map(Run::partner).and_then(Term::as_atom);
        if self.memory.conversations.partner.as_ref() != partner {
            self.memory.conversations.partner = partner.cloned();
            self.memory.beliefs.derived = Default::default();
        }
        self.memory.beliefs.suppose(supposed)
    }
}
