//! One telnet connection, from its greeting to its end.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status};
use troupe_model::Trace;
use troupe_model::protocol::{LinkId, PlayerToWorld, WorldToPlayer};
use troupe_model::text::{MAX_LINE_BYTES, capitalised, clean};
use troupe_ops::access::{Bearer, Right};
use troupe_ops::net::Connection;
use troupe_world::{Delivery, Input};

use super::protocol::{Received, Telnet};
use crate::link::{Door, Feed, PLAYER_BACKLOG};

/// Where tokens are needed, somebody who has not joined in this long is cut off.
const JOIN_LIMIT: Duration = Duration::from_secs(120);

/// A client that takes none of its text for this long is cut off.
const WRITE_LIMIT: Duration = Duration::from_secs(30);

struct Session {
    socket: Connection,
    telnet: Telnet,
    door: Door,
    seat: Option<Seat>,
    /// What has been read and not yet run. The socket is not read again until this is empty.
    typed: VecDeque<Received>,
    /// The world has yet to finish with the last line. One at a time keeps replies in order, and
    /// lets nobody's flood crowd out the others.
    waiting: bool,
    open: bool,
}

struct Seat {
    link: LinkId,
    feed: Feed,
    bearer: Bearer,
    welcomed: bool,
}

pub(super) async fn run(socket: Connection, door: Door, stop: CancellationToken) -> io::Result<()> {
    let telnet = Telnet::new(MAX_LINE_BYTES);
    let mut session =
        Session { socket, telnet, door, seat: None, typed: VecDeque::new(), waiting: false, open: true };
    let result = session.converse(&stop).await;
    if let Some(seat) = session.seat {
        session.door.close(seat.link, None).await;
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
                () = tokio::time::sleep_until(too_late), if !seated && self.door.guard.wants_tokens() => self.end("Goodbye."),
                () = stop.cancelled(), if !seated => self.end("The world is stopping."),
            }
        }
    }

    async fn take(&mut self, received: Received) {
        let line = match received {
            Received::Line(line) => line,
            Received::TooLong => {
                return self
                    .telnet
                    .write_text(&format!("That line is too long. The limit is {MAX_LINE_BYTES} bytes."));
            }
            Received::Interrupt => return self.end("Goodbye."),
        };
        let line = clean(&line);
        let (first, rest) = line.split_once(' ').unwrap_or((&line, ""));
        match (first.to_lowercase().as_str(), &mut self.seat) {
            ("", _) => {}
            ("quit" | "exit", _) if rest.is_empty() => self.end("Goodbye."),
            (_, Some(seat)) => match seat.bearer.pace().await.map(|()| seat.link) {
                Ok(link) => self.send(link, line).await,
                Err(why) => self.hear(Err(why)),
            },
            ("connect", None) if !rest.is_empty() => self.join(rest.trim()).await,
            (_, None) => self.telnet.write_text(self.how_to_join()),
        }
    }

    fn how_to_join(&self) -> &'static str {
        match self.door.guard.wants_tokens() {
            true => "Type \"connect NAME TOKEN\" to join.",
            false => "Type \"connect NAME\" to join, with a name of your choice.",
        }
    }

    async fn join(&mut self, words: &str) {
        let (guard, from) = (&self.door.guard, self.socket.from.ip());
        let (name, token) = match words.rsplit_once(' ').filter(|_| guard.wants_tokens()) {
            Some((name, token)) => (name.trim(), Some(token)),
            None => (words, None),
        };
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
        match self.door.open(PLAYER_BACKLOG).await {
            Ok((link, feed)) => {
                self.seat = Some(Seat { link, feed, bearer, welcomed: false });
                self.door
                    .send(Input::Player(link, PlayerToWorld::Join { name: name.into(), resume_after: None }))
                    .await;
                // An empty line's `Done` marks the end of the welcome.
                self.send(link, String::new()).await;
            }
            Err(why) => self.hear(Err(why)),
        }
    }

    async fn send(&mut self, link: LinkId, text: String) {
        self.waiting = true;
        self.door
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
                        Delivery::Player(WorldToPlayer::Done { .. }) => self.waiting = false,
                        _ => {}
                    }
                }
            }
            // A name that was refused can be tried again.
            Err(why)
                if why.code() == Code::InvalidArgument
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
