//! What a program puts into a run, and what those whom it plays get back. All input is for the next tick.

use troupe_diagnostics::choices;
use troupe_model::choice::Picked;
use troupe_model::protocol::PlayerToWorld;
use troupe_model::text::{MAX_LINE_BYTES, clean};
use troupe_model::{Giver, Id, Trace};

use super::{Run, RunError};

/// The most lines, choices and directions that may wait for one tick.
const MAX_WAITING: usize = 200;

impl Run {
    /// Types a line as a player, who joins with its first. It makes the same story as a line of a script.
    ///
    /// A character that the program plays may type too, and its last line of a tick is the one that counts. Either
    /// [reads](Self::read) why a line has come to nothing.
    pub fn type_line(&mut self, who: &str, line: &str) -> Result<(), RunError> {
        self.check_input(line)?;
        match self.character(who) {
            Ok(character) if self.sim.is_taken(&character) => {
                let chosen = self.world().commanded(&character, line);
                self.sim.command(&character, chosen);
            }
            Ok(character) => {
                let why = format!(
                    "Troupe's own mind plays \"{character}\". Direct it, or have your program `play` it."
                );
                return Err(RunError::Input(why));
            }
            Err(_) => {
                let line = PlayerToWorld::Line { number: 0, text: line.into(), trace: Trace::default() };
                self.sim.send_as_player(who, line).map_err(RunError::Input)?;
            }
        }
        self.waiting += 1;
        Ok(())
    }

    /// Hands back one of [the choices](troupe_world::World::choices) of one whom the program plays.
    pub fn choose(&mut self, who: &Id, picked: Picked) -> Result<(), RunError> {
        self.check_input(&picked.fill.concat())?;
        let chosen = self.world().chosen(who, &picked.id, &picked.fill).map_err(RunError::Input)?;
        if self.sim.is_taken(who) {
            self.sim.command(who, Ok(chosen));
        } else {
            let choice = PlayerToWorld::Choose { number: 0, picked, trace: Trace::default() };
            self.sim.send_as_player(who, choice).map_err(RunError::Input)?;
        }
        self.waiting += 1;
        Ok(())
    }

    /// Gives a direction, as a script's `director` does.
    pub fn direct(&mut self, character: &str, words: &str) -> Result<(), RunError> {
        self.check_input(words)?;
        let character = self.character(character)?;
        let direction =
            self.world().compiled().direction(&clean(words), Giver::Script).map_err(RunError::Input)?;
        if let Some(mind) = self.host().mind(&character) {
            mind.persona().vet(&format!("\"{character}\""), &direction.demand).map_err(RunError::Input)?;
        }
        self.sim.cue(character, direction);
        self.waiting += 1;
        Ok(())
    }

    /// The id of a character or a player whom the program plays. The error lists them.
    pub fn played(&self, name: &str) -> Result<Id, RunError> {
        let id = self.character(name).unwrap_or_else(|_| clean(name).to_lowercase().into());
        let played = || self.world().cast().filter(|id| self.sim.is_taken(id)).chain(self.sim.admitted());
        if played().any(|own| *own == id) {
            return Ok(id);
        }
        let others = match played().next() {
            Some(_) => choices(name, played().map(Id::as_str)),
            None => "It plays nobody.".into(),
        };
        Err(RunError::Input(format!("Your program does not play \"{}\". {others}", clean(name))))
    }

    /// Whether a character's body is still at its last act. A player is never busy.
    pub fn is_busy(&self, who: &Id) -> bool {
        self.sim.is_busy(who)
    }

    /// What one whom the program plays has been told since the last call, with any refusals.
    pub fn read(&mut self, who: &Id) -> Vec<String> {
        self.sim.take_unread(who)
    }

    fn check_input(&self, text: &str) -> Result<(), RunError> {
        if text.len() > MAX_LINE_BYTES {
            Err(RunError::Input(format!("that is too long; the limit is {MAX_LINE_BYTES} bytes")))
        } else if self.waiting == MAX_WAITING {
            Err(RunError::Input(format!("at most {MAX_WAITING} inputs may wait for one tick")))
        } else {
            Ok(())
        }
    }
}
