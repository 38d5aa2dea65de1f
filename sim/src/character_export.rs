//! Takes a character out of a stored story, with all that it has learned there.

use std::sync::Arc;

use troupe_authoring::character::Character;
use troupe_diagnostics::Mistakes;
use troupe_mind::spec::MindSpec;
use troupe_mind::{Mind, Persona, faculty};
use troupe_model::{Checkpoint, Id, Position, Seed, SpecJson};
use troupe_world::spec::CastSpec;
use troupe_world::{CompiledPack, Entry, State};

/// A mind of a stored story, on its way from its checkpoint to the story's end.
pub struct CharacterExport {
    pub id: Id,
    character: Character,
    mind: Mind,
    /// Give [`Self::witness`] each event after this.
    pub after: Position,
}

impl CharacterExport {
    /// `name` is a character's id or any of its names. The error is for the user.
    pub fn begin(
        state: &State,
        name: &str,
        stored: impl FnOnce(&Id) -> Result<Option<Checkpoint>, String>,
    ) -> Result<Self, String> {
        let edition = state.edition().ok_or("the story has not begun")?;
        let compiled = CompiledPack::compile(&edition.world, &mut Mistakes::default());
        let (id, definitions) = (&compiled.character(name)?, compiled.definitions);
        let checkpoint = stored(id)?;
        let outside = edition.world.cast.get(id).cloned().unwrap_or_default();
        // A guest's own tables stay with the host that brought it.
        let spec_json = edition.characters.get(id).cloned().unwrap_or(SpecJson("{}".into()));
        let inside =
            serde_json::from_str(&spec_json.0).map_err(|error| format!("the tables of {id}: {error}"))?;

        let stock = Persona::from_json(&definitions, &edition.stock, None)?;
        let persona = Persona::from_json(&definitions, &spec_json, Some(&stock))?;
        let mut mind = Mind::new(id.clone(), Arc::clone(&definitions), persona, Seed(0), faculty::standard());
        if let Some(checkpoint) = checkpoint.as_ref().filter(|checkpoint| !checkpoint.data.is_empty()) {
            mind.restore(&checkpoint.data)
                .map_err(|error| format!("the mind of {id} cannot be read: {error}"))?;
        }
        let after = checkpoint.map_or(state.since(id), |checkpoint| checkpoint.position);
        Ok(Self { id: id.clone(), character: Character { outside, inside }, mind, after })
    }

    pub fn witness(&mut self, entry: &Entry) {
        for witnessed in entry
            .event_record()
            .into_iter()
            .flat_map(|event_record| event_record.witnessed_by(|id| *id == self.id))
        {
            witnessed.sights.iter().for_each(|sight| self.mind.see(sight));
            if !witnessed.audience.is_empty() {
                self.mind.witness(&witnessed.event, witnessed.own.as_ref());
            }
        }
    }

    /// The character with all that it has learned, and without its part in that world.
    pub fn finish(self) -> Character {
        let Character { outside, inside } = self.character;
        let (facts, role) = (Vec::new(), Vec::new());
        Character {
            outside: CastSpec {
                place: None,
                spot: None,
                status: None,
                knows: Default::default(),
                picture: None,
                role,
                facts,
                ..outside
            },
            inside: MindSpec { duty: self.mind.duties(), map: Default::default(), ..inside },
        }
    }
}
