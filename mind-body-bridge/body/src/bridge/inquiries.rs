//! Asks the world for a mind's portrait, on behalf of a renderer or of a caller that has no link.

use std::collections::BTreeMap;
use std::fmt;

use troupe_model::portrait::{Inquiry, Portrait};
use troupe_model::protocol::{BridgeToWorld, LinkId};
use troupe_model::render::BridgeToRenderer;

use super::{Bridge, RequestId};

/// The most inquiries that may be unanswered, in all and for one renderer.
const MAX_OPEN: usize = 64;
const MAX_OPEN_PER_RENDERER: usize = 8;

/// How long a mind has to answer. A replay may first have to run the mind again from the start.
const TIMEOUT_MS: u64 = 3_000;
const REPLAY_TIMEOUT_MS: u64 = 120_000;

/// Why an inquiry has no portrait.
#[derive(Debug, Clone, PartialEq)]
pub enum InquiryError {
    NoWorld,
    TooMany,
    TimedOut,
    /// The world or the mind refused it, with this sentence.
    Refused(String),
}

impl fmt::Display for InquiryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoWorld => "The bridge has no world just now.",
            Self::TooMany => "Too many inquiries are waiting. Try again.",
            Self::TimedOut => "The mind has not answered in time. Try again.",
            Self::Refused(why) => why,
        })
    }
}

/// The inquiries that the world has yet to answer, by ticket. A later ticket has a later deadline.
#[derive(Clone, Default)]
pub(super) struct Inquiries(BTreeMap<u64, Open>);

#[derive(Clone)]
struct Open {
    /// `None` if it came through [`Bridge::inspect`].
    request: Option<RequestId>,
    deadline_ms: u64,
}

impl Open {
    fn is_from(&self, renderer: LinkId) -> bool {
        self.request.is_some_and(|request| request.renderer == renderer)
    }
}

impl Inquiries {
    pub fn next_deadline_ms(&self) -> Option<u64> {
        self.0.values().next().map(|open| open.deadline_ms)
    }

    pub fn forget(&mut self, renderer: LinkId) {
        self.0.retain(|_, open| !open.is_from(renderer));
    }
}

impl Bridge {
    /// Asks for a portrait. Returns the ticket with which the result will be in [`BridgeOutput::portraits`].
    ///
    /// [`BridgeOutput::portraits`]: super::BridgeOutput::portraits
    pub fn inspect(&mut self, inquiry: Inquiry, now_ms: u64) -> Result<u64, InquiryError> {
        self.clock.set(now_ms);
        self.open_inquiry(None, inquiry)
    }

    pub(super) fn inspect_for(&mut self, id: RequestId, inquiry: Inquiry) -> Result<(), String> {
        let own = self.inquiries.0.values().filter(|open| open.is_from(id.renderer)).count();
        if own >= MAX_OPEN_PER_RENDERER {
            return Err(InquiryError::TooMany.to_string());
        }
        self.open_inquiry(Some(id), inquiry).map(drop).map_err(|error| error.to_string())
    }

    fn open_inquiry(&mut self, request: Option<RequestId>, inquiry: Inquiry) -> Result<u64, InquiryError> {
        // A replay is never away, though it may not have answered the bridge's hello yet.
        if self.world.is_none() && !self.is_replay {
            return Err(InquiryError::NoWorld);
        }
        if self.inquiries.0.len() >= MAX_OPEN {
            return Err(InquiryError::TooMany);
        }
        let deadline_ms = self.clock.wall_ms + if self.is_replay { REPLAY_TIMEOUT_MS } else { TIMEOUT_MS };
        self.last_ticket += 1;
        self.inquiries.0.insert(self.last_ticket, Open { request, deadline_ms });
        self.output.to_world.push(BridgeToWorld::Inspect(self.last_ticket, inquiry));
        Ok(self.last_ticket)
    }

    pub(super) fn answer_inquiry(&mut self, ticket: u64, result: Result<Box<Portrait>, InquiryError>) {
        let Some(Open { request, .. }) = self.inquiries.0.remove(&ticket) else { return };
        match (request, result) {
            (None, result) => self.output.portraits.push((ticket, result)),
            (Some(id), Ok(portrait)) => {
                self.renderers.tell(id.renderer, BridgeToRenderer::Inspected { number: id.number, portrait });
                self.answer_request(id, None);
            }
            (Some(id), Err(error)) => self.answer_request(id, Some(error.to_string())),
        }
    }

    /// Fails each inquiry whose deadline is no later than `until_ms`.
    pub(super) fn fail_inquiries(&mut self, until_ms: u64, error: &InquiryError) {
        while let Some((&ticket, open)) = self.inquiries.0.first_key_value()
            && open.deadline_ms <= until_ms
        {
            self.answer_inquiry(ticket, Err(error.clone()));
        }
    }
}
