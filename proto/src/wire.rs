//! The conversion trait, and the small values that every message is made of.

use std::collections::BTreeMap;
use std::sync::Arc;

use troupe_logic::Name;
use troupe_model::{Mood, Position, Round, SpecJson, Tick, Trace};

use crate::{WireError, v1};

/// A value that can cross a process boundary.
pub trait Wire: Sized {
    type Proto;

    fn to_proto(&self) -> Self::Proto;

    /// Checks everything that a core relies on without looking.
    fn from_proto(proto: Self::Proto) -> Result<Self, WireError>;
}

pub const MAX_NAME_BYTES: usize = 256;
/// For a reason, a refusal or an error. A longer one is clipped as it leaves, and refused as it enters.
pub const MAX_REASON_BYTES: usize = 4096;
pub const MAX_MOOD_DIMENSIONS: usize = 64;
pub const MAX_TRACEPARENT_BYTES: usize = 128;
/// Twice what W3C asks to be passed on.
const MAX_TRACESTATE_BYTES: usize = 1024;

/// Reads a field, and names it in any error.
pub(crate) fn field<T: Wire>(name: &str, proto: T::Proto) -> Result<T, WireError> {
    T::from_proto(proto).map_err(|error| error.within(name))
}

/// Reads a field that must be present.
pub(crate) fn required<T: Wire>(name: &str, proto: Option<T::Proto>) -> Result<T, WireError> {
    field(name, proto.ok_or_else(|| WireError::missing(name))?)
}

/// Reads the `kind` of a message that has several.
pub(crate) fn present<K>(kind: Option<K>) -> Result<K, WireError> {
    kind.ok_or_else(|| WireError::missing("kind"))
}

/// Reads each item of a list, and gives its index in any error.
pub(crate) fn each<P, T>(
    protos: Vec<P>,
    read: impl Fn(P) -> Result<T, WireError>,
) -> Result<Vec<T>, WireError> {
    let read = |(index, proto)| read(proto).map_err(|error| error.within(&format!("[{index}]")));
    protos.into_iter().enumerate().map(read).collect()
}

pub(crate) fn at_most<T: AsRef<[u8]>>(limit: usize, value: T) -> Result<T, WireError> {
    match value.as_ref().len() {
        length if length > limit => {
            Err(WireError::new(format!("is {length} bytes, but the limit is {limit}")))
        }
        _ => Ok(value),
    }
}

/// Reads a field of text or bytes that has a limit.
pub(crate) fn bounded<T: AsRef<[u8]>>(name: &str, limit: usize, value: T) -> Result<T, WireError> {
    at_most(limit, value).map_err(|error| error.within(name))
}

pub(crate) fn read_reason(name: &str, text: String) -> Result<String, WireError> {
    bounded(name, MAX_REASON_BYTES, text)
}

/// A long panic message or refusal must not cost its sender the link, again at every resend.
pub(crate) fn write_reason(text: &str) -> String {
    clipped(text, MAX_REASON_BYTES)
}

pub(crate) fn clipped(text: &str, limit: usize) -> String {
    const MARK: &str = "...";
    match text.len() <= limit {
        true => text.into(),
        false => format!("{}{MARK}", &text[..text.floor_char_boundary(limit - MARK.len())]),
    }
}

impl<T: Wire> Wire for Vec<T> {
    type Proto = Vec<T::Proto>;

    fn to_proto(&self) -> Self::Proto {
        self.iter().map(T::to_proto).collect()
    }

    fn from_proto(protos: Self::Proto) -> Result<Self, WireError> {
        each(protos, T::from_proto)
    }
}

impl<T: Wire> Wire for Option<T> {
    type Proto = Option<T::Proto>;

    fn to_proto(&self) -> Self::Proto {
        self.as_ref().map(T::to_proto)
    }

    fn from_proto(proto: Self::Proto) -> Result<Self, WireError> {
        proto.map(T::from_proto).transpose()
    }
}

impl<T: Wire> Wire for Arc<T> {
    type Proto = T::Proto;

    fn to_proto(&self) -> Self::Proto {
        T::to_proto(self)
    }

    fn from_proto(proto: Self::Proto) -> Result<Self, WireError> {
        T::from_proto(proto).map(Arc::new)
    }
}

impl Wire for Name {
    type Proto = String;

    fn to_proto(&self) -> String {
        self.as_str().into()
    }

    fn from_proto(name: String) -> Result<Self, WireError> {
        at_most(MAX_NAME_BYTES, name).map(Name::from)
    }
}

impl Wire for Mood {
    type Proto = BTreeMap<String, i32>;

    fn to_proto(&self) -> Self::Proto {
        self.iter().map(|(name, value)| (name.to_proto(), *value)).collect()
    }

    fn from_proto(mood: Self::Proto) -> Result<Self, WireError> {
        if mood.len() > MAX_MOOD_DIMENSIONS {
            let problem = format!("has {} dimensions, but the limit is {MAX_MOOD_DIMENSIONS}", mood.len());
            return Err(WireError::new(problem));
        }
        mood.into_iter().map(|(name, value)| Ok((field("key", name)?, value))).collect()
    }
}

/// Reads a `traceparent` field and its `tracestate`. A malformed one passes, because W3C asks that it start
/// a new trace and not fail the request. For the same reason, a state that is too long is only left out.
pub(crate) fn read_trace(name: &str, parent: String, state: &str) -> Result<Trace, WireError> {
    let state = if state.len() <= MAX_TRACESTATE_BYTES { state } else { "" };
    Ok(Trace::new(&bounded(name, MAX_TRACEPARENT_BYTES, parent)?, state))
}

impl Wire for SpecJson {
    type Proto = String;

    fn to_proto(&self) -> String {
        self.0.to_string()
    }

    fn from_proto(json: String) -> Result<Self, WireError> {
        Ok(SpecJson(json.into()))
    }
}

impl Wire for Round {
    type Proto = v1::Round;

    fn to_proto(&self) -> v1::Round {
        v1::Round { tick: self.tick.0, position: self.position.0 }
    }

    fn from_proto(round: v1::Round) -> Result<Self, WireError> {
        Ok(Round { tick: Tick(round.tick), position: Position(round.position) })
    }
}
