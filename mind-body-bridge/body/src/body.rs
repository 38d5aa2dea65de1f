//! A body's file, and its mapping from commands to acts. These definitions are the TOML schema.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Code, KeyPath, Mistakes, Short};
use troupe_language::{ParamKind, Wording};
use troupe_logic::{Name, Term};
use troupe_model::{Act, Command, Definitions, Mood, Signature};

use crate::percept::Threshold;
use crate::perform::{Move, Swayed};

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
    /// What renderers draw it as, such as `figure` or `blob`. The default is its name.
    pub shape: Option<Name>,
    /// The instructions that show each act, or each class of acts. An act's own entry comes first.
    pub perform: IndexMap<Name, Vec<Short<Move>>>,
    /// Numbers for renderers, each fixed or a table of its `usual` value and what each mood adds at 100.
    pub param: IndexMap<Name, Swayed>,
    /// For each of VRM 1.0's expressions, the per cent of it that each mood gives at 100.
    pub face: IndexMap<Name, Mood>,
    /// What its sensors' data amount to.
    pub percept: IndexMap<Name, Threshold>,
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
    /// Whether, with a driver, it happens only if the driver manages it.
    pub attempted: bool,
}

/// A temper shows in a body's manner when every dimension is within this of it.
const SHOWS_WITHIN: i32 = 25;

fn felt(mood: &Mood, name: &Name) -> i64 {
    mood.get(name).copied().unwrap_or(0).clamp(-100, 100).into()
}

/// Why `instead` cannot be done with the arguments that a mind may give `own`.
fn misfit(definitions: &Definitions, own: &Signature, instead: &Signature) -> Option<String> {
    let (name, act) = (&own.act, &instead.act);
    own.spoken_wordings().iter().find_map(|wording| {
        for index in wording.params() {
            let given = &own.params[index];
            let Some(taken) = instead.params.get(index) else {
                return Some(format!("\"{act}\" takes fewer arguments than \"{name}\""));
            };
            if !can_take(definitions, &taken.kind, &given.kind) {
                return Some(format!(
                    "\"{name}\" has `{{{}:{}}}` where \"{act}\" takes `{{{}:{}}}`",
                    given.name, given.kind, taken.name, taken.kind
                ));
            }
        }
        let lacks = |other: &Wording| other.params().find(|index| wording.params().all(|own| own != *index));
        let lacking: Option<Vec<usize>> = instead.spoken_wordings().iter().map(lacks).collect();
        Some(match lacking?.first() {
            Some(index) => {
                format!("\"{act}\" needs a `{}`, which \"{name}\" may not have", instead.params[*index].name)
            }
            None => format!("\"{act}\" happens by itself, so no body can do it"),
        })
    })
}

/// Whether a parameter of the kind `taken` accepts any value of the kind `given`.
fn can_take(definitions: &Definitions, taken: &ParamKind, given: &ParamKind) -> bool {
    use ParamKind::{Any, Choice, Gesture, Text, Thing, Way, Word};
    let ontology = &definitions.theory.ontology;
    match (taken, given) {
        (Thing(taken), Thing(given)) => ontology.kinds(given).iter().any(|class| ontology.is_a(class, taken)),
        (Choice(taken), Choice(given)) => given.iter().any(|word| taken.contains(word)),
        (Any | Word, Any | Choice(_) | Thing(_) | Way | Word) | (Thing(_), Any) => true,
        (Way, Any | Choice(_) | Word) | (Choice(_), Any | Way | Word) | (Text | Gesture, Text | Gesture) => {
            true
        }
        _ => taken == given,
    }
}

impl Body {
    fn motion(&self, definitions: &Definitions, command: &str) -> Option<&Motion> {
        let classes = definitions.action(command).into_iter().flat_map(|action| &action.classes);
        self.command.get(command).or_else(|| classes.into_iter().find_map(|class| self.command.get(class)))
    }

    pub fn attempts(&self, definitions: &Definitions, command: &Term) -> bool {
        self.motion(definitions, command.parts().0).is_some_and(|motion| motion.attempted)
    }

    pub fn duration_ms(&self, definitions: &Definitions, command: &Term, mood: &Mood) -> u32 {
        let ((name, args), usual) = (command.parts(), Motion::default());
        let motion = self.motion(definitions, name).unwrap_or(&usual);
        let base = motion
            .ms
            .or(definitions.action(motion.act.as_deref().unwrap_or(name)).map(|action| action.takes_ms))
            .unwrap_or(0);
        let words: usize =
            args.iter().filter_map(Term::as_text).map(|text| text.split_whitespace().count()).sum();
        let haste: i64 =
            self.hurried_by.iter().map(|(name, by)| felt(mood, name) * i64::from(*by) / 100).sum();
        let duration = (i64::from(base) + words as i64 * i64::from(motion.ms_per_word))
            * (100 - haste).clamp(25, 400)
            / 100;
        duration.min(MAX_DURATION_MS.into()) as u32
    }

    pub fn act(&self, definitions: &Definitions, mut command: Command) -> Act {
        let (name, args) = command.act.parts();
        let act = self.motion(definitions, name).and_then(|motion| motion.act.as_deref()).unwrap_or(name);
        let duration_ms = self.duration_ms(definitions, &command.act, &command.mood);
        let distances = self.manner.iter().filter_map(|(temper, manner)| {
            let gaps = definitions
                .tempers
                .get(temper)?
                .iter()
                .map(|(name, typical)| (i64::from(*typical) - felt(&command.mood, name)).abs());
            Some((gaps.max()?, manner)).filter(|(gap, _)| *gap <= SHOWS_WITHIN.into())
        });
        let manner =
            distances.min_by_key(|(gap, _)| *gap).map(|(_, manner)| manner.clone()).unwrap_or_default();
        if act != name {
            command.act = Term::new(act, args.iter().cloned());
        }
        Act { command, manner, duration_ms, is_driven: false }
    }

    pub fn check(&self, path: &KeyPath, definitions: &Definitions, mistakes: &mut Mistakes) {
        let acts = || definitions.actions.iter().map(|action| action.act.as_str());
        let classes = definitions.actions.iter().flat_map(|action| &action.classes).map(Name::as_str);
        let commands: std::collections::BTreeSet<&str> = acts().chain(classes).collect();
        self.check_performing(path, definitions, &commands, mistakes);
        for (name, threshold) in &self.percept {
            let path = path.key("percept").key(name);
            threshold.check(&path, mistakes);
            if !definitions.percepts.contains(name) {
                mistakes
                    .unknown(&path, "percept", name, definitions.percepts.iter().map(Name::as_str))
                    .in_key();
            }
        }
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
            let Some(instead) = definitions.action(act) else {
                mistakes.unknown(&path.key("act"), "action", act, acts());
                continue;
            };
            let is_mapped = |own: &&Signature| {
                self.motion(definitions, &own.act).is_some_and(|used| std::ptr::eq(used, motion))
            };
            let mut mapped = definitions.actions.iter().filter(is_mapped);
            if let Some(why) = mapped.find_map(|own| misfit(definitions, own, instead)) {
                mistakes
                    .add(Code::Clash, &path.key("act"), why)
                    .help("choose an act that takes the same arguments");
            }
        }
        for (name, by) in &self.hurried_by {
            let path = path.key("hurried_by").key(name);
            mistakes.check_range(&path, *by, -300..=75);
            if !definitions.moods.contains_key(name) {
                mistakes.unknown(&path, "mood", name, definitions.moods.keys().map(Name::as_str)).in_key();
            }
        }
        for temper in self.manner.keys().filter(|temper| !definitions.tempers.contains_key(*temper)) {
            mistakes
                .unknown(
                    &path.key("manner").key(temper),
                    "temper",
                    temper,
                    definitions.tempers.keys().map(Name::as_str),
                )
                .in_key();
        }
    }
}
