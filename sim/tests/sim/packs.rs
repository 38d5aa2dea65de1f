//! Packs and scripts that are right, however they were saved.

use troupe_authoring::{Request, built_in_worlds, load, load_script};
use troupe_pack::File;

use crate::harness::{Play, pack, real_time, try_load};

const CAFE: &str = "[place.'café']\nlook = \"\"\"\nUn café.\n\nТихо.\n\"\"\"\n\
    [thing.'ключ']\nin = 'café'\n[thing.kagi]\nin = 'café'\nname = '古い鍵'\narticle = 'none'\n";

#[test]
fn every_built_in_world_loads() {
    assert!(built_in_worlds().contains(&"pyramid"));
    for name in built_in_worlds() {
        load(&Request::of(name)).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let marked = format!("\u{feff}{}", CAFE.replace('\n', "\r\n"));
    let saved: [Vec<u8>; 6] = [
        CAFE.into(),
        CAFE.replace('\n', "\r").into(),
        CAFE.replace('é', "e\u{301}").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
    ];
    for bytes in saved {
        let pack = try_load(&[("Mon Monde.TOML", bytes)], &[]).unwrap_or_else(|error| panic!("{error}"));
        Play::with(&pack, real_time(0), &["Zoë"]).check(
            "
            > look
            Café
            Un café.
            Тихо.
            You see 古い鍵 and a ключ.
            There is no obvious way out.
            > take КЛЮЧ and 古い鍵
            You take a ключ.
            You take 古い鍵.
            ",
        );
    }
}

#[test]
fn an_override_reaches_a_character_file_or_a_place() {
    let files =
        [("world.toml", "[place.hall]\nlook = 'Old.'"), ("nan.toml", "character = 'nan'\nname = 'Nan'")];
    let pack = try_load(&files, &["nan.name=Old Nan", "place.hall.look = 1 + 1 = 2"]).unwrap();
    let seen = Play::with(&pack, real_time(0), &["ada"]).reply("look");
    assert!(seen.starts_with("Hall\n1 + 1 = 2\nOld Nan is here."), "{seen}");
}

#[test]
fn a_script_is_sorted_by_tick_and_loses_its_comments() {
    let text = "\u{feff}# Opening\r\n\r\n 5\tAda  say room #4 # aside\r\n2 bo look\r\n2 ada i";
    let script = load_script(&File::new("script", text), &pack("[place.hall]")).unwrap();
    let lines: Vec<_> =
        script.0.iter().map(|line| (line.tick.0, &*line.who, &*line.command, line.line)).collect();
    assert_eq!(lines, [(2, "bo", "look", 4), (2, "ada", "i", 5), (5, "Ada", "say room #4", 3)]);
}

#[test]
fn a_fact_near_a_declared_one_is_fine_if_it_is_read_or_declared() {
    for more in ["action.hm.when = 'looked(hall)'", "predicate.looked = 1"] {
        pack(&format!("place.hall.facts = 'looked'\n{more}"));
    }
}
