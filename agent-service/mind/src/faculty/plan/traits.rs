//! A character's traits as they stand, and as a director sees and sets them. Their paths are those of `--set`.

use troupe_diagnostics::choices;
use troupe_language::capitalised;
use troupe_logic::Name;
use troupe_model::{Id, Trait};
use troupe_planner::Stance;

use super::keys::{Goal, PlanKeys};
use crate::character::spec::Relation;
use crate::cycle::Context;
use crate::cycle::regard::learned_relation;
use crate::memory::relationships::stance_toward;

const TRUTHS: [&str; 2] = ["true", "false"];

/// A stance toward one other that is no different from its usual one.
const USUAL: &str = "usual";

/// The panel shows its attitude to at most this many people.
const MOST_OTHERS: usize = 8;

pub(super) fn usual_stance(cx: &Context<'_>) -> Stance {
    let edited = cx.edits.get(|| "stance".into()).and_then(|name| Stance::named(name));
    edited.or(cx.persona.keys::<PlanKeys>().stance).unwrap_or_default()
}

/// Unless an author or a director has given it a stance, it is helpful to those who have become its friends, and rude
/// to those who have become its adversaries.
pub(super) fn stance(cx: &Context<'_>, who: &Id) -> Stance {
    let is_set = cx.persona.keys::<PlanKeys>().stance.is_some() || cx.edits.get(|| "stance".into()).is_some();
    let learned = || match learned_relation(cx, who).filter(|_| !is_set)? {
        Relation::Adversary => Some(Stance::Rude),
        _ => Some(Stance::Helpful),
    };
    stance_toward(cx.persona, cx.edits, who).or_else(learned).unwrap_or_else(|| usual_stance(cx))
}

pub(super) fn has_etiquette(cx: &Context<'_>) -> bool {
    cx.edits
        .get(|| "etiquette".into())
        .map_or(cx.persona.keys::<PlanKeys>().etiquette, |truth| truth == "true")
}

pub(super) fn is_independent(cx: &Context<'_>) -> bool {
    cx.edits
        .get(|| "independence".into())
        .map_or(cx.persona.keys::<PlanKeys>().independence, |truth| truth == "true")
}

/// The character's goals, each with its importance.
pub(super) fn goals<'a>(cx: &Context<'a>) -> impl Iterator<Item = (&'a Name, &'a Goal, i32)> + use<'a> {
    let edits = cx.edits;
    cx.persona.keys::<PlanKeys>().goals.iter().map(move |(name, goal)| {
        let edited = edits.get(|| format!("goal.{name}.importance")).and_then(|value| value.parse().ok());
        (name, &**goal, edited.unwrap_or(goal.importance))
    })
}

/// Checks a direction that sets a trait. The error is for the director, and lists what is possible.
pub(super) fn vet(keys: &PlanKeys, name: &str, path: &str, value: &str) -> Result<(), String> {
    let among = |known: &[&str]| match known.contains(&value) {
        true => Ok(()),
        false => {
            Err(format!("The trait {path} cannot be \"{value}\". {}", choices(value, known.iter().copied())))
        }
    };
    let goals = &keys.goals;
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
        ["goal", _, "importance"] if value.parse().is_ok_and(|value| (0..=100).contains(&value)) => Ok(()),
        ["goal", _, "importance"] => Err("An importance is a whole number from 0 to 100.".into()),
        _ => Err(format!(
            "No trait is named \"{path}\". There are stance, status, etiquette, independence, toward.WHO.stance, \
                 toward.WHO.relation and goal.GOAL.importance."
        )),
    }
}

/// What a personality panel shows.
pub(super) fn panel(cx: &Context<'_>) -> Vec<Trait> {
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
    let own =
        |path: &str, value: &str, choices: &[&str]| choice(path.into(), capitalised(path), value, choices);

    let mut traits = vec![
        own("stance", usual_stance(cx).name(), &Stance::NAMES),
        number("status".into(), "Status".into(), cx.beliefs.status(cx.me), Trait::STATUS),
        own("etiquette", &has_etiquette(cx).to_string(), &TRUTHS),
        own("independence", &is_independent(cx).to_string(), &TRUTHS),
    ];
    traits.extend(goals(cx).map(|(name, goal, importance)| {
        number(format!("goal.{name}.importance"), format!("Wants to {}", goal.called), importance, (0, 100))
    }));
    let mut others: Vec<&Id> = cx.persona.toward.keys().collect();
    others.extend(cx.company().filter(|who| !cx.persona.toward.contains_key(*who)));
    for who in others.into_iter().take(MOST_OTHERS) {
        let (name, stance) =
            (cx.beliefs.called(who), stance_toward(cx.persona, cx.edits, who).map_or(USUAL, Stance::name));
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
            cx.relation(who),
            &Relation::NAMES,
        ));
    }
    traits
}
