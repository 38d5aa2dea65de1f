//! Follows `docs/author/README.md`, step by step.
//!
//! A block marked `file=PATH` or `append=PATH` is written there. In a `console` block, each
//! `$ troupe` line is run, and the lines under it must end lines of its output, in order.

use crate::harness::Folder;

const TUTORIAL: &str = include_str!("../../../docs/author/README.md");

#[test]
fn every_step_of_the_tutorial_does_what_it_says() {
    let (folder, mut commands) = (Folder::new(), 0);
    for block in TUTORIAL.split("\n```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        match info.split_once(' ').and_then(|(_, marked)| marked.split_once('=')) {
            Some((how, name)) => {
                let path = folder.path(name);
                let before =
                    if how == "append" { std::fs::read_to_string(&path).unwrap() } else { String::new() };
                std::fs::create_dir_all(path.parent().unwrap()).unwrap();
                folder.write(name, &format!("{before}{body}\n"));
            }
            None if info == "console" => body.split("$ troupe ").skip(1).for_each(|step| {
                run(&folder, step);
                commands += 1;
            }),
            None => {}
        }
    }
    assert_eq!(commands, TUTORIAL.matches("\n$ troupe ").count());
    assert!(commands >= 5);
}

fn run(folder: &Folder, step: &str) {
    let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
    let expected: Vec<&str> =
        expected.lines().map(str::trim).filter(|line| !line.is_empty() && *line != "...").collect();
    let mut process = folder.spawn(&command.split(' ').collect::<Vec<_>>());
    let status = process.finish();
    // Windows shows paths with its own slashes.
    let output = format!("{}{}", process.stdout(), process.stderr()).replace('\\', "/");
    let fails =
        expected.iter().any(|line| ["error", "warning", "FAILED"].iter().any(|word| line.starts_with(word)));
    assert!(fails || status == Some(0), "troupe {command}\n{output}");
    let mut lines = output.lines().map(str::trim);
    for wanted in expected {
        assert!(
            lines.any(|line| line.ends_with(&wanted.replace('\\', "/"))),
            "troupe {command} did not print {wanted:?}:\n{output}"
        );
    }
}
