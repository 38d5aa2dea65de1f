//! A watcher: a cursor into the journal, which costs the world nothing however slow it is.

use tokio::sync::mpsc;
use tonic::Status;
use troupe_model::protocol::Page;
use troupe_model::{Id, Position};
use troupe_proto::{Wire, v1};
use troupe_world::Entry;

use crate::link::{WorldHandle, stopping};

/// Sends pages until the watcher goes or the story is finished. If `only` names anybody, they have
/// just what those people witnessed, and only their own reasons.
pub(crate) async fn watch(
    mut handle: WorldHandle,
    mut cursor: Position,
    place: String,
    only: &[String],
    pages: &mpsc::Sender<Result<v1::WatchResponse, Status>>,
) -> Result<(), Status> {
    let mut first = true;
    let is_covered = |id: &Id| only.is_empty() || only.iter().any(|name| id == name.as_str());
    loop {
        let head = handle.head.borrow_and_update().clone();
        let (entries, position) = handle.events(cursor, head.position).await?;
        let is_witnessed = |entry: &&Entry| {
            let mut audience = entry.event_record().into_iter().flat_map(|record| &record.audience);
            only.is_empty() || audience.any(is_covered)
        };
        let events = entries.iter().filter(is_witnessed).filter_map(Entry::story);
        let events = events.filter(|event| place.is_empty() || event.place == *place);
        let events = events.map(|event| match &event.actor {
            Some(actor) if !is_covered(actor) => event.without_reasons(),
            _ => event.clone(),
        });
        let page =
            Page { events: events.collect(), position, finished: head.finished && position == head.position };
        let worth_sending = std::mem::take(&mut first) || page.finished || !page.events.is_empty();
        if worth_sending && pages.send(Ok(page.to_proto())).await.is_err() || page.finished {
            return Ok(());
        }
        cursor = position;
        if cursor == head.position {
            tokio::select! {
                changed = handle.head.changed() => changed.map_err(|_| stopping())?,
                () = pages.closed() => return Ok(()),
            }
        }
    }
}
