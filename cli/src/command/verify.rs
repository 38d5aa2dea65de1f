//! `troupe verify`: reads a whole store, and says what is damaged and what can be saved.

use std::io::Write;
use std::sync::Arc;

use anyhow::anyhow;
use troupe_language::listed;
use troupe_mind::{Mind, MindFormat, faculty};
use troupe_model::text::clean;
use troupe_model::{Definitions, Id, Position, Seed, SpecJson};
use troupe_sim::StoredRun;
use troupe_sim::grounded::Checker;
use troupe_store::{Location, StoreError};
use troupe_world_service::{Audit, Salvage};

use crate::args::{SettingsArgs, StoreArgs};
use crate::failure::Failed;
use crate::stored::Stored;

/// The most pieces of damage, and the most minds, that are listed. The rest are counted.
const MAX_LISTED: usize = 20;

pub(super) const LAST_RESORT: &str = "restore a backup, or move the store aside to begin a new story";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    store: StoreArgs,
    /// Also hold every statement of fact by Troupe's minds against the journal
    #[arg(long)]
    grounded: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (store, mut out) = (args.store.load(&args.settings)?, std::io::stdout());
    let audit = audit(&store)?;
    if audit.damage.is_empty() {
        let snapshot = audit.snapshot.map_or("no snapshot".into(), |at| format!("a snapshot at {at}"));
        let (entries, minds) = (audit.entries, audit.minds.len());
        writeln!(out, "{store} is sound. Entries: {entries}, with {snapshot}. Checkpoints: {minds}.")?;
        if !audit.has_checksums() {
            writeln!(
                out,
                "It has format 1, which has no checksums, so a change that still parses cannot be seen."
            )?;
        }
        return if args.grounded { grounded(store, &mut out) } else { Ok(()) };
    }
    let remedy = match describe(&audit, &mut out)? {
        Some(_) => "`troupe repair NEW-FOLDER` saves that, and leaves this store as it is",
        None => LAST_RESORT,
    };
    Err(Failed(anyhow!("{store} is damaged; {remedy}")).into())
}

fn grounded(store: Location, out: &mut impl Write) -> anyhow::Result<()> {
    let (stored, mut checker) = (Stored::open(store)?, Checker::default());
    for entry in stored.all_entries()? {
        checker.take(&entry?);
    }
    let findings = checker.finish();
    writeln!(out, "{findings}")?;
    match findings.ungrounded {
        0 => Ok(()),
        _ => Err(Failed(anyhow!("{stored} breaks the promise Grounded")).into()),
    }
}

/// A store that cannot be read at all is a failed check, and not bad usage.
pub(super) fn audit(store: &Location) -> anyhow::Result<Audit> {
    let definitions = Arc::new(Definitions::default());
    let persona = MindFormat::standard()
        .load(&definitions, &SpecJson("{}".into()), None)
        .map_err(|why| anyhow!(why))?;
    let check_mind = |data: &[u8]| {
        let mut mind =
            Mind::new(Id::default(), definitions.clone(), persona.clone(), Seed(0), faculty::standard());
        mind.restore(data).map_err(|error| clean(&format!("no mind can be loaded from it ({error})")))
    };
    Audit::of(store, check_mind).map_err(|error| match error {
        StoreError::Damaged { place, damage } => Failed(anyhow!(
            "{place}: {damage}. Nothing can be saved, since it cannot be read past that; {LAST_RESORT}"
        ))
        .into(),
        error => error.into(),
    })
}

/// Fails with the first damage that there is.
pub(super) fn check(store: &Location) -> anyhow::Result<()> {
    match audit(store).map_err(|error| anyhow!("{error}"))?.damage.into_iter().next() {
        Some(damage) => Err(StoreError::Damaged { place: store.to_string(), damage }.into()),
        None => Ok(()),
    }
}

/// Lists the damage, and says what can be saved.
pub(super) fn describe(audit: &Audit, out: &mut impl Write) -> anyhow::Result<Option<Salvage>> {
    for damage in audit.damage.iter().take(MAX_LISTED) {
        writeln!(out, "- {damage}")?;
    }
    if let Some(more @ 1..) = audit.damage.len().checked_sub(MAX_LISTED) {
        writeln!(out, "- and {more} more")?;
    }
    let Some(salvage) = audit.salvage()? else {
        writeln!(out, "\nNothing can be saved.")?;
        return Ok(None);
    };
    let ((start, head), state) = (audit.bounds(), &salvage.state);
    let rest = if state.position < head { ". What came later is lost" } else { "" };
    writeln!(
        out,
        "\nThe story can be saved up to position {}, at tick {}{rest}.",
        state.position, state.tick
    )?;
    if salvage.start > start {
        let Position(last) = salvage.start;
        writeln!(out, "The entries up to {last} are lost, but not what they did to the world.")?;
    }
    let mut minds: Vec<String> = salvage.rebuilt.iter().take(MAX_LISTED).map(|id| clean(id)).collect();
    if let Some(more @ 1..) = salvage.rebuilt.len().checked_sub(MAX_LISTED) {
        minds.push(format!("{more} more"));
    }
    if !minds.is_empty() {
        writeln!(
            out,
            "These minds must be rebuilt from the entries that are saved: {}.",
            listed(&minds, "and")
        )?;
    }
    Ok(Some(salvage))
}
