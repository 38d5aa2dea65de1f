//! Who may have a player's name: second joins, restarts, and what is sent again.

use serde_json::json;
use tonic::Code;
use troupe_model::{Claim, Position, Secret};

use crate::harness::{Folder, Player, Telnet, Troupe, World, assert_has};
use crate::renderers::Renderer;

fn secret(text: &str) -> Claim {
    Claim::Secret(Secret(text.into()))
}

async fn join(world: &World, resume_after: Option<u64>, claim: Claim) -> Result<Player, Code> {
    Player::join_with(&world.address, "Ada", resume_after.map(Position), claim)
        .await
        .map_err(|why| why.code())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_join_is_refused_unless_it_has_her_secret() {
    let folder = Folder::new();
    let world = World::hall(&folder);
    let mut ada = join(&world, None, secret("hers")).await.unwrap();
    let refused = tokio::join!(
        join(&world, Some(0), Claim::Open),
        join(&world, None, Claim::Private),
        join(&world, None, secret("his")),
        join(&world, None, secret("")),
    );
    assert_eq!(<[_; 4]>::from(refused).map(Result::err), [Some(Code::AlreadyExists); 4]);
    assert_eq!(join(&world, None, Claim::Token).await.err(), Some(Code::PermissionDenied));
    ada.line(0, "wave").await.unwrap();

    let again = join(&world, Some(0), secret("hers")).await.unwrap();
    assert_has(&again.texts.concat(), "You wave.");
    assert_eq!(ada.ending().await.code(), Code::Aborted);
}

#[tokio::test(flavor = "multi_thread")]
async fn whoever_has_her_name_next_is_not_sent_what_she_witnessed() {
    let folder = Folder::new();
    let world = World::hall(&folder);
    let mut bo = world.join("Bo");
    for (hers, theirs) in [
        (secret("hers"), Claim::Open),
        (secret("hers"), secret("his")),
        (Claim::Private, Claim::Open),
        (Claim::Private, Claim::Private),
    ] {
        let mut ada = join(&world, None, hers).await.unwrap();
        ada.line(0, "say swordfish").await.unwrap();
        drop(ada);
        bo.expect("Ada slips away.");
        let read = join(&world, Some(0), theirs).await.unwrap().texts.concat();
        assert!(read.contains("Four bare walls.") && !read.contains("wordfish"), "{read}");
        bo.expect("Ada slips away.");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn after_a_restart_her_seat_waits_for_her_but_not_for_long() {
    let folder = Folder::new();
    let restart = |mut world: World| {
        world.process.kill();
        World::hall(&folder)
    };
    let world = World::hall(&folder);
    let mut ada = join(&world, None, secret("hers")).await.unwrap();
    ada.line(0, "say swordfish").await.unwrap();
    let world = restart(world);

    let mut impostor = Telnet::connect(&world.telnet);
    impostor.expect("connect NAME");
    impostor.send("connect Ada");
    let ada = join(&world, Some(0), secret("hers")).await.unwrap();
    assert_has(&ada.texts.concat(), "wordfish");
    impostor.expect("Somebody is playing as \"Ada\" already.");

    let world = restart(world);
    assert!(!join(&world, Some(0), Claim::Open).await.unwrap().texts.concat().contains("wordfish"));
}

#[test]
fn telnet_takes_a_seat_over_only_with_its_password() {
    let folder = Folder::new();
    let world = World::hall(&folder);
    let [mut first, mut second] = [(); 2].map(|()| Telnet::connect(&world.telnet));
    first.ask("connect Ada opensesame", "You are Ada.");
    first.ask("take bell", "You take");
    second.ask("connect Ada", "Somebody is playing");
    second.ask("connect Ada opensesame", "You are Ada.");
    first.drain();
    assert_has(&first.text(), "somewhere else");
    second.ask("drop bell", "You drop");
    second.ask("quit", "Goodbye.");
    second.drain();
    world.join("Ada");
}

#[test]
fn a_renderer_and_the_terminal_client_are_refused_a_seat_that_is_taken() {
    let folder = Folder::new();
    let troupe = Troupe::start(&folder);
    let [mut first, mut second] = [(); 2].map(|()| Renderer::greet(&troupe, json!({ "view": "player" })));
    let hers = json!({ "join": { "player": "Ada", "secret": "hers" } });
    assert_eq!(first.ask(1, hers.clone()), "");
    assert_has(&second.ask(1, json!({ "join": { "player": "ADA" } })), "Somebody is playing");
    assert!(!second.heard.contains("antechamber"), "{}", second.heard);
    assert_has(
        &folder.refusal(2, &["play", "--world", &troupe.roster.world, "--name=Ada"]),
        "Somebody is playing",
    );

    assert_eq!(second.ask(2, hers), "");
    while first.next("told")["text"] != "You have joined from somewhere else." {}
    assert_eq!(second.ask(3, json!({ "leave": { "player": "Ada" } })), "");
    assert_eq!(first.ask(2, json!({ "join": { "player": "Ada" } })), "");
}
