//! Players who question the characters on a schedule, and how long each answer took to reach them.
//!
//! The journal says who is where, and which event answers which. The clock runs from when a question
//! was due to be sent until the asker has the answer's text.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Context, ensure};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::Instant;
use troupe_logic::{Name, Term};
use troupe_model::protocol::{PlayerToWorld, WorldToPlayer};
use troupe_model::{Event, Id, Position};
use troupe_store::Location;
use troupe_world::{Entry, Record, State};
use troupe_world_service::Journal;

use crate::services::{Player, Services, done, line};

const QUESTIONS_A_SECOND: u32 = 100;

/// How often the journal is read.
const JOURNAL_POLL: Duration = Duration::from_millis(50);
/// An answer that has not come this long after the last question never will.
const LAST_ANSWER_TIMEOUT: Duration = Duration::from_secs(3);

pub(crate) struct Questioners {
    journal: Journal,
    /// As far as the journal has been read.
    state: State,
    players: Vec<Asker>,
    next_player: usize,
    listeners: JoinSet<anyhow::Result<()>>,
    /// When each text reached its player.
    arrivals: mpsc::UnboundedReceiver<(Position, Instant)>,
    /// The question that each character was last asked, by its index.
    last_asked: BTreeMap<Id, usize>,
    questions: Vec<Question>,
    /// The questions that have yet to be answered: by player and line, and then by event.
    sent: BTreeMap<(Id, u64), usize>,
    committed: BTreeMap<u64, usize>,
    /// The story's last event by a player.
    last_line: u64,
    pub acts: u64,
    pub faculties: BTreeSet<Name>,
}

struct Asker {
    id: Id,
    number: u64,
    lines: mpsc::UnboundedSender<PlayerToWorld>,
}

struct Question {
    due: Instant,
    answer: Option<Position>,
}

/// The part of an act's note that is read here.
#[derive(serde::Deserialize)]
struct Note {
    /// The number of the event that the act answers.
    answers: Option<u64>,
}

async fn listen(
    mut player: Player,
    mut lines: mpsc::UnboundedReceiver<PlayerToWorld>,
    arrivals: mpsc::UnboundedSender<(Position, Instant)>,
) -> anyhow::Result<()> {
    loop {
        tokio::select! {
            Some(line) = lines.recv() => player.send(vec![line]).await,
            messages = player.receive() => {
                for message in messages.context("a player was cut off")? {
                    if let WorldToPlayer::Text { position, .. } = message {
                        let _ = arrivals.send((position, Instant::now()));
                    }
                }
            }
        }
    }
}

impl Questioners {
    /// Seats a player in each of up to `most` places. The pack's lobby must have an exit to each, named by its id.
    pub async fn join(services: &Services, most: usize) -> anyhow::Result<Self> {
        let journal = Journal::open(&Location::Folder(services.data.clone()))?;
        let state = journal.state(true)?;
        let cast = state.facts.subjects("kind", &"character".into());
        let places: BTreeSet<&Id> = cast.filter_map(|id| state.facts.value("in", id)?.as_atom()).collect();
        let (mut players, mut listeners, (arrived, arrivals)) =
            (Vec::new(), JoinSet::new(), mpsc::unbounded_channel());
        for (index, place) in places.iter().step_by(places.len().div_ceil(most).max(1)).enumerate() {
            let id = Id::from(format!("asker{index}"));
            let (mut player, (lines, unsent)) = (services.join(&id).await?, mpsc::unbounded_channel());
            player.send(vec![line(1, format!("go {place}"))]).await;
            done(&mut player, 1).await?;
            listeners.spawn(listen(player, unsent, arrived.clone()));
            players.push(Asker { id, number: 1, lines });
        }
        let (last_asked, questions, sent, committed, faculties) = Default::default();
        Ok(Self {
            journal,
            state,
            players,
            next_player: 0,
            listeners,
            arrivals,
            last_asked,
            questions,
            sent,
            committed,
            last_line: 0,
            acts: 0,
            faculties,
        })
    }

    /// Asks nothing for a while, and then counts the characters' acts from nothing.
    pub async fn wait(&mut self, duration: Duration) -> anyhow::Result<()> {
        let until = Instant::now() + duration;
        while Instant::now() < until {
            tokio::time::sleep(JOURNAL_POLL).await;
            self.read_journal()?;
        }
        self.acts = 0;
        Ok(())
    }

    pub async fn ask_for(&mut self, duration: Duration) -> anyhow::Result<()> {
        let (began, gap) = (Instant::now(), Duration::from_secs(1) / QUESTIONS_A_SECOND);
        let mut last_read = began;
        for due in (0..).map(|count| began + gap * count).take_while(|due| *due < began + duration) {
            tokio::time::sleep_until(due).await;
            self.ask(due);
            if last_read.elapsed() >= JOURNAL_POLL {
                self.read_journal()?;
                last_read = Instant::now();
            }
        }
        Ok(())
    }

    /// How long each question took. One with no answer took [`Duration::MAX`].
    pub async fn times(mut self) -> anyhow::Result<Vec<Duration>> {
        self.wait(LAST_ANSWER_TIMEOUT).await?;
        let arrivals: BTreeMap<_, _> = std::iter::from_fn(|| self.arrivals.try_recv().ok()).collect();
        let time = |question: &Question| Some(*arrivals.get(&question.answer?)? - question.due);
        Ok(self.questions.iter().map(|question| time(question).unwrap_or(Duration::MAX)).collect())
    }

    /// The next player who has company asks whoever there was asked longest ago.
    fn ask(&mut self, due: Instant) {
        let (facts, index, character) = (&self.state.facts, self.questions.len(), Term::atom("character"));
        self.questions.push(Question { due, answer: None });
        for _ in 0..self.players.len() {
            self.next_player = (self.next_player + 1) % self.players.len();
            let player = &mut self.players[self.next_player];
            let here = facts.value("in", &player.id).and_then(Term::as_atom).into_iter();
            let company = here.flat_map(|place| facts.subjects("in", place));
            let company = company.filter(|id| facts.has("kind", &[(*id).into(), character.clone()]));
            let Some(whom) = company.min_by_key(|id| self.last_asked.get(*id)) else { continue };
            let name = facts.value("called", whom).and_then(Term::as_text).unwrap_or(whom);
            player.number += 1;
            // A player who has been cut off is reported by its listener.
            let _ = player.lines.send(line(player.number, format!("ask {name} about the weather")));
            self.sent.insert((player.id.clone(), player.number), index);
            self.last_asked.insert(whom.clone(), index);
            return;
        }
    }

    fn read_journal(&mut self) -> anyhow::Result<()> {
        if let Some(ended) = self.listeners.try_join_next() {
            ended??;
        }
        ensure!(!self.players.is_empty(), "there is nobody to ask");
        self.journal
            .after(self.state.position)?
            .try_for_each(|entry| entry.map(|entry| self.read(&entry)))?;
        Ok(())
    }

    fn read(&mut self, entry: &Entry) {
        self.state.apply(entry);
        match (&entry.record, entry.story()) {
            (_, Some(event)) if event.source == Event::PLAYER => self.last_line = event.seq,
            (_, Some(event)) if event.source != Event::WORLD => {
                self.acts += 1;
                self.faculties.insert(event.source.clone());
                let own = entry.event_record().and_then(|record| record.own.as_ref());
                let answered = own.and_then(|own| serde_json::from_str::<Note>(&own.note).ok()?.answers);
                if let Some(index) = answered.and_then(|seq| self.committed.remove(&seq)) {
                    self.questions[index].answer = Some(event.position);
                }
            }
            // It comes straight after the line's event.
            (Record::Line { player, number, .. }, _) => {
                let asked = self.sent.remove(&(player.clone(), *number));
                self.committed.extend(asked.map(|index| (std::mem::take(&mut self.last_line), index)));
            }
            _ => {}
        }
    }
}
