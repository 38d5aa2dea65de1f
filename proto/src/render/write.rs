//! What a bridge writes to a renderer, cut to the size that it takes.

use troupe_logic::Name;
use troupe_model::render::{
    Bearing, BridgeToRenderer, Entity, Instruction, PROTOCOL, Perform, Viewpoint, Warning,
};

use super::LEAST_MESSAGE_BYTES;
use super::engine_request::write_names;
use crate::v1::bridge_to_renderer as to;
use crate::wire::{clipped, write_reason};
use crate::{MAX_NAME_BYTES, Wire, v1};

/// Room for a part's keys around its list.
const ENVELOPE_BYTES: usize = 128;

fn json_bytes(value: &impl serde::Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

/// `items` in runs whose JSON fits in `limit`. There is always at least one.
fn runs<T: serde::Serialize>(items: impl Iterator<Item = T>, limit: usize) -> Vec<Vec<T>> {
    let (mut runs, mut run, mut bytes) = (Vec::new(), Vec::new(), ENVELOPE_BYTES);
    for item in items {
        let size = json_bytes(&item) + 1;
        if bytes + size > limit && !run.is_empty() {
            runs.push(std::mem::take(&mut run));
            bytes = ENVELOPE_BYTES;
        }
        bytes += size;
        run.push(item);
    }
    runs.push(run);
    runs
}

/// One or more whole messages, each at most `limit` bytes as JSON.
pub fn write(message: &BridgeToRenderer, limit: usize) -> Vec<v1::BridgeToRenderer> {
    use BridgeToRenderer as M;
    use to::Kind;
    let kinds = match message {
        M::Snapshot { entities, paused } => {
            let parts = runs(entities.iter().map(|entity| write_entity(entity)), limit);
            let (count, paused) = (parts.len(), *paused);
            let part = |(index, entities)| {
                Kind::Snapshot(to::Snapshot { entities, first: index == 0, last: index + 1 == count, paused })
            };
            parts.into_iter().enumerate().map(part).collect()
        }
        M::Update { entities, removed } => {
            let gone = runs(removed.iter().map(Name::to_proto), limit)
                .into_iter()
                .map(|removed| to::Update { entities: Vec::new(), removed });
            let parts = runs(entities.iter().map(|entity| write_entity(entity)), limit).into_iter();
            let updates = gone.chain(parts.map(|entities| to::Update { entities, removed: Vec::new() }));
            updates.filter(|update| *update != to::Update::default()).map(Kind::Update).collect()
        }
        M::Told { player, text } => {
            // JSON takes at most two bytes for each byte of a cleaned text.
            let lines =
                runs(text.lines().map(|line| clipped(line, LEAST_MESSAGE_BYTES / 3)), limit - MAX_NAME_BYTES);
            lines
                .into_iter()
                .map(|lines| Kind::Told(to::Told { player: player.to_proto(), text: lines.join("\n") }))
                .collect()
        }
        M::Choices { number, player, choices } => {
            let part =
                |choices| Kind::Choices(to::Choices { number: *number, player: player.to_proto(), choices });
            runs(choices.iter().map(Wire::to_proto), limit - MAX_NAME_BYTES).into_iter().map(part).collect()
        }
        M::Welcome { moods, tick_ms, start, viewpoint, seed } => {
            vec![Kind::Welcome(to::Welcome {
                protocol: PROTOCOL,
                moods: moods.to_proto(),
                tick_ms: *tick_ms,
                start: start.to_proto(),
                view: if *viewpoint == Viewpoint::Player { "player" } else { "whole" }.into(),
                seed: format!("{seed:04x}"),
            })]
        }
        M::Perform(perform) => vec![Kind::Perform(write_perform(perform))],
        M::Cancel { id, reason } => {
            vec![Kind::Cancel(to::Cancel { id: id.clone(), reason: (*reason).into() })]
        }
        M::Warning(Warning { code, message, id }) => {
            vec![Kind::Warning(v1::Warning {
                code: code.clone(),
                message: clipped(message, 1024),
                id: id.clone(),
            })]
        }
        M::Answer { number, refusal } => {
            vec![Kind::Answer(to::Answer {
                number: *number,
                ok: refusal.is_none(),
                refusal: write_reason(refusal.as_deref().unwrap_or_default()),
            })]
        }
        M::Offers { character, offers } => vec![Kind::Offers(to::Offered {
            character: character.to_proto(),
            offers: Some(offers.to_proto()),
        })],
        M::GaveUp { number, reason } => {
            vec![Kind::GaveUp(to::GaveUp { number: *number, reason: write_reason(reason) })]
        }
        &M::Paused(paused) => vec![Kind::Paused(to::Paused { paused })],
        M::Tempo(tempo) => vec![Kind::Tempo(tempo.to_proto())],
        M::Timeline(timeline) => vec![Kind::Timeline(timeline.to_proto())],
        M::Time(time) => vec![Kind::Time(to::Time {
            tick: time.tick.0,
            day: time.day,
            minute: time.minute.map_or(-1, i32::from),
            part: time.part.into(),
        })],
        M::History { number, performs } => {
            let part = |performs| Kind::History(to::History { number: *number, performs });
            runs(performs.iter().map(write_perform), limit).into_iter().map(part).collect()
        }
        M::Inspected { number, portrait } => {
            vec![Kind::Inspected(to::Portrayal { number: *number, json: portrait.to_proto().json })]
        }
    };
    let fitted =
        kinds.into_iter().map(|kind| v1::BridgeToRenderer { kind: Some(kind) }).map(
            |message| match json_bytes(&message) {
                bytes if bytes > limit => {
                    let message = format!("a message of {bytes} bytes was left out; raise `maxMessageBytes`");
                    v1::BridgeToRenderer {
                        kind: Some(Kind::Warning(v1::Warning {
                            code: "oversized".into(),
                            message,
                            id: String::new(),
                        })),
                    }
                }
                _ => message,
            },
        );
    fitted.collect()
}

fn write_entity(entity: &Entity) -> v1::Entity {
    let bearing = |bearing: &Bearing| v1::Bearing {
        body: bearing.body.to_proto(),
        shape: bearing.shape.to_proto(),
        mood: bearing.mood.to_proto(),
        face: bearing
            .face
            .iter()
            .map(|(name, per_cent)| (name.to_proto(), f64::from(*per_cent) / 100.0))
            .collect(),
        params: bearing.params.to_proto(),
        appearance: write_names(&bearing.appearance).into_iter().collect(),
    };
    v1::Entity {
        id: entity.id.to_proto(),
        kind: entity.kind.into(),
        name: clipped(&entity.name, MAX_NAME_BYTES),
        look: clipped(&entity.look, 2048),
        holder: entity.holder.to_proto(),
        spot: entity.spot.to_proto(),
        x: entity.at.0,
        y: entity.at.1,
        classes: entity.classes.to_proto(),
        facts: runs(entity.facts.iter().filter(|fact| fact.len() <= 1024).cloned(), 4096).swap_remove(0),
        exits: runs(write_names(&entity.exits).into_iter(), 4096).swap_remove(0).into_iter().collect(),
        doors: runs(write_names(&entity.doors).into_iter(), 2048).swap_remove(0).into_iter().collect(),
        icon: clipped(&entity.icon, MAX_NAME_BYTES),
        colour: entity.colour.clone(),
        picture: entity.picture.clone(),
        bearing: entity.bearing.as_ref().map(bearing),
    }
}

fn write_perform(perform: &Perform) -> v1::Perform {
    let instruction = |instruction: &Instruction| v1::Instruction {
        name: instruction.name.to_proto(),
        wanted: instruction.wanted.to_proto(),
        duration_ms: instruction.duration_ms,
        target: instruction.target.to_proto(),
        text: write_reason(&instruction.text),
        line: instruction.line.to_proto(),
        mood: instruction.mood.to_proto(),
        params: instruction.params.to_proto(),
    };
    v1::Perform {
        id: perform.id.clone(),
        character: perform.character.to_proto(),
        place: perform.place.to_proto(),
        tick: perform.tick.0,
        act: perform.act.to_proto(),
        args: perform.args.clone(),
        text: write_reason(&perform.text),
        instructions: perform.instructions.iter().map(instruction).collect(),
        duration_ms: perform.duration_ms,
        elapsed_ms: perform.elapsed_ms,
        drive: perform.drive,
        attempt: perform.attempt,
        manner: perform.manner.to_proto(),
        source: perform.source.to_proto(),
        reason: clipped(&perform.reason, 1024),
        traceparent: perform.trace.parent().into(),
        tracestate: perform.trace.state().into(),
        interest: perform.interest.into(),
        headline: perform.headline.clone(),
        to: perform.to.to_proto(),
        about: perform.about.to_proto(),
    }
}
