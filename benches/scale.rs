//! What large packs and full rooms cost, counted in allocations.

use std::fs;

use troupe_authoring::{LoadError, LoadedPack, Request, load};
use troupe_model::TimeMode;
use troupe_model::protocol::LinkId;
use troupe_sim::{Sim, SimOptions};

const HALL: &str = "start = 'hall'\n[place.hall]\nexits.east = 'yard'\n[place.yard]\nexits.west = 'hall'\n";

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn try_load(more: &str) -> Result<LoadedPack, LoadError> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("world.toml"), format!("format = 1\n{HALL}{more}")).unwrap();
    load(&Request::of(folder.path()))
}

fn start(more: &str) -> Sim {
    let mut options = SimOptions::lockstep(0, 0, Default::default());
    (options.world.time_mode, options.world.last_tick) = (TimeMode::RealTime { tick_ms: 1000 }, None);
    Sim::new(try_load(more).unwrap().edition, options).unwrap()
}

fn join(sim: &mut Sim, name: &str) -> LinkId {
    let link = sim.join(name);
    sim.settle();
    link
}

fn type_line(sim: &mut Sim, player: LinkId, text: &str) {
    sim.type_line(player, text);
    sim.settle();
}

fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}

/// A second doubling of the size adds twice what the first did. With quadratic work it would add four times.
#[track_caller]
fn assert_in_proportion(what: &str, size: usize, cost: impl Fn(usize) -> u64) {
    let [small, middle, large] = [size, 2 * size, 4 * size].map(cost);
    assert!(
        10 * (large - middle) <= 23 * (middle - small),
        "{what}: {small}, {middle} and {large} allocations"
    );
}

fn chain(length: usize) -> String {
    format!(
        "[rules]\n{}r{length} = 'r{length}(hall).'\n",
        each(length, |i| format!("r{i} = 'r{i}(X) :- r{}(X).'", i + 1))
    )
}

/// No two of these look alike.
fn name(number: usize) -> String {
    let letter = |digit: char| char::from(b"bcdfghjkpq"[digit as usize - '0' as usize]);
    format!("P{}x", number.to_string().chars().map(letter).collect::<String>())
}

#[test]
fn an_arrival_costs_in_proportion_to_those_who_are_told() {
    let own_rule = "[rules]\nperceives = '''
        perceives(Who, What) :- in(Who, Place), shows(Place, What), not unseen(Who, What).
        unseen(Who, What) :- spot(Who, Here), not spot(What, Here).'''";
    for pack in ["", own_rule] {
        assert_in_proportion("joining, going and coming back", 30, |crowd| {
            let mut sim = start(pack);
            let links: Vec<_> = (0..=crowd).map(|number| join(&mut sim, &name(number))).collect();
            sim.read(links[0]);
            let cost = allocations(|| {
                let ada = join(&mut sim, "Ada");
                type_line(&mut sim, ada, "east");
                type_line(&mut sim, ada, "west");
            });
            assert_eq!(sim.read(links[0]).len(), 3);
            cost
        });
    }
}

#[test]
fn thousands_of_things_are_perceived_on_the_floor_and_in_a_box() {
    for (holder, count) in [("hall", 7000), ("crate", 1000)] {
        let things = each(count, |i| format!("thing{i} = {{ in = '{holder}' }}"));
        let mut sim = start(&format!(
            "[thing]\ncrate = {{ is = 'container', in = 'hall' }}\nzebra.in = '{holder}'\n{things}"
        ));
        let ada = join(&mut sim, "Ada");
        sim.read(ada);
        type_line(&mut sim, ada, "take zebra");
        assert!(sim.read(ada).concat().starts_with("You take"));
        assert_eq!(sim.take_warnings(), [""; 0]);
    }
}

#[test]
fn things_that_pile_up_in_play_are_still_perceived() {
    let mut sim = start(
        "[class.coin]\n[action.mint]\ntyped = 'mint'\nthen = 'new(Coin, coin), in(Coin, Actor)'\ntell = '{actor} {mint}.'",
    );
    let ada = join(&mut sim, "Ada");
    (0..200).for_each(|_| type_line(&mut sim, ada, "mint"));
    sim.read(ada);
    type_line(&mut sim, ada, "inventory");
    assert_eq!(sim.read(ada), ["You are carrying 200 coins."]);
    assert_eq!(sim.take_warnings(), [""; 0]);
}

#[test]
fn a_rule_of_perception_that_runs_away_is_reported_and_keeps_what_it_found() {
    let rule =
        "perceives(Who, What) :- in(Who, Place), (shows(Place, What) ; in(key, Who), up(0), What = Who).";
    let mut sim = start(&format!(
        "[thing.key]\nin = 'hall'\n[rules]\nperceives = '{rule} up(N) :- in(key, X), X \\= hall, M is N + 1, up(M).'"
    ));
    let ada = join(&mut sim, "Ada");
    type_line(&mut sim, ada, "take key");
    sim.read(ada);
    type_line(&mut sim, ada, "inventory");
    assert_eq!(sim.read(ada), ["You are carrying a key."]);
    assert!(sim.take_warnings().concat().contains("is cut short"));
}

#[test]
fn checking_a_large_pack_costs_in_proportion() {
    type Pack = fn(usize) -> String;
    let packs: [(&str, bool, Pack); 7] = [
        ("a chain of rules", true, chain),
        ("unknown places", false, |n| each(n, |i| format!("[thing.thing{i}]\nin = 'think{i}'"))),
        ("unknown classes", false, |n| each(n, |i| format!("[class.class{i}]\nis = 'glass{i}'"))),
        ("unknown goals", false, |n| {
            format!("[rules]\n{}", each(n, |i| format!("r{i} = 'rule{i} :- mule{i}.'")))
        }),
        ("unknown things in acts", false, |n| {
            each(n, |i| format!("[thing.thing{i}]\nin = 'hall'\n[thread.t{i}]\ndo = 'take think{i}'"))
        }),
        ("doors", true, |n| {
            let exit = |i| {
                format!(
                    "[thing.d{i}]\nis = 'door'\n[place.p{i}]\nexits.up = {{ to = 'p{}', door = 'd{i}' }}",
                    i + 1
                )
            };
            format!("exits.up = 'p0'\n{}[place.p{n}]", each(n, exit))
        }),
        ("actions", true, |n| {
            each(n, |i| {
                format!("[action.a{i}]\ntyped = 'verb{i}'\nneeds = 'f{}'\nthen = 'f{i}'\ntell = 'Hi.'", i / 2)
            })
        }),
    ];
    // The library is read once, and that must not count toward the first pack.
    troupe_authoring::library();
    for (what, is_sound, pack) in packs {
        assert_in_proportion(what, 250, |size| {
            let text = pack(size);
            allocations(|| assert_eq!(try_load(&text).is_ok(), is_sound, "{what}"))
        });
    }
}

#[test]
fn what_would_be_quadratic_is_refused_at_a_limit() {
    let nested = |deep| {
        each(deep, |i| {
            format!("[thing.t{}]\nin = '{}'", i + 1, if i == 0 { "hall".into() } else { format!("t{i}") })
        })
    };
    let classes = each(300, |i| format!("[class.c{}]\nis = 'c{i}'", i + 1)) + "[class.c0]";
    let watchers = chain(1000) + &each(510, |i| format!("[action.a{i}]\nwhen = 'r0(hall)'\ntell = 'Hi.'"));
    assert!(try_load(&nested(64)).is_ok());
    for (pack, complaint) in [
        (nested(65), "\"t65\" is more than 64 things deep"),
        (each(10_001, |i| format!("[thing.t{i}]\nin = 'hall'")), "has more than 10000 things in it"),
        (classes, "more than 256 classes above it"),
        (watchers, "rest on more than 500000 goals"),
    ] {
        let report = try_load(&pack).err().unwrap().to_string();
        assert!(report.contains(complaint), "{report}");
    }
}
