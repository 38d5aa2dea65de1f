//! `troupe bench`: that it measures, and what it leaves behind. Nothing here depends on how fast it is.

use serde_json::Value;

use crate::harness::{Folder, assert_has};

const SMALL: [&str; 7] = ["bench", "--minds", "100", "--seconds", "1", "--events", "200"];

fn measured(names: &[&str]) -> Value {
    let folder = Folder::new();
    // The services are measured with their defaults, whatever is lying about.
    folder.write("troupe.toml", "nonsense");
    let report: Value = serde_json::from_str(&folder.output(&[&SMALL, names, &["--json"]].concat())).unwrap();
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
    assert_eq!(report["measures"].as_object().unwrap().len(), names.len());
    report["measures"].clone()
}

#[test]
fn crowds_are_questioned_on_schedule_and_their_answers_are_found() {
    let figures = measured(&["crowd"]);
    assert_eq!((&figures["crowd"]["minds"], &figures["crowd"]["questions"]), (&100.into(), &100.into()));
    assert!(figures["crowd"]["answered"].as_u64() > Some(0), "{figures}");
}

#[test]
fn it_counts_decisions_commands_directions_and_events() {
    let figures = measured(&["decisions", "telnet", "direction", "journal"]);
    assert!(figures["decisions"]["decisions"].as_u64() >= Some(10 * 5), "{figures}");
    assert!(figures["telnet"]["commands"].as_u64() >= Some(1), "{figures}");
    assert!(figures["direction"]["times_floor"].as_f64() > Some(0.0), "{figures}");
    assert_eq!(figures["journal"]["events"], 200);
}

#[test]
fn it_prints_a_table_and_refuses_what_it_cannot_do() {
    let folder = Folder::new();
    assert_has(&folder.output(&[&SMALL[..], &["decisions"]].concat()), "        10  minds\n");
    assert_has(&folder.refusal(2, &["bench", "telnt"]), "telnet");
    assert_has(&folder.refusal(2, &["bench", "--scratch", "nowhere"]), "in nowhere: there is no such folder");
}
