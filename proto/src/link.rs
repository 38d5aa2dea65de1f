//! The messages of players' and hosts' links on the wire.

use troupe_model::choice::Picked;
use troupe_model::protocol::{
    BridgeToHost, HostHello, HostToBridge, HostToWorld, PlayerToWorld, WorldToHost, WorldToPlayer,
};
use troupe_model::{Claim, Percept, Position, Secret, Tick};

use crate::inspect::{read_inquiry, write_inquiry};
use crate::wire::{bounded, each, field, present, read_reason, read_trace, required, write_reason};
use crate::{MAX_NAME_BYTES, Wire, WireError, v1};

pub(crate) fn name(field: &str, name: String) -> Result<String, WireError> {
    bounded(field, MAX_NAME_BYTES, name)
}

/// `None` for an empty one, which anybody could send.
pub(crate) fn secret(field: &str, text: String) -> Result<Option<Secret>, WireError> {
    Ok(Some(name(field, text)?).filter(|text| !text.is_empty()).map(Secret))
}

fn write_claim(claim: &Claim) -> Option<v1::player_to_world::join::Claim> {
    use v1::player_to_world::join::{Claim as Kind, Private, Vouched};
    match claim {
        Claim::Open => None,
        Claim::Private => Some(Kind::Private(Private {})),
        Claim::Secret(Secret(text)) => Some(Kind::Secret(text.clone())),
        Claim::Token => Some(Kind::Vouched(Vouched {})),
    }
}

fn read_claim(claim: Option<v1::player_to_world::join::Claim>) -> Result<Claim, WireError> {
    use v1::player_to_world::join::Claim as Kind;
    Ok(match claim {
        None => Claim::Open,
        Some(Kind::Private(_)) => Claim::Private,
        Some(Kind::Secret(text)) => secret("join.secret", text)?.map_or(Claim::Open, Claim::Secret),
        Some(Kind::Vouched(_)) => Claim::Token,
    })
}

impl Wire for PlayerToWorld {
    type Proto = v1::PlayerToWorld;

    fn to_proto(&self) -> Self::Proto {
        use v1::player_to_world::{Choose, Join, Kind, Line, ListChoices};
        let kind = match self {
            Self::Join { name, resume_after, claim } => Kind::Join(Join {
                name: name.clone(),
                resume_after: resume_after.map(|after| after.0),
                claim: write_claim(claim),
            }),
            Self::Line { number, text, trace } => Kind::Line(Line {
                number: *number,
                text: text.clone(),
                traceparent: trace.parent().into(),
                tracestate: trace.state().into(),
            }),
            Self::Choose { number, picked, trace } => Kind::Choose(Choose {
                number: *number,
                id: picked.id.clone(),
                fill: picked.fill.clone(),
                traceparent: trace.parent().into(),
                tracestate: trace.state().into(),
            }),
            Self::ListChoices => Kind::ListChoices(ListChoices {}),
        };
        Self::Proto { kind: Some(kind) }
    }

    fn from_proto(message: Self::Proto) -> Result<Self, WireError> {
        use v1::player_to_world::Kind;
        Ok(match present(message.kind)? {
            Kind::Join(join) => Self::Join {
                name: name("join.name", join.name)?,
                resume_after: join.resume_after.map(Position),
                claim: read_claim(join.claim)?,
            },
            // The world refuses a line that is too long, and the link lives on.
            Kind::Line(line) => Self::Line {
                number: line.number,
                text: line.text,
                trace: read_trace("line.traceparent", line.traceparent, &line.tracestate)?,
            },
            Kind::Choose(choose) => Self::Choose {
                number: choose.number,
                picked: Picked { id: choose.id, fill: choose.fill },
                trace: read_trace("choose.traceparent", choose.traceparent, &choose.tracestate)?,
            },
            Kind::ListChoices(_) => Self::ListChoices,
        })
    }
}

impl Wire for WorldToPlayer {
    type Proto = v1::WorldToPlayer;

    fn to_proto(&self) -> Self::Proto {
        use v1::world_to_player::{Choices, Done, Kind, Text, Welcome};
        let kind = match self {
            Self::Welcome { name, last_number } => {
                Kind::Welcome(Welcome { name: name.clone(), last_number: *last_number })
            }
            Self::Text { text, position, answers } => Kind::Text(Text {
                text: text.to_string(),
                position: position.0,
                answers: answers.unwrap_or(0),
            }),
            &Self::Done { number, refused, awaits } => {
                Kind::Done(Done { number, refused, awaits: awaits.unwrap_or(0) })
            }
            Self::Choices(choices) => Kind::Choices(Choices { choices: choices.to_proto() }),
        };
        Self::Proto { kind: Some(kind) }
    }

    fn from_proto(message: Self::Proto) -> Result<Self, WireError> {
        use v1::world_to_player::Kind;
        Ok(match present(message.kind)? {
            Kind::Welcome(welcome) => {
                Self::Welcome { name: name("welcome.name", welcome.name)?, last_number: welcome.last_number }
            }
            Kind::Text(text) => Self::Text {
                text: text.text.into(),
                position: Position(text.position),
                answers: (text.answers != 0).then_some(text.answers),
            },
            Kind::Done(done) => Self::Done {
                number: done.number,
                refused: done.refused,
                awaits: (done.awaits != 0).then_some(done.awaits),
            },
            Kind::Choices(list) => Self::Choices(field("choices.choices", list.choices)?),
        })
    }
}

impl Wire for HostToWorld {
    type Proto = v1::HostToWorld;

    fn to_proto(&self) -> Self::Proto {
        use v1::host_to_world::{Ask, Drain, Fault, Kind, Save};
        let kind = match self {
            Self::Hello(hello) => Kind::Hello(hello.to_proto()),
            Self::Ask { pass, question } => {
                Kind::Ask(Ask { pass: Some(pass.to_proto()), question: Some(question.to_proto()) })
            }
            Self::Save { pass, checkpoint } => {
                Kind::Save(Save { pass: Some(pass.to_proto()), checkpoint: Some(checkpoint.to_proto()) })
            }
            Self::Gathered { pass, checkpoint } => {
                Kind::Gathered(Save { pass: Some(pass.to_proto()), checkpoint: Some(checkpoint.to_proto()) })
            }
            Self::Fault { pass, error } => {
                Kind::Fault(Fault { pass: Some(pass.to_proto()), error: write_reason(error) })
            }
            Self::Drain => Kind::Drain(Drain {}),
            Self::Release(pass) => Kind::Release(pass.to_proto()),
            Self::Reached(tick) => Kind::Reached(tick.0),
            Self::Inspected(answer) => Kind::Inspected(answer.to_proto()),
            Self::EndTurn(round) => Kind::EndTurn(round.to_proto()),
        };
        Self::Proto { kind: Some(kind) }
    }

    fn from_proto(message: Self::Proto) -> Result<Self, WireError> {
        use v1::host_to_world::Kind;
        Ok(match present(message.kind)? {
            Kind::Hello(hello) => Self::Hello(field("hello", hello)?),
            Kind::Ask(ask) => Self::Ask {
                pass: required("ask.pass", ask.pass)?,
                question: required("ask.question", ask.question)?,
            },
            Kind::Save(save) => Self::Save {
                pass: required("save.pass", save.pass)?,
                checkpoint: required("save.checkpoint", save.checkpoint)?,
            },
            Kind::Gathered(save) => Self::Gathered {
                pass: required("gathered.pass", save.pass)?,
                checkpoint: required("gathered.checkpoint", save.checkpoint)?,
            },
            Kind::Fault(fault) => Self::Fault {
                pass: required("fault.pass", fault.pass)?,
                error: read_reason("fault.error", fault.error)?,
            },
            Kind::Drain(_) => Self::Drain,
            Kind::Release(pass) => Self::Release(field("release", pass)?),
            Kind::Reached(tick) => Self::Reached(Tick(tick)),
            Kind::Inspected(answer) => Self::Inspected(field("inspected", answer)?),
            Kind::EndTurn(round) => Self::EndTurn(field("end_turn", round)?),
        })
    }
}

impl Wire for HostHello {
    type Proto = v1::host_to_world::Hello;

    fn to_proto(&self) -> Self::Proto {
        let brings = self.brings.iter().map(|(id, spec_json)| v1::host_to_world::Character {
            id: id.to_proto(),
            sheet_json: spec_json.to_proto(),
        });
        Self::Proto {
            name: self.name.clone(),
            key: self.key.to_proto(),
            bridge: self.bridge.clone(),
            brings: brings.collect(),
            takes: self.takes.to_proto(),
        }
    }

    fn from_proto(hello: Self::Proto) -> Result<Self, WireError> {
        Ok(HostHello {
            name: name("name", hello.name)?,
            key: field("key", hello.key)?,
            bridge: name("bridge", hello.bridge)?,
            brings: each(hello.brings, |c| Ok((field("id", c.id)?, field("sheet_json", c.sheet_json)?)))
                .map_err(|error| error.within("brings"))?,
            takes: field("takes", hello.takes)?,
            only: Vec::new(),
        })
    }
}

impl Wire for WorldToHost {
    type Proto = v1::WorldToHost;

    fn to_proto(&self) -> Self::Proto {
        use v1::world_to_host::{CaughtUp, Gather, Kind};
        let kind = match self {
            Self::WorldInfo(info) => Kind::Primer(info.to_proto()),
            Self::Grant(grant) => Kind::Grant(grant.to_proto()),
            Self::Witnessed(witnessed) => Kind::Witnessed(witnessed.to_proto()),
            Self::CaughtUp => Kind::CaughtUp(CaughtUp {}),
            Self::Gather => Kind::Gather(Gather {}),
            Self::Inspect(ticket, inquiry) => Kind::Inspect(write_inquiry(*ticket, inquiry)),
            Self::HandOver(character) => Kind::HandOver(character.to_proto()),
            Self::Revoke(character) => Kind::Revoke(v1::Revoke { character: character.to_proto() }),
            Self::Answer(answer) => Kind::Answer(answer.to_proto()),
            Self::Clock { tick, position } => Kind::Clock(v1::Clock { tick: tick.0, position: position.0 }),
            Self::Turn(round) => Kind::Turn(round.to_proto()),
        };
        Self::Proto { kind: Some(kind) }
    }

    fn from_proto(message: Self::Proto) -> Result<Self, WireError> {
        use v1::world_to_host::Kind;
        Ok(match present(message.kind)? {
            Kind::Primer(info) => Self::WorldInfo(field("primer", info)?),
            Kind::Grant(grant) => Self::Grant(field("grant", grant)?),
            Kind::Witnessed(witnessed) => Self::Witnessed(field("witnessed", witnessed)?),
            Kind::CaughtUp(_) => Self::CaughtUp,
            Kind::Gather(_) => Self::Gather,
            Kind::Inspect(inquiry) => read_inquiry(inquiry, Self::Inspect)?,
            Kind::HandOver(character) => Self::HandOver(field("hand_over", character)?),
            Kind::Revoke(revoke) => Self::Revoke(field("revoke.character", revoke.character)?),
            Kind::Answer(answer) => Self::Answer(field("answer", answer)?),
            Kind::Clock(clock) => Self::Clock { tick: Tick(clock.tick), position: Position(clock.position) },
            Kind::Turn(round) => Self::Turn(field("turn", round)?),
        })
    }
}

impl Wire for HostToBridge {
    type Proto = v1::HostToBridge;

    fn to_proto(&self) -> Self::Proto {
        use v1::host_to_bridge::{Hello, Kind, Published};
        let kind = match self {
            Self::Hello { key } => Kind::Hello(Hello { key: key.to_proto() }),
            Self::Command(command) => Kind::Command(command.to_proto()),
            Self::Offers { character, offers, direction_status } => Kind::Offers(Published {
                character: character.to_proto(),
                offers: Some(offers.to_proto()),
                heed: Some(direction_status.to_proto()),
            }),
            Self::EndTurn(round) => Kind::EndTurn(round.to_proto()),
        };
        Self::Proto { kind: Some(kind) }
    }

    fn from_proto(message: Self::Proto) -> Result<Self, WireError> {
        use v1::host_to_bridge::Kind;
        Ok(match present(message.kind)? {
            Kind::Hello(hello) => Self::Hello { key: field("hello.key", hello.key)? },
            Kind::Command(command) => Self::Command(field("command", command)?),
            Kind::Offers(published) => Self::Offers {
                character: field("offers.character", published.character)?,
                offers: Box::new(required("offers.offers", published.offers)?),
                direction_status: required("offers.heed", published.heed)?,
            },
            Kind::EndTurn(round) => Self::EndTurn(field("end_turn", round)?),
        })
    }
}

impl Wire for BridgeToHost {
    type Proto = v1::BridgeToHost;

    fn to_proto(&self) -> Self::Proto {
        use v1::bridge_to_host::{self as to_host, Attend, Kind, Welcome};
        let kind = match self {
            Self::Welcome { bridge } => Kind::Welcome(Welcome { bridge: bridge.clone() }),
            Self::Outcome(outcome) => Kind::Outcome(outcome.to_proto()),
            Self::Percept { character, percept } => Kind::Percept(to_host::Percept {
                character: character.to_proto(),
                name: percept.name.to_proto(),
                other: percept.other.to_proto(),
                ticks: percept.ticks,
            }),
            Self::Attend { character, attending } => {
                Kind::Attend(Attend { character: character.to_proto(), attending: *attending })
            }
            Self::Begun(character) => Kind::Begun(character.to_proto()),
            Self::Turn(round) => Kind::Turn(round.to_proto()),
        };
        Self::Proto { kind: Some(kind) }
    }

    fn from_proto(message: Self::Proto) -> Result<Self, WireError> {
        use v1::bridge_to_host::Kind;
        Ok(match present(message.kind)? {
            Kind::Welcome(welcome) => Self::Welcome { bridge: name("welcome.bridge", welcome.bridge)? },
            Kind::Outcome(outcome) => Self::Outcome(field("outcome", outcome)?),
            Kind::Percept(felt) => Self::Percept {
                character: field("percept.character", felt.character)?,
                percept: Percept {
                    name: field("percept.name", felt.name)?,
                    other: field("percept.other", felt.other)?,
                    ticks: felt.ticks,
                },
            },
            Kind::Attend(attend) => Self::Attend {
                character: field("attend.character", attend.character)?,
                attending: attend.attending,
            },
            Kind::Begun(character) => Self::Begun(field("begun", character)?),
            Kind::Turn(round) => Self::Turn(field("turn", round)?),
        })
    }
}
