//! The terminal client: seats one player in a world, and keeps them there through breaks.

mod console;
mod editor;
mod input;
mod link;
mod terminal;

use std::fmt;
use std::time::Duration;

use anyhow::{anyhow, bail};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status};
use tracing::{Span, info_span};
use troupe_model::protocol::{PlayerToWorld, WorldToPlayer};
use troupe_model::text::{MAX_LINE_BYTES, clean};
use troupe_model::{Claim, Position, Secret, Trace};
use troupe_ops::net::{Peer, is_refusal};
use troupe_ops::telemetry;

use crate::failure::unanswered;
use console::Console;
pub use input::{Input, read_plain};
use link::Link;

const RECONNECT_DELAY: Duration = Duration::from_millis(200);
/// After the last piped line, characters get this much silence in which to answer it.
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
    let mut seat =
        Seat { world, name, claim, link, console: &mut console, outbox: Outbox::default(), seen: None };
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
#[derive(Debug)]
pub struct Refused(pub String);

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refused {}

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
                input = self.console.input.recv(), if self.outbox.line.is_none() => match input {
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
            WorldToPlayer::Text { text, position } => {
                self.seen = self.seen.max(Some(position));
                self.console.show(&text).await;
            }
            WorldToPlayer::Done { number, .. } => self.outbox.done(number),
        }
    }

    async fn reconnect(&mut self, status: &Status) -> anyhow::Result<()> {
        if let Some(error) = final_error(status) {
            return Err(error);
        }
        if status.code() == Code::OutOfRange {
            self.seen = None;
            // After a welcome, it is the same journal, and only the part that was missed has been trimmed.
            if !self.outbox.welcomed {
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

/// Once: sends a line until it is answered, under one number however often the link breaks.
///
/// Only one line is out at a time, and it is numbered as it first leaves. So a welcome never renumbers a
/// line that may have been committed, and never finds an unsent one with a number that is taken.
#[derive(Debug, Default)]
struct Outbox {
    /// The unanswered line, with its number once it has been sent.
    line: Option<(String, Option<u64>)>,
    /// It lasts until `line` is answered, and `trace` is its context.
    span: Option<Span>,
    trace: Trace,
    last_number: u64,
    welcomed: bool,
    /// Whether `line` has been sent since the welcome.
    sent: bool,
}

impl Outbox {
    fn put(&mut self, text: String) {
        let span = info_span!(parent: None, "type line", otel.kind = "client");
        self.trace = telemetry::sent_by(&span, "troupe.v1.WorldService/Play").into();
        (self.line, self.span) = (Some((text, None)), Some(span));
    }

    fn welcome(&mut self, last_number: u64) {
        // Ours can be the higher, since a line that changes nothing need not be committed.
        self.last_number = self.last_number.max(last_number);
        (self.welcomed, self.sent) = (true, false);
    }

    /// Notes a break, and says whether it starts an outage.
    fn part(&mut self) -> bool {
        std::mem::take(&mut self.welcomed)
    }

    /// For a different journal, in which the line's number may stand for some other line.
    fn forget_numbers(&mut self) {
        if let Some((_, number)) = &mut self.line {
            *number = None;
        }
    }

    fn take_due(&mut self) -> Option<PlayerToWorld> {
        let (text, number) = self.line.as_mut().filter(|_| self.welcomed && !self.sent)?;
        let number = *number.get_or_insert(self.last_number.saturating_add(1));
        (self.last_number, self.sent) = (self.last_number.max(number), true);
        Some(PlayerToWorld::Line { number, text: text.clone(), trace: self.trace.clone() })
    }

    fn done(&mut self, answered: u64) {
        if self.line.take_if(|(_, number)| *number == Some(answered)).is_some() {
            (self.sent, self.span) = (false, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed(last_number: u64) -> Outbox {
        let mut outbox = Outbox { line: Some(("wave".into(), None)), ..Outbox::default() };
        outbox.welcome(last_number);
        outbox
    }

    fn due(outbox: &mut Outbox) -> Option<u64> {
        let PlayerToWorld::Line { number, .. } = outbox.take_due()? else { return None };
        Some(number)
    }

    #[test]
    fn a_resent_line_keeps_its_number_whether_or_not_it_was_committed() {
        for last_number in [5, 7, 8] {
            let mut outbox = typed(7);
            assert_eq!([due(&mut outbox), due(&mut outbox)], [Some(8), None]);
            outbox.part();
            outbox.welcome(last_number);
            assert_eq!(due(&mut outbox), Some(8));
            outbox.done(8);
            outbox.line = Some(("bow".into(), None));
            assert_eq!(due(&mut outbox), Some(9));
        }
    }

    #[test]
    fn a_line_typed_during_a_break_is_numbered_after_the_welcome() {
        let mut outbox = typed(7);
        assert_eq!([outbox.part(), outbox.part()], [true, false]);
        assert_eq!(due(&mut outbox), None);
        outbox.welcome(20);
        assert_eq!(due(&mut outbox), Some(21));
    }

    #[test]
    fn another_journal_does_not_take_the_line_for_a_repeat() {
        let mut outbox = typed(7);
        assert_eq!(due(&mut outbox), Some(8));
        outbox.part();
        outbox.forget_numbers();
        outbox.welcome(20);
        assert_eq!(due(&mut outbox), Some(21));
    }
}
