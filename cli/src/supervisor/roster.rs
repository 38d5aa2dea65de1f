//! Where each service listens, and which process it is.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Context;
use serde::Serialize;

/// The contents of the ready file.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Roster {
    pub world: String,
    pub bridge: String,
    pub telnet: String,
    pub web: String,
    pub pids: Pids,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Pids {
    pub world: u32,
    pub bridge: u32,
    pub agents: Vec<u32>,
}

impl Roster {
    /// From the world, the bridge and the agents, if all are ready.
    pub fn of(children: &[Option<Ready>]) -> Option<Roster> {
        let [Some(world), Some(bridge), agents @ ..] = children else { return None };
        let agents = agents.iter().map(|agent| Some(agent.as_ref()?.pid)).collect::<Option<_>>()?;
        Some(Roster {
            world: world.address.clone(),
            bridge: bridge.address.clone(),
            telnet: world.public_address.clone(),
            web: bridge.public_address.clone(),
            pids: Pids { world: world.pid, bridge: bridge.pid, agents },
        })
    }
}

/// Where to reach, from this machine, a child that listens at `address`.
pub fn dialled(address: &str) -> String {
    address
        .parse()
        .map_or_else(|_| address.into(), |listen| troupe_ops::settings::reachable(listen).to_string())
}

/// Replaces `path` in one step, so that a reader never finds half of it.
pub fn write_ready_file(path: &Path, roster: &Roster) -> anyhow::Result<()> {
    let draft = path.with_added_extension(format!("{}.tmp", std::process::id()));
    fs::write(&draft, serde_json::to_string(roster)? + "\n")
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| _ = fs::remove_file(&draft))
        .with_context(|| format!("cannot write the ready file {}", path.display()))
}

/// One child's share of the roster. An agent listens nowhere, so its addresses are empty.
#[derive(Debug, Clone, Default)]
pub struct Ready {
    pub pid: u32,
    /// For gRPC.
    pub address: String,
    /// For telnet or the web.
    pub public_address: String,
}

#[derive(Debug, Clone, Copy)]
pub enum Service {
    World,
    Bridge,
    Agent,
}

impl Service {
    /// Its subcommand, and the key of its gRPC address in the line that it prints when ready.
    pub fn name(self) -> &'static str {
        match self {
            Service::World => "world",
            Service::Bridge => "bridge",
            Service::Agent => "agent",
        }
    }

    /// The key and the flag of its other address, if it listens at all.
    fn public_name(self) -> Option<&'static str> {
        match self {
            Service::World => Some("telnet"),
            Service::Bridge => Some("web"),
            Service::Agent => None,
        }
    }

    pub fn first_flags(self) -> Vec<OsString> {
        self.public_name().map(|_| "--any-port".into()).into_iter().collect()
    }

    /// Pins the addresses that it had, because its peers will look for it there.
    pub fn restart_flags(self, was: &Ready) -> Vec<OsString> {
        let Some(public) = self.public_name() else { return Vec::new() };
        let pinned =
            ["--listen", &was.address, &format!("--{public}"), &was.public_address].map(OsString::from);
        pinned.into_iter().chain(matches!(self, Service::World).then(|| "--restarted".into())).collect()
    }

    pub fn read_ready_line(self, pid: u32, line: &[u8]) -> Option<Ready> {
        let mut addresses: BTreeMap<String, String> = serde_json::from_slice(line).ok()?;
        let Some(public) = self.public_name() else { return Some(Ready { pid, ..Ready::default() }) };
        Some(Ready {
            pid,
            address: addresses.remove(self.name())?,
            public_address: addresses.remove(public)?,
        })
    }
}
