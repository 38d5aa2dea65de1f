//! Hosts that come and go, and what an operator does to a running world.

use troupe_model::operator::Intervention::{self, Drain, Kick, Mute, Reset, RollBack, Unmute};
use troupe_model::protocol::{BridgeToWorld, HostHello, HostToWorld, LinkId};
use troupe_model::render::{BridgeToRenderer, Hello};
use troupe_model::{Act, EngineRequest, HostKey, Seed};
use troupe_sim::{Party, Sim, story};
use troupe_world::{Input, Record, State, World};

use crate::harness::{Play, any_party, lockstep, pack, real_time, rebuilt};
use crate::promises::{CROWD, RECITAL, SCRIPT};
use crate::protocol::command;

const HALL: &str = r#"
    place.hall.look = "Old paint."
    thing.bell.in = "hall"
    stock.response.welcome.when = "false"
    [cast.nan]
    pace = 100000
    response.ring = { hears = "ring", when = "in(Me, Here), in(bell, Here)", say = "There is the bell." }
    response.scold = { hears = "boo", say = "Eek.", feels.fear = 90 }
"#;

fn loads(world: &World) -> Vec<usize> {
    let status = world.status();
    let load = |name| status.cast.iter().filter(|casting| casting.host.as_ref() == Some(name)).count();
    status.hosts.iter().map(|host| load(&host.name)).collect()
}

fn done(play: &mut Play, what: Intervention) {
    play.sim.intervene(what).unwrap();
    play.sim.settle();
}

fn restart(play: &mut Play) {
    play.sim.restart(Party::World).unwrap();
    play.players = vec![("ada", play.sim.join("ada"))];
    play.sim.settle();
    play.wait(0);
}

#[test]
fn the_cast_spreads_over_hosts_as_they_come_with_the_fewest_moves() {
    let cast: String = (0..12).map(|n| format!("cast.c{n}.autonomy = 'puppet'\n")).collect();
    let mut play = Play::with(&pack(&format!("place.hall = {{}}\n{cast}")), real_time(0), &[]);
    let grants = |play: &Play| {
        play.sim.journal().iter().filter(|entry| matches!(entry.record, Record::Grant { .. })).count()
    };
    for (expected, moves) in [(vec![6, 6], 6), (vec![4, 4, 4], 4), (vec![3; 4], 3)] {
        let before = grants(&play);
        play.sim.add_host();
        play.sim.settle();
        assert_eq!((loads(play.sim.world()), grants(&play) - before), (expected, moves));
    }
    done(&mut play, Drain("sim-1".into()));
    assert_eq!(loads(play.sim.world()), [4, 0, 4, 4]);
    ["sim-0", "sim-2"].into_iter().for_each(|host| done(&mut play, Drain(host.into())));
    assert_eq!(loads(play.sim.world()), [0, 0, 0, 12]);
    assert_eq!(
        play.sim.intervene(Drain("sim-3".into())).unwrap_err(),
        "No other agent could play c0. Start one first."
    );
}

#[test]
fn once_a_drain_misses_no_act_and_cuts_none_short() {
    let recital = pack(RECITAL);
    for seed in 0..40 {
        let (mut dice, mut hosts) = (Seed(seed).dice("drains"), 1);
        let mut play = Play::with(&recital, real_time(seed), &["ada"]);
        let renderer = play.sim.render(Hello { performs: vec!["*".into()], ..Hello::default() });
        play.sim.type_line(play.players[0].1, "say count");
        for _ in 0..200 {
            let host = play.sim.world().status().cast[0].host.clone();
            match dice.below(12) {
                0 if hosts < 8 => {
                    play.sim.add_host();
                    hosts += 1;
                }
                // It is refused until another host has arrived.
                1 => drop(host.map(|host| play.sim.intervene(Drain(host)))),
                2 => {
                    play.sim.settle();
                    play.sim.pass_time();
                }
                _ => drop(play.sim.run(any_party(&mut dice, hosts))),
            }
        }
        play.wait(20);
        let own = play.story().into_iter().filter(|event| event.source == "response");
        let said: Vec<String> = own.map(|event| event.words().unwrap().to_string()).collect();
        assert_eq!(said, ["One.", "Two.", "Three.", "Four."], "seed {seed}");
        assert!(play.sim.world().status().cast[0].epoch.0 > 1, "seed {seed} never moved her");
        let cuts = play
            .sim
            .shown(renderer)
            .into_iter()
            .filter(|shown| matches!(shown, Ok(BridgeToRenderer::Cancel { .. })));
        assert_eq!(cuts.count(), 0, "seed {seed}");
    }
}

#[test]
fn replayable_while_hosts_come_and_are_drained() {
    let (crowd, told) = (pack(CROWD), |sim: &mut Sim| {
        sim.take_story().iter().map(|event| story::jsonl(event)).collect::<Vec<_>>()
    });
    let mut calm = Sim::new(crowd.edition.clone(), lockstep(&crowd, 1, 45, SCRIPT)).unwrap();
    let mut busy = Sim::new(crowd.edition.clone(), lockstep(&crowd, 1, 45, SCRIPT)).unwrap();
    calm.settle();
    for host in 0..5 {
        (0..11).for_each(|_| _ = busy.step());
        busy.add_host();
        (0..6).for_each(|_| _ = busy.step());
        busy.intervene(Drain(format!("sim-{host}"))).unwrap();
    }
    assert!(!busy.world().is_finished());
    busy.settle();
    assert_eq!(told(&mut busy), told(&mut calm));
    assert_eq!(
        busy.intervene(Reset("nan".into())).unwrap_err(),
        "That would make a lockstep run unrepeatable."
    );
}

/// A world whose hosts never answer.
fn unanswered(hosts: &[(&str, &[&str])]) -> World {
    let edition = pack("place.hall = {}\ncast = { nan = {}, ode = {} }").edition;
    let mut world = World::open(State::default(), edition, real_time(0).world).unwrap();
    world.handle(Input::Bridge(LinkId(100), BridgeToWorld::Hello { name: "near".into() }));
    for (link, (bridge, only)) in (0..).zip(hosts) {
        let (name, key, only) =
            (link.to_string(), HostKey([link; 16]), only.iter().map(|id| (*id).into()).collect());
        let hello =
            HostHello { name, key, bridge: bridge.to_string(), brings: Vec::new(), takes: Vec::new(), only };
        world.handle(Input::Host(LinkId(link.into()), HostToWorld::Hello(hello)));
    }
    world
}

#[test]
fn isolated_from_a_host_that_never_lets_go_or_has_lost_its_bridge() {
    let mut world = unanswered(&[("near", &[]), ("near", &[])]);
    for expected in [[2, 0], [2, 0], [1, 1]] {
        assert_eq!(loads(&world), expected);
        (0..3).for_each(|_| world.tick());
    }
    let mut world = unanswered(&[("far", &[]), ("near", &[])]);
    (0..4).for_each(|_| world.tick());
    assert_eq!((loads(&world), &world.status().hosts[0].bridge[..]), (vec![2], "near"));
}

#[test]
fn fenced_a_limited_host_is_granted_only_its_own() {
    let hosts =
        |world: World| world.status().cast.into_iter().map(|casting| casting.host).collect::<Vec<_>>();
    assert_eq!(hosts(unanswered(&[("near", &["ode"])])), [None, Some("0".into())]);
    assert_eq!(hosts(unanswered(&[("near", &["nobody"])])), [None, None]);
}

#[test]
fn the_status_says_how_far_behind_a_host_is() {
    let mut play = Play::new(HALL);
    play.wait(2);
    let behind = |play: &Play| play.sim.world().status().hosts[0].ticks_behind;
    assert_eq!(behind(&play), Some(0));
    (0..6).for_each(|_| play.sim.pass_time());
    assert!(behind(&play) >= Some(3), "{:?}", behind(&play));
    play.sim.settle();
    assert_eq!(behind(&play), Some(0));
}

#[test]
fn durable_a_pushed_pack_outlasts_a_restart_until_it_is_rolled_back_or_the_files_change() {
    let painted = |paint: &str| pack(&HALL.replace("Old paint", paint)).edition;
    let paint = |play: &mut Play| play.reply("look").lines().nth(1).unwrap().to_owned();
    let mut play = Play::new(HALL);
    assert_eq!(play.sim.intervene(RollBack).unwrap_err(), "This story has had only one pack.");
    play.reply("take bell");
    let refusal = play.sim.push(pack("place.cave = {}").edition).unwrap_err();
    assert!(refusal.starts_with("The old pack plays on"), "{refusal}");

    play.sim.push(painted("Red")).unwrap();
    play.sim.settle();
    restart(&mut play);
    assert_eq!((paint(&mut play), play.sim.world().status().is_pushed), ("Red.".into(), true));
    done(&mut play, RollBack);
    restart(&mut play);
    assert_eq!((paint(&mut play), play.sim.world().status().is_pushed), ("Old paint.".into(), false));
    assert!(play.holds("in(bell, ada)"));

    done(&mut play, RollBack);
    assert_eq!(paint(&mut play), "Red.");
    play.sim.load(painted("Blue")).unwrap();
    assert_eq!(paint(&mut play), "Blue.");

    // Once the files have caught up with a push, they rule again, even if they go back.
    play.sim.push(painted("Green")).unwrap();
    play.sim.load(painted("Green")).unwrap();
    play.sim.load(painted("Blue")).unwrap();
    assert_eq!(paint(&mut play), "Blue.");
    let json = |state| serde_json::to_string(state).unwrap();
    assert!(json(&rebuilt(play.sim.journal())) == json(play.sim.world().state()), "Replayable");
}

#[test]
fn a_muted_player_acts_but_has_no_words_and_a_kicked_one_leaves() {
    let mut play = Play::new(HALL);
    assert_eq!(
        play.sim.intervene(Mute("adda".into())).unwrap_err(),
        "No player is named \"adda\". The only choice is ada."
    );
    done(&mut play, Mute("ada".into()));
    restart(&mut play);
    for line in ["say ring", "emote swears", "ask nan to jump in a lake"] {
        assert_eq!(play.reply(line), "An operator has muted you.", "{line}");
    }
    assert_eq!(play.reply("take bell"), "You take a bell.");
    done(&mut play, Unmute("ada".into()));
    assert_eq!(play.reply("say hello").lines().next(), Some("You say, \"hello\""));

    done(&mut play, Kick("ada".into()));
    assert!(play.wait(0).ends_with("An operator has removed you from the story."));
    assert!(play.story().iter().any(|event| event.act == "leave"));
}

#[test]
fn a_reset_mind_starts_afresh_and_knows_its_surroundings_even_after_a_crash() {
    for crashes in [false, true] {
        let mut play = Play::new(HALL);
        let fear =
            |play: &Play| play.sim.mind("nan").unwrap().offers(play.sim.world().status().tick).mood["fear"];
        let calm = fear(&play);
        play.reply("say boo");
        play.wait(4);
        assert!(fear(&play) > calm + 20, "{} is not above {calm}", fear(&play));
        play.sim.intervene(Reset("nan".into())).unwrap();
        play.sim.run(Party::World);
        if crashes {
            restart(&mut play);
        }
        play.sim.settle();
        assert_eq!(fear(&play), calm);
        let heard = play.reply("say ring") + &play.wait(5);
        assert!(heard.contains("There is the bell."), "{heard}");
    }
}

#[test]
fn replayable_what_comes_out_of_turn_brings_no_timer_forward() {
    let chimes =
        pack("place.hall = {}\ncast.nan = {}\naction.chime = { in = 'hall', every = 1, tell = 'Ding.' }");
    let mut sim = Sim::new(chimes.edition.clone(), lockstep(&chimes, 0, 20, "")).unwrap();
    while sim.world().state().tick.0 < 5 {
        sim.step();
    }
    assert!(sim.take_story().iter().any(|event| event.act == "chime"));
    let (bridge, stale) = (LinkId(1000), command(9, 1, 1, "nod"));
    for message in [
        BridgeToWorld::Hello { name: "late".into() },
        BridgeToWorld::Act(Act { command: stale, manner: "".into(), duration_ms: 0, is_driven: false }),
        BridgeToWorld::EngineRequest {
            ticket: 1,
            sender: "engine".into(),
            number: 0,
            request: EngineRequest::Pause(true),
        },
    ] {
        sim.send(Input::Bridge(bridge, message));
    }
    sim.intervene(Intervention::Revoke("ada-00000000".into())).unwrap();
    sim.run(Party::World);
    assert_eq!(sim.take_story(), []);
}
