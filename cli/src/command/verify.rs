//! Reads a whole store for damage.

use std::sync::Arc;

use anyhow::anyhow;
use troupe_mind::{Mind, Persona, faculty};
use troupe_model::text::clean;
use troupe_model::{Id, Lore, Seed, Sheet};
use troupe_store::{Location, StoreError};
use troupe_world_service::Audit;

use crate::failure::Failed;

/// A store that cannot be read at all is a failed check, and not bad usage.
pub(super) fn audit(store: &Location) -> anyhow::Result<Audit> {
    let lore = Arc::new(Lore::default());
    let persona = Persona::from_sheet(&lore, &Sheet("{}".into()), None).map_err(|why| anyhow!(why))?;
    let check_mind = |data: &[u8]| {
        let mut mind = Mind::new(Id::default(), lore.clone(), persona.clone(), Seed(0), faculty::standard());
        mind.restore(data).map_err(|error| clean(&format!("no mind can be loaded from it ({error})")))
    };
    Audit::of(store, check_mind).map_err(|error| match error {
        StoreError::Damaged { place, damage } => {
            Failed(anyhow!("{place}: {damage}. Nothing can be saved; restore a backup")).into()
        }
        error => error.into(),
    })
}

/// Fails with the first damage that there is.
pub(super) fn check(store: &Location) -> anyhow::Result<()> {
    match audit(store).map_err(|error| anyhow!("{error}"))?.damage.into_iter().next() {
        Some(damage) => Err(StoreError::Damaged { place: store.to_string(), damage }.into()),
        None => Ok(()),
    }
}
