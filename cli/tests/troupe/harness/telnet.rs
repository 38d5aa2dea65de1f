//! A telnet client that waits for text.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Instant;

use super::PATIENCE;

pub struct Telnet {
    socket: TcpStream,
    /// Every byte so far.
    pub raw: Vec<u8>,
    /// How much of [`Self::text`] earlier waits have used up.
    cursor: usize,
}

impl Telnet {
    pub fn connect(address: &str) -> Self {
        let socket = TcpStream::connect(address).unwrap();
        socket.set_nodelay(true).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        Self { socket, raw: Vec::new(), cursor: 0 }
    }

    #[track_caller]
    pub fn join(address: &str, name: &str) -> Self {
        let mut telnet = Self::connect(address);
        telnet.ask(&format!("connect {name}"), &format!("You are {name}."));
        telnet
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.socket.write_all(bytes).unwrap();
    }

    pub fn send(&mut self, line: &str) {
        self.send_bytes(format!("{line}\r\n").as_bytes());
    }

    #[track_caller]
    pub fn ask(&mut self, line: &str, reply: &str) -> String {
        self.send(line);
        self.expect(reply)
    }

    /// Waits for `wanted`, and returns everything from the end of the last wait to its end.
    #[track_caller]
    pub fn expect(&mut self, wanted: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let text = self.text();
            let unread = &text[self.cursor..];
            if let Some(start) = unread.find(wanted) {
                self.cursor += start + wanted.len();
                return unread[..start + wanted.len()].into();
            }
            assert!(Instant::now() < deadline && self.read(), "{wanted:?} never came, only:\n{unread}");
        }
    }

    /// Borrows Harker's map and gives it back, which takes all three services.
    #[track_caller]
    pub fn borrow_the_map(&mut self) {
        self.ask("ask harker for map", "Harker gives you");
        self.ask("give map to harker", "You give Harker");
    }

    /// Waits for the server to hang up.
    pub fn drain(&mut self) {
        let deadline = Instant::now() + PATIENCE;
        while self.read() {
            assert!(Instant::now() < deadline, "the server never hung up");
        }
        assert!(Instant::now() < deadline, "the server never hung up");
    }

    fn read(&mut self) -> bool {
        let mut bytes = [0; 16384];
        match self.socket.read(&mut bytes) {
            Ok(count) => {
                self.raw.extend(&bytes[..count]);
                count > 0
            }
            Err(error) => error.kind() == ErrorKind::Interrupted,
        }
    }

    /// The complete rows so far, as a screen would show them without prompts.
    pub fn rows(&self) -> Vec<String> {
        let (mut shown, mut rest) = (Vec::new(), &self.raw[..]);
        while !rest.is_empty() {
            rest = match rest {
                [b'>', b' ', 0xFF, 0xF9 | 0xEF, rest @ ..] | [0xFF, 0xFB..=0xFE, _, rest @ ..] => rest,
                [0xFF, 0xFA, rest @ ..] => {
                    rest.windows(2).position(|end| end == b"\xFF\xF0").map_or(&[][..], |end| &rest[end + 2..])
                }
                _ => {
                    shown.push(rest[0]);
                    &rest[1..]
                }
            };
        }
        let shown = String::from_utf8_lossy(&shown);
        let rows = shown.split_inclusive("\r\n").filter_map(|row| row.strip_suffix("\r\n"));
        rows.filter(|row| !row.is_empty()).map(String::from).collect()
    }

    /// The rows with their wrapping undone.
    pub fn text(&self) -> String {
        self.rows().join("\n").replace("\n  ", " ")
    }
}
