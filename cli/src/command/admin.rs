//! `troupe admin`: an operator's hand in a running world.

use std::io::Write;
use std::time::Duration;

use anyhow::anyhow;
use tonic::Status;
use troupe_model::operator::Intervention;
use troupe_model::text::clean;
use troupe_ops::access::{Scope, token_id};
use troupe_ops::net::{Channel, Peer};
use troupe_proto::v1::world_service_client::WorldServiceClient;
use troupe_proto::{Wire, v1};
use troupe_world::Edition;

use crate::args::{PackArgs, ReplaceArgs, WorldArgs};
use crate::failure::{Failed, unanswered};

/// Well within one gRPC message.
const PART_BYTES: usize = 1 << 20;

/// A hand-over is forced after 5 s and two ticks, and a tick may last a minute.
const DRAIN_PATIENCE: Duration = Duration::from_secs(130);
const DRAIN_POLL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[command(mut_args = |arg| arg.global(true))]
pub struct Args {
    #[command(subcommand)]
    order: Order,
    #[command(flatten)]
    world: WorldArgs,
}

#[derive(clap::Subcommand)]
enum Order {
    /// Check a pack, and play on under it. It outlasts restarts
    #[command(mut_arg("pack", |arg| arg.required(true).help("A pack's folder, or the name of a built-in world")))]
    Push {
        #[command(flatten)]
        pack: PackArgs,
        #[command(flatten)]
        replace: ReplaceArgs,
    },
    /// Go back to the pack before. What has happened since is kept
    Rollback,
    /// Disconnect a player. To keep them out, revoke their token
    Kick { player: String },
    /// Refuse a player's own words, until they are unmuted
    Mute { player: String },
    /// Let a muted player speak again
    Unmute { player: String },
    /// Give a character a fresh mind. It keeps its place and what it carries
    Reset { character: String },
    /// Move an agent's characters to the others, and wait until they have gone
    Drain {
        /// Its name, as `troupe status` shows it
        agent: String,
    },
    /// Refuse a token for good, and end the links that have it
    Revoke {
        /// Its folder, or its id
        token: String,
    },
}

pub async fn run(Args { order, world }: Args) -> anyhow::Result<()> {
    let (_, world) = world.load(Scope::Operator, &[])?;
    let what = match order {
        Order::Push { pack, replace } => return push(&world, &replace.apply(pack.load()?.edition)).await,
        Order::Rollback => Intervention::RollBack,
        Order::Kick { player } => Intervention::Kick(player.into()),
        Order::Mute { player } => Intervention::Mute(player.into()),
        Order::Unmute { player } => Intervention::Unmute(player.into()),
        Order::Reset { character } => Intervention::Reset(character.into()),
        Order::Drain { agent } => Intervention::Drain(agent),
        Order::Revoke { token } => Intervention::Revoke(token_id(&token)?),
    };
    let failed = |why| unanswered("world", &world, &why);
    let mut client = WorldServiceClient::new(world.connect().await.map_err(failed)?);
    say(&client.operate(what.to_proto()).await.map_err(failed)?.into_inner().said)?;
    if let Intervention::Drain(agent) = what {
        let drained = tokio::time::timeout(DRAIN_PATIENCE, drained(&mut client, &agent)).await;
        drained.map_err(|_| Failed(anyhow!("{} still has characters", clean(&agent))))?.map_err(failed)?;
        say("It has none left, and can be stopped.")?;
    }
    Ok(())
}

async fn push(world: &Peer, edition: &Edition) -> anyhow::Result<()> {
    let json = serde_json::to_vec(edition)?;
    let parts: Vec<_> =
        json.chunks(PART_BYTES).map(|part| v1::PushPackRequest { part: part.into() }).collect();
    let pushed =
        async { WorldServiceClient::new(world.connect().await?).push_pack(tokio_stream::iter(parts)).await };
    say(&pushed.await.map_err(|why| unanswered("world", world, &why))?.into_inner().said)
}

async fn drained(client: &mut WorldServiceClient<Channel>, agent: &str) -> Result<(), Status> {
    let plays = |casting: &v1::Casting| casting.host.as_deref() == Some(agent);
    while client.get_status(v1::GetStatusRequest {}).await?.get_ref().cast.iter().any(plays) {
        tokio::time::sleep(DRAIN_POLL).await;
    }
    Ok(())
}

fn say(said: &str) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", clean(said))?)
}
