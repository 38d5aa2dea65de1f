//! A lesson carries whatever its pupil needs, and is given again once it no longer holds.

use std::sync::Arc;

use troupe_authoring::character::Character;
use troupe_authoring::{LoadedPack, Request, load};
use troupe_diagnostics::Code;
use troupe_model::Event;
use troupe_sim::Sim;

use crate::harness::{
    Play, check_replayable, deeds, duties, folder, lockstep, pack, played, real_time, try_load,
};

/// Four rooms in a row. Ann and her pupil are in the first, and the crate is in the last.
const GALLERY: &str = r#"
    id = "gallery"
    start = "lobby"
    place.lobby.exits.east = "hall"
    place.hall.exits = { west = "lobby", east = "annex" }
    place.annex.exits = { west = "hall", east = "store" }
    place.store.exits.west = "annex"
    class = { vase = {}, bust.is = "fixture" }
    thing.urn = { is = "vase", in = "lobby", facts = "chipped" }
    thing.crate = { is = ["container", "fixture"], in = "store", name = "tea chest" }
    thing.plato = { is = "bust", in = "lobby", facts = "dusty" }
    thing.zeno = { is = "bust", in = "lobby", facts = "dusty" }
    action.dust = { typed = "dust {Thing:thing}", then = "not dusty(Thing)", tell = "{actor} {dust} {Thing}." }
    action.settle = { when = "type(Bust, bust), not dusty(Bust)", after = 30, then = "dusty(Bust)" }
    cast.ann.role = "keeper"
    cast.pip.role = "trainee"
    stock.voice.idle = []
"#;

const DUSTY: &str = "job(X) :- type(X, bust), dusty(X).";

/// A key for a duty, by which Ann leaves it to her pupil once she has taught it.
const HANDS_OVER: &str = "when = 'role(Me, trainee) ; not was_taught(_, job, Me)'";

/// The gallery, with Ann's one duty.
fn gallery(theory: &str, steps: &str, more: &str) -> String {
    format!(
        "{GALLERY}\ncast.ann.duty.job = {{ role = 'keeper', rest = 20, theory = '{theory}', do = {steps} }}\n{more}"
    )
}

fn rule(sim: &Sim, who: &str) -> String {
    duties(sim, who).get("job").map(|duty| duty.theory.clone()).unwrap_or_default()
}

fn count(story: &[Arc<Event>], act: &str) -> usize {
    story.iter().filter(|event| event.act == act).count()
}

#[test]
fn a_lesson_tells_of_a_container_several_rooms_away_and_of_the_way_there() {
    let theory = "job(X) :- type(X, vase), outside(X, crate).";
    for steps in [
        "['take {Thing}', { go = 'crate' }, 'put {Thing} in crate'], rounds = true",
        "['take {Thing}', { go = 'crate' }, 'put {Thing} in crate']",
    ] {
        for seed in 1..=3 {
            let (sim, story) =
                played(&pack(&gallery(theory, &format!("{steps}, {HANDS_OVER}"), "")), seed, 400, "");
            assert_eq!(
                (rule(&sim, "pip").as_str(), count(&story, "teach")),
                (theory, 1),
                "{steps}, seed {seed}"
            );
            let said = &story.iter().find(|event| event.act == "learn").unwrap().text;
            assert!(said.contains("outside the tea chest"), "{said}");
            assert_eq!(deeds(&story, "pip", &["put"]), ["put(urn, crate)"], "{steps}, seed {seed}");
        }
    }
}

#[test]
fn a_job_goes_to_a_tool_a_container_or_a_person_that_its_steps_only_name() {
    let more = "thing.rag.in = 'annex'\ncast.cy.in = 'store'\ncast.ann.facts = 'apprenticed(nobody)'";
    let vase = "job(X) :- type(X, vase), in(X, lobby).";
    let cases = [
        (vase, "['take {Thing}', 'put {Thing} in crate']", vec!["take(urn, lobby)", "put(urn, crate)"]),
        (vase, "['take {Thing}', 'give {Thing} to cy']", vec!["take(urn, lobby)", "give(urn, cy)"]),
        (DUSTY, "['take rag', 'dust {Thing}']", vec!["take(rag, annex)", "dust(plato)", "dust(zeno)"]),
    ];
    for (theory, steps, expected) in cases {
        let world = try_load(&[("world.toml", gallery(theory, steps, more))], &["pip.role=[]"]).unwrap();
        let done = deeds(&played(&world, 1, 200, "").1, "ann", &["take", "put", "give", "dust"]);
        assert_eq!(done[..expected.len().min(done.len())], expected, "{steps}");
    }
}

#[test]
fn a_character_with_no_rounds_goes_back_to_where_it_found_the_job() {
    let world = gallery("job(X) :- type(X, vase).", "['take {Thing}', 'put {Thing} in crate']", "");
    let (_, story) = played(&try_load(&[("world.toml", world)], &["pip.role=[]"]).unwrap(), 1, 100, "");
    assert_eq!(
        deeds(&story, "ann", &["put", "go"])[3..],
        ["put(urn, crate)", "go(west, annex)", "go(west, hall)", "go(west, lobby)"]
    );
}

#[test]
fn a_rule_may_rest_on_something_that_only_the_teacher_has_seen() {
    let theory = "job(X) :- type(X, bust), dusty(X), type(Y, vase), wrapped(Y).";
    let more = "thing.ewer = { is = 'vase', in = 'hall', facts = 'wrapped' }\ncast.ann.in = 'hall'";
    let (sim, story) =
        played(&pack(&gallery(theory, "'dust {Thing}'", more)), 1, 120, "2 director ann go lobby");
    assert_eq!((rule(&sim, "pip").as_str(), count(&story, "teach")), (theory, 1));
    assert!(!deeds(&story, "pip", &["dust"]).is_empty());
}

#[test]
fn a_teacher_goes_back_for_a_pupil_who_was_left_behind() {
    let world = gallery(
        "job(X) :- type(X, vase), in(X, annex).",
        &format!("['take {{Thing}}'], rounds = true, {HANDS_OVER}"),
        "",
    );
    let world = try_load(&[("world.toml", world)], &["thing.urn.in=annex"]).unwrap();
    let (_, calm) = played(&world, 1, 200, "");
    let summoned = calm.iter().find(|event| event.act == "usher").unwrap().tick.0;
    let (sim, story) = played(&world, 1, 300, &format!("{summoned} director pip autonomy puppet for 45"));
    assert_eq!(deeds(&story, "ann", &["usher", "teach"]).len(), 3);
    assert_eq!((rule(&sim, "pip").is_empty(), deeds(&story, "pip", &["take"]).len()), (false, 1));
    check_replayable(&world, 2, 130, "");
}

#[test]
fn a_lesson_that_cannot_succeed_is_given_up_and_explained() {
    let world =
        pack(&gallery("job(X) :- type(X, bust), fear > 20.", "'dust {Thing}'", "cast.ann.norm.fear = 60"));
    assert!(
        matches!(world.doubts.as_ref().unwrap().diagnostics(), [only] if only.mistake.code == Code::Unlearnable)
    );
    let mut sim = Sim::new(world.edition.clone(), lockstep(&world, 1, 700, "")).unwrap();
    sim.settle();
    let (story, warnings) = (sim.take_story(), sim.take_warnings());
    assert_eq!([count(&story, "teach"), count(&story, "despair_of")], [3, 1]);
    assert!(
        matches!(&warnings[..], [only] if only.contains("ann gives up teaching job to pip")),
        "{warnings:?}"
    );

    let absent =
        try_load(&[("world.toml", gallery(DUSTY, "'dust {Thing}'", ""))], &["pip.autonomy=puppet"]).unwrap();
    let (_, story) = played(&absent, 1, 700, "");
    assert_eq!([count(&story, "teach"), count(&story, "despair_of")], [3, 1]);
}

#[test]
fn a_guest_learns_what_was_meant() {
    let cases = [
        (DUSTY, "'dust {Thing}'", "", DUSTY),
        // A fact under `not`, or about nothing, is not frozen as it was during the lesson.
        ("job(X) :- dusty(X), not chipped(X), quiet.", "'dust {Thing}'", "facts = 'quiet'", ""),
        (
            "job(X) :- dusty(X).",
            "'dust {Thing}', ranges.X = 'bust'",
            "",
            "job(X) :- dusty(X), type(X, bust).",
        ),
        (
            "job(X) :- grubby(X).\\ngrubby(X) :- dusty(X).",
            "'dust {Thing}'",
            "cast.ann.operational = 'grubby/1'",
            "",
        ),
        (
            DUSTY,
            "[{ call = 'tut' }, { call = 'spruce' }]",
            "cast.ann.voice.tut = 'Look at {Thing}!'\ncast.ann.behaviour.spruce = { when = 'dusty(Thing)', do = 'dust {Thing}' }",
            DUSTY,
        ),
    ];
    for (theory, steps, more, expected) in cases {
        let folder = folder(&[(
            "world.toml",
            gallery(&theory.replace("\\n", " "), &format!("{steps}, {HANDS_OVER}"), more),
        )]);
        let set = ["harker.role=trainee", "pip.role=[]"].map(String::from).into();
        let world =
            load(&Request { with: vec!["harker".into()], set, ..Request::of(folder.path()) }).unwrap();
        assert!(world.doubts.is_none(), "{}", world.doubts.unwrap());
        let (sim, story) = played(&world, 1, 200, "");
        let expected = if expected.is_empty() { theory.replace("\\n", "\n") } else { expected.into() };
        assert_eq!(rule(&sim, "harker"), expected);
        let dusted = deeds(&story, "harker", &["dust"]);
        assert!(
            dusted.contains(&"dust(plato)".into()) && dusted.contains(&"dust(zeno)".into()),
            "{theory}: {dusted:?}"
        );
        let tuts = |event: &Arc<Event>| {
            event.actor.as_deref() == Some("harker") && event.text.contains("Look at the zeno!")
        };
        assert_eq!(story.iter().any(tuts), steps.contains("tut"));
    }
}

#[test]
fn a_lesson_passes_on_facts_that_only_the_teacher_was_given() {
    let more = "predicate.precious = 1\ncast.ann.knows.facts = ['precious(plato)', 'precious(zeno)']";
    let (sim, story) = played(
        &pack(&gallery("job(X) :- precious(X), dusty(X).", &format!("'dust {{Thing}}', {HANDS_OVER}"), more)),
        1,
        200,
        "",
    );
    assert_eq!(rule(&sim, "pip"), "job(X) :- precious(X), dusty(X).\nprecious(plato).\nprecious(zeno).");
    let dusted = deeds(&story, "pip", &["dust"]);
    assert!(["plato", "zeno"].iter().all(|thing| dusted.contains(&format!("dust({thing})"))), "{dusted:?}");
}

#[test]
fn each_case_of_a_concept_gets_a_lesson() {
    let theory = "job(X) :- type(X, bust), dusty(X). job(X) :- type(X, vase), chipped(X).";
    let world = pack(&gallery(theory, "'dust {Thing}'", ""));
    let (sim, story) = played(&world, 1, 400, "");
    assert_eq!((rule(&sim, "pip").lines().count(), count(&story, "teach")), (2, 2));
    let dusted = deeds(&story, "pip", &["dust"]);
    assert!(["urn", "plato"].iter().all(|thing| dusted.contains(&format!("dust({thing})"))), "{dusted:?}");
}

fn taught(world: &str) -> Play {
    let mut play = Play::with(&pack(world), real_time(1), &[]);
    play.wait(60);
    assert!(play.holds("was_taught(pip, job, ann)") && play.sim.take_warnings().is_empty());
    play
}

#[test]
fn an_edit_that_removes_what_a_lesson_named_warns_and_the_duty_is_taught_afresh() {
    let theory = "job(X) :- in(X, lobby), type(X, bust), dusty(X).";
    let world = gallery(theory, "['dust {Thing}', 'touch urn']", "");
    let renamings = [
        ("lobby", "foyer"),
        ("urn", "jar"),
        ("bust", "head"),
        ("dusty", "grimy"),
        ("action.dust", "action.wipe"),
        ("job", "chore"),
    ];
    for (old, new) in renamings {
        let mut play = taught(&world);
        play.sim.load(pack(&world.replace(old, new)).edition).unwrap();
        let edited = play.story().len();
        play.wait(200);
        let (warnings, name) = (play.sim.take_warnings(), old.trim_start_matches("action."));
        let is_named = |warning: &&String| {
            warning.contains("what a lesson used") && warning.contains(&format!("\"{name}\""))
        };
        assert_eq!(warnings.iter().filter(is_named).count(), 1, "{old}: {warnings:?}");
        let (story, duties) = (&play.story()[edited..], duties(&play.sim, "pip"));
        assert_eq!(
            Vec::from_iter(duties.values().map(|duty| duty.theory.clone())),
            [theory.replace(old, new)]
        );
        let relearned = story.iter().position(|event| event.act == "learn").unwrap();
        assert!(!deeds(&story[relearned..], "pip", &["dust", "wipe"]).is_empty(), "{old}");
        assert_eq!(count(story, "teach"), 1, "{old}");
    }

    let mut play = taught(&world);
    play.sim.load(pack(&world.replace("annex", "wing")).edition).unwrap();
    play.wait(100);
    assert_eq!((play.sim.take_warnings().len(), count(&play.story(), "teach")), (0, 1));
}

#[test]
fn a_lesson_from_another_world_that_does_not_fit_gives_way_to_one_that_does() {
    let world = gallery(DUSTY, "'dust {Thing}'", "cast.ann.status = 5");
    let mut character = Character::default();
    character.inside = taught(&world).sim.mind("pip").unwrap().export(character.inside);
    let elsewhere = world.replace("bust", "head").replace("ann.", "bea.").replace("status = 5", "status = 1");
    let files = [("world.toml", elsewhere), ("pip.toml", character.to_toml(&"pip".into()).unwrap())];
    let elsewhere: LoadedPack = try_load(&files, &[]).unwrap();
    assert!(
        elsewhere
            .doubts
            .as_ref()
            .unwrap()
            .diagnostics()
            .iter()
            .any(|doubt| doubt.mistake.code == Code::Unmapped)
    );
    let (sim, story) = played(&elsewhere, 1, 150, "");
    assert_eq!(rule(&sim, "pip"), DUSTY.replace("bust", "head"));
    assert!(!deeds(&story, "pip", &["dust"]).is_empty());
}
