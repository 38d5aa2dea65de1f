//! The files of a new pack: a small world to build on, a town, or a crowd for load tests.

mod copies;

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

pub use copies::copies;
use troupe_model::Seed;

use crate::schema::{KINDS, json_schema};

/// The roles that a crowd is cast in, in turn. `duties.toml` has their duties.
const ROLES: [&str; 3] = ["porter", "clerk", "warden"];

/// How many of a crowd share a room, unless the rooms are counted too.
pub const TO_A_ROOM: u32 = 10;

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

/// A generated town of that many `people`.
pub fn town(people: u32, seed: Seed) -> Files {
    with_schemas(crate::town::generate(people, seed))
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

/// A crowd whose members each have this many more behaviours: idle ones, answers, and threads, of which
/// one in ten is in a class that is relevant.
pub fn versatile_crowd(places: u32, characters: u32, behaviours: u32) -> Files {
    let mut more = String::new();
    for index in 0..behaviours {
        let say = format!("say = \"*thinks of the number {index}\"");
        let _ = match index % 4 {
            0 | 1 => writeln!(more, "\n[stock.behaviour.habit{index}]\nis = \"idle\"\n{say}"),
            2 => writeln!(more, "\n[stock.response.retort{index}]\nhears = \"word{index}\"\n{say}"),
            _ => {
                let class = if index % 40 == 3 { "at_work" } else { "at_play" };
                writeln!(more, "\n[stock.thread.errand{index}]\nis = \"{class}\"\n{say}")
            }
        };
    }
    let classes = "[stock.class]\nat_work.when = \"role(Me, _)\"\nat_play.when = \"not role(Me, _)\"\n";
    [crowd(places, characters), vec![("behaviours.toml".into(), classes.to_string() + &more)]].concat()
}

/// Gives a new pack its `id`, in its first file.
pub fn add_id(files: &mut Files, id: u64) {
    let (_, first) = &mut files[0];
    let line = format!("id = \"{id:016x}\"   # keeps this world's stories apart from any other's\n");
    first.insert_str(first.find("format = ").unwrap_or_default(), &line);
}

/// Writes the files into `folder`. An error names the file.
pub fn write(files: &Files, folder: &Path) -> io::Result<()> {
    files.iter().try_for_each(|(name, text)| {
        let path = folder.join(name);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
        written.map_err(|why| io::Error::new(why.kind(), format!("cannot write {}: {why}", path.display())))
    })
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
