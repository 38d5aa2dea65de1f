//! One suite for a world on either store, and then what only one of them can show.

use std::process::Command;

use serde_json::json;
use tonic::Code;
use troupe_model::protocol::{BridgeToWorld, HostHello, HostToWorld, WorldToBridge, WorldToHost};
use troupe_model::{Act, Command as Order, HostKey, LeasePass, Mood, Position, Trace};
use troupe_proto::{Link, v1};
use troupe_store::Location;
use troupe_world_service::Journal;

use crate::harness::{
    Event, Folder, Player, Troupe, World, assert_has, client, free_addresses, parse_story, soon, status,
    test_world, until,
};

/// An empty store, and a folder to work in.
struct Site {
    folder: Folder,
    /// `--data=…` or `--store=…`.
    flag: String,
    location: Location,
}

/// Runs each statement on the server that `.ci/with-postgres` started, and returns its URL up to the database.
fn sql(statements: &[&str]) -> String {
    let url = std::env::var("POSTGRES_UNDER_TEST").expect("run this under .ci/with-postgres");
    run_sql(&url, statements);
    url.rsplit_once('/').unwrap().0.into()
}

fn run_sql(url: &str, statements: &[&str]) {
    let run = async {
        let (client, connection) = tokio_postgres::connect(url, tokio_postgres::NoTls).await.unwrap();
        tokio::spawn(connection);
        for statement in statements {
            client.batch_execute(statement).await.unwrap();
        }
    };
    std::thread::scope(|scope| drop(scope.spawn(|| tokio::runtime::Runtime::new().unwrap().block_on(run))));
}

impl Site {
    fn sqlite() -> Self {
        let folder = Folder::new();
        Self {
            flag: format!("--data={}", folder.path("data").display()),
            location: Location::Folder(folder.path("data")),
            folder,
        }
    }

    fn postgres() -> Self {
        let name = format!("story_{:x}", getrandom::u64().unwrap());
        let url = format!("{}/{name}", sql(&[&format!("CREATE DATABASE {name}")]));
        Self {
            folder: Folder::new(),
            flag: format!("--store={url}"),
            location: Location::parse(&url, None).unwrap(),
        }
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.folder.command(args);
        command.arg(&self.flag).env("TROUPE_WORLD__LEASE_MS", "2000");
        command
    }

    /// It may be standing by.
    fn start(&self, args: &[&str]) -> World {
        World::start_as(self.command(&["world", "--supervised"]).args(args))
    }

    fn serving(&self, args: &[&str]) -> World {
        let world = self.start(args);
        self.await_state(&world, "serving, as");
        world
    }

    fn await_state(&self, world: &World, state: &str) {
        until(state, || {
            let mut status = self.folder.spawn(&["status", "--world", &world.address]);
            status.finish();
            status.stdout().contains(state).then_some(())
        });
    }

    fn run(&self, settings: &[(&str, &str)]) -> Troupe {
        let mut command = self.command(&["run", "--headless", "--ready-file=ready.json", "--tick-ms=50"]);
        Troupe::start_as(&self.folder, command.envs(settings.iter().copied()))
    }

    fn story(&self) -> Vec<Event> {
        parse_story(&self.folder.output(&["export", &self.flag]))
    }
}

macro_rules! on_both {
    ($($test:ident,)*) => {
        mod sqlite {$(
            #[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                super::$test(super::Site::sqlite).await;
            }
        )*}
        mod postgres {$(
            #[tokio::test(flavor = "multi_thread")]
            #[ignore = "needs PostgreSQL; .ci/run runs it"]
            async fn $test() {
                super::$test(super::Site::postgres).await;
            }
        )*}
    };
}

on_both! {
    durable_the_largest_seed_and_a_nul_survive_a_crash,
    durable_a_live_backup_has_all_that_was_acknowledged,
    resumable_retention_never_passes_what_a_restart_or_a_mind_needs,
}

async fn durable_the_largest_seed_and_a_nul_survive_a_crash(site: fn() -> Site) {
    let site = site();
    let mut world = site.serving(&["pyramid", "--seed=18446744073709551615"]);
    let (mut client, key) = (client(&world.address).await, HostKey([7; 16]));
    let hello = BridgeToWorld::Hello { name: "own".into() };
    let mut bridge =
        Link::<_, WorldToBridge>::open(hello, |messages| client.host_bodies(messages)).await.unwrap();
    let hello = HostHello {
        name: "own".into(),
        key,
        bridge: "own".into(),
        brings: Vec::new(),
        takes: Vec::new(),
        only: Vec::new(),
    };
    let mut host =
        Link::open(HostToWorld::Hello(hello), |messages| client.host_minds(messages)).await.unwrap();
    let grant = loop {
        let mut messages = soon("a grant", host.receive()).await.unwrap().into_iter();
        if let Some(WorldToHost::Grant(grant)) =
            messages.find(|message| matches!(message, WorldToHost::Grant(_)))
        {
            break grant;
        }
    };
    let command = Order {
        pass: LeasePass { character: grant.character, epoch: grant.epoch, key },
        number: 1,
        act: troupe_logic::Term::new("say", [troupe_logic::Term::text("be\0fore")]),
        source: "te\0st".into(),
        mood: Mood::from([("fe\0ar".into(), 1)]),
        reason: "be\0cause".into(),
        behaviour: Vec::new(),
        line: "".into(),
        note: "no\0te".into(),
        trace: Trace::default(),
        follows: Trace::default(),
        meaning: None,
        answers: None,
        depth: 0,
        reacts_to: None,
    };
    bridge
        .send(vec![BridgeToWorld::Act(Act { command, manner: "".into(), duration_ms: 0, is_driven: false })])
        .await;
    while !soon("a receipt", bridge.receive())
        .await
        .unwrap()
        .iter()
        .any(|heard| matches!(heard, WorldToBridge::Receipt { .. }))
    {}
    world.process.kill();

    site.serving(&["pyramid"]).join("Ada").ask("wave", "You wave.");
    let story = site.story();
    assert_eq!((&story[0].text[..], &story[2].act[..]), ("Harker says, \"before\"", "wave"));
    let seed = tokio::task::block_in_place(|| {
        json!(Journal::open(&site.location).unwrap().state(true).unwrap())["seed"].to_string()
    });
    assert_eq!(seed.trim_matches('"').parse(), Ok(u64::MAX));
}

async fn durable_a_live_backup_has_all_that_was_acknowledged(site: fn() -> Site) {
    let (first, others) = (site(), [site(), Site::sqlite()]);
    let troupe = first.run(&[("TROUPE_WORLD__SNAPSHOT_EVERY", "5")]);
    let mut ada = troupe.join("Ada");
    ada.ask("ask harker for map", "Harker gives you");
    assert_has(&first.folder.output(&["backup", "save", &first.flag]), "Copied");
    ada.ask("drop map", "You drop");
    assert_has(&first.folder.refusal(2, &["backup", "save", &first.flag]), "never overwrites");
    first.folder.refusal(2, &["restore", "save", &first.flag]);

    let (save, whole) = (first.folder.path("save"), first.story());
    for other in &others {
        other.folder.output(&["restore", save.to_str().unwrap(), &other.flag]);
        assert!(whole.starts_with(&other.story()));
        assert_has(
            &other.folder.refusal(2, &["restore", save.to_str().unwrap(), &other.flag]),
            "never overwrites",
        );
        let restored = other.run(&[]);
        let mut ada = restored.join("Ada");
        ada.ask("give map to harker", "You give Harker");
        ada.borrow_the_map();
    }
    // The file alone, in an empty folder, is a story too.
    let alone = Site::sqlite();
    std::fs::create_dir(alone.folder.path("data")).unwrap();
    std::fs::copy(&save, alone.folder.path("data/journal.sqlite")).unwrap();
    alone.serving(&["pyramid"]).join("Ada").ask("drop map", "You drop");

    let damage =
        "UPDATE journal SET entry = '{' WHERE position = (SELECT min(position) FROM journal WHERE is_event)";
    rusqlite::Connection::open(&save).unwrap().execute_batch(damage).unwrap();
    let empty = site();
    assert_has(&empty.folder.refusal(2, &["restore", save.to_str().unwrap(), &empty.flag]), "is damaged");
    assert_has(&empty.folder.refusal(2, &["export", &empty.flag]), "there is no journal");
}

async fn resumable_retention_never_passes_what_a_restart_or_a_mind_needs(site: fn() -> Site) {
    let (site, [bridge]) = (site(), free_addresses());
    let start = |address: &str| {
        let mut command = site.command(&["world", "--supervised", "--tick-ms=50", "--listen", address]);
        World::start_as(
            command.env("TROUPE_WORLD__KEEP_ENTRIES", "5").env("TROUPE_WORLD__SNAPSHOT_EVERY", "10"),
        )
    };
    let world = start("127.0.0.1:0");
    let address = world.address.clone();
    let look = || std::thread::scope(|scope| scope.spawn(|| status(&address)).join().unwrap());
    let mut ada = Player::join(&address, "Ada", None).await.unwrap();
    ada.play((1..=30).map(|number| (number, "wave".into()))).await.unwrap();
    // Harker has never been played, so his first mind will need all that has happened since he was loaded.
    assert_eq!(until("a first trim", || Some(look().start).filter(|start| *start > 0)), 2);

    let _bridge = site.folder.spawn(&["bridge", "--world", &address, "--listen", &bridge]);
    let _agent = site.folder.spawn(&["agent", "--world", &address, "--bridge", &bridge]);
    let trimmed = until("a trim past the waving", || Some(look()).filter(|status| status.start > 40));
    assert!(trimmed.start <= trimmed.snapshot && trimmed.start + 5 <= trimmed.position, "{trimmed:?}");
    let refusal = client(&address).await.watch(v1::WatchRequest::default()).await.unwrap_err();
    assert_eq!(refusal.code(), Code::OutOfRange);
    assert_has(refusal.message(), "has been trimmed");
    assert_eq!(Player::join(&address, "Bo", Some(Position(3))).await.err().unwrap().code(), Code::OutOfRange);
    world.stop();

    let mut export = site.folder.spawn(&["export", &site.flag]);
    assert_eq!(export.finish(), Some(0));
    assert_has(&export.stderr(), "entries have been trimmed");
    start(&address).join("Ada").borrow_the_map();
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL; .ci/run runs it"]
async fn fenced_on_postgres_a_standby_takes_over_and_the_frozen_world_writes_no_more() {
    use nix::sys::signal::Signal;

    use crate::harness::signal;

    let (site, hall) = (Site::postgres(), test_world("hall"));
    let first = site.serving(&[&hall]);
    let mut second = site.start(&[&hall]);
    site.await_state(&second, "standing by for");
    let both = format!("{},{}", second.address, first.address);
    let (mut bo, mut ada) = (first.join("Bo"), site.folder.spawn(&["play", "--name=Ada", "--world", &both]));
    ada.type_line("say one");
    bo.expect("one");

    signal(first.process.pid(), Signal::SIGSTOP);
    bo.send("say stale");
    ada.type_line("say two");
    ada.expect("You say, \"two\"");
    signal(first.process.pid(), Signal::SIGCONT);
    assert!(!bo.expect("Disconnected").contains("stale"));
    site.await_state(&first, "standing by for");

    second.process.stop_with(Signal::SIGTERM);
    ada.type_line("say three");
    ada.expect("You say, \"three\"");
    let said: Vec<String> =
        site.story().into_iter().filter(|event| event.act == "say").map(|event| event.text).collect();
    assert_eq!(said, ["one", "two", "three"].map(|word| format!("Ada says, \"{word}\"")));
    let password = site.flag.split_once('@').unwrap().0.rsplit(':').next().unwrap();
    assert!(!(first.process.stderr() + &second.process.stderr()).contains(password));
}

#[test]
#[ignore = "needs PostgreSQL; .ci/run runs it"]
fn a_postgres_standby_follows_edits_and_so_takes_over_without_undoing_them() {
    let site = Site::postgres();
    site.folder.write("hall/world.toml", "place.hall = {}\nthing.bell.in = 'hall'");
    let mut first = site.serving(&["hall"]);
    let mut second =
        World::start_as(site.command(&["world", "--supervised", "hall"]).env("RUST_LOG", "troupe=debug"));
    site.folder.write("hall/world.toml", "place.hall = {}\nthing = { bell.in = 'hall', gong.in = 'hall' }");
    first.process.expect("has been reloaded");
    second.process.expect("changes nothing for now");
    first.stop();
    site.await_state(&second, "serving, as");
    assert_has(&site.folder.output(&["admin", "rollback", "--world", &second.address]), "is back on");
    assert!(!second.join("Ada").ask("look\r\nwave", "You wave.").contains("gong"));
    site.folder.output(&["admin", "rollback", "--world", &second.address]);
    second.join("Bo").ask("take gong", "You take");
}

#[test]
#[ignore = "needs PostgreSQL; .ci/run runs it"]
fn durable_a_lost_postgres_stops_acknowledgements_says_why_and_recovers() {
    let site = Site::postgres();
    let (world, name) = (site.serving(&[&test_world("hall")]), site.flag.rsplit('/').next().unwrap());
    let mut ada = world.join("Ada");
    sql(&[
        &format!("ALTER DATABASE {name} ALLOW_CONNECTIONS false"),
        &format!("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '{name}'"),
    ]);
    assert!(!ada.ask("take bell", "the world cannot commit").contains("You take"));
    site.await_state(&world, "not currently accepting connections");
    sql(&[&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS true")]);
    site.await_state(&world, "serving, as");
    world.join("Ada").ask("take bell", "You take");
}

#[test]
#[ignore = "needs PostgreSQL; .ci/run runs it"]
fn durable_no_world_goes_on_with_a_postgres_that_has_lost_its_story() {
    let (site, hall) = (Site::postgres(), test_world("hall"));
    let [first, second] = [site.serving(&[&hall]), site.start(&[&hall])];
    first.join("Ada").ask("take bell", "You take");
    until("Ada to leave", || site.story().iter().any(|event| event.act == "leave").then_some(()));
    site.folder.output(&["backup", "save", &site.flag]);
    let (mut first, url) = (first, site.flag.trim_start_matches("--store="));
    // Started again, it stands by for a story that it has certainly seen the whole of.
    first.process.finish();
    site.await_state(&second, "serving, as");
    let first = site.start(&[&hall]);
    site.await_state(&first, "standing by");

    run_sql(url, &["DROP SCHEMA troupe CASCADE"]);
    [&first, &second].iter().for_each(|world| site.await_state(world, "and now ends at 0"));
    site.folder.output(&["restore", "save", &site.flag]);
    let both = format!("{},{}", first.address, second.address);
    until("a world to serve", || {
        (site.folder.spawn(&["status", "--world", &both]).finish() == Some(0)).then_some(())
    });
    assert_eq!(site.story()[1].act, "take");
}

#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread")]
#[ignore = "mounts a small disk in a namespace of its own; .ci/run runs it"]
async fn durable_a_full_disk_stops_acknowledgements_says_why_and_recovers() {
    let site = Site::sqlite();
    let mount = r#"mkdir data && mount -t tmpfs -o size=8m small data && exec "$@""#;
    let args = [
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        mount,
        "sh",
        env!("CARGO_BIN_EXE_troupe"),
        "world",
        "--supervised",
    ];
    let world = World::start_as(
        site.folder.command_of("unshare".as_ref(), &args).args([&test_world("hall"), &site.flag]),
    );
    let disk = format!("/proc/{}/cwd/data", world.process.pid());
    let mut ada = Player::join(&world.address, "Ada", None).await.unwrap();
    assert!(std::fs::write(format!("{disk}/ballast"), vec![0; 8 << 20]).is_err());

    let mut number = 1;
    let why = loop {
        match ada.line(number, &format!("say {number} {}", "la".repeat(900))).await {
            Ok(()) if number < 1000 => number += 1,
            ended => break ended.unwrap_err(),
        }
    };
    assert_has(why.message(), "disk is full");
    site.await_state(&world, "the world cannot commit");
    assert_has(&world.process.stderr(), "nothing can be acknowledged");
    std::fs::remove_file(format!("{disk}/ballast")).unwrap();
    site.await_state(&world, "serving, as");
    let mut ada = Player::join(&world.address, "Ada", Some(ada.seen)).await.unwrap();
    assert_eq!(ada.last_number, Some(number - 1));
    ada.line(number, "take bell").await.unwrap();
    assert_has(ada.texts.last().unwrap(), "You take");
}
