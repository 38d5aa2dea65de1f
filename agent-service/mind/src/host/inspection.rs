//! What a host shows of its minds, to directors and to whoever asks why.

use troupe_logic::{Gauges, Term};
use troupe_model::Tick;
use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::protocol::HostToBridge;

use super::{Host, guarded};
use crate::cycle::Context;

impl Host {
    /// Offers are worked out only for a character that somebody is attending to.
    pub(super) fn publish(&mut self) {
        let mut faults = Vec::new();
        for (character, sent) in &mut self.attended {
            let Some(hosted) = self.minds.get(character).filter(|hosted| hosted.catching_up.is_none()) else {
                continue;
            };
            match guarded(|| (hosted.mind.offers(self.now), hosted.mind.direction_status(self.now))) {
                Ok(current) if sent.as_ref() == Some(&current) => {}
                Ok(current) => {
                    let (offers, direction_status) = sent.insert(current).clone();
                    let (character, offers) = (character.clone(), Box::new(offers));
                    self.output.to_bridge.push(HostToBridge::Offers { character, offers, direction_status });
                }
                Err(error) => faults.push((character.clone(), error)),
            }
        }
        faults.into_iter().for_each(|(character, error)| self.fault(&character, error));
    }

    /// Whether its minds have had their lockstep turn at `tick`, and are waiting for the next.
    pub fn has_thought(&self, tick: Tick) -> bool {
        self.last_turn == Some(tick)
    }

    /// The facts that may fit a goal such as `believes(Who, Claim)`, from the memory of each mind that it could be about.
    pub fn recall(&self, goal: &Term) -> Vec<Term> {
        let minds = self.minds.values().map(|hosted| &hosted.mind);
        minds.flat_map(|mind| mind.identity.context(&mind.memory, self.now).recall(goal)).collect()
    }

    /// Reads a mind as its faculties do. `None` if it is not here.
    pub fn read_mind<T>(&self, character: &str, read: impl FnOnce(&Context<'_>) -> T) -> Option<T> {
        self.mind(character).map(|mind| read(&mind.identity.context(&mind.memory, self.now)))
    }

    /// A mind's portrait. The error is a sentence. A panic here does not unload the mind, because asking must
    /// change nothing.
    pub fn portrait(&self, Inquiry { character, not, interview }: &Inquiry) -> Result<Box<Portrait>, String> {
        let hosted = self.minds.get(character).filter(|hosted| hosted.catching_up.is_none());
        let hosted = hosted.ok_or_else(|| format!("The mind of {character} is being loaded. Try again."))?;
        let mut portrait = guarded(|| Portrait {
            testimony: interview.as_ref().and_then(|interview| hosted.mind.testify(self.now, interview)),
            ..hosted.mind.portrait(self.now, not.as_ref())
        })
        .map_err(|error| format!("The mind of {character} cannot be shown, because {error}."))?;
        let is_too_large = |portrait: &Portrait| {
            !serde_json::to_vec(portrait).is_ok_and(|json| json.len() <= Portrait::MAX_BYTES)
        };
        if is_too_large(&portrait) {
            portrait.beliefs.retain(|belief| belief.in_view);
            portrait.decisions.drain(..portrait.decisions.len().saturating_sub(1));
            if is_too_large(&portrait) {
                return Err(format!("The mind of {character} is too large to show."));
            }
        }
        Ok(Box::new(portrait))
    }
}
