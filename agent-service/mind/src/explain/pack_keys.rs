//! Finds the keys under which a pack has a behaviour.

use crate::character::interaction::is_interaction;
use crate::cycle::Context;
use crate::cycle::reasons::{action_path, key_path};
use crate::faculty::Faculty;

/// The path of keys under which the behaviour with this id was written. For one that a faculty has
/// put together, it is that of its action, or else empty.
pub(super) fn origin(cx: &Context<'_>, faculties: &[Box<dyn Faculty>], id: &str) -> String {
    let Some((table, name)) = id.split_once('.') else { return String::new() };
    let repertoire = &cx.persona.repertoire;
    let written = |key: &str| key_path(cx, repertoire.is_own(id), key);
    match table {
        "own" => written(name),
        "behaviour" if repertoire.all(name).any(|found| found.id == id && is_interaction(found)) => {
            written(&format!("interaction.{name}"))
        }
        "behaviour" => written(id),
        "state" => written(&format!("interaction.{}", name.replacen('.', ".state.", 1))),
        "voice" => {
            let (lines, number) = id.rsplit_once('.').unwrap_or((id, ""));
            let index = number.parse::<usize>().unwrap_or(1).saturating_sub(1);
            let class = name.split('.').next().unwrap_or(name);
            key_path(cx, repertoire.has_own_lines(class), &format!("{lines}[{index}]"))
        }
        _ => faculties
            .iter()
            .find_map(|faculty| faculty.origin(cx, id))
            .unwrap_or_else(|| action_path(cx, name)),
    }
}
