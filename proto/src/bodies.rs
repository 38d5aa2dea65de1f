//! The messages between a bridge and the world on the wire.

use troupe_model::protocol::{BridgeToWorld, WorldToBridge};
use troupe_model::{Changes, Epoch, HostId, Position, Shown, Tempo, Tick, Timeline};

use crate::inspect::{read_inquiry, write_inquiry};
use crate::link::name;
use crate::wire::{field, present, read_reason, required, write_reason};
use crate::{Wire, WireError, v1};

impl Wire for BridgeToWorld {
    type Proto = v1::BridgeToWorld;

    fn to_proto(&self) -> Self::Proto {
        use v1::bridge_to_world::{Decree, Failed, Hello, Kind, Spectate};
        let kind = match self {
            Self::Hello { name } => Kind::Hello(Hello { name: name.clone() }),
            Self::Act(act) => Kind::Act(act.to_proto()),
            Self::Direct(request) => Kind::Direct(request.to_proto()),
            Self::Reached(tick) => Kind::Reached(tick.0),
            Self::Finished(character) => Kind::Finished(character.to_proto()),
            Self::Spectate => Kind::Spectate(Spectate {}),
            Self::Inspect(ticket, inquiry) => Kind::Inspect(write_inquiry(*ticket, inquiry)),
            Self::Attempt(act) => Kind::Attempt(act.to_proto()),
            Self::Failed { act, reason } => {
                Kind::Failed(Failed { act: Some(act.to_proto()), reason: write_reason(reason) })
            }
            Self::EngineRequest { ticket, sender, number, request } => Kind::Decree(Decree {
                ticket: *ticket,
                sender: sender.to_proto(),
                number: *number,
                request: Some(request.to_proto()),
            }),
            Self::EndTurn(round) => Kind::EndTurn(round.to_proto()),
        };
        Self::Proto { kind: Some(kind) }
    }

    fn from_proto(message: Self::Proto) -> Result<Self, WireError> {
        use v1::bridge_to_world::Kind;
        Ok(match present(message.kind)? {
            Kind::Hello(hello) => Self::Hello { name: name("hello.name", hello.name)? },
            Kind::Act(act) => Self::Act(field("act", act)?),
            Kind::Direct(request) => Self::Direct(field("direct", request)?),
            Kind::Reached(tick) => Self::Reached(Tick(tick)),
            Kind::Finished(character) => Self::Finished(field("finished", character)?),
            Kind::Spectate(_) => Self::Spectate,
            Kind::Inspect(inquiry) => read_inquiry(inquiry, Self::Inspect)?,
            Kind::Attempt(act) => Self::Attempt(field("attempt", act)?),
            Kind::Failed(failed) => Self::Failed {
                act: required("failed.act", failed.act)?,
                reason: read_reason("failed.reason", failed.reason)?,
            },
            Kind::Decree(decree) => Self::EngineRequest {
                ticket: decree.ticket,
                sender: field("decree.sender", decree.sender)?,
                number: decree.number,
                request: required("decree.request", decree.request)?,
            },
            Kind::EndTurn(round) => Self::EndTurn(field("end_turn", round)?),
        })
    }
}

impl Wire for WorldToBridge {
    type Proto = v1::WorldToBridge;

    fn to_proto(&self) -> Self::Proto {
        use v1::world_to_bridge::{self as to_bridge, AddressedReceipt, Directed, Facts, Kind, directed};
        let kind = match self {
            Self::WorldInfo(info) => Kind::Primer(info.to_proto()),
            Self::Lease(lease) => Kind::Lease(lease.to_proto()),
            Self::EngineAnswer { ticket, refusal } => Kind::Decreed(to_bridge::Decreed {
                ticket: *ticket,
                refusal: refusal.as_deref().map(write_reason),
            }),
            Self::Embody { character, body } => {
                Kind::Embody(to_bridge::Embody { character: character.to_proto(), body: body.to_proto() })
            }
            Self::Clock(tick) => Kind::Clock(tick.0),
            Self::Paused(is_paused) => Kind::Paused(*is_paused),
            Self::Inspected(answer) => Kind::Inspected(answer.to_proto()),
            Self::Tempo(tempo) => Kind::Tempo(tempo.to_proto()),
            Self::Timeline(timeline) => Kind::Timeline(timeline.to_proto()),
            Self::Excuse(round, hosts) => Kind::Excuse(to_bridge::Excuse {
                round: Some(round.to_proto()),
                hosts: hosts.iter().map(|host| host.0).collect(),
            }),
            Self::Revoked(tokens) => Kind::Revoked(to_bridge::Revoked { tokens: tokens.clone() }),
            Self::Directed { ticket, result } => Kind::Directed(Directed {
                ticket: *ticket,
                result: Some(match result {
                    Ok(position) => directed::Result::Position(position.0),
                    Err(why) => directed::Result::Refused(write_reason(why)),
                }),
            }),
            Self::Facts { facts, last } => {
                Kind::Facts(Facts { facts: facts.to_proto(), last: *last, history: Vec::new() })
            }
            // An older bridge takes this for a part with no facts.
            Self::History(events) => Kind::Facts(Facts { history: events.to_proto(), ..Facts::default() }),
            Self::Shown(shown) => Kind::Shown(to_bridge::Shown {
                event: Some(shown.event.to_proto()),
                removed: shown.changes.removed.to_proto(),
                added: shown.changes.added.to_proto(),
                duration_ms: shown.duration_ms,
                readers: shown.readers.iter().map(|(id, text)| (id.to_proto(), text.clone())).collect(),
            }),
            Self::Revoke(character) => Kind::Revoke(v1::Revoke { character: character.to_proto() }),
            Self::Receipt { character, epoch, receipt } => Kind::Receipt(AddressedReceipt {
                character: character.to_proto(),
                epoch: epoch.0,
                receipt: Some(receipt.to_proto()),
            }),
            Self::Turn(round) => Kind::Turn(round.to_proto()),
        };
        Self::Proto { kind: Some(kind) }
    }

    fn from_proto(message: Self::Proto) -> Result<Self, WireError> {
        use v1::world_to_bridge::{Kind, directed};
        Ok(match present(message.kind)? {
            Kind::Primer(info) => Self::WorldInfo(field("primer", info)?),
            Kind::Lease(lease) => Self::Lease(field("lease", lease)?),
            Kind::Decreed(answer) => Self::EngineAnswer { ticket: answer.ticket, refusal: answer.refusal },
            Kind::Embody(swap) => Self::Embody {
                character: field("embody.character", swap.character)?,
                body: field("embody.body", swap.body)?,
            },
            Kind::Clock(tick) => Self::Clock(Tick(tick)),
            Kind::Paused(is_paused) => Self::Paused(is_paused),
            Kind::Inspected(answer) => Self::Inspected(field("inspected", answer)?),
            Kind::Tempo(tempo) => Self::Tempo(field("tempo", tempo)?),
            Kind::Timeline(timeline) => Self::Timeline(field("timeline", timeline)?),
            Kind::Excuse(excuse) => Self::Excuse(
                required("excuse.round", excuse.round)?,
                excuse.hosts.into_iter().map(HostId).collect(),
            ),
            Kind::Revoked(revoked) => Self::Revoked(revoked.tokens),
            Kind::Directed(answer) => Self::Directed {
                ticket: answer.ticket,
                result: match answer.result.ok_or_else(|| WireError::missing("directed.result"))? {
                    directed::Result::Position(position) => Ok(Position(position)),
                    directed::Result::Refused(why) => Err(read_reason("directed.refused", why)?),
                },
            },
            Kind::Facts(part) if !part.history.is_empty() => {
                Self::History(field("facts.history", part.history)?)
            }
            Kind::Facts(part) => Self::Facts { facts: field("facts.facts", part.facts)?, last: part.last },
            Kind::Shown(shown) => Self::Shown(Shown {
                event: required("shown.event", shown.event)?,
                changes: Changes {
                    removed: field("shown.removed", shown.removed)?,
                    added: field("shown.added", shown.added)?,
                },
                duration_ms: shown.duration_ms,
                readers: shown.readers.into_iter().map(|(id, text)| (id.into(), text)).collect(),
            }),
            Kind::Revoke(revoke) => Self::Revoke(field("revoke.character", revoke.character)?),
            Kind::Receipt(addressed) => Self::Receipt {
                character: field("receipt.character", addressed.character)?,
                epoch: Epoch(addressed.epoch),
                receipt: required("receipt.receipt", addressed.receipt)?,
            },
            Kind::Turn(round) => Self::Turn(field("turn", round)?),
        })
    }
}

impl Wire for Tempo {
    type Proto = v1::bridge_to_renderer::Tempo;

    fn to_proto(&self) -> Self::Proto {
        Self::Proto { percent: self.percent, tick_ms: self.tick_ms }
    }

    fn from_proto(tempo: Self::Proto) -> Result<Self, WireError> {
        match tempo.tick_ms {
            0 => Err(WireError::missing("tick_ms")),
            tick_ms => Ok(Self { percent: tempo.percent, tick_ms }),
        }
    }
}

impl Wire for Timeline {
    type Proto = v1::bridge_to_renderer::Timeline;

    fn to_proto(&self) -> Self::Proto {
        Self::Proto { tick: self.tick.0, first: self.first.0, last: self.last.0 }
    }

    fn from_proto(timeline: Self::Proto) -> Result<Self, WireError> {
        Ok(Self { tick: Tick(timeline.tick), first: Tick(timeline.first), last: Tick(timeline.last) })
    }
}
