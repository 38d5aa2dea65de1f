//! Gives each mind its share of what the world and the bridge have said.

use troupe_model::protocol::WorldToHost;
use troupe_model::{Answer, Id, Outcome, Round, Sight, Tick, Witnessed};

use super::Host;
use crate::mind::Mind;

/// One mind's share of a message from the world.
#[derive(Clone, Copy)]
enum Delivery<'a> {
    Sight(&'a Sight, Tick),
    Event(&'a Witnessed),
    /// With when it came.
    Answer(&'a Answer, Tick),
}

impl Delivery<'_> {
    fn tell(self, mind: &mut Mind) {
        match self {
            Self::Sight(sight, now) => mind.see(sight, now),
            Self::Event(Witnessed { event, own, .. }) => mind.witness(event, own.as_ref()),
            Self::Answer(answer, now) => mind.hear_answer(answer, now),
        }
    }
}

impl Host {
    /// The same to every mind as [`Self::hear_world`] of each message, and quicker for a crowd in lockstep.
    pub(super) fn hear_world_at_once(&mut self, mut messages: Vec<WorldToHost>) {
        let is_delivery =
            |message: &WorldToHost| matches!(message, WorldToHost::Witnessed(_) | WorldToHost::Answer(_));
        let (count, round) = match messages.as_slice() {
            [earlier @ .., WorldToHost::Turn(round)] if self.turns.1 == Some(*round) => {
                (earlier.iter().rev().take_while(|message| is_delivery(message)).count(), *round)
            }
            _ => return messages.into_iter().for_each(|message| self.hear_world(message)),
        };
        messages.pop();
        messages.drain(..messages.len() - count).for_each(|message| self.hear_world(message));
        self.take_turn(round, &mut messages);
    }

    /// A tick's events come shuffled, and a crowd does not fit in the processor's cache. So each mind is
    /// fetched once, to hear all its deliveries and then to think.
    fn take_turn(&mut self, round: Round, messages: &mut [WorldToHost]) {
        let mut shares = Vec::new();
        for message in messages {
            self.share_out(message, |_, character, delivery| shares.push((character.clone(), delivery)));
        }
        shares.sort_by(|(one, _), (other, _)| one.cmp(other));
        self.hear_world(WorldToHost::Turn(round));
        let mut outcomes = self.ripe_outcomes();
        outcomes.sort_by(|one, other| one.character.cmp(&other.character));
        let mut outcomes = outcomes.iter().peekable();
        for share in shares.chunk_by(|(one, _), (other, _)| one == other) {
            let character = &share[0].0;
            self.with_mind(character, |mind| share.iter().for_each(|(_, delivery)| delivery.tell(mind)));
            while let Some(outcome) = outcomes.next_if(|outcome| outcome.character <= *character) {
                self.pass_on(outcome);
            }
            self.wake_if_due(character);
        }
        outcomes.for_each(|outcome| self.pass_on(outcome));
    }

    pub(super) fn deliver(&mut self, mut message: WorldToHost) {
        self.share_out(&mut message, |host, character, delivery| {
            host.with_mind(character, |mind| delivery.tell(mind));
        });
    }

    /// Takes the host's own part of an event or an answer, and gives out the rest in order.
    fn share_out<'a>(
        &mut self,
        message: &'a mut WorldToHost,
        mut give: impl FnMut(&mut Self, &Id, Delivery<'a>),
    ) {
        match message {
            WorldToHost::Witnessed(witnessed) => {
                let witnessed: &Witnessed = witnessed;
                let Witnessed { event, audience, sights, own } = witnessed;
                self.reach(event.tick, event.position);
                if let Some(actor) = own.as_ref().and(event.actor.as_ref()) {
                    self.mark_committed(actor);
                }
                for sight in sights {
                    sight.who.iter().for_each(|id| give(self, id, Delivery::Sight(sight, event.tick)));
                }
                audience.iter().for_each(|id| give(self, id, Delivery::Event(witnessed)));
            }
            WorldToHost::Answer(answer) => {
                // Other answers are not kept for long.
                if let (Some(world), "annotations") = (&mut self.world, answer.question.parts().0) {
                    answer.annotations.iter_mut().for_each(|annotation| world.share(annotation));
                }
                let (answer, now): (&Answer, _) = (answer, self.now);
                give(self, &answer.character, Delivery::Answer(answer, now));
            }
            _ => {}
        }
    }

    /// A command may yet be resent to a new bridge, for its outcome. That is no part of the reaction.
    fn mark_committed(&mut self, actor: &Id) {
        self.schedule.uncommitted.remove(actor);
        if let Some(command) = self.minds.get_mut(actor).and_then(|hosted| hosted.unanswered.as_mut()) {
            (command.trace, command.reacts_to) = Default::default();
        }
    }

    pub(super) fn pass_on_outcomes(&mut self) {
        self.ripe_outcomes().iter().for_each(|outcome| self.pass_on(outcome));
    }

    /// Those that are not ahead of the events.
    fn ripe_outcomes(&mut self) -> Vec<Outcome> {
        self.outcomes.extract_if(.., |outcome| outcome.position <= self.position).collect()
    }

    fn pass_on(&mut self, Outcome { character, epoch, number, ending, .. }: &Outcome) {
        let Some(hosted) = self.minds.get_mut(character).filter(|hosted| hosted.pass.epoch == *epoch) else {
            return;
        };
        if hosted.unanswered.take_if(|command| command.number == *number).is_some() {
            self.schedule.uncommitted.remove(character);
        }
        let now = self.now;
        self.with_mind(character, |mind| mind.hear_outcome(*number, ending, now));
    }
}
