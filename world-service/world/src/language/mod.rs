//! English in and out: reading a player's line, and telling what happened.

mod describe;
mod narrator;
mod noun;
mod parser;
mod phrase;

pub(crate) use narrator::Narrator;
pub(crate) use noun::Noun;
pub(crate) use parser::{Order, Parser, ParserContext};
pub(crate) use phrase::{is_reserved, tokens};
