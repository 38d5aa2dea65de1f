//! Which world a story belongs to: where its pack is kept, and whether a pack is an edition of that world.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use troupe_model::Id;

use crate::spec::WorldSpec;
use crate::{Edition, PackError, State};

/// How many of a world's places an error lists, to tell two worlds that were at one path apart.
const PLACES_LISTED: usize = 3;

/// How many of a pack's earlier homes are remembered.
const FORMER_HOMES: usize = 8;

/// A world with no more features than this can lose all but its start in an ordinary edit.
const FEW_FEATURES: usize = 4;

/// Where a pack is kept.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Home {
    /// The name of its folder. A story keeps the name that it began under.
    pub name: String,
    /// An absolute path, or the name of a built-in world.
    pub path: String,
    /// The file system's identity for the folder, which a rename keeps and a copy does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file_id: Option<String>,
    /// The other folders from which this story has been played, the latest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former: Vec<Home>,
}

impl Home {
    pub fn is_built_in(&self) -> bool {
        !self.path.contains(['/', '\\'])
    }

    /// Where the pack of a story that was at `self` is kept now.
    pub(crate) fn moved_to(mut self, new: Self) -> Self {
        let mut former = std::mem::take(&mut self.former);
        let name = self.name.clone();
        former.insert(0, self);
        former.retain(|home| !home.is_same_folder(&new));
        former.truncate(FORMER_HOMES);
        Self { name, former, ..new }
    }

    /// Whether both are one folder, which may have been moved. Without identities, the path decides.
    pub fn is_same_folder(&self, other: &Self) -> bool {
        match (&self.file_id, &other.file_id) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => self.path == other.path,
        }
    }
}

impl Edition {
    /// Where it was read from. The first release recorded only the path.
    pub fn home(&self) -> Home {
        self.provenance.home.clone().unwrap_or_else(|| {
            let path = self.provenance.world.trim_end_matches(['/', '\\']);
            let name = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(".toml");
            Home { name: name.into(), path: path.into(), file_id: None, former: Vec::new() }
        })
    }

    /// The same pack, with permission to continue the story of any world.
    pub fn replacing_world(mut self) -> Self {
        std::sync::Arc::make_mut(&mut self.provenance).replaces_world = true;
        self
    }

    fn describe(&self) -> String {
        let (home, places) = (self.home(), &self.world.place);
        let kind = if home.is_built_in() { "the built-in " } else { "" };
        let first: Vec<&str> = places.keys().take(PLACES_LISTED).map(Id::as_str).collect();
        let more = if places.len() > PLACES_LISTED { ", ..." } else { "" };
        let id = self.world.id.as_ref().map(|id| format!("id: {id:?}; ")).unwrap_or_default();
        format!("{kind}{} ({id}places: {}{more})", home.path, first.join(", "))
    }
}

impl State {
    /// Where the world's own files were last seen. A push does not change that.
    pub fn home(&self) -> Option<Home> {
        let files = if self.pushed_over.is_some() { &self.previous } else { &self.edition };
        self.home.clone().or_else(|| files.as_deref().map(Edition::home))
    }

    /// Checks that `pack` may continue this story: it is an edition of the same world, or may replace it.
    pub fn check_world(&self, pack: &Edition) -> Result<(), PackError> {
        let Some(stored) = self.edition() else { return Ok(()) };
        let homes: Vec<Home> = self.home().into_iter().chain([stored.home()]).collect();
        // A push may have replaced the world whose files these are.
        let files = self.previous.as_deref().filter(|_| self.pushed_over.is_some());
        if pack.provenance.replaces_world
            || [stored].into_iter().chain(files).any(|old| is_same_world(&old.world, &homes, pack))
            || self.pushed_over.is_some_and(|replaced| replaced == pack.digest())
        {
            return Ok(());
        }
        Err(PackError::AnotherWorld { stored: stored.describe(), given: pack.describe() })
    }
}

/// The better the evidence that `pack` comes from the story's own files, the more it may have been edited.
fn is_same_world(old: &WorldSpec, homes: &[Home], pack: &Edition) -> bool {
    let (new, home) = (&pack.world, pack.home());
    let has_same_id = match (&old.id, &new.id) {
        (Some(old), Some(new)) if old != new => return false,
        (old, new) => old.is_some() && new.is_some(),
    };
    let start = |world: &WorldSpec| world.start.as_ref().or(world.place.keys().next()).cloned();
    let is_same_folder = homes.iter().any(|known| known.is_same_folder(&home));
    let has_same_start = start(old) == start(new);
    let (old, new) = (features(old), features(new));
    let (shared, smaller): (Vec<_>, _) = (old.intersection(&new).collect(), old.len().min(new.len()));
    let keeps_start = has_same_start && (shared.len() > 1 || smaller <= FEW_FEATURES);
    if is_same_folder && (has_same_id || home.is_built_in() || keeps_start) {
        return true;
    }
    let shares_place = shared.iter().any(|feature| matches!(feature, Feature::Place(_)));
    if is_same_folder || has_same_id || homes.iter().any(|known| known.path == home.path) {
        shared.iter().any(|feature| matches!(feature, Feature::PlaceLook(_)))
            || (shares_place && shared.len() * 4 > smaller)
    } else {
        shares_place && shared.len() * 2 > smaller
    }
}

/// Something that an author wrote, and that an edit may keep.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Feature<'a> {
    Place(&'a Id),
    PlaceLook(&'a str),
    Exit(&'a Id, &'a Id),
    /// A thing or a character.
    Entity(&'a Id),
    EntityLook(&'a str),
    StartsIn(&'a Id, &'a Id),
}

fn features(world: &WorldSpec) -> BTreeSet<Feature<'_>> {
    let mut features = BTreeSet::new();
    for (id, place) in &world.place {
        features.insert(Feature::Place(id));
        features.extend(place.look.first().map(|look| Feature::PlaceLook(&look.text)));
        features.extend(place.exits.values().map(|exit| Feature::Exit(id, &exit.to)));
    }
    let things = world.thing.iter().map(|(id, thing)| (id, &thing.look, &thing.holder));
    let cast = world.cast.iter().map(|(id, member)| (id, &member.look, &member.place));
    for (id, look, holder) in things.chain(cast) {
        features.insert(Feature::Entity(id));
        features.extend(look.first().map(|look| Feature::EntityLook(&look.text)));
        features.extend(holder.as_ref().map(|holder| Feature::StartsIn(id, holder)));
    }
    features
}
