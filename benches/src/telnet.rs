//! Players in rooms of ten, each of whom says something as soon as the last thing has come back.

use std::time::{Duration, Instant};

use anyhow::ensure;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use troupe_authoring::starter::{self, TO_A_ROOM};

use crate::Bench;
use crate::figures::{Figures, percentile};
use crate::services::{Services, with_timeout};
use crate::usage::measurable;

const PLAYERS: u32 = 50;
/// No other text has it, so it counts the lines that a player has heard.
const MARK: u8 = b'#';

pub(crate) struct Terminal {
    socket: TcpStream,
    unread: Vec<u8>,
    heard: usize,
}

impl Terminal {
    /// Returns at the first prompt after joining.
    pub async fn join(address: &str, name: &str) -> anyhow::Result<Self> {
        let mut terminal = Self { socket: TcpStream::connect(address).await?, unread: Vec::new(), heard: 0 };
        terminal.socket.set_nodelay(true)?;
        terminal.type_until(&format!("connect {name}"), "You are").await?;
        terminal.read_past("> ").await?;
        Ok(terminal)
    }

    async fn type_until(&mut self, line: &str, reply: &str) -> anyhow::Result<()> {
        self.socket.write_all(format!("{line}\r\n").as_bytes()).await?;
        self.read_past(reply).await
    }

    async fn read_past(&mut self, text: &str) -> anyhow::Result<()> {
        loop {
            if let Some(at) = self.unread.windows(text.len()).position(|window| window == text.as_bytes()) {
                self.heard += self.unread.drain(..at + text.len()).filter(|byte| *byte == MARK).count();
                return Ok(());
            }
            self.unread.reserve(4096);
            let count = with_timeout("a reply over telnet", self.socket.read_buf(&mut self.unread)).await?;
            ensure!(count > 0, "the world hung up on a telnet player");
        }
    }

    async fn talk(mut self, player: u32, until: Instant) -> anyhow::Result<(Self, Vec<Duration>)> {
        let mut times = Vec::new();
        while let began = Instant::now()
            && began < until
        {
            let words = format!("{}{player} has {} things to say", MARK as char, times.len());
            self.type_until(&format!("say {words}"), &words).await?;
            times.push(began.elapsed());
        }
        Ok((self, times))
    }
}

pub(crate) async fn measure(bench: &Bench<'_>) -> anyhow::Result<Figures> {
    bench.step("joining");
    let services =
        Services::start(bench, &bench.pack("rooms", &starter::crowd(PLAYERS / TO_A_ROOM, 0))?, 1000).await?;
    let mut terminals = Vec::new();
    for player in 0..PLAYERS {
        let (mut terminal, room) =
            (Terminal::join(&services.endpoints.telnet, &format!("bot{player}")).await?, player / TO_A_ROOM);
        terminal.type_until(&format!("go room{room}"), &format!("Room {room}")).await?;
        terminals.push(terminal);
    }

    bench.step("talking");
    let (before, began) = (services.usage()?, Instant::now());
    let talks = terminals
        .into_iter()
        .zip(0..)
        .map(|(terminal, player)| terminal.talk(player, began + bench.duration() / 6));
    let talks = talks.collect::<JoinSet<_>>().join_all().await;
    let (cpu_s, wall_s) = (services.usage()?.cpu_s - before.cpu_s, began.elapsed().as_secs_f64());

    let (mut times, mut heard) = (Vec::new(), 0);
    for talk in talks {
        let (mut terminal, own) = talk?;
        terminal.type_until("look", "Four walls").await?;
        heard += terminal.heard;
        times.extend(own);
    }
    let due = times.len() * TO_A_ROOM as usize;
    ensure!(heard == due, "{heard} lines were heard, and not {due}");
    Ok(vec![
        ("commands", "commands, each heard by ten players", times.len() as f64),
        (
            "commands_per_cpu_s",
            "commands per CPU-second of the three services",
            times.len() as f64 / measurable(cpu_s),
        ),
        ("commands_per_s", "commands a second", times.len() as f64 / wall_s),
        ("p50_ms", "ms to the echo, at the median", percentile(&mut times, 50)),
        ("p99_ms", "ms at the 99th percentile", percentile(&mut times, 99)),
    ])
}
