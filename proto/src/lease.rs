//! Leases on the wire.

use troupe_model::{Checkpoint, Epoch, Grant, HostId, HostKey, Lease, LeasePass, Position, Tick};

use crate::wire::{bounded, field};
use crate::{Wire, WireError, v1};

impl Wire for LeasePass {
    type Proto = v1::Pass;

    fn to_proto(&self) -> v1::Pass {
        v1::Pass { character: self.character.to_proto(), epoch: self.epoch.0, key: self.key.to_proto() }
    }

    fn from_proto(pass: v1::Pass) -> Result<Self, WireError> {
        Ok(LeasePass {
            character: field("character", pass.character)?,
            epoch: Epoch(pass.epoch),
            key: field("key", pass.key)?,
        })
    }
}

impl Wire for HostKey {
    type Proto = Vec<u8>;

    fn to_proto(&self) -> Vec<u8> {
        self.0.to_vec()
    }

    fn from_proto(key: Vec<u8>) -> Result<Self, WireError> {
        let wrong = |key: Vec<u8>| WireError::new(format!("is {} bytes, but must be 16", key.len()));
        key.try_into().map(HostKey).map_err(wrong)
    }
}

impl Wire for Grant {
    type Proto = v1::Grant;

    fn to_proto(&self) -> v1::Grant {
        v1::Grant {
            character: self.character.to_proto(),
            epoch: self.epoch.0,
            sheet_json: self.spec_json.to_proto(),
            last_number: self.last_number,
            checkpoint: self.checkpoint.to_proto(),
            was_away: self.was_away,
            given: self.given.to_proto(),
        }
    }

    fn from_proto(grant: v1::Grant) -> Result<Self, WireError> {
        Ok(Grant {
            character: field("character", grant.character)?,
            epoch: Epoch(grant.epoch),
            spec_json: field("sheet_json", grant.sheet_json)?,
            last_number: grant.last_number,
            checkpoint: field("checkpoint", grant.checkpoint)?,
            was_away: grant.was_away,
            given: field("given", grant.given)?,
        })
    }
}

impl Wire for Lease {
    type Proto = v1::Lease;

    fn to_proto(&self) -> v1::Lease {
        v1::Lease {
            character: self.character.to_proto(),
            epoch: self.epoch.0,
            host: self.host.0,
            body: self.body.to_proto(),
            last: self.last.to_proto(),
            is_driven: self.is_driven,
            tick: self.tick.map(|tick| tick.0),
        }
    }

    fn from_proto(lease: v1::Lease) -> Result<Self, WireError> {
        Ok(Lease {
            character: field("character", lease.character)?,
            epoch: Epoch(lease.epoch),
            host: HostId(lease.host),
            body: field("body", lease.body)?,
            last: field("last", lease.last)?,
            is_driven: lease.is_driven,
            tick: lease.tick.map(Tick),
        })
    }
}

impl Wire for Checkpoint {
    type Proto = v1::Checkpoint;

    fn to_proto(&self) -> v1::Checkpoint {
        v1::Checkpoint { position: self.position.0, data: self.data.clone() }
    }

    fn from_proto(checkpoint: v1::Checkpoint) -> Result<Self, WireError> {
        Ok(Checkpoint {
            position: Position(checkpoint.position),
            data: bounded("data", Checkpoint::MAX_BYTES, checkpoint.data)?,
        })
    }
}
