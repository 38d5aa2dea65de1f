//! Gives each mind its share of what the world and the bridge have said.

use troupe_model::protocol::WorldToHost;
use troupe_model::{Answer, Id, Outcome, Round, Sight, Tick, Witnessed};

use super::Host;
use crate::mind::Mind;

/// One mind's share of a message from the world.
#[derive(Clone, Copy)]
enum News<'a> {
    Sight(&'a Sight),
    Event(&'a Witnessed),
    /// With when it came.
    Answer(&'a Answer, Tick),
}

impl News<'_> {
    fn tell(self, mind: &mut Mind) {
        match self {
            Self::Sight(sight) => mind.see(sight),
            Self::Event(Witnessed { event, own, .. }) => mind.witness(event, own.as_ref()),
            Self::Answer(answer, now) => mind.hear_answer(answer, now),
        }
    }
}

impl Host {
    /// The same to every mind as [`Self::hear_world`] of each message, and quicker for a crowd in lockstep.
    pub(super) fn hear_world_at_once(&mut self, mut messages: Vec<WorldToHost>) {
        let is_news =
            |message: &WorldToHost| matches!(message, WorldToHost::Witnessed(_) | WorldToHost::Answer(_));
        let (news, round) = match messages.as_slice() {
            [earlier @ .., WorldToHost::Turn(round)] if self.turns.1 == Some(*round) => {
                (earlier.iter().rev().take_while(|message| is_news(message)).count(), *round)
            }
            _ => return messages.into_iter().for_each(|message| self.hear_world(message)),
        };
        messages.pop();
        messages.drain(..messages.len() - news).for_each(|message| self.hear_world(message));
        self.take_turn(round, &mut messages);
    }

    /// A tick's events come shuffled, and a crowd does not fit in the processor's cache. So each mind is
    /// fetched once, to hear all its news and then to think.
    fn take_turn(&mut self, round: Round, messages: &mut [WorldToHost]) {
        let mut shares = Vec::new();
        for message in messages {
            self.share_out(message, |_, character, news| shares.push((character.clone(), news)));
        }
        shares.sort_by(|(one, _), (other, _)| one.cmp(other));
        self.hear_world(WorldToHost::Turn(round));
        let mut outcomes = self.ripe_outcomes();
        outcomes.sort_by(|one, other| one.character.cmp(&other.character));
        let mut outcomes = outcomes.iter().peekable();
        for share in shares.chunk_by(|(one, _), (other, _)| one == other) {
            let character = &share[0].0;
            self.with_mind(character, |mind| share.iter().for_each(|(_, news)| news.tell(mind)));
            while let Some(outcome) = outcomes.next_if(|outcome| outcome.character <= *character) {
                self.pass_on(outcome);
            }
            self.wake_if_due(character);
        }
        outcomes.for_each(|outcome| self.pass_on(outcome));
    }

    pub(super) fn hear_news(&mut self, mut message: WorldToHost) {
        self.share_out(&mut message, |host, character, news| {
            host.with_mind(character, |mind| news.tell(mind));
        });
    }

    /// Takes the host's own part of an event or an answer, and gives out the rest in order.
    fn share_out<'a>(
        &mut self,
        message: &'a mut WorldToHost,
        mut give: impl FnMut(&mut Self, &Id, News<'a>),
    ) {
        match message {
            WorldToHost::Witnessed(witnessed) => {
                let witnessed: &Witnessed = witnessed;
                let Witnessed { event, audience, sights, own } = witnessed;
                self.reach(event.tick, event.position);
                if let Some(actor) = own.as_ref().and(event.actor.as_ref()) {
                    self.note_committed(actor);
                }
                for sight in sights {
                    sight.who.iter().for_each(|id| give(self, id, News::Sight(sight)));
                }
                audience.iter().for_each(|id| give(self, id, News::Event(witnessed)));
            }
            WorldToHost::Answer(answer) => {
                // Other answers are not kept for long.
                if let (Some(common), "annotations") = (&mut self.common, answer.question.parts().0) {
                    answer.annotations.iter_mut().for_each(|annotation| common.share(annotation));
                }
                let (answer, now): (&Answer, _) = (answer, self.now);
                give(self, &answer.character, News::Answer(answer, now));
            }
            _ => {}
        }
    }

    /// A command may yet be resent to a new bridge, for its outcome. That is no part of the reaction.
    fn note_committed(&mut self, actor: &Id) {
        self.schedule.uncommitted.remove(actor);
        if let Some(command) = self.seats.get_mut(actor).and_then(|seat| seat.unanswered.as_mut()) {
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
        let Some(seat) = self.seats.get_mut(character).filter(|seat| seat.pass.epoch == *epoch) else {
            return;
        };
        if seat.unanswered.take_if(|command| command.number == *number).is_some() {
            self.schedule.uncommitted.remove(character);
        }
        let now = self.now;
        self.with_mind(character, |mind| mind.hear_outcome(*number, ending, now));
    }
}
