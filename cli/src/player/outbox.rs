//! Numbers a player's lines, so that each is carried out once even if it has to be resent.

use tracing::{Span, info_span};
use troupe_model::Trace;
use troupe_model::protocol::PlayerToWorld;
use troupe_ops::telemetry;

/// Once: sends a line until it is answered, under one number however often the link breaks.
///
/// Only one line is out at a time, and it is numbered as it first leaves. So a welcome never renumbers a
/// line that may have been committed, and never finds an unsent one with a number that is taken.
#[derive(Debug, Default)]
pub struct Outbox {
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
    /// Whether the last line has been answered, so that another may be [`put`](Self::put).
    pub fn is_empty(&self) -> bool {
        self.line.is_none()
    }

    /// Whether the world has welcomed the player since the link last broke.
    pub fn is_welcomed(&self) -> bool {
        self.welcomed
    }

    pub fn put(&mut self, text: String) {
        let span = info_span!(parent: None, "type line", otel.kind = "client");
        self.trace = telemetry::sent_by(&span, "troupe.v1.WorldService/Play").into();
        (self.line, self.span) = (Some((text, None)), Some(span));
    }

    pub fn welcome(&mut self, last_number: u64) {
        // Ours can be the higher, since a line that changes nothing need not be committed.
        self.last_number = self.last_number.max(last_number);
        (self.welcomed, self.sent) = (true, false);
    }

    /// Records a break, and says whether it starts an outage.
    pub fn part(&mut self) -> bool {
        std::mem::take(&mut self.welcomed)
    }

    /// For a different journal, in which the line's number may stand for some other line.
    pub fn forget_numbers(&mut self) {
        if let Some((_, number)) = &mut self.line {
            *number = None;
        }
    }

    pub fn take_due(&mut self) -> Option<PlayerToWorld> {
        let (text, number) = self.line.as_mut().filter(|_| self.welcomed && !self.sent)?;
        let number = *number.get_or_insert(self.last_number.saturating_add(1));
        (self.last_number, self.sent) = (self.last_number.max(number), true);
        Some(PlayerToWorld::Line { number, text: text.clone(), trace: self.trace.clone() })
    }

    pub fn done(&mut self, answered: u64) {
        if self.line.take_if(|(_, number)| *number == Some(answered)).is_some() {
            (self.sent, self.span) = (false, None);
        }
    }
}
