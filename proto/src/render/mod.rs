//! The renderer protocol on the wire.

mod engine_request;
mod read;
mod write;

pub use read::{from_json, read};
pub use write::write;

/// What a renderer is taken to accept in one message, and the least that it may say.
pub const USUAL_MESSAGE_BYTES: usize = 65_535;
pub const LEAST_MESSAGE_BYTES: usize = 16_384;
