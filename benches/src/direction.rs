//! From a director's sending a direction to a renderer's having its first instruction, both over gRPC.

use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use tokio_stream::StreamExt;
use troupe_model::Event;
use troupe_model::protocol::{BridgeToDirector, DirectorToBridge};
use troupe_model::render::PROTOCOL;
use troupe_proto::v1::bridge_service_client::BridgeServiceClient;
use troupe_proto::v1::bridge_to_renderer::Kind;
use troupe_proto::{Link, v1};

use crate::figures::{Figures, percentile};
use crate::services::{Services, with_timeout};
use crate::{Bench, floor};

const PACK: &str = r#"
start = "stage"
place.stage.look = "Bare boards."

[cast.pip]
in = "stage"
autonomy = "puppet"
behaviour.bow.say = "*bows"
"#;
/// Long enough for every service to have fallen idle, as they do between a person's directions.
const IDLE_GAP: Duration = Duration::from_millis(20);

/// Reads on until a message that is `wanted`.
async fn until(
    stream: &mut tonic::Streaming<v1::RenderResponse>,
    wanted: fn(&Kind) -> bool,
) -> anyhow::Result<()> {
    loop {
        let batch = with_timeout("the scene", stream.message())
            .await?
            .context("the bridge hung up on the renderer")?;
        if batch.messages.iter().filter_map(|message| message.kind.as_ref()).any(wanted) {
            return Ok(());
        }
    }
}

async fn accepted(director: &mut Link<DirectorToBridge, BridgeToDirector>) -> anyhow::Result<()> {
    loop {
        for message in with_timeout("the answer to a direction", director.receive()).await? {
            match message {
                BridgeToDirector::Answer { refusal: Some(why), .. } => {
                    bail!("a direction was refused: {why}")
                }
                BridgeToDirector::Answer { .. } => return Ok(()),
                _ => {}
            }
        }
    }
}

pub(crate) async fn measure(bench: &Bench<'_>) -> anyhow::Result<Figures> {
    let count = 5 * bench.size.seconds as usize;
    bench.step("timing a hop and a commit");
    let (hop_ms, commit_ms) =
        (floor::hop_ms(count).await?, floor::commit_ms(&bench.folder.join("floor"), count)?);

    bench.step("directing");
    let services =
        Services::start(bench, &bench.pack("puppet", &vec![("world.toml".into(), PACK.into())])?, 1000)
            .await?;
    let hello =
        v1::renderer_to_bridge::Hello { protocol: PROTOCOL, name: "bench".into(), ..Default::default() };
    let hello = v1::RendererToBridge { kind: Some(v1::renderer_to_bridge::Kind::Hello(hello)) };
    let said = tokio_stream::once(v1::RenderRequest { messages: vec![hello] }).chain(tokio_stream::pending());
    let mut stream =
        BridgeServiceClient::new(services.bridge()?.connect().await?).render(said).await?.into_inner();
    until(&mut stream, |kind| matches!(kind, Kind::Snapshot(_))).await?;

    let mut client = BridgeServiceClient::new(services.bridge()?.connect().await?);
    let hello = DirectorToBridge::Hello { director: "bench".into(), character: "pip".into() };
    let mut director = Link::<_, BridgeToDirector>::open(hello, |messages| client.direct(messages)).await?;
    with_timeout("the director's welcome", director.receive()).await?;
    let mut number = 0;
    let mut direct = async |gap: Duration| {
        let mut times = Vec::new();
        for _ in 0..count {
            if !gap.is_zero() {
                tokio::time::sleep(gap).await;
            }
            number += 1;
            let began = Instant::now();
            director
                .send(vec![DirectorToBridge::Direct {
                    number,
                    text: "do bow".into(),
                    trace: Default::default(),
                }])
                .await;
            let shown = async {
                until(
                    &mut stream,
                    |kind| matches!(kind, Kind::Perform(perform) if Event::DIRECTION == *perform.source),
                )
                .await?;
                anyhow::Ok(began.elapsed())
            };
            times.push(tokio::try_join!(shown, accepted(&mut director))?.0);
        }
        anyhow::Ok(times)
    };
    let (mut times, mut after_rest) = (direct(Duration::ZERO).await?, direct(IDLE_GAP).await?);
    let (median, floor) = (percentile(&mut times, 50), 6.0 * hop_ms + 2.0 * commit_ms);
    Ok(vec![
        ("directions", "directions, one straight after another", count as f64),
        ("p50_ms", "ms to the first instruction, at the median", median),
        ("p99_ms", "ms at the 99th percentile", percentile(&mut times, 99)),
        (
            "rested_p50_ms",
            "ms at the median, when every process has been asleep",
            percentile(&mut after_rest, 50),
        ),
        ("hop_ms", "ms for a gRPC hop alone", hop_ms),
        ("commit_ms", "ms for a commit alone", commit_ms),
        ("floor_ms", "ms for six hops and two commits, which is the floor", floor),
        ("times_floor", "times that floor", median / floor),
    ])
}
