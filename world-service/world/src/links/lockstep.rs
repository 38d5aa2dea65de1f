//! The lockstep barrier: a tick closes when every host and bridge has had its turn.

use std::collections::{BTreeMap, BTreeSet};

use troupe_model::protocol::{CloseReason, LinkId, WorldToBridge, WorldToHost};
use troupe_model::{Act, Checkpoint, HostId, Id, Question, Round, TimeMode, Trace};

use super::acts::ActPart;
use super::players::Line;
use super::{Delivery, World};
use crate::rules::{DirectionSource, player_id};
use crate::{Record, ScriptLine};

const MAX_QUESTIONS_A_TICK: usize = 16;

/// What has been handed in for the open tick. None of it counts until all of it has.
#[derive(Clone)]
pub(super) struct Turn {
    round: Round,
    awaited: BTreeMap<LinkId, String>,
    acts: BTreeMap<Id, (LinkId, Act)>,
    checkpoints: BTreeMap<Id, Checkpoint>,
    asked: BTreeMap<Id, Vec<Question>>,
    /// The characters whose hosts it has stopped waiting for.
    missed: BTreeSet<Id>,
}

impl World {
    /// Whether lockstep can open or close a tick.
    pub fn is_due(&self) -> bool {
        self.options.time_mode == TimeMode::Lockstep && !self.is_finished() && self.waiting_for().is_empty()
    }

    pub fn is_finished(&self) -> bool {
        self.options.last_tick.is_some_and(|last| self.runtime.now > last)
    }

    /// The turn that is open, if one is.
    pub fn round(&self) -> Option<Round> {
        self.turn.as_ref().map(|turn| turn.round)
    }

    /// Lets the open turn close without the outside minds that have yet to end it.
    pub fn pass_deadline(&mut self) {
        let Some(turn) = &mut self.turn else { return };
        let mut excused: BTreeMap<LinkId, Vec<HostId>> = BTreeMap::new();
        for (link, host) in self.placement.playing().filter(|(_, host)| host.is_outside()) {
            if turn.awaited.remove(&link).is_some() {
                turn.missed.extend(host.holds.iter().cloned());
            }
            // It may have ended its turn here, and not there.
            if let Some(bridge) =
                self.placement.bridge_named(&host.bridge).filter(|link| turn.awaited.contains_key(link))
            {
                excused.entry(bridge).or_default().push(host.key.id());
            }
        }
        let round = turn.round;
        for (bridge, hosts) in excused {
            self.deliver(bridge, Delivery::Bridge(WorldToBridge::Excuse(round, hosts)));
        }
    }

    pub(super) fn waiting_for(&self) -> Vec<String> {
        if let Some(turn) = &self.turn {
            return turn.awaited.values().cloned().collect();
        }
        if self.options.time_mode != TimeMode::Lockstep || self.is_finished() {
            return Vec::new();
        }
        let unplayed = self
            .runtime
            .cast()
            .filter(|id| self.placement.holder(id).is_none() && self.placement.parked(id).is_none());
        let unlinked =
            self.placement.playing().filter(|(_, host)| self.placement.bridge_named(&host.bridge).is_none());
        unplayed
            .map(|id| format!("a host for {id}"))
            .chain(unlinked.map(|(_, host)| format!("the bridge {}", host.bridge)))
            .collect()
    }

    pub(super) fn step(&mut self) {
        if let Some(turn) = self.turn.take_if(|turn| turn.awaited.is_empty()) {
            self.close(turn);
        }
        if self.is_finished() {
            let outside = self.placement.hosts.iter().filter(|(_, host)| host.is_outside());
            for link in outside.map(|(link, _)| *link).collect::<Vec<_>>() {
                self.route();
                self.close_link(link, CloseReason::RunIsOver);
            }
        }
        if self.turn.is_none() && self.is_due() {
            self.open_turn();
        }
    }

    fn open_turn(&mut self) {
        for (character, question) in self.runtime.state.asked.clone() {
            self.reply(&character, &question);
        }
        let round = Round { tick: self.runtime.now, position: self.runtime.state.position };
        let (mut hosts, mut bridges) = (BTreeMap::new(), BTreeMap::new());
        for (link, host) in self.placement.playing() {
            hosts.insert(link, format!("the host {}", host.name));
            bridges.extend(
                self.placement
                    .bridge_named(&host.bridge)
                    .map(|link| (link, format!("the bridge {}", host.bridge))),
            );
        }
        hosts.keys().for_each(|link| self.deliver(*link, Delivery::Host(WorldToHost::Turn(round))));
        bridges.keys().for_each(|link| self.deliver(*link, Delivery::Bridge(WorldToBridge::Turn(round))));
        hosts.append(&mut bridges);
        self.turn = Some(Turn {
            round,
            awaited: hosts,
            acts: BTreeMap::new(),
            checkpoints: BTreeMap::new(),
            asked: BTreeMap::new(),
            missed: BTreeSet::new(),
        });
    }

    /// Minds that have run this tick are ahead of the journal, so all are taken back and will be
    /// dealt again from their checkpoints.
    pub(super) fn abandon_turn(&mut self) {
        if self.turn.take().is_some() {
            self.revoke_all();
        }
    }

    pub(super) fn end_turn(&mut self, link: LinkId, round: Round) {
        if let Some(turn) = self.turn.as_mut().filter(|turn| turn.round == round) {
            turn.awaited.remove(&link);
        }
    }

    pub(super) fn hold_act(&mut self, bridge: LinkId, act: Act) {
        if self.admits(&act.command.pass).is_none() {
            // It is answered at once, and changes nothing.
            self.act(bridge, &act, ActPart::Whole);
        } else if let Some(turn) = &mut self.turn {
            turn.acts.entry(act.command.pass.character.clone()).or_insert((bridge, act));
        }
    }

    pub(super) fn hold_checkpoint(&mut self, character: Id, checkpoint: Checkpoint) {
        if let Some(turn) = &mut self.turn {
            turn.checkpoints.insert(character, checkpoint);
        }
    }

    pub(super) fn hold_question(&mut self, character: Id, question: Question) {
        let asked = self.turn.as_mut().map(|turn| turn.asked.entry(character).or_default());
        if let Some(asked) = asked.filter(|asked| asked.len() < MAX_QUESTIONS_A_TICK) {
            asked.push(question);
        }
    }

    fn close(&mut self, turn: Turn) {
        self.check_liveness();
        let tick = self.runtime.now;
        let script = self.options.script.at(tick).to_vec();
        let typed = script.iter().filter(|line| line.direction.is_none());
        let typed: Vec<(Id, &ScriptLine)> = typed
            .filter_map(|scripted| Some((player_id(&self.runtime.compiled, &scripted.who).ok()?, scripted)))
            .collect();
        let mut lines = std::mem::take(&mut self.seats.waiting);
        let arriving = std::mem::take(&mut self.seats.arriving);
        // Sorted and then shuffled, so that the order owes nothing to who arrived first.
        let actors: BTreeSet<&Id> = turn
            .acts
            .keys()
            .chain(lines.keys())
            .chain(arriving.keys())
            .chain(typed.iter().map(|(id, _)| id))
            .collect();
        let mut actors: Vec<Id> = actors.into_iter().cloned().collect();
        if actors.len() > 1 {
            self.runtime.state.seed.dice(&format!("tick {tick}")).shuffle(&mut actors);
        }
        for actor in &actors {
            if let Some((bridge, act)) = turn.acts.get(actor) {
                self.act(*bridge, act, ActPart::Whole);
            }
            for (_, scripted) in typed.iter().filter(|(id, _)| id == actor) {
                if let Err(reply) = self.run_script_line(scripted) {
                    self.output
                        .warnings
                        .push(format!("script line {}, \"{}\": {reply}", scripted.line, scripted.command));
                }
            }
            if let Some(Err(why)) = arriving.get(actor).map(|name| self.arrive(name)) {
                self.output.warnings.push(why);
                continue;
            }
            for line in lines.remove(actor).unwrap_or_default() {
                // The player has been told why.
                let _ = self.run_line(actor, &line);
            }
        }
        // Directions come last, so that they are judged by all that their tick has brought.
        for (line, (character, direction)) in
            script.iter().filter_map(|scripted| Some((scripted.line, scripted.direction.as_ref()?)))
        {
            self.runtime.direct(
                character,
                direction,
                DirectionSource { words: format!("script line {line}"), ..DirectionSource::default() },
            );
        }
        for (character, direction) in std::mem::take(&mut self.cued) {
            let source = DirectionSource { words: "program".into(), ..DirectionSource::default() };
            self.runtime.direct(&character, &direction, source);
        }
        std::mem::take(&mut self.direction_requests)
            .into_iter()
            .for_each(|(bridge, request)| self.direct(bridge, request));
        self.runtime.pass_time();
        self.bring_followers();
        if !turn.missed.is_empty() {
            self.runtime.record(Record::Missed { characters: turn.missed.into_iter().collect() });
        }
        self.runtime.now = tick + 1;
        let asked = turn
            .asked
            .into_iter()
            .flat_map(|(id, questions)| questions.into_iter().map(move |question| (id.clone(), question)));
        self.runtime.record(Record::Tick { asked: asked.collect(), turn: Some(turn.round.position) });
        self.output.checkpoints.extend(turn.checkpoints);
    }

    fn run_script_line(&mut self, scripted: &ScriptLine) -> Result<(), String> {
        let player = self.arrive(&scripted.who)?;
        self.run_line(&player, &Line::typed(0, scripted.command.clone(), Trace::default()))
    }
}
