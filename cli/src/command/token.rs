//! `troupe token`: one more token from a lab's authority.

use std::io::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use troupe_ops::access::{Authority, Scope};

#[derive(clap::Args)]
pub struct Args {
    /// What it may do
    #[arg(value_parser = scopes())]
    scope: Scope,
    /// Whose it is. Its folder and its id are named after this
    #[arg(long)]
    name: String,
    /// Limit it to this character's id or player's name. Repeat it for more
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Let it expire after this many days [default: never]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=36_500))]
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

pub fn run(Args { scope, name, only, days, dir }: Args) -> anyhow::Result<()> {
    let id = Authority::open(&dir)?.issue(&name, scope, &only, days)?.id;
    let folder = dir.join(name);
    Ok(writeln!(std::io::stdout(), "The token {id} is in {}. Pass that folder as --keys.", folder.display())?)
}
