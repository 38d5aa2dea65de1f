//! The contracts of the world's gRPC calls.

use tonic::{Code, Streaming};
use troupe_model::Position;
use troupe_proto::v1;

use crate::harness::{Folder, Player, World, assert_has, client, soon};

struct Watcher {
    pages: Streaming<v1::WatchResponse>,
    position: u64,
    seq: u64,
    bytes: usize,
}

impl Watcher {
    async fn open(world: &str, position: u64, seq: u64) -> Self {
        let request = v1::WatchRequest { after: position, place: String::new() };
        Self {
            pages: client(world).await.watch(request).await.unwrap().into_inner(),
            position,
            seq,
            bytes: 0,
        }
    }

    async fn read_page(&mut self) -> Result<(), tonic::Status> {
        let page = soon("a page", self.pages.message()).await?.expect("an unfinished story ended with OK");
        for event in &page.events {
            self.seq += 1;
            assert_eq!(event.seq, self.seq, "Ordered");
        }
        self.position = page.position;
        self.bytes += prost::Message::encoded_len(&page);
        Ok(())
    }

    async fn read_through(&mut self, seq: u64) {
        while self.seq < seq {
            self.read_page().await.unwrap();
        }
    }
}

#[tokio::test]
async fn isolated_and_ordered_with_a_watcher_that_stops_reading() {
    const EVENTS: u64 = 50_000;
    const BATCH: u64 = 1000;
    let folder = Folder::new();
    let world = World::hall(&folder);
    let (mut slow, mut quick) =
        (Watcher::open(&world.address, 0, 0).await, Watcher::open(&world.address, 0, 0).await);
    let mut ada = Player::join(&world.address, "Ada", None).await.unwrap();
    let mut deaf = Player::join(&world.address, "Bo", None).await.unwrap();
    let line = format!("say {}", "la".repeat(50));
    for sent in (0..EVENTS).step_by(BATCH as usize) {
        ada.play((0..BATCH).map(|_| (0, line.clone()))).await.unwrap();
        quick.read_through(sent).await;
    }
    quick.read_through(EVENTS + 2).await;
    slow.read_through(quick.seq).await;
    assert!(slow.bytes > 10 << 20, "only {} bytes were held back", slow.bytes);
    // A player is a queue and not a cursor, so one who never reads is told so.
    assert_eq!(deaf.ending().await.code(), Code::ResourceExhausted);
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn resumable_after_sigterm_with_an_open_stream_and_silent_connections() {
    let folder = Folder::new();
    let mut world = World::hall(&folder);
    let _silent =
        [&world.address, &world.telnet].map(|address| std::net::TcpStream::connect(address).unwrap());
    let mut watcher = Watcher::open(&world.address, 0, 0).await;
    let mut ada = Player::join(&world.address, "Ada", None).await.unwrap();
    ada.line(1, "say one").await.unwrap();
    watcher.read_through(2).await;
    ada.line(2, "say two").await.unwrap();

    world.process.stop_with(nix::sys::signal::Signal::SIGTERM);
    let ending = loop {
        if let Err(status) = watcher.read_page().await {
            break status;
        }
    };
    assert_eq!([ending.code(), ada.ending().await.code()], [Code::Unavailable; 2]);

    let world = World::hall(&folder);
    let mut ada = Player::join(&world.address, "Ada", Some(ada.seen)).await.unwrap();
    ada.line(3, "say three").await.unwrap();
    let story = folder.export();
    assert_eq!(story.iter().filter(|event| event.act == "say").count(), 3);
    Watcher::open(&world.address, watcher.position, watcher.seq).await.read_through(story.len() as u64).await;
}

#[tokio::test]
async fn once_for_a_repeated_line_number_even_after_a_crash() {
    let folder = Folder::new();
    let mut world = World::hall(&folder);
    let mut ada = Player::join(&world.address, "Ada", None).await.unwrap();
    for (number, line) in [(1, "wave"), (1, "wave"), (2, "nod"), (1, "wave"), (0, "sigh"), (0, "sigh")] {
        ada.line(number, line).await.unwrap();
    }
    world.process.kill();

    let world = World::hall(&folder);
    let mut ada = Player::join(&world.address, "Ada", Some(ada.seen)).await.unwrap();
    assert_eq!(ada.last_number, Some(2));
    ada.line(2, "nod").await.unwrap();
    ada.line(3, "shrug").await.unwrap();
    let acts: Vec<String> = folder.export().into_iter().map(|event| event.act).collect();
    assert_eq!(acts, ["join", "wave", "nod", "sigh", "sigh", "shrug"], "Once");
}

#[tokio::test]
async fn resumable_a_player_is_told_just_what_they_missed() {
    let folder = Folder::new();
    let world = World::hall(&folder);
    let hers = troupe_model::Claim::Secret(troupe_model::Secret("hers".into()));
    let mut ada = Player::join_with(&world.address, "Ada", None, hers.clone()).await.unwrap();
    let mut bo = Player::join(&world.address, "Bo", None).await.unwrap();
    ada.line(1, "wave").await.unwrap();
    let seen = ada.seen;
    bo.line(1, "nod").await.unwrap();
    bo.line(2, "shrug").await.unwrap();

    let again = Player::join_with(&world.address, "Ada", Some(seen), hers).await.unwrap();
    assert_eq!(again.texts, ["Bo nods.", "Bo shrugs."]);
    assert_eq!(ada.ending().await.code(), Code::Aborted);
}

#[tokio::test]
async fn bounded_a_long_line_is_refused_and_the_stream_lives_on() {
    let folder = Folder::new();
    let world = World::hall(&folder);
    let mut ada = Player::join(&world.address, "Ada", None).await.unwrap();
    ada.line(1, &format!("say {}", "a".repeat(100_000))).await.unwrap();
    assert_has(ada.texts.last().unwrap(), "2048 bytes");
    ada.line(2, "say a\0b\nc").await.unwrap();
    assert_has(&folder.export()[1].text, "b c");
    assert!(!folder.export()[1].text.contains(char::is_control));
}

#[tokio::test]
async fn each_mistake_gets_the_status_that_the_contract_names() {
    let folder = Folder::new();
    let world = World::hall(&folder);
    let join =
        async |name, after| Player::join(&world.address, name, after).await.err().map(|why| why.code());
    assert_eq!(join("two words", None).await, Some(Code::InvalidArgument));
    assert_eq!(join("Ada", Some(Position(u64::MAX))).await, Some(Code::OutOfRange));

    let mut client = client(&world.address).await;
    let beyond = v1::WatchRequest { after: u64::MAX, place: String::new() };
    assert_eq!(client.watch(beyond).await.unwrap_err().code(), Code::OutOfRange);

    let about = |place: &str| {
        let args = vec![v1::Term { kind: Some(v1::term::Kind::Atom(place.into())) }];
        let kind = v1::term::Kind::Compound(v1::Compound { name: "annotations".into(), args });
        v1::QueryRequest { question: Some(v1::Term { kind: Some(kind) }) }
    };
    client.query(about("hall")).await.unwrap();
    assert_eq!(client.query(about("moon")).await.unwrap_err().code(), Code::NotFound);
    assert_eq!(client.query(v1::QueryRequest::default()).await.unwrap_err().code(), Code::InvalidArgument);

    let line = |text| {
        Some(v1::player_to_world::Kind::Line(v1::player_to_world::Line { text, ..Default::default() }))
    };
    for (kind, code) in [
        (line("look".into()), Code::InvalidArgument),
        (None, Code::InvalidArgument),
        (line("a".repeat(5 << 20)), Code::OutOfRange),
    ] {
        let request = v1::PlayRequest { messages: vec![v1::PlayerToWorld { kind }] };
        let mut replies = client.play(tokio_stream::once(request)).await.unwrap().into_inner();
        assert_eq!(soon("a refusal", replies.message()).await.unwrap_err().code(), code);
    }
}
