//! What a host or a bridge is first told of a world, on the wire.

use std::collections::BTreeMap;

use troupe_language::{Param, ParamKind, Part, Phrasebook, Wording};
use troupe_logic::{Clause, Name, Ontology, Theory};
use troupe_model::{Definitions, Recount, Seed, Signature, TimeMode, WorldInfo};

use crate::v1::{primer, wording};
use crate::wire::{each, field, required};
use crate::{Wire, WireError, v1};

impl Wire for WorldInfo {
    type Proto = v1::Primer;

    fn to_proto(&self) -> v1::Primer {
        v1::Primer {
            seed: self.seed.0,
            pace: Some(match self.time_mode {
                TimeMode::RealTime { tick_ms } => primer::Pace::RealTime(primer::RealTime { tick_ms }),
                TimeMode::Lockstep => primer::Pace::Lockstep(primer::Lockstep {}),
            }),
            lore: Some(self.definitions.to_proto()),
            stock_json: self.stock.to_proto(),
            bodies_json: self.bodies.to_proto(),
        }
    }

    fn from_proto(primer: v1::Primer) -> Result<Self, WireError> {
        Ok(WorldInfo {
            seed: Seed(primer.seed),
            time_mode: match primer.pace.ok_or_else(|| WireError::missing("pace"))? {
                primer::Pace::RealTime(pace) => TimeMode::RealTime { tick_ms: pace.tick_ms },
                primer::Pace::Lockstep(_) => TimeMode::Lockstep,
            },
            definitions: required("lore", primer.lore)?,
            stock: field("stock_json", primer.stock_json)?,
            bodies: field("bodies_json", primer.bodies_json)?,
        })
    }
}

impl Wire for Definitions {
    type Proto = v1::Lore;

    fn to_proto(&self) -> v1::Lore {
        let classes = self.theory.ontology.classes().map(|(name, parents)| v1::Class {
            name: name.to_proto(),
            parents: parents.iter().map(Name::to_proto).collect(),
        });
        let tempers = self
            .tempers
            .iter()
            .map(|(name, mood)| v1::Temper { name: name.to_proto(), mood: mood.to_proto() });
        v1::Lore {
            classes: classes.collect(),
            rules: self.theory.clauses().map(Clause::to_proto).collect(),
            moods: self.moods.to_proto(),
            tempers: tempers.collect(),
            topics: self.topics.to_proto(),
            percepts: self.percepts.to_proto(),
            actions: self.actions.to_proto(),
            mood_for: self
                .mood_for
                .iter()
                .map(|(purpose, mood)| (purpose.to_proto(), mood.to_proto()))
                .collect(),
            phrasebook: self.phrasebook.0.iter().map(|(id, text)| (id.to_proto(), text.clone())).collect(),
            colours: self.colours.to_proto(),
            ids: self.ids.iter().map(|id| id.to_string()).collect(),
            words: self.words.iter().map(|word| word.to_string()).collect(),
        }
    }

    fn from_proto(definitions: v1::Lore) -> Result<Self, WireError> {
        let classes =
            each(definitions.classes, |c| Ok((field("name", c.name)?, field("parents", c.parents)?)))
                .map_err(|error| error.within("classes"))?;
        let tempers = each(definitions.tempers, |t| Ok((field("name", t.name)?, field("mood", t.mood)?)))
            .map_err(|error| error.within("tempers"))?;
        let mut theory = Theory::new(Ontology::new(classes));
        for clause in field::<Vec<Clause>>("rules", definitions.rules)? {
            theory.add(clause);
        }
        Ok(Definitions {
            theory,
            moods: field("moods", definitions.moods)?,
            tempers: tempers.into_iter().collect(),
            topics: field("topics", definitions.topics)?,
            percepts: field("percepts", definitions.percepts)?,
            actions: field("actions", definitions.actions)?,
            mood_for: read_map("mood_for", definitions.mood_for, Name::from_proto)?,
            phrasebook: Phrasebook(read_map("phrasebook", definitions.phrasebook, Ok)?),
            colours: field("colours", definitions.colours)?,
            ids: definitions.ids.into_iter().map(Name::from).collect(),
            words: definitions.words.into_iter().map(Name::from).collect(),
        })
    }
}

impl Wire for Signature {
    type Proto = v1::Signature;

    fn to_proto(&self) -> v1::Signature {
        v1::Signature {
            act: self.act.to_proto(),
            params: self.params.to_proto(),
            classes: self.classes.to_proto(),
            wordings: self.wordings.iter().map(write_wording).collect(),
            last_resorts: self.last_resorts.iter().map(write_wording).collect(),
            takes_ms: self.takes_ms,
            recounts: Vec::from_iter(self.recounts.iter().map(|recount| v1::Recount {
                subject: Some(write_wording(&recount.subject)),
                phrase: Some(write_wording(&recount.phrase)),
            })),
        }
    }

    fn from_proto(signature: v1::Signature) -> Result<Self, WireError> {
        let param_count = signature.params.len();
        Ok(Signature {
            act: field("act", signature.act)?,
            params: field("params", signature.params)?,
            classes: field("classes", signature.classes)?,
            wordings: each(signature.wordings, |wording| read_wording(wording, param_count))
                .map_err(|error| error.within("wordings"))?,
            last_resorts: each(signature.last_resorts, |wording| read_wording(wording, param_count))
                .map_err(|error| error.within("last_resorts"))?,
            takes_ms: signature.takes_ms,
            recounts: each(signature.recounts, |recount| {
                let read =
                    |wording: Option<v1::Wording>| read_wording(wording.unwrap_or_default(), param_count);
                Ok(Recount { subject: read(recount.subject)?, phrase: read(recount.phrase)? })
            })
            .map_err(|error| error.within("recounts"))?,
        })
    }
}

fn read_map<V>(
    name: &str,
    map: BTreeMap<String, String>,
    read: impl Fn(String) -> Result<V, WireError>,
) -> Result<BTreeMap<Name, V>, WireError> {
    let entries = map.into_iter().map(|(key, value)| Ok((field("key", key)?, read(value)?)));
    entries.collect::<Result<_, WireError>>().map_err(|error| error.within(name))
}

fn write_wording(wording: &Wording) -> v1::Wording {
    let parts = wording.0.iter().map(|part| match part {
        Part::Word(word) => wording::part::Kind::Word(word.to_proto()),
        Part::Param(param) => wording::part::Kind::Param(u32::try_from(*param).unwrap_or(u32::MAX)),
    });
    v1::Wording { parts: parts.map(|kind| wording::Part { kind: Some(kind) }).collect() }
}

fn read_wording(wording: v1::Wording, param_count: usize) -> Result<Wording, WireError> {
    let parts = each(wording.parts, |part| match part.kind.ok_or_else(|| WireError::missing("kind"))? {
        wording::part::Kind::Word(word) => field("word", word).map(Part::Word),
        wording::part::Kind::Param(param) if (param as usize) < param_count => {
            Ok(Part::Param(param as usize))
        }
        wording::part::Kind::Param(param) => {
            Err(WireError::new(format!("is {param}, but the action has {param_count} params"))
                .within("param"))
        }
    });
    parts.map(Wording).map_err(|error| error.within("parts"))
}

impl Wire for Param {
    type Proto = v1::Param;

    fn to_proto(&self) -> v1::Param {
        let param = |slot: v1::Slot| v1::Param {
            name: self.name.to_proto(),
            slot: slot.into(),
            ..Default::default()
        };
        match &self.kind {
            ParamKind::Thing(class) => v1::Param { thing_class: class.to_proto(), ..param(v1::Slot::Thing) },
            ParamKind::Text => param(v1::Slot::Text),
            ParamKind::Gesture => param(v1::Slot::Gesture),
            ParamKind::Way => param(v1::Slot::Way),
            ParamKind::Number => param(v1::Slot::Number),
            ParamKind::Choice(words) => v1::Param { choices: words.to_proto(), ..param(v1::Slot::Choice) },
            ParamKind::Any => param(v1::Slot::Any),
            ParamKind::Word => param(v1::Slot::Word),
            ParamKind::Payload => param(v1::Slot::Payload),
        }
    }

    fn from_proto(param: v1::Param) -> Result<Self, WireError> {
        let kind = match v1::Slot::try_from(param.slot) {
            Ok(v1::Slot::Thing) => ParamKind::Thing(field("thing_class", param.thing_class)?),
            Ok(v1::Slot::Text) => ParamKind::Text,
            Ok(v1::Slot::Gesture) => ParamKind::Gesture,
            Ok(v1::Slot::Way) => ParamKind::Way,
            Ok(v1::Slot::Number) => ParamKind::Number,
            Ok(v1::Slot::Choice) => ParamKind::Choice(field("choices", param.choices)?),
            Ok(v1::Slot::Any) => ParamKind::Any,
            Ok(v1::Slot::Word) => ParamKind::Word,
            Ok(v1::Slot::Payload) => ParamKind::Payload,
            Ok(v1::Slot::Unspecified) => return Err(WireError::missing("slot")),
            Err(_) => return Err(WireError::new(format!("{} is not a slot", param.slot)).within("slot")),
        };
        Ok(Param { name: field("name", param.name)?, kind })
    }
}
