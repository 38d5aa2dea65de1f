//! Reads `worlds/library/fallback/`: the definitions that apply wherever a pack has none of that name.
//!
//! Whatever the standard library gains goes there. The files above it are merged into every pack, so an
//! edit to one of them changes every pack's digest.

use std::sync::{Arc, LazyLock};

use serde::Deserialize;
use serde::de::IgnoredAny;
use troupe_diagnostics::KeyPath;
use troupe_mind::MindFormat;
use troupe_pack::{Node, Pack};
use troupe_world::Library;
use troupe_world::spec::DaySpec;

use super::assemble::SHARED;
use super::check::json;
use super::source;

/// Makes `stock` a known key. [`MindFormat`] reads what is in it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Stock {
    stock: IgnoredAny,
}

const GENERAL: &str = "library/fallback";

/// The folder of the fallbacks that only a world with a `[day]` is given.
pub(crate) const DAILY_LIFE: &str = "library/fallback/daily";

/// This version's fallbacks.
pub fn library() -> Arc<Library> {
    static LIBRARY: LazyLock<Arc<Library>> =
        LazyLock::new(|| Arc::new(Library { daily: Some(read(DAILY_LIFE).into()), ..read(GENERAL) }));
    LIBRARY.clone()
}

fn read(folder: &str) -> Library {
    let (mut pack, root) = (Pack::new("the standard library"), KeyPath::default());
    if let Some(tables) = parse(&mut pack, folder) {
        pack.root = tables;
    }
    let (world, _): (_, Stock) = (pack.read(&root), pack.read(&root));
    let stock = MindFormat::standard().read(&mut pack, &KeyPath::of(&["stock"]));
    pack.report_unknown_keys();
    pack.finish().unwrap_or_else(|mistakes| panic!("the standard library is broken:\n{mistakes}"));
    Library { world, stock: json(&stock), daily: None }
}

/// Copies into the pack's tree each fallback that it lacks and that `is_wanted`, given its keys.
pub(super) fn copy_into(pack: &mut Pack, is_wanted: impl Fn(&[&str]) -> bool) {
    let day = pack.root.get(&KeyPath::of(&["day"])).cloned();
    for folder in day.iter().map(|_| DAILY_LIFE).chain([GENERAL]) {
        let Some(mut fallbacks) = parse(pack, folder) else { continue };
        // A mistake in the clock's narration is then reported where the author wrote it.
        for act in DaySpec::CLOCK {
            if let (DAILY_LIFE, Some(tell)) =
                (folder, day.as_ref().and_then(|day| day.get(&KeyPath::of(&[act]))))
            {
                fallbacks.patch(tell.clone().under(&["action", act, "tell"]));
            }
        }
        for keys in definitions(&fallbacks, Vec::new()).iter().filter(|keys| is_wanted(keys)) {
            let path = KeyPath::of(keys);
            if let (None, Some(definition)) = (pack.root.get(&path), fallbacks.get(&path)) {
                pack.root.underlay(definition.clone().under(keys));
            }
        }
    }
}

fn parse(pack: &mut Pack, folder: &str) -> Option<Node> {
    let files: Vec<Node> = source::built_in(folder).into_iter().filter_map(|file| pack.parse(file)).collect();
    pack.join(files, &SHARED)
}

/// The keys of each definition within `node`, which is at `keys`. Those of the stock lie one table deeper.
fn definitions<'a>(node: &'a Node, keys: Vec<&'a str>) -> Vec<Vec<&'a str>> {
    let depth = if keys.first() == Some(&"stock") { 3 } else { 2 };
    if keys.len() == depth || node.keys().next().is_none() {
        return vec![keys];
    }
    let children = node.keys().filter_map(|key| Some((key, node.get(&KeyPath::of(&[key]))?)));
    children.flat_map(|(key, child)| definitions(child, [&keys[..], &[key]].concat())).collect()
}
