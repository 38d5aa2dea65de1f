//! Works out from a pack how long a dry run needs.

use troupe_authoring::LoadedPack;
use troupe_logic::Term;
use troupe_world::spec::DaySpec;

use super::pieces::{own_line, pieces};

/// No run is longer than this, unless the user asks.
pub const MAX_TICKS: u64 = 20_000;

/// How long a run goes on after the last time that the pack names.
const SETTLING_TICKS: u64 = 600;

/// Long enough for a whole day, each occasion, each beat, each timer, and each tick or day that a condition names.
pub fn usual_ticks(loaded: &LoadedPack) -> u64 {
    let world = &loaded.edition.world;
    let day = world.day.as_ref().map_or(0, |day| day.length.unwrap_or(DaySpec::USUAL_LENGTH).into());
    let scenarios = world.scenario.values().map(|beats| {
        beats.values().fold(0, |start: u64, beat| {
            let wait = beat.after.max(beat.latest).unwrap_or(0);
            (start + u64::from(wait)).max(beat.at.unwrap_or(0).into())
        })
    });
    let actions = world.action.iter().filter(|(act, _)| own_line(loaded, &format!("action.{act}")).is_some());
    let timers = actions.filter_map(|(_, action)| action.after.or(action.every)).map(u64::from);
    let mut last_tick = scenarios.chain(timers).max().unwrap_or(0);
    let mut last_day = world.occasion.values().filter_map(|occasion| occasion.day).fold(1, u32::max).into();

    let pieces = pieces(loaded);
    let of_world = loaded.compiled.seen.conditions.iter().map(|(_, condition)| condition);
    for condition in of_world.chain(pieces.iter().filter_map(|piece| piece.when.as_ref())) {
        condition.walk(&mut |goal| match goal.parts() {
            ("day", [Term::Int(day)]) => last_day = day.unsigned_abs().max(last_day),
            (">" | ">=" | "=:=", [Term::Atom(gauge), Term::Int(tick)])
            | ("<" | "=<", [Term::Int(tick), Term::Atom(gauge)])
                if gauge == "tick" =>
            {
                last_tick = tick.unsigned_abs().max(last_tick);
            }
            _ => {}
        });
    }
    last_tick.saturating_add(SETTLING_TICKS).max(last_day.saturating_mul(day)).min(MAX_TICKS)
}
