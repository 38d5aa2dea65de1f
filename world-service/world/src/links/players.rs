//! Players: their seats, and their lines.

use std::collections::BTreeMap;

use troupe_language::{Nouns, Order, ParamKind, ParserContext, without_stop};
use troupe_model::choice::{LineContent, Picked};
use troupe_model::protocol::{CloseReason, LinkId, PlayerToWorld, WorldToPlayer};
use troupe_model::text::{MAX_LINE_BYTES, clean};
use troupe_model::{Claim, Id, Position, SeatConflict, SeatHolder, Tick, TimeMode, Trace};

use super::{Delivery, Room, World, out_of_turn};
use crate::rules::{Decision, LineReader, MAX_COMMANDS, Origin, player_id};
use crate::{Entry, Record};

/// After a restart, players have this long to come back before they are seen to leave.
const GRACE_TICKS: u64 = 30;

/// The most lines that one player may have waiting for the next lockstep tick.
const MAX_WAITING_LINES: usize = 256;

#[derive(Clone)]
pub(super) struct Seats {
    players: BTreeMap<LinkId, Id>,
    links: BTreeMap<Id, LinkId>,
    grace_ends: Tick,
    /// Each seated player's last line, for `again`.
    last_lines: BTreeMap<Id, String>,
    /// The links that are told of rooms, each with the last that it was sent.
    pub rooms: BTreeMap<LinkId, Option<Room>>,
    /// In lockstep, the lines for the next tick.
    pub waiting: BTreeMap<Id, Vec<Line>>,
    /// Those who are to join as that tick closes, with their names as typed.
    pub arriving: BTreeMap<Id, String>,
}

#[derive(Clone)]
pub(super) struct Line {
    pub number: u64,
    pub content: LineContent,
    pub trace: Trace,
    /// In lockstep, how many requests for choices wait to be answered after it.
    pub listings: usize,
}

impl Line {
    pub fn new(number: u64, content: LineContent, trace: Trace) -> Self {
        Self { number, content, trace, listings: 0 }
    }

    pub fn typed(number: u64, text: String, trace: Trace) -> Self {
        Self::new(number, LineContent::Typed(text), trace)
    }
}

impl Seats {
    pub fn new(now: Tick) -> Self {
        Self {
            players: BTreeMap::new(),
            links: BTreeMap::new(),
            grace_ends: now + GRACE_TICKS,
            last_lines: BTreeMap::new(),
            rooms: BTreeMap::new(),
            waiting: BTreeMap::new(),
            arriving: BTreeMap::new(),
        }
    }

    pub fn admit(&mut self, link: LinkId, player: Id, name: &str) {
        self.players.insert(link, player.clone());
        self.links.insert(player.clone(), link);
        self.arriving.insert(player, name.into());
    }

    pub fn link(&self, player: &Id) -> Option<LinkId> {
        self.links.get(player).copied()
    }

    pub fn player(&self, link: LinkId) -> Option<&Id> {
        self.players.get(&link)
    }

    /// The line that `typed` stands for. A script has no seat, and so no `again`, which keeps its
    /// story the same across a restart.
    fn expand_again(&mut self, player: &Id, typed: String) -> String {
        match self.last_lines.get(player) {
            Some(last) if is_again(&typed) => {
                return last.clone();
            }
            _ if !typed.is_empty() && self.links.contains_key(player) => {
                drop(self.last_lines.insert(player.clone(), typed.clone()))
            }
            _ => {}
        }
        typed
    }

    pub fn taken(&self) -> impl Iterator<Item = &Id> {
        self.links.keys()
    }
}

fn is_again(command: &str) -> bool {
    ["again", "g"].iter().any(|word| without_stop(command).eq_ignore_ascii_case(word))
}

/// What came of the commands of one line.
#[derive(Default)]
struct LineOutcome {
    acts_done: usize,
    refusals: Vec<String>,
}

impl World {
    pub(super) fn hear_player(&mut self, link: LinkId, message: PlayerToWorld) -> Result<(), CloseReason> {
        match (message, self.seats.players.get(&link).cloned()) {
            (PlayerToWorld::Join { name, resume_after, claim }, None) => {
                self.seat(link, &name, resume_after, &claim)?
            }
            (PlayerToWorld::Line { number, text, trace }, Some(player)) => {
                self.take_line(player, Line::typed(number, text, trace))?
            }
            (PlayerToWorld::Choose { number, picked, trace }, Some(player)) => {
                self.take_line(player, Line::new(number, LineContent::Picked(picked), trace))?
            }
            (PlayerToWorld::ListChoices, Some(player)) => {
                self.check_room_to_wait(&player)?;
                match self.seats.waiting.get_mut(&player).and_then(|lines| lines.last_mut()) {
                    Some(last) => last.listings += 1,
                    None => self.send_choices(&player),
                }
            }
            _ => return Err(out_of_turn("join")),
        }
        Ok(())
    }

    fn take_line(&mut self, player: Id, line: Line) -> Result<(), CloseReason> {
        if self.options.time_mode == TimeMode::Lockstep {
            self.check_room_to_wait(&player)?;
            self.seats.waiting.entry(player).or_default().push(line);
        } else {
            // The player has been told why.
            let _ = self.run_line(&player, &line);
        }
        Ok(())
    }

    fn check_room_to_wait(&self, player: &Id) -> Result<(), CloseReason> {
        let waiting = self.seats.waiting.get(player).into_iter().flatten();
        if waiting.map(|line| 1 + line.listings).sum::<usize>() >= MAX_WAITING_LINES {
            return Err(CloseReason::Invalid(format!(
                "at most {MAX_WAITING_LINES} lines may wait for one tick"
            )));
        }
        Ok(())
    }

    fn send_choices(&mut self, player: &Id) {
        if let Some(link) = self.seats.link(player) {
            self.deliver(link, Delivery::Player(WorldToPlayer::Choices(self.choices(player))));
        }
    }

    /// What stands between this claim and the name, if anything does.
    pub fn seat_conflict(&self, name: &str, claim: &Claim) -> Option<SeatConflict> {
        let player = player_id(&self.runtime.compiled, name).ok()?;
        let (current, _) = self.held(&player);
        if claim.holder(&player).succeeds(current) {
            None
        } else if self.seats.link(&player).is_some() {
            Some(SeatConflict::Seated)
        } else {
            (current.has_proof() && self.runtime.is_present(&player)).then_some(SeatConflict::Awaited)
        }
    }

    fn held(&self, player: &Id) -> (SeatHolder, Position) {
        self.runtime.state.players.get(player).map(|record| record.held).unwrap_or_default()
    }

    /// Gives the name to `holder`, and returns the position after which its events may be sent again.
    fn hold(&mut self, player: &Id, holder: SeatHolder) -> Position {
        if self.held(player).0 != holder {
            self.runtime.record(Record::Seat { player: player.clone(), holder });
        }
        match holder {
            SeatHolder::Token => Position(0),
            SeatHolder::Private => self.runtime.state.position,
            SeatHolder::Open | SeatHolder::Secret(_) => self.held(player).1,
        }
    }

    fn seat(
        &mut self,
        link: LinkId,
        name: &str,
        resume_after: Option<Position>,
        claim: &Claim,
    ) -> Result<(), CloseReason> {
        if self.seat_conflict(name, claim) == Some(SeatConflict::Seated) {
            return Err(CloseReason::Taken(format!(
                "Somebody is playing as \"{}\" already. Choose another name, or if that was you, try again shortly.",
                clean(name)
            )));
        }
        if let Some(after) = resume_after.filter(|after| *after > self.runtime.state.position) {
            return Err(CloseReason::Ahead(format!("this journal has not reached position {after}")));
        }
        let facts = &self.runtime.state.facts;
        let is_new =
            player_id(&self.runtime.compiled, name).is_ok_and(|id| facts.value("kind", &id).is_none());
        let (player, intro) = self.runtime.register_player(name).map_err(CloseReason::Invalid)?;
        let held_since = self.hold(&player, claim.holder(&player));
        // A new name has no past to keep from anybody.
        let earliest = if is_new && *claim == Claim::Open { Position(0) } else { held_since };
        self.route();
        if let Some(old) = self.seats.links.insert(player.clone(), link) {
            self.seats.players.remove(&old);
            self.seats.rooms.remove(&old);
            self.deliver(
                old,
                Delivery::Close(CloseReason::Replaced("You have joined from somewhere else.".into())),
            );
        }
        self.seats.players.insert(link, player.clone());
        let name = self.runtime.situation().noun(&player).map(|noun| noun.name).unwrap_or_default();
        let last_number = self.runtime.state.players.get(&player).map_or(0, |record| record.last_number);
        self.deliver(link, Delivery::Player(WorldToPlayer::Welcome { name, last_number }));
        if let Some(after) = resume_after.map(|after| after.max(earliest)) {
            self.deliver(
                link,
                Delivery::Recap { player: player.clone(), after, through: self.runtime.state.position },
            );
        }
        intro.iter().for_each(|intro| self.tell(&player, intro));
        if !self.runtime.is_present(&player) {
            self.runtime.join_or_leave(&player, "join");
        }
        let situation = self.runtime.situation();
        if let Some(view) = situation
            .place_of(&player)
            .filter(|_| resume_after.is_none_or(|after| after < earliest))
            .map(|place| situation.describe(&player, place))
        {
            self.tell(&player, &view);
        }
        self.runtime.fire_timers();
        Ok(())
    }

    /// Brings a player into a lockstep story, unless it is there. One who has a link is shown where it is.
    pub(super) fn arrive(&mut self, name: &str) -> Result<Id, String> {
        let (player, intro) = self.runtime.register_player(name)?;
        if !self.runtime.is_present(&player) {
            intro.iter().for_each(|intro| self.tell(&player, intro));
            self.runtime.join_or_leave(&player, "join");
            let situation = self.runtime.situation();
            let view = situation.place_of(&player).map(|place| situation.describe(&player, place));
            view.iter().for_each(|view| self.tell(&player, view));
        }
        Ok(player)
    }

    pub(super) fn unseat(&mut self, link: LinkId) {
        self.route();
        self.seats.rooms.remove(&link);
        if let Some(player) = self.seats.players.remove(&link) {
            self.seats.links.remove(&player);
            self.seats.waiting.remove(&player);
            self.seats.last_lines.remove(&player);
            self.runtime.join_or_leave(&player, "leave");
        }
    }

    /// After a load, those who are seated now are in the story, and nobody else is.
    pub(super) fn reseat(&mut self, notice: &str) {
        for player in self
            .runtime
            .players_present()
            .iter()
            .filter(|player| self.seats.link(player).is_none())
            .collect::<Vec<_>>()
        {
            self.runtime.join_or_leave(player, "leave");
        }
        for player in self.seats.taken().cloned().collect::<Vec<_>>() {
            self.tell(&player, notice);
            if self.runtime.register_player(&player).is_ok() && !self.runtime.is_present(&player) {
                self.runtime.join_or_leave(&player, "join");
            }
            let situation = self.runtime.situation();
            let view = situation.place_of(&player).map(|place| situation.describe(&player, place));
            view.iter().for_each(|view| self.tell(&player, view));
        }
    }

    pub(super) fn clear_empty_seats(&mut self) {
        if self.runtime.now == self.seats.grace_ends {
            for player in
                self.runtime.players_present().iter().filter(|player| self.seats.link(player).is_none())
            {
                self.runtime.join_or_leave(player, "leave");
            }
        }
    }

    /// The error is the reply to a line that did nothing.
    pub(super) fn run_line(&mut self, player: &Id, line: &Line) -> Result<(), String> {
        let old = self.runtime.state.players.get(player).cloned().unwrap_or_default();
        let (mut parser_context, before) = (old.parser_context.clone(), self.runtime.state.position);
        let (text, is_empty, is_too_long) = match &line.content {
            LineContent::Typed(typed) => {
                let text = self.seats.expand_again(player, clean(typed));
                let is_empty = text.is_empty();
                (text, is_empty, typed.len() > MAX_LINE_BYTES)
            }
            LineContent::Picked(picked) => {
                self.seats.last_lines.remove(player);
                (clean(&picked.id), false, false)
            }
        };
        let mut outcome = LineOutcome::default();
        let ran = if is_too_long {
            Err(format!("That line is too long. The limit is {MAX_LINE_BYTES} bytes."))
        } else if is_empty || (1..=old.last_number).contains(&line.number) {
            Ok(())
        } else if self.engines.is_paused() {
            Err(self.runtime.situation().phrasebook().refuse_paused())
        } else if let LineContent::Picked(picked) = &line.content {
            self.run_choice(player, picked, &line.trace).map(|()| outcome.acts_done += 1)
        } else {
            self.run_chain(player, &text, &line.trace, &mut parser_context, &mut outcome)
        };
        let LineOutcome { acts_done, mut refusals } = outcome;
        if let Err(refusal) = ran {
            self.tell(player, refusals.push_mut(refusal));
        }
        self.report_room(player);
        if parser_context != old.parser_context || (line.number > 0 && self.runtime.state.position > before) {
            self.runtime.record(Record::Line { player: player.clone(), number: line.number, parser_context });
        }
        if !refusals.is_empty() {
            let text = text[..text.floor_char_boundary(MAX_LINE_BYTES)].into();
            self.runtime.record(Record::InputRefusal {
                who: player.clone(),
                character: None,
                text,
                reason: refusals.join(" "),
            });
        }
        let refused = acts_done == 0 && !refusals.is_empty();
        if let Some(link) = self.seats.link(player) {
            let awaits = self.awaited_since(before);
            self.deliver(
                link,
                Delivery::Player(WorldToPlayer::Done { number: line.number, refused, awaits }),
            );
        }
        for _ in 0..line.listings {
            self.send_choices(player);
        }
        if refusals.is_empty() { Ok(()) } else { Err(refusals.join(" ")) }
    }

    /// The `seq` of the last event after `position` that a character has heard, and is expected to answer.
    fn awaited_since(&self, position: Position) -> Option<u64> {
        let since = self.runtime.entries.iter().rev().take_while(|entry| entry.position > position);
        let is_character = |id: &Id| self.runtime.state.characters.contains_key(id);
        let awaited = since.filter_map(Entry::event_record).find(|record| {
            record.event.expects_answer()
                && record
                    .event
                    .addressee()
                    .map_or_else(|| record.audience.iter().any(is_character), is_character)
        });
        awaited.map(|record| record.event.seq)
    }

    /// Runs each command of `text` in turn, until one fails. The error is the reply to one that was not understood.
    fn run_chain(
        &mut self,
        player: &Id,
        text: &str,
        trace: &Trace,
        context: &mut ParserContext,
        outcome: &mut LineOutcome,
    ) -> Result<(), String> {
        let (mut rest, mut last) = (text, None);
        for _ in 0..MAX_COMMANDS {
            let situation = self.runtime.situation();
            let mut reader = LineReader::new(situation, player, context);
            let command;
            (command, rest) = reader.split_chain(rest);
            let command = *last.insert(last.filter(|_| is_again(command)).unwrap_or(command));
            let orders = reader.read(command).map_err(|error| error.reply(situation.phrasebook()))?;
            for order in self.unless_muted(player, orders)? {
                // The things of a list are each tried, but a journey ends where it is stopped.
                let params = &self.runtime.compiled.definitions.actions[order.action].params;
                let is_step = params.iter().any(|param| param.kind == ParamKind::Way);
                match self.run_order(player, &order, Origin::player(trace)) {
                    Ok(()) => outcome.acts_done += 1,
                    Err(refusal) if is_step => return Err(refusal),
                    Err(refusal) => self.tell(player, outcome.refusals.push_mut(refusal)),
                }
            }
            if rest.is_empty() || !outcome.refusals.is_empty() {
                return Ok(());
            }
        }
        Err(self.runtime.situation().phrasebook().parser_too_many_commands(&MAX_COMMANDS.to_string()))
    }

    fn run_choice(&mut self, player: &Id, picked: &Picked, trace: &Trace) -> Result<(), String> {
        let Decision { order, meaning } =
            self.runtime.situation().decide(player, &picked.id, &picked.fill)?;
        // The words of a saying or of a game's move are the pack's, and not the player's own.
        if !picked.fill.is_empty() {
            self.unless_muted(player, vec![order.clone()])?;
        }
        self.run_order(player, &order, Origin { meaning, ..Origin::player(trace) })
    }

    fn run_order(&mut self, player: &Id, order: &Order, origin: Origin) -> Result<(), String> {
        let before = self.runtime.situation().place_of(player).cloned();
        if let Some(shown) = self.runtime.perform(player, order, origin)? {
            self.tell(player, &shown);
        }
        let has_stopped = self.runtime.compiled.definitions.actions[order.action].act == "stop";
        if (has_stopped || self.runtime.situation().place_of(player) != before.as_ref())
            && let Some(notice) = self.runtime.stop_following(player)
        {
            self.tell(player, &notice);
        }
        self.runtime.fire_timers();
        Ok(())
    }

    /// Each player who is following somebody goes after them, by one exit a tick.
    pub(super) fn bring_followers(&mut self) {
        for (player, whom) in self.runtime.situation().stragglers() {
            if let Some(text) = self.runtime.catch_up_with(&player, &whom) {
                self.tell(&player, &text);
            }
            self.runtime.fire_timers();
        }
    }

    /// Words of a player's own can come with any act, so it is they that are refused, and not speech.
    fn unless_muted(&self, player: &Id, orders: Vec<Order>) -> Result<Vec<Order>, String> {
        let has_words = |order: &Order| {
            let mut given =
                self.runtime.compiled.definitions.actions[order.action].params.iter().zip(&order.args);
            given.any(|(param, arg)| {
                arg.is_some() && matches!(param.kind, ParamKind::Text | ParamKind::Word | ParamKind::Gesture)
            })
        };
        match self.runtime.state.muted.contains(player) && orders.iter().any(has_words) {
            true => Err(self.runtime.situation().phrasebook().refuse_muted()),
            false => Ok(orders),
        }
    }

    fn tell(&mut self, player: &Id, text: &str) {
        self.report_room(player);
        if let Some(link) = self.seats.link(player) {
            self.deliver(
                link,
                Delivery::Player(WorldToPlayer::Text {
                    text: text.into(),
                    position: self.runtime.state.position,
                    answers: None,
                }),
            );
        }
    }
}
