//! Directors' messages and minds' offers on the wire.

use troupe_model::protocol::{BridgeToDirector, DirectionRequest, DirectorToBridge};
use troupe_model::{Autonomy, Constraint, DirectionStatus, Offer, Offers, Position, Tick, Trait};

use crate::wire::{each, field, present, read_reason, read_trace, write_reason};
use crate::{Wire, WireError, v1};

/// `None` for an empty name.
pub(crate) fn autonomy(field: &str, name: &str) -> Result<Option<Autonomy>, WireError> {
    match Autonomy::named(name) {
        None if !name.is_empty() => Err(WireError::new("is not puppet, reactive or actor").within(field)),
        autonomy => Ok(autonomy),
    }
}

impl Wire for DirectorToBridge {
    type Proto = v1::DirectorToBridge;

    fn to_proto(&self) -> Self::Proto {
        use v1::director_to_bridge::{Direct, Hello, Hold, Kind};
        let kind = match self {
            Self::Hold(autonomy) => Kind::Hold(Hold { autonomy: autonomy.map_or("", Autonomy::name).into() }),
            Self::Hello { director, character } => {
                Kind::Hello(Hello { director: director.to_proto(), character: character.to_proto() })
            }
            Self::Direct { number, text, trace } => Kind::Direct(Direct {
                number: *number,
                text: text.clone(),
                traceparent: trace.parent().into(),
                tracestate: trace.state().into(),
            }),
        };
        Self::Proto { kind: Some(kind) }
    }

    fn from_proto(message: Self::Proto) -> Result<Self, WireError> {
        use v1::director_to_bridge::Kind;
        Ok(match present(message.kind)? {
            Kind::Hello(hello) => Self::Hello {
                director: field("hello.director", hello.director)?,
                character: field("hello.character", hello.character)?,
            },
            Kind::Hold(hold) => Self::Hold(autonomy("hold.autonomy", &hold.autonomy)?),
            // The world refuses one that is too long, and need not be sent all of it to see that.
            Kind::Direct(direct) => Self::Direct {
                number: direct.number,
                text: write_reason(&direct.text),
                trace: read_trace("direct.traceparent", direct.traceparent, &direct.tracestate)?,
            },
        })
    }
}

impl Wire for BridgeToDirector {
    type Proto = v1::BridgeToDirector;

    fn to_proto(&self) -> Self::Proto {
        use v1::bridge_to_director::{Answer, GaveUp, Kind, Story, Welcome};
        let kind = match self {
            Self::Welcome { name, moods } => {
                Kind::Welcome(Welcome { name: name.clone(), moods: moods.to_proto() })
            }
            Self::Answer { number, refusal } => {
                Kind::Answer(Answer { number: *number, refusal: refusal.clone() })
            }
            Self::GaveUp { number, reason } => {
                Kind::GaveUp(GaveUp { number: *number, reason: reason.clone() })
            }
            Self::Offers(offers) => Kind::Offers(offers.to_proto()),
            Self::Story { tick, text } => Kind::Story(Story { tick: tick.0, text: text.clone() }),
        };
        Self::Proto { kind: Some(kind) }
    }

    fn from_proto(message: Self::Proto) -> Result<Self, WireError> {
        use v1::bridge_to_director::Kind;
        Ok(match present(message.kind)? {
            Kind::Welcome(welcome) => {
                Self::Welcome { name: welcome.name, moods: field("welcome.moods", welcome.moods)? }
            }
            Kind::Answer(answer) => Self::Answer { number: answer.number, refusal: answer.refusal },
            Kind::GaveUp(gave_up) => Self::GaveUp { number: gave_up.number, reason: gave_up.reason },
            Kind::Offers(offers) => Self::Offers(Box::new(field("offers", offers)?)),
            Kind::Story(story) => Self::Story { tick: Tick(story.tick), text: story.text },
        })
    }
}

impl Wire for DirectionRequest {
    type Proto = v1::bridge_to_world::Cue;

    fn to_proto(&self) -> Self::Proto {
        Self::Proto {
            ticket: self.ticket,
            director: self.director.to_proto(),
            number: self.number,
            character: self.character.to_proto(),
            text: self.text.clone(),
            traceparent: self.trace.parent().into(),
            tracestate: self.trace.state().into(),
        }
    }

    fn from_proto(cue: Self::Proto) -> Result<Self, WireError> {
        Ok(DirectionRequest {
            ticket: cue.ticket,
            director: field("director", cue.director)?,
            number: cue.number,
            character: field("character", cue.character)?,
            text: cue.text,
            trace: read_trace("traceparent", cue.traceparent, &cue.tracestate)?,
        })
    }
}

impl Wire for Offers {
    type Proto = v1::Offers;

    fn to_proto(&self) -> v1::Offers {
        let constraints = self.constraints.iter().map(|constraint| v1::Constraint {
            text: constraint.text.clone(),
            own: constraint.is_own,
            until: constraint.until.map(|until| until.0),
        });
        v1::Offers {
            mood: self.mood.to_proto(),
            autonomy: self.autonomy.name().into(),
            deeds: self.deeds.to_proto(),
            remarks: self.remarks.to_proto(),
            destinations: self.destinations.to_proto(),
            manners: self.manners.to_proto(),
            constraints: constraints.collect(),
            readings: self.readings.clone(),
            traits: self.traits.to_proto(),
        }
    }

    fn from_proto(offers: v1::Offers) -> Result<Self, WireError> {
        let constraints = offers.constraints.into_iter().map(|constraint| Constraint {
            text: constraint.text,
            is_own: constraint.own,
            until: constraint.until.map(Tick),
        });
        Ok(Offers {
            mood: field("mood", offers.mood)?,
            autonomy: autonomy("autonomy", &offers.autonomy)?.unwrap_or_default(),
            deeds: field("deeds", offers.deeds)?,
            remarks: field("remarks", offers.remarks)?,
            destinations: field("destinations", offers.destinations)?,
            manners: field("manners", offers.manners)?,
            constraints: constraints.collect(),
            readings: offers.readings,
            traits: field("traits", offers.traits)?,
        })
    }
}

impl Wire for Offer {
    type Proto = v1::Offer;

    fn to_proto(&self) -> v1::Offer {
        let Offer { direction, label, icon } = self.clone();
        v1::Offer { direction, label, icon }
    }

    fn from_proto(v1::Offer { direction, label, icon }: v1::Offer) -> Result<Self, WireError> {
        Ok(Offer { direction, label, icon })
    }
}

impl Wire for Trait {
    type Proto = v1::Trait;

    fn to_proto(&self) -> v1::Trait {
        let Trait { path, label, value, choices, range: (least, most) } = self.clone();
        v1::Trait { path, label, value, choices, least, most }
    }

    fn from_proto(
        v1::Trait { path, label, value, choices, least, most }: v1::Trait,
    ) -> Result<Self, WireError> {
        Ok(Trait { path, label, value, choices, range: (least, most) })
    }
}

impl Wire for DirectionStatus {
    type Proto = v1::Heed;

    fn to_proto(&self) -> v1::Heed {
        let refusals = self
            .refusals
            .iter()
            .map(|(position, why)| v1::heed::Refusal { position: position.0, reason: write_reason(why) });
        v1::Heed { heard: self.heard.0, refusals: refusals.collect() }
    }

    fn from_proto(direction_status: v1::Heed) -> Result<Self, WireError> {
        let refusals = each(direction_status.refusals, |refusal| {
            Ok((Position(refusal.position), read_reason("reason", refusal.reason)?))
        });
        Ok(DirectionStatus {
            heard: Position(direction_status.heard),
            refusals: refusals.map_err(|error| error.within("refusals"))?,
        })
    }
}
