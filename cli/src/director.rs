//! The director's terminal client: a live panel, or plain lines where there is no screen to draw on.

mod line;
mod link;
mod panel;
mod screen;

use std::io::{self, IsTerminal};

use link::Link;
use troupe_ops::net::Peer;

pub async fn direct(bridge: Peer, character: &str, plain: bool) -> anyhow::Result<()> {
    let (link, welcome) = Link::open(bridge, character).await?;
    let can_draw = io::stdin().is_terminal()
        && io::stdout().is_terminal()
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    let panel = panel::Panel::new(welcome);
    if can_draw && !plain { screen::run(link, panel).await } else { line::run(link, panel).await }
}
