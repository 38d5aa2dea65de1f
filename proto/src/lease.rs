//! Leases on the wire.

use troupe_model::protocol::{Casting, WorldStatus};
use troupe_model::{Checkpoint, Epoch, Grant, HostId, HostKey, Lease, Pass, Position, Tick};

use crate::wire::{bounded, field, read_reason, write_reason};
use crate::{MAX_NAME_BYTES, Wire, WireError, v1};

impl Wire for Pass {
    type Proto = v1::Pass;

    fn to_proto(&self) -> v1::Pass {
        v1::Pass { character: self.character.to_proto(), epoch: self.epoch.0, key: self.key.to_proto() }
    }

    fn from_proto(pass: v1::Pass) -> Result<Self, WireError> {
        Ok(Pass {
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
            sheet_json: self.sheet.to_proto(),
            last_number: self.last_number,
            checkpoint: self.checkpoint.to_proto(),
        }
    }

    fn from_proto(grant: v1::Grant) -> Result<Self, WireError> {
        Ok(Grant {
            character: field("character", grant.character)?,
            epoch: Epoch(grant.epoch),
            sheet: field("sheet_json", grant.sheet_json)?,
            last_number: grant.last_number,
            checkpoint: field("checkpoint", grant.checkpoint)?,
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
        }
    }

    fn from_proto(lease: v1::Lease) -> Result<Self, WireError> {
        Ok(Lease {
            character: field("character", lease.character)?,
            epoch: Epoch(lease.epoch),
            host: HostId(lease.host),
            body: field("body", lease.body)?,
            last: field("last", lease.last)?,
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

impl Wire for WorldStatus {
    type Proto = v1::GetStatusResponse;

    fn to_proto(&self) -> v1::GetStatusResponse {
        v1::GetStatusResponse {
            position: self.position.0,
            tick: self.tick.0,
            cast: self.cast.to_proto(),
            players: self.players.to_proto(),
            waiting_for: self.waiting_for.clone(),
        }
    }

    fn from_proto(status: v1::GetStatusResponse) -> Result<Self, WireError> {
        Ok(WorldStatus {
            position: Position(status.position),
            tick: Tick(status.tick),
            cast: field("cast", status.cast)?,
            players: field("players", status.players)?,
            waiting_for: status.waiting_for,
        })
    }
}

impl Wire for Casting {
    type Proto = v1::Casting;

    fn to_proto(&self) -> v1::Casting {
        v1::Casting {
            character: self.character.to_proto(),
            epoch: self.epoch.0,
            host: self.host.clone(),
            parked: self.parked.as_deref().map(write_reason),
        }
    }

    fn from_proto(casting: v1::Casting) -> Result<Self, WireError> {
        Ok(Casting {
            character: field("character", casting.character)?,
            epoch: Epoch(casting.epoch),
            host: casting.host.map(|host| bounded("host", MAX_NAME_BYTES, host)).transpose()?,
            parked: casting.parked.map(|error| read_reason("parked", error)).transpose()?,
        })
    }
}
