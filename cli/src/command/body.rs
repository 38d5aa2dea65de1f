//! `troupe body`: changes a character's body in a running story.

use std::io::Write;

use anyhow::anyhow;
use tonic::Status;
use troupe_model::render::PROTOCOL;
use troupe_model::text::clean;
use troupe_model::{Change, EngineRequest};
use troupe_ops::net::Peer;
use troupe_proto::v1::bridge_service_client::BridgeServiceClient;
use troupe_proto::v1::{bridge_to_renderer, renderer_to_bridge};
use troupe_proto::{Wire, v1};

use crate::args::AccessArgs;
use crate::failure::unanswered;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Give a character another body. Its mind goes on unchanged
    Swap {
        /// The character's id
        #[arg(value_name = "NAME")]
        character: String,
        /// One of the pack's bodies, such as blob or figure
        body: String,
        /// The bridge's gRPC address [default: 127.0.0.1:7412]
        #[arg(long, value_name = "HOST:PORT")]
        bridge: Option<String>,
        #[command(flatten)]
        access: AccessArgs,
    },
}

pub async fn run(Args::Swap { character, body, bridge, access }: Args) -> anyhow::Result<()> {
    let (settings, security) = access.load("engine", &[("--bridge", "direct.bridge", &bridge)])?;
    let bridge = security.peer(&settings.direct_bridge())?;
    let change = Change {
        bodies: [(character.to_lowercase().into(), body.to_lowercase().into())].into(),
        ..Change::default()
    };
    let refusal = engine_request(&bridge, &EngineRequest::Change(change))
        .await
        .map_err(|why| unanswered("bridge", &bridge, &why))?;
    match refusal {
        Some(why) => Err(anyhow!(clean(&why))),
        None => {
            Ok(writeln!(std::io::stdout(), "{} now has the body \"{}\".", clean(&character), clean(&body))?)
        }
    }
}

/// Asks as an engine would, and returns the refusal if there is one.
async fn engine_request(bridge: &Peer, engine_request: &EngineRequest) -> Result<Option<String>, Status> {
    use renderer_to_bridge::{Hello, Kind, Request};
    let hello = Kind::Hello(Hello {
        protocol: PROTOCOL,
        name: "troupe body".into(),
        engine: true,
        ..Hello::default()
    });
    let messages = [hello, Kind::Request(Request { number: 1, ..engine_request.to_proto() })]
        .map(|kind| v1::RendererToBridge { kind: Some(kind) });
    let requests = tokio_stream::StreamExt::chain(
        tokio_stream::once(v1::RenderRequest { messages: messages.into() }),
        tokio_stream::pending(),
    );
    let mut client = BridgeServiceClient::new(bridge.connect().await?);
    let mut batches = client.render(requests).await?.into_inner();
    while let Some(batch) = batches.message().await? {
        for message in batch.messages {
            match message.kind {
                Some(bridge_to_renderer::Kind::Answer(answer)) => {
                    return Ok((!answer.ok).then_some(answer.refusal));
                }
                Some(bridge_to_renderer::Kind::Warning(warning)) if warning.code == "malformed" => {
                    return Ok(Some(warning.message));
                }
                _ => {}
            }
        }
    }
    Err(Status::unavailable("the stream ended"))
}
