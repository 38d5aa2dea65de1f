//! Telnet through a real socket: odd clients, and players who misbehave.

use crate::harness::{Folder, Telnet, World, assert_has};

fn count(bytes: &[u8], wanted: &[u8]) -> usize {
    bytes.windows(wanted.len()).filter(|window| *window == wanted).count()
}

#[test]
fn every_line_ending_runs_one_command() {
    let folder = Folder::new();
    let world = World::hall(&folder);
    let mut ada = world.join("Ada");
    for bytes in [&b"nod\r\n"[..], b"nod\r\0", b"nod\n", b"nod\r"] {
        ada.send_bytes(bytes);
        ada.expect("You nod.");
    }
    ada.send_bytes(b"\nwave\r\nshrug\r\n");
    assert_eq!(ada.expect("You shrug."), "\nYou wave.\nYou shrug.");
    assert_eq!(ada.text().matches("You nod.").count(), 4);
    assert_eq!(count(&ada.raw, b"\n"), count(&ada.raw, b"\r\n"));
}

#[test]
fn options_are_negotiated_and_never_reach_the_parser() {
    let folder = Folder::new();
    let world = World::hall(&folder);
    let (mut ada, mut bo) = (world.join("Ada"), world.join("Bo"));
    assert!(ada.raw.starts_with(b"\xFF\xFD\x1F\xFF\xFB\x19"), "{:?}", ada.raw);
    for piece in [&b"no\xFF"[..], b"\xFD", b"\x63d\r\n\xFF\xFE\x63"] {
        ada.send_bytes(piece);
    }
    ada.expect("You nod.");

    // Ada agrees to marked prompts, and has a window of 40 by 255.
    ada.send_bytes(b"\xFF\xFD\x19\xFF\xFB\x1F\xFF\xFA\x1F\x00\x28\x00\xFF\xFF\xFF\xF0");
    let (before, speech) = (ada.rows().len(), ["echo"; 12].join(" "));
    ada.ask(&format!("say {speech}"), &speech);
    ada.ask("wave", "You wave.");
    bo.expect("Ada waves.");
    assert!(ada.rows()[before..].iter().all(|row| row.len() <= 40), "{:?}", ada.rows());
    assert!(bo.rows().iter().any(|row| row.contains(&speech)), "{:?}", bo.rows());
    assert_eq!(count(&ada.raw, b"\xFF\xFC\x63"), 1);
    assert!(count(&ada.raw, b"> \xFF\xEF") > 0);
    assert!(count(&bo.raw, b"> \xFF\xF9") > 0 && count(&bo.raw, b"\xFF\xEF") == 0);
}

#[test]
fn text_survives_being_cut_between_reads() {
    let folder = Folder::new();
    let world = World::hall(&folder);
    let (mut ada, mut bo) = (world.join("Ada"), world.join("Bo"));
    // The reply to the first line shows that the server has read the half of "é" that came with it.
    ada.send_bytes(b"nod\r\nsay caf\xC3");
    ada.expect("You nod.");
    b"\xA9 \xF0\x9F\x8E\xAD a\xFF\xFFb\r\n".chunks(1).for_each(|byte| ada.send_bytes(byte));
    bo.expect("af\u{E9} \u{1F3AD} a\u{FFFD}b");
}

#[test]
fn bounded_a_long_line_is_refused_and_the_connection_lives_on() {
    let folder = Folder::new();
    let world = World::hall(&folder);
    let mut ada = world.join("Ada");
    for length in [2049, 1 << 20] {
        ada.ask(&format!("say {}", "a".repeat(length - 4)), "too long");
    }
    ada.ask(&format!("say {}", "b".repeat(2044)), "You say");
    let acts: Vec<String> = folder.export().into_iter().map(|event| event.act).collect();
    assert_eq!(acts, ["join", "say"]);
}

#[test]
fn one_players_text_cannot_move_anothers_cursor_or_pass_for_their_line() {
    const FORGERY: &str = "Cy says, \"I resign.\"";
    let folder = Folder::new();
    let world = World::hall(&folder);
    let (mut ada, mut bo) = (world.join("Ada"), world.join("Bo"));
    bo.ask("nod", "You nod.");
    let before = bo.rows().len();
    let controls =
        ["\x1b[2J\x1b[H", "\u{9b}1G", "\x0b", "\x0c", "\u{85}", "\u{2028}", "\u{202e}", "\u{2067}", "\x07"];
    let padding = (55..85).flat_map(|width| [" ".repeat(width), "x".repeat(width) + " "]);
    let tricks: Vec<String> = controls.map(String::from).into_iter().chain(padding).collect();
    for trick in &tricks {
        ada.send(&format!("say so{trick}{FORGERY}"));
        ada.send(&format!("emote nods.{trick}{FORGERY}"));
    }
    // A carriage return ends Ada's line, so what follows is only another line of hers, which she says.
    ada.send(&format!("say so\r{FORGERY}"));
    ada.send("wave");
    assert_eq!(bo.expect("Ada waves.").matches("resign").count(), 2 * tricks.len() + 1);
    for row in &bo.rows()[before..] {
        assert!(["Ada ", "* Ada", "  "].iter().any(|start| row.starts_with(start)), "{row:?}");
        assert!(row.is_ascii() && !row.contains(char::is_control) && row.len() <= 80, "{row:?}");
    }
}

#[test]
fn a_name_that_clashes_or_looks_alike_is_refused_and_another_can_be_tried() {
    let folder = Folder::new();
    let world = World::start(&folder, &["pyramid"]);
    let (_paul, mut guest) = (world.join("Paul"), Telnet::connect(&world.telnet));
    guest.expect("connect NAME");
    guest.ask("look", "connect NAME");
    for name in ["Harker", "HARKER", "H\u{430}rker", "map", "you", "PauI", "P\u{430}ul"] {
        guest.ask(&format!("connect {name}"), "Choose another.");
    }
    for name in ["Ada Bo", "Ada:", "\x1b[1mAda", &"a".repeat(25)] {
        guest.ask(&format!("connect {name}"), "one word");
    }
    guest.ask("connect Ada", "You are Ada.");
    let joined: Vec<_> = folder.export().into_iter().filter_map(|event| event.actor).collect();
    assert_eq!(joined, ["paul", "ada"]);
}

#[test]
fn an_http_request_ends_the_connection_before_its_body_is_obeyed() {
    let folder = Folder::new();
    let world = World::hall(&folder);
    let long = format!("POST /{} HTTP/1.1", "a".repeat(3000));
    for head in ["POST / HTTP/1.1\r\nHost: localhost", "put /x http/1.0", "PRI * HTTP/2.0", "Host: a", &long]
    {
        let mut browser = Telnet::connect(&world.telnet);
        browser.send(&format!("{head}\r\n\r\nconnect Ada\r\nwave"));
        browser.drain();
        assert!(!browser.text().contains("Ada"), "{}", browser.text());
    }
    let mut bo = world.join("Bo");
    assert_has(&bo.ask("say GET / HTTP/1.1", "1.1"), "You say");
    assert!(folder.export().iter().all(|event| event.is_by("bo")));
}

/// The data of each subnegotiation of `option` that the server has sent.
fn subnegotiations(client: &Telnet, option: u8) -> Vec<String> {
    let starts = (0..client.raw.len()).filter(|at| client.raw[*at..].starts_with(&[0xFF, 0xFA, option]));
    let data = starts.map(|at| client.raw[at + 3..].split(|byte| *byte == 0xFF).next().unwrap());
    data.map(|data| String::from_utf8_lossy(data).into_owned()).collect()
}

#[test]
fn a_mud_client_is_sent_the_status_colour_and_rooms_whose_numbers_outlast_a_restart() {
    let visit = |folder: &Folder| {
        let world = World::start(folder, &["village"]);
        let _bo = world.join("Bo");
        let mut ada = Telnet::connect(&world.telnet);
        ada.send_bytes(b"\xFF\xFD\x46\xFF\xFD\xC9\xFF\xFB\x18\xFF\xFA\x18\x00xterm\xFF\xF0");
        ada.ask("connect Ada", "\x1b[1;36mVillage green\x1b[0m");
        ada.ask("n. go to inn. w", "\x1b[1;36mPlough Inn\x1b[0m");
        ada.ask("colour off", "Colour is off.");
        ada.ask("look", "\nVillage green\n");
        assert_has(&subnegotiations(&ada, 70)[0], "\x01NAME\x02village\x01PLAYERS\x021\x01UPTIME\x02");
        let rooms = subnegotiations(&ada, 201).into_iter();
        rooms.map(|sent| serde_json::from_str(sent.strip_prefix("Room.Info ").unwrap()).unwrap()).collect()
    };
    let folder = Folder::new();
    let rooms: Vec<serde_json::Value> = visit(&folder);
    let names: Vec<&str> = rooms.iter().map(|room| room["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["Village green", "Bakery", "Village green", "Plough Inn", "Village green"]);
    assert_eq!(rooms[0]["exits"]["n"], rooms[1]["num"]);
    assert_eq!(rooms[1]["exits"], serde_json::json!({ "s": rooms[0]["num"] }));
    // Players' saved maps depend on this number.
    assert_eq!(rooms[0]["num"], 9_369_182);
    assert_eq!(visit(&folder), rooms);
}

#[test]
fn a_players_words_bring_no_code_of_their_own_in_any_character_set() {
    let folder = Folder::new();
    let world = World::hall(&folder);
    let (mut ada, mut bo) = (world.join("Ada"), world.join("Bo"));
    bo.send_bytes(b"\xFF\xFD\x2A\xFF\xFA\x2A\x02ISO-8859-1\xFF\xF0");
    bo.ask("colour on", "Colour is on.");
    // In Latin-1 these are IAC WILL ECHO, and a control sequence in its 8-bit and 7-bit forms.
    ada.send("say \u{FF}\u{FB}\u{1}a\u{9B}2J\x1b[31m!");
    bo.expect("!\"");
    assert_eq!(count(&bo.raw, b"\x1b[33m\"\xFF\xFF\xFBa2J[31m!\"\x1b[0m\r\n"), 1, "{:?}", bo.raw);
}
