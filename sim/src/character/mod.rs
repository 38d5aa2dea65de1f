//! A character apart from any story: recalled from a stored one, listed, and written as a file.

mod listing;
mod writing;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_mind::spec::MindSpec;
use troupe_mind::{Mind, Persona, faculty};
use troupe_model::{Checkpoint, Id, Position, Seed, Sheet};
use troupe_schema::Mistakes;
use troupe_world::spec::CastSpec;
use troupe_world::{Entry, Stage, State};
pub use writing::without_duty;

/// All of a character's keys.
#[derive(Default, Serialize, Deserialize)]
pub struct Character {
    #[serde(flatten)]
    pub outside: CastSpec,
    #[serde(flatten)]
    pub inside: MindSpec,
}

/// A mind of a stored story, on its way from its checkpoint to the story's end.
pub struct Recollection {
    pub id: Id,
    character: Character,
    mind: Mind,
    /// Give [`Self::witness`] each event after this.
    pub after: Position,
}

impl Recollection {
    /// `name` is a character's id or any of its names. The error is for the user.
    pub fn begin(
        state: &State,
        name: &str,
        stored: impl FnOnce(&Id) -> Result<Option<Checkpoint>, String>,
    ) -> Result<Self, String> {
        let edition = state.edition().ok_or("the story has not begun")?;
        let stage = Stage::compile(&edition.world, &mut Mistakes::default());
        let (id, lore) = (&stage.character(name)?, stage.lore);
        let checkpoint = stored(id)?;
        let outside = edition.world.cast.get(id).cloned().unwrap_or_default();
        // A guest's own tables stay with the host that brought it.
        let sheet = edition.characters.get(id).cloned().unwrap_or(Sheet("{}".into()));
        let inside = serde_json::from_str(&sheet.0).map_err(|error| format!("the sheet of {id}: {error}"))?;

        let stock = Persona::from_sheet(&lore, &edition.stock, None)?;
        let persona = Persona::from_sheet(&lore, &sheet, Some(&stock))?;
        let mut mind = Mind::new(id.clone(), Arc::clone(&lore), persona, Seed(0), faculty::standard());
        if let Some(checkpoint) = checkpoint.as_ref().filter(|checkpoint| !checkpoint.data.is_empty()) {
            mind.restore(&checkpoint.data)
                .map_err(|error| format!("the mind of {id} cannot be read: {error}"))?;
        }
        let after = checkpoint.map_or(state.since(id), |checkpoint| checkpoint.position);
        Ok(Self { id: id.clone(), character: Character { outside, inside }, mind, after })
    }

    pub fn witness(&mut self, entry: &Entry) {
        for witnessed in
            entry.happening().into_iter().flat_map(|happening| happening.witnessed_by(|id| *id == self.id))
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
