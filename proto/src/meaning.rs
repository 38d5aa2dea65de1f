//! The meaning of speech on the wire.

use prost::Message;
use troupe_language::{Meaning, Report};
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
            given: self.is_given,
            report: self.report.to_proto(),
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
            is_given: meaning.given,
            report: field("report", meaning.report)?,
        })
    }
}

impl Wire for Report {
    type Proto = v1::Report;

    fn to_proto(&self) -> v1::Report {
        let names =
            self.names.iter().map(|(id, name)| v1::Naming { id: id.to_proto(), name: name.to_proto() });
        v1::Report {
            tick: self.tick,
            place: self.place.to_proto(),
            teller: self.teller.to_proto(),
            target: self.target.to_proto(),
            importance: self.importance.into(),
            merit: self.merit.into(),
            secret: self.is_secret,
            names: names.collect(),
        }
    }

    fn from_proto(report: v1::Report) -> Result<Self, WireError> {
        if report.importance > 100 || !(-100..=100).contains(&report.merit) {
            return Err(WireError::new("has an `importance` above 100, or a `merit` outside -100 to 100"));
        }
        let names =
            report.names.into_iter().map(|one| Ok((field("names", one.id)?, field("names", one.name)?)));
        Ok(Report {
            tick: report.tick,
            place: field("place", report.place)?,
            teller: field("teller", report.teller)?,
            target: field("target", report.target)?,
            importance: report.importance as u8,
            merit: report.merit as i8,
            is_secret: report.secret,
            names: names.collect::<Result<_, WireError>>()?,
        })
    }
}
