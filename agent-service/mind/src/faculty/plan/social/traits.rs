//! The static state as it stands, and as a director sees and edits it. Its paths are those of `--set`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use troupe_diagnostics::choices;
use troupe_logic::Name;
use troupe_model::text::capitalised;
use troupe_model::{Id, Trait};
use troupe_planner::Stance;

use super::{Goal, Relation};
use crate::character::Persona;
use crate::cycle::Context;

const TRUTHS: [&str; 2] = ["true", "false"];

/// A stance toward one other that is no different from its usual one.
const USUAL: &str = "usual";

const MAX_EDITS: usize = 256;
const MOST_OTHERS: usize = 8;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Edits(BTreeMap<Name, Name>);

impl Edits {
    pub fn has_room_for(&self, path: &Name) -> bool {
        self.0.len() < MAX_EDITS || self.0.contains_key(path)
    }

    pub fn set(&mut self, path: &Name, value: &Name) {
        self.0.insert(path.clone(), value.clone());
    }

    fn get(&self, path: impl FnOnce() -> String) -> Option<&Name> {
        if self.0.is_empty() { None } else { self.0.get(path().as_str()) }
    }
}

impl Persona {
    /// The error is for the director, and lists what is possible.
    pub(crate) fn vet_trait(&self, name: &str, path: &str, value: &str) -> Result<(), String> {
        let among = |known: &[&str]| match known.contains(&value) {
            true => Ok(()),
            false => Err(format!(
                "The trait {path} cannot be \"{value}\". {}",
                choices(value, known.iter().copied())
            )),
        };
        let goals = &self.social.goals;
        match path.split('.').collect::<Vec<_>>()[..] {
            // The world has checked this one, and keeps it.
            ["status"] => Ok(()),
            ["stance"] => among(&Stance::NAMES),
            ["etiquette" | "independence"] => among(&TRUTHS),
            ["toward", _, "stance"] => among(&[&Stance::NAMES[..], &[USUAL]].concat()),
            ["toward", _, "relation"] => among(&Relation::NAMES),
            ["goal", goal, "importance"] if !goals.contains_key(goal) => Err(format!(
                "{name} has no goal named \"{goal}\". {}",
                choices(goal, goals.keys().map(Name::as_str))
            )),
            ["goal", _, "importance"] if value.parse().is_ok_and(|value| (0..=100).contains(&value)) => {
                Ok(())
            }
            ["goal", _, "importance"] => Err("An importance is a whole number from 0 to 100.".into()),
            _ => Err(format!(
                "No trait is named \"{path}\". There are stance, status, etiquette, independence, toward.WHO.stance, \
                 toward.WHO.relation and goal.GOAL.importance."
            )),
        }
    }
}

impl<'a> Context<'a> {
    fn usual_stance(&self) -> Stance {
        self.edits
            .get(|| "stance".into())
            .and_then(|name| Stance::named(name))
            .unwrap_or(self.persona.social.stance)
    }

    fn special_stance(&self, who: &Id) -> Option<Stance> {
        match self.edits.get(|| format!("toward.{who}.stance")) {
            Some(edited) => Stance::named(edited),
            None => self.persona.social.toward.get(who)?.stance,
        }
    }

    pub(crate) fn stance(&self, who: &Id) -> Stance {
        self.special_stance(who).unwrap_or_else(|| self.usual_stance())
    }

    pub(crate) fn relation(&self, who: &Id) -> &'a str {
        let written =
            self.persona.social.toward.get(who).and_then(|toward| toward.relation).unwrap_or_default();
        self.edits
            .get(|| format!("toward.{who}.relation"))
            .map_or(Relation::NAMES[written as usize], Name::as_str)
    }

    pub(crate) fn has_etiquette(&self) -> bool {
        self.edits.get(|| "etiquette".into()).map_or(self.persona.social.etiquette, |truth| truth == "true")
    }

    pub(crate) fn is_independent(&self) -> bool {
        self.edits
            .get(|| "independence".into())
            .map_or(self.persona.social.independence, |truth| truth == "true")
    }

    /// Each with its importance.
    pub(crate) fn goals(&self) -> impl Iterator<Item = (&'a Name, &'a Goal, i32)> + use<'a> {
        let edits = self.edits;
        self.persona.social.goals.iter().map(move |(name, goal)| {
            let edited = edits.get(|| format!("goal.{name}.importance")).and_then(|value| value.parse().ok());
            (name, &**goal, edited.unwrap_or(goal.importance))
        })
    }

    /// What a personality panel shows.
    pub(crate) fn traits(&self) -> Vec<Trait> {
        let choice = |path: String, label: String, value: &str, choices: &[&str]| Trait {
            path,
            label,
            value: value.into(),
            choices: choices.iter().map(|choice| choice.to_string()).collect(),
            ..Trait::default()
        };
        let number = |path: String, label: String, value: i32, range| Trait {
            range,
            ..choice(path, label, &value.to_string(), &[])
        };
        let own = |path: &str, value: &str, choices: &[&str]| {
            choice(path.into(), capitalised(path), value, choices)
        };

        let mut traits = vec![
            own("stance", self.usual_stance().name(), &Stance::NAMES),
            number("status".into(), "Status".into(), self.status(self.me), Trait::STATUS),
            own("etiquette", &self.has_etiquette().to_string(), &TRUTHS),
            own("independence", &self.is_independent().to_string(), &TRUTHS),
        ];
        traits.extend(self.goals().map(|(name, goal, importance)| {
            number(
                format!("goal.{name}.importance"),
                format!("Wants to {}", goal.called),
                importance,
                (0, 100),
            )
        }));
        let mut others: Vec<&Id> = self.persona.social.toward.keys().collect();
        others.extend(self.company().filter(|who| !self.persona.social.toward.contains_key(*who)));
        for who in others.into_iter().take(MOST_OTHERS) {
            let (name, stance) =
                (self.beliefs.called(who), self.special_stance(who).map_or(USUAL, Stance::name));
            let stances = [&[USUAL], &Stance::NAMES[..]].concat();
            traits.push(choice(
                format!("toward.{who}.stance"),
                format!("Stance toward {name}"),
                stance,
                &stances,
            ));
            traits.push(choice(
                format!("toward.{who}.relation"),
                format!("Sees {name} as"),
                self.relation(who),
                &Relation::NAMES,
            ));
        }
        traits
    }
}
