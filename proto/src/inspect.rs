//! Inquiries and portraits on the wire.

use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::protocol::Inspected;
use troupe_model::recollection::Interview;
use troupe_model::text::MAX_LINE_BYTES;

use crate::wire::{field, read_reason, required, write_reason};
use crate::{Wire, WireError, v1};

impl Wire for Inquiry {
    type Proto = v1::InspectRequest;

    fn to_proto(&self) -> Self::Proto {
        let interview = self.interview.as_ref();
        Self::Proto {
            question: interview.map(|interview| interview.words.clone()).unwrap_or_default(),
            listener: interview
                .and_then(|interview| interview.listener.clone())
                .unwrap_or_default()
                .to_proto(),
            character: self.character.to_proto(),
            not: self.not.clone().unwrap_or_default().to_proto(),
        }
    }

    fn from_proto(request: Self::Proto) -> Result<Self, WireError> {
        let not: troupe_logic::Name = field("not", request.not)?;
        let words = crate::wire::bounded("question", MAX_LINE_BYTES, request.question)?;
        let listener: troupe_logic::Name = field("listener", request.listener)?;
        let listener = Some(listener).filter(|listener| !listener.is_empty());
        Ok(Self {
            interview: (!words.is_empty()).then(|| Interview { words, listener, ..Interview::default() }),
            character: field("character", request.character)?,
            not: Some(not).filter(|not| !not.is_empty()),
        })
    }
}

pub(crate) fn write_inquiry(ticket: u64, inquiry: &Inquiry) -> v1::Inquiry {
    let interview = inquiry.interview.as_ref();
    v1::Inquiry {
        ticket,
        request: Some(inquiry.to_proto()),
        meaning: interview.and_then(|interview| interview.meaning.as_deref()).map(Wire::to_proto),
        answers: interview.map(|interview| interview.answers.to_proto()).unwrap_or_default(),
    }
}

pub(crate) fn read_inquiry<T>(inquiry: v1::Inquiry, message: fn(u64, Inquiry) -> T) -> Result<T, WireError> {
    let mut read: Inquiry = required("inspect.request", inquiry.request)?;
    if let Some(interview) = &mut read.interview {
        interview.meaning =
            inquiry.meaning.map(|meaning| field("inspect.meaning", meaning).map(Box::new)).transpose()?;
        interview.answers = field("inspect.answers", inquiry.answers)?;
    }
    Ok(message(inquiry.ticket, read))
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
