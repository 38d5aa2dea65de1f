//! The terminal client: seats one player in a world, and keeps them there through breaks.

mod console;
mod editor;
mod input;
mod link;
mod outbox;
mod terminal;

use std::time::Duration;

use anyhow::{anyhow, bail};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status};
use troupe_model::protocol::WorldToPlayer;
use troupe_model::text::{MAX_LINE_BYTES, clean};
use troupe_model::{Claim, Position, Secret};
use troupe_ops::net::{Peer, is_refusal};

use crate::failure::unanswered;
use console::Console;
pub use console::lay_out;
pub use input::{Input, read_plain};
use link::Link;
pub use outbox::Outbox;

const RECONNECT_DELAY: Duration = Duration::from_millis(200);
/// The longest that the end of piped input waits for a character's answer.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);
/// After that, characters get this much silence in which to say more.
const LINGER_QUIET: Duration = Duration::from_millis(1500);
const LINGER_LONGEST: Duration = Duration::from_secs(5);

/// Plays as `name` in `world`, until the player leaves or `stop`.
///
/// `notices` are shown among the world's text. The terminal is left as it was found, even if this
/// future is dropped.
pub async fn play(
    world: &Peer,
    name: &str,
    notices: &mut mpsc::Receiver<String>,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    let claim = Claim::Secret(Secret(format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?)));
    let mut link = Link::open(world, name, &claim, None, Duration::ZERO);
    let Some(first) = stop.run_until_cancelled(link.next()).await else { return Ok(()) };
    let first = first
        .map_err(|status| final_error(&status).unwrap_or_else(|| unanswered("world", world, &status)))?;

    let mut console = Console::open()?;
    let left = console.left();
    let mut seat = Seat {
        world,
        name,
        claim,
        link,
        console: &mut console,
        outbox: Outbox::default(),
        seen: None,
        awaited: None,
    };
    let played = tokio::select! {
        biased;
        () = stop.cancelled() => Ok(()),
        () = left => Ok(()),
        played = seat.run(first, notices) => played,
    };
    seat.link.close().await;
    played.and(console.close(&stop).await)
}

/// Brackets a notice's first line, to set it apart from the story.
fn bracketed(notice: &str) -> String {
    let (first, rest) = notice.split_once('\n').unwrap_or((notice, ""));
    format!("[{first}]\n{rest}")
}

/// The world will not seat this player, and says why. Trying again will not help.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refused(pub String);

/// The error to end with, if reconnecting would be wrong.
fn final_error(status: &Status) -> Option<anyhow::Error> {
    match status.code() {
        code if code == Code::AlreadyExists || is_refusal(status) => {
            Some(Refused(clean(status.message())).into())
        }
        Code::Aborted => Some(anyhow!(clean(status.message()))),
        _ => None,
    }
}

struct Seat<'a> {
    world: &'a Peer,
    name: &'a str,
    /// Proves after a break that the seat is this client's.
    claim: Claim,
    link: Link,
    console: &'a mut Console,
    outbox: Outbox,
    /// The highest position of any text, from which to resume.
    seen: Option<Position>,
    /// The `seq` of the player's last line that expects an answer, until that comes.
    awaited: Option<u64>,
}

impl Seat<'_> {
    async fn run(
        &mut self,
        first: WorldToPlayer,
        notices: &mut mpsc::Receiver<String>,
    ) -> anyhow::Result<()> {
        self.receive(first).await;
        loop {
            tokio::select! {
                heard = self.link.next() => self.hear(heard).await?,
                Some(notice) = notices.recv() => self.console.show(&bracketed(&notice)).await,
                input = self.console.input.recv(), if self.outbox.is_empty() => match input {
                    Some(Input::Line(text)) => self.outbox.put(text),
                    Some(Input::TooLong) => {
                        let notice = format!("That line is too long. The limit is {MAX_LINE_BYTES} bytes.");
                        self.console.show(&notice).await;
                    }
                    Some(Input::Quit) => return Ok(()),
                    Some(Input::Failed(why)) => bail!("cannot read standard input: {why}"),
                    None => return self.linger().await,
                },
            }
            if let Some(line) = self.outbox.take_due() {
                self.link.send(line);
            }
        }
    }

    async fn linger(&mut self) -> anyhow::Result<()> {
        let deadline = Instant::now() + ANSWER_TIMEOUT;
        while self.awaited.is_some() {
            let Ok(heard) = timeout_at(deadline, self.link.next()).await else { return Ok(()) };
            self.hear(heard).await?;
        }
        let latest = Instant::now() + LINGER_LONGEST;
        let mut quiet = Instant::now() + LINGER_QUIET;
        loop {
            tokio::select! {
                () = sleep_until(quiet.min(latest)) => return Ok(()),
                heard = self.link.next() => {
                    if heard.is_ok() {
                        quiet = Instant::now() + LINGER_QUIET;
                    }
                    self.hear(heard).await?;
                }
            }
        }
    }

    async fn hear(&mut self, heard: Result<WorldToPlayer, Status>) -> anyhow::Result<()> {
        match heard {
            Ok(message) => self.receive(message).await,
            Err(status) => self.reconnect(&status).await?,
        }
        Ok(())
    }

    async fn receive(&mut self, message: WorldToPlayer) {
        match message {
            WorldToPlayer::Welcome { last_number, .. } => self.outbox.welcome(last_number),
            WorldToPlayer::Text { text, position, answers } => {
                self.awaited.take_if(|line| Some(*line) == answers);
                self.seen = self.seen.max(Some(position));
                self.console.show(&text).await;
            }
            WorldToPlayer::Done { number, awaits, .. } => {
                self.awaited = awaits.or(self.awaited);
                self.outbox.done(number);
            }
            // The terminal never asks for them.
            WorldToPlayer::Choices(_) => {}
        }
    }

    async fn reconnect(&mut self, status: &Status) -> anyhow::Result<()> {
        if let Some(error) = final_error(status) {
            return Err(error);
        }
        if status.code() == Code::OutOfRange {
            self.seen = None;
            // After a welcome, it is the same journal, and only the part that was missed has been trimmed.
            if !self.outbox.is_welcomed() {
                self.outbox.forget_numbers();
            }
        }
        if self.outbox.part() {
            self.console.show("[Lost the world. Reconnecting...]").await;
        }
        self.link = Link::open(self.world, self.name, &self.claim, self.seen, RECONNECT_DELAY);
        Ok(())
    }
}
