//! The lab bench from outside: `why`, saving and forking, `diff`, `replay`, and a study's export.

use serde_json::{Value, json};

use crate::harness::{Folder, Troupe, assert_has, until};
use crate::renderers::Renderer;

const SCRIPT: &str =
    "2 ada ask harker for map\n14 ada hint\n20 ada take unicorn\n40 director harker act curious\n";

/// With the pyramid's first 60 ticks kept in `a`.
fn bench() -> (Folder, String) {
    let folder = Folder::new();
    folder.write("script", SCRIPT);
    let story = folder.output(&["sim", "--ticks=60", "--script=script", "--format=jsonl", "--data=a"]);
    (folder, story)
}

#[test]
fn replayable_when_a_run_is_saved_and_resumed_however_it_was_played() {
    let (folder, whole) = bench();
    assert_eq!(folder.output(&["sim", "--ticks=60", "--script=script", "--format=jsonl"]), whole);
    for (data, how) in [("--data=b", &[][..]), ("--data=c", &["--processes=2"])] {
        let name = &data["--data=".len()..];
        let mut parts =
            folder.output(&[&["sim", "--ticks=2", "--script=script", "--format=jsonl", data], how].concat());
        for ticks in ["--ticks=15", "--ticks=60"] {
            parts += &folder.output(&["sim", "--resume", name, ticks, "--format=jsonl"]);
        }
        assert_eq!((parts, folder.output(&["export", data])), (whole.clone(), whole.clone()));
        assert_has(&folder.output(&["diff", "a", name]), "the same story");
    }
}

#[test]
fn a_run_that_is_killed_is_resumed_to_the_same_bytes() {
    let folder = Folder::new();
    let mut endless = folder.spawn(&["sim", "playground", "--ticks=100000000", "--data=data"]);
    endless.until("some of the story", |run| (run.stdout().lines().count() > 50).then_some(()));
    endless.kill();
    let ticks = format!("--ticks={}", folder.journal().state(true).unwrap().tick.0 + 50);
    folder.output(&["sim", "--resume=data", &ticks]);
    assert!(
        folder.output(&["export", "--data=data", "--format=text"])
            == folder.output(&["sim", "playground", &ticks])
    );
}

#[test]
fn a_fork_keeps_the_earlier_overrides_and_diff_says_why_it_parts() {
    let folder = Folder::new();
    let original = folder.output(&["sim", "roommates", "--ticks=90", "--set=jack.norm.happy=30", "--data=a"]);
    folder.output(&["sim", "--fork=a", "--at=20", "--set=steve.stance=rude", "--data=b"]);
    assert_eq!(folder.output(&["export", "--data=a", "--format=text"]), original);
    let mut diff = folder.spawn(&["diff", "a", "b"]);
    assert_eq!(diff.finish(), Some(1));
    for part in [
        "They part at tick",
        "cast.steve.stance, from tick 21: not set in A, \"rude\" in B",
        "In A. Tick",
        "social.barge_ahead",
    ] {
        assert_has(&diff.stdout(), part);
    }
    assert!(!diff.stdout().contains("cast.jack.norm"));

    let mut as_json = folder.spawn(&["diff", "a", "b", "--json"]);
    assert_eq!(as_json.finish(), Some(1));
    let found: Value = serde_json::from_str(&as_json.stdout()).unwrap();
    let cause = json!({ "what": "cast.steve.stance, from tick 21", "a": "not set", "b": "\"rude\"" });
    assert_eq!((&found["same"], &found["causes"]), (&json!(false), &json!([cause])));
    assert_has(&diff.stdout(), &format!("at tick {}, after {} events", found["tick"], found["shared"]));
    assert_eq!(found["context"][2]["seq"], found["shared"]);
    assert_has(&diff.stdout(), found["next"]["b"]["text"].as_str().unwrap());
    assert_eq!(found["minds"][0]["character"], "steve");
    assert_has(found["minds"][0]["why"]["b"].as_str().unwrap(), "social.barge_ahead");
    let same: Value = serde_json::from_str(&folder.output(&["diff", "a", "a", "--json"])).unwrap();
    assert_eq!((&same["same"], &same["tick"], &same["minds"]), (&json!(true), &Value::Null, &json!([])));
}

#[test]
fn why_says_the_same_of_a_stored_run_and_of_one_that_it_simulates() {
    let (folder, _) = bench();
    let stored = folder.output(&["why", "Harker", "--data=a", "--tick=0..20"]);
    assert_eq!(folder.output(&["why", "harker", "pyramid", "--script=script", "--tick=0..20"]), stored);
    for part in [
        "Tick 3: Harker gives Ada",
        "Energy ",
        "Behind it: event 2 at tick 2: Ada asks Harker",
        "pyramid/world.toml:",
    ] {
        assert_has(&stored, part);
    }
    let mind: Value = serde_json::from_str(&folder.output(&["why", "harker", "--data=a", "--json"])).unwrap();
    assert_eq!((&mind["tick"], &mind["constraints"][0]["text"]), (&json!(60), &json!("act curious")));
}

#[test]
fn a_wrong_name_path_or_tick_is_reported_before_anything_is_run_or_written() {
    let (folder, _) = bench();
    folder.write("early", "5 ada wave");
    folder.write("ned.toml", "character = 'ned'");
    folder.output(&["sim", "--fork=a", "--at=20", "--with=ned.toml", "--data=joined"]);
    folder.write("hall.toml", "place.hall = {}\ncast.nan = {}");
    folder.output(&["sim", "hall.toml", "--ticks=5", "--data=hall"]);
    folder.write("hall.toml", "place.hall = {}\ncast.nan.pace = 3");
    for (args, named) in [
        ("why harkr --data=a", "harker"),
        ("why harkr pyramid --tick=999999999", "harker"),
        ("why harker pyramid", "--tick"),
        ("why harker --data=a --tick=61", "ends at tick 60"),
        ("why harker --data=a --tick=9..3", "range"),
        ("why harker --data=a --not=hand_ovr", "hand_over"),
        ("why harker --data=nowhere", "nowhere"),
        ("sim --resume=nowhere", "nowhere"),
        ("sim --resume=a --ticks=60", "reached tick 60"),
        ("sim --resume=a --set=harker.pace=3", "--set"),
        ("sim --resume=a --script=early", "line 1 is at tick 5"),
        ("sim --fork=a --at=61 --data=new", "ends at tick 60"),
        ("sim --fork=a --at=9 --set=harker.nrom.fear=0 --data=new", "norm"),
        ("sim --fork=a --data=a", "a story here already"),
        ("sim --fork=a museum --data=new", "another world"),
        ("sim --resume=a/journal.sqlite", "backup"),
        ("why ned --data=joined --tick=5", "not in the story at tick 5"),
        ("sim --fork=hall --set=nan.pace=9 --data=new", "has changed since"),
        ("sim --mind=harkr=true --data=new", "harker"),
        ("sim --mind=harker --data=new", "NAME=COMMAND"),
        ("sim --mind=harker=./no-such-program --data=new", "no-such-program"),
        ("diff a nowhere", "nowhere"),
        ("replay a --from=61", "ends at tick 60"),
        ("replay a --speed=0", "--speed"),
    ] {
        assert_has(&folder.refusal(2, &args.split(' ').collect::<Vec<_>>()), named);
    }
    assert!(!folder.path("new").exists() && !folder.path("nowhere").exists());
}

#[test]
fn a_running_world_is_asked_why_and_its_export_has_times_reasons_and_refusals() {
    let folder = Folder::new();
    let troupe = Troupe::start(&folder);
    let mut ada = troupe.join("Ada");
    ada.send("take unicorn");
    ada.ask("ask harker for map", "Harker gives you");
    let bridge = format!("--bridge={}", troupe.roster.bridge);
    // Its host may hear of the act a moment after the player does.
    let said = until("the decision", || {
        Some(folder.output(&["why", "harker", &bridge, "--last=4"]))
            .filter(|said| said.contains("Harker gives Ada"))
    });
    assert_has(&said, "library/stock.toml:");
    assert_has(&folder.output(&["why", "harker", &bridge, "--not=shrug_off"]), "no such event is waiting");
    assert_has(&folder.refusal(1, &["why", "harkr", &bridge]), "harker");

    let lines = |args: &[&str]| -> Vec<Value> {
        folder
            .output(&[&["export", "--data=data"], args].concat())
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    };
    let gift = lines(&[]).into_iter().find(|line| line["act"] == "give").unwrap();
    let (reason, logic) = troupe_model::reason::split(gift["reason"].as_str().unwrap());
    assert_has(&said, &format!("Reason: {reason}\n        Logic: {}", logic.unwrap()));
    let refused = lines(&["--full"]).into_iter().find(|line| line["aside"] == "refused").unwrap();
    assert_eq!((&refused["actor"], &refused["command"]), (&json!("ada"), &json!("take unicorn")));
    let times = [&refused, &gift].map(|line| line["time"].as_str().unwrap().to_string());
    assert!(times.is_sorted() && times[0].as_str() > "2025" && times[0].ends_with('Z'), "{times:?}");
    assert_has(&folder.output(&["why", "harker", "--data=data", "--last=1"]), "Harker");
    assert_has(
        &folder.output(&["why", "harker", "--data=data", &format!("--tick={}", gift["tick"])]),
        reason,
    );
    assert_has(&folder.refusal(2, &["sim", "--fork=data"]), "not a lockstep run");
}

#[test]
fn a_replay_tells_the_stored_story_and_can_be_moved_along_and_asked_why() {
    let (folder, _) = bench();
    let story = folder.output(&["export", "--data=a", "--format=text"]);
    assert_eq!(folder.output(&["replay", "a"]), story);

    let mut replay = folder.spawn(&["replay", "a", "--stage", "--web=127.0.0.1:0", "--speed=16"]);
    let web = replay.until("its address", |replay| {
        Some(replay.stdout().split_once("http://")?.1.split_once('/')?.0.to_string())
    });
    let mut stage = Renderer::greet_at(&web, json!({ "engine": true }));
    assert_eq!(stage.next("timeline"), json!({ "tick": "0", "first": "0", "last": "60" }));
    assert_has(&stage.ask(1, json!({ "join": { "player": "Bo" } })), "replay");
    assert_has(&stage.ask(2, json!({ "seek": { "tick": "61" } })), "ends at tick 60");
    stage.send(json!({ "request": { "number": 3, "pause": { "paused": false } } }));
    for line in story.lines() {
        assert_eq!(stage.next("perform")["text"], line.split_once("] ").unwrap().1);
    }
    assert_eq!(stage.next("paused")["paused"], true);

    // Back to just before the map changes hands.
    stage.send(json!({ "request": { "number": 4, "seek": { "tick": "3" } } }));
    let snapshot = stage.next("snapshot");
    let map = snapshot["entities"].as_array().unwrap().iter().find(|entity| entity["id"] == "map").unwrap();
    assert_eq!(map["holder"], "harker");
    stage.send(json!({ "request": { "number": 5, "step": {} } }));
    let gift = stage.next("perform");
    stage.send(json!({ "request": { "number": 6, "inspect": { "character": "harker" } } }));
    let mind: Value = serde_json::from_str(stage.next("inspected")["json"].as_str().unwrap()).unwrap();
    let decision = mind["decisions"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&gift["act"], gift["id"].as_str().unwrap()),
        (&json!("give"), &*decision["position"].to_string())
    );
    assert_eq!(
        gift["reason"],
        decision["candidates"][decision["winner"].as_u64().unwrap() as usize]["reason"]
    );
}
