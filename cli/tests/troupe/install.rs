//! What `cargo install` makes of the last commit.

use std::path::Path;
use std::process::Command;

use crate::harness::{Folder, Troupe};

#[test]
#[ignore = "builds the whole workspace again; .ci/slow runs it"]
fn installed_from_git_it_runs_the_pyramid_in_an_empty_folder() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let url = format!("file:///{}", repository.to_string_lossy().replace('\\', "/").trim_start_matches('/'));
    let (root, folder) = (Folder::new(), Folder::new());
    // Kept between runs, so that the dependencies are built only once. Our own crates must go, because
    // Cargo takes a git checkout never to change, and would install an earlier commit's build.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("install");
    let cleaned =
        Command::new(env!("CARGO")).args(["clean", "--workspace", "--target-dir"]).arg(&target).status();
    assert!(cleaned.unwrap().success());
    let installed = Command::new(env!("CARGO"))
        .args(["install", "--debug", "--locked", "--git", &url, "troupe", "--root"])
        .arg(root.path(""))
        .arg("--target-dir")
        .arg(target)
        .current_dir(root.path(""))
        .status();
    assert!(installed.unwrap().success());

    let program = root.path("bin/troupe").with_extension(std::env::consts::EXE_EXTENSION);
    let troupe = Troupe::start_as(&folder, &mut folder.command_of(&program, Troupe::ARGS));
    let mut ada = troupe.join("Ada");
    ada.borrow_the_map();
    ada.ask("push eye", "You push");
    ada.ask("push eye", "the wall opens");
}
