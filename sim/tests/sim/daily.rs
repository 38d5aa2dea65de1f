//! Daily life from the library: the clock, routines, guests, company and sleep.

use std::collections::BTreeSet;
use std::sync::Arc;

use troupe_model::{Event, reason};

use crate::harness::{Play, pack, played, try_load};

/// The loft is two places from the quay, past a shed that a search would look in first.
const PORT: &str = r#"
    start = "quay"
    stock.pace = 60
    day = { length = 900, dawn = "The gulls start up." }
    place.quay = { exits = { north = "inn", east = "alley" }, offers = "company" }
    place.inn = { exits.south = "quay", offers = ["meals", "beds"] }
    place.alley.exits = { west = "quay", down = "shed", up = "loft" }
    place.shed.exits.up = "alley"
    place.loft.exits.down = "alley"
    cast.una = { in = "loft", routine = { home = "loft", work = "quay", dines = "inn", evening = ["inn", "loft"] } }
    cast.olaf = {}
"#;

/// Each time that `who` did `act`, as the place.
fn places_of<'a>(story: &'a [Arc<Event>], who: &str, act: &str) -> Vec<&'a str> {
    let own = story.iter().filter(|event| event.actor.as_deref() == Some(who) && event.act == act);
    own.map(|event| event.place.as_str()).collect()
}

fn hall(cast: &str) -> String {
    format!("day = {{}}\nstock.pace = 40\nplace.hall = {{}}\n{cast}")
}

#[test]
fn the_clock_keeps_the_days_length_and_counts_the_days() {
    let mut play = Play::new("day = { length = 450, dawn = 'The gulls start up.' }\nplace.hall = {}");
    assert!(play.holds("time(morning)") && play.holds("day(1)"));
    assert!(play.wait(910).contains("The gulls start up."));
    let clock = play.story().into_iter().filter(|event| event.actor.is_none());
    let clock: Vec<_> = clock.map(|event| format!("{} {}", event.act, event.tick.0)).take(5).collect();
    assert_eq!(clock, ["noon 150", "dusk 287", "nightfall 375", "dawn 450", "noon 600"]);
    assert!(play.holds("time(morning)") && play.holds("day(3)") && !play.holds("day(2)"));
}

#[test]
fn a_resident_keeps_her_routine_and_a_guest_finds_meals_company_and_a_bed() {
    let port = pack(PORT);
    assert!(port.doubts.is_none(), "{}", port.doubts.unwrap());
    let (_, story) = played(&port, 1, 1800, "");
    assert_eq!(places_of(&story, "una", "sleep"), ["loft", "loft"]);
    assert_eq!(places_of(&story, "una", "dine")[0], "inn");
    assert_eq!(places_of(&story, "olaf", "sleep"), ["inn", "inn"]);
    assert_eq!(places_of(&story, "olaf", "dine")[0], "inn");
    assert!(story.iter().any(|event| event.act == "accept" && event.place == "quay"));
    assert!(story.iter().all(|event| event.place != "shed"), "somebody had to search for the way");
    let at_nightfall = |day: u64| {
        let went = story.iter().filter(|event| event.actor.as_deref() == Some("una") && event.act == "go");
        went.filter(|event| (day * 900 + 750..day * 900 + 900).contains(&event.tick.0)).count()
    };
    assert_eq!([at_nightfall(0), at_nightfall(1)], [3, 0], "the second evening is spent at home");
}

#[test]
fn an_appointment_keeps_a_character_up_and_at_leisure() {
    let known = "facts = 'time(night)'\ncast.una = { in = 'loft', facts = 'appointment(quay)', routine.home = 'loft' }
        cast.olaf.facts = 'appointment(quay)'";
    let port = format!("{}{known}", &PORT[..PORT.find("cast.una").unwrap()]);
    let (_, story) = played(&pack(&port), 1, 600, "");
    assert!(story.iter().all(|event| !["sleep", "dine"].contains(&event.act.as_str())));
    assert!(story.iter().any(|event| event.act == "accept" && event.place == "quay"));
}

#[test]
fn several_pairs_chat_in_one_room_and_nobody_is_turned_down() {
    let cast: String = (0..8).map(|index| format!("cast.c{index}.norm.friendly = 40\n")).collect();
    let (_, story) = played(&pack(&hall(&cast)), 1, 200, "");
    let first_end = story.iter().position(|event| event.act == "stop").unwrap();
    assert!(story[..first_end].iter().filter(|event| event.act == "accept").count() >= 3);
    assert!(story.iter().all(|event| event.act != "decline"));
}

#[test]
fn a_shy_character_waits_to_be_asked() {
    let inviters = |friendly: i32| {
        let cast = format!("cast.una.norm.friendly = {friendly}\ncast.olaf.norm.friendly = -70");
        let (_, story) = played(&pack(&hall(&cast)), 1, 900, "");
        BTreeSet::from_iter(
            story.iter().filter(|event| event.act == "invite").filter_map(|event| event.actor.clone()),
        )
    };
    assert_eq!(inviters(40), ["una".into()].into());
    assert_eq!(inviters(-70), [].into());
}

#[test]
fn a_character_prefers_a_friend_and_avoids_an_adversary() {
    let others = ["abe", "bea", "cy"].map(|id| format!("cast.{id}.norm.friendly = -90\n")).concat();
    let una =
        "cast.una = { norm.friendly = 40, toward = { abe.relation = 'adversary', cy.relation = 'friend' } }";
    let world = pack(&hall(&(others + una)));
    let first_choices = (1..=12).map(|seed| {
        let (_, story) = played(&world, seed, 150, "");
        let invitation = story.iter().find(|event| event.act == "invite").unwrap();
        ["abe", "bea", "cy"]
            .into_iter()
            .find(|id| invitation.text.to_lowercase().contains(&format!("to {id}")))
            .unwrap()
    });
    let first_choices = Vec::from_iter(first_choices);
    let times = |id: &str| first_choices.iter().filter(|chosen| **chosen == id).count();
    assert!(times("abe") == 0 && times("cy") > times("bea"), "{first_choices:?}");
}

#[test]
fn a_sleeper_wakes_to_answer_and_a_player_can_sleep_too() {
    let mut play = Play::new(&hall("facts = 'time(night)'\ncast.una = {}"));
    play.wait(60);
    assert!(play.holds("asleep(una)"));
    assert!((play.reply("una, what is your name?") + &play.wait(4)).contains("Una wakes with a start."));
    play.reply("go to sleep");
    assert!(play.holds("asleep(ada)"));
}

#[test]
fn a_world_without_a_day_keeps_its_own_names_and_gains_nothing() {
    let own =
        "facts = 'time(night)'\nplace.hall = {}\nrules.due = 'due(rent).'\ncast.una.facts = 'home(hall)'";
    let loaded = pack(own);
    assert!(loaded.compiled.definitions.action("dawn").is_none());
    assert!(loaded.cast.0["una"].repertoire.all("go_about").next().is_none());
    assert!(places_of(&played(&loaded, 1, 200, "").1, "una", "sleep").is_empty());
}

#[test]
fn mistakes_are_reported_where_they_were_written() {
    for (from, to, message) in [
        ("work = \"quay\"", "work = \"quai\"", "no place is named \"quai\""),
        ("home = \"loft\"", "home = \"lift\"", "no place or spot is named \"lift\""),
        ("evening =", "evenign =", "did you mean \"evening\""),
        ("evening =", "night =", "\"una\" sleeps in the night"),
        ("dines = \"inn\"", "sleeps = \"teatime\"", "teatime"),
        ("\"meals\"", "\"meels\"", "meels"),
        ("length = 900", "length = 9", "300"),
        ("The gulls", "{Who's} gulls", "Who"),
        ("stock.pace = 60", "facts = 'time(teatime)'", "no part of the day is named \"teatime\""),
        ("day = {", "# {", "this world has no day"),
    ] {
        let Err(error) = try_load(&[("world.toml", PORT.replace(from, to))], &[]) else {
            panic!("{to} loads")
        };
        let report = error.to_string();
        assert!(report.contains(message) && report.contains("world.toml:"), "{report}");
        assert!(!report.contains("(built in)"), "{report}");
    }
}

/// Una works on the quay, two places from the shed, where there is a net to mend.
fn outing(more: &str) -> Vec<Arc<Event>> {
    let port = format!(
        "{}cast.una = {{ pace = 10, role = 'mender', knows.places = ['alley', 'shed'], routine.work = 'quay' }}
        thing.net = {{ is = 'fixture', in = 'shed', facts = 'torn' }}
        action.mend = {{ typed = 'mend {{Net:thing}}', needs = 'torn(Net)', then = 'not torn(Net)', tell = 'Done.' }}
        {more}",
        &PORT[..PORT.find("cast.una").unwrap()]
    );
    let (port, more) = port.split_once("#una ").unwrap_or((&port, ""));
    played(&pack(&port.replace("pace = 10,", &format!("pace = 10, {more}"))), 1, 250, "").1
}

#[test]
fn the_routine_waits_for_an_outing_and_then_resumes() {
    let steps = "do = [{ go = 'shed' }, { pause = 30 }, 'mend net']";
    for more in [
        format!("thread.job = {{ in = 'quay', rest = 900, {steps} }}"),
        format!("#una thread.job = {{ rest = 900, {steps} }},"),
        format!(
            "action.rip = {{ when = 'tick > 5, not ripped', then = 'ripped', in = 'quay', tell = 'Rip.' }}\nresponse.job = {{ on = 'rip', {steps} }}"
        ),
        "#una duty.job = { role = 'mender', theory = 'job(X) :- torn(X).', do = 'mend {Thing}' },".into(),
        "#una goal.job.want = 'not torn(net)',".into(),
    ] {
        let story = outing(&more);
        assert_eq!(places_of(&story, "una", "mend"), ["shed"], "{more}");
        assert_eq!(places_of(&story, "una", "go"), ["quay", "alley", "shed", "alley"], "{more}");
    }
}

#[test]
fn a_threads_reason_names_its_condition_and_its_place() {
    let story = outing(
        "thread.job = { in = 'quay', when = 'hungry(Me) ; not asleep(Me)', rest = 900, do = { go = 'shed' } }",
    );
    let mut reasons = Vec::from_iter(
        story.iter().filter(|event| event.act == "go").map(|event| reason::split(&event.reason).0),
    );
    reasons.dedup();
    assert_eq!(
        reasons,
        [
            "Una turns to the thread \"job\", because Una is not asleep and this is the quay.",
            "Una turns to the daily routine, because Una is due at the quay.",
        ]
    );
}

#[test]
fn only_one_of_two_closes_a_chat_with_a_line() {
    let (_, story) = played(&pack(&hall("cast.una.norm.friendly = 40\ncast.olaf = {}")), 1, 250, "");
    let stops = story.iter().filter(|event| event.act == "stop");
    assert_eq!(Vec::from_iter(stops.map(|event| event.words().is_some())), [true, false]);
}

#[test]
fn the_routine_leaves_two_planners_together_until_they_have_agreed() {
    let more = r#"
        day.length = 3000
        start = "yard"
        place = { yard.exits.north = "barn", barn.exits.south = "yard" }
        thing.cart.in = "yard"
        action.haul = { typed = "haul for {Whom:any}", needs = "holds(Actor, cart), type(Whom, character)", then = "served(Whom)", tell = "Done." }
        cast.una = { routine.home = "barn", in = "yard", goal.job.want = "served(Me)" }
        cast.olaf = { routine.home = "barn", in = "yard", goal.job.want = "served(Me)" }
    "#;
    let (_, story) = played(&pack(more), 1, 160, "");
    let acts = Vec::from_iter(story.iter().map(|event| event.act.as_str()));
    assert_eq!(
        Vec::from_iter(acts.into_iter().filter(|act| ["accept", "haul", "go"].contains(act))),
        ["accept", "haul", "haul", "go", "go"]
    );
}

#[test]
fn a_pastime_wakes_nobody_but_an_urgent_or_a_nightly_thread_does() {
    let wakes = |keys: &str| {
        let more = format!(
            "day.length = 3000\nfacts = 'time(night)'\nplace.loft = {{}}\nstart = 'loft'
            cast.una = {{ pace = 10, routine.home = 'loft', thread.hum = {{ {keys}, say = 'Tum ti tum.' }} }}"
        );
        let (_, story) = played(&pack(&more), 1, 200, "");
        assert!(story.iter().any(|event| event.act == "sleep"));
        story.iter().any(|event| event.text.contains("Tum ti tum"))
    };
    let keys = ["when = 'tick > 90'", "when = 'tick > 90', binding = 85", "when = 'tick > 90, time(night)'"];
    assert_eq!(keys.map(wakes), [false, true, true]);
}

#[test]
fn a_short_day_shortens_the_gap_between_chats() {
    for (length, gap) in [(720, 132), (1800, 330), (3600, 330)] {
        let pack = pack(&format!("day.length = {length}\nplace.hall = {{}}"));
        let query = format!("chat_gap({gap})").parse().unwrap();
        let proofs = played(&pack, 1, 1, "").0.prove(&pack.compiled.definitions.theory, &query).unwrap();
        assert_eq!(proofs.len(), 1, "{length}");
    }
}
