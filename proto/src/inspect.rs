//! Inquiries and portraits on the wire.

use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::protocol::Inspected;

use crate::wire::{field, read_reason, required, write_reason};
use crate::{Wire, WireError, v1};

impl Wire for Inquiry {
    type Proto = v1::InspectRequest;

    fn to_proto(&self) -> Self::Proto {
        Self::Proto {
            character: self.character.to_proto(),
            not: self.not.clone().unwrap_or_default().to_proto(),
        }
    }

    fn from_proto(request: Self::Proto) -> Result<Self, WireError> {
        let not: troupe_logic::Name = field("not", request.not)?;
        Ok(Self {
            character: field("character", request.character)?,
            not: Some(not).filter(|not| !not.is_empty()),
        })
    }
}

pub(crate) fn write_inquiry(ticket: u64, inquiry: &Inquiry) -> v1::Inquiry {
    v1::Inquiry { ticket, request: Some(inquiry.to_proto()) }
}

pub(crate) fn read_inquiry<T>(inquiry: v1::Inquiry, message: fn(u64, Inquiry) -> T) -> Result<T, WireError> {
    Ok(message(inquiry.ticket, required("inspect.request", inquiry.request)?))
}

impl Wire for Portrait {
    type Proto = v1::InspectResponse;

    fn to_proto(&self) -> Self::Proto {
        Self::Proto { json: serde_json::to_string(self).unwrap_or_default() }
    }

    fn from_proto(response: Self::Proto) -> Result<Self, WireError> {
        let json = crate::wire::bounded("json", 1 << 20, response.json)?;
        serde_json::from_str(&json)
            .map_err(|error| WireError::new(format!("is no portrait: {error}")).within("json"))
    }
}

impl Wire for Inspected {
    type Proto = v1::Inspected;

    fn to_proto(&self) -> Self::Proto {
        let result = match &self.result {
            Ok(portrait) => v1::inspected::Result::Portrait(portrait.to_proto()),
            Err(why) => v1::inspected::Result::Refused(write_reason(why)),
        };
        Self::Proto { ticket: self.ticket, result: Some(result) }
    }

    fn from_proto(answer: Self::Proto) -> Result<Self, WireError> {
        let result = match answer.result.ok_or_else(|| WireError::missing("result"))? {
            v1::inspected::Result::Portrait(portrait) => Ok(Box::new(field("portrait", portrait)?)),
            v1::inspected::Result::Refused(why) => Err(read_reason("refused", why)?),
        };
        Ok(Self { ticket: answer.ticket, result })
    }
}
