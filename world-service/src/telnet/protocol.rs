//! The telnet protocol (RFC 854) as a state machine: bytes in, lines out, and text in, bytes out.

#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::mem;

use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm};

/// One connection's telnet state. Where the reads were cut makes no difference to it.
///
/// Receiving can queue replies, so take the output after every call.
#[derive(Debug)]
pub(crate) struct Telnet {
    reading: Reading,
    /// Kept as bytes until it ends, because a read may stop in the middle of a character.
    line: Vec<u8>,
    max_line_bytes: usize,
    line_is_too_long: bool,
    /// A CR ends its line at once, so the LF that may follow must not end another.
    after_cr: bool,
    subnegotiation: Vec<u8>,
    window_size: Agreement,
    end_of_record: Agreement,
    suppress_go_ahead: Agreement,
    width: usize,
    prompt_is_showing: bool,
    output: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Received {
    /// A line without its ending. Bytes that were not UTF-8 have become U+FFFD.
    Line(String),
    /// A line over the limit has ended, and all of it was thrown away.
    TooLong,
    /// Ctrl-C or Ctrl-D. Whatever had been typed before it on the line is thrown away.
    Interrupt,
}

/// What the next byte is expected to be.
#[derive(Debug, Clone, Copy)]
enum Reading {
    Text,
    Command,
    Option { verb: u8 },
    Subnegotiation,
    SubnegotiationCommand,
}

/// An option's state, from RFC 1143. We never ask to turn one off, so three states are enough.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Agreement {
    Off,
    Offered,
    On,
}

// Commands, each of which follows an IAC.
const EOF: u8 = 236;
const EOR: u8 = 239;
const SE: u8 = 240;
const IP: u8 = 244;
const EC: u8 = 247;
const EL: u8 = 248;
const GA: u8 = 249;
const SB: u8 = 250;
const WILL: u8 = 251;
const WONT: u8 = 252;
const DO: u8 = 253;
const DONT: u8 = 254;
const IAC: u8 = 255;

// Options, from RFC 858, RFC 885 and RFC 1073.
const SUPPRESS_GO_AHEAD: u8 = 3;
const END_OF_RECORD: u8 = 25;
const WINDOW_SIZE: u8 = 31;

const NUL: u8 = 0x00;
const CTRL_C: u8 = 0x03;
const CTRL_D: u8 = 0x04;
const BACKSPACE: u8 = 0x08;
const DELETE: u8 = 0x7f;

const DEFAULT_WIDTH: usize = 80;
/// Any narrower, and most words would be broken in two.
const MIN_WIDTH: usize = 20;
/// The only subnegotiation that we read has five bytes. The rest of a longer one is skipped.
const MAX_SUBNEGOTIATION_BYTES: usize = 8;

impl Telnet {
    /// Starts a connection, with the opening offers already queued.
    pub(crate) fn new(max_line_bytes: usize) -> Self {
        Self {
            reading: Reading::Text,
            line: Vec::new(),
            max_line_bytes,
            line_is_too_long: false,
            after_cr: false,
            subnegotiation: Vec::new(),
            window_size: Agreement::Offered,
            end_of_record: Agreement::Offered,
            suppress_go_ahead: Agreement::Off,
            width: DEFAULT_WIDTH,
            prompt_is_showing: false,
            output: vec![IAC, DO, WINDOW_SIZE, IAC, WILL, END_OF_RECORD],
        }
    }

    /// Takes in what the client sent, and returns whatever that completed.
    pub(crate) fn receive(&mut self, bytes: &[u8]) -> Vec<Received> {
        bytes.iter().filter_map(|&byte| self.receive_byte(byte)).collect()
    }

    /// Queues `text` as whole lines that fit the window. Control characters are not passed on.
    pub(crate) fn write_text(&mut self, text: &str) {
        if mem::take(&mut self.prompt_is_showing) {
            self.write_line("");
        }
        for line in text.split('\n').map(printable) {
            // No character is wider than its encoding is long.
            if line.len() <= self.width {
                self.write_line(&line);
                continue;
            }
            // The indent keeps one player's long speech from passing for the start of another's line.
            let options = Options::new(self.width)
                .subsequent_indent("  ")
                .word_separator(WordSeparator::AsciiSpace)
                .word_splitter(WordSplitter::NoHyphenation)
                .wrap_algorithm(WrapAlgorithm::FirstFit);
            for row in textwrap::wrap(&line, options) {
                self.write_line(&row);
            }
        }
    }

    /// Queues a prompt, unless one is showing, with the mark by which MUD clients know it for one.
    pub(crate) fn write_prompt(&mut self) {
        if mem::replace(&mut self.prompt_is_showing, true) {
            return;
        }
        self.output.extend(b"> ");
        if self.end_of_record == Agreement::On {
            self.output.extend([IAC, EOR]);
        } else if self.suppress_go_ahead != Agreement::On {
            self.output.extend([IAC, GA]);
        }
    }

    /// The bytes to send to the client.
    pub(crate) fn take_output(&mut self) -> Vec<u8> {
        mem::take(&mut self.output)
    }

    fn write_line(&mut self, line: &str) {
        // UTF-8 never holds the byte IAC, so there is nothing to escape.
        self.output.extend(line.as_bytes());
        self.output.extend(b"\r\n");
    }

    fn receive_byte(&mut self, byte: u8) -> Option<Received> {
        match (mem::replace(&mut self.reading, Reading::Text), byte) {
            (Reading::Text, IAC) => self.reading = Reading::Command,
            (Reading::Text, _) | (Reading::Command, IAC) => return self.receive_text(byte),
            (Reading::Option { verb }, option) => self.negotiate(verb, option),
            (Reading::Subnegotiation, IAC) => self.reading = Reading::SubnegotiationCommand,
            (Reading::Subnegotiation, _) | (Reading::SubnegotiationCommand, IAC) => {
                if self.subnegotiation.len() < MAX_SUBNEGOTIATION_BYTES {
                    self.subnegotiation.push(byte);
                }
                self.reading = Reading::Subnegotiation;
            }
            (Reading::SubnegotiationCommand, SE) => self.end_subnegotiation(),
            // Any other command abandons a subnegotiation, so a client that forgot to end one recovers.
            (Reading::Command | Reading::SubnegotiationCommand, _) => return self.receive_command(byte),
        }
        None
    }

    fn receive_command(&mut self, command: u8) -> Option<Received> {
        match command {
            WILL | WONT | DO | DONT => self.reading = Reading::Option { verb: command },
            SB => {
                self.subnegotiation.clear();
                self.reading = Reading::Subnegotiation;
            }
            IP | EOF => return Some(self.interrupt()),
            EC => self.erase_character(),
            EL => self.erase_line(),
            _ => {}
        }
        None
    }

    fn receive_text(&mut self, byte: u8) -> Option<Received> {
        let after_cr = mem::replace(&mut self.after_cr, byte == b'\r');
        match byte {
            NUL => {}
            b'\n' if after_cr => {}
            b'\r' | b'\n' => return Some(self.end_line()),
            CTRL_C | CTRL_D => return Some(self.interrupt()),
            BACKSPACE | DELETE => self.erase_character(),
            _ if self.line.len() < self.max_line_bytes => self.line.push(byte),
            _ => self.line_is_too_long = true,
        }
        None
    }

    fn end_line(&mut self) -> Received {
        // The client echoed the line's end, which moved its cursor off the prompt's line.
        self.prompt_is_showing = false;
        let received = if self.line_is_too_long {
            Received::TooLong
        } else {
            Received::Line(String::from_utf8_lossy(&self.line).into_owned())
        };
        self.erase_line();
        received
    }

    fn interrupt(&mut self) -> Received {
        self.erase_line();
        Received::Interrupt
    }

    fn erase_character(&mut self) {
        let end = self.line.len();
        // The shortest tail that is UTF-8 is the last character. If there is none, one stray byte goes.
        let start = (end.saturating_sub(4)..end).rfind(|&start| str::from_utf8(&self.line[start..]).is_ok());
        self.line.truncate(start.unwrap_or(end.saturating_sub(1)));
    }

    fn erase_line(&mut self) {
        self.line.clear();
        self.line_is_too_long = false;
    }

    /// Replies only to a request for a change, never to an answer, which is what rules out loops.
    fn negotiate(&mut self, verb: u8, option: u8) {
        let wanted = matches!(verb, WILL | DO);
        let (accept, refuse) = if matches!(verb, WILL | WONT) { (DO, DONT) } else { (WILL, WONT) };
        let agreement = match (verb, option) {
            (WILL | WONT, WINDOW_SIZE) => &mut self.window_size,
            (DO | DONT, END_OF_RECORD) => &mut self.end_of_record,
            (DO | DONT, SUPPRESS_GO_AHEAD) => &mut self.suppress_go_ahead,
            _ if wanted => return self.output.extend([IAC, refuse, option]),
            _ => return,
        };
        match (mem::replace(agreement, if wanted { Agreement::On } else { Agreement::Off }), wanted) {
            (Agreement::Off, true) => self.output.extend([IAC, accept, option]),
            (Agreement::On, false) => self.output.extend([IAC, refuse, option]),
            _ => {}
        }
        if self.window_size == Agreement::Off {
            self.width = DEFAULT_WIDTH;
        }
    }

    fn end_subnegotiation(&mut self) {
        if let [WINDOW_SIZE, high, low, _, _] = self.subnegotiation[..]
            && self.window_size != Agreement::Off
        {
            self.width = match u16::from_be_bytes([high, low]) {
                0 => DEFAULT_WIDTH,
                width => usize::from(width).max(MIN_WIDTH),
            };
        }
    }
}

/// A carriage return or an escape sequence could rewrite what the reader has already been shown.
fn printable(line: &str) -> Cow<'_, str> {
    if !line.contains(char::is_control) {
        return line.into();
    }
    line.chars().map(|c| if c == '\t' { ' ' } else { c }).filter(|c| !c.is_control()).collect()
}
