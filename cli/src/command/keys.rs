//! `troupe keys`: a lab's certificates and tokens, in one step.

use std::io::Write;
use std::path::PathBuf;

use troupe_language::listed;
use troupe_ops::access::{Authority, CERTIFICATE_DAYS, Equipped, Order, Root};

#[derive(clap::Args)]
pub struct Args {
    /// Each name or IP address by which a world or a bridge will be reached
    #[arg(value_name = "HOST")]
    hosts: Vec<String>,
    /// A domain or a network, such as lab.example or 10.1.0.0/16, in which hosts can be added later
    /// with no new root certificate. Repeat it for more
    #[arg(long, value_name = "RANGE")]
    reserve: Vec<String>,
    /// Renew the roles' tokens now, and let tokens last this many days from now on [default: 365]
    #[arg(long, value_name = "N", value_parser = super::token::days())]
    days: Option<u32>,
    /// Where to put them. If they are there already, they are renewed
    #[arg(long, value_name = "DIR", default_value = "keys")]
    dir: PathBuf,
}

pub fn run(Args { hosts, reserve, days, dir }: Args) -> anyhow::Result<()> {
    let Equipped { hosts, root, browser_root, fresh, token_days, tokens } =
        Authority::equip(&dir, &Order { hosts, reserved: reserve, days })?;
    let (hosts, mut out) = (listed(&hosts, "and"), std::io::stdout().lock());
    writeln!(
        out,
        "The certificates in {} are good for {CERTIFICATE_DAYS} days, for {hosts}.",
        dir.display()
    )?;
    let news_of_tokens = match root {
        Root::Made => format!("The tokens are good for {token_days} days. Run this again to renew them all."),
        _ if fresh.is_empty() => "The tokens are unchanged.".into(),
        _ => format!(
            "These have new tokens to hand out, good for {token_days} days: {}.",
            listed(&fresh, "and")
        ),
    };
    writeln!(out, "{news_of_tokens}")?;
    if root != Root::Made {
        let news_of_root = match root {
            Root::Constrained => {
                "ca.crt now has name constraints. Its old copies still work, but vouch for any name,\n\
                 so remove it from browsers, and have them trust browser.crt.\n"
            }
            Root::Replaced => {
                "ca.crt is new, and its old copies may refuse the new certificates. First give everybody\n\
                 the new one, and browsers the new browser.crt. Both accept the old certificates too.\n"
            }
            _ if browser_root == Root::Kept => "",
            _ => "browser.crt is new. Have browsers trust it in place of the old one.\n",
        };
        writeln!(out, "{news_of_root}Copy the services' folders to their hosts again, and restart them.")?;
        for warning in tokens.iter().filter_map(|token| token.expiry_warning()) {
            eprintln!("warning: {warning}");
        }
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
    Ok(writeln!(
        out,
        "\nFor the stage, have browsers trust browser.crt, which vouches only for those hosts."
    )?)
}
