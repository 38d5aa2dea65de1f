//! What would not stop a world from running, and would fail silently as it ran.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_diagnostics::{Code, Key, KeyPath, Mistakes};
use troupe_language::{Collision, closest};
use troupe_logic::Name;
use troupe_mind::Persona;
use troupe_model::Id;
use troupe_vocabulary::Seen;
use troupe_world::spec::WorldSpec;
use troupe_world::{CompiledPack, Reachability};

use super::Personas;

/// `minds` is what the characters' own tables hold.
pub(super) fn find(world: &WorldSpec, compiled: &CompiledPack, minds: &Seen, cast: &Personas) -> Mistakes {
    let (mut doubts, mut possible) = (Mistakes::default(), Reachability::new(compiled));
    for place in possible.unreachable() {
        let doubt = doubts.add(
            Code::Unreachable,
            &KeyPath::of(&["place", &place]),
            format!("no player can reach \"{place}\""),
        );
        doubt.in_key().help("give another place an exit to it that can be taken");
    }
    let mut believable = Reachability::of_minds(compiled);
    // A character's own conditions may be meant for other worlds, so only this world's are judged.
    for (path, condition) in &compiled.seen.conditions {
        let Some(goal) = possible.obstacle(condition) else { continue };
        let is_believed = believable.as_mut().is_some_and(|minds| minds.obstacle(condition).is_none());
        if is_believed && is_behaviour(path) {
            continue;
        }
        let message = match (table(path), path.0.get(2)) {
            (Some(("problem", name)), Some(Key::Name(key))) if key == "solved" => {
                format!("nothing solves the puzzle \"{name}\"")
            }
            (Some(("problem", name)), Some(Key::Name(key))) if key == "state" && path.0.len() == 5 => {
                format!("nothing leads to this state of the puzzle \"{name}\"")
            }
            _ => "this condition can never be true".into(),
        };
        doubts.add(Code::NeverTrue, path, message).help(match is_believed {
            true => format!("the world proves this condition, and only a character's `knows` gives `{goal}`"),
            false => format!("no fact, rule or action gives `{goal}`"),
        });
    }
    for (path, act) in compiled.seen.acts.iter().chain(&minds.acts).filter(|(_, act)| possible.is_barred(act))
    {
        let help = format!(
            "only players can \"{}\"; a character's gesture is a line that starts with `*`",
            act.parts().0
        );
        doubts.add(Code::NeverAccepted, path, "no action will ever accept this act").help(help);
    }
    for (path, act) in &compiled.seen.acts {
        if let Some(why) = possible.refusal(act) {
            doubts.add(Code::NeverAccepted, path, "no action will ever accept this act").help(why);
        }
    }
    let read: BTreeSet<&str> = compiled.seen.read.iter().chain(&minds.read).map(Name::as_str).collect();
    for (path, name) in compiled.seen.stated.iter().filter(|(_, name)| !read.contains(name.as_str())) {
        if let Some(meant) = doubts.slip(name, read.iter().copied()) {
            doubts
                .add(Code::UnknownPredicate, path, format!("nothing reads `{name}`"))
                .help(format!("did you mean \"{meant}\"?"));
        }
    }
    let personas: Vec<&Persona> = cast.0.values().map(Arc::as_ref).collect();
    for (id, persona) in &cast.0 {
        persona.check_cast(&KeyPath::of(&["cast", id]), &compiled.definitions, &personas, &mut doubts);
    }
    misspelt_marks(world, &mut doubts);
    collisions(world, compiled, &mut doubts);
    roles(world, compiled, minds, &mut doubts);
    unusable(world, compiled, cast, &mut doubts);
    doubts
}

/// An action may have any class, so a slip in one that makes it news would otherwise pass.
fn misspelt_marks(world: &WorldSpec, doubts: &mut Mistakes) {
    const MARKS: [&str; 3] = ["newsworthy", "shameful", "secret"];
    for (name, action) in &world.action {
        let path = KeyPath::of(&["action", name]);
        let cases = action.case.iter().map(|(case, spec)| (path.key("case").key(case), &spec.is));
        for (path, classes) in cases.chain([(path.clone(), &action.is)]) {
            for (index, class) in classes.iter().enumerate() {
                if !MARKS.contains(&class.as_str()) && closest(class, MARKS).is_some() {
                    doubts.unknown(&path.key("is").index(index), "class of news", class, MARKS);
                }
            }
        }
    }
}

fn collisions(world: &WorldSpec, compiled: &CompiledPack, doubts: &mut Mistakes) {
    if world.intent.values().all(|intent| intent.is_fallback) {
        return;
    }
    for Collision { example: (intent, index), rival: (rival, its_index) } in
        compiled.interpreter().collisions()
    {
        let path = KeyPath::of(&["intent", &intent.name, "examples"]).index(index);
        let message = format!(
            "this cannot be told from \"{}\", an example of `{}`",
            rival.examples[its_index], rival.name
        );
        let help = format!("reword or remove it, or answer that intent with `on = \"{}\"`", rival.name);
        doubts.add(Code::Collision, &path, message).help(help);
    }
}

/// Whether `path` is within a thread, a response or a hint, whose conditions a mind can prove.
fn is_behaviour(path: &KeyPath) -> bool {
    let is_hint = path.0.iter().any(|key| matches!(key, Key::Name(name) if name == "hints"));
    table(path)
        .is_some_and(|(kind, _)| kind == "thread" || kind == "response" || (kind == "problem" && is_hint))
}

/// The first two keys, as in `response.sell`.
fn table(path: &KeyPath) -> Option<(&str, &str)> {
    match path.0.as_slice() {
        [Key::Name(kind), Key::Name(name), ..] => Some((kind, name)),
        _ => None,
    }
}

fn roles(world: &WorldSpec, compiled: &CompiledPack, minds: &Seen, doubts: &mut Mistakes) {
    let roles = [&compiled.seen, minds].map(|seen| seen.roles_among(&compiled.definitions));
    let known: BTreeSet<&str> = roles.iter().flatten().map(Name::as_str).collect();
    for (id, member) in &world.cast {
        for (index, role) in member
            .role
            .iter()
            .enumerate()
            .filter(|(_, role)| !role.is_empty() && !known.contains(role.as_str()))
        {
            let path = KeyPath::of(&["cast", id, "role"]).index(index);
            doubts.add_with_help(
                Code::UnknownName,
                &path,
                format!("the role \"{role}\" has no duties here"),
                || {
                    closest(role, known.iter().copied()).map_or_else(
                        || format!("give a thread or a response `role = \"{role}\"`"),
                        |meant| format!("did you mean \"{meant}\"?"),
                    )
                },
            );
        }
    }
}

/// Annotations that call for a behaviour or a class of lines that some character has not got.
fn unusable(world: &WorldSpec, compiled: &CompiledPack, cast: &Personas, doubts: &mut Mistakes) {
    for (path, name) in &compiled.seen.calls {
        let role = match table(path) {
            Some(("response", id)) => world.response.get(id).and_then(|response| response.role.as_ref()),
            Some(("thread", id)) => world.thread.get(id).and_then(|thread| thread.role.as_ref()),
            _ => None,
        };
        let applies = |id: &Id| {
            role.is_none_or(|role| world.cast.get(id).is_some_and(|member| member.role.contains(role)))
        };
        if let Some((id, _)) =
            cast.0.iter().find(|(id, persona)| applies(id) && persona.repertoire.all(name).next().is_none())
        {
            let doubt =
                doubts.add(Code::Unusable, path, format!("\"{id}\" cannot use this, having no \"{name}\""));
            doubt.help(format!("add `{name}` to this world's [stock.voice], which every character inherits"));
        }
    }
}
