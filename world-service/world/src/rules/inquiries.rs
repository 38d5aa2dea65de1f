//! Adds to a mind's portrait what only the world knows.

use std::collections::BTreeSet;

use troupe_language::listed;
use troupe_logic::{Bindings, Knowledge, Name, Query};
use troupe_model::Id;
use troupe_model::portrait::{Inquiry, Portrait, Verdict};
use troupe_model::reason::with_logic;
use troupe_vocabulary::grounds::because;

use super::{Runtime, Situation};
use crate::compile::AnnotationRule;

const MAX_VERDICTS: usize = 8;

impl Runtime {
    /// Asks a `host` that answers at once, as often as the inquiry needs, and completes the portrait.
    pub fn portray(
        &self,
        mut inquiry: Inquiry,
        host: impl Fn(&Inquiry) -> Result<Box<Portrait>, String>,
    ) -> Result<Box<Portrait>, String> {
        self.interpret(&mut inquiry)?;
        loop {
            let mut portrait = host(&inquiry)?;
            if !self.follow_up(&mut inquiry, &mut portrait) {
                self.complete(&mut portrait);
                return Ok(portrait);
            }
        }
    }

    /// Says where each thing was written, and why an annotation that was asked after never reached the mind.
    pub fn complete(&self, portrait: &mut Portrait) {
        if let Some(why_not) = portrait.why_not.as_mut().filter(|why_not| why_not.verdicts.is_empty()) {
            why_not.verdicts = self.situation().unpublished(&portrait.character, &why_not.asked);
            why_not.help.take_if(|_| !why_not.verdicts.is_empty());
        }
        let origins: BTreeSet<&str> = portrait.origins().collect();
        let found =
            origins.into_iter().filter_map(|origin| Some((origin.into(), self.provenance.find(origin)?)));
        portrait.written = found.collect();
    }
}

impl Situation<'_> {
    fn unpublished(&self, character: &Id, asked: &Name) -> Vec<Verdict> {
        let rules = &self.compiled.annotations;
        let is_meant = |rule: &AnnotationRule| !rule.behaviours.is_empty() && rule.annotation.is_named(asked);
        let mut seen = BTreeSet::new();
        let all = rules.everywhere.iter().chain(rules.by_place.values().flatten());
        let meant = all.filter(|rule| is_meant(rule) && seen.insert(&rule.annotation.id));
        let verdicts = meant.map(|rule| {
            let id = &rule.annotation.id;
            let places = rules
                .by_place
                .iter()
                .filter(|(_, rules)| rules.iter().any(|other| other.annotation.id == *id));
            let places: Vec<&Id> = places.map(|(place, _)| place).collect();
            let why = match self.place_of(character) {
                Some(here) if !places.is_empty() && !places.contains(&here) => {
                    format!("The world offers it only in {}, and this is {here}.", listed(&places, "and"))
                }
                _ => match [&rule.when]
                    .into_iter()
                    .chain(rule.behaviours.iter().map(|(when, _)| when))
                    .find_map(|when| self.unmet(when))
                {
                    Some(why) => format!("The world does not offer it, because {why}"),
                    None => "The world offers it now, and the mind has yet to read that.".into(),
                },
            };
            Verdict { behaviour: id.clone(), origin: id.to_string(), why }
        });
        verdicts.take(MAX_VERDICTS).collect()
    }

    /// As it was written, since the values that led to it may be hidden from whoever asks.
    fn unmet(&self, when: &Query) -> Option<String> {
        let knowledge =
            Knowledge { theory: &self.compiled.definitions.theory, facts: &self.state.facts, gauges: self };
        let (index, goal) = knowledge.unmet(when, &Bindings::default())?;
        let logic = format!("`{}` is not true.", when.term().conjuncts()[index]);
        Some(with_logic(&because(knowledge, &goal, &Bindings::default()), &logic))
    }
}
