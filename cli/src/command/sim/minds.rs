//! The programs that play characters in a lockstep run.

use std::future::poll_fn;
use std::path::Path;
use std::process::Stdio;
use std::task::Poll;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use tokio::process::{Child, Command};
use troupe_authoring::LoadedPack;
use troupe_language::counted;
use troupe_model::Id;
use troupe_sim::outside::{self, OutsideError};
use troupe_store::Location;

use crate::failure::{Failed, warn};
use crate::stored::Stored;
use crate::supervisor::{Roster, dialled};

/// How long a program has to end by itself, once it has been told that the run is over.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) struct Program {
    character: Id,
    words: Vec<String>,
}

#[derive(Default)]
pub(super) struct Running(Vec<Child>);

/// From each `NAME=COMMAND`.
pub(super) fn read(flags: &[String], loaded: &LoadedPack) -> anyhow::Result<Vec<Program>> {
    let mut programs: Vec<Program> = Vec::new();
    for flag in flags {
        let (name, command) =
            flag.split_once('=').with_context(|| format!("--mind {flag}: write NAME=COMMAND"))?;
        let character = loaded.compiled.character(name.trim()).map_err(|why| anyhow!("--mind: {why}"))?;
        ensure!(
            programs.iter().all(|other| other.character != character),
            "--mind: \"{character}\" is given two minds"
        );
        let words = shlex::split(command).filter(|words| !words.is_empty());
        let words = words.with_context(|| {
            format!("--mind {flag}: the command is empty, or has a quote that is not closed")
        })?;
        ensure!(which::which(&words[0]).is_ok(), "--mind {flag}: there is no program named \"{}\"", words[0]);
        programs.push(Program { character, words });
    }
    Ok(programs)
}

impl Running {
    /// Starts them all, and returns only if one cannot be started or ends.
    pub async fn play(&mut self, programs: &[Program], roster: &Roster, seed: u64) -> anyhow::Error {
        for Program { character, words } in programs {
            let started = Command::new(&words[0])
                .args(&words[1..])
                .envs([("MIND_WORLD", dialled(&roster.world)), ("MIND_BRIDGE", dialled(&roster.bridge))])
                .envs([("MIND_CHARACTER", character.to_string()), ("MIND_SEED", seed.to_string())])
                .stdin(Stdio::null())
                .stdout(std::io::stderr())
                .kill_on_drop(true)
                .spawn();
            match started {
                Ok(child) => self.0.push(child),
                Err(why) => return anyhow!("the mind of {character}: cannot start \"{}\": {why}", words[0]),
            }
        }
        let mut endings: Vec<_> =
            self.0.iter_mut().map(|child| Box::pin(child.wait())).zip(programs).collect();
        let (ending, program) = poll_fn(|waker| {
            let ended = endings.iter_mut().find_map(|(ending, program)| match ending.as_mut().poll(waker) {
                Poll::Ready(ending) => Some((ending, *program)),
                Poll::Pending => None,
            });
            ended.map_or(Poll::Pending, Poll::Ready)
        })
        .await;
        let ending = ending.map_or_else(|why| why.to_string(), |status| status.to_string());
        Failed(anyhow!("the mind of {} ended before the run did ({ending})", program.character)).into()
    }

    pub async fn stop(self, is_over: bool) {
        let until = tokio::time::Instant::now() + if is_over { EXIT_TIMEOUT } else { Duration::ZERO };
        for mut child in self.0 {
            if tokio::time::timeout_at(until, child.wait()).await.is_err() {
                let _ = child.kill().await;
            }
        }
    }
}

/// Counts missed turns. A run in which Troupe's own mind had to stand in is not the one that was asked for.
pub(super) fn review(programs: &[Program], data: &Path) -> anyhow::Result<()> {
    if programs.is_empty() {
        return Ok(());
    }
    let characters: Vec<Id> = programs.iter().map(|program| program.character.clone()).collect();
    let missed = match outside::missed_turns(&Stored::open(Location::Folder(data.into()))?, &characters) {
        Err(error @ OutsideError::Replaced { .. }) => return Err(Failed(error.into()).into()),
        missed => missed?,
    };
    for (character, count) in missed {
        warn(&format!("the mind of {character} missed {}", counted(count, "turn")));
    }
    Ok(())
}
