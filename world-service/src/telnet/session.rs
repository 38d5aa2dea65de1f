//! One telnet connection, from its greeting to its end.

use std::collections::VecDeque;
use std::io;
use std::time::{Duration, UNIX_EPOCH};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status};
use troupe_language::capitalised;
use troupe_model::protocol::{LinkId, PlayerToWorld, WorldToPlayer};
use troupe_model::text::{MAX_LINE_BYTES, clean};
use troupe_model::{Claim, Secret, Trace};
use troupe_ops::access::{Bearer, Right};
use troupe_ops::net::Connection;
use troupe_world::{Delivery, Input};

use super::protocol::{Received, Telnet};
use crate::link::{LinkReceiver, PLAYER_BACKLOG, WorldHandle};

/// Where tokens are needed, somebody who has not joined in this long is cut off.
const JOIN_LIMIT: Duration = Duration::from_secs(120);

/// A client that takes none of its text for this long is cut off.
const WRITE_LIMIT: Duration = Duration::from_secs(30);

/// A shorter word after a name is more likely a second name than a password.
const MIN_PASSWORD_CHARS: usize = 8;

struct Session {
    socket: Connection,
    telnet: Telnet,
    handle: WorldHandle,
    seat: Option<Seat>,
    /// What has been read and not yet run. The socket is not read again until this is empty.
    typed: VecDeque<Received>,
    /// The world has yet to finish with the last line. One at a time keeps replies in order, and
    /// lets nobody's flood crowd out the others.
    waiting: bool,
    /// The world is asked only once for MSSP, however often a client turns that off and on.
    has_sent_status: bool,
    open: bool,
}

struct Seat {
    link: LinkId,
    feed: LinkReceiver,
    bearer: Bearer,
    welcomed: bool,
    is_told_of_rooms: bool,
}

pub(super) async fn run(socket: Connection, handle: WorldHandle, stop: CancellationToken) -> io::Result<()> {
    let telnet = Telnet::new(MAX_LINE_BYTES);
    let mut session = Session {
        socket,
        telnet,
        handle,
        seat: None,
        typed: VecDeque::new(),
        waiting: false,
        has_sent_status: false,
        open: true,
    };
    let result = session.converse(&stop).await;
    if let Some(seat) = session.seat {
        session.handle.close(seat.link, None).await;
    }
    result
}

impl Seat {
    async fn next(&mut self) -> Result<Option<Vec<Delivery>>, Status> {
        tokio::select! {
            biased;
            why = self.bearer.lapsed() => Err(why),
            next = self.feed.next() => next,
        }
    }
}

/// Whether this is the first line of an HTTP request, or the header that every browser sends.
fn is_http(line: &str) -> bool {
    let line = line.trim().to_lowercase();
    line.starts_with("host:") || line.rsplit(' ').next().is_some_and(|last| last.starts_with("http/"))
}

fn read_switch(word: &str) -> Option<bool> {
    ["off", "on"].iter().position(|setting| word.eq_ignore_ascii_case(setting)).map(|index| index == 1)
}

/// Reads `NAME [PASSWORD]`, or `NAME TOKEN [PASSWORD]`. Words that fit neither are left in the name, which
/// the world then refuses.
fn read_join(words: &str, wants_token: bool) -> (&str, Option<&str>, Claim) {
    let is_password = |word: &str| word.chars().count() >= MIN_PASSWORD_CHARS;
    let secret = |word: &str| Claim::Secret(Secret(word.into()));
    match words.split_whitespace().collect::<Vec<_>>()[..] {
        [name, token] if wants_token => (name, Some(token), Claim::Private),
        [name, token, word] if wants_token && is_password(word) => (name, Some(token), secret(word)),
        [_, token, ..] if wants_token => (words, Some(token), Claim::Private),
        [name, word] if is_password(word) => (name, None, secret(word)),
        _ => (words, None, Claim::Private),
    }
}

impl Session {
    async fn converse(&mut self, stop: &CancellationToken) -> io::Result<()> {
        self.telnet.write_text(&format!("Welcome to Troupe. {}", self.how_to_join()));
        let (mut bytes, too_late) = ([0; 4096], Instant::now() + JOIN_LIMIT);
        loop {
            while self.open
                && !self.waiting
                && let Some(received) = self.typed.pop_front()
            {
                self.take(received).await;
            }
            self.ask_for_rooms().await;
            if self.open && !self.waiting {
                self.telnet.write_prompt();
            }
            tokio::time::timeout(WRITE_LIMIT, self.socket.write_all(&self.telnet.take_output())).await??;
            if !self.open {
                return self.socket.shutdown().await;
            }
            let seated = self.seat.is_some();
            tokio::select! {
                read = self.socket.read(&mut bytes), if !self.waiting => match read? {
                    0 => return Ok(()),
                    count => self.typed.extend(self.telnet.receive(&bytes[..count])),
                },
                Some(next) = async { Some(self.seat.as_mut()?.next().await) } => self.hear(next),
                () = tokio::time::sleep_until(too_late), if !seated && self.handle.guard.wants_tokens() => self.end("Goodbye."),
                () = stop.cancelled(), if !seated => self.end("The world is stopping."),
            }
        }
    }

    async fn take(&mut self, received: Received) {
        let line = match received {
            // Any web page can make a browser send commands here, in the body of a request. Its first
            // line ends the connection, even if that is too long to be read.
            Received::Line(line) if self.seat.is_none() && is_http(&line) => {
                return self.end("This port is for telnet, and not for HTTP.");
            }
            Received::TooLong if self.seat.is_none() => return self.end("That line is too long."),
            Received::Line(line) => line,
            Received::TooLong => {
                return self
                    .telnet
                    .write_text(&format!("That line is too long. The limit is {MAX_LINE_BYTES} bytes."));
            }
            Received::Interrupt => return self.end("Goodbye."),
            Received::StatusRequest => return self.send_status().await,
        };
        let line = clean(&line);
        let (first, rest) = line.split_once(' ').unwrap_or((&line, ""));
        match (first.to_lowercase().as_str(), &mut self.seat) {
            ("", _) => {}
            ("quit" | "exit", _) if rest.is_empty() => self.end("Goodbye."),
            ("colour" | "color", _) if let Some(is_on) = read_switch(rest) => {
                self.telnet.choose_colour(is_on);
                self.telnet.write_text(if is_on { "Colour is on." } else { "Colour is off." });
            }
            (_, Some(seat)) => match seat.bearer.throttle().await.map(|()| seat.link) {
                Ok(link) => self.send(link, line).await,
                Err(why) => self.hear(Err(why)),
            },
            ("connect", None) if !rest.is_empty() => self.join(rest.trim()).await,
            (_, None) => self.telnet.write_text(self.how_to_join()),
        }
    }

    async fn send_status(&mut self) {
        if std::mem::replace(&mut self.has_sent_status, true) {
            return;
        }
        let started = self.handle.started.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let status = self.handle.read(|world| (world.name().to_string(), world.status().players.len()));
        // A world that is not serving has no status to give.
        if let Ok((name, players)) = status.await {
            self.telnet.write_server_status(&name, players, started);
        }
    }

    /// Has the world report the player's rooms, once the client has a use for them.
    async fn ask_for_rooms(&mut self) {
        if let Some(seat) =
            self.seat.as_mut().filter(|seat| !seat.is_told_of_rooms && self.telnet.uses_rooms())
        {
            seat.is_told_of_rooms = true;
            let link = seat.link;
            // If the world has stopped, the seat's feed reports it.
            let _ = self.handle.change(move |world, _| world.report_rooms(link)).await;
        }
    }

    fn how_to_join(&self) -> &'static str {
        match self.handle.guard.wants_tokens() {
            true => "Type \"connect NAME TOKEN\" to join.",
            false => "Type \"connect NAME\" to join, with a name of your choice.",
        }
    }

    async fn join(&mut self, words: &str) {
        let (guard, from) = (&self.handle.guard, self.socket.from.ip());
        let (name, token, claim) = read_join(words, guard.wants_tokens());
        let admitted = guard.admit(token, Some(from), Right::Play);
        let bearer = match admitted.and_then(|bearer| bearer.may_touch(name).map(|()| bearer)) {
            Ok(bearer) => bearer,
            Err(why) => {
                return self.telnet.write_text(&format!(
                    "{}. {}",
                    capitalised(why.message()),
                    self.how_to_join()
                ));
            }
        };
        let join = PlayerToWorld::Join { name: name.into(), resume_after: None, claim };
        if let Err(why) = self.sit(bearer, join).await {
            self.hear(Err(why));
        }
    }

    async fn sit(&mut self, bearer: Bearer, join: PlayerToWorld) -> Result<(), Status> {
        let (link, feed) = self.handle.open(PLAYER_BACKLOG).await?;
        let seat = self.seat.insert(Seat { link, feed, bearer, welcomed: false, is_told_of_rooms: false });
        let mut join = Input::Player(link, join);
        self.handle.prepare_join(&seat.bearer, &mut join).await?;
        self.ask_for_rooms().await;
        self.handle.send(join).await;
        // An empty line's `Done` marks the end of the welcome.
        self.send(link, String::new()).await;
        Ok(())
    }

    async fn send(&mut self, link: LinkId, text: String) {
        self.waiting = true;
        self.handle
            .send(Input::Player(link, PlayerToWorld::Line { number: 0, text, trace: Trace::default() }))
            .await;
    }

    fn hear(&mut self, next: Result<Option<Vec<Delivery>>, Status>) {
        match next {
            Ok(Some(deliveries)) => {
                for delivery in deliveries {
                    match delivery {
                        Delivery::Player(WorldToPlayer::Welcome { name, .. }) => {
                            self.seat.iter_mut().for_each(|seat| seat.welcomed = true);
                            self.telnet.write_text(&format!("You are {name}."));
                        }
                        Delivery::Player(WorldToPlayer::Text { text, .. }) => self.telnet.write_text(&text),
                        Delivery::Room(room) => self.telnet.enter(*room),
                        Delivery::Player(WorldToPlayer::Done { .. }) => self.waiting = false,
                        _ => {}
                    }
                }
            }
            // A name that was refused can be tried again.
            Err(why)
                if matches!(why.code(), Code::InvalidArgument | Code::AlreadyExists)
                    && self.seat.as_ref().is_some_and(|seat| !seat.welcomed) =>
            {
                (self.seat, self.waiting) = (None, false);
                self.telnet.write_text(why.message());
            }
            Err(why) => self.end(&format!("Disconnected: {}", why.message())),
            Ok(None) => self.open = false,
        }
    }

    fn end(&mut self, farewell: &str) {
        self.telnet.write_text(farewell);
        self.open = false;
    }
}
