//! `troupe ask`, `why --belief` and `verify --grounded`, from outside.

use serde_json::{Value, json};

use crate::harness::{Folder, Troupe, assert_has, until};
use crate::release::released;

const HAMLET: &str = r#"
start = "yard"
place = { yard.exits.east = "shop", shop.exits.west = "yard" }
cast = { nan = { name = "Nan", in = "yard" }, tom = { name = "Tom", in = "shop" } }
stock.voice.idle = "*hums"
stock.behaviour.natter = { is = "impulse", when = "nonvar(Who), type(Who, character), not engaged(Who), not invited(_, _, _)", rest = 120, do = { call = "invite" } }
action.smash = { typed = "break the window", is = "shameful", tell = "{actor} {break} the window." }
"#;

const QUESTION: &str = "who broke the window?";

fn hamlet() -> Folder {
    let folder = Folder::new();
    folder.write("hamlet/world.toml", HAMLET);
    folder.write("script", "5 ada break the window\n20 director nan go shop\n");
    folder
}

fn answer(folder: &Folder, args: &[&str]) -> Value {
    serde_json::from_str(&folder.output(&[&["ask", "--json"], args].concat())).unwrap()
}

#[test]
fn a_stored_run_is_asked_traced_and_checked_and_stays_as_it_was() {
    let folder = hamlet();
    folder.output(&["sim", "hamlet", "--ticks=280", "--script=script", "--data=a"]);
    let story = folder.output(&["export", "--data=a", "--full"]);

    let told = answer(&folder, &["Tom", QUESTION, "--data=a"]);
    assert_eq!((&told["knows"], &told["chain"]), (&json!(true), &json!(["nan"])), "{told}");
    assert_eq!(answer(&folder, &["tom", QUESTION, "hamlet", "--script=script", "--tick=280"]), told);
    for (who, knows) in [("nan", true), ("tom", false)] {
        let early = answer(&folder, &[who, QUESTION, "--data=a", "--tick=10"]);
        assert_eq!((&early["knows"], &early["chain"]), (&json!(knows), &json!([])), "{early}");
    }
    let traced = folder.output(&["why", "tom", "--data=a", "--belief=window"]);
    for part in [
        "\"Ada broke the window.\"\n  Tom was told by Nan at tick ",
        "Nan witnessed it at tick 5 in the yard",
    ] {
        assert_has(&traced, part);
    }
    assert_has(&folder.refusal(1, &["why", "tom", "--data=a", "--belief=dragon"]), "no belief");
    assert_has(&folder.refusal(2, &["ask", "tom", " ", "--data=a"]), "empty");
    assert_has(&folder.refusal(2, &["ask", "tim", QUESTION, "--data=a"]), "tom");
    assert_has(&folder.output(&["verify", "--data=a", "--grounded"]), "Ungrounded: 0.");
    assert_has(&folder.output(&["character", "export", "tom", "--data=a"]), "teller = \"nan\"");
    assert_eq!(folder.output(&["export", "--data=a", "--full"]), story);
}

#[test]
fn a_measure_reads_what_minds_remember() {
    let folder = hamlet();
    folder.write(
        "trial.toml",
        "world = 'hamlet'\nticks = 280\nseeds = 1\ncondition.only.script = 'script'\n\
         measure.knowers.end = 'count(believes(_, did(ada, smash)), Value)'\n\
         measure.hearers.end = 'count(heard_of(_, ada, nan), Value)'",
    );
    folder.output(&["experiment", "trial.toml"]);
    let rows = std::fs::read_to_string(folder.path("trial-results/results.jsonl")).unwrap();
    let values =
        rows.lines().map(|row| serde_json::from_str::<Value>(row).unwrap()["value"].as_f64().unwrap());
    assert_eq!(Vec::from_iter(values), [2.0, 1.0]);
}

#[test]
fn a_running_world_is_asked() {
    let folder = Folder::new();
    let troupe = Troupe::start(&folder);
    troupe.join("Ada").ask("ask harker for map", "Harker gives you");
    let bridge = format!("--bridge={}", troupe.roster.bridge);
    let said = until("the memory", || {
        Some(answer(&folder, &["harker", "what happened?", &bridge])).filter(|said| said["knows"] == true)
    });
    assert_has(said["text"].as_str().unwrap(), "map");
    // The mind must ask the world what is known of the pyramid.
    assert_eq!(answer(&folder, &["harker", "tell me about the pyramid", &bridge])["knows"], true);
    assert_has(
        &folder.refusal(1, &["ask", "harker", "hello", "--as=nobody", &bridge]),
        "No character or player",
    );
}

#[test]
fn a_released_mind_starts_with_no_episodes_and_loses_nothing_else() {
    let folder = released();
    let store = troupe_store::Location::Folder(folder.path("lesson"));
    let checkpoint =
        troupe_world_service::Journal::open(&store).unwrap().checkpoint(&"trainee".into()).unwrap().unwrap();
    let definitions = std::sync::Arc::new(troupe_model::Definitions::default());
    let blank = troupe_model::SpecJson("{}".into());
    let persona = troupe_mind::MindFormat::standard().load(&definitions, &blank, None).unwrap();
    let faculties = troupe_mind::faculty::standard();
    let mut mind =
        troupe_mind::Mind::new("trainee".into(), definitions, persona, troupe_model::Seed(0), faculties);
    mind.restore(&checkpoint.data).unwrap();
    let [old, new] = [checkpoint.data.to_vec(), mind.checkpoint().unwrap()]
        .map(|data| serde_json::from_slice::<Value>(&data).unwrap()["sections"].clone());
    assert_eq!((&new["episodes"], &new["bonds"]), (&Value::Null, &Value::Null));
    for name in ["beliefs", "affect", "history", "constraints", "places", "ledger"] {
        assert!(
            old[name].is_array() && is_kept(&old[name], &new[name]),
            "{name}: {} became {}",
            old[name],
            new[name]
        );
    }
}

/// Whether `new` has every value that `old` has.
fn is_kept(old: &Value, new: &Value) -> bool {
    match old {
        Value::Object(fields) => fields.iter().all(|(key, value)| is_kept(value, &new[key])),
        Value::Array(items) => items.iter().enumerate().all(|(at, item)| is_kept(item, &new[at])),
        _ => old.is_null() || old == new,
    }
}
