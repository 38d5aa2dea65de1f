//! A body's mapping from commands to acts. These definitions are the TOML schema.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};
use troupe_model::{Act, Command, Lore, Mood};
use troupe_schema::{Code, KeyPath, Mistakes};

/// The longest that one act may keep a body busy.
const MAX_DURATION_MS: u32 = 3_600_000;

pub type Bodies = BTreeMap<Name, Body>;

/// How one kind of body carries out commands. A command that it does not map is done as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Body {
    /// How it does each command, or each class of them. A command's own entry comes first.
    pub command: IndexMap<Name, Motion>,
    /// How much shorter its acts get, in per cent, when each mood is at 100.
    pub hurried_by: Mood,
    /// The manner of its acts when it is in each temper. The nearest temper counts.
    pub manner: IndexMap<Name, Name>,
}

/// How a body does one command.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Motion {
    /// The act that it does instead, with the same arguments.
    pub act: Option<Name>,
    /// How long it takes. The default is the action's own `takes_ms`.
    pub ms: Option<u32>,
    /// How much longer for each word of its text.
    pub ms_per_word: u32,
}

/// A temper shows in a body's manner when every dimension is within this of it.
const SHOWS_WITHIN: i32 = 25;

impl Body {
    pub fn act(&self, lore: &Lore, mut command: Command) -> Act {
        let (name, args) = command.act.parts();
        let classes = lore.action(name).into_iter().flat_map(|action| &action.classes);
        let usual = Motion::default();
        let motion = self
            .command
            .get(name)
            .or_else(|| classes.into_iter().find_map(|class| self.command.get(class)))
            .unwrap_or(&usual);
        let act = motion.act.as_deref().unwrap_or(name);
        let base = motion.ms.or(lore.action(act).map(|action| action.takes_ms)).unwrap_or(0);
        let words: usize =
            args.iter().filter_map(Term::as_text).map(|text| text.split_whitespace().count()).sum();
        let felt = |name: &Name| i64::from(command.mood.get(name).copied().unwrap_or(0).clamp(-100, 100));
        let haste: i64 = self.hurried_by.iter().map(|(name, by)| felt(name) * i64::from(*by) / 100).sum();
        let duration = (i64::from(base) + words as i64 * i64::from(motion.ms_per_word))
            * (100 - haste).clamp(25, 400)
            / 100;
        let distances = self.manner.iter().filter_map(|(temper, manner)| {
            let gaps = lore
                .tempers
                .get(temper)?
                .iter()
                .map(|(name, typical)| (i64::from(*typical) - felt(name)).abs());
            Some((gaps.max()?, manner)).filter(|(gap, _)| *gap <= SHOWS_WITHIN.into())
        });
        let manner =
            distances.min_by_key(|(gap, _)| *gap).map(|(_, manner)| manner.clone()).unwrap_or_default();
        command.act = Term::new(act, args.iter().cloned());
        Act { command, manner, duration_ms: duration.min(MAX_DURATION_MS.into()) as u32 }
    }

    pub fn check(&self, path: &KeyPath, lore: &Lore, mistakes: &mut Mistakes) {
        let acts = || lore.actions.iter().map(|action| action.act.as_str());
        let classes = lore.actions.iter().flat_map(|action| &action.classes).map(Name::as_str);
        let commands: std::collections::BTreeSet<&str> = acts().chain(classes).collect();
        for (name, motion) in &self.command {
            let path = path.key("command").key(name);
            if !commands.contains(name.as_str()) {
                mistakes
                    .unknown(&path, "action or class of actions", name, commands.iter().copied())
                    .in_key();
            }
            mistakes.check_range(&path.key("ms"), motion.ms.unwrap_or(0), 0..=MAX_DURATION_MS.into());
            mistakes.check_range(&path.key("ms_per_word"), motion.ms_per_word, 0..=10_000);
            let Some(act) = &motion.act else { continue };
            match (lore.action(act), lore.action(name)) {
                (None, _) => drop(mistakes.unknown(&path.key("act"), "action", act, acts())),
                (Some(instead), Some(own)) if instead.params.len() < own.params.len() => {
                    let message = format!("\"{act}\" takes fewer arguments than \"{name}\"");
                    mistakes
                        .add(Code::Clash, &path.key("act"), message)
                        .help("choose an act that takes the same ones");
                }
                _ => {}
            }
        }
        for (name, by) in &self.hurried_by {
            let path = path.key("hurried_by").key(name);
            mistakes.check_range(&path, *by, -300..=75);
            if !lore.moods.contains_key(name) {
                mistakes.unknown(&path, "mood", name, lore.moods.keys().map(Name::as_str)).in_key();
            }
        }
        for temper in self.manner.keys().filter(|temper| !lore.tempers.contains_key(*temper)) {
            mistakes
                .unknown(
                    &path.key("manner").key(temper),
                    "temper",
                    temper,
                    lore.tempers.keys().map(Name::as_str),
                )
                .in_key();
        }
    }
}
