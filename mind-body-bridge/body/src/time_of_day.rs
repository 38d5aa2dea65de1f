//! Reads the world's clock as a time of day.

use troupe_logic::{Facts, Term};
use troupe_model::Tick;
use troupe_model::render::{Time, clock};

const HOURS_IN_A_DAY: u64 = 24;

/// Each part of the day, with the hour at which it starts and how many hours it stands for.
const PARTS: [(&str, u64, u64); 4] =
    [("morning", 6, 6), ("afternoon", 12, 6), ("evening", 18, 4), ("night", 22, 8)];

pub(crate) fn time_of_day(facts: &Facts, tick: Tick) -> Time {
    let Some((part, start, hours)) =
        PARTS.into_iter().find(|(part, ..)| facts.has("time", &[Term::atom(*part)]))
    else {
        return Time { tick, ..Time::default() };
    };
    let ticks = |name| {
        let stated = facts.with_first(name, 2, &Term::atom(part));
        u64::try_from(stated.first()?.args()[1].as_int()?).ok()
    };
    let minute = ticks(clock::LASTS).map(|lasts| {
        // A part that nothing will end stays at its start.
        let left = ticks(clock::ENDS).map_or(lasts, |end| Tick(end).since(tick).min(lasts));
        let passed = ((lasts - left) * hours * 60 / lasts.max(1)).min(hours * 60 - 1);
        ((start * 60 + passed) % (HOURS_IN_A_DAY * 60)) as u16
    });
    let day = facts.all("day", 1).first().and_then(|fact| fact.args()[0].as_int()?.try_into().ok());
    Time { tick, day: day.filter(|_| minute.is_some()).unwrap_or(0), minute, part }
}
