//! Stepping a paused story, and changing its speed.

use troupe_model::render::BridgeToRenderer as Shown;
use troupe_model::{EngineRequest, Tempo, Tick};

use crate::bodies::{Show, performs};

/// Lets this much of the wall clock pass, and returns how many ticks that was.
fn pass(show: &mut Show, ms: u64) -> u64 {
    let (from, until) = (show.play.now(), show.play.sim.now_ms() + ms);
    while show.play.sim.now_ms() < until {
        show.play.sim.pass_time();
        show.play.sim.settle();
    }
    show.play.now() - from
}

#[test]
fn each_step_is_one_tick_and_acts_go_on_with_it() {
    let mut show = Show::new();
    let engine = show.engine();
    assert_eq!(show.engine_request(engine, EngineRequest::Step).0.unwrap(), "Pause the story first.");
    show.engine_request(engine, EngineRequest::Pause(true));
    show.direct("do count");
    assert_eq!((pass(&mut show, 5000), show.said()), (0, String::new()));
    for _ in 0..8 {
        assert!(show.engine_request(engine, EngineRequest::Step).1.contains(&Shown::Paused(false)));
        assert_eq!(pass(&mut show, 4000), 1);
        assert!(show.shown(engine).contains(&Shown::Paused(true)));
    }
    assert_eq!(show.said(), "One. Two. Three.");
}

#[test]
fn speed_shortens_ticks_and_performances_until_its_link_ends() {
    let mut show = Show::new();
    let (engine, other) = (show.engine(), show.engine());
    let count = |show: &mut Show| {
        show.direct("do count");
        (pass(show, 10_000), performs(&show.shown(other))[0].duration_ms)
    };
    let (ticks, duration_ms) = count(&mut show);
    let (_, shown) = show.engine_request(engine, EngineRequest::Speed(400));
    assert!(shown.contains(&Shown::Tempo(Tempo { percent: 400, tick_ms: 250 })));
    assert_eq!(count(&mut show), (4 * ticks, duration_ms / 4));
    assert!(show.link(Default::default()).1.iter().any(|message| matches!(message, Shown::Tempo(_))));

    for engine_request in
        [EngineRequest::Speed(0), EngineRequest::Speed(u32::MAX), EngineRequest::Seek(Tick(0))]
    {
        assert!(show.engine_request(other, engine_request).0.is_some());
    }
    show.play.sim.hang_up(engine);
    show.play.sim.settle();
    assert_eq!(count(&mut show), (ticks, duration_ms));
}
