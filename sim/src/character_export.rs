//! Takes a character out of a stored story, with all that it has learned there.

use std::sync::Arc;

use troupe_authoring::character::Character;
use troupe_diagnostics::Mistakes;
use troupe_mind::{Mind, MindFormat, faculty};
use troupe_model::{Checkpoint, Definitions, Id, Seed, SpecJson, Tick};
use troupe_world::spec::CastSpec;
use troupe_world::{CompiledPack, Edition, Entry};

use crate::{StoredError, StoredRun};

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error(transparent)]
    Stored(#[from] StoredError),
    /// The story has no such character, or its mind cannot be loaded.
    #[error("{run}: {why}")]
    Character { run: String, why: String },
}

/// Returns a character with all that it has learned in `run`. `name` is its id or any of its names.
pub fn export_character(run: &impl StoredRun, name: &str) -> Result<(Id, Character), ExportError> {
    let (state, unusable) = (run.state()?, |why| ExportError::Character { run: run.to_string(), why });
    let edition = state.edition().ok_or_else(|| unusable("the story has not begun".into()))?;
    let edition = &edition.complete(&troupe_authoring::library());
    let compiled = CompiledPack::compile(&edition.world, &mut Mistakes::default());
    let id = compiled.character(name).map_err(unusable)?;
    let checkpoint = run.checkpoint(&id)?;
    let after = checkpoint.as_ref().map_or(state.since(&id), |checkpoint| checkpoint.position);
    let mut export = Export::begin(edition, compiled.definitions, &id, checkpoint).map_err(unusable)?;
    for entry in run.entries_after(after.max(run.trimmed_through()?))? {
        export.witness(&entry?);
    }
    Ok((id, export.finish(state.tick)))
}

/// A mind that is being brought from its checkpoint to the end of its story.
struct Export {
    id: Id,
    character: Character,
    mind: Mind,
}

impl Export {
    fn begin(
        edition: &Edition,
        definitions: Arc<Definitions>,
        id: &Id,
        checkpoint: Option<Checkpoint>,
    ) -> Result<Self, String> {
        let outside = edition.world.cast.get(id).cloned().unwrap_or_default();
        // A guest's own tables stay with the host that brought it.
        let spec_json = edition.characters.get(id).cloned().unwrap_or(SpecJson("{}".into()));
        let inside =
            serde_json::from_str(&spec_json.0).map_err(|error| format!("the tables of {id}: {error}"))?;

        let format = MindFormat::standard();
        let stock = format.load(&definitions, &edition.stock, None)?;
        let persona = format.load(&definitions, &spec_json, Some(&stock))?;
        let mut mind = Mind::new(id.clone(), Arc::clone(&definitions), persona, Seed(0), faculty::standard());
        if let Some(checkpoint) = checkpoint.as_ref().filter(|checkpoint| !checkpoint.data.is_empty()) {
            mind.restore(&checkpoint.data)
                .map_err(|error| format!("the mind of {id} cannot be read: {error}"))?;
        }
        Ok(Self { id: id.clone(), character: Character { outside, inside }, mind })
    }

    fn witness(&mut self, entry: &Entry) {
        let Some(record) = entry.event_record() else { return };
        for witnessed in record.witnessed_by(|id| *id == self.id) {
            witnessed.sights.iter().for_each(|sight| self.mind.see(sight, witnessed.event.tick));
            if !witnessed.audience.is_empty() {
                self.mind.witness(&witnessed.event, witnessed.own.as_ref());
            }
        }
    }

    /// The character with all that it has learned, and without its part in that world.
    fn finish(self, now: Tick) -> Character {
        let Character { mut outside, inside } = self.character;
        // A sheet describes the picture, which stays with the pack.
        outside.appearance.remove("sheet");
        let (facts, role) = (Vec::new(), Vec::new());
        Character {
            outside: CastSpec {
                place: None,
                spot: None,
                status: None,
                routine: Default::default(),
                knows: Default::default(),
                picture: None,
                role,
                facts,
                ..outside
            },
            inside: self.mind.export_past(self.mind.export(inside), now),
        }
    }
}
