//! `troupe status`: who plays whom on which host, and how far behind each is.

use std::io::Write;

use anyhow::anyhow;
use serde_json::json;
use tonic::{Code, Status};
use troupe_language::listed;
use troupe_model::operator::{CharacterStatus, HostStatus, WorldStatus};
use troupe_model::text::clean;
use troupe_ops::access::Scope;
use troupe_ops::net::{Peer, is_refusal};
use troupe_proto::v1::world_service_client::WorldServiceClient;
use troupe_proto::{Wire, v1};

use crate::args::WorldArgs;
use crate::failure::{Failed, unanswered};

#[derive(clap::Args)]
pub struct Args {
    /// Print it as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
}

type Answers = Vec<(Peer, Result<WorldStatus, Status>)>;

pub async fn run(args: Args) -> anyhow::Result<()> {
    let (_, worlds) = args.world.load(Scope::Watcher, &[])?;
    let asked: Vec<_> =
        worlds.each().into_iter().map(|world| (world.clone(), tokio::spawn(ask(world)))).collect();
    let mut answers = Answers::new();
    for (world, answer) in asked {
        match answer.await? {
            Err(why) if is_refusal(&why) || why.code() == Code::Unimplemented => {
                return Err(unanswered("world", &world, &why));
            }
            answer => answers.push((world, answer)),
        }
    }
    // One that has been frozen may not yet know that it has been replaced.
    let serving =
        answers.iter().filter_map(|(_, answer)| answer.as_ref().ok()).max_by_key(|status| status.store.epoch);
    let text = if args.json { in_json(&answers, serving) } else { in_words(&answers, serving) };
    writeln!(std::io::stdout(), "{text}")?;
    match serving.map(unplayed).as_deref() {
        Some([]) => Ok(()),
        Some([one]) => Err(Failed(anyhow!("nobody plays {one}")).into()),
        Some(many) => Err(Failed(anyhow!("nobody plays {} of the cast", many.len())).into()),
        None => Err(Failed(anyhow!("no world is serving")).into()),
    }
}

/// The characters that have no host or no bridge, parked ones included.
fn unplayed(status: &WorldStatus) -> Vec<&str> {
    let working: Vec<_> = status.hosts.iter().filter(|host| status.bridges.contains(&host.bridge)).collect();
    let cast = status
        .cast
        .iter()
        .filter(|casting| working.iter().all(|host| casting.host.as_ref() != Some(&host.name)));
    cast.map(|casting| casting.character.as_str()).collect()
}

async fn ask(world: Peer) -> Result<WorldStatus, Status> {
    let mut client = WorldServiceClient::new(world.glance().await?);
    Ok(WorldStatus::from_proto(client.get_status(v1::GetStatusRequest {}).await?.into_inner())?)
}

fn played_by<'a>(status: &'a WorldStatus, host: &'a HostStatus) -> impl Iterator<Item = &'a str> {
    let cast = status.cast.iter().filter(|casting| casting.host.as_ref() == Some(&host.name));
    cast.map(|casting| casting.character.as_str())
}

fn in_json(answers: &Answers, serving: Option<&WorldStatus>) -> String {
    let world = |(world, answer): &(Peer, Result<_, Status>)| json!({ "address": world.to_string(), "serving": answer.is_ok(), "why_not": answer.as_ref().err().map(Status::message) });
    let worlds: Vec<_> = answers.iter().map(world).collect();
    let Some(status) = serving else { return json!({ "worlds": worlds }).to_string() };
    let host = |host: &HostStatus| json!({ "name": host.name, "bridge": host.bridge, "ticks_behind": host.ticks_behind, "draining": host.is_draining });
    let casting = |CharacterStatus { character, epoch, host, parked }: &CharacterStatus| json!({ "character": character, "epoch": epoch, "host": host, "parked": parked });
    json!({
        "worlds": worlds,
        "writer": status.store.writer,
        "writer_epoch": status.store.epoch,
        "tick": status.tick,
        "position": status.position,
        "start": status.store.start,
        "snapshot": status.store.snapshot,
        "pushed": status.is_pushed,
        "hosts": status.hosts.iter().map(host).collect::<Vec<_>>(),
        "bridges": status.bridges,
        "cast": status.cast.iter().map(casting).collect::<Vec<_>>(),
        "unplayed": unplayed(status),
        "players": status.players,
        "muted": status.muted,
        "waiting_for": status.waiting_for,
    })
    .to_string()
}

fn in_words(answers: &Answers, serving: Option<&WorldStatus>) -> String {
    let state = |answer: &Result<WorldStatus, Status>| match answer {
        Ok(status) if status.store.epoch == 0 => format!("serving, as {}", status.store.writer),
        Ok(status) => format!("serving, as {} in epoch {}", status.store.writer, status.store.epoch),
        Err(why) => why.message().into(),
    };
    let mut parts = vec![table(
        ["WORLD", "STATE"],
        answers.iter().map(|(world, answer)| [world.to_string(), state(answer)]),
    )];
    let Some(status) = serving else { return parts.concat() };
    let host = |host: &HostStatus| {
        let behind = host.ticks_behind.map_or("-".into(), |ticks| ticks.to_string());
        let plays = played_by(status, host).collect::<Vec<_>>().join(", ");
        let draining = match host.is_draining {
            true if plays.is_empty() => "(drained)",
            true => "(draining) ",
            false => "",
        };
        [host.name.clone(), host.bridge.clone(), behind, format!("{draining}{plays}")]
    };
    parts.push(match status.hosts.is_empty() {
        true => "No agent is connected.".into(),
        false => table(["AGENT", "BRIDGE", "TICKS BEHIND", "PLAYS"], status.hosts.iter().map(host)),
    });
    parts.push(facts(status).iter().map(|line| clean(line)).collect::<Vec<_>>().join("\n"));
    parts.join("\n\n")
}

fn facts(status: &WorldStatus) -> Vec<String> {
    fn list(label: &str, items: &[impl AsRef<str>]) -> Option<String> {
        (!items.is_empty()).then(|| format!("{label} {}.", listed(items, "and")))
    }
    let WorldStatus { tick, position, store, .. } = status;
    let snapshot = if store.snapshot.0 == 0 {
        "no snapshot yet".into()
    } else {
        format!("a snapshot at {}", store.snapshot)
    };
    let journal =
        format!("Tick {tick}. The journal runs from {} to {position}, with {snapshot}.", store.start.0 + 1);
    let parked = status
        .cast
        .iter()
        .filter_map(|one| Some(format!("{} is parked: {}", one.character, one.parked.as_ref()?)));
    let ids = |ids: &[troupe_model::Id]| ids.iter().map(ToString::to_string).collect::<Vec<_>>();
    let lines = [
        Some(journal),
        status.is_pushed.then(|| "The pack was pushed by an operator.".into()),
        list("Bridges:", &status.bridges).or(Some("No bridge is connected.".into())),
        list("Players:", &ids(&status.players)),
        list("Muted:", &ids(&status.muted)),
        list("Nobody plays", &unplayed(status)),
        list("Lockstep is waiting for", &status.waiting_for),
    ];
    lines.into_iter().flatten().chain(parked).collect()
}

fn table<const N: usize>(heads: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> =
        [heads.map(String::from)].into_iter().chain(rows.map(|row| row.map(|cell| clean(&cell)))).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .enumerate()
            .map(|(column, cell)| format!("{cell:<0$}  ", if column + 1 < N { width(column) } else { 0 }));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
