//! Renderers on a real bridge's WebSocket: what they may send, and what comes of their dying.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::protocol::CloseFrame;
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{Data, OpCode};
use tungstenite::{Message, WebSocket};

use crate::harness::{Folder, Troupe, assert_has, free_addresses, get, until};

const YARD: &str = r#"
    start = "yard"
    engine.toppled = 1
    place.yard.spot = { step.at = [0, 0], pump.at = [8, 0] }
    thing.crate = { in = "yard", picture = "crate.svg" }
    [cast.nan]
    autonomy = "puppet"
    behaviour.count = { do = [{ say = "*holds up a finger" }, { say = "Two." }, { say = "Three." }] }
"#;
const PICTURE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg"/>"#;

fn start(folder: &Folder, more: &str) -> Troupe {
    std::fs::create_dir(folder.path("yard")).unwrap();
    folder.write("yard/world.toml", &format!("{YARD}\n{more}"));
    folder.write("yard/crate.svg", PICTURE);
    let mut command = folder.command(Troupe::ARGS);
    Troupe::start_as(folder, command.arg("yard").env("TROUPE_BRIDGE__ORIGINS", "https://game.example"))
}

/// More than 300 KB of places.
fn stores() -> String {
    let look = "Sacks of flour stand along the wall. ".repeat(50);
    (0..170).map(|n| format!("[place.store_{n}]\nlook = \"{look}\"\n")).collect()
}

pub struct Renderer {
    socket: WebSocket<TcpStream>,
    /// Every message that it has read.
    pub heard: String,
}

impl Renderer {
    /// The error is an HTTP status.
    fn open(web: &str, origin: Option<&str>) -> Result<Self, u16> {
        Self::open_as(web, web, origin)
    }

    /// As a browser would, if the name in `host` led to `web`.
    fn open_as(web: &str, host: &str, origin: Option<&str>) -> Result<Self, u16> {
        let mut request = format!("ws://{host}/ws").into_client_request().unwrap();
        request
            .headers_mut()
            .extend(origin.map(|origin| (tungstenite::http::header::ORIGIN, origin.parse().unwrap())));
        let stream = TcpStream::connect(web).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => Ok(Self { socket, heard: String::new() }),
            Err(tungstenite::HandshakeError::Failure(tungstenite::Error::Http(reply))) => {
                Err(reply.status().into())
            }
            Err(error) => panic!("{error}"),
        }
    }

    pub fn greet(troupe: &Troupe, hello: Value) -> Self {
        Self::greet_at(&troupe.roster.web, hello)
    }

    pub fn greet_at(web: &str, mut hello: Value) -> Self {
        let mut renderer = Self::open(web, None).unwrap();
        hello["protocol"] = 1.into();
        renderer.send(json!({ "hello": hello }));
        renderer.next("welcome");
        renderer
    }

    pub fn send(&mut self, message: impl ToString) {
        self.socket.send(message.to_string().into()).unwrap();
    }

    #[track_caller]
    pub fn any(&mut self) -> Value {
        loop {
            if let Message::Text(text) = self.socket.read().unwrap() {
                assert!(text.len() <= 65_535);
                self.heard.push_str(&text);
                return serde_json::from_str(&text).unwrap();
            }
        }
    }

    /// The next message of this kind.
    #[track_caller]
    pub fn next(&mut self, kind: &str) -> Value {
        loop {
            if let Some(found) = self.any().get(kind) {
                return found.clone();
            }
        }
    }

    pub fn request(&mut self, number: u32, mut request: Value) {
        request["number"] = number.into();
        self.send(json!({ "request": request }));
    }

    /// The refusal, which is empty if there is none.
    pub fn ask(&mut self, number: u32, request: Value) -> String {
        self.request(number, request);
        self.next("answer")["refusal"].as_str().unwrap().into()
    }

    fn closing(&mut self) -> CloseFrame {
        loop {
            if let Message::Close(frame) = self.socket.read().unwrap() {
                return frame.unwrap();
            }
        }
    }
}

#[test]
fn the_story_survives_a_swap_and_a_driver_killed_in_mid_gesture() {
    let folder = Folder::new();
    let troupe = start(&folder, "");
    let mut driver = Renderer::greet(&troupe, json!({ "performs": ["*"], "drives": ["nan"] }));
    let mut watcher = Renderer::greet(&troupe, json!({ "performs": ["*"] }));
    let mut director = Renderer::greet(&troupe, json!({}));
    assert_has(&director.ask(1, json!({ "take": { "character": "nun", "autonomy": "puppet" } })), "nan");
    assert_eq!(director.ask(2, json!({ "take": { "character": "Nan" } })), "");
    for (number, text) in [(3, "do count"), (4, "then go pump")] {
        assert_eq!(director.ask(number, json!({ "direct": { "character": "nan", "text": text } })), "");
    }
    assert_eq!(driver.next("perform")["drive"], true);
    let bridge = format!("--bridge={}", troupe.roster.bridge);
    assert_has(&folder.refusal(2, &["body", "swap", "nan", "blub", &bridge]), "blob");
    assert_has(&folder.output(&["body", "swap", "nan", "blob", &bridge]), "blob");
    drop(driver);

    let hers =
        std::iter::repeat_with(|| watcher.next("perform")).filter(|perform| perform["character"] == "nan");
    let acts: Vec<Value> = hers.take(4).map(|perform| perform["act"].clone()).collect();
    assert_eq!(acts, ["gesture", "say", "say", "move"]);
    let told = folder.export().into_iter().filter(|event| event.is_by("nan")).map(|event| event.act);
    assert_eq!(acts, told.collect::<Vec<_>>());
    let snapshot = Renderer::greet(&troupe, json!({})).next("snapshot");
    let nan = snapshot["entities"].as_array().unwrap().iter().find(|entity| entity["id"] == "nan").unwrap();
    assert_eq!((&nan["bearing"]["shape"], &nan["spot"]), (&json!("blob"), &json!("pump")));
}

#[test]
fn a_large_scene_comes_whole_in_parts_that_a_game_engine_can_take() {
    let folder = Folder::new();
    let troupe = start(&folder, &stores());
    let mut renderer = Renderer::greet(&troupe, json!({}));
    let mut parts = vec![renderer.next("snapshot")];
    while parts.last().unwrap()["last"] == false {
        parts.push(renderer.next("snapshot"));
    }
    let entities: usize = parts.iter().map(|part| part["entities"].as_array().unwrap().len()).sum();
    assert_eq!((entities, parts.len() > 4), (175, true));
}

#[test]
fn a_bad_message_gets_a_warning_or_a_close_with_a_reason() {
    let folder = Folder::new();
    let troupe = start(&folder, "");
    let mut engine = Renderer::greet(&troupe, json!({ "engine": true }));
    engine.send(r#"{"request": {"number": 7.0, "change": {"set": ["toppled(crate)"]}}}"#);
    assert_eq!(engine.next("answer"), json!({ "number": 7, "ok": true, "refusal": "" }));
    for (message, code, why) in [
        (
            r#"{"request": {"number": 7.5, "pause": {}}}"#,
            "malformed",
            "request.number: expected a number, and a whole one",
        ),
        (r#"{"request": {"number": 7, "pause": {}}}"#, "duplicate", "7"),
        (r#"{"finished": {"id": "9007199254740993"}}"#, "unknown", "9007199254740993"),
        (r#"{"finished": {"id": "#, "malformed", "line 1"),
        (r#"{"juggle": {}}"#, "malformed", ""),
        (&" ".repeat(300_000), "malformed", "300000 bytes"),
    ] {
        engine.send(message);
        let warning = engine.next("warning");
        assert_eq!(warning["code"], code);
        assert_has(&warning.to_string(), why);
    }
    engine.send(json!({ "hello": { "protocol": 1 } }));
    assert_has(&engine.closing().reason, "only one hello");
    for (first, why) in [
        (json!({ "hello": { "protocol": 2 } }), "speaks 1"),
        (json!({ "hello": { "protocol": 1, "view": "mine" } }), "not whole or player"),
        (json!({ "progress": {} }), "hello"),
    ] {
        let mut renderer = Renderer::open(&troupe.roster.web, None).unwrap();
        renderer.send(first);
        assert_has(&renderer.closing().reason, why);
    }
}

#[test]
fn a_message_that_cannot_be_read_is_closed_with_its_own_code() {
    let folder = Folder::new();
    let troupe = start(&folder, "");
    for (bytes, code) in [(vec![b' '; (1 << 20) + 1], 1009), (b"{\"\xFF\": 1}".to_vec(), 1007)] {
        let strangers =
            [Renderer::open(&troupe.roster.web, None).unwrap(), Renderer::greet(&troupe, json!({}))];
        for mut renderer in strangers {
            let frame = Frame::message(bytes.clone(), OpCode::Data(Data::Text), true);
            // The bridge may hang up on the rest of a long one.
            let _ = renderer.socket.get_mut().write_all(&masked(frame));
            assert_eq!(u16::from(renderer.closing().code), code);
        }
    }
}

/// A frame's bytes, as a client sends them.
fn masked(mut frame: Frame) -> Vec<u8> {
    let mut bytes = Vec::new();
    frame.header_mut().mask = Some([0; 4]);
    frame.format(&mut bytes).unwrap();
    bytes
}

#[test]
fn without_keys_the_socket_is_closed_to_a_page_under_another_sites_name() {
    let folder = Folder::new();
    let mut command = folder.command(Troupe::ARGS);
    command.arg("--insecure").env("TROUPE_BRIDGE__WEB", "0.0.0.0:0");
    let troupe = Troupe::start_as(&folder, command.env("TROUPE_BRIDGE__ORIGINS", "http://stage.test:7414"));
    let (web, machine) = (troupe.roster.web.replace("0.0.0.0", "127.0.0.1"), troupe_ops::host_name());
    for (name, status) in [
        ("other.test", Some(403)),
        (&format!("{machine}.other.test"), Some(403)),
        ("127.0.0.1.other.test", Some(403)),
        ("stage.test", None),
        ("192.0.2.7", None),
        ("[2001:db8::7]", None),
        ("localhost", None),
        (&machine, None),
    ] {
        let host = format!("{name}:7414");
        assert_eq!(Renderer::open_as(&web, &host, Some(&format!("http://{host}"))).err(), status, "{name}");
    }
}

#[test]
fn only_the_stage_and_the_listed_origins_may_open_the_socket() {
    let folder = Folder::new();
    let troupe = start(&folder, "");
    let own = format!("http://{}", troupe.roster.web);
    for (origin, status) in [
        (&*own, None),
        ("https://game.example", None),
        ("https://other.example", Some(403)),
        ("null", Some(403)),
    ] {
        assert_eq!(Renderer::open(&troupe.roster.web, Some(origin)).err(), status, "{origin}");
    }

    let snapshot = Renderer::greet(&troupe, json!({})).next("snapshot");
    let pictures =
        snapshot["entities"].as_array().unwrap().iter().filter_map(|entity| entity["picture"].as_str());
    let path = pictures.max().unwrap().trim_start_matches('/');
    let reply = get(&troupe.roster.web, path);
    assert!(reply.ends_with(PICTURE) && reply.contains("content-security-policy: sandbox"), "{reply}");
}

#[test]
fn a_watcher_that_stops_reading_holds_nobody_up_and_is_resynchronised() {
    let folder = Folder::new();
    let troupe = start(&folder, &stores());
    let mut watcher = Renderer::greet(&troupe, json!({}));
    let mut engine = Renderer::greet(&troupe, json!({ "engine": true }));
    // Snapshots fill the socket's buffers, and then updates fill the bridge's queue.
    assert_eq!(engine.ask(1, json!({ "save": { "name": "first" } })), "");
    for number in 2..=25 {
        assert_eq!(engine.ask(number, json!({ "load": { "name": "first" } })), "");
    }
    // A commit for each could outlast the minute for which a renderer may read nothing.
    let changes: Vec<_> = (26..).zip(["set", "unset"].into_iter().cycle().take(1501)).collect();
    for batch in changes.chunks(100) {
        for (number, how) in batch {
            engine.request(*number, json!({ "change": { *how: ["toppled(crate)"] } }));
        }
        batch.iter().for_each(|_| assert_eq!(engine.next("answer")["refusal"], ""));
    }
    assert_eq!(watcher.next("warning")["code"], "resync");
    let is_crate = |entity: &Value| entity["id"] == "crate";
    let found = until("the crate", || {
        watcher.next("snapshot")["entities"].as_array()?.iter().find(|entity| is_crate(entity)).cloned()
    });
    assert_has(&found["facts"].to_string(), "toppled");
}

#[test]
fn an_engine_is_told_all_that_its_crowd_hears_at_once() {
    const PLAYERS: u32 = 128;
    const LINES: u32 = 64;
    let folder = Folder::new();
    let troupe = start(&folder, "");
    let mut engine = Renderer::greet(&troupe, json!({ "engine": true }));
    for number in 1..=PLAYERS {
        engine.request(number, json!({ "join": { "player": format!("bot{number}") } }));
    }
    for _ in 0..PLAYERS {
        assert_eq!(engine.next("answer")["refusal"], "");
    }
    // They cause four times as many messages as may wait for a renderer.
    for number in 1..=LINES {
        engine.request(PLAYERS + number, json!({ "line": { "player": "bot1", "text": "say Hurrah" } }));
    }
    let mut told = 0;
    while told < PLAYERS * LINES {
        told += engine.next("told")["text"].as_str().unwrap().matches("Hurrah").count() as u32;
    }
}

#[test]
fn the_bridge_says_whether_it_has_its_world() {
    let folder = Folder::new();
    let troupe = start(&folder, "");
    until("the bridge is ready", || get(&troupe.roster.web, "ready").contains("200 OK").then_some(()));
    let [world, web] = free_addresses();
    let mut lonely = folder.spawn(&["bridge", "--world", &world, "--web", &web]);
    lonely.until("its web address", |_| TcpStream::connect(&web).ok());
    assert_has(&get(&web, "ready"), "503");
}
