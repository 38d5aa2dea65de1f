//! Choices as data, for whoever holds the world itself. Asking changes nothing.

use troupe_language::ParamKind;
use troupe_logic::Term;
use troupe_model::Id;
use troupe_model::choice::{Choice, Chosen};
use troupe_model::text::{MAX_LINE_BYTES, clean};

use super::World;
use crate::rules::{Decision, LineReader};

impl World {
    /// What `who`, a character or a player who is present, could do and say now. It gives away nothing hidden or
    /// secret, and has at most 1,024 items.
    pub fn choices(&self, who: &Id) -> Vec<Choice> {
        self.runtime.situation().choices(who)
    }

    /// The ids of [`Self::choices`] as terms, which costs less.
    pub fn choice_ids(&self, who: &Id) -> Vec<Term> {
        self.runtime.situation().choice_ids(who)
    }

    /// A number that rises whenever anybody's choices may have changed, so that a list can be kept until then.
    /// Compare it only with an earlier number of this same world, and not of a clone or a restart.
    pub fn choices_revision(&self) -> u64 {
        self.runtime.state.revision
            + if self.runtime.compiled.do_choices_read_time() { self.runtime.now.0 } else { 0 }
    }

    /// Every choice without blanks that `who` could ever have, up to [`crate::MAX_POSSIBLE_CHOICES`]. Neither the seed
    /// nor the story so far changes it, but for the players who have joined. It lacks things that are made in play.
    /// An id that the pack does not have is taken for a player's.
    pub fn possible_choices(&self, who: &Id) -> Vec<Choice> {
        self.runtime.situation().possible_choices(who)
    }

    /// What the choice `id` stands for now, with one value in `fill` for each of its blanks. The error says why it is
    /// no choice, and what is.
    pub fn chosen(&self, who: &Id, id: &str, fill: &[String]) -> Result<Chosen, String> {
        let situation = self.runtime.situation();
        let decision = situation.decide(who, id, fill)?;
        if !fill.is_empty() {
            situation.check(who, &decision.order)?;
        }
        Ok(situation.as_chosen(decision))
    }

    /// The same for one command in English, which is read as a player's line is. Of a journey, it is the first step.
    /// The error is what a player would read instead: the parser's reply, a refusal, or for a character's `look` or
    /// `inventory`, the description.
    pub fn commanded(&self, who: &Id, text: &str) -> Result<Chosen, String> {
        let (situation, line) = (self.runtime.situation(), clean(text));
        if text.len() > MAX_LINE_BYTES {
            return Err(format!("That line is too long. The limit is {MAX_LINE_BYTES} bytes."));
        } else if line.is_empty() {
            return Err("That line is empty.".into());
        } else if situation.place_of(who).is_none() || !situation.is_a(who, "person") {
            return Err(format!("\"{}\" is not in the story now.", clean(who)));
        }
        let record = self.runtime.state.players.get(who);
        let mut context = record.map(|record| record.parser_context.clone()).unwrap_or_default();
        let mut reader = LineReader::new(situation, who, &mut context);
        let (command, rest) = reader.split_chain(&line);
        let mut orders =
            reader.read(command).map_err(|error| error.reply(situation.phrasebook()))?.into_iter();
        let params = |action: usize| &situation.compiled.definitions.actions[action].params;
        let order = orders.next().filter(|order| {
            rest.is_empty()
                && (orders.len() == 0
                    || params(order.action).iter().any(|param| param.kind == ParamKind::Way))
        });
        let order = order.ok_or("Give one command, for one thing at a time.")?;
        situation.check(who, &order)?;
        match situation.shown_instead(who, &order) {
            Some(shown) => Err(shown),
            None => Ok(situation.as_chosen(Decision { order, meaning: None })),
        }
    }

    /// What `look` would show `who`. It is empty for somebody who is in no place.
    pub fn look(&self, who: &Id) -> String {
        let situation = self.runtime.situation();
        situation.place_of(who).map(|place| situation.describe(who, place)).unwrap_or_default()
    }
}
