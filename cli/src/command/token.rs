//! `troupe token`: one more token, or a renewed one, from a lab's authority.

use std::io::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use troupe_ops::access::{Authority, Scope};

#[derive(clap::Args)]
pub struct Args {
    /// What it may do
    #[arg(value_parser = scopes(), required_unless_present = "renew")]
    scope: Option<Scope>,
    /// Whose it is. Its folder and its id are named after this
    #[arg(long)]
    name: String,
    /// Limit it to this character's id or player's name. Repeat it for more
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Give the token of this name a new expiry, and keep all else
    #[arg(long, conflicts_with_all = ["scope", "only"])]
    renew: bool,
    /// Let it expire after this many days [default: 365, or as `troupe keys --days` set]
    #[arg(long, value_name = "N", value_parser = days())]
    days: Option<u32>,
    /// The folder that `troupe keys` made
    #[arg(long, value_name = "DIR", default_value = "keys")]
    dir: PathBuf,
}

fn scopes() -> impl TypedValueParser<Value = Scope> {
    let named =
        |name: String| Scope::ALL.into_iter().find(|scope| scope.name() == name).ok_or("no such scope");
    PossibleValuesParser::new(Scope::ALL.map(Scope::name)).try_map(named)
}

pub fn days() -> impl TypedValueParser<Value = u32> {
    clap::value_parser!(u32).range(1..=36_500)
}

pub fn run(Args { scope, name, only, renew: _, days, dir }: Args) -> anyhow::Result<()> {
    let authority = Authority::open(&dir)?;
    let claims = match scope {
        Some(scope) => authority.issue(&name, scope, &only, days)?,
        None => authority.renew(&name, days)?,
    };
    let (folder, mut out) = (dir.join(name), std::io::stdout().lock());
    writeln!(out, "The token {} is in {}. Pass that folder as --keys.", claims.id, folder.display())?;
    Ok(writeln!(out, "It expires at {}.", claims.expiry().unwrap_or_default())?)
}
