//! Every call with every scope, and with none.

use std::collections::BTreeMap;
use std::fs;

use tonic::client::Grpc;
use tonic::transport::{Certificate, Channel, ClientTlsConfig};
use tonic::{Code, Request, Streaming};
use troupe_model::protocol::{
    BridgeToDirector, DirectorToBridge, HostHello, HostToWorld, PlayerToWorld, WorldToHost, WorldToPlayer,
};
use troupe_model::{HostKey, SpecJson};
use troupe_ops::access::Security;
use troupe_ops::net;
use troupe_ops::settings::SecuritySettings;
use troupe_proto::v1::bridge_service_client::BridgeServiceClient;
use troupe_proto::v1::bridge_to_renderer;
use troupe_proto::v1::world_service_client::WorldServiceClient;
use troupe_proto::{Batched, Link, v1};

use crate::harness::{Folder, Process, Telnet, Troupe, assert_has, soon, until};

const SCOPES: &str = "watcher player renderer engine director agent bridge operator";

/// The tokens that are limited to Nan and Ada are named after their scopes, with `-only`.
const LIMITED: &str = "watcher player renderer engine director agent";

const EVERY_PERSON: &str =
    "watcher player renderer engine director operator player-only renderer-only engine-only director-only";

/// Each call, and the tokens that may make it.
const CALLS: &[(&str, &str)] = &[
    ("WorldService/Play", "player engine bridge operator player-only engine-only"),
    ("WorldService/Watch", "watcher operator watcher-only"),
    ("WorldService/Query", "watcher operator"),
    ("WorldService/GetStatus", "watcher operator"),
    ("WorldService/HostMinds", "agent agent-only"),
    ("WorldService/HostBodies", "bridge"),
    ("WorldService/Operate", "operator"),
    ("WorldService/PushPack", "operator"),
    ("BridgeService/Drive", "agent agent-only"),
    ("BridgeService/Direct", "engine director operator engine-only director-only"),
    ("BridgeService/Render", EVERY_PERSON),
    ("BridgeService/Inspect", "watcher engine director operator"),
];

const HOUSE: &str = r#"
    start = "hall"
    place = { hall.exits.up = "attic", attic.exits.down = "hall" }
    cast = { nan.autonomy = "puppet", ode.autonomy = "puppet" }
"#;

struct Lab {
    troupe: Troupe,
    folder: Folder,
}

fn tokens() -> Vec<String> {
    SCOPES
        .split(' ')
        .map(String::from)
        .chain(LIMITED.split(' ').map(|scope| format!("{scope}-only")))
        .collect()
}

impl Lab {
    fn start() -> Self {
        let folder = Folder::new();
        folder.write("house/world.toml", HOUSE);
        folder.output(&["keys"]);
        for scope in LIMITED.split(' ') {
            folder.output(&["token", scope, "--name", &format!("{scope}-only"), "--only=Nan", "--only=ada"]);
        }
        let mut command = folder.command(Troupe::ARGS);
        // Everything is logged, so that a secret would show.
        command.args(["house", "--keys=keys"]).env("RUST_LOG", "debug,h2=info");
        Self { troupe: Troupe::start_as(&folder, &mut command), folder }
    }

    fn token(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path(&format!("keys/{name}/token"))).unwrap().trim().into()
    }

    fn admin(&self, args: &[&str]) -> String {
        self.folder.output(&[&["admin", "--keys=keys", "--world", &self.troupe.roster.world], args].concat())
    }

    async fn dial(&self, address: &str, name: &str) -> net::Channel {
        let settings = SecuritySettings { keys: Some(self.folder.path("keys")), ..Default::default() };
        Security::new(&settings, name).peer(address).unwrap().connect().await.unwrap()
    }

    async fn world(&self, name: &str) -> WorldServiceClient<net::Channel> {
        WorldServiceClient::new(self.dial(&self.troupe.roster.world, name).await)
    }

    async fn bridge(&self, name: &str) -> BridgeServiceClient<net::Channel> {
        BridgeServiceClient::new(self.dial(&self.troupe.roster.bridge, name).await)
    }

    /// Why a call with one empty message is turned away, if it is.
    async fn refusal(&self, call: &str, token: Option<&str>) -> Option<Code> {
        let roster = &self.troupe.roster;
        let address = if call.starts_with("World") { &roster.world } else { &roster.bridge };
        let authority = Certificate::from_pem(fs::read(self.folder.path("keys/player/ca.crt")).unwrap());
        let endpoint = Channel::from_shared(format!("https://{address}")).unwrap();
        let channel =
            endpoint.tls_config(ClientTlsConfig::new().ca_certificate(authority)).unwrap().connect().await;
        let (mut client, mut request) = (Grpc::new(channel.unwrap()), Request::new(tokio_stream::once(())));
        if let Some(token) = token {
            request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
        }
        client.ready().await.unwrap();
        let (path, codec) =
            (format!("/troupe.v1.{call}").parse().unwrap(), tonic_prost::ProstCodec::<(), ()>::default());
        let code = soon(call, client.streaming(request, path, codec)).await.err().map(|why| why.code());
        // An empty message is no question or intervention, which only somebody who is let in is told.
        code.filter(|code| ![Code::InvalidArgument, Code::FailedPrecondition].contains(code))
    }

    async fn play(&self, token: &str, name: &str) -> Link<PlayerToWorld, WorldToPlayer> {
        let (mut client, join) = (
            self.world(token).await,
            PlayerToWorld::Join { name: name.into(), resume_after: None, claim: Default::default() },
        );
        Link::open(join, |messages| client.play(messages)).await.unwrap()
    }

    async fn direct(&self, token: &str, character: &str) -> Link<DirectorToBridge, BridgeToDirector> {
        let hello = DirectorToBridge::Hello { director: token.into(), character: character.into() };
        let mut client = self.bridge(token).await;
        Link::open(hello, |messages| client.direct(messages)).await.unwrap()
    }

    async fn host(&self, token: &str, brings: &[&str]) -> Link<HostToWorld, WorldToHost> {
        let brings = brings.iter().map(|id| ((*id).into(), SpecJson("{}".into()))).collect();
        let bridge = self.troupe.roster.bridge.clone();
        let hello = HostHello {
            name: token.into(),
            key: HostKey([1; 16]),
            bridge,
            brings,
            takes: Vec::new(),
            only: Vec::new(),
        };
        let mut client = self.world(token).await;
        Link::open(HostToWorld::Hello(hello), |messages| client.host_minds(messages)).await.unwrap()
    }

    /// Opens a renderer's link, and sends these messages, which are written as on the WebSocket.
    async fn render(&self, token: &str, messages: &[&str]) -> Streaming<v1::RenderResponse> {
        let messages = messages.iter().map(|json| troupe_proto::render::from_json(json).unwrap()).collect();
        self.bridge(token)
            .await
            .render(tokio_stream::once(v1::RenderRequest { messages }))
            .await
            .unwrap()
            .into_inner()
    }

    /// Whether a renderer that asks to drive `drives` gets that, and has `request` granted.
    async fn is_granted(&self, token: &str, drives: &str, request: &str) -> (bool, bool) {
        let hello = format!(r#"{{"hello": {{"protocol": 1, "engine": true, "drives": ["{drives}"]}}}}"#);
        let mut shown =
            self.render(token, &[&hello, &format!(r#"{{"request": {{"number": 1, {request}}}}}"#)]).await;
        let mut may_drive = true;
        loop {
            for message in soon("an answer", shown.message()).await.unwrap().unwrap().messages {
                match message.kind.unwrap() {
                    bridge_to_renderer::Kind::Warning(warning) if warning.message.contains("token") => {
                        may_drive = false
                    }
                    bridge_to_renderer::Kind::Answer(answer) => {
                        assert!(
                            answer.ok || answer.refusal.contains("token"),
                            "{token}, {request}: {answer:?}"
                        );
                        return (may_drive, answer.ok);
                    }
                    _ => {}
                }
            }
        }
    }

    /// Stops it, and looks for every secret in all that it has logged and stored.
    fn check_discreet(mut self) {
        self.troupe.process.kill();
        let stored = ["", "-wal"]
            .map(|end| fs::read(self.folder.path(&format!("data/journal.sqlite{end}"))).unwrap_or_default());
        let all = self.troupe.process.stderr() + &String::from_utf8_lossy(&stored.concat());
        assert_has(&all, "DEBUG");
        for name in tokens() {
            assert!(
                !all.contains(self.token(&name).rsplit('.').next().unwrap()),
                "the token {name} is there to read"
            );
        }
    }
}

async fn ending<Out: Batched, In: Batched>(mut link: Link<Out, In>) -> Code {
    loop {
        if let Err(why) = soon("the link's end", link.receive()).await {
            return why.code();
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_call_with_every_scope_and_with_none() {
    let contracts = [
        include_str!("../../../proto/troupe/v1/world.proto"),
        include_str!("../../../proto/troupe/v1/bridge.proto"),
    ];
    let declared = contracts
        .iter()
        .flat_map(|text| text.lines())
        .filter_map(|line| line.strip_prefix("  rpc ")?.split('(').next());
    assert!(
        declared.eq(CALLS.iter().map(|(call, _)| call.split('/').nth(1).unwrap())),
        "the table lacks a call"
    );

    let lab = Lab::start();
    lab.folder.output(&["keys", "--dir=keys/elsewhere"]);
    lab.folder.output(&["token", "operator", "--name=former"]);
    lab.admin(&["revoke", "keys/former"]);
    let (former, mut impostors) =
        (lab.token("former"), vec![lab.token("elsewhere/operator"), "nonsense".into()]);
    // The bridge hears of it a moment after the world.
    soon("the bridge to hear", async {
        while lab.refusal("BridgeService/Direct", Some(&former)).await.is_none() {}
    })
    .await;
    impostors.push(former);
    for (call, allowed) in CALLS {
        for name in tokens() {
            let expected =
                (!allowed.split(' ').any(|allowed| allowed == name)).then_some(Code::PermissionDenied);
            assert_eq!(lab.refusal(call, Some(&lab.token(&name))).await, expected, "{call} by {name}");
        }
        for token in impostors.iter().map(|token| Some(&token[..])).chain([None]) {
            assert_eq!(lab.refusal(call, token).await, Some(Code::Unauthenticated), "{call} by {token:?}");
        }
    }
    lab.check_discreet();
}

#[tokio::test(flavor = "multi_thread")]
async fn every_request_of_a_renderer_with_every_scope() {
    let lab = Lab::start();
    let (drive_any, drive_nan) =
        ("renderer engine operator", "renderer engine operator renderer-only engine-only");
    for (drives, drivers, request, allowed) in [
        (
            "nan",
            drive_nan,
            r#""take": {"character": "nan"}"#,
            "engine director operator engine-only director-only",
        ),
        ("ode", drive_any, r#""take": {"character": "ode"}"#, "engine director operator"),
        ("*", drive_nan, r#""join": {"player": "Ada"}"#, "player engine operator player-only engine-only"),
        ("*", drive_nan, r#""join": {"player": "Bo"}"#, "player engine operator"),
        ("*", drive_nan, r#""pause": {"paused": false}"#, "engine operator"),
        ("*", drive_nan, r#""change": {}"#, "engine operator"),
        ("*", drive_nan, r#""speed": {"percent": 100}"#, "engine operator"),
        (
            "*",
            drive_nan,
            r#""inspect": {"character": "nan"}"#,
            "watcher engine director operator engine-only director-only",
        ),
        ("*", drive_nan, r#""inspect": {"character": "ode"}"#, "watcher engine director operator"),
    ] {
        for name in EVERY_PERSON.split(' ') {
            let is_among = |names: &str| names.split(' ').any(|other| other == name);
            let granted = lab.is_granted(name, drives, request).await;
            assert_eq!(
                granted,
                (is_among(drivers), is_among(allowed)),
                "{name}, driving {drives}: {request}"
            );
        }
    }
    lab.check_discreet();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_limited_token_reaches_only_those_that_it_names() {
    let lab = Lab::start();
    assert_eq!(ending(lab.play("player-only", "Bo").await).await, Code::PermissionDenied);
    assert_eq!(ending(lab.direct("director-only", "ode").await).await, Code::PermissionDenied);
    assert_eq!(ending(lab.host("agent-only", &["ode"]).await).await, Code::PermissionDenied);
    assert!(matches!(
        lab.play("player-only", "ADA").await.receive().await.unwrap()[0],
        WorldToPlayer::Welcome { .. }
    ));
    assert!(matches!(
        lab.direct("director-only", "Nan").await.receive().await.unwrap()[0],
        BridgeToDirector::Welcome { .. }
    ));

    let mut bo = Telnet::connect(&lab.troupe.roster.telnet);
    bo.ask(&format!("connect Bo {}", lab.token("player")), "You are Bo.");
    for line in ["up", "say unheard", "down", "say heard"] {
        bo.send(line);
    }
    let mut pages =
        lab.world("watcher-only").await.watch(v1::WatchRequest::default()).await.unwrap().into_inner();
    let mut story = String::new();
    while !story.contains("\"heard") {
        story.extend(
            soon("a page", pages.message())
                .await
                .unwrap()
                .unwrap()
                .events
                .into_iter()
                .map(|event| event.text),
        );
    }
    assert!(!story.contains("unheard"), "{story}");

    // The share that it is dealt is Nan, although Ode's id would do as well.
    let mut host = lab.host("agent-only", &[]).await;
    let granted = loop {
        let mut messages = soon("a grant", host.receive()).await.unwrap().into_iter();
        if let Some(WorldToHost::Grant(grant)) =
            messages.find(|message| matches!(message, WorldToHost::Grant(_)))
        {
            break grant.character;
        }
    };
    assert_eq!(granted, "nan");
    let drain = ["admin", "--keys=keys", "--world", &lab.troupe.roster.world, "drain"];
    let agent = format!("{}:{}", troupe_ops::host_name(), lab.troupe.roster.pids.agents[0]);
    assert_has(&lab.folder.refusal(1, &[&drain[..], &[&agent]].concat()), "No other agent could play ode");
}

/// All that a renderer is sent, as JSON, until that has `wanted`.
async fn shown_until(shown: &mut Streaming<v1::RenderResponse>, wanted: &str) -> String {
    let mut all = String::new();
    while !all.contains(wanted) {
        let batch = soon(wanted, shown.message()).await.unwrap().unwrap();
        all.extend(batch.messages.iter().map(|message| serde_json::to_string(message).unwrap()));
    }
    all
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_that_may_only_play_has_a_players_view_and_one_with_her_name_has_her_seat() {
    let lab = Lab::start();
    let requests = [
        r#"{"hello": {"protocol": 1, "engine": true, "view": "whole"}}"#,
        r#"{"request": {"number": 1, "view": "whole"}}"#,
        r#"{"request": {"number": 2, "join": {"player": "Ada"}}}"#,
    ];
    let mut bo = Telnet::connect(&lab.troupe.roster.telnet);
    bo.ask(&format!("connect Bo {}", lab.token("player")), "You are Bo.");
    let mut first = lab.render("player", &requests).await;
    let mut shown = shown_until(&mut first, r#""id":"nan""#).await;
    for line in ["up", "say unheard", "down", "say heard"] {
        bo.send(line);
    }
    shown += &shown_until(&mut first, r#""act":"say""#).await;
    assert_has(&shown, "This needs the scope watcher");
    assert!(!shown.contains("attic") && !shown.contains("unheard"), "{shown}");

    assert_eq!(ending(lab.play("player", "Ada").await).await, Code::AlreadyExists);
    let mut second = lab.render("player-only", &requests).await;
    shown_until(&mut first, "somewhere else").await;
    assert!(!shown_until(&mut second, r#""id":"nan""#).await.contains("attic"));
    let _third = lab.play("player-only", "Ada").await;
    shown_until(&mut second, "somewhere else").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn reasons_go_only_to_those_who_may_read_that_mind() {
    let lab = Lab::start();
    let hello = r#"{"hello": {"protocol": 1}}"#;
    let mut renderers = Vec::new();
    for (token, minds) in [("watcher", "nan ode"), ("director-only", "nan"), ("renderer", "")] {
        let mut shown = lab.render(token, &[hello]).await;
        shown_until(&mut shown, "snapshot").await;
        renderers.push((shown, minds));
    }
    let mut directors = Vec::new();
    for character in ["nan", "ode"] {
        let direct =
            DirectorToBridge::Direct { number: 0, text: "go attic".into(), trace: Default::default() };
        directors.push_mut(lab.direct("director", character).await).send(vec![direct]).await;
    }
    // Each hears of both acts, and is told why only of these.
    let check = |reasons: BTreeMap<String, String>, minds: &str| {
        let explained: Vec<_> =
            reasons.into_iter().filter(|(_, why)| !why.is_empty()).map(|(who, _)| who).collect();
        assert_eq!(explained.join(" "), minds);
    };
    for (mut shown, minds) in renderers {
        let mut reasons = BTreeMap::new();
        while reasons.len() < 2 {
            for message in soon("an act", shown.message()).await.unwrap().unwrap().messages {
                if let Some(bridge_to_renderer::Kind::Perform(perform)) = message.kind {
                    reasons.insert(perform.character, perform.reason);
                }
            }
        }
        check(reasons, minds);
    }
    for (token, minds) in [("watcher", "nan ode"), ("watcher-only", "nan")] {
        let mut pages = lab.world(token).await.watch(v1::WatchRequest::default()).await.unwrap().into_inner();
        let mut reasons = BTreeMap::new();
        while reasons.len() < 2 {
            for event in soon("a page", pages.message()).await.unwrap().unwrap().events {
                reasons.extend(event.actor.map(|actor| (actor, event.reason + &event.behaviour.concat())));
            }
        }
        check(reasons, minds);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn durable_a_revoked_token_loses_its_streams_and_stays_out_after_a_restart() {
    let mut lab = Lab::start();
    let (mut player, mut director) = (lab.play("player", "Ada").await, lab.direct("director", "nan").await);
    let mut renderer = lab.render("renderer", &[r#"{"hello": {"protocol": 1}}"#]).await;
    let mut pages = lab.world("watcher").await.watch(v1::WatchRequest::default()).await.unwrap().into_inner();
    let mut bo = Telnet::connect(&lab.troupe.roster.telnet);
    bo.ask(&format!("connect Bo {}", lab.token("player")), "You are Bo.");
    assert!(
        player.receive().await.is_ok()
            && director.receive().await.is_ok()
            && renderer.message().await.is_ok()
    );

    let said = ["player", "director", "renderer", "watcher"]
        .map(|name| lab.admin(&["revoke", &format!("keys/{name}")]));
    assert_has(&said[0], "The token player-");
    assert_eq!([ending(player).await, ending(director).await], [Code::Unauthenticated; 2]);
    let shown = soon("the scene's end", async {
        loop {
            if let Err(why) = renderer.message().await {
                break why.code();
            }
        }
    });
    let read = soon("the story's end", async {
        loop {
            if let Err(why) = pages.message().await {
                break why.code();
            }
        }
    });
    assert_eq!([shown.await, read.await], [Code::Unauthenticated; 2]);
    bo.expect("has been revoked");

    let (world, bridge) = (lab.troupe.roster.world.clone(), lab.troupe.roster.bridge.clone());
    let own = lab.folder.refusal(1, &["admin", "revoke", "keys/operator", "--keys=keys", "--world", &world]);
    assert_has(&own, "your own token");
    assert_has(&lab.admin(&["revoke", &lab.token("engine")]), "The token engine-");
    assert_has(
        &lab.folder.refusal(2, &["direct", "nan", "--keys=keys", "--bridge", &bridge]),
        "has been revoked",
    );

    lab.troupe.process.kill();
    let lock = fs::File::open(lab.folder.path("data/world.lock")).unwrap();
    until("the world to stop", || lock.try_lock().ok());
    drop(lock);
    lab.troupe =
        Troupe::start_as(&lab.folder, lab.folder.command(Troupe::ARGS).args(["house", "--keys=keys"]));
    for (call, name) in [("WorldService/Play", "player"), ("BridgeService/Direct", "director")] {
        assert_eq!(lab.refusal(call, Some(&lab.token(name))).await, Some(Code::Unauthenticated), "{call}");
    }
    lab.admin(&["revoke", "keys/agent-only"]);
    let mut agent = Process::spawn(&mut lab.folder.command(&[
        "agent",
        "--keys=keys/agent-only",
        "--world",
        &lab.troupe.roster.world,
        "--bridge",
        &lab.troupe.roster.bridge,
    ]));
    assert_eq!(agent.wait(), Some(2));
    assert_has(&agent.stderr(), "has been revoked");
}

#[test]
fn telnet_takes_a_name_and_a_token_of_every_scope_that_may_play() {
    let lab = Lab::start();
    let mut telnet = Telnet::connect(&lab.troupe.roster.telnet);
    telnet.ask("connect Bo", "This needs a token. Type \"connect NAME TOKEN\"");
    telnet.ask(&format!("connect {} Bo", lab.token("player")), "That token is damaged");
    telnet.ask(&format!("connect Bo {}", lab.token("player-only")), "is only for nan and ada");
    for name in tokens() {
        let may_play = CALLS[0].1.split(' ').any(|allowed| allowed == name);
        let reply = if may_play { "You are Ada." } else { "This needs the scope player" };
        let line = format!("connect Ada {} opensesame", lab.token(&name));
        Telnet::connect(&lab.troupe.roster.telnet).ask(&line, reply);
    }
    assert!(!telnet.text().contains("troupe1."), "{}", telnet.text());
    lab.check_discreet();
}
