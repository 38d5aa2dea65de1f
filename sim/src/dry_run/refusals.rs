//! Finds the acts that the world refuses a character again and again.

use std::collections::BTreeMap;

use troupe_logic::Name;
use troupe_model::{Id, Tick, Verdict};
use troupe_world::Record;

use super::Setting;
use super::watch::Moment;

/// An act is reported once it has been refused this often without once being done. A thread gives up at the same count.
const TOO_OFTEN: u32 = 4;

/// How many different acts are counted in a run, and how many are reported.
const MAX_COUNTED: usize = 4096;
const MAX_REPORTED: usize = 50;

/// An actor, an act, and the ids among its arguments.
type Attempt = (Id, Name, Vec<Name>);

#[derive(Default)]
pub(super) struct Refusals {
    /// In this run, since each was last done.
    counts: BTreeMap<Attempt, u32>,
    pub repeated: BTreeMap<Attempt, Repeated>,
}

pub(super) struct Repeated {
    /// The character's name.
    pub name: String,
    pub reason: String,
    /// The most refusals in a row.
    pub times: u32,
    /// Where the pack has the behaviour that tried it.
    pub origin: String,
    pub tick: Tick,
    pub setting: Setting,
}

impl Refusals {
    pub fn begin_run(&mut self) {
        self.counts.clear();
    }

    pub fn observe(&mut self, moment: Moment<'_>, setting: &Setting) {
        let ids =
            |args: &[troupe_logic::Term]| args.iter().filter_map(|arg| arg.as_atom().cloned()).collect();
        for event in moment.events() {
            // An event has the arguments that its command left out.
            self.counts.retain(|(who, act, args), _| {
                event.actor.as_ref() != Some(who)
                    || event.act != *act
                    || args.iter().any(|id| !event.args.contains(&id.into()))
            });
        }
        for entry in moment.entries {
            let Record::Refusal { character, act, reason, .. } = &entry.record else { continue };
            // These only mean that somebody else spoke first.
            if [Verdict::FLOOR_TAKEN, Verdict::ANSWERED].contains(&reason.as_str())
                || self.counts.len() >= MAX_COUNTED
            {
                continue;
            }
            let attempt: Attempt = (character.clone(), act.parts().0.into(), ids(act.args()));
            let times = *self.counts.entry(attempt.clone()).and_modify(|times| *times += 1).or_insert(1);
            if let Some(known) = self.repeated.get_mut(&attempt) {
                known.times = known.times.max(times);
            } else if times >= TOO_OFTEN
                && self.repeated.len() < MAX_REPORTED
                && let Some(mind) = moment.sim.mind(character)
            {
                let portrait = mind.portrait(moment.now, None);
                let refused = portrait.decisions.iter().rfind(|decision| decision.refusal.is_some());
                let origin =
                    refused.and_then(|decision| Some(decision.chosen()?.origin.clone())).unwrap_or_default();
                let (reason, setting) = (reason.clone(), setting.clone());
                self.repeated.insert(
                    attempt,
                    Repeated { name: portrait.name, reason, times, origin, tick: entry.tick, setting },
                );
            }
        }
    }
}
