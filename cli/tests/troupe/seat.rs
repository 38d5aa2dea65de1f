//! The seat that `run` and `play` give: on a pipe, and on a terminal.

use crate::harness::{Folder, Process, Troupe, World, assert_has};

#[test]
fn with_no_arguments_it_seats_you_in_the_pyramid_and_later_carries_on() {
    let folder = Folder::new();
    let mut first = Process::spawn(folder.command(&[]).env("TROUPE_PLAY__NAME", "Ada"));
    first.type_line("ask harker for map");
    first.expect("Harker gives you");
    first.type_line("push eye");
    assert_eq!(first.finish(), Some(0));
    assert_has(&first.stdout(), "You push");
    assert_eq!(first.stderr(), "", "a log line would land on the prompt");

    let mut second = folder.spawn(&["run", "--name=Ada"]);
    second.type_line("give map to harker\npush eye\nquit");
    assert_eq!(second.wait(), Some(0));
    ["You give Harker", "the wall opens"].iter().for_each(|text| assert_has(&second.stdout(), text));
    // She had left before the first run stopped, so the second did not have to wait for her seat.
    assert_has(&second.stdout(), "You arrive.");
}

#[test]
fn play_refuses_a_name_that_is_spoken_for() {
    let folder = Folder::new();
    let world = World::start(&folder, &["pyramid"]);
    assert_has(&folder.refusal(2, &["play", "--world", &world.address, "--name=Harker"]), "Choose another");
}

#[cfg(unix)]
#[test]
fn once_and_resumable_for_a_seat_whose_world_is_killed() {
    const LINES: usize = 200;
    let folder = Folder::new();
    let mut troupe = Troupe::start(&folder);
    let mut ada = folder.spawn(&["play", "--world", &troupe.roster.world, "--name=Ada"]);
    let say = |ada: &mut Process, lines: std::ops::Range<usize>| {
        lines.for_each(|n| ada.type_line(&format!("say line {n} ends")));
    };
    say(&mut ada, 0..LINES / 2);
    ada.expect("ine 5 ends");
    let world = troupe.roster.pids.world;
    crate::harness::signal(world, nix::sys::signal::Signal::SIGKILL);
    say(&mut ada, LINES / 2..LINES);
    troupe.await_replacement(world);
    ada.type_line("ask harker for map");
    ada.expect("Harker gives you");

    let stored: String = folder.export().into_iter().map(|event| event.text).collect();
    for line in (0..LINES).map(|n| format!("ine {n} ends")) {
        assert_eq!([&ada.stdout(), &stored].map(|text| text.matches(&line).count()), [1, 1], "{line}");
    }
}

#[cfg(unix)]
mod terminal {
    use std::fs::File;
    use std::io::{Read, Write};
    use std::sync::{Arc, Mutex};

    use nix::pty::{Winsize, openpty};
    use nix::sys::termios::tcgetattr;

    use crate::harness::{Folder, Process, World, until};

    /// The rows that `output` leaves on a screen, for the few controls that a line editor uses.
    fn render(output: &str) -> Vec<String> {
        let (mut rows, mut column, mut chars) = (vec![Vec::new()], 0, output.chars());
        while let Some(c) = chars.next() {
            let row = rows.last_mut().unwrap();
            match c {
                '\r' => column = 0,
                '\n' => rows.push(Vec::new()),
                '\x1b' => {
                    let digits: String =
                        chars.clone().skip(1).take_while(|c| !c.is_ascii_alphabetic()).collect();
                    match (chars.nth(digits.len() + 1), digits.parse().unwrap_or(1)) {
                        (Some('K' | 'J'), _) => row.truncate(column),
                        (Some('C'), count) => column += count,
                        (Some('D'), count) => column -= count,
                        _ => {}
                    }
                }
                _ => {
                    row.resize(row.len().max(column + 1), ' ');
                    row[column] = c;
                    column += 1;
                }
            }
        }
        rows.iter().map(|row| String::from_iter(row).trim_end().to_owned()).collect()
    }

    #[test]
    fn text_that_arrives_in_mid_line_leaves_the_typing_whole() {
        let folder = Folder::new();
        let world = World::hall(&folder);
        let mut bo = world.join("Bo");
        let pty = openpty(&Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        let modes = || tcgetattr(&pty.slave).unwrap().local_flags;
        let found = modes();
        let mut command = folder.command(&["play", "--world", &world.address, "--name=Ada"]);
        let mut ada = Process::spawn_with(command.env("TERM", "xterm"), |command| {
            command.stdin(pty.slave.try_clone().unwrap()).stdout(pty.slave.try_clone().unwrap());
        });
        let (mut keys, output) = (File::from(pty.master), Arc::new(Mutex::new(Vec::new())));
        let (mut display, shown) = (keys.try_clone().unwrap(), output.clone());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = display.read(&mut bytes) {
                shown.lock().unwrap().extend(&bytes[..count]);
            }
        });
        let screen = || render(&String::from_utf8_lossy(&output.lock().unwrap()));
        let ends_with = |rows: &[&str]| {
            until(&format!("a screen that ends in {rows:?}"), || {
                screen().iter().rev().take(rows.len()).eq(rows.iter().rev()).then_some(())
            });
        };

        until("the room", || screen().concat().contains("Four bare walls.").then_some(()));
        ends_with(&[">"]);
        keys.write_all(b"take be").unwrap();
        ends_with(&["> take be"]);
        bo.send("wave");
        ends_with(&["Bo waves.", "> take be"]);
        keys.write_all(b"ll\r").unwrap();
        ends_with(&["Bo waves.", "> take bell", "You take a bell.", ">"]);

        // The up arrow recalls the line, and Ctrl-C gives the terminal back.
        keys.write_all(b"\x1b[A").unwrap();
        ends_with(&["> take bell"]);
        keys.write_all(b"\x03").unwrap();
        assert_eq!(ada.wait(), Some(0));
        assert_eq!(modes(), found);
    }
}

#[test]
fn somebody_with_no_name_is_seated_in_a_world_that_has_a_visitor_of_its_own() {
    let folder = Folder::new();
    folder.write("hall.toml", "place.hall = {}\ncast.visitor = {}");
    let mut command = folder.command(&["run", "hall.toml", "--data=data"]);
    let mut run = Process::spawn(command.env_remove("USER").env_remove("USERNAME"));
    run.type_line("wave");
    run.expect("You wave.");
    assert!(folder.export().iter().any(|event| event.is_by("newcomer") && event.act == "wave"));
}
