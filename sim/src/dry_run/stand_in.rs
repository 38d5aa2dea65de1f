//! The stand-in: a player who walks about, says what responses listen for, asks for hints, and tries things.
//!
//! It types lines as any player does. It first sees every place that it can reach and touches nothing, so that a
//! puzzle's hints are heard before the puzzle moves on. It sees them all again whenever one does. It never asks
//! anybody to follow it, which would hide that a character never gets somewhere.

use std::collections::{BTreeMap, BTreeSet};

use troupe_authoring::LoadedPack;
use troupe_logic::{Name, Term};
use troupe_model::protocol::LinkId;
use troupe_model::{Dice, Event, Id, Seed, Tick};
use troupe_world::Record;

use super::coverage::Coverage;
use super::openings::{Opening, cues};
use super::pieces::{Kind, Piece, own_line};
use super::watch::Moment;
use crate::Sim;

/// It takes the first of these that means nothing else in the world.
const NAMES: [&str; 4] = ["ada", "robin", "quentin", "standin"];

/// The ticks that it leaves for an answer, and after any other line.
const ANSWER_TICKS: u64 = 9;
const ACT_TICKS: u64 = 3;

/// On each visit to a place: how many lines it tries for a response, how often it asks for a hint, and how many
/// other things it tries.
const CUES_A_VISIT: u32 = 2;
const PLEAS_A_VISIT: u32 = 2;
const ACTS_A_VISIT: u32 = 6;

/// How often in a run it tries the same thing. An act that makes something would otherwise fill the world.
const MAX_REPEATS: u32 = 12;

/// The library's acts that are worth trying in any world.
const HANDLING: [&str; 3] = ["take", "open", "unlock"];

pub(super) struct StandIn {
    pub link: LinkId,
    id: Id,
    dice: Dice,
    /// The actions that the pack has written, or added a case to.
    own_acts: BTreeSet<Name>,
    next_turn: Tick,
    /// When it was last in each place that it has seen an exit to. `None` if not since a puzzle moved on.
    places: BTreeMap<Id, Option<Tick>>,
    /// How often it has typed each line.
    typed: BTreeMap<String, u32>,
    /// On this visit: how many lines it has typed for each record, and how many things it has tried.
    cued: BTreeMap<usize, u32>,
    meddled: u32,
    /// The record that its last line was for.
    purpose: Option<usize>,
}

impl StandIn {
    pub fn join(sim: &mut Sim, loaded: &LoadedPack, seed: u64) -> Option<Self> {
        let may_join = |name: &&str| {
            troupe_world::Script::parse(&format!("1 {name} look"), &loaded.compiled, &|_, _| Ok(())).is_ok()
        };
        let name = NAMES.into_iter().find(may_join)?;
        let own = loaded.edition.world.action.iter().filter(|(act, spec)| {
            let cases = spec.case.keys().map(|case| format!("action.{act}.case.{case}"));
            cases.chain([format!("action.{act}")]).any(|origin| own_line(loaded, &origin).is_some())
        });
        Some(Self {
            link: sim.join(name),
            id: name.into(),
            dice: Seed(seed).dice("stand-in"),
            own_acts: own.map(|(act, _)| act.clone()).collect(),
            next_turn: Tick(ACT_TICKS),
            places: BTreeMap::new(),
            typed: BTreeMap::new(),
            cued: BTreeMap::new(),
            meddled: 0,
            purpose: None,
        })
    }

    /// What it types at this tick, if anything. It notes in `coverage` what it has tried.
    pub fn next_line(
        &mut self,
        moment: Moment<'_>,
        pending: &[(usize, Piece)],
        coverage: &mut Coverage,
    ) -> Option<String> {
        self.take_in(moment, coverage);
        let here = moment.place_of(&self.id).filter(|_| moment.now >= self.next_turn)?;
        self.places.insert(here.clone(), Some(moment.now));
        coverage.visited.insert(here.clone());
        let openings = Opening::all(moment, &self.id);
        for to in openings.iter().filter_map(|opening| destination(moment, here, opening)) {
            self.places.entry(to.clone()).or_default();
        }
        let mut wanted = pending.iter().filter(|(record, _)| !coverage.records[*record].was_helped());
        let cue =
            wanted.find_map(|(record, piece)| Some((*record, self.cue(moment, &openings, *record, piece)?)));
        self.purpose = cue.as_ref().map(|(record, _)| *record);
        let (line, ticks) = match cue {
            Some((record, line)) => {
                *self.cued.entry(record).or_default() += 1;
                coverage.records[record].attempt = Some((line.clone(), None));
                (line, ANSWER_TICKS)
            }
            None => match self.greeting(moment, &openings) {
                Some(line) => (line, ANSWER_TICKS),
                None => (
                    self.meddle(moment, &openings).unwrap_or_else(|| self.move_on(moment, here, &openings)),
                    ACT_TICKS,
                ),
            },
        };
        self.next_turn = moment.now + ticks;
        *self.typed.entry(line.clone()).or_default() += 1;
        Some(line)
    }

    fn take_in(&mut self, moment: Moment<'_>, coverage: &mut Coverage) {
        for entry in moment.entries {
            if let Record::InputRefusal { text, reason, .. } = &entry.record
                && let Some(record) = self.purpose
            {
                coverage.records[record].attempt = Some((text.clone(), Some(reason.clone())));
                self.next_turn = moment.now;
            }
        }
        if moment.events().flat_map(|event| &event.classes).any(|class| class.starts_with(Event::ADVANCES)) {
            self.places.values_mut().for_each(|visit| *visit = None);
            self.cued.clear();
        }
    }

    fn times(&self, line: &str) -> u32 {
        self.typed.get(line).copied().unwrap_or(0)
    }

    /// A line that might make somebody here do `piece`.
    fn cue(&self, moment: Moment<'_>, openings: &[Opening], record: usize, piece: &Piece) -> Option<String> {
        let (here, tries) = (moment.place_of(&self.id)?, self.cued.get(&record).copied().unwrap_or(0));
        let role = piece.lent.as_ref().and_then(|lent| lent.behaviour.role());
        let is_able = |who: &&Id| {
            moment.place_of(who) == Some(here) && role.is_none_or(|role| moment.has_role(who, role))
        };
        let mut able = moment.doers(piece).filter(is_able);
        match (piece.kind, &piece.lent) {
            (_, Some(lent)) if !lent.applies_in(here) => None,
            (Kind::Hint, Some(lent)) if tries < PLEAS_A_VISIT && moment.holds(&lent.when) => {
                let plea = Term::atom("plea");
                able.find_map(|who| cues(moment, openings, who, &plea).into_iter().next())
            }
            (Kind::Response, _) if tries < CUES_A_VISIT => {
                let lines =
                    able.flat_map(|who| piece.on.iter().flat_map(move |on| cues(moment, openings, who, on)));
                lines.min_by_key(|line| self.times(line))
            }
            _ => None,
        }
    }

    /// Greets one of those here, if it has met none of them.
    fn greeting(&self, moment: Moment<'_>, openings: &[Opening]) -> Option<String> {
        let cast = &moment.loaded.edition.world.cast;
        let is_to_cast = |opening: &Opening| {
            opening.act.args().iter().filter_map(Term::as_atom).any(|who| cast.contains_key(who))
        };
        let mut greetings =
            openings.iter().filter(|opening| opening.name() == "greet" && is_to_cast(opening));
        let first = greetings.clone().next()?;
        greetings.all(|greeting| self.times(&greeting.line) == 0).then(|| first.line.clone())
    }

    /// Something that may change the world, once there is nowhere left to see. It opens doors at any time.
    fn meddle(&mut self, moment: Moment<'_>, openings: &[Opening]) -> Option<String> {
        let has_seen_all = self.places.values().all(Option::is_some);
        let is_door = |arg: &Term| arg.as_atom().is_some_and(|id| moment.world().is_a(id, "door"));
        let worthwhile = openings.iter().filter(|opening| {
            let is_handling = HANDLING.contains(&opening.name());
            match has_seen_all {
                true => is_handling || (self.own_acts.contains(opening.name()) && opening.name() != "go"),
                false => {
                    opening.name() == "open"
                        && opening.act.args().iter().any(is_door)
                        && self.times(&opening.line) == 0
                }
            }
        });
        let mut worthwhile =
            Vec::from_iter(worthwhile.filter(|opening| self.times(&opening.line) < MAX_REPEATS));
        self.dice.shuffle(&mut worthwhile);
        let chosen = worthwhile.into_iter().min_by_key(|opening| self.times(&opening.line))?;
        self.meddled += 1;
        (self.meddled <= ACTS_A_VISIT).then(|| chosen.line.clone())
    }

    /// Ends the visit, by the exit to the place that it has not been in for longest.
    fn move_on(&mut self, moment: Moment<'_>, here: &Id, openings: &[Opening]) -> String {
        (self.cued, self.meddled) = Default::default();
        let exits = openings
            .iter()
            .filter_map(|opening| Some((self.places.get(destination(moment, here, opening)?)?, opening)));
        let mut exits = Vec::from_iter(exits);
        self.dice.shuffle(&mut exits);
        let chosen =
            exits.into_iter().min_by_key(|(visit, _)| **visit).map(|(_, opening)| opening.line.clone());
        // A place that it can no longer get to must not keep it from trying things for ever.
        if chosen
            .as_ref()
            .is_none_or(|line| self.times(line) > 0 && self.dice.below(2 * self.places.len()) == 0)
        {
            self.places.retain(|_, visit| visit.is_some());
        }
        chosen.unwrap_or("wait".into())
    }
}

/// Where `opening` leads from `here`, if it takes an exit.
fn destination<'a>(moment: Moment<'a>, here: &Id, opening: &Opening) -> Option<&'a Id> {
    let ("go", [way, ..]) = opening.act.parts() else { return None };
    let mut exits = moment.world().facts.with_first("exit", 3, &here.into()).iter();
    exits.find(|exit| exit.args()[1] == *way)?.args()[2].as_atom()
}
