//! Commands and their answers on the wire.

use troupe_model::{Act, Command, Ending, Epoch, Outcome, Position, Receipt, Tick, Verdict};

use crate::v1::{outcome, receipt};
use crate::wire::{bounded, field, read_reason, read_trace, required, write_reason};
use crate::{Wire, WireError, v1};

impl Wire for Command {
    type Proto = v1::Command;

    fn to_proto(&self) -> v1::Command {
        v1::Command {
            pass: Some(self.pass.to_proto()),
            number: self.number,
            act: Some(self.act.to_proto()),
            source: self.source.to_proto(),
            mood: self.mood.to_proto(),
            reason: write_reason(&self.reason),
            behaviour: self.behaviour.to_proto(),
            line: self.line.to_proto(),
            meaning: self.meaning.to_proto(),
            answers: self.answers.unwrap_or(0),
            depth: self.depth.into(),
            note: self.note.to_string(),
            traceparent: self.trace.parent().into(),
            tracestate: self.trace.state().into(),
            follows_traceparent: self.follows.parent().into(),
            reacts_to: self.reacts_to.map_or(0, |cause| cause.0),
        }
    }

    fn from_proto(command: v1::Command) -> Result<Self, WireError> {
        Ok(Command {
            pass: required("pass", command.pass)?,
            number: command.number,
            act: required("act", command.act)?,
            source: field("source", command.source)?,
            mood: field("mood", command.mood)?,
            reason: read_reason("reason", command.reason)?,
            behaviour: field(
                "behaviour",
                command.behaviour.into_iter().take(Command::MAX_CLASSES).collect(),
            )?,
            line: field("line", command.line)?,
            meaning: field("meaning", command.meaning)?,
            answers: (command.answers != 0).then_some(command.answers),
            depth: command.depth.try_into().unwrap_or(u8::MAX),
            note: bounded("note", Command::MAX_NOTE_BYTES, command.note)?.into(),
            trace: read_trace("traceparent", command.traceparent, &command.tracestate)?,
            follows: read_trace("follows_traceparent", command.follows_traceparent, "")?,
            reacts_to: (command.reacts_to != 0).then_some(Position(command.reacts_to)),
        })
    }
}

impl Wire for Act {
    type Proto = v1::Act;

    fn to_proto(&self) -> v1::Act {
        v1::Act {
            command: Some(self.command.to_proto()),
            manner: self.manner.to_proto(),
            duration_ms: self.duration_ms,
            driven: self.is_driven,
        }
    }

    fn from_proto(act: v1::Act) -> Result<Self, WireError> {
        Ok(Act {
            command: required("command", act.command)?,
            manner: field("manner", act.manner)?,
            duration_ms: act.duration_ms,
            is_driven: act.driven,
        })
    }
}

impl Wire for Receipt {
    type Proto = v1::Receipt;

    fn to_proto(&self) -> v1::Receipt {
        let verdict = match &self.verdict {
            &Verdict::Done { duration_ms } => receipt::Verdict::Done(receipt::Done { duration_ms }),
            Verdict::Refused(why) => receipt::Verdict::Refused(write_reason(why)),
            Verdict::Fenced => receipt::Verdict::Fenced(v1::Fenced {}),
        };
        v1::Receipt {
            number: self.number,
            position: self.position.0,
            tick: self.tick.0,
            verdict: Some(verdict),
        }
    }

    fn from_proto(receipt: v1::Receipt) -> Result<Self, WireError> {
        Ok(Receipt {
            number: receipt.number,
            position: Position(receipt.position),
            tick: Tick(receipt.tick),
            verdict: match receipt.verdict.ok_or_else(|| WireError::missing("verdict"))? {
                receipt::Verdict::Done(done) => Verdict::Done { duration_ms: done.duration_ms },
                receipt::Verdict::Refused(why) => Verdict::Refused(read_reason("refused", why)?),
                receipt::Verdict::Fenced(_) => Verdict::Fenced,
            },
        })
    }
}

impl Wire for Outcome {
    type Proto = v1::Outcome;

    fn to_proto(&self) -> v1::Outcome {
        v1::Outcome {
            character: self.character.to_proto(),
            epoch: self.epoch.0,
            number: self.number,
            position: self.position.0,
            ending: Some(match &self.ending {
                Ending::Finished => outcome::Ending::Finished(outcome::Finished {}),
                Ending::CutShort => outcome::Ending::CutShort(outcome::CutShort {}),
                Ending::Refused(why) => outcome::Ending::Refused(write_reason(why)),
                Ending::Fenced => outcome::Ending::Fenced(v1::Fenced {}),
            }),
        }
    }

    fn from_proto(outcome: v1::Outcome) -> Result<Self, WireError> {
        Ok(Outcome {
            character: field("character", outcome.character)?,
            epoch: Epoch(outcome.epoch),
            number: outcome.number,
            position: Position(outcome.position),
            ending: match outcome.ending.ok_or_else(|| WireError::missing("ending"))? {
                outcome::Ending::Finished(_) => Ending::Finished,
                outcome::Ending::CutShort(_) => Ending::CutShort,
                outcome::Ending::Refused(why) => Ending::Refused(read_reason("refused", why)?),
                outcome::Ending::Fenced(_) => Ending::Fenced,
            },
        })
    }
}
