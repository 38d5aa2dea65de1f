//! Spreads the arrivals and departures of a crowd of players over several commits.
//!
//! Each must be told to a whole room. Handled all in one batch, they would keep every other room waiting.

use std::collections::{BTreeSet, VecDeque};

use troupe_model::protocol::{LinkId, PlayerToWorld};
use troupe_world::Input;

use super::{INBOX, Request};

/// The most joins and leaves in one commit.
const MAX_PER_COMMIT: usize = 8;

#[derive(Default)]
pub(super) struct JoinLimiter {
    players: BTreeSet<LinkId>,
    /// Joins and leaves in their order, with whatever their links have sent since.
    waiting: VecDeque<Request>,
}

impl JoinLimiter {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The next batch. It takes nothing from `new` while a whole inbox is waiting here.
    pub fn batch(&mut self, new: impl Iterator<Item = Request>) -> Vec<Request> {
        let new = new.take(INBOX.saturating_sub(self.waiting.len()));
        let (mut batch, mut held, mut passed) = (Vec::new(), BTreeSet::new(), 0);
        for request in std::mem::take(&mut self.waiting).into_iter().chain(new) {
            let (link, is_move) = match &request {
                Request::Input(Input::Player(link, PlayerToWorld::Join { .. }), _) => {
                    self.players.insert(*link);
                    (*link, true)
                }
                Request::Input(Input::Player(link, _), _) => (*link, false),
                Request::Close(link, _) => (*link, self.players.contains(link)),
                _ => {
                    batch.push(request);
                    continue;
                }
            };
            if held.contains(&link) || (is_move && passed == MAX_PER_COMMIT) {
                held.insert(link);
                self.waiting.push_back(request);
                continue;
            }
            if matches!(request, Request::Close(..)) {
                self.players.remove(&link);
            }
            passed += usize::from(is_move);
            batch.push(request);
        }
        batch
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(link: u64, message: PlayerToWorld) -> Request {
        Request::Input(Input::Player(LinkId(link), message), None)
    }

    fn outline(batch: &[Request]) -> Vec<(u64, &'static str)> {
        let outline = |request: &Request| match request {
            Request::Input(Input::Player(link, PlayerToWorld::Join { .. }), _) => (link.0, "join"),
            Request::Input(input, _) => (input.link().0, "line"),
            Request::Close(link, _) => (link.0, "close"),
            _ => (0, "other"),
        };
        batch.iter().map(outline).collect()
    }

    #[test]
    fn isolated_a_line_does_not_wait_for_a_crowd_and_each_link_keeps_its_order() {
        let join =
            || PlayerToWorld::Join { name: String::new(), resume_after: None, claim: Default::default() };
        let line = || PlayerToWorld::Line { number: 0, text: String::new(), trace: Default::default() };
        let crowd = || {
            (1..=400)
                .flat_map(|link| [sent(link, join()), sent(link, line()), Request::Close(LinkId(link), None)])
        };
        let mut join_limiter = JoinLimiter::default();
        let mut passed = outline(&join_limiter.batch(crowd().chain([sent(999, line()), Request::Tick])));
        assert_eq!(passed.split_off(MAX_PER_COMMIT / 2 * 3), [(999, "line"), (0, "other")]);
        while !join_limiter.is_empty() {
            passed.extend(outline(&join_limiter.batch(std::iter::empty())));
        }
        assert_eq!(passed, outline(&Vec::from_iter(crowd())));
        assert!(join_limiter.players.is_empty());
    }
}
