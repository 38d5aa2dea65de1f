//! The standard library's fallbacks: a pack replaces them whole, and a stored story gains those that it lacks.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_authoring::{Request, library, load};
use troupe_diagnostics::KeyPath;
use troupe_mind::MindFormat;
use troupe_model::operator::Intervention;
use troupe_model::render::{self, Hello};
use troupe_model::{EngineRequest, Event, SpecJson};
use troupe_pack::{File, Pack};
use troupe_sim::{Party, Past, Sim};
use troupe_world::{Edition, Entry, Library, Record};

use crate::forks::{compare, fork};
use crate::harness::{Play, journal, pack, played, real_time, rebuilt, told, try_load};

const HALL: &str = r#"
    place.hall.look = "Old paint."
    thing.bell.in = "hall"
    stock.response.welcome.when = "false"
    cast.nan.pace = 100000
"#;

/// The library of a later Troupe, which has gained a verb, a rule, a topic and a line, and reworded a phrase.
fn later_library() -> Arc<Library> {
    let gained = r#"
        rules.ringing = "rings(bell)."
        topic.weather = ["rain"]
        phrasebook.look_you_carry_nothing = "Your hands are empty."
        stock.voice.forecast = "It will clear."
        stock.response.forecast = { on = "weather", do = { call = "forecast" } }
        [action.ring]
        typed = ["ring {Thing:thing}", "toll {Thing}"]
        needs = { that = "rings(Thing)", else = "It is silent." }
        tell = "{actor} {ring} {Thing}."
    "#;
    let mut files = Pack::new("a later library");
    files.root = files.parse(File::new("gained.toml", gained)).unwrap();
    let mut world = files.read(&KeyPath::default());
    let stock = MindFormat::standard().read(&mut files, &KeyPath::of(&["stock"]));
    files.finish().unwrap();
    library().supply_world(&mut world);
    let stock = library().supply_stock(&SpecJson(serde_json::to_string(&stock).unwrap().into()));
    Arc::new(Library { world, stock, daily: library().daily.clone() })
}

/// Ada goes on with a story under its stored pack, in a Troupe that has `library`.
fn resumed(play: &Play, library: Arc<Library>) -> Play {
    let (entries, mut options) = (play.sim.journal().to_vec(), real_time(0));
    options.world.library = library;
    let state = rebuilt(&entries);
    let edition = state.edition().unwrap().clone();
    let mut sim = Sim::resume(Past { state, entries, ..Past::default() }, edition, options).unwrap();
    sim.settle();
    let ada = sim.join("ada");
    sim.settle();
    sim.read(ada);
    Play { sim, players: vec![("ada", ada)] }
}

fn editions(journal: &[Entry]) -> Vec<&Edition> {
    let packs = journal.iter().filter_map(|entry| match &entry.record {
        Record::Pack(edition) => Some(&**edition),
        _ => None,
    });
    packs.collect()
}

#[test]
fn a_pack_or_an_override_rewords_what_troupe_says_itself() {
    let text = format!("{HALL}\nphrasebook.parser_unknown_thing = 'No {{Words}}, alas.'");
    let pack = try_load(&[("world.toml", text)], &["phrasebook.look_things=Behold: {Things}!"]).unwrap();
    assert!(pack.doubts.is_none());
    Play::with(&pack, real_time(0), &["ada"]).check(
        "> take gong
        No gong, alas.
        > look
        Hall
        Old paint.
        Behold: a bell! Nan is here.
        There is no obvious way out.",
    );
}

#[test]
fn a_pack_says_how_plans_are_put_and_which_mood_they_move() {
    let story = |set: &[&str]| {
        let set = set.iter().map(ToString::to_string).collect();
        played(&load(&Request { set, ..Request::of("roommates") }).unwrap(), 3, 80, "").1
    };
    let hopes = |story: &[Arc<Event>]| {
        let jacks = story.iter().filter(|event| event.actor.as_deref() == Some("jack"));
        BTreeSet::from_iter(jacks.filter_map(|event| event.mood.get("hope").copied())).len()
    };
    let changed = story(&["mood_for.plan_hope=''", "phrasebook.plan_and_then='{Steps}, and lastly {Last}'"]);
    assert!(changed.iter().any(|event| event.text.contains(", and lastly ")));
    assert!(hopes(&changed) == 1 && hopes(&story(&[])) > 1);
}

#[test]
fn durable_a_stored_story_gains_what_its_library_lacks_once_and_keeps_what_it_has() {
    let mut old = Play::new(HALL);
    assert!(old.reply("ring bell").starts_with("I don't know the word"));
    assert_eq!(editions(resumed(&old, library()).sim.journal()).len(), 1);

    let mut play = resumed(&old, later_library());
    play.check(
        "> ring bell
        You ring the bell.
        > inventory
        You are carrying nothing.",
    );
    assert!((play.reply("say will it rain?") + &play.wait(4)).contains("It will clear."));
    let [before, after] = editions(play.sim.journal())[..] else { panic!("it is not migrated just once") };
    assert_eq!(before.digest(), after.digest());
    assert_eq!(play.sim.intervene(Intervention::RollBack).unwrap_err(), "This story has had only one pack.");

    // The gains are in the journal, so they need neither another entry nor the library that they came from.
    for library in [later_library(), library()] {
        let mut again = resumed(&play, library);
        assert_eq!(again.reply("toll bell"), "You ring the bell.");
        assert_eq!(editions(again.sim.journal()).len(), 2);
    }
}

#[test]
fn a_packs_own_definition_replaces_the_fallback_whole() {
    let own = "action.ring = { typed = 'ring {Thing}', tell = '{actor} {jangle} {Thing}.' }
        topic.weather = ['sleet']
        stock.voice.forecast = 'Worse to come.'";
    let mut play = resumed(&Play::new(&format!("{HALL}\n{own}")), later_library());
    // The fallback's need and its second wording are gone with it.
    assert_eq!(play.reply("ring nan"), "You jangle Nan.");
    assert!(play.reply("toll bell").starts_with("I don't know the word"));
    assert!(!(play.reply("say will it rain?") + &play.wait(4)).contains("Worse to come."));
    assert!((play.reply("say is that sleet?") + &play.wait(4)).contains("Worse to come."));
}

#[test]
fn durable_an_earlier_pack_and_an_earlier_slot_come_back_with_the_gains() {
    let mut old = Play::new(HALL);
    let request = |play: &mut Play, number, request| {
        let engine = play.sim.render(Hello { engine: true, ..Hello::default() });
        play.sim.settle();
        play.sim.request(engine, number, render::Request::EngineRequest(request));
        play.sim.settle();
        play.wait(0);
    };
    request(&mut old, 1, EngineRequest::Save("early".into()));
    old.reply("take bell");
    old.sim.load(pack(&HALL.replace("Old paint", "New paint")).edition).unwrap();
    old.sim.settle();

    let mut play = resumed(&old, later_library());
    play.sim.intervene(Intervention::RollBack).unwrap();
    play.sim.settle();
    assert!(play.reply("look").contains("Old paint."));
    assert_eq!(play.reply("ring bell"), "You ring the bell.");

    request(&mut play, 2, EngineRequest::Load("early".into()));
    assert!(play.holds("in(bell, hall)"));
    assert_eq!(play.reply("ring bell"), "You ring the bell.");
    play.sim.restart(Party::World).unwrap();
    assert!(editions(play.sim.journal()).last().unwrap().library.world.action.contains_key("ring"));
}

#[test]
fn replayable_from_a_journal_that_has_no_library() {
    let roommates = load(&Request::of("roommates")).unwrap();
    let original = journal(&roommates, 3, 80, "");
    let mut stripped = original.clone();
    for entry in &mut stripped {
        if let Record::Pack(edition) = &mut entry.record {
            Arc::make_mut(edition).library = Arc::default();
        }
    }
    // The first fork reruns minds that need the library, and the second reruns them through the migration.
    let first = fork(&stripped, 45, &[]);
    let second = fork(&first, 65, &[]);
    assert_eq!([&first, &second].map(|run| editions(run).len()), [2, 2]);
    assert_eq!([told(&first), told(&second)], [told(&original), told(&original)]);
    assert!(compare([&stripped, &second]).causes.is_empty());
}
