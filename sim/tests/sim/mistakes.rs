//! What an author is told about a mistake.

use troupe_authoring::{LoadError, load_script};
use troupe_diagnostics::Code;
use troupe_model::Seed;
use troupe_pack::{File, Report};

use crate::harness::{Play, pack, real_time, try_load};

const BASE: &str = "start = 'hall'\nplace.hall = {}\nthing.box = { in = 'hall' }\n";

#[track_caller]
fn report<T>(result: Result<T, LoadError>) -> Report {
    match result {
        Err(LoadError::Mistakes(report)) => report,
        Err(other) => panic!("{other}"),
        Ok(_) => panic!("no mistake was found"),
    }
}

/// What is wrong with the report on `marked`, a file beside [`BASE`] whose one mistake is after `»`.
fn misreported(marked: &str, code: Code, help: &str) -> Option<String> {
    let before = marked.split('»').next().unwrap();
    let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
    let place = format!("more.toml:{}:{column}", before.split('\n').count());
    let Err(LoadError::Mistakes(report)) =
        try_load(&[("base.toml", BASE), ("more.toml", &marked.replace('»', ""))], &[])
    else {
        return Some(format!("{marked}\nwas accepted"));
    };
    let shown = report.to_string();
    let is_right = matches!(report.diagnostics(), [only] if only.mistake.code == code
        && only.mistake.help.as_ref().is_some_and(|given| given.contains(help)));
    (!(is_right && shown.contains(&place)))
        .then(|| format!("{marked}\nshould be {code} at {place}:\n{shown}"))
}

#[track_caller]
fn check<'a>(cases: impl IntoIterator<Item = (Code, &'a str, &'a str)>) {
    let wrong: Vec<String> =
        cases.into_iter().filter_map(|(code, marked, help)| misreported(marked, code, help)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn an_appearance_has_only_its_own_keys_and_words() {
    check([
        (Code::UnknownName, "cast.nan.appearance.hat = »'bonet'", "did you mean \"bonnet\""),
        (Code::UnknownName, "cast.nan.appearance.skin = »'#12345'", "six hex digits"),
        (Code::UnknownName, "cast.nan.appearance.wears = »'tie spats'", "muffler"),
        (Code::UnknownName, "cast.nan.appearance.sheet = »'0x3'", "columns and rows"),
        (Code::UnknownName, "cast.nan.appearance.»glases = 'round'", "glasses"),
    ]);
}

#[test]
fn each_code_has_a_place_and_a_way_out() {
    check([
        (Code::Toml, "intro = »hello", "quotes"),
        (Code::Direction, "cast.nan = {}\nscenario.s.b.direct.nan = »'do wlak_to'", "walk_to"),
        (Code::Direction, "cast.nan = {}\nscenario.s.b.direct.nan = ['go hall', »'mood hapy 1']", "happy"),
        (Code::UnknownName, "cast.nan = {}\nscenario.s.b.direct.»non = 'go hall'", "nan"),
        (Code::Missing, "[place.yard.spot]\npump.at = »[1]", "[10, 25]"),
        (Code::UnknownName, "place.hall.spot.door.at = [0, 0]\ncast.nan.spot = »'dor'", "\"door\""),
        (Code::UnknownName, "[stock.interaction.i.state]\nfirst.next = »'secnd'\nsecond = {}", "\"second\""),
        (Code::UnknownName, "[stock.behaviour.b]\nis = »'idel'\nsay = 'Hm.'", "\"idle\""),
        (Code::UnknownName, "[stock.behaviour.b]\nwhen = »'acting(Me, curius)'\nsay = 'Hm.'", "\"curious\""),
        (
            Code::UnknownName,
            "[stock.behaviour.b]\ntakes = 'Left'\ndo = { call = 'b', with.»Lfet = '1' }",
            "\"Left\"",
        ),
        (Code::UnknownName, "[stock.manner.m]\nprefers = »'explorng'", "\"exploring\""),
        (Code::Clash, "[action.hum]\nwhen = '»doing(_, greet)'", "behaviour"),
        (Code::Cycle, "[stock.class]\nnoise.is = »'noise'", "above it"),
        (Code::Toml, "intro = 'Hi.'»\u{a0}", "no-break"),
        (Code::Clash, "[thing.cup]\nfacts = »'in(box)'", "in = \"box\""),
        (Code::Wording, "[action.hum]\ntyped = 'hum'\ntell = '{actor} {»hums}.'", "{give}"),
        (Code::UnknownName, "[action.hum]\ntyped = 'hum'\ntell = '{#»bxo} hums.'", "\"box\""),
        (Code::Format, "format = »2", "format = 1"),
        (Code::DefinedTwice, "[thing.»hall]", "rename"),
        (Code::WrongType, "[cast.nan]\npace = »'5'", "leave out the quotes"),
        (Code::Missing, "[action.»hum]\ntyped = 'hum'", "give it a `tell`"),
        (Code::Missing, "[place.yard]\nlook = [»{ when = 'open(box)' }]", "`text`"),
        (Code::OutOfRange, "[place.yard]\nfeels.fear = »101", "from -100 to 100"),
        (Code::BadId, "[place.»Back-Yard]", "\"back_yard\""),
        (Code::UnknownName, "[place.yard]\nexits.in = »'hal'", "\"hall\""),
        (Code::UnknownName, "[thing.key]\nfacts = 'unlocks(»bxo)'", "\"box\""),
        (Code::UnknownName, "[cast.nan]\nfacts = 'keeps(»bxo)'", "\"box\""),
        (Code::Cycle, "[thing.bag]\nin = »'bag'", "in a place"),
        (Code::Clash, "[action.»hum]\ntyped = 'hum'\nevery = 3\ntell = 'Hm.'", "`needs`"),
        (Code::RuleSyntax, "[action.hum]\nwhen = 'open(box) »open(box)'", ""),
        (Code::UnknownPredicate, "[action.hum]\nwhen = '»opne(box)'", "\"open\""),
        (
            Code::Endless,
            "[rules]\nup = 'over(X, Y) :- in(Y, X). »over(X, Z) :- over(X, Y), in(Z, Y).'",
            "toward an end",
        ),
        (Code::Endless, "[rules]\nodd = '»odd :- not odd.'", "toward an end"),
        (Code::Endless, "[rules]\nlid = '»lid(X) :- open(X), lid(X).'", "toward an end"),
        (
            Code::Endless,
            "rules.up = 'up(N) :- M is N + 1, up(M).'\n[action.hum]\nwhen = »'up(0)'",
            "toward an end",
        ),
        (Code::Cycle, "[class.cup]\nis = »'cup'", "above it"),
        (Code::Unbound, "[action.hum]\nevery = 3\nthen = 'open(»Lid)'", "condition"),
        (Code::Wording, "[action.hum]\ntyped = 'hum'\ntell = '{»actr} hums.'", "{actor}"),
        (Code::UnknownAct, "[cast.nan.behaviour.tidy]\ndo = »'tkae box'", "take {Thing}"),
    ]);
}

#[test]
fn a_mistake_in_the_phrasebook_the_lexicon_or_a_moods_purpose_is_located() {
    check([
        (Code::UnknownName, "phrasebook.»look_exit = 'Out: {Ways}.'", "look_exits"),
        (Code::Unbound, "phrasebook.look_exits = 'Out: {»Way}.'", "Ways"),
        (Code::Unbound, "phrasebook.look_open = 'Open, {»Who}.'", "no placeholders"),
        (Code::Wording, "phrasebook.look_exits = '{»Ways}, I said {Ways}.'", "once"),
        (Code::Wording, "phrasebook.look_exits = 'Out: »{Ways.'", "{{"),
        (Code::Missing, "phrasebook.look_open = »''", "standard library"),
        (Code::UnknownName, "lexicon.»color = ['teal']", "colour"),
        (Code::BadId, "lexicon.colour = ['teal', »'Sky Blue']", "colour(red)"),
        (Code::UnknownName, "mood_for.»plan_hop = 'hope'", "plan_hope"),
        (Code::UnknownName, "mood_for.plan_hope = »'hop'", "hope"),
    ]);
}

#[test]
fn an_unknown_key_is_one_mistake_in_every_kind_of_table() {
    let cases = [
        ("»intor = 'Hi.'", "intro"),
        ("[»plcae.yard]", "place"),
        ("[place.yard]\n»lok = 'Bare.'", "look"),
        ("[place.yard]\n»descripton = 'A dusty hall'", "look"),
        ("[place.yard]\nexits.in = { »too = 'hall' }", "to"),
        ("[place.yard]\nlook = [{ »txet = 'Bare.' }]", "text"),
        ("[place.yard]\nlook = { text = 'Bare.', »wehn = 'open(box)' }", "when"),
        ("[thing.cup]\n»nmae = 'mug'", "name"),
        ("[class.cup]\n»fatcs = 'fixed'", "facts"),
        ("[cast.nan]\n»pronuon = 'she'", "pronoun"),
        ("[cast.nan]\n»nrom = { fear = 3 }", "norm"),
        ("[stock]\n»paec = 3", "pace"),
        ("[action.hum]\nevery = 3\n»thne = 'loud'\n[action.hush]\nwhen = 'loud'", "then"),
        ("[»rooms.yard]\n[thing.cup]\nin = 'yard'", "place"),
        ("[action.hum]\ntyped = 'hum'\n»tel = 'Hm.'", "tell"),
        ("[action.hum]\n»tpyed = 'hum {Tune:text}'\ntell = '{actor} {hum} {Tune}.'", "typed"),
        ("[action.hum]\ntyped = 'hum'\ntell = 'Hm.'\nneeds = [{ »taht = 'open(box)' }]", "that"),
        ("[action.push.case.box]\n»wehn = 'Thing = box'", "when"),
        ("[response.hm]\n»haers = 'box'\nsay = 'Hm.'", "hears"),
        ("[response.hm]\nhears = 'box'\ndo = [{ »sya = 'Hm.' }]", "say"),
        ("[response.hm]\nhears = 'box'\ndo = { »awiat = 'nod', then = 'nod' }", "await"),
        ("[response.hm]\nhears = 'box'\ndo = { if = 'open(box)', then = { »cal = 'thanks' } }", "call"),
        ("[problem.lid]\n»sovled = 'open(box)'", "solved"),
        ("[problem.lid]\nsolved = 'open(box)'\nhints = [{ »opinoin = 'hm' }]", "opinion"),
        ("[problem.lid]\nsolved = 'open(box)'\nstate.ajar = { »wehn = 'open(box)' }", "when"),
        ("[cast.nan.behaviour.hum]\nsay = 'Hm.'\n»bindnig = 3", "binding"),
        ("[cast.nan.response.hum]\nsay = 'Hm.'\n»no = 'nod'", "on"),
        ("character = 'nan'\n»calsl = 'dear'", "calls"),
        ("body = 'cat'\n»maner = {}", "manner"),
        ("body = 'cat'\ncommand.say = { »sm = 3 }", "ms"),
    ];
    check(
        cases.map(|(marked, meant)| (Code::UnknownKey, marked, &*format!("did you mean \"{meant}\"").leak())),
    );
}

#[test]
fn a_key_that_is_a_name_is_checked_too() {
    check([
        (Code::UnknownName, "[cast.nan.voice.idle]\n»afriad = ['Eek.']", "\"afraid\""),
        (Code::UnknownName, "[cast.nan]\nnorm.»faer = 3", "\"fear\""),
        (Code::UnknownName, "body = 'cat'\ncommand.»sya = { ms = 3 }", "\"say\""),
        (Code::UnknownName, "body = 'cat'\nmanner.»afriad = 'low'", "\"afraid\""),
    ]);
}

#[test]
fn one_pass_finds_every_mistake_and_invents_none() {
    let broken = "start = 'hall'
        [place.hall]
        look = 3
        exits = { up = 'lofty', down = { too = 'hall' } }
        [place.loft]
        feels = { faer = 3 }
        [thing.box]
        in = 'hall'
        is = 'contaner'
        [cast.nan]
        pace = -1
        pronoun = 'her'";
    let report = report(try_load(&[("world.toml", broken)], &[]));
    let lines: Vec<usize> = report.diagnostics().iter().map(|found| found.line).collect();
    assert_eq!(lines, [3, 4, 4, 6, 9, 11, 12], "{report}");
}

#[test]
fn a_room_defined_in_two_files_names_both() {
    let files = [("b.toml", "\n\n[place.hall]\nname = 'B'"), ("a.toml", "[place.hall]\nlook = 'A.'")];
    for files in [files, [files[1], files[0]]] {
        let shown = report(try_load(&files, &[])).to_string();
        let (second, first) = (shown.find("b.toml:3:8"), shown.find("a.toml:1:8"));
        assert!(shown.contains("T0004") && second.is_some() && second < first, "{shown}");
    }
}

#[test]
fn a_file_that_is_not_utf_8_is_named_with_its_line() {
    let shown = report(try_load(&[("old.toml", b"[place.hall]\nlook = 'caf\xe9'")], &[])).to_string();
    assert!(shown.contains("T0001") && shown.contains("old.toml: line 2 is not UTF-8"), "{shown}");
}

#[test]
fn a_bad_override_is_refused() {
    let cases = [
        ("nan.pace", Code::Override, "PATH=VALUE"),
        ("nna.pace=3", Code::Override, "\"nan\""),
        ("place.hal.look=Bare.", Code::Override, "\"hall\""),
        ("nan.nrom.fear=0", Code::UnknownKey, "\"norm\""),
        ("nan.norm.faer=0", Code::UnknownName, "\"fear\""),
        ("nan.norm.fear=101", Code::OutOfRange, "0 to 100"),
        ("nan.norm.fear=lots", Code::WrongType, "whole number"),
    ];
    for (setting, code, help) in cases {
        let report = report(try_load(&[("world.toml", format!("{BASE}cast.nan = {{}}"))], &[setting]));
        let shown = report.to_string();
        assert!(matches!(report.diagnostics(), [only] if only.mistake.code == code), "{shown}");
        assert!(shown.contains("command line") && shown.contains(help), "{shown}");
    }
}

#[test]
fn every_bad_line_of_a_script_is_shown() {
    let script = File::new("play.txt", "1 ada look\nsoon ada look\n3\n4 ada\n5 box look\n-1 ada look");
    let report = report(load_script(&script, &pack(BASE)));
    let found: Vec<_> = report.diagnostics().iter().map(|found| (found.mistake.code, found.line)).collect();
    assert_eq!(found, [2, 3, 4, 5, 6].map(|line| (Code::Script, line)));
    assert!(report.to_string().contains("play.txt:5:3"), "{report}");
}

#[test]
fn a_damaged_pack_is_refused_or_plays_but_never_panics() {
    let whole: Vec<&str> = include_str!("../../../worlds/pyramid/world.toml").lines().collect();
    for seed in 0..60 {
        let (mut lines, mut dice) =
            (whole.iter().map(|line| line.to_string()).collect::<Vec<_>>(), Seed(seed).dice("damage"));
        for _ in 0..3 {
            // One line takes another's key, value or place.
            let (at, other) = (dice.below(lines.len()), whole[dice.below(whole.len())]);
            lines[at] = match (whole[at].split_once(" = "), other.split_once(" = ")) {
                (Some((key, _)), Some((_, value))) => format!("{key} = {value}"),
                (Some((key, value)), None) => format!("{key}x = {value}"),
                (None, _) if whole[at].starts_with('[') => whole[at].replacen(['a', 'i'], "", 1),
                (None, _) => continue,
            };
        }
        let outcome = std::panic::catch_unwind(|| match try_load(&[("world.toml", lines.join("\n"))], &[]) {
            Ok(pack) => Play::with(&pack, real_time(seed), &["ada"]).wait(20),
            Err(error) => error.to_string(),
        });
        assert!(outcome.is_ok(), "seed {seed}");
    }
}

#[test]
fn a_wrong_value_in_place_of_one_of_the_librarys_is_the_only_mistake() {
    let keys = ["rules", "mood", "class", "class.person", "action", "action.invite", "stock.voice", "temper"];
    let files = keys.map(|key| format!("{key} = »3"));
    check(files.iter().map(|file| (Code::WrongType, file.as_str(), "table")));
}

#[test]
fn a_body_cannot_map_a_command_to_an_act_that_does_not_take_its_arguments() {
    check([
        (Code::Clash, "[body.figure.command]\nsay = { act = »'take' }", "same arguments"),
        (Code::Clash, "[body.figure.command]\ngo = { act = »'examine' }", "same arguments"),
        (Code::Clash, "[body.figure.command]\nwait = { act = »'take' }", "same arguments"),
        (Code::Clash, "[body.figure.command]\nhandling = { act = »'touch' }", "same arguments"),
        (Code::Clash, "[body.figure.command]\nwait = { act = »'lesson_parted' }", "same arguments"),
    ]);
    pack(&format!("{BASE}body.figure.command = {{ smile.act = 'nod', push.act = 'examine' }}"));
}

#[test]
fn only_a_mind_knows_an_appointment() {
    check([
        (
            Code::Clash,
            "[action.fret]\ntyped = 'fret'\ntell = 'Oh.'\nneeds = '»appointment(Actor, hall)'",
            "behaviour",
        ),
        (
            Code::Clash,
            "rules.busy = 'busy(W) :- appointment(W, _).'\n[action.fret]\nwhen = '»busy(_)'",
            "behaviour",
        ),
        (Code::Clash, "[day]\n[test.due]\nfinally = '»appointment(_, hall)'", "behaviour"),
    ]);
    pack(&format!(
        "{BASE}[day]\n[action.fret]\nwhen = 'due(_, hall)'\n[thread.fret]\nwhen = 'appointment(Me, _)'\ndo = 'sigh'"
    ));
    pack(&format!("{BASE}cast.nan.facts = 'appointment(hall)'\naction.fret.when = 'appointment(nan, _)'"));
}

#[test]
fn facts_rules_and_lists_of_words_add_up_and_keep_their_places() {
    let first = format!(
        "{BASE}facts = 'wet(box)'\nrules.odd = 'odd(X) :- wet(X).'\npredicate.lit = 1\nsynonym.take = 'nab {{Thing}}'"
    );
    let second = "facts = ['cold(hall)']\nrules.odd = 'odd(X) :- cold(X).'\npredicate.lit = 1\nsynonym.take = 'filch {Thing}'
        action.test = { typed = 'test', needs = 'odd(box), odd(hall)', tell = 'Both.' }";
    let both = try_load(&[("a.toml", first.as_str()), ("b.toml", second)], &[]).unwrap();
    let mut play = Play::with(&both, real_time(0), &["ada"]);
    assert_eq!(["test", "nab box"].map(|line| play.reply(line)), ["Both.", "You take a box."]);
    play.reply("drop box");
    assert_eq!(play.reply("filch box"), "You take a box.");

    for (old, new, place) in [
        ("wet(box)", "wet(box", "a.toml:4:"),
        ("cold(hall)", "cold(hall", "b.toml:1:"),
        (":- cold", ":- colt", "b.toml:2:24"),
        ("1\nsynonym.take = 'filch", "2\nsynonym.take = 'filch", "b.toml:3:"),
    ] {
        let files = [("a.toml", first.replace(old, new)), ("b.toml", second.replace(old, new))];
        let shown = report(try_load(&files, &[])).to_string();
        assert!(shown.contains(place), "{shown}");
    }
}
