//! The files of a new pack: a small world to build on, or a crowd for load tests.

use std::fmt::Write;

use crate::schema::{KINDS, json_schema};

/// The roles that a crowd is cast in, in turn. `duties.toml` has their duties.
const ROLES: [&str; 3] = ["porter", "clerk", "warden"];

/// Each file's path within the pack, and its text.
pub type Files = Vec<(String, String)>;

/// Two rooms, a puzzle, a character and a test.
pub fn small() -> Files {
    let files = [
        ("world.toml", include_str!("../templates/world.toml")),
        ("tests.toml", include_str!("../templates/tests.toml")),
    ];
    with_schemas(files.map(|(name, text)| (name.into(), text.into())).into())
}

/// A lobby, `places` rooms off it, and `characters` spread evenly over them.
pub fn crowd(places: u32, characters: u32) -> Files {
    let mut rooms = String::from(
        "# A lobby, and the rooms that lead from it.\nformat = 1\nstart = \"lobby\"\n\n[place.lobby]\n",
    );
    rooms += "look = \"A long hall of numbered doors.\"\n\n[place.lobby.exits]\n";
    (0..places).for_each(|room| _ = writeln!(rooms, "room{room} = \"room{room}\""));
    for room in 0..places {
        let _ = write!(
            rooms,
            "\n[place.room{room}]\nname = \"Room {room}\"\nlook = \"Four walls and a bench.\"\nexits.lobby = \"lobby\"\n"
        );
    }
    let mut cast = String::from("# Who is in which room.\nformat = 1\n\n[cast]\n");
    for member in 0..characters {
        let (room, role) = (member % places.max(1), ROLES[(member / places.max(1)) as usize % ROLES.len()]);
        let _ = writeln!(cast, "c{member} = {{ from = \"extra\", in = \"room{room}\", role = \"{role}\" }}");
    }
    cast +=
        "\n[test.they_get_to_work]\nticks = 60\nseeds = 2\nmust = { actor = \"c0\", source = \"duty\" }\n";
    let mut files = vec![
        ("rooms.toml".into(), rooms),
        ("duties.toml".into(), include_str!("../templates/duties.toml").into()),
    ];
    if characters > 0 {
        files.extend([
            ("cast.toml".into(), cast),
            ("extra.toml".into(), include_str!("../templates/extra.toml").into()),
        ]);
    }
    with_schemas(files)
}

/// The `#:schema` line is how TOML editors find completions.
fn with_schemas(files: Files) -> Files {
    let linked = files.into_iter().map(|(name, text)| {
        let kind = if text.contains("\ncharacter = ") { "character" } else { "world" };
        (name, format!("#:schema .schemas/{kind}.json\n{text}"))
    });
    linked
        .chain(
            KINDS.into_iter().filter_map(|kind| Some((format!(".schemas/{kind}.json"), json_schema(kind)?))),
        )
        .collect()
}
