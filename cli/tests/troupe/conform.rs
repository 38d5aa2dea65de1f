//! `troupe conform`, against a renderer that breaks one rule at a time.

use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tungstenite::Message;

use crate::harness::{Folder, assert_has};

const RULES: [&str; 13] = [
    "hello",
    "well-formed",
    "snapshot",
    "finishes",
    "once",
    "ids",
    "text",
    "attempts",
    "strangers",
    "watching",
    "cancel",
    "unknown",
    "reconnects",
];

/// One link of a driver that keeps every rule but `broken`.
fn attend(address: &str, broken: &str) -> Option<()> {
    let (mut socket, _) =
        tungstenite::client(format!("ws://{address}/ws"), TcpStream::connect(address).ok()?).ok()?;
    socket.get_ref().set_read_timeout(Some(Duration::from_millis(20))).unwrap();
    let protocol = if broken == "hello" { 2 } else { 1 };
    let mut outbox = vec![(
        Instant::now(),
        json!({ "hello": { "protocol": protocol, "performs": ["wave", "walk"], "drives": ["*"] } }),
    )];
    if broken == "well-formed" {
        outbox.push((Instant::now(), json!({ "finished": 7 })));
    }
    loop {
        for (_, message) in outbox.extract_if(.., |(due, _)| *due <= Instant::now()) {
            socket.send(message.to_string().into()).ok()?;
        }
        let message: Value = match socket.read() {
            Ok(Message::Text(text)) if broken == "snapshot" && text.len() > 30_000 => return None,
            Ok(Message::Text(text)) => serde_json::from_str(&text).unwrap(),
            Err(tungstenite::Error::Io(error))
                if matches!(error.kind(), std::io::ErrorKind::WouldBlock | std::io::ErrorKind::TimedOut) =>
            {
                continue;
            }
            _ => return None,
        };
        if broken == "unknown" && message.get("weather").is_some() {
            return None;
        } else if broken != "cancel"
            && let Some(cancel) = message.get("cancel")
        {
            outbox.retain(|(_, message)| message["finished"]["id"] != cancel["id"]);
        }
        let Some(perform) = message.get("perform") else { continue };
        let id = perform["id"].as_str().unwrap();
        let id = if broken == "ids" { id.parse::<f64>().unwrap().to_string() } else { id.into() };
        let times = match broken {
            "finishes" => 0,
            "text" if perform["instructions"][0]["name"] == "text" => 0,
            "attempts" if perform["attempt"] == true => 0,
            "strangers" if perform["character"] != "ada" => 0,
            _ if perform["drive"] == false => usize::from(broken == "watching"),
            "once" => 2,
            _ => 1,
        };
        let due = Instant::now() + Duration::from_millis(perform["durationMs"].as_u64().unwrap());
        outbox.extend(vec![(due, json!({ "finished": { "id": id } })); times]);
    }
}

/// The exit status, and the rules that are said to be broken.
fn examine(broken: &str) -> (Option<i32>, Vec<String>) {
    let folder = Folder::new();
    let mut conform = folder.spawn(&["conform", "--listen=127.0.0.1:0"]);
    let address = conform.until("its address", |conform| {
        Some(conform.stdout().split_once("ws://")?.1.split_once("/ws\n")?.0.to_string())
    });
    for _ in 0..if broken == "reconnects" { 1 } else { 3 } {
        attend(&address, broken);
    }
    let status = conform.wait();
    let failed = |line: &str| Some(line.strip_prefix("FAIL")?.split_whitespace().next()?.to_string());
    (status, conform.stdout().lines().filter_map(failed).collect())
}

#[test]
fn it_names_the_one_rule_that_was_broken() {
    std::thread::scope(|threads| {
        threads.spawn(|| assert_eq!(examine("none"), (Some(0), vec![])));
        for rule in RULES {
            threads.spawn(move || assert_eq!(examine(rule), (Some(1), vec![rule.into()])));
        }
    });
    assert_eq!(troupe_bridge_service::conform::Rule::ALL.map(|(_, name, _)| name), RULES);
}

#[test]
fn a_command_that_is_no_renderer_does_not_pass() {
    let folder = Folder::new();
    assert_has(&folder.refusal(2, &["conform", "--", "no-such-renderer"]), "cannot start no-such-renderer");
    let mut conform = folder.spawn(&["conform", "--", env!("CARGO_BIN_EXE_troupe"), "--version"]);
    assert_eq!(conform.wait(), Some(1));
    assert_has(&conform.stderr(), "no renderer connected");
}
