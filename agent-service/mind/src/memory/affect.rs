//! Feelings that events push and that drift back to rest.

use serde::{Deserialize, Serialize};
use troupe_logic::Name;
use troupe_model::{ByName, Definitions, Mood, Tick};

use crate::character::Persona;

/// Values are worked out from elapsed ticks when they are read, so a sleeping mind costs nothing,
/// and how often it is read changes nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Affect {
    feelings: ByName<Feeling>,
    /// The norms that directions have changed.
    pub norms: Mood,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Feeling {
    value: i32,
    /// When it starts to drift. That is still to come while a director has it set.
    since: Tick,
    /// The norm, shifted by the surroundings.
    rest: i32,
}

impl Feeling {
    /// The gap to rest halves every `settles` ticks, in a straight line between halvings.
    fn at(&self, now: Tick, settles: u32) -> i32 {
        let (elapsed, settles) = (now.since(self.since), u64::from(settles));
        let gap = i64::from(self.value - self.rest) * 1024 / (1 << (elapsed / settles).min(30));
        let gap = gap - gap * (elapsed % settles) as i64 / (2 * settles as i64);
        self.rest + (gap / 1024) as i32
    }
}

impl Affect {
    pub fn mood(&self, definitions: &Definitions, persona: &Persona, now: Tick) -> Mood {
        definitions.moods.map(|name, _| {
            let feeling = self.feelings.get(name);
            feeling.map_or_else(|| self.norm(persona, name), |feeling| feeling.at(now, persona.settles))
        })
    }

    /// Takes in something that would move a typical character by `feels`.
    pub fn push(&mut self, definitions: &Definitions, persona: &Persona, now: Tick, feels: &Mood) {
        let own = feels.iter().filter_map(|(name, by)| {
            Some((name.clone(), felt(self.norm(persona, name), *definitions.moods.get(name)?, *by)))
        });
        self.shift(definitions, persona, now, &own.collect());
    }

    /// Moves by just this much.
    pub fn shift(&mut self, definitions: &Definitions, persona: &Persona, now: Tick, by: &Mood) {
        for (name, by) in by {
            let Some(lowest) = definitions.moods.get(name) else { continue };
            let feeling = self.anchor(persona, name, now);
            feeling.value = (feeling.value + by).clamp(*lowest, 100);
        }
    }

    /// Comes to rest where a typical character's mood would be shifted by `surroundings`.
    pub fn surround(&mut self, definitions: &Definitions, persona: &Persona, now: Tick, surroundings: &Mood) {
        for (name, lowest) in definitions.moods.iter() {
            let norm = self.norm(persona, name);
            let shift = surroundings.get(name).map_or(0, |by| felt(norm, *lowest, *by));
            let rest = (norm + shift).clamp(*lowest, 100);
            if self.feelings.get(name).map_or(norm, |feeling| feeling.rest) != rest {
                self.anchor(persona, name, now).rest = rest;
            }
        }
    }

    /// Gives a feeling a value, if there is one, and lets only events move it `until` then.
    pub fn set(&mut self, persona: &Persona, now: Tick, name: &Name, value: Option<i32>, until: Tick) {
        let feeling = self.anchor(persona, name, now);
        (feeling.value, feeling.since) = (value.unwrap_or(feeling.value), until);
    }

    pub fn norm(&self, persona: &Persona, name: &Name) -> i32 {
        self.norms.get(name).or(persona.norm.get(name)).copied().unwrap_or(0)
    }

    fn anchor(&mut self, persona: &Persona, name: &Name, now: Tick) -> &mut Feeling {
        let norm = self.norm(persona, name);
        let feeling = self.feelings.or_insert(name, Feeling { value: norm, since: now, rest: norm });
        (feeling.value, feeling.since) = (feeling.at(now, persona.settles), now.max(feeling.since));
        feeling
    }
}

/// Annotations speak of a typical character (Doyle and Hayes-Roth, section 6). One that is prone
/// to a feeling takes up to one and a half times as much of it, and one that is not takes half.
fn felt(norm: i32, lowest: i32, by: i32) -> i32 {
    let by = by.clamp(-200, 200);
    if lowest == 0 && by > 0 { by * (50 + norm) / 100 } else { by }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fright_fades_toward_where_the_surroundings_put_the_norm() {
        let fear = |value| Mood::from([("fear".into(), value)]);
        let definitions = Definitions { moods: fear(0), ..Definitions::default() };
        let course = |norm| {
            let persona = Persona { norm: fear(norm), settles: 10, ..Persona::default() };
            let mut affect = Affect::default();
            affect.surround(&definitions, &persona, Tick(0), &fear(20));
            affect.push(&definitions, &persona, Tick(0), &fear(60));
            [0, 5, 10, 20, 1000].map(|tick| affect.mood(&definitions, &persona, Tick(tick))["fear"])
        };
        assert_eq!(course(50), [100, 92, 85, 77, 70]);
        assert_eq!(course(0), [30, 25, 20, 15, 10]);
    }
}
