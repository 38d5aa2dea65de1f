//! Reads from the store what a host needs to load its minds. A mind whose checkpoint is damaged starts afresh.

use std::collections::BTreeMap;

use tonic::Status;
use troupe_model::operator::Intervention;
use troupe_model::protocol::WorldToHost;
use troupe_model::{Checkpoint, EngineRequest, Id, Position, TimeMode};
use troupe_store::{Damage, Piece, StoreError};
use troupe_world::{CatchUp, Delivery, Entry, Record};

use crate::link::WorldHandle;
use crate::world_thread::Request;
use crate::{Journal, spans};

/// Where a mind with no checkpoint may begin to go through the journal. What came before a reset, or before
/// the load of a slot, is no part of it.
pub(crate) struct FreshStarts {
    everybody: Position,
    resets: BTreeMap<Id, Position>,
}

impl FreshStarts {
    /// For a journal that begins after `start`.
    pub fn new(start: Position) -> Self {
        Self { everybody: start, resets: BTreeMap::new() }
    }

    fn read(journal: &Journal) -> Result<Self, StoreError> {
        let mut starts = Self::new(journal.bounds()?.0);
        journal.after(starts.everybody)?.try_for_each(|entry| entry.map(|entry| starts.observe(&entry)))?;
        Ok(starts)
    }

    pub fn observe(&mut self, entry: &Entry) {
        match &entry.record {
            Record::EngineRequest { request: EngineRequest::Load(_), .. } => self.everybody = entry.position,
            Record::Intervention { what: Intervention::Reset(character), .. } => {
                self.resets.insert(character.clone(), entry.position);
            }
            _ => {}
        }
    }

    pub fn blank(&self, character: &Id) -> Checkpoint {
        let position = self.resets.get(character).map_or(self.everybody, |reset| self.everybody.max(*reset));
        Checkpoint { position, data: Vec::new() }
    }
}

/// One page of a catch-up.
#[derive(Default)]
struct Page {
    deliveries: Vec<Delivery>,
    /// Those whose minds start afresh.
    fresh: Vec<Id>,
    /// The checkpoints that were passed over.
    damage: Vec<(String, Damage)>,
}

/// The next page, which ends with what remains to be read.
pub(crate) async fn catch_up(handle: &WorldHandle, catch_up: CatchUp) -> Result<Vec<Delivery>, Status> {
    let page = handle.stored(move |journal| match read(journal, catch_up) {
        Err(error @ StoreError::Damaged { .. }) => Ok(Err(error)),
        page => page.map(Ok),
    });
    let Page { deliveries, fresh, mut damage } = match page.await? {
        Ok(page) => page,
        Err(error) => return Err(stop(handle, error).await),
    };
    if fresh.is_empty() {
        return Ok(deliveries);
    }
    // In lockstep, a mind that was rebuilt would make the run unrepeatable.
    if handle.read(|world| world.time_mode() == TimeMode::Lockstep).await? {
        return match damage.pop() {
            Some((place, damage)) => Err(stop(handle, StoreError::Damaged { place, damage }).await),
            None => Ok(deliveries),
        };
    }
    for (place, damage) in damage {
        tracing::warn!("{place}: {damage}. That mind is being rebuilt from what the journal has of it");
    }
    handle.change(move |world, _| fresh.iter().for_each(|character| world.show_afresh(character))).await?;
    Ok(deliveries)
}

fn read(journal: &Journal, mut catch_up: CatchUp) -> Result<Page, StoreError> {
    let (mut page, mut starts, (start, _)) = (Page::default(), None, journal.bounds()?);
    let grants = catch_up.begin(|character| {
        let checkpoint = match journal.checkpoint(character) {
            Err(StoreError::Damaged {
                place,
                damage: damage @ Damage { piece: Piece::Checkpoint(_), .. },
            }) => {
                page.damage.push((place, damage));
                let known = starts.take().map_or_else(|| FreshStarts::read(journal), Ok)?;
                Some(starts.insert(known).blank(character))
            }
            checkpoint => checkpoint?,
        };
        if checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.data.is_empty()) {
            page.fresh.push(character.clone());
        }
        Ok::<_, StoreError>(checkpoint)
    })?;
    // Retention passes only a character who was out of the cast, and so missed nothing.
    catch_up.reach(start);
    let (entries, reached) = journal.events(catch_up.after(), catch_up.through)?;
    let recap = entries.iter().flat_map(|entry| catch_up.recap(entry)).map(spans::untraced);
    page.deliveries.extend(grants.into_iter().chain(recap).map(Delivery::Host));
    catch_up.reach(reached);
    page.deliveries.push(match reached < catch_up.through {
        true => Delivery::CatchUp(catch_up),
        false => Delivery::Host(WorldToHost::CaughtUp),
    });
    Ok(page)
}

/// Makes the world stop being the primary. Otherwise the host would reconnect and meet the same damage
/// for ever.
async fn stop(handle: &WorldHandle, error: StoreError) -> Status {
    let status = Status::unavailable(error.to_string());
    let _ = handle.requests.send(Request::Damage(error)).await;
    status
}
