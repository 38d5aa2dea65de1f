//! A body's mapping from events to instructions, and from mood to bearing.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de};
use troupe_diagnostics::{Code, KeyPath, Mistakes, Shorthand};
use troupe_logic::{Name, Term};
use troupe_model::render::{Bearing, Instruction, Params};
use troupe_model::{Definitions, Event, Mood, Signature};

use crate::Body;

/// VRM 1.0's presets for emotion.
const EXPRESSIONS: [&str; 5] = ["happy", "angry", "sad", "relaxed", "surprised"];

const MAX_MOVES: usize = 8;
const MAX_PARAMS: usize = 32;

/// What every renderer can do.
const TEXT: Name = Name::fixed("text");
const SPEAK: Name = Name::fixed("speak");

/// One instruction for renderers. Text alone is its `do`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Move {
    /// Its name, or one of the act's arguments, such as `{Gait}`. `speak` says the act's words.
    #[serde(rename = "do")]
    pub name: String,
    /// The argument that it is aimed at, such as `{Spot}`.
    pub at: Option<String>,
    /// Its share of the act's time. The default is 1.
    pub share: Option<u16>,
    /// Whether a renderer that cannot do it leaves it out, and does not fall back on something else.
    pub extra: bool,
    /// Parameters of its own, over the body's.
    pub with: Params,
}

impl Shorthand for Move {
    fn from_text(name: String) -> Self {
        Self { name, ..Self::default() }
    }
}

/// A number, or a table of its `usual` value and what each mood adds to that at 100.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Swayed {
    Fixed(i32),
    ByMood(Mood),
}

// Derived, its error would not say what is expected.
impl<'de> Deserialize<'de> for Swayed {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;

        impl<'de> de::Visitor<'de> for Either {
            type Value = Swayed;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a whole number, or a table of whole numbers")
            }

            fn visit_i64<E: de::Error>(self, number: i64) -> Result<Swayed, E> {
                i32::deserialize(de::value::I64Deserializer::new(number)).map(Swayed::Fixed)
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Swayed, E> {
                i32::deserialize(de::value::U64Deserializer::new(number)).map(Swayed::Fixed)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Swayed, A::Error> {
                Mood::deserialize(de::value::MapAccessDeserializer::new(table)).map(Swayed::ByMood)
            }
        }

        deserializer.deserialize_any(Either)
    }
}

fn swayed(by: &Mood, mood: &Mood) -> i32 {
    let each =
        by.iter().map(|(name, by)| i64::from(*by) * i64::from(mood.get(name).copied().unwrap_or(0)) / 100);
    each.sum::<i64>().clamp(-1_000_000, 1_000_000) as i32
}

/// An event's instructions, before any renderer's limits are known.
#[derive(Clone)]
pub(crate) struct InstructionPlan {
    moves: Vec<(Instruction, u32, bool)>,
    /// What to ask for instead, the most fitting first: the actor's behaviour, and then the kinds of act.
    behaviour: Vec<Name>,
    kinds: Vec<Name>,
    text: String,
}

fn variable(text: &str) -> Option<&str> {
    text.strip_prefix('{')?.strip_suffix('}')
}

impl Body {
    /// `build` is the character's own usual values.
    pub(crate) fn bearing(&self, name: &Name, mood: Mood, build: &Params) -> Bearing {
        let mut params = build.clone();
        for (name, param) in &self.param {
            let (usual, sway) = match param {
                Swayed::Fixed(usual) => (*usual, 0),
                Swayed::ByMood(by) => (by.get("usual").copied().unwrap_or(0), swayed(by, &mood)),
            };
            let value = params.or_insert(name, usual);
            *value = value.saturating_add(sway).max(0);
        }
        let face = self
            .face
            .iter()
            .map(|(expression, by)| (expression.clone(), swayed(by, &mood).clamp(0, 100)))
            .collect();
        let shape = self.shape.clone().unwrap_or(name.clone());
        Bearing { body: name.clone(), shape, mood, face, params, ..Bearing::default() }
    }

    /// An act that it does not map is one instruction of the act's own name.
    pub(crate) fn plan(
        &self,
        definitions: &Definitions,
        event: &Event,
        bearing: &Bearing,
    ) -> InstructionPlan {
        let signature = definitions.action(&event.act);
        let argument = |text: &str| {
            let index =
                signature?.params.iter().position(|param| Some(param.name.as_str()) == variable(text))?;
            event.args.get(index)?.as_atom().filter(|id| *id != "nothing").cloned()
        };
        let kinds = [&event.act].into_iter().chain(signature.into_iter().flat_map(|action| &action.classes));
        let instruction = |wanted: Name, target: Option<Name>, with: &Params| Instruction {
            wanted,
            target: target.unwrap_or_default(),
            params: bearing.params.clone().into_iter().chain(with.clone()).collect(),
            ..Instruction::default()
        };
        let mut moves: Vec<(Instruction, u32, bool)> =
            match kinds.clone().find_map(|kind| self.perform.get(kind)) {
                Some(moves) => {
                    let moves = moves.iter().map(|each| {
                        let name = variable(&each.name)
                            .map_or(Some(each.name.as_str().into()), |_| argument(&each.name));
                        let wanted = instruction(
                            name.unwrap_or(event.act.clone()),
                            each.at.as_deref().and_then(argument),
                            &each.with,
                        );
                        (wanted, each.share.unwrap_or(1).into(), each.extra)
                    });
                    moves.collect()
                }
                None => {
                    let target =
                        event.target.clone().or_else(|| event.args.iter().find_map(Term::as_atom).cloned());
                    vec![(instruction(event.act.clone(), target, &Params::new()), 1, event.words().is_some())]
                }
            };
        match event.words() {
            Some(_) if moves.iter().all(|(each, ..)| each.wanted != SPEAK) => {
                moves.push((instruction(SPEAK, None, &Params::new()), 3, false))
            }
            Some(_) => {}
            None => moves.retain(|(each, ..)| each.wanted != SPEAK),
        }
        let has_main = moves.iter().any(|(_, _, is_extra)| !is_extra);
        for (each, _, is_extra) in &mut moves {
            *is_extra &= has_main;
            if let Some(words) = event.words().filter(|_| each.wanted == SPEAK) {
                (each.text, each.line, each.mood) =
                    (words.to_string(), event.line.clone(), event.mood.clone());
                each.target = event.target.clone().unwrap_or_default();
            }
        }
        InstructionPlan {
            moves,
            behaviour: event.behaviour.clone(),
            kinds: kinds.cloned().collect(),
            text: event.text.clone(),
        }
    }

    pub(crate) fn check_performing(
        &self,
        path: &KeyPath,
        definitions: &Definitions,
        kinds: &BTreeSet<&str>,
        mistakes: &mut Mistakes,
    ) {
        let moods = || definitions.moods.keys().map(Name::as_str);
        let params = self.param.iter().filter_map(|(name, param)| {
            if let Swayed::ByMood(by) = param { Some(("param", name, by)) } else { None }
        });
        for (table, name, by) in params.chain(self.face.iter().map(|(name, by)| ("face", name, by))) {
            let usual = (table == "param").then_some("usual");
            for key in
                by.keys().filter(|key| !definitions.moods.contains_key(key) && Some(key.as_str()) != usual)
            {
                mistakes
                    .unknown(&path.key(table).key(name).key(key), "mood", key, moods().chain(usual))
                    .in_key();
            }
        }
        for name in self.face.keys().filter(|name| !EXPRESSIONS.contains(&name.as_str())) {
            mistakes
                .unknown(&path.key("face").key(name), "expression of VRM 1.0", name, EXPRESSIONS)
                .in_key();
        }
        if self.param.len() > MAX_PARAMS {
            let mistake = mistakes.add(
                Code::OutOfRange,
                &path.key("param"),
                format!("a body has at most {MAX_PARAMS} parameters"),
            );
            mistake.in_key().help("remove some");
        }
        for (kind, moves) in &self.perform {
            let path = path.key("perform").key(kind);
            if !kinds.contains(kind.as_str()) {
                mistakes.unknown(&path, "action or class of actions", kind, kinds.iter().copied()).in_key();
                continue;
            }
            if !(1..=MAX_MOVES).contains(&moves.len()) {
                mistakes
                    .add(Code::OutOfRange, &path, "this is not a usable sequence")
                    .help(format!("give it from 1 to {MAX_MOVES} instructions"));
            }
            let is_meant = |action: &&Signature| action.act == *kind || action.classes.contains(kind);
            let params = definitions.actions.iter().filter(is_meant).flat_map(|action| &action.params);
            let arguments: BTreeSet<String> = params.map(|param| format!("{{{}}}", param.name)).collect();
            for (index, each) in moves.iter().enumerate() {
                let path = path.index(index);
                mistakes.check_range(&path.key("share"), each.share.unwrap_or(1), 1..=100);
                if each.name.trim().is_empty() {
                    mistakes.add(Code::Missing, &path, "this instruction has no name").help("give it `do`");
                }
                let named =
                    [("do", Some(&each.name).filter(|name| name.contains('{'))), ("at", each.at.as_ref())];
                for (key, text) in named
                    .into_iter()
                    .filter_map(|(key, text)| Some((key, text.filter(|text| !arguments.contains(*text))?)))
                {
                    mistakes.unknown(
                        &path.key(key),
                        &format!("argument of \"{kind}\""),
                        text,
                        arguments.iter().map(String::as_str),
                    );
                }
            }
        }
    }
}

impl InstructionPlan {
    /// What it is all aimed at.
    pub fn goal(&self) -> Option<&Name> {
        self.moves.iter().map(|(each, ..)| &each.target).rfind(|target| !target.is_empty())
    }

    /// The instructions for a renderer that `can` do only some things. Words fall straight back on
    /// text, since nothing else would carry them. A behaviour is named only to one that `reads_mind`.
    pub fn cut_for(
        &self,
        can: impl Fn(&str) -> bool,
        reads_mind: bool,
        duration_ms: u32,
    ) -> Vec<Instruction> {
        let behaviour = if reads_mind { &self.behaviour[..] } else { &[] };
        let mut kept: Vec<(Instruction, u32)> = Vec::new();
        for (each, share, _) in self.moves.iter().filter(|(each, _, is_extra)| !is_extra || can(&each.wanted))
        {
            let fallbacks = behaviour.iter().chain(&self.kinds).filter(|_| each.wanted != SPEAK);
            let name =
                [&each.wanted].into_iter().chain(fallbacks).find(|name| can(name)).cloned().unwrap_or(TEXT);
            match kept.iter_mut().find(|(other, _)| name != each.wanted && other.name == name) {
                Some((_, earlier)) => *earlier += share,
                None => {
                    let text = if name == TEXT { self.text.clone() } else { each.text.clone() };
                    kept.push((Instruction { name, text, ..each.clone() }, *share));
                }
            }
        }
        let (mut shares, mut left) =
            (kept.iter().map(|(_, share)| u64::from(*share)).sum::<u64>(), u64::from(duration_ms));
        let timed = kept.into_iter().map(|(instruction, share)| {
            let own = left * u64::from(share) / shares.max(1);
            (left, shares) = (left - own, shares - u64::from(share));
            Instruction { duration_ms: own as u32, ..instruction }
        });
        timed.collect()
    }
}
