//! Saving a pack's file while `run` is up.

use crate::harness::{Folder, Process, Troupe};

const WORLD: &str = "start = 'hall'
    place.hall = { look = 'A bare hall.', exits.north = 'yard' }
    place.yard.exits.south = 'hall'
    thing.lamp.in = 'hall'
    thing.board = { in = 'hall', is = 'noughts_board' }
    cast.nan = {}
    response.weather = { hears = 'weather', say = 'It looks like rain.' }
";

fn start(folder: &Folder) -> Troupe {
    std::fs::create_dir(folder.path("pack")).unwrap();
    folder.write("pack/world.toml", WORLD);
    let args =
        ["run", "pack", "--headless", "--ready-file", "ready.json", "--data", "data", "--tick-ms", "50"];
    Troupe::start_as(folder, &mut folder.command(&args))
}

#[test]
fn a_saved_edit_reaches_players_and_minds_and_play_is_kept() {
    let folder = Folder::new();
    let mut troupe = start(&folder);
    let mut ada = troupe.join("Ada");
    ada.ask("take lamp", "You take a lamp.");
    ada.ask("say what weather", "It looks like rain.");
    ada.ask("play noughts", "It is your move.");
    ada.ask("move b2", "Nan plays a nought");

    folder.write("pack/more.toml", "thing.bell.in = 'hall'");
    troupe.process.expect("has been reloaded");
    folder.write("pack/world.toml", &WORLD.replace("bare", "painted").replace("rain", "snow"));
    troupe.process.until("a second reload", |run| {
        (run.stderr().matches("has been reloaded").count() == 2).then_some(())
    });
    ada.ask("look", "A painted hall.");
    ada.expect("a bell");
    ada.ask("inventory", "a lamp");
    ada.ask("say what weather", "It looks like snow.");
    ada.ask("move b2", "That square is taken.");
}

#[test]
fn a_broken_edit_and_a_removal_in_use_are_explained_and_the_old_world_plays_on() {
    let folder = Folder::new();
    let mut troupe = start(&folder);
    let mut ada = troupe.join("Ada");
    ada.ask("take lamp", "You take a lamp.");

    folder.write("pack/world.toml", &WORLD.replace("thing.lamp.in = 'hall'", ""));
    troupe.process.expect("\"ada\" is carrying \"lamp\"");
    folder.write("pack/world.toml", &WORLD.replace("north = 'yard'", "north = 'yrad'"));
    troupe.process.expect("world.toml:2:");
    ada.ask("inventory", "a lamp");
    ada.ask("say what weather", "It looks like rain.");

    // The file is still broken when the world has to be started again.
    #[cfg(unix)]
    {
        let world = troupe.roster.pids.world;
        crate::harness::signal(world, nix::sys::signal::Signal::SIGKILL);
        troupe.await_replacement(world);
        ada = troupe.join("Ada");
        ada.ask("inventory", "a lamp");
    }
    folder.write("pack/world.toml", &WORLD.replace("bare", "mended"));
    troupe.process.expect("has been reloaded");
    ada.ask("look", "A mended hall.");
}

#[test]
fn a_seated_author_is_shown_what_became_of_an_edit() {
    let folder = Folder::new();
    folder.write("world.toml", WORLD);
    // Notices do not come from the log, so silencing the log does not hide them.
    let mut run =
        Process::spawn(folder.command(&["run", "world.toml", "--name", "ada"]).env("RUST_LOG", "off"));
    run.expect("A bare hall.");
    folder.write("world.toml", &WORLD.replace("look =", "lok ="));
    run.expect("did you mean \"look\"?");
    folder.write("world.toml", &WORLD.replace("bare", "painted"));
    run.expect("[world has been reloaded]");
    run.type_line("look");
    run.expect("A painted hall.");
}
