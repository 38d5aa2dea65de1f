//! Tells the world thread when time has passed: ticks, turns' deadlines and its periodic pulse.

use std::future::pending;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, MissedTickBehavior};
use troupe_model::TimeMode;

use crate::link::WorldHandle;
use crate::world_thread::{Request, Timing, WAKE_INTERVAL, measure_store};

pub(crate) async fn run(
    handle: &WorldHandle,
    mut timing: watch::Receiver<Timing>,
    turn_deadline: Option<Duration>,
) {
    let story = async {
        loop {
            let Timing { time_mode, round, .. } = *timing.borrow_and_update();
            let keep_time = async {
                if let TimeMode::RealTime { tick_ms } = time_mode {
                    every(Duration::from_millis(tick_ms.into()), handle, || Request::Tick).await;
                } else if let Some((round, deadline)) = round.zip(turn_deadline) {
                    tokio::time::sleep(deadline).await;
                    let _ = handle.requests.send(Request::Deadline(round)).await;
                }
                pending().await
            };
            tokio::select! {
                () = keep_time => {}
                changed = timing.changed() => if changed.is_err() { return },
            }
        }
    };
    tokio::join!(story, every(WAKE_INTERVAL, handle, || Request::Wake), measure_store(handle));
}

/// A world that was held up goes on from where it was, and does not rush to make up the time.
async fn every(period: Duration, handle: &WorldHandle, request: fn() -> Request) {
    let mut ticks = tokio::time::interval_at(Instant::now() + period, period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    loop {
        ticks.tick().await;
        let _ = handle.requests.send(request()).await;
    }
}
