//! Tests that read this crate's source, and hold it to its layers.

use std::fs;
use std::path::Path;

use crate::faculty::standard;

/// A layer may use only itself and those before it.
const LAYERS: [&str; 7] = ["character", "memory", "cycle", "faculty", "mind", "explain", "host"];

/// These faculties are named after something that the core has too: the table `interaction`, and a direction.
const ALSO_CORE_WORDS: [&str; 2] = ["interaction", "direction"];

/// A source file's path from `src`, and its code without comments.
struct Source {
    path: String,
    code: String,
}

fn sources(src: &Path, folder: &str) -> Vec<Source> {
    let mut found = Vec::new();
    for entry in fs::read_dir(src.join(folder)).unwrap().map(Result::unwrap) {
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            found.extend(sources(src, &path));
        } else {
            let text = fs::read_to_string(entry.path()).unwrap();
            let code: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            found.push(Source { path, code: code.join("\n") });
        }
    }
    found
}

fn layer(name: &str) -> Vec<Source> {
    sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), name)
}

/// The identifier after each `prefix` in `code`. It is empty where a brace follows.
fn words_after<'a>(code: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(prefix)
        .skip(1)
        .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

#[test]
fn every_module_is_a_layer() {
    let mut modules: Vec<&str> = words_after(include_str!("lib.rs"), "mod ").collect();
    modules.retain(|module| !LAYERS.contains(module));
    assert_eq!(modules, ["layers"]);
}

#[test]
fn imports_point_one_way() {
    for (rank, name) in LAYERS.iter().enumerate() {
        for Source { path, code } in layer(name) {
            for used in words_after(&code, "crate::") {
                assert!(LAYERS[..=rank].contains(&used), "{path} uses crate::{used}");
            }
            let depth = path.trim_end_matches("/mod.rs").split('/').count();
            assert!(!code.contains(&"super::".repeat(depth)), "{path} leaves its layer through `super`");
        }
    }
}

/// A method that a later layer added to `Context` could be called from an earlier one without an import.
#[test]
fn context_has_all_its_methods_in_one_file() {
    let extends = |line: &str| line.starts_with("impl") && line.contains(" Context<");
    let all = LAYERS.into_iter().flat_map(layer);
    let files: Vec<String> =
        all.filter(|file| file.code.lines().any(extends)).map(|file| file.path).collect();
    assert_eq!(files, ["cycle/context.rs"]);
}

#[test]
fn nothing_outside_the_faculties_names_one() {
    let names: Vec<_> = standard().iter().flat_map(|faculty| faculty.sources()).collect();
    let core = || LAYERS.into_iter().filter(|name| *name != "faculty").flat_map(layer);
    for Source { path, code } in core() {
        for name in names.iter().filter(|name| !ALSO_CORE_WORDS.contains(&name.as_str())) {
            let is_quoted = code.contains(&format!("\"{name}\"")) || code.contains(&format!("\"{name}."));
            assert!(!is_quoted, "{path} has the text \"{name}\"");
        }
    }

    // Some faculties' modules are public, for tests that read their sections of a portrait.
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let users = ["agent-service/src", "authoring/src", "cli/src", "sim/src"];
    for Source { path, code } in core().chain(users.into_iter().flat_map(|folder| sources(&root, folder))) {
        for import in code.split("faculty::").skip(1).filter_map(|rest| rest.split(';').next()) {
            let named =
                names.iter().find(|name| import.contains(&format!("{name}::")) || import == name.as_str());
            assert_eq!(named, None, "{path} uses a faculty's module");
        }
    }
}
