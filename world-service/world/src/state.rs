//! Everything that the journal determines. A snapshot is this, stored.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use troupe_language::ParserContext;
use troupe_logic::{Facts, Name, Term};
use troupe_model::interest::History;
use troupe_model::operator::Intervention;
use troupe_model::{
    DirectionStatus, EngineRequest, Epoch, Event, Id, Position, Question, Receipt, SeatHolder, Seed, Sight,
    Tick, Verdict, is_default,
};

use crate::amendments::Amendments;
use crate::open_lines::OpenLines;
use crate::recent::Recent;
use crate::views::Views;
use crate::{Edition, Entry, Home, Library, Record, Script};

/// How many of a character's receipts are kept to answer repeats.
const RECEIPTS_KEPT: usize = 16;

/// How many directors' numbers are kept, and how many of each one's. A bridge lets a character have
/// no more than that many directions unanswered.
const DIRECTORS_KEPT: usize = 1024;
const DIRECTIONS_KEPT: usize = DirectionStatus::MAX_REFUSALS;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct State {
    pub position: Position,
    pub tick: Tick,
    pub facts: Facts,
    pub(crate) seq: u64,
    pub seed: Seed,
    /// Whether its last tick was one of lockstep, and that run's timed input.
    #[serde(default)]
    pub is_lockstep: bool,
    #[serde(default)]
    pub script: Script,
    pub(crate) edition: Option<Arc<Edition>>,
    pub(crate) characters: BTreeMap<Id, Character>,
    pub(crate) players: BTreeMap<Id, Player>,
    pub(crate) asked: Vec<(Id, Question)>,
    /// Each director's and engine's recent numbers, with the positions of their entries.
    #[serde(default)]
    directors: BTreeMap<Id, VecDeque<(u64, Position)>>,
    views: Views,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) open_lines: OpenLines,
    #[serde(default)]
    pub(crate) amendments: Amendments,
    #[serde(default)]
    pub(crate) slots: BTreeMap<Name, Arc<Slot>>,
    /// The pack that a rollback goes to.
    pub(crate) previous: Option<Arc<Edition>>,
    pub(crate) pushed_over: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) home: Option<Home>,
    pub(crate) muted: BTreeSet<Id>,
    /// The ids of tokens.
    pub revoked: BTreeSet<String>,
    /// For the players, and the characters that outside minds have taken.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) recent: BTreeMap<Id, Recent>,
    /// Rises with each change that choices rest on. It is not stored.
    #[serde(skip)]
    pub(crate) revision: u64,
    /// For renderers that come late. It is not stored.
    #[serde(skip)]
    pub(crate) history: History<Arc<Event>>,
}

/// A story as an engine saved it, to go back to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Slot {
    pub(crate) tick: Tick,
    facts: Facts,
    views: Views,
    edition: Option<Arc<Edition>>,
    amendments: Amendments,
    /// Each mind's checkpoint, in base 64.
    pub(crate) minds: BTreeMap<Id, String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Character {
    /// It witnessed nothing up to here.
    pub since: Position,
    pub epoch: Epoch,
    pub receipts: VecDeque<Receipt>,
    /// Where it was last granted to an outside mind.
    #[serde(default)]
    pub taken: Position,
    /// The number and the act of an attempt that has begun, and has no receipt yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt: Option<(u64, Term)>,
    /// Whether it has made an attempt since a bridge last gave up waiting for its driver.
    #[serde(default, skip_serializing_if = "troupe_model::is_default")]
    pub is_driven: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Player {
    pub last_number: u64,
    #[serde(rename = "conversation")]
    pub parser_context: ParserContext,
    /// The last claim that was made to the name, and the position at which it was first made.
    #[serde(default, skip_serializing_if = "is_default")]
    pub held: (SeatHolder, Position),
    /// The places that have gone out of the player's sight.
    #[serde(default, skip_serializing_if = "is_default")]
    pub visited: BTreeSet<Id>,
    /// The place where the player was before this one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub came_from: Option<Id>,
    /// Whom the player has seen leave this place, and where each went.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seen_leaving: BTreeMap<Id, Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    last_line: Option<LastLine>,
}

/// The last thing that a player said to which she expected an answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct LastLine {
    seq: u64,
    tick: Tick,
    /// The character that she addressed, or else the one that she was talking with before.
    partner: Option<Id>,
}

impl State {
    /// The position before the first entry that a new mind for `character` must be told of.
    pub fn since(&self, character: &Id) -> Position {
        self.characters.get(character).map_or(self.position, |record| record.since)
    }

    /// How many have ever been in the cast.
    pub fn characters(&self) -> usize {
        self.characters.len()
    }

    /// How many events the story has.
    pub fn events(&self) -> u64 {
        self.seq
    }

    /// The pack that was last loaded.
    pub fn edition(&self) -> Option<&Edition> {
        self.edition.as_deref()
    }

    /// The pack as it is played: completed by its library or else by `library`, and amended by engines.
    pub(crate) fn amended(&self, library: &Library) -> Arc<Edition> {
        self.amendments.over(&Arc::new(self.edition().map(|pack| pack.complete(library)).unwrap_or_default()))
    }

    /// All but the minds.
    pub(crate) fn slot(&self, tick: Tick) -> Slot {
        let (facts, views, edition, amendments) =
            (self.facts.clone(), self.views.clone(), self.edition.clone(), self.amendments.clone());
        Slot { tick, facts, views, edition, amendments, minds: BTreeMap::new() }
    }

    pub fn apply(&mut self, entry: &Entry) {
        (self.position, self.tick) = (entry.position, entry.tick);
        entry.receipt().into_iter().for_each(|(character, receipt)| self.keep(character, receipt));
        if matches!(
            entry.record,
            Record::Pack(_) | Record::Intervention { .. } | Record::EngineRequest { .. }
        ) {
            self.revision += 1;
        }
        match &entry.record {
            Record::Seed(seed) => self.seed = *seed,
            Record::Replace { pushed_over } => {
                (self.previous, self.pushed_over) = (self.edition.clone(), *pushed_over)
            }
            Record::Adopt => self.pushed_over = None,
            Record::Home(home) => self.home = Some(home.clone()),
            Record::Intervention { what, .. } => match what {
                Intervention::Mute(player) => drop(self.muted.insert(player.clone())),
                Intervention::Unmute(player) => drop(self.muted.remove(player)),
                Intervention::Revoke(token) => drop(self.revoked.insert(token.clone())),
                // Whatever else these change has entries of its own.
                Intervention::RollBack
                | Intervention::Kick(_)
                | Intervention::Reset(_)
                | Intervention::Drain(_) => {}
            },
            Record::Pack(edition) => {
                for id in edition.world.cast.keys() {
                    self.characters
                        .entry(id.clone())
                        .or_insert_with(|| Character { since: entry.position, ..Character::default() });
                }
                if self.edition.is_none() {
                    self.home.clone_from(&edition.provenance.home);
                }
                self.edition = Some(edition.clone());
            }
            Record::Event(record) => {
                self.seq = self.seq.max(record.event.seq);
                self.change(&record.changes);
                self.history.record(record.event.interest(), &record.event);
                self.open_lines.apply(&record.event);
                self.record_line(&record.event);
                self.record_talk(&record.event);
                record.director.iter().for_each(|(director, number)| self.keep_number(director, *number));
                for sight in &record.sights {
                    self.views.apply(sight);
                    self.record_visits(sight);
                    self.record_sight(sight);
                }
                if let (Some(number), Some(actor)) = (record.attempt, &record.event.actor) {
                    let act = Term::new(&record.event.act, record.event.args.iter().cloned());
                    let character = self.characters.entry(actor.clone()).or_default();
                    (character.attempt, character.is_driven) = (Some((number, act)), true);
                }
            }
            Record::Refusal { .. } | Record::InputRefusal { .. } | Record::Missed { .. } => {}
            Record::Script(script) => self.script = script.clone(),
            Record::Grant { character, epoch, is_outside, .. } => {
                let record = self.characters.entry(character.clone()).or_default();
                record.epoch = *epoch;
                if *is_outside {
                    record.taken = entry.position;
                }
            }
            Record::Line { player, number, parser_context } => {
                let player = self.players.entry(player.clone()).or_default();
                player.last_number = player.last_number.max(*number);
                player.parser_context = parser_context.clone();
            }
            Record::Seat { player, holder } => {
                self.players.entry(player.clone()).or_default().held = (*holder, entry.position)
            }
            Record::EngineRequest { request, numbered } => {
                numbered.iter().for_each(|(sender, number)| self.keep_number(sender, *number));
                match (request, &self.edition) {
                    (EngineRequest::Change(change), Some(pack)) => self.amendments.apply(change, &pack.world),
                    (EngineRequest::Load(name), _) if let Some(slot) = self.slots.get(name) => {
                        Slot {
                            facts: self.facts,
                            views: self.views,
                            edition: self.edition,
                            amendments: self.amendments,
                            ..
                        } = (**slot).clone();
                        self.recent.clear();
                        self.history = History::default();
                    }
                    _ => {}
                }
            }
            Record::Slot { name, slot, numbered } => {
                numbered.iter().for_each(|(sender, number)| self.keep_number(sender, *number));
                self.slots.insert(name.clone(), slot.clone());
            }
            Record::Tick { asked, turn } => {
                self.asked.clone_from(asked);
                self.is_lockstep = turn.is_some();
            }
        }
    }

    /// Making the same changes twice does no harm.
    pub(crate) fn change(&mut self, changes: &troupe_model::Changes) {
        self.revision += u64::from(!changes.is_empty());
        for fact in &changes.removed {
            self.facts.remove(fact);
        }
        for fact in &changes.added {
            self.facts.insert(fact.clone());
        }
    }

    /// The character that `player` last addressed or that last answered her, unless that was long ago.
    pub(crate) fn partner(&self, player: &Id, now: Tick) -> Option<&Id> {
        let line = self.players.get(player)?.last_line.as_ref()?;
        let partner = self.open_lines.answerer(line.seq).or(line.partner.as_ref());
        partner.filter(|_| now.since(line.tick) < Event::EXCHANGE_TICKS)
    }

    fn record_line(&mut self, event: &Event) {
        let Some(player) = event.actor.as_ref().filter(|_| event.expects_answer()) else { return };
        let addressee = event.addressee().filter(|who| self.characters.contains_key(*who));
        let partner = addressee.or_else(|| self.partner(player, event.tick)).cloned();
        self.players.entry(player.clone()).or_default().last_line =
            Some(LastLine { seq: event.seq, tick: event.tick, partner });
    }

    /// Whether anybody is likely to ask for this person's choices.
    fn has_choices(&self, id: &Id) -> bool {
        self.characters.get(id).map_or_else(|| self.is_player(id), |record| record.taken > Position(0))
    }

    fn record_talk(&mut self, event: &Event) {
        let parties = event.actor.as_ref().zip(event.addressee());
        let Some((actor, listener)) = parties.filter(|_| event.is_story() && event.meaning.is_some()) else {
            return;
        };
        if self.has_choices(actor) {
            self.change_recent(actor, |recent| recent.address(listener));
        }
        if let Some(words) =
            event.words().filter(|_| self.has_choices(listener) && self.perceives(listener, actor))
        {
            self.change_recent(listener, |recent| recent.hear(actor, words));
        }
    }

    fn change_recent(&mut self, who: &Id, change: impl FnOnce(&mut Recent)) {
        let recent = self.recent.entry(who.clone()).or_default();
        let before = (recent.partner.clone(), recent.heard);
        change(recent);
        self.revision += u64::from(before != (recent.partner.clone(), recent.heard));
    }

    fn record_sight(&mut self, sight: &Sight) {
        self.revision += 1;
        for who in &sight.who {
            if self.has_choices(who) {
                self.recent.entry(who.clone()).or_default().see(sight, &self.facts);
            }
        }
    }

    fn record_visits(&mut self, sight: &Sight) {
        if sight.vanished.is_empty() {
            return;
        }
        for player in &sight.who {
            if self.is_player(player) {
                let is_a = |id: &Id, kind: &str| self.facts.has("kind", &[id.into(), Term::atom(kind)]);
                let holder = |id: &Id| self.facts.value("in", id).and_then(Term::as_atom);
                let record = self.players.entry(player.clone()).or_default();
                let places = sight.vanished.iter().filter(|id| is_a(id, "place"));
                record.visited.extend(places.clone().cloned());
                if let Some(left) = places.clone().next() {
                    record.seen_leaving.clear();
                    if holder(player).is_some_and(|place| place != left) {
                        record.came_from = Some(left.clone());
                    }
                    continue;
                }
                for person in sight.vanished.iter().filter(|id| is_a(id, "character") || is_a(id, "player")) {
                    match holder(person).filter(|place| Some(*place) != holder(player)) {
                        Some(place) => record.seen_leaving.insert(person.clone(), place.clone()),
                        None => record.seen_leaving.remove(person),
                    };
                }
            }
        }
    }

    pub(crate) fn is_player(&self, id: &Id) -> bool {
        self.facts.has("kind", &[id.into(), Term::Atom(Name::fixed("player"))])
    }

    fn keep(&mut self, character: &Id, receipt: Receipt) {
        let Character { receipts, attempt, is_driven, .. } =
            self.characters.entry(character.clone()).or_default();
        *attempt = None;
        *is_driven &= !matches!(&receipt.verdict, Verdict::Refused(why) if why == Verdict::DRIVERLESS);
        if receipts.len() == RECEIPTS_KEPT {
            receipts.pop_front();
        }
        receipts.push_back(receipt);
    }

    fn keep_number(&mut self, director: &Id, number: u64) {
        let numbers = self.directors.entry(director.clone()).or_default();
        numbers.drain(..numbers.len().saturating_sub(DIRECTIONS_KEPT - 1));
        numbers.push_back((number, self.position));
        if self.directors.len() > DIRECTORS_KEPT
            && let Some((quietest, _)) =
                self.directors.iter().min_by_key(|(_, numbers)| numbers.back().map(|last| last.1))
        {
            self.directors.remove(&quietest.clone());
        }
    }

    /// The answer to a direction whose number has been reached already.
    pub(crate) fn repeated(&self, director: &Id, number: u64) -> Option<Result<Position, String>> {
        let numbers = self.directors.get(director)?;
        let (last, _) = numbers.back().filter(|(last, _)| (1..=*last).contains(&number))?;
        let kept = numbers.iter().find(|(kept, _)| *kept == number).map(|(_, position)| *position);
        Some(kept.ok_or_else(|| format!("That number is lower than {last}, which has been answered.")))
    }

    pub(crate) fn view(&self, person: &Id) -> impl Iterator<Item = &Id> + Clone + use<'_> {
        self.views.of.get(person).into_iter().flat_map(|view| view.iter())
    }

    pub(crate) fn witnesses(&self, id: &Id) -> impl Iterator<Item = &Id> + use<'_> {
        self.views.seen_by.get(id).into_iter().flatten()
    }

    /// Everyone who perceives anything.
    pub(crate) fn people(&self) -> impl Iterator<Item = &Id> {
        self.views.of.keys()
    }

    pub(crate) fn perceives(&self, person: &Id, id: &Id) -> bool {
        self.views.of.get(person).is_some_and(|view| view.contains(id))
    }
}
