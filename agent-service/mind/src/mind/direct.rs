//! Takes directions in, and keeps what is under way in line with those that still hold.

use troupe_diagnostics::{choices, listed};
use troupe_logic::{Fact, Term};
use troupe_model::{Demand, Direction, DirectionStatus, Event, Giver, Position, Tick};

use super::Mind;
use crate::cycle::Rank;
use crate::cycle::executor::Run;
use crate::memory::constraints::Held;

impl Mind {
    pub fn direction_status(&self, now: Tick) -> DirectionStatus {
        self.memory.constraints.direction_status(now)
    }

    /// A direction that is refused changes nothing, not even when the mind next thinks.
    pub(super) fn take_direction(&mut self, direction: Direction, event: &Event) {
        let (held, now) = (Held::new(direction, event), event.tick);
        if let Err(why) = self.consider(&held) {
            return self.memory.constraints.refuse(&held, why, now);
        }
        let (persona, memory) = (&self.given.persona, &mut self.memory);
        let moods = memory.constraints.iter().filter(|old| matches!(old.demand(), Demand::Mood(..)));
        let (released, kept): (Vec<&Held>, Vec<&Held>) =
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
            Demand::Forget(concept) => {
                memory.ledger.forget(persona, concept);
                self.will.runs.retain(|run| run.behaviour != *format!("duty.{concept}"));
            }
            _ => {}
        }
        memory.constraints.hold(held, persona);
        self.keep_in_line(now);
        self.rouse();
    }

    fn consider(&self, held: &Held) -> Result<(), String> {
        let (cx, constraints) = (self.given.context(&self.memory, held.since), &self.memory.constraints);
        self.given.persona.vet(&cx.name(), held.demand())?;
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
            Demand::Forget(concept) => match self.memory.ledger.concepts(&self.given.persona) {
                known if known.contains(concept.as_str()) => Ok(()),
                known if known.is_empty() => Err(format!("{} has no duties to forget.", cx.name())),
                known => {
                    Err(format!("{} has no duty named \"{concept}\". {}", cx.name(), choices(concept, known)))
                }
            },
            Demand::Set(path, _) if !self.memory.edits.has_room_for(path) => {
                Err(format!("Too many of the traits of {} have been set.", cx.name()))
            }
            Demand::Set(..) => Ok(()),
            _ if constraints.is_full() => {
                Err(format!("{} is under too many directions. Withdraw some.", cx.name()))
            }
            demand if demand.is_task() && !held.is_patient() => {
                cx.undertake(demand, &mut self.will.dice.clone()).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Ends the directions whose time is up, and the behaviours that have lost their right to go on.
    pub(super) fn keep_in_line(&mut self, now: Tick) {
        let (persona, runs) = (&self.given.persona, &mut self.will.runs);
        let pending = self.will.doing.as_ref().and_then(|doing| doing.note.as_ref()?.run.under);
        let is_running = |id: Position| pending == Some(id) || runs.iter().any(|run| run.under == Some(id));
        for task in self.memory.constraints.expire(now, &self.memory.absences, is_running) {
            let cx = self.given.context(&self.memory, now);
            let why = cx.undertake(task.demand(), &mut self.will.dice.clone()).err();
            let why = why.unwrap_or_else(|| format!("{} never got round to it.", cx.name()));
            self.memory.constraints.refuse(&task, why, now);
        }
        self.memory.affect.norms = self.memory.constraints.norms(persona);
        let (constraints, floor) =
            (&self.memory.constraints, Rank::lowest_for(self.memory.constraints.autonomy(persona)));
        runs.retain_mut(|run| match run.under {
            Some(id) if constraints.upholds(id) || run.is_ending => true,
            Some(_) if run.is_engaged() => {
                run.wind_up(&self.given.context(&self.memory, now));
                true
            }
            Some(_) => false,
            // A thread can wait for the character to be let go. A partner cannot, and is owed a goodbye.
            None if run.rank < floor && run.is_engaged() => {
                if !run.is_ending {
                    run.wind_up(&self.given.context(&self.memory, now));
                }
                run.rank = floor;
                true
            }
            None => true,
        });
        self.introspect(now);
    }

    /// Puts what it knows of itself, and guesses of others, where conditions can read it.
    /// True if that has changed.
    pub(super) fn introspect(&mut self, now: Tick) -> bool {
        let about_me =
            |name: &str, value: &str| Fact::new(name, [(&self.given.id).into(), Term::atom(value)]);
        let directed = self.memory.constraints.iter().filter_map(|held| match held.demand() {
            Demand::Act(manner) => Some(about_me("acting", manner)),
            Demand::Do(class, _) => Some(about_me("told", class)),
            _ => None,
        });
        let doing = self.will.runs.iter().filter_map(|run| match run.interaction() {
            Some(name) => Some(about_me("doing", name)),
            None => run.under.and(run.behaviour.rsplit('.').next()).map(|name| about_me("doing", name)),
        });
        let felt =
            self.memory.percepts.iter().filter(|(_, until)| now < *until).map(|(fact, _)| fact.clone());
        let mut supposed: Vec<Fact> = directed.chain(doing).collect();
        self.faculties.iter().for_each(|faculty| supposed.append(&mut faculty.suppose(now)));
        supposed.extend(felt);
        self.memory.beliefs.pair_with(self.will.runs.iter().find_map(Run::partner).and_then(Term::as_atom));
        self.memory.beliefs.suppose(supposed)
    }
}
