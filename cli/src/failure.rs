//! Reports a command's errors and warnings, and picks its exit status.

use std::io::{self, IsTerminal, Write};

use anyhow::anyhow;
use tonic::{Code, Status};
use troupe_authoring::LoadError;
use troupe_model::text::clean;
use troupe_ops::access::without_secrets;
use troupe_ops::net::{Peer, is_unreached};
use troupe_ops::supervision::ChildMessage;
use troupe_pack::Report;

use crate::supervisor::ChildFailed;

/// Exit status 1: the command was understood, and its check failed or it had no result. Every
/// other error is bad usage or input, and exits with 2.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Failed(#[from] pub anyhow::Error);

pub fn report(error: &anyhow::Error, is_supervised: bool) -> u8 {
    let (error, status) = error.downcast_ref::<Failed>().map_or((error, 2), |failed| (&failed.0, 1));
    // A reader such as `head` has seen all that it wants.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return 0;
    }

    let (message, status) = match (error.downcast_ref::<LoadError>(), error.downcast_ref::<ChildFailed>()) {
        (Some(LoadError::Mistakes(report)), _) => (report.render(colour()), status),
        // The child was given bad input, and has already explained the mistake.
        (_, Some(child)) if child.status == Some(2) && !child.said.is_empty() => {
            (child.said.trim_end().into(), 2)
        }
        (_, Some(_)) => (format!("error: {error:#}"), 1),
        _ => (format!("error: {error:#}"), status),
    };
    let _ = writeln!(io::stderr(), "{}", without_secrets(&message));
    if is_supervised {
        ChildMessage::Error(without_secrets(&summary(error))).send();
    }
    status
}

/// The cause of `error`, in one line.
fn summary(error: &anyhow::Error) -> String {
    match error.downcast_ref() {
        Some(ChildFailed { error: Some(cause), .. }) => cause.clone(),
        _ => format!("{error:#}").lines().next().unwrap_or_default().into(),
    }
}

/// As clap would, but an argument that it quotes may be a secret.
pub fn report_usage(error: &clap::Error) -> ! {
    let plain = error.to_string();
    match without_secrets(&plain) {
        discreet if discreet != plain => drop(write!(io::stderr(), "{discreet}")),
        _ => drop(error.print()),
    }
    std::process::exit(error.exit_code())
}

pub fn warn(warning: &str) {
    let _ = writeln!(io::stderr(), "warning: {warning}");
}

/// Prints a pack's warnings, if it has any.
pub fn show_doubts(doubts: Option<&Report>) {
    if let Some(doubts) = doubts {
        let _ = writeln!(io::stderr(), "{}", doubts.render(colour()));
    }
}

/// Whether what goes to standard error should be in colour.
pub fn colour() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// The error for a call that a `service` did not answer, or turned down.
pub fn unanswered(service: &str, peer: &Peer, status: &Status) -> anyhow::Error {
    let why = clean(status.message());
    match status.code() {
        Code::InvalidArgument => anyhow!(why),
        Code::FailedPrecondition => Failed(anyhow!(why)).into(),
        Code::Unauthenticated | Code::PermissionDenied => anyhow!("the {service} at {peer} refused: {why}"),
        Code::Unimplemented => anyhow!("what answers at {peer} is not a Troupe {service}"),
        _ if !is_unreached(status) => Failed(anyhow!("the {service} at {peer} is not serving: {why}")).into(),
        _ if peer.is_plain_loopback() => {
            Failed(anyhow!("no {service} answers at {peer} ({why}); start one with `troupe run`")).into()
        }
        _ => Failed(anyhow!("no {service} answers at {peer} ({why})")).into(),
    }
}
