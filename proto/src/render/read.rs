//! What a bridge reads from a renderer.

use troupe_model::choice::Picked;
use troupe_model::render::{
    Hello, PROTOCOL, Pose, Reading, RendererToBridge, Report, Request, Viewpoint, Warning,
};
use troupe_model::{EngineRequest, Tick};

use super::{LEAST_MESSAGE_BYTES, USUAL_MESSAGE_BYTES};
use crate::link::secret;
use crate::v1::renderer_to_bridge as from;
use crate::wire::{bounded, clipped, each, field, present, write_reason};
use crate::{MAX_NAME_BYTES, WireError, v1};

/// The most poses, readings, instruction names or driven characters in one message.
const MAX_ITEMS: usize = 1024;

pub(super) fn few<T>(name: &str, items: Vec<T>) -> Result<Vec<T>, WireError> {
    match items.len() {
        count if count > MAX_ITEMS => {
            Err(WireError::new(format!("has {count} items, but the limit is {MAX_ITEMS}")).within(name))
        }
        _ => Ok(items),
    }
}

fn thousandths(name: &str, value: f64) -> Result<i64, WireError> {
    match value.abs() <= 1e6 {
        true => Ok((value * 1000.0).round() as i64),
        false => Err(WireError::new("is not a number within a million of 0").within(name)),
    }
}

pub(super) fn id(name: &str, id: String) -> Result<String, WireError> {
    bounded(name, MAX_NAME_BYTES, id)
}

pub fn read(message: v1::RendererToBridge) -> Result<RendererToBridge, WireError> {
    Ok(RendererToBridge::Report(match present(message.kind)? {
        from::Kind::Hello(hello) => {
            return read_hello(hello).map(RendererToBridge::Hello).map_err(|error| error.within("hello"));
        }
        from::Kind::Request(from::Request { number, kind }) => {
            let request = present(kind).and_then(read_request).map_err(|error| error.within("request"))?;
            return Ok(RendererToBridge::Request { number, request });
        }
        from::Kind::Progress(progress) => Report::Progress { id: id("progress.id", progress.id)? },
        from::Kind::Finished(finished) => Report::Finished {
            id: id("finished.id", finished.id)?,
            failure: finished.failed.then(|| clipped(&finished.reason, 512)),
        },
        from::Kind::Warning(warning) => Report::Warning(Warning {
            code: clipped(&warning.code, MAX_NAME_BYTES),
            message: clipped(&warning.message, 512),
            id: id("warning.id", warning.id)?,
        }),
        from::Kind::Sense(sense) => {
            let pose = |pose: from::Pose| {
                Ok(Pose {
                    id: field("id", pose.id)?,
                    at: (thousandths("x", pose.x)?, thousandths("y", pose.y)?),
                })
            };
            let reading = |reading: from::Reading| {
                Ok(Reading {
                    character: field("character", reading.character)?,
                    sensor: field("sensor", reading.sensor)?,
                    other: field("other", reading.other)?,
                    value: thousandths("value", reading.value)?,
                })
            };
            Report::Sense {
                poses: each(few("sense.poses", sense.poses)?, pose)
                    .map_err(|error| error.within("sense.poses"))?,
                readings: each(few("sense.readings", sense.readings)?, reading)
                    .map_err(|error| error.within("sense.readings"))?,
            }
        }
    }))
}

fn read_hello(hello: from::Hello) -> Result<Hello, WireError> {
    if hello.protocol != PROTOCOL {
        return Err(WireError::new(format!("is {}, but this bridge speaks {PROTOCOL}", hello.protocol))
            .within("protocol"));
    }
    let max_message_bytes = match hello.max_message_bytes as usize {
        0 => USUAL_MESSAGE_BYTES,
        1..LEAST_MESSAGE_BYTES => {
            return Err(
                WireError::new(format!("must be at least {LEAST_MESSAGE_BYTES}")).within("max_message_bytes")
            );
        }
        bytes => bytes.min(1 << 20),
    };
    Ok(Hello {
        name: id("name", hello.name)?,
        performs: field("performs", few("performs", hello.performs)?)?,
        drives: field("drives", few("drives", hello.drives)?)?,
        engine: hello.engine,
        max_message_bytes,
        session: bounded("session", 128, hello.session)?.into(),
        viewpoint: viewpoint(&hello.view)?,
        minds: None,
        is_vouched: false,
    })
}

fn viewpoint(name: &str) -> Result<Viewpoint, WireError> {
    match name {
        "" | "whole" => Ok(Viewpoint::Whole),
        "player" => Ok(Viewpoint::Player),
        _ => Err(WireError::new("is not whole or player").within("view")),
    }
}

pub(super) fn read_request(kind: from::request::Kind) -> Result<Request, WireError> {
    use from::request::Kind;
    Ok(match kind {
        Kind::Take(take) => Request::Take {
            character: field("take.character", take.character)?,
            autonomy: crate::direct::autonomy("take.autonomy", &take.autonomy)?,
        },
        Kind::Release(release) => {
            Request::Release { character: field("release.character", release.character)? }
        }
        Kind::Direct(direct) => Request::Direct {
            character: field("direct.character", direct.character)?,
            text: write_reason(&direct.text),
        },
        Kind::Join(join) => Request::Join {
            player: field("join.player", join.player)?,
            secret: secret("join.secret", join.secret)?,
        },
        Kind::View(name) => Request::View(viewpoint(&name)?),
        Kind::History(_) => Request::History,
        Kind::Line(line) => Request::Line { player: field("line.player", line.player)?, text: line.text },
        Kind::ListChoices(list) => {
            Request::ListChoices { player: field("list_choices.player", list.player)? }
        }
        Kind::Choose(choose) => Request::Choose {
            player: field("choose.player", choose.player)?,
            picked: Picked { id: choose.id, fill: few("choose.fill", choose.fill)? },
        },
        Kind::Leave(leave) => Request::Leave { player: field("leave.player", leave.player)? },
        Kind::Change(change) => Request::EngineRequest(EngineRequest::Change(field("change", change)?)),
        Kind::Pause(pause) => Request::EngineRequest(EngineRequest::Pause(pause.paused)),
        Kind::Save(slot) => Request::EngineRequest(EngineRequest::Save(field("save.name", slot.name)?)),
        Kind::Load(slot) => Request::EngineRequest(EngineRequest::Load(field("load.name", slot.name)?)),
        Kind::Step(_) => Request::EngineRequest(EngineRequest::Step),
        Kind::Speed(speed) => Request::EngineRequest(EngineRequest::Speed(speed.percent)),
        Kind::Seek(seek) => Request::EngineRequest(EngineRequest::Seek(Tick(seek.tick))),
        Kind::Inspect(inquiry) => Request::Inspect(field("inspect", inquiry)?),
    })
}

/// Reads a WebSocket message. Some languages can write a whole number only as `7.0`.
pub fn from_json(text: &str) -> Result<v1::RendererToBridge, serde_json::Error> {
    fn make_whole(value: &mut serde_json::Value) {
        match value {
            serde_json::Value::Array(items) => items.iter_mut().for_each(make_whole),
            serde_json::Value::Object(fields) => {
                // A null stands for a field that is left out.
                fields.retain(|_, value| !value.is_null());
                fields.values_mut().for_each(make_whole);
            }
            _ if let Some(number) = value
                .as_f64()
                .filter(|number| value.is_f64() && number.fract() == 0.0 && number.abs() < 9e15) =>
            {
                *value = (number as i64).into();
            }
            _ => {}
        }
    }
    let mut value = serde_json::from_str(text.trim_start_matches('\u{FEFF}'))?;
    make_whole(&mut value);
    serde_path_to_error::deserialize(value).map_err(|error| {
        // That is how pbjson says it.
        let why = error.to_string().replace(
            "data did not match any variant of untagged enum Content",
            "expected a number, and a whole one except in a `sense`",
        );
        serde::de::Error::custom(why)
    })
}
