//! What a player's lines mean to the seat, and how they are read where nobody is editing them.

use std::io::{self, BufRead, Read};

use tokio::sync::mpsc;
use troupe_model::text::MAX_LINE_BYTES;

/// Room for a byte order mark and a CRLF around the longest line.
const MAX_RAW_BYTES: u64 = MAX_LINE_BYTES as u64 + 8;

#[derive(Debug, PartialEq)]
pub enum Input {
    Line(String),
    TooLong,
    Quit,
    Failed(String),
}

impl Input {
    /// `None` for a blank line.
    pub fn of(line: &str) -> Option<Input> {
        match line.trim_start_matches('\u{FEFF}').trim() {
            "" => None,
            line if line.len() > MAX_LINE_BYTES => Some(Input::TooLong),
            line if line.eq_ignore_ascii_case("quit") || line.eq_ignore_ascii_case("exit") => {
                Some(Input::Quit)
            }
            line => Some(Input::Line(line.into())),
        }
    }
}

/// Blocks until `source` ends or nobody is listening.
pub fn read_plain(mut source: impl BufRead, inputs: &mpsc::Sender<Input>) {
    while let Some(input) = next(&mut source).unwrap_or_else(|error| Some(Input::Failed(error.to_string()))) {
        let is_last = matches!(input, Input::Quit | Input::Failed(_));
        if inputs.blocking_send(input).is_err() || is_last {
            return;
        }
    }
}

fn next(source: &mut impl BufRead) -> io::Result<Option<Input>> {
    loop {
        let mut raw = Vec::new();
        let length = source.take(MAX_RAW_BYTES).read_until(b'\n', &mut raw)? as u64;
        if length == MAX_RAW_BYTES && !raw.ends_with(b"\n") {
            source.skip_until(b'\n')?;
            return Ok(Some(Input::TooLong));
        }
        let input = Input::of(&String::from_utf8_lossy(&raw));
        if input.is_some() || length == 0 {
            return Ok(input);
        }
    }
}
