//! What MUD clients and crawlers are told besides the text: GMCP's messages, and MSSP's variables.

use serde_json::{Map, json};
use troupe_language::{compass_abbreviation, spaced};
use troupe_world::Room;

const MSSP_VAR: u8 = 1;
const MSSP_VAL: u8 = 2;

/// What a client's GMCP message asks for.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum GmcpRequest {
    Ping,
    /// Whether it wants the `Room` module.
    Rooms(bool),
}

impl GmcpRequest {
    /// `None` for a message that asks nothing of this server.
    pub fn read(message: &[u8]) -> Option<Self> {
        let message = String::from_utf8_lossy(message).to_lowercase();
        let (name, data) = message.split_once(' ').unwrap_or((&message, ""));
        let has_room = || {
            let modules: Vec<String> = serde_json::from_str(data).ok()?;
            Some(modules.iter().any(|module| matches!(module.split(' ').next(), Some("room" | "room.info"))))
        };
        match name {
            "core.ping" => Some(Self::Ping),
            "core.supports.set" => has_room().map(Self::Rooms),
            "core.supports.add" => has_room()?.then_some(Self::Rooms(true)),
            "core.supports.remove" => has_room()?.then_some(Self::Rooms(false)),
            _ => None,
        }
    }
}

/// Mappers expect the points of the compass in their short forms.
pub(super) fn room_info(room: &Room) -> String {
    let exits = room.exits.iter().map(|(way, number)| {
        (compass_abbreviation(way).map_or_else(|| spaced(way), String::from), json!(number))
    });
    let info =
        json!({ "num": room.number, "name": room.name, "area": room.area, "exits": Map::from_iter(exits) });
    format!("Room.Info {info}")
}

/// `started` is in seconds since 1970, which is what MSSP calls the uptime.
pub(super) fn server_status(name: &str, players: usize, started: u64) -> Vec<u8> {
    let variables = [
        ("NAME", name),
        ("PLAYERS", &players.to_string()),
        ("UPTIME", &started.to_string()),
        ("CODEBASE", concat!("Troupe ", env!("CARGO_PKG_VERSION"))),
        ("ANSI", "1"),
        ("UTF-8", "1"),
        ("GMCP", "1"),
    ];
    let mut status = Vec::new();
    for (variable, value) in variables {
        status.push(MSSP_VAR);
        status.extend(variable.bytes());
        status.push(MSSP_VAL);
        status.extend(value.bytes().filter(|byte| !byte.is_ascii_control()));
    }
    status
}
