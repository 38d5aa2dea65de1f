//! The services when they are started by hand, and what standard tools find on them.

use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use troupe_world::{Entry, Record};

use crate::harness::{
    Folder, Process, Troupe, World, free_addresses, parse_story, status, test_world, until,
};

/// Starts an agent, then a bridge, then a world, each once the last has found its peer missing.
fn start_backwards(folder: &Folder, world_args: &[&str]) -> (World, [Process; 2]) {
    let [world, bridge] = free_addresses();
    let mut agent = folder.spawn(&["agent", "--world", &world, "--bridge", &bridge]);
    agent.expect("waiting for");
    let mut bridge = folder.spawn(&["bridge", "--world", &world, "--listen", &bridge]);
    bridge.expect("waiting for");
    (World::start(folder, &[world_args, &["--listen", &world]].concat()), [agent, bridge])
}

fn host_of(world: &str, character: &str) -> Option<String> {
    status(world).cast.into_iter().find(|casting| casting.character == character)?.host
}

fn await_host(world: &str, character: &str, agent: u32) {
    let name = format!("{}:{agent}", troupe_ops::host_name());
    until(&format!("{name} to play {character}"), || host_of(world, character).filter(|host| *host == name));
}

#[test]
fn resumable_services_start_in_any_order() {
    let folder = Folder::new();
    let (world, [agent, _bridge]) = start_backwards(&folder, &["pyramid", "--tick-ms=50"]);
    await_host(&world.address, "harker", agent.pid());
    world.join("Ada").borrow_the_map();
}

#[test]
fn replayable_by_hand_and_the_losers_of_a_race_are_refused() {
    let (folder, scramble) = (Folder::new(), test_world("scramble"));
    let (world, _others) = start_backwards(&folder, &[&scramble, "--lockstep", "--seed=3", "--ticks=40"]);
    let expected =
        parse_story(&folder.output(&["sim", &scramble, "--seed=3", "--ticks=40", "--format=jsonl"]));
    until("the story's end", || (folder.export().len() >= expected.len()).then_some(()));
    world.stop();
    assert_eq!(folder.export(), expected);

    // A refusal is no part of the story, so only the journal shows it.
    let journal = rusqlite::Connection::open(folder.path("data/journal.sqlite")).unwrap();
    let mut query = journal.prepare("SELECT entry FROM journal").unwrap();
    let entries = query.query_map([], |row| row.get::<_, String>(0)).unwrap();
    let lost = entries
        .map(|json| serde_json::from_str::<Entry>(&json.unwrap()).unwrap())
        .filter(|entry| matches!(&entry.record, Record::Refusal { act, .. } if act.parts().0 == "take"));
    let lost: Vec<u64> = lost.map(|entry| entry.tick.0).collect();
    // One who is busy with a gesture comes late, so not every race has all four.
    let wins = expected.iter().filter(|event| event.act == "take");
    let losers: Vec<usize> = wins.map(|won| lost.iter().filter(|tick| **tick == won.tick).count()).collect();
    assert!(losers.contains(&3) && !losers.contains(&0), "the races had {losers:?} losers");
}

#[test]
fn an_agent_brings_a_guest() {
    let folder = Folder::new();
    let troupe = Troupe::start(&folder);
    folder.write("wren.toml", "format = 1\ncharacter = \"wren\"\nvoice.greeting = \"Tweet, {Who}.\"\n");
    let (world, bridge) = (&troupe.roster.world, &troupe.roster.bridge);
    let mut agent = folder.spawn(&["agent", "--world", world, "--bridge", bridge, "--with", "wren.toml"]);
    agent.expect("has joined");
    let mut ada = troupe.join("Ada");
    ada.ask("greet wren", "Wren says, \"Tweet, Ada.\"");
    ada.borrow_the_map();
    await_host(world, "harker", troupe.roster.pids.agents[0]);
}

#[test]
fn fenced_a_host_that_brings_a_character_takes_it_from_a_share_but_not_from_its_like() {
    let folder = Folder::new();
    let troupe = Troupe::start(&folder);
    let (world, bridge) = (&troupe.roster.world, &troupe.roster.bridge);
    let bring = || folder.spawn(&["agent", "--world", world, "--bridge", bridge, "--with", "harker"]);
    let mut first = bring();
    await_host(world, "harker", first.pid());
    let mut second = bring();
    second.expect("was brought by");
    let mut ada = troupe.join("Ada");
    ada.borrow_the_map();
    await_host(world, "harker", first.pid());

    first.kill();
    await_host(world, "harker", second.pid());
    second.kill();
    await_host(world, "harker", troupe.roster.pids.agents[0]);
    ada.borrow_the_map();
    assert_eq!(folder.export().iter().filter(|event| event.act == "give").count(), 4);
}

#[tokio::test]
async fn both_services_have_health_and_reflection() {
    let folder = Folder::new();
    let troupe = Troupe::start(&folder);
    let roster = &troupe.roster;
    for (address, name) in
        [(&roster.world, "troupe.v1.WorldService"), (&roster.bridge, "troupe.v1.BridgeService")]
    {
        let channel = troupe_ops::access::Security::default().peer(address).unwrap().connect().await.unwrap();
        for service in ["", name] {
            let health = HealthClient::new(channel.clone())
                .check(HealthCheckRequest { service: service.into() })
                .await;
            assert_eq!(health.unwrap().into_inner().status(), ServingStatus::Serving);
        }
        let reflect = async |request| {
            let request = ServerReflectionRequest { host: String::new(), message_request: Some(request) };
            let mut client = ServerReflectionClient::new(channel.clone());
            let replies = client.server_reflection_info(tokio_stream::once(request)).await;
            replies.unwrap().into_inner().message().await.unwrap().unwrap().message_response.unwrap()
        };
        let MessageResponse::ListServicesResponse(list) =
            reflect(MessageRequest::ListServices(String::new())).await
        else {
            panic!("{name} lists no services");
        };
        let ours = list.service.iter().map(|service| &service.name).filter(|name| name.starts_with("troupe"));
        assert_eq!(ours.collect::<Vec<_>>(), [name]);
        let file = reflect(MessageRequest::FileContainingSymbol(name.into())).await;
        assert!(matches!(file, MessageResponse::FileDescriptorResponse(_)), "{file:?}");
    }
}
