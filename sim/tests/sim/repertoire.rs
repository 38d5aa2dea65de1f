//! Behaviours in classes: calls, variables, recursion, and what the hierarchy saves.

use troupe_sim::Sim;

use crate::harness::{lockstep, pack};

/// What Nan says under a script, and the warnings.
fn said(tables: &str, script: &str) -> (String, String) {
    let pack = pack(&format!("place.hall = {{}}\n[cast.nan]\npace = 100000\n{tables}"));
    let mut sim = Sim::new(pack.edition.clone(), lockstep(&pack, 1, 40, script)).unwrap();
    sim.settle();
    let story = sim.take_story();
    let own = story.iter().filter(|event| event.actor.as_deref() == Some("nan"));
    (
        own.filter_map(|event| event.words().map(|words| words.as_str())).collect::<Vec<_>>().join(" "),
        sim.take_warnings().join("\n"),
    )
}

#[test]
fn a_behaviour_calls_itself_with_variables_of_its_own_as_far_as_the_limit() {
    let tables = |from| {
        format!(
            r#"
            behaviour.start.do = {{ call = "down", with.N = "{from}" }}
            [cast.nan.behaviour.down]
            takes = "N"
            do = [{{ say = "{{N}}" }}, {{ if = "N > 1", then = [{{ call = "down", with.N = "N - 1" }}, {{ say = "{{N}}" }}] }}]
            "#
        )
    };
    assert_eq!(said(&tables(3), "1 director nan do start"), ("3 2 1 2 3".into(), String::new()));
    let (words, warnings) = said(&tables(99), "1 director nan do start");
    assert_eq!(words.split(' ').count(), 12);
    assert_eq!(
        warnings,
        "script line 1, \"do start\": Nan could not go on, because \"down\" is called more than 12 deep."
    );
}

#[test]
fn a_class_reaches_all_below_it_and_the_mood_chooses() {
    let tables = r#"
        class = { noise = {}, song.is = "noise" }
        behaviour.carol = { is = "song", mood = "cheerful", say = "La." }
        behaviour.dirge = { is = "song", mood = "sad", say = "Woe." }
        behaviour.lament = { is = "dirge", mood = "tired", say = "Alas." }
    "#;
    let script = "1 director nan mood happy 70\n2 director nan do noise\n10 director nan mood happy -70\n11 director nan do noise\n\
        20 director nan mood happy 0\n20 director nan mood peppy -70\n21 director nan do noise";
    assert_eq!(said(tables, script).0, "La. Woe. Alas.");
}

/// A condition that is tried is reported, since it cannot be evaluated.
#[test]
fn nothing_is_tried_below_an_irrelevant_class_or_for_another_event() {
    let tables = |when| {
        format!(
            r#"
            class.swimming = {{ is = "idle", when = "{when}" }}
            behaviour.crawl = {{ is = "swimming", when = "1 // 0 > 1", say = "Splash." }}
            thread.lengths = {{ is = "swimming", when = "2 // 0 > 1", say = "Splash." }}
            response.duck = {{ on = "violence", when = "3 // 0 > 1", say = "Missed." }}
            "#
        )
    };
    let tried = |when, script| {
        [1, 2, 3].map(|n| said(&tables(when), script).1.replace(' ', "").contains(&format!("{n}//0")))
    };
    assert_eq!(tried("tick < 0", "1 ada nod"), [false; 3]);
    assert_eq!(tried("tick < 0", "1 ada kick nan"), [false, false, true]);
    assert_ne!(tried("tick > 0", "1 ada nod"), [false; 3]);
}
