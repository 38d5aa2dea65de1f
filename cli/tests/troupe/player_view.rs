//! A player's view: every byte that she is sent, and what a real bridge does for her.

mod oracle;

use std::collections::BTreeSet;

use oracle::Oracle;
use serde_json::{Value, json};
use troupe_authoring::{Request, load};
use troupe_model::protocol::LinkId;
use troupe_model::render::{self, BridgeToRenderer, Hello, Viewpoint};
use troupe_model::{Seed, TimeMode};
use troupe_sim::{Sim, SimOptions};

use crate::harness::{Folder, Troupe, assert_has};
use crate::renderers::Renderer;

/// Stands for Ada where a player is named. She has no link but her renderer's.
const ADA: Option<LinkId> = None;

/// A story in real time, in which Ada plays through a renderer and a watcher looks on.
struct Recording {
    sim: Sim,
    /// The number of the last request from Ada's renderer.
    number: u32,
    own: (LinkId, Oracle),
    /// The watcher's stream is judged as if it were hers, to show that the oracle finds what is there.
    watcher: Option<(LinkId, Oracle)>,
    told: String,
}

impl Recording {
    fn start(world: &str, set: &[&str]) -> Self {
        let set = set.iter().map(|setting| setting.to_string()).collect();
        let pack = load(&Request { set, ..Request::of(world) }).unwrap();
        let mut options = SimOptions::lockstep(1, 0, Default::default());
        (options.world.time_mode, options.world.last_tick) = (TimeMode::RealTime { tick_ms: 1000 }, None);
        // With checkpoints, the journal is kept.
        options.host.checkpoint_ticks = Some(600);
        let mut sim = Sim::new(pack.edition, options).unwrap();
        let [own, watcher] = [Viewpoint::Player, Viewpoint::Whole].map(|viewpoint| {
            (
                sim.render(Hello { performs: vec!["*".into()], viewpoint, ..Hello::default() }),
                Oracle::new("ada"),
            )
        });
        let mut recording = Self { sim, number: 0, own, watcher: Some(watcher), told: String::new() };
        recording.settle();
        recording.request(render::Request::Join { player: "Ada".into(), secret: None });
        recording
    }

    fn request(&mut self, request: render::Request) {
        self.number += 1;
        self.sim.request(self.own.0, self.number, request);
        self.settle();
    }

    fn settle(&mut self) {
        self.sim.settle();
        let own = self.sim.shown(self.own.0).into_iter().map(Result::unwrap);
        let (told, own): (Vec<_>, _) =
            own.partition(|message| matches!(message, BridgeToRenderer::Told { .. }));
        for message in &told {
            if let BridgeToRenderer::Told { text, .. } = message {
                self.told.push_str(text);
            }
        }
        let watched = self
            .watcher
            .as_mut()
            .map(|(link, oracle)| (self.sim.shown(*link).into_iter().map(Result::unwrap).collect(), oracle));
        for (shown, oracle) in std::iter::once((own, &mut self.own.1)).chain(watched) {
            let messages = told.iter().cloned().chain(shown);
            let parts = messages.flat_map(|message| troupe_proto::render::write(&message, 65_535));
            let bytes: Vec<String> = parts.map(|part| serde_json::to_string(&part).unwrap()).collect();
            oracle.check(self.sim.journal(), &bytes);
        }
    }

    /// Types a line as Ada, or as the player on another link.
    fn enter(&mut self, player: Option<LinkId>, line: &str) {
        let Some(player) = player else {
            return self.request(render::Request::Line { player: "ada".into(), text: line.into() });
        };
        self.sim.type_line(player, line);
        self.settle();
    }

    fn wait(&mut self, ticks: u64) {
        let until = self.sim.now_ms() + 1000 * ticks;
        while self.sim.now_ms() < until {
            self.sim.pass_time();
            self.settle();
        }
    }

    /// The watcher's stream must have failed in each of these ways.
    fn dismiss_watcher(&mut self, expected: &[&str]) {
        let (link, oracle) = self.watcher.take().unwrap();
        self.sim.hang_up(link);
        for leak in expected {
            assert!(oracle.leaks.iter().any(|found| found.starts_with(leak)), "no {leak} was found");
        }
    }

    fn check(&self) {
        let Oracle { leaks, gaps, .. } = &self.own.1;
        assert!(leaks.is_empty(), "{} leaks, from {:#?}", leaks.len(), &leaks[..leaks.len().min(8)]);
        assert!(gaps.is_empty(), "{} gaps, from {:#?}", gaps.len(), &gaps[..gaps.len().min(8)]);
    }
}

#[test]
fn an_hour_of_village_sends_a_player_all_that_she_perceives_and_nothing_else() {
    /// A round of the green's four neighbours.
    const ROUND: [&str; 8] = ["north", "south", "east", "west", "west", "east", "south", "north"];
    const LINES: [&str; 6] = ["look", "say Hello!", "hint", "examine knight", "wave", "inventory"];
    let mut village = Recording::start("village", &[]);
    let (bo, mut dice) = (village.sim.join("Bo"), Seed(1).dice("lines"));
    for step in 1..=120 {
        village.wait(30);
        for (player, head_start) in [(ADA, 0), (Some(bo), 2)] {
            village.enter(player, ROUND[(step - 1 + head_start) % ROUND.len()]);
            village.enter(player, LINES[dice.below(LINES.len())]);
        }
        if step == 5 {
            village.dismiss_watcher(&[
                "id: clock_key",
                "fact: in(clock_key, knight)",
                "event:",
                "reason:",
                "mood:",
            ]);
        }
    }
    village.check();
    let Oracle { scene, performances, .. } = &village.own.1;
    let places = scene.values().filter(|entity| entity["kind"] == "place").count();
    assert!(
        village.sim.world().status().tick.0 >= 3600 && places >= 5 && *performances > 300,
        "{places} {performances}"
    );
}

#[test]
fn a_seeker_is_not_sent_where_scout_hides_and_can_find_her() {
    let mut game = Recording::start("playground", &["scout.autonomy=reactive", "tory.autonomy=puppet"]);
    game.enter(ADA, "invite scout to hide and seek");
    game.wait(10);
    assert!(game.own.1.scene.contains_key("scout"));
    game.enter(ADA, "count for scout");
    game.wait(30);
    assert!(!game.own.1.scene.contains_key("scout"));
    let spots = game.own.1.scene.values().filter(|spot| spot["facts"].to_string().contains("cover"));
    for spot in spots.map(|spot| spot["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>() {
        game.enter(ADA, &format!("go to {spot}"));
        game.wait(2);
        if game.own.1.scene.contains_key("scout") {
            game.enter(ADA, "find scout");
            break;
        }
    }
    game.wait(10);
    assert_has(&game.told, "You find Scout");
    game.dismiss_watcher(&["fact: spot(scout, ", "event:"]);
    game.check();
}

/// The entities of the next snapshot or update that has `wanted`.
fn until_shown(renderer: &mut Renderer, wanted: &str) -> Vec<Value> {
    loop {
        let message = renderer.any();
        let entities = ["snapshot", "update"].iter().find_map(|kind| message[kind]["entities"].as_array());
        if let Some(entities) =
            entities.filter(|entities| entities.iter().any(|entity| entity["id"] == wanted))
        {
            return entities.clone();
        }
    }
}

fn places(entities: &[Value]) -> BTreeSet<&str> {
    entities
        .iter()
        .filter(|entity| entity["kind"] == "place")
        .filter_map(|place| place["id"].as_str())
        .collect()
}

#[test]
fn the_pyramid_keeps_its_chamber_and_a_player_keeps_her_places_through_a_restart() {
    let folder = Folder::new();
    let mut troupe = Troupe::start(&folder);
    let join = json!({ "join": { "player": "Ada", "secret": "hers" } });
    let mut ada = Renderer::greet(&troupe, json!({ "view": "player" }));
    assert_eq!(ada.next("snapshot")["entities"], json!([]));
    ada.send(json!({ "finished": { "id": "1" } }));
    assert_eq!(ada.next("warning")["message"], "you drive nobody");
    assert_has(&ada.ask(1, json!({ "inspect": { "character": "harker" } })), "A player's view cannot");
    ada.request(2, join.clone());
    let first = until_shown(&mut ada, "antechamber");
    assert_eq!(
        first.iter().find(|entity| entity["id"] == "antechamber").unwrap()["exits"],
        json!({ "west": "" })
    );
    ada.request(3, json!({ "line": { "player": "Ada", "text": "west" } }));
    until_shown(&mut ada, "rope");
    assert!(
        !["burial_chamber", "scarab", "sarcophagus"].iter().any(|secret| ada.heard.contains(secret)),
        "{}",
        ada.heard
    );

    troupe.process.kill();
    let lock = std::fs::File::open(folder.path("data/world.lock")).unwrap();
    crate::harness::until("the world to stop", || lock.try_lock().ok());
    drop(lock);
    let troupe = Troupe::start(&folder);
    let mut ada = Renderer::greet(&troupe, json!({}));
    assert_eq!(ada.ask(1, join), "");
    assert_eq!(ada.ask(2, json!({ "line": { "player": "Ada", "text": "wave" } })), "");
    while ada.heard.matches("Ada waves").count() == 0 {
        ada.any();
    }
    ada.request(3, json!({ "view": "player" }));
    assert_eq!(places(&until_shown(&mut ada, "antechamber")), ["antechamber", "passage"].into());
    ada.request(4, json!({ "view": "whole" }));
    assert_eq!(places(&until_shown(&mut ada, "scarab")).len(), 3);
}

#[test]
fn a_bystander_is_not_sent_the_words_of_a_whisper() {
    let folder = Folder::new();
    folder.write(
        "hall.toml",
        r#"place.hall = {}
        action.whisper = { typed = "whisper {Words:text}", is = "speech", tell = "{actor} {whisper} something." }"#,
    );
    let troupe = Troupe::start_as(&folder, folder.command(Troupe::ARGS).arg("hall.toml"));
    let mut ada = Renderer::greet(&troupe, json!({ "view": "player", "performs": ["*"] }));
    assert_eq!(ada.ask(1, json!({ "join": { "player": "Ada" } })), "");
    let mut bo = troupe.join("Bo");
    bo.send("whisper swordfish");
    bo.send("say hello");
    while ada.next("perform")["act"] != "say" {}
    assert!(ada.heard.contains(r#""act":"whisper""#) && !ada.heard.contains("swordfish"), "{}", ada.heard);
}
