//! The meaning of speech on the wire.

use prost::Message;
use troupe_language::Meaning;
use troupe_model::payload::MAX_BYTES;

use crate::wire::field;
use crate::{Wire, WireError, v1};

impl Wire for Meaning {
    type Proto = v1::Meaning;

    fn to_proto(&self) -> v1::Meaning {
        v1::Meaning {
            intent: self.intent.to_proto(),
            to: self.to.to_proto(),
            about: self.about.to_proto(),
            content: self.content.to_proto(),
            denied: self.is_denied,
            also: self.also.to_proto(),
        }
    }

    fn from_proto(meaning: v1::Meaning) -> Result<Self, WireError> {
        if meaning.encoded_len() > MAX_BYTES {
            return Err(WireError::new(format!("is longer than {MAX_BYTES} bytes")));
        } else if meaning.also.iter().any(|other| !other.also.is_empty()) {
            return Err(WireError::new("has sentences with an `also` of their own"));
        }
        Ok(Meaning {
            intent: field("intent", meaning.intent)?,
            to: field("to", meaning.to)?,
            about: field("about", meaning.about)?,
            content: field("content", meaning.content)?,
            is_denied: meaning.denied,
            also: field("also", meaning.also)?,
        })
    }
}
