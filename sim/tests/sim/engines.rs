//! What a game engine may do to a world, and that all of it lasts.

use troupe_model::protocol::BridgeToDirector;
use troupe_model::render::{BridgeToRenderer as Shown, Hello, Request};
use troupe_model::{Addition, Change, EngineRequest, Seed};
use troupe_sim::Party;
use troupe_world::Input;

use crate::bodies::{Show, entity, performs};
use crate::harness::{any_party, rebuilt};

fn addition(id: &str, kind: &str, holder: Option<&str>) -> Addition {
    Addition { id: id.into(), kind: kind.into(), holder: holder.map(Into::into), ..Addition::default() }
}

fn adding(add: impl Into<Vec<Addition>>) -> EngineRequest {
    EngineRequest::Change(Change { add: add.into(), ..Change::default() })
}

fn setting(fact: &str) -> EngineRequest {
    EngineRequest::Change(Change { set: vec![fact.into()], ..Change::default() })
}

fn removing(id: &str) -> EngineRequest {
    EngineRequest::Change(Change { remove: vec![id.into()], ..Change::default() })
}

#[track_caller]
fn assert_journaled(show: &Show) {
    let json = |state| serde_json::to_string(state).unwrap();
    assert!(json(&rebuilt(show.play.sim.journal())) == json(show.play.sim.world().state()));
}

#[test]
fn what_an_engine_adds_can_be_played_with_and_outlives_a_restart() {
    let mut show = Show::new();
    let engine = show.engine();
    let shed = Addition {
        exits: [("out".into(), "yard".into())].into(),
        ways_in: [("yard".into(), "in".into())].into(),
        ..addition("shed", "place", None)
    };
    let bench = Addition { at: (3, 4), ..addition("bench", "spot", Some("shed")) };
    let twin = Addition { like: Some("nan".into()), ..addition("pip", "character", Some("shed")) };
    let (refusal, shown) =
        show.engine_request(engine, adding([shed, bench, addition("rake", "thing", Some("shed")), twin]));
    assert_eq!((refusal, entity(&shown, "bench").unwrap().at), (None, (3, 4)));
    assert!(
        (1..=shown.len())
            .filter_map(|count| entity(&shown[..count], "pip"))
            .all(|pip| &*pip.holder == "shed")
    );
    assert!(
        show.engine_request(engine, setting("spot(nan, bench)")).0.unwrap().contains("is not in the place")
    );
    assert!(show.play.reply("go in").contains("Pip"));
    show.play.reply("take rake");
    let director = show.play.sim.direct("dee", "pip");
    show.play.sim.direction_request(director, 100, "do count");
    assert!(show.play.wait(6).contains("Three."));

    assert_eq!(show.engine_request(engine, removing("pip")).0, None);
    assert_journaled(&show);
    show.play.sim.restart(Party::World).unwrap();
    let (_, shown) = show.link(Hello::default());
    assert!(entity(&shown, "shed").is_some() && entity(&shown, "rake").is_some());
    assert_eq!(entity(&shown, "pip"), None);
}

#[test]
fn a_change_that_cannot_be_made_says_why_and_changes_nothing() {
    let mut show = Show::new();
    let (engine, (watcher, _)) = (show.engine(), show.link(Hello::default()));
    let before = show.play.sim.world().state().facts.clone();
    let swap = Change { bodies: [("nan".into(), "blub".into())].into(), ..Change::default() };
    for (engine_request, why) in [
        (setting("open(crate)"), "toppled"),
        (setting("toppled(crate"), "toppled(crate"),
        (adding([addition("rake", "thing", Some("yard")), addition("hoe", "thing", Some("barn"))]), "barn"),
        (adding([addition("crate", "thing", Some("yard"))]), "crate"),
        (adding([addition("rake", "tool", Some("yard"))]), "tool"),
        (setting("spot(pump, step)"), "cannot be moved"),
        (removing("yard"), "yard"),
        (removing("barn"), "barn"),
        (EngineRequest::Change(swap), "blob"),
        (EngineRequest::Load("nothing".into()), "nothing"),
    ] {
        let refusal = show.engine_request(engine, engine_request.clone()).0.unwrap_or_default();
        assert!(refusal.contains(why), "{engine_request:?}: {refusal}");
    }
    assert!(show.engine_request(watcher, setting("toppled(crate)")).0.unwrap().contains("engine"));
    assert_eq!(show.play.sim.world().state().facts, before);
}

#[test]
fn loading_a_slot_puts_back_the_world_and_the_minds() {
    let mut show = Show::new();
    let engine = show.engine();
    show.direct("do count");
    assert_eq!(show.engine_request(engine, EngineRequest::Save("early".into())).0, None);
    show.engine_request(engine, setting("toppled(crate)"));
    show.engine_request(engine, adding([addition("rake", "thing", Some("yard"))]));
    assert!(show.play.wait(8).contains("The crate goes over."));
    assert_eq!(show.said(), "One. Two. Three.");

    let (refusal, shown) = show.engine_request(engine, EngineRequest::Load("early".into()));
    let snapshot: Vec<_> =
        shown.into_iter().filter(|message| matches!(message, Shown::Snapshot { .. })).collect();
    assert!(refusal.is_none() && entity(&snapshot, "crate").is_some() && entity(&snapshot, "rake").is_none());
    show.play.wait(8);
    assert_eq!(
        (show.said().as_str(), show.play.holds("toppled(crate)")),
        ("One. Two. Three. Two. Three.", false)
    );
    assert_journaled(&show);
}

#[test]
fn a_pause_lasts_until_it_is_lifted_or_the_engine_goes() {
    for hangs_up in [false, true] {
        let mut show = Show::new();
        let engine = show.engine();
        show.direct("do count");
        assert!(show.engine_request(engine, EngineRequest::Pause(true)).1.contains(&Shown::Paused(true)));
        let paused_at = show.play.now();
        for _ in 0..20 {
            show.play.sim.pass_time();
            show.play.sim.settle();
        }
        assert_eq!((show.play.now(), show.said().as_str()), (paused_at, "One."));
        match hangs_up {
            true => show.play.sim.hang_up(engine),
            false => drop(show.engine_request(engine, EngineRequest::Pause(false))),
        }
        show.play.wait(8);
        assert_eq!(show.said(), "One. Two. Three.");
    }
}

#[test]
fn one_engine_cannot_lift_anothers_pause() {
    let mut show = Show::new();
    let (first, second) = (show.engine(), show.engine());
    show.engine_request(first, EngineRequest::Pause(true));
    for paused in [true, false, true] {
        show.engine_request(second, EngineRequest::Pause(paused));
    }
    show.play.sim.hang_up(second);
    assert!(!show.shown(first).contains(&Shown::Paused(false)));
    assert!(show.engine_request(first, EngineRequest::Pause(false)).1.contains(&Shown::Paused(false)));
}

#[test]
fn what_is_removed_is_in_nobodys_way() {
    let mut show = Show::new();
    let engine = show.engine();
    show.play.reply("go out");
    show.play.sim.send(Input::Closed(show.play.players[0].1));
    assert_eq!(show.engine_request(engine, removing("lane")).0, None);
    let shed =
        Addition { ways_in: [("yard".into(), "out".into())].into(), ..addition("shed", "place", None) };
    assert_eq!(show.engine_request(engine, adding([shed])).0, None);
    show.play.players[0].1 = show.play.sim.join("ada");
    show.play.sim.settle();
    let reply = show.play.reply("go out");
    assert!(show.play.holds("in(ada, shed)"), "{reply}");

    let director = show.play.sim.direct("eve", "nan");
    show.engine_request(engine, removing("nan"));
    show.play.sim.direction_request(director, 1, "do count");
    show.play.sim.settle();
    let refusal = Some("\"nan\" has been removed from the story.".into());
    assert_eq!(
        show.play.sim.heard(director).pop(),
        Some(Ok(BridgeToDirector::Answer { number: 1, refusal }))
    );
}

#[test]
fn after_a_load_an_attempt_still_needs_its_driver_and_nothing_undone_is_shown() {
    for seed in 0..20 {
        let mut show = Show::new();
        let (engine, _) = show.link(Hello { engine: true, drives: vec!["*".into()], ..Hello::default() });
        show.direct("go pump");
        show.engine_request(engine, EngineRequest::Save("early".into()));
        show.play.reply("go out");
        show.shown(engine);
        show.play.sim.request(engine, 100, Request::EngineRequest(EngineRequest::Load("early".into())));
        let mut dice = Seed(seed).dice("order");
        for _ in 0..60 {
            show.play.sim.run(any_party(&mut dice, 1));
        }
        let shown = show.shown(engine);
        let acts = performs(&shown)
            .into_iter()
            .filter(|perform| ["move", "go"].contains(&&*perform.act) || perform.attempt);
        assert_eq!(acts.map(|perform| perform.attempt).collect::<Vec<_>>(), [true], "seed {seed}");
        assert!(show.play.holds("spot(nan, step)"), "seed {seed}");
    }
}
