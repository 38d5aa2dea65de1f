//! Layers a pack's files into one tree: the library, characters' files, the world, and `--set`.

use indexmap::IndexMap;
use troupe_diagnostics::{Code, KeyPath, Mistake, suggestion};
use troupe_pack::{File, Node, Pack, Shared};

use super::source::{self, Source};
use super::{Request, fallback, pddl};

/// What an add-on may add to, without editing the world's other files.
pub(super) const SHARED: Shared = Shared {
    tables: &["stock.*"],
    lists: &[
        "facts",
        "lexicon.*",
        "recount.*",
        "stock.operational",
        "stock.voice.*",
        "stock.voice.*.*",
        "synonym.*",
        "topic.*",
    ],
    groups: &["rules"],
    declarations: &["engine.*", "mood.*", "predicate.*"],
};

/// Files sorted by what their first keys say that they are.
#[derive(Default)]
struct Sorted {
    tables: Vec<Node>,
    characters: IndexMap<String, Node>,
}

/// False if a file is too broken for the rest to be checked without a flood of false mistakes.
pub(super) fn assemble(pack: &mut Pack, source: &Source, files: Vec<File>, request: &Request) -> bool {
    let mut whole = !pack.has_mistakes();
    let library = sort(pack, source::library(), &mut whole);
    let mut own = sort(pack, files, &mut whole);
    pack.join(library.tables, &SHARED).into_iter().for_each(|library| pack.build_on(library));
    if let Some(mut world) = pack.join(std::mem::take(&mut own.tables), &SHARED) {
        if let Some(key) = world.take(&KeyPath::of(&["pddl"])) {
            let characters: Vec<&str> = own.characters.keys().map(String::as_str).collect();
            match pddl::tables(pack, source, &key, &world, &characters) {
                Some(domain) => pack.root.overlay(domain),
                None => whole = false,
            }
        }
        pack.root.overlay(world);
    }
    let mut used = Vec::new();
    for id in cast(pack) {
        let path = KeyPath::of(&["cast", &id]);
        let from = pack.root.take(&path.key("from"));
        let name = from.as_ref().map_or(Some(id.as_str()), Node::as_text).unwrap_or_default();
        let file = match (own.characters.get(name), &from) {
            (Some(file), _) => Some(file.clone()),
            (None, Some(from)) => fetch(pack, source, from, &own, &mut whole),
            (None, None) => None,
        };
        used.push(name.to_string());
        file.into_iter().for_each(|file| pack.root.underlay(file.under(&["cast", &id])));
    }
    own.characters.retain(|name, _| !used.contains(name));
    for (id, file) in own.characters {
        pack.root.underlay(file.under(&["cast", &id]));
    }
    for path in &request.with {
        let file = source::character_at(path).map_err(|error| pack.unreadable(&error)).ok();
        whole &= file.and_then(|file| lone_character(pack, file)).is_some();
    }
    if !request.set.is_empty() {
        // A fallback that `--set` changes becomes the pack's own.
        fallback::copy_into(pack, |keys| request.set.iter().any(|setting| is_within(setting, keys)));
    }
    request.set.iter().for_each(|setting| pack.set(setting, "cast"));
    whole
}

/// Whether `PATH=VALUE` sets the value at `keys`, or a part of it.
fn is_within(setting: &str, keys: &[&str]) -> bool {
    let path = setting.split('=').next().unwrap_or_default();
    Vec::from_iter(path.split('.').map(str::trim)).starts_with(keys)
}

/// Lays a character's file over the cast, and returns its id.
pub(super) fn lone_character(pack: &mut Pack, file: File) -> Option<String> {
    let (id, character) = character(pack, file)?;
    pack.root.patch(character.under(&["cast", &id]));
    Some(id)
}

fn cast(pack: &Pack) -> Vec<String> {
    pack.root.get(&KeyPath::of(&["cast"])).into_iter().flat_map(Node::keys).map(String::from).collect()
}

fn sort(pack: &mut Pack, files: Vec<File>, whole: &mut bool) -> Sorted {
    let mut sorted = Sorted::default();
    for file in files {
        let Some(mut node) = pack.parse(file) else {
            *whole = false;
            continue;
        };
        if let Some((id, at)) = declared(&mut node, "character") {
            if sorted.characters.insert(id.clone(), node.named_at(&at)).is_some() {
                let mut mistake = Mistake::new(
                    Code::DefinedTwice,
                    &KeyPath::default(),
                    format!("two files are the character \"{id}\""),
                );
                mistake.help("give one of them another id");
                pack.report_on(mistake, &at);
            }
        } else if let Some((id, at)) = declared(&mut node, "body") {
            sorted.tables.push(node.named_at(&at).under(&["body", &id]));
        } else {
            sorted.tables.push(node);
        }
    }
    sorted
}

/// Takes `kind = "ID"` from the top of a file.
fn declared(file: &mut Node, kind: &str) -> Option<(String, Node)> {
    let path = KeyPath::of(&[kind]);
    Some((file.get(&path)?.as_text()?.into(), file.take(&path)?))
}

fn character(pack: &mut Pack, file: File) -> Option<(String, Node)> {
    let mut node = pack.parse(file)?;
    let Some((id, at)) = declared(&mut node, "character") else {
        let mut mistake = Mistake::new(Code::Missing, &KeyPath::default(), "this is not a character's file");
        mistake.help("a character's file starts with `character = \"ID\"`");
        pack.report_on(mistake, &node);
        return None;
    };
    Some((id, node.named_at(&at)))
}

fn fetch(pack: &mut Pack, source: &Source, from: &Node, own: &Sorted, whole: &mut bool) -> Option<Node> {
    let name = from.as_text().unwrap_or_default();
    let mut mistake = match source.character(name) {
        Some(Ok(file)) => {
            let character = character(pack, file);
            *whole &= character.is_some();
            return Some(character?.1);
        }
        Some(Err(error)) => Mistake::new(Code::Unreadable, &KeyPath::default(), error.to_string()),
        None => Mistake::new(
            Code::UnknownName,
            &KeyPath::default(),
            format!("no character's file is named \"{name}\""),
        ),
    };
    mistake
        .help(suggestion(name, own.characters.keys().map(String::as_str).chain(source::sample_characters())));
    pack.report_on(mistake, from);
    None
}
