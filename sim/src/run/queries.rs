//! Conditions in the rule language, put to a run's world or to one of its minds.

use std::collections::BTreeSet;

use troupe_logic::{Bindings, Facts, Gauges, Knowledge, Name, Predicate, Query, Term, Theory, Use, uses};
use troupe_model::Tick;
use troupe_world::ScriptLine;

use super::{Run, RunError};
use crate::observing::story_facts::story_fact;
use crate::observing::{ConditionPack, Vocabulary};

/// A checked condition on the world, the story and anybody's memory. It serves a run, its forks and its restarts.
pub struct Condition {
    query: Query,
    /// The world's rules, with the story's facts that it reads left to the host.
    theory: Theory,
    is_of_events: bool,
}

struct Observer<'a> {
    run: &'a Run,
    /// The facts of the present event.
    passing: &'a Facts,
}

impl Gauges for Observer<'_> {
    fn read(&self, name: &Name) -> Option<i64> {
        self.run.tick().0.try_into().ok().filter(|_| name == "tick")
    }

    fn recall(&self, goal: &Term) -> Vec<Term> {
        let (name, args) = goal.parts();
        let facts = match story_fact(name, args.len()) {
            Some(fact) if fact.is_passing => self.passing,
            Some(_) => &self.run.so_far.lasting,
            None => {
                let mut remembered = self.run.host().recall(goal);
                remembered.sort_by(|a, b| a.args().first().cmp(&b.args().first()));
                return remembered;
            }
        };
        let fitting = match args.first().filter(|first| first.is_ground()) {
            Some(first) => facts.with_first(name, args.len(), first),
            None => facts.all(name, args.len()),
        };
        fitting.iter().map(|fact| fact.term().clone()).collect()
    }
}

impl Run {
    /// Reads a condition as an experiment's measure is read. The error shows the place of each mistake.
    pub fn condition(&self, text: &str) -> Result<Condition, RunError> {
        let (world, faculties) = (self.world(), (self.casting.faculties)());
        // The vocabulary takes its players from a script.
        let mut script = world.state().script.clone();
        let players = world.state().facts.subjects("kind", &"player".into());
        script.0.extend(players.chain(self.sim.admitted()).map(|player| ScriptLine {
            tick: Tick(0),
            who: player.to_string(),
            command: String::new(),
            direction: None,
            line: 0,
        }));
        let pack = ConditionPack {
            edition: self.sim.edition(),
            compiled: world.compiled(),
            script: &script,
            faculties: &Vec::from_iter(faculties.iter().flat_map(|faculty| faculty.sources())),
            has_outside_mind: !self.casting.characters.is_empty(),
        };
        let term = self.minds_words().compile(text, &BTreeSet::new(), |compiler, path| {
            let term = compiler.term(path, text)?;
            let vocabulary = Vocabulary::new(&pack, &[]);
            vocabulary.check(path, text, &term, compiler.mistakes);
            Some(term)
        })?;
        let goals = uses(&term).into_iter().filter_map(|used| match used {
            Use::Goal(goal) => story_fact(goal.parts().0, goal.args().len()),
            _ => None,
        });
        let told = Vec::from_iter(goals);
        let mut theory = world.compiled().definitions.theory.clone();
        theory.leave_to_host(BTreeSet::from_iter(
            told.iter().map(|fact| Predicate::new(fact.name, fact.args.len())),
        ));
        Ok(Condition {
            is_of_events: told.iter().any(|fact| fact.is_passing),
            query: Query::new(term),
            theory,
        })
    }

    /// Each different proof as things stand. A condition that reads the present event, as `did` does, is tried for
    /// every event of the last tick.
    pub fn prove(&self, condition: &Condition, given: &Bindings) -> Result<Vec<Bindings>, RunError> {
        let mut moments = Vec::from_iter(self.so_far.passing().take_while(|_| condition.is_of_events));
        if moments.is_empty() {
            moments.push(Facts::default());
        }
        let (theory, facts, mut proofs) = (&condition.theory, &self.world().state().facts, Vec::new());
        for passing in &moments {
            let knowledge = Knowledge { theory, facts, gauges: &Observer { run: self, passing } };
            proofs.extend(
                knowledge.all(&condition.query, given).map_err(|why| unprovable(&condition.query, why))?,
            );
        }
        Ok(distinct(proofs))
    }

    /// Each different proof of `text` from what a character believes, with `Me` for itself.
    pub fn prove_in_mind(&self, character: &str, text: &str) -> Result<Vec<Bindings>, RunError> {
        let character = self.character(character)?;
        let players = self.world().state().facts.subjects("kind", &"player".into()).cloned().collect();
        let proofs = self.host().read_mind(&character, |cx| self.minds_words().prove(cx, text, &players));
        proofs.unwrap_or_else(|| {
            Err(RunError::Input(format!("Troupe has no mind for \"{character}\" in this run")))
        })
    }
}

pub(super) fn unprovable(query: &Query, why: impl std::fmt::Display) -> RunError {
    RunError::Input(format!("`{query}` cannot be proved, because {why}"))
}

pub(super) fn distinct(mut proofs: Vec<Bindings>) -> Vec<Bindings> {
    let mut seen = BTreeSet::new();
    proofs.retain(|proof| {
        seen.insert(Vec::from_iter(proof.iter().map(|(name, value)| (name.clone(), value.clone()))))
    });
    proofs
}
