//! The promises that a world and a bridge keep whatever a host sends.

use troupe_body::Bridge;
use troupe_model::protocol::{
    BridgeToHost, BridgeToWorld, HostHello, HostToBridge, HostToWorld, LinkId, PlayerToWorld,
};
use troupe_model::{Act, Command, Ending, Epoch, HostKey, LeasePass, Mood, Seed, Trace};
use troupe_world::{Delivery, Input, State, World};

use crate::harness::{pack, real_time};

const BRIDGE: LinkId = LinkId(100);

/// A world and a bridge. The test is the host, whose number names both its links and its key.
struct Rig {
    world: World,
    bridge: Bridge,
    now_ms: u64,
    story: Vec<String>,
    outcomes: Vec<(u64, Ending)>,
}

pub fn command(host: u8, epoch: u64, number: u64, act: &str) -> Command {
    Command {
        pass: LeasePass { character: "nan".into(), epoch: Epoch(epoch), key: HostKey([host; 16]) },
        number,
        act: act.parse().unwrap(),
        source: "test".into(),
        mood: Mood::new(),
        behaviour: Vec::new(),
        line: "".into(),
        reason: String::new(),
        note: "".into(),
        trace: Trace::default(),
        follows: Trace::default(),
        meaning: None,
        answers: None,
        depth: 0,
        reacts_to: None,
    }
}

impl Rig {
    fn new() -> Self {
        let edition = pack("place.hall = {}\ncast.nan = {}").edition;
        let mut world = World::open(State::default(), edition, real_time(0).world).unwrap();
        let bridge = Bridge::new("rig".into());
        world.handle(Input::Bridge(BRIDGE, bridge.hello()));
        let mut rig = Self { world, bridge, now_ms: 0, story: Vec::new(), outcomes: Vec::new() };
        rig.greet(1);
        rig
    }

    fn greet(&mut self, host: u8) {
        let (link, key) = (LinkId(host.into()), HostKey([host; 16]));
        self.bridge.hear_host(link, HostToBridge::Hello { key }).unwrap();
        let hello = HostHello {
            name: host.to_string(),
            key,
            bridge: "rig".into(),
            brings: Vec::new(),
            takes: Vec::new(),
            only: Vec::new(),
        };
        self.world.handle(Input::Host(link, HostToWorld::Hello(hello)));
        self.pass(0);
    }

    fn send(&mut self, command: Command) {
        let link = LinkId(command.pass.key.0[0].into());
        self.bridge.hear_host(link, HostToBridge::Command(command)).unwrap();
    }

    /// Goes round the bridge's own checks, as a bridge that is behind the times would.
    fn hand_in(&mut self, command: Command) {
        let act = Act { command, manner: "".into(), duration_ms: 0, is_driven: false };
        self.world.handle(Input::Bridge(BRIDGE, BridgeToWorld::Act(act)));
        self.pass(0);
    }

    fn pass(&mut self, ms: u64) {
        for ms in [0, ms, 0] {
            self.now_ms += ms;
            self.bridge.wake(self.now_ms);
            let output = self.bridge.take_output();
            for (_, message) in output.to_hosts {
                if let BridgeToHost::Outcome(outcome) = message {
                    self.outcomes.push((outcome.number, outcome.ending));
                }
            }
            output.to_world.into_iter().for_each(|act| self.world.handle(Input::Bridge(BRIDGE, act)));
            let output = self.world.take_output();
            self.story.extend(output.entries.iter().filter_map(|entry| Some(entry.story()?.text.clone())));
            for (_, delivery) in output.deliveries {
                if let Delivery::Bridge(message) = delivery {
                    self.bridge.hear_world(message, self.now_ms).unwrap();
                }
            }
        }
    }
}

#[test]
fn once_for_an_act_however_late_it_is_retried() {
    let mut rig = Rig::new();
    for number in [1, 1, 2, 1, 2] {
        rig.hand_in(command(1, 1, number, "nod"));
    }
    assert_eq!(rig.story.len(), 2);
    // By the second round, the first receipts have been forgotten.
    for number in (3..=40).chain(1..=40) {
        rig.hand_in(command(1, 1, number, "nod"));
    }
    assert_eq!(rig.story.len(), 40);
}

#[test]
fn once_for_a_line_that_is_resent_on_a_new_link() {
    let mut rig = Rig::new();
    for link in [LinkId(7), LinkId(8)] {
        rig.world.handle(Input::Player(
            link,
            PlayerToWorld::Join { name: "ada".into(), resume_after: None, claim: Default::default() },
        ));
        let line = PlayerToWorld::Line { number: 1, text: "nod".into(), trace: Trace::default() };
        rig.world.handle(Input::Player(link, line));
    }
    rig.pass(0);
    assert_eq!(rig.story, ["Ada arrives.", "Ada nods."]);
}

#[test]
fn fenced_against_a_stale_epoch_or_a_wrong_key() {
    let mut rig = Rig::new();
    rig.greet(2);
    rig.world.handle(Input::Closed(LinkId(1)));
    rig.pass(0);
    for (host, epoch) in [(1, 1), (1, 2), (2, 1)] {
        rig.hand_in(command(host, epoch, 1, "nod"));
        rig.send(command(host, epoch, 1, "nod"));
        rig.pass(5000);
        assert_eq!(std::mem::take(&mut rig.outcomes), [(1, Ending::Fenced)], "host {host}, epoch {epoch}");
    }
    rig.send(command(2, 2, 1, "shrug"));
    rig.pass(5000);
    assert_eq!(rig.story, ["Nan shrugs."]);
}

#[test]
fn a_command_that_overtakes_a_receipt_waits_for_it() {
    let mut rig = Rig::new();
    for (number, act) in [(1, "nod"), (2, "shrug"), (2, "shrug")] {
        rig.send(command(1, 1, number, act));
    }
    rig.pass(0);
    rig.pass(5000);
    assert_eq!(rig.story, ["Nan nods.", "Nan shrugs."]);
    assert_eq!(rig.outcomes, [(1, Ending::CutShort), (2, Ending::Finished)]);
}

#[test]
fn each_command_gets_one_outcome() {
    for seed in 0..20 {
        let (mut rig, mut dice) = (Rig::new(), Seed(seed).dice("commands"));
        for number in 1..=30 {
            let command = command(1, 1, number, ["nod", "go(up)", "juggle"][dice.below(3)]);
            for _ in 0..=dice.below(2) {
                if rig.outcomes.iter().all(|(answered, _)| *answered != number) {
                    rig.send(command.clone());
                    rig.pass(dice.below(1500) as u64);
                }
            }
        }
        rig.pass(5000);
        let numbers: Vec<u64> = rig.outcomes.iter().map(|(number, _)| *number).collect();
        assert_eq!(numbers, (1..=30).collect::<Vec<_>>(), "seed {seed}");
        let done =
            rig.outcomes.iter().filter(|(_, ending)| matches!(ending, Ending::Finished | Ending::CutShort));
        assert_eq!(done.count(), rig.story.len(), "seed {seed}");
    }
}
