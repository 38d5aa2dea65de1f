//! An operator's interventions and a world's status, on the wire.

use troupe_model::operator::{CharacterStatus, HostStatus, Intervention, StoreStatus, WorldStatus};
use troupe_model::{Epoch, Position, Tick};

use crate::link::name;
use crate::wire::{field, present, read_reason, write_reason};
use crate::{Wire, WireError, v1};

impl Wire for Intervention {
    type Proto = v1::OperateRequest;

    fn to_proto(&self) -> Self::Proto {
        use v1::operate_request::{Kind, RollBack};
        let kind = match self {
            Self::RollBack => Kind::RollBack(RollBack {}),
            Self::Kick(player) => Kind::Kick(player.to_proto()),
            Self::Mute(player) => Kind::Mute(player.to_proto()),
            Self::Unmute(player) => Kind::Unmute(player.to_proto()),
            Self::Reset(character) => Kind::Reset(character.to_proto()),
            Self::Drain(host) => Kind::Drain(host.clone()),
            Self::Revoke(token) => Kind::Revoke(token.clone()),
        };
        Self::Proto { kind: Some(kind) }
    }

    fn from_proto(request: Self::Proto) -> Result<Self, WireError> {
        use v1::operate_request::Kind;
        Ok(match present(request.kind)? {
            Kind::RollBack(_) => Self::RollBack,
            Kind::Kick(player) => Self::Kick(field("kick", player.to_lowercase())?),
            Kind::Mute(player) => Self::Mute(field("mute", player.to_lowercase())?),
            Kind::Unmute(player) => Self::Unmute(field("unmute", player.to_lowercase())?),
            Kind::Reset(character) => Self::Reset(field("reset", character.to_lowercase())?),
            Kind::Drain(host) => Self::Drain(name("drain", host)?),
            Kind::Revoke(token) => Self::Revoke(name("revoke", token)?),
        })
    }
}

impl Wire for WorldStatus {
    type Proto = v1::GetStatusResponse;

    fn to_proto(&self) -> Self::Proto {
        Self::Proto {
            position: self.position.0,
            tick: self.tick.0,
            cast: self.cast.to_proto(),
            players: self.players.to_proto(),
            waiting_for: self.waiting_for.clone(),
            hosts: self.hosts.to_proto(),
            bridges: self.bridges.clone(),
            muted: self.muted.to_proto(),
            pushed: self.is_pushed,
            writer: self.store.writer.clone(),
            writer_epoch: self.store.epoch,
            start: self.store.start.0,
            snapshot: self.store.snapshot.0,
        }
    }

    fn from_proto(status: Self::Proto) -> Result<Self, WireError> {
        Ok(WorldStatus {
            position: Position(status.position),
            tick: Tick(status.tick),
            cast: field("cast", status.cast)?,
            players: field("players", status.players)?,
            waiting_for: status.waiting_for,
            hosts: field("hosts", status.hosts)?,
            bridges: status.bridges,
            muted: field("muted", status.muted)?,
            is_pushed: status.pushed,
            store: StoreStatus {
                writer: status.writer,
                epoch: status.writer_epoch,
                start: Position(status.start),
                snapshot: Position(status.snapshot),
            },
        })
    }
}

impl Wire for CharacterStatus {
    type Proto = v1::Casting;

    fn to_proto(&self) -> Self::Proto {
        Self::Proto {
            character: self.character.to_proto(),
            epoch: self.epoch.0,
            host: self.host.clone(),
            parked: self.parked.as_deref().map(write_reason),
        }
    }

    fn from_proto(casting: Self::Proto) -> Result<Self, WireError> {
        Ok(CharacterStatus {
            character: field("character", casting.character)?,
            epoch: Epoch(casting.epoch),
            host: casting.host.map(|host| name("host", host)).transpose()?,
            parked: casting.parked.map(|error| read_reason("parked", error)).transpose()?,
        })
    }
}

impl Wire for HostStatus {
    type Proto = v1::HostStatus;

    fn to_proto(&self) -> Self::Proto {
        let Self { name, bridge, ticks_behind, is_draining } = self.clone();
        Self::Proto { name, bridge, ticks_behind, draining: is_draining }
    }

    fn from_proto(host: Self::Proto) -> Result<Self, WireError> {
        Ok(HostStatus {
            name: name("name", host.name)?,
            bridge: name("bridge", host.bridge)?,
            ticks_behind: host.ticks_behind,
            is_draining: host.draining,
        })
    }
}
