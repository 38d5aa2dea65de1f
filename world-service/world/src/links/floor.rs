//! Keeps characters from speaking at once. Minds take turns by themselves, so this only settles the races
//! that they cannot see, and tells them when a driver has finished a line.

use std::sync::Arc;

use troupe_language::Order;
use troupe_model::protocol::LinkId;
use troupe_model::{Command, Epoch, Event, Id, Tick, Verdict};

use super::World;
use crate::{Entry, EventRecord, Record};

/// A line that a driver is performing. It is not stored, because no performance outlives the world's links.
#[derive(Clone)]
pub(super) struct DrivenSpeech {
    bridge: LinkId,
    epoch: Epoch,
    began: Tick,
    audience: Vec<Id>,
}

impl World {
    /// Refuses a second answer to a line that wants one, speech that would begin over driven speech, and a hint in
    /// the same tick as another's. Its giver cannot have heard that one, which is probably the same.
    pub(super) fn check_turn(&self, command: &Command, order: &Order) -> Result<(), String> {
        let (state, actor) = (&self.runtime.state, &command.pass.character);
        if command.answers.and_then(|seq| state.open_lines.answerer(seq)).is_some_and(|first| first != actor)
        {
            return Err(Verdict::ANSWERED.into());
        }
        let classes = &self.runtime.compiled.definitions.actions[order.action].classes;
        let is_near = |other: &Id| other != actor && state.perceives(actor, other);
        let is_over_another = self.driven_speech.keys().any(is_near)
            && Event::words_of(classes, order.args.iter().flatten()).is_some();
        let (hinted, hinters) = &self.hinters;
        let is_echo =
            command.source == Event::HINT && *hinted == self.runtime.now && hinters.iter().any(is_near);
        // An outside mind is not told when the floor is free.
        let must_wait = (is_over_another || is_echo)
            && self.placement.holder(actor).is_some_and(|(_, host)| !host.is_outside());
        if must_wait { Err(Verdict::FLOOR_TAKEN.into()) } else { Ok(()) }
    }

    /// Notes a command that has just been carried out, if it is part of a hint.
    pub(super) fn note_hint(&mut self, command: &Command) {
        if command.source == Event::HINT {
            if self.hinters.0 != self.runtime.now {
                self.hinters = (self.runtime.now, Vec::new());
            }
            self.hinters.1.push(command.pass.character.clone());
        }
    }

    /// Gives the floor to the character whose act has just been recorded, if that is driven speech.
    pub(super) fn begin_speech(&mut self, bridge: LinkId, speaker: &Id) {
        let last = self.runtime.entries.last().and_then(Entry::event_record);
        if let Some(record) = last.filter(|record| record.event.is_driven) {
            let (epoch, began, audience) = (record.epoch, record.event.tick, record.audience.clone());
            self.driven_speech.insert(speaker.clone(), DrivenSpeech { bridge, epoch, began, audience });
        }
    }

    pub(super) fn hear_finished(&mut self, bridge: LinkId, speaker: &Id) {
        if self.driven_speech.get(speaker).is_some_and(|speech| speech.bridge == bridge) {
            self.end_speech(speaker);
        }
    }

    /// Ends the speech that has gone on too long, or whose bridge or lease has gone. Call it once a tick.
    pub(super) fn end_lost_speech(&mut self) {
        let is_lost = |speaker: &Id, speech: &DrivenSpeech| {
            self.runtime.now.since(speech.began) >= Event::MAX_DRIVEN_TICKS
                || self.placement.bridge_name(speech.bridge).is_none()
                || self.runtime.state.characters.get(speaker).is_none_or(|own| own.epoch != speech.epoch)
                || self.runtime.situation().is_absent(speaker)
        };
        let lost = self.driven_speech.iter().filter(|(speaker, speech)| is_lost(speaker, speech));
        for speaker in lost.map(|(speaker, _)| speaker.clone()).collect::<Vec<_>>() {
            self.end_speech(&speaker);
        }
    }

    /// Tells those who heard `speaker`'s driven speech begin that it is over.
    pub(super) fn end_speech(&mut self, speaker: &Id) {
        let Some(DrivenSpeech { audience, .. }) = self.driven_speech.remove(speaker) else { return };
        let (position, tick) = (self.runtime.next_position(), self.runtime.now);
        let event = Arc::new(Event { position, tick, ..Event::finished(speaker) });
        self.runtime.record(Record::Event(Box::new(EventRecord {
            event,
            audience,
            ..EventRecord::default()
        })));
    }
}
