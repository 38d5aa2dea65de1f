//! The paper's example: what the trainee learns, and what he then does.

use std::collections::BTreeSet;

use troupe_authoring::{Request, load};
use troupe_logic::Term;

use crate::harness::{check_replayable, deeds, duties, played};

/// The six rules of "The Virtual Apprentice", section 5.
const RULES: [&str; 6] = [
    "mail_to_prof_a(A) :- inside(A, office_1), inside(A, B), type(A, mail), type(B, container), colour(B, red)",
    "mail_to_prof_b(A) :- inside(A, office_1), inside(A, B), type(A, mail), type(B, container), colour(B, green)",
    "ready_for_transfer(A) :- inside(A, hallway_1), above(A, B), type(B, table), colour(B, cyan)",
    "ready_for_post(A) :- inside(A, hallway_1), above(A, B), type(B, table), colour(B, yellow)",
    "item_left_in_classroom(A) :- inside(A, classroom), not type(A, whiteboard), not type(A, lecture_desk), not type(A, student_chair)",
    "need_watering(A) :- type(A, plant), colour(A, yellow)",
];

/// With its variables named A, B and so on.
fn lettered(rule: &str) -> String {
    let rule: Term = rule.parse().unwrap();
    let names = rule.variables();
    let letter = |part: &Term| {
        Some(Term::var(["A", "B", "C"][names.iter().position(|name| Term::var(name) == *part)?]))
    };
    rule.replaced(&letter).to_string()
}

#[test]
fn the_trainee_learns_the_six_rules_and_only_then_does_each_duty_on_new_things() {
    let school = load(&Request::of("school")).unwrap();
    for seed in 1..=4 {
        // Wilf does the rounds too, and can be first to the classroom many times running.
        let (sim, story) = played(&school, seed, 2600, "");
        let duties = duties(&sim, "trainee");
        let learned: BTreeSet<String> = duties.values().map(|duty| lettered(&duty.theory)).collect();
        assert_eq!(learned, RULES.map(String::from).into(), "seed {seed}");

        let own: Vec<_> = story.iter().filter(|event| event.actor.as_deref() == Some("trainee")).collect();
        for (concept, duty) in &duties {
            let lesson = own
                .iter()
                .find(|event| event.act == "learn" && event.args[0].as_atom() == Some(concept))
                .unwrap();
            let taught = duty.taught.as_ref().unwrap();
            assert!(taught.proof[0] == format!("{concept}({})", taught.example) && taught.proof.len() > 2);

            // Whatever proposed it, the last act of each duty is its own.
            let ends = |event: &&&std::sync::Arc<troupe_model::Event>| match (
                concept.as_str(),
                event.act.as_str(),
                event.ids().last(),
            ) {
                ("need_watering", "water", _) | ("ready_for_post", "pin", _) => true,
                ("mail_to_prof_a", "put", Some(into)) => into == "letterbox_a",
                ("mail_to_prof_b", "put", Some(into)) => into == "letterbox_b",
                ("ready_for_transfer", "put", Some(into)) => into.ends_with("_tray"),
                ("item_left_in_classroom", "put", Some(into)) => into == "lost_property",
                _ => false,
            };
            let done: Vec<_> = own.iter().filter(ends).collect();
            assert!(
                done.iter().all(|event| event.seq > lesson.seq && event.source == "duty"),
                "seed {seed}: {concept}"
            );
            assert!(done.iter().any(|event| event.ids()[0] != *taught.example), "seed {seed}: {concept}");
        }
        assert_eq!(deeds(&story, "trainee", &["refill"]), [""; 0]);
        assert!(!deeds(&story, "administrator", &["refill"]).is_empty());
    }
}

#[test]
fn replayable_in_the_middle_of_lessons() {
    let school = load(&Request::of("school")).unwrap();
    for seed in 1..=2 {
        let (_, story) = check_replayable(&school, seed, 130, "");
        assert!(story.iter().any(|line| line.contains(r#""act":"learn""#)));
    }
}
