//! An engine's requests, which a bridge passes on to the world.

use std::collections::BTreeMap;

use troupe_logic::Name;
use troupe_model::render::Request;
use troupe_model::{Addition, Change, EngineRequest};

use super::read::{few, id, read_request};
use crate::v1::renderer_to_bridge as from;
use crate::wire::{field, present};
use crate::{Wire, WireError, v1};

impl Wire for EngineRequest {
    type Proto = from::Request;

    fn to_proto(&self) -> from::Request {
        use from::request::Kind;
        let kind = match self {
            Self::Change(change) => Kind::Change(change.to_proto()),
            &Self::Pause(paused) => Kind::Pause(from::Pause { paused }),
            Self::Save(name) => Kind::Save(from::Slot { name: name.to_proto() }),
            Self::Load(name) => Kind::Load(from::Slot { name: name.to_proto() }),
            Self::Step => Kind::Step(from::Step {}),
            &Self::Speed(percent) => Kind::Speed(from::Speed { percent }),
            Self::Seek(tick) => Kind::Seek(from::Seek { tick: tick.0 }),
        };
        from::Request { number: 0, kind: Some(kind) }
    }

    fn from_proto(request: from::Request) -> Result<Self, WireError> {
        match read_request(present(request.kind)?)? {
            Request::EngineRequest(engine_request) => Ok(engine_request),
            _ => Err(WireError::new("is not an engine's request")),
        }
    }
}

pub(super) fn write_names(names: &BTreeMap<Name, Name>) -> BTreeMap<String, String> {
    names.iter().map(|(key, value)| (key.to_proto(), value.to_proto())).collect()
}

fn read_names(name: &str, names: BTreeMap<String, String>) -> Result<BTreeMap<Name, Name>, WireError> {
    names.into_iter().map(|(key, value)| Ok((field(name, key)?, field(name, value)?))).collect()
}

impl Wire for Change {
    type Proto = v1::Change;

    fn to_proto(&self) -> v1::Change {
        let (unset, set) = (self.unset.clone(), self.set.clone());
        v1::Change {
            remove: self.remove.to_proto(),
            add: self.add.to_proto(),
            unset,
            set,
            bodies: write_names(&self.bodies),
        }
    }

    fn from_proto(change: v1::Change) -> Result<Self, WireError> {
        Ok(Change {
            remove: field("remove", few("remove", change.remove)?)?,
            add: field("add", few("add", change.add)?)?,
            unset: few("unset", change.unset)?,
            set: few("set", change.set)?,
            bodies: read_names("bodies", change.bodies)?,
        })
    }
}

impl Wire for Addition {
    type Proto = v1::Addition;

    fn to_proto(&self) -> v1::Addition {
        let name = |name: &Option<Name>| name.as_deref().unwrap_or_default().to_string();
        let text = |text: &Option<String>| text.clone().unwrap_or_default();
        v1::Addition {
            id: self.id.to_proto(),
            kind: self.kind.to_proto(),
            name: text(&self.name),
            look: text(&self.look),
            holder: name(&self.holder),
            spot: name(&self.spot),
            x: self.at.0,
            y: self.at.1,
            classes: self.classes.to_proto(),
            exits: write_names(&self.exits),
            ways_in: write_names(&self.ways_in),
            like: name(&self.like),
            body: name(&self.body),
            icon: text(&self.icon),
            colour: text(&self.colour),
            appearance: self.appearance.iter().map(|(key, value)| (key.to_proto(), value.clone())).collect(),
        }
    }

    fn from_proto(addition: v1::Addition) -> Result<Self, WireError> {
        let given = |text: String| Some(text).filter(|text| !text.is_empty());
        Ok(Addition {
            id: field("id", addition.id)?,
            kind: field("kind", addition.kind)?,
            name: given(id("name", addition.name)?),
            look: given(addition.look),
            holder: field("holder", given(addition.holder))?,
            spot: field("spot", given(addition.spot))?,
            at: (addition.x, addition.y),
            classes: field("classes", addition.classes)?,
            exits: read_names("exits", addition.exits)?,
            ways_in: read_names("ways_in", addition.ways_in)?,
            like: field("like", given(addition.like))?,
            body: field("body", given(addition.body))?,
            icon: given(id("icon", addition.icon)?),
            colour: given(id("colour", addition.colour)?),
            appearance: few("appearance", Vec::from_iter(addition.appearance))?
                .into_iter()
                .map(|(key, value)| Ok((field("appearance", key)?, id("appearance", value)?)))
                .collect::<Result<_, WireError>>()?,
        })
    }
}
