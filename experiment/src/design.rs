//! An experiment that has been checked, and all that decides its runs' stories.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use troupe_logic::Name;
use troupe_world::Edition;

use crate::{Measures, Scalar, Trait};

pub struct Design {
    pub name: String,
    pub about: String,
    /// The text of its file.
    pub source: String,
    pub seeds: RangeInclusive<u64>,
    pub factors: Vec<Name>,
    /// The first is the one that the others are compared with.
    pub conditions: Vec<Condition>,
    pub measures: Measures,
}

pub struct Condition {
    pub id: Name,
    pub name: String,
    pub about: String,
    /// Its level of each factor. A condition that is written out has none.
    pub levels: Vec<Scalar>,
    /// The characters that Troupe's own minds play.
    pub cast: Vec<Name>,
    pub settings: Settings,
}

/// With a seed, these decide a run. Paths are as the file has them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub troupe: String,
    pub world: String,
    pub with: Vec<String>,
    pub set: Vec<String>,
    /// Of the pack with the library, `with` and `set`, but before traits are drawn.
    pub pack_hash: String,
    pub ticks: u64,
    pub script: Option<String>,
    pub minds: BTreeMap<Name, String>,
    pub turn_ms: Option<u64>,
    /// Of the script, and of the files that the minds' commands run.
    pub file_hashes: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traits: Vec<Trait>,
}

impl Settings {
    /// What has changed since runs were made with `old`, if that could change their stories.
    pub fn change_since(&self, old: &Settings) -> Option<String> {
        let mut files = self.file_hashes.keys().chain(old.file_hashes.keys());
        let file = files.find(|file| self.file_hashes.get(*file) != old.file_hashes.get(*file));
        let what = match file {
            _ if self.troupe != old.troupe => "the version of Troupe",
            _ if self.pack_hash != old.pack_hash && self.set != old.set => "`set`",
            _ if self.pack_hash != old.pack_hash => "the pack",
            _ if self.traits != old.traits => "a trait",
            _ if self.ticks != old.ticks => "`ticks`",
            _ if self.script != old.script => "`script`",
            _ if self.minds != old.minds => "`mind`",
            _ if self.turn_ms != old.turn_ms => "`turn_ms`",
            file => file?,
        };
        Some(what.into())
    }
}

/// SHA-256, in hexadecimal.
pub fn hash(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Comments, and where the pack's files lie, do not change it.
pub fn pack_hash(edition: &Edition) -> String {
    format!("{:016x}", edition.digest_with_library())
}
