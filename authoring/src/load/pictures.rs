//! Reads the pictures that a pack names, so that the journal holds them and any bridge can serve them.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use troupe_diagnostics::{Code, Mistakes};
use troupe_language::listed;
use troupe_model::digest;
use troupe_world::spec::{Picture, WorldSpec};

use super::source::Source;

const KINDS: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "svg"];
pub(super) const MAX_PICTURE_BYTES: usize = 1 << 20;
const MAX_TOTAL_BYTES: usize = 16 << 20;

/// By the path that the pack gives for each. One that is missing is left out, for [`doubt_missing`].
pub(super) fn read(world: &WorldSpec, source: &Source, mistakes: &mut Mistakes) -> BTreeMap<String, Picture> {
    let (mut pictures, mut total) = (BTreeMap::new(), 0);
    for looks in world.looks() {
        let Some(file) = looks.picture.filter(|file| !pictures.contains_key(*file)) else { continue };
        let (path, kind) =
            (looks.path.key("picture"), file.rsplit('.').next().unwrap_or_default().to_lowercase());
        if !KINDS.contains(&kind.as_str()) {
            mistakes
                .add(Code::WrongType, &path, format!("\"{file}\" is not a picture"))
                .help(format!("name a {} file", listed(&KINDS, "or")));
            continue;
        }
        match source.picture(file) {
            Ok(bytes) if bytes.len() > MAX_PICTURE_BYTES || total + bytes.len() > MAX_TOTAL_BYTES => {
                let message = format!(
                    "a picture has at most {} MiB, and all of them {} MiB",
                    MAX_PICTURE_BYTES >> 20,
                    MAX_TOTAL_BYTES >> 20
                );
                mistakes.add(Code::OutOfRange, &path, message).help("make it smaller");
            }
            Ok(bytes) => {
                total += bytes.len();
                let name = format!("{:016x}.{kind}", digest(&[&bytes]));
                pictures.insert(file.clone(), Picture { name, base64: BASE64_STANDARD.encode(bytes).into() });
            }
            Err(why) if why.kind() == ErrorKind::NotFound && !leads_out(file) => {}
            Err(why) => drop(
                mistakes
                    .add(Code::Unreadable, &path, format!("cannot read {file}: {why}"))
                    .help("give the path of a file within the pack's folder"),
            ),
        }
    }
    pictures
}

fn leads_out(file: &str) -> bool {
    Path::new(file).has_root() || file.split(['/', '\\']).any(|part| part == "..")
}

pub(super) fn doubt_missing(world: &WorldSpec, found: &BTreeMap<String, Picture>, doubts: &mut Mistakes) {
    for looks in world.looks() {
        if let Some(file) = looks.picture.filter(|file| !found.contains_key(*file)) {
            doubts
                .add(
                    Code::Unreadable,
                    &looks.path.key("picture"),
                    format!("there is no {file}, so the stage uses its own drawing"),
                )
                .help("give the path of a file within the pack's folder");
        }
    }
}
