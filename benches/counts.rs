//! What a crowd costs, in things that can be counted and so are the same on every machine.

mod crowd;
mod figures;
mod scale;

use troupe_authoring::starter::{self, Files};

const TICKS: u64 = 120;

#[derive(Debug)]
struct Cost {
    decisions: u64,
    acts: u64,
    entries: u64,
    messages: u64,
    allocations: u64,
    /// What is still held at the end, with the pack's loading.
    bytes: i64,
}

fn cost(files: &Files) -> Cost {
    let (mut sim, mut acts) = (None, 0);
    let loading = allocation_counter::measure(|| sim = Some(crowd::settled(files)));
    let mut sim = sim.unwrap();
    let (decisions, messages, position) = (sim.decisions(), sim.messages(), sim.world().state().position);
    let playing = allocation_counter::measure(|| acts = crowd::play(&mut sim, TICKS));
    Cost {
        decisions: sim.decisions() - decisions,
        acts,
        entries: sim.world().state().position.0 - position.0,
        messages: sim.messages() - messages,
        allocations: playing.count_total,
        bytes: loading.bytes_current + playing.bytes_current,
    }
}

#[test]
fn a_crowd_decides_in_every_tick_and_acts_once_in_ten_decisions() {
    let cost = cost(&starter::crowd(5, 50));
    assert!(cost.decisions >= 50 * TICKS && cost.decisions <= 10 * cost.acts, "{cost:?}");
}

/// A command, an act, a receipt, an outcome, and the event once for its host, however many witness it.
#[test]
fn an_act_is_one_entry_and_five_messages() {
    let (cost, to_open_and_close_a_tick) = (cost(&starter::crowd(5, 50)), 6);
    assert_eq!(cost.entries, cost.acts + TICKS);
    let (actual, expected) = (cost.messages, 5 * cost.acts + to_open_and_close_a_tick * TICKS);
    // Some acts are under way at either end.
    assert!(actual.abs_diff(expected) <= 50, "{actual} messages, and not {expected}");
}

#[test]
fn allocations_and_memory_are_in_proportion_to_the_crowd() {
    // What a process loads only once would otherwise count toward the small crowd, unless another test came first.
    crowd::settled(&starter::crowd(2, 20));
    let (small, large) = (cost(&starter::crowd(2, 20)), cost(&starter::crowd(20, 200)));
    assert!(large.allocations <= 70 * large.decisions, "{large:?}");
    assert!(large.allocations <= 11 * small.allocations, "{small:?} {large:?}");
    assert!((large.bytes - small.bytes) / 180 <= 30 << 10, "{small:?} {large:?}");
}

#[test]
fn ten_times_the_behaviours_or_the_places_do_not_double_the_allocations_of_a_decision() {
    let behaviours = [100, 1000].map(|count| cost(&starter::versatile_crowd(2, 20, count)));
    let places = [20, 200].map(|count| cost(&starter::crowd(count, 20)));
    // With more threads there is always one to start, so there are more acts. Each must cost no more.
    for ([few, many], at_most) in [(behaviours, 2.0), (places, 1.2)] {
        let growth = |of: fn(&Cost) -> u64| of(&many) as f64 / of(&few) as f64;
        let allocations = growth(|cost| cost.allocations);
        assert!(allocations <= at_most * growth(|cost| cost.decisions), "{few:?} {many:?}");
        assert!(allocations <= 1.1 * growth(|cost| cost.acts), "{few:?} {many:?}");
    }
}
