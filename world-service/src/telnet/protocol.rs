//! The telnet protocol (RFC 854) as a state machine: bytes in, lines out, and text in, bytes out.

#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::mem;

use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm};
use troupe_world::Room;

use super::charset::Charset;
use super::colour::{self, LineKind};
use super::mud::{self, GmcpRequest};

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
    terminal_type: Agreement,
    /// Each side agrees separately that it may ask for a character set.
    our_charset: Agreement,
    their_charset: Agreement,
    server_status: Agreement,
    gmcp: Agreement,
    charset: Charset,
    /// Our request for a character set has yet to be answered.
    charset_is_requested: bool,
    /// What the player has chosen, which outranks what their terminal's type suggests.
    colour_choice: Option<bool>,
    terminal_has_colour: bool,
    wants_rooms: bool,
    room: Option<Room>,
    width: usize,
    prompt_is_showing: bool,
    output: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Received {
    /// A line without its ending. Bytes that were not of the agreed character set have become U+FFFD.
    Line(String),
    /// A line over the limit has ended, and all of it was thrown away.
    TooLong,
    /// Ctrl-C or Ctrl-D. Whatever had been typed before it on the line is thrown away.
    Interrupt,
    /// The client has agreed to MSSP, and awaits [`Telnet::write_server_status`].
    StatusRequest,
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

// Options, from RFC 858, RFC 1091, RFC 885, RFC 1073, RFC 2066 and the MUD community.
const SUPPRESS_GO_AHEAD: u8 = 3;
const TERMINAL_TYPE: u8 = 24;
const END_OF_RECORD: u8 = 25;
const WINDOW_SIZE: u8 = 31;
const CHARSET: u8 = 42;
const MSSP: u8 = 70;
const GMCP: u8 = 201;

/// What a connection opens with.
const OFFERS: [(u8, u8); 6] = [
    (DO, WINDOW_SIZE),
    (WILL, END_OF_RECORD),
    (DO, TERMINAL_TYPE),
    (WILL, CHARSET),
    (WILL, MSSP),
    (WILL, GMCP),
];

// The first byte of a subnegotiation of the terminal's type, and of the character set.
const IS: u8 = 0;
const SEND: u8 = 1;
const REQUEST: u8 = 1;
const ACCEPTED: u8 = 2;
const REJECTED: u8 = 3;
const TTABLE_IS: u8 = 4;
const TTABLE_REJECTED: u8 = 5;

/// The types of terminal that are sent no colour.
const MONOCHROME: [&[u8]; 4] = [b"", b"dumb", b"unknown", b"network"];

const NUL: u8 = 0x00;
const CTRL_C: u8 = 0x03;
const CTRL_D: u8 = 0x04;
const BACKSPACE: u8 = 0x08;
const DELETE: u8 = 0x7f;

const DEFAULT_WIDTH: usize = 80;
/// Any narrower, and most words would be broken in two.
const MIN_WIDTH: usize = 20;
/// Enough for a GMCP client's list of modules. The rest of a longer subnegotiation is skipped.
const MAX_SUBNEGOTIATION_BYTES: usize = 2048;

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
            terminal_type: Agreement::Offered,
            our_charset: Agreement::Offered,
            their_charset: Agreement::Off,
            server_status: Agreement::Offered,
            gmcp: Agreement::Offered,
            charset: Charset::Utf8,
            charset_is_requested: false,
            colour_choice: None,
            terminal_has_colour: false,
            wants_rooms: true,
            room: None,
            width: DEFAULT_WIDTH,
            prompt_is_showing: false,
            output: OFFERS.iter().flat_map(|(verb, option)| [IAC, *verb, *option]).collect(),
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
        // Nothing that a player words has a second line, so none can pass for a place's description.
        let last = text.matches('\n').count();
        let is_place =
            last > 0 && self.room.as_ref().is_some_and(|room| text.lines().next() == Some(&room.name));
        for (index, line) in text.split('\n').map(printable).enumerate() {
            let mut rows = self.wrapped(&line);
            if self.has_colour() {
                let kind = match index {
                    0 if is_place => LineKind::PlaceName,
                    _ if is_place && index == last => LineKind::Exits,
                    _ => LineKind::Prose,
                };
                colour::paint(&mut rows, kind);
            }
            rows.iter().for_each(|row| self.write_line(row));
        }
    }

    fn wrapped(&self, line: &str) -> Vec<String> {
        // No character is wider than its encoding is long.
        if line.len() <= self.width {
            return vec![line.into()];
        }
        // The indent keeps one player's long speech from passing for the start of another's line.
        let options = Options::new(self.width)
            .subsequent_indent("  ")
            .word_separator(WordSeparator::AsciiSpace)
            .word_splitter(WordSplitter::NoHyphenation)
            .wrap_algorithm(WrapAlgorithm::FirstFit);
        textwrap::wrap(line, options).into_iter().map(Cow::into_owned).collect()
    }

    pub(crate) fn has_colour(&self) -> bool {
        self.colour_choice.unwrap_or(self.terminal_has_colour)
    }

    pub(crate) fn choose_colour(&mut self, is_on: bool) {
        self.colour_choice = Some(is_on);
    }

    /// Whether [`Self::enter`] would make any difference to this client.
    pub(crate) fn uses_rooms(&self) -> bool {
        self.has_colour() || self.gmcp == Agreement::On
    }

    /// Notes where the player is, and tells a client that maps.
    pub(crate) fn enter(&mut self, room: Room) {
        self.room = Some(room);
        self.write_room();
    }

    pub(crate) fn write_server_status(&mut self, name: &str, players: usize, started: u64) {
        if self.server_status == Agreement::On {
            self.subnegotiate(MSSP, &mud::server_status(name, players, started));
        }
    }

    fn write_room(&mut self) {
        if let Some(room) = self.room.as_ref().filter(|_| self.gmcp == Agreement::On && self.wants_rooms) {
            self.subnegotiate(GMCP, mud::room_info(room).as_bytes());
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
        self.write_data(&self.charset.encode(line));
        self.output.extend(b"\r\n");
    }

    /// Latin-1's "ÿ" is the byte IAC, and would start a command if it were not doubled.
    fn write_data(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.output.extend(std::iter::repeat_n(byte, if byte == IAC { 2 } else { 1 }));
        }
    }

    fn subnegotiate(&mut self, option: u8, data: &[u8]) {
        self.output.extend([IAC, SB, option]);
        self.write_data(data);
        self.output.extend([IAC, SE]);
    }

    fn receive_byte(&mut self, byte: u8) -> Option<Received> {
        match (mem::replace(&mut self.reading, Reading::Text), byte) {
            (Reading::Text, IAC) => self.reading = Reading::Command,
            (Reading::Text, _) | (Reading::Command, IAC) => return self.receive_text(byte),
            (Reading::Option { verb }, option) => return self.negotiate(verb, option),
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
            Received::Line(self.charset.decode(&self.line))
        };
        self.erase_line();
        received
    }

    fn interrupt(&mut self) -> Received {
        self.erase_line();
        Received::Interrupt
    }

    fn erase_character(&mut self) {
        if self.charset == Charset::Latin1 {
            self.line.pop();
            return;
        }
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
    fn negotiate(&mut self, verb: u8, option: u8) -> Option<Received> {
        let wanted = matches!(verb, WILL | DO);
        let (accept, refuse) = if matches!(verb, WILL | WONT) { (DO, DONT) } else { (WILL, WONT) };
        let agreement = match (verb, option) {
            (WILL | WONT, WINDOW_SIZE) => &mut self.window_size,
            (DO | DONT, END_OF_RECORD) => &mut self.end_of_record,
            (DO | DONT, SUPPRESS_GO_AHEAD) => &mut self.suppress_go_ahead,
            (WILL | WONT, TERMINAL_TYPE) => &mut self.terminal_type,
            (DO | DONT, CHARSET) => &mut self.our_charset,
            (WILL | WONT, CHARSET) => &mut self.their_charset,
            (DO | DONT, MSSP) => &mut self.server_status,
            (DO | DONT, GMCP) => &mut self.gmcp,
            _ => {
                if wanted {
                    self.output.extend([IAC, refuse, option]);
                }
                return None;
            }
        };
        let before = mem::replace(agreement, if wanted { Agreement::On } else { Agreement::Off });
        match (before, wanted) {
            (Agreement::Off, true) => self.output.extend([IAC, accept, option]),
            (Agreement::On, false) => self.output.extend([IAC, refuse, option]),
            _ => {}
        }
        if self.window_size == Agreement::Off {
            self.width = DEFAULT_WIDTH;
        }
        self.charset_is_requested &= self.our_charset == Agreement::On;
        match (verb, option) {
            _ if before == Agreement::On => {}
            (WILL, TERMINAL_TYPE) => self.subnegotiate(TERMINAL_TYPE, &[SEND]),
            (DO, CHARSET) => {
                self.charset_is_requested = true;
                self.subnegotiate(CHARSET, &[&[REQUEST], Charset::OFFER].concat());
            }
            (DO, MSSP) => return Some(Received::StatusRequest),
            (DO, GMCP) => self.write_room(),
            _ => {}
        }
        None
    }

    fn end_subnegotiation(&mut self) {
        match mem::take(&mut self.subnegotiation)[..] {
            [WINDOW_SIZE, high, low, _, _] if self.window_size != Agreement::Off => {
                self.width = match u16::from_be_bytes([high, low]) {
                    0 => DEFAULT_WIDTH,
                    width => usize::from(width).max(MIN_WIDTH),
                };
            }
            [TERMINAL_TYPE, IS, ref name @ ..] if self.terminal_type == Agreement::On => {
                self.terminal_has_colour = !MONOCHROME.iter().any(|plain| name.eq_ignore_ascii_case(plain));
            }
            [CHARSET, step, ref data @ ..]
                if [self.our_charset, self.their_charset].contains(&Agreement::On) =>
            {
                self.negotiate_charset(step, data)
            }
            [GMCP, ref message @ ..] if self.gmcp == Agreement::On => match GmcpRequest::read(message) {
                Some(GmcpRequest::Ping) => self.subnegotiate(GMCP, b"Core.Ping"),
                Some(GmcpRequest::Rooms(wanted)) if wanted != self.wants_rooms => {
                    self.wants_rooms = wanted;
                    self.write_room();
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn negotiate_charset(&mut self, step: u8, data: &[u8]) {
        match step {
            // Of two requests that cross, the server's stands.
            REQUEST => match Charset::choose(data).filter(|_| !self.charset_is_requested) {
                Some((charset, name)) => {
                    self.charset = charset;
                    self.subnegotiate(CHARSET, &[&[ACCEPTED], name].concat());
                }
                None => self.subnegotiate(CHARSET, &[REJECTED]),
            },
            ACCEPTED | REJECTED | TTABLE_IS if mem::take(&mut self.charset_is_requested) => match step {
                ACCEPTED => self.charset = Charset::named(data).unwrap_or(self.charset),
                TTABLE_IS => self.subnegotiate(CHARSET, &[TTABLE_REJECTED]),
                _ => {}
            },
            _ => {}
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
