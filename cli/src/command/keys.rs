//! `troupe keys`: a lab's certificates and tokens, in one step.

use std::io::Write;
use std::path::PathBuf;

use troupe_ops::access::{Authority, CERTIFICATE_DAYS};
use troupe_schema::listed;

#[derive(clap::Args)]
pub struct Args {
    /// Each name or IP address by which a world or a bridge will be reached
    #[arg(value_name = "HOST")]
    hosts: Vec<String>,
    /// Where to put them. If they are there already, only the certificates are made anew
    #[arg(long, value_name = "DIR", default_value = "keys")]
    dir: PathBuf,
}

pub fn run(Args { hosts, dir }: Args) -> anyhow::Result<()> {
    let is_renewal = Authority::open(&dir).is_ok();
    let (hosts, mut out) = (listed(&Authority::equip(&dir, &hosts)?, "and"), std::io::stdout().lock());
    writeln!(
        out,
        "The certificates in {} are good for {CERTIFICATE_DAYS} days, for {hosts}.",
        dir.display()
    )?;
    if is_renewal {
        writeln!(
            out,
            "The tokens are unchanged. Copy the services' folders to their hosts again, and restart them."
        )?;
        return Ok(());
    }
    writeln!(out, "Give each host or person only their own folder, to pass as --keys:\n")?;
    for (folders, whose) in [
        ("world, bridge, agent", "the three services"),
        ("operator", "troupe admin, and all that a person may do"),
        ("watcher", "troupe status, Prometheus, and reading the story"),
        ("player, director", "troupe play, troupe direct, and the stage"),
        ("renderer, engine", "programs that drive bodies, or change the world"),
        ("authority", "nobody else: it makes more, with `troupe token`"),
    ] {
        writeln!(out, "  {folders:<22}{whose}")?;
    }
    Ok(())
}
