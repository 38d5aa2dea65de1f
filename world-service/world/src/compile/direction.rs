//! Reads a director's words, and checks all that a world can: a character checks its own repertoire.

use troupe_diagnostics::choices;
use troupe_language::{listed, name_words};
use troupe_logic::{Fact, Name, Term};
use troupe_model::text::{MAX_LINE_BYTES, clean};
use troupe_model::{Autonomy, Demand, Direction, Giver, Id, Trait};

use super::CompiledPack;

const MAX_LIFETIME_TICKS: u32 = 1_000_000;

const FORMS: [&str; 11] = [
    "mood DIMENSION VALUE",
    "act MANNER",
    "do BEHAVIOUR",
    "go SPOT",
    "avoid BEHAVIOUR",
    "role ROLE",
    "norm DIMENSION VALUE",
    "autonomy LEVEL",
    "forget DUTY",
    "set TRAIT VALUE",
    "withdraw",
];

fn verbs() -> impl Iterator<Item = &'static str> {
    FORMS.iter().filter_map(|form| form.split(' ').next())
}

/// "back door" for `back_door`. A name is kept short, since it is stored and shown again.
fn joined(words: &[&str]) -> Name {
    let name = words.join("_").replace('-', "_");
    name[..name.floor_char_boundary(100)].into()
}

impl CompiledPack {
    /// The id of the character called `name`. The error lists the cast.
    pub fn character(&self, name: &str) -> Result<Id, String> {
        let name = clean(name);
        let cast = || self.of_kind("character");
        self.named(&joined(&[&name.to_lowercase()]), cast()).ok_or_else(|| {
            let name = joined(&[&name]);
            format!("No character is named \"{name}\". {}", choices(&name, cast().map(Name::as_str)))
        })
    }

    /// The error is for the director, and lists what is possible.
    pub fn direction(&self, text: &str, giver: Giver) -> Result<Direction, String> {
        if text.len() > MAX_LINE_BYTES {
            return Err(format!("That direction is too long. The limit is {MAX_LINE_BYTES} bytes."));
        }
        let text = clean(text).to_lowercase().replace('\u{2212}', "-");
        let words: Vec<&str> = text.split_whitespace().collect();
        let (queued, words) = words.strip_prefix(&["then"]).map_or((false, &words[..]), |rest| (true, rest));
        let (ticks, words) = match words {
            [rest @ .., "for", ticks] | [rest @ .., "for", ticks, "ticks" | "tick"]
                if ticks.parse::<f64>().is_ok() =>
            {
                let ticks = ticks.parse().ok().filter(|ticks| (1..=MAX_LIFETIME_TICKS).contains(ticks));
                (Some(ticks.ok_or(format!("A lifetime is from 1 to {MAX_LIFETIME_TICKS} ticks."))?), rest)
            }
            _ => (None, words),
        };
        let demand = self.demand(words)?;
        match demand {
            Demand::Withdraw(..) if ticks.is_some() => Err("A withdrawal has no lifetime.".into()),
            Demand::Forget(_) if ticks.is_some() => Err("What is forgotten is forgotten for good.".into()),
            Demand::Set(..) if ticks.is_some() => {
                Err("A trait stays as it is set, until it is set again.".into())
            }
            _ if queued && !demand.is_task() => {
                Err("Only `do` and `go` can wait their turn with `then`.".into())
            }
            _ => Ok(Direction { demand, ticks, queued, giver }),
        }
    }

    fn demand(&self, words: &[&str]) -> Result<Demand, String> {
        Ok(match words {
            ["mood", dimension, value] => self.feeling(dimension, value, Demand::Mood)?,
            ["norm", dimension, value] => self.feeling(dimension, value, Demand::Norm)?,
            ["act", manner @ ..] if !manner.is_empty() => Demand::Act(joined(manner)),
            ["do" | "say", rest @ ..]
                if let Some(at) = rest.iter().rposition(|word| *word == "with")
                    && (1..rest.len() - 1).contains(&at) =>
            {
                let whom = &rest[at + 1..];
                let whom =
                    joined(whom.strip_prefix(&["the"]).filter(|rest| !rest.is_empty()).unwrap_or(whom));
                // Any other name may be a player's, which only the character can tell.
                Demand::Do(joined(&rest[..at]), Some(self.character(&whom).unwrap_or(whom)))
            }
            ["do" | "say", name @ .., whom]
                if !name.is_empty()
                    && let Ok(whom) = self.character(whom) =>
            {
                Demand::Do(joined(name), Some(whom))
            }
            ["do" | "say", name @ ..] if !name.is_empty() => Demand::Do(joined(name), None),
            ["avoid", name @ ..] if !name.is_empty() => Demand::Avoid(joined(name)),
            ["go", "to", name @ ..] | ["go", name @ ..] if !name.is_empty() => self.destination(&joined(
                name.strip_prefix(&["the"]).filter(|rest| !rest.is_empty()).unwrap_or(name),
            ))?,
            ["role", name @ ..] if !name.is_empty() => match joined(name) {
                role if self.roles.contains(&role) => Demand::Role(role),
                role => {
                    let known = choices(&role, self.roles.iter().map(Name::as_str));
                    return Err(format!("No role is named \"{role}\". {known}"));
                }
            },
            ["autonomy", level] => Demand::Autonomy(Autonomy::named(level).ok_or_else(|| {
                let level = joined(&[level]);
                format!(
                    "No autonomy is named \"{level}\". {}",
                    choices(&level, Autonomy::ALL.map(Autonomy::name))
                )
            })?),
            ["set", "status", rank] => {
                let (least, most) = Trait::STATUS;
                let rank = rank.parse().ok().filter(|rank| (least..=most).contains(rank));
                Demand::Set(
                    "status".into(),
                    rank.ok_or(format!("A status is a whole number from {least} to {most}."))?
                        .to_string()
                        .into(),
                )
            }
            ["set", path, value] => Demand::Set(joined(&[path]), joined(&[value])),
            ["forget", name @ ..] if !name.is_empty() => Demand::Forget(joined(name)),
            ["withdraw"] | ["withdraw", "all"] => Demand::Withdraw(None, None),
            ["withdraw", verb, rest @ ..] if verbs().any(|known| known == *verb) => {
                // A direction may be repeated whole, with its value or whom it is for.
                let subject: Vec<&str> = rest
                    .iter()
                    .copied()
                    .take_while(|word| *word != "with" && word.parse::<i64>().is_err())
                    .collect();
                let subject = match self.demand(&words[1..]) {
                    Ok(Demand::Go(to, _)) => Some(to),
                    _ => (!subject.is_empty()).then(|| joined(&subject)),
                };
                Demand::Withdraw(Some((*verb).into()), subject)
            }
            ["withdraw", name @ ..] => Demand::Withdraw(None, Some(joined(name))),
            _ => {
                let verb = words.first().copied().unwrap_or_default();
                return Err(match FORMS.iter().find(|form| form.split(' ').next() == Some(verb)) {
                    Some(form) => format!("Write it as `{form}`."),
                    None => format!(
                        "That is not a direction. Write {}.",
                        listed(&FORMS.map(|form| format!("`{form}`")), "or")
                    ),
                });
            }
        })
    }

    fn feeling(
        &self,
        dimension: &str,
        value: &str,
        demand: fn(Name, i32) -> Demand,
    ) -> Result<Demand, String> {
        let (name, moods) = (joined(&[dimension]), &self.definitions.moods);
        let lowest = moods.get(&name).ok_or_else(|| {
            format!("No mood is named \"{name}\". {}", choices(&name, moods.keys().map(Name::as_str)))
        })?;
        let value = value.parse().ok().filter(|value| (*lowest..=100).contains(value));
        Ok(demand(
            name.clone(),
            value.ok_or(format!("The mood {name} is a whole number from {lowest} to 100."))?,
        ))
    }

    fn destination(&self, name: &Name) -> Result<Demand, String> {
        let listed = || self.of_kind("spot").chain(self.of_kind("place"));
        let to = self.named(name, listed().chain(self.entities.keys())).ok_or_else(|| {
            format!("No spot or place is named \"{name}\". {}", choices(name, listed().map(Name::as_str)))
        })?;
        let place = self.spots.get(&to).unwrap_or(&to).clone();
        Ok(Demand::Go(to, place))
    }

    fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Id> + Clone {
        self.entities
            .keys()
            .filter(move |id| self.facts.contains(&Fact::new("kind", [(*id).into(), Term::atom(kind)])))
    }

    /// By its id, or else by any of its names.
    fn named<'a>(&self, name: &Name, mut among: impl Iterator<Item = &'a Id> + Clone) -> Option<Id> {
        let words = name_words(name);
        let is_called = |id: &&Id| self.entity(id).is_some_and(|entity| entity.names.contains(&words));
        among.clone().find(|id| *id == name).or_else(|| among.find(is_called)).cloned()
    }
}
