//! Takes a bridge's inquiry to the character's host, and its portrait back.

use std::collections::BTreeMap;

use troupe_model::portrait::Inquiry;
use troupe_model::protocol::{Inspected, LinkId, WorldToBridge, WorldToHost};

use super::{Delivery, World};

/// Past this many, the oldest is forgotten. Its bridge has long stopped waiting.
const MAX_OPEN: usize = 1024;

#[derive(Clone, Default)]
pub(super) struct Inquiries {
    last_ticket: u64,
    open: BTreeMap<u64, Open>,
}

#[derive(Clone)]
struct Open {
    host: LinkId,
    bridge: LinkId,
    /// The bridge's own.
    ticket: u64,
    inquiry: Inquiry,
}

impl World {
    pub(super) fn inquire(&mut self, bridge: LinkId, ticket: u64, mut inquiry: Inquiry) {
        let found = self.runtime.compiled.character(&inquiry.character).and_then(|id| {
            match self.placement.holder(&id) {
                Some((_, host)) if host.is_outside() => Err(format!(
                    "\"{id}\" is played by an outside mind, {}, which only its own program can explain.",
                    host.name
                )),
                Some((link, _)) => Ok((id, link)),
                None => Err(format!("No host is playing \"{id}\" just now.")),
            }
        });
        let found = found.and_then(|(character, host)| {
            inquiry.character = character;
            self.runtime.interpret(&mut inquiry).map(|()| host)
        });
        match found {
            Ok(host) => self.send_inquiry(Open { host, bridge, ticket, inquiry }),
            Err(why) => self.deliver(
                bridge,
                Delivery::Bridge(WorldToBridge::Inspected(Inspected { ticket, result: Err(why) })),
            ),
        }
    }

    fn send_inquiry(&mut self, open: Open) {
        let inquiries = &mut self.inquiries;
        inquiries.last_ticket += 1;
        let (host, message) = (open.host, WorldToHost::Inspect(inquiries.last_ticket, open.inquiry.clone()));
        inquiries.open.insert(inquiries.last_ticket, open);
        if inquiries.open.len() > MAX_OPEN {
            inquiries.open.pop_first();
        }
        self.deliver(host, Delivery::Host(message));
    }

    pub(super) fn hear_inspected(&mut self, host: LinkId, Inspected { ticket, mut result }: Inspected) {
        let mut asked = self.inquiries.open.extract_if(ticket..=ticket, |_, open| open.host == host);
        let Some((_, mut open)) = asked.next() else { return };
        drop(asked);
        if let Ok(portrait) = &mut result {
            if self.runtime.follow_up(&mut open.inquiry, portrait) {
                return self.send_inquiry(open);
            }
            self.runtime.complete(portrait);
        }
        let Open { bridge, ticket, .. } = open;
        self.deliver(bridge, Delivery::Bridge(WorldToBridge::Inspected(Inspected { ticket, result })));
    }
}
