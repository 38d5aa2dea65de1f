//! Tells the keeper when time has passed: ticks, turns' deadlines and its own pulse.

use std::future::pending;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, MissedTickBehavior};
use troupe_model::TimeMode;

use crate::keeper::{Beat, PULSE, Request, measure_store};
use crate::link::Door;

pub(crate) async fn run(door: &Door, mut beat: watch::Receiver<Beat>, turn_deadline: Option<Duration>) {
    let story = async {
        loop {
            let Beat { time_mode, round, .. } = *beat.borrow_and_update();
            let keep_time = async {
                if let TimeMode::RealTime { tick_ms } = time_mode {
                    every(Duration::from_millis(tick_ms.into()), door, || Request::Tick).await;
                } else if let Some((round, deadline)) = round.zip(turn_deadline) {
                    tokio::time::sleep(deadline).await;
                    let _ = door.requests.send(Request::Deadline(round)).await;
                }
                pending().await
            };
            tokio::select! {
                () = keep_time => {}
                changed = beat.changed() => if changed.is_err() { return },
            }
        }
    };
    tokio::join!(story, every(PULSE, door, || Request::Pulse), measure_store(door));
}

/// A world that was held up goes on from where it was, and does not rush to make up the time.
async fn every(period: Duration, door: &Door, request: fn() -> Request) {
    let mut ticks = tokio::time::interval_at(Instant::now() + period, period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    loop {
        ticks.tick().await;
        let _ = door.requests.send(request()).await;
    }
}
