//! A long run, watched for anybody who is stuck, anything that hangs, and anything that keeps growing.

use std::collections::BTreeMap;

use serde_json::Value;
use troupe_authoring::LoadedPack;
use troupe_model::Tick;
use troupe_sim::{Sim, SimOptions};
use troupe_world::Script;

use crate::harness::pack;

/// How often minds are looked into, and at how many of those looks they are weighed.
const LOOK_TICKS: u64 = 30;
const LOOKS_PER_WEIGHING: u64 = 10;

/// The longest that each may go on. The world's are facts, and the rest are parts of a portrait.
const WORLDS_BOUNDS: [(&str, usize, u64); 6] = [
    ("teaching", 4, 150),
    ("busy_with", 3, 150),
    ("invited", 3, 90),
    ("offering", 1, 150),
    ("plays", 2, 300),
    ("playing", 2, 1200),
];
const THREAD_TICKS: u64 = 450;
const OBLIGATION_TICKS: u64 = 90;
const OFFERED_PLAN_TICKS: u64 = 450;

#[derive(Debug, Default)]
pub struct Figures {
    pub events: usize,
    /// The fewest acts, fidgets aside, that anybody had in one window.
    pub fewest_deeds: Option<(usize, String)>,
    /// The oldest that anything of each kind was seen to be, and what it was.
    pub oldest: BTreeMap<&'static str, (u64, String)>,
    /// The mean and the peak in each quarter of the run: of each checkpoint's bytes, and of the world's facts.
    pub sizes: BTreeMap<String, Vec<(usize, usize)>>,
}

/// All that is under way, by kind and name, with the longest that it may take.
fn under_way(sim: &Sim, cast: &[String], now: Tick) -> BTreeMap<(&'static str, String), u64> {
    let mut found = BTreeMap::new();
    for (name, arity, bound) in WORLDS_BOUNDS {
        let facts = sim.world().state().facts.all(name, arity).iter();
        found.extend(facts.map(|fact| ((name, fact.term().to_string()), bound)));
    }
    for who in cast {
        let portrait = serde_json::to_value(sim.mind(who).unwrap().portrait(now, None)).unwrap();
        let each = |part: &str| portrait[part].as_array().unwrap().iter();
        let is_offered = |plan: &&Value| plan["flags"].as_array().unwrap().contains(&"offered".into());
        let threads = each("threads").map(|thread| ("thread", &thread["behaviour"], THREAD_TICKS));
        let owed = each("obligations").map(|owed| ("obligation", owed, OBLIGATION_TICKS));
        let offered = each("plans").filter(is_offered).map(|plan| ("plan", &plan["id"], OFFERED_PLAN_TICKS));
        let all = threads.chain(owed).chain(offered);
        found.extend(all.map(|(kind, what, bound)| ((kind, format!("{what} of {who}")), bound)));
    }
    found
}

/// In every `window`, each character must do something other than fidget, and a mean size in the last quarter
/// may pass that of the second by `growth` per cent. The first is for first sights, and a peak depends on what
/// a mind happened to be doing when it was weighed. The error is the first fault.
pub fn soak(pack: &LoadedPack, seed: u64, ticks: u64, window: u64, growth: usize) -> Result<Figures, String> {
    let options = SimOptions::lockstep(seed, ticks + 1, Script::default());
    let mut sim = Sim::new(pack.edition.clone(), options).unwrap();
    let cast: Vec<String> = pack.edition.world.cast.keys().map(|id| id.to_string()).collect();
    let (mut figures, mut deeds, mut began) = (Figures::default(), BTreeMap::new(), BTreeMap::new());
    let mut sizes = BTreeMap::<String, Vec<usize>>::new();
    for now in (LOOK_TICKS..=ticks).step_by(LOOK_TICKS as usize) {
        while sim.world().status().tick < Tick(now) {
            assert!(sim.step(), "the run has stopped before tick {now}");
        }
        if let Some(warning) = sim.take_warnings().pop() {
            return Err(format!("by tick {now}: {warning}"));
        }
        for event in sim.take_story() {
            figures.events += 1;
            let doer = event.actor.as_ref().filter(|_| event.source != "believability");
            doer.into_iter().for_each(|who| *deeds.entry(who.to_string()).or_insert(0) += 1);
        }
        if now % window < LOOK_TICKS {
            let counts = cast.iter().map(|who| (deeds.remove(who).unwrap_or(0), who.clone()));
            figures.fewest_deeds = counts.chain(figures.fewest_deeds).min();
            if let Some((0, who)) = &figures.fewest_deeds {
                return Err(format!("{who} is stuck, in the {window} ticks before tick {now}"));
            }
        }

        let current = under_way(&sim, &cast, Tick(now));
        began.retain(|key, _| current.contains_key(key));
        for ((kind, what), bound) in current {
            let age = now - *began.entry((kind, what.clone())).or_insert(now);
            if age > bound {
                return Err(format!("the {kind} {what} hangs, after {age} ticks at tick {now}"));
            }
            let oldest = figures.oldest.entry(kind).or_default();
            *oldest = (age, what).max(oldest.clone());
        }

        if now % (LOOK_TICKS * LOOKS_PER_WEIGHING) == 0 {
            let minds =
                cast.iter().map(|who| (who.clone(), sim.mind(who).unwrap().checkpoint().unwrap().len()));
            for (name, size) in minds.chain([("the world".into(), sim.world().state().facts.iter().count())])
            {
                sizes.entry(name).or_default().push(size);
            }
        }
    }
    let mut growing = Vec::new();
    for (name, sizes) in sizes {
        let quarters = (0..4).map(|index| &sizes[index * sizes.len() / 4..(index + 1) * sizes.len() / 4]);
        let summary = |part: &[usize]| (part.iter().sum::<usize>() / part.len(), *part.iter().max().unwrap());
        let quarters: Vec<_> = quarters.map(summary).collect();
        let (early, late) = (quarters[1].0, quarters[3].0);
        if late * 100 > early * (100 + growth) {
            growing.push(format!("{name} grows from {early} to {late}, in {quarters:?}"));
        }
        figures.sizes.insert(name, quarters);
    }
    if growing.is_empty() { Ok(figures) } else { Err(growing.join("; ")) }
}

/// Nan has one chore, and nothing is wrong with her until a test adds it.
const KITCHEN: &str = "place.kitchen = {}
    thing.kettle.in = 'kitchen'
    stock.voice.idle = '*hums'
    cast.nan = {}
    thread.tea = { when = 'not cold(kettle)', rest = 60, do = 'touch kettle' }
    predicate.cold = 1
";

#[track_caller]
fn fault(flaw: &str) -> String {
    soak(&pack(&format!("{KITCHEN}{flaw}")), 1, 1800, 300, 5).unwrap_err()
}

#[test]
fn a_sound_world_comes_through() {
    let figures = soak(&pack(KITCHEN), 1, 1800, 300, 5).unwrap();
    assert!(figures.events > 100 && figures.sizes["nan"][3].0 > 0, "{figures:?}");
}

#[test]
fn somebody_who_only_fidgets_is_stuck() {
    let fault = fault("action.cool = { when = 'true', after = 500, then = 'cold(kettle)' }");
    assert_eq!(fault, "nan is stuck, in the 300 ticks before tick 900");
}

#[test]
fn a_thread_or_a_game_that_never_ends_hangs() {
    let thread = fault("thread.watch_pot.do = [{ pause = 5000 }, 'sigh']");
    assert!(thread.starts_with("the thread \"thread.watch_pot\" of nan hangs"), "{thread}");
    let game = fault("action.start = { when = 'true', then = 'plays(nan, chat)' }");
    assert!(game.starts_with("the plays plays(nan, chat) hangs"), "{game}");
}

#[test]
fn what_piles_up_is_seen_to_grow() {
    let fault =
        fault("class.cup = {}\naction.pile = { every = 40, then = 'new(Cup, cup), in(Cup, kitchen)' }");
    assert!(fault.contains("nan grows") && fault.contains("the world grows"), "{fault}");
}
