//! Looks into a run's minds, and changes nothing in them.

use troupe_mind::Host;
use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::{Id, Tick};

use super::{Run, RunError};
use crate::interview::{self, Reply};
use crate::{Rerun, StoredError, explain, rerun};

/// Gives any character's portrait at one moment. The error is a sentence.
type Portraits<'a> = Box<dyn Fn(&Inquiry) -> Result<Portrait, String> + 'a>;

impl Run {
    /// The characters whom Troupe's own minds play.
    pub fn own_cast(&self) -> impl Iterator<Item = &Id> {
        self.world().cast().filter(|id| self.host().mind(id).is_some())
    }

    /// A mind laid open, at the last tick or an earlier one.
    pub fn portrait(&self, inquiry: &Inquiry, tick: Option<u64>) -> Result<Portrait, RunError> {
        let character = self.character(&inquiry.character)?;
        self.portraits(Some(&character), tick)?(inquiry).map_err(RunError::Input)
    }

    /// What `troupe ask` would answer. With a `listener`, the character keeps its secrets and tells its lies.
    pub fn ask(
        &self,
        character: &str,
        question: &str,
        listener: Option<&str>,
        tick: Option<u64>,
    ) -> Result<Reply, RunError> {
        let inquiry = interview::inquiry(character, question, listener).map_err(RunError::Input)?;
        let portraits = self.portraits(None, tick)?;
        let portrait = portraits(&inquiry).map_err(RunError::Input)?;
        let reply = Reply::of(&portrait, &mut |teller| portraits(&Inquiry::of(teller)));
        reply.ok_or_else(|| RunError::Input(format!("{} has no faculty that answers", portrait.name)))
    }

    /// What `troupe why` would print of a character, at the last tick that was played.
    pub fn why(&self, character: &str) -> Result<String, RunError> {
        self.explain(&Inquiry::of(character), None)
    }

    /// The same at any tick, or why the behaviour that `inquiry` names was not done.
    pub fn explain(&self, inquiry: &Inquiry, tick: Option<u64>) -> Result<String, RunError> {
        let character = self.character(&inquiry.character)?;
        // No checkpoint has a mind's decisions, so they are made again where that can be done.
        let rerun = (self.stored_minds.is_some() && tick.is_none_or(|tick| tick == self.tick().0))
            .then(|| self.rerun(Some(&character), self.tick()).ok()?.portrait(inquiry).ok());
        let portrait =
            rerun.flatten().map_or_else(|| self.portrait(inquiry, tick), |portrait| Ok(*portrait))?;
        match inquiry.not {
            Some(_) => explain::why_not(&portrait).map_err(RunError::Input),
            None => Ok(explain::moment_with(&(self.casting.faculties)(), &portrait)),
        }
    }

    pub(super) fn host(&self) -> &Host {
        self.stored_minds.as_deref().unwrap_or_else(|| self.sim.host(0))
    }

    /// An earlier tick's minds are run again: all of them, or `only` one.
    fn portraits(&self, only: Option<&str>, tick: Option<u64>) -> Result<Portraits<'_>, RunError> {
        match tick.map_or(self.tick(), Tick) {
            wanted if wanted > self.tick() => {
                Err(StoredError::NoSuchTick { run: "this run".into(), last: self.tick(), wanted }.into())
            }
            wanted if wanted < self.tick() => {
                let rerun = self.rerun(only, wanted)?;
                Ok(Box::new(move |inquiry| rerun.portrait(inquiry).map(|portrait| *portrait)))
            }
            _ => Ok(Box::new(|inquiry| self.present_portrait(inquiry))),
        }
    }

    fn present_portrait(&self, inquiry: &Inquiry) -> Result<Portrait, String> {
        let character = self.world().compiled().character(&inquiry.character)?;
        if self.sim.is_taken(&character) {
            return Err(format!(
                "\"{character}\" is played by your own program, so Troupe has no mind for it."
            ));
        } else if self.host().mind(&character).is_none() {
            return Err(format!("The mind of {character} could not be loaded. Playing a tick says why."));
        }
        let inquiry = Inquiry { character, ..inquiry.clone() };
        let seen = self.history.last_turn().unwrap_or(self.world().state().position);
        self.world().portray(inquiry, |inquiry| {
            let mut portrait = self.host().portrait(inquiry)?;
            rerun::add_outcome(
                &mut portrait,
                self.history.iter().rev().take_while(|entry| entry.position > seen),
            );
            Ok(portrait)
        })
    }

    fn rerun(&self, only: Option<&str>, tick: Tick) -> Result<Rerun, RunError> {
        if self.history.iter().next().is_none_or(|first| first.position.0 > 1) {
            return Err(StoredError::Trimmed { run: "this run".into() }.into());
        }
        let mut rerun = Rerun::with_faculties(only, self.casting.faculties.clone());
        let ran = rerun.run_to(tick, self.history.iter().cloned().map(Ok));
        ran.map_err(|why| RunError::Input(format!("tick {tick} cannot be looked into, because {why}")))?;
        Ok(rerun)
    }
}
